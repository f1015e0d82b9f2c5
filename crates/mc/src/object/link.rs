//! Lays the fragments out in sections, fills in the fields that need no linker, and makes relocations of the rest.

use rustc_hash::FxHashMap;

use super::contents::{Contents, Place};
use super::{Difference, Fixup, ObjectFragment, Spot, elf};
use crate::symbol::PRIVATE_PREFIX;
use crate::{
    Architecture, Binding, Error, Placement, Result, Section, SectionKind, Symbol, SymbolEntry, SymbolKind, Unit,
};

pub struct Relocation {
    pub offset: u64,
    pub kind: u32,
    pub base: Base,
    pub addend: i64,
}

#[derive(Clone, Copy)]
pub enum Base {
    Symbol(u32),
    Section(u32),
}

#[derive(Clone, Copy, Default)]
pub struct SymbolState {
    pub place: Option<Place>,
    pub size: u64,
    /// Whether a relocation names it.
    pub is_used: bool,
}

pub struct Object<'a> {
    unit: &'a Unit<'a>,
    pub contents: Contents<'a>,
    /// Of the listed symbols, and then of the further ones.
    pub states: Vec<SymbolState>,
    /// The unit's. Once assembly has changed any symbol, they are at the front of `further` instead.
    listed: &'a [SymbolEntry<'a>],
    further: Vec<SymbolEntry<'a>>,
    by_name: FxHashMap<&'a [u8], u32>,
    /// Each fragment, and the index in `piece_places` of its first piece.
    fragments: Vec<(&'a ObjectFragment, usize)>,
    piece_places: Vec<Place>,
}

/// A fragment whose pieces have their places.
#[derive(Clone, Copy)]
pub(super) struct Placed<'p, 'a> {
    pub fragment: &'a ObjectFragment,
    pieces: &'p [Place],
}

impl Placed<'_, '_> {
    pub(super) fn place(self, spot: Spot) -> Place {
        let piece = self.pieces[spot.piece as usize];
        Place { offset: piece.offset + u64::from(spot.offset), ..piece }
    }
}

pub fn link<'a>(unit: &'a Unit<'a>, fragments: &[&'a ObjectFragment]) -> Result<Object<'a>> {
    let mut object = Object::new(unit, fragments);
    let twins = object.declare(fragments)?;
    let pieces = fragments.iter().flat_map(|fragment| &fragment.pieces);
    let places = pieces.map(|piece| object.contents.place(piece)).collect::<Result<Vec<_>>>()?;
    let mut rest = &places[..];
    let placed = Vec::from_iter(fragments.iter().map(|&fragment| {
        let pieces;
        (pieces, rest) = rest.split_at(fragment.pieces.len());
        Placed { fragment, pieces }
    }));
    object.fragments.extend(
        placed
            .iter()
            .scan(0, |next, placed| Some((placed.fragment, std::mem::replace(next, *next + placed.pieces.len())))),
    );
    object.piece_places.clone_from(&places);
    object.contents.lay_out(elf::HEADER_SIZE, elf::likely_size_of_rest(unit, fragments, &object.contents.sections));
    object.contents.fill(unit.architecture, fragments, &places);
    placed.iter().for_each(|&placed| object.define_symbols(placed));
    object.define_aliases();
    object.place_declared(&twins, fragments);
    for &placed in &placed {
        placed.fragment.fixups.iter().try_for_each(|fixup| object.apply_fixup(placed, fixup))?;
        placed.fragment.differences.iter().try_for_each(|difference| object.apply_difference(placed, difference))?;
    }
    object.add_frames(&placed)?;
    object.add_notes();
    Ok(object)
}

impl<'a> Object<'a> {
    fn new(unit: &'a Unit<'a>, fragments: &[&'a ObjectFragment]) -> Self {
        const UNKNOWN: u32 = u32::MAX;
        let names = || fragments.iter().flat_map(|fragment| &fragment.names).map(|name| &**name);
        let mut by_name: FxHashMap<_, _> = names().map(|name| (name, UNKNOWN)).collect();
        let has_private = by_name.keys().any(|name| name.starts_with(PRIVATE_PREFIX));
        // Most symbols are ruled out by their length, with no look at their names.
        let lengths = by_name.keys().fold(0u64, |all, name| all | 1 << name.len().min(63));
        let may_be_named = |entry: &SymbolEntry| match entry.binding {
            Binding::Private => has_private,
            _ => lengths >> entry.name.len().min(63) & 1 != 0,
        };
        for (index, entry) in (0..).zip(&unit.symbols).filter(|(_, entry)| may_be_named(entry)) {
            if let Some(known) = by_name.get_mut(&*entry.full_name()) {
                *known = index;
            }
        }
        let mut further = Vec::new();
        for name in names() {
            if let Some(known @ &mut UNKNOWN) = by_name.get_mut(name) {
                *known = (unit.symbols.len() + further.len()) as u32;
                further.push(SymbolEntry::implied(name));
            }
        }
        let states = vec![SymbolState::default(); unit.symbols.len() + further.len()];
        Object {
            unit,
            contents: Contents::default(),
            states,
            listed: &unit.symbols,
            further,
            by_name,
            fragments: Vec::new(),
            piece_places: Vec::new(),
        }
    }

    pub(super) fn architecture(&self) -> &'static Architecture {
        self.unit.architecture
    }

    pub fn entry(&self, index: u32) -> &SymbolEntry<'a> {
        self.listed.get(index as usize).unwrap_or_else(|| &self.further[index as usize - self.listed.len()])
    }

    pub(super) fn entry_mut(&mut self, index: u32) -> &mut SymbolEntry<'a> {
        self.further.splice(..0, std::mem::take(&mut self.listed).iter().cloned());
        &mut self.further[index as usize]
    }

    /// `None` for a label.
    #[inline]
    pub(super) fn index_of(&self, fragment: &ObjectFragment, symbol: Symbol) -> Option<u32> {
        let index = match symbol {
            Symbol::Listed(index) => index,
            Symbol::Named(name) => self.by_name[&*fragment.names[name as usize]],
            Symbol::Label(_) | Symbol::Shared(..) => return None,
        };
        Some(if let Placement::SameAs(other) = self.entry(index).placement { other } else { index })
    }

    /// The symbol's index, unless it is a label, and its place, unless another object defines it.
    pub(super) fn look_up(&self, placed: Placed, symbol: Symbol) -> (Option<u32>, Option<Place>) {
        match symbol {
            Symbol::Label(label) => (None, Some(placed.place(placed.fragment.labels[label.0 as usize]))),
            Symbol::Shared(number, label) => {
                let (fragment, first) = self.fragments[number as usize];
                self.look_up(Placed { fragment, pieces: &self.piece_places[first..] }, label.into())
            }
            _ => {
                let index = self.index_of(placed.fragment, symbol);
                (index, index.and_then(|index| self.states[index as usize].place))
            }
        }
    }

    fn define_symbols(&mut self, placed: Placed) {
        for definition in &placed.fragment.definitions {
            if let (Some(index), _) = self.look_up(placed, definition.symbol) {
                let state = &mut self.states[index as usize];
                (state.place, state.size) = (Some(placed.place(definition.spot)), definition.size);
            }
        }
    }

    fn define_aliases(&mut self) {
        for (index, entry) in self.unit.symbols.iter().enumerate() {
            if let Placement::Alias(alias) = entry.placement {
                let target = self.states[alias.target as usize];
                let place = target.place.map(|at| Place { offset: at.offset.wrapping_add_signed(alias.offset), ..at });
                self.states[index] = SymbolState { place, size: alias.size.unwrap_or(target.size), is_used: false };
            }
        }
    }

    fn apply_fixup(&mut self, placed: Placed, fixup: &Fixup) -> Result<()> {
        let target = self.look_up(placed, fixup.symbol);
        self.relocate(placed.place(fixup.spot), fixup.relocation, target, fixup.addend)
    }

    pub(super) fn relocate(
        &mut self,
        at: Place,
        kind: u32,
        target: (Option<u32>, Option<Place>),
        mut addend: i64,
    ) -> Result<()> {
        let architecture = self.unit.architecture;
        let (index, place) = target;
        let is_fixed = |entry: &SymbolEntry| entry.binding.is_local() && entry.kind != SymbolKind::IndirectFunction;
        let fixed_place = place.filter(|_| index.is_none_or(|index| is_fixed(self.entry(index))));
        if let Some(place) = fixed_place.filter(|place| place.section == at.section) {
            let distance = (place.offset.wrapping_sub(at.offset) as i64).wrapping_add(addend);
            if (architecture.resolve)(kind, distance, self.contents.field(at)) {
                return Ok(());
            }
        }
        // The linker moves the entries of a merged section one by one, and finds the entry by the symbol alone.
        let is_merged = |place: Place| self.contents.sections[place.section as usize].section.kind.entry_size() > 0;
        // In debug info, the sum itself names the string.
        let is_offset =
            index.is_none() && self.contents.sections[at.section as usize].section.kind == SectionKind::Unloaded;
        let base = match fixed_place {
            Some(place) if (architecture.is_plain)(kind) && (addend == 0 || !is_merged(place) || is_offset) => {
                addend = addend.wrapping_add_unsigned(place.offset);
                Base::Section(place.section)
            }
            _ => Base::Symbol(self.use_symbol(index, place)?),
        };
        if architecture.store_addend.is_some_and(|store| !store(kind, addend, self.contents.field(at))) {
            return Err(self.out_of_reach(at));
        }
        self.contents.sections[at.section as usize].relocations.push(Relocation {
            offset: at.offset,
            kind,
            base,
            addend,
        });
        Ok(())
    }

    #[cold]
    fn out_of_reach(&self, at: Place) -> Error {
        let holds = |state: &SymbolState| {
            state
                .place
                .is_some_and(|it| it.section == at.section && (it.offset..it.offset + state.size).contains(&at.offset))
        };
        let holder = self.states.iter().position(holds).map(|index| self.entry(index as u32).full_name());
        let within = holder.map(|name| format!("in '{}', ", name.escape_ascii())).unwrap_or_default();
        Error(format!("{within}a jump or a reference goes further than its instruction can reach"))
    }

    /// Makes sure that the symbol table holds the symbol, or one that stands for the label.
    fn use_symbol(&mut self, index: Option<u32>, place: Option<Place>) -> Result<u32> {
        let index = index.unwrap_or_else(|| {
            self.further.push(SymbolEntry::implied(b".Lconstant"));
            self.states.push(SymbolState { place, ..SymbolState::default() });
            self.states.len() as u32 - 1
        });
        let entry = self.entry(index);
        if place.is_none() && entry.binding.is_local() && !matches!(entry.placement, Placement::Absolute(_)) {
            return Err(Error(format!("'{}' is used but not defined", String::from_utf8_lossy(&entry.full_name()))));
        }
        self.states[index as usize].is_used = true;
        Ok(index)
    }

    fn apply_difference(&mut self, placed: Placed, difference: &Difference) -> Result<()> {
        let (at, size) = (placed.place(difference.spot), difference.size);
        let (target, (_, minus)) = (self.look_up(placed, difference.symbol), self.look_up(placed, difference.minus));
        let from =
            |minus: Place, to: Place| (to.offset.wrapping_sub(minus.offset) as i64).wrapping_add(difference.addend);
        let may_move = target.0.is_some_and(|index| self.entry(index).binding == Binding::Weak);
        match (target.1, minus, (self.unit.architecture.data_relocation)(size, true)) {
            (Some(place), Some(minus), _) if place.section == minus.section && !may_move => {
                if size < 8 && !matches!(from(minus, place) >> (8 * size - 1), -1..=1) {
                    return Err(Error(format!("the distance between two symbols does not fit in {} bits", 8 * size)));
                }
                let field = &mut self.contents.field(at)[..size.into()];
                self.unit.architecture.byte_order.write(from(minus, place) as u64, field);
                Ok(())
            }
            (_, Some(minus), Some(kind)) if minus.section == at.section => {
                self.relocate(at, kind, target, from(minus, at))
            }
            _ => Err(Error("no relocation can hold the distance between two symbols in other sections".into())),
        }
    }

    fn add_notes(&mut self) {
        let section = self.contents.reopen(Section::new(".comment", SectionKind::Comment), 0);
        let strings = self.unit.comments.iter().flat_map(|comment| [comment, &b"\0"[..]]);
        [&b"\0"[..]].into_iter().chain(strings).for_each(|bytes| self.contents.append(section, bytes));
        self.contents.reopen(Section::stack_note(self.unit.has_executable_stack), 0);
    }
}
