//! Takes lanes out of vectors, and builds vectors from scalars.

use lowr_codegen::machine::Virtual;
use lowr_ir::{Instruction, Opcode, Value};

use super::{Selector, constants, size_of};
use crate::instructions::{Op, Size};
use crate::select::build::simd_class;
use crate::select::{address, integer, memory};

const MAX_LANES: usize = 16;

fn index(s: &Selector, value: Value) -> u8 {
    s.view.unsigned(value).unwrap_or(0) as u8
}

/// The vector and the lane that a scalar was taken from, in this block.
fn extracted(s: &Selector, scalar: Value) -> Option<(Value, u8)> {
    let operands = s.view.operands(s.view.defined_by(scalar, Opcode::ExtractElement)?);
    s.is_in_this_block(scalar.as_local()?).then(|| (operands[0], index(s, operands[1])))
}

/// The scalar that was last put in a vector, if it went to this lane.
pub(super) fn inserted(s: &Selector, vector: Value, lane: u8) -> Option<Value> {
    let operands = s.view.operands(s.repeatable(vector).filter(|it| it.opcode == Opcode::InsertElement)?);
    (index(s, operands[2]) == lane).then_some(operands[1])
}

/// Those are the scalars that live in general registers.
fn is_integer_or_pointer(s: &Selector, value: Value) -> bool {
    let ty = s.view.type_of(value);
    ty.is_int() || ty.is_ptr()
}

/// An integer comes with zeros above it.
pub(super) fn extract(s: &mut Selector, instruction: &Instruction) -> Virtual {
    let operands = s.view.operands(instruction);
    let (vector, lane, size) = (s.register(operands[0]), index(s, operands[1]), Size::of(instruction.ty));
    match lane {
        _ if !instruction.ty.is_float() => to_general(s, vector, size, lane),
        0 => vector,
        _ => Op::MovFromLane.at(size).n(vector).second(lane).simd_value(s),
    }
}

pub(super) fn to_general(s: &mut Selector, vector: Virtual, size: Size, lane: u8) -> Virtual {
    let op = match (size, lane) {
        (Size::S | Size::D, 0) => Op::FmovOut,
        (Size::D, _) => Op::UmovDouble,
        _ => Op::Umov,
    };
    op.at(size).n(vector).second(lane).value(s)
}

/// Extends a lane with its sign as it takes it. Returns false, having added nothing, if `value` is no lane.
pub fn extend_signed(s: &mut Selector, to: Virtual, size: Size, value: Value) -> bool {
    let Some((vector, lane)) = extracted(s, value).filter(|_| size_of(s, value).0 < size.0) else { return false };
    let op = if size == Size::X { Op::Smov } else { Op::SmovWord };
    op.at(size_of(s, value)).to(to).n(s.register(vector)).second(lane).emit(s);
    true
}

/// Stores a lane from where it is. Returns false, having added nothing, if `value` is no lane.
pub fn store(s: &mut Selector, value: Value, pointer: Value) -> bool {
    let Some((vector, lane)) = extracted(s, value) else { return false };
    let (vector, size) = (s.register(vector), size_of(s, value));
    if lane == 0 {
        let to = address::single(s, pointer, size);
        memory::store_part(s, vector, size, to);
    } else {
        Op::St1Lane.at(size).d(vector).n(s.register(pointer)).second(lane).emit(s);
    }
    true
}

/// A vector, or a scalar in the first lane.
pub(super) fn in_vector_register(s: &mut Selector, value: Value) -> Virtual {
    match extracted(s, value) {
        _ if !is_integer_or_pointer(s, value) => s.register(value),
        Some((vector, 0)) => s.register(vector),
        Some((vector, lane)) => Op::MovFromLane.at(size_of(s, value)).n(s.register(vector)).second(lane).simd_value(s),
        None => load_alone(s, value, size_of(s, value)).unwrap_or_else(|| move_alone(s, value, size_of(s, value))),
    }
}

/// Loads a scalar into the first lane of a vector of zeros.
fn load_alone(s: &mut Selector, scalar: Value, size: Size) -> Option<Virtual> {
    let from = address::single(s, s.foldable_load(scalar)?, size.lane());
    Some(Op::LdrSimd.at(size.lane()).memory(from).make(s, simd_class(size)))
}

/// Likewise from a general register, of which it takes 32 bits at least.
fn move_alone(s: &mut Selector, scalar: Value, size: Size) -> Virtual {
    Op::FmovIn.at(size.lane().at_least_word()).n(s.register(scalar)).make(s, simd_class(size))
}

/// A vector with a scalar in every lane.
pub(super) fn repeat(s: &mut Selector, size: Size, scalar: Value) -> Virtual {
    let build = match (s.foldable_load(scalar), extracted(s, scalar)) {
        (Some(pointer), _) => Op::Ld1r.at(size).n(s.register(pointer)),
        (_, Some((vector, lane))) => Op::DupLane.at(size).n(s.register(vector)).second(lane),
        _ => if is_integer_or_pointer(s, scalar) { Op::Dup } else { Op::DupLane }.at(size).n(s.register(scalar)),
    };
    build.simd_value(s)
}

/// An insertion, together with those that lead to it.
pub(super) fn build(s: &mut Selector, last: &Instruction) -> Virtual {
    let (size, mut all, mut base) = (Size::of(last.ty), [None; MAX_LANES], s.view.operands(last)[0]);
    let lanes = &mut all[..size.lanes() as usize];
    let earlier =
        |it: &&Instruction| s.foldable(s.view.operands(it)[0]).filter(|it| it.opcode == Opcode::InsertElement);
    for insertion in std::iter::successors(Some(last), earlier).take(lanes.len()) {
        let operands = s.view.operands(insertion);
        lanes[usize::from(index(s, operands[2]))].get_or_insert(operands[1]);
        base = operands[0];
    }
    let start = start(s, size, base, lanes);
    (0..).zip(lanes).fold(start, |vector, (lane, scalar)| scalar.map_or(vector, |it| insert(s, size, vector, lane, it)))
}

/// The vector to insert into. It clears the lanes that it has seen to.
fn start(s: &mut Selector, size: Size, base: Value, lanes: &mut [Option<Value>]) -> Virtual {
    if s.view.is_undefined(base) || lanes.iter().all(Option::is_some) {
        let count = |scalar: &Value| lanes.iter().filter(|&&it| it == Some(*scalar)).count();
        if let Some(dominant) = lanes.iter().flatten().copied().max_by_key(count).filter(|it| count(it) > 1) {
            lanes.iter_mut().filter(|it| **it == Some(dominant)).for_each(|it| *it = None);
            return repeat(s, size, dominant);
        }
        if let Some(first) = lanes[0].take() {
            return in_vector_register(s, first);
        }
    } else if let (Some(first), Some(0)) = (lanes[0], constants::bits_of(s, base)) {
        let is_word = is_integer_or_pointer(s, first) && size.bits() >= 32 && extracted(s, first).is_none();
        if let Some(vector) = load_alone(s, first, size).or_else(|| is_word.then(|| move_alone(s, first, size))) {
            lanes[0] = None;
            return vector;
        }
    }
    s.register(base)
}

fn insert(s: &mut Selector, size: Size, vector: Virtual, lane: u8, scalar: Value) -> Virtual {
    let build = match (s.foldable_load(scalar), extracted(s, scalar)) {
        (Some(pointer), _) => Op::Ld1Lane.at(size.lane()).n(s.register(pointer)),
        (_, Some((source, from))) => Op::MovLane.at(size.lane()).n(s.register(source)).number(from.into()),
        _ if is_integer_or_pointer(s, scalar) => Op::MovToLane.at(size.lane()).n(integer::or_zero(s, scalar)),
        _ => Op::MovLane.at(size.lane()).n(s.register(scalar)),
    };
    build.d(vector).second(lane).make(s, simd_class(size))
}
