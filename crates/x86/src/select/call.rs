//! Calls. Arguments in registers are fixed operands of the call itself, so nothing is pinned before it.

use lowr_codegen::machine::{Anchor, Instruction as Machine, Operand, Register, Virtual};
use lowr_codegen::select::{AbiPart, Passing};
use lowr_ir::{AttributeKind, ConstantKind, Flags, Instruction, InstructionId, Result, Type, Value, bail};
use smallvec::SmallVec;

use super::build::{Mem, Rm, defines, uses};
use super::{Selector, address, entry, extension, integer, memory, transfer, x87};
use crate::abi::{self, Arguments, GENERAL_ARGUMENTS, Location};
use crate::instructions::{Field, Op, Pseudo, Reach, Width};
use crate::registers::{CALLER_SAVED, GENERAL_32, R11, RAX};

pub type Operands = SmallVec<[Operand; 12]>;

pub fn call(s: &mut Selector, id: InstructionId, instruction: &Instruction) -> Result<()> {
    let call = s.view.call(instruction);
    abi::check_convention(call.site.convention)?;
    if instruction.flags.contains(Flags::MUST_TAIL) {
        return Err(s.unsupported("a musttail call that forwards variadic, copied or hidden arguments"));
    }
    if let Some(bundle) = call.site.bundles.of(&s.view.function.bundles).first() {
        bail!("the operand bundle \"{}\" is not supported", s.view.module.words.get(bundle.tag).escape_ascii());
    }

    let results = s.parts(instruction.ty)?;
    let result_registers = abi::result_registers(results.iter().copied());
    let is_variadic = s.view.module.types.signature(call.site.signature).variadic;
    let (mut places, mut operands) = (Arguments::new(is_variadic, result_registers.is_none()), Operands::new());
    pass_arguments(s, call.arguments, &s.argument_parts(call)?, Anchor::Outgoing, &mut places, &mut operands)?;
    let needs = &mut s.machine.needs;
    needs.outgoing_size = needs.outgoing_size.max(places.stack_size);
    if places.stack_align > abi::STACK_ALIGN {
        needs.align = needs.align.max(places.stack_align);
        s.state.aligns_arguments = true;
    }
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

/// The whole register, if `value` is a narrow integer that its attributes ask to be extended.
pub fn extended(s: &mut Selector, value: Value, argument: &AbiPart) -> Option<Virtual> {
    let (ty, signed) = (argument.part.ty, argument.passing == Passing::SignExtended);
    let extends = (signed || argument.passing == Passing::ZeroExtended) && ty.is_int() && ty.bits() < 32;
    extends.then(|| extension::extended(s, value, signed, Width::Dword))
}

/// Stack arguments overwrite the function's own, which were all loaded on entry.
pub fn jump_to(s: &mut Selector, instruction: &Instruction) -> Result<bool> {
    let (call, own) = (s.view.call(instruction), entry::parameters(s)?);
    let is_variadic = s.view.module.types.signature(call.site.signature).variadic;
    let (parts, mut places) = (s.argument_parts(call)?, Arguments::new(is_variadic, false));
    parts.iter().for_each(|part| _ = places.place(part));
    let is_forced = instruction.flags.contains(Flags::MUST_TAIL);
    let results = abi::result_registers(s.parts(instruction.ty)?.into_iter());
    let fits = abi::check_convention(call.site.convention).is_ok()
        && call.site.bundles.len == 0
        && (call.callee.as_global().is_some() || !call.callee.is_constant())
        && results.is_some_and(|results| is_forced || results.iter().all(Option::is_some))
        && parts.iter().all(|part| !matches!(part.passing, Passing::Copied(_)))
        && (places.stack_size == 0
            || (places.stack_size <= own.taken.stack_size && own.has_loaded_all() && !s.view.signature().variadic))
        && if is_forced { !is_variadic } else { !own.returns_pointer() };
    if !fits {
        return Ok(false);
    }
    let (mut places, mut operands) = (Arguments::new(is_variadic, false), Operands::new());
    let (mut jump, callee) = (Machine::new(Pseudo::TailCall.into()), to_value(s, call.callee)?);
    match callee {
        Callee::Direct(anchor, reach) => jump.address = Mem::of(anchor, reach).address,
        Callee::Indirect(Rm::Memory(entry)) if entry.address.reach == Reach::GotEntry as u8 => {
            jump.address = entry.address
        }
        Callee::Indirect(place) => {
            let target = Op::Mov.sized(Width::Qword).rm(place);
            let target = if let Rm::Register(register) = place { register } else { target.value(s) };
            operands.push(Operand { field: Field::Rm as u8, ..uses(target, if is_variadic { R11 } else { RAX }) });
        }
    }
    pass_arguments(s, call.arguments, &parts, Anchor::Incoming, &mut places, &mut operands)?;
    if is_variadic {
        operands.push(uses(integer::in_register(s, Width::Dword, places.vector_count.into()), RAX));
    }
    s.emit(jump, &operands);
    Ok(true)
}

/// The stack is written first, so that the values for the registers are not kept waiting.
fn pass_arguments(
    s: &mut Selector,
    values: &[Value],
    parts: &[AbiPart],
    area: Anchor,
    places: &mut Arguments,
    operands: &mut Operands,
) -> Result<()> {
    let mut in_registers = SmallVec::<[(&AbiPart, Register); 8]>::new();
    let mut last = None;
    let mut register_of = |s: &mut Selector, part: &AbiPart| {
        if let Some(whole) = extended(s, values[part.argument as usize], part) {
            return (whole, Type::I32);
        }
        let first = last
            .filter(|&(argument, _)| argument == part.argument)
            .map_or_else(|| s.register(values[part.argument as usize]), |(_, first)| first);
        last = Some((part.argument, first));
        (first.nth(part.index as usize), part.part.ty)
    };
    for part in parts {
        let offset = match places.place(part) {
            Location::Register(register) => {
                in_registers.push((part, register));
                continue;
            }
            Location::Stack(offset) => offset,
        };
        let to = Mem::in_frame(area).plus(offset);
        if let Passing::Copied(layout) = part.passing {
            let from = address::of(s, values[part.argument as usize]);
            transfer::copy_without_calls(s, to, from, layout.size);
        } else {
            let (register, ty) = register_of(s, part);
            memory::store_part(s, register, ty, to);
        }
    }
    operands.extend(in_registers.into_iter().map(|(part, register)| uses(register_of(s, part).0, register)));
    Ok(())
}

#[derive(Clone, Copy)]
enum Callee {
    Direct(Anchor, Reach),
    Indirect(Rm),
}

fn to_value(s: &mut Selector, callee: Value) -> Result<Callee> {
    if let Some(id) = callee.as_global().filter(|&id| s.view.module[id].thread_local.is_none()) {
        if s.view.module[id].is_intrinsic() {
            bail!("the intrinsic '{}' is not supported", s.view.module[id].name.escape_ascii());
        }
        let avoids_plt = s.view.module.function_attributes(id).has(AttributeKind::NonLazyBind);
        return Ok(to_symbol(s, Anchor::Global(id), avoids_plt));
    }
    match s.view.constant(callee).map(|(constant, _)| constant.kind) {
        Some(ConstantKind::Runtime(name)) => Ok(to_runtime(s, name)),
        _ => Ok(Callee::Indirect(memory::operand(s, callee))),
    }
}

fn to_runtime(s: &mut Selector, name: &'static str) -> Callee {
    let anchor = s.machine.runtime(name);
    to_symbol(s, anchor, s.program.avoids_plt)
}

fn to_symbol(s: &mut Selector, anchor: Anchor, avoids_plt: bool) -> Callee {
    if address::is_far(s, anchor) {
        let callee = address::anchored(s, anchor);
        Callee::Indirect(address::in_register(s, callee).into())
    } else if address::is_local(s, anchor) {
        Callee::Direct(anchor, Reach::Absolute)
    } else if avoids_plt {
        Callee::Indirect(Mem::of(anchor, Reach::GotEntry).into())
    } else {
        Callee::Direct(anchor, Reach::Plt)
    }
}

fn emit(callee: Callee, s: &mut Selector, operands: &[Operand]) {
    let call = match callee {
        Callee::Direct(anchor, reach) => Op::Call.sized(Width::Qword).symbol(anchor, reach),
        Callee::Indirect(place) => Op::CallIndirect.sized(Width::Qword).rm(place),
    };
    s.machine.needs.makes_calls = true;
    call.clobbering(s.machine.clobbering(CALLER_SAVED)).emit_with(s, operands);
}

/// Calls a routine that takes integers, and ignores its result.
pub fn runtime(s: &mut Selector, name: &'static str, arguments: &[Virtual]) {
    let operands =
        Operands::from_iter(arguments.iter().zip(GENERAL_ARGUMENTS).map(|(&value, register)| uses(value, register)));
    emit(to_runtime(s, name), s, &operands);
}
