//! Extends narrow integers, unless they need no extending.

use lowr_codegen::Relocatable;
use lowr_codegen::machine::Virtual;
use lowr_ir::{Instruction, InstructionId, Opcode, Type, Value};

use super::bounds::is_clean;
use super::build::{Build, Source};
use super::{Selector, integer, memory};
use crate::features::Features;
use crate::instructions::{Field, Op};
use crate::registers::GENERAL;

#[derive(Clone, Copy, PartialEq)]
pub enum Extension {
    Any,
    /// Always over the whole register.
    Zero,
    Sign,
}

/// An integer constant or a null pointer, as [`extended`] would leave it.
pub fn constant(s: &Selector, value: Value, extension: Extension) -> Option<i64> {
    let ty = s.view.type_of(value);
    match extension {
        _ if ty.is_ptr() => Relocatable::of(s.view, value)?.as_number(),
        Extension::Sign => s.view.int(value),
        Extension::Any if ty == Type::I32 && !s.target.has(Features::ALU32) => s.view.int(value),
        _ => s.view.unsigned(value).map(|number| number as i64),
    }
}

/// An operand for an instruction that is `wide` or not.
pub fn source(s: &mut Selector, value: Value, extension: Extension, wide: bool) -> Source {
    match constant(s, value, extension) {
        Some(number) => Source::number(s, number, wide),
        None => extended(s, value, extension, wide).into(),
    }
}

/// A register that holds `value`, extended as far as an instruction reads that is `wide` or not.
pub fn extended(s: &mut Selector, value: Value, extension: Extension, wide: bool) -> Virtual {
    let ty = s.view.type_of(value);
    let fills = ty.is_ptr() || ty == Type::I64 || ty == Type::I32 && !wide;
    if fills || extension == Extension::Any || extension == Extension::Zero && is_clean(s, value) {
        return s.register(value);
    }
    let to = s.temporary(GENERAL);
    extend(s, to, value, extension, wide);
    to
}

pub fn extend(s: &mut Selector, to: Virtual, value: Value, extension: Extension, wide: bool) {
    let (ty, is_signed) = (s.view.type_of(value), extension == Extension::Sign);
    if let Some(number) = constant(s, value, extension) {
        return integer::number(s, to, ty, number);
    }
    let needs_nothing = !is_signed && is_clean(s, value);
    let from = s.register(value);
    match (is_signed, ty.bits()) {
        _ if needs_nothing => s.copy(to, from),
        (false, bits) => clear_above(s, to, from, bits),
        (true, 1) => integer::negate(s, wide, to, from),
        (true, bits) if s.target.has(Features::MOVSX) => {
            Op::SignExtend.build().wide(wide).size(bits as u8 / 8).to(to).source(from).pure().emit(s)
        }
        (true, bits) => shift_out_and_back(s, Op::SignedShr, wide, to, from, bits),
    }
}

pub fn clear_above(s: &mut Selector, to: Virtual, from: Virtual, bits: u32) {
    let has_halves = s.target.has(Features::ALU32);
    match bits {
        32 if has_halves => Op::Mov.build().wide(false).to(to).source(from).pure().emit(s),
        32 => shift_out_and_back(s, Op::Shr, true, to, from, bits),
        _ => integer::combine(s, Op::And, !has_halves, to, from, Source::Number((1 << bits) - 1)),
    }
}

fn shift_out_and_back(s: &mut Selector, back: Op, wide: bool, to: Virtual, from: Virtual, bits: u32) {
    let count = Source::Number(if wide { 64 } else { 32 } - bits as i32);
    let raised = integer::combined(s, Op::Shl, wide, from, count);
    integer::combine(s, back, wide, to, raised, count);
}

pub fn cast(s: &mut Selector, id: InstructionId, cast: &Instruction) {
    let (to, value, wide) = (s.result(id), s.view.operands(cast)[0], integer::is_wide(s, cast.ty));
    let (from, is_signed) = (s.view.type_of(value), cast.opcode == Opcode::SExt);
    if cast.opcode == Opcode::Trunc {
        let whole = s.register(value);
        return clear_above(s, to, whole, 1);
    }
    // The kernel has no signed loads from an arena.
    let may_fold = |pointer| !is_signed || s.target.has(Features::LDSX) && s.view.type_of(pointer) == Type::PTR;
    match s.foldable_load(value).filter(|&it| from != Type::I1 && may_fold(it) && !memory::is_patched(s, value)) {
        Some(pointer) => {
            let (op, place) = (if is_signed { Op::LoadSigned } else { Op::Load }, memory::place(s, pointer));
            op.build().wide(wide).size(memory::size_of(from)).to(to).place(place, Field::Source).emit(s);
        }
        None => extend(s, to, value, if is_signed { Extension::Sign } else { Extension::Zero }, wide),
    }
}
