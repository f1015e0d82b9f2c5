//! Operands: one word that names a result, a block, a global or a constant, or is itself a small integer.

use std::fmt;
use std::hint::select_unpredictable;

use crate::Type;

macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

index_type!(
    /// An instruction of a function, and its result. The arguments come first.
    InstructionId
);
index_type!(
    /// A basic block of a function. The entry is block 0.
    Block
);
index_type!(
    /// A function, variable, alias or ifunc of a module.
    GlobalId
);

/// A tag in the low three bits and an index above them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Local(InstructionId),
    /// Sign-extended, so `i1 true` is -1. An integer constant that can take this form always does.
    SmallInt(Type, i32),
    Global(GlobalId),
    Block(Block),
    /// An index into the module's constants.
    ModuleConstant(u32),
    /// An index into the constants of the function or metadata node that holds the value.
    LocalConstant(u32),
    /// An index into the function's metadata operands.
    Metadata(u32),
}

const TAG_BITS: u32 = 3;
const TAG_MASK: u32 = (1 << TAG_BITS) - 1;
const LOCAL: u32 = 0;
const SMALL_INT: u32 = 1;
const GLOBAL: u32 = 2;
const BLOCK: u32 = 3;
const MODULE_CONSTANT: u32 = 4;
const LOCAL_CONSTANT: u32 = 5;
const METADATA: u32 = 6;

/// A small integer keeps the logarithm of its width in three more bits.
const SMALL_INT_SHIFT: u32 = TAG_BITS + 3;

impl Value {
    pub const FALSE: Value = Value(SMALL_INT);
    pub const TRUE: Value = Value(u32::MAX << SMALL_INT_SHIFT | SMALL_INT);

    #[inline]
    pub fn module_constant(index: u32) -> Value {
        Value(index << TAG_BITS | MODULE_CONSTANT)
    }

    #[inline]
    pub fn local_constant(index: u32) -> Value {
        Value(index << TAG_BITS | LOCAL_CONSTANT)
    }

    #[inline]
    pub fn metadata(index: u32) -> Value {
        Value(index << TAG_BITS | METADATA)
    }

    /// `value`, cut to the width of `ty`, if that is a power of two up to 128 and the result fits in 26 bits.
    #[inline]
    pub fn small_int(ty: Type, value: i64) -> Option<Value> {
        let bits = ty.bits();
        if !ty.is_int() || !bits.is_power_of_two() || bits > 128 {
            return None;
        }
        let unused = 64u32.saturating_sub(bits);
        let value = value << unused >> unused;
        let packed = (value as i32) << SMALL_INT_SHIFT;
        (i64::from(packed >> SMALL_INT_SHIFT) == value)
            .then_some(Value(packed as u32 | bits.trailing_zeros() << TAG_BITS | SMALL_INT))
    }

    #[inline]
    pub fn kind(self) -> ValueKind {
        let index = self.0 >> TAG_BITS;
        match self.0 & TAG_MASK {
            LOCAL => ValueKind::Local(InstructionId(index)),
            SMALL_INT => ValueKind::SmallInt(Type::int(1 << (index & 7)), self.0 as i32 >> SMALL_INT_SHIFT),
            GLOBAL => ValueKind::Global(GlobalId(index)),
            BLOCK => ValueKind::Block(Block(index)),
            MODULE_CONSTANT => ValueKind::ModuleConstant(index),
            LOCAL_CONSTANT => ValueKind::LocalConstant(index),
            _ => ValueKind::Metadata(index),
        }
    }

    #[inline]
    fn tagged(self, tag: u32) -> Option<u32> {
        (self.0 & TAG_MASK == tag).then_some(self.0 >> TAG_BITS)
    }

    #[inline]
    pub fn as_local(self) -> Option<InstructionId> {
        self.tagged(LOCAL).map(InstructionId)
    }

    /// [`Self::as_local`] with no branch for the processor to guess: if not local, the first instruction and false.
    #[inline]
    pub fn local_or_first(self) -> (InstructionId, bool) {
        let is_local = self.0 & TAG_MASK == LOCAL;
        (InstructionId(select_unpredictable(is_local, self.0 >> TAG_BITS, 0)), is_local)
    }

    #[inline]
    pub fn as_small_int(self) -> Option<(Type, i32)> {
        self.tagged(SMALL_INT).map(|index| (Type::int(1 << (index & 7)), self.0 as i32 >> SMALL_INT_SHIFT))
    }

    /// Whether it is an index into the module's constants or the function's.
    #[inline]
    pub fn is_pooled(self) -> bool {
        matches!(self.0 & TAG_MASK, MODULE_CONSTANT | LOCAL_CONSTANT)
    }

    /// Whether it is pooled, or a small `i2`, `i4` or `i128`. One test of its low bits tells.
    #[inline]
    pub fn is_unusual_constant(self) -> bool {
        const EVERY_WIDTH: u64 = 0x0101_0101_0101_0101;
        const POOLED: u64 = EVERY_WIDTH << MODULE_CONSTANT | EVERY_WIDTH << LOCAL_CONSTANT;
        const fn small(bits: u32) -> u64 {
            1 << (bits.ilog2() << TAG_BITS | SMALL_INT)
        }
        (POOLED | small(2) | small(4) | small(128)) >> (self.0 % (1 << SMALL_INT_SHIFT)) & 1 != 0
    }

    #[inline]
    pub fn as_block(self) -> Option<Block> {
        self.tagged(BLOCK).map(Block)
    }

    #[inline]
    pub fn as_global(self) -> Option<GlobalId> {
        self.tagged(GLOBAL).map(GlobalId)
    }

    /// Globals count as constants.
    #[inline]
    pub fn is_constant(self) -> bool {
        matches!(self.0 & TAG_MASK, SMALL_INT | GLOBAL | MODULE_CONSTANT | LOCAL_CONSTANT)
    }
}

impl From<InstructionId> for Value {
    #[inline]
    fn from(id: InstructionId) -> Value {
        Value(id.0 << TAG_BITS | LOCAL)
    }
}

impl From<Block> for Value {
    #[inline]
    fn from(block: Block) -> Value {
        Value(block.0 << TAG_BITS | BLOCK)
    }
}

impl From<GlobalId> for Value {
    #[inline]
    fn from(global: GlobalId) -> Value {
        Value(global.0 << TAG_BITS | GLOBAL)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unusual_constants_are_pooled_or_of_an_odd_width() {
        for bits in (0..8).map(|log2| 1 << log2) {
            for number in [-1, 0, 1] {
                let small = Value::small_int(Type::int(bits), number).unwrap();
                assert_eq!(small.is_unusual_constant(), matches!(bits, 2 | 4 | 128), "i{bits} {number}");
            }
        }
        for index in 0..16 {
            assert!(Value::module_constant(index).is_unusual_constant());
            assert!(Value::local_constant(index).is_unusual_constant());
            let others =
                [InstructionId(index).into(), Block(index).into(), GlobalId(index).into(), Value::metadata(index)];
            assert!(!others.into_iter().any(Value::is_unusual_constant));
        }
    }
}
