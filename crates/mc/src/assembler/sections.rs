//! Switching sections. Each section that a fragment's assembly enters has one piece, which stays open to the end.

use object::elf;

use super::Statement;
use super::expression::integer;
use crate::object::OpenPiece;
use crate::{Error, ObjectStream, Result, Section, SectionKind, refuse};

const MAX_PIECES: usize = 1 << 12;

#[derive(Default)]
pub struct Sections {
    /// The first is the one that the text starts in. The stream holds the contents of the current one.
    pieces: Vec<Parked>,
    position: Position,
    pushed: Vec<Position>,
}

struct Parked {
    section: Section,
    subsection: i64,
    contents: OpenPiece,
}

/// Indices into the pieces.
#[derive(Clone, Copy, Default)]
struct Position {
    current: usize,
    previous: usize,
}

impl Sections {
    fn go(&mut self, to: Position, stream: &mut ObjectStream) {
        if to.current != self.position.current {
            stream.swap_piece(&mut self.pieces[self.position.current].contents);
            stream.swap_piece(&mut self.pieces[to.current].contents);
        }
        self.position = to;
    }

    fn enter(&mut self, section: Section, subsection: i64, stream: &mut ObjectStream) -> Result<()> {
        if self.pieces.is_empty() {
            self.pieces.push(Parked {
                section: stream.section().clone(),
                subsection: 0,
                contents: OpenPiece::default(),
            });
        }
        let is_unstated = section.kind == SectionKind::Unstated;
        let is_same = |known: &Section| *known == section || (is_unstated && known.name == section.name);
        let section =
            self.pieces.iter().map(|piece| &piece.section).find(|known| is_same(known)).unwrap_or(&section).clone();
        let known = self.pieces.iter().position(|piece| piece.section == section && piece.subsection == subsection);
        let current = known.unwrap_or(self.pieces.len());
        if current == MAX_PIECES {
            refuse!("the assembly enters more than the limit of {MAX_PIECES} sections");
        } else if known.is_none() {
            self.pieces.push(Parked { contents: OpenPiece::new(section.clone()), section, subsection });
        }
        self.go(Position { current, previous: self.position.current }, stream);
        Ok(())
    }

    /// Returns whether the text had done so itself.
    pub fn return_home(&mut self, stream: &mut ObjectStream) -> bool {
        let is_home = self.position.current == 0;
        self.go(Position::default(), stream);
        self.pushed.clear();
        is_home
    }

    /// Closes the stream's own piece, and then those of the assembly.
    pub fn close(&mut self, stream: &mut ObjectStream) -> Result<()> {
        let mut has_open_frame = stream.frame_offset().is_some();
        stream.close_piece();
        self.pieces.sort_by_key(|piece| piece.subsection);
        for mut piece in self.pieces.drain(..) {
            stream.swap_piece(&mut piece.contents);
            has_open_frame |= stream.frame_offset().is_some();
            stream.close_piece();
        }
        if has_open_frame {
            Err(Error("the assembly has a .cfi_startproc without a .cfi_endproc".into()))
        } else {
            Ok(())
        }
    }
}

impl Statement<'_> {
    pub(super) fn section_directive(&mut self, directive: &str) -> Result<bool> {
        let sections = &mut self.assembler.pass.sections;
        let Position { current, previous } = sections.position;
        match directive {
            ".text" | ".data" | ".bss" | ".rodata" | ".tdata" | ".tbss" | ".subsection" => {
                let section = if directive == ".subsection" {
                    self.stream.section().clone()
                } else {
                    Section::called(directive.as_bytes())
                };
                let subsection = if self.is_at_end() { 0 } else { self.number()? };
                self.enter(section, subsection)?;
            }
            ".section" | ".pushsection" => {
                sections.pushed.extend((directive == ".pushsection").then_some(sections.position));
                let section = self.section()?;
                self.enter(section, 0)?;
            }
            ".popsection" => match sections.pushed.pop() {
                Some(position) => sections.go(position, self.stream),
                None => refuse!("no section has been pushed"),
            },
            ".previous" => sections.go(Position { current: previous, previous: current }, self.stream),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn enter(&mut self, section: Section, subsection: i64) -> Result<()> {
        self.assembler.pass.sections.enter(section, subsection, self.stream)
    }

    pub(super) fn within(&mut self, section: Section, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let position = self.assembler.pass.sections.position;
        let result = self.enter(section, 0).and_then(|()| work(self));
        self.assembler.pass.sections.go(position, self.stream);
        result
    }

    /// `name, "flags", @type, entry size, group, comdat, unique, number`, of which all but the name may be left out.
    fn section(&mut self) -> Result<Section> {
        let mut section = Section::called(&self.loose_name()?);
        if !self.eat(",") {
            return Ok(section);
        }
        let letters = self.string()?;
        let mut flags = section.elf_flags();
        for letter in letters.iter().filter(|&&letter| letter != b'?') {
            match Section::FLAG_LETTERS.iter().find(|known| known.1 == *letter) {
                Some((flag, _)) => flags |= flag,
                None => refuse!("the section flag '{}' is not supported", letter.escape_ascii()),
            }
        }
        let elf_type = if self.eat(",") { self.section_type()? } else { section.kind.elf_type() };
        let entry_size = if flags & elf::SHF_MERGE != 0 { self.entry_size()? } else { 0 };
        if flags & elf::SHF_GROUP != 0 {
            self.expect(",")?;
            section.group = Some(self.loose_name()?.into());
            section.comdat = self.eat(", comdat");
        } else if letters.contains(&b'?') {
            (section.group, section.comdat) = (self.stream.section().group.clone(), self.stream.section().comdat);
        }
        // Sections that differ only by this number end up side by side anyway.
        if self.eat(", unique,") {
            self.number()?;
        }
        section.retained = flags & elf::SHF_GNU_RETAIN != 0;
        section.kind = SectionKind::of(flags & !(elf::SHF_GROUP | elf::SHF_GNU_RETAIN), elf_type, entry_size);
        Ok(section)
    }

    fn section_type(&mut self) -> Result<u32> {
        let name = self.type_name()?;
        let known = Section::TYPE_WORDS.iter().find(|known| known.1.as_bytes() == name).map(|known| known.0);
        known
            .or_else(|| integer(&name)?.try_into().ok())
            .ok_or_else(|| Error(format!("the section type '{}' is not supported", name.escape_ascii())))
    }

    fn entry_size(&mut self) -> Result<u8> {
        match self.further_number()? {
            Some(size @ 1..=255) => Ok(size as u8),
            _ => refuse!("a section that is merged needs an entry size from 1 to 255"),
        }
    }
}
