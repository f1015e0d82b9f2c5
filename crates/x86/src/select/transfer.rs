//! Copying and filling memory: a few moves for a small constant size, and otherwise a call or a string instruction.

use lowr_codegen::machine::{Anchor, Class, RegisterSet, Virtual};
use lowr_codegen::select::{Memory, Moves, covering_moves};
use lowr_ir::{Intrinsic, Type, Value};

use super::build::{Mem, uses};
use super::{GS_SPACE, Selector, address, call, extension, float, integer, memory};
use crate::Subtarget;
use crate::instructions::{Op, Width};
use crate::registers::{GENERAL_64, RAX, RCX, RDI, RSI, VECTOR_128};

impl Memory for Subtarget {
    type Place = Mem;

    const MOVE_CLASSES: [Class; 2] = [GENERAL_64, VECTOR_128];

    #[inline]
    fn in_frame(anchor: Anchor, offset: u64) -> Mem {
        Mem::in_frame(anchor).plus(offset)
    }

    fn pointee(s: &mut Selector, pointer: Value) -> Mem {
        address::of(s, pointer)
    }

    #[inline]
    fn further(place: Mem, offset: u64) -> Mem {
        place.plus(offset)
    }

    #[inline]
    fn load_part(s: &mut Selector, to: Virtual, ty: Type, from: Mem) {
        memory::load_part(s, to, ty, from);
    }

    #[inline]
    fn store_part(s: &mut Selector, from: Virtual, ty: Type, to: Mem) {
        memory::store_part(s, from, ty, to);
    }

    fn widest_move(&self) -> u64 {
        if self.volunteers_vectors { 16 } else { 8 }
    }

    fn copy_by_loop(s: &mut Selector, to: Mem, from: Mem, size: u64) {
        let [to, from] = [to, from].map(|place| address::in_register(s, place));
        let count = integer::in_register(s, Width::Qword, size as i64);
        string_instruction(s, Op::RepMovs, [to, from, count]);
    }
}

/// `registers` are the destination, the source or byte, and the count.
fn string_instruction(s: &mut Selector, op: Op, [to, from, count]: [Virtual; 3]) {
    let clobbers = s.machine.clobbering(RegisterSet::of(&[RDI, RSI, RCX]));
    let source = if op == Op::RepMovs { RSI } else { RAX };
    op.plain().clobbering(clobbers).emit_with(s, &[uses(to, RDI), uses(from, source), uses(count, RCX)]);
}

/// `llvm.memcpy`, `llvm.memmove`, `llvm.memset` and their inline forms.
pub fn select(s: &mut Selector, intrinsic: Intrinsic, arguments: &[Value]) {
    let (to, source, size) = (arguments[0], arguments[1], arguments[2]);
    let fills = matches!(intrinsic, Intrinsic::Memset | Intrinsic::MemsetInline);
    let byte = s.view.unsigned(source);
    let widest = if fills && byte != Some(0) { 8 } else { s.target.widest_move() };
    let moves = s.view.unsigned(size).and_then(|size| covering_moves(size, widest));
    match (moves, byte) {
        (Some(moves), _) if !fills => {
            let (to, from) = (address::of(s, to), address::of(s, source));
            s.copy_by_moves(to, from, &moves);
        }
        (Some(moves), Some(byte)) => {
            let to = address::of(s, to);
            fill_by_moves(s, to, byte as u8, &moves);
        }
        _ if [to, source]
            .iter()
            .any(|&it| s.view.type_of(it).is_ptr() && s.view.type_of(it).address_space() >= GS_SPACE) =>
        {
            s.fail(s.unsupported("a long or variable copy or fill in a segment"));
        }
        _ => {
            let source = if fills { extension::extended(s, source, false, Width::Dword) } else { s.register(source) };
            let registers = [s.register(to), source, extension::extended(s, size, false, Width::Qword)];
            match intrinsic {
                Intrinsic::Memcpy => call::runtime(s, "memcpy", &registers),
                Intrinsic::Memmove => call::runtime(s, "memmove", &registers),
                Intrinsic::Memset => call::runtime(s, "memset", &registers),
                _ => string_instruction(s, if fills { Op::RepStos } else { Op::RepMovs }, registers),
            }
        }
    }
}

fn fill_by_moves(s: &mut Selector, to: Mem, byte: u8, moves: &Moves) {
    let (pattern, mut widest) = (i64::from_le_bytes([byte; 8]), None);
    for &(ty, offset) in moves {
        let number = pattern >> 64u32.saturating_sub(ty.bits());
        if ty.is_int() && i32::try_from(number).is_ok() {
            Op::MovNumberTo.sized(Width::exact(ty)).rm(to.plus(offset)).number(number).emit(s);
            continue;
        }
        let value = *widest.get_or_insert_with(|| {
            if ty.is_int() {
                return integer::in_register(s, Width::Qword, pattern);
            }
            let zero = s.temporary(VECTOR_128);
            float::number(s, zero, ty, 0);
            zero
        });
        memory::store_part(s, value, ty, to.plus(offset));
    }
}
