//! Virtual and physical registers, and how a target describes its own.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub, SubAssign};

use lowr_ir::{Align, Layout};

/// A value that takes several registers has consecutive ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Virtual(pub u32);

impl Virtual {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub fn nth(self, part: usize) -> Virtual {
        Virtual(self.0 + part as u32)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Register(pub u8);

impl Register {
    pub const NONE: Register = Register(u8::MAX);

    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }

    #[inline]
    pub fn get(self) -> Option<Register> {
        (self != Register::NONE).then_some(self)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterSet(pub u64);

impl RegisterSet {
    pub const EMPTY: RegisterSet = RegisterSet(0);
    pub const CAPACITY: usize = 64;

    pub const fn of(mut registers: &[Register]) -> RegisterSet {
        let mut bits = 0;
        while let [first, rest @ ..] = registers {
            bits |= 1 << first.0;
            registers = rest;
        }
        RegisterSet(bits)
    }

    #[inline]
    pub fn contains(self, register: Register) -> bool {
        self.0 >> register.0 & 1 != 0
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn first(self) -> Option<Register> {
        (!self.is_empty()).then(|| Register(self.0.trailing_zeros() as u8))
    }

    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    /// Lowest first.
    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = Register> {
        std::iter::from_fn(move || self.first().inspect(|&first| self -= first))
    }
}

impl From<Register> for RegisterSet {
    #[inline]
    fn from(register: Register) -> RegisterSet {
        RegisterSet(1 << register.0)
    }
}

impl BitAnd for RegisterSet {
    type Output = RegisterSet;

    #[inline]
    fn bitand(self, other: RegisterSet) -> RegisterSet {
        RegisterSet(self.0 & other.0)
    }
}

impl<T: Into<RegisterSet>> BitOr<T> for RegisterSet {
    type Output = RegisterSet;

    #[inline]
    fn bitor(self, other: T) -> RegisterSet {
        RegisterSet(self.0 | other.into().0)
    }
}

impl<T: Into<RegisterSet>> Sub<T> for RegisterSet {
    type Output = RegisterSet;

    #[inline]
    fn sub(self, other: T) -> RegisterSet {
        RegisterSet(self.0 & !other.into().0)
    }
}

impl<T: Into<RegisterSet>> BitOrAssign<T> for RegisterSet {
    #[inline]
    fn bitor_assign(&mut self, other: T) {
        *self = *self | other;
    }
}

impl<T: Into<RegisterSet>> SubAssign<T> for RegisterSet {
    #[inline]
    fn sub_assign(&mut self, other: T) {
        *self = *self - other;
    }
}

/// An index into [`RegisterFile::classes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Class(pub u8);

/// Where values of some kind may live. Classes of different sizes may share their registers.
pub struct ClassInfo {
    pub name: &'static str,
    pub registers: RegisterSet,
    pub spill: Layout,
}

impl ClassInfo {
    pub const fn new(name: &'static str, registers: RegisterSet, size: u64, align: u64) -> ClassInfo {
        ClassInfo { name, registers, spill: Layout { size, align: Align::new(align) } }
    }
}

pub struct RegisterFile {
    pub classes: &'static [ClassInfo],
    /// By register.
    pub names: &'static [&'static str],
    /// Those that cost a save and a restore on their first use.
    pub callee_saved: RegisterSet,
    /// Those that a value gets first when nothing asks for another, which leaves the rest to arguments and results.
    pub spare: RegisterSet,
}

impl RegisterFile {
    #[inline]
    pub fn class(&self, class: Class) -> &ClassInfo {
        &self.classes[usize::from(class.0)]
    }
}
