//! How a value of a type that the target does not hold is kept as *parts*, which may have parts in turn.

use std::cell::RefCell;

use lowr_ir::{InstructionId, Module, Span, Type, TypeKind, TypeSet, Value};
use rustc_hash::FxHashMap;

use super::Capabilities;
use super::rewriter::{List, Rewriter};

/// By every target.
static ALWAYS_HELD: TypeSet =
    TypeSet::of(&[Type::VOID, Type::LABEL, Type::PTR, Type::I1, Type::I8, Type::I16, Type::I32, Type::I64]);

pub const WORD_BITS: u32 = 64;
const MOST_LANES_HELD: u32 = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Held,
    /// An integer in the low bits of a wider one. The other bits are arbitrary.
    Promoted(Type),
    /// An integer in words, from the lowest. The spare bits of the last are arbitrary.
    Words,
    /// A float as the integer with the same bits.
    Bits,
    /// A vector in held vectors of this type. The spare lanes of the last are arbitrary.
    Pieces(Type),
    /// A vector's lanes, or the members of a struct or an array.
    Members,
}

#[derive(Clone, Copy)]
struct Summary {
    is_held: bool,
    /// About how many scalars it has; the most possible if one of them has no form.
    weight: u64,
}

/// What is known of the structs and arrays seen so far. They can nest too much to be walked each time.
#[derive(Default)]
pub struct Aggregates(RefCell<FxHashMap<Type, Summary>>);

impl Aggregates {
    pub fn clear(&mut self) {
        self.0.get_mut().clear();
    }
}

pub struct Forms<'a, C: ?Sized> {
    pub module: &'a Module<'a>,
    pub target: &'a C,
    pub aggregates: &'a Aggregates,
}

impl<C: ?Sized> Copy for Forms<'_, C> {}

impl<C: ?Sized> Clone for Forms<'_, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C: Capabilities + ?Sized> Forms<'_, C> {
    #[inline]
    pub fn holds(self, ty: Type) -> bool {
        ALWAYS_HELD.contains(ty) || self.target.holds(ty) || self.holds_otherwise(ty)
    }

    /// Whether a type needs no carrier.
    pub fn passes(self, ty: Type) -> bool {
        self.holds(ty) && self.target.passes(ty)
    }

    fn holds_otherwise(self, ty: Type) -> bool {
        matches!(ty, Type::METADATA | Type::TOKEN) || ty.is_aggregate() && self.summary(ty).is_held
    }

    /// About how many parts a value has in all; `u64::MAX` if there is no way to keep it.
    pub fn weight(self, ty: Type) -> u64 {
        match ty.kind() {
            TypeKind::Array | TypeKind::Struct => self.summary(ty).weight,
            _ if self.holds(ty) => 1,
            TypeKind::Vector if !ty.is_scalable() => self.weight(ty.scalar()).saturating_mul(ty.lanes().into()),
            _ if ty.is_int() || ty.is_float() && ty != Type::PPC_FP128 => ty.bits().div_ceil(WORD_BITS).into(),
            _ => u64::MAX,
        }
    }

    fn summary(self, ty: Type) -> Summary {
        if let Some(&known) = self.aggregates.0.borrow().get(&ty) {
            return known;
        }
        let array = self.module.types.array_parts(ty);
        let members = self.module.types.fields(ty).iter().map(|&field| (field, 1)).chain(array);
        let summary = members.fold(Summary { is_held: true, weight: 1 }, |all, (member, count)| Summary {
            is_held: all.is_held && self.passes(member),
            weight: all.weight.saturating_add(self.weight(member).saturating_mul(count)),
        });
        self.aggregates.0.borrow_mut().insert(ty, summary);
        summary
    }

    pub fn of(self, ty: Type) -> Form {
        if self.holds(ty) {
            Form::Held
        } else if ty.is_int() {
            self.wider(ty).map_or(Form::Words, Form::Promoted)
        } else if ty.is_float() {
            Form::Bits
        } else {
            self.piece(ty).map_or(Form::Members, Form::Pieces)
        }
    }

    /// The narrowest held integer that is wider than `ty`.
    pub fn wider(self, ty: Type) -> Option<Type> {
        [Type::I8, Type::I16, Type::I32, Type::I64, Type::I128]
            .into_iter()
            .find(|&it| it.bits() > ty.bits() && self.holds(it))
    }

    /// The shortest held vector that has room for `ty`, or else the longest.
    fn piece(self, ty: Type) -> Option<Type> {
        if ty.lanes() < 2 {
            return None;
        }
        let candidates = (1..=MOST_LANES_HELD.ilog2()).map(|log| Type::vector(ty.scalar(), 1 << log));
        let mut held = candidates.filter(|&piece| self.holds(piece));
        held.clone().find(|piece| piece.lanes() >= ty.lanes()).or_else(|| held.next_back())
    }

    pub fn part_types(self, ty: Type) -> impl Iterator<Item = Type> {
        let (each, count) = match self.of(ty) {
            Form::Held => (Some(ty), 1),
            Form::Promoted(wider) => (Some(wider), 1),
            Form::Words => (Some(Type::I64), ty.bits().div_ceil(WORD_BITS).into()),
            Form::Bits => (Some(Type::int(ty.bits())), 1),
            Form::Pieces(piece) => (Some(piece), ty.lanes().div_ceil(piece.lanes()).into()),
            Form::Members => (None, self.module.types.member_count(ty)),
        };
        (0..count).filter_map(move |index| each.or_else(|| self.module.types.member(ty, index)))
    }
}

/// The parts of each value that has any.
#[derive(Default)]
pub struct Parts {
    spans: FxHashMap<InstructionId, Span>,
    /// The lanes that a vector was put together from, so that the next operation need not take it apart.
    lanes: FxHashMap<Value, Span>,
    /// See [`masks`](super::masks).
    wide_forms: FxHashMap<Value, Value>,
    pool: Vec<Value>,
}

impl Parts {
    pub fn clear(&mut self) {
        self.spans.clear();
        self.lanes.clear();
        self.wide_forms.clear();
        self.pool.clear();
    }

    pub fn size(&self) -> usize {
        self.pool.len()
    }

    fn get(&self, id: InstructionId) -> Option<List> {
        self.spans.get(&id).map(|span| span.of(&self.pool).into())
    }

    fn set(&mut self, id: InstructionId, parts: &[Value]) {
        self.spans.insert(id, Span::extend(&mut self.pool, parts.iter().copied()));
    }
}

impl Rewriter<'_> {
    pub fn form(&self, value: Value) -> Form {
        self.forms.of(self.ty(value))
    }

    /// The parts of a value that is not held. This adds no code, so it is safe among phis.
    pub fn parts(&self, value: Value) -> List {
        let value = self.resolve(value);
        let Some(id) = value.as_local() else { return self.constant_parts(value) };
        let known = self.parts.borrow().get(id);
        known.unwrap_or_else(|| {
            // The definition is yet to come, and will replace these.
            let parts: List = self.forms.part_types(self.ty(value)).map(|ty| self.placeholder(ty).into()).collect();
            self.parts.borrow_mut().set(id, &parts);
            parts
        })
    }

    pub fn part(&self, value: Value, index: u32) -> Value {
        let (id, parts) = (self.resolve(value).as_local(), self.parts.borrow());
        let known = id.and_then(|id| parts.spans.get(&id)).map(|span| span.of(&parts.pool)[index as usize]);
        drop(parts);
        known.unwrap_or_else(|| self.parts(value)[index as usize])
    }

    pub fn with_part(&self, value: Value, index: u32, part: Value) -> Value {
        let mut parts = self.parts(value);
        parts[index as usize] = part;
        self.join(self.ty(value), &parts)
    }

    pub fn remember_lanes(&self, vector: Value, lanes: &[Value]) {
        let parts = &mut **self.parts.borrow_mut();
        parts.lanes.insert(vector, Span::extend(&mut parts.pool, lanes.iter().copied()));
    }

    pub fn known_lanes(&self, vector: Value) -> Option<List> {
        let parts = self.parts.borrow();
        parts.lanes.get(&vector).map(|span| span.of(&parts.pool).into())
    }

    pub fn remember_wide_form(&self, mask: Value, wide: Value) {
        self.parts.borrow_mut().wide_forms.insert(mask, wide);
    }

    pub fn wide_form(&self, mask: Value) -> Option<Value> {
        self.parts.borrow().wide_forms.get(&mask).copied()
    }

    /// A value of a type that is not held, made of these parts.
    pub fn join(&self, ty: Type, parts: &[Value]) -> Value {
        let id = self.placeholder(ty);
        self.parts.borrow_mut().set(id, parts);
        id.into()
    }

    /// Says what an original instruction or a placeholder turned out to be.
    pub fn define(&self, id: InstructionId, value: Value) {
        let value = self.resolve(value);
        // Only unreachable code can be defined as itself.
        let value = if value == id.into() { self.poison(self.ty(value)) } else { value };
        let awaited = self.parts.borrow().get(id);
        if let Some(awaited) = awaited {
            for (placeholder, part) in awaited.iter().filter_map(|it| it.as_local()).zip(self.parts(value)) {
                self.define(placeholder, part);
            }
        }
        self.edit.borrow_mut().replace(id, value);
    }
}
