//! The registers, and what calls do to them.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not, Range};

lowr_ir::keywords! {
    /// The last two are where values are spilled to: the lanes of a vector register, and the stack.
    Bank {
        Scalar = "s",
        Vector = "v",
        Accumulator = "a",
        Lane = "lane",
        Stack = "stack",
    }
}

impl Bank {
    /// Whether it holds one value for the whole wave.
    #[inline]
    pub fn is_uniform(self) -> bool {
        matches!(self, Bank::Scalar | Bank::Lane)
    }

    /// What the first of so many registers in one operand must be a multiple of.
    #[inline]
    pub fn alignment(self, count: u8) -> u8 {
        match (self, count) {
            (Bank::Lane | Bank::Stack, _) | (_, 1) => 1,
            (Bank::Scalar, 3..) => 4,
            _ => 2,
        }
    }
}

/// Consecutive ones. A scalar's number is its code as an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Registers {
    pub bank: Bank,
    pub first: u32,
    pub count: u8,
}

impl Registers {
    #[inline]
    pub fn numbers(self) -> Range<u32> {
        self.first..self.first + u32::from(self.count)
    }

    #[inline]
    pub fn overlaps(self, other: Registers) -> bool {
        self.bank == other.bank && self.first < other.numbers().end && other.first < self.numbers().end
    }

    pub fn nth(self, index: u32) -> Registers {
        Registers { first: self.first + index, count: 1, ..self }
    }
}

pub const fn scalars(first: u32, count: u8) -> Registers {
    Registers { bank: Bank::Scalar, first, count }
}

pub const fn vectors(first: u32, count: u8) -> Registers {
    Registers { bank: Bank::Vector, first, count }
}

pub const SCALAR_COUNT: u32 = 102;
pub const VECTOR_COUNT: u32 = 256;
pub const LANE_COUNT: u32 = 64;

pub const RETURN_ADDRESS: Registers = scalars(30, 2);
/// The stack grows upwards, and both of these count each lane's bytes.
pub const STACK: Registers = scalars(32, 1);
pub const FRAME: Registers = scalars(33, 1);
/// No argument or result is in these, and no caller expects them back.
pub const IN_PROLOGUE: Registers = scalars(40, 2);
/// Never allocated, for far branches and far slots.
pub const SPARE: Registers = scalars(94, 2);
pub const VCC: Registers = scalars(106, 2);
pub const M0: Registers = scalars(124, 1);
pub const EXEC: Registers = scalars(126, 2);
/// Where flat addresses reach the local data share, and each lane's stack.
pub const SHARED_BASE: Registers = scalars(235, 2);
pub const PRIVATE_BASE: Registers = scalars(237, 2);

pub const NAMED: [(&str, Registers); 10] = [
    ("vcc", VCC),
    ("vcc_lo", scalars(106, 1)),
    ("vcc_hi", scalars(107, 1)),
    ("m0", M0),
    ("exec", EXEC),
    ("exec_lo", scalars(126, 1)),
    ("exec_hi", scalars(127, 1)),
    ("src_shared_base", SHARED_BASE),
    ("src_private_base", PRIVATE_BASE),
    ("src_scc", scalars(253, 1)),
];

/// Of one bank.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Set([u128; 2]);

impl Set {
    pub const CAPACITY: u32 = 256;

    #[inline]
    pub fn of(numbers: Range<u32>) -> Set {
        let below = |end: u32| Set([0, 128].map(|from| !u128::MAX.checked_shl(end.saturating_sub(from)).unwrap_or(0)));
        below(numbers.end) & !below(numbers.start)
    }

    /// The multiples of 1, 2 or 4.
    #[inline]
    pub fn multiples(step: u8) -> Set {
        Set([u128::MAX / ((1 << step) - 1); 2])
    }

    /// Those that a call leaves as they are: from some register on, mostly every other run of eight.
    pub fn preserved(bank: Bank) -> Set {
        const STRIPES: u128 = u128::MAX / 0xffff * 0xff;
        match bank {
            Bank::Scalar => Set([STRIPES, 0]) & Set::of(32..SCALAR_COUNT) | Set::of(RETURN_ADDRESS.numbers()),
            Bank::Vector => Set([STRIPES << 8; 2]) & Set::of(40..VECTOR_COUNT),
            Bank::Accumulator => Set::of(32..VECTOR_COUNT),
            Bank::Lane | Bank::Stack => !Set::default(),
        }
    }

    #[inline]
    pub fn contains(self, number: u32) -> bool {
        number < Set::CAPACITY && self.0[number as usize / 128] >> (number % 128) & 1 != 0
    }

    #[inline]
    pub fn first(self) -> Option<u32> {
        let [low, high] = self.0;
        (low | high != 0).then(|| if low != 0 { low.trailing_zeros() } else { 128 + high.trailing_zeros() })
    }

    /// One more than the highest.
    pub fn end(self) -> u32 {
        let [low, high] = self.0;
        if high != 0 { 256 - high.leading_zeros() } else { 128 - low.leading_zeros() }
    }

    /// Each member less `distance`, which is under 128.
    #[inline]
    pub fn lowered(self, distance: u32) -> Set {
        let [low, high] = self.0;
        Set([low >> distance | high << 1 << (127 - distance), high >> distance])
    }

    pub fn iter(mut self) -> impl Iterator<Item = u32> {
        std::iter::from_fn(move || self.first().inspect(|&first| self = self & !Set::of(first..first + 1)))
    }
}

impl BitAnd for Set {
    type Output = Set;

    #[inline]
    fn bitand(self, other: Set) -> Set {
        Set([self.0[0] & other.0[0], self.0[1] & other.0[1]])
    }
}

impl BitOr for Set {
    type Output = Set;

    #[inline]
    fn bitor(self, other: Set) -> Set {
        Set([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }
}

impl BitOrAssign for Set {
    #[inline]
    fn bitor_assign(&mut self, other: Set) {
        *self = *self | other;
    }
}

impl Not for Set {
    type Output = Set;

    #[inline]
    fn not(self) -> Set {
        Set(self.0.map(Not::not))
    }
}
