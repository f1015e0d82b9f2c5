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
    /// Assembly gave only the name. It is an earlier section of that name if there is one, and else is not loaded.
    Unstated,
    /// Assembly asked for something that no other kind is.
    Other {
        flags: u32,
        elf_type: u32,
        entry_size: u8,
    },
}

/// The sections whose kind the toolchain knows by their name, with or without a suffix.
const KNOWN_NAMES: &[(&str, SectionKind)] = &[
    (".bss", SectionKind::Zeroes),
    (".lbss", SectionKind::Zeroes),
    (".sbss", SectionKind::Zeroes),
    (".gnu.linkonce.b", SectionKind::Zeroes),
    (".gnu.linkonce.td", SectionKind::ThreadData),
    (".gnu.linkonce.tb", SectionKind::ThreadZeroes),
    (".tdata", SectionKind::ThreadData),
    (".tbss", SectionKind::ThreadZeroes),
    (".init_array", SectionKind::Constructors),
    (".fini_array", SectionKind::Destructors),
    (".preinit_array", SectionKind::EarlyConstructors),
    (".note", SectionKind::Note),
    (".notes", SectionKind::Note),
    ("__llvm_covmap", SectionKind::Unloaded),
    ("__llvm_covfun", SectionKind::Unloaded),
    ("__llvm_covdata", SectionKind::Unloaded),
    ("__llvm_covnames", SectionKind::Unloaded),
    (".llvmbc", SectionKind::Unloaded),
    (".llvmcmd", SectionKind::Unloaded),
];
/// Those whose kind only an assembler takes from the name.
const USUAL_NAMES: [(&str, SectionKind); 7] = [
    (".text", SectionKind::Code),
    (".init", SectionKind::Code),
    (".fini", SectionKind::Code),
    (".rodata", SectionKind::ReadOnly),
    (".data", SectionKind::Data),
    (".note.GNU-stack", SectionKind::Unloaded),
    (".note", SectionKind::Other { flags: 0, elf_type: elf::SHT_NOTE, entry_size: 0 }),
];

fn kind_by_stem(name: &[u8], stems: &[(&str, SectionKind)]) -> Option<SectionKind> {
    let has_stem = |stem: &str| name.strip_prefix(stem.as_bytes()).is_some_and(|rest| matches!(rest, [] | [b'.', ..]));
    stems.iter().find(|known| has_stem(known.0)).map(|known| known.1)
}

impl SectionKind {
    /// The kind that a section of this name must have.
    pub fn implied_by(name: &[u8]) -> Option<SectionKind> {
        kind_by_stem(name, KNOWN_NAMES)
    }

    /// That of a section which the linker may read, but leaves out.
    pub fn excluded(name: &[u8]) -> SectionKind {
        const SHT_LLVM_OFFLOADING: u32 = 0x6fff_4c0b;
        const SHT_LLVM_LTO: u32 = 0x6fff_4c0c;
        let elf_type = match name {
            b".llvm.offloading" => SHT_LLVM_OFFLOADING,
            b".llvm.lto" => SHT_LLVM_LTO,
            _ => elf::SHT_PROGBITS,
        };
        SectionKind::Other { flags: elf::SHF_EXCLUDE, elf_type, entry_size: 0 }
    }

    pub(crate) fn of(flags: u32, elf_type: u32, entry_size: u8) -> SectionKind {
        use SectionKind::*;
        let further = [Code, ReadOnly, Constants(entry_size), Strings(entry_size), Data, Comment, Unloaded];
        let mut kinds = KNOWN_NAMES.iter().map(|known| known.1).chain(further);
        let same =
            kinds.find(|kind| (kind.elf_flags(), kind.elf_type(), kind.entry_size()) == (flags, elf_type, entry_size));
        same.unwrap_or(Other { flags, elf_type, entry_size })
    }

    pub fn holds_bytes(self) -> bool {
        self.elf_type() != elf::SHT_NOBITS
    }

    pub(crate) fn is_code(self) -> bool {
        self.elf_flags() & elf::SHF_EXECINSTR != 0
    }

    pub(crate) fn entry_size(self) -> u8 {
        match self {
            SectionKind::Constants(size) | SectionKind::Strings(size) | SectionKind::Other { entry_size: size, .. } => {
                size
            }
            SectionKind::Comment => 1,
            _ => 0,
        }
    }

    pub(crate) fn elf_type(self) -> u32 {
        match self {
            SectionKind::Zeroes | SectionKind::ThreadZeroes => elf::SHT_NOBITS,
            SectionKind::Constructors => elf::SHT_INIT_ARRAY,
            SectionKind::Destructors => elf::SHT_FINI_ARRAY,
            SectionKind::EarlyConstructors => elf::SHT_PREINIT_ARRAY,
            SectionKind::Note => elf::SHT_NOTE,
            SectionKind::Other { elf_type, .. } => elf_type,
            _ => elf::SHT_PROGBITS,
        }
    }

    fn elf_flags(self) -> u32 {
        use SectionKind::*;
        match self {
            Code => elf::SHF_ALLOC | elf::SHF_EXECINSTR,
            ReadOnly | Note => elf::SHF_ALLOC,
            Constants(_) => elf::SHF_ALLOC | elf::SHF_MERGE,
            Strings(_) => elf::SHF_ALLOC | elf::SHF_MERGE | elf::SHF_STRINGS,
            Data | Zeroes | Constructors | Destructors | EarlyConstructors => elf::SHF_ALLOC | elf::SHF_WRITE,
            ThreadData | ThreadZeroes => elf::SHF_ALLOC | elf::SHF_WRITE | elf::SHF_TLS,
            Comment => elf::SHF_MERGE | elf::SHF_STRINGS,
            Unloaded | Unstated => 0,
            Other { flags, .. } => flags,
        }
    }
}

impl Section {
    /// How assembly spells ELF's flags and types.
    pub(crate) const FLAG_LETTERS: [(u32, u8); 9] = [
        (elf::SHF_ALLOC, b'a'),
        (elf::SHF_EXCLUDE, b'e'),
        (elf::SHF_WRITE, b'w'),
        (elf::SHF_EXECINSTR, b'x'),
        (elf::SHF_MERGE, b'M'),
        (elf::SHF_STRINGS, b'S'),
        (elf::SHF_GROUP, b'G'),
        (elf::SHF_TLS, b'T'),
        (elf::SHF_GNU_RETAIN, b'R'),
    ];
    pub(crate) const TYPE_WORDS: [(u32, &str); 6] = [
        (elf::SHT_PROGBITS, "progbits"),
        (elf::SHT_NOBITS, "nobits"),
        (elf::SHT_INIT_ARRAY, "init_array"),
        (elf::SHT_FINI_ARRAY, "fini_array"),
        (elf::SHT_PREINIT_ARRAY, "preinit_array"),
        (elf::SHT_NOTE, "note"),
    ];

    /// What assembly means by the name alone.
    pub(crate) fn called(name: &[u8]) -> Section {
        let kind = kind_by_stem(name, &USUAL_NAMES).or(SectionKind::implied_by(name)).unwrap_or(SectionKind::Unstated);
        Section { name: name.to_vec().into(), ..Section::new("", kind) }
    }

    pub fn new(name: &'static str, kind: SectionKind) -> Section {
        let name = Cow::Borrowed(name.as_bytes());
        Section { name, kind, group: None, comdat: false, retained: false, processor_flags: None }
    }

    /// Tells the linker whether the stack must be executable.
    pub(crate) fn stack_note(is_executable: bool) -> Section {
        let flags = if is_executable { elf::SHF_EXECINSTR } else { 0 };
        Section::new(".note.GNU-stack", SectionKind::of(flags, elf::SHT_PROGBITS, 0))
    }

    pub(crate) fn elf_flags(&self) -> u32 {
        self.kind.elf_flags()
            | if self.group.is_some() { elf::SHF_GROUP } else { 0 }
            | if self.retained { elf::SHF_GNU_RETAIN } else { 0 }
            | self.processor_flags.map_or(0, |(flags, _)| flags)
    }
}
