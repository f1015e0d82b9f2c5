//! The module's block: its own records, and the tables nested in it.

use lowr_ir::{Attachment, Function, GlobalId, Module, NamedMetadata, Result, View, ensure};
use rustc_hash::FxHashSet;

use super::attributes::Groups;
use super::constants::ConstantReader;
use super::fields::{Fields, text, undefined};
use super::globals::GlobalReader;
use super::metadata::{Annotation, Index};
use super::stream::{Block, BlockInfo, Entry, Extent};
use super::values::{ConstantCheck, Values};
use super::{Header, block, types};

const VERSION: u64 = 1;
const TRIPLE: u64 = 2;
const DATA_LAYOUT: u64 = 3;
const ASM: u64 = 4;
const SOURCE_FILENAME: u64 = 16;

pub fn read<'a>(bytes: &'a [u8], extent: Extent, strings: &'a [u8]) -> Result<Header<'a>> {
    let header = Header { bytes, attribute_lists: vec![Default::default()], ..Header::default() };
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
            VERSION => ensure!(record == [2], "the bitcode is older than LLVM 5's, or newer than LLVM 22's"),
            TRIPLE => module.triple = text(record).into(),
            DATA_LAYOUT => module.set_data_layout(text(record).into())?,
            SOURCE_FILENAME => module.source_filename = text(record).into(),
            ASM => {
                module.asm = text(record);
                module.asm.extend(module.asm.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
            }
            _ => self.values.own.extend(self.globals.record(&mut self.header, code, Fields(record))?),
        }
        Ok(())
    }

    fn block(&mut self, extent: Extent, record: &mut Vec<u64>) -> Result<()> {
        let (module, block_info, bytes) = (&mut self.header.module, &mut self.header.block_info, self.header.bytes);
        let mut block = block_info.open(bytes, extent);
        match extent.id {
            block::FUNCTION => self.bodies.push(extent),
            block::INFO => *block_info = BlockInfo::read(bytes, extent)?,
            block::TYPES => self.header.types = types::read(block, &mut module.types)?,
            block::ATTRIBUTE_GROUPS => self.groups = Groups::read(block, &self.header.types, &module.attributes)?,
            block::ATTRIBUTE_LISTS => {
                self.header.attribute_lists = self.groups.read_lists(block, &module.attributes)?
            }
            block::METADATA => ensure!(self.metadata.replace(extent).is_none(), "two blocks of module metadata"),
            block::CONSTANTS => {
                let (types, type_table, pool) = (&module.types, &self.header.types, &mut module.constants);
                ConstantReader { types, type_table, values: &mut self.values, pool }.read(block, record)?;
            }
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
        Ok(header)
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
