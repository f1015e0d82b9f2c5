//! Coalescing. Values that a move connects, and that are never live together, become one web with one slot.

use lowr_ir::Span;

use super::liveness::Liveness;
use super::{Range, merge_since, overlap};
use crate::machine::{Class, MachineFunction, RegisterFile, Virtual};

/// How many ranges coalescing may copy for each point of the function. It then stops, which costs only moves.
const BUDGET_PER_POINT: usize = 40;

/// A web goes by the name of one of its values.
#[derive(Clone, Copy)]
struct Member {
    /// The values of a web form a ring.
    next: Virtual,
    /// The rest is kept up only for the value that names the web.
    ranges: Span,
    class: Class,
}

#[derive(Default)]
pub struct Webs {
    members: Vec<Member>,
    /// Once all are joined, these are the leaders.
    parents: Vec<u32>,
    ranges: Vec<Range>,
    /// How many ranges have been copied.
    work: usize,
    /// The moves, each with how often it runs.
    moves: Vec<(f32, Virtual, Virtual)>,
}

impl Webs {
    #[inline]
    pub fn of(&self, value: Virtual) -> Virtual {
        Virtual(self.parents[value.index()])
    }

    /// Those that are live anywhere.
    pub fn all(&self) -> impl Iterator<Item = Virtual> {
        (0..self.members.len() as u32).map(Virtual).filter(|&web| self.of(web) == web && !self.ranges(web).is_empty())
    }

    pub fn values(&self, web: Virtual) -> impl Iterator<Item = Virtual> {
        std::iter::successors(Some(web), move |value| {
            Some(self.members[value.index()].next).filter(|&next| next != web)
        })
    }

    #[inline]
    pub fn ranges(&self, web: Virtual) -> &[Range] {
        self.members[web.index()].ranges.of(&self.ranges)
    }

    /// The largest among its values'.
    pub fn class(&self, web: Virtual) -> Class {
        self.members[web.index()].class
    }

    pub fn join(&mut self, function: &MachineFunction, file: &RegisterFile, liveness: &Liveness) {
        self.ranges.clone_from(&liveness.ranges);
        self.members.clear();
        let values = (0..).map(Virtual).zip(&liveness.lives).zip(&function.classes);
        self.members.extend(values.map(|((value, life), &class)| Member { next: value, ranges: life.ranges, class }));
        self.parents.clear();
        self.parents.extend(0..self.members.len() as u32);
        self.list_moves(function, liveness);
        self.work = 0;
        for index in 0..self.moves.len() {
            let (_, from, to) = self.moves[index];
            let (one, other) = (self.root(from), self.root(to));
            let is_constant = liveness.lives[from.index()].recipe.is_some();
            if one != other
                && !is_constant
                && self.work < BUDGET_PER_POINT * liveness.point_count()
                && !overlap(self.ranges(one), self.ranges(other))
            {
                self.unite(one, other, file);
            }
        }
        for value in 0..self.members.len() {
            self.parents[value] = self.root(Virtual(value as u32)).0;
        }
    }

    /// The most frequent first. A move on an edge counts for more, as it may need a block and a jump of its own.
    fn list_moves(&mut self, function: &MachineFunction, liveness: &Liveness) {
        self.moves.clear();
        for &block in &function.layout {
            for edge in function.edges_of(block) {
                let frequency = 2.0 * function.blocks[block.index()].frequency * edge.probability;
                self.moves
                    .extend(function.transfers(edge).map(|(argument, parameter)| (frequency, argument, parameter)));
            }
        }
        for &(index, point) in &liveness.ties {
            let operands = function.operands_of(&function.instructions[index as usize]);
            self.moves.push((
                function.blocks[liveness.block_at(point).index()].frequency,
                operands[1].value,
                operands[0].value,
            ));
        }
        let frequency_at = |point| function.blocks[liveness.block_at(point).index()].frequency;
        self.moves.extend(liveness.later_ties.iter().map(|&(point, from, to)| (frequency_at(point), from, to)));
        self.moves.sort_by_key(|&(frequency, ..)| std::cmp::Reverse(frequency.to_bits()));
    }

    fn root(&mut self, value: Virtual) -> Virtual {
        Virtual(crate::sets::leader(&mut self.parents, value.0))
    }

    fn unite(&mut self, web: Virtual, other: Virtual, file: &RegisterFile) {
        let (kept, joined) = (self.members[web.index()], self.members[other.index()]);
        let class = std::cmp::max_by_key(kept.class, joined.class, |&class| file.class(class).spill.size);
        let ranges = self.merge([kept.ranges, joined.ranges]);
        self.members[web.index()] = Member { next: joined.next, ranges, class };
        (self.members[other.index()].next, self.parents[other.index()]) = (kept.next, web.0);
    }

    /// The list that was made last grows in place, so a phi with many arguments does not copy its web for each.
    fn merge(&mut self, mut lists: [Span; 2]) -> Span {
        lists.sort_by_key(|list| (list.range().end, list.len));
        let ([added, base], all) = (lists.map(Span::range), &mut self.ranges);
        let old_end = all.len();
        let start = if base.end == old_end { base.start } else { old_end };
        if start == old_end {
            all.extend_from_within(base);
        }
        let earliest = all.get(added.start).map_or(0, |range| range.from);
        let untouched = all[start..].partition_point(|range| range.from < earliest).saturating_sub(1);
        all.extend_from_within(added);
        self.work += all.len() - old_end.min(start + untouched);
        // The stable sort finds the two runs, and only merges them.
        all[start + untouched..].sort_by_key(|range| range.from);
        merge_since(start + untouched, all);
        Span::since(start, all)
    }
}
