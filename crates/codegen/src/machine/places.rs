//! Where values are once registers are allocated, and the instructions that only carry them from place to place.

use super::{Anchor, Instruction, Opcode, Operand, Register};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Register(Register),
    Slot(u32),
}

impl Instruction {
    /// An operand without a register is in the instruction's slot.
    pub fn place(&self, operand: &Operand) -> Place {
        match (operand.register.get(), self.address.anchor) {
            (None, Anchor::Slot(slot)) => Place::Slot(slot),
            _ => Place::Register(operand.register),
        }
    }

    /// Where a move, a spill or a reload carries a value to, and from.
    pub fn transfer(&self, operands: &[Operand]) -> Option<(Place, Place)> {
        match (self.opcode, self.address.anchor) {
            (Opcode::MOVE | Opcode::COPY, _) => Some((self.place(&operands[0]), self.place(&operands[1]))),
            (Opcode::SPILL, Anchor::Slot(slot)) => Some((Place::Slot(slot), self.place(&operands[0]))),
            (Opcode::RELOAD, Anchor::Slot(slot)) => Some((self.place(&operands[0]), Place::Slot(slot))),
            _ => None,
        }
    }
}
