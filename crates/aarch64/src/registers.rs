//! The registers: 31 general ones and the stack pointer, then 32 for floats and vectors.

use lowr_codegen::machine::{Class, ClassInfo, Register, RegisterFile, RegisterSet};

pub const fn x(number: u8) -> Register {
    Register(number)
}

pub const fn v(number: u8) -> Register {
    Register(32 + number)
}

/// From `first` to `last`.
pub const fn run(first: Register, last: Register) -> RegisterSet {
    RegisterSet(u64::MAX >> (63 - last.0) & u64::MAX << first.0)
}

/// Never allocated, so that what one machine instruction is expanded to may use it.
pub const SCRATCH: Register = x(16);
/// Reaches the slots of a frame that is both realigned and dynamic.
pub const BASE: Register = x(19);
pub const FP: Register = x(29);
pub const LR: Register = x(30);
/// In most fields its number means zero instead.
pub const SP: Register = x(31);

pub const GENERAL: RegisterSet = RegisterSet(run(x(0), FP).0 & !(1 << SCRATCH.0));
pub const SIMD: RegisterSet = run(v(0), v(31));
/// A call preserves their low 64 bits alone.
pub const HALF_SAVED: RegisterSet = run(v(8), v(15));
pub const CALLEE_SAVED: RegisterSet = RegisterSet(run(x(19), FP).0 | HALF_SAVED.0);
pub const CALLER_SAVED: RegisterSet = RegisterSet((GENERAL.0 | SIMD.0) & !CALLEE_SAVED.0);

pub const GENERAL_32: Class = Class(0);
pub const GENERAL_64: Class = Class(1);
pub const SIMD_32: Class = Class(2);
pub const SIMD_64: Class = Class(3);
/// A function that has any of these keeps nothing in [`HALF_SAVED`] across a call.
pub const SIMD_128: Class = Class(4);
/// 128 bits on their way to memory, which never live across a call.
pub const PASSING_128: Class = Class(5);

pub const FILE: RegisterFile = RegisterFile {
    classes: &[
        ClassInfo::new("w", GENERAL, 4, 4),
        ClassInfo::new("x", GENERAL, 8, 8),
        ClassInfo::new("s", SIMD, 4, 4),
        ClassInfo::new("d", SIMD, 8, 8),
        ClassInfo::new("q", SIMD, 16, 16),
        ClassInfo::new("q", SIMD, 16, 16),
    ],
    names: &[
        "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15", "x16",
        "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x29", "x30", "sp", "v0",
        "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15", "v16", "v17",
        "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27", "v28", "v29", "v30", "v31",
    ],
    callee_saved: CALLEE_SAVED,
    spare: RegisterSet(run(x(8), x(15)).0 | run(x(17), x(18)).0),
};

#[inline]
pub fn is_general(class: Class) -> bool {
    class.0 <= GENERAL_64.0
}

pub const fn dwarf_number(register: Register) -> u8 {
    if register.0 < 32 { register.0 } else { register.0 + 32 }
}
