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

// LLVM's own operations in expressions.
pub const FRAGMENT: u64 = 0x1000;
pub const CONVERT: u64 = 0x1001;
pub const TAG_OFFSET: u64 = 0x1002;
pub const ARGUMENT: u64 = 0x1005;
pub const EXTRACT_SIGNED: u64 = 0x1006;
pub const EXTRACT_UNSIGNED: u64 = 0x1007;

// LLVM's flags of any node.
pub const ACCESS: u64 = 3;
pub const FORWARD_DECLARATION: u64 = 1 << 2;
pub const VIRTUAL: u64 = 1 << 5;
pub const ARTIFICIAL: u64 = 1 << 6;
pub const EXPLICIT: u64 = 1 << 7;
pub const PROTOTYPED: u64 = 1 << 8;
pub const VECTOR: u64 = 1 << 11;
pub const STATIC_MEMBER: u64 = 1 << 12;
pub const LVALUE_REFERENCE: u64 = 1 << 13;
pub const RVALUE_REFERENCE: u64 = 1 << 14;
pub const EXPORTS_SYMBOLS: u64 = 1 << 15;
pub const BIT_FIELD: u64 = 1 << 19;
pub const NO_RETURN: u64 = 1 << 20;
pub const PASS_BY_VALUE: u64 = 1 << 22;
pub const PASS_BY_REFERENCE: u64 = 1 << 23;
pub const ENUM_CLASS: u64 = 1 << 24;

// LLVM's flags of a subprogram.
pub const VIRTUALITY: u64 = 3;
pub const LOCAL_TO_UNIT: u64 = 1 << 2;
pub const DEFINITION: u64 = 1 << 3;
pub const OPTIMISED: u64 = 1 << 4;
pub const MAIN_SUBPROGRAM: u64 = 1 << 8;
pub const DELETED: u64 = 1 << 9;

// Languages.
pub const RUST: u64 = 0x1c;
