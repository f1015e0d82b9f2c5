//! DWARF as a worker leaves it: bytes, and the holes between them that the join fills.

use std::hash::Hash;
use std::ops::Range;
use std::sync::Mutex;

use gimli::constants::*;
use lowr_ir::{Error, GlobalId, MetadataId};
use lowr_mc::{ByteOrder, Symbol, leb128};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::lock;

/// A shorter string takes less room where it stands than its relocation would.
const MAX_INLINE_STRING: usize = 20;

/// Names an entry. A node that lies within a function's body has that function's fragment in the upper half.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(u64);

impl Key {
    pub const UNIT: Key = Key(u64::MAX);

    pub fn new(node: MetadataId, fragment: u32) -> Key {
        Key(if node.is_local() { u64::from(fragment + 1) << 32 } else { 0 } | u64::from(node.0))
    }

    pub fn of_code(fragment: u32) -> Key {
        Key(u64::from(fragment + 1) << 32)
    }
}

/// A place in the code.
#[derive(Clone, Copy)]
pub struct Address {
    pub symbol: Symbol,
    pub addend: i32,
}

#[derive(Clone, Copy)]
pub enum Hole {
    /// The interned tag and attributes, and whether children follow.
    Abbreviation(u32, bool),
    /// The next byte starts what this key names.
    Mark(Key),
    Reference(Key),
    File(u32),
    /// This many of the bytes that follow go to the table of strings, and their offset takes their place.
    String(u32),
    Address(Address),
    ThreadOffset(GlobalId),
    /// Four bytes: from the second label to the first.
    Length(Symbol, Symbol),
    /// The offset of the table of lines.
    Lines,
    /// The offset of a list, from the start of the part's own.
    Locations(u32),
    Ranges(u32),
}

#[derive(Default)]
pub struct Draft {
    pub bytes: Vec<u8>,
    /// Each stands before the byte at its offset.
    pub holes: Vec<(u32, Hole)>,
}

impl Draft {
    pub fn hole(&mut self, hole: Hole) {
        self.holes.push((self.bytes.len() as u32, hole));
    }

    pub fn unsigned(&mut self, number: u64) {
        leb128::unsigned(number, &mut self.bytes);
    }

    pub fn end(&self) -> Extent {
        let (bytes, holes) = (self.bytes.len() as u32, self.holes.len() as u32);
        Extent { bytes: bytes..bytes, holes: holes..holes }
    }

    pub fn since(&self, start: Extent) -> Extent {
        Extent { bytes: start.bytes.start..self.bytes.len() as u32, holes: start.holes.start..self.holes.len() as u32 }
    }

    pub fn whole(&self) -> Extent {
        self.since(Draft::default().end())
    }
}

#[derive(Clone)]
pub struct Extent {
    pub bytes: Range<u32>,
    pub holes: Range<u32>,
}

/// A node's own record, and the children that come with it. One with no bytes only passes others on to its parent.
pub struct Entry {
    pub key: Key,
    pub parent: Key,
    /// Parameters go first, in this order.
    pub rank: u32,
    pub extent: Extent,
}

/// What one function, or one worker, has written.
#[derive(Default)]
pub struct Part {
    pub entries: Vec<Entry>,
    pub info: Draft,
    pub lines: Draft,
    pub locations: Draft,
    pub ranges: Draft,
    /// The start and the end of a function's code, and its size if that is known.
    pub code: Option<([Symbol; 2], Option<u32>)>,
    /// Of the nodes that could not be read, the first.
    pub failure: Option<(MetadataId, Error)>,
}

/// Gives equal values one number, whichever worker brings them. The numbers themselves never reach the output.
pub struct Interner<T>(Mutex<FxHashMap<T, u32>>);

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Interner(Mutex::default())
    }
}

impl<T: Eq + Hash> Interner<T> {
    pub fn number(&self, value: T) -> u32 {
        let mut known = lock(&self.0);
        let next = known.len() as u32;
        *known.entry(value).or_insert(next)
    }

    /// By number.
    pub fn take_all(&self) -> Vec<T> {
        let mut all = Vec::from_iter(lock(&self.0).drain());
        all.sort_unstable_by_key(|it| it.1);
        all.into_iter().map(|it| it.0).collect()
    }
}

/// Writes one record after another, and works out each one's abbreviation from the attributes that it is given.
pub struct Pen<'a> {
    pub draft: Draft,
    order: ByteOrder,
    abbreviations: &'a Interner<Box<[u16]>>,
    known: FxHashMap<Box<[u16]>, u32>,
    /// The tag of the latest record, then each attribute and its form.
    shape: SmallVec<[u16; 32]>,
    /// For each record that is open: its hole.
    open: Vec<usize>,
}

impl<'a> Pen<'a> {
    pub fn new(order: ByteOrder, abbreviations: &'a Interner<Box<[u16]>>) -> Self {
        let (draft, known, shape, open) = Default::default();
        Pen { draft, order, abbreviations, known, shape, open }
    }

    /// Starts a record, as a child of the one that is open.
    pub fn open(&mut self, tag: DwTag) {
        self.settle(true);
        self.open.push(self.draft.holes.len());
        self.draft.hole(Hole::Abbreviation(0, false));
        self.shape.push(tag.0);
    }

    /// The outermost record's children are ended by the join, which may have more for it.
    pub fn close(&mut self) {
        let has_children = self.shape.is_empty();
        self.settle(false);
        self.open.pop();
        if has_children && !self.open.is_empty() {
            self.draft.bytes.push(0);
        }
    }

    /// Forgets the records that an error left open.
    pub fn abandon(&mut self) {
        self.open.clear();
        self.shape.clear();
    }

    fn settle(&mut self, has_children: bool) {
        let Some(&hole) = self.open.last().filter(|_| !self.shape.is_empty()) else { return };
        let number = self.known.get(&self.shape[..]).copied().unwrap_or_else(|| {
            let number = self.abbreviations.number(self.shape[..].into());
            self.known.insert(self.shape[..].into(), number);
            number
        });
        self.draft.holes[hole].1 = Hole::Abbreviation(number, has_children);
        self.shape.clear();
    }

    fn attribute(&mut self, name: DwAt, form: DwForm) {
        self.shape.extend_from_slice(&[name.0, form.0]);
    }

    pub fn flag(&mut self, name: DwAt, holds: bool) {
        if holds {
            self.attribute(name, DW_FORM_flag_present);
        }
    }

    pub fn unsigned(&mut self, name: DwAt, number: u64) {
        self.attribute(name, DW_FORM_udata);
        self.draft.unsigned(number);
    }

    pub fn unless_zero(&mut self, name: DwAt, number: u64) {
        if number != 0 {
            self.unsigned(name, number);
        }
    }

    pub fn signed(&mut self, name: DwAt, number: i64) {
        self.attribute(name, DW_FORM_sdata);
        leb128::signed(number, &mut self.draft.bytes);
    }

    pub fn zero_address(&mut self, name: DwAt) {
        self.attribute(name, DW_FORM_addr);
        self.draft.bytes.extend([0; 8]);
    }

    /// A number of 128 bits.
    pub fn wide(&mut self, name: DwAt, words: [u64; 2]) {
        self.attribute(name, DW_FORM_block1);
        self.draft.bytes.push(16);
        let first = usize::from(self.order == ByteOrder::Big);
        [first, 1 - first].into_iter().for_each(|index| self.order.push(words[index], 8, &mut self.draft.bytes));
    }

    /// Leaves an empty one out.
    pub fn string(&mut self, name: DwAt, text: &[u8]) {
        let text = &text[..memchr::memchr(0, text).unwrap_or(text.len())];
        match text.len() {
            0 => return,
            1..=MAX_INLINE_STRING => self.attribute(name, DW_FORM_string),
            length => self.hole(name, DW_FORM_strp, Hole::String(length as u32 + 1)),
        }
        self.draft.bytes.extend_from_slice(text);
        self.draft.bytes.push(0);
    }

    pub fn expression(&mut self, name: DwAt, expression: &[u8]) {
        self.start_expression(name, expression.len());
        self.draft.bytes.extend_from_slice(expression);
    }

    /// The caller adds `size` bytes and holes.
    pub fn start_expression(&mut self, name: DwAt, size: usize) {
        self.attribute(name, DW_FORM_exprloc);
        self.draft.unsigned(size as u64);
    }

    pub fn hole(&mut self, name: DwAt, form: DwForm, hole: Hole) {
        self.attribute(name, form);
        self.draft.hole(hole);
    }
}
