//! Sections, symbols and fixups, written as an ELF object or as assembly. Knows neither the IR nor any target.
//!
//! Each worker writes a function or some data to a [`Stream`] and takes a [`Fragment`] from it. [`Unit::join`] puts
//! the fragments together in the order given, so the output does not depend on which worker made which.

pub mod assembler;
mod assembly;
mod exceptions;
pub mod leb128;
mod object;
mod order;
mod section;
mod stream;
mod symbol;
mod unwind;

pub use crate::assembly::AssemblyStream;
pub use crate::object::ObjectStream;
pub use exceptions::{CallSite, ExceptionTable};
pub use order::ByteOrder;
pub use section::{Section, SectionKind};
pub use stream::{Directives, Format, Fragment, Stream};
pub use symbol::{Alias, Binding, Label, Placement, Symbol, SymbolEntry, SymbolKind, Visibility};
pub use unwind::{PointerEncoding, Unwind, UnwindBasis};

/// The most bytes that the sections of one object may hold in the file. Zeroed sections do not count.
pub const MAX_OBJECT_BYTES: u64 = 1 << 31;

/// Why an output could not be made.
#[derive(Debug)]
pub struct Error(pub String);

pub type Result<T> = std::result::Result<T, Error>;

pub type StoreAddend = fn(relocation: u32, addend: i64, field: &mut [u8]) -> bool;

/// What the writers must know of a target. Relocation types are ELF's.
pub struct Architecture {
    pub elf_machine: u16,
    pub byte_order: ByteOrder,
    /// For a target whose relocations have no addend: writes it in the field. False if it does not fit.
    pub store_addend: Option<StoreAddend>,
    /// The relocation for `size` bytes of data that hold an address, or with `relative` a distance to one.
    pub data_relocation: fn(size: u8, relative: bool) -> Option<u32>,
    /// For 8 bytes that hold a thread-local variable's offset: the relocation, and the assembler's modifier.
    pub thread_offset: Option<(u32, &'static str)>,
    /// Whether the relocation wants only an address, so that a section and an offset may stand for the symbol.
    pub is_plain: fn(relocation: u32) -> bool,
    /// Fills in a field whose target lies `distance` bytes from it. False if the linker has to.
    pub resolve: fn(relocation: u32, distance: i64, field: &mut [u8]) -> bool,
    /// The size of the shortest branch of a kind that reaches `distance` bytes from its own start.
    pub branch_size: fn(kind: u64, distance: i64) -> u32,
    /// False if not even the longest reaches.
    pub write_branch: fn(kind: u64, size: u32, distance: i64, out: &mut Vec<u8>) -> bool,
    /// Appends `count` bytes of code that does nothing.
    pub write_padding: fn(count: usize, out: &mut Vec<u8>),
    /// The name of a symbol that tells linkers and debuggers where code starts, if they need one.
    pub code_mark: Option<&'static str>,
    pub unwind: UnwindBasis,
}

/// The fields of ELF's header that most targets leave zero.
#[derive(Clone, Copy, Default)]
pub struct ElfIdentity {
    pub os_abi: u8,
    pub abi_version: u8,
    pub flags: u32,
}

/// What all the fragments of one output share.
pub struct Unit<'a> {
    pub architecture: &'static Architecture,
    pub identity: ElfIdentity,
    /// What [`Symbol::Listed`] refers to.
    pub symbols: Vec<SymbolEntry<'a>>,
    pub source_name: &'a [u8],
    /// The strings of `.comment`.
    pub comments: Vec<Vec<u8>>,
    pub has_executable_stack: bool,
}

impl Unit<'_> {
    /// One with no symbols.
    pub fn new(architecture: &'static Architecture) -> Self {
        let (identity, symbols, source_name, comments, has_executable_stack) = Default::default();
        Unit { architecture, identity, symbols, source_name, comments, has_executable_stack }
    }

    /// The whole output file, from fragments of that format.
    pub fn join(&self, format: Format, fragments: &[Fragment]) -> Result<Vec<u8>> {
        match format {
            Format::Object => object::join(self, fragments.iter().filter_map(Fragment::as_object)),
            Format::Assembly => Ok(assembly::join(self, fragments.iter().filter_map(Fragment::as_assembly))),
        }
    }
}
