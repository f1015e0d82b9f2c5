//! Arithmetic on integers of up to 64 bits.

use lowr_codegen::Goal;
use lowr_codegen::machine::Virtual;
pub use lowr_codegen::select::constant;
use lowr_ir::{Flags, Instruction, InstructionId, Opcode, Type, Value};

use super::build::{Mem, Rm, defines, general_class, uses};
use super::extension::{extend_operand, extended};
use super::{Selector, address, bits, memory};
use crate::features::Features;
use crate::instructions::{Op, Width};
use crate::registers::{GENERAL_64, RAX, RCX, RDX};

/// The three forms of an arithmetic instruction.
pub struct Alu {
    pub into_register: Op,
    into_memory: Op,
    with_number: Op,
}

pub const ADD: Alu = Alu { into_register: Op::Add, into_memory: Op::AddTo, with_number: Op::AddNumber };
pub const SUB: Alu = Alu { into_register: Op::Sub, into_memory: Op::SubTo, with_number: Op::SubNumber };
pub const AND: Alu = Alu { into_register: Op::And, into_memory: Op::AndTo, with_number: Op::AndNumber };
const OR: Alu = Alu { into_register: Op::Or, into_memory: Op::OrTo, with_number: Op::OrNumber };
const XOR: Alu = Alu { into_register: Op::Xor, into_memory: Op::XorTo, with_number: Op::XorNumber };

pub fn alu(opcode: Opcode) -> Option<&'static Alu> {
    match opcode {
        Opcode::Add => Some(&ADD),
        Opcode::Sub => Some(&SUB),
        Opcode::And => Some(&AND),
        Opcode::Or => Some(&OR),
        Opcode::Xor => Some(&XOR),
        _ => None,
    }
}

/// A constant that fits in an instruction.
#[inline]
pub fn immediate(s: &Selector, value: Value) -> Option<i64> {
    constant(s, value).filter(|&number| i32::try_from(number).is_ok())
}

pub fn number(s: &mut Selector, to: Virtual, width: Width, number: i64) {
    if width != Width::Qword || u32::try_from(number).is_ok() {
        Op::MovNumber.plain().to(to).number((number as i32).into()).storable(number as i32 >= 0).emit(s);
    } else {
        let op = if i32::try_from(number).is_ok() { Op::MovNumberTo } else { Op::MovAbs };
        op.sized(Width::Qword).to(to).number(number).emit(s);
    }
}

pub fn in_register(s: &mut Selector, width: Width, value: i64) -> Virtual {
    let register = s.temporary(general_class(width));
    number(s, register, width, value);
    register
}

pub fn with_constant(s: &mut Selector, alu: &Alu, width: Width, to: Virtual, left: Virtual, right: i64) {
    let right = if width == Width::Qword { right } else { (right as i32).into() };
    if i32::try_from(right).is_ok() {
        alu.with_number.sized(width).to(to).rm(left).number(right).emit(s);
    } else {
        let right = in_register(s, width, right);
        alu.into_register.sized(width).to(to).reg(left).rm(right).emit(s);
    }
}

/// `value` as an operand of an instruction of `width`, which may be wider than it.
#[inline]
pub fn operand(s: &mut Selector, value: Value, width: Width) -> Rm {
    if Width::exact(s.view.type_of(value)) == width { memory::operand(s, value) } else { s.register(value).into() }
}

/// The operands, with the one that can be folded second if their order is free.
#[inline]
pub fn ordered(s: &Selector, operands: &[Value], commutes: bool) -> (Value, Value) {
    let (left, right) = (operands[0], operands[1]);
    let swaps = commutes
        && !right.is_constant()
        && (left.is_constant() || s.foldable_load(right).is_none() && s.foldable_load(left).is_some());
    if swaps { (right, left) } else { (left, right) }
}

pub fn binary(s: &mut Selector, id: InstructionId, instruction: &Instruction) {
    let (opcode, ty, to) = (instruction.opcode, instruction.ty, s.result(id));
    let (left, right) = ordered(s, s.view.operands(instruction), opcode.is_commutative());
    let width = Width::whole(ty);
    match (opcode, alu(opcode)) {
        (Opcode::Sub, _) if constant(s, left) == Some(0) => Op::Neg.sized(width).to(to).rm(s.register(right)).emit(s),
        (Opcode::Xor, _) if constant(s, right) == Some(-1) => Op::Not.sized(width).to(to).rm(s.register(left)).emit(s),
        (Opcode::And | Opcode::Xor, _)
            if s.target.has(Features::BMI) && bits::select(s, opcode, to, width, left, right) => {}
        (Opcode::And, _) if mask(s, to, width, left, right) => {}
        _ if is_sum(instruction) && s.goal != Goal::Quick => sum(s, to, width, left, right),
        (_, Some(alu)) => arithmetic(s, alu, width, to, left, right),
        (Opcode::Mul, _) => multiply(s, to, width, left, right),
        (Opcode::Shl, _) => shift(s, [Op::Shl, Op::ShlNumber], width, to, left, right),
        (Opcode::LShr, _) => shift(s, [Op::Shr, Op::ShrNumber], Width::exact(ty), to, left, right),
        (Opcode::AShr, _) => shift(s, [Op::Sar, Op::SarNumber], Width::exact(ty), to, left, right),
        _ => divide(s, instruction, to, left, right),
    }
}

fn is_sum(instruction: &Instruction) -> bool {
    instruction.opcode == Opcode::Add
        || (instruction.opcode == Opcode::Or && instruction.flags.contains(Flags::DISJOINT))
}

/// A sum of three terms, or with a small shift in it, is one `lea`.
fn sum(s: &mut Selector, to: Virtual, width: Width, left: Value, right: Value) {
    let scaled = |s: &Selector, value| {
        let shift = s.view.operands(s.foldable(value).filter(|it| it.opcode == Opcode::Shl)?);
        s.view.int(shift[1]).filter(|count| (1..=3).contains(count)).map(|count| (shift[0], count as u8))
    };
    let inner = s.foldable(left).filter(|it| is_sum(it)).map(|it| s.view.operands(it));
    let is_plain = |value: Value| !value.is_constant() && s.foldable_load(value).is_none();
    let (first, second, offset) = match (inner, immediate(s, right)) {
        (Some(&[first, second]), Some(offset)) if is_plain(first) && is_plain(second) => (first, second, offset),
        (Some(&[first, constant]), None) if is_plain(first) && is_plain(right) && immediate(s, constant).is_some() => {
            (first, right, immediate(s, constant).unwrap_or(0))
        }
        (_, None) if scaled(s, left).or(scaled(s, right)).is_some() && !right.is_constant() => (left, right, 0),
        _ => return arithmetic(s, &ADD, width, to, left, right),
    };
    let (base, index) = if scaled(s, first).is_some() { (second, first) } else { (first, second) };
    let (index, scale_log2) = scaled(s, index).unwrap_or((index, 0));
    Op::Lea
        .sized(width)
        .to(to)
        .rm(Mem::at(s.register(base)).indexed(s.register(index), scale_log2).plus(offset as u64))
        .emit(s);
}

/// A bit field of an `i32`, zero-extended and times `size`, if shifting it less far leaves it in that place.
pub fn scaled_field(s: &mut Selector, index: Value, size: u64) -> Option<Virtual> {
    let step = |value, opcode| s.foldable(value).filter(|it| it.opcode == opcode).map(|it| s.view.operands(it));
    let field =
        step(index, Opcode::ZExt).filter(|field| s.view.type_of(field[0]) == Type::I32 && size.is_power_of_two())?;
    let masked = step(field[0], Opcode::And)?;
    let shifted = step(masked[0], Opcode::LShr)?;
    let count = s.view.unsigned(shifted[1]).filter(|&count| count < 32)?.checked_sub(size.ilog2().into())?;
    let mask = u32::try_from(s.view.unsigned(masked[1])? * size).ok()?;
    let (moved, result) =
        (Op::ShrNumber.plain().rm(s.register(shifted[0])).number(count as i64).value(s), s.temporary(GENERAL_64));
    with_constant(s, &AND, Width::Dword, result, moved, mask.into());
    Some(result)
}

/// The masks that a move or a 32-bit `and` applies. Returns false for others.
fn mask(s: &mut Selector, to: Virtual, width: Width, value: Value, mask: Value) -> bool {
    let kept = match s.view.unsigned(mask) {
        Some(0xff) => Type::I8,
        Some(0xffff) => Type::I16,
        Some(0xffff_ffff) => Type::I32,
        Some(mask @ ..0xffff_ffff) if width == Width::Qword => {
            let value = s.register(value);
            with_constant(s, &AND, Width::Dword, to, value, mask as i64);
            return true;
        }
        _ => return false,
    };
    let from = memory::operand(s, value);
    extend_operand(s, to, from, kept, false, width);
    true
}

/// Sets the flags as the operation at `width` does.
pub fn arithmetic(s: &mut Selector, alu: &Alu, width: Width, to: Virtual, left: Value, right: Value) {
    let left = s.register(left);
    match constant(s, right) {
        Some(right) => with_constant(s, alu, width, to, left, right),
        None => alu.into_register.sized(width).to(to).reg(left).rm(operand(s, right, width)).emit(s),
    }
}

/// Turns the store of `value` to `pointer` into an instruction on memory, if the value is worked out from what is there.
#[inline]
pub fn modify_in_place(s: &mut Selector, value: Value, pointer: Value) -> bool {
    let Some(instruction) = s.foldable(value) else { return false };
    let Some(alu) =
        alu(instruction.opcode).filter(|_| matches!(instruction.ty, Type::I8 | Type::I16 | Type::I32 | Type::I64))
    else {
        return false;
    };
    let other = match *s.view.operands(instruction) {
        [left, right] if s.foldable_load(left) == Some(pointer) => right,
        [left, right] if instruction.opcode.is_commutative() && s.foldable_load(right) == Some(pointer) => left,
        _ => return false,
    };
    let (width, place) = (Width::exact(instruction.ty), address::of(s, pointer));
    match immediate(s, other) {
        Some(number) => alu.with_number.sized(width).rm(place).number(number).emit(s),
        None => alu.into_memory.sized(width).rm(place).reg(s.register(other)).emit(s),
    }
    true
}

fn multiply(s: &mut Selector, to: Virtual, width: Width, left: Value, right: Value) {
    let left = s.register(left);
    match constant(s, right) {
        Some(factor) => multiply_by_constant(s, to, width, left, factor),
        None => Op::Imul.sized(width).to(to).reg(left).rm(operand(s, right, width)).emit(s),
    }
}

pub fn multiply_by_constant(s: &mut Selector, to: Virtual, width: Width, value: Virtual, factor: i64) {
    let build = if factor > 1 && factor.count_ones() == 1 {
        Op::ShlNumber.sized(width).rm(value).number(factor.ilog2().into())
    } else if matches!(factor, 3 | 5 | 9) {
        Op::Lea.sized(width).rm(Mem::at(value).indexed(value, factor.ilog2() as u8))
    } else if i32::try_from(factor).is_ok() {
        Op::ImulNumber.sized(width).rm(value).number(factor)
    } else {
        Op::Imul.sized(width).reg(in_register(s, width, factor)).rm(value)
    };
    build.to(to).emit(s);
}

/// `ops` are the forms with the count in `cl` and with a constant one.
pub fn shift(s: &mut Selector, ops: [Op; 2], width: Width, to: Virtual, value: Value, count: Value) {
    if s.target.has(Features::BMI2) && bits::shift(s, ops[0], width, to, value, count) {
        return;
    }
    let value = s.register(value);
    match constant(s, count) {
        Some(count) => ops[1].sized(width).to(to).rm(value).number(count & 63).emit(s),
        None => {
            let count = s.register(count);
            ops[0].sized(width).to(to).rm(value).emit_with(s, &[uses(count, RCX)]);
        }
    }
}

fn divide(s: &mut Selector, instruction: &Instruction, to: Virtual, left: Value, right: Value) {
    let (opcode, width) = (instruction.opcode, Width::whole(instruction.ty));
    let signed = matches!(opcode, Opcode::SDiv | Opcode::SRem);
    let dividend = extended(s, left, signed, width);
    if let Some(divisor) = constant(s, right).filter(|&divisor| divisor > 0 && divisor.count_ones() == 1) {
        let shift = |op: Op| op.sized(width).to(to).rm(dividend).number(divisor.ilog2().into());
        match opcode {
            Opcode::UDiv => return shift(Op::ShrNumber).emit(s),
            Opcode::URem => return with_constant(s, &AND, width, to, dividend, divisor - 1),
            Opcode::SDiv if instruction.flags.contains(Flags::EXACT) => return shift(Op::SarNumber).emit(s),
            _ => {}
        }
    }
    let is_narrow = Width::exact(instruction.ty) != width;
    let divisor = if is_narrow { extended(s, right, signed, width).into() } else { memory::operand(s, right) };
    let [high, unused] = [(); 2].map(|()| s.temporary(general_class(width)));
    if signed {
        let op = if width == Width::Qword { Op::Cqo } else { Op::Cdq };
        op.sized(width).emit_with(s, &[defines(high, RDX), uses(dividend, RAX)]);
    } else {
        number(s, high, width, 0);
    }
    let (quotient, remainder) = if matches!(opcode, Opcode::UDiv | Opcode::SDiv) { (to, unused) } else { (unused, to) };
    let implicit = [defines(quotient, RAX), defines(remainder, RDX), uses(dividend, RAX), uses(high, RDX)];
    if signed { Op::Idiv } else { Op::Div }.sized(width).rm(divisor).emit_with(s, &implicit);
}
