//! What an instruction is: its row in the table, and the operands that make it concrete.
//!
//! Selection reads a row for its operands' roles, and the encoder and the printer for everything else.

mod row;
mod table;
#[cfg(test)]
mod tests;

use lowr_codegen::machine::{Opcode, Register};
use lowr_ir::{IntPredicate, Type};
use lowr_mc::Symbol;

pub use row::{Access, Bank, ImmediateSize, Place, Row, Spec, Traits};
pub use table::Op;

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
    }
}

impl Reach {
    pub fn is_from_instruction_pointer(self) -> bool {
        matches!(self, Reach::Relative | Reach::GotEntry | Reach::ThreadOffsetEntry | Reach::ThreadIndex)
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
}

coded! {
    /// What becomes real instructions only once the registers, the frame and the order of the blocks are known.
    Pseudo {
        /// Takes the block's first edge if the condition holds, and else its second.
        Branch,
        Return,
        /// Takes the frame down and jumps to a symbol, or to the register in its `rm` field.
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
    }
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

/// An instruction with nothing left to decide, ready to be encoded or printed.
#[derive(Clone, Copy, Debug)]
pub struct Concrete {
    pub op: Op,
    pub width: Width,
    pub condition: Condition,
    /// Whether a vector instruction takes its AVX form.
    pub vex: bool,
    pub reg: Register,
    pub vvvv: Register,
    /// `Register::NONE` if the operand is in memory.
    pub rm: Register,
    pub memory: Memory,
    pub immediate: i64,
    /// Added to the memory operand, or if the row has none that is in use, to the immediate.
    pub symbol: Option<Symbol>,
    pub reach: Reach,
}

#[derive(Clone, Copy, Debug)]
pub struct Memory {
    pub base: Register,
    pub index: Register,
    pub scale_log2: u8,
    pub offset: i32,
}

impl Memory {
    pub fn at(base: Register, offset: i32) -> Memory {
        Memory { base, index: Register::NONE, scale_log2: 0, offset }
    }
}

impl Concrete {
    #[inline]
    pub fn new(op: Op, width: Width) -> Concrete {
        Concrete {
            op,
            width,
            condition: Condition::Overflow,
            vex: false,
            reg: Register::NONE,
            vvvv: Register::NONE,
            rm: Register::NONE,
            memory: Memory::at(Register::NONE, 0),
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
    pub fn uses_vex(&self) -> bool {
        let traits = self.op.row().traits;
        traits.contains(Traits::VECTOR) && (self.vex || traits.contains(Traits::AVX_ONLY))
    }
}
