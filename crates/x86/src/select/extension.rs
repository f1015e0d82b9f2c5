//! Widening integers, which often takes no code because of how they were made.

use lowr_codegen::machine::Virtual;
use lowr_ir::{Instruction, InstructionId, Opcode, Type, Value};

use super::build::{Rm, general_class};
use super::integer::number;
use super::{Selector, memory};
use crate::instructions::{Op, Width};

/// The casts that change some bits.
pub fn cast(s: &mut Selector, id: InstructionId, instruction: &Instruction, value: Value) {
    let (to, signed) = (s.result(id), instruction.opcode == Opcode::SExt);
    if instruction.ty == Type::I1 {
        return Op::AndNumber.plain().to(to).rm(s.register(value)).number(1).emit(s);
    }
    extend(s, to, value, signed, Width::whole(instruction.ty));
    match instruction.ty {
        Type::I128 if signed => Op::SarNumber.sized(Width::Qword).to(to.nth(1)).rm(to).number(63).emit(s),
        Type::I128 => number(s, to.nth(1), Width::Qword, 0),
        _ => {}
    }
}

/// A register that holds `value`, extended to at least `width`.
#[inline]
pub fn extended(s: &mut Selector, value: Value, signed: bool, width: Width) -> Virtual {
    if Width::exact(s.view.type_of(value)) >= width {
        return s.register(value);
    }
    let to = s.temporary(general_class(width));
    extend(s, to, value, signed, width);
    to
}

pub fn extend(s: &mut Selector, to: Virtual, value: Value, signed: bool, width: Width) {
    let ty = s.view.type_of(value);
    let known = if signed { s.view.int(value) } else { s.view.unsigned(value).map(|number| number as i64) };
    match known {
        Some(known) => number(s, to, width, known),
        None => match memory::operand(s, value) {
            Rm::Register(from) if Width::exact(ty) == Width::Qword || comes_extended(s, value, signed) => {
                s.copy(to, from)
            }
            from => extend_operand(s, to, from, ty, signed, width),
        },
    }
}

/// Whether the instruction that `value` will be selected as fills all the bits above it in that way.
fn comes_extended(s: &mut Selector, value: Value, signed: bool) -> bool {
    let Some(id) = value.as_local() else { return false };
    let Instruction { opcode, ty, .. } = s.view.function[id];
    let writes_whole = opcode.is_binary() || matches!(opcode, Opcode::ZExt | Opcode::Select);
    match opcode {
        Opcode::Load => !(signed && ty == Type::I1) && s.ask_for_extension(id, signed),
        Opcode::And if s.view.int(s.view.operands(&s.view.function[id])[1]).is_some_and(|mask| mask > 0) => true,
        _ => !signed && ty == Type::I32 && writes_whole,
    }
}

pub fn extend_operand(s: &mut Selector, to: Virtual, from: Rm, ty: Type, signed: bool, width: Width) {
    if ty == Type::I1 && signed {
        let bit = Op::MovZeroByte.plain().rm(from).make(s, general_class(width));
        return Op::Neg.sized(width).to(to).rm(bit).emit(s);
    }
    let extension = match (Width::exact(ty), signed) {
        (Width::Byte, false) => Op::MovZeroByte.plain(),
        (Width::Word, false) => Op::MovZeroWord.plain(),
        (Width::Byte, true) => Op::MovSignByte.sized(width),
        (Width::Word, true) => Op::MovSignWord.sized(width),
        (Width::Dword, true) if width == Width::Qword => Op::MovSignDword.sized(width),
        (exact, _) => Op::Mov.sized(exact),
    };
    extension.to(to).rm(from).emit(s);
}
