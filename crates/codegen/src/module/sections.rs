//! Which section each function, variable and table goes in.

use lowr_ir::{Align, CodeModel, ComdatSelection, Global, GlobalId, Layout, Result, Type, UnnamedAddr};
use lowr_mc::{Section, SectionKind};

use super::symbols::{is_common, is_directive};
use super::{Image, Program};

impl Program<'_> {
    pub fn function_section(&self, id: GlobalId) -> Section {
        let section = Section::new(".text", SectionKind::Code);
        self.of_global(id, section, self.module[id].section(), self.options.function_sections)
    }

    /// For a function's jump tables, which must be dropped whenever it is.
    pub(crate) fn table_section(&self, id: GlobalId) -> Section {
        self.of_global(id, Section::new(".rodata", SectionKind::ReadOnly), None, self.options.function_sections)
    }

    /// Likewise for a function's constants that hold addresses.
    pub(crate) fn pool_section(&self, id: GlobalId) -> Section {
        self.of_global(id, Section::new(".data.rel.ro", SectionKind::Data), None, self.options.function_sections)
    }

    /// Likewise for its exception table.
    pub(crate) fn exception_section(&self, id: GlobalId) -> Section {
        self.of_global(
            id,
            Section::new(".gcc_except_table", SectionKind::ReadOnly),
            None,
            self.options.function_sections,
        )
    }

    /// For a list of places in the code, to which each function adds its own.
    pub fn list_section(&self, id: GlobalId, name: &'static str) -> Section {
        self.of_global(id, Section::new(name, SectionKind::Data), Some(name.as_bytes()), false)
    }

    /// `None` for a variable that this module does not lay out.
    pub fn section_of_variable(&self, id: GlobalId) -> Result<Option<Section>> {
        let (global, mut image) = (&self.module[id], Image::default());
        let is_here = global.is_emitted() && !is_directive(global) && !is_common(global);
        let Some(value) = global.as_variable().and_then(|it| it.initialiser).filter(|_| is_here) else {
            return Ok(None);
        };
        image.set_constant(self.view(), value)?;
        Ok(Some(self.variable_section(id, &image, self.variable_layout(global)?.align)))
    }

    pub(super) fn variable_section(&self, id: GlobalId, image: &Image, align: Align) -> Section {
        let global = &self.module[id];
        let is_constant = global.as_variable().is_some_and(|it| it.is_constant && !it.externally_initialised);
        let is_zero = image.is_zero() && global.section().is_none();
        let stands_alone = global.section().is_some() || global.comdat.is_some() || self.retained.contains(&id);
        let may_merge = global.unnamed_addr == Some(UnnamedAddr::Global) && !stands_alone && !self.is_far(id);
        let mut section = match (global.thread_local.is_some(), is_constant) {
            (true, _) if is_zero => Section::new(".tbss", SectionKind::ThreadZeroes),
            (true, _) => Section::new(".tdata", SectionKind::ThreadData),
            (_, true) => (may_merge.then(|| self.string_section(global.value_type, image, align)).flatten())
                .unwrap_or_else(|| self.constant_section(image, align, may_merge)),
            _ if is_zero => Section::new(".bss", SectionKind::Zeroes),
            _ => Section::new(".data", SectionKind::Data),
        };
        if self.is_far(id) && global.thread_local.is_none() && global.section().is_none() {
            section.name = [b".l", &section.name[1..]].concat().into();
            section.processor_flags = self.large_section_flag;
        }
        let is_merged = matches!(section.kind, SectionKind::Constants(_) | SectionKind::Strings(_));
        self.of_global(id, section, global.section(), self.options.data_sections && !is_merged)
    }

    fn string_section(&self, ty: Type, image: &Image, align: Align) -> Option<Section> {
        let (character, _) = self.module.types.array_parts(ty)?;
        let width = matches!(character, Type::I8 | Type::I16 | Type::I32).then(|| character.bits() as u8 / 8)?;
        let mut section = Section::new(".rodata.str1.1", SectionKind::Strings(width));
        if align != Align::ONE {
            section.name = format!(".rodata.str{width}.{}", align.bytes()).into_bytes().into();
        }
        image.is_c_string(width.into()).then_some(section)
    }

    /// `may_merge` says that nothing depends on the constant's address.
    pub(crate) fn constant_section(&self, image: &Image, align: Align, may_merge: bool) -> Section {
        let merged = |name, size: u8| Section::new(name, SectionKind::Constants(size));
        match image.size() {
            _ if image.holds_addresses() && self.is_position_independent() => {
                Section::new(".data.rel.ro", SectionKind::Data)
            }
            size if !may_merge || image.needs_fixups() || align.bytes() > size => {
                Section::new(".rodata", SectionKind::ReadOnly)
            }
            4 => merged(".rodata.cst4", 4),
            8 => merged(".rodata.cst8", 8),
            16 => merged(".rodata.cst16", 16),
            32 => merged(".rodata.cst32", 32),
            _ => Section::new(".rodata", SectionKind::ReadOnly),
        }
    }

    /// Applies the global's own section name, its comdat, and the wish for a section to itself.
    fn of_global(&self, id: GlobalId, mut section: Section, name: Option<&[u8]>, separate: bool) -> Section {
        if let Some(comdat) = self.module[id].comdat.map(|index| &self.module.comdats[index as usize]) {
            section.group = Some(comdat.name.as_ref().into());
            section.comdat = comdat.selection != ComdatSelection::NoDeduplicate;
        }
        section.retained = self.retained.contains(&id);
        if let Some(name) = name {
            if self.module.attached(&self.module[id].attachments, "exclude").next().is_some() {
                section.kind = SectionKind::excluded(name);
            } else if section.kind != SectionKind::Code {
                section.kind = SectionKind::implied_by(name).unwrap_or(section.kind);
            }
            section.name = name.to_vec().into();
        } else if separate || section.group.is_some() || section.retained {
            section.name = [&*section.name, b".", &self.unit.symbols[id.index()].full_name()].concat().into();
        }
        section
    }

    /// Whether a global may lie out of the reach of a 32-bit address or distance, on a target that sets those apart.
    #[inline]
    pub fn is_far(&self, id: GlobalId) -> bool {
        let global = &self.module[id];
        match global.rare.as_ref().and_then(|rare| rare.code_model).unwrap_or(self.code_model) {
            _ if self.large_section_flag.is_none() => false,
            CodeModel::Large => true,
            CodeModel::Medium if !global.value_type.is_function() => self
                .module
                .layout(global.value_type)
                .is_none_or(|it| it.size == 0 || it.size > self.large_data_threshold),
            _ => false,
        }
    }

    /// A variable that does not state its alignment is given enough for vector loads, if it is large enough for them.
    pub(super) fn variable_layout(&self, global: &Global) -> Result<Layout> {
        let (natural, preferred) =
            (self.module.sized(global.value_type)?, self.module.preferred_align(global.value_type)?);
        let align = match global.align {
            Some(stated) if global.section().is_some() => stated,
            Some(stated) => stated.max(natural.align),
            None if natural.size > 16 => preferred.max(Align::new(16)),
            None => preferred,
        };
        Ok(Layout { align, ..natural })
    }
}
