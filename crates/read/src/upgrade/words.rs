//! Keywords of older text, as what they mean today.

use lowr_ir::metadata::{Field, Kind};
use lowr_ir::{CallingConvention, ComdatSelection, Linkage};

pub fn linkage(word: &[u8]) -> Option<Linkage> {
    match word {
        b"linker_private" | b"linker_private_weak" => Some(Linkage::Private),
        b"linker_private_weak_def_auto" | b"linkonce_odr_auto_hide" => Some(Linkage::LinkOnceOdr),
        _ => None,
    }
}

pub fn convention(word: &[u8]) -> Option<CallingConvention> {
    match word {
        b"x86_64_win64cc" => Some(CallingConvention::WIN64),
        b"webkit_jscc" => Some(CallingConvention(12)),
        _ => None,
    }
}

pub fn comdat_selection(word: &[u8]) -> Option<ComdatSelection> {
    (word == b"noduplicates").then_some(ComdatSelection::NoDeduplicate)
}

/// For a few months of LLVM 3.6 and 3.7, the kinds of node were `!MDLocation` and so on.
pub fn metadata_kind(name: &str) -> Option<Kind> {
    Kind::from_name(&format!("DI{}", name.strip_prefix("MD")?))
}

/// What becomes of a field that a kind of node has lost.
pub enum OldField {
    Renamed(Field),
    /// A truth value that is now this bit of `spFlags`.
    SubprogramFlag(u64),
    Virtuality,
    /// A truth value that is now the first of a field's named numbers.
    Truth(Field),
    /// A unit's list of its subprograms, which [dates](super::debug) it.
    Subprograms,
    Dropped,
}

pub fn field(kind: Kind, name: &[u8]) -> Option<OldField> {
    Some(match (kind, name) {
        (Kind::Subprogram, b"isLocal") => OldField::SubprogramFlag(super::debug::LOCAL),
        (Kind::Subprogram, b"isDefinition") => OldField::SubprogramFlag(super::debug::DEFINITION),
        (Kind::Subprogram, b"isOptimized") => OldField::SubprogramFlag(super::debug::OPTIMISED),
        (Kind::Subprogram, b"virtuality") => OldField::Virtuality,
        (Kind::Subprogram, b"variables") => OldField::Renamed(Field::RetainedNodes),
        (Kind::CompileUnit, b"gnuPubnames") => OldField::Truth(Field::NameTableKind),
        (Kind::CompileUnit, b"subprograms") => OldField::Subprograms,
        (Kind::Subprogram, b"function")
        | (Kind::GlobalVariable, b"variable" | b"expr")
        | (Kind::LocalVariable, b"tag" | b"inlinedAt")
        | (Kind::Namespace, b"file" | b"line")
        | (Kind::Module, b"isysroot" | b"sysroot") => OldField::Dropped,
        _ => return None,
    })
}

pub fn debug_flag(word: &[u8]) -> Option<u64> {
    match word.strip_prefix(b"DIFlag")? {
        b"FixedEnum" => Some(1 << 24),
        b"MainSubprogram" => Some(super::debug::OLD_MAIN_FLAG),
        b"BlockByrefStruct" | b"Trivial" | b"ArgumentNotModified" | b"ExternalTypeRef" | b"Reserved" => Some(0),
        _ => None,
    }
}
