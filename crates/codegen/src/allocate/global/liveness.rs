//! Where each value is live, found by walking up from each of its uses to its definition.
//!
//! An operand that must be in a given register, or in its result's, is a move next to the instruction. The value
//! itself may be anywhere, and is live only up to that move, or only from it. A constant is not live for a move at
//! all: it is made again where the move would put it.

use lowr_ir::Span;

use super::{Point, Range};
use crate::machine::{Block, Instruction, MachineFunction, Operand, Register, Role, Virtual};

/// How many points of life a function may have for each of its own, and beyond that.
const BUDGET_PER_POINT: u64 = 300;
const BUDGET: u64 = 1 << 22;

/// A place where a value is read or written.
#[derive(Clone, Copy)]
pub struct Touch {
    pub value: Virtual,
    pub point: Point,
    pub frequency: f32,
    pub is_definition: bool,
    pub needs_register: bool,
    /// Whether it is passed to its partner, a block's parameter.
    pub is_argument: bool,
    /// The register at the other end of a move.
    pub hint: Register,
    /// The value at the other end of a move; its own if there is none.
    pub partner: Virtual,
}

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
    home: Block,
    /// Whether it descends from a block's parameter through two-address instructions.
    continues_parameter: bool,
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
    unsorted: Vec<Touch>,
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

    /// Of two operands that commute, the one that carries a loop's variable on is tied, so that it stays in place.
    fn find_definitions(&mut self, function: &mut MachineFunction) {
        let (ranges, touches, home, arrives_in) = (Span::default(), Span::default(), Block(0), Register::NONE);
        self.lives.clear();
        self.lives.resize(
            function.classes.len(),
            Life { ranges, touches, birth: 0, arrives_in, recipe: None, position: 0, home, continues_parameter: false },
        );
        for &block in function.postorder.iter().rev() {
            let (data, mut point) = (function.blocks[block.index()], self.extents[block.index()].from);
            for (position, parameter) in (0..).zip(data.parameters.of(&function.lists)) {
                let life = &mut self.lives[parameter.index()];
                (life.birth, life.position, life.home, life.continues_parameter) = (point, position, block, true);
            }
            for index in data.instructions.range() {
                let instruction = &function.instructions[index];
                let operands = &mut function.operands[instruction.operand_range()];
                point += 2;
                let continues = |operand: &Operand| self.lives[operand.value.index()].continues_parameter;
                if instruction.freedom.commutes() && continues(&operands[2]) && !continues(&operands[1]) {
                    swap_values(operands);
                }
                let continues_parameter =
                    matches!(operands, [result, source, ..] if result.role == Role::Reuse && continues(source));
                for operand in operands.iter().filter(|operand| operand.is_definition()) {
                    let delay =
                        if operand.fixed != Register::NONE { 2 } else { u32::from(operand.role == Role::Define) };
                    let recipe = instruction.is_constant(operands).then_some(index as u32);
                    self.lives[operand.value.index()] = Life {
                        ranges,
                        touches,
                        birth: point + delay,
                        arrives_in: operand.fixed,
                        recipe,
                        position: 0,
                        home: block,
                        continues_parameter,
                    };
                }
            }
        }
    }

    fn list_touches(&mut self, function: &MachineFunction) {
        self.unsorted.clear();
        self.ties.clear();
        for &block in &function.layout {
            let (data, extent) = (&function.blocks[block.index()], self.extents[block.index()]);
            let touch = |value, point| Touch {
                value,
                point,
                frequency: function.cost_in(block),
                is_definition: false,
                needs_register: false,
                is_argument: false,
                hint: Register::NONE,
                partner: value,
            };
            for (index, point) in data.instructions.range().zip((extent.from + 2..).step_by(2)) {
                self.list_operands(function, index, touch(Virtual(0), point));
            }
            for edge in function.edges_of(block) {
                for (argument, parameter) in function.transfers(edge) {
                    if self.lives[argument.index()].recipe.is_none() {
                        let frequency = data.frequency * edge.probability + function.size_weight;
                        self.add_touch(Touch {
                            partner: parameter,
                            is_argument: true,
                            frequency,
                            ..touch(argument, extent.to - 1)
                        });
                    }
                }
            }
        }
        let Some(&filler) = self.unsorted.first() else { return };
        self.touches.resize(Span::lay_out(self.lives.iter_mut().map(|life| &mut life.touches)), filler);
        self.unsorted.iter().for_each(|touch| self.touches[self.lives[touch.value.index()].touches.grow()] = *touch);
    }

    /// `at` has the instruction's point and frequency. A tied operand counts as a plain use until the tie is settled.
    #[inline]
    fn list_operands(&mut self, function: &MachineFunction, index: usize, at: Touch) {
        let instruction = &function.instructions[index];
        let operands = function.operands_of(instruction);
        for (position, operand) in operands.iter().enumerate().filter(|(_, operand)| operand.role != Role::Reserved) {
            let (value, is_fixed) = (operand.value, operand.fixed != Register::NONE);
            let Life { birth, recipe, .. } = self.lives[value.index()];
            let touch = Touch { value, partner: value, hint: operand.fixed, ..at };
            match operand.role {
                Role::Use if is_fixed && recipe.is_some() => {}
                Role::Use if is_fixed => self.add_touch(Touch { point: at.point - 1, ..touch }),
                Role::Use if is_tied(operands, operand) => {
                    if recipe.is_none() && position == 1 {
                        self.add_touch(Touch { partner: operands[0].value, ..touch });
                    }
                }
                Role::Use => self.add_touch(Touch {
                    needs_register: recipe.is_some() || !may_be_in_slot(instruction, operands, position),
                    ..touch
                }),
                role => {
                    let partner = if role == Role::Reuse { operands[1].value } else { value };
                    self.ties.extend((role == Role::Reuse).then_some((index as u32, at.point)));
                    self.add_touch(Touch {
                        point: birth,
                        is_definition: true,
                        needs_register: !is_fixed && recipe.is_none(),
                        partner,
                        ..touch
                    });
                }
            }
        }
    }

    #[inline]
    fn add_touch(&mut self, touch: Touch) {
        self.lives[touch.value.index()].touches.len += 1;
        self.unsorted.push(touch);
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

    /// Ties an operand that dies here if either does, and ends its life at the move into the result.
    fn settle_tie(&mut self, function: &mut MachineFunction, (index, point): (u32, Point)) {
        let instruction = &function.instructions[index as usize];
        let operands = &mut function.operands[instruction.operand_range()];
        let last_range = |operand: &Operand| {
            let span = self.lives[operand.value.index()].ranges;
            let found = span.of(&self.ranges).binary_search_by_key(&(point + 1), |range| range.to);
            found.ok().map(|at| span.start as usize + at)
        };
        let is_constant = |operand: &Operand| self.lives[operand.value.index()].recipe.is_some();
        let mut dying = last_range(&operands[1]);
        if instruction.freedom.commutes()
            && operands[1].value != operands[2].value
            && dying.is_none()
            && !is_constant(&operands[1])
            && !is_constant(&operands[2])
        {
            dying = last_range(&operands[2]);
            if dying.is_some() {
                swap_values(operands);
                let partners = [
                    (operands[0].value, operands[1].value),
                    (operands[2].value, operands[2].value),
                    (operands[1].value, operands[0].value),
                ];
                for (position, (value, partner)) in partners.into_iter().enumerate() {
                    let touch = self.touch_at(value, point);
                    (touch.partner, touch.needs_register) =
                        (partner, position == 0 || (position == 1 && !may_be_in_slot(instruction, operands, 2)));
                }
            }
        }
        let source = operands[1].value;
        if self.lives[source.index()].recipe.is_none() {
            self.touch_at(source, point).point -= 1;
            if let Some(range) = dying {
                self.ranges[range].to = point;
            }
        }
    }

    fn touch_at(&mut self, value: Virtual, point: Point) -> &mut Touch {
        let touches = &mut self.touches[self.lives[value.index()].touches.range()];
        let near = touches.partition_point(|touch| touch.point + 1 < point);
        let found = touches[near..].iter_mut().find(|touch| touch.point == point);
        found.expect("a value has a touch for each of its operands")
    }
}

/// Whether a use is of the value that the result's register starts out with.
#[inline]
pub fn is_tied(operands: &[Operand], operand: &Operand) -> bool {
    operands[0].role == Role::Reuse && operand.value == operands[1].value && operand.fixed == Register::NONE
}

/// Whether the instruction can read that operand straight from a slot.
fn may_be_in_slot(instruction: &Instruction, operands: &[Operand], position: usize) -> bool {
    let is_only_use = || operands.iter().filter(|other| other.value == operands[position].value).count() == 1;
    instruction.freedom.slot_operand() == Some(position) && is_only_use()
}

fn swap_values(operands: &mut [Operand]) {
    (operands[1].value, operands[2].value) = (operands[2].value, operands[1].value);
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
