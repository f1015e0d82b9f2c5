//! The entries for metadata nodes: which are still to be written, and those that are not types.

use std::ops::{Deref, DerefMut};

use gimli::constants::*;
use lowr_ir::metadata::{Field, Kind, Node, dwarf};
use lowr_ir::{Decoder, MetadataId, Result};
use lowr_mc::Symbol;
use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::{Address, Entry, Hole, Key, Part, Pen};
use super::expression::{Expression, Origin};
use super::lines::File;
use super::{DebugInfo, lock};
use crate::Program;

/// One worker's means of writing entries.
pub struct Scribe<'a> {
    pub program: &'a Program<'a>,
    pub shared: &'a DebugInfo,
    pub pen: Pen<'a>,
    /// That of the function at hand, to which the local nodes belong.
    pub fragment: u32,
    pending: Vec<MetadataId>,
    /// The nodes that some worker has taken, and the files' numbers: of the module, and of the function.
    wanted: [FxHashSet<MetadataId>; 2],
    files: [FxHashMap<MetadataId, u32>; 2],
    /// The entries of the module's own nodes.
    common: Part,
    #[expect(clippy::vec_box, reason = "a node is large, and is taken out and put back for each read")]
    spare_nodes: Vec<Box<Node>>,
}

/// A scribe, with the decoder that it reads from.
pub struct Writer<'w, 'a> {
    pub scribe: &'w mut Scribe<'a>,
    pub decoder: &'w mut dyn Decoder,
}

impl<'a> Deref for Writer<'_, 'a> {
    type Target = Scribe<'a>;

    fn deref(&self) -> &Scribe<'a> {
        self.scribe
    }
}

impl DerefMut for Writer<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.scribe
    }
}

impl<'a> Scribe<'a> {
    pub fn new(program: &'a Program<'a>, shared: &'a DebugInfo) -> Self {
        let (pending, wanted, files, common, spare_nodes) = Default::default();
        let pen = Pen::new(shared.order, &shared.abbreviations);
        Scribe { program, shared, pen, fragment: 0, pending, wanted, files, common, spare_nodes }
    }

    pub fn start_function(&mut self, fragment: u32) {
        self.fragment = fragment;
        self.wanted[1].clear();
        self.files[1].clear();
    }

    /// Sees to it that the node gets an entry.
    pub fn want(&mut self, node: MetadataId) -> Key {
        if self.wanted[usize::from(node.is_local())].insert(node) && (node.is_local() || self.shared.take(node)) {
            self.pending.push(node);
        }
        Key::new(node, self.fragment)
    }

    pub fn refer(&mut self, name: DwAt, node: Option<MetadataId>) {
        if let Some(key) = node.map(|node| self.want(node)) {
            self.pen.hole(name, DW_FORM_ref4, Hole::Reference(key));
        }
    }
}

impl Drop for Scribe<'_> {
    fn drop(&mut self) {
        lock(&self.shared.parts).push(std::mem::take(&mut self.common));
    }
}

impl Writer<'_, '_> {
    /// Lends a decoded node to `with`.
    #[inline]
    pub fn read<T>(&mut self, id: MetadataId, with: impl FnOnce(&mut Self, &Node) -> Result<T>) -> Result<T> {
        let mut node = self.spare_nodes.pop().unwrap_or_default();
        let result = self.decoder.node(id, &mut node).and_then(|()| with(self, &node));
        self.spare_nodes.push(node);
        result
    }

    /// Goes through the tuple in a field.
    pub fn each(
        &mut self,
        node: &Node,
        field: Field,
        mut with: impl FnMut(&mut Self, MetadataId, &Node) -> Result<()>,
    ) -> Result<()> {
        let Some(list) = node.reference(field) else { return Ok(()) };
        self.read(list, |writer, list| {
            list.elements.iter().flatten().try_for_each(|&id| writer.read(id, |writer, it| with(writer, id, it)))
        })
    }

    pub fn file_number(&mut self, file: MetadataId) -> Result<u32> {
        if let Some(&known) = self.files[usize::from(file.is_local())].get(&file) {
            return Ok(known);
        }
        let number = self.read(file, |writer, node| Ok(writer.shared.files.number(File::of(node))))?;
        self.files[usize::from(file.is_local())].insert(file, number);
        Ok(number)
    }

    /// Writes the entries of all the nodes that are wanted. Those of the function's own go to `own`.
    pub fn write_pending(&mut self, own: &mut Part) {
        let scribe = &mut *self.scribe;
        let mut common = std::mem::take(&mut scribe.common);
        while let Some(id) = self.pending.pop() {
            let part = if id.is_local() { &mut *own } else { &mut common };
            std::mem::swap(&mut self.pen.draft, &mut part.info);
            let start = self.pen.draft.end();
            match self.read(id, |writer, node| writer.entry(id, node)) {
                Ok((scope, rank)) => {
                    let (key, parent) = (Key::new(id, self.fragment), scope.map_or(Key::UNIT, |it| self.want(it)));
                    part.entries.push(Entry { key, parent, rank, extent: self.pen.draft.since(start) });
                }
                // Which function comes to a node first is a matter of timing, so none gets the blame.
                Err(error) => {
                    self.pen.abandon();
                    part.failure = part.failure.take().filter(|first| first.0 < id).or(Some((id, error)));
                }
            }
            std::mem::swap(&mut self.pen.draft, &mut part.info);
        }
        self.common = common;
    }

    /// Returns the node's scope, and its rank there.
    fn entry(&mut self, id: MetadataId, node: &Node) -> Result<(Option<MetadataId>, u32)> {
        let (mut scope, mut rank) = (node.reference(Field::Scope), u32::MAX);
        match node.kind {
            Kind::File | Kind::CompileUnit | Kind::LexicalBlockFile => return Ok((scope, rank)),
            Kind::Subprogram => self.subprogram(node)?,
            Kind::GlobalVariable => self.global_variable(id, node)?,
            Kind::LocalVariable => {
                rank = (node.number(Field::Argument) as u32).wrapping_sub(1);
                self.declared(if rank == u32::MAX { DW_TAG_variable } else { DW_TAG_formal_parameter }, node)?;
                self.refer(DW_AT_type, node.reference(Field::Type));
            }
            Kind::LexicalBlock => self.pen.open(DW_TAG_lexical_block),
            Kind::Label => self.declared(DW_TAG_label, node)?,
            Kind::Module => self.declared(DW_TAG_module, node)?,
            Kind::CommonBlock => self.declared(DW_TAG_common_block, node)?,
            Kind::Namespace => {
                self.declared(DW_TAG_namespace, node)?;
                self.pen.flag(DW_AT_export_symbols, node.number(Field::ExportSymbols) != 0);
            }
            Kind::ImportedEntity => {
                self.declared(DwTag(node.number(Field::Tag) as u16), node)?;
                self.refer(DW_AT_import, node.reference(Field::Entity));
            }
            _ => self.type_record(node, 0)?,
        }
        self.pen.close();
        // A definition stands apart from the class that declares it.
        scope.take_if(|_| node.reference(Field::Declaration).is_some());
        Ok((scope, rank))
    }

    /// Opens a record, with what most nodes have: a name, a place in the source and flags.
    pub fn declared(&mut self, tag: DwTag, node: &Node) -> Result<()> {
        self.pen.open(tag);
        self.pen.string(DW_AT_name, node.text(Field::Name));
        self.pen.string(DW_AT_linkage_name, node.text(Field::LinkageName));
        self.source_place([DW_AT_decl_file, DW_AT_decl_line], node.reference(Field::File), node.number(Field::Line))?;
        let flags = node.number(Field::Flags);
        if flags | node.number(Field::Align) != 0 {
            // LLVM counts from private to public, and DWARF the other way.
            self.pen.unless_zero(DW_AT_accessibility, (4 - (flags & dwarf::ACCESS)) % 4);
            self.pen.unless_zero(DW_AT_alignment, node.number(Field::Align) / 8);
            FLAGS.iter().for_each(|&(bit, name)| self.pen.flag(name, flags & bit != 0));
        }
        Ok(())
    }

    pub fn source_place(&mut self, names: [DwAt; 2], file: Option<MetadataId>, line: u64) -> Result<()> {
        if let Some(file) = file.filter(|_| line != 0) {
            let number = self.file_number(file)?;
            self.pen.hole(names[0], DW_FORM_udata, Hole::File(number));
            self.pen.unsigned(names[1], line);
        }
        Ok(())
    }

    fn subprogram(&mut self, node: &Node) -> Result<()> {
        let flags = node.number(Field::SubprogramFlags);
        let is_definition = flags & dwarf::DEFINITION != 0;
        if let Some(declaration) = node.reference(Field::Declaration) {
            self.pen.open(DW_TAG_subprogram);
            self.refer(DW_AT_specification, Some(declaration));
            if self.read(declaration, |_, it| Ok(it.text(Field::LinkageName).is_empty()))? {
                self.pen.string(DW_AT_linkage_name, node.text(Field::LinkageName));
            }
            self.source_place(
                [DW_AT_decl_file, DW_AT_decl_line],
                node.reference(Field::File),
                node.number(Field::Line),
            )?;
        } else {
            self.declared(DW_TAG_subprogram, node)?;
            self.pen.flag(DW_AT_external, flags & dwarf::LOCAL_TO_UNIT == 0);
            self.pen.flag(DW_AT_declaration, !is_definition);
            self.pen.flag(DW_AT_main_subprogram, flags & dwarf::MAIN_SUBPROGRAM != 0);
            self.pen.flag(DW_AT_deleted, flags & dwarf::DELETED != 0);
            self.refer(DW_AT_containing_type, node.reference(Field::ContainingType));
            self.pen.unless_zero(DW_AT_virtuality, flags & dwarf::VIRTUALITY);
            if flags & dwarf::VIRTUALITY != 0 && node.number(Field::VirtualIndex) < u32::MAX.into() {
                let mut index = vec![DW_OP_constu.0];
                lowr_mc::leb128::unsigned(node.number(Field::VirtualIndex), &mut index);
                self.pen.expression(DW_AT_vtable_elem_location, &index);
            }
        }
        if is_definition {
            self.pen.unsigned(DW_AT_inline, (flags & dwarf::OPTIMISED != 0).into());
        }
        // A definition's parameters are variables, which come to it by themselves.
        if let Some(signature) = node.reference(Field::Type) {
            self.read(signature, |writer, signature| writer.signature(signature, !is_definition))?;
        }
        if let Some(list) = node.reference(Field::RetainedNodes) {
            self.read(list, |writer, list| {
                list.elements.iter().flatten().for_each(|&id| _ = writer.want(id));
                Ok(())
            })?;
        }
        self.template_parameters(node, Field::TemplateParams, 0)
    }

    fn global_variable(&mut self, id: MetadataId, node: &Node) -> Result<()> {
        self.declared(DW_TAG_variable, node)?;
        self.refer(DW_AT_specification, node.reference(Field::Declaration));
        self.refer(DW_AT_type, node.reference(Field::Type));
        self.pen.flag(DW_AT_external, node.number(Field::IsLocal) == 0);
        self.pen.flag(DW_AT_declaration, node.number(Field::IsDefinition) == 0);
        let (module, mut pieces) = (self.program.module, Vec::new());
        for &(global, expression) in self.shared.globals.get(&id).into_iter().flatten() {
            let expression =
                expression.map_or(Ok(Expression::default()), |id| self.read(id, |_, it| Ok(Expression::of(it))))?;
            if global.is_none_or(|id| module[id].is_emitted()) {
                pieces.push((global, expression));
            }
        }
        pieces.sort_by_key(|(_, expression)| expression.piece);
        pieces.dedup_by(|next, piece| next.1.piece.overlaps(piece.1.piece));
        let (mut bytes, mut holes, mut end) = (Vec::new(), Vec::new(), 0);
        for (global, expression) in pieces {
            let start = bytes.len();
            expression.piece.open(&mut end, &mut bytes);
            if let Some(global) = global {
                let is_per_thread = module[global].thread_local.is_some();
                let address = Hole::Address(Address { symbol: Symbol::Listed(global.0), addend: 0 });
                bytes.push(if is_per_thread { DW_OP_const8u.0 } else { DW_OP_addr.0 });
                holes.push((bytes.len(), if is_per_thread { Hole::ThreadOffset(global) } else { address }));
                bytes.extend(is_per_thread.then_some(DW_OP_GNU_push_tls_address.0));
            }
            if expression.write(Origin::Stack, true, &mut bytes).is_none() || bytes.len() == start {
                return self.template_parameters(node, Field::TemplateParams, 0);
            }
            expression.piece.close(&mut bytes);
        }
        if !bytes.is_empty() {
            self.pen.start_expression(DW_AT_location, bytes.len() + 8 * holes.len());
            let draft = &mut self.pen.draft;
            draft.holes.extend(holes.into_iter().map(|(offset, hole)| ((draft.bytes.len() + offset) as u32, hole)));
            draft.bytes.extend(bytes);
        }
        self.template_parameters(node, Field::TemplateParams, 0)
    }
}

/// LLVM's flags that are attributes of their own.
const FLAGS: [(u64, DwAt); 10] = [
    (dwarf::FORWARD_DECLARATION, DW_AT_declaration),
    (dwarf::ARTIFICIAL, DW_AT_artificial),
    (dwarf::EXPLICIT, DW_AT_explicit),
    (dwarf::PROTOTYPED, DW_AT_prototyped),
    (dwarf::VECTOR, DW_AT_GNU_vector),
    (dwarf::LVALUE_REFERENCE, DW_AT_reference),
    (dwarf::RVALUE_REFERENCE, DW_AT_rvalue_reference),
    (dwarf::EXPORTS_SYMBOLS, DW_AT_export_symbols),
    (dwarf::NO_RETURN, DW_AT_noreturn),
    (dwarf::ENUM_CLASS, DW_AT_enum_class),
];
