//! What an instruction is: its row in the table, and the operands that make it concrete.
//!
//! Selection reads a row for its operands' roles, and the encoder and the printer for everything else.

mod concrete;
mod operands;
mod row;
mod table;
#[cfg(test)]
pub mod tests;

use lowr_codegen::machine::Opcode;
use lowr_ir::{IntPredicate, Type};

pub use concrete::{Concrete, Decoration, Memory};
pub use operands::{Access, Bank, ImmediateSize, Implied, Place, Size, Spec};
pub use row::{Form, Row, Traits};
pub use table::{Op, starts};

/// Declares an enumeration that is kept in a byte of a machine instruction.
macro_rules! coded {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name { $($(#[$doc])* $variant,)* }

        impl $name {
            pub const ALL: &'static [$name] = &[$($name::$variant,)*];

            #[inline]
            pub fn from_code(code: u8) -> $name {
                $name::ALL[usize::from(code)]
            }
        }
    };
}

coded! {
    /// The size of the general operands, or the length of the vector ones. `Dword` and `Xmm` cost no prefix.
    Width { Byte, Word, Dword, Qword, Xmm, Ymm, Zmm, }
}

impl Width {
    #[inline]
    pub fn of_bytes(bytes: u64) -> Width {
        Width::from_code(bytes.trailing_zeros() as u8)
    }

    /// Exactly that of an integer or pointer.
    #[inline]
    pub fn exact(ty: Type) -> Width {
        match ty.bits() {
            1..=8 => Width::Byte,
            16 => Width::Word,
            32 => Width::Dword,
            _ => Width::Qword,
        }
    }

    /// For arithmetic whose upper bits do not matter, which is never done on a part of a register.
    #[inline]
    pub fn whole(ty: Type) -> Width {
        Width::exact(ty).max(Width::Dword)
    }

    pub fn bytes(self) -> u32 {
        1 << self as u32
    }
}

coded! {
    /// The processor's sixteen, in the order of their codes, and then two that take two tests.
    Condition {
        Overflow, NoOverflow, Below, AboveOrEqual, Equal, NotEqual, BelowOrEqual, Above, Sign, NoSign, Parity,
        NoParity, Less, GreaterOrEqual, LessOrEqual, Greater,
        /// `Equal` and `NoParity`.
        FloatEqual,
        /// `NotEqual` or `Parity`.
        FloatNotEqual,
    }
}

impl Condition {
    pub fn negated(self) -> Condition {
        Condition::from_code(self as u8 ^ 1)
    }

    pub fn of(predicate: IntPredicate) -> Condition {
        use Condition::*;
        [Equal, NotEqual, Above, AboveOrEqual, Below, BelowOrEqual, Greater, GreaterOrEqual, Less, LessOrEqual]
            [predicate as usize]
    }

    pub fn name(self) -> &'static str {
        ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g", "oeq", "une"]
            [self as usize]
    }
}

coded! {
    /// Which of a symbol's addresses or offsets an operand holds.
    Reach {
        Absolute,
        /// From the instruction pointer.
        Relative,
        /// The symbol's entry in the global offset table, from the instruction pointer.
        GotEntry,
        /// The symbol, from the global offset table.
        GotOffset,
        /// The symbol's entry, from the global offset table.
        GotIndex,
        /// The symbol's entry in the procedure linkage table.
        Plt,
        /// The symbol, from the thread pointer.
        ThreadOffset,
        /// An entry in the global offset table that holds the `ThreadOffset`, from the instruction pointer.
        ThreadOffsetEntry,
        /// The argument of `__tls_get_addr`, from the instruction pointer.
        ThreadIndex,
        /// No symbol: the address is in the thread's own segment.
        ThreadSegment,
        /// No symbol: the address is in the segment `gs`.
        OtherSegment,
    }
}

impl Reach {
    /// What follows the symbol in assembly.
    pub fn suffix(self) -> &'static str {
        match self {
            Reach::Absolute | Reach::Relative | Reach::ThreadSegment | Reach::OtherSegment => "",
            Reach::GotEntry => "@GOTPCREL",
            Reach::GotOffset => "@GOTOFF",
            Reach::GotIndex => "@GOT",
            Reach::Plt => "@PLT",
            Reach::ThreadOffset => "@TPOFF",
            Reach::ThreadOffsetEntry => "@GOTTPOFF",
            Reach::ThreadIndex => "@TLSGD",
        }
    }

    pub fn segment(self) -> Segment {
        match self {
            Reach::ThreadSegment => Segment::Fs,
            Reach::OtherSegment => Segment::Gs,
            _ => Segment::None,
        }
    }

    pub fn is_from_instruction_pointer(self) -> bool {
        matches!(self, Reach::Relative | Reach::GotEntry | Reach::ThreadOffsetEntry | Reach::ThreadIndex)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Encoding {
    Legacy,
    Vex,
    Evex,
}

coded! {
    /// What the `b` bit of an EVEX prefix asks for. The rounding modes suppress exceptions too.
    Modifier { None, Broadcast, SuppressExceptions, RoundNearest, RoundDown, RoundUp, RoundToZero, }
}

impl Modifier {
    /// How assembly writes it, unless it is a broadcast.
    pub fn rounding(self) -> Option<&'static str> {
        let position = (self as usize).checked_sub(Modifier::SuppressExceptions as usize)?;
        Some(["{sae}", "{rn-sae}", "{rd-sae}", "{ru-sae}", "{rz-sae}"][position])
    }
}

/// Each has the value of its prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Segment {
    None = 0,
    Es = 0x26,
    Cs = 0x2e,
    Ss = 0x36,
    Ds = 0x3e,
    Fs = 0x64,
    Gs = 0x65,
}

impl Segment {
    /// In the order of their numbers.
    pub const ALL: [Segment; 6] = [Segment::Es, Segment::Cs, Segment::Ss, Segment::Ds, Segment::Fs, Segment::Gs];

    pub fn name(self) -> &'static str {
        match self {
            Segment::None => "",
            Segment::Es => "es",
            Segment::Cs => "cs",
            Segment::Ss => "ss",
            Segment::Ds => "ds",
            Segment::Fs => "fs",
            Segment::Gs => "gs",
        }
    }
}

/// Where a machine operand goes in the encoding. An implicit one has the code 0.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Reg = 1,
    Rm,
    Vvvv,
    Base,
    Index,
    /// A mask register, or for a row without an EVEX form, the register in the immediate.
    Mask,
}

coded! {
    /// What becomes real instructions only once the registers, the frame and the order of the blocks are known.
    Pseudo {
        /// Takes the block's first edge if the condition holds, and else its second.
        Branch,
        /// Its immediate is how many bytes of arguments it frees.
        Return,
        /// Takes the frame down and jumps to a symbol, or to the register in its `rm` field. Its immediate is how
        /// much less room the callee's arguments take, which is how far the return address moves.
        TailCall,
        /// `result, if_false, if_true`, in vector registers.
        Choose,
        /// Clears a vector register.
        ZeroVector,
        /// `scratch, bytes`: lowers the stack pointer, touching each page if the function asks for that.
        GrowStack,
        /// `result, scratch`: the address of the global offset table.
        GotBase,
        /// The call for a thread-local variable's address, in the exact form that linkers rewrite.
        ThreadAddress,
        /// `result, buffer`: notes in the buffer where a `LongJump` is to come back to, with the result 1.
        SetJump,
        /// `buffer`.
        LongJump,
    }
}

/// What is special about a call or an indirect jump. It stands in the immediate, which those have no other use for.
pub mod marks {
    /// How many bytes the callee frees.
    pub const FREED: i64 = 0xffff;
    /// Its target need not start with `endbr64`.
    pub const UNTRACKED: i64 = 1 << 16;
    /// An indirect jump may come back to the instruction after it.
    pub const RETURNS_TWICE: i64 = 1 << 17;
}

const FIRST_ROW: u16 = Opcode::FIRST_OF_TARGET + Pseudo::ALL.len() as u16;

impl From<Pseudo> for Opcode {
    fn from(pseudo: Pseudo) -> Opcode {
        Opcode(Opcode::FIRST_OF_TARGET + pseudo as u16)
    }
}

impl From<Op> for Opcode {
    #[inline]
    fn from(op: Op) -> Opcode {
        Opcode(FIRST_ROW + op as u16)
    }
}

impl Pseudo {
    pub fn of(opcode: Opcode) -> Option<Pseudo> {
        (Opcode::FIRST_OF_TARGET..FIRST_ROW)
            .contains(&opcode.0)
            .then(|| Pseudo::from_code((opcode.0 - Opcode::FIRST_OF_TARGET) as u8))
    }
}

impl Op {
    #[inline]
    pub fn of(opcode: Opcode) -> Option<Op> {
        Op::ALL.get(usize::from(opcode.0.wrapping_sub(FIRST_ROW))).copied()
    }
}
