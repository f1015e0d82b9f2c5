//! The symbol table: one entry for each global, in the module's order.

use std::borrow::Cow;

use lowr_ir::{ConstantKind, Error, Global, GlobalId, GlobalKind, Linkage, Result, Value, Visibility, bail, ensure};
use lowr_mc::{Alias, Binding, Placement, SymbolEntry, SymbolKind};
use rustc_hash::FxHashMap;

use super::{Program, Referent, Relocatable};

/// Where an alias leads.
#[derive(Clone, Copy)]
struct Resolved {
    target: GlobalId,
    offset: i64,
    /// Whether that is by way of an ifunc, whose resolver the target then is.
    is_indirect: bool,
}

impl<'a> Program<'a> {
    pub(super) fn list_symbols(&mut self) -> Result<()> {
        let module = self.module;
        self.unit.symbols.reserve_exact(module.globals.len());
        let mut aliases = vec![None; module.globals.len()];
        for id in module.global_ids() {
            let entry = self.entry(id, &mut aliases).map_err(|error| error.in_global(id))?;
            self.unit.symbols.push(entry);
            if *module[id].name == *b"llvm.used" {
                self.note_retained(&module[id]);
            }
        }
        if module.globals.iter().any(|global| matches!(*global.name, [] | [1, ..] | [b'.', b'L', ..])) {
            self.merge_namesakes()?;
        }
        if self.is_library {
            module.global_ids().filter(|&id| needs_local_alias(&module[id])).for_each(|id| self.add_local_alias(id));
        }
        Ok(())
    }

    fn entry(&self, id: GlobalId, aliases: &mut [Option<Resolved>]) -> Result<SymbolEntry<'a>> {
        let global = &self.module[id];
        let name = match &*global.name {
            [] => Cow::Owned(format!("__unnamed_{}", id.0).into_bytes()),
            // A leading 1 asks for the name just as it is.
            [1, name @ ..] | name => Cow::Borrowed(name),
        };
        let is_here = global.is_emitted() && !is_directive(global);
        let binding = match global.linkage {
            Linkage::Private if is_here && !global.name.starts_with(&[1]) => Binding::Private,
            Linkage::Private | Linkage::Internal if is_here => Binding::Local,
            linkage if linkage.is_weak() => Binding::Weak,
            _ => Binding::Global,
        };
        let visibility = match global.visibility {
            Visibility::Default => lowr_mc::Visibility::Default,
            Visibility::Hidden => lowr_mc::Visibility::Hidden,
            Visibility::Protected => lowr_mc::Visibility::Protected,
        };
        let mut kind = match global.kind {
            _ if global.thread_local.is_some() => SymbolKind::ThreadLocal,
            _ if !is_here => SymbolKind::Unknown,
            _ if global.value_type.is_function() => SymbolKind::Function,
            _ => SymbolKind::Object,
        };
        let placement = match global.kind {
            _ if !is_here => Placement::External,
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => {
                let Resolved { target, offset, is_indirect } = self.resolve_alias(id, aliases)?;
                kind = if is_indirect { SymbolKind::IndirectFunction } else { kind };
                let has_own_size = self.module[target].linkage == Linkage::Private;
                let size = self.module.layout(global.value_type).map(|layout| layout.size).filter(|_| has_own_size);
                Placement::Alias(Alias { target: target.0, offset, size })
            }
            _ if is_common(global) => {
                let layout = self.variable_layout(global)?;
                Placement::Common { size: layout.size.max(1), align_log2: layout.align.log2() }
            }
            _ => Placement::Defined,
        };
        Ok(SymbolEntry { name, binding, visibility, kind, placement })
    }

    /// Different names in the IR can be the same symbol, such as `@f` and `@"\01f"`.
    fn merge_namesakes(&mut self) -> Result<()> {
        let symbols = &self.unit.symbols;
        let (declared, defined): (Vec<_>, Vec<_>) =
            self.module.global_ids().partition(|id| symbols[id.index()].placement == Placement::External);
        let mut definitions = FxHashMap::default();
        for id in defined {
            let name = symbols[id.index()].full_name();
            if definitions.insert(name.clone(), id).is_some() {
                return Err(Error::new(format!("the symbol '{}' is defined twice", name.escape_ascii())).in_global(id));
            }
        }
        let definition_of = |id: GlobalId| Some((id, *definitions.get(&symbols[id.index()].full_name())?));
        for (id, definition) in Vec::from_iter(declared.into_iter().filter_map(definition_of)) {
            self.unit.symbols[id.index()].placement = Placement::SameAs(definition.0);
        }
        Ok(())
    }

    /// Follows a chain of aliases to its end, and notes the answer for each so that no link is followed twice.
    fn resolve_alias(&self, id: GlobalId, known: &mut [Option<Resolved>]) -> Result<Resolved> {
        let (mut chain, mut at) = (Vec::new(), id);
        while let (None, GlobalKind::Alias(value) | GlobalKind::IFunc(value)) =
            (known[at.index()], self.module[at].kind)
        {
            let Some(Relocatable { plus: Some(Referent::Global(next)), minus: None, offset }) =
                Relocatable::of(self.view(), value)
            else {
                bail!("an alias must be the address of a global, plus a constant");
            };
            if chain.len() > known.len() {
                bail!("an alias must lead to a function or a variable");
            }
            chain.push((at, offset));
            at = next;
        }
        let mut end = known[at.index()].unwrap_or(Resolved { target: at, offset: 0, is_indirect: false });
        if !self.module[end.target].is_emitted() || is_common(&self.module[end.target]) {
            return Err(Error::new("an alias must lead to a definition"));
        }
        for (alias, offset) in chain.into_iter().rev() {
            let is_ifunc = matches!(self.module[alias].kind, GlobalKind::IFunc(_));
            ensure!(!(end.is_indirect && (is_ifunc || offset != 0)), "only a plain alias can lead to an ifunc");
            end = Resolved { offset: end.offset.wrapping_add(offset), is_indirect: end.is_indirect || is_ifunc, ..end };
            known[alias.index()] = Some(end);
        }
        Ok(end)
    }

    fn note_retained(&mut self, list: &Global) {
        let members =
            list.as_variable().and_then(|variable| variable.initialiser).map_or(&[][..], |it| self.members(it));
        for &member in members {
            if let Some(Referent::Global(id)) = Relocatable::of(self.view(), member).and_then(|address| address.plus) {
                self.retained.insert(id);
            }
        }
    }

    /// The members of one of the module's aggregate constants; none if it is all zero.
    pub(super) fn members(&self, value: Value) -> &'a [Value] {
        match self.view().constant(value).map(|(constant, _)| constant.kind) {
            Some(ConstantKind::Aggregate(members)) => members.of(&self.module.constants.operands),
            _ => &[],
        }
    }

    fn add_local_alias(&mut self, id: GlobalId) {
        let symbols = &mut self.unit.symbols;
        let entry = &symbols[id.index()];
        if entry.kind == SymbolKind::IndirectFunction {
            return;
        }
        let alias = SymbolEntry {
            name: [&*entry.name, b"$local"].concat().into(),
            binding: Binding::Private,
            visibility: lowr_mc::Visibility::Default,
            kind: entry.kind,
            placement: match entry.placement {
                Placement::Defined => Placement::Alias(Alias { target: id.0, offset: 0, size: None }),
                placement => placement,
            },
        };
        self.local_aliases.insert(id, symbols.len() as u32);
        symbols.push(alias);
    }
}

/// A linker refuses a direct reference to a library's exported symbol, though the module says that it is bound here.
fn needs_local_alias(global: &Global) -> bool {
    global.dso_local
        && global.linkage == Linkage::External
        && global.visibility == Visibility::Default
        && global.is_emitted()
        && global.comdat.is_none()
        && global.thread_local.is_none()
}

pub(super) fn is_common(global: &Global) -> bool {
    global.linkage == Linkage::Common && global.thread_local.is_none() && global.section().is_none()
}

/// Whether a variable speaks to the compiler, and is not itself part of the program.
pub(super) fn is_directive(global: &Global) -> bool {
    global.linkage == Linkage::Appending || global.section() == Some(b"llvm.metadata")
}
