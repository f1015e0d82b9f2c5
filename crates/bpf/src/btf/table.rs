//! The records and strings of `.BTF`.

use lowr_mc::Symbol;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Output;

/// Counts from 1, as 0 is `void`.
pub type TypeId = u32;

/// The most members, parameters or variables in one record.
pub const MAX_ITEMS: usize = u16::MAX as usize;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Integer = 1,
    Pointer,
    Array,
    Struct,
    Union,
    Enum,
    Forward,
    Typedef,
    Volatile,
    Const,
    Restrict,
    Function,
    Prototype,
    Variable,
    DataSection,
    Float,
    DeclarationTag,
    TypeTag,
    Enum64,
}

#[derive(Clone)]
pub struct Record {
    pub kind: Kind,
    pub name: u32,
    /// A size, or the type that it refers to.
    pub value: u32,
    /// The number of its items, or a function's linkage.
    pub count: u32,
    /// It has bit fields, is a union, or is signed.
    pub flag: bool,
    pub words: SmallVec<[u32; 4]>,
}

impl Record {
    pub fn new(kind: Kind, name: u32, value: u32) -> Record {
        Record { kind, name, value, count: 0, flag: false, words: SmallVec::new() }
    }

    pub fn with_words(self, words: &[u32]) -> Record {
        Record { words: words.into(), ..self }
    }

    pub fn push_item(&mut self, words: &[u32]) {
        self.count += 1;
        self.words.extend_from_slice(words);
    }
}

pub struct Table {
    records: Vec<Record>,
    strings: Vec<u8>,
    string_offsets: FxHashMap<Box<[u8]>, u32>,
    /// For each item of each data section in turn, the symbol whose offset it holds.
    pub placed_symbols: Vec<Symbol>,
}

impl Default for Table {
    fn default() -> Self {
        Table {
            records: Vec::new(),
            strings: vec![0],
            string_offsets: FxHashMap::default(),
            placed_symbols: Vec::new(),
        }
    }
}

impl Table {
    pub fn add(&mut self, record: Record) -> TypeId {
        self.records.push(record);
        self.records.len() as TypeId
    }

    pub fn record(&mut self, id: TypeId) -> &mut Record {
        &mut self.records[id as usize - 1]
    }

    /// Each struct and union that has a name, by that.
    pub fn named_composites(&self) -> FxHashMap<(u32, bool), TypeId> {
        let composites = self.records.iter().zip(1..self.records.len() as u32 + 1).rev();
        let named =
            composites.filter(|(record, _)| matches!(record.kind, Kind::Struct | Kind::Union) && record.name != 0);
        named.map(|(record, id)| ((record.name, record.kind == Kind::Union), id)).collect()
    }

    pub fn string(&mut self, text: &[u8]) -> u32 {
        let text = &text[..memchr::memchr(0, text).unwrap_or(text.len())];
        if text.is_empty() {
            return 0;
        }
        self.string_offsets.get(text).copied().unwrap_or_else(|| {
            let offset = self.strings.len() as u32;
            self.strings.extend_from_slice(text);
            self.strings.push(0);
            self.string_offsets.insert(text.into(), offset);
            offset
        })
    }

    pub(super) fn write(&self, output: &mut Output) {
        let size = self.records.iter().map(|record| 12 + 4 * record.words.len() as u32).sum();
        output.begin(".BTF", &[size, self.strings.len() as u32]);
        let mut symbols = self.placed_symbols.iter();
        for record in &self.records {
            output.words(&[
                record.name,
                u32::from(record.flag) << 31 | (record.kind as u32) << 24 | record.count,
                record.value,
            ]);
            if record.kind != Kind::DataSection {
                output.words(&record.words);
                continue;
            }
            for (item, &symbol) in record.words.chunks(3).zip(&mut symbols) {
                output.words(&item[..1]);
                output.offset(symbol);
                output.words(&item[2..]);
            }
        }
        output.flush();
        self.strings.split_inclusive(|&byte| byte == 0).for_each(|string| output.stream.bytes(string));
    }
}
