//! Writes a linked [`Object`] as a relocatable ELF file. The writer wants everything twice: reserved, then written.

use std::borrow::Cow;

use object::write::StringId;
use object::write::elf::{FileHeader, Rel, SectionHeader, SectionIndex, Sym, SymbolIndex, Writer};
use object::{Endianness, elf};
use rustc_hash::FxHashMap;

use super::link::{Base, Object};
use crate::{Binding, Error, Placement, Result, SymbolEntry, SymbolKind, Unit, Visibility};

struct Group<'a> {
    signature: &'a [u8],
    comdat: bool,
    members: Vec<usize>,
    /// A row of the symbol table.
    symbol: Option<usize>,
}

/// A symbol to write, with its section as an index into the object's.
struct Row<'a> {
    name: Cow<'a, [u8]>,
    section: Option<u32>,
    symbol: Sym,
}

struct SymbolTable<'a> {
    /// Without the null symbol. The local ones come first.
    rows: Vec<Row<'a>>,
    local_count: usize,
    row_of_section: Vec<usize>,
    row_of_symbol: Vec<usize>,
}

/// Where one section and its relocations go.
struct Slot {
    name: StringId,
    index: SectionIndex,
    offset: usize,
    relocations: Option<(StringId, SectionIndex)>,
    relocations_offset: usize,
}

pub fn write(unit: &Unit, object: &Object) -> Result<Vec<u8>> {
    let mut groups = groups(object);
    let table = SymbolTable::new(unit, object, &mut groups);
    let relocation_names =
        Vec::from_iter(object.sections.iter().map(|output| [b".rela", &*output.section.name].concat()));
    let section_names = object.sections.iter().map(|output| &output.section.name);
    if let Some(name) = table.rows.iter().map(|row| &row.name).chain(section_names).find(|name| name.contains(&0)) {
        return Err(Error(format!("ELF cannot hold the zero byte in the name \"{}\"", name.escape_ascii())));
    }
    let mut out = Vec::new();
    let mut writer = Writer::new(Endianness::Little, true, &mut out);

    writer.reserve_file_header();
    let group_name = writer.add_section_name(b".group");
    let group_offsets = Vec::from_iter(groups.iter().map(|group| {
        writer.reserve_section_index();
        writer.reserve_comdat(group.entry_count(object))
    }));
    let slots = reserve_sections(&mut writer, object, &relocation_names);
    let symbol_table = writer.reserve_symtab_section_index();
    let symbols = table.reserve(&mut writer, &slots);
    writer.reserve_shstrtab_section_index();
    writer.reserve_shstrtab();
    writer.reserve_section_headers();

    writer.write_file_header(&file_header(unit, object, &table)).map_err(|error| Error(error.to_string()))?;
    groups.iter().for_each(|group| group.write(&mut writer, &slots));
    write_sections(&mut writer, object, &slots, &table);
    writer.write_null_symbol();
    symbols.iter().for_each(|symbol| writer.write_symbol(symbol));
    writer.write_symtab_shndx();
    writer.write_strtab();
    writer.write_shstrtab();

    writer.write_null_section_header();
    for (group, offset) in groups.iter().zip(group_offsets) {
        let signature = SymbolIndex(group.symbol.map_or(0, |row| row as u32 + 1));
        writer.write_comdat_section_header(group_name, symbol_table, signature, offset, group.entry_count(object));
    }
    write_section_headers(&mut writer, object, &slots, symbol_table);
    writer.write_symtab_section_header(table.local_count as u32 + 1);
    writer.write_symtab_shndx_section_header();
    writer.write_strtab_section_header();
    writer.write_shstrtab_section_header();
    Ok(out)
}

fn file_header(unit: &Unit, object: &Object, table: &SymbolTable) -> FileHeader {
    let needs_gnu = object.sections.iter().any(|output| output.section.retained)
        || table.rows.iter().any(|row| row.symbol.st_info & 15 == elf::STT_GNU_IFUNC);
    let os_abi = if needs_gnu { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE };
    FileHeader {
        os_abi,
        abi_version: 0,
        e_type: elf::ET_REL,
        e_machine: unit.architecture.elf_machine,
        e_entry: 0,
        e_flags: 0,
    }
}

fn groups<'a>(object: &'a Object) -> Vec<Group<'a>> {
    let (mut groups, mut indices) = (Vec::new(), FxHashMap::default());
    for (member, output) in object.sections.iter().enumerate() {
        if let Some(signature) = output.section.group.as_deref() {
            let index = *indices.entry(signature).or_insert_with(|| {
                groups.push(Group { signature, comdat: output.section.comdat, members: Vec::new(), symbol: None });
                groups.len() - 1
            });
            groups[index].members.push(member);
        }
    }
    groups
}

impl Group<'_> {
    fn entry_count(&self, object: &Object) -> usize {
        self.members.iter().map(|&member| 1 + usize::from(!object.sections[member].relocations.is_empty())).sum()
    }

    fn write(&self, writer: &mut Writer, slots: &[Slot]) {
        writer.write_align(4);
        writer.write(&if self.comdat { elf::GRP_COMDAT } else { 0 }.to_le_bytes());
        for slot in self.members.iter().map(|&member| &slots[member]) {
            writer.write_comdat_entry(slot.index);
            slot.relocations.iter().for_each(|&(_, index)| writer.write_comdat_entry(index));
        }
    }
}

fn reserve_sections<'a>(writer: &mut Writer<'a>, object: &'a Object, relocation_names: &'a [Vec<u8>]) -> Vec<Slot> {
    let reserve = |(output, relocation_name): (&'a super::link::OutputSection, &'a Vec<u8>)| Slot {
        name: writer.add_section_name(&output.section.name),
        index: writer.reserve_section_index(),
        offset: writer.reserve(output.bytes.len(), if output.bytes.is_empty() { 1 } else { 1 << output.align_log2 }),
        relocations: (!output.relocations.is_empty())
            .then(|| (writer.add_section_name(relocation_name), writer.reserve_section_index())),
        relocations_offset: writer.reserve_relocations(output.relocations.len(), true),
    };
    object.sections.iter().zip(relocation_names).map(reserve).collect()
}

fn write_sections(writer: &mut Writer, object: &Object, slots: &[Slot], table: &SymbolTable) {
    for (output, slot) in object.sections.iter().zip(slots) {
        writer.pad_until(slot.offset);
        writer.write(&output.bytes);
        writer.pad_until(slot.relocations_offset);
        for relocation in &output.relocations {
            let row = match relocation.base {
                Base::Symbol(index) => table.row_of_symbol[index as usize],
                Base::Section(index) => table.row_of_section[index as usize],
            };
            let (r_offset, r_type, r_addend) = (relocation.offset, relocation.kind, relocation.addend);
            writer.write_relocation(true, &Rel { r_offset, r_sym: row as u32 + 1, r_type, r_addend });
        }
    }
}

fn write_section_headers(writer: &mut Writer, object: &Object, slots: &[Slot], symbol_table: SectionIndex) {
    for (output, slot) in object.sections.iter().zip(slots) {
        let flags = output.section.elf_flags();
        writer.write_section_header(&SectionHeader {
            name: Some(slot.name),
            sh_type: output.section.kind.elf_type().0,
            sh_flags: flags.into(),
            sh_addr: 0,
            sh_offset: slot.offset as u64,
            sh_size: output.size,
            sh_link: 0,
            sh_info: 0,
            sh_addralign: 1 << output.align_log2,
            sh_entsize: output.section.kind.entry_size().into(),
        });
        if let Some((name, _)) = slot.relocations {
            let entry_size = size_of::<elf::Rela64<Endianness>>() as u64;
            writer.write_section_header(&SectionHeader {
                name: Some(name),
                sh_type: elf::SHT_RELA,
                sh_flags: (elf::SHF_INFO_LINK | flags & elf::SHF_GROUP).into(),
                sh_addr: 0,
                sh_offset: slot.relocations_offset as u64,
                sh_size: output.relocations.len() as u64 * entry_size,
                sh_link: symbol_table.0,
                sh_info: slot.index.0,
                sh_addralign: 8,
                sh_entsize: entry_size,
            });
        }
    }
}

impl<'a> Row<'a> {
    fn local(name: &'a [u8], kind: u8, section: Option<u32>, st_shndx: u16) -> Self {
        let st_info = elf::STB_LOCAL << 4 | kind;
        let symbol = Sym { name: None, section: None, st_info, st_other: 0, st_shndx, st_value: 0, st_size: 0 };
        Row { name: name.into(), section, symbol }
    }

    fn of(object: &'a Object, index: u32) -> Self {
        let (entry, state): (&SymbolEntry, _) = (object.entry(index), object.states[index as usize]);
        let binding = match entry.binding {
            Binding::Private | Binding::Local => elf::STB_LOCAL,
            Binding::Global => elf::STB_GLOBAL,
            Binding::Weak => elf::STB_WEAK,
        };
        let kind = match entry.kind {
            SymbolKind::Unknown => elf::STT_NOTYPE,
            SymbolKind::Function => elf::STT_FUNC,
            SymbolKind::Object => elf::STT_OBJECT,
            SymbolKind::ThreadLocal => elf::STT_TLS,
            SymbolKind::IndirectFunction => elf::STT_GNU_IFUNC,
        };
        let st_other = match entry.visibility {
            Visibility::Default => elf::STV_DEFAULT,
            Visibility::Hidden => elf::STV_HIDDEN,
            Visibility::Protected => elf::STV_PROTECTED,
        };
        let (st_shndx, st_value, st_size) = match entry.placement {
            Placement::Common { size, align_log2 } => (elf::SHN_COMMON, 1 << align_log2, size),
            _ => (elf::SHN_UNDEF, state.place.map_or(0, |place| place.offset), state.size),
        };
        let symbol =
            Sym { name: None, section: None, st_info: binding << 4 | kind, st_other, st_shndx, st_value, st_size };
        Row { name: entry.full_name(), section: state.place.map(|place| place.section), symbol }
    }
}

impl<'a> SymbolTable<'a> {
    fn new(unit: &'a Unit, object: &'a Object, groups: &mut [Group<'a>]) -> Self {
        let mut rows = vec![Row::local(unit.source_name, elf::STT_FILE, None, elf::SHN_ABS)];
        let mut row_of_section = vec![0; object.sections.len()];
        for relocation in object.sections.iter().flat_map(|output| &output.relocations) {
            if let Base::Section(section) = relocation.base
                && row_of_section[section as usize] == 0
            {
                row_of_section[section as usize] = rows.len();
                rows.push(Row::local(b"", elf::STT_SECTION, Some(section), 0));
            }
        }
        let is_written = |&index: &u32| {
            let entry = object.entry(index);
            object.states[index as usize].is_used
                || (entry.binding != Binding::Private && entry.placement != Placement::External)
        };
        let written = (0..object.states.len() as u32).filter(is_written);
        let (locals, globals): (Vec<_>, Vec<_>) = written.partition(|&index| object.entry(index).binding.is_local());

        // A group is named by a symbol: the one of that name, or else a local one made for it.
        let mut signers: FxHashMap<&[u8], Option<u32>> = groups.iter().map(|group| (group.signature, None)).collect();
        for &index in locals.iter().chain(&globals).filter(|&&index| object.entry(index).binding != Binding::Private) {
            if let Some(signer) = signers.get_mut(&*object.entry(index).name) {
                *signer = Some(index);
            }
        }
        for group in groups.iter_mut().filter(|group| signers[group.signature].is_none()) {
            group.symbol = Some(rows.len());
            rows.push(Row::local(group.signature, elf::STT_NOTYPE, Some(group.members[0] as u32), 0));
        }
        let local_count = rows.len() + locals.len();
        let mut row_of_symbol = vec![0; object.states.len()];
        for index in locals.into_iter().chain(globals) {
            row_of_symbol[index as usize] = rows.len();
            rows.push(Row::of(object, index));
        }
        for group in groups {
            group.symbol = group.symbol.or(signers[group.signature].map(|index| row_of_symbol[index as usize]));
        }
        SymbolTable { rows, local_count, row_of_section, row_of_symbol }
    }

    fn reserve<'w>(&'w self, writer: &mut Writer<'w>, slots: &[Slot]) -> Vec<Sym> {
        writer.reserve_null_symbol_index();
        let symbols = Vec::from_iter(self.rows.iter().map(|row| {
            let section = row.section.map(|section| slots[section as usize].index);
            writer.reserve_symbol_index(section);
            Sym { name: (!row.name.is_empty()).then(|| writer.add_string(&row.name)), section, ..row.symbol }
        }));
        writer.reserve_symtab();
        if writer.symtab_shndx_needed() {
            writer.reserve_symtab_shndx_section_index();
        }
        writer.reserve_symtab_shndx();
        writer.reserve_strtab_section_index();
        writer.reserve_strtab();
        symbols
    }
}
