//! Moves between scalars and the lanes of vectors.

use lowr_codegen::machine::Virtual;
use lowr_codegen::select::Select;
use lowr_ir::{InstructionId, Opcode, Result, Value};

use super::{Rm, Selector, define, facts, memory, selectors};
use crate::features::Features;
use crate::instructions::{Op, Width};
use crate::legality::lane_bits;
use crate::registers::{GENERAL_32, VECTOR_128, is_general};
use crate::select::extension;

/// Moves the low 32 or 64 bits between a general and a vector register.
pub fn cross(s: &mut Selector, to: Virtual, from: Virtual, bits: u32) {
    let (into_vector, out_of_vector, width) =
        if bits > 32 { (Op::Movq, Op::MovqTo, Width::Qword) } else { (Op::Movd, Op::MovdTo, Width::Dword) };
    match (is_general(s.machine.class(to)), is_general(s.machine.class(from))) {
        (true, false) => out_of_vector.sized(width).to(to).reg(from).emit(s),
        (false, true) => into_vector.sized(width).to(to).rm(from).emit(s),
        _ => s.copy(to, from),
    }
}

fn in_vector_register(s: &mut Selector, value: Virtual, bits: u32) -> Virtual {
    let vector = s.temporary(VECTOR_128);
    cross(s, vector, value, bits);
    vector
}

fn permute(s: &mut Selector, vector: Virtual, order: [u32; 4]) -> Virtual {
    Op::Pshufd.plain().rm(vector).number(selectors(order).into()).make(s, VECTOR_128)
}

/// Those that change the kind of register.
pub fn bitcast(s: &mut Selector, id: InstructionId, value: Value) -> Result<()> {
    let (source, ty) = (s.view.type_of(value), s.view.function[id].ty);
    let (to, from) = (s.result(id), s.register(value));
    match (s.parts(source)?.len(), s.parts(ty)?.len()) {
        (1, 1) => cross(s, to, from, lane_bits(ty)),
        (1, _) => {
            cross(s, to, from, 64);
            let high = permute(s, from, [2, 3, 2, 3]);
            cross(s, to.nth(1), high, 64);
        }
        _ => {
            let [low, high] = [0, 1].map(|half| in_vector_register(s, from.nth(half), 64));
            Op::Unpcklpd.plain().to(to).reg(low).rm(high).emit(s);
        }
    }
    Ok(())
}

/// A lane past the end gives poison, so any other may stand for it.
fn lane(s: &Selector, vector: Value, index: Value) -> Result<(u64, u32)> {
    let ty = s.view.type_of(vector);
    match s.view.unsigned(index).filter(|_| s.target.class(ty) == Some(VECTOR_128)) {
        Some(lane) => Ok((lane % u64::from(ty.lanes()), lane_bits(ty))),
        None => Err(s.unsupported("this access to a vector's lane")),
    }
}

pub fn word(s: &mut Selector, vector: Virtual, index: u64) -> Virtual {
    Op::Pextrw.plain().rm(vector).number(index as i64).value(s)
}

pub fn extract(s: &mut Selector, id: InstructionId, operands: &[Value]) -> Result<()> {
    let (lane, bits) = lane(s, operands[0], operands[1])?;
    let (to, vector) = (s.result(id), s.register(operands[0]));
    if lane > 0 && s.target.has(Features::SSE4_1) && is_general(s.machine.class(to)) && bits != 16 {
        let op = if bits == 8 {
            Op::Pextrb
        } else if bits == 32 {
            Op::Pextrd
        } else {
            Op::Pextrq
        };
        op.plain().to(to).reg(vector).number(lane as i64).emit(s);
        return Ok(());
    }
    let low = match bits {
        _ if lane == 0 => vector,
        8 if lane % 2 == 1 => Op::ShrNumber.plain().rm(word(s, vector, lane / 2)).number(8).value(s),
        8 => word(s, vector, lane / 2),
        16 => word(s, vector, lane),
        32 => permute(s, vector, [lane as u32; 4]),
        _ => permute(s, vector, [2, 3, 2, 3]),
    };
    cross(s, to, low, bits);
    Ok(())
}

pub fn insert(s: &mut Selector, id: InstructionId, operands: &[Value]) -> Result<()> {
    let (lane, bits) = lane(s, operands[0], operands[2])?;
    let (base, scalar) = (operands[0], operands[1]);
    let result = match bits {
        _ if lane == 0 && s.view.is_undefined(base) => alone(s, scalar, bits).0,
        _ if lane == 0 && facts::is_zero(s.view, base) => among_zeros(s, scalar, bits),
        8 => insert_byte(s, base, lane, scalar),
        16 => {
            let new = memory::loaded(s, scalar).map_or_else(|| in_general_register(s, scalar).into(), Into::into);
            insert_word(s, base, lane, new)
        }
        _ => build(s, operands, bits).unwrap_or_else(|| insert_wide(s, base, lane, scalar, bits)),
    };
    define(s, id, result);
    Ok(())
}

/// A vector with a scalar in its first lane, and whether its other lanes are zero.
pub fn alone(s: &mut Selector, scalar: Value, bits: u32) -> (Virtual, bool) {
    if let Some(memory) = (bits >= 32).then(|| memory::loaded(s, scalar)).flatten() {
        return (if bits == 32 { Op::Movss } else { Op::Movsd }.plain().rm(memory).make(s, VECTOR_128), true);
    }
    let register = s.register(scalar);
    (in_vector_register(s, register, bits), bits >= 32 && is_general(s.machine.class(register)))
}

fn among_zeros(s: &mut Selector, scalar: Value, bits: u32) -> Virtual {
    if bits < 32 && s.view.type_of(scalar).is_int() {
        let extended = extension::extended(s, scalar, false, Width::Dword);
        return in_vector_register(s, extended, 32);
    }
    match alone(s, scalar, bits) {
        (vector, true) => vector,
        (vector, false) => {
            let first_lane = super::float::pooled(s, u128::MAX >> (128 - bits), 16);
            Op::Andps.plain().reg(vector).rm(first_lane).make(s, VECTOR_128)
        }
    }
}

fn in_general_register(s: &mut Selector, scalar: Value) -> Virtual {
    let register = s.register(scalar);
    if is_general(s.machine.class(register)) { register } else { Op::MovdTo.plain().reg(register).make(s, GENERAL_32) }
}

/// The operands of the insertion that made a vector for one user, with its lane.
pub fn insertion(s: &Selector, vector: Value) -> Option<(Value, Value, u64)> {
    let operands = s.view.operands(s.foldable(vector).filter(|it| it.opcode == Opcode::InsertElement)?);
    Some((operands[0], operands[1], s.view.unsigned(operands[2])?))
}

/// Interleaves the lanes, if this insertion and those that lead to it fill all of them that are defined.
fn build(s: &mut Selector, operands: &[Value], bits: u32) -> Option<Virtual> {
    let (count, mut lanes) = (128 / bits as usize, [None; 4]);
    let first = (operands[0], operands[1], s.view.unsigned(operands[2])?);
    let mut base = operands[0];
    for (before, scalar, lane) in std::iter::successors(Some(first), |&(before, ..)| insertion(s, before)).take(count) {
        lanes.get_mut(lane as usize)?.get_or_insert(scalar);
        base = before;
    }
    if lanes[..count].contains(&None) && !s.view.is_undefined(base) {
        return None;
    }
    let [a, b, c, d] = lanes.map(|scalar| Some(alone(s, scalar?, bits).0));
    let mut pair = |op: Op, low: Option<Virtual>, high: Option<Virtual>| {
        high.map(|high| op.plain().reg(low.unwrap_or(high)).rm(high).make(s, VECTOR_128)).or(low)
    };
    let (low, high) = if bits == 32 { (pair(Op::Punpckldq, a, b), pair(Op::Punpckldq, c, d)) } else { (a, b) };
    pair(Op::Punpcklqdq, low, high)
}

fn insert_wide(s: &mut Selector, base: Value, lane: u64, scalar: Value, bits: u32) -> Virtual {
    let (vector, has_insertions) = (s.register(base), s.target.has(Features::SSE4_1));
    if has_insertions && !s.view.type_of(scalar).is_float() {
        let op = if bits == 32 { Op::Pinsrd } else { Op::Pinsrq };
        return op.plain().reg(vector).rm(memory::operand(s, scalar)).number(lane as i64).make(s, VECTOR_128);
    }
    let scalar = alone(s, scalar, bits).0;
    let op = match (bits, lane) {
        (32, 1..) if has_insertions => {
            return Op::Insertps.plain().reg(vector).rm(scalar).number(16 * lane as i64).make(s, VECTOR_128);
        }
        (64, 0) => Op::MovsdMerge,
        (64, _) => Op::Unpcklpd,
        (_, 0) => Op::MovssMerge,
        _ => {
            let mut swap = [0, 1, 2, 3];
            swap.swap(0, lane as usize);
            let merged = Op::MovssMerge.plain().reg(permute(s, vector, swap)).rm(scalar).make(s, VECTOR_128);
            return permute(s, merged, swap);
        }
    };
    op.plain().reg(vector).rm(scalar).make(s, VECTOR_128)
}

fn insert_word(s: &mut Selector, base: Value, lane: u64, new: Rm) -> Virtual {
    Op::Pinsrw.plain().reg(s.register(base)).rm(new).number(lane as i64).make(s, VECTOR_128)
}

/// Before SSE4.1 only words can be inserted, so two neighbours go in together where they can.
fn insert_byte(s: &mut Selector, base: Value, lane: u64, byte: Value) -> Virtual {
    if s.target.has(Features::SSE4_1) {
        let byte = memory::operand(s, byte);
        return Op::Pinsrb.plain().reg(s.register(base)).rm(byte).number(lane as i64).make(s, VECTOR_128);
    }
    let byte = s.register(byte);
    if let Some((base, low, _)) = insertion(s, base).filter(|&(.., before)| lane % 2 == 1 && before == lane - 1) {
        let low = extension::extended(s, low, false, Width::Dword);
        let word = Op::Or.plain().reg(Op::ShlNumber.plain().rm(byte).number(8).value(s)).rm(low).value(s);
        return insert_word(s, base, lane / 2, word.into());
    }
    let vector = s.register(base);
    let word = with_byte(s, vector, lane, byte);
    insert_word(s, base, lane / 2, word.into())
}

/// The word of `vector` that holds byte `lane`, with that byte replaced.
fn with_byte(s: &mut Selector, vector: Virtual, lane: u64, byte: Virtual) -> Virtual {
    let shift = 8 * (lane % 2) as i64;
    let kept = Op::AndNumber.plain().rm(word(s, vector, lane / 2)).number(0xff00 >> shift).value(s);
    let new = if shift == 0 { Op::MovZeroByte.plain() } else { Op::ShlNumber.plain().number(shift) }.rm(byte).value(s);
    Op::Or.plain().reg(kept).rm(new).value(s)
}
