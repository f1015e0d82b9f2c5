//! `i128`, as a low and a high register.

use lowr_codegen::machine::Virtual;
use lowr_ir::{Instruction, InstructionId, IntPredicate, Opcode, Result, Value};

use super::build::{Build, defines, uses};
use super::{Selector, extension, integer};
use crate::instructions::{Condition, Op, Width};
use crate::registers::{GENERAL_64, RAX, RCX, RDX};

fn quad(op: Op) -> Build {
    op.sized(Width::Qword)
}

pub fn binary(s: &mut Selector, id: InstructionId, instruction: &Instruction) -> Result<()> {
    let (opcode, operands) = (instruction.opcode, s.view.operands(instruction));
    let to = s.result(id);
    if opcode == Opcode::Mul {
        multiply(s, to, operands);
        return Ok(());
    }
    let left = s.register(operands[0]);
    match (opcode, integer::alu(opcode)) {
        (_, Some(alu)) => {
            let right = s.register(operands[1]);
            let with_carry = match opcode {
                Opcode::Add => Op::Adc,
                Opcode::Sub => Op::Sbb,
                _ => alu.into_register,
            };
            quad(alu.into_register).to(to).reg(left).rm(right).emit(s);
            quad(with_carry).to(to.nth(1)).reg(left.nth(1)).rm(right.nth(1)).emit(s);
        }
        (Opcode::Shl | Opcode::LShr | Opcode::AShr, _) => shift(s, opcode, to, left, operands[1]),
        _ => return Err(s.unsupported_instruction(instruction)),
    }
    Ok(())
}

fn multiply(s: &mut Selector, to: Virtual, operands: &[Value]) {
    let product = |s: &mut Selector, op, high, left, right: Virtual| {
        quad(op).rm(right).emit_with(s, &[defines(to, RAX), defines(high, RDX), uses(left, RAX)]);
    };
    for (signed, op) in [(false, Op::Mul), (true, Op::ImulWide)] {
        if let (Some(left), Some(right)) = (s.low_half(operands[0], signed), s.low_half(operands[1], signed)) {
            let [left, right] = [left, right].map(|half| extension::extended(s, half, signed, Width::Qword));
            return if operands[1].is_constant() {
                product(s, op, to.nth(1), right, left)
            } else {
                product(s, op, to.nth(1), left, right)
            };
        }
    }
    let (left, right, mut high) = (s.register(operands[0]), s.register(operands[1]), s.temporary(GENERAL_64));
    product(s, Op::Mul, high, left, right);
    for (value, own, other) in [(operands[0], left, right), (operands[1], right, left)] {
        if s.low_half(value, false).is_none() {
            let cross = quad(Op::Imul).reg(own.nth(1)).rm(other).value(s);
            high = quad(Op::Add).reg(high).rm(cross).value(s);
        }
    }
    s.copy(to.nth(1), high);
}

/// The bits move from the `source` half into the `receiver`; from 64 places on, the receiver gets the source's result.
fn shift(s: &mut Selector, opcode: Opcode, to: Virtual, value: Virtual, count: Value) {
    let (single, double, source, receiver) = match opcode {
        Opcode::Shl => ([Op::Shl, Op::ShlNumber], [Op::Shld, Op::ShldNumber], 0, 1),
        Opcode::LShr => ([Op::Shr, Op::ShrNumber], [Op::Shrd, Op::ShrdNumber], 1, 0),
        _ => ([Op::Sar, Op::SarNumber], [Op::Shrd, Op::ShrdNumber], 1, 0),
    };
    let filling = |s: &mut Selector| match opcode {
        Opcode::AShr => quad(Op::SarNumber).rm(value.nth(1)).number(63).value(s),
        _ => integer::in_register(s, Width::Qword, 0),
    };
    let (from, into) = (value.nth(source), value.nth(receiver));
    match integer::constant(s, count).map(|count| count & 127) {
        Some(count @ ..64) => {
            quad(double[1]).to(to.nth(receiver)).rm(into).reg(from).number(count).emit(s);
            quad(single[1]).to(to.nth(source)).rm(from).number(count).emit(s);
        }
        Some(count) => {
            let moved = if count == 64 { from } else { quad(single[1]).rm(from).number(count - 64).value(s) };
            s.copy(to.nth(receiver), moved);
            let filling = filling(s);
            s.copy(to.nth(source), filling);
        }
        None => {
            let (count, filling) = (s.register(count), filling(s));
            let [near, far] = [(); 2].map(|()| s.temporary(GENERAL_64));
            quad(double[0]).to(far).rm(into).reg(from).emit_with(s, &[uses(count, RCX)]);
            quad(single[0]).to(near).rm(from).emit_with(s, &[uses(count, RCX)]);
            Op::TestNumber.sized(Width::Byte).rm(count).number(64).emit(s);
            quad(Op::Cmov).when(Condition::NotEqual).to(to.nth(receiver)).reg(far).rm(near).emit(s);
            quad(Op::Cmov).when(Condition::NotEqual).to(to.nth(source)).reg(near).rm(filling).emit(s);
        }
    }
}

/// A subtraction with borrow tells only whether the difference is negative, so the other orders swap the operands.
pub fn compare(s: &mut Selector, predicate: IntPredicate, left: Value, right: Value) -> Condition {
    use IntPredicate::*;
    if matches!(predicate, Ugt | Ule | Sgt | Sle) {
        return compare(s, predicate.swapped(), right, left);
    }
    let (left, right) = (s.register(left), s.register(right));
    if predicate.is_equality() {
        let [low, high] = [0, 1].map(|half| quad(Op::Xor).reg(left.nth(half)).rm(right.nth(half)).value(s));
        quad(Op::Or).reg(low).rm(high).value(s);
    } else {
        quad(Op::Cmp).reg(left).rm(right).emit(s);
        quad(Op::Sbb).reg(left.nth(1)).rm(right.nth(1)).value(s);
    }
    Condition::of(predicate)
}
