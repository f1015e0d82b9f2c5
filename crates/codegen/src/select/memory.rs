//! Values of several parts in memory, and copies, for the targets that have a stack and the usual loads and stores.

use lowr_ir::{Layout, Result, Type, Value};
use smallvec::SmallVec;

use super::{Select, Selector};
use crate::machine::{Anchor, Class, Virtual};

const MAX_MOVES: usize = 8;

pub trait Memory: Select {
    /// A memory operand before allocation.
    type Place: Copy;

    /// For a move of up to 8 bytes, and for one of 16.
    const MOVE_CLASSES: [Class; 2];

    fn in_frame(anchor: Anchor, offset: u64) -> Self::Place;
    /// What `pointer` points to, in a form that [`Memory::further`] takes.
    fn pointee(s: &mut Selector<Self>, pointer: Value) -> Self::Place;
    /// For the distances within one value.
    fn further(place: Self::Place, offset: u64) -> Self::Place;

    fn load_part(s: &mut Selector<Self>, to: Virtual, ty: Type, from: Self::Place);
    fn store_part(s: &mut Selector<Self>, from: Virtual, ty: Type, to: Self::Place);

    /// The most bytes that one move of a copy may have.
    fn widest_move(&self) -> u64;
    /// For what takes too many moves. It makes no call.
    fn copy_by_loop(s: &mut Selector<Self>, to: Self::Place, from: Self::Place, size: u64);
}

/// The type that each move has, and its offset.
pub type Moves = SmallVec<[(Type, u64); MAX_MOVES]>;

/// The moves of up to `widest` bytes that cover `size`, if few enough do. The last may overlap the one before.
pub fn covering_moves(size: u64, widest: u64) -> Option<Moves> {
    let (mut moves, mut done) = (Moves::new(), 0);
    while done < size {
        let step = (size - done).min(widest).next_power_of_two().min(1 << size.ilog2());
        let ty = if step == 16 { Type::FP128 } else { Type::int(8 * step as u32) };
        (moves.len() < MAX_MOVES).then(|| moves.push((ty, done.min(size - step))))?;
        done += step;
    }
    Some(moves)
}

impl<T: Memory> Selector<'_, T> {
    pub fn new_slot(&mut self, layout: Layout) -> T::Place {
        T::in_frame(Anchor::Slot(self.machine.new_slot(layout)), 0)
    }

    pub fn load_parts(&mut self, to: Virtual, ty: Type, from: T::Place) -> Result<()> {
        for (index, part) in self.parts(ty)?.iter().enumerate() {
            T::load_part(self, to.nth(index), part.ty, T::further(from, part.offset));
        }
        Ok(())
    }

    pub fn store_parts(&mut self, value: Value, to: T::Place) -> Result<()> {
        let from = self.register(value);
        for (index, part) in self.parts(self.view.type_of(value))?.iter().enumerate() {
            T::store_part(self, from.nth(index), part.ty, T::further(to, part.offset));
        }
        Ok(())
    }

    /// Everything is loaded before anything is stored, so the two places may overlap.
    pub fn copy_by_moves(&mut self, to: T::Place, from: T::Place, moves: &Moves) {
        let values = SmallVec::<[Virtual; MAX_MOVES]>::from_iter(moves.iter().map(|&(ty, offset)| {
            let value = self.temporary(T::MOVE_CLASSES[usize::from(ty == Type::FP128)]);
            T::load_part(self, value, ty, T::further(from, offset));
            value
        }));
        for (&(ty, offset), value) in moves.iter().zip(values) {
            T::store_part(self, value, ty, T::further(to, offset));
        }
    }

    pub fn copy_without_calls(&mut self, to: T::Place, from: T::Place, size: u64) {
        match covering_moves(size, self.target.widest_move()) {
            Some(moves) => self.copy_by_moves(to, from, &moves),
            None => T::copy_by_loop(self, to, from, size),
        }
    }
}
