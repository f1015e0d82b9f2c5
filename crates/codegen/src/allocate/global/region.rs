//! Finds the part of a piece's life in which the register that is least taken would do it the most good.
//!
//! Each end of each block is a node that is in the register or in memory. Uses pull nodes towards
//! the register, whatever else has it there rules them out, and an edge between unlike nodes costs its frequency. That
//! is a minimum cut. It is approximated by joining nodes along the most frequent edges first, and cutting an edge only
//! where both sides pull harder than it holds.

use lowr_ir::Span;

use super::assign::{Assignment, Context, Piece};
use super::split::instruction_at;
use super::touches::Touch;
use super::{Range, clip};
use crate::machine::{Block, Register, RegisterSet};

/// The search costs as much as a piece is long, and gains at most what its touches cost. It pays from this density on,
/// and from a lower one for a piece that weighs enough to matter. At 0.016, Lua executes 7% more instructions.
const WORTH_SEARCHING: f32 = 0.006;
const WORTH_SEARCHING_IF_HEAVY: f32 = 0.002;
const HEAVY: f32 = 30.0;
/// A register that saves a move is chosen though it is taken in twice as many places.
const HINT_DISCOUNT: f32 = 0.5;
/// What a move saves by having the value in a register, beside an instruction that needs it there.
const MOVE_GAIN: f32 = 0.6;

/// The piece in one block. Visit `n` has the nodes `2n` for its top and `2n + 1` for its bottom.
#[derive(Clone, Copy)]
struct Visit {
    block: Block,
    extent: Range,
    is_live_in: bool,
    is_live_out: bool,
    touches: Span,
    frequency: f32,
    /// What is saved by having a register at the top, and at the bottom.
    gains: [f32; 2],
    /// The registers that are taken anywhere, from the top to the first touch, and from the last to the bottom.
    taken: RegisterSet,
    taken_at_ends: [RegisterSet; 2],
}

#[derive(Clone, Copy)]
struct Link {
    frequency: f32,
    from: u32,
    to: u32,
}

#[derive(Default)]
pub struct Regions {
    visits: Vec<Visit>,
    /// By block. May be stale.
    visit_numbers: Vec<u32>,
    links: Vec<Link>,
    open_links: Vec<Link>,
    /// By node, as a forest of the groups that have been joined; a root has its group's pull.
    parents: Vec<u32>,
    pulls: Vec<f32>,
    /// By node: whether it is in the register.
    choices: Vec<bool>,
}

impl Assignment {
    /// Leaves the region in `cuts`.
    pub fn find_region(&mut self, context: Context, piece: &Piece, candidates: RegisterSet) -> Option<Register> {
        let is_worth_it = piece.density >= WORTH_SEARCHING
            || piece.density >= WORTH_SEARCHING_IF_HEAVY && self.weight(piece.touches) >= HEAVY;
        if !is_worth_it {
            return None;
        }
        self.list_visits(context, piece);
        if self.regions.visits.len() < 2 {
            return None;
        }
        self.regions.list_links(context);
        let register = self.regions.least_taken(candidates, self.hint(context, piece, candidates))?;
        if self.regions.solve(register) <= 0.0 {
            return None;
        }
        self.list_cuts(piece, register);
        (!self.cuts.is_empty()).then_some(register)
    }

    fn list_visits(&mut self, context: Context, piece: &Piece) {
        let (ranges, visits) = (piece.ranges.of(&self.ranges), &mut self.regions.visits);
        visits.clear();
        self.regions.visit_numbers.resize(context.function.blocks.len(), 0);
        let mut touches = piece.touches.range();
        for (block, share) in ranges.iter().flat_map(|&range| context.liveness.by_block(range)) {
            let extent = context.liveness.extents[block.index()];
            if visits.last().is_none_or(|visit| visit.block != block) {
                let count = self.touches[touches.clone()].iter().take_while(|touch| touch.point < extent.to).count();
                self.regions.visit_numbers[block.index()] = visits.len() as u32;
                visits.push(Visit {
                    block,
                    extent,
                    is_live_in: share.from == extent.from,
                    is_live_out: false,
                    touches: Span { start: touches.start as u32, len: count as u32 },
                    frequency: context.function.cost_in(block),
                    gains: [0.0; 2],
                    taken: RegisterSet::EMPTY,
                    taken_at_ends: [RegisterSet(!0); 2],
                });
                touches.start += count;
            }
            let last = visits.len() - 1;
            visits[last].is_live_out = share.to == extent.to;
            visits[last].taken |= self.occupancy.taken([share]);
        }
        for visit in visits {
            let touches = visit.touches.of(&self.touches);
            let (Some(first), Some(last)) = (touches.first(), touches.last()) else { continue };
            let ends = [
                Range { to: instruction_at(first).to, ..visit.extent },
                Range { from: instruction_at(last).from, ..visit.extent },
            ];
            visit.taken_at_ends = ends.map(|end| self.occupancy.taken(clip(ranges, end)));
            visit.gains = gains(context, piece, visit, touches);
        }
    }

    /// Where the register is taken within a block, the region reaches in from either end as far as the touches do.
    fn list_cuts(&mut self, piece: &Piece, register: Register) {
        self.cuts.clear();
        let is_free = |range| !self.occupancy.taken(clip(piece.ranges.of(&self.ranges), range)).contains(register);
        for (visit, choices) in self.regions.visits.iter().zip(self.regions.choices.chunks(2)) {
            let (extent, touched) = (visit.extent, visit.touches.of(&self.touches).iter().map(instruction_at));
            if !visit.taken.contains(register) {
                self.cuts.extend(choices[0].then_some(extent));
                continue;
            }
            let (mut top, mut bottom) = (Range { to: extent.from, ..extent }, Range { from: extent.to, ..extent });
            for next in touched.clone().take_while(|_| choices[0]) {
                if !is_free(Range { from: top.to, to: next.to }) {
                    break;
                }
                top.to = next.to;
            }
            for next in touched.rev().take_while(|_| choices[1]) {
                if !is_free(Range { from: next.from, to: bottom.from }) {
                    break;
                }
                bottom.from = next.from;
            }
            self.cuts.extend([top, bottom].into_iter().filter(|cut| !cut.is_empty()));
        }
    }
}

/// A register at the top saves a reload, and one at the bottom the store of a new value.
fn gains(context: Context, piece: &Piece, visit: &Visit, touches: &[Touch]) -> [f32; 2] {
    let gain =
        if touches.iter().any(|touch| touch.needs_register) { visit.frequency } else { MOVE_GAIN * visit.frequency };
    let reads = visit.is_live_in && !touches[0].is_definition;
    let writes =
        visit.is_live_out && !context.is_constant(piece.web) && touches.iter().any(|touch| touch.is_definition);
    [reads, writes].map(|saves| if saves { gain } else { 0.0 })
}

impl Regions {
    fn list_links(&mut self, context: Context) {
        self.links.clear();
        for (number, visit) in (0..).zip(&self.visits).filter(|(_, visit)| visit.is_live_out) {
            for (id, edge) in context.function.edge_ids(visit.block).zip(context.function.edges_of(visit.block)) {
                let target = self.visit_numbers[edge.target.index()];
                if self.visits.get(target as usize).is_some_and(|it| it.block == edge.target && it.is_live_in) {
                    self.links.push(Link {
                        frequency: context.function.cost_on(visit.block, id),
                        from: 2 * number + 1,
                        to: 2 * target,
                    });
                }
            }
        }
    }

    fn least_taken(&self, candidates: RegisterSet, hint: Option<Register>) -> Option<Register> {
        let mut losses = [0f32; RegisterSet::CAPACITY];
        for visit in &self.visits {
            let loss = visit.frequency + visit.gains[0] + visit.gains[1];
            (visit.taken & candidates).iter().for_each(|register| losses[register.index()] += loss);
        }
        hint.into_iter().for_each(|hint| losses[hint.index()] *= HINT_DISCOUNT);
        candidates.iter().min_by_key(|&register| (losses[register.index()].to_bits(), Some(register) != hint))
    }

    /// Returns what the region saves, less what its borders cost.
    fn solve(&mut self, register: Register) -> f32 {
        self.parents.clear();
        self.pulls.clear();
        for (top, visit) in (0..).step_by(2).zip(&self.visits) {
            let is_whole = !visit.taken.contains(register);
            let pull = |end: usize| {
                if visit.taken_at_ends[end].contains(register) { f32::NEG_INFINITY } else { visit.gains[end] }
            };
            self.parents.extend([top, top + u32::from(!is_whole)]);
            self.pulls.extend(if is_whole { [visit.gains[0] + visit.gains[1], 0.0] } else { [pull(0), pull(1)] });
        }
        // A link to a node that is ruled out only weakens its other end.
        self.open_links.clear();
        for link in &self.links {
            let (from, to) = (self.parents[link.from as usize] as usize, self.parents[link.to as usize] as usize);
            match [from, to].map(|node| self.pulls[node] == f32::NEG_INFINITY) {
                [false, false] => self.open_links.push(*link),
                [true, _] => self.pulls[to] -= link.frequency,
                [_, true] => self.pulls[from] -= link.frequency,
            }
        }
        self.open_links.sort_unstable_by_key(|link| u64::from(!link.frequency.to_bits()) << 32 | u64::from(link.from));
        for index in 0..self.open_links.len() {
            self.join_or_cut(self.open_links[index]);
        }
        self.choices.clear();
        for node in 0..self.parents.len() as u32 {
            let root = self.root(node);
            self.choices.push(self.pulls[root] > 0.0);
        }
        let is_in = |node: u32| self.choices[node as usize];
        let gains = self.visits.iter().flat_map(|visit| visit.gains).zip(&self.choices).filter(|(_, chosen)| **chosen);
        let borders = self.links.iter().filter(|link| is_in(link.from) != is_in(link.to));
        gains.map(|(gain, _)| gain).sum::<f32>() - borders.map(|link| link.frequency).sum::<f32>()
    }

    fn join_or_cut(&mut self, link: Link) {
        let (from, to) = (self.root(link.from), self.root(link.to));
        let (before, after) = (self.pulls[from], self.pulls[to]);
        let cost = link.frequency;
        if before.min(after) < -cost && before.max(after) > cost {
            self.pulls[from] -= cost.copysign(before);
            self.pulls[to] -= cost.copysign(after);
        } else if from != to {
            (self.parents[to], self.pulls[from]) = (from as u32, before + after);
        }
    }

    fn root(&mut self, node: u32) -> usize {
        crate::sets::leader(&mut self.parents, node) as usize
    }
}
