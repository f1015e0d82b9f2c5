//! Moves between lanes, scalars and the halves of long vectors, from which the legaliser builds all the rest.

use lowr_codegen::machine::Virtual;
use lowr_codegen::select::Select;
use lowr_ir::{InstructionId, Result, Value};

use super::Selector;
use crate::instructions::{Op, Width};
use crate::legality::lane_bits;
use crate::registers::{FILE, GENERAL_32, VECTOR_128, is_general};

/// Moves the low 32 or 64 bits between a general and a vector register.
fn cross(s: &mut Selector, to: Virtual, from: Virtual, bits: u32) {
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

/// `order` names the 32-bit lane that each one takes its value from.
fn permute(s: &mut Selector, vector: Virtual, order: [u64; 4]) -> Virtual {
    let selectors = order.iter().rev().fold(0, |selectors, lane| selectors << 2 | lane);
    Op::Pshufd.plain().rm(vector).number(selectors as i64).make(s, VECTOR_128)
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

fn word(s: &mut Selector, vector: Virtual, index: u64) -> Virtual {
    Op::Pextrw.plain().rm(vector).number(index as i64).value(s)
}

pub fn extract(s: &mut Selector, id: InstructionId, operands: &[Value]) -> Result<()> {
    let (lane, bits) = lane(s, operands[0], operands[1])?;
    let (to, vector) = (s.result(id), s.register(operands[0]));
    let low = match bits {
        _ if lane == 0 => vector,
        8 if lane % 2 == 1 => Op::ShrNumber.plain().rm(word(s, vector, lane / 2)).number(8).value(s),
        8 => word(s, vector, lane / 2),
        16 => word(s, vector, lane),
        32 => permute(s, vector, [lane; 4]),
        _ => permute(s, vector, [2, 3, 2, 3]),
    };
    cross(s, to, low, bits);
    Ok(())
}

pub fn insert(s: &mut Selector, id: InstructionId, operands: &[Value]) -> Result<()> {
    let (lane, bits) = lane(s, operands[0], operands[2])?;
    let (to, vector, scalar) = (s.result(id), s.register(operands[0]), s.register(operands[1]));
    if bits <= 16 {
        let mut new = s.temporary(GENERAL_32);
        cross(s, new, scalar, bits);
        if bits == 8 {
            new = with_byte(s, vector, lane, new);
        }
        Op::Pinsrw.plain().to(to).reg(vector).rm(new).number((lane * u64::from(bits) / 16) as i64).emit(s);
        return Ok(());
    }
    let scalar = in_vector_register(s, scalar, bits);
    match (bits, lane) {
        (64, 0) => Op::MovsdMerge.plain().to(to).reg(vector).rm(scalar).emit(s),
        (64, _) => Op::Unpcklpd.plain().to(to).reg(vector).rm(scalar).emit(s),
        (_, 0) => Op::MovssMerge.plain().to(to).reg(vector).rm(scalar).emit(s),
        _ => {
            let mut swap = [0, 1, 2, 3];
            swap.swap(0, lane as usize);
            let merged = Op::MovssMerge.plain().reg(permute(s, vector, swap)).rm(scalar).make(s, VECTOR_128);
            let result = permute(s, merged, swap);
            s.copy(to, result);
        }
    }
    Ok(())
}

/// The word of `vector` that holds byte `lane`, with that byte replaced.
fn with_byte(s: &mut Selector, vector: Virtual, lane: u64, byte: Virtual) -> Virtual {
    let shift = 8 * (lane % 2) as i64;
    let kept = Op::AndNumber.plain().rm(word(s, vector, lane / 2)).number(0xff00 >> shift).value(s);
    let new = if shift == 0 { Op::MovZeroByte.plain() } else { Op::ShlNumber.plain().number(shift) }.rm(byte).value(s);
    Op::Or.plain().reg(kept).rm(new).value(s)
}

/// Takes a half of a long vector, or joins two.
pub fn shuffle(s: &mut Selector, id: InstructionId, operands: &[Value]) -> Result<()> {
    let (source, ty) = (s.view.type_of(operands[0]), s.view.function[id].ty);
    let width = |ty| s.target.class(ty).map(|class| Width::of_bytes(FILE.class(class).spill.size));
    let (Some(from), Some(into), Some(start)) = (width(source), width(ty), s.view.run_start(operands[2])) else {
        return Err(s.unsupported("this shuffle"));
    };
    let (to, first) = (s.result(id), s.register(operands[0]));
    if start == 0 && ty.lanes() == 2 * source.lanes() {
        let op = if into == Width::Ymm { Op::Insert128 } else { Op::Insert256 };
        op.sized(into).to(to).reg(first).rm(s.register(operands[1])).number(1).emit(s);
    } else if 2 * ty.lanes() == source.lanes() && (start == 0 || start == ty.lanes()) {
        let op = if from == Width::Ymm { Op::Extract128 } else { Op::Extract256 };
        op.sized(from).to(to).reg(first).number((start > 0).into()).emit(s);
    } else {
        return Err(s.unsupported("this shuffle"));
    }
    Ok(())
}
