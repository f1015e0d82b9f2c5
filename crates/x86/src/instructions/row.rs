//! The form of a row of the instruction table. Operands have the names that the manuals' opcode maps give them.

#![allow(non_upper_case_globals)]

use super::Width;

#[derive(Clone, Copy)]
pub struct Row {
    /// In AT&T syntax, without condition and suffix.
    pub mnemonic: &'static str,
    /// `0x66`, `0xf2`, `0xf3` or 0.
    pub prefix: u8,
    /// 0 for the one-byte opcodes, then `0f`, `0f 38` and `0f 3a`.
    pub map: u8,
    /// Of the wider forms, where there is a byte form too.
    pub opcode: u8,
    /// What the ModRM byte holds in place of a register; with [`Traits::FIXED_MODRM`], the whole byte.
    pub digit: u8,
    /// Destination first.
    pub operands: &'static [Spec],
    /// Which of those are in the ModRM byte, or in the opcode as if they were its `reg`.
    pub reg: Option<Spec>,
    pub rm: Option<Spec>,
    pub immediate: Option<ImmediateSize>,
    pub traits: Traits,
}

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub struct Traits: u32 {
        /// The widths that it comes in.
        const B = 1 << Width::Byte as u32;
        const W = 1 << Width::Word as u32;
        const D = 1 << Width::Dword as u32;
        const Q = 1 << Width::Qword as u32;
        const X = 1 << Width::Xmm as u32;
        const Y = 1 << Width::Ymm as u32;
        const Z = 1 << Width::Zmm as u32;
        const DQ = Traits::D.bits() | Traits::Q.bits();
        const WDQ = Traits::W.bits() | Traits::DQ.bits();
        const BWDQ = Traits::B.bits() | Traits::WDQ.bits();
        const XY = Traits::X.bits() | Traits::Y.bits();
        /// The mnemonic takes a letter for the width.
        const SUFFIX = 1 << 7;
        /// The condition is added to the opcode, and its name to the mnemonic.
        const CONDITIONAL = 1 << 8;
        const READS_FLAGS = 1 << 9;
        const WRITES_FLAGS = 1 << 10;
        /// It is 64 bits wide without being told.
        const NO_REX_W = 1 << 11;
        const LOCKED = 1 << 12;
        /// The opcode plus 2 takes a sign-extended byte as its immediate.
        const SHORT_IMMEDIATE = 1 << 13;
        /// There is a shorter opcode for when the register is `rax`.
        const ACCUMULATOR = 1 << 14;
        /// There is a shorter opcode for when the immediate is 1.
        const BY_ONE = 1 << 15;
        const FIXED_MODRM = 1 << 16;
        /// It jumps to its operand.
        const INDIRECT = 1 << 17;
        /// It has an AVX form, whose operand that is both read and written becomes two.
        const VECTOR = 1 << 18;
        const AVX_ONLY = 1 << 19;
        /// It keeps the upper part of its result's register, which its AVX form names as a further source.
        const MERGES = 1 << 20;
        /// It sets the W bit whatever its width.
        const W1 = 1 << 21;
        /// With registers as operands, it does nothing but compute its result.
        const PURE = 1 << 22;
        const COMMUTES = 1 << 23;
        /// In memory, its vector operand is only the lowest lane.
        const LOW_LANE = 1 << 24;
        /// It reads and writes one register even in its AVX form, whose `vvvv` field is a further source.
        const ACCUMULATES = 1 << 25;
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    Modify,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Reg,
    /// The low bits of the opcode.
    Opcode,
    Rm,
    MemoryOnly,
    RegisterOnly,
    Immediate(ImmediateSize),
    /// No field: this is how it is written.
    Implied(&'static str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ImmediateSize {
    Byte,
    /// As wide as the instruction, but at most 32 bits.
    UpTo32,
    Full,
    /// The 32-bit distance to a symbol.
    Distance,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bank {
    General,
    Vector,
}

#[derive(Clone, Copy)]
pub struct Spec {
    pub place: Place,
    pub bank: Bank,
    /// `None` follows the instruction.
    pub width: Option<Width>,
    pub access: Access,
}

const fn spec(place: Place, bank: Bank, width: Option<Width>) -> Spec {
    Spec { place, bank, width, access: Access::Read }
}

pub const Gv: Spec = spec(Place::Reg, Bank::General, None);
pub const Gd: Spec = spec(Place::Reg, Bank::General, Some(Width::Dword));
pub const Zv: Spec = spec(Place::Opcode, Bank::General, None);
pub const Ev: Spec = spec(Place::Rm, Bank::General, None);
pub const Eb: Spec = spec(Place::Rm, Bank::General, Some(Width::Byte));
pub const Ew: Spec = spec(Place::Rm, Bank::General, Some(Width::Word));
pub const Ed: Spec = spec(Place::Rm, Bank::General, Some(Width::Dword));
pub const M: Spec = spec(Place::MemoryOnly, Bank::General, None);
pub const V: Spec = spec(Place::Reg, Bank::Vector, None);
pub const W: Spec = spec(Place::Rm, Bank::Vector, None);
pub const Wx: Spec = spec(Place::Rm, Bank::Vector, Some(Width::Xmm));
pub const Wy: Spec = spec(Place::Rm, Bank::Vector, Some(Width::Ymm));
pub const U: Spec = spec(Place::RegisterOnly, Bank::Vector, None);
pub const Ib: Spec = spec(Place::Immediate(ImmediateSize::Byte), Bank::General, None);
pub const Iz: Spec = spec(Place::Immediate(ImmediateSize::UpTo32), Bank::General, None);
pub const Iv: Spec = spec(Place::Immediate(ImmediateSize::Full), Bank::General, None);
pub const Jz: Spec = spec(Place::Immediate(ImmediateSize::Distance), Bank::General, None);
pub const CL: Spec = spec(Place::Implied("%cl"), Bank::General, None);
pub const ST0: Spec = spec(Place::Implied("%st(0)"), Bank::General, None);
pub const ST1: Spec = spec(Place::Implied("%st(1)"), Bank::General, None);

/// Written.
pub const fn w(spec: Spec) -> Spec {
    Spec { access: Access::Write, ..spec }
}

/// Read and written.
pub const fn rw(spec: Spec) -> Spec {
    Spec { access: Access::Modify, ..spec }
}

impl Row {
    /// `bytes` are the mandatory prefix, the escapes and the opcode, as one number.
    pub const fn new(mnemonic: &'static str, bytes: u32, digit: u8, operands: &'static [Spec], traits: Traits) -> Row {
        let (map, prefix) = match bytes.to_be_bytes() {
            [prefix, 0x0f, 0x38, _] => (2, prefix),
            [prefix, 0x0f, 0x3a, _] => (3, prefix),
            [0, prefix, 0x0f, _] => (1, prefix),
            [0, 0, prefix, _] => (0, prefix),
            _ => panic!("not an opcode"),
        };
        let mut row = Row {
            mnemonic,
            prefix,
            map,
            opcode: bytes as u8,
            digit,
            operands,
            reg: None,
            rm: None,
            immediate: None,
            traits,
        };
        let mut rest = operands;
        while let [operand, more @ ..] = rest {
            match operand.place {
                Place::Reg | Place::Opcode => row.reg = Some(*operand),
                Place::Rm | Place::MemoryOnly | Place::RegisterOnly => row.rm = Some(*operand),
                Place::Immediate(size) => row.immediate = Some(size),
                Place::Implied(_) => {}
            }
            rest = more;
        }
        row
    }
}

impl Spec {
    /// That of the operand's register, in an instruction of the given width.
    #[inline]
    pub fn register_width(self, width: Width) -> Width {
        match self.bank {
            Bank::General => self.width.unwrap_or(width),
            Bank::Vector => self.width.unwrap_or(width).max(Width::Xmm),
        }
    }
}
