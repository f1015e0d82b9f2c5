//! Constant vectors. Many are one instruction, and the rest come from the pool.

use lowr_codegen::machine::{PoolEntry, Virtual};
use lowr_ir::Value;

use super::{Selector, size_of};
use crate::instructions::{Op, Size, immediates};
use crate::select::build::{Build, simd_class};
use crate::select::memory;

/// The bits of a constant, if every lane is a number.
pub(super) fn bits_of(s: &Selector, vector: Value) -> Option<u128> {
    let size = vector.is_constant().then(|| size_of(s, vector))?;
    let lane = |index| Some(u128::from(s.view.lane(vector, index)? & immediates::ones(size.bits())));
    (0..size.lanes()).rev().try_fold(0, |bits, index| Some(bits << size.bits() | lane(index)?))
}

/// The 64 bits that a constant consists of, once or twice.
pub(super) fn pattern_of(s: &Selector, vector: Value) -> Option<u64> {
    pattern(bits_of(s, vector)?, size_of(s, vector))
}

fn pattern(bits: u128, size: Size) -> Option<u64> {
    (!size.is_long() || bits as u64 == (bits >> 64) as u64).then_some(bits as u64)
}

/// Returns false, having added nothing, unless one instruction makes it.
pub fn select(s: &mut Selector, to: Virtual, vector: Value) -> bool {
    let is_long = size_of(s, vector).is_long();
    pattern_of(s, vector).and_then(|pattern| immediate(pattern, is_long)).map(|build| build.to(to).emit(s)).is_some()
}

pub(super) fn with_bits(s: &mut Selector, size: Size, bits: u128) -> Virtual {
    let to = s.temporary(simd_class(size));
    match pattern(bits, size).and_then(|pattern| immediate(pattern, size.is_long())) {
        Some(build) => build.to(to).emit(s),
        None => {
            let entry = s.pooled(PoolEntry::Bits { bits, size: (size.entire().bits() / 8) as u8 });
            memory::load_from_pool(s, to, size, entry);
        }
    }
    to
}

/// With each lane as a function of its number.
pub(super) fn by_lane(s: &mut Selector, size: Size, lane: impl Fn(u32) -> u64) -> Virtual {
    with_bits(s, size, (0..size.lanes()).rev().fold(0, |bits, index| bits << size.bits() | u128::from(lane(index))))
}

pub(super) fn repeated(s: &mut Selector, size: Size, lane: u64) -> Virtual {
    by_lane(s, size, |_| lane)
}

/// The lane of this size that a pattern repeats.
fn lane_of(pattern: u64, lane: Size) -> Option<u64> {
    (pattern.rotate_left(lane.bits()) == pattern).then_some(pattern & immediates::ones(lane.bits()))
}

/// One of two instructions, for lanes of 16 and of 32 bits, if each lane has only one byte that is not zero.
pub(super) fn shifted_byte(ops: [Op; 2], pattern: u64, is_long: bool) -> Option<Build> {
    ops.into_iter().zip([Size::H, Size::S]).find_map(|(op, size)| {
        let lane = lane_of(pattern, size)?;
        let shift = lane.trailing_zeros() & 24;
        (lane >> shift < 1 << 8).then(|| op.at(size.vector(is_long)).number((lane >> shift) as i64).second(shift as u8))
    })
}

fn filled_byte(op: Op, pattern: u64, is_long: bool) -> Option<Build> {
    let lane = lane_of(pattern, Size::S)?;
    let shift = [8, 16].into_iter().find(|&shift| lane.trailing_ones() >= shift && lane >> shift < 1 << 8)?;
    Some(op.at(Size::S.vector(is_long)).number((lane >> shift) as i64).second(shift as u8))
}

fn immediate(pattern: u64, is_long: bool) -> Option<Build> {
    let doubles = |long: Op, short: Op| if is_long { long.at(Size::D.vector(true)) } else { short.at(Size::D) };
    let float = |size: Size| immediates::float(lane_of(pattern, size)?, size).map(i64::from);
    immediates::byte_mask(pattern)
        .map(|_| doubles(Op::MoviMask, Op::MoviScalar).number(pattern as i64))
        .or_else(|| lane_of(pattern, Size::B).map(|byte| Op::MoviBytes.at(Size::B.vector(is_long)).number(byte as i64)))
        .or_else(|| shifted_byte([Op::MoviHalf, Op::Movi], pattern, is_long))
        .or_else(|| shifted_byte([Op::MvniHalf, Op::Mvni], !pattern, is_long))
        .or_else(|| filled_byte(Op::MoviFilled, pattern, is_long))
        .or_else(|| filled_byte(Op::MvniFilled, !pattern, is_long))
        .or_else(|| float(Size::S).map(|code| Op::FmovVector.at(Size::S.vector(is_long)).number(code)))
        .or_else(|| float(Size::D).map(|code| doubles(Op::FmovVectorDouble, Op::FmovNumber).number(code)))
}
