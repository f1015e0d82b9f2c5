//! Calls. Arguments in registers are fixed operands of the call itself, so nothing is pinned before it.

use std::borrow::Cow;

use lowr_codegen::machine::{Anchor, Operand, RegisterSet, Virtual};
use lowr_codegen::select::{AbiPart, Location, Passing, Source, Sources};
use lowr_ir::{
    Align, AttributeKind, AttributeListId, Call, Flags, Instruction, InstructionId, Layout, Opcode, Result, Type,
    Value, ensure,
};
use smallvec::SmallVec;

use super::address::{self, Mem};
use super::build::{Build, defines, uses};
use super::{Selector, extension, memory, symbols};
use crate::abi::{self, Arguments, Convention, RESULT_POINTER};
use crate::instructions::{Op, RETURNS_TWICE, Reach, Size};
use crate::registers::{BASE, CALLEE_SAVED, CALLER_SAVED, x};

pub type Operands = SmallVec<[Operand; 12]>;

/// The alignment on the stack of an argument that is an array; `None` for any other.
pub fn array_align(s: &Selector, ty: Type, list: AttributeListId, index: u32) -> Option<Align> {
    let stated = s.view.module.attributes.parameter(list, index as usize).int(AttributeKind::AlignStack);
    let natural = s.view.module.layout(ty).filter(|_| ty.is_array())?.align;
    Some(stated.and_then(|bytes| Align::checked(bytes).ok()).unwrap_or(natural))
}

#[inline]
pub fn places_for(s: &Selector, call: Call, parts: &[AbiPart]) -> Result<Arguments> {
    let is_variadic = s.view.module.types.signature(call.site.signature).variadic;
    Ok(Arguments::place(Convention::of(s.program, call.site.convention, is_variadic)?, parts, |index| {
        array_align(s, s.view.type_of(call.arguments[index as usize]), call.site.attributes, index)
    }))
}

pub fn call(s: &mut Selector, id: InstructionId, instruction: &Instruction) -> Result<()> {
    if instruction.flags.contains(Flags::MUST_TAIL) {
        return Err(s.unsupported("a musttail call with these arguments in this calling convention"));
    }
    let call = s.view.call(instruction);
    let (parts, results) = (s.argument_parts(call)?, s.parts(instruction.ty)?);
    let (places, mut operands) = (places_for(s, call, &parts)?, Operands::new());
    pass_arguments(s, call, &parts, &places, Mem::of(Anchor::Outgoing), &mut operands, &Sources::VALUES);
    s.machine.needs.outgoing_size = s.machine.needs.outgoing_size.max(places.stack.size);
    let is_usual = places.convention == Convention::Standard && !s.target.protection.marks_targets;
    let (clobbered, marks) = if is_usual { (CALLER_SAVED, 0) } else { effects_of(s, instruction, &places)? };
    let (jump, to) = (to_callee(s, call.callee)?.into_call().number(marks), s.result(id));
    let Some(registers) = abi::result_registers(results.iter().copied()) else {
        let layout = s.view.module.sized(instruction.ty)?;
        let room = s.new_slot(Layout { align: layout.align.max(abi::STACK_ALIGN), ..layout });
        operands.push(uses(address::in_register(s, room), RESULT_POINTER));
        emit(s, jump, &operands, clobbered);
        return s.load_parts(to, instruction.ty, room);
    };
    let first_result = operands.len();
    for (index, (part, register)) in results.iter().zip(registers).enumerate() {
        operands.push(defines(s.arrival(to.nth(index), part.ty, false), register));
    }
    emit(s, jump, &operands, clobbered);
    operands[first_result..].iter().enumerate().for_each(|(index, arrived)| s.settle(to.nth(index), arrived.value));
    Ok(())
}

/// The registers that a call overwrites, and its immediate. No more than the usual are trusted to survive.
#[inline(never)]
fn effects_of(s: &mut Selector, instruction: &Instruction, places: &Arguments) -> Result<(RegisterSet, i64)> {
    let (lost, is_invoke) = (CALLEE_SAVED - places.convention.preserved(), instruction.opcode == Opcode::Invoke);
    s.machine.needs.used |= lost;
    s.entry.overwrites_base |= lost.contains(BASE);
    if places.convention == Convention::Tail {
        // The callee may jump to others, which moves the stack pointer that the unwinder works out for this frame.
        ensure!(!is_invoke || places.stack.size == 0, "an invoke whose callee frees stack arguments is not supported");
        s.machine.needs.frame_pointer = true;
        s.machine.needs.is_dynamic |= is_invoke;
    }
    let is_marked =
        s.target.protection.marks_targets && s.view.call_has(s.view.call(instruction), AttributeKind::ReturnsTwice);
    Ok((
        CALLER_SAVED | lost,
        lowr_codegen::frame::check_size(places.freed())? as i64 | if is_marked { RETURNS_TWICE } else { 0 },
    ))
}

/// The first register of `value`, whose first part this is: a whole one, if the attributes ask for an extension.
#[inline]
pub fn outgoing(s: &mut Selector, value: Value, part: &AbiPart) -> (Virtual, bool) {
    let (ty, signed) = (part.part.ty, part.passing == Passing::SignExtended);
    let extends = (signed || part.passing == Passing::ZeroExtended) && ty.is_int() && ty.bits() < 32;
    (if extends { extension::extended(s, value, signed, Size::W) } else { s.register(value) }, extends)
}

/// The stack is written first, so that the values for the registers are not kept waiting.
#[inline]
pub fn pass_arguments(
    s: &mut Selector,
    call: Call,
    parts: &[AbiPart],
    places: &Arguments,
    area: Mem,
    operands: &mut Operands,
    sources: &Sources<Mem>,
) {
    // Remembers the latest argument's registers, so that a constant with several parts is made once.
    let mut latest = None;
    let mut load = |s: &mut Selector, part: &AbiPart| {
        let known = latest.filter(|&(argument, _)| argument == part.argument);
        let (_, (first, is_whole)) = *latest.insert(
            known.unwrap_or_else(|| (part.argument, outgoing(s, call.arguments[part.argument as usize], part))),
        );
        (first.nth(part.index as usize), if is_whole { Type::I32 } else { part.part.ty })
    };
    for (part, &location) in parts.iter().zip(&places.locations).take_while(|_| places.stack.size > 0) {
        let Location::Stack(offset) = location else { continue };
        if let Passing::Copied(layout) = part.passing {
            let from = match sources.of(call, part) {
                Source::Value(pointer) => address::of(s, pointer),
                Source::Bytes(place) => place,
                Source::InPlace => continue,
            };
            s.copy_without_calls(area.plus(offset), from, layout.size);
        } else {
            let (value, ty) = load(s, part);
            memory::store_part(s, value, Size::of(ty), area.plus(offset));
        }
    }
    for (part, &location) in parts.iter().zip(&places.locations) {
        if let Location::Register(register) = location {
            operands.push(uses(load(s, part).0, register));
        }
    }
}

#[derive(Clone, Copy)]
pub enum Callee {
    Direct(Anchor),
    Indirect(Virtual),
}

impl Callee {
    fn into_call(self) -> Build {
        match self {
            Callee::Direct(anchor) => Op::Bl.wide().symbol(anchor, Reach::Plain),
            Callee::Indirect(target) => Op::Blr.wide().n(target),
        }
    }
}

#[inline]
pub fn to_callee(s: &mut Selector, callee: Value) -> Result<Callee> {
    Ok(match s.callee_symbol(callee)? {
        Some((anchor, avoids_plt)) => to_symbol(s, anchor, avoids_plt),
        None => Callee::Indirect(s.register(callee)),
    })
}

/// The linker adds what it takes to reach a function that is far away.
fn to_symbol(s: &mut Selector, anchor: Anchor, avoids_plt: bool) -> Callee {
    if avoids_plt && !s.is_local(anchor) {
        Callee::Indirect(symbols::in_register(s, anchor, 0))
    } else {
        Callee::Direct(anchor)
    }
}

#[inline]
fn emit(s: &mut Selector, jump: Build, operands: &[Operand], clobbered: RegisterSet) {
    jump.emit_with(s, operands);
    let clobbers = s.machine.clobbering(clobbered);
    s.machine.instructions.last_mut().into_iter().for_each(|call| call.clobbers = clobbers);
    s.machine.needs.makes_calls = true;
}

/// Calls a routine that takes and gives integers.
pub fn runtime(s: &mut Selector, name: impl Into<Cow<'static, str>>, arguments: &[Virtual], results: &[Virtual]) {
    let mut operands = Operands::from_iter((0..).zip(arguments).map(|(number, &value)| uses(value, x(number))));
    operands.extend((0..).zip(results).map(|(number, &value)| defines(value, x(number))));
    let anchor = s.machine.runtime(name);
    let jump = to_symbol(s, anchor, s.program.avoids_plt).into_call();
    emit(s, jump, &operands, CALLER_SAVED);
}
