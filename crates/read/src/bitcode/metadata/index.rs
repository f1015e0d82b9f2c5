//! Finds the strings and records of a metadata block, without decoding its nodes.

use lowr_ir::limits::MAX_ITEMS;
use lowr_ir::{MetadataId, Result, bail, ensure};

use crate::bitcode::fields::{Fields, text};
use crate::bitcode::stream::{Abbreviation, Bits, Block, BlockInfo, Encoding, Entry, Extent};

const NAME: u64 = 4;
const KIND: u64 = 6;
const NAMED_NODE: u64 = 10;
const STRINGS: u64 = 35;
const GLOBAL_ATTACHMENT: u64 = 36;
const INDEX_OFFSET: u64 = 38;
const INDEX: u64 = 39;

/// The block's strings are numbered first, then its records.
#[derive(Default)]
pub struct Index<'a> {
    characters: &'a [u8],
    /// Where each string ends in `characters`.
    string_ends: Vec<u32>,
    /// Where each record starts in the input, in bits.
    records: Vec<usize>,
    extent: Extent,
    abbreviations: Vec<Abbreviation>,
}

/// A record of the block that defines no id, but uses some.
pub enum Annotation {
    Named { name: Vec<u8>, nodes: Vec<u64> },
    Attached { value: u64, kind: u64, node: u64 },
}

impl<'a> Index<'a> {
    pub fn clear(&mut self) {
        self.string_ends.clear();
        self.records.clear();
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.string_ends.len() + self.records.len()
    }

    #[inline]
    pub fn id(&self, index: u64) -> Option<MetadataId> {
        (index < self.count() as u64).then_some(MetadataId(index as u32))
    }

    pub fn string(&self, index: usize) -> Option<&'a [u8]> {
        let start = index.checked_sub(1).and_then(|before| self.string_ends.get(before)).map_or(0, |&end| end);
        Some(&self.characters[start as usize..*self.string_ends.get(index)? as usize])
    }

    /// Reads the record that defines `index`, and gives its code.
    pub fn record(&self, bytes: &[u8], index: usize, fields: &mut Vec<u64>) -> Result<u64> {
        let Some(&position) = self.records.get(index.wrapping_sub(self.string_ends.len())) else {
            bail!("metadata {index} of the bitcode is not a node");
        };
        let mut block = Block::open(bytes, self.extent, &self.abbreviations);
        block.bits.position = position;
        match block.next(fields)? {
            Entry::Record(code) => Ok(code),
            _ => bail!("the bitcode's index of metadata is damaged"),
        }
    }

    pub fn read(
        &mut self,
        bytes: &'a [u8],
        info: &BlockInfo,
        extent: Extent,
        record: &mut Vec<u64>,
    ) -> Result<Vec<Annotation>> {
        ensure!(self.count() == 0, "a block of metadata is out of place");
        let mut block = info.open(bytes, extent);
        let (mut annotations, mut name) = (Vec::new(), Vec::new());
        while let Some(code) = block.next_record(record)? {
            let mut fields = Fields(record);
            match code {
                STRINGS => self.read_strings(fields, &bytes[block.blob.clone()])?,
                INDEX_OFFSET => {
                    let [low, high] = fields.array()?;
                    self.read_positions(&mut block, low | high << 32, record)?;
                }
                NAME => name = text(record),
                NAMED_NODE => {
                    annotations.push(Annotation::Named { name: std::mem::take(&mut name), nodes: record.clone() })
                }
                GLOBAL_ATTACHMENT => {
                    let value = fields.next()?;
                    let attached = |pair: &[u64]| Annotation::Attached { value, kind: pair[0], node: pair[1] };
                    annotations.extend(fields.0.chunks_exact(2).map(attached));
                }
                KIND => {}
                _ => self.records.push(block.entry_start),
            }
        }
        ensure!(self.count() < MAX_ITEMS as usize, "there are over {MAX_ITEMS} metadata nodes");
        self.extent = extent;
        self.abbreviations = block.into_abbreviations();
        Ok(annotations)
    }

    /// The blob has each string's length, and then all their characters.
    fn read_strings(&mut self, mut fields: Fields, blob: &'a [u8]) -> Result<()> {
        let [count, offset] = fields.array()?;
        let fits = offset <= blob.len() as u64 && count <= offset * 8 && u32::try_from(blob.len()).is_ok();
        ensure!(fits && self.count() == 0, "the bitcode's metadata strings are damaged");
        let (mut lengths, mut end) = (Bits::new(blob, 0), 0u64);
        self.characters = &blob[offset as usize..];
        self.string_ends.extend((0..count).map(|_| {
            end = end.saturating_add(lengths.read(Encoding::VBR6));
            end as u32
        }));
        ensure!(end <= self.characters.len() as u64, "the bitcode's metadata strings are damaged");
        Ok(())
    }

    /// Jumps over the nodes to the file's own index, which has the distance from each to the next.
    fn read_positions(&mut self, block: &mut Block, offset: u64, record: &mut Vec<u64>) -> Result<()> {
        let mut position = block.bits.position;
        ensure!(offset < block.remaining_bits() as u64, "the bitcode's index of metadata is damaged");
        block.bits.position += offset as usize;
        ensure!(block.next_record(record)? == Some(INDEX), "the bitcode's index of metadata is damaged");
        self.records.extend(record.iter().map(|&distance| {
            position = position.saturating_add(distance as usize);
            position
        }));
        Ok(())
    }
}
