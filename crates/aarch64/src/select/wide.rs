//! `i128`, as a low and a high register.

use lowr_codegen::machine::Virtual;
use lowr_ir::{Instruction, InstructionId, IntPredicate, Opcode, Value};

use super::{Selector, extension, integer};
use crate::instructions::{Condition, Modifier, Op, Size};

pub fn binary(s: &mut Selector, id: InstructionId, instruction: &Instruction) {
    let (opcode, operands, to) = (instruction.opcode, s.view.operands(instruction), s.result(id));
    let ops = match opcode {
        Opcode::Mul => return multiply(s, to, operands),
        Opcode::Shl | Opcode::LShr | Opcode::AShr => return shift(s, opcode, to, operands[0], operands[1]),
        Opcode::Add => [Op::Adds, Op::Adc],
        Opcode::Sub => [Op::Subs, Op::Sbc],
        _ => [integer::logical_ops(opcode)[0]; 2],
    };
    let (left, right) = (s.register(operands[0]), s.register(operands[1]));
    (0..).zip(ops).for_each(|(half, op)| op.wide().to(to.nth(half)).n(left.nth(half)).m(right.nth(half)).emit(s));
}

fn multiply(s: &mut Selector, to: Virtual, operands: &[Value]) {
    for (signed, op) in [(false, Op::Umulh), (true, Op::Smulh)] {
        if let (Some(left), Some(right)) = (s.low_half(operands[0], signed), s.low_half(operands[1], signed)) {
            let [left, right] = [left, right].map(|half| extension::extended(s, half, signed, Size::X));
            Op::Mul.wide().to(to).n(left).m(right).emit(s);
            return op.wide().to(to.nth(1)).n(left).m(right).emit(s);
        }
    }
    let (left, right) = (s.register(operands[0]), s.register(operands[1]));
    let mut high = Op::Umulh.wide().n(left).m(right).value(s);
    for (value, own, other) in [(operands[0], left, right), (operands[1], right, left)] {
        if s.low_half(value, false).is_none() {
            high = Op::Madd.wide().n(own.nth(1)).m(other).a(high).value(s);
        }
    }
    Op::Mul.wide().to(to).n(left).m(right).emit(s);
    s.copy(to.nth(1), high);
}

/// The bits move from the `source` half into the `receiver`; from 64 places on, the receiver gets the source's result.
fn shift(s: &mut Selector, opcode: Opcode, to: Virtual, value: Value, count: Value) {
    let (by_register, by_number, source, receiver) = match opcode {
        Opcode::Shl => (Op::Lsl, Op::LslNumber, 0, 1),
        Opcode::LShr => (Op::Lsr, Op::LsrNumber, 1, 0),
        _ => (Op::Asr, Op::AsrNumber, 1, 0),
    };
    let value = s.register(value);
    let (from, into) = (value.nth(source), value.nth(receiver));
    let filling = (opcode == Opcode::AShr).then(|| Op::AsrNumber.wide().n(from).number(63).value(s));
    match integer::constant(s, count).map(|count| count & 127) {
        Some(0) => (0..2).for_each(|half| s.copy(to.nth(half), value.nth(half))),
        Some(count @ ..64) => {
            let low = if opcode == Opcode::Shl { 64 - count } else { count };
            Op::Extr.wide().to(to.nth(receiver)).n(value.nth(1)).m(value).number(low).emit(s);
            by_number.wide().to(to.nth(source)).n(from).number(count).emit(s);
        }
        Some(count) => {
            let moved = if count == 64 { from } else { by_number.wide().n(from).number(count - 64).value(s) };
            s.copy(to.nth(receiver), moved);
            let filling = filling.unwrap_or_else(|| integer::in_register(s, Size::X, 0));
            s.copy(to.nth(source), filling);
        }
        None => {
            // Going back by one place and then by the rest makes a count of zero carry nothing over.
            let (on, back, back_by_one) = match opcode {
                Opcode::Shl => (Op::Lsl, Op::Lsr, Modifier::Lsr),
                _ => (Op::Lsr, Op::Lsl, Modifier::Lsl),
            };
            let count = s.register(count);
            let start = Op::Orr.wide().m(from).modified(back_by_one).second(1).value(s);
            let carried = back.wide().n(start).m(Op::Mvn.at(Size::W).m(count).value(s)).value(s);
            let far = Op::Orr.wide().n(on.wide().n(into).m(count).value(s)).m(carried).value(s);
            let near = by_register.wide().n(from).m(count).value(s);
            Op::TstNumber.at(Size::W).n(count).number(64).emit(s);
            Op::Csel.wide().when(Condition::Equal).to(to.nth(receiver)).n(far).m(near).emit(s);
            Op::Csel.wide().when(Condition::Equal).to(to.nth(source)).n(near).m(filling).emit(s);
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
    Op::Cmp.wide().n(left).m(right).emit(s);
    let high = if predicate.is_equality() { Op::Ccmp.wide().when(Condition::Equal) } else { Op::Sbcs.wide() };
    high.n(left.nth(1)).m(right.nth(1)).emit(s);
    Condition::of(predicate)
}
