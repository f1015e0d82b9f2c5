//! Arithmetic on integers of up to 64 bits. What is selected for one of 32 bits always clears its register's upper half.

use lowr_codegen::Goal;
use lowr_codegen::machine::Virtual;
pub use lowr_codegen::select::constant;
use lowr_ir::{Flags, Instruction, InstructionId, Opcode, Type, Value};

use super::build::{self, general_class};
use super::extension::extended;
use super::operand::{Flexible, arranged};
use super::{Selector, compare, fields, product};
use crate::instructions::{Op, Pseudo, Size, immediates};

/// The number as an instruction of this size sees it.
#[inline]
pub fn wrapped(number: i64, size: Size) -> i64 {
    if size == Size::X { number } else { (number as i32).into() }
}

#[inline]
pub fn number(s: &mut Selector, to: Virtual, size: Size, number: i64) {
    let size = if u32::try_from(number).is_ok() { Size::W } else { size };
    build::constant(s, Pseudo::Number.at(size, wrapped(number, size)), to);
}

pub fn in_register(s: &mut Selector, size: Size, value: i64) -> Virtual {
    let register = s.temporary(general_class(size));
    number(s, register, size, value);
    register
}

/// For a field in which 31 means zero.
#[inline]
pub fn or_zero(s: &mut Selector, value: Value) -> Option<Virtual> {
    (constant(s, value) != Some(0)).then(|| s.register(value))
}

pub fn binary(s: &mut Selector, id: InstructionId, instruction: &Instruction) {
    let (opcode, ty, to, operands) = (instruction.opcode, instruction.ty, s.result(id), s.view.operands(instruction));
    let swaps = opcode.is_commutative() && operands[0].is_constant() && !operands[1].is_constant();
    let (left, right, size) = (operands[usize::from(swaps)], operands[usize::from(!swaps)], Size::whole(ty));
    let count = || s.view.unsigned(right).map(|count| (count % u64::from(ty.bits())) as u32);
    match opcode {
        Opcode::Add | Opcode::Sub => sum(s, to, size, opcode == Opcode::Sub, left, right),
        Opcode::Mul => product::multiply(s, to, size, left, right),
        Opcode::Shl | Opcode::LShr | Opcode::AShr => match (opcode, count()) {
            (Opcode::AShr, Some(count)) => fields::shift_with_sign(s, to, size, left, count),
            (Opcode::Shl, Some(count)) if fields::shift_extended(s, to, size, left, count) => {}
            (_, Some(_)) if fields::select(s, to, instruction) => {}
            _ => shift(s, opcode, to, size, left, right),
        },
        Opcode::And if fields::select(s, to, instruction) => {}
        Opcode::Or if s.goal != Goal::Quick && fields::join(s, to, ty, left, right) => {}
        Opcode::Or if instruction.flags.contains(Flags::DISJOINT) && is_only_a_term(s, right, size) => {
            sum(s, to, size, false, left, right)
        }
        Opcode::And | Opcode::Or if ty == Type::I1 && compare::materialise_chain(s, to, instruction) => {}
        Opcode::And | Opcode::Or | Opcode::Xor => logic(s, opcode, to, size, left, right),
        _ => divide(s, instruction, to, left, right),
    }
}

fn is_only_a_term(s: &Selector, value: Value, size: Size) -> bool {
    constant(s, value).is_some_and(|number| immediates::is_term(number) && immediates::mask(number, size).is_none())
}

pub fn plus(s: &mut Selector, size: Size, value: Virtual, number: i64) -> Virtual {
    let sum = s.temporary(general_class(size));
    add_constant(s, sum, size, value, number);
    sum
}

#[inline]
pub fn add_constant(s: &mut Selector, to: Virtual, size: Size, value: Virtual, number: i64) {
    let number = wrapped(number, size);
    let (step, magnitude) = (if number < 0 { Op::SubNumber } else { Op::AddNumber }.at(size), number.wrapping_abs());
    let last = match magnitude {
        _ if immediates::is_term(number) => step.n(value).number(magnitude),
        0..0x100_0000 if !immediates::is_constant(number, size) => {
            step.n(step.n(value).number(magnitude & !0xfff).value(s)).number(magnitude & 0xfff)
        }
        _ => Op::Add.at(size).n(value).m(in_register(s, size, number)),
    };
    last.to(to).emit(s);
}

fn sum(s: &mut Selector, to: Virtual, size: Size, subtracts: bool, left: Value, right: Value) {
    if let Some(number) = constant(s, right) {
        let left = s.register(left);
        return add_constant(s, to, size, left, if subtracts { number.wrapping_neg() } else { number });
    }
    if s.goal != Goal::Quick {
        for (base, term) in [(left, right), (right, left)].into_iter().take(if subtracts { 1 } else { 2 }) {
            if product::accumulate(s, to, size, subtracts, base, term)
                || !subtracts && count_if(s, to, size, base, term)
            {
                return;
            }
        }
    }
    if subtracts && constant(s, left) == Some(0) {
        return Flexible::shifted(s, right)
            .unwrap_or(Flexible::plain(right))
            .apply(s, [Op::Neg; 2], size)
            .to(to)
            .emit(s);
    }
    let (first, second, _) = arranged(left, right, !subtracts, |value| Flexible::folded(s, value));
    let ops = if subtracts { [Op::Sub, Op::SubExtended] } else { [Op::Add, Op::AddExtended] };
    second.apply(s, ops, size).to(to).n(s.register(first)).emit(s);
}

/// Adds a term that is 1 if a comparison holds. Returns false for any other.
fn count_if(s: &mut Selector, to: Virtual, size: Size, base: Value, term: Value) -> bool {
    let bit = s.foldable(term).filter(|it| it.opcode == Opcode::ZExt).map(|it| s.view.operands(it)[0]);
    let bit = bit.filter(|&bit| s.foldable(bit).is_some_and(|it| matches!(it.opcode, Opcode::ICmp | Opcode::FCmp)));
    bit.map(|bit| Op::Cinc.at(size).to(to).n(s.register(base)).when(compare::test(s, bit)).emit(s)).is_some()
}

/// The forms with a register, with its complement, and with a mask.
pub fn logical_ops(opcode: Opcode) -> [Op; 3] {
    match opcode {
        Opcode::And => [Op::And, Op::Bic, Op::AndNumber],
        Opcode::Or => [Op::Orr, Op::Orn, Op::OrrNumber],
        _ => [Op::Eor, Op::Eon, Op::EorNumber],
    }
}

pub fn with_mask(s: &mut Selector, opcode: Opcode, to: Virtual, size: Size, value: Virtual, mask: i64) {
    let [plain, _, masking] = logical_ops(opcode);
    let build = match immediates::mask(mask, size) {
        Some(_) => masking.at(size).number(wrapped(mask, size)),
        None => plain.at(size).m(in_register(s, size, mask)),
    };
    build.to(to).n(value).emit(s);
}

/// `x`, if `value` is its complement and has no other user.
pub fn complemented(s: &Selector, value: Value) -> Option<Value> {
    let operands = s.view.operands(s.foldable(value).filter(|it| it.opcode == Opcode::Xor)?);
    (constant(s, operands[1]) == Some(-1)).then_some(operands[0])
}

fn logic(s: &mut Selector, opcode: Opcode, to: Virtual, size: Size, left: Value, right: Value) {
    let ([plain, inverting, _], flexible) =
        (logical_ops(opcode), |value| Flexible::shifted(s, value).unwrap_or(Flexible::plain(value)));
    let (op, first, second) = match (constant(s, right), complemented(s, right), complemented(s, left)) {
        (Some(-1), ..) if opcode == Opcode::Xor => return flexible(left).apply(s, [Op::Mvn; 2], size).to(to).emit(s),
        (Some(mask), ..) => {
            let value = s.register(left);
            return with_mask(s, opcode, to, size, value, mask);
        }
        (_, Some(inner), _) => (inverting, left, flexible(inner)),
        (_, _, Some(inner)) => (inverting, right, flexible(inner)),
        _ => {
            let (first, second, _) = arranged(left, right, true, |value| Flexible::shifted(s, value));
            (plain, first, second)
        }
    };
    second.apply(s, [op; 2], size).to(to).n(s.register(first)).emit(s);
}

/// The register for a shift's count, less any extension or mask that the instruction makes needless.
pub fn count(s: &mut Selector, mut count: Value, size: Size) -> Virtual {
    let last = i64::from(size.bits() - 1);
    for _ in 0..2 {
        let Some(step) = s.foldable(count) else { break };
        let operands = s.view.operands(step);
        if step.opcode == Opcode::ZExt
            || step.opcode == Opcode::And && constant(s, operands[1]).is_some_and(|it| it & last == last)
        {
            count = operands[0];
        }
    }
    s.register(count)
}

fn shift(s: &mut Selector, opcode: Opcode, to: Virtual, size: Size, value: Value, by: Value) {
    let (op, value) = match opcode {
        Opcode::Shl => (Op::Lsl, s.register(value)),
        Opcode::LShr => (Op::Lsr, extended(s, value, false, size)),
        _ => (Op::Asr, extended(s, value, true, size)),
    };
    op.at(size).to(to).n(value).m(count(s, by, size)).emit(s);
}

fn divide(s: &mut Selector, instruction: &Instruction, to: Virtual, left: Value, right: Value) {
    let (opcode, size) = (instruction.opcode, Size::whole(instruction.ty));
    let signed = matches!(opcode, Opcode::SDiv | Opcode::SRem);
    let dividend = extended(s, left, signed, size);
    if let Some(divisor) = constant(s, right).filter(|&divisor| divisor > 0 && divisor.count_ones() == 1) {
        let shift = |op: Op| op.at(size).to(to).n(dividend).number(divisor.ilog2().into());
        match opcode {
            Opcode::UDiv => return shift(Op::LsrNumber).emit(s),
            Opcode::URem => return with_mask(s, Opcode::And, to, size, dividend, divisor - 1),
            Opcode::SDiv if instruction.flags.contains(Flags::EXACT) => return shift(Op::AsrNumber).emit(s),
            _ => {}
        }
    }
    let divisor = extended(s, right, signed, size);
    let quotient = if signed { Op::Sdiv } else { Op::Udiv }.at(size).n(dividend).m(divisor);
    match opcode {
        Opcode::UDiv | Opcode::SDiv => quotient.to(to).emit(s),
        _ => Op::Msub.at(size).to(to).n(quotient.value(s)).m(divisor).a(dividend).emit(s),
    }
}
