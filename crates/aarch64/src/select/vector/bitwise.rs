//! The operations that know no lanes: logic, and choosing bits by a mask.

use lowr_codegen::machine::Virtual;
use lowr_ir::{Instruction, Opcode, Value};

use super::compare::{self, Mask};
use super::{Selector, Step, binary, both_ways, bytes, constants, folds, size_of, uncast};
use crate::instructions::{Op, Size};

/// The operands of the instruction that gives `value` to its only user, if it has this opcode.
pub fn operands_of(s: &Selector, value: Value, opcode: Opcode) -> Option<[Value; 2]> {
    s.view.operands(s.foldable(uncast(s, value)).filter(|it| it.opcode == opcode)?).try_into().ok()
}

/// What `value` is the opposite of.
fn complement(s: &Selector, value: Value) -> Option<Value> {
    let operands = s.view.operands(s.repeatable(uncast(s, value)).filter(|it| it.opcode == Opcode::Xor)?);
    (constants::pattern_of(s, operands[1])? == u64::MAX).then_some(operands[0])
}

pub fn logic(s: &mut Selector, instruction: &Instruction) -> Virtual {
    let (size, operands) = (Size::of(instruction.ty), s.view.operands(instruction));
    let (opcode, pair) = (instruction.opcode, [operands[0], operands[1]]);
    if let Some(choice) = as_choice(s, opcode, pair) {
        return choose(s, size, &choice);
    }
    if let Some(step) = as_rotation(s, pair).filter(|_| opcode == Opcode::Or) {
        return step.emit(s);
    }
    let with_byte = match (opcode, constants::pattern_of(s, pair[1])) {
        (Opcode::Xor, Some(u64::MAX)) => return mask(s, pair[0]).opposite().upright(s, size),
        (Opcode::And, Some(bits)) => constants::shifted_byte([Op::BicByteHalf, Op::BicByte], !bits, size.is_long()),
        (Opcode::Or, Some(bits)) => constants::shifted_byte([Op::OrrByteHalf, Op::OrrByte], bits, size.is_long()),
        _ => None,
    };
    if let Some(build) = with_byte {
        return build.d(s.register(pair[0])).simd_value(s);
    }
    let ops = match opcode {
        Opcode::And => [Op::AndVector, Op::BicVector],
        Opcode::Or => [Op::OrrVector, Op::OrnVector],
        _ => return Step::new(Op::EorVector, bytes(size), pair[0]).with(pair[1]).emit(s),
    };
    let [left, right] = pair.map(|value| mask(s, value));
    let [left, right] = if left.is_inverted { [right, left] } else { [left, right] };
    let left = left.upright(s, size);
    binary(s, ops[usize::from(right.is_inverted)], bytes(size), left, right.register)
}

/// The bits of `value`, or their opposites if those come cheaper.
fn mask(s: &mut Selector, value: Value) -> Mask {
    if let Some(opposite) = complement(s, value) {
        return Mask::from(s.register(opposite)).opposite();
    }
    match s.foldable(value).filter(|it| matches!(it.opcode, Opcode::ICmp | Opcode::FCmp)) {
        Some(comparison) => compare::test(s, comparison),
        None => s.register(value).into(),
    }
}

/// The mask, what it chooses and what else, in `a & m | b & ~m` or `(a ^ b) & m ^ b`.
fn as_choice(s: &Selector, opcode: Opcode, pair: [Value; 2]) -> Option<[Value; 3]> {
    let is_same = |one, other| uncast(s, one) == uncast(s, other);
    let are_opposite = |mask, other| match [mask, other].map(|it| constants::bits_of(s, it)) {
        [Some(one), Some(other)] => !(one ^ other) << if size_of(s, mask).is_long() { 0 } else { 64 } == 0,
        _ => complement(s, other).is_some_and(|it| is_same(it, mask)),
    };
    both_ways(pair).filter(|_| opcode != Opcode::And).find_map(|[chosen, rest]| {
        both_ways(operands_of(s, chosen, Opcode::And)?).find_map(|[masked, mask]| match opcode {
            Opcode::Or => both_ways(operands_of(s, rest, Opcode::And)?)
                .find(|&[_, other]| are_opposite(mask, other))
                .map(|[if_clear, _]| [mask, masked, if_clear]),
            _ => both_ways(operands_of(s, masked, Opcode::Xor)?)
                .find(|&[_, other]| is_same(other, rest))
                .map(|[if_set, _]| [mask, if_set, rest]),
        })
    })
}

/// Two shifts whose results have no bit in common, so that the one to the right can be added to the other.
fn as_rotation(s: &Selector, pair: [Value; 2]) -> Option<Step> {
    both_ways(pair).find_map(|[high, low]| {
        let right = folds::source(s, low).filter(|it| it.op == Op::Ushr)?;
        let left = folds::source(s, high).filter(|it| it.op == Op::Shl)?;
        (left.number + right.number >= right.size.bits().into()).then_some(Step {
            op: Op::Usra,
            kept: Some(high),
            ..right
        })
    })
}

/// Of the three instructions, it takes one that overwrites a value with no other user.
pub fn choose(s: &mut Selector, size: Size, operands: &[Value]) -> Virtual {
    let (Mask { register: bits, is_inverted }, size) = (mask(s, operands[0]), bytes(size));
    let [if_set, if_clear] = if is_inverted { [operands[2], operands[1]] } else { [operands[1], operands[2]] };
    let ends_here = |value: Value| value.as_local().is_some_and(|id| s.use_count(id) == 1 && s.is_in_this_block(id));
    let choice = match [if_set, if_clear].map(|value| constants::bits_of(s, value) == Some(0)) {
        [_, true] => Op::AndVector.at(size).n(s.register(if_set)).m(bits),
        [true, _] => Op::BicVector.at(size).n(s.register(if_clear)).m(bits),
        _ if ends_here(if_clear) => Op::Bit.at(size).d(s.register(if_clear)).n(s.register(if_set)).m(bits),
        _ if ends_here(if_set) => Op::Bif.at(size).d(s.register(if_set)).n(s.register(if_clear)).m(bits),
        _ => Op::Bsl.at(size).d(bits).n(s.register(if_set)).m(s.register(if_clear)),
    };
    choice.simd_value(s)
}
