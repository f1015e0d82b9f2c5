//! Vectors. What the selector does not take, the legaliser does lane by lane.

use lowr_ir::{Instruction, InstructionId, Intrinsic, Opcode, Result, Value};

use super::Selector;
use crate::instructions::{Op, Size};
use crate::registers::is_general;

/// An instruction whose result is a vector, or that takes a lane of one.
pub fn select(s: &mut Selector, id: InstructionId, instruction: &Instruction) -> Result<()> {
    match (instruction.opcode, s.view.operands(instruction)) {
        (Opcode::ExtractElement, &[vector, index]) => extract(s, id, vector, index),
        (Opcode::InsertElement, &[vector, value, index]) => insert(s, id, vector, value, index),
        (Opcode::ShuffleVector, operands) => halves(s, id, Size::of(instruction.ty), operands),
        _ => return Err(s.unsupported_instruction(instruction)),
    }
    Ok(())
}

/// An intrinsic whose result or first argument is a vector.
pub fn intrinsic(s: &mut Selector, _: InstructionId, intrinsic: Intrinsic, _: &[Value]) -> Result<()> {
    Err(s.unsupported(&format!("this use of the intrinsic '{}'", intrinsic.name())))
}

fn lane(s: &Selector, index: Value) -> u8 {
    s.view.unsigned(index).unwrap_or(0) as u8
}

fn extract(s: &mut Selector, id: InstructionId, vector: Value, index: Value) {
    let (to, from, size) = (s.result(id), s.register(vector), Size::of(s.view.type_of(vector)).lane());
    let op = match (is_general(s.machine.class(to)), lane(s, index)) {
        (false, 0) => return s.copy(to, from),
        (false, _) => Op::MovFromLane,
        (true, _) if size == Size::D => Op::UmovDouble,
        (true, _) => Op::Umov,
    };
    op.at(size).to(to).n(from).second(lane(s, index)).emit(s);
}

fn insert(s: &mut Selector, id: InstructionId, vector: Value, value: Value, index: Value) {
    let (to, from, size) = (s.result(id), s.register(value), Size::of(s.view.type_of(vector)).lane());
    let op = if is_general(s.machine.class(from)) { Op::MovToLane } else { Op::MovLane };
    op.at(size).to(to).d(s.register(vector)).n(from).second(lane(s, index)).emit(s);
}

/// A shuffle that joins two halves, or takes one.
fn halves(s: &mut Selector, id: InstructionId, size: Size, operands: &[Value]) {
    let (to, first) = (s.result(id), s.register(operands[0]));
    if size.is_long() {
        Op::MovLane.at(Size::D).to(to).d(first).n(s.register(operands[1])).second(1).emit(s);
    } else if s.view.run_start(operands[2]) == Some(0) {
        s.copy(to, first);
    } else {
        Op::MovFromLane.at(Size::D).to(to).n(first).second(1).emit(s);
    }
}
