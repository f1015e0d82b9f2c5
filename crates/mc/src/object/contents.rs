//! The output's sections. Their bytes lie in one buffer, each where it will be in the file, so they are copied once.

use std::borrow::Cow;
use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::link::Relocation;
use super::{ObjectFragment, Piece, too_large};
use crate::{Architecture, MAX_OBJECT_BYTES, Result, Section, SectionKind};

/// A position in the output.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub section: u32,
    pub offset: u64,
}

pub struct OutputSection<'a> {
    pub section: Cow<'a, Section>,
    pub align_log2: u8,
    pub size: u64,
    /// In the file.
    pub start: usize,
    pub relocations: Vec<Relocation>,
    /// The most relocations that its pieces can need.
    fixup_count: usize,
}

#[derive(Default)]
pub struct Contents<'a> {
    pub sections: Vec<OutputSection<'a>>,
    /// The file so far.
    pub bytes: Vec<u8>,
    /// Each after its section's hash.
    indices: HashTable<(u64, u32)>,
    /// With all the padding that it can need.
    file_size: u64,
}

impl<'a> Contents<'a> {
    pub fn index_of(&mut self, section: Cow<'a, Section>) -> u32 {
        let hash = FxBuildHasher.hash_one(&section);
        let is_it = |&(known, index): &(u64, u32)| known == hash && self.sections[index as usize].section == section;
        let is_meant = |known: &OutputSection| known.section.name == section.name && known.section.kind.holds_bytes();
        let meant = || (section.kind == SectionKind::Unstated).then(|| self.sections.iter().position(is_meant))?;
        let known = self.indices.find(hash, is_it).map(|known| known.1).or_else(|| Some(meant()? as u32));
        known.unwrap_or_else(|| {
            let index = self.sections.len() as u32;
            self.indices.insert_unique(hash, (hash, index), |known| known.0);
            let relocations = Vec::new();
            self.sections.push(OutputSection {
                section,
                align_log2: 0,
                size: 0,
                start: 0,
                relocations,
                fixup_count: 0,
            });
            index
        })
    }

    pub(super) fn place(&mut self, piece: &'a Piece) -> Result<Place> {
        let section = self.index_of(Cow::Borrowed(&piece.section));
        let output = &mut self.sections[section as usize];
        let offset = output.size.next_multiple_of(1 << piece.align_log2);
        let end = Some(offset + piece.bytes.len() as u64 + piece.zeroes)
            .filter(|&end| end < 1 << 62)
            .ok_or_else(too_large)?;
        if piece.section.kind.holds_bytes() {
            // A section's alignment pads the file as well.
            self.file_size += end - output.size + (1u64 << piece.align_log2).saturating_sub(1 << output.align_log2);
            if self.file_size > MAX_OBJECT_BYTES {
                return Err(too_large());
            }
        }
        output.align_log2 = output.align_log2.max(piece.align_log2);
        output.size = end;
        output.fixup_count += piece.fixup_count as usize;
        Ok(Place { section, offset })
    }

    /// Gives the sections their places after a header, once all pieces have theirs. `rest` is room for what follows.
    pub fn lay_out(&mut self, header: usize, rest: usize) {
        let mut end = header;
        for output in &mut self.sections {
            let has_bytes = output.section.kind.holds_bytes() && output.size > 0;
            output.start = if has_bytes { end.next_multiple_of(1 << output.align_log2) } else { end };
            end = output.start + if has_bytes { output.size as usize } else { 0 };
            output.relocations.reserve_exact(output.fixup_count);
        }
        self.bytes.reserve_exact(end + rest);
        self.bytes.resize(end, 0);
    }

    /// Copies the pieces in, and makes the gaps between those of code do nothing.
    pub(super) fn fill(&mut self, architecture: &Architecture, fragments: &[&ObjectFragment], places: &[Place]) {
        let (mut ends, mut padding) = (Vec::from_iter(self.sections.iter().map(|output| output.start)), Vec::new());
        let pieces = fragments.iter().flat_map(|fragment| fragment.pieces.iter().map(move |piece| (fragment, piece)));
        for ((fragment, piece), place) in pieces.zip(places).filter(|((_, it), _)| it.section.kind.holds_bytes()) {
            let start = self.sections[place.section as usize].start + place.offset as usize;
            let gap =
                std::mem::replace(&mut ends[place.section as usize], start + piece.bytes.len() + piece.zeroes as usize)
                    ..start;
            if piece.section.kind.is_code() {
                padding.clear();
                (architecture.write_padding)(gap.len(), &mut padding);
                self.bytes[gap].copy_from_slice(&padding);
            }
            self.bytes[start..][..piece.bytes.len()].copy_from_slice(&fragment.bytes[piece.bytes.clone()]);
        }
    }

    /// The rest of a section, from a place on.
    #[inline]
    pub fn field(&mut self, at: Place) -> &mut [u8] {
        let output = &self.sections[at.section as usize];
        &mut self.bytes[output.start + at.offset as usize..output.start + output.size as usize]
    }

    /// Moves a section that holds bytes to the end of the file, where it can grow.
    pub fn reopen(&mut self, section: Section, align_log2: u8) -> u32 {
        let index = self.index_of(Cow::Owned(section));
        let output = &mut self.sections[index as usize];
        output.align_log2 = output.align_log2.max(align_log2);
        self.bytes.resize(self.bytes.len().next_multiple_of(1 << output.align_log2), 0);
        let old_start = std::mem::replace(&mut output.start, self.bytes.len());
        self.bytes.extend_from_within(old_start..old_start + output.size as usize);
        index
    }

    /// To the section that was reopened last.
    #[inline]
    pub fn append(&mut self, section: u32, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        self.sections[section as usize].size += bytes.len() as u64;
    }
}
