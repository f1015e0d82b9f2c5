//! The module's block: its own records, and the tables nested in it.

use lowr_ir::{
    Attachment, Decoder, Function, GlobalId, GlobalKind, Module, NamedMetadata, Result, SyncScope, View, bail, ensure,
};
use rustc_hash::FxHashSet;

use super::attributes::Groups;
use super::body::BodyDecoder;
use super::constants::ConstantReader;
use super::fields::{Fields, text, undefined};
use super::globals::GlobalReader;
use super::metadata::{Annotation, Index};
use super::stream::{Block, BlockInfo, Entry, Extent};
use super::values::{ConstantCheck, Values};
use super::{Header, block, constants, types};

const VERSION: u64 = 1;
const TRIPLE: u64 = 2;
const DATA_LAYOUT: u64 = 3;
const ASM: u64 = 4;
const SOURCE_FILENAME: u64 = 16;
const KIND: u64 = 6;

pub fn read<'a>(mut header: Header<'a>, extent: Extent, strings: &'a [u8]) -> Result<Header<'a>> {
    header.attribute_lists.push(Default::default());
    let bytes = header.bytes;
    let mut reader = ModuleReader { header, globals: GlobalReader::new(strings), ..ModuleReader::default() };
    let (mut block, mut record) = (Block::open(bytes, extent, &[]), Vec::new());
    loop {
        match block.next(&mut record)? {
            Entry::End => return reader.finish(),
            Entry::Block(extent) => reader.block(extent, &mut record)?,
            Entry::Record(code) => reader.record(code, &record)?,
        }
    }
}

#[derive(Default)]
struct ModuleReader<'a> {
    header: Header<'a>,
    globals: GlobalReader<'a>,
    groups: Groups,
    values: Values<'a>,
    bodies: Vec<Extent>,
    metadata: Option<Extent>,
}

impl<'a> ModuleReader<'a> {
    fn record(&mut self, code: u64, record: &[u64]) -> Result<()> {
        let module = &mut self.header.module;
        match code {
            VERSION => {
                self.header.version = Fields(record).next()?;
                ensure!(self.header.version <= 2, "unknown version {} of the bitcode", self.header.version);
            }
            TRIPLE => module.triple = text(record).into(),
            DATA_LAYOUT => module.set_data_layout(text(record).into())?,
            SOURCE_FILENAME => module.source_filename = text(record).into(),
            ASM => {
                module.asm = text(record);
                module.asm.extend(module.asm.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
            }
            _ => {
                let global = self.globals.record(&mut self.header, code, Fields(record))?;
                // The types of old globals are looked up by their ids, as if those were their values'.
                let is_in_order = global.is_none() || self.header.module.globals.len() == self.values.own.len() + 1;
                ensure!(is_in_order || !self.header.is_old(), "a global of the bitcode is out of place");
                self.values.own.extend(global);
            }
        }
        Ok(())
    }

    fn block(&mut self, extent: Extent, record: &mut Vec<u64>) -> Result<()> {
        let is_old = self.header.is_old();
        let (module, block_info, bytes) = (&mut self.header.module, &mut self.header.block_info, self.header.bytes);
        let mut block = block_info.open(bytes, extent);
        // Before LLVM 3.8, the kinds of attachment lay in a block of metadata of their own.
        let is_kinds =
            extent.id == block::METADATA && is_old && block_info.open(bytes, extent).next_record(record)? == Some(KIND);
        match if is_kinds { block::ATTACHMENT_KINDS } else { extent.id } {
            block::FUNCTION => self.bodies.push(extent),
            block::INFO => *block_info = BlockInfo::read(bytes, extent)?,
            block::TYPES if !self.header.types.is_empty() => bail!("the bitcode has two tables of types"),
            block::TYPES => self.header.types = types::read(block, &mut module.types)?,
            block::ATTRIBUTE_GROUPS => self.groups = Groups::read(block, &self.header.types, &module.attributes)?,
            block::ATTRIBUTE_LISTS => {
                self.header.attribute_lists = self.groups.read_lists(block, &module.attributes)?
            }
            block::METADATA => ensure!(self.metadata.replace(extent).is_none(), "two blocks of module metadata"),
            block::CONSTANTS => {
                let (types, type_table, pool) = (&module.types, &self.header.types, &mut module.constants);
                ConstantReader { types, type_table, values: &mut self.values, pool }.read(block, record)?;
                if is_old {
                    constants::list_types(block_info.open(bytes, extent), record, &mut self.header.known)?;
                }
            }
            block::VALUE_NAMES if self.header.version < 2 => name_globals(module, block, record)?,
            block::ATTACHMENT_KINDS => {
                while block.next_record(record)?.is_some() {
                    let mut fields = Fields(record);
                    self.header.attachment_kinds.insert(fields.next()?, module.words.intern(text(fields.0).into()));
                }
            }
            block::BUNDLE_TAGS => {
                while block.next_record(record)?.is_some() {
                    self.header.bundle_tags.push(module.words.intern(text(record).into()));
                }
            }
            block::SYNC_SCOPES => {
                while block.next_record(record)?.is_some() {
                    self.header.sync_scopes.push(module.sync_scope(&text(record))?);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Header<'a>> {
        let mut header = self.header;
        self.globals.resolve(&mut header.module, &self.values)?;
        header.values = self.values.own;
        check_names(&header.module)?;

        let mut bodies = self.bodies.drain(..);
        for global in &header.module.globals {
            let has_body = global.as_function().is_some_and(|function| function.has_body);
            let body = if has_body { bodies.next() } else { None };
            ensure!(body.is_some() == has_body, "the bitcode lacks the body of a function");
            header.bodies.push(body);
        }

        let (mut depths, outside) = (Vec::new(), Function::default());
        let view = View::new(&header.module, &outside);
        ConstantCheck { header: &header, view, depths: &mut depths }.run(&header.module.constants)?;
        header.constant_depths = depths;

        if let Some(extent) = self.metadata {
            read_metadata(&mut header, extent)?;
        }
        if header.sync_scopes.is_empty() {
            header.sync_scopes = vec![SyncScope::SINGLE_THREAD, SyncScope::SYSTEM];
        }
        if header.is_old() && header.producer.0.is_empty() {
            find_personalities(&mut header);
        }
        Ok(header)
    }
}

/// Before LLVM 5, the names of globals lay in a symbol table.
fn name_globals(module: &mut Module, mut table: Block, record: &mut Vec<u64>) -> Result<()> {
    const WITH_OFFSET: u64 = 3;
    while let Some(code) = table.next_record(record)? {
        let mut fields = Fields(record);
        let id = fields.next()?;
        fields.take((code == WITH_OFFSET).into())?;
        let global = module.globals.get_mut(id as usize).ok_or_else(|| undefined("global", id))?;
        global.name = text(fields.0).into();
        if let GlobalKind::Function(function) = &mut global.kind {
            *function = function.named(&global.name);
        }
    }
    Ok(())
}

/// Before LLVM 3.7, only a function's landing pads named its personality. A body's errors wait for its decoder.
fn find_personalities(header: &mut Header) {
    let (mut decoder, mut body) = (BodyDecoder::new(header, false), Function::default());
    let mut named = |id: GlobalId| {
        header.bodies[id.index()].and_then(|_| decoder.body(id, &mut body).ok())?;
        decoder.old.personality.filter(|it| it.as_global().is_some())
    };
    let found: Vec<_> = header.module.global_ids().map(&mut named).collect();
    for (global, personality) in header.module.globals.iter_mut().zip(found) {
        if let GlobalKind::Function(function) = &mut global.kind {
            function.personality = function.personality.or(personality);
        }
    }
}

fn check_names(module: &Module) -> Result<()> {
    let mut seen = FxHashSet::with_capacity_and_hasher(module.globals.len(), Default::default());
    for name in module.globals.iter().map(|global| &*global.name).filter(|name| !name.is_empty()) {
        ensure!(seen.insert(name), "the bitcode has two globals named '{}'", name.escape_ascii());
    }
    Ok(())
}

fn read_metadata(header: &mut Header, extent: Extent) -> Result<()> {
    let mut index = Index::default();
    let annotations = index.read(header.bytes, &header.block_info, extent, &mut Vec::new())?;
    let node = |id: u64| index.id(id).ok_or_else(|| undefined("metadata node", id));
    for annotation in annotations {
        match annotation {
            Annotation::Named { name, nodes } => {
                let nodes = nodes.into_iter().map(node).collect::<Result<_>>()?;
                header.module.named_metadata.push(NamedMetadata { name: name.into(), nodes });
            }
            Annotation::Attached { value, kind, node: id } => {
                let global = header.values.get(value as usize).and_then(|slot| slot.value.as_global());
                let GlobalId(global) = global.ok_or_else(|| undefined("global", value))?;
                let attachment = Attachment { kind: header.attachment_kind(kind)?, node: node(id)? };
                header.module.globals[global as usize].attachments.push(attachment);
            }
        }
    }
    header.metadata = index;
    Ok(())
}
