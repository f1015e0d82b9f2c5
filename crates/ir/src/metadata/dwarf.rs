//! The numbers in debug info that code generation tells apart.

pub const ARRAY_TYPE: u64 = 0x01;
pub const ENUMERATION_TYPE: u64 = 0x04;
pub const MEMBER: u64 = 0x0d;
pub const POINTER_TYPE: u64 = 0x0f;
pub const REFERENCE_TYPE: u64 = 0x10;
pub const STRUCTURE_TYPE: u64 = 0x13;
pub const TYPEDEF: u64 = 0x16;
pub const UNION_TYPE: u64 = 0x17;
pub const INHERITANCE: u64 = 0x1c;
pub const CONST_TYPE: u64 = 0x26;
pub const VARIANT_PART: u64 = 0x33;
pub const VOLATILE_TYPE: u64 = 0x35;
pub const RESTRICT_TYPE: u64 = 0x37;
pub const RVALUE_REFERENCE_TYPE: u64 = 0x42;

// Encodings of basic types.
pub const BOOLEAN: u64 = 0x02;
pub const FLOAT: u64 = 0x04;
pub const SIGNED: u64 = 0x05;
pub const SIGNED_CHAR: u64 = 0x06;
pub const UNSIGNED: u64 = 0x07;
pub const UNSIGNED_CHAR: u64 = 0x08;
pub const UTF: u64 = 0x10;

// LLVM's flags of any node.
pub const FORWARD_DECLARATION: u64 = 1 << 2;
pub const STATIC_MEMBER: u64 = 1 << 12;
pub const BIT_FIELD: u64 = 1 << 19;

// LLVM's flags of a subprogram.
pub const LOCAL_TO_UNIT: u64 = 1 << 2;

// Languages.
pub const RUST: u64 = 0x1c;
