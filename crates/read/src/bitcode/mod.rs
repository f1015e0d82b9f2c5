//! Reads bitcode of LLVM 3.0 to 22, and tries that of later ones.
//!
//! [`read`] decodes the module's header, and notes where each body and each metadata node lies. A worker's decoder
//! goes back to those places on demand.

mod attributes;
mod body;
mod calls;
mod constants;
mod fields;
mod globals;
mod instructions;
mod metadata;
mod module;
mod notes;
mod old;
mod stream;
mod types;
mod values;

use lowr_ir::{AttributeListId, Decoder, Error, GlobalId, Module, Result, Source, SyncScope, ensure};
use rustc_hash::FxHashMap;

use self::stream::{Block, BlockInfo, Entry, Extent};

const MAGIC: &[u8] = b"BC\xc0\xde";
const WRAPPER_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";

/// The kinds of block.
mod block {
    pub const INFO: u64 = 0;
    pub const MODULE: u64 = 8;
    pub const ATTRIBUTE_LISTS: u64 = 9;
    pub const ATTRIBUTE_GROUPS: u64 = 10;
    pub const CONSTANTS: u64 = 11;
    pub const FUNCTION: u64 = 12;
    pub const IDENTIFICATION: u64 = 13;
    pub const VALUE_NAMES: u64 = 14;
    pub const METADATA: u64 = 15;
    pub const ATTACHMENTS: u64 = 16;
    pub const TYPES: u64 = 17;
    pub const BUNDLE_TAGS: u64 = 21;
    pub const ATTACHMENT_KINDS: u64 = 22;
    pub const STRING_TABLE: u64 = 23;
    pub const SYNC_SCOPES: u64 = 26;
}

pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(WRAPPER_MAGIC)
}

/// Reads all of a module but its bodies and metadata nodes.
pub fn read<'a>(bytes: &'a [u8]) -> Result<Box<dyn Source<'a> + 'a>> {
    let bytes = without_wrapper(bytes)?;
    let (mut file, mut record) = (Block::open(bytes, Extent::of_file(bytes), &[]), Vec::new());
    let (mut module, mut strings, mut producer) = (None, None, Producer::default());
    while strings.is_none() && file.remaining_bits() > 64 {
        let Entry::Block(extent) = file.next(&mut record)? else { break };
        let mut contents = Block::open(bytes, extent, &[]);
        match extent.id {
            block::IDENTIFICATION => producer = Producer::read(contents)?,
            block::MODULE => ensure!(module.replace(extent).is_none(), "the bitcode holds more than one module"),
            block::STRING_TABLE => strings = contents.next_record(&mut record)?.map(|_| &bytes[contents.blob]),
            _ => {}
        }
    }
    let module = module.ok_or_else(|| Error::new("the bitcode holds no module"))?;
    let header = Header { bytes, producer: producer.clone(), ..Header::default() };
    Ok(Box::new(module::read(header, module, strings.unwrap_or_default()).map_err(|error| producer.blame(error))?))
}

fn without_wrapper(bytes: &[u8]) -> Result<&[u8]> {
    let word = |index: usize| Some(u32::from_le_bytes(*bytes.get(4 * index..)?.first_chunk()?) as usize);
    let wrapped = || bytes.get(word(2)?..)?.get(..word(3)?);
    let inner = if bytes.starts_with(WRAPPER_MAGIC) { wrapped() } else { Some(bytes) };
    inner.filter(|inner| inner.starts_with(MAGIC)).ok_or_else(|| Error::new("the bitcode's header is damaged"))
}

/// What wrote the file, such as `LLVM17.0.6`. Empty before LLVM 3.8.
#[derive(Clone, Default)]
struct Producer(String);

impl Producer {
    const LATEST_KNOWN: u32 = 22;

    fn read(mut identification: Block) -> Result<Producer> {
        const NAME: u64 = 1;
        const EPOCH: u64 = 2;
        let (mut producer, mut record) = (Producer::default(), Vec::new());
        while let Some(code) = identification.next_record(&mut record)? {
            match code {
                NAME => producer.0 = fields::text(&record).escape_ascii().to_string(),
                EPOCH if record != [0] => return Err(producer.blame(Error::new("the bitcode is of a later epoch"))),
                _ => {}
            }
        }
        Ok(producer)
    }

    fn major_version(&self) -> Option<u32> {
        self.0.strip_prefix("LLVM")?.split('.').next()?.parse().ok()
    }

    /// Names the producer, unless it is an LLVM that lowr knows.
    #[cold]
    fn blame(&self, error: Error) -> Error {
        if self.0.is_empty() || self.major_version().is_some_and(|version| version <= Self::LATEST_KNOWN) {
            return error;
        }
        error.adding(&format!(" (it was written by '{}', and lowr knows LLVM up to {})", self.0, Self::LATEST_KNOWN))
    }
}

/// A module, with what the numbers in its records stand for.
#[derive(Default)]
struct Header<'a> {
    module: Module<'a>,
    bytes: &'a [u8],
    block_info: BlockInfo,
    producer: Producer,
    /// 0 while operands were absolute, 1 while names lay in the symbol table, and 2 since LLVM 5.
    version: u64,
    types: types::TypeTable,
    attribute_lists: Vec<AttributeListId>,
    values: Vec<values::Slot>,
    /// By value, if the bodies are [`old`].
    known: Vec<types::Known>,
    /// How deeply each of the module's constants nests.
    constant_depths: Vec<u16>,
    /// By global.
    bodies: Vec<Option<Extent>>,
    metadata: metadata::Index<'a>,
    attachment_kinds: FxHashMap<u64, u32>,
    bundle_tags: Vec<u32>,
    sync_scopes: Vec<SyncScope>,
}

impl Header<'_> {
    fn open(&self, extent: Extent) -> Block<'_> {
        self.block_info.open(self.bytes, extent)
    }

    /// A function's block, past its first record, and the number of basic blocks that that record declares.
    fn open_body(&self, function: GlobalId, record: &mut Vec<u64>) -> Result<(Block<'_>, u32)> {
        const DECLARE_BLOCKS: u64 = 1;
        let extent = self.bodies.get(function.index()).copied().flatten();
        let mut block = self.open(extent.ok_or_else(|| Error::new("the bitcode lacks the body of a function"))?);
        let is_declared = matches!(block.next(record)?, Entry::Record(DECLARE_BLOCKS));
        let count = record.first().copied().filter(|&count| is_declared && count <= block.remaining_bits() as u64);
        ensure!(count.is_some_and(|count| count > 0), "a body of the bitcode does not declare its blocks");
        Ok((block, record[0].min(lowr_ir::limits::MAX_ITEMS.into()) as u32))
    }

    /// Whether the bodies rely on what pointers point to.
    fn is_old(&self) -> bool {
        self.types.has_typed_pointers() && self.producer.major_version().is_none_or(|version| version < 14)
    }

    fn block_count(&self, function: GlobalId) -> Result<u32> {
        Ok(self.open_body(function, &mut Vec::new())?.1)
    }

    fn attachment_kind(&self, id: u64) -> Result<u32> {
        self.attachment_kinds.get(&id).copied().ok_or_else(|| fields::undefined("kind of attachment", id))
    }
}

impl<'a> Source<'a> for Header<'a> {
    fn module(&self) -> &Module<'a> {
        &self.module
    }

    fn module_mut(&mut self) -> &mut Module<'a> {
        &mut self.module
    }

    fn body_size(&self, function: GlobalId) -> usize {
        self.bodies.get(function.index()).copied().flatten().map_or(0, |extent| (extent.end - extent.start) / 8)
    }

    fn decoder(&self, keep_names: bool) -> Box<dyn Decoder + '_> {
        Box::new(body::BodyDecoder::new(self, keep_names))
    }
}
