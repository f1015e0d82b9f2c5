//! Text for the GNU assembler and for `llvm-mc`.

mod syntax;

use std::fmt;
use std::io::Write;

use rustc_hash::FxHashMap;

use crate::symbol::Names;
use crate::{Directives, Label, Placement, Section, Symbol, Unit, Unwind};

pub struct AssemblyStream<'a> {
    unit: &'a Unit<'a>,
    number: u32,
    label_count: u32,
    names: Names,
    open_symbol: u32,
    fragment: AssemblyFragment,
}

#[derive(Default)]
pub(crate) struct AssemblyFragment {
    pub text: Vec<u8>,
    /// Where each section starts in the text. The join writes the directives, as it alone knows which are needed.
    sections: Vec<(usize, Section)>,
    used_externals: Vec<u32>,
    /// Whether some of the text is the input's own, which may name any symbol and enter any section.
    has_foreign_text: bool,
}

impl<'a> AssemblyStream<'a> {
    pub(crate) fn new(unit: &'a Unit<'a>) -> Self {
        let (names, fragment) = Default::default();
        AssemblyStream { unit, number: 0, label_count: 0, names, open_symbol: 0, fragment }
    }

    pub(crate) fn start(&mut self, number: u32) {
        (self.number, self.label_count) = (number, 0);
    }

    pub(crate) fn take(&mut self) -> AssemblyFragment {
        self.names.take();
        std::mem::take(&mut self.fragment)
    }

    pub fn text(&mut self, text: &str) {
        self.fragment.text.extend_from_slice(text.as_bytes());
    }

    /// Adds assembly from the input, between comments that mark it.
    pub fn foreign_text(&mut self, comment: &str, text: &[u8]) {
        self.fragment.has_foreign_text = true;
        write!(self, "\t{comment}APP\n\t");
        self.fragment.text.extend_from_slice(text);
        write!(self, "\n\t{comment}NO_APP\n");
    }

    /// Lets `write!` add text, which cannot fail.
    pub fn write_fmt(&mut self, text: fmt::Arguments) {
        let _ = self.fragment.text.write_fmt(text);
    }

    pub fn symbol(&mut self, symbol: Symbol) {
        match symbol {
            Symbol::Listed(index) => {
                let entry = &self.unit.symbols[index as usize];
                if entry.placement == Placement::External {
                    self.fragment.used_externals.push(index);
                }
                syntax::name(&entry.full_name(), &mut self.fragment.text);
            }
            Symbol::Named(index) => syntax::name(self.names.get(index), &mut self.fragment.text),
            Symbol::Label(label) => self.symbol(Symbol::Shared(self.number, label)),
            Symbol::Shared(number, Label(label)) => write!(self, ".LBB{number}_{label}"),
        }
    }

    /// See [`Stream::spelling`](crate::Stream::spelling). `name` is that of a named symbol.
    pub(crate) fn spell(unit: &'a Unit<'a>, number: u32, symbol: Symbol, name: Option<&[u8]>) -> Vec<u8> {
        let mut scratch = AssemblyStream { number, ..AssemblyStream::new(unit) };
        let symbol = name.map_or(symbol, |name| scratch.named(name));
        scratch.symbol(symbol);
        scratch.fragment.text
    }

    pub(crate) fn name(&self, index: u32) -> &[u8] {
        self.names.get(index)
    }

    /// A signed term after a symbol, or nothing for zero.
    pub fn addend(&mut self, addend: i64) {
        if addend != 0 {
            write!(self, "{addend:+}");
        }
    }

    pub(crate) fn thread_offset(&mut self, symbol: Symbol) {
        self.directive(".quad", symbol);
        let modifier = self.unit.architecture.thread_offset.map_or("", |offset| offset.1);
        writeln!(self, "{modifier}");
    }

    pub(crate) fn leb128_distance(&mut self, from: Label, to: Label) {
        self.directive(".uleb128", to.into());
        self.text("-");
        self.symbol(from.into());
        self.text("\n");
    }

    /// Says what a listed symbol is, and who can see it.
    fn declare(&mut self, index: u32) {
        syntax::declaration(&self.unit.symbols[index as usize], &mut self.fragment.text);
    }

    /// Defines the symbols that no fragment holds.
    fn define_unplaced(&mut self, index: u32) {
        let symbol = Symbol::Listed(index);
        match self.unit.symbols[index as usize].placement {
            Placement::External | Placement::Defined | Placement::Absolute(_) | Placement::SameAs(_) => {}
            Placement::Common { size, align_log2 } => {
                self.declare(index);
                self.directive(".comm", symbol);
                writeln!(self, ",{size},{}", 1u64 << align_log2);
            }
            Placement::Alias(alias) => {
                self.declare(index);
                self.directive(".set", symbol);
                self.text(", ");
                self.symbol(Symbol::Listed(alias.target));
                self.addend(alias.offset);
                self.text("\n");
                if let Some(size) = alias.size {
                    self.directive(".size", symbol);
                    writeln!(self, ", {size}");
                }
            }
        }
    }

    fn directive(&mut self, word: &str, symbol: Symbol) {
        write!(self, "\t{word}\t");
        self.symbol(symbol);
    }
}

impl Directives for AssemblyStream<'_> {
    fn begin(&mut self, section: Section, align_log2: u8) {
        self.fragment.sections.push((self.fragment.text.len(), section));
        self.align_code(align_log2);
    }

    fn labels(&mut self, count: u32) -> Label {
        self.label_count += count;
        Label(self.label_count - count)
    }

    fn share_labels(&mut self) {}

    fn named(&mut self, name: &[u8]) -> Symbol {
        self.names.add(name)
    }

    fn define(&mut self, symbol: Symbol) {
        if let Symbol::Listed(index) = symbol {
            self.declare(index);
            self.open_symbol = index;
        }
        self.symbol(symbol);
        self.text(":\n");
    }

    fn end_symbol(&mut self) {
        let symbol = Symbol::Listed(self.open_symbol);
        self.directive(".size", symbol);
        self.text(", .-");
        self.symbol(symbol);
        self.text("\n\n");
    }

    fn export_data(&mut self, symbol: Symbol, size: u64) {
        for (word, rest) in [(".globl", ""), (".type", ",@object"), (".size", &format!(", {size}"))] {
            self.directive(word, symbol);
            writeln!(self, "{rest}");
        }
    }

    fn bytes(&mut self, bytes: &[u8]) {
        syntax::data(bytes, self.unit.architecture.byte_order, &mut self.fragment.text);
    }

    fn zeroes(&mut self, count: u64) {
        if count > 0 {
            writeln!(self, "\t.zero\t{count}");
        }
    }

    fn address(&mut self, size: u8, symbol: Symbol, minus: Option<Symbol>, addend: i64) {
        self.directive(syntax::integer_directive(size.into()), symbol);
        if let Some(minus) = minus {
            self.text("-");
            self.symbol(minus);
        }
        self.addend(addend);
        self.text("\n");
    }

    fn address_as(&mut self, _: u32, size: u8, symbol: Symbol, addend: i64) {
        self.address(size, symbol, None, addend);
    }

    fn align_code(&mut self, align_log2: u8) {
        if align_log2 > 0 {
            writeln!(self, "\t.p2align\t{align_log2}");
        }
    }

    fn unwind(&mut self, step: Unwind) {
        match step {
            Unwind::Start => self.text("\t.cfi_startproc\n"),
            Unwind::End => self.text("\t.cfi_endproc\n"),
            Unwind::FrameAt { register, offset } => writeln!(self, "\t.cfi_def_cfa {register}, {offset}"),
            Unwind::FrameOffset(offset) => writeln!(self, "\t.cfi_def_cfa_offset {offset}"),
            Unwind::FrameRegister(register) => writeln!(self, "\t.cfi_def_cfa_register {register}"),
            Unwind::Saved { register, depth } => writeln!(self, "\t.cfi_offset {register}, -{depth}"),
            Unwind::Remember => self.text("\t.cfi_remember_state\n"),
            Unwind::Recall => self.text("\t.cfi_restore_state\n"),
            Unwind::SecondKey => self.text("\t.cfi_b_key_frame\n"),
            Unwind::SignalFrame => self.text("\t.cfi_signal_frame\n"),
            Unwind::Personality(encoding, symbol) | Unwind::Table(encoding, symbol) => {
                let word = if let Unwind::Table(..) = step { "lsda" } else { "personality" };
                write!(self, "\t.cfi_{word} {}, ", encoding.0);
                self.symbol(symbol);
                self.text("\n");
            }
            Unwind::Byte(byte) => writeln!(self, "\t.cfi_escape {byte:#x}"),
            Unwind::Unsaved(register) => writeln!(self, "\t.cfi_restore {register}"),
        }
    }
}

type NameAndGroup<'a> = (&'a [u8], Option<&'a [u8]>);

/// Writes a section's directive when the section changes.
#[derive(Default)]
struct SectionSwitcher<'a> {
    current: Option<&'a Section>,
    /// The different sections that share each name and group. An assembler needs a number to tell those apart.
    namesakes: FxHashMap<NameAndGroup<'a>, Vec<&'a Section>>,
}

impl<'a> SectionSwitcher<'a> {
    fn switch(&mut self, section: &'a Section, out: &mut Vec<u8>) {
        if self.current.replace(section) == Some(section) {
            return;
        }
        let known = self.namesakes.entry((&section.name, section.group.as_deref())).or_default();
        let number = known.iter().position(|&other| other == section).unwrap_or_else(|| {
            known.push(section);
            known.len() - 1
        });
        syntax::section(section, number, out);
    }
}

pub(crate) fn join<'a>(unit: &Unit, fragments: impl Iterator<Item = &'a AssemblyFragment>) -> Vec<u8> {
    let mut end = AssemblyStream::new(unit);
    let mut out = Vec::new();
    syntax::string_directive(".file", unit.source_name, &mut out);
    let mut sections = SectionSwitcher::default();
    let (mut is_used, mut has_foreign_text) = (vec![false; unit.symbols.len()], false);
    for fragment in fragments {
        let mut copied = 0;
        for (start, section) in &fragment.sections {
            out.extend_from_slice(&fragment.text[copied..*start]);
            sections.switch(section, &mut out);
            copied = *start;
        }
        out.extend_from_slice(&fragment.text[copied..]);
        fragment.used_externals.iter().for_each(|&index| is_used[index as usize] = true);
        has_foreign_text |= fragment.has_foreign_text;
        sections.current.take_if(|_| fragment.has_foreign_text);
    }
    if has_foreign_text {
        is_used = Vec::from_iter(unit.symbols.iter().map(|entry| entry.placement == Placement::External));
    }
    for (index, is_used) in (0..).zip(is_used) {
        if is_used { end.declare(index) } else { end.define_unplaced(index) }
    }
    out.append(&mut end.fragment.text);
    unit.comments.iter().for_each(|comment| syntax::string_directive(".ident", comment, &mut out));
    syntax::section(&Section::stack_note(unit.has_executable_stack), 0, &mut out);
    out
}
