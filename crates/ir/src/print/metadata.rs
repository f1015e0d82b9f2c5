//! Prints metadata. A node gets its number when it is first mentioned, and waits in a queue to be printed.

use std::collections::VecDeque;
use std::mem;

use rustc_hash::FxHashMap;

use super::{Printer, is_name_byte};
use crate::metadata::names::{self, Names};
use crate::metadata::{Content, Field, FieldSchema, FieldType, Kind, Node, Presence, expression_argument_count};
use crate::{Function, MetadataId, MetadataOperand};

#[derive(Default)]
pub(super) struct Nodes {
    /// Those of local ids second, as they hold only for one body.
    numbers: [FxHashMap<MetadataId, u32>; 2],
    count: u32,
    waiting: VecDeque<(MetadataId, u32)>,
    /// The lines of the nodes printed so far, which go at the module's end.
    lines: Vec<u8>,
    spare: Vec<Node>,
}

impl Printer<'_> {
    pub(super) fn metadata_name(&mut self, name: &[u8]) {
        self.text("!");
        self.escaped(name, is_name_byte);
    }

    pub(super) fn metadata_operand(&mut self, function: &Function, operand: MetadataOperand) {
        match operand {
            MetadataOperand::Node(id) => self.node_reference(id),
            MetadataOperand::Value(value) => self.nested(|printer| printer.typed_value(function, value)),
            MetadataOperand::ArgumentList(values) => self.nested(|printer| {
                printer.typed_values(function, ["!DIArgList(", ")"], values.of(&function.notes.listed_values));
            }),
        }
    }

    fn with_node(&mut self, id: MetadataId, print: impl FnOnce(&mut Self, &mut Node)) {
        let Some(decoders) = &mut self.decoders else { return self.text("!{...}") };
        let mut node = self.nodes.spare.pop().unwrap_or_default();
        match decoders.main.node(id, &mut node) {
            Ok(()) => print(self, &mut node),
            Err(error) => self.fail(error),
        }
        self.nodes.spare.push(node);
    }

    /// The node's number, or the node itself if it is of a kind that is written in place.
    pub(super) fn node_reference(&mut self, id: MetadataId) {
        let table = usize::from(id.is_local());
        if let Some(&number) = self.nodes.numbers[table].get(&id) {
            return self.show(format_args!("!{number}"));
        }
        self.with_node(id, |printer, node| {
            if matches!(node.kind, Kind::String | Kind::Value | Kind::Expression) {
                return printer.node(node);
            }
            let number = printer.nodes.count;
            printer.nodes.count += 1;
            printer.nodes.numbers[table].insert(id, number);
            printer.nodes.waiting.push_back((id, number));
            printer.show(format_args!("!{number}"));
        });
    }

    /// Prints all that is waiting, before the decoder moves on and forgets the nodes of this body.
    pub(super) fn finish_local_nodes(&mut self) {
        mem::swap(self.out, &mut self.nodes.lines);
        while let Some((id, number)) = self.nodes.waiting.pop_front() {
            self.show(format_args!("!{number} = "));
            self.with_node(id, Self::node);
            self.text("\n");
        }
        mem::swap(self.out, &mut self.nodes.lines);
        self.nodes.numbers[1] = FxHashMap::default();
    }

    pub(super) fn module_metadata(&mut self) {
        self.paragraph(&self.module.named_metadata, |printer, named| {
            printer.metadata_name(&named.name);
            printer.list([" = !{", "}"], named.nodes.iter().copied(), Self::node_reference);
        });
        self.finish_local_nodes();
        self.text(if self.nodes.lines.is_empty() { "" } else { "\n" });
        self.out.append(&mut self.nodes.lines);
    }

    fn node(&mut self, node: &mut Node) {
        self.text(if node.distinct && node.kind != Kind::Expression { "distinct " } else { "" });
        match node.kind {
            Kind::Tuple => self.elements("!{", node),
            Kind::String => self.list(["!", ""], [&*node.bytes], Self::string),
            Kind::Value => {
                let holder = Function { constants: mem::take(&mut node.constants), ..Function::default() };
                self.typed_values(&holder, ["", ""], node.value.as_slice());
                node.constants = holder.constants;
            }
            Kind::Expression => self.debug_expression(&node.words),
            kind => {
                self.show(format_args!("!{}", kind.name()));
                let fields = kind.fields().iter().filter(|schema| is_written(node, schema));
                self.list(["(", ")"], fields, |printer, schema| printer.field(node, schema));
            }
        }
    }

    fn optional_reference(&mut self, id: Option<MetadataId>) {
        match id {
            Some(id) => self.node_reference(id),
            None => self.text("null"),
        }
    }

    fn elements(&mut self, open: &str, node: &Node) {
        self.list([open, "}"], node.elements.iter().copied(), Self::optional_reference);
    }

    fn debug_expression(&mut self, words: &[u64]) {
        let (mut operation, mut arguments_left) = (None, 0);
        self.list(["!DIExpression(", ")"], words, |printer, &word| {
            if arguments_left == 0 {
                (operation, arguments_left) = (names::OPERATIONS.name(word), expression_argument_count(word));
                return printer.named_number(&names::OPERATIONS, word);
            }
            arguments_left -= 1;
            let is_encoding = operation == Some("LLVM_convert") && arguments_left == 0;
            if is_encoding { printer.named_number(&names::ENCODINGS, word) } else { printer.show(word) }
        });
    }

    fn named_number(&mut self, names: &Names, number: u64) {
        match names.name(number) {
            Some(name) => self.show(format_args!("{}{name}", names.prefix)),
            None => self.show(number),
        }
    }

    fn debug_flags(&mut self, names: &Names, mut bits: u64) {
        let mut parts = Vec::new();
        // From the end, where the names that stand for several bits come after their parts.
        for mask in names.rows.iter().rev().map(|row| u64::from(row.1)) {
            if mask != 0 && bits & mask == mask {
                parts.push(mask);
                bits &= !mask;
            }
        }
        let unnamed = (bits != 0 || parts.is_empty()).then_some(bits);
        self.separated(" | ", parts.into_iter().rev().chain(unnamed), |printer, part| {
            printer.named_number(names, part)
        });
    }

    fn field(&mut self, node: &Node, schema: &FieldSchema) {
        let (field, number) = (schema.field, node.number(schema.field));
        self.show(format_args!("{}: ", field.name()));
        match (schema.holds, node.get(field)) {
            (FieldType::Operands, _) => self.elements("{", node),
            (FieldType::Text, _) => self.string(node.text(field)),
            (FieldType::Wide, _) => self.wide_integer(node.wide(field), 64 * node.wide(field).len() as u32),
            (FieldType::Reference, _) | (_, Content::Reference(_)) => self.optional_reference(node.reference(field)),
            (FieldType::Unsigned | FieldType::UnsignedOrReference, _) => self.show(number),
            (FieldType::Signed | FieldType::SignedOrReference, _) => self.show(number as i64),
            (FieldType::Bool, _) => self.show(number != 0),
            (FieldType::Named(names), _) => self.named_number(names, number),
            (FieldType::Flags(names), _) => self.debug_flags(names, number),
        }
    }
}

fn is_written(node: &Node, schema: &FieldSchema) -> bool {
    match (schema.presence, node.get(schema.field)) {
        (Presence::Required, _) => true,
        // A reader would take a subprogram without flags for one in the old form.
        _ if schema.field == Field::SubprogramFlags => true,
        _ if schema.field == Field::Operands => !node.elements.is_empty(),
        (_, Content::Absent) => false,
        (Presence::Default(default), Content::Number(number)) => number != default,
        (Presence::Default(_), Content::Text(text)) => text.len != 0,
        _ => true,
    }
}
