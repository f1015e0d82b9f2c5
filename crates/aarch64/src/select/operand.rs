//! The second operand of an arithmetic or logical instruction, which may be shifted or extended on its way in.

use lowr_codegen::Goal;
use lowr_ir::{Opcode, Type, Value};

use super::Selector;
use super::build::Build;
use super::fields::shifted;
use crate::instructions::{Modifier, Op, Size};

#[derive(Clone, Copy)]
pub struct Flexible {
    value: Value,
    modifier: Modifier,
    count: u8,
}

impl Flexible {
    pub fn plain(value: Value) -> Flexible {
        Flexible { value, modifier: Modifier::NONE, count: 0 }
    }

    /// An integer narrower than a register, extended to one.
    pub fn narrow(s: &Selector, value: Value, signed: bool) -> Flexible {
        Flexible { value, modifier: Modifier::extension(Size::of(s.view.type_of(value)), signed), count: 0 }
    }

    /// `None` unless a shift can be folded. A narrow integer's upper bits must not be shifted into it.
    pub fn shifted(s: &Selector, value: Value) -> Option<Flexible> {
        let instruction = s.foldable(value)?;
        let modifier = match instruction.opcode {
            Opcode::Shl => Modifier::Lsl,
            Opcode::LShr if instruction.ty.bits() >= 32 => Modifier::Lsr,
            Opcode::AShr if instruction.ty.bits() >= 32 => Modifier::Asr,
            _ => return None,
        };
        shifted(s, value, instruction.opcode).map(|(value, count)| Flexible { value, modifier, count: count as u8 })
    }

    /// For a sum, a difference or a comparison: `None` unless an extension or a shift can be folded.
    #[inline]
    pub fn folded(s: &Selector, value: Value) -> Option<Flexible> {
        if s.goal == Goal::Quick {
            return None;
        }
        let (inner, count) = shifted(s, value, Opcode::Shl).filter(|shift| shift.1 <= 4).unwrap_or((value, 0));
        Flexible::extended(s, inner)
            .map(|it| Flexible { count: count as u8, ..it })
            .or_else(|| Flexible::shifted(s, value))
    }

    fn extended(s: &Selector, value: Value) -> Option<Flexible> {
        let instruction = s.foldable(value)?;
        let operands = s.view.operands(instruction);
        let from = match instruction.opcode {
            Opcode::ZExt | Opcode::SExt => Some(s.view.type_of(operands[0])).filter(|&ty| ty != Type::I1)?,
            Opcode::And => match s.view.unsigned(operands[1])? {
                0xff => Type::I8,
                0xffff => Type::I16,
                0xffff_ffff => Type::I32,
                _ => return None,
            },
            _ => return None,
        };
        let modifier = Modifier::extension(Size::of(from), instruction.opcode == Opcode::SExt);
        Some(Flexible { value: operands[0], modifier, count: 0 })
    }

    /// `ops` are the forms with a shifted and with an extended register.
    #[inline]
    pub fn apply(self, s: &mut Selector, ops: [Op; 2], size: Size) -> Build {
        let op = ops[usize::from(self.modifier.extension_code().is_some())];
        op.at(size).m(s.register(self.value)).modified(self.modifier).second(self.count)
    }
}

/// The first operand and the second, which have changed places if only the first can be folded. Says whether they have.
#[inline]
pub fn arranged(
    left: Value,
    right: Value,
    may_swap: bool,
    fold: impl Fn(Value) -> Option<Flexible>,
) -> (Value, Flexible, bool) {
    match fold(right) {
        Some(second) => (left, second, false),
        None => may_swap
            .then(|| fold(left))
            .flatten()
            .map_or((left, Flexible::plain(right), false), |second| (right, second, true)),
    }
}
