//! The relocation that each modifier asks for.

use object::elf::*;

/// What a field of an instruction is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    Plain,
    /// The processor extends its sign.
    Signed,
    Branch,
    /// A displacement from `rip`.
    Relative,
    /// Likewise, of an instruction that the linker may rewrite to need no entry in the global offset table.
    Relaxable {
        has_rex: bool,
    },
}

impl Usage {
    pub fn is_relative(self) -> bool {
        !matches!(self, Usage::Plain | Usage::Signed)
    }
}

/// Each modifier's name, whether it is for thread-local symbols, whether it is a distance from the field, and its
/// relocations for 32 and for 64 bits.
macro_rules! modifiers {
    ($($name:literal $is_thread_local:literal $is_relative:literal $narrow:ident $wide:ident;)*) => {
        pub const MODIFIERS: &[(&str, bool)] = &[$(($name, $is_thread_local),)*];
        const RELOCATIONS: &[(bool, [u32; 2])] = &[$(($is_relative, [$narrow, $wide]),)*];
    };
}

modifiers! {
    "plt"              false true  R_X86_64_PLT32           R_X86_64_NONE;
    "pltoff"           false false R_X86_64_NONE            R_X86_64_PLTOFF64;
    "got"              false false R_X86_64_GOT32           R_X86_64_GOT64;
    "gotoff"           false false R_X86_64_NONE            R_X86_64_GOTOFF64;
    "gotpcrel"         false true  R_X86_64_GOTPCREL        R_X86_64_GOTPCREL64;
    "gotpcrel_norelax" false true  R_X86_64_GOTPCREL        R_X86_64_NONE;
    "size"             false false R_X86_64_SIZE32          R_X86_64_SIZE64;
    "tpoff"            true  false R_X86_64_TPOFF32         R_X86_64_TPOFF64;
    "dtpoff"           true  false R_X86_64_DTPOFF32        R_X86_64_DTPOFF64;
    "gottpoff"         true  true  R_X86_64_GOTTPOFF        R_X86_64_NONE;
    "tlsgd"            true  true  R_X86_64_TLSGD           R_X86_64_NONE;
    "tlsld"            true  true  R_X86_64_TLSLD           R_X86_64_NONE;
}

pub fn in_data(modifier: u8, size: u8) -> Option<u32> {
    let by_size = RELOCATIONS[usize::from(modifier)].1;
    [4, 8]
        .into_iter()
        .zip(by_size)
        .find(|&(bytes, relocation)| bytes == size && relocation != R_X86_64_NONE)
        .map(|it| it.1)
}

/// `is_table` says that the symbol is the global offset table's own.
pub fn in_code(modifier: Option<u8>, is_table: bool, size: u8, usage: Usage) -> Option<u32> {
    let Some(modifier) = modifier else {
        return match (usage, size) {
            (_, 4) if is_table => Some(R_X86_64_GOTPC32),
            (_, 8) if is_table => Some(R_X86_64_GOTPC64),
            (Usage::Branch, _) => Some(R_X86_64_PLT32),
            (Usage::Signed, _) => Some(R_X86_64_32S),
            _ => (crate::object::ARCHITECTURE.data_relocation)(size, usage.is_relative()).filter(|_| !is_table),
        };
    };
    match (MODIFIERS[usize::from(modifier)].0, usage) {
        ("gotpcrel", Usage::Relaxable { has_rex: true }) => Some(R_X86_64_REX_GOTPCRELX),
        ("gotpcrel", Usage::Relaxable { has_rex: false }) => Some(R_X86_64_GOTPCRELX),
        _ => in_data(modifier, size).filter(|_| RELOCATIONS[usize::from(modifier)].0 == usage.is_relative()),
    }
}
