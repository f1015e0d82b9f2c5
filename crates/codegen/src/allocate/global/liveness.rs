//! Where each value is live, found by walking up from each of its uses to its definition.

use lowr_ir::Span;

use super::touches::Touch;
use super::{Point, Range};
use crate::machine::{Block, MachineFunction, Register, Virtual};

/// How many points of life a function may have for each of its own, and beyond that.
const BUDGET_PER_POINT: u64 = 300;
const BUDGET: u64 = 1 << 22;

#[derive(Clone, Copy)]
pub struct Life {
    /// In [`Liveness::ranges`].
    pub ranges: Span,
    /// In [`Liveness::touches`], in order of their points.
    pub touches: Span,
    /// Where its life starts.
    pub birth: Point,
    /// The fixed register that it is defined in, at the point before its birth.
    pub arrives_in: Register,
    /// The instruction that defines it, if that can be repeated anywhere.
    pub recipe: Option<u32>,
    /// Which of its block's parameters it is.
    pub position: u32,
    pub home: Block,
    /// Whether it descends from a block's parameter through two-address instructions.
    pub continues_parameter: bool,
}

/// An edge, from its target's side.
#[derive(Clone, Copy, Default)]
pub struct Arrival {
    pub source: Block,
    pub edge: u32,
}

#[derive(Default)]
pub struct Liveness {
    /// By value.
    pub lives: Vec<Life>,
    pub ranges: Vec<Range>,
    pub touches: Vec<Touch>,
    /// By block.
    pub extents: Vec<Range>,
    /// By block: whether its edge's moves can go before its terminator. Those into the frame must follow the prologue.
    pub ends_in_jump: Vec<bool>,
    /// By position.
    blocks: Vec<Block>,
    arrivals: Vec<Arrival>,
    /// By block, in `arrivals`.
    arrival_spans: Vec<Span>,
    /// The two-address instructions, with the points that they read at.
    pub ties: Vec<(u32, Point)>,
    /// The ties of results other than the first: the point, the use and the result.
    pub later_ties: Vec<(Point, Virtual, Virtual)>,
    pub unsorted: Vec<Touch>,
    /// By block: the last value that was found to be live into it, and out of it, plus one.
    marks: Vec<[u32; 2]>,
    pending: Vec<Block>,
}

impl Liveness {
    pub fn point_count(&self) -> usize {
        2 * self.blocks.len()
    }

    #[inline]
    pub fn block_at(&self, point: Point) -> Block {
        self.blocks[point as usize / 2]
    }

    #[inline]
    pub fn arrivals(&self, block: Block) -> &[Arrival] {
        self.arrival_spans[block.index()].of(&self.arrivals)
    }

    /// Whether the moves of an edge go at the top of its target.
    pub fn moves_at_target(&self, source: Block, target: Block) -> bool {
        self.arrivals(target).len() == 1 && !self.ends_in_jump[source.index()]
    }

    #[inline]
    pub fn ranges_of(&self, value: Virtual) -> &[Range] {
        self.lives[value.index()].ranges.of(&self.ranges)
    }

    /// The blocks that a range meets, each with its share of it.
    pub fn by_block(&self, mut range: Range) -> impl Iterator<Item = (Block, Range)> {
        std::iter::from_fn(move || {
            let block = self.block_at(Some(range).filter(|rest| !rest.is_empty())?.from);
            let share = range.within(self.extents[block.index()]);
            range.from = share.to;
            Some((block, share))
        })
    }

    /// May swap the operands of instructions that commute. Returns false if the lives are too long in all.
    pub fn compute(&mut self, function: &mut MachineFunction) -> bool {
        self.number_points(function);
        self.list_arrivals(function);
        self.find_definitions(function);
        self.list_touches(function);
        self.ranges.clear();
        self.marks.clear();
        self.marks.resize(function.blocks.len(), [0; 2]);
        let mut budget = BUDGET + BUDGET_PER_POINT * self.point_count() as u64;
        for value in (0..self.lives.len() as u32).map(Virtual) {
            self.find_ranges(value);
            let length = self.ranges_of(value).iter().map(|range| u64::from(range.to - range.from)).sum();
            let Some(rest) = budget.checked_sub(length) else { return false };
            budget = rest;
        }
        (0..self.ties.len()).for_each(|tie| self.settle_tie(function, self.ties[tie]));
        true
    }

    fn number_points(&mut self, function: &MachineFunction) {
        self.blocks.clear();
        self.extents.resize(function.blocks.len(), Range::default());
        self.ends_in_jump.resize(function.blocks.len(), false);
        for &block in &function.layout {
            self.ends_in_jump[block.index()] =
                function.ends_in_jump(block) && function.edges_of(block)[0].target != function.frame_opener;
            let from = self.point_count() as Point;
            self.blocks.extend(std::iter::repeat_n(block, 1 + function.instructions_of(block).len()));
            self.extents[block.index()] = Range { from, to: self.point_count() as Point };
        }
    }

    fn list_arrivals(&mut self, function: &MachineFunction) {
        let edges = || {
            function
                .layout
                .iter()
                .flat_map(|&source| function.edge_ids(source).map(move |edge| Arrival { source, edge }))
        };
        let target = |arrival: Arrival| function.edges[arrival.edge as usize].target.index();
        self.arrival_spans.clear();
        self.arrival_spans.resize(function.blocks.len(), Span::default());
        edges().for_each(|arrival| self.arrival_spans[target(arrival)].len += 1);
        self.arrivals.resize(Span::lay_out(self.arrival_spans.iter_mut()), Arrival::default());
        edges().for_each(|arrival| self.arrivals[self.arrival_spans[target(arrival)].grow()] = arrival);
    }

    fn find_ranges(&mut self, value: Virtual) {
        let (life, start, mark) = (self.lives[value.index()], self.ranges.len(), value.0 + 1);
        let mut end_at_home = life.birth;
        for touch in life.touches.of(&self.touches) {
            let block = self.blocks[touch.point as usize / 2];
            if touch.is_definition {
                end_at_home = end_at_home.max(if touch.needs_register { touch.point | 1 } else { 0 } + 1);
            } else if block == life.home {
                end_at_home = end_at_home.max(touch.point + 1);
            } else {
                self.ranges.push(Range { from: self.extents[block.index()].from, to: touch.point + 1 });
                if std::mem::replace(&mut self.marks[block.index()][0], mark) != mark {
                    self.pending.push(block);
                }
            }
        }
        while let Some(block) = self.pending.pop() {
            for arrival in self.arrival_spans[block.index()].of(&self.arrivals) {
                let (source, [live_in, live_out]) = (arrival.source, &mut self.marks[arrival.source.index()]);
                if source == life.home {
                    end_at_home = self.extents[source.index()].to;
                } else if std::mem::replace(live_out, mark) != mark {
                    self.ranges.push(self.extents[source.index()]);
                    self.pending.extend((std::mem::replace(live_in, mark) != mark).then_some(source));
                }
            }
        }
        if end_at_home > life.birth {
            self.ranges.push(Range { from: life.birth, to: end_at_home });
        }
        self.lives[value.index()].ranges = merge_since(start, &mut self.ranges);
    }
}

/// Sorts the ranges from `start` on, and joins those that meet.
pub fn merge_since(start: usize, ranges: &mut Vec<Range>) -> Span {
    if ranges.len() > start + 1 {
        ranges[start..].sort_unstable_by_key(|range| range.from);
        let mut last = start;
        for index in start + 1..ranges.len() {
            if ranges[index].from <= ranges[last].to {
                ranges[last].to = ranges[last].to.max(ranges[index].to);
            } else {
                last += 1;
                ranges[last] = ranges[index];
            }
        }
        ranges.truncate(last + 1);
    }
    Span::since(start, ranges)
}
