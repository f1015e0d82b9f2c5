//! Chooses the symbols that an ELF file lists, in the order that it needs, and the groups that they name.

use object::elf;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::link::{Base, Object};
use crate::symbol::PRIVATE_PREFIX;
use crate::{Binding, Placement, SymbolKind, Unit, Visibility};

pub struct SymbolTable<'a> {
    /// The null symbol, the local ones, and then the rest.
    pub rows: Vec<Row<'a>>,
    pub local_count: u32,
    pub groups: Vec<Group<'a>>,
    row_of_section: Vec<u32>,
    row_of_symbol: Vec<u32>,
}

#[derive(Default)]
pub struct Row<'a> {
    /// A prefix, and the rest.
    pub name: [&'a [u8]; 2],
    pub binding: u8,
    pub kind: u8,
    pub visibility: u8,
    pub home: Home,
    pub value: u64,
    pub size: u64,
}

#[derive(Clone, Copy, Default)]
pub enum Home {
    #[default]
    Undefined,
    Absolute,
    Common,
    /// An index into the object's sections.
    Section(u32),
}

pub struct Group<'a> {
    signature: &'a [u8],
    pub comdat: bool,
    /// Indices into the object's sections.
    pub members: SmallVec<[u32; 4]>,
    /// That of the symbol which names it.
    pub row: u32,
}

impl<'a> SymbolTable<'a> {
    pub fn new(unit: &'a Unit, object: &'a Object) -> Self {
        let (groups, by_signature) = groups(object);
        let mut table = SymbolTable {
            rows: vec![Row::default(), Row::local(unit.source_name, elf::STT_FILE, Home::Absolute)],
            local_count: 0,
            groups,
            row_of_section: vec![0; object.contents.sections.len()],
            row_of_symbol: vec![0; object.states.len()],
        };
        let is_written = |&index: &u32| {
            let entry = object.entry(index);
            object.states[index as usize].is_used
                || (entry.binding != Binding::Private
                    && !matches!(entry.placement, Placement::External | Placement::SameAs(_)))
        };
        let written = (0..object.states.len() as u32).filter(is_written);
        let (locals, globals): (Vec<_>, Vec<_>) = written.partition(|&index| object.entry(index).binding.is_local());
        table.rows.reserve(locals.len() + globals.len() + object.contents.sections.len());
        table.add_sections(object);
        if let Some(mark) = unit.architecture.code_mark {
            let code = (0..).zip(&object.contents.sections).filter(|(_, output)| output.section.kind.is_code());
            table
                .rows
                .extend(code.map(|(section, _)| Row::local(mark.as_bytes(), elf::STT_NOTYPE, Home::Section(section))));
        }
        let signers = table.find_signers(object, &by_signature, locals.iter().chain(&globals).copied());
        table.local_count = (table.rows.len() + locals.len()) as u32;
        for index in locals.into_iter().chain(globals) {
            table.row_of_symbol[index as usize] = table.rows.len() as u32;
            table.rows.push(Row::of(object, index));
        }
        for (group, signer) in table.groups.iter_mut().zip(signers) {
            group.row = signer.map_or(group.row, |index| table.row_of_symbol[index as usize]);
        }
        table
    }

    #[inline]
    pub fn row_of(&self, base: Base) -> u32 {
        match base {
            Base::Symbol(index) => self.row_of_symbol[index as usize],
            Base::Section(index) => self.row_of_section[index as usize],
        }
    }

    /// Adds a symbol for each section that a relocation names.
    fn add_sections(&mut self, object: &Object) {
        for relocation in object.contents.sections.iter().flat_map(|output| &output.relocations) {
            if let Base::Section(section) = relocation.base
                && self.row_of_section[section as usize] == 0
            {
                self.row_of_section[section as usize] = self.rows.len() as u32;
                self.rows.push(Row::local(b"", elf::STT_SECTION, Home::Section(section)));
            }
        }
    }

    /// The symbol that has each group's name. A group that lacks one is given a local one here.
    fn find_signers(
        &mut self,
        object: &Object,
        by_signature: &FxHashMap<&[u8], usize>,
        written: impl Iterator<Item = u32>,
    ) -> Vec<Option<u32>> {
        let mut signers = vec![None; self.groups.len()];
        for index in written.filter(|&index| object.entry(index).binding != Binding::Private) {
            if let Some(&group) = by_signature.get(&*object.entry(index).name) {
                signers[group] = Some(index);
            }
        }
        for (group, _) in self.groups.iter_mut().zip(&signers).filter(|(_, signer)| signer.is_none()) {
            group.row = self.rows.len() as u32;
            self.rows.push(Row::local(group.signature, elf::STT_NOTYPE, Home::Section(group.members[0])));
        }
        signers
    }
}

/// Also gives their indices by their signatures.
fn groups<'a>(object: &'a Object) -> (Vec<Group<'a>>, FxHashMap<&'a [u8], usize>) {
    let most = object.contents.sections.iter().filter(|output| output.section.group.is_some()).count();
    let (mut groups, mut indices) =
        (Vec::with_capacity(most), FxHashMap::with_capacity_and_hasher(most, Default::default()));
    for (member, output) in (0..).zip(&object.contents.sections) {
        if let Some(signature) = output.section.group.as_deref() {
            let index = *indices.entry(signature).or_insert_with(|| {
                groups.push(Group { signature, comdat: output.section.comdat, members: SmallVec::new(), row: 0 });
                groups.len() - 1
            });
            groups[index].members.push(member);
        }
    }
    (groups, indices)
}

impl<'a> Row<'a> {
    fn local(name: &'a [u8], kind: u8, home: Home) -> Self {
        Row { name: [b"", name], binding: elf::STB_LOCAL, kind, home, ..Row::default() }
    }

    fn of(object: &'a Object, index: u32) -> Self {
        let (entry, state) = (object.entry(index), object.states[index as usize]);
        let (prefix, binding): (&[u8], _) = match entry.binding {
            Binding::Private => (PRIVATE_PREFIX, elf::STB_LOCAL),
            Binding::Local => (b"", elf::STB_LOCAL),
            Binding::Global => (b"", elf::STB_GLOBAL),
            Binding::Weak => (b"", elf::STB_WEAK),
        };
        let kind = match entry.kind {
            SymbolKind::Unknown => elf::STT_NOTYPE,
            SymbolKind::Function => elf::STT_FUNC,
            SymbolKind::Object => elf::STT_OBJECT,
            SymbolKind::ThreadLocal => elf::STT_TLS,
            SymbolKind::IndirectFunction => elf::STT_GNU_IFUNC,
        };
        let visibility = match entry.visibility {
            Visibility::Default => elf::STV_DEFAULT,
            Visibility::Hidden => elf::STV_HIDDEN,
            Visibility::Protected => elf::STV_PROTECTED,
        };
        let (home, value, size) = match (entry.placement, state.place) {
            (Placement::Common { size, align_log2 }, _) => (Home::Common, 1 << align_log2, size),
            (Placement::Absolute(value), _) => (Home::Absolute, value as u64, state.size),
            (_, Some(place)) => (Home::Section(place.section), place.offset, state.size),
            (_, None) => (Home::Undefined, 0, 0),
        };
        Row { name: [prefix, &entry.name], binding, kind, visibility, home, value, size }
    }
}
