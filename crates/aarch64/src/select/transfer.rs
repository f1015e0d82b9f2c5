//! Copying and filling memory: a few moves for a small constant size, and otherwise a call or a loop.

use lowr_codegen::improve::Costs;
use lowr_codegen::machine::{Anchor, Class, Effects, Virtual};
use lowr_codegen::select::{Memory, Moves, covering_moves};
use lowr_ir::{Intrinsic, Type, Value};

use super::address::{self, Mem};
use super::{Selector, build, call, extension, float, integer, memory};
use crate::Subtarget;
use crate::instructions::{Op, Pseudo, Size};
use crate::registers::{GENERAL_64, PASSING_128};

impl Memory for Subtarget {
    type Place = Mem;

    const MOVE_CLASSES: [Class; 2] = [GENERAL_64, PASSING_128];

    fn in_frame(anchor: Anchor, offset: u64) -> Mem {
        Mem::of(anchor).plus(offset)
    }

    fn pointee(s: &mut Selector, pointer: Value) -> Mem {
        address::of(s, pointer)
    }

    fn further(place: Mem, offset: u64) -> Mem {
        place.plus(offset)
    }

    fn load_part(s: &mut Selector, to: Virtual, ty: Type, from: Mem) {
        memory::load_part(s, to, Size::of(ty), from);
    }

    fn store_part(s: &mut Selector, from: Virtual, ty: Type, to: Mem) {
        memory::store_part(s, from, Size::of(ty), to);
    }

    fn widest_move(&self) -> u64 {
        match self.volunteers_vectors {
            _ if !self.accesses_unaligned() => 1,
            true => 16,
            false => 8,
        }
    }

    fn copy_by_loop(s: &mut Selector, to: Mem, from: Mem, size: u64) {
        let [to, from] = [to, from].map(|place| address::in_register(s, place));
        let count = integer::in_register(s, Size::X, size as i64);
        by_loop(s, Pseudo::Copy, Some(size), [to, from, count]);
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
    let widest = |size| s.target.widest_move().min(if !fills || byte == Some(0) && size >= 48 { 16 } else { 8 });
    match size.and_then(|size| covering_moves(size, widest(size))) {
        Some(moves) if fills => {
            let (to, pattern) = (address::of(s, to), (byte != Some(0)).then(|| pattern(s, source)));
            fill_by_moves(s, to, pattern, &moves);
        }
        Some(moves) => {
            let (to, from) = (address::of(s, to), address::of(s, source));
            s.copy_by_moves(to, from, &moves);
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
