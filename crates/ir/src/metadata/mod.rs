//! Metadata, decoded one node at a time.
//!
//! A module holds only ids. Whoever wants a node lends a [`Node`] to a decoder, which fills it. The fields of each
//! specialised kind are declared once, in [`schema`], for both readers and the printer.

pub mod dwarf;
pub mod names;
pub mod schema;

pub use schema::{Field, FieldSchema, FieldType, Kind, Presence};

use crate::{Constants, Function, MetadataId, Module, Span, Value, View};

/// What one field of a specialised node holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Content {
    #[default]
    Absent,
    /// A number, a truth value or a set of flags. Signed numbers are in two's complement.
    Number(u64),
    Reference(MetadataId),
    /// A range of the node's bytes.
    Text(Span),
    /// A range of the node's words.
    Wide(Span),
}

/// One decoded node. It is a buffer: reuse it from one node to the next.
pub struct Node {
    pub kind: Kind,
    pub distinct: bool,
    /// The elements of a tuple, or the operands of a `GenericDINode`.
    pub elements: Vec<Option<MetadataId>>,
    /// The operations of a `DIExpression`, or the digits of other kinds' wide fields.
    pub words: Vec<u64>,
    /// What a [`Kind::String`] holds, or the text of other kinds' fields.
    pub bytes: Vec<u8>,
    /// What a [`Kind::Value`] holds.
    pub value: Option<Value>,
    /// The pool that `value` refers to.
    pub constants: Constants,
    /// One bit for each field that is set, so that starting a node need not clear `contents`.
    present: u128,
    contents: [Content; Field::COUNT],
}

const _: () = assert!(Field::COUNT <= u128::BITS as usize);

impl Default for Node {
    fn default() -> Self {
        Node {
            kind: Kind::Tuple,
            distinct: false,
            elements: Vec::new(),
            words: Vec::new(),
            bytes: Vec::new(),
            value: None,
            constants: Constants::default(),
            present: 0,
            contents: [Content::Absent; Field::COUNT],
        }
    }
}

impl Node {
    /// Empties the buffer for a node of `kind`, whose fields take their defaults.
    pub fn start(&mut self, kind: Kind, distinct: bool) {
        self.kind = kind;
        self.distinct = distinct;
        self.elements.clear();
        self.words.clear();
        self.bytes.clear();
        self.value = None;
        self.constants.clear();
        self.present = 0;
        for schema in kind.fields() {
            if let Presence::Default(number @ 1..) = schema.presence {
                self.set_number(schema.field, number);
            }
        }
    }

    #[inline]
    pub fn set(&mut self, field: Field, content: Content) {
        self.present |= 1 << field as u32;
        self.contents[field as usize] = content;
    }

    #[inline]
    pub fn set_number(&mut self, field: Field, number: u64) {
        self.set(field, Content::Number(number));
    }

    #[inline]
    pub fn set_reference(&mut self, field: Field, id: Option<MetadataId>) {
        self.set(field, id.map_or(Content::Absent, Content::Reference));
    }

    pub fn set_text(&mut self, field: Field, text: &[u8]) {
        let span = Span { start: self.bytes.len() as u32, len: text.len() as u32 };
        self.bytes.extend_from_slice(text);
        self.set(field, Content::Text(span));
    }

    /// Sets a field to an integer of `width` bits, given least significant word first. Missing words are zero.
    pub fn set_wide(&mut self, field: Field, words: &[u64], width: u32, signed: bool) {
        let start = self.words.len();
        let (whole_words, extra_bits) = (width as usize / 64, width % 64);
        let word = |index: usize| words.get(index).copied().unwrap_or(0);
        let negative = signed && width.checked_sub(1).is_some_and(|bit| word(bit as usize / 64) >> (bit % 64) & 1 != 0);
        self.words.extend(words.iter().take(whole_words));
        let mask = (1 << extra_bits) - 1;
        self.words.push(word(whole_words) & mask | if negative { !mask } else { 0 });
        self.set(field, Content::Wide(Span { start: start as u32, len: (self.words.len() - start) as u32 }));
    }

    #[inline]
    pub fn get(&self, field: Field) -> Content {
        if self.present >> field as u32 & 1 == 0 { Content::Absent } else { self.contents[field as usize] }
    }

    /// The number in a field; zero if it holds none.
    #[inline]
    pub fn number(&self, field: Field) -> u64 {
        if let Content::Number(number) = self.get(field) { number } else { 0 }
    }

    #[inline]
    pub fn reference(&self, field: Field) -> Option<MetadataId> {
        if let Content::Reference(id) = self.get(field) { Some(id) } else { None }
    }

    /// The text in a field; empty if it holds none.
    #[inline]
    pub fn text(&self, field: Field) -> &[u8] {
        let Content::Text(span) = self.get(field) else { return &[] };
        &self.bytes[span.start as usize..][..span.len as usize]
    }

    /// The integer in a wide field, least significant word first. The top bit of the last word is its sign.
    pub fn wide(&self, field: Field) -> &[u64] {
        let Content::Wide(span) = self.get(field) else { return &[] };
        &self.words[span.start as usize..][..span.len as usize]
    }

    pub fn as_tuple(&self) -> Option<&[Option<MetadataId>]> {
        (self.kind == Kind::Tuple).then_some(&self.elements)
    }

    pub fn as_string(&self) -> Option<&[u8]> {
        (self.kind == Kind::String).then_some(&self.bytes)
    }

    /// The constant that this node wraps. It belongs to `self.constants`.
    pub fn as_value(&self) -> Option<Value> {
        self.value
    }

    /// Asks a [`View`] about that constant, by lending the node's pool to a function.
    pub fn inspect_value<R>(
        &mut self,
        module: &Module,
        ask: impl for<'v> FnOnce(View<'v>, Value) -> Option<R>,
    ) -> Option<R> {
        let value = self.value?;
        let holder = Function { constants: std::mem::take(&mut self.constants), ..Function::default() };
        let answer = ask(View::new(module, &holder), value);
        self.constants = holder.constants;
        answer
    }
}

/// How many words follow the operation `code` in a `DIExpression`.
pub fn expression_argument_count(code: u64) -> usize {
    match names::OPERATIONS.name(code).unwrap_or_default() {
        "bregx" | "LLVM_convert" | "LLVM_fragment" | "LLVM_extract_bits_sext" | "LLVM_extract_bits_zext" => 2,
        "constu" | "consts" | "deref_size" | "plus_uconst" | "regx" => 1,
        "LLVM_tag_offset" | "LLVM_entry_value" | "LLVM_arg" => 1,
        name => name.starts_with("breg").into(),
    }
}
