//! The largest inputs that lowr takes. Past one of these, an error names it.

/// How deeply types, constants and inline metadata may nest. Code that recurses on them relies on this.
pub const MAX_NESTING: u32 = 256;
/// The widest integer type, as in LLVM.
pub const MAX_INT_BITS: u32 = 1 << 23;
/// The most elements in a vector type.
pub const MAX_LANES: u32 = (1 << 15) - 1;
/// Where an element has 1,024 bits or more.
pub const MAX_WIDE_LANES: u32 = 1 << 9;
/// The widest integer, and the highest address space, in a vector's element.
pub const MAX_LANE_PAYLOAD: u32 = (1 << 15) - 1;
/// The highest address space, as in LLVM.
pub const MAX_ADDRESS_SPACE: u32 = (1 << 24) - 1;
/// The largest type in bytes, so that its size in bits fits a `u64`.
pub const MAX_TYPE_BYTES: u64 = 1 << 60;
/// The most instructions, blocks or constants in a function, and the most globals or constants in a module.
pub const MAX_ITEMS: u32 = 1 << 28;
/// The most operations in one constant expression, counting a shared one each time that it is used.
pub const MAX_EXPRESSION_TERMS: u32 = 1 << 16;
