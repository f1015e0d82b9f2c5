//! Unites what assembly says of symbols with what the module does.

use super::ObjectFragment;
use super::contents::Place;
use super::link::{Object, SymbolState};
use crate::{Binding, Placement, Result, Symbol, SymbolKind, Visibility, refuse};

/// How many symbols in a row may each be set to the next.
const MAX_CHAIN: usize = 64;

#[derive(Clone, Copy)]
pub enum Declaration {
    /// The fragment defines it.
    Label,
    Value {
        base: Option<Symbol>,
        offset: i64,
    },
    Common {
        size: u64,
        align_log2: u8,
    },
    Binding(Binding),
    Visibility(Visibility),
    Kind(SymbolKind),
    Size(u64),
    /// Another name for it, which holds a version.
    Version(Symbol),
}

/// A symbol that lies `offset` from another.
#[derive(Clone, Copy)]
pub struct Twin {
    index: u32,
    base: u32,
    offset: i64,
}

impl Object<'_> {
    /// Every declaration, with the index of the symbol that it is about.
    fn declarations<'f>(&self, fragments: &[&'f ObjectFragment]) -> Vec<(&'f ObjectFragment, u32, Declaration)> {
        let all = fragments.iter().flat_map(|&fragment| fragment.declarations.iter().map(move |it| (fragment, it)));
        all.filter_map(|(fragment, &(symbol, said))| Some((fragment, self.index_of(fragment, symbol)?, said))).collect()
    }

    /// Settles which symbols are defined, and who sees them. Returns those that are set to others.
    pub(super) fn declare(&mut self, fragments: &[&ObjectFragment]) -> Result<Vec<Twin>> {
        let (declarations, mut twins) = (self.declarations(fragments), rustc_hash::FxHashMap::default());
        for &(fragment, index, declaration) in &declarations {
            let is_variable =
                twins.contains_key(&index) || matches!(self.entry(index).placement, Placement::Absolute(_));
            let placement = match declaration {
                Declaration::Label | Declaration::Value { base: Some(_), .. } => Placement::Defined,
                Declaration::Value { base: None, offset } => Placement::Absolute(offset),
                Declaration::Common { size, align_log2 } => Placement::Common { size, align_log2 },
                _ => continue,
            };
            let entry = self.entry_mut(index);
            if entry.placement != Placement::External
                && !(is_variable && matches!(declaration, Declaration::Value { .. }))
            {
                refuse!("the symbol '{}' is defined twice", entry.full_name().escape_ascii());
            }
            if entry.binding == Binding::Global && !matches!(placement, Placement::Common { .. }) {
                entry.binding = Binding::Local;
            }
            entry.placement = placement;
            twins.remove(&index);
            if let Declaration::Value { base: Some(base), offset } = declaration {
                twins.extend(self.index_of(fragment, base).map(|base| (index, Twin { index, base, offset })));
            }
        }
        declarations.iter().for_each(|&(_, index, declaration)| self.describe(index, declaration));
        let mut ends = Vec::new();
        for &(fragment, index, declaration) in &declarations {
            match declaration {
                Declaration::Version(name) => {
                    ends.extend(self.index_of(fragment, name).and_then(|it| self.version(index, it)))
                }
                Declaration::Value { .. } if twins.contains_key(&index) => {
                    let step = |at: &Twin| {
                        twins.get(&at.base).map(|next| Twin {
                            index,
                            offset: at.offset.wrapping_add(next.offset),
                            ..*next
                        })
                    };
                    let end = std::iter::successors(Some(twins[&index]), step).take(MAX_CHAIN).last();
                    let Some(end) = end.filter(|end| !twins.contains_key(&end.base)) else {
                        refuse!("the symbol '{}' is defined by itself", self.entry(index).full_name().escape_ascii());
                    };
                    ends.extend(self.alias(end)?);
                }
                _ => {}
            }
        }
        Ok(ends)
    }

    fn describe(&mut self, index: u32, declaration: Declaration) {
        let entry = self.entry_mut(index);
        match declaration {
            Declaration::Binding(Binding::Global) if entry.binding == Binding::Weak => {}
            Declaration::Binding(binding) => {
                (entry.name, entry.binding) = (entry.full_name().into_owned().into(), binding);
                self.states[index as usize].is_used |= !binding.is_local();
            }
            Declaration::Visibility(visibility) => entry.visibility = visibility,
            Declaration::Kind(kind) if entry.kind != SymbolKind::ThreadLocal => entry.kind = kind,
            _ => {}
        }
    }

    /// A symbol that is set to one of another object is only a second name for that.
    fn alias(&mut self, twin: Twin) -> Result<Option<Twin>> {
        let (placement, kind) = (self.entry(twin.base).placement, self.entry(twin.base).kind);
        let entry = self.entry_mut(twin.index);
        entry.placement = match placement {
            Placement::Defined | Placement::Alias(_) => {
                entry.kind = if entry.kind == SymbolKind::Unknown { kind } else { entry.kind };
                return Ok(Some(twin));
            }
            Placement::Absolute(value) => Placement::Absolute(value.wrapping_add(twin.offset)),
            _ if twin.offset == 0 => Placement::SameAs(twin.base),
            _ => {
                refuse!("'{}' is set to an offset from a symbol that is not defined", entry.full_name().escape_ascii())
            }
        };
        self.states[twin.index as usize].is_used = false;
        Ok(None)
    }

    /// The version of a symbol from elsewhere takes its place in every reference.
    fn version(&mut self, base: u32, index: u32) -> Option<Twin> {
        let original = self.entry(base).clone();
        let entry = self.entry_mut(index);
        (entry.binding, entry.visibility, entry.kind) = (original.binding, original.visibility, original.kind);
        if original.placement == Placement::External {
            self.entry_mut(base).placement = Placement::SameAs(index);
            self.states[base as usize].is_used = false;
            return None;
        }
        entry.placement = Placement::Defined;
        Some(Twin { index, base, offset: 0 })
    }

    /// Done once the other symbols have their places.
    pub(super) fn place_declared(&mut self, twins: &[Twin], fragments: &[&ObjectFragment]) {
        for (_, index, declaration) in self.declarations(fragments) {
            if let Declaration::Size(size) = declaration {
                self.states[index as usize].size = size;
            }
        }
        for &Twin { index, base, offset } in twins {
            let (base, own) = (self.states[base as usize], self.states[index as usize]);
            let place = base.place.map(|at| Place { offset: at.offset.wrapping_add_signed(offset), ..at });
            self.states[index as usize] =
                SymbolState { place, size: if own.size > 0 { own.size } else { base.size }, ..own };
        }
    }
}
