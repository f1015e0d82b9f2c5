//! Calls that are jumps. Their stack arguments overwrite the function's own, which were loaded on entry.

use lowr_codegen::machine::{Anchor, Instruction as Machine, Operand, RegisterSet};
use lowr_codegen::select::{AbiPart, Passing};
use lowr_ir::{Call, Flags, Instruction, InstructionId, Result};

use super::Selector;
use super::build::{Mem, Rm, uses};
use super::call::{self, Callee, Operands};
use super::entry::{self, Parameters};
use crate::abi::{self, Arguments, Convention, Location};
use crate::instructions::{Field, Op, Pseudo, Reach, Width};
use crate::registers::{R10, R11, RAX};

/// Returns false, having added nothing, if the call cannot be a jump.
pub fn jump_to(s: &mut Selector, instruction: &Instruction) -> Result<bool> {
    let (call, own) = (s.view.call(instruction), entry::parameters(s)?);
    let results = abi::result_registers(s.parts(instruction.ty)?.into_iter());
    let (parts, mut places) = (s.argument_parts(call)?, call::places_for(s, call, results.is_none())?);
    let locations: smallvec::SmallVec<[Location; 8]> = parts.iter().map(|part| places.place(part)).collect();
    // Haskell's functions never return, so a call would overflow the stack.
    let is_forced = instruction.flags.contains(Flags::MUST_TAIL) || places.convention == Convention::Haskell;
    let frees = [&places, &own.taken].map(|it| it.convention == Convention::Tail);
    let fits = if is_forced || frees[0] {
        let has_own_result = results.is_none() == own.has_hidden_result()
            && (results.is_some_and(|it| it.iter().all(Option::is_some)) || instruction.ty == s.returned_type());
        has_own_result
            && (is_forced || forwards_result_pointer(call, &own, &parts))
            && (frees[0] || places.area() <= own.taken.area())
    } else {
        results.is_some_and(|results| results.iter().all(Option::is_some))
            && (call.callee.as_global().is_some() || !call.callee.is_constant())
            && is_simple(&own, &parts, &places)
    };
    let mut busy = locations.iter().fold(places.general, |busy, location| match location {
        Location::Register(register) => busy | *register,
        Location::Stack(_) => busy,
    });
    busy |= if places.is_variadic { RAX.into() } else { RegisterSet::EMPTY };
    let preserved = own.preserved(s);
    let spare = [RAX, R11, R10].into_iter().find(|&it| !(busy | preserved).contains(it));
    let keeps_promises = (preserved - places.convention.preserved()).is_empty() && (busy & preserved).is_empty();
    let needs_copies = parts.iter().any(|part| places.is_by_address(part));
    let Some(spare) = spare.filter(|_| fits && frees[0] == frees[1] && keeps_promises && !needs_copies) else {
        return Ok(false);
    };

    let (mut jump, mut operands) = (Machine::new(Pseudo::TailCall.into()), Operands::new());
    match call::to_value(s, call.callee, &places)? {
        Callee::Direct(anchor, reach) => jump.address = Mem::of(anchor, reach).address,
        Callee::Indirect(Rm::Memory(entry)) if entry.address.reach == Reach::GotEntry as u8 => {
            jump.address = entry.address
        }
        Callee::Indirect(place) => {
            let target = Op::Mov.sized(Width::Qword).rm(place);
            let target = if let Rm::Register(register) = place { register } else { target.value(s) };
            operands.push(Operand { field: Field::Rm as u8, ..uses(target, spare) });
        }
    }
    jump.immediate = call::check_freed(own.taken.freed())? - call::check_freed(places.freed())?;
    s.machine.needs.headroom = s.machine.needs.headroom.max(-jump.immediate.min(0) as u32);
    s.entry.overwrites_arguments |= places.stack.size > 0;
    let sources = s.set_copies_aside(call, [(&parts, &locations), (&own.parts, &own.locations)], jump.immediate);
    let area = Mem::in_frame(Anchor::Incoming).plus(jump.immediate as u64);
    let mut places = call::places_for(s, call, own.has_hidden_result())?;
    call::pass_arguments(s, &parts, area, &mut places, &mut operands, (call, &sources))?;
    if own.has_hidden_result() {
        operands.push(uses(s.result_pointer(), places.convention.general()[0]));
    }
    if is_forced && places.is_variadic {
        operands.extend(entry::variadic_registers(s, &own.taken).into_iter().map(|it| uses(it.value, it.fixed)));
    } else {
        call::count_vectors(s, &places, &mut operands);
    }
    s.emit(jump, &operands);
    Ok(true)
}

/// A function with an `sret` argument returns it, so the callee has to.
fn forwards_result_pointer(call: Call, own: &Parameters, parts: &[AbiPart]) -> bool {
    let find = |parts: &[AbiPart]| parts.iter().find(|it| it.passing == Passing::ResultPointer).map(|it| it.argument);
    let passed = find(parts).map(|index| call.arguments[index as usize]);
    find(&own.parts).is_none_or(|index| passed == Some(InstructionId(index).into()))
}

/// Whether a jump that nothing demands is possible, and as cheap as a call.
fn is_simple(own: &Parameters, parts: &[AbiPart], places: &Arguments) -> bool {
    let has_room = || places.area() <= own.taken.area() && own.has_loaded_all() && !own.taken.is_variadic;
    parts.iter().all(|part| !matches!(part.passing, Passing::Copied(_)))
        && (places.area() == 0 || has_room())
        && !own.returns_pointer()
}
