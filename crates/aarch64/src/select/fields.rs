//! Bit fields: what constant shifts, masks and extensions come to together.

use lowr_codegen::Goal;
use lowr_codegen::machine::Virtual;
use lowr_ir::{Instruction, Opcode, Type, Value};

use super::Selector;
use super::build::Build;
use crate::instructions::immediates::ones;
use crate::instructions::{Op, Size};

/// How many instructions below the root are looked through.
const MAX_DEPTH: u32 = 3;

/// `source`, shifted to the left by a count that may be negative, under a mask that is one run of ones.
#[derive(Clone, Copy)]
struct Field {
    source: Value,
    shift: i32,
    mask: u64,
}

impl Field {
    fn whole(s: &Selector, source: Value) -> Option<Field> {
        let bits = s.view.type_of(source).bits();
        (1..=64).contains(&bits).then(|| Field { source, shift: 0, mask: ones(bits) })
    }

    /// Its lowest bit in the result, and in the source.
    fn at(self) -> u32 {
        self.mask.trailing_zeros()
    }

    fn from(self) -> u32 {
        self.at().wrapping_add_signed(-self.shift)
    }

    fn width(self) -> u32 {
        self.mask.count_ones()
    }

    fn size(self) -> Size {
        if self.at().max(self.from()) + self.width() > 32 { Size::X } else { Size::W }
    }

    /// What an instruction makes of it.
    fn through(self, s: &Selector, instruction: &Instruction) -> Option<Field> {
        let bits = instruction.ty.bits();
        let constant = || s.view.unsigned(s.view.operands(instruction)[1]);
        let count = || constant().map(|count| (count % u64::from(bits)) as i32);
        let (shift, mask) = match instruction.opcode {
            Opcode::Shl => count().map(|count| (count, self.mask << count))?,
            Opcode::LShr => count().map(|count| (-count, self.mask >> count))?,
            Opcode::And => (0, self.mask & constant()?),
            _ => (0, self.mask),
        };
        let field = Field { shift: self.shift + shift, mask: mask & ones(bits), ..self };
        (field.mask != 0 && field.mask >> field.at() == ones(field.width())).then_some(field)
    }

    fn is_one_instruction(&self) -> bool {
        self.at() == 0 || self.from() == 0 || self.shift == 0
    }
}

/// The field that takes in the most instructions, among those that are `wanted`.
fn field_of(s: &Selector, instruction: &Instruction, depth: u32, wanted: fn(&Field) -> bool) -> Option<Field> {
    use Opcode::*;
    if !matches!(instruction.opcode, Shl | LShr | And | ZExt | Trunc)
        || !instruction.ty.is_int()
        || instruction.ty.bits() > 64
    {
        return None;
    }
    let operand = s.view.operands(instruction)[0];
    let inner = s.foldable(operand).filter(|_| depth > 0).and_then(|inner| field_of(s, inner, depth - 1, wanted));
    let deep = inner.and_then(|inner| inner.through(s, instruction)).filter(wanted);
    deep.or_else(|| Field::whole(s, operand)?.through(s, instruction).filter(wanted))
}

/// The instruction that moves `width` bits from bit `from` to the bottom, and extends them.
pub fn extraction(size: Size, from: u32, width: u32, signed: bool) -> Build {
    let op = match (from, width, signed) {
        (0, 8, true) => Op::Sxtb,
        (0, 16, true) => Op::Sxth,
        (0, 32, true) if size == Size::X => Op::Sxtw,
        (0, _, false) if width < size.bits() => return Op::AndNumber.at(size).number(ones(width) as i64),
        _ if from + width == size.bits() => {
            return [Op::LsrNumber, Op::AsrNumber][usize::from(signed)].at(size).number(from.into());
        }
        _ => return [Op::Ubfx, Op::Sbfx][usize::from(signed)].at(size).number(from.into()).second(width as u8),
    };
    op.at(size)
}

/// A constant shift to the left, a logical one to the right, or an `and`. Returns false if it is no bit field.
pub fn select(s: &mut Selector, to: Virtual, instruction: &Instruction) -> bool {
    let depth = if s.goal == Goal::Quick { 0 } else { MAX_DEPTH };
    let Some(field) = field_of(s, instruction, depth, Field::is_one_instruction) else { return false };
    let (size, at, width) = (field.size(), field.at(), field.width());
    let build = match (at, field.from()) {
        (0, from) => extraction(size, from, width, false),
        (_, 0) if at + width == size.bits() => Op::LslNumber.at(size).number(at.into()),
        (_, 0) => Op::Ubfiz.at(size).number(at.into()).second(width as u8),
        _ => Op::AndNumber.at(size).number(field.mask as i64),
    };
    build.to(to).n(s.register(field.source)).emit(s);
    true
}

/// The operand and the count, if `value` is a constant shift of that kind with no other user.
pub fn shifted(s: &Selector, value: Value, opcode: Opcode) -> Option<(Value, u32)> {
    let shift = s.foldable(value).filter(|it| it.opcode == opcode && s.goal != Goal::Quick)?;
    let operands = s.view.operands(shift);
    s.view
        .unsigned(operands[1])
        .filter(|&count| count < shift.ty.bits().into())
        .map(|count| (operands[0], count as u32))
}

/// What `value` extends the sign of, if that is all that it does.
fn sign_extended(s: &Selector, value: Value) -> Option<Value> {
    s.foldable(value).filter(|it| it.opcode == Opcode::SExt && s.goal != Goal::Quick).map(|it| s.view.operands(it)[0])
}

/// An arithmetic shift by a constant, of a value of type `ty`. Its result is extended to `size`.
pub fn shift_with_sign(s: &mut Selector, to: Virtual, size: Size, value: Value, count: u32) {
    let bits = s.view.type_of(value).bits();
    let (source, left) = shifted(s, value, Opcode::Shl).unwrap_or((value, 0));
    let build = match count.checked_sub(left) {
        Some(from) => extraction(size, from, bits - count, true),
        None => Op::Sbfiz.at(size).number((left - count).into()).second((bits - left) as u8),
    };
    build.to(to).n(s.register(source)).emit(s);
}

/// Extends the sign of a value that is an arithmetic shift. Returns false for any other.
pub fn extend_shifted(s: &mut Selector, to: Virtual, size: Size, value: Value) -> bool {
    shifted(s, value, Opcode::AShr).map(|(source, count)| shift_with_sign(s, to, size, source, count)).is_some()
}

/// Shifts a value whose sign was extended to the left. Returns false for any other.
pub fn shift_extended(s: &mut Selector, to: Virtual, size: Size, value: Value, count: u32) -> bool {
    let Some(source) = sign_extended(s, value).filter(|&it| s.view.type_of(it) != Type::I1) else { return false };
    let width = s.view.type_of(source).bits().min(size.bits() - count);
    Op::Sbfiz.at(size).to(to).n(s.register(source)).number(count.into()).second(width as u8).emit(s);
    true
}

/// An `or` that puts a field in a place that a mask has cleared, or that joins two shifts. Returns false for others.
pub fn join(s: &mut Selector, to: Virtual, ty: Type, left: Value, right: Value) -> bool {
    let size = Size::whole(ty);
    for (kept, added) in [(left, right), (right, left)] {
        if let (Some((high, up)), Some((low, down))) = (shifted(s, kept, Opcode::Shl), shifted(s, added, Opcode::LShr))
            && up + down == size.bits()
            && ty.bits() == size.bits()
        {
            Op::Extr.at(size).to(to).n(s.register(high)).m(s.register(low)).number(down.into()).emit(s);
            return true;
        }
        let Some(&[base, mask]) = s.foldable(kept).filter(|it| it.opcode == Opcode::And).map(|it| s.view.operands(it))
        else {
            continue;
        };
        let field =
            s.foldable(added).and_then(|it| field_of(s, it, MAX_DEPTH, |field| field.at() == 0 || field.from() == 0));
        let fills_hole =
            |field: &Field| s.view.unsigned(mask) == Some(!field.mask & ones(ty.bits())) && field.size().0 <= size.0;
        if let Some(field) = field.filter(fills_hole) {
            let (op, low) = if field.from() == 0 { (Op::Bfi, field.at()) } else { (Op::Bfxil, field.from()) };
            let insertion = op.at(size).number(low.into()).second(field.width() as u8);
            insertion.to(to).d(s.register(base)).n(s.register(field.source)).emit(s);
            return true;
        }
    }
    false
}
