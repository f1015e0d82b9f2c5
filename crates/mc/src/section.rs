//! Sections, described by value so that any worker can name one.

use std::borrow::Cow;

use object::elf;

/// Two sections are the same one if all of this is equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Section {
    pub name: Cow<'static, [u8]>,
    pub kind: SectionKind,
    /// The signature of the group that the linker keeps or drops as a whole.
    pub group: Option<Box<[u8]>>,
    /// Whether the linker keeps only one group of each signature.
    pub comdat: bool,
    /// Whether the linker must keep it, though nothing refers to it.
    pub retained: bool,
    /// Further ELF flags that only the processor gives a meaning, with the assembler's letters for them.
    pub processor_flags: Option<(u32, &'static str)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SectionKind {
    Code,
    ReadOnly,
    /// Constants of this size, of which the linker keeps one for each value.
    Constants(u8),
    /// Strings of characters of this size, ending in zero, which the linker merges likewise.
    Strings(u8),
    Data,
    Zeroes,
    ThreadData,
    ThreadZeroes,
    Constructors,
    Destructors,
    EarlyConstructors,
    Note,
    /// Strings that are not loaded.
    Comment,
    /// Data that is not loaded.
    Unloaded,
}

impl SectionKind {
    pub fn holds_bytes(self) -> bool {
        !matches!(self, SectionKind::Zeroes | SectionKind::ThreadZeroes)
    }

    pub(crate) fn entry_size(self) -> u8 {
        match self {
            SectionKind::Constants(size) | SectionKind::Strings(size) => size,
            SectionKind::Comment => 1,
            _ => 0,
        }
    }

    /// The ELF type, and the assembler's word for it.
    pub(crate) fn elf_type(self) -> (u32, &'static str) {
        match self {
            SectionKind::Zeroes | SectionKind::ThreadZeroes => (elf::SHT_NOBITS, "nobits"),
            SectionKind::Constructors => (elf::SHT_INIT_ARRAY, "init_array"),
            SectionKind::Destructors => (elf::SHT_FINI_ARRAY, "fini_array"),
            SectionKind::EarlyConstructors => (elf::SHT_PREINIT_ARRAY, "preinit_array"),
            SectionKind::Note => (elf::SHT_NOTE, "note"),
            _ => (elf::SHT_PROGBITS, "progbits"),
        }
    }
}

impl Section {
    pub fn new(name: &'static str, kind: SectionKind) -> Section {
        let name = Cow::Borrowed(name.as_bytes());
        Section { name, kind, group: None, comdat: false, retained: false, processor_flags: None }
    }

    /// Tells the linker that the stack need not be executable.
    pub(crate) fn stack_note() -> Section {
        Section::new(".note.GNU-stack", SectionKind::Unloaded)
    }

    pub(crate) fn elf_flags(&self) -> u32 {
        use SectionKind::*;
        let of_kind = match self.kind {
            Code => elf::SHF_ALLOC | elf::SHF_EXECINSTR,
            ReadOnly | Note => elf::SHF_ALLOC,
            Constants(_) => elf::SHF_ALLOC | elf::SHF_MERGE,
            Strings(_) => elf::SHF_ALLOC | elf::SHF_MERGE | elf::SHF_STRINGS,
            Data | Zeroes | Constructors | Destructors | EarlyConstructors => elf::SHF_ALLOC | elf::SHF_WRITE,
            ThreadData | ThreadZeroes => elf::SHF_ALLOC | elf::SHF_WRITE | elf::SHF_TLS,
            Comment => elf::SHF_MERGE | elf::SHF_STRINGS,
            Unloaded => 0,
        };
        of_kind
            | if self.group.is_some() { elf::SHF_GROUP } else { 0 }
            | if self.retained { elf::SHF_GNU_RETAIN } else { 0 }
            | self.processor_flags.map_or(0, |(flags, _)| flags)
    }
}
