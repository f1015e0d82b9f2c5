//! Collects one fragment's bytes and fixups. A piece's positions are marks until it ends and is relaxed.

use super::relax::{Filling, Mark, Relaxer};
use super::{Declaration, Definition, Difference, Fixup, FrameEntry, ObjectFragment, Piece, Spot, too_large};
use crate::symbol::Names;
use crate::{
    Architecture, Binding, Directives, Error, Label, MAX_OBJECT_BYTES, Result, Section, Symbol, Unwind, Visibility,
};

pub struct ObjectStream {
    architecture: &'static Architecture,
    fragment: ObjectFragment,
    names: Names,
    error: Option<Error>,
    label_marks: Vec<Mark>,
    shares_labels: bool,
    open: OpenPiece,
}

/// A piece that is still being written. The assembler keeps several.
#[derive(Default)]
pub struct OpenPiece {
    piece: Option<Piece>,
    /// Those of fixed size.
    bytes: Vec<u8>,
    relaxer: Relaxer,
    events: Vec<(Mark, Event)>,
    /// While a frame is being described: how far its address lies above its register.
    frame_offset: Option<u32>,
}

impl OpenPiece {
    pub fn new(section: Section) -> OpenPiece {
        OpenPiece { piece: Some(Piece::new(section, 0)), ..OpenPiece::default() }
    }
}

/// Something whose offset is known only once the piece is relaxed.
#[derive(Clone, Copy)]
enum Event {
    Label(Label),
    Define(Symbol),
    EndSymbol { zeroes: u64 },
    Fixup { relocation: u32, symbol: Symbol, addend: i64 },
    Difference { size: u8, symbol: Symbol, minus: Symbol, addend: i64 },
    Unwind(Unwind),
}

impl ObjectStream {
    pub(crate) fn new(architecture: &'static Architecture) -> Self {
        let (fragment, names, label_marks, open) = Default::default();
        ObjectStream { architecture, fragment, names, error: None, label_marks, shares_labels: false, open }
    }

    /// The buffer that instructions are appended to.
    #[inline]
    pub fn code(&mut self) -> &mut Vec<u8> {
        &mut self.open.bytes
    }

    /// Asks for a relocation of the field that will be appended next.
    #[inline]
    pub fn fixup(&mut self, relocation: u32, symbol: Symbol, addend: i64) {
        self.fixup_at(self.open.bytes.len(), relocation, symbol, addend);
    }

    /// The same for a field of the latest instruction, which starts at this index of [`ObjectStream::code`].
    #[inline]
    pub fn fixup_at(&mut self, index: usize, relocation: u32, symbol: Symbol, addend: i64) {
        self.open.events.push((self.open.relaxer.mark(index), Event::Fixup { relocation, symbol, addend }));
    }

    /// A branch within the piece, in the shortest encoding that reaches.
    #[inline]
    pub fn branch(&mut self, kind: u64, target: Label) {
        self.open.relaxer.leave_gap(self.open.bytes.len(), Filling::Branch { kind, target });
    }

    /// Between two labels of a piece that has ended.
    pub(crate) fn distance(&self, from: Label, to: Label) -> u32 {
        let offset = |label: Label| self.fragment.labels[label.0 as usize].offset;
        offset(to).wrapping_sub(offset(from))
    }

    pub(crate) fn take(&mut self) -> Result<ObjectFragment> {
        self.close_piece();
        let fragment = &mut self.fragment;
        let is_label = |symbol| matches!(symbol, Symbol::Label(_));
        if !std::mem::take(&mut self.shares_labels)
            && fragment.differences.is_empty()
            && !fragment.fixups.iter().any(|fixup| is_label(fixup.symbol))
        {
            fragment.labels.clear();
        }
        // A clone takes no more memory than it needs, and leaves the buffers for the next fragment.
        let pieces = Vec::from_iter(fragment.pieces.drain(..));
        let taken = ObjectFragment { pieces, names: self.names.take(), ..fragment.clone() };
        self.clear();
        self.error.take().map_or(Ok(taken), Err)
    }

    fn clear(&mut self) {
        let fragment = &mut self.fragment;
        fragment.bytes.clear();
        fragment.pieces.clear();
        fragment.definitions.clear();
        fragment.labels.clear();
        fragment.fixups.clear();
        fragment.differences.clear();
        fragment.frames.clear();
        fragment.frame_instructions.clear();
        fragment.declarations.clear();
        self.label_marks.clear();
    }

    #[inline]
    fn note(&mut self, event: Event) {
        self.open.events.push((self.open.relaxer.mark(self.open.bytes.len()), event));
    }

    /// Turns pending zeroes into bytes, as something has to follow them.
    #[inline]
    fn flush_zeroes(&mut self) {
        let Some(piece) = self.open.piece.as_mut().filter(|piece| piece.zeroes > 0) else { return };
        let size = self.open.bytes.len() as u64 + std::mem::take(&mut piece.zeroes);
        if size > MAX_OBJECT_BYTES {
            self.error = Some(too_large());
        } else {
            self.open.bytes.resize(size as usize, 0);
        }
    }

    pub(crate) fn close_piece(&mut self) {
        let Some(mut piece) = self.open.piece.take() else { return };
        let fragment = &mut self.fragment;
        let start = fragment.bytes.len();
        if !self.open.relaxer.relax(self.architecture, &self.open.bytes, &self.label_marks, &mut fragment.bytes) {
            self.error = Some(Error("a branch's target is further away than this processor can jump".into()));
        }
        piece.bytes = start..fragment.bytes.len();
        let (mut open_symbol, mut last_step) = (0, 0);
        for (mark, event) in self.open.events.drain(..) {
            let spot = Spot { piece: fragment.pieces.len() as u32, offset: self.open.relaxer.offset(mark) };
            match event {
                Event::Label(label) => fragment.labels[label.0 as usize] = spot,
                Event::Define(symbol) => {
                    if matches!(symbol, Symbol::Listed(_)) {
                        open_symbol = fragment.definitions.len();
                    }
                    fragment.definitions.push(Definition { symbol, spot, size: 0 });
                }
                Event::EndSymbol { zeroes } => {
                    let definition = &mut fragment.definitions[open_symbol];
                    definition.size = u64::from(spot.offset - definition.spot.offset) + zeroes;
                }
                Event::Fixup { relocation, symbol, addend } => {
                    piece.fixup_count += 1;
                    fragment.fixups.push(Fixup { spot, relocation, symbol, addend })
                }
                Event::Difference { size, symbol, minus, addend } => {
                    fragment.differences.push(Difference { spot, size, symbol, minus, addend });
                }
                Event::Unwind(step) => {
                    fragment.add_unwind_step(self.architecture, spot, &mut last_step, step);
                }
            }
        }
        fragment.pieces.push(piece);
        self.open.bytes.clear();
        self.open.relaxer.clear();
    }
}

/// For symbols and sections that the IR does not name, such as those of assembly.
impl ObjectStream {
    /// Makes a named symbol data of this size.
    pub fn declare_data(&mut self, symbol: Symbol, size: u64, binding: Binding, visibility: Visibility) {
        use Declaration::*;
        let all = [Label, Binding(binding), Visibility(visibility), Kind(crate::SymbolKind::Object), Size(size)];
        all.into_iter().for_each(|it| self.declare(symbol, it));
    }

    pub fn architecture(&self) -> &'static Architecture {
        self.architecture
    }

    pub(crate) fn fragment(&self) -> &ObjectFragment {
        &self.fragment
    }

    pub(crate) fn section(&self) -> &Section {
        &self.open.piece.as_ref().expect("assembly starts in a section").section
    }

    pub(crate) fn name(&self, index: u32) -> &[u8] {
        self.names.get(index)
    }

    pub(crate) fn declare(&mut self, symbol: Symbol, declaration: Declaration) {
        self.fragment.declarations.push((symbol, declaration));
    }

    pub(crate) fn pad(&mut self, align_log2: u8, fill: Option<u8>, limit: u32) {
        if let Some(piece) = &mut self.open.piece {
            piece.align_log2 = piece.align_log2.max(align_log2);
            self.open.relaxer.leave_gap(self.open.bytes.len(), Filling::Padding { align_log2, fill, limit });
        }
    }

    pub(crate) fn swap_piece(&mut self, other: &mut OpenPiece) {
        std::mem::swap(&mut self.open, other);
    }

    pub(crate) fn frame_offset(&mut self) -> &mut Option<u32> {
        &mut self.open.frame_offset
    }

    /// Forgets the fragment, but for its names, so that a symbol is the same one in the next pass.
    pub(crate) fn start_again(&mut self) {
        self.clear();
        self.error = None;
    }
}

impl ObjectFragment {
    /// `reached` is the offset up to which the instructions so far describe the code.
    fn add_unwind_step(&mut self, architecture: &Architecture, spot: Spot, reached: &mut u32, step: Unwind) {
        let end = self.frame_instructions.len();
        match (step, self.frames.last_mut()) {
            (Unwind::Start, _) => {
                *reached = spot.offset;
                self.frames.push(FrameEntry { start: spot, instructions: end..end, ..FrameEntry::default() });
            }
            (Unwind::End, Some(frame)) => {
                (frame.length, frame.instructions.end) = (spot.offset - frame.start.offset, end)
            }
            (Unwind::Personality(encoding, symbol), Some(frame)) => frame.personality = Some((encoding, symbol)),
            (Unwind::Table(encoding, symbol), Some(frame)) => frame.table = Some((encoding, symbol)),
            (Unwind::SignalFrame, Some(frame)) => frame.is_signal = true,
            (Unwind::SecondKey, Some(frame)) => frame.has_second_key = true,
            _ => {
                let advance = spot.offset - std::mem::replace(reached, spot.offset);
                architecture.unwind.encode(advance, step, &mut self.frame_instructions);
            }
        }
    }
}

impl Directives for ObjectStream {
    fn begin(&mut self, section: Section, align_log2: u8) {
        self.close_piece();
        self.open.piece = Some(Piece::new(section, align_log2));
    }

    fn labels(&mut self, count: u32) -> Label {
        let first = self.label_marks.len();
        self.label_marks.resize(first + count as usize, Mark::default());
        self.fragment.labels.resize(first + count as usize, Spot::default());
        Label(first as u32)
    }

    fn share_labels(&mut self) {
        self.shares_labels = true;
    }

    fn named(&mut self, name: &[u8]) -> Symbol {
        self.names.add(name)
    }

    fn define(&mut self, symbol: Symbol) {
        self.flush_zeroes();
        match symbol {
            Symbol::Label(label) => {
                self.label_marks[label.0 as usize] = self.open.relaxer.mark(self.open.bytes.len());
                self.note(Event::Label(label));
            }
            _ => self.note(Event::Define(symbol)),
        }
    }

    fn end_symbol(&mut self) {
        self.note(Event::EndSymbol { zeroes: self.open.piece.as_ref().map_or(0, |piece| piece.zeroes) });
    }

    fn export_data(&mut self, symbol: Symbol, size: u64) {
        self.declare_data(symbol, size, Binding::Global, Visibility::Default);
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.flush_zeroes();
        self.open.bytes.extend_from_slice(bytes);
    }

    fn zeroes(&mut self, count: u64) {
        if let Some(piece) = &mut self.open.piece {
            piece.zeroes += count;
        }
    }

    fn address(&mut self, size: u8, symbol: Symbol, minus: Option<Symbol>, addend: i64) {
        self.flush_zeroes();
        match (minus, (self.architecture.data_relocation)(size, false)) {
            (Some(minus), _) => self.note(Event::Difference { size, symbol, minus, addend }),
            (None, Some(relocation)) => self.fixup(relocation, symbol, addend),
            (None, None) => self.error = Some(Error(format!("an address cannot be stored in {size} bytes"))),
        }
        self.open.bytes.extend(std::iter::repeat_n(0, size.into()));
    }

    fn address_as(&mut self, relocation: u32, size: u8, symbol: Symbol, addend: i64) {
        self.flush_zeroes();
        self.fixup(relocation, symbol, addend);
        self.open.bytes.extend(std::iter::repeat_n(0, size.into()));
    }

    fn align_code(&mut self, align_log2: u8) {
        self.pad(align_log2, None, u32::MAX);
    }

    fn unwind(&mut self, step: Unwind) {
        self.open.frame_offset = self.architecture.unwind.frame_offset(self.open.frame_offset, step);
        self.shares_labels |= matches!(step, Unwind::Personality(..) | Unwind::Table(..));
        self.note(Event::Unwind(step));
    }
}
