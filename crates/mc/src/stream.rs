//! Where a worker writes. Data and directives look the same in both formats; a target tells them apart only to
//! encode or print an instruction.

use std::ops::{Deref, DerefMut};

use crate::assembly::AssemblyFragment;
use crate::object::ObjectFragment;
use crate::{AssemblyStream, Label, ObjectStream, Result, Section, SectionKind, Symbol, Unit, Unwind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Object,
    Assembly,
}

pub trait Directives {
    /// Starts a piece of `section`. It lasts until the next one starts or the fragment is taken.
    fn begin(&mut self, section: Section, align_log2: u8);
    /// Makes `count` labels, and returns the first.
    fn labels(&mut self, count: u32) -> Label;
    /// Lets other fragments refer to this one's labels, by [`Symbol::Shared`].
    fn share_labels(&mut self);
    fn named(&mut self, name: &[u8]) -> Symbol;
    /// Puts a symbol here.
    fn define(&mut self, symbol: Symbol);
    /// A new label for what is written next.
    fn here(&mut self) -> Label {
        let label = self.labels(1);
        self.define(label.into());
        label
    }
    /// Gives the listed symbol that was defined last the size that ends here.
    fn end_symbol(&mut self);
    /// Shows a named symbol to other objects, as data of this size.
    fn export_data(&mut self, symbol: Symbol, size: u64);
    fn bytes(&mut self, bytes: &[u8]);
    fn zeroes(&mut self, count: u64);
    /// `size` bytes that hold `symbol - minus + addend`.
    fn address(&mut self, size: u8, symbol: Symbol, minus: Option<Symbol>, addend: i64);
    /// An address whose relocation is not the usual one for its size. An assembler has to find that out by itself.
    fn address_as(&mut self, relocation: u32, size: u8, symbol: Symbol, addend: i64);
    /// Pads with code that does nothing.
    fn align_code(&mut self, align_log2: u8);
    fn unwind(&mut self, step: Unwind);
}

pub enum Stream<'a> {
    Object(Box<ObjectStream>),
    Assembly(AssemblyStream<'a>),
}

/// A finished part of the output.
pub struct Fragment(Content);

enum Content {
    Object(Box<ObjectFragment>),
    Assembly(AssemblyFragment),
}

impl<'a> Stream<'a> {
    pub fn new(unit: &'a Unit<'a>, format: Format) -> Self {
        match format {
            Format::Object => Stream::Object(Box::new(ObjectStream::new(unit.architecture))),
            Format::Assembly => Stream::Assembly(AssemblyStream::new(unit)),
        }
    }

    /// Starts a fragment. Its `number` is its place among those that are joined.
    pub fn start(&mut self, number: u32) {
        if let Stream::Assembly(stream) = self {
            stream.start(number);
        }
    }

    /// How assembly in the fragment with this number refers to a symbol.
    pub fn spelling(&self, unit: &Unit, number: u32, symbol: Symbol) -> Vec<u8> {
        let name = match (self, symbol) {
            (Stream::Object(stream), Symbol::Named(index)) => Some(stream.name(index)),
            (Stream::Assembly(stream), Symbol::Named(index)) => Some(stream.name(index)),
            _ => None,
        };
        AssemblyStream::spell(unit, number, symbol, name)
    }

    /// Starts a section that nothing else is in, and returns a symbol for its start.
    pub fn begin_alone(&mut self, section: Section) -> Symbol {
        let start =
            if let Stream::Assembly(stream) = self { stream.named(&section.name) } else { self.labels(1).into() };
        self.begin(section, 0);
        if let Stream::Object(stream) = self {
            stream.define(start);
        }
        start
    }

    /// Tells the linker which of the processor's checks on control flow the code is fit for, if any.
    pub fn note_property(&mut self, kind: u32, features: u32) {
        const GNU_PROPERTY: u32 = 5;
        if features != 0 {
            let words = [4, 16, GNU_PROPERTY, u32::from_le_bytes(*b"GNU\0"), kind, 4, features, 0];
            self.begin(Section::new(".note.gnu.property", SectionKind::Note), 3);
            words.into_iter().for_each(|word| self.bytes(&word.to_le_bytes()));
        }
    }

    /// Eight bytes that hold a variable's offset among those of its thread.
    pub fn thread_offset(&mut self, symbol: Symbol) {
        match self {
            Stream::Object(stream) => match stream.architecture().thread_offset {
                Some((relocation, _)) => stream.address_as(relocation, 8, symbol, 0),
                None => stream.zeroes(8),
            },
            Stream::Assembly(stream) => stream.thread_offset(symbol),
        }
    }

    /// Ends the open piece, and gives the distance from the first of a run of labels to each. Assembly has none.
    pub fn measure(&mut self, first: Label, count: u32, distances: &mut Vec<u32>) {
        distances.clear();
        if let Stream::Object(stream) = self {
            stream.close_piece();
            distances.extend((0..count).map(|index| stream.distance(first, first.nth(index))));
        }
    }

    pub fn take(&mut self) -> Result<Fragment> {
        Ok(Fragment(match self {
            Stream::Object(stream) => Content::Object(Box::new(stream.take()?)),
            Stream::Assembly(stream) => Content::Assembly(stream.take()),
        }))
    }
}

impl<'a> Deref for Stream<'a> {
    type Target = dyn Directives + 'a;

    #[inline]
    fn deref(&self) -> &Self::Target {
        match self {
            Stream::Object(stream) => &**stream,
            Stream::Assembly(stream) => stream,
        }
    }
}

impl DerefMut for Stream<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            Stream::Object(stream) => &mut **stream,
            Stream::Assembly(stream) => stream,
        }
    }
}

impl Fragment {
    /// The text of an assembly fragment, without its section directives.
    pub fn text(&self) -> &[u8] {
        self.as_assembly().map_or(&[], |fragment| &fragment.text)
    }

    pub(crate) fn as_object(&self) -> Option<&ObjectFragment> {
        if let Content::Object(fragment) = &self.0 { Some(fragment) } else { None }
    }

    pub(crate) fn as_assembly(&self) -> Option<&AssemblyFragment> {
        if let Content::Assembly(fragment) = &self.0 { Some(fragment) } else { None }
    }
}
