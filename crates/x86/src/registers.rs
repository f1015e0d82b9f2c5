//! The registers, numbered as they are encoded: 16 general ones, then 32 vector ones, then 8 masks.

use lowr_codegen::machine::{Class, ClassInfo, Register, RegisterFile, RegisterSet};

use crate::instructions::Width;

pub const RAX: Register = Register(0);
pub const RCX: Register = Register(1);
pub const RDX: Register = Register(2);
pub const RBX: Register = Register(3);
pub const RSP: Register = Register(4);
pub const RBP: Register = Register(5);
pub const RSI: Register = Register(6);
pub const RDI: Register = Register(7);
pub const R8: Register = Register(8);
pub const R9: Register = Register(9);
pub const R10: Register = Register(10);
pub const R11: Register = Register(11);
pub const R12: Register = Register(12);
pub const R13: Register = Register(13);
pub const R14: Register = Register(14);
pub const R15: Register = Register(15);
/// Only as the base of an address.
pub const RIP: Register = Register(56);

/// `ah` to `bh`, which only assembly uses. Their low bits are their encoding.
pub const fn high_byte(register: Register) -> Register {
    Register(60 + register.0)
}

pub const fn xmm(number: u8) -> Register {
    Register(16 + number)
}

pub const fn mask(number: u8) -> Register {
    Register(48 + number)
}

/// Whether it is one of the sixteen vector registers that AVX-512 added.
#[inline]
pub fn needs_evex(register: Register) -> bool {
    (xmm(16)..mask(0)).contains(&register)
}

pub const GENERAL: RegisterSet = RegisterSet(0xffff & !(1 << RSP.0));
pub const VECTOR: RegisterSet = RegisterSet(0xffff << 16);
/// Not `k0`, which cannot mask.
const MASKS: RegisterSet = RegisterSet(0xfe << 48);
pub const CALLEE_SAVED: RegisterSet = RegisterSet(RegisterSet::of(&[RBX, RBP]).0 | 0xf000);
pub const CALLER_SAVED: RegisterSet = RegisterSet((GENERAL.0 | VECTOR.0 | MASKS.0) & !CALLEE_SAVED.0);

pub const GENERAL_32: Class = Class(0);
pub const GENERAL_64: Class = Class(1);
/// A function has masks of one class: the longer if it has AVX-512BW.
pub const MASK_16: Class = Class(2);
pub const MASK_64: Class = Class(3);
pub const FLOAT_32: Class = Class(4);
pub const FLOAT_64: Class = Class(5);
pub const VECTOR_128: Class = Class(6);
pub const VECTOR_256: Class = Class(7);
pub const VECTOR_512: Class = Class(8);

/// Spill slots are aligned to 16 at most, so that a spill never makes a frame realign the stack.
pub const FILE: RegisterFile = RegisterFile {
    classes: &[
        ClassInfo::new("r32", GENERAL, 4, 4),
        ClassInfo::new("r64", GENERAL, 8, 8),
        ClassInfo::new("k16", MASKS, 2, 2),
        ClassInfo::new("k64", MASKS, 8, 8),
        ClassInfo::new("f32", VECTOR, 4, 4),
        ClassInfo::new("f64", VECTOR, 8, 8),
        ClassInfo::new("v128", VECTOR, 16, 16),
        ClassInfo::new("v256", VECTOR, 32, 16),
        ClassInfo::new("v512", VECTOR, 64, 16),
    ],
    names: &[
        "rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
        "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12",
        "xmm13", "xmm14", "xmm15", "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24",
        "xmm25", "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31", "k0", "k1", "k2", "k3", "k4", "k5", "k6", "k7",
        "rip",
    ],
    callee_saved: CALLEE_SAVED,
    spare: RegisterSet::EMPTY,
};

pub fn is_general(class: Class) -> bool {
    class.0 <= GENERAL_64.0
}

pub fn is_mask(class: Class) -> bool {
    class == MASK_16 || class == MASK_64
}

pub const fn dwarf_number(register: Register) -> u8 {
    match register.0 {
        number @ ..8 => [0, 2, 1, 3, 7, 6, 4, 5][number as usize],
        number @ 8..16 => number,
        vector @ 16..32 => vector - 16 + 17,
        vector @ 32..48 => vector - 32 + 67,
        mask => mask - 48 + 118,
    }
}

/// Of a register at some width, in two parts.
pub fn name(register: Register, width: Width) -> [&'static str; 2] {
    const BYTES: [&str; 8] = ["al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"];
    let (name, is_numbered) = (FILE.names[register.index()], register.0 >= 8);
    match width {
        Width::Byte if !is_numbered => ["", BYTES[register.index()]],
        Width::Word if !is_numbered => ["", &name[1..]],
        Width::Dword if !is_numbered => ["e", &name[1..]],
        Width::Byte => [name, "b"],
        Width::Word => [name, "w"],
        Width::Dword => [name, "d"],
        Width::Qword | Width::Xmm => [name, ""],
        Width::Ymm => ["y", &name[1..]],
        Width::Zmm => ["z", &name[1..]],
    }
}
