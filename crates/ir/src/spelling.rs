//! Words of the textual IR that the parser and the printer must agree on.

use crate::{CallingConvention, Flags, Opcode};

const FAST_MATH: &[(&str, Flags)] = &[
    ("fast", Flags::FAST),
    ("reassoc", Flags::REASSOC),
    ("nnan", Flags::NNAN),
    ("ninf", Flags::NINF),
    ("nsz", Flags::NSZ),
    ("arcp", Flags::ARCP),
    ("contract", Flags::CONTRACT),
    ("afn", Flags::AFN),
];

/// The words that may follow `opcode`. One that stands for several flags comes before its parts.
#[inline]
pub fn flags(opcode: Opcode) -> &'static [(&'static str, Flags)] {
    use Opcode::*;
    const IN_BOUNDS: Flags = Flags::IN_BOUNDS.union(Flags::NUSW);
    match opcode {
        Add | Sub | Mul | Shl | Trunc => &[("nuw", Flags::NUW), ("nsw", Flags::NSW)],
        UDiv | SDiv | LShr | AShr => &[("exact", Flags::EXACT)],
        Or => &[("disjoint", Flags::DISJOINT)],
        ZExt | UiToFp => &[("nneg", Flags::NNEG)],
        ICmp => &[("samesign", Flags::SAME_SIGN)],
        FAdd | FSub | FMul | FDiv | FRem | FNeg | FpTrunc | FpExt | FCmp | Phi | Select | Call => FAST_MATH,
        GetElementPtr => &[("inbounds", IN_BOUNDS), ("nusw", Flags::NUSW), ("nuw", Flags::NUW)],
        Alloca => &[("inalloca", Flags::IN_ALLOCA), ("swifterror", Flags::SWIFT_ERROR)],
        Load | Store | AtomicRmw => &[("volatile", Flags::VOLATILE)],
        CmpXchg => &[("weak", Flags::WEAK), ("volatile", Flags::VOLATILE)],
        _ => &[],
    }
}

/// The words that may stand before `call`.
pub const TAIL_KINDS: &[(&str, Flags)] =
    &[("musttail", Flags::MUST_TAIL), ("tail", Flags::TAIL), ("notail", Flags::NO_TAIL)];

/// The locations of `memory(...)`, two bits each. The one without a name is all other memory.
pub const MEMORY_LOCATIONS: [&str; 6] = ["argmem", "inaccessiblemem", "errnomem", "", "target_mem0", "target_mem1"];

pub const MEMORY_ACCESSES: [&str; 4] = ["none", "read", "write", "readwrite"];

// In each table of bits, a word that stands for several comes before its parts.

pub const CAPTURES: &[(&str, u64)] =
    &[("address", 3), ("address_is_null", 1), ("provenance", 12), ("read_provenance", 4), ("none", 0)];

pub const ALLOCATION_KINDS: &[(&str, u64)] =
    &[("alloc", 1), ("realloc", 2), ("free", 4), ("uninitialized", 8), ("zeroed", 16), ("aligned", 32)];

#[rustfmt::skip]
pub const FLOAT_CLASSES: &[(&str, u64)] = &[
    ("all", 0x3ff), ("nan", 3), ("snan", 1), ("qnan", 2), ("inf", 0x204), ("ninf", 4), ("pinf", 0x200),
    ("zero", 0x60), ("nzero", 0x20), ("pzero", 0x40), ("sub", 0x90), ("nsub", 0x10), ("psub", 0x80),
    ("norm", 0x108), ("nnorm", 8), ("pnorm", 0x100),
];

/// What `word` stands for in one of the tables here.
#[inline]
pub fn look_up<T: Copy>(table: &[(&str, T)], word: &[u8]) -> Option<T> {
    table.iter().find(|row| row.0.as_bytes() == word).map(|row| row.1)
}

macro_rules! conventions {
    ($($name:literal $number:literal,)*) => {
        impl CallingConvention {
            #[inline]
            pub fn from_name(name: &[u8]) -> Option<Self> {
                $(if name == $name.as_bytes() { return Some(Self($number)); })*
                None
            }

            /// `None` for one that text gives as `cc` and its number.
            pub fn name(self) -> Option<&'static str> {
                match self.0 {
                    $($number => Some($name),)*
                    _ => None,
                }
            }
        }
    };
}

conventions! {
    "ccc" 0, "fastcc" 8, "coldcc" 9, "ghccc" 10, "anyregcc" 13, "preserve_mostcc" 14, "preserve_allcc" 15,
    "swiftcc" 16, "cxx_fast_tlscc" 17, "tailcc" 18, "cfguard_checkcc" 19, "swifttailcc" 20, "preserve_nonecc" 21,
    "x86_stdcallcc" 64, "x86_fastcallcc" 65, "arm_apcscc" 66, "arm_aapcscc" 67, "arm_aapcs_vfpcc" 68,
    "msp430_intrcc" 69, "x86_thiscallcc" 70, "ptx_kernel" 71, "ptx_device" 72, "spir_func" 75, "spir_kernel" 76,
    "intel_ocl_bicc" 77, "x86_64_sysvcc" 78, "win64cc" 79, "x86_vectorcallcc" 80, "hhvmcc" 81, "hhvm_ccc" 82,
    "x86_intrcc" 83, "avr_intrcc" 84, "avr_signalcc" 85, "amdgpu_vs" 87, "amdgpu_gs" 88, "amdgpu_ps" 89,
    "amdgpu_cs" 90, "amdgpu_kernel" 91, "x86_regcallcc" 92, "amdgpu_hs" 93, "amdgpu_ls" 95, "amdgpu_es" 96,
    "aarch64_vector_pcs" 97, "aarch64_sve_vector_pcs" 98, "amdgpu_gfx" 100, "aarch64_sme_preservemost_from_x0" 102,
    "aarch64_sme_preservemost_from_x2" 103, "amdgpu_cs_chain" 104, "amdgpu_cs_chain_preserve" 105, "m68k_rtdcc" 106,
    "graalcc" 107, "riscv_vector_cc" 110, "aarch64_sme_preservemost_from_x1" 111, "amdgpu_gfx_whole_wave" 124,
    "cheriot_compartmentcallcc" 125, "cheriot_compartmentcalleecc" 126, "cheriot_librarycallcc" 127,
}
