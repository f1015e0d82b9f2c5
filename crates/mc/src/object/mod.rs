//! ELF objects: workers make [`ObjectFragment`]s, `link` lays them out, and `elf` writes the file.

mod contents;
mod declarations;
mod elf;
mod frames;
mod link;
mod relax;
mod stream;
mod symbol_table;

use std::ops::Range;

pub(crate) use declarations::Declaration;
pub use stream::ObjectStream;
pub(crate) use stream::OpenPiece;

use crate::{Error, MAX_OBJECT_BYTES, PointerEncoding, Result, Section, Symbol, Unit};

/// A position in a fragment.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spot {
    pub piece: u32,
    pub offset: u32,
}

/// A run of one section.
#[derive(Clone)]
struct Piece {
    section: Section,
    align_log2: u8,
    bytes: Range<usize>,
    /// After the bytes.
    zeroes: u64,
    fixup_count: u32,
}

impl Piece {
    fn new(section: Section, align_log2: u8) -> Piece {
        Piece { section, align_log2, bytes: 0..0, zeroes: 0, fixup_count: 0 }
    }
}

#[derive(Clone, Copy)]
struct Definition {
    symbol: Symbol,
    spot: Spot,
    size: u64,
}

#[derive(Clone, Copy)]
struct Fixup {
    spot: Spot,
    relocation: u32,
    symbol: Symbol,
    addend: i64,
}

/// Data that holds the distance between two symbols.
#[derive(Clone, Copy)]
struct Difference {
    spot: Spot,
    size: u8,
    symbol: Symbol,
    minus: Symbol,
    addend: i64,
}

/// The unwind information of one function.
#[derive(Clone, Default)]
struct FrameEntry {
    start: Spot,
    length: u32,
    /// In the fragment's `frame_instructions`.
    instructions: Range<usize>,
    personality: Option<(PointerEncoding, Symbol)>,
    table: Option<(PointerEncoding, Symbol)>,
    is_signal: bool,
    has_second_key: bool,
}

#[derive(Clone, Default)]
pub(crate) struct ObjectFragment {
    bytes: Vec<u8>,
    pieces: Vec<Piece>,
    /// Of listed and named symbols.
    definitions: Vec<Definition>,
    /// Empty if no fixup or difference needs them.
    labels: Vec<Spot>,
    names: Vec<Box<[u8]>>,
    fixups: Vec<Fixup>,
    differences: Vec<Difference>,
    frames: Vec<FrameEntry>,
    frame_instructions: Vec<u8>,
    pub declarations: Vec<(Symbol, Declaration)>,
}

impl ObjectFragment {
    /// Where each of its symbols and labels is.
    pub fn spots(&self) -> impl Iterator<Item = (Symbol, Spot)> {
        let labels = (0..).map(|index| crate::Label(index).into()).zip(self.labels.iter().copied());
        self.definitions.iter().map(|definition| (definition.symbol, definition.spot)).chain(labels)
    }
}

pub(crate) fn join<'a>(unit: &'a Unit, fragments: impl Iterator<Item = &'a ObjectFragment>) -> Result<Vec<u8>> {
    elf::write(unit, link::link(unit, &fragments.collect::<Vec<_>>())?)
}

fn too_large() -> Error {
    Error(format!("the object's contents are over the limit of {MAX_OBJECT_BYTES} bytes"))
}
