//! Puts the entries in their tree, fills the holes, and writes the sections.

use gimli::constants::*;
use lowr_ir::metadata::{Content, Field, Node};
use lowr_ir::{Decoder, Result};
use lowr_mc::{Section, SectionKind, Stream, Symbol, leb128};
use rustc_hash::FxHashMap;

use super::draft::{Address, Draft, Entry, Extent, Hole, Key, Part, Pen};
use super::lines::{self, File};
use super::{DebugInfo, invalid, lock};

/// The sections, in the order that they are written: each refers only to earlier ones.
#[derive(Clone, Copy)]
enum Table {
    Strings,
    Abbreviations,
    Lines,
    Locations,
    Ranges,
    Info,
}

/// What a linker or an assembler has to fill in.
#[derive(Clone, Copy)]
enum Link {
    Address(Address),
    ThreadOffset(Symbol),
    Length(Symbol, Symbol),
    Offset(Table, u32),
}

/// A section's bytes, with room for each link.
#[derive(Default)]
struct Contents {
    bytes: Vec<u8>,
    links: Vec<(u32, Link)>,
}

struct Joiner<'j> {
    shared: &'j DebugInfo,
    tables: [Contents; 6],
    shapes: Vec<Box<[u16]>>,
    /// By shape, without and with children: its code, or 0 until it is used.
    codes: Vec<[u32; 2]>,
    code_count: u32,
    /// By the number that the workers know them by, each with that in the table once it is used.
    files: Vec<(File, Option<u32>)>,
    /// One file may be spelt in several ways.
    paths: FxHashMap<Vec<u8>, u32>,
    used_files: Vec<File>,
    offsets: FxHashMap<Key, u32>,
    references: Vec<(u32, Key)>,
}

/// `relocates` is false where the sections are to refer to each other by plain offsets.
pub(crate) fn join(
    shared: &DebugInfo,
    decoder: &mut dyn Decoder,
    functions: &[Part],
    relocates: bool,
    stream: &mut Stream,
) -> Result<()> {
    let common = std::mem::take(&mut *lock(&shared.parts));
    let parts = Vec::from_iter(functions.iter().chain(&common));
    if let Some((_, error)) = parts.iter().filter_map(|part| part.failure.as_ref()).min_by_key(|failure| failure.0) {
        return Err(error.clone());
    }
    let (mut unit, mut file) = (Node::default(), Node::default());
    decoder.node(shared.unit, &mut unit)?;
    unit.reference(Field::File).map_or(Ok(()), |id| decoder.node(id, &mut file))?;
    let own_file = File::of(&file);
    let root = unit_record(shared, &unit, &own_file, !functions.is_empty());

    let shapes = shared.abbreviations.take_all();
    let files = shared.files.take_all().into_iter().map(|file| (file, None)).collect();
    let paths = (shared.version >= 5).then(|| (own_file.path(), 0)).into_iter().collect();
    let ((tables, used_files, offsets, references), codes) = (Default::default(), vec![[0; 2]; shapes.len()]);
    let mut joiner =
        Joiner { shared, tables, shapes, codes, code_count: 0, files, paths, used_files, offsets, references };
    let bases = joiner.lists(functions);
    joiner.tree(&root, &parts, &bases)?;
    joiner.lines(functions, &own_file);
    joiner.tables[Table::Abbreviations as usize].bytes.push(0);
    joiner.write(relocates, stream);
    Ok(())
}

fn unit_record(shared: &DebugInfo, unit: &Node, file: &File, has_code: bool) -> Draft {
    let mut pen = Pen::new(shared.order, &shared.abbreviations);
    pen.open(DW_TAG_compile_unit);
    pen.string(DW_AT_producer, unit.text(Field::Producer));
    let language =
        if let Content::Number(code) = unit.get(Field::Language) { code } else { language_by_name(unit).0.into() };
    pen.unsigned(DW_AT_language, language);
    pen.string(DW_AT_name, &file.name);
    pen.string(DW_AT_comp_dir, &file.directory);
    pen.hole(DW_AT_stmt_list, DW_FORM_sec_offset, Hole::Lines);
    if has_code {
        pen.zero_address(DW_AT_low_pc);
        pen.hole(DW_AT_ranges, DW_FORM_sec_offset, Hole::Ranges(0));
    }
    pen.close();
    pen.draft
}

/// DWARF 6 numbers the languages anew.
fn language_by_name(unit: &Node) -> DwLang {
    match unit.number(Field::SourceLanguageName) {
        0x04 => DW_LANG_C_plus_plus,
        0x19 => DW_LANG_Rust,
        _ => DW_LANG_C11,
    }
}

/// Where a part's lists of locations and of ranges start.
type Bases = [u32; 2];

impl Joiner<'_> {
    fn number(&mut self, table: Table, number: u64, size: usize) {
        self.shared.order.push(number, size, &mut self.tables[table as usize].bytes);
    }

    fn size(&self, table: Table) -> u32 {
        self.tables[table as usize].bytes.len() as u32
    }

    fn link(&mut self, table: Table, link: Link) {
        let contents = &mut self.tables[table as usize];
        contents.links.push((contents.bytes.len() as u32, link));
        contents.bytes.extend_from_slice(&[0; 8][..link.size()]);
    }

    /// Writes the length at the start of a table.
    fn close(&mut self, table: Table) {
        let bytes = &mut self.tables[table as usize].bytes;
        self.shared.order.write(bytes.len() as u64 - 4, &mut bytes[..4]);
    }

    /// The unit's own ranges come first. Returns the bases of each function, and then of the unit.
    fn lists(&mut self, functions: &[Part]) -> Vec<Bases> {
        let (tables, is_recent) = ([Table::Locations, Table::Ranges], self.shared.version >= 5);
        for table in tables.into_iter().filter(|_| is_recent) {
            [(0, 4), (5, 2), (8, 1), (0, 1), (0, 4)]
                .into_iter()
                .for_each(|(number, size)| self.number(table, number, size));
        }
        let of_unit = tables.map(|table| self.size(table));
        for ([start, end], size) in functions.iter().filter_map(|part| part.code) {
            let size = size.filter(|_| is_recent);
            let kind = if size.is_some() { DW_RLE_start_length } else { DW_RLE_start_end };
            self.number(Table::Ranges, kind.0.into(), is_recent.into());
            self.link(Table::Ranges, Link::Address(Address { symbol: start, addend: 0 }));
            match size {
                Some(size) => leb128::unsigned(size.into(), &mut self.tables[Table::Ranges as usize].bytes),
                None => self.link(Table::Ranges, Link::Address(Address { symbol: end, addend: 0 })),
            }
        }
        self.tables[Table::Ranges as usize].bytes.extend(std::iter::repeat_n(0, if is_recent { 1 } else { 16 }));
        let mut bases = Vec::from_iter(functions.iter().map(|part| {
            [(Table::Locations, &part.locations), (Table::Ranges, &part.ranges)].map(|(table, draft)| {
                let base = self.size(table);
                self.fill(table, draft, draft.whole(), of_unit, false);
                base
            })
        }));
        tables.into_iter().filter(|_| is_recent).for_each(|table| self.close(table));
        bases.push(of_unit);
        bases
    }

    fn tree(&mut self, root: &Draft, parts: &[&Part], bases: &[Bases]) -> Result<()> {
        let of_unit = bases[bases.len() - 1];
        let numbered =
            (0..).zip(parts).flat_map(|(number, part)| part.entries.iter().map(move |entry| (entry, number)));
        let mut entries: Vec<(&Entry, usize)> = numbered.collect();
        entries.sort_unstable_by_key(|(entry, _)| (entry.parent, entry.rank, entry.key));
        let families = FxHashMap::from_iter(
            entries.chunk_by(|one, next| one.0.parent == next.0.parent).map(|it| (it[0].0.parent, it)),
        );
        self.offsets.reserve(entries.len());
        self.tables[Table::Info as usize]
            .bytes
            .reserve(parts.iter().map(|it| it.info.bytes.len() + 3 * it.info.holes.len()).sum());

        self.unit_header();
        let top = families.get(&Key::UNIT).copied().unwrap_or_default();
        let mut open = vec![(top.iter(), self.fill(Table::Info, root, root.whole(), of_unit, !top.is_empty()))];
        while let Some((rest, has_children)) = open.last_mut() {
            let Some(&(entry, number)) = rest.next() else {
                self.number(Table::Info, 0, usize::from(*has_children));
                open.pop();
                continue;
            };
            let (children, bases) =
                (families.get(&entry.key).copied().unwrap_or_default(), *bases.get(number).unwrap_or(&of_unit));
            if !entry.extent.holes.is_empty() {
                self.offsets.insert(entry.key, self.size(Table::Info));
            }
            open.push((
                children.iter(),
                self.fill(Table::Info, &parts[number].info, entry.extent.clone(), bases, !children.is_empty()),
            ));
        }
        self.close(Table::Info);
        for &(at, key) in &self.references {
            let offset =
                self.offsets.get(&key).ok_or_else(|| invalid("it refers to a node that cannot be described"))?;
            self.shared.order.write((*offset).into(), &mut self.tables[Table::Info as usize].bytes[at as usize..][..4]);
        }
        Ok(())
    }

    fn unit_header(&mut self) {
        let is_recent = self.shared.version >= 5;
        self.number(Table::Info, 0, 4);
        self.number(Table::Info, self.shared.version.into(), 2);
        if is_recent {
            self.tables[Table::Info as usize].bytes.extend([DW_UT_compile.0, 8]);
        }
        self.link(Table::Info, Link::Offset(Table::Abbreviations, 0));
        self.number(Table::Info, 8, usize::from(!is_recent));
    }

    /// Returns whether the first record has children: of its own, or because it `adopts` some.
    fn fill(&mut self, table: Table, draft: &Draft, extent: Extent, [locations, ranges]: Bases, adopts: bool) -> bool {
        let (mut copied, mut first_has_children) = (extent.bytes.start as usize, None);
        for &(at, hole) in &draft.holes[extent.holes.start as usize..extent.holes.end as usize] {
            self.tables[table as usize].bytes.extend_from_slice(&draft.bytes[copied..at as usize]);
            copied = at as usize;
            match hole {
                Hole::Abbreviation(shape, own) => {
                    let has_children = own || first_has_children.is_none() && adopts;
                    first_has_children.get_or_insert(has_children);
                    leb128::unsigned(self.code(shape, has_children).into(), &mut self.tables[table as usize].bytes);
                }
                Hole::Mark(key) => _ = self.offsets.insert(key, self.size(table)),
                Hole::Reference(key) => {
                    self.references.push((self.size(table), key));
                    self.tables[table as usize].bytes.extend_from_slice(&[0; 4]);
                }
                Hole::File(file) => {
                    leb128::unsigned(self.file_number(file).into(), &mut self.tables[table as usize].bytes)
                }
                Hole::String(size) => {
                    self.link(table, Link::Offset(Table::Strings, self.size(Table::Strings)));
                    copied += size as usize;
                    self.tables[Table::Strings as usize].bytes.extend_from_slice(&draft.bytes[at as usize..copied]);
                }
                Hole::Address(address) => self.link(table, Link::Address(address)),
                Hole::ThreadOffset(global) => self.link(table, Link::ThreadOffset(Symbol::Listed(global.0))),
                Hole::Length(end, start) => self.link(table, Link::Length(end, start)),
                Hole::Lines => self.link(table, Link::Offset(Table::Lines, 0)),
                Hole::Locations(offset) => self.link(table, Link::Offset(Table::Locations, locations + offset)),
                Hole::Ranges(offset) => self.link(table, Link::Offset(Table::Ranges, ranges + offset)),
            }
        }
        self.tables[table as usize].bytes.extend_from_slice(&draft.bytes[copied..extent.bytes.end as usize]);
        first_has_children.unwrap_or(false)
    }

    fn code(&mut self, shape: u32, has_children: bool) -> u32 {
        let code = &mut self.codes[shape as usize][usize::from(has_children)];
        if *code == 0 {
            self.code_count += 1;
            *code = self.code_count;
            let (out, shape) = (&mut self.tables[Table::Abbreviations as usize].bytes, &self.shapes[shape as usize]);
            let head = [self.code_count, shape[0].into(), has_children.into()];
            head.into_iter()
                .chain(shape[1..].iter().map(|&it| it.into()))
                .chain([0, 0])
                .for_each(|it| leb128::unsigned(it.into(), out));
        }
        *code
    }

    fn file_number(&mut self, file: u32) -> u32 {
        let (file, number) = &mut self.files[file as usize];
        *number.get_or_insert_with(|| {
            *self.paths.entry(file.path()).or_insert_with(|| {
                self.used_files.push(std::mem::take(file));
                self.used_files.len() as u32
            })
        })
    }

    fn lines(&mut self, functions: &[Part], own: &File) {
        for &(_, hole) in functions.iter().flat_map(|part| &part.lines.holes) {
            if let Hole::File(file) = hole {
                self.file_number(file);
            }
        }
        let header = lines::header(self.shared.version, self.shared.order, own, &self.used_files);
        self.number(Table::Lines, 0, 4);
        self.tables[Table::Lines as usize].bytes.extend(header);
        functions.iter().for_each(|part| _ = self.fill(Table::Lines, &part.lines, part.lines.whole(), [0; 2], false));
        self.close(Table::Lines);
    }

    fn write(self, relocates: bool, stream: &mut Stream) {
        let lists = if self.shared.version >= 5 {
            [".debug_loclists", ".debug_rnglists"]
        } else {
            [".debug_loc", ".debug_ranges"]
        };
        let names = [".debug_str", ".debug_abbrev", ".debug_line", lists[0], lists[1], ".debug_info"];
        let mut starts = Vec::new();
        for (name, Contents { mut bytes, links }) in names.into_iter().zip(self.tables) {
            let kind = if starts.is_empty() { SectionKind::Comment } else { SectionKind::Unloaded };
            starts.push(stream.begin_alone(Section::new(name, kind)));
            let mut copied = 0;
            for (at, link) in links {
                if let (Link::Offset(_, offset), false) = (link, relocates) {
                    self.shared.order.write(offset.into(), &mut bytes[at as usize..][..4]);
                    continue;
                }
                stream.bytes(&bytes[copied..at as usize]);
                copied = at as usize + link.size();
                match link {
                    Link::Address(Address { symbol, addend }) => stream.address(8, symbol, None, addend.into()),
                    Link::ThreadOffset(symbol) => stream.thread_offset(symbol),
                    Link::Length(end, start) => stream.address(4, end, Some(start), 0),
                    Link::Offset(table, offset) => stream.address(4, starts[table as usize], None, offset.into()),
                }
            }
            stream.bytes(&bytes[copied..]);
        }
    }
}

impl Link {
    fn size(self) -> usize {
        if matches!(self, Link::Address(_) | Link::ThreadOffset(_)) { 8 } else { 4 }
    }
}
