//! Variables, maps, external functions, and the sections that they are in.

use std::collections::BTreeMap;

use lowr_codegen::Program;
use lowr_ir::metadata::{Field, Kind as NodeKind, dwarf};
use lowr_ir::{ConstantKind, GlobalId, Linkage, MetadataId, Result, Value, ensure};
use lowr_mc::{SectionKind, Stream, Symbol};
use rustc_hash::FxHashSet;

use super::table::{Kind, MAX_ITEMS, Record, TypeId};
use super::types::{Builder, is_declaration};
use super::{TRAP, attached};
use crate::adapt::JUMP_TABLES;

/// BTF's codes for the linkage of a function or a variable.
pub const STATIC: u32 = 0;
pub const GLOBAL: u32 = 1;
const EXTERN: u32 = 2;

pub struct Globals<'a> {
    program: &'a Program<'a>,
    /// Each member's record, symbol and size.
    sections: BTreeMap<Vec<u8>, Vec<(TypeId, Symbol, u32)>>,
    externs: FxHashSet<GlobalId>,
    pub uses_trap: bool,
}

impl<'a> Globals<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        Globals { program, sections: BTreeMap::new(), externs: FxHashSet::default(), uses_trap: false }
    }

    fn variables(&self, maps: bool) -> impl Iterator<Item = GlobalId> + use<'a> {
        let module = self.program.module;
        let is_table = |id| module[id].section() == Some(JUMP_TABLES.as_bytes());
        let is_map = |id| module[id].section().is_some_and(|name| name.starts_with(b".maps"));
        module.global_ids().filter(move |&id| module[id].as_variable().is_some() && !is_table(id) && is_map(id) == maps)
    }

    /// These come first, while nothing is known of their types.
    pub fn add_maps(&mut self, builder: &mut Builder) -> Result<()> {
        self.variables(true).try_for_each(|id| self.add_variable(builder, id, true).map_err(|it| it.in_global(id)))
    }

    pub fn add_the_rest(mut self, builder: &mut Builder, stream: &mut Stream) -> Result<()> {
        self.variables(false)
            .try_for_each(|id| self.add_variable(builder, id, false).map_err(|it| it.in_global(id)))?;
        if self.uses_trap && !self.externs.iter().any(|&id| *self.program.module[id].name == *TRAP.as_bytes()) {
            let (name, prototype) =
                (builder.identifier(TRAP.as_bytes()), builder.add(Record::new(Kind::Prototype, 0, 0)));
            let function = builder.add(Record { count: EXTERN, ..Record::new(Kind::Function, name, prototype) });
            self.place(b".ksyms", function, stream.named(TRAP.as_bytes()), 0);
        }
        for (name, members) in self.sections {
            ensure!(members.len() <= MAX_ITEMS, "BTF cannot describe a section of over {MAX_ITEMS} variables");
            // The loader fills in the section's size.
            let mut record = Record::new(Kind::DataSection, builder.types.table.string(&name), 0);
            for (member, symbol, size) in members {
                record.push_item(&[member, 0, size]);
                builder.types.table.placed_symbols.push(symbol);
            }
            builder.add(record);
        }
        Ok(())
    }

    fn place(&mut self, section: &[u8], record: TypeId, symbol: Symbol, size: u32) {
        self.sections.entry(section.into()).or_default().push((record, symbol, size));
    }

    fn add_variable(&mut self, builder: &mut Builder, id: GlobalId, is_map: bool) -> Result<()> {
        let (module, global) = (self.program.module, &self.program.module[id]);
        let section = self.program.section_of_variable(id)?;
        let name = section.as_ref().map(|section| &*section.name).or(global.section());
        // A loader needs the section's record to make a map of its constants.
        if section.as_ref().is_some_and(|it| it.kind == SectionKind::ReadOnly && *it.name == *b".rodata")
            && global.linkage == Linkage::Private
        {
            self.sections.entry(b".rodata".into()).or_default();
        }
        let Some(expression) = attached(module, &global.attachments, "dbg") else { return Ok(()) };
        let expression = builder.node(expression)?;
        let Some(variable) = builder.child(&expression, Field::Variable)? else { return Ok(()) };
        if is_map {
            add_map_members(builder, variable.reference(Field::Type))?;
        }
        let ty = builder.complete(variable.reference(Field::Type))?;
        let linkage = match global.linkage {
            Linkage::Private | Linkage::Appending | Linkage::Common => return Ok(()),
            Linkage::Internal => STATIC,
            _ if global.is_emitted() => GLOBAL,
            _ => EXTERN,
        };
        // A loader finds the others in the symbol table by this name.
        let spelling =
            if linkage == STATIC { builder.identifier(&global.name) } else { builder.types.table.string(&global.name) };
        let record = builder.add(Record::new(Kind::Variable, spelling, ty).with_words(&[linkage]));
        builder.add_declaration_tags(&variable, record, None)?;
        if let Some(name) = name {
            let size = module.layout(global.value_type).map_or(0, |layout| layout.size);
            self.place(name, record, Symbol::Listed(id.0), size as u32);
        }
        self.add_externs_within(builder, global.as_variable().and_then(|it| it.initialiser))
    }

    /// A map of programs may start out with those of another object.
    fn add_externs_within(&mut self, builder: &mut Builder, initialiser: Option<Value>) -> Result<()> {
        let (view, mut pending, mut seen) = (self.program.view(), Vec::from_iter(initialiser), FxHashSet::default());
        while let Some(value) = pending.pop() {
            match view.constant(value).map(|(constant, pool)| (constant.kind, pool)) {
                Some((ConstantKind::Aggregate(members), pool)) if seen.insert(value) => {
                    pending.extend(members.of(&pool.operands))
                }
                _ => value.as_global().into_iter().try_for_each(|id| self.add_extern(builder, id))?,
            }
        }
        Ok(())
    }

    /// Does nothing unless it is a function that is declared, with debug info.
    pub fn add_extern(&mut self, builder: &mut Builder, id: GlobalId) -> Result<()> {
        let (module, global) = (self.program.module, &self.program.module[id]);
        let subprogram = attached(module, &global.attachments, "dbg").filter(|_| global.as_function().is_some());
        let Some(subprogram) = subprogram.filter(|_| self.externs.insert(id)) else { return Ok(()) };
        let subprogram = builder.node(subprogram)?;
        let signature = builder.child(&subprogram, Field::Type)?;
        let prototype = builder.prototype(signature.as_deref(), |_, _| 0)?;
        let record = builder.add_function(&subprogram, prototype, EXTERN)?;
        if let Some(section) = global.section() {
            self.place(section, record, Symbol::Listed(id.0), 0);
        }
        Ok(())
    }
}

/// A map's definition gives the types of its keys and values by pointers, and the loader needs those whole. So does it
/// those of a definition within it.
fn add_map_members(builder: &mut Builder, definition: Option<MetadataId>) -> Result<()> {
    let (mut pending, mut seen) = (Vec::from_iter(definition), FxHashSet::default());
    while let Some(id) = pending.pop() {
        if builder.is_known(id) || !seen.insert(id) {
            continue;
        }
        let node = builder.node(id)?;
        if node.number(Field::Tag) != dwarf::STRUCTURE_TYPE || is_declaration(&node) {
            pending.extend(node.reference(Field::BaseType));
            continue;
        }
        for member in builder.list(&node, Field::Elements)?.into_iter().flatten() {
            let Some(base) = builder.node(member)?.reference(Field::BaseType) else { continue };
            if builder.node(base)?.kind == NodeKind::CompositeType {
                pending.push(base);
            } else {
                builder.complete(Some(base))?;
            }
        }
    }
    Ok(())
}
