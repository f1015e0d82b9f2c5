//! Cuts up a piece that got no register. What no new piece covers is in memory.

use lowr_ir::Span;

use super::assign::{Assignment, Context, Fallback, Piece};
use super::touches::Touch;
use super::{Point, Range, clip};
use crate::machine::{Register, RegisterSet};

/// The points of the instruction that a touch belongs to.
pub fn instruction_at(touch: &Touch) -> Range {
    Range { from: touch.point & !1, to: (touch.point | 1) + 1 }
}

impl Assignment {
    /// Returns the register that it gave to one of the new pieces, if it did.
    pub fn split(&mut self, context: Context, id: u32, candidates: RegisterSet) -> Option<Register> {
        let piece = self.pieces[id as usize];
        match piece.fallback {
            Fallback::Region => match self.find_region(context, &piece, candidates) {
                Some(register) => {
                    self.split_at_cuts(context, &piece, register);
                    return Some(register);
                }
                None => self.split_into_runs(context, &piece, candidates),
            },
            Fallback::Runs => self.split_into_runs(context, &piece, candidates),
            Fallback::Singles => self.split_into_runs(context, &piece, RegisterSet::EMPTY),
            Fallback::None => unreachable!("an instruction has fewer operands than there are registers"),
        }
        None
    }

    /// The part within the cuts gets `register`, and the rest another chance.
    fn split_at_cuts(&mut self, context: Context, piece: &Piece, register: Register) {
        let mut cuts = std::mem::take(&mut self.cuts);
        let inside = self.carve(context, piece, &cuts, Fallback::Runs);
        self.give(inside, register);
        let mut from = 0;
        cuts.push(Range { from: Point::MAX, to: Point::MAX });
        cuts.iter_mut().for_each(|cut| *cut = Range { from: std::mem::replace(&mut from, cut.to), to: cut.from });
        let outside = self.carve(context, piece, &cuts, Fallback::Runs);
        if self.pieces[outside as usize].touches.len > 0 {
            self.enqueue(outside);
        }
        self.cuts = cuts;
    }

    /// Makes a piece of each run of touches in one block over which one of `candidates` is free.
    fn split_into_runs(&mut self, context: Context, piece: &Piece, candidates: RegisterSet) {
        let mut next = piece.touches.range();
        while let Some(first) = next.next() {
            let mut run = instruction_at(&self.touches[first]);
            let taken = |range| self.occupancy.taken(clip(piece.ranges.of(&self.ranges), range));
            let (block_end, mut free) =
                (context.liveness.extents[context.liveness.block_at(run.from).index()].to, candidates - taken(run));
            while let Some(to) = self.touches[next.clone()].first().map(|touch| instruction_at(touch).to) {
                if to > run.to {
                    free = if to <= block_end && !free.is_empty() {
                        free - taken(Range { from: run.to, to })
                    } else {
                        RegisterSet::EMPTY
                    };
                    if free.is_empty() {
                        break;
                    }
                }
                (run.to, next.start) = (to, next.start + 1);
            }
            let touches = &self.touches[first..next.start];
            let is_single = run.to - run.from == 2;
            if touches.iter().any(|touch| touch.needs_register) || (!is_single && !context.is_constant(piece.web)) {
                let id = self.carve(context, piece, &[run], if is_single { Fallback::None } else { Fallback::Singles });
                self.enqueue(id);
            }
        }
    }

    /// A new piece of all of `piece` that lies within the cuts, which are sorted.
    fn carve(&mut self, context: Context, piece: &Piece, cuts: &[Range], fallback: Fallback) -> u32 {
        let (first_range, first_touch) = (self.ranges.len(), self.touches.len());
        for &cut in cuts.iter().filter(|cut| !cut.is_empty()) {
            let (ranges, start) = (piece.ranges.of(&self.ranges), piece.ranges.start as usize);
            let met = start + ranges.partition_point(|it| it.to <= cut.from)
                ..start + ranges.partition_point(|it| it.from < cut.to);
            met.for_each(|index| self.ranges.push(self.ranges[index].within(cut)));
            let before = |point| {
                piece.touches.start as usize + piece.touches.of(&self.touches).partition_point(|it| it.point < point)
            };
            self.touches.extend_from_within(before(cut.from)..before(cut.to));
        }
        self.add_piece(
            context,
            piece.web,
            Span::since(first_range, &self.ranges),
            Span::since(first_touch, &self.touches),
            fallback,
        )
    }
}
