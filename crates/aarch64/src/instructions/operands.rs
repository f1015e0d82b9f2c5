//! The kinds of operand that a row may list. The encoder, the printer and the parser each have one case for each.

use lowr_ir::{IntPredicate, keywords};

use super::names::Names;
use super::{Shape, Size};

/// The place of a register among an instruction's bits. A machine operand's `field` is one of these, or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// From bit 0: a result, or what is loaded or stored.
    D = 1,
    /// From bit 5: the first source, or the base of an address.
    N,
    /// From bit 10: a third source, or the second of a pair.
    A,
    /// From bit 16: the second source, or an index.
    M,
}

impl Field {
    #[inline]
    pub fn position(self) -> u32 {
        [0, 0, 5, 10, 16][self as usize]
    }
}

/// Which of a word's two numbers an operand is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Which {
    First,
    Second,
}

/// Where the number of a lane is encoded. It is the word's second number, but for `Source`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Index {
    /// Above the bit of [`Sizing::Mark`](super::Sizing::Mark).
    Marked,
    /// The first number, from bit 11 up.
    Source,
    /// In the bits H, L and M. Lanes of 16 bits leave room for only the low sixteen registers.
    Factor,
    /// Nowhere, as it is 1.
    Upper,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A general register, where 31 is zero.
    General(Field, Shape),
    /// Likewise, where 31 is the stack pointer.
    Stack(Field, Shape),
    /// The register of field N, which goes in field M too.
    Twice(Shape),
    /// An even general register, and the next.
    Couple(Field),
    /// `s0` or `v0.4s`.
    Simd(Field, Shape),
    /// `v0.s[1]`.
    Lane(Field, Shape, Index),
    /// So many consecutive registers, from that of the field: `{ v0.4s, v1.4s }`.
    List(Field, u8, Shape),
    /// `{ v0.s, v1.s }[1]`, from field D. It encodes the size too.
    LaneList(u8),

    /// A shift of the register before it by the second number, which may be left out.
    Shift {
        may_rotate: bool,
    },
    /// The register of field M, extended, and shifted by the second number.
    Extended,
    /// Twelve bits, shifted by twelve or not. A negative number turns an addition into a subtraction, or back.
    Term,
    /// A repeated run of ones, or its complement.
    Mask {
        is_inverted: bool,
    },
    /// Sixteen bits, and the second number as their shift.
    Half,
    /// Any number that one instruction can make. It supplies the opcode.
    Constant,
    /// From a bit up, with so many bits.
    Unsigned(Which, u8, u8),
    /// The number of one of a general register's bits, from a bit up.
    Position(Which, u8),
    /// The count of a shift that is encoded as a move of a bit field.
    ShiftLeft,
    ShiftRight,
    /// A bit field's lowest bit and its width: in the source, or in the result.
    Extracted,
    Inserted,
    /// The number of the bit that a branch tests, which is the second. It supplies the size.
    Tested,
    Condition,
    /// A condition whose opposite is encoded.
    Opposite,
    /// A float, as its eight bits.
    Float,
    FloatZero,
    /// How many bits of a fixed-point number lie after its point.
    Fraction,
    /// The count by which lanes are shifted. It supplies their size.
    LaneShiftLeft,
    LaneShiftRight,
    /// `#0`.
    Zero,
    /// The bits in a lane, as the count of a shift.
    LaneWidth,
    /// `v0.4b[1]`, in field M.
    FourBytes,
    /// A byte for each lane, shifted by the second number: with zeros, or with ones.
    ShiftedByte,
    FilledByte,
    /// 64 bits, whose bytes are each all ones or all zeros.
    ByteMask,
    /// A float for each lane, as its eight bits.
    LaneFloat,
    /// A number that has a name, or may have.
    Named(Names),

    /// A symbol, or a distance, in a field of so many bits that counts instructions.
    Target(u8),
    /// Likewise in bytes, and in pages.
    Near,
    Page,
    /// A base with an offset, an index, or a step before or after.
    Address,
    /// A base with an offset of nine bits.
    Unscaled,
    /// A base with an offset, or a step if `may_step`.
    PairAddress {
        may_step: bool,
    },
    /// A base alone.
    Base,
    /// A base that may step afterwards: by the register of field M, or by so many operands of a shape.
    Stepping(u8, Shape),
}

/// The table's names for the common operands.
pub mod usual {
    use super::Field::*;
    use super::Kind::{self, *};
    use super::Shape::*;
    use super::Size;

    pub const RD: Kind = General(D, Same);
    pub const RN: Kind = General(N, Same);
    pub const RM: Kind = General(M, Same);
    pub const RA: Kind = General(A, Same);
    pub const SPD: Kind = Stack(D, Same);
    pub const SPN: Kind = Stack(N, Same);
    pub const WD: Kind = General(D, Is(Size::W));
    pub const WN: Kind = General(N, Is(Size::W));
    pub const WM: Kind = General(M, Is(Size::W));
    pub const XD: Kind = General(D, Is(Size::X));
    pub const XN: Kind = General(N, Is(Size::X));
    pub const XA: Kind = General(A, Is(Size::X));
    pub const FD: Kind = Simd(D, Same);
    pub const FN: Kind = Simd(N, Same);
    pub const FM: Kind = Simd(M, Same);
    pub const FA: Kind = Simd(A, Same);
    pub const WIDE_D: Kind = Simd(D, Widened);
    pub const WIDE_N: Kind = Simd(N, Widened);
    pub const WIDE_M: Kind = Simd(M, Widened);
    pub const LANE_D: Kind = Simd(D, Element);
    pub const BYTES_N: Kind = Simd(N, Bytes);
    pub const BYTES_M: Kind = Simd(M, Bytes);
    pub const Q_D: Kind = Simd(D, Is(Size::Q));
    pub const Q_N: Kind = Simd(N, Is(Size::Q));
    pub const S_N: Kind = Simd(N, Is(Size::S));
    pub const FACTOR: Kind = Lane(M, Same, super::Index::Factor);
    pub const SHIFT: Kind = Shift { may_rotate: false };
    pub const ROTATION: Kind = Shift { may_rotate: true };
    pub const MASK: Kind = Mask { is_inverted: false };
    pub const PAIR: Kind = PairAddress { may_step: true };
    /// What the flags become if a conditional comparison is not made.
    pub const FLAGS: Kind = Unsigned(super::Which::Second, 0, 4);
}

keywords! {
    /// In the order of their codes.
    Condition {
        Equal = "eq",
        NotEqual = "ne",
        HigherOrSame = "hs",
        Lower = "lo",
        Minus = "mi",
        Plus = "pl",
        Overflow = "vs",
        NoOverflow = "vc",
        Higher = "hi",
        LowerOrSame = "ls",
        GreaterOrEqual = "ge",
        Less = "lt",
        Greater = "gt",
        LessOrEqual = "le",
        Always = "al",
        AlsoAlways = "nv",
    }
}

impl Condition {
    #[inline]
    pub fn from_code(code: u8) -> Condition {
        Condition::ALL[usize::from(code & 15)]
    }

    #[inline]
    pub fn negated(self) -> Condition {
        Condition::from_code(self as u8 ^ 1)
    }

    pub fn of(predicate: IntPredicate) -> Condition {
        match predicate {
            IntPredicate::Eq => Condition::Equal,
            IntPredicate::Ne => Condition::NotEqual,
            IntPredicate::Ugt => Condition::Higher,
            IntPredicate::Uge => Condition::HigherOrSame,
            IntPredicate::Ult => Condition::Lower,
            IntPredicate::Ule => Condition::LowerOrSame,
            IntPredicate::Sgt => Condition::Greater,
            IntPredicate::Sge => Condition::GreaterOrEqual,
            IntPredicate::Slt => Condition::Less,
            IntPredicate::Sle => Condition::LessOrEqual,
        }
    }

    /// Values of N, Z, C and V under which it holds.
    pub fn flags(self) -> u8 {
        [4, 0, 2, 0, 8, 0, 1, 0, 2, 0, 0, 8, 0, 4, 0, 0][self as usize]
    }
}

keywords! {
    /// What is done to a register operand, to a base, or to the order of accesses. A machine instruction keeps it in
    /// its `condition`, as none has both.
    Modifier {
        Lsl = "lsl",
        Lsr = "lsr",
        Asr = "asr",
        Ror = "ror",
        Uxtb = "uxtb",
        Uxth = "uxth",
        Uxtw = "uxtw",
        Uxtx = "uxtx",
        Sxtb = "sxtb",
        Sxth = "sxth",
        Sxtw = "sxtw",
        Sxtx = "sxtx",
        Before = "before",
        After = "after",
        Acquire = "a",
        Release = "l",
        AcquireRelease = "al",
    }
}

impl Modifier {
    /// A shift by nothing, a plain offset, or no ordering.
    pub const NONE: Modifier = Modifier::Lsl;

    #[inline]
    pub fn from_code(code: u8) -> Modifier {
        Modifier::ALL[usize::from(code & !super::EXACT)]
    }

    pub fn extension(from: Size, signed: bool) -> Modifier {
        Modifier::ALL[usize::from(Modifier::Uxtb as u8 + 4 * u8::from(signed) + from.lane_log2())]
    }

    /// The three bits of an extension.
    #[inline]
    pub fn extension_code(self) -> Option<u32> {
        (self as u32).checked_sub(Modifier::Uxtb as u32).filter(|&code| code < 8)
    }

    /// Of the register that an extension takes.
    pub fn source(self) -> Size {
        if matches!(self, Modifier::Uxtx | Modifier::Sxtx) { Size::X } else { Size::W }
    }

    pub fn ordering(acquires: bool, releases: bool) -> Modifier {
        [[Modifier::NONE, Modifier::Release], [Modifier::Acquire, Modifier::AcquireRelease]][usize::from(acquires)]
            [usize::from(releases)]
    }

    pub fn acquires(self) -> bool {
        matches!(self, Modifier::Acquire | Modifier::AcquireRelease)
    }

    pub fn releases(self) -> bool {
        matches!(self, Modifier::Release | Modifier::AcquireRelease)
    }
}

keywords! {
    /// The part of a symbol's address that an instruction takes, as assembly names it between colons.
    Reach {
        Plain = "",
        Low = "lo12",
        Got = "got",
        GotLow = "got_lo12",
        Bits0 = "abs_g0_nc",
        Bits16 = "abs_g1_nc",
        Bits32 = "abs_g2_nc",
        Bits48 = "abs_g3",
        Top0 = "abs_g0",
        Top16 = "abs_g1",
        Top32 = "abs_g2",
        ThreadHigh = "tprel_hi12",
        ThreadLow = "tprel_lo12_nc",
        ThreadWhole = "tprel_lo12",
        ThreadGot = "gottprel",
        ThreadGotLow = "gottprel_lo12",
        Descriptor = "tlsdesc",
        DescriptorLow = "tlsdesc_lo12",
    }
}

impl Reach {
    pub fn is_thread_local(self) -> bool {
        self as u8 >= Reach::ThreadHigh as u8
    }
}
