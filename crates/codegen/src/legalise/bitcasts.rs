//! Casts that keep the bits, but change a value's shape.

use lowr_ir::{Type, Value};

use super::forms::{Form, WORD_BITS};
use super::integers::Extension;
use super::rewriter::{List, Rewriter};

impl Rewriter<'_> {
    /// The rule for `bitcast`.
    pub fn reinterpret(&self, value: Value, ty: Type) -> Value {
        let from = self.ty(value);
        if from == ty {
            return value;
        }
        if let Some(result) = self.reinterpret_pieces(value, ty) {
            return result;
        }
        match (self.forms.of(from), self.forms.of(ty)) {
            _ if self.packed_piece(from).is_some() => self.with_bits(ty, self.pack_bits(value)),
            _ if from.is_vector() => self.with_bits(ty, self.pack(value)),
            _ if ty.is_vector() => match self.packed_piece(ty) {
                Some(piece) => self.unpack_bits(self.bits_of(value), ty, piece),
                None => self.unpack(self.bits_of(value), ty),
            },
            (Form::Bits, _) => self.bitcast(self.part(value, 0), ty),
            (_, Form::Bits) => self.join(ty, &[self.bits_of(value)]),
            _ => self.fold_resize(value, ty, Extension::Any).unwrap_or_else(|| self.load(ty, self.spill(value))),
        }
    }

    /// A held vector of scalars that is as large as `piece`.
    pub fn vector_like(&self, piece: Type, scalar: Type) -> Option<Type> {
        let [whole, each] = [piece, scalar].map(|ty| self.integer_like(ty).bits());
        let fits = whole > each && whole % each == 0 && self.forms.holds(scalar) && !scalar.is_vector();
        fits.then(|| Type::vector(scalar, whole / each)).filter(|&vector| self.forms.holds(vector))
    }

    /// Casts within vector registers: piece for piece, or between a short vector and a scalar in the first lane.
    fn reinterpret_pieces(&self, value: Value, ty: Type) -> Option<Value> {
        let from = self.ty(value);
        let piece = |ty| if let Form::Pieces(piece) = self.forms.of(ty) { Some(piece) } else { None };
        match (piece(from), piece(ty)) {
            (Some(old), Some(new)) if self.integer_like(old) == self.integer_like(new) => Some(
                self.join(ty, &self.parts(value).into_iter().map(|part| self.bitcast(part, new)).collect::<List>()),
            ),
            (Some(old), None) => {
                Some(self.at_lane(self.bitcast(self.part(value, 0), self.vector_like(old, ty)?), 0, None))
            }
            (None, Some(new)) => {
                Some(self.join(ty, &[self.bitcast(self.assemble(self.vector_like(new, from)?, &[value]), new)]))
            }
            _ => None,
        }
    }

    /// The integer that has a vector's bits.
    fn pack(&self, vector: Value) -> Value {
        let (ty, mut lanes) = (self.integer_like(self.ty(vector)), self.lanes(vector));
        if self.module().data_layout.big_endian {
            lanes.reverse();
        }
        let lane_bits = ty.bits() / lanes.len() as u32;
        let zero = self.int(Type::I64, 0);
        let mut words = List::from_elem(zero, ty.bits().div_ceil(WORD_BITS) as usize);
        for (start, lane) in (0..).step_by(lane_bits as usize).zip(lanes) {
            let lane = self.words(self.bits_of(lane), Extension::Zero);
            for index in start / WORD_BITS..(start + lane_bits).div_ceil(WORD_BITS) {
                let moved = self.word_at(&lane, i64::from(index * WORD_BITS) - i64::from(start), zero);
                words[index as usize] = self.or(words[index as usize], moved);
            }
        }
        self.with_words(ty, &words)
    }

    /// The vector that has an integer's bits.
    fn unpack(&self, integer: Value, ty: Type) -> Value {
        let (words, zero) = (self.words(integer, Extension::Any), self.int(Type::I64, 0));
        let lane_type = self.integer_like(ty.scalar());
        let lane = |index: u32| {
            let offsets = (index * lane_type.bits()..(index + 1) * lane_type.bits()).step_by(WORD_BITS as usize);
            let lane: List = offsets.map(|offset| self.word_at(&words, offset.into(), zero)).collect();
            self.with_bits(ty.scalar(), self.with_words(lane_type, &lane))
        };
        let mut lanes: List = (0..ty.lanes()).map(lane).collect();
        if self.module().data_layout.big_endian {
            lanes.reverse();
        }
        self.assemble(ty, &lanes)
    }
}
