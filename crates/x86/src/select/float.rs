//! `float` and `double`, in the low lane of a vector register.

use lowr_codegen::machine::{Effects, Instruction as Machine, Operand, PoolEntry, Role, Virtual};
use lowr_ir::{Instruction, InstructionId, Opcode, Result, Type, Value};

use super::build::{Mem, Rm};
use super::{Selector, address, integer, memory, unsupported, x87};
use crate::instructions::{Op, Pseudo, Width};
use crate::registers::VECTOR_128;

/// The first of `ops` for `float`, and the second for `double`.
fn either(ty: Type, ops: [Op; 2]) -> Op {
    ops[usize::from(ty == Type::DOUBLE)]
}

fn pooled(s: &mut Selector, bits: u128, size: u8) -> Mem {
    let entry = s.pooled(PoolEntry::Bits { bits, size });
    address::anchored(s, entry)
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
    let is_handled = |ty| matches!(ty, Type::FLOAT | Type::DOUBLE | Type::X86_FP80 | Type::I32 | Type::I64);
    if !is_handled(ty) || !is_handled(from) {
        return Err(unsupported(s, instruction));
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

/// With two roundings, which `llvm.fmuladd` allows.
pub fn multiply_add(s: &mut Selector, to: Virtual, ty: Type, arguments: &[Value]) {
    let ((left, right), class) = (integer::ordered(s, arguments, true), s.machine.class(to));
    let product = either(ty, [Op::Mulss, Op::Mulsd]).plain().reg(s.register(left)).rm(operand(s, right)).make(s, class);
    either(ty, [Op::Addss, Op::Addsd]).plain().to(to).reg(product).rm(operand(s, arguments[2])).emit(s);
}
