//! Constants and arithmetic.

use lowr_codegen::machine::Virtual;
use lowr_ir::{Instruction, InstructionId, Opcode, Type, Value};

use super::Selector;
use super::build::{Build, Source};
use super::extension::{self, Extension};
use crate::features::Features;
use crate::instructions::{Field, Op};
use crate::registers::GENERAL;

/// Whether values of this type are computed in whole registers.
pub fn is_wide(s: &Selector, ty: Type) -> bool {
    ty.is_ptr() || ty.bits() > 32 || !s.target.has(Features::ALU32)
}

/// Gives the whole register these bits. The type only decides between spellings that do the same.
pub fn number(s: &mut Selector, to: Virtual, ty: Type, bits: i64) {
    let fits_half = s.target.has(Features::ALU32) && u32::try_from(bits).is_ok();
    let instruction = match i32::try_from(bits) {
        Ok(_) if !fits_half || is_wide(s, ty) => Op::Mov.build().number(bits),
        _ if fits_half => Op::Mov.build().wide(false).source(Source::Number(bits as i32)),
        _ => Op::Constant.build().number(bits),
    };
    instruction.to(to).pure().emit(s);
}

pub fn in_register(s: &mut Selector, bits: i64) -> Virtual {
    let register = s.temporary(GENERAL);
    number(s, register, Type::I64, bits);
    register
}

pub fn combine(s: &mut Selector, op: Op, wide: bool, to: Virtual, left: Virtual, right: Source) {
    let commutes = matches!(op, Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor);
    op.build().wide(wide).changing(to, left, Field::Destination).source(right).commuting(commutes).pure().emit(s);
}

pub fn combined(s: &mut Selector, op: Op, wide: bool, left: Virtual, right: Source) -> Virtual {
    let to = s.temporary(GENERAL);
    combine(s, op, wide, to, left, right);
    to
}

/// Subtracts from zero, as most verifiers forget all that they knew of what `-r1` negates.
pub fn negate(s: &mut Selector, wide: bool, to: Virtual, value: Virtual) {
    let zero = in_register(s, 0);
    combine(s, Op::Sub, wide, to, zero, value.into());
}

pub fn binary(s: &mut Selector, id: InstructionId, instruction: &Instruction) {
    use Extension::{Any, Sign, Zero};
    let (opcode, ty, to) = (instruction.opcode, instruction.ty, s.result(id));
    let (operands, wide) = (s.view.operands(instruction), is_wide(s, ty));
    let swaps = opcode.is_commutative() && operands[0].is_constant();
    let (left, right) = (operands[usize::from(swaps)], operands[usize::from(!swaps)]);
    let (mut op, extensions) = match opcode {
        Opcode::Add => (Op::Add, [Any, Any]),
        Opcode::Sub => (Op::Sub, [Any, Any]),
        Opcode::Mul => (Op::Mul, [Any, Any]),
        Opcode::And => (Op::And, [Any, Any]),
        Opcode::Or => (Op::Or, [Any, Any]),
        Opcode::Xor => (Op::Xor, [Any, Any]),
        Opcode::Shl => (Op::Shl, [Any, Any]),
        Opcode::LShr => (Op::Shr, [Zero, Any]),
        Opcode::AShr => (Op::SignedShr, [Sign, Any]),
        Opcode::UDiv => (Op::Div, [Zero, Zero]),
        Opcode::URem => (Op::Rem, [Zero, Zero]),
        Opcode::SDiv => (Op::SignedDiv, [Sign, Sign]),
        _ => (Op::SignedRem, [Sign, Sign]),
    };
    if op == Op::Sub && subtract_first(s, wide, to, left, right) {
        return;
    }
    let constant = s.view.unsigned(right);
    let left = match op == Op::And && wide && constant.is_some_and(|mask| mask >> 32 == 0) {
        true => low_half(s, left),
        false => extension::extended(s, left, extensions[0], wide),
    };
    let log = constant.filter(|number| number.is_power_of_two()).map(|number| number.ilog2() as i32);
    let right = match (op, constant, log) {
        (Op::And, Some(mask), _) if ty == Type::I64 && mask >> 31 == 1 => return keep_low_bits(s, to, left, mask),
        (Op::Mul | Op::Div, _, Some(log)) => {
            op = if op == Op::Mul { Op::Shl } else { Op::Shr };
            Source::Number(log)
        }
        (Op::Rem, Some(divisor), Some(..=31)) => {
            op = Op::And;
            Source::Number((divisor - 1) as i32)
        }
        // The verifier refuses these immediates even where they are never executed.
        (Op::Shl | Op::Shr | Op::SignedShr, Some(count), _) => Source::Number((count % u64::from(ty.bits())) as i32),
        (Op::Div | Op::Rem | Op::SignedDiv | Op::SignedRem, Some(0), _) => in_register(s, 0).into(),
        // A small negative term keeps the bounds that the verifier knows.
        (Op::Add | Op::Sub | Op::Mul, Some(_), _) => extension::source(s, right, Sign, wide),
        _ => extension::source(s, right, extensions[1], wide),
    };
    combine(s, op, wide, to, left, right);
}

/// Does `(a + 4) - b` as `(a - b) + 4`. The verifier lets two pointers be subtracted in 32 bits, but no more.
fn subtract_first(s: &mut Selector, wide: bool, to: Virtual, left: Value, right: Value) -> bool {
    let [(left, added), (right, subtracted)] = [left, right].map(|value| {
        let sum = s.foldable(value).filter(|it| it.opcode == Opcode::Add).map(|sum| s.view.operands(sum));
        sum.and_then(|terms| Some((terms[0], s.view.int(terms[1])?))).unwrap_or((value, 0))
    });
    if (added, subtracted) == (0, 0) {
        return false;
    }
    let (left, right) = (s.register(left), s.register(right));
    let difference = combined(s, Op::Sub, wide, left, right.into());
    let rest = Source::number(s, added.wrapping_sub(subtracted), wide);
    combine(s, Op::Add, wide, to, difference, rest);
    true
}

/// A register whose low half is that of `value`. The optimiser turns a small negative term into a large positive one
/// where the upper half does not matter, and the verifier would lose the sum's bounds.
fn low_half(s: &mut Selector, value: Value) -> Virtual {
    let sum = s.foldable(value).filter(|it| it.opcode == Opcode::Add).map(|sum| s.view.operands(sum));
    match sum.and_then(|terms| Some((terms[0], s.view.int(terms[1]).filter(|&it| i32::try_from(it).is_err())?))) {
        Some((first, term)) => {
            let first = s.register(first);
            combined(s, Op::Add, true, first, Source::Number(term as i32))
        }
        None => s.register(value),
    }
}

/// For a mask whose highest bit is bit 31, which as a wide immediate would spread.
fn keep_low_bits(s: &mut Selector, to: Virtual, value: Virtual, mask: u64) {
    if mask == u32::MAX.into() {
        return extension::clear_above(s, to, value, 32);
    }
    let wide = !s.target.has(Features::ALU32);
    let mask = Source::number(s, mask as i64, wide);
    combine(s, Op::And, wide, to, value, mask);
}
