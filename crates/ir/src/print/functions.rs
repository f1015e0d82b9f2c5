//! Prints functions: their headers, their blocks, and the names of their values.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Printer;
use crate::{Attachment, Function, GlobalId, InstructionId, Span, Type, Value, ValueKind};

#[derive(Clone, Default)]
enum LocalName {
    #[default]
    None,
    Number(u32),
    Text(Rc<[u8]>),
}

/// What each value and block of one body is called.
#[derive(Default)]
pub(super) struct LocalNames {
    values: Vec<LocalName>,
    blocks: Vec<LocalName>,
}

impl LocalNames {
    pub(super) fn of(function: &Function) -> Self {
        let notes = &function.notes;
        let (mut next, mut taken) = (0, FxHashSet::default());
        // A pass may turn one instruction into several. The first keeps the name.
        let mut name = |span: Option<&Span>| match span.map(|span| span.of(&notes.name_bytes)) {
            Some(text) if !text.is_empty() && taken.insert(text) => LocalName::Text(text.into()),
            _ => {
                next += 1;
                LocalName::Number(next - 1)
            }
        };
        let mut names = LocalNames { values: vec![LocalName::None; function.instructions.len()], blocks: Vec::new() };
        let written = |id: InstructionId| notes.value_names.get(function[id].origin as usize);
        for id in function.arguments() {
            names.values[id.index()] = name(written(id));
        }
        for block in function.block_ids() {
            names.blocks.push(name(notes.block_names.get(block.index())));
            for id in function.ids(block).filter(|&id| function[id].ty != Type::VOID) {
                names.values[id.index()] = name(written(id));
            }
        }
        names
    }
}

impl Printer<'_> {
    pub(super) fn local_name(&mut self, sigil: &str, value: Value) {
        let name = match value.kind() {
            ValueKind::Local(id) => self.locals.values.get(id.index()),
            ValueKind::Block(block) => self.locals.blocks.get(block.index()),
            _ => None,
        };
        match name.cloned().unwrap_or_default() {
            LocalName::None => self.text("<no value>"),
            LocalName::Number(number) => self.show(format_args!("{sigil}{number}")),
            LocalName::Text(text) => self.name(sigil, &text),
        }
    }

    pub(super) fn declaration(&mut self, empty: &Function, id: GlobalId) {
        self.text("declare");
        self.attachments(" ", &self.module[id].attachments);
        self.function_header(empty, id);
        self.text("\n");
    }

    pub(super) fn definition(&mut self, function: &Function) {
        self.locals = LocalNames::of(function);
        self.text("define");
        self.function_header(function, function.global);
        self.attachments(" ", &function.notes.function_attachments);
        self.text(" {\n");
        for block in function.block_ids() {
            if block.0 != 0 || matches!(self.locals.blocks[0], LocalName::Text(_)) {
                self.local_name("", block.into());
                self.text(":\n");
            }
            function.ids(block).for_each(|id| self.statement(function, id));
            self.text(if block.index() + 1 == function.blocks.len() { "" } else { "\n" });
        }
        self.text("}\n");
    }

    /// The parameters are `function`'s arguments if it has a body.
    fn function_header(&mut self, function: &Function, id: GlobalId) {
        let (module, global) = (self.module, &self.module[id]);
        let Some(header) = global.as_function() else { return };
        let signature = module.types.signature(global.value_type);
        self.linkage_and_visibility(global);
        self.convention(header.convention);
        self.attributes(module.attributes.result(header.attributes));
        self.list([" ", " "], [signature.result], Self::ty);
        self.global_name(id);
        let arguments: Vec<_> = function.arguments().map(|id| function[id].ty).collect();
        let parameters = if function.blocks.is_empty() { &*signature.parameters } else { &arguments };
        self.parameter_list(parameters.iter().enumerate(), signature.variadic, |printer, (index, &ty)| {
            printer.ty(ty);
            printer.attributes(module.attributes.parameter(header.attributes, index));
            if !function.blocks.is_empty() {
                printer.local_name(" %", InstructionId(index as u32).into());
            }
        });
        self.unnamed_addr(global);
        self.address_space(global.pointer_type, module.data_layout.program_address_space);
        self.function_attributes(header.attributes);
        self.placement(global, " ");
        let rare = global.rare.as_ref();
        if let Some(rare) = rare.filter(|rare| !rare.gc.is_empty()) {
            self.list([" gc ", ""], [&*rare.gc], Self::string);
        }
        let (prefix, prologue) = rare.map_or((None, None), |rare| (rare.prefix, rare.prologue));
        for (lead, value) in [(" prefix ", prefix), (" prologue ", prologue), (" personality ", header.personality)] {
            if let Some(value) = value {
                self.typed_values(function, [lead, ""], &[value]);
            }
        }
    }

    /// An instruction's line, with its metadata if that can be decoded.
    fn statement(&mut self, function: &Function, id: InstructionId) {
        let (notes, origin) = (&function.notes, function[id].origin);
        if self.decoders.is_some() {
            for record in run_of(&notes.debug_records, origin, |record| record.before) {
                self.show(format_args!("    #{}", record.kind.name()));
                let operands = record.operands.of(&notes.metadata_operands);
                self.list(["(", ")\n"], operands, |printer, &operand| printer.metadata_operand(function, operand));
            }
        }
        self.text("  ");
        self.instruction(function, id);
        if let Some(location) = notes.location(origin).filter(|_| self.decoders.is_some()) {
            self.text(", !dbg ");
            self.node_reference(location);
        }
        self.attachments(", ", run_of(&notes.attachments, origin, |entry| entry.0).iter().map(|entry| &entry.1));
        self.text("\n");
    }

    pub(super) fn attachments<'i>(&mut self, lead: &str, attachments: impl IntoIterator<Item = &'i Attachment>) {
        if self.decoders.is_none() {
            return;
        }
        for attachment in attachments {
            self.text(lead);
            self.metadata_name(self.module.words.get(attachment.kind));
            self.text(" ");
            self.node_reference(attachment.node);
        }
    }
}

/// The items of a sorted table whose key is `wanted`.
fn run_of<T>(items: &[T], wanted: u32, key: impl Fn(&T) -> u32) -> &[T] {
    let items = &items[items.partition_point(|item| key(item) < wanted)..];
    &items[..items.iter().take_while(|item| key(item) == wanted).count()]
}
