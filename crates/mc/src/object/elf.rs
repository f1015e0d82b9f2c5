//! Makes a linked [`Object`] a relocatable ELF file, by adding the tables to its contents.
//!
//! The sections are: the null one, the groups, each of the object's followed by its relocations, and the tables.
//! The `object` crate gives the records. Its writer would copy the contents again, and sort and merge the names.

use object::elf::{self, FileHeader64, Rel64, Rela64, SectionHeader64, Sym64};
use object::pod::{bytes_of, bytes_of_slice};
use object::{Endian, Endianness, I64, U16, U32, U64};

use super::contents::OutputSection;
use super::link::Object;
use super::symbol_table::{Group, Home, SymbolTable};
use super::{ObjectFragment, too_large};
use crate::{ByteOrder, ElfIdentity, Error, Result, Unit};

type FileHeader = FileHeader64<Endianness>;
type Relocation = Rela64<Endianness>;
type SectionHeader = SectionHeader64<Endianness>;
type Symbol = Sym64<Endianness>;

pub const HEADER_SIZE: usize = size_of::<FileHeader>();

/// The names of the sections that the writer adds. They start the string table.
const OWN_NAMES: &str = "\0.group\0.symtab\0.strtab\0.symtab_shndx\0";

fn own_name(name: &str) -> u32 {
    OWN_NAMES.find(name).expect("it is listed") as u32
}

struct Writer<'a> {
    order: Endianness,
    has_addends: bool,
    object: &'a Object<'a>,
    table: &'a SymbolTable<'a>,
    /// The index in the file of each of the object's sections.
    indices: Vec<u32>,
    symbol_table_index: u32,
    out: Vec<u8>,
    headers: Vec<SectionHeader>,
    /// Where in the file the names of both symbols and sections start.
    strings: usize,
}

/// What a section's header says beyond where its contents are.
#[derive(Clone, Copy, Default)]
struct Description {
    name: u32,
    kind: u32,
    flags: u32,
    link: u32,
    info: u32,
    align: u64,
    entry_size: usize,
}

/// Enough for all that follows the sections' contents, as a rule, so that the file never has to move.
pub(super) fn likely_size_of_rest(unit: &Unit, fragments: &[&ObjectFragment], sections: &[OutputSection]) -> usize {
    const FRAME_ENTRY: usize = 32 + 2 * size_of::<Relocation>();
    const SECTION: usize = 3 * size_of::<SectionHeader>() + size_of::<Symbol>() + 32;
    const SLACK: usize = 4096;
    let of_fragment = |it: &&ObjectFragment| {
        (it.fixups.len() + it.differences.len()) * size_of::<Relocation>()
            + it.frames.len() * FRAME_ENTRY
            + it.frame_instructions.len()
    };
    let symbols = unit.symbols.iter().map(|entry| size_of::<Symbol>() + entry.name.len() + 3);
    let sections = sections.iter().map(|output| SECTION + output.section.name.len());
    fragments.iter().map(of_fragment).chain(symbols).chain(sections).sum::<usize>() + SLACK
}

pub fn write(unit: &Unit, mut object: Object) -> Result<Vec<u8>> {
    let out = std::mem::take(&mut object.contents.bytes);
    let table = SymbolTable::new(unit, &object);
    let mut writer = Writer::new(unit, &object, &table, out);
    let (section_names, symbol_names) = writer.names()?;
    let strings = writer.strings..writer.out.len();
    writer.add_header(Description::default(), 0, 0);
    writer.groups();
    object.contents.sections.iter().zip(section_names).for_each(|(output, name)| writer.section(output, name));
    writer.symbols(&symbol_names);
    let description =
        Description { name: own_name(".strtab"), kind: elf::SHT_STRTAB, align: 1, ..Description::default() };
    writer.add_header(description, strings.start, strings.len() as u64);
    writer.far_sections();
    Ok(writer.finish(unit))
}

impl<'a> Writer<'a> {
    fn new(unit: &Unit, object: &'a Object, table: &'a SymbolTable, out: Vec<u8>) -> Self {
        let mut next = 1 + table.groups.len() as u32;
        let index = |output: &OutputSection| {
            let after = next + 1 + u32::from(!output.relocations.is_empty());
            std::mem::replace(&mut next, after)
        };
        let indices = Vec::from_iter(object.contents.sections.iter().map(index));
        let order = if unit.architecture.byte_order == ByteOrder::Big { Endianness::Big } else { Endianness::Little };
        let (has_addends, headers) = (unit.architecture.store_addend.is_none(), Vec::with_capacity(next as usize + 3));
        Writer {
            order,
            has_addends,
            object,
            table,
            indices,
            symbol_table_index: next,
            strings: out.len(),
            out,
            headers,
        }
    }

    /// What makes a section's name that of its relocations.
    fn relocations_prefix(&self, output: &OutputSection) -> &'static [u8] {
        match self.has_addends {
            _ if output.relocations.is_empty() => b"",
            true => b".rela",
            false => b".rel",
        }
    }

    /// Writes the string table. Returns where the sections' names are in it, and the symbols'.
    fn names(&mut self) -> Result<(Vec<u32>, Vec<u32>)> {
        self.out.extend_from_slice(OWN_NAMES.as_bytes());
        let (sections, rows) = (&self.object.contents.sections, &self.table.rows);
        let (mut section_names, mut symbol_names) =
            (Vec::with_capacity(sections.len()), Vec::with_capacity(rows.len()));
        for output in sections {
            let prefix = self.relocations_prefix(output);
            section_names.push(self.add_string([prefix, &output.section.name])? + prefix.len() as u32);
        }
        for row in rows {
            // A section that is a symbol's own ends in its name.
            let shared = match (row.home, row.name) {
                (Home::Section(home), [[], name]) => {
                    let stem = sections[home as usize].section.name.strip_suffix(name).filter(|_| !name.is_empty());
                    stem.map(|stem| section_names[home as usize] + stem.len() as u32)
                }
                _ => None,
            };
            symbol_names.push(shared.map_or_else(|| self.add_string(row.name), Ok)?);
        }
        Ok((section_names, symbol_names))
    }

    /// Where the parts, joined, lie in the string table.
    #[inline]
    fn add_string(&mut self, [prefix, rest]: [&[u8]; 2]) -> Result<u32> {
        if memchr::memchr(0, rest).is_some() {
            return Err(Error(format!("ELF cannot hold the zero byte in the name \"{}\"", rest.escape_ascii())));
        }
        if prefix.is_empty() && rest.is_empty() {
            return Ok(0);
        }
        let start = self.out.len() - self.strings;
        self.out.extend_from_slice(prefix);
        self.out.extend_from_slice(rest);
        self.out.push(0);
        u32::try_from(self.out.len() - self.strings).map(|_| start as u32).map_err(|_| too_large())
    }

    /// Adds a section that has all that the file gained since its length was `start`.
    fn close_section(&mut self, description: Description, start: usize) {
        self.add_header(description, start, (self.out.len() - start) as u64);
    }

    fn add_header(&mut self, description: Description, start: usize, size: u64) {
        let order = self.order;
        self.headers.push(SectionHeader {
            sh_name: U32::new(order, description.name),
            sh_type: U32::new(order, description.kind),
            sh_flags: U64::new(order, description.flags.into()),
            sh_addr: U64::new(order, 0),
            sh_offset: U64::new(order, start as u64),
            sh_size: U64::new(order, size),
            sh_link: U32::new(order, description.link),
            sh_info: U32::new(order, description.info),
            sh_addralign: U64::new(order, description.align),
            sh_entsize: U64::new(order, description.entry_size as u64),
        });
    }

    fn align(&mut self, align: u64) {
        self.out.resize(self.out.len().next_multiple_of(align as usize), 0);
    }

    /// Starts a section of fixed-size entries that refer to the symbol table.
    fn open_table<Entry>(&mut self, name: u32, kind: u32) -> (Description, usize) {
        let (align, entry_size) = (size_of::<Entry>().min(8) as u64, size_of::<Entry>());
        self.align(align);
        (
            Description { name, kind, link: self.symbol_table_index, align, entry_size, ..Description::default() },
            self.out.len(),
        )
    }

    fn word(&mut self, word: u32) {
        self.out.extend(self.order.write_u32_bytes(word));
    }

    fn groups(&mut self) {
        let name = own_name(".group");
        for Group { comdat, members, row, .. } in &self.table.groups {
            let (description, start) = self.open_table::<u32>(name, elf::SHT_GROUP);
            self.word(if *comdat { elf::GRP_COMDAT } else { 0 });
            for &member in members {
                let (index, output) = (self.indices[member as usize], &self.object.contents.sections[member as usize]);
                (index..=index + u32::from(!output.relocations.is_empty())).for_each(|index| self.word(index));
            }
            self.close_section(Description { info: *row, ..description }, start);
        }
    }

    fn section(&mut self, output: &OutputSection, name: u32) {
        let (order, index, flags) = (self.order, self.headers.len() as u32, output.section.elf_flags());
        let description = Description {
            name,
            kind: output.section.kind.elf_type(),
            flags,
            align: 1 << output.align_log2,
            entry_size: output.section.kind.entry_size().into(),
            ..Description::default()
        };
        self.add_header(description, output.start, output.size);
        if output.relocations.is_empty() {
            return;
        }
        let name = name - self.relocations_prefix(output).len() as u32;
        let (description, start) = match self.has_addends {
            true => self.open_table::<Relocation>(name, elf::SHT_RELA),
            false => self.open_table::<Rel64<Endianness>>(name, elf::SHT_REL),
        };
        for relocation in &output.relocations {
            let entry = Relocation {
                r_offset: U64::new(order, relocation.offset),
                r_info: Relocation::r_info(order, false, self.table.row_of(relocation.base), relocation.kind),
                r_addend: I64::new(order, relocation.addend),
            };
            // Without its addend, which comes last, it is the shorter kind of entry.
            self.out.extend_from_slice(bytes_of(&entry));
            self.out.truncate(self.out.len() - (size_of::<Relocation>() - description.entry_size));
        }
        let flags = elf::SHF_INFO_LINK | flags & elf::SHF_GROUP;
        self.close_section(Description { flags, info: index, ..description }, start);
    }

    fn symbols(&mut self, names: &[u32]) {
        let (description, start) = self.open_table::<Symbol>(own_name(".symtab"), elf::SHT_SYMTAB);
        for (row, &name) in self.table.rows.iter().zip(names) {
            let symbol = Symbol {
                st_name: U32::new(self.order, name),
                st_info: row.binding << 4 | row.kind,
                st_other: row.visibility,
                st_shndx: U16::new(self.order, self.index_of(row.home).0),
                st_value: U64::new(self.order, row.value),
                st_size: U64::new(self.order, row.size),
            };
            self.out.extend_from_slice(bytes_of(&symbol));
        }
        let (link, info) = (self.symbol_table_index + 1, self.table.local_count);
        self.close_section(Description { link, info, ..description }, start);
    }

    /// The indices of sections that a symbol has too few bits for.
    fn far_sections(&mut self) {
        if self.symbol_table_index > elf::SHN_LORESERVE.into() {
            let (description, start) = self.open_table::<u32>(own_name(".symtab_shndx"), elf::SHT_SYMTAB_SHNDX);
            self.table.rows.iter().for_each(|row| self.word(self.index_of(row.home).1));
            self.close_section(description, start);
        }
    }

    fn index_of(&self, home: Home) -> (u16, u32) {
        match home {
            Home::Undefined => (elf::SHN_UNDEF, 0),
            Home::Absolute => (elf::SHN_ABS, 0),
            Home::Common => (elf::SHN_COMMON, 0),
            Home::Section(section) => split(self.indices[section as usize], elf::SHN_XINDEX),
        }
    }

    fn finish(mut self, unit: &Unit) -> Vec<u8> {
        let order = self.order;
        let (count, far_count) = split(self.headers.len() as u32, 0);
        let (strings, far_strings) = split(self.symbol_table_index + 1, elf::SHN_XINDEX);
        self.headers[0].sh_size.set(order, far_count.into());
        self.headers[0].sh_link.set(order, far_strings);
        self.align(8);
        let header = FileHeader {
            e_ident: self.identity(unit.identity),
            e_type: U16::new(order, elf::ET_REL),
            e_machine: U16::new(order, unit.architecture.elf_machine),
            e_version: U32::new(order, elf::EV_CURRENT.into()),
            e_entry: U64::new(order, 0),
            e_phoff: U64::new(order, 0),
            e_shoff: U64::new(order, self.out.len() as u64),
            e_flags: U32::new(order, unit.identity.flags),
            e_ehsize: U16::new(order, HEADER_SIZE as u16),
            e_phentsize: U16::new(order, 0),
            e_phnum: U16::new(order, 0),
            e_shentsize: U16::new(order, size_of::<SectionHeader>() as u16),
            e_shnum: U16::new(order, count),
            e_shstrndx: U16::new(order, strings),
        };
        self.out[..HEADER_SIZE].copy_from_slice(bytes_of(&header));
        self.out.extend_from_slice(bytes_of_slice(&self.headers));
        self.out
    }

    fn identity(&self, ElfIdentity { os_abi, abi_version, .. }: ElfIdentity) -> elf::Ident {
        let needs_gnu = self.object.contents.sections.iter().any(|output| output.section.retained)
            || self.table.rows.iter().any(|row| row.kind == elf::STT_GNU_IFUNC);
        elf::Ident {
            magic: elf::ELFMAG,
            class: elf::ELFCLASS64,
            data: if self.order.is_big_endian() { elf::ELFDATA2MSB } else { elf::ELFDATA2LSB },
            version: elf::EV_CURRENT,
            os_abi: if needs_gnu && os_abi == elf::ELFOSABI_NONE { elf::ELFOSABI_GNU } else { os_abi },
            abi_version,
            padding: [0; 7],
        }
    }
}

/// A section's number for a 16-bit field, and for the wider one that holds it instead if that has to say `escape`.
fn split(number: u32, escape: u16) -> (u16, u32) {
    if number < elf::SHN_LORESERVE.into() { (number as u16, 0) } else { (escape, number) }
}
