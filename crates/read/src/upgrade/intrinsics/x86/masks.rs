//! AVX-512's masks, which were integers: what surrounds a masked operation, comparisons, and logic on masks.

use lowr_ir::{IntPredicate, Opcode, Type, Value};

use super::{Builder, Step, own_with_result, stem};

/// The rounding mode that leaves the choice to `mxcsr`.
pub const CURRENT_ROUNDING: u32 = 4;

/// The low bits of an integer, as a vector.
pub fn mask_lanes(call: &mut Builder, mask: Value, lanes: u32) -> Option<Value> {
    let ty = Some(call.ty(mask)).filter(|ty| ty.is_int())?;
    let all = call.convert(mask, Type::vector(Type::I1, ty.bits()));
    call.resize(all, lanes)
}

/// Of scalars, the mask's lowest bit chooses.
pub fn blend(call: &mut Builder, mask: Value, set: Value, unset: Value) -> Option<Value> {
    let ty = call.ty(set);
    if call.view().int(mask) == Some(-1) {
        return Some(set);
    }
    let condition = if ty.is_vector() { mask_lanes(call, mask, ty.lanes())? } else { call.convert(mask, Type::I1) };
    Some(call.select(condition, set, unset))
}

/// Takes the last argument if more than `count` are there. Gives it unless it is the usual rounding mode.
pub fn take_rounding(call: &mut Builder, count: usize) -> Option<Value> {
    let mode = if call.arguments.len() > count { call.arguments.pop() } else { None };
    mode.filter(|&mode| call.immediate(mode) != Some(CURRENT_ROUNDING))
}

/// The arguments end with the lanes to keep and the mask. A rounding mode after those is left to the step.
pub fn with_kept_lanes(call: &mut Builder, step: Step) -> Option<Value> {
    let kept = call.arguments.iter().rposition(|&argument| call.ty(argument).is_vector())?;
    let mask = *call.arguments.get(kept + 1)?;
    let kept = call.arguments.drain(kept..kept + 2).next()?;
    let new = step(call)?;
    blend(call, mask, new, kept)
}

pub fn into_operand(call: &mut Builder, step: Step) -> Option<Value> {
    let (mask, old) = (call.arguments.pop()?, *call.arguments.get(usize::from(stem(call).starts_with(b"vperm")))?);
    let new = step(call)?;
    let kept = if call.is("*.maskz.*") { call.zero(call.result) } else { call.convert(old, call.result) };
    blend(call, mask, new, kept)
}

/// The mask, where there is one, is the last argument but for a rounding mode.
pub fn as_bits(call: &mut Builder, step: Step) -> Option<Value> {
    let index = call.arguments.len().checked_sub(1).filter(|&last| last != 0);
    let mask = index.map(|last| call.arguments.remove(last.min(3)));
    let mut lanes = step(call)?;
    if let Some(mask) = mask.filter(|&mask| call.view().int(mask) != Some(-1)) {
        let mask = mask_lanes(call, mask, call.ty(lanes).lanes())?;
        lanes = call.binary(Opcode::And, lanes, mask);
    }
    let padded = call.resize(lanes, call.result.bits())?;
    Some(call.convert(padded, call.result))
}

pub fn compare(call: &mut Builder, predicate: IntPredicate) -> Option<Value> {
    call.take().map(|[left, right]| call.compare(predicate, left, right))
}

/// A comparison that may hold always or never.
fn compare_or_know(call: &mut Builder, predicate: Result<IntPredicate, bool>) -> Option<Value> {
    match predicate {
        Ok(predicate) => compare(call, predicate),
        Err(holds) => call.int(call.ty(*call.arguments.first()?).with_scalar(Type::I1), holds.into()),
    }
}

/// Less, less or equal, greater, and greater or equal.
fn orders(is_unsigned: bool) -> [Result<IntPredicate, bool>; 4] {
    use IntPredicate::*;
    if is_unsigned { [Ult, Ule, Ugt, Uge] } else { [Slt, Sle, Sgt, Sge] }.map(Ok)
}

pub fn compare_integers(call: &mut Builder) -> Option<Value> {
    let code = call.arguments.pop().and_then(|code| call.immediate(code))?;
    let [less, at_most, greater, at_least] = orders(stem(call).starts_with(b"u"));
    let predicates =
        [Ok(IntPredicate::Eq), less, at_most, Err(false), Ok(IntPredicate::Ne), at_least, greater, Err(true)];
    compare_or_know(call, predicates[code as usize % 8])
}

/// XOP's, whose condition was part of the name before it was an immediate.
pub fn compare_by_name(call: &mut Builder) -> Option<Value> {
    const CONDITIONS: [&str; 8] = ["lt", "le", "gt", "ge", "eq", "ne", "false", "true"];
    let code = match CONDITIONS.iter().position(|name| stem(call)["vpcom".len()..].starts_with(name.as_bytes())) {
        Some(code) => code,
        None => call.arguments.pop().and_then(|code| call.immediate(code))? as usize,
    };
    let predicates = [orders(call.is("*u?")), [Ok(IntPredicate::Eq), Ok(IntPredicate::Ne), Err(false), Err(true)]];
    let lanes = compare_or_know(call, predicates.as_flattened()[code % 8])?;
    Some(call.cast(Opcode::SExt, lanes, call.result))
}

pub fn compare_floats(call: &mut Builder) -> Option<Value> {
    let ty = call.ty(*call.arguments.first()?).with_scalar(Type::I1);
    let all = call.int(ty, 1)?;
    call.retype(2, |_| Type::I32)?.arguments.insert(3, all);
    own_with_result(call, "avx512.mask.$.*", ty)
}

pub fn mask_of_own(call: &mut Builder) -> Option<Value> {
    own_with_result(call, "avx512.$.*", call.ty(*call.arguments.first()?).with_scalar(Type::I1))
}

pub fn test_bits(call: &mut Builder, predicate: IntPredicate) -> Option<Value> {
    let both = call.as_binary(Opcode::And)?;
    let zero = call.zero(call.ty(both));
    Some(call.compare(predicate, both, zero))
}

pub fn sign_bits(call: &mut Builder) -> Option<Value> {
    let zero = call.zero(call.ty(*call.arguments.first()?));
    compare(call.with_argument(zero), IntPredicate::Slt)
}

pub fn lanes_of_bits(call: &mut Builder) -> Option<Value> {
    let lanes = call.take().and_then(|[mask]| mask_lanes(call, mask, call.result.lanes()))?;
    Some(call.cast(Opcode::SExt, lanes, call.result))
}

pub fn mask_logic(call: &mut Builder) -> Option<Value> {
    if call.is("*.k{andn,xnor,not}.w") {
        call.arguments[0] = call.with_int(Opcode::Xor, *call.arguments.first()?, -1)?;
    }
    match stem(call) {
        b"knot.w" => call.take().map(|[inverted]| inverted),
        b"kor.w" => call.as_binary(Opcode::Or),
        b"kxor.w" | b"kxnor.w" => call.as_binary(Opcode::Xor),
        _ => call.as_binary(Opcode::And),
    }
}

pub fn test_masks(call: &mut Builder) -> Option<Value> {
    let either = call.as_binary(Opcode::Or)?;
    let wanted = call.int(call.ty(either), -i64::from(call.is("*c.w")))?;
    let holds = call.compare(IntPredicate::Eq, either, wanted);
    Some(call.convert(holds, call.result))
}

pub fn join_masks(call: &mut Builder) -> Option<Value> {
    let ([high, low], half) = (call.take()?, call.result.bits() / 2);
    let (high, low) =
        (call.with_int(Opcode::Shl, high, half.into())?, call.with_int(Opcode::And, low, (1 << half) - 1)?);
    Some(call.binary(Opcode::Or, high, low))
}
