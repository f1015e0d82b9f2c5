//! Writes a linked [`Object`] as a relocatable ELF file, in one pass.
//!
//! The sections are: the null one, the groups, each of the object's followed by its relocations, and the tables.

use object::elf::{self, FileHeader64, Rel64, Rela64, SectionHeader64, Sym64};
use object::pod::{bytes_of, bytes_of_slice};
use object::{Endian, Endianness, I64, U16, U32, U64};

use super::link::{Object, OutputSection};
use super::symbol_table::{Group, Home, Row, SymbolTable};
use super::too_large;
use crate::{ByteOrder, ElfIdentity, Error, Result, Unit};

type FileHeader = FileHeader64<Endianness>;
type Relocation = Rela64<Endianness>;
type SectionHeader = SectionHeader64<Endianness>;
type Symbol = Sym64<Endianness>;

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
    /// The names of both symbols and sections.
    strings: Vec<u8>,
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

pub fn write(unit: &Unit, object: &Object) -> Result<Vec<u8>> {
    let table = SymbolTable::new(unit, object);
    let mut writer = Writer::new(unit, object, &table);
    writer.add_section(Description::default(), |_| {});
    writer.groups()?;
    object.sections.iter().try_for_each(|output| writer.section(output))?;
    writer.symbols()?;
    Ok(writer.finish(unit))
}

impl<'a> Writer<'a> {
    fn new(unit: &Unit, object: &'a Object, table: &'a SymbolTable) -> Self {
        let (mut next, mut indices) = (1 + table.groups.len() as u32, Vec::with_capacity(object.sections.len()));
        let mut size = table.rows.iter().map(|row| size_of::<Symbol>() + row.name[1].len() + 3).sum::<usize>();
        for output in &object.sections {
            indices.push(next);
            next += 1 + u32::from(!output.relocations.is_empty());
            size += output.bytes.len() + output.relocations.len() * size_of::<Relocation>() + output.section.name.len();
        }
        // Each section has a header, and may need about as much again for padding and for its place in a group.
        let mut out = Vec::with_capacity(size + (next as usize + 4) * 2 * size_of::<SectionHeader>());
        out.resize(size_of::<FileHeader>(), 0);
        let order = if unit.architecture.byte_order == ByteOrder::Big { Endianness::Big } else { Endianness::Little };
        let has_addends = unit.architecture.store_addend.is_none();
        Writer {
            order,
            has_addends,
            object,
            table,
            indices,
            symbol_table_index: next,
            out,
            headers: Vec::new(),
            strings: vec![0],
        }
    }

    /// Where the parts, joined, lie in the string table.
    fn add_string(&mut self, [prefix, rest]: [&[u8]; 2]) -> Result<u32> {
        if rest.contains(&0) {
            return Err(Error(format!("ELF cannot hold the zero byte in the name \"{}\"", rest.escape_ascii())));
        }
        if prefix.is_empty() && rest.is_empty() {
            return Ok(0);
        }
        let start = self.strings.len();
        self.strings.extend_from_slice(prefix);
        self.strings.extend_from_slice(rest);
        self.strings.push(0);
        u32::try_from(start).map_err(|_| too_large())
    }

    fn add_section(&mut self, description: Description, fill: impl FnOnce(&mut Vec<u8>)) -> &mut SectionHeader {
        let (order, start) = (self.order, self.out.len());
        fill(&mut self.out);
        let size = self.out.len() - start;
        self.headers.push(SectionHeader {
            sh_name: U32::new(order, description.name),
            sh_type: U32::new(order, description.kind),
            sh_flags: U64::new(order, description.flags.into()),
            sh_addr: U64::new(order, 0),
            sh_offset: U64::new(order, if description.kind == elf::SHT_NULL { 0 } else { start as u64 }),
            sh_size: U64::new(order, size as u64),
            sh_link: U32::new(order, description.link),
            sh_info: U32::new(order, description.info),
            sh_addralign: U64::new(order, description.align),
            sh_entsize: U64::new(order, description.entry_size as u64),
        });
        self.headers.last_mut().expect("it was just added")
    }

    fn align(&mut self, align: u64) {
        self.out.resize(self.out.len().next_multiple_of(align as usize), 0);
    }

    /// A section of fixed-size entries that refer to the symbol table.
    fn table_of<Entry>(&mut self, name: u32, kind: u32) -> Description {
        let (align, entry_size) = (size_of::<Entry>().min(8) as u64, size_of::<Entry>());
        self.align(align);
        Description { name, kind, link: self.symbol_table_index, align, entry_size, ..Description::default() }
    }

    fn groups(&mut self) -> Result<()> {
        let name = self.add_string([b"", b".group"])?;
        let (order, mut words) = (self.order, Vec::new());
        for Group { comdat, members, row, .. } in &self.table.groups {
            words.push(if *comdat { elf::GRP_COMDAT } else { 0 });
            for &member in members {
                let index = self.indices[member as usize];
                words.extend(index..=index + u32::from(!self.object.sections[member as usize].relocations.is_empty()));
            }
            let description = Description { info: *row, ..self.table_of::<u32>(name, elf::SHT_GROUP) };
            self.add_section(description, |out| {
                out.extend(words.drain(..).flat_map(|word| order.write_u32_bytes(word)))
            });
        }
        Ok(())
    }

    fn section(&mut self, output: &OutputSection) -> Result<()> {
        let (order, has_addends) = (self.order, self.has_addends);
        let prefix: &[u8] = if has_addends { b".rela" } else { b".rel" };
        let prefix = if output.relocations.is_empty() { b"" } else { prefix };
        let relocations_name = self.add_string([prefix, &output.section.name])?;
        let (index, flags) = (self.headers.len() as u32, output.section.elf_flags());
        let description = Description {
            name: relocations_name + prefix.len() as u32,
            kind: output.section.kind.elf_type(),
            flags,
            align: 1 << output.align_log2,
            entry_size: output.section.kind.entry_size().into(),
            ..Description::default()
        };
        self.align(if output.bytes.is_empty() { 1 } else { description.align });
        self.add_section(description, |out| out.extend_from_slice(&output.bytes)).sh_size.set(order, output.size);
        if output.relocations.is_empty() {
            return Ok(());
        }
        let description = match has_addends {
            true => self.table_of::<Relocation>(relocations_name, elf::SHT_RELA),
            false => self.table_of::<Rel64<Endianness>>(relocations_name, elf::SHT_REL),
        };
        let (table, flags) = (self.table, elf::SHF_INFO_LINK | flags & elf::SHF_GROUP);
        self.add_section(Description { flags, info: index, ..description }, |out| {
            for relocation in &output.relocations {
                let entry = Relocation {
                    r_offset: U64::new(order, relocation.offset),
                    r_info: Relocation::r_info(order, false, table.row_of(relocation.base), relocation.kind),
                    r_addend: I64::new(order, relocation.addend),
                };
                // Without its addend, which comes last, it is the shorter kind of entry.
                out.extend_from_slice(&bytes_of(&entry)[..description.entry_size]);
            }
        });
        Ok(())
    }

    /// The symbol table, the strings, and the indices of sections that a symbol has too few bits for.
    fn symbols(&mut self) -> Result<()> {
        let rows = &self.table.rows;
        let symbols = rows.iter().map(|row| self.symbol(row)).collect::<Result<Vec<_>>>()?;
        let name = self.add_string([b"", b".symtab"])?;
        let (link, info) = (self.symbol_table_index + 1, self.table.local_count);
        let description = Description { link, info, ..self.table_of::<Symbol>(name, elf::SHT_SYMTAB) };
        self.add_section(description, |out| out.extend_from_slice(bytes_of_slice(&symbols)));

        let has_far_sections = self.symbol_table_index > elf::SHN_LORESERVE.into();
        let far_name = has_far_sections.then(|| self.add_string([b"", b".symtab_shndx"])).transpose()?;
        let name = self.add_string([b"", b".strtab"])?;
        let strings = std::mem::take(&mut self.strings);
        let description = Description { name, kind: elf::SHT_STRTAB, align: 1, ..Description::default() };
        self.add_section(description, |out| out.extend_from_slice(&strings));

        if let Some(name) = far_name {
            let indices =
                Vec::from_iter(rows.iter().flat_map(|row| self.order.write_u32_bytes(self.index_of(row.home).1)));
            let description = self.table_of::<u32>(name, elf::SHT_SYMTAB_SHNDX);
            self.add_section(description, |out| out.extend(indices));
        }
        Ok(())
    }

    fn symbol(&mut self, row: &Row) -> Result<Symbol> {
        let order = self.order;
        Ok(Symbol {
            st_name: U32::new(order, self.add_string(row.name)?),
            st_info: row.binding << 4 | row.kind,
            st_other: row.visibility,
            st_shndx: U16::new(order, self.index_of(row.home).0),
            st_value: U64::new(order, row.value),
            st_size: U64::new(order, row.size),
        })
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
            e_ehsize: U16::new(order, size_of::<FileHeader>() as u16),
            e_phentsize: U16::new(order, 0),
            e_phnum: U16::new(order, 0),
            e_shentsize: U16::new(order, size_of::<SectionHeader>() as u16),
            e_shnum: U16::new(order, count),
            e_shstrndx: U16::new(order, strings),
        };
        self.out[..size_of::<FileHeader>()].copy_from_slice(bytes_of(&header));
        self.out.extend_from_slice(bytes_of_slice(&self.headers));
        self.out
    }

    fn identity(&self, ElfIdentity { os_abi, abi_version, .. }: ElfIdentity) -> elf::Ident {
        let needs_gnu = self.object.sections.iter().any(|output| output.section.retained)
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
