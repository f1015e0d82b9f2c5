//! Writes IR as the text that LLVM 22 reads.
//!
//! Attribute groups, metadata nodes and unnamed things are numbered in the order that they are met, so the text does
//! not depend on the ids that workers handed out.

mod attributes;
mod constants;
mod functions;
mod globals;
mod instructions;
mod metadata;
mod types;

use std::fmt::Display;
use std::io::Write;

use rustc_hash::FxHashMap;

use self::functions::LocalNames;
use self::metadata::Nodes;
use crate::attributes::AttributeSetId;
use crate::{Decoder, Error, Function, Global, GlobalId, InstructionId, Module, Result, Source, Type, View};

/// Appends the whole module to `out`.
pub fn module(source: &dyn Source, out: &mut Vec<u8>) -> Result<()> {
    let (mut bodies, mut other_bodies) = (source.decoder(true), source.decoder(true));
    let mut printer = Printer::new(source.module(), out);
    printer.decoders = Some(Decoders { main: &mut *bodies, labels: &mut *other_bodies });
    printer.whole_module()?;
    printer.error.map_or(Ok(()), Err)
}

/// Appends one function to `out`. With no decoder at hand, metadata is left out.
pub fn function(view: View, out: &mut Vec<u8>) {
    Printer::new(view.module, out).definition(view.function);
}

/// One instruction, for a message.
pub fn instruction(view: View, id: InstructionId) -> String {
    message(view.module, |printer| {
        printer.locals = LocalNames::of(view.function);
        printer.instruction(view.function, id);
    })
}

/// A type, for a message.
pub fn ty(module: &Module, ty: Type) -> String {
    message(module, |printer| printer.ty(ty))
}

/// A global's name with its `@`, for a message.
pub fn global(module: &Module, id: GlobalId) -> String {
    message(module, |printer| printer.global_name(id))
}

fn message(module: &Module, print: impl FnOnce(&mut Printer)) -> String {
    const LONGEST: usize = 1000;
    let mut out = Vec::new();
    print(&mut Printer { limit: LONGEST, ..Printer::new(module, &mut out) });
    if out.len() > LONGEST {
        out.splice(LONGEST.., *b"...");
    }
    String::from_utf8_lossy(&out).into_owned()
}

struct Decoders<'p> {
    main: &'p mut dyn Decoder,
    /// For the bodies that a `blockaddress` refers to, as `main` must keep the local metadata of its own.
    labels: &'p mut dyn Decoder,
}

struct Printer<'p> {
    module: &'p Module<'p>,
    out: &'p mut Vec<u8>,
    decoders: Option<Decoders<'p>>,
    /// The first thing to go wrong. It is kept here so that the many small steps need not return it.
    error: Option<Error>,
    /// The most text to write. Bitcode can share types and constants, so a small file may spell an endless text.
    limit: usize,
    depth: u32,
    locals: LocalNames,
    foreign_labels: FxHashMap<GlobalId, LocalNames>,
    /// The numbers of unnamed globals and structs, worked out on first need.
    global_numbers: FxHashMap<GlobalId, usize>,
    struct_numbers: FxHashMap<Type, usize>,
    groups: FxHashMap<AttributeSetId, usize>,
    nodes: Nodes,
}

impl<'p> Printer<'p> {
    fn new(module: &'p Module<'p>, out: &'p mut Vec<u8>) -> Self {
        Printer {
            module,
            out,
            decoders: None,
            error: None,
            limit: i32::MAX as usize,
            depth: 0,
            locals: LocalNames::default(),
            foreign_labels: FxHashMap::default(),
            global_numbers: FxHashMap::default(),
            struct_numbers: FxHashMap::default(),
            groups: FxHashMap::default(),
            nodes: Nodes::default(),
        }
    }

    fn whole_module(&mut self) -> Result<()> {
        self.preamble();
        let (empty, mut body) = (Function::default(), Function::default());
        let in_use = self.module.global_ids().filter(|&id| *self.module[id].name != *Global::RETIRED);
        let (functions, data): (Vec<_>, Vec<_>) = in_use.partition(|&id| self.module[id].as_function().is_some());
        self.paragraph(data, |printer, id| printer.data(&empty, id));
        for id in functions {
            self.text("\n");
            match &mut self.decoders {
                Some(decoders) if !self.module[id].is_declaration() => {
                    decoders.main.body(id, &mut body)?;
                    self.definition(&body);
                    self.finish_local_nodes();
                }
                _ => self.declaration(&empty, id),
            }
        }
        self.attribute_groups();
        self.module_metadata();
        Ok(())
    }

    fn fail(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }

    /// Prints a part of a type or constant, within the limits.
    fn nested(&mut self, inner: impl FnOnce(&mut Self)) {
        // A type within a constant may be nested as deeply again.
        if self.depth > 2 * crate::limits::MAX_NESTING || self.out.len() > self.limit {
            return self.fail(Error::new("the text would nest too deeply or pass the limit of 2 GiB"));
        }
        self.depth += 1;
        inner(self);
        self.depth -= 1;
    }

    fn text(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    fn show(&mut self, item: impl Display) {
        // Writing to a vector cannot fail.
        _ = write!(self.out, "{item}");
    }

    /// A space and `word`.
    fn word(&mut self, word: &str) {
        self.text(" ");
        self.text(word);
    }

    fn word_if(&mut self, condition: bool, word: &str) {
        if condition {
            self.word(word);
        }
    }

    fn separated<T>(&mut self, by: &str, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            self.text(if index == 0 { "" } else { by });
            print(self, item);
        }
    }

    fn list<T>(
        &mut self,
        [open, close]: [&str; 2],
        items: impl IntoIterator<Item = T>,
        print: impl FnMut(&mut Self, T),
    ) {
        self.text(open);
        self.separated(", ", items, print);
        self.text(close);
    }

    /// An empty line and then a line for each item, if there are any.
    fn paragraph<T>(&mut self, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            self.text(if index == 0 { "\n" } else { "" });
            print(self, item);
            self.text("\n");
        }
    }

    fn escaped(&mut self, bytes: &[u8], is_plain: impl Fn(usize, u8) -> bool) {
        for (index, &byte) in bytes.iter().enumerate() {
            if is_plain(index, byte) { self.out.push(byte) } else { self.show(format_args!("\\{byte:02X}")) }
        }
    }

    fn string(&mut self, bytes: &[u8]) {
        self.text("\"");
        self.escaped(bytes, |_, byte| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\');
        self.text("\"");
    }

    /// A name after its sigil, in quotes if it needs them.
    fn name(&mut self, sigil: &str, name: &[u8]) {
        self.text(sigil);
        if !name.is_empty() && name.iter().enumerate().all(|(index, &byte)| is_name_byte(index, byte)) {
            self.out.extend_from_slice(name);
        } else {
            self.string(name);
        }
    }

    /// Joins the words of `table` that make up `bits`.
    fn named_bits(&mut self, by: &str, table: &[(&str, u64)], mut bits: u64) {
        let words = table.iter().filter(|&&(_, mask)| {
            let holds = mask != 0 && bits & mask == mask;
            bits &= if holds { !mask } else { !0 };
            holds
        });
        self.separated(by, words, |printer, row| printer.text(row.0));
    }
}

fn is_name_byte(index: usize, byte: u8) -> bool {
    byte.is_ascii_alphabetic() || matches!(byte, b'-' | b'.' | b'_') || index > 0 && byte.is_ascii_digit()
}
