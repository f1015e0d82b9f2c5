//! An instruction with nothing left to decide, ready to be encoded or printed.

use lowr_codegen::machine::Register;
use lowr_mc::Symbol;

use super::{Access, Bank, Condition, Encoding, Form, Modifier, Op, Place, Reach, Segment, Traits, Width};
use crate::registers::needs_evex;

#[derive(Clone, Copy, Debug)]
pub struct Concrete {
    pub op: Op,
    pub width: Width,
    pub condition: Condition,
    /// A row with several encodings takes the first from this one on that can say all the rest.
    pub least_encoding: Encoding,
    pub reg: Register,
    pub vvvv: Register,
    /// `Register::NONE` if the operand is in memory.
    pub rm: Register,
    pub memory: Memory,
    pub decoration: Decoration,
    /// For an operand that is [`Place::InImmediate`], sixteen times its register's number.
    pub immediate: i64,
    /// Added to the memory operand, or if the row has none that is in use, to the immediate.
    pub symbol: Option<Symbol>,
    pub reach: Reach,
}

#[derive(Clone, Copy, Debug)]
pub struct Memory {
    pub segment: Segment,
    pub base: Register,
    pub index: Register,
    pub scale_log2: u8,
    pub offset: i32,
}

impl Memory {
    pub fn at(base: Register, offset: i32) -> Memory {
        Memory { segment: Segment::None, base, index: Register::NONE, scale_log2: 0, offset }
    }
}

/// What only an EVEX prefix can say, and assembly writes in braces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decoration {
    /// The number of the mask register, or 0 for none.
    pub mask: u8,
    /// Whether the lanes that are masked off become zero.
    pub zeroes: bool,
    pub modifier: Modifier,
}

impl Decoration {
    pub const NONE: Decoration = Decoration { mask: 0, zeroes: false, modifier: Modifier::None };

    /// A machine instruction keeps all but the mask where others keep their condition.
    pub fn from_code(code: u8, mask: Register) -> Decoration {
        Decoration {
            mask: mask.get().map_or(0, |mask| mask.0 & 7),
            zeroes: code & 1 != 0,
            modifier: Modifier::from_code(code >> 1),
        }
    }
}

impl Concrete {
    #[inline]
    pub fn new(op: Op, width: Width) -> Concrete {
        Concrete {
            op,
            width,
            condition: Condition::Overflow,
            least_encoding: Encoding::Legacy,
            reg: Register::NONE,
            vvvv: Register::NONE,
            rm: Register::NONE,
            memory: Memory::at(Register::NONE, 0),
            decoration: Decoration::NONE,
            immediate: 0,
            symbol: None,
            reach: Reach::Absolute,
        }
    }

    pub fn reg(self, reg: Register) -> Concrete {
        Concrete { reg, ..self }
    }

    pub fn rm(self, rm: Register) -> Concrete {
        Concrete { rm, ..self }
    }

    pub fn memory(self, memory: Memory) -> Concrete {
        Concrete { memory, ..self }
    }

    pub fn immediate(self, immediate: i64) -> Concrete {
        Concrete { immediate, ..self }
    }

    pub fn symbol(self, symbol: Symbol, reach: Reach) -> Concrete {
        Concrete { symbol: Some(symbol), reach, ..self }
    }

    #[inline]
    pub fn has_memory(&self) -> bool {
        self.op.row().rm.is_some() && self.rm == Register::NONE
    }

    #[inline]
    pub fn encoding(&self) -> Encoding {
        let traits = self.op.row().traits;
        if !traits.intersects(Traits::VEX | Traits::EVEX)
            || self.least_encoding == Encoding::Legacy && traits.contains(Traits::LEGACY)
        {
            Encoding::Legacy
        } else if self.least_encoding == Encoding::Evex || self.needs_evex() {
            Encoding::Evex
        } else {
            Encoding::Vex
        }
    }

    pub fn needs_evex(&self) -> bool {
        let traits = self.op.row().traits;
        !traits.contains(Traits::VEX)
            || self.width == Width::Zmm
            || self.decoration != Decoration::NONE
            || [self.reg, self.vvvv, self.rm, self.memory.index].into_iter().any(needs_evex)
            || traits.contains(Traits::EVEX_MEMORY) && self.has_memory()
    }

    /// Whether the row has an encoding for this width, these registers and this decoration. That each operand is of
    /// the kind that the row names is the caller's business.
    pub fn is_encodable(&self) -> bool {
        let (row, encoding) = (self.op.row(), self.encoding());
        let is_said = match encoding {
            Encoding::Evex => self.allows_mask() && self.allows_modifier(),
            _ if row.traits.contains(Traits::VEX) => !self.needs_evex(),
            _ => self.decoration == Decoration::NONE && ![self.reg, self.rm].into_iter().any(needs_evex),
        };
        is_said && !matches!(row.form(encoding, self.width), Form::Absent)
    }

    fn allows_mask(&self) -> bool {
        let (row, Decoration { mask, zeroes, .. }) = (self.op.row(), self.decoration);
        let is_by_lanes = row.rm.is_some_and(|rm| rm.place == Place::Lanes);
        let writes_vector = row.operands(Encoding::Evex).next().is_some_and(|first| {
            first.bank == Bank::Vector
                && first.access != Access::Read
                && !(first.place == Place::Rm && self.has_memory())
        });
        match mask {
            0 => !zeroes && !is_by_lanes,
            _ => !row.traits.contains(Traits::UNMASKED) && (!zeroes || writes_vector && !is_by_lanes),
        }
    }

    fn allows_modifier(&self) -> bool {
        let traits = self.op.row().traits;
        let is_longest = !self.has_memory() && (self.width == Width::Zmm || !traits.contains(Traits::Z));
        match self.decoration.modifier {
            Modifier::None => true,
            Modifier::Broadcast => self.has_memory() && traits.contains(Traits::BROADCASTS),
            Modifier::SuppressExceptions => is_longest && traits.contains(Traits::SUPPRESSES),
            // Every 32-bit integer is a double.
            _ if self.width == Width::Dword && matches!(self.op, Op::Cvtsi2sd | Op::Cvtusi2sd) => false,
            _ => is_longest && traits.contains(Traits::ROUNDS),
        }
    }
}
