//! Calls. Arguments in registers are fixed operands of the call itself, so nothing is pinned before it.

use lowr_codegen::machine::{Anchor, Operand, Register, Virtual};
use lowr_codegen::select::{AbiPart, Part, Passing};
use lowr_ir::{AttributeKind, ConstantKind, Flags, Instruction, InstructionId, Result, Type, Value, bail};
use smallvec::SmallVec;

use super::build::{Build, Mem, defines, uses};
use super::{Selector, address, integer, memory, transfer, x87};
use crate::abi::{self, Arguments, GENERAL_ARGUMENTS, Location};
use crate::instructions::{Op, Reach, Width};
use crate::registers::{CALLER_SAVED, GENERAL_32, RAX};

pub type Operands = SmallVec<[Operand; 12]>;

pub fn call(s: &mut Selector, id: InstructionId, instruction: &Instruction) -> Result<()> {
    let call = s.view.call(instruction);
    abi::check_convention(call.site.convention)?;
    if instruction.flags.contains(Flags::MUST_TAIL) {
        return Err(s.unsupported("a musttail call"));
    }
    if let Some(bundle) = call.site.bundles.of(&s.view.function.bundles).first() {
        bail!("the operand bundle \"{}\" is not supported", s.view.module.words.get(bundle.tag).escape_ascii());
    }
    if let Some((asm, pool)) = s.view.constant(call.callee)
        && let ConstantKind::InlineAsm(index) = asm.kind
    {
        let is_barrier = pool.asm[index as usize].text.trim_ascii().is_empty() && instruction.ty == Type::VOID;
        return if is_barrier { Ok(()) } else { Err(s.unsupported("inline assembly")) };
    }

    let results = s.parts(instruction.ty)?;
    let result_registers = abi::result_registers(results.iter().copied());
    let is_variadic = s.view.module.types.signature(call.site.signature).variadic;
    let (mut places, mut operands) = (Arguments::new(is_variadic, result_registers.is_none()), Operands::new());
    pass_arguments(s, call.arguments, &s.argument_parts(call)?, &mut places, &mut operands)?;
    if is_variadic {
        operands.push(uses(integer::in_register(s, Width::Dword, places.vector_count.into()), RAX));
    }
    let Some(registers) = result_registers else {
        // The type may be the carrier of a vector, which a callee from llc stores with the vector's own alignment.
        let mut layout = s.view.module.sized(instruction.ty)?;
        layout.align = lowr_ir::Align::new(layout.size.next_power_of_two().min(64)).max(layout.align);
        let room = Mem::in_frame(Anchor::Slot(s.machine.new_slot(layout)));
        operands.push(uses(address::in_register(s, room), GENERAL_ARGUMENTS[0]));
        emit(to_value(s, call.callee)?, s, &operands);
        let to = s.result(id);
        return memory::load_parts(s, to, instruction.ty, room);
    };
    let callee = to_value(s, call.callee)?;
    let is_clean = s.view.module.attributes.result(call.site.attributes).has(AttributeKind::ZeroExt);
    let to = s.result(id);
    let mut arrivals = SmallVec::<[Virtual; 4]>::new();
    for (index, (part, register)) in results.iter().zip(&registers).enumerate() {
        arrivals.push(arrival(s, to.nth(index), part.ty, is_clean));
        operands.extend(register.map(|register| defines(arrivals[index], register)));
    }
    emit(callee, s, &operands);
    for (index, (part, register)) in results.iter().zip(&registers).enumerate() {
        match register {
            Some(_) => settle(s, to.nth(index), arrivals[index]),
            None => x87::pop(s, to.nth(index), part.ty),
        }
    }
    Ok(())
}

/// The register that a value for `to` arrives in: another one for an `i1` whose upper bits may be anything.
pub fn arrival(s: &mut Selector, to: Virtual, ty: Type, is_clean: bool) -> Virtual {
    if ty == Type::I1 && !is_clean { s.temporary(GENERAL_32) } else { to }
}

pub fn settle(s: &mut Selector, to: Virtual, arrival: Virtual) {
    if to != arrival {
        Op::AndNumber.plain().to(to).rm(arrival).number(1).emit(s);
    }
}

/// The register of one part of `value`, whose first is `first`, extended as its attributes ask.
pub fn outgoing(s: &mut Selector, first: Virtual, argument: &AbiPart) -> (Virtual, Type) {
    let (register, Part { ty, .. }) = (first.nth(argument.index as usize), argument.part);
    match argument.passing {
        Passing::ZeroExtended | Passing::SignExtended if ty.is_int() && ty.bits() < 32 => {
            let whole = s.temporary(GENERAL_32);
            integer::extend_operand(
                s,
                whole,
                register.into(),
                ty,
                argument.passing == Passing::SignExtended,
                Width::Dword,
            );
            (whole, Type::I32)
        }
        _ => (register, ty),
    }
}

/// The stack is written first, so that the values for the registers are not kept waiting.
fn pass_arguments(
    s: &mut Selector,
    values: &[Value],
    parts: &[AbiPart],
    places: &mut Arguments,
    operands: &mut Operands,
) -> Result<()> {
    let mut in_registers = SmallVec::<[(&AbiPart, Register); 8]>::new();
    let mut last = None;
    let mut register_of = |s: &mut Selector, part: &AbiPart| {
        let first = last
            .filter(|&(argument, _)| argument == part.argument)
            .map_or_else(|| s.register(values[part.argument as usize]), |(_, first)| first);
        last = Some((part.argument, first));
        outgoing(s, first, part)
    };
    for part in parts {
        let offset = match places.place(part) {
            Location::Register(register) => {
                in_registers.push((part, register));
                continue;
            }
            Location::Stack(offset) => offset,
        };
        let to = Mem::in_frame(Anchor::Outgoing).plus(offset);
        if let Passing::Copied(layout) = part.passing {
            let from = address::of(s, values[part.argument as usize]);
            transfer::copy_without_calls(s, to, from, layout.size);
        } else {
            let (register, ty) = register_of(s, part);
            memory::store_part(s, register, ty, to);
        }
    }
    operands.extend(in_registers.into_iter().map(|(part, register)| uses(register_of(s, part).0, register)));
    let needs = &mut s.machine.needs;
    needs.outgoing_size = needs.outgoing_size.max(places.stack_size);
    if places.stack_align > abi::STACK_ALIGN {
        needs.align = needs.align.max(places.stack_align);
        s.state.aligns_arguments = true;
    }
    Ok(())
}

fn to_value(s: &mut Selector, callee: Value) -> Result<Build> {
    if let Some(id) = callee.as_global().filter(|&id| s.view.module[id].thread_local.is_none()) {
        let name = &s.view.module[id].name;
        if name.starts_with(b"llvm.") {
            bail!("the intrinsic '{}' is not supported", name.escape_ascii());
        }
        let avoids_plt = s.view.module.function_attributes(id).has(AttributeKind::NonLazyBind);
        return Ok(to_symbol(s, Anchor::Global(id), avoids_plt));
    }
    match s.view.constant(callee).map(|(constant, _)| constant.kind) {
        Some(ConstantKind::Runtime(name)) => Ok(to_runtime(s, name)),
        _ => Ok(Op::CallIndirect.sized(Width::Qword).rm(memory::operand(s, callee))),
    }
}

fn to_runtime(s: &mut Selector, name: &'static str) -> Build {
    let anchor = s.machine.runtime(name);
    to_symbol(s, anchor, s.program.avoids_plt)
}

fn to_symbol(s: &mut Selector, anchor: Anchor, avoids_plt: bool) -> Build {
    let (direct, indirect) = (Op::Call.sized(Width::Qword), Op::CallIndirect.sized(Width::Qword));
    if address::is_far(s, anchor) {
        let callee = address::anchored(s, anchor);
        indirect.rm(address::in_register(s, callee))
    } else if address::is_local(s, anchor) {
        direct.symbol(anchor, Reach::Absolute)
    } else if avoids_plt {
        indirect.rm(Mem::of(anchor, Reach::GotEntry))
    } else {
        direct.symbol(anchor, Reach::Plt)
    }
}

fn emit(call: Build, s: &mut Selector, operands: &[Operand]) {
    s.machine.needs.makes_calls = true;
    call.clobbering(s.machine.clobbering(CALLER_SAVED)).emit_with(s, operands);
}

/// Calls a routine that takes integers, and ignores its result.
pub fn runtime(s: &mut Selector, name: &'static str, arguments: &[Virtual]) {
    let operands =
        Operands::from_iter(arguments.iter().zip(GENERAL_ARGUMENTS).map(|(&value, register)| uses(value, register)));
    emit(to_runtime(s, name), s, &operands);
}
