//! Builds one machine instruction, operand by operand.

use lowr_codegen::machine::{self, Address, Anchor, Effects, Freedom, Opcode, Operand, Register, Role, Virtual};
use smallvec::SmallVec;

use super::{Selector, integer};
use crate::instructions::{Field, SIZE_MASK, WIDE};
use crate::registers::{CALLER_SAVED, GENERAL};

#[derive(Clone, Copy)]
pub enum Source {
    Register(Virtual),
    /// A wide instruction extends its sign.
    Number(i32),
}

impl Source {
    pub fn number(s: &mut Selector, number: i64, wide: bool) -> Source {
        match i32::try_from(number) {
            Err(_) if wide => integer::in_register(s, number).into(),
            _ => Source::Number(number as i32),
        }
    }
}

impl From<Virtual> for Source {
    fn from(register: Virtual) -> Source {
        Source::Register(register)
    }
}

/// The address of an access. With no base, its anchor is a slot.
#[derive(Clone, Copy)]
pub struct Place {
    pub base: Option<Virtual>,
    pub address: Address,
}

impl Place {
    pub fn new(base: Option<Virtual>, anchor: Anchor, offset: i64) -> Place {
        Place { base, address: Address { offset: offset as i32, ..anchor.into() } }
    }
}

#[must_use]
pub struct Builder {
    pub instruction: machine::Instruction,
    operands: SmallVec<[Operand; 8]>,
}

pub trait Build: Into<Opcode> {
    /// Wide, and of the largest size.
    fn build(self) -> Builder {
        let mut instruction = machine::Instruction::new(self.into());
        instruction.width = WIDE | 8;
        Builder { instruction, operands: SmallVec::new() }
    }
}

impl<T: Into<Opcode>> Build for T {}

impl Builder {
    pub fn wide(mut self, wide: bool) -> Self {
        self.instruction.width = self.instruction.width & !WIDE | if wide { WIDE } else { 0 };
        self
    }

    pub fn size(mut self, bytes: u8) -> Self {
        self.instruction.width = self.instruction.width & !SIZE_MASK | bytes;
        self
    }

    pub fn pure(mut self) -> Self {
        self.instruction.effects = Effects::None;
        self
    }

    pub fn commuting(mut self, commutes: bool) -> Self {
        self.instruction.freedom = Freedom::new(commutes && self.operands.len() == 3, None);
        self
    }

    pub fn number(mut self, number: i64) -> Self {
        self.instruction.immediate = number;
        self
    }

    pub fn at(mut self, address: impl Into<Address>) -> Self {
        self.instruction.address = address.into();
        self
    }

    pub fn with(mut self, role: Role, register: Virtual, field: Field) -> Self {
        self.operands.push(Operand::new(role, register, field as u8));
        self
    }

    pub fn fixed(mut self, role: Role, value: Virtual, register: Register) -> Self {
        self.operands.push(Operand::fixed(role, value, register));
        self
    }

    pub fn to(self, result: Virtual) -> Self {
        self.with(Role::Define, result, Field::Destination)
    }

    /// The result takes the place of `old`.
    pub fn changing(self, result: Virtual, old: Virtual, field: Field) -> Self {
        self.with(Role::Reuse, result, field).with(Role::Use, old, Field::None)
    }

    /// A destination that is only read.
    pub fn destination(self, register: Virtual) -> Self {
        self.with(Role::Use, register, Field::Destination)
    }

    pub fn source(self, source: impl Into<Source>) -> Self {
        match source.into() {
            Source::Register(register) => self.with(Role::Use, register, Field::Source),
            Source::Number(number) => self.number(number.into()),
        }
    }

    pub fn place(self, place: Place, field: Field) -> Self {
        place.base.into_iter().fold(self.at(place.address), |builder, base| builder.with(Role::Use, base, field))
    }

    /// Like a call, it overwrites `r0` to `r5`.
    pub fn clobbering(mut self, s: &mut Selector) -> Self {
        self.instruction.clobbers = s.machine.clobbering(CALLER_SAVED);
        self
    }

    pub fn emit(self, s: &mut Selector) {
        s.emit(self.instruction, &self.operands);
    }

    /// Emits it with a new register as its destination.
    pub fn value(mut self, s: &mut Selector) -> Virtual {
        let result = s.temporary(GENERAL);
        self.operands.insert(0, Operand::new(Role::Define, result, Field::Destination as u8));
        self.emit(s);
        result
    }
}
