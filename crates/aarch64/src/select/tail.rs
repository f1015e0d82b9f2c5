//! Calls that are jumps. Their stack arguments overwrite the function's own, which were loaded on entry.

use lowr_codegen::machine::{Anchor, Register};
use lowr_codegen::select::{AbiPart, Location, Passing};
use lowr_ir::{Flags, Instruction, Linkage, Result};

use super::address::Mem;
use super::build::uses;
use super::call::{self, Callee, Operands};
use super::{Selector, entry};
use crate::abi::{self, Convention, RESULT_POINTER};
use crate::instructions::{Pseudo, Size};
use crate::registers::x;

/// No convention uses or preserves it, and a jump through it may land on a mark that is meant for calls.
const TARGET: Register = x(17);

/// Returns false, having added nothing, if the call cannot be a jump.
pub fn jump_to(s: &mut Selector, instruction: &Instruction) -> Result<bool> {
    let (call, (own_parts, own)) = (s.view.call(instruction), entry::parameters(s)?);
    let parts = s.argument_parts(call)?;
    let places = call::places_for(s, call, &parts)?;
    let is_in_memory = |ty| s.parts(ty).map(|parts| abi::result_registers(parts.into_iter()).is_none());
    let has_hidden_result = is_in_memory(instruction.ty)?;
    let (is_forced, is_variadic) = (instruction.flags.contains(Flags::MUST_TAIL), s.view.signature().variadic);
    let frees = [&places, &own].map(|it| it.convention == Convention::Tail);
    let has_copies = |parts: &[AbiPart]| parts.iter().any(|part| matches!(part.passing, Passing::Copied(_)));
    // A linker turns a jump to a function that is absent into nothing.
    let may_be_absent = call.callee.as_global().is_some_and(|id| s.view.module[id].linkage == Linkage::ExternWeak);
    let is_cheap =
        !may_be_absent && (places.stack.size == 0 || !(is_variadic || has_copies(&parts) || has_copies(&own_parts)));
    let preserved = own.convention.preserved();
    let fits = frees[0] == frees[1]
        && (frees[0] || places.area() <= own.area() && (is_forced || is_cheap))
        && (!has_hidden_result || instruction.ty == s.returned_type())
        && (preserved - places.convention.preserved()).is_empty()
        && places
            .locations
            .iter()
            .all(|it| !matches!(*it, Location::Register(register) if preserved.contains(register)));
    if !fits {
        return Ok(false);
    }
    let rise = own.freed() as i64 - lowr_codegen::frame::check_size(places.freed())? as i64;
    let (mut jump, mut operands) = (Pseudo::TailCall.at(Size::X, rise), Operands::new());
    match call::to_callee(s, call.callee)? {
        Callee::Direct(anchor) => jump.address = anchor.into(),
        Callee::Indirect(target) => operands.push(uses(target, TARGET)),
    }
    s.machine.needs.headroom = s.machine.needs.headroom.max(-rise.min(0) as u32);
    s.entry.overwrites_arguments |= places.stack.size > 0;
    let sources = s.set_copies_aside(call, [(&parts, &places.locations), (&own_parts, &own.locations)], rise);
    let area = Mem::of(Anchor::Incoming).plus(rise as u64);
    call::pass_arguments(s, call, &parts, &places, area, &mut operands, &sources);
    if has_hidden_result {
        operands.push(uses(s.result_pointer(), RESULT_POINTER));
    }
    if is_forced && is_variadic {
        operands.extend(entry::variadic_registers(s, &own).into_iter().map(|it| uses(it.value, it.fixed)));
        if !has_hidden_result && !own.locations.contains(&Location::Register(RESULT_POINTER)) {
            operands.push(uses(s.result_pointer(), RESULT_POINTER));
        }
    }
    s.emit(jump, &operands);
    Ok(true)
}
