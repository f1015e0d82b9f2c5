//! `float` and `double`, in the low lane of a vector register.

use lowr_codegen::machine::{Effects, Instruction as Machine, Operand, PoolEntry, Role, Virtual};
use lowr_codegen::select::Select;
use lowr_ir::{FloatPredicate, Instruction, InstructionId, Intrinsic, Opcode, Result, Type, Value};

use super::build::{Mem, Rm};
use super::vector::{CURRENT_ROUNDING, FloatMask, fused, rounding_mode};
use super::{Selector, integer, memory, symbols, x87};
use crate::features::Features;
use crate::instructions::{Op, Pseudo, Width};
use crate::registers::VECTOR_128;

/// The first of `ops` for `float`, and the second for `double`.
fn either(ty: Type, ops: [Op; 2]) -> Op {
    ops[usize::from(ty == Type::DOUBLE)]
}

pub fn pooled(s: &mut Selector, bits: u128, size: u8) -> Mem {
    let entry = s.pooled(PoolEntry::Bits { bits, size });
    symbols::anchored(s, entry)
}

pub fn number(s: &mut Selector, to: Virtual, ty: Type, bits: u64) {
    if bits == 0 {
        let mut zero = Machine::new(Pseudo::ZeroVector.into());
        zero.effects = Effects::None;
        return s.emit(zero, &[Operand::new(Role::Define, to, 0)]);
    }
    let from = pooled(s, bits.into(), if ty == Type::DOUBLE { 8 } else { 4 });
    either(ty, [Op::Movss, Op::Movsd]).plain().to(to).rm(from).emit(s);
}

/// For an instruction that reads only the scalar.
pub fn operand(s: &mut Selector, value: Value) -> Rm {
    match s.view.word(value, 0) {
        Some(bits @ 1..) => pooled(s, bits.into(), (s.view.type_of(value).bits() / 8) as u8).into(),
        _ => memory::operand(s, value),
    }
}

pub fn select(s: &mut Selector, id: InstructionId, instruction: &Instruction) -> Result<()> {
    let (operands, ty) = (s.view.operands(instruction), instruction.ty);
    let (to, from) = (s.result(id), s.view.type_of(operands[0]));
    let is_handled =
        |ty| matches!(ty, Type::HALF | Type::FLOAT | Type::DOUBLE | Type::X86_FP80 | Type::I32 | Type::I64);
    if !is_handled(ty) || !is_handled(from) {
        return Err(s.unsupported_instruction(instruction));
    }
    if ty == Type::X86_FP80 || from == Type::X86_FP80 {
        x87::select(s, instruction.opcode, to, ty, operands);
        return Ok(());
    }
    let ops = match instruction.opcode {
        Opcode::FAdd => [Op::Addss, Op::Addsd],
        Opcode::FSub => [Op::Subss, Op::Subsd],
        Opcode::FMul => [Op::Mulss, Op::Mulsd],
        Opcode::FDiv => [Op::Divss, Op::Divsd],
        opcode => {
            unary(s, opcode, to, ty, operands[0]);
            return Ok(());
        }
    };
    let (left, right) = integer::ordered(s, operands, instruction.opcode.is_commutative());
    either(ty, ops).plain().to(to).reg(s.register(left)).rm(operand(s, right)).emit(s);
    Ok(())
}

fn unary(s: &mut Selector, opcode: Opcode, to: Virtual, ty: Type, value: Value) {
    let from = s.view.type_of(value);
    let conversion = match opcode {
        Opcode::FNeg => return Op::Xorps.plain().to(to).reg(s.register(value)).rm(sign_mask(s, ty, false)).emit(s),
        Opcode::FpExt if from == Type::HALF => return Op::Cvtph2ps.plain().to(to).rm(s.register(value)).emit(s),
        Opcode::FpTrunc if ty == Type::HALF => {
            return Op::Cvtps2ph.plain().to(to).reg(s.register(value)).number(CURRENT_ROUNDING.into()).emit(s);
        }
        Opcode::FpExt => Op::Cvtss2sd.plain(),
        Opcode::FpTrunc => Op::Cvtsd2ss.plain(),
        Opcode::SiToFp => either(ty, [Op::Cvtsi2ss, Op::Cvtsi2sd]).sized(Width::exact(from)),
        _ => either(from, [Op::Cvttss2si, Op::Cvttsd2si]).sized(Width::exact(ty)),
    };
    conversion.to(to).rm(memory::operand(s, value)).emit(s);
}

/// A whole vector, as the bitwise instructions read one, with the sign bit set or with all the others.
fn sign_mask(s: &mut Selector, ty: Type, inverted: bool) -> Mem {
    let sign = 1 << (ty.bits() - 1);
    pooled(s, if inverted { sign - 1 } else { sign }, 16)
}

pub fn square_root(s: &mut Selector, to: Virtual, ty: Type, value: Value) {
    either(ty, [Op::Sqrtss, Op::Sqrtsd]).plain().to(to).rm(s.register(value)).emit(s);
}

pub fn absolute(s: &mut Selector, to: Virtual, ty: Type, value: Value) {
    Op::Andps.plain().to(to).reg(s.register(value)).rm(sign_mask(s, ty, true)).emit(s);
}

pub fn copy_sign(s: &mut Selector, to: Virtual, ty: Type, magnitude: Value, sign: Value) {
    let [magnitude, sign] = [(magnitude, true), (sign, false)].map(|(value, inverted)| {
        Op::Andps.plain().reg(s.register(value)).rm(sign_mask(s, ty, inverted)).make(s, VECTOR_128)
    });
    Op::Orps.plain().to(to).reg(magnitude).rm(sign).emit(s);
}

/// With two roundings if there is no FMA, which `llvm.fmuladd` allows.
pub fn multiply_add(s: &mut Selector, to: Virtual, ty: Type, arguments: &[Value]) {
    if s.target.has(Features::FMA) {
        return fused(s, 2 + usize::from(ty == Type::DOUBLE), Width::Xmm, arguments, None).emit(s, to);
    }
    let ((left, right), class) = (integer::ordered(s, arguments, true), s.machine.class(to));
    let product = either(ty, [Op::Mulss, Op::Mulsd]).plain().reg(s.register(left)).rm(operand(s, right)).make(s, class);
    either(ty, [Op::Addss, Op::Addsd]).plain().to(to).reg(product).rm(operand(s, arguments[2])).emit(s);
}

pub fn round(s: &mut Selector, to: Virtual, ty: Type, intrinsic: Intrinsic, value: Value) {
    let mode = rounding_mode(intrinsic).unwrap_or_default();
    either(ty, [Op::Roundss, Op::Roundsd]).plain().to(to).rm(s.register(value)).number(mode.into()).emit(s);
}

/// Does a select without a branch, if it is between floats and by a comparison of such floats.
pub fn select_by_mask(s: &mut Selector, id: InstructionId, operands: &[Value]) -> bool {
    use FloatPredicate::*;
    let ty = s.view.function[id].ty;
    let comparison = matches!(ty, Type::FLOAT | Type::DOUBLE).then(|| s.foldable(operands[0])).flatten();
    let Some(comparison) = comparison.filter(|it| it.opcode == Opcode::FCmp) else { return false };
    let (compared, predicate) = (s.view.operands(comparison), comparison.float_predicate());
    let Some(mask) = FloatMask::of(predicate).filter(|_| s.view.type_of(compared[0]) == ty) else { return false };
    let (left, right) = if mask.swaps { (compared[1], compared[0]) } else { (compared[0], compared[1]) };
    let is_same = |a, b| a == b || s.view.word(a, 0).is_some_and(|bits| Some(bits) == s.view.word(b, 0));
    // With its operands in that order, the predicate is `left < right` or its opposite.
    let chosen = match predicate {
        Olt | Ogt => Some((operands[1], operands[2])),
        Uge | Ule => Some((operands[2], operands[1])),
        _ => None,
    };
    let extreme = chosen.and_then(|(if_less, otherwise)| match (if_less, otherwise) {
        _ if is_same(if_less, left) && is_same(otherwise, right) => Some(([Op::Minss, Op::Minsd], left, right)),
        _ if is_same(if_less, right) && is_same(otherwise, left) => Some(([Op::Maxss, Op::Maxsd], right, left)),
        _ => None,
    });
    let (to, class) = (s.result(id), s.target.class(ty).unwrap_or(VECTOR_128));
    if let Some((ops, first, second)) = extreme {
        either(ty, ops).plain().to(to).reg(s.register(first)).rm(operand(s, second)).emit(s);
        return true;
    }
    let compare = either(ty, [Op::Cmpss, Op::Cmpsd]).plain().number(mask.immediate.into());
    let mask = compare.reg(s.register(left)).rm(operand(s, right)).make(s, class);
    let if_true = Op::Andps.plain().reg(s.register(operands[1])).rm(mask).make(s, class);
    let if_false = Op::Andnps.plain().reg(mask).rm(s.register(operands[2])).make(s, class);
    Op::Orps.plain().to(to).reg(if_false).rm(if_true).emit(s);
    true
}
