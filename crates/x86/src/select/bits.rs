//! The idioms that BMI and BMI2 have an instruction for. Each function returns false, having added nothing, for others.

use lowr_codegen::machine::Virtual;
use lowr_ir::{Opcode, Value};

use super::{Selector, integer};
use crate::features::Features;
use crate::instructions::{Op, Width};

/// `x`, if `value` is `x OPCODE constant` and has no other user.
fn with_constant(s: &Selector, value: Value, opcode: Opcode, constant: i64) -> Option<Value> {
    let operands = s.view.operands(s.foldable(value).filter(|it| it.opcode == opcode)?);
    (s.view.int(operands[1]) == Some(constant)).then_some(operands[0])
}

/// `x`, if `value` is `constant OPCODE x` and has no other user.
fn from_constant(s: &Selector, value: Value, opcode: Opcode, constant: i64) -> Option<Value> {
    let operands = s.view.operands(s.foldable(value).filter(|it| it.opcode == opcode)?);
    (s.view.int(operands[0]) == Some(constant)).then_some(operands[1])
}

/// `n`, if `mask` is `(1 << n) - 1` or `~(-1 << n)`.
fn low_bits(s: &Selector, mask: Value) -> Option<Value> {
    let of = |outer, shifted| from_constant(s, with_constant(s, mask, outer, -1)?, Opcode::Shl, shifted);
    of(Opcode::Add, 1).or_else(|| of(Opcode::Xor, -1)).filter(|_| s.target.has(Features::BMI2))
}

/// An `and` or a `xor`.
pub fn select(s: &mut Selector, opcode: Opcode, to: Virtual, width: Width, left: Value, right: Value) -> bool {
    for (value, other) in [(left, right), (right, left)].into_iter().filter(|it| !it.0.is_constant()) {
        let is_one_less = with_constant(s, other, Opcode::Add, -1) == Some(value);
        let (op, first) = match opcode {
            Opcode::Xor if is_one_less => (Op::Blsmsk, None),
            Opcode::Xor => continue,
            _ if is_one_less => (Op::Blsr, None),
            _ if from_constant(s, other, Opcode::Sub, 0) == Some(value) => (Op::Blsi, None),
            _ => match (low_bits(s, other), with_constant(s, other, Opcode::Xor, -1)) {
                (Some(count), _) => (Op::Bzhi, Some(s.register(unextended(s, count)))),
                (_, Some(negated)) => (Op::Andn, Some(s.register(negated))),
                _ => continue,
            },
        };
        let build = op.sized(width).to(to).rm(integer::operand(s, value, width));
        first.map_or(build, |first| build.reg(first)).emit(s);
        return true;
    }
    false
}

/// Only the lowest byte of a count matters, so it need not be extended.
fn unextended(s: &Selector, count: Value) -> Value {
    let narrow = s.foldable(count).filter(|it| it.opcode == Opcode::ZExt).map(|it| s.view.operands(it)[0]);
    narrow.unwrap_or(count)
}

/// `op` is the older instruction, which takes its count in `cl`.
pub fn shift(s: &mut Selector, op: Op, width: Width, to: Virtual, value: Value, count: Value) -> bool {
    let last = i64::from(8 * width.bytes() - 1);
    let build = match (op, integer::constant(s, count)) {
        _ if width < Width::Dword => return false,
        (Op::Rol, Some(count)) => Op::Rorx.sized(width).number(count.wrapping_neg() & last),
        (Op::Ror, Some(count)) => Op::Rorx.sized(width).number(count & last),
        (Op::Shl | Op::Shr | Op::Sar, None) => {
            let op = if op == Op::Shl {
                Op::Shlx
            } else if op == Op::Shr {
                Op::Shrx
            } else {
                Op::Sarx
            };
            // The instruction masks its count by itself.
            let count = unextended(s, count);
            op.sized(width).reg(s.register(with_constant(s, count, Opcode::And, last).unwrap_or(count)))
        }
        _ => return false,
    };
    build.to(to).rm(integer::operand(s, value, width)).emit(s);
    true
}
