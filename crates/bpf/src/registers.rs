//! The registers. `w0` to `w10` are their low halves, and writing one clears the upper half.

use lowr_codegen::machine::{Class, ClassInfo, Register, RegisterFile, RegisterSet};

pub const RESULT: Register = Register(0);
pub const ARGUMENTS: [Register; 5] = [Register(1), Register(2), Register(3), Register(4), Register(5)];
/// Where the instructions that read a packet expect its socket buffer.
pub const SOCKET_BUFFER: Register = Register(6);
pub const FRAME: Register = Register(10);

pub const CALLER_SAVED: RegisterSet = RegisterSet(0x3f);

/// The only one. Even a narrow value is moved and spilled whole, as the verifier then knows that the copies are equal.
pub const GENERAL: Class = Class(0);

pub const FILE: RegisterFile = RegisterFile {
    classes: &[ClassInfo::new("general", RegisterSet(0x3ff), 8, 8)],
    names: &["r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10"],
    // The kernel saves `r6` to `r9` itself.
    callee_saved: RegisterSet::EMPTY,
    spare: RegisterSet::EMPTY,
};
