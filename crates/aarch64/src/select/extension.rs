//! Widening integers, which often takes no code because of how they were made.

use lowr_codegen::machine::Virtual;
use lowr_ir::{Instruction, InstructionId, Opcode, Type, Value};

use super::build::general_class;
use super::{Selector, compare, fields, integer, vector};
use crate::instructions::{Op, Size};

/// The casts that change some bits.
pub fn cast(s: &mut Selector, id: InstructionId, instruction: &Instruction, value: Value) {
    let (to, signed) = (s.result(id), instruction.opcode == Opcode::SExt);
    if instruction.ty == Type::I1 {
        return Op::AndNumber.at(Size::W).to(to).n(s.register(value)).number(1).emit(s);
    }
    extend(s, to, value, signed, Size::whole(instruction.ty));
    match instruction.ty {
        Type::I128 if signed => Op::AsrNumber.wide().to(to.nth(1)).n(to).number(63).emit(s),
        Type::I128 => integer::number(s, to.nth(1), Size::X, 0),
        _ => {}
    }
}

/// A register that holds `value`, extended to at least `size`.
#[inline]
pub fn extended(s: &mut Selector, value: Value, signed: bool, size: Size) -> Virtual {
    if Size::of(s.view.type_of(value)).0 >= size.0 {
        return s.register(value);
    }
    let to = s.temporary(general_class(size));
    extend(s, to, value, signed, size);
    to
}

pub fn extend(s: &mut Selector, to: Virtual, value: Value, signed: bool, size: Size) {
    let ty = s.view.type_of(value);
    let known = if signed { s.view.int(value) } else { s.view.unsigned(value).map(|number| number as i64) };
    if let Some(known) = known {
        return integer::number(s, to, size, known);
    }
    if Size::of(ty) == Size::X || comes_extended(s, value, signed) {
        let from = s.register(value);
        return s.copy(to, from);
    }
    if ty == Type::I1 && s.foldable(value).is_some() {
        return Op::Csetm.at(size).to(to).when(compare::test(s, value)).emit(s);
    }
    if !(signed && (fields::extend_shifted(s, to, size, value) || vector::lanes::extend_signed(s, to, size, value))) {
        fields::extraction(if signed { size } else { Size::W }, 0, ty.bits(), signed)
            .to(to)
            .n(s.register(value))
            .emit(s);
    }
}

/// Whether the instruction that `value` will be selected as fills all the bits above it in that way.
pub fn comes_extended(s: &mut Selector, value: Value, signed: bool) -> bool {
    let Some(id) = value.as_local() else { return false };
    let instruction = &s.view.function[id];
    match instruction.opcode {
        _ if instruction.ty == Type::I1 => !signed,
        Opcode::Load => (!signed || instruction.is_plain_access()) && s.ask_for_extension(id, signed),
        Opcode::And if s.view.int(s.view.operands(instruction)[1]).is_some_and(|mask| mask > 0) => true,
        Opcode::ZExt => true,
        Opcode::LShr | Opcode::UDiv | Opcode::URem | Opcode::ExtractElement => !signed,
        opcode => !signed && instruction.ty == Type::I32 && (opcode.is_binary() || opcode == Opcode::Select),
    }
}
