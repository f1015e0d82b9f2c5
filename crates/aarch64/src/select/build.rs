//! Makes a machine instruction from a row of the table.

use lowr_codegen::machine::{Address, Anchor, Class, Effects, Instruction, Operand, Role, Virtual};

pub use lowr_codegen::machine::{defines, uses};

use super::Selector;
use super::address::Mem;
use crate::features::Features;
use crate::instructions::{Condition, Field, Modifier, Op, Pseudo, Reach, Size, Traits};
use crate::registers::{GENERAL_32, GENERAL_64, SIMD_32, SIMD_64, SIMD_128};

#[inline]
pub fn general_class(size: Size) -> Class {
    if size == Size::X { GENERAL_64 } else { GENERAL_32 }
}

pub fn simd_class(size: Size) -> Class {
    match size.entire() {
        Size::Q => SIMD_128,
        Size::D => SIMD_64,
        _ => SIMD_32,
    }
}

/// A field that is given no value holds 31, which for most is zero.
#[derive(Clone, Copy)]
#[must_use]
pub struct Build {
    op: Op,
    size: Size,
    /// A [`Condition`] or a [`Modifier`].
    detail: u8,
    number: i64,
    address: Address,
    /// What it writes to field D.
    to: Option<Virtual>,
    /// What it reads in the fields D, N, A and M.
    sources: [Option<Virtual>; 4],
}

impl Op {
    #[inline]
    pub(super) fn at(self, size: Size) -> Build {
        Build { op: self, size, detail: 0, number: 0, address: Address::default(), to: None, sources: [None; 4] }
    }

    /// At 64 bits, which is also the size of what has none.
    #[inline]
    pub(super) fn wide(self) -> Build {
        self.at(Size::X)
    }
}

impl Pseudo {
    #[inline]
    pub(super) fn at(self, size: Size, immediate: i64) -> Instruction {
        let mut instruction = Instruction::new(self.into());
        (instruction.width, instruction.immediate) = (size.0, immediate);
        instruction
    }
}

/// Emits a pseudo-instruction that gives the same result wherever it stands.
#[inline]
pub fn constant(s: &mut Selector, mut instruction: Instruction, to: Virtual) {
    instruction.effects = Effects::None;
    s.emit(instruction, &[Operand::new(Role::Define, to, 0)]);
}

/// Emits a pseudo-instruction that writes its results before it has read all its sources.
pub fn sequence(s: &mut Selector, instruction: Instruction, results: &[Virtual], sources: &[Virtual]) {
    let start = s.machine.operands.len();
    s.machine.operands.extend(results.iter().map(|&result| Operand::new(Role::DefineEarly, result, 0)));
    s.machine.operands.extend(sources.iter().map(|&source| Operand::new(Role::Use, source, 0)));
    s.finish(instruction, start);
}

impl Build {
    pub fn size(self) -> Size {
        self.size
    }

    #[inline]
    pub fn to(self, result: Virtual) -> Build {
        Build { to: Some(result), ..self }
    }

    #[inline]
    fn reading(mut self, field: Field, value: Option<Virtual>) -> Build {
        self.sources[field as usize - 1] = value;
        self
    }

    /// With a result too, this is the value that its register starts out with.
    #[inline]
    pub fn d(self, value: impl Into<Option<Virtual>>) -> Build {
        self.reading(Field::D, value.into())
    }

    #[inline]
    pub fn n(self, value: impl Into<Option<Virtual>>) -> Build {
        self.reading(Field::N, value.into())
    }

    #[inline]
    pub fn a(self, value: impl Into<Option<Virtual>>) -> Build {
        self.reading(Field::A, value.into())
    }

    #[inline]
    pub fn m(self, value: impl Into<Option<Virtual>>) -> Build {
        self.reading(Field::M, value.into())
    }

    #[inline]
    pub fn number(self, number: i64) -> Build {
        Build { number, ..self }
    }

    #[inline]
    pub fn second(mut self, second: u8) -> Build {
        self.address.scale_log2 = second;
        self
    }

    #[inline]
    pub fn when(self, condition: Condition) -> Build {
        Build { detail: condition as u8, ..self }
    }

    #[inline]
    pub fn modified(self, modifier: Modifier) -> Build {
        Build { detail: modifier as u8, ..self }
    }

    pub fn symbol(mut self, anchor: Anchor, reach: Reach) -> Build {
        (self.address.anchor, self.address.reach) = (anchor, reach as u8);
        self
    }

    #[inline]
    pub fn memory(self, place: Mem) -> Build {
        Build { address: place.address, ..self }.n(place.base).m(place.index).modified(place.extension)
    }

    /// Emits it with a new register of `class` as its result.
    #[inline]
    pub fn make(self, s: &mut Selector, class: Class) -> Virtual {
        let result = s.temporary(class);
        self.to(result).emit(s);
        result
    }

    /// As [`Build::make`], for a general register as wide as the instruction.
    #[inline]
    pub fn value(self, s: &mut Selector) -> Virtual {
        self.make(s, general_class(self.size))
    }

    /// Likewise for a float or a vector.
    pub fn simd_value(self, s: &mut Selector) -> Virtual {
        self.make(s, simd_class(self.size))
    }

    #[inline]
    pub fn emit(self, s: &mut Selector) {
        self.emit_with(s, &[]);
    }

    /// `more` are any further operands, such as those in fixed registers.
    pub fn emit_with(&self, s: &mut Selector, more: &[Operand]) {
        debug_assert!(
            s.target.has_op(self.op, self.size) || !s.target.has(Features::NEON),
            "{:?} at {:?}",
            self.op,
            self.size
        );
        let (row, pool) = (self.op.row(), &mut s.machine.operands);
        let start = pool.len();
        if let Some(to) = self.to {
            pool.push(Operand::new(
                if self.sources[0].is_some() { Role::Reuse } else { Role::Define },
                to,
                Field::D as u8,
            ));
        }
        for field in 1..5 {
            if let Some(source) = self.sources[usize::from(field) - 1] {
                pool.push(Operand::new(Role::Use, source, field));
            }
        }
        if !more.is_empty() {
            pool.extend_from_slice(more);
        }
        let mut instruction = Instruction::new(self.op.into());
        (instruction.width, instruction.condition) = (self.size.0, self.detail);
        (instruction.immediate, instruction.address) = (self.number, self.address);
        if row.traits.contains(Traits::READS_FLAGS) {
            instruction.effects = Effects::ReadsFlags;
        } else if row.traits.contains(Traits::PURE) {
            instruction.effects = Effects::None;
        }
        s.finish(instruction, start);
    }
}

/// Says what the latest instruction does, where its row cannot.
pub fn set_effects(s: &mut Selector, effects: Effects) {
    s.machine.instructions.last_mut().into_iter().for_each(|latest| latest.effects = effects);
}
