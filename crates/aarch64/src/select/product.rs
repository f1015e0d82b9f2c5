//! Multiplication: by constants, of 32-bit factors to a 64-bit product, and with an addend.

use lowr_codegen::machine::Virtual;
use lowr_ir::{Opcode, Type, Value};

use super::build::Build;
use super::integer::{constant, in_register, wrapped};
use super::{Selector, extension};
use crate::instructions::{Op, Size};

/// Those that only multiply, that add, and that subtract.
const PLAIN: [Op; 3] = [Op::Mul, Op::Madd, Op::Msub];
const UNSIGNED: [Op; 3] = [Op::Umull, Op::Umaddl, Op::Umsubl];
const SIGNED: [Op; 3] = [Op::Smull, Op::Smaddl, Op::Smsubl];

/// A value whose low 32 bits give this one of 64 when they are extended.
fn narrowed(s: &Selector, value: Value, signed: bool) -> Option<Value> {
    if let Some(number) = constant(s, value) {
        return if signed { i32::try_from(number).is_ok() } else { u32::try_from(number).is_ok() }.then_some(value);
    }
    let instruction = s.repeatable(value)?;
    let operands = s.view.operands(instruction);
    match (instruction.opcode, operands.first().map(|&first| s.view.type_of(first))?) {
        (Opcode::SExt, Type::I32) if signed => Some(operands[0]),
        (Opcode::ZExt, Type::I32) | (Opcode::And, _) if signed => None,
        (Opcode::ZExt, Type::I32) => Some(operands[0]),
        (Opcode::And, _) => (constant(s, operands[1]) == Some(u32::MAX.into())).then_some(operands[0]),
        _ => None,
    }
}

/// `form` is an index into [`PLAIN`].
fn product(s: &mut Selector, size: Size, left: Value, right: Value, form: usize) -> Build {
    let long = |signed| narrowed(s, left, signed).zip(narrowed(s, right, signed)).filter(|_| size == Size::X);
    let (ops, (left, right)) = match (long(false), long(true)) {
        (Some(factors), _) => (UNSIGNED, factors),
        (_, Some(factors)) => (SIGNED, factors),
        _ => (PLAIN, (left, right)),
    };
    ops[form].at(size).n(s.register(left)).m(s.register(right))
}

/// One instruction with a shifted operand that multiplies by `factor`, and whether it takes the value unshifted too.
fn by_shift(size: Size, factor: i64) -> Option<(Build, bool)> {
    let factor = wrapped(factor, size);
    let forms = [
        (factor, Op::Add, false),
        (factor.wrapping_sub(1), Op::Add, true),
        (factor.wrapping_neg(), Op::Neg, false),
        (1i64.wrapping_sub(factor), Op::Sub, true),
    ];
    let (power, op, takes_both) = forms.into_iter().find(|form| form.0 > 0 && form.0.count_ones() == 1)?;
    Some((op.at(size).second(power.ilog2() as u8), takes_both))
}

pub fn by_constant(s: &mut Selector, to: Virtual, size: Size, value: Virtual, factor: i64) {
    match by_shift(size, factor) {
        Some((shifted, takes_both)) => shifted.to(to).n(takes_both.then_some(value)).m(value).emit(s),
        None => Op::Mul.at(size).to(to).n(value).m(in_register(s, size, factor)).emit(s),
    }
}

pub fn multiply(s: &mut Selector, to: Virtual, size: Size, left: Value, right: Value) {
    match constant(s, right).filter(|&factor| by_shift(size, factor).is_some()) {
        Some(factor) => {
            let value = s.register(left);
            by_constant(s, to, size, value, factor);
        }
        None => product(s, size, left, right, 0).to(to).emit(s),
    }
}

/// Adds a product to `base`, or takes it away. Returns false if `term` is none, or is cheaper apart.
pub fn accumulate(s: &mut Selector, to: Virtual, size: Size, subtracts: bool, base: Value, term: Value) -> bool {
    let Some(&[left, right]) = s.foldable(term).filter(|it| it.opcode == Opcode::Mul).map(|it| s.view.operands(it))
    else {
        return false;
    };
    if constant(s, right).and_then(|factor| by_shift(size, factor)).is_some() {
        return false;
    }
    product(s, size, left, right, 1 + usize::from(subtracts)).to(to).a(super::integer::or_zero(s, base)).emit(s);
    true
}

/// `base + index * scale`, for an index that is signed and may be narrow.
pub fn scaled_index(s: &mut Selector, to: Virtual, base: Virtual, index: Value, scale: i64) {
    let is_short = i32::try_from(scale).is_ok_and(|scale| scale > 0);
    let narrow = |signed| match s.view.type_of(index) {
        Type::I64 => narrowed(s, index, signed).filter(|_| is_short),
        ty => (signed && is_short && ty == Type::I32).then_some(index),
    };
    let (op, index) = match (narrow(false), narrow(true)) {
        (Some(index), _) => (Op::Umaddl, s.register(index)),
        (_, Some(index)) => (Op::Smaddl, s.register(index)),
        _ => (Op::Madd, extension::extended(s, index, true, Size::X)),
    };
    op.wide().to(to).n(index).m(in_register(s, Size::X, scale)).a(base).emit(s);
}
