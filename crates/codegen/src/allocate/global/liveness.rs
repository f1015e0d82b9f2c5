//! Where each value is live, found by walking up from each of its uses to its definition.

use lowr_ir::Span;

use super::touches::Touch;
use super::{Point, Range, clip};
use crate::allocate::SortedSet;
use crate::machine::{Block, MachineFunction, Register, RegisterFile, Virtual};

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
    /// By block: the last value that was found to be live into it, plus one, and up to where.
    marks: Vec<(u32, Point)>,
    /// The places in the layout of the blocks that the value is live in.
    places: SortedSet,
    /// By block.
    layout_places: Vec<u32>,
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

    #[inline]
    pub fn is_live(&self, value: Virtual, point: Point) -> bool {
        clip(self.ranges_of(value), Range { from: point, to: point + 1 }).next().is_some()
    }

    /// Whether a value is live at the top of a block, and is not its parameter.
    pub fn flows_into(&self, value: Virtual, block: Block) -> bool {
        self.lives[value.index()].home != block && self.is_live(value, self.extents[block.index()].from)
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

    /// May swap or fix operands. Returns false if the lives are too long in all.
    pub fn compute(&mut self, function: &mut MachineFunction, file: &RegisterFile) -> bool {
        self.number_points(function);
        self.list_arrivals(function);
        self.find_definitions(function, file);
        self.list_touches(function);
        self.ranges.clear();
        self.marks.clear();
        self.marks.resize(function.blocks.len(), (0, 0));
        self.places.allow(function.layout.len());
        let mut budget = BUDGET + BUDGET_PER_POINT * self.point_count() as u64;
        for value in (0..self.lives.len() as u32).map(Virtual) {
            let length = self.find_ranges(function, value);
            let Some(rest) = budget.checked_sub(length.into()) else { return false };
            budget = rest;
        }
        (0..self.ties.len()).for_each(|tie| self.settle_tie(function, self.ties[tie]));
        true
    }

    fn number_points(&mut self, function: &MachineFunction) {
        self.blocks.clear();
        self.extents.resize(function.blocks.len(), Range::default());
        self.ends_in_jump.resize(function.blocks.len(), false);
        self.layout_places.resize(function.blocks.len(), 0);
        for (place, &block) in (0..).zip(&function.layout) {
            self.layout_places[block.index()] = place;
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

    /// Returns their length.
    #[inline]
    fn find_ranges(&mut self, function: &MachineFunction, value: Virtual) -> u32 {
        let (life, start, mark) = (self.lives[value.index()], self.ranges.len(), value.0 + 1);
        let (home, mut at_home) = (self.extents[life.home.index()], Range { from: life.birth, to: life.birth });
        for touch in life.touches.of(&self.touches) {
            if touch.is_definition {
                at_home.to = at_home.to.max(if touch.needs_register { touch.point | 1 } else { 0 } + 1);
            } else if (home.from..home.to).contains(&touch.point) {
                at_home.to = at_home.to.max(touch.point + 1);
            } else {
                let block = self.blocks[touch.point as usize / 2];
                let (last, end) = &mut self.marks[block.index()];
                if std::mem::replace(last, mark) != mark {
                    *end = 0;
                    self.pending.push(block);
                }
                *end = (*end).max(touch.point + 1);
            }
        }
        if self.pending.is_empty() {
            self.lives[value.index()].ranges =
                Span::extend(&mut self.ranges, Some(at_home).filter(|it| !it.is_empty()));
            return at_home.to - at_home.from;
        }
        self.walk_to_home(life.home, mark);
        let mut length = 0;
        self.places.drain(|place| {
            let block = function.layout[place as usize];
            let range = match block == life.home {
                true => Range { from: life.birth, to: home.to },
                false => Range { from: self.extents[block.index()].from, to: self.marks[block.index()].1 },
            };
            length += range.to - range.from;
            match self.ranges[start..].last_mut() {
                Some(last) if last.to == range.from => last.to = range.to,
                _ => self.ranges.extend(Some(range).filter(|it| !it.is_empty())),
            }
        });
        self.lives[value.index()].ranges = Span::since(start, &self.ranges);
        length
    }

    /// Marks all the blocks on the ways from the definition to the pending ones.
    fn walk_to_home(&mut self, home: Block, mark: u32) {
        self.marks[home.index()].0 = mark;
        self.places.insert(self.layout_places[home.index()]);
        while let Some(block) = self.pending.pop() {
            self.places.insert(self.layout_places[block.index()]);
            for &Arrival { source, .. } in self.arrival_spans[block.index()].of(&self.arrivals) {
                let marked = (mark, self.extents[source.index()].to);
                if std::mem::replace(&mut self.marks[source.index()], marked).0 != mark {
                    self.pending.push(source);
                }
            }
        }
    }
}
