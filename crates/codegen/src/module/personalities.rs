//! The words through which unwind tables find personality routines, so that the tables need no relocation at run time.
//!
//! Each is called `DW.ref.` and the routine's name, and the linker keeps one of that name, whoever compiled it.

use lowr_ir::GlobalId;
use lowr_mc::{Binding, Placement, Section, SectionKind, Stream, Symbol, SymbolEntry, SymbolKind, Visibility};

use super::{Program, Referent, Relocatable};

#[derive(Clone, Copy)]
pub(super) struct Pointer {
    /// Among the listed symbols.
    index: u32,
    /// The function whose fragment defines it.
    first_user: GlobalId,
}

impl Program<'_> {
    fn routine(&self, function: GlobalId) -> Option<GlobalId> {
        match Relocatable::of(self.view(), self.module[function].as_function()?.personality?)? {
            Relocatable { plus: Some(Referent::Global(id)), minus: None, offset: 0 } => Some(id),
            _ => None,
        }
    }

    pub(super) fn list_personalities(&mut self) {
        for first_user in self.module.global_ids() {
            let Some(routine) = self.routine(first_user) else { continue };
            if self.personalities.contains_key(&routine) || !self.module[first_user].is_emitted() {
                continue;
            }
            let (symbols, is_local) = (&mut self.unit.symbols, self.module[routine].linkage.is_local());
            self.personalities.insert(routine, Pointer { index: symbols.len() as u32, first_user });
            symbols.push(SymbolEntry {
                name: [b"DW.ref.", &*symbols[routine.index()].name].concat().into(),
                binding: if is_local { Binding::Private } else { Binding::Weak },
                visibility: if is_local { Visibility::Default } else { Visibility::Hidden },
                kind: SymbolKind::Object,
                placement: Placement::Defined,
            });
        }
    }

    /// The word that holds the address of a function's personality routine.
    pub(crate) fn personality(&self, function: GlobalId) -> Option<Symbol> {
        Some(Symbol::Listed(self.personalities[&self.routine(function)?].index))
    }

    /// Defines that word, if the function is the first to name it.
    pub(crate) fn define_personality(&self, function: GlobalId, stream: &mut Stream) {
        const SIZE: u8 = 8;
        let Some(routine) = self.routine(function) else { return };
        let Pointer { index, first_user } = self.personalities[&routine];
        if first_user == function {
            let (entry, mut section) = (&self.unit.symbols[index as usize], Section::new(".data", SectionKind::Data));
            if entry.binding == Binding::Weak {
                section.name = [b".data.", &*entry.name].concat().into();
                (section.group, section.comdat) = (Some(entry.name.as_ref().into()), true);
            }
            stream.begin(section, SIZE.ilog2() as u8);
            stream.define(Symbol::Listed(index));
            stream.address(SIZE, Symbol::Listed(routine.0), None, 0);
            stream.end_symbol();
        }
    }
}
