//! Writes `.eh_frame`: an entry for each function, after a common entry for each way of handling exceptions.

use rustc_hash::FxHashMap;

use super::FrameEntry;
use super::contents::Place;
use super::link::{Object, Placed};
use crate::{Error, PointerEncoding, Result, Section, SectionKind, Symbol};

/// What the functions that share a common entry agree on.
#[derive(PartialEq, Eq, Hash)]
struct Kind {
    personality: Option<(PointerEncoding, Target)>,
    table: Option<PointerEncoding>,
    is_signal: bool,
    has_second_key: bool,
}

/// A symbol's index, and its place.
type Target = (Option<u32>, Option<Place>);

impl Object<'_> {
    pub(super) fn add_frames(&mut self, all: &[Placed]) -> Result<()> {
        if all.iter().all(|placed| placed.fragment.frames.is_empty()) {
            return Ok(());
        }
        let section = self.contents.reopen(Section::new(".eh_frame", SectionKind::ReadOnly), 3);
        self.contents.sections[section as usize].relocations.reserve(all.len());
        let mut common_entries = FxHashMap::default();
        for &placed in all {
            for frame in &placed.fragment.frames {
                let kind = Kind {
                    personality: frame.personality.map(|(encoding, symbol)| (encoding, self.look_up(placed, symbol))),
                    table: frame.table.map(|(encoding, _)| encoding),
                    is_signal: frame.is_signal,
                    has_second_key: frame.has_second_key,
                };
                let common_entry = match common_entries.get(&kind) {
                    Some(&known) => known,
                    None => {
                        let start = self.add_common_entry(section, &kind)?;
                        *common_entries.entry(kind).or_insert(start)
                    }
                };
                self.add_frame(section, common_entry, placed, frame)?;
            }
        }
        Ok(())
    }

    /// Returns where it starts. Each letter of its name announces a part of its further data.
    fn add_common_entry(&mut self, section: u32, kind: &Kind) -> Result<u64> {
        const VERSION: u8 = 1;
        let (mut head, mut data) = (vec![0, 0, 0, 0, VERSION, b'z'], Vec::new());
        if let Some((encoding, _)) = kind.personality {
            head.push(b'P');
            data.push(encoding.0);
            data.extend_from_slice(encoding.blank());
        }
        for (letter, encoding) in [(b'L', kind.table), (b'R', Some(PointerEncoding::RELATIVE))] {
            head.extend(encoding.map(|_| letter));
            data.extend(encoding.map(|encoding| encoding.0));
        }
        head.extend(kind.is_signal.then_some(b'S'));
        head.extend(kind.has_second_key.then_some(b'B'));
        let basis = &self.architecture().unwind;
        let data_factor = basis.data_unit.wrapping_neg() as u8 & 0x7f;
        head.extend([0, basis.code_unit as u8, data_factor, basis.return_address, data.len() as u8]);
        basis.on_entry.iter().for_each(|&step| basis.encode(0, step, &mut data));
        let start = self.add_record(section, &[&head, &data]);
        if let Some((encoding, target)) = kind.personality {
            self.point(Place { section, offset: start + 4 + head.len() as u64 + 1 }, encoding, target)?;
        }
        Ok(start)
    }

    fn add_frame(&mut self, section: u32, common_entry: u64, placed: Placed, frame: &FrameEntry) -> Result<()> {
        /// Where the entry points to the function, and to its exception table.
        const FUNCTION: u64 = 8;
        const TABLE: u64 = 17;
        let distance = self.contents.sections[section as usize].size - common_entry;
        let start = self.add_record(
            section,
            &[
                &(distance as u32 + 4).to_le_bytes(),
                PointerEncoding::RELATIVE.blank(),
                &frame.length.to_le_bytes(),
                &[room_for(frame.table).len() as u8],
                room_for(frame.table),
                &placed.fragment.frame_instructions[frame.instructions.clone()],
            ],
        );
        let at = |offset| Place { section, offset: start + offset };
        self.point(at(FUNCTION), PointerEncoding::RELATIVE, (None, Some(placed.place(frame.start))))?;
        frame.table.map_or(Ok(()), |(encoding, table)| self.point(at(TABLE), encoding, self.look_up(placed, table)))
    }

    /// Appends a length and the parts, padded with instructions that do nothing. Returns where the length is.
    fn add_record(&mut self, section: u32, parts: &[&[u8]]) -> u64 {
        let start = self.contents.sections[section as usize].size;
        let length = parts.iter().map(|part| part.len()).sum::<usize>();
        self.contents.append(section, &(length.next_multiple_of(4) as u32).to_le_bytes());
        parts.iter().for_each(|part| self.contents.append(section, part));
        self.contents.append(section, &[0; 3][..length.wrapping_neg() % 4]);
        start
    }

    fn point(&mut self, at: Place, encoding: PointerEncoding, target: Target) -> Result<()> {
        let kind = (self.architecture().data_relocation)(encoding.blank().len() as u8, encoding.is_relative());
        self.relocate(at, kind.ok_or_else(|| Error("the target cannot unwind".into()))?, target, 0)
    }
}

fn room_for(pointer: Option<(PointerEncoding, Symbol)>) -> &'static [u8] {
    pointer.map_or(&[], |(encoding, _)| encoding.blank())
}
