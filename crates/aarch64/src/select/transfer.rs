//! Copying and filling memory: a few moves for a small constant size, and otherwise a call or a loop.

use lowr_codegen::improve::Costs;
use lowr_codegen::machine::{Effects, Virtual};
use lowr_codegen::select::{Moves, covering_moves};
use lowr_ir::{Intrinsic, Type, Value};
use smallvec::SmallVec;

use super::address::{self, Mem};
use super::{Selector, build, call, extension, float, integer, memory};
use crate::instructions::{Op, Pseudo, Size};
use crate::registers::{GENERAL_64, PASSING_128};

fn moves(s: &Selector, size: u64, may_use_vectors: bool) -> Option<Moves> {
    let widest = if may_use_vectors && s.target.volunteers_vectors { 16 } else { 8 };
    covering_moves(size, if s.target.accesses_unaligned() { widest } else { 1 })
}

/// Everything is loaded before anything is stored, so the two places may overlap.
fn copy_by_moves(s: &mut Selector, to: Mem, from: Mem, moves: &Moves) {
    let values = SmallVec::<[Virtual; 8]>::from_iter(moves.iter().map(|&(ty, offset)| {
        let value = s.temporary(if ty == Type::FP128 { PASSING_128 } else { GENERAL_64 });
        memory::load_part(s, value, Size::of(ty), from.plus(offset));
        value
    }));
    moves
        .iter()
        .zip(values)
        .for_each(|(&(ty, offset), value)| memory::store_part(s, value, Size::of(ty), to.plus(offset)));
}

pub fn copy_without_calls(s: &mut Selector, to: Mem, from: Mem, size: u64) {
    match moves(s, size, true) {
        Some(moves) => copy_by_moves(s, to, from, &moves),
        None => {
            let registers = [
                address::in_register(s, to),
                address::in_register(s, from),
                integer::in_register(s, Size::X, size as i64),
            ];
            by_loop(s, Pseudo::Copy, Some(size), registers);
        }
    }
}

/// `registers` are the destination, the source or pattern, and the count.
fn by_loop(s: &mut Selector, pseudo: Pseudo, size: Option<u64>, registers: [Virtual; 3]) {
    let step = size.filter(|_| s.target.accesses_unaligned()).map_or(Size::B, |size| Size::of_bytes(size | 8));
    let spare = s.temporary(GENERAL_64);
    build::sequence(s, pseudo.at(step, 0), &[spare], &registers);
}

/// `llvm.memcpy`, `llvm.memmove`, `llvm.memset` and their inline forms.
pub fn select(s: &mut Selector, intrinsic: Intrinsic, arguments: &[Value]) {
    let (to, source, count) = (arguments[0], arguments[1], arguments[2]);
    let (fills, size) = (matches!(intrinsic, Intrinsic::Memset | Intrinsic::MemsetInline), s.view.unsigned(count));
    let byte = s.view.unsigned(source);
    match size.and_then(|size| moves(s, size, !fills || byte == Some(0) && size >= 48)) {
        Some(moves) if fills => {
            let (to, pattern) = (address::of(s, to), (byte != Some(0)).then(|| pattern(s, source)));
            fill_by_moves(s, to, pattern, &moves);
        }
        Some(moves) => {
            let (to, from) = (address::of(s, to), address::of(s, source));
            copy_by_moves(s, to, from, &moves);
        }
        None => {
            let source = if intrinsic == Intrinsic::MemsetInline { pattern(s, source) } else { s.register(source) };
            let registers = [s.register(to), source, extension::extended(s, count, false, Size::X)];
            match intrinsic {
                Intrinsic::Memcpy => call::runtime(s, "memcpy", &registers, &[]),
                Intrinsic::Memmove => call::runtime(s, "memmove", &registers, &[]),
                Intrinsic::Memset => call::runtime(s, "memset", &registers, &[]),
                _ => by_loop(s, if fills { Pseudo::Fill } else { Pseudo::Copy }, size, registers),
            }
        }
    }
}

/// The byte, eight times.
fn pattern(s: &mut Selector, byte: Value) -> Virtual {
    const ONES: i64 = i64::from_le_bytes([1; 8]);
    match s.view.unsigned(byte) {
        Some(byte) => integer::in_register(s, Size::X, ONES.wrapping_mul(byte as i64)),
        None => Op::Mul
            .wide()
            .n(extension::extended(s, byte, false, Size::X))
            .m(integer::in_register(s, Size::X, ONES))
            .value(s),
    }
}

/// Without a `pattern`, with zeroes.
fn fill_by_moves(s: &mut Selector, to: Mem, pattern: Option<Virtual>, moves: &Moves) {
    let long = moves.first().filter(|first| first.0 == Type::FP128).map(|_| {
        let zero = s.temporary(PASSING_128);
        float::number(s, zero, Size::Q, 0);
        // As a constant it might be kept across a call.
        build::set_effects(s, Effects::Unknown);
        zero
    });
    for &(ty, offset) in moves {
        memory::store_part(s, if ty == Type::FP128 { long } else { pattern }, Size::of(ty), to.plus(offset));
    }
}
