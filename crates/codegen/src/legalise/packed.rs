//! Vectors of `i1`, for targets that keep them as the bits of registers of their own.
//!
//! Such a target computes on whole masks and moves them to and from integers. Whatever moves their lanes about is done
//! on those integers, and a mask that is made from an integer only to become one again is never computed.

use lowr_ir::{Intrinsic, Opcode, Type, Value};
use smallvec::SmallVec;

use super::Operation;
use super::forms::WORD_BITS;
use super::integers::Extension;
use super::rewriter::{List, Rewriter};
use super::shuffles::Picks;

/// A shuffle that moves its lanes by more distances than this is done on bytes.
const MOST_SHIFTS: usize = 4;

/// The lanes of a result that come from one piece, by one distance.
struct Group {
    piece: usize,
    distance: i32,
    lanes: u64,
}

/// The integer with a bit for each of this many lanes.
pub fn word_for(lanes: u32) -> Type {
    if lanes > 32 { Type::I64 } else { Type::I32 }
}

fn groups(picks: &[Option<u32>], piece_lanes: u32) -> SmallVec<[Group; MOST_SHIFTS]> {
    let mut groups = SmallVec::<[Group; MOST_SHIFTS]>::new();
    for (position, pick) in (0..).zip(picks).filter_map(|(position, &pick)| Some((position, pick?))) {
        let (piece, distance) = ((pick / piece_lanes) as usize, position - (pick % piece_lanes) as i32);
        match groups.iter_mut().find(|group| (group.piece, group.distance) == (piece, distance)) {
            Some(group) => group.lanes |= 1 << position,
            None => groups.push(Group { piece, distance, lanes: 1 << position }),
        }
    }
    groups
}

impl Rewriter<'_> {
    /// The held mask that a vector is, or is kept in, if the target can take that as an integer.
    pub fn packed_piece(&self, ty: Type) -> Option<Type> {
        self.piece_type(Some(ty).filter(|ty| ty.is_vector() && ty.scalar() == Type::I1)?).filter(|&piece| {
            let instruction = &self.instruction(Opcode::Call, word_for(piece.lanes()));
            self.is_legal(Operation {
                instruction,
                intrinsic: Some(Intrinsic::SignBits),
                operands: &[self.poison(piece)],
            })
        })
    }

    /// An integer whose low bits are a held mask's lanes. Its other bits are arbitrary.
    fn bits_in(&self, mask: Value) -> Value {
        let (mask, lanes) = (self.resolve(mask), self.ty(mask).lanes());
        if mask.is_constant() {
            let bit = |lane| (self.inspect(|view| view.lane(mask, lane)).unwrap_or(0) & 1) << lane;
            return self.int(word_for(lanes), (0..lanes).map(bit).sum::<u64>() as i64);
        }
        let source = self.inspect(|view| {
            let call = Operation::of(view, view.defined_by(mask, Opcode::Call)?);
            (call.intrinsic == Some(Intrinsic::MaskOfBits)).then(|| call.operands[0])
        });
        source.unwrap_or_else(|| self.intrinsic_as(Intrinsic::SignBits, word_for(lanes), &[mask]))
    }

    /// The reverse of [`Self::bits_in`].
    fn mask_with(&self, bits: Value, ty: Type) -> Value {
        match self.known(bits) {
            Some(bits) => {
                let lane = |lane: u32| if bits >> lane & 1 != 0 { Value::TRUE } else { Value::FALSE };
                self.constant_vector(ty, &(0..ty.lanes()).map(lane).collect::<List>())
            }
            None => {
                self.intrinsic_as(Intrinsic::MaskOfBits, ty, &[self.resize(bits, word_for(ty.lanes()), Extension::Any)])
            }
        }
    }

    /// At most a word of the lanes of some held masks, which are numbered as if they stood in a row.
    fn gather_bits(&self, pieces: &[Value], picks: &[Option<u32>]) -> Value {
        let piece_lanes = self.ty(pieces[0]).lanes();
        let (word, groups) = (word_for(piece_lanes.max(picks.len() as u32)), groups(picks, piece_lanes));
        let (mut constant, mut variable) = (0, self.int(word, 0));
        for &Group { piece, distance, lanes } in &groups {
            let bits = self.bits_in(pieces[piece]);
            if let Some(bits) = self.known(bits) {
                constant |= bits.rotate_left(distance as u32) & lanes;
                continue;
            }
            let (bits, by) = (self.resize(bits, word, Extension::Any), distance.unsigned_abs());
            let moved = if distance < 0 { self.lshr_by(bits, by) } else { self.shl_by(bits, by) };
            let alone = if groups.len() == 1 { moved } else { self.and(moved, self.int(word, lanes as i64)) };
            variable = self.or(variable, alone);
        }
        self.or(variable, self.int(word, constant as i64))
    }

    /// Picks from the lanes of some held masks, to fill masks of type `ty`.
    fn gather_masks(&self, pieces: &[Value], picks: &[Option<u32>], ty: Type) -> List {
        picks.chunks(ty.lanes() as usize).map(|picks| self.mask_with(self.gather_bits(pieces, picks), ty)).collect()
    }

    /// The first `lanes` lanes of some held masks, in masks of type `ty`.
    pub fn regroup(&self, pieces: List, lanes: u32, ty: Type) -> List {
        if self.ty(pieces[0]) == ty {
            return pieces;
        }
        self.gather_masks(&pieces, &(0..lanes).map(Some).collect::<Picks>(), ty)
    }

    pub fn pick_bits(&self, sources: [Value; 2], picks: &[Option<u32>], piece: Type) -> Value {
        let (from, ty) = (self.ty(sources[0]), Type::vector(Type::I1, picks.len() as u32));
        let [mut pieces, second] = sources.map(|source| self.pieces(source));
        let piece_lanes = self.ty(pieces[0]).lanes();
        let spare = from.lanes().next_multiple_of(piece_lanes) - from.lanes();
        let place =
            |pick: u32| (pick < 2 * from.lanes()).then(|| if pick < from.lanes() { pick } else { pick + spare });
        let places: Picks = picks.iter().map(|&pick| place(pick?)).collect();
        pieces.extend(second);
        let is_scattered = places.chunks(piece.lanes() as usize).any(|places| {
            groups(places, piece_lanes).iter().filter(|group| !pieces[group.piece].is_constant()).count() > MOST_SHIFTS
        });
        if is_scattered {
            let bytes = sources.map(|source| self.cast(Opcode::SExt, source, from.with_scalar(Type::I8)));
            return self.cast(Opcode::Trunc, self.pick_lanes(bytes, picks), ty);
        }
        self.concatenate(ty, self.gather_masks(&pieces, &places, piece))
    }

    pub fn extract_bit(&self, mask: Value, index: u32) -> Value {
        self.truncate(self.gather_bits(&[mask], &[Some(index)]), Type::I1)
    }

    pub fn insert_bit(&self, mask: Value, index: u32, lane: Value) -> Value {
        let bits = self.bits_in(mask);
        let others = self.and(bits, self.like(bits, !(1i64 << index)));
        self.mask_with(self.or(others, self.shl_by(self.zext(lane, self.ty(bits)), index)), self.ty(mask))
    }

    /// The integer that has a mask's bits.
    pub fn pack_bits(&self, mask: Value) -> Value {
        let (ty, pieces) = (self.integer_like(self.ty(mask)), self.pieces(mask));
        let picks: Picks = (0..ty.bits()).map(Some).collect();
        let words: List = picks.chunks(WORD_BITS as usize).map(|picks| self.gather_bits(&pieces, picks)).collect();
        match words[..] {
            [word] => self.truncate(word, ty),
            _ => self.with_words(ty, &words.into_iter().map(|word| self.zext(word, Type::I64)).collect::<List>()),
        }
    }

    /// The mask that has an integer's bits.
    pub fn unpack_bits(&self, integer: Value, ty: Type, piece: Type) -> Value {
        if ty.lanes() <= piece.lanes() {
            return self.concatenate(ty, List::from_elem(self.mask_with(integer, piece), 1));
        }
        let words = self.words(integer, Extension::Any);
        let each =
            |start: u32| self.mask_with(self.lshr_by(words[(start / WORD_BITS) as usize], start % WORD_BITS), piece);
        self.join(ty, &(0..ty.lanes()).step_by(piece.lanes() as usize).map(each).collect::<List>())
    }
}
