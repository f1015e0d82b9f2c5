//! Calls. Arguments in registers are fixed operands of the call itself, so nothing is pinned before it.

use std::borrow::Cow;

use lowr_codegen::machine::{Anchor, Operand, Register, RegisterSet, Virtual};
use lowr_codegen::select::{AbiPart, Passing, Source, Sources};
use lowr_ir::{AttributeKind, Call, Flags, Instruction, InstructionId, Opcode, Result, Type, Value, ensure};
use smallvec::SmallVec;

use super::build::{Mem, Rm, defines, uses};
use super::{Selector, address, extension, integer, memory, symbols, x87};
use crate::abi::{self, Arguments, Convention, GENERAL_ARGUMENTS, Location};
use crate::instructions::{Op, Reach, Width, marks};
use crate::registers::{CALLEE_SAVED, CALLER_SAVED, FILE, GENERAL, R11, RAX, RBX, xmm};

pub type Operands = SmallVec<[Operand; 12]>;

/// What a call does to the caller's registers and stack.
#[derive(Clone, Copy)]
struct Effects {
    clobbered: RegisterSet,
    /// See [`marks`].
    marks: i64,
}

const USUAL: Effects = Effects { clobbered: CALLER_SAVED, marks: 0 };

/// Hands out the places for a call's arguments.
#[inline]
pub fn places_for(s: &Selector, call: Call, has_result_pointer: bool) -> Result<Arguments> {
    let is_variadic = s.view.module.types.signature(call.site.signature).variadic;
    Ok(Arguments::new(Convention::of(s.program, call.site.convention, is_variadic)?, is_variadic, has_result_pointer))
}

pub fn call(s: &mut Selector, id: InstructionId, instruction: &Instruction) -> Result<()> {
    let call = s.view.call(instruction);
    let results = s.parts(instruction.ty)?;
    let result_registers = abi::result_registers(results.iter().copied());
    let (mut places, mut operands) = (places_for(s, call, result_registers.is_none())?, Operands::new());
    if instruction.flags.contains(Flags::MUST_TAIL) {
        return Err(s.unsupported("a musttail call with these arguments in this calling convention"));
    }
    let area = Mem::in_frame(Anchor::Outgoing);
    pass_arguments(s, &s.argument_parts(call)?, area, &mut places, &mut operands, (call, &Sources::VALUES))?;
    let needs = &mut s.machine.needs;
    needs.outgoing_size = needs.outgoing_size.max(places.area());
    if places.stack.align > abi::STACK_ALIGN {
        needs.align = needs.align.max(places.stack.align);
        s.state.aligns_arguments = true;
    }
    count_vectors(s, &places, &mut operands);
    let is_usual = places.convention == Convention::SystemV && !s.program.protects_branches;
    let effects = if is_usual { USUAL } else { effects_of(s, instruction, &places)? };
    let Some(registers) = result_registers else {
        // The type may be the carrier of a vector, which a callee from llc stores with the vector's own alignment.
        let mut layout = s.view.module.sized(instruction.ty)?;
        layout.align = lowr_ir::Align::new(layout.size.next_power_of_two().min(64)).max(layout.align);
        let room = s.new_slot(layout);
        operands.push(uses(address::in_register(s, room), places.convention.general()[0]));
        emit(to_value(s, call.callee, &places)?, s, &operands, effects);
        let to = s.result(id);
        return s.load_parts(to, instruction.ty, room);
    };
    let callee = to_value(s, call.callee, &places)?;
    let is_clean = s.view.module.attributes.result(call.site.attributes).has(AttributeKind::ZeroExt);
    let to = s.result(id);
    let mut arrivals = SmallVec::<[Virtual; 4]>::new();
    for (index, (part, register)) in results.iter().zip(&registers).enumerate() {
        arrivals.push(s.arrival(to.nth(index), part.ty, is_clean));
        operands.extend(register.map(|register| defines(arrivals[index], register)));
    }
    emit(callee, s, &operands, effects);
    for (index, (part, register)) in results.iter().zip(&registers).enumerate() {
        match register {
            Some(_) => s.settle(to.nth(index), arrivals[index]),
            None => x87::pop(s, to.nth(index), part.ty),
        }
    }
    Ok(())
}

#[inline(never)]
fn effects_of(s: &mut Selector, instruction: &Instruction, places: &Arguments) -> Result<Effects> {
    let (call, is_invoke) = (s.view.call(instruction), instruction.opcode == Opcode::Invoke);
    // No vector is trusted to survive, as only a part of it may. The unwinder restores only the usual registers.
    let kept = places.convention.preserved() & if is_invoke { CALLEE_SAVED } else { GENERAL - RAX - R11 };
    let mut effects = Effects { clobbered: (CALLER_SAVED | CALLEE_SAVED) - kept, marks: check_freed(places.freed())? };
    s.machine.needs.used |= CALLEE_SAVED - kept;
    s.entry.overwrites_base |= !kept.contains(RBX);
    if places.convention == Convention::Tail {
        // The callee may jump to others, which moves the stack pointer that the unwinder works out for this frame.
        ensure!(!is_invoke || places.stack.size == 0, "an invoke whose callee frees stack arguments is not supported");
        s.machine.needs.frame_pointer = true;
        s.machine.needs.is_dynamic |= is_invoke;
    }
    if s.program.protects_branches {
        let has = |kind| s.view.call_has(call, kind);
        effects.marks |=
            if has(AttributeKind::NoCfCheck) && call.callee.as_global().is_none() { marks::UNTRACKED } else { 0 };
        effects.marks |= if has(AttributeKind::ReturnsTwice) { marks::RETURNS_TWICE } else { 0 };
    }
    Ok(effects)
}

/// A `ret` has sixteen bits for the size, of which half are left for a frame's headroom.
pub fn check_freed(bytes: u64) -> Result<i64> {
    ensure!(bytes < 1 << 15, "a callee cannot free 32 KiB or more of stack arguments");
    Ok(bytes as i64)
}

/// A variadic callee is told how many vector registers hold arguments.
#[inline]
pub fn count_vectors(s: &mut Selector, places: &Arguments, operands: &mut Operands) {
    if places.is_variadic && places.convention != Convention::Windows {
        operands.push(uses(integer::in_register(s, Width::Dword, places.vector_count.into()), RAX));
    }
}

/// The whole register, if `value` is a narrow integer that its attributes ask to be extended.
pub fn extended(s: &mut Selector, value: Value, argument: &AbiPart) -> Option<Virtual> {
    let (ty, signed) = (argument.part.ty, argument.passing == Passing::SignExtended);
    let extends = (signed || argument.passing == Passing::ZeroExtended) && ty.is_int() && ty.bits() < 32;
    extends.then(|| extension::extended(s, value, signed, Width::Dword))
}

/// The stack is written first, so that the values for the registers are not kept waiting.
#[inline]
pub fn pass_arguments(
    s: &mut Selector,
    parts: &[AbiPart],
    area: Mem,
    places: &mut Arguments,
    operands: &mut Operands,
    (call, sources): (Call, &Sources<Mem>),
) -> Result<()> {
    let mut in_registers = SmallVec::<[(&AbiPart, Value, Register); 8]>::new();
    let (mut loader, is_windows) = (Loader::default(), places.convention == Convention::Windows);
    check_parts(places, parts)?;
    for part in parts {
        match (places.place(part), sources.of(call, part), part.passing) {
            (Location::Register(register), Source::Value(value), _) => in_registers.push((part, value, register)),
            (Location::Stack(offset), Source::Value(value), Passing::Copied(layout)) if !is_windows => {
                let from = address::of(s, value);
                s.copy_without_calls(area.plus(offset), from, layout.size);
            }
            (Location::Stack(offset), Source::Value(value), _) => {
                let (register, ty) = loader.load(s, places, part, value);
                memory::store_part(s, register, ty, area.plus(offset));
            }
            (Location::Stack(offset), Source::Bytes(from), Passing::Copied(layout)) => {
                s.copy_without_calls(area.plus(offset), from, layout.size);
            }
            _ => {}
        }
    }
    check_places(s, places)?;
    for (part, value, register) in in_registers {
        let (value, ty) = loader.load(s, places, part, value);
        operands.push(uses(value, register));
        // A variadic callee on Windows looks for floats among the integers too.
        if is_windows && places.is_variadic && ty.is_float() {
            let bits = Op::MovqTo.sized(Width::Qword).reg(value).value(s);
            operands.push(uses(bits, places.convention.general()[usize::from(register.0 - xmm(0).0)]));
        }
    }
    Ok(())
}

#[inline]
pub fn check_parts(places: &Arguments, parts: &[AbiPart]) -> Result<()> {
    let is_special = |part: &AbiPart| matches!(part.passing, Passing::Copied(_) | Passing::Nest);
    ensure!(
        places.convention != Convention::PreserveNone || !parts.iter().any(is_special),
        "a byval or nest argument with the convention 'preserve_nonecc' is not supported"
    );
    Ok(())
}

/// For a call or for the function itself, once all the arguments have their places.
#[inline]
pub fn check_places(s: &mut Selector, places: &Arguments) -> Result<()> {
    if places.convention == Convention::Haskell {
        ensure!(places.stack.size == 0, "the convention 'ghccc' has no register for one of these arguments");
        s.state.overwrites_frame_pointer = true;
    }
    Ok(())
}

/// Remembers the latest argument's registers, so that a constant with several parts is made once.
#[derive(Default)]
struct Loader(Option<(u32, Virtual)>);

impl Loader {
    /// The register that holds what is passed for a part of `value`, and its type.
    #[inline]
    fn load(&mut self, s: &mut Selector, places: &Arguments, part: &AbiPart, value: Value) -> (Virtual, Type) {
        if let Some(whole) = extended(s, value, part) {
            return (whole, Type::I32);
        }
        let known = self.0.filter(|&(argument, _)| argument == part.argument);
        let first = known.map_or_else(|| s.register(value), |(_, first)| first);
        self.0 = Some((part.argument, first));
        let register = first.nth(part.index as usize);
        if places.is_by_address(part) {
            let copy = copy_of(s, part, register);
            return (address::in_register(s, copy), Type::PTR);
        }
        (register, part.part.ty)
    }
}

/// Puts in a new slot what `register` points to, if the part is one that is copied, and otherwise what it holds.
fn copy_of(s: &mut Selector, part: &AbiPart, register: Virtual) -> Mem {
    if let Passing::Copied(layout) = part.passing {
        let copy = s.new_slot(layout);
        s.copy_without_calls(copy, Mem::at(register), layout.size);
        return copy;
    }
    let size = FILE.class(part.part.class).spill.size;
    let copy = s.new_slot(lowr_ir::Layout { size, align: lowr_ir::Align::new(size) });
    memory::store_part(s, register, part.part.ty, copy);
    copy
}

#[derive(Clone, Copy)]
pub enum Callee {
    Direct(Anchor, Reach),
    Indirect(Rm),
}

pub fn to_value(s: &mut Selector, callee: Value, places: &Arguments) -> Result<Callee> {
    Ok(match s.callee_symbol(callee)? {
        Some((anchor, avoids_plt)) => to_symbol(s, anchor, avoids_plt || places.avoids_plt()),
        None => Callee::Indirect(memory::operand(s, callee)),
    })
}

fn to_runtime(s: &mut Selector, name: impl Into<Cow<'static, str>>) -> Callee {
    let anchor = s.machine.runtime(name);
    to_symbol(s, anchor, s.program.avoids_plt)
}

fn to_symbol(s: &mut Selector, anchor: Anchor, avoids_plt: bool) -> Callee {
    if symbols::is_far(s, anchor) {
        let callee = symbols::anchored(s, anchor);
        Callee::Indirect(address::in_register(s, callee).into())
    } else if s.is_local(anchor) {
        Callee::Direct(anchor, Reach::Absolute)
    } else if avoids_plt {
        Callee::Indirect(Mem::of(anchor, Reach::GotEntry).into())
    } else {
        Callee::Direct(anchor, Reach::Plt)
    }
}

fn emit(callee: Callee, s: &mut Selector, operands: &[Operand], effects: Effects) {
    let call = match callee {
        Callee::Direct(anchor, reach) => Op::Call.sized(Width::Qword).symbol(anchor, reach),
        Callee::Indirect(place) => Op::CallIndirect.sized(Width::Qword).rm(place),
    };
    s.machine.needs.makes_calls = true;
    call.number(effects.marks).clobbering(s.machine.clobbering(effects.clobbered)).emit_with(s, operands);
}

/// Calls a routine that takes integers, and ignores its result.
pub fn runtime(s: &mut Selector, name: impl Into<Cow<'static, str>>, arguments: &[Virtual]) {
    let operands =
        Operands::from_iter(arguments.iter().zip(GENERAL_ARGUMENTS).map(|(&value, register)| uses(value, register)));
    emit(to_runtime(s, name), s, &operands, USUAL);
}
