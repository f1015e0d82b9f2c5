//! The size of an instruction's operands: a scalar's, or a vector's arrangement.

use lowr_ir::Type;

/// The logarithm of a lane's bytes, with a bit each for vectors of 64 and of 128 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size(pub u8);

const SHORT: u8 = 8;
const LONG: u8 = 16;

impl Size {
    pub const B: Size = Size(0);
    pub const H: Size = Size(1);
    pub const S: Size = Size(2);
    pub const D: Size = Size(3);
    pub const Q: Size = Size(4);
    /// The names that `S` and `D` have in general registers.
    pub const W: Size = Size::S;
    pub const X: Size = Size::D;
    pub const V16B: Size = Size::B.vector(true);

    /// A vector of 128 bits, or else of 64, whose lanes are as this one's.
    pub const fn vector(self, is_long: bool) -> Size {
        Size(self.lane_log2() | if is_long { LONG } else { SHORT })
    }

    /// Of a type that one register holds. An `i1` is a byte.
    #[inline]
    pub fn of(ty: Type) -> Size {
        match ty {
            Type::PTR | Type::I64 => Size::X,
            Type::I32 => Size::W,
            _ => Size::of_rare(ty),
        }
    }

    fn of_rare(ty: Type) -> Size {
        let lane = if ty.scalar().is_ptr() { Size::X } else { Size::of_bytes(ty.bits().div_ceil(8).into()) };
        if ty.is_vector() { lane.vector(lane.bits() * ty.lanes() > 64) } else { lane }
    }

    /// That at which an integer or a pointer is computed.
    #[inline]
    pub fn whole(ty: Type) -> Size {
        if matches!(ty, Type::I32 | Type::I16 | Type::I8 | Type::I1) { Size::W } else { Size::X }
    }

    /// Of a scalar: that of the smallest register operand that holds it.
    pub fn at_least_word(self) -> Size {
        Size(self.0.max(Size::W.0))
    }

    #[inline]
    pub fn of_bytes(bytes: u64) -> Size {
        Size(bytes.trailing_zeros() as u8)
    }

    #[inline]
    pub const fn lane_log2(self) -> u8 {
        self.0 & 7
    }

    pub const fn lane(self) -> Size {
        Size(self.lane_log2())
    }

    /// Of one lane.
    #[inline]
    pub const fn bits(self) -> u32 {
        8 << self.lane_log2()
    }

    /// The scalar that is as large as all the lanes together.
    #[inline]
    pub const fn entire(self) -> Size {
        match self.0 & !7 {
            SHORT => Size::D,
            LONG => Size::Q,
            _ => self,
        }
    }

    pub const fn lanes(self) -> u32 {
        self.entire().bits() / self.bits()
    }

    #[inline]
    pub const fn is_vector(self) -> bool {
        self.0 >= SHORT
    }

    #[inline]
    pub const fn is_long(self) -> bool {
        self.0 >= LONG
    }

    pub fn letter(self) -> char {
        b"bhsdq"[usize::from(self.lane_log2())].into()
    }
}

/// The sizes that a row of the table stands for.
#[derive(Clone, Copy)]
pub struct Sizes(pub u32);

impl Sizes {
    #[inline]
    pub fn contains(self, size: Size) -> bool {
        self.0 >> size.0 & 1 != 0
    }

    pub fn has_vectors(self) -> bool {
        self.0 >> SHORT != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Size> {
        (0..32).map(Size).filter(move |&size| self.contains(size))
    }
}

/// The table's names for sets of sizes. A row that has no choice of size says `X`.
pub mod sets {
    use super::{LONG, SHORT};

    pub const B: u32 = 1;
    pub const H: u32 = 2;
    pub const S: u32 = 4;
    pub const D: u32 = 8;
    pub const Q: u32 = 16;
    pub const W: u32 = S;
    pub const X: u32 = D;
    pub const WX: u32 = W | X;
    pub const BHSD: u32 = B | H | S | D;
    pub const HSD: u32 = H | S | D;

    /// Vectors of either length with such lanes, but for `1d`.
    pub const VB: u32 = B << SHORT | B << LONG;
    pub const VH: u32 = VB << 1;
    pub const VS: u32 = VB << 2;
    pub const VD: u32 = D << LONG;
    pub const V4S: u32 = S << LONG;
    pub const V1D: u32 = D << SHORT;
    pub const V2S: u32 = S << SHORT;
    pub const V8B: u32 = B << SHORT;
    pub const V16B: u32 = B << LONG;
    pub const VHS: u32 = VH | VS;
    pub const VHSD: u32 = VHS | VD;
    pub const VBHS: u32 = VB | VH | VS;
    pub const VBHSD: u32 = VBHS | VD;
}

/// Where an instruction's size goes among its bits. Whatever this says, bit 30 is set for a vector of 128 bits, and a
/// scalar in a row that also has vectors sets bits 28 and 30.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sizing {
    /// Nowhere, unless some operand tells it.
    Fixed,
    /// Bit 31 for 64 bits.
    Wide,
    /// Bits 31 and 22.
    Bitfield,
    /// The logarithm from bit 30 up, or bit 23 for 128 bits.
    Access,
    /// From bit 30 up, counting from 32 bits.
    Pair,
    /// The type of a scalar float, from bit 22 up.
    Float,
    /// The logarithm of a lane's bytes, from this bit up.
    Lane(u8),
    /// One bit, as far above this one as that logarithm says.
    Mark(u8),
    /// Bit 22 for lanes of doubles. These four differ in the bits that they flip for halves.
    Floats,
    FloatsUnary,
    FloatsByLane,
    FloatsAcross,
}

impl Sizing {
    #[inline]
    pub fn bits(self, size: Size) -> u32 {
        let lane = u32::from(size.lane_log2());
        match self {
            Sizing::Fixed => 0,
            Sizing::Wide => (lane & 1) << 31,
            Sizing::Bitfield => (lane & 1) * (1 << 31 | 1 << 22),
            Sizing::Access => lane << 30 | (lane & 4) << 21,
            Sizing::Pair => (lane - 2) << 30,
            Sizing::Float => (lane ^ 2) << 22,
            Sizing::Lane(at) => lane << at,
            Sizing::Mark(at) => 1 << at << lane,
            _ if size.lane() != Size::H => (lane & 1) << 22,
            Sizing::Floats => 0x0060_c000,
            Sizing::FloatsUnary => 0x0058_0000,
            Sizing::FloatsByLane => 0x0080_0000,
            Sizing::FloatsAcross => 0x2000_0000,
        }
    }

    pub fn is_for_floats(self) -> bool {
        use Sizing::*;
        matches!(self, Float | Floats | FloatsUnary | FloatsByLane | FloatsAcross)
    }
}

/// How an operand's size follows from its instruction's. A general register has 32 bits for any smaller lane.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Same,
    Is(Size),
    /// One lane, as a scalar.
    Element,
    /// Lanes twice as wide, in 128 bits if it is a vector.
    Widened,
    /// One such lane, as a scalar.
    WidenedElement,
    /// Half as many lanes, twice as wide.
    Paired,
    /// As many bits, in bytes.
    Bytes,
}

impl Shape {
    #[inline]
    pub fn at(self, size: Size) -> Size {
        match self {
            Shape::Same => size,
            Shape::Is(fixed) => fixed,
            Shape::Element => size.lane(),
            Shape::Widened if size.is_vector() => Size(size.0 + 1).vector(true),
            Shape::Widened | Shape::WidenedElement => Size(size.lane_log2() + 1),
            Shape::Paired => Size(size.0 + 1),
            Shape::Bytes => Size::B.vector(size.is_long()),
        }
    }
}
