//! Turns the pieces into a map of where each value is, and lists the moves where a value changes place.
//!
//! A web that spends time in its slot is stored either after each definition, or each time it leaves a register that
//! holds something newer than the slot: whichever runs less often. Webs that are never live together share a slot.

use std::collections::{BTreeMap, VecDeque};

use lowr_ir::Span;

use super::assign::Assignment;
use super::liveness::{Arrival, Liveness};
use super::moves::{Move, Place};
use super::webs::Webs;
use super::{Point, Range};
use crate::machine::{Block, MachineFunction, Register, RegisterFile, Virtual};

/// How many slots are tried for sharing, before a web gets a new one.
const SLOTS_TRIED: usize = 128;

const TOP: usize = 0;
const BOTTOM: usize = 1;

/// Where in the code a move goes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Site {
    Before(Point),
    Edge(u32),
}

#[derive(Clone, Copy)]
struct Segment {
    range: Range,
    register: Register,
    piece: u32,
}

#[derive(Clone, Copy)]
struct Home {
    web: Virtual,
    /// The rest is kept up only for the value that names the web. First, the register that it has throughout.
    register: Register,
    /// Otherwise, where it has one.
    segments: Span,
    /// And where it is elsewhere.
    memory: Option<Place>,
    is_stored_when_defined: bool,
}

/// A value passes from one piece to another. `None` is memory.
#[derive(Clone, Copy)]
struct Passage {
    site: Site,
    value: Virtual,
    from: Option<Segment>,
    to: Option<Segment>,
    frequency: f32,
}

#[derive(Default)]
pub struct Resolution {
    homes: Vec<Home>,
    segments: Vec<Segment>,
    /// By block: the segments at its top and its bottom. Only those of the web that is being resolved are not stale.
    ends: Vec<[u32; 2]>,
    /// Sorted by site. Those that instructions' own operands call for are not here.
    pub moves: Vec<(Site, Move)>,
    /// By edge, in `moves`.
    edge_moves: Vec<Span>,
    passages: Vec<Passage>,
    /// By piece: whether it may hold what the slot does not.
    is_newer: Vec<bool>,
    /// Each spill slot, and where its uses start and end. One that was tried in vain waits at the back.
    slots: VecDeque<(u32, BTreeMap<Point, Point>)>,
}

impl Resolution {
    /// Where a value is at a point of its life.
    #[inline]
    pub fn place(&self, value: Virtual, point: Point) -> Place {
        let home = &self.homes[self.homes[value.index()].web.index()];
        match home.register.get().or_else(|| Some(self.segment(home, point)?.register)) {
            Some(register) => Place::Register(register),
            None => home.memory.expect("a web that lacks a register somewhere has a place in memory"),
        }
    }

    /// The slot that must be written when the value is defined.
    #[inline]
    pub fn eager_slot(&self, value: Virtual) -> Option<Place> {
        let home = &self.homes[self.homes[value.index()].web.index()];
        home.memory.filter(|_| home.is_stored_when_defined)
    }

    /// Where a move that ends just after `point` finds a value.
    #[inline]
    pub fn source(&self, liveness: &Liveness, value: Virtual, point: Point) -> Place {
        let life = &liveness.lives[value.index()];
        match (life.recipe, life.arrives_in.get()) {
            (Some(recipe), _) => Place::Constant(recipe),
            (_, Some(register)) if point + 1 == life.birth => Place::Register(register),
            _ => self.place(value, point),
        }
    }

    #[inline]
    pub fn moves_on(&self, edge: u32) -> impl Iterator<Item = Move> + Clone {
        self.edge_moves[edge as usize].of(&self.moves).iter().map(|&(_, it)| it)
    }

    fn segment(&self, home: &Home, point: Point) -> Option<Segment> {
        let segments = home.segments.of(&self.segments);
        segments.get(segments.partition_point(|it| it.range.to <= point)).copied().filter(|it| it.range.from <= point)
    }

    pub fn run(
        &mut self,
        function: &mut MachineFunction,
        file: &RegisterFile,
        liveness: &Liveness,
        webs: &Webs,
        assignment: &Assignment,
    ) {
        self.map_pieces(function, webs, assignment);
        self.moves.clear();
        self.slots.clear();
        self.ends.clear();
        self.ends.resize(function.blocks.len(), [u32::MAX; 2]);
        for web in webs.all() {
            if self.homes[web.index()].register == Register::NONE {
                self.resolve_web(function, file, liveness, webs, web);
            }
        }
        for &block in &function.layout {
            function.edge_ids(block).for_each(|edge| self.pass_arguments(function, liveness, block, edge));
        }
        self.moves.retain(|(_, it)| it.from != it.to);
        self.moves.sort_by_key(|&(site, _)| site);
        self.edge_moves.clear();
        self.edge_moves.resize(function.edges.len(), Span::default());
        for (index, &(site, _)) in self.moves.iter().enumerate().rev() {
            let Site::Edge(edge) = site else { break };
            let span = &mut self.edge_moves[edge as usize];
            *span = Span { start: index as u32, len: span.len + 1 };
        }
    }

    fn map_pieces(&mut self, function: &MachineFunction, webs: &Webs, assignment: &Assignment) {
        self.homes.clear();
        let home = |value| Home {
            web: webs.of(Virtual(value)),
            register: Register::NONE,
            segments: Span::default(),
            memory: None,
            is_stored_when_defined: false,
        };
        self.homes.extend((0..function.classes.len() as u32).map(home));
        // The first pieces are the whole webs.
        let (whole, parts) = assignment.pieces.split_at(webs.all().count());
        whole.iter().for_each(|piece| self.homes[piece.web.index()].register = piece.register);
        let parts = (whole.len() as u32..).zip(parts).filter(|(_, piece)| piece.register != Register::NONE);
        parts.clone().for_each(|(_, piece)| self.homes[piece.web.index()].segments.len += piece.ranges.len);
        let filler = Segment { range: Range::default(), register: Register::NONE, piece: 0 };
        self.segments.resize(Span::lay_out(self.homes.iter_mut().map(|home| &mut home.segments)), filler);
        for (number, piece) in parts {
            for &range in piece.ranges.of(&assignment.ranges) {
                self.segments[self.homes[piece.web.index()].segments.grow()] =
                    Segment { range, register: piece.register, piece: number };
            }
        }
        self.is_newer.clear();
        self.is_newer.resize(assignment.pieces.len(), false);
    }

    fn resolve_web(
        &mut self,
        function: &mut MachineFunction,
        file: &RegisterFile,
        liveness: &Liveness,
        webs: &Webs,
        web: Virtual,
    ) {
        let home = self.homes[web.index()];
        self.segments[home.segments.range()].sort_unstable_by_key(|segment| segment.range.from);
        self.mark_ends(liveness, &home);
        self.passages.clear();
        let mut eager_cost = 0.0;
        for value in webs.values(web) {
            liveness
                .ranges_of(value)
                .iter()
                .for_each(|&range| self.list_passages(function, liveness, &home, value, range));
            eager_cost += self.note_definition(function, liveness, &home, value);
        }
        for passage in &self.passages {
            if let (Some(_), Some(to)) = (passage.from, passage.to) {
                self.is_newer[to.piece as usize] = true;
            }
        }
        let is_store = |it: &Passage| it.to.is_none() && it.from.is_some_and(|from| self.is_newer[from.piece as usize]);
        let lazy_cost: f32 = self.passages.iter().filter(|it| is_store(it)).map(|it| it.frequency).sum();
        let (recipe, is_eager) = (liveness.lives[web.index()].recipe, eager_cost < lazy_cost);
        self.passages.retain(|it| it.to.is_some() || (recipe.is_none() && !is_eager && is_store(it)));

        let length = |ranges: &mut dyn Iterator<Item = Range>| ranges.map(|range| range.to - range.from).sum::<u32>();
        let in_registers = length(&mut home.segments.of(&self.segments).iter().map(|segment| segment.range));
        let needs_slot = in_registers < length(&mut webs.ranges(web).iter().copied());
        let memory =
            recipe.map(Place::Constant).or_else(|| needs_slot.then(|| self.slot_for(function, file, webs, web)));
        self.homes[web.index()] = Home { memory, is_stored_when_defined: is_eager && recipe.is_none(), ..home };
        let place = |segment: Option<Segment>| segment.map(|it| Place::Register(it.register)).or(memory);
        for passage in &self.passages {
            if let (Some(from), Some(to)) = (place(passage.from), place(passage.to)) {
                self.moves.push((passage.site, Move { from, to, value: passage.value }));
            }
        }
    }

    fn mark_ends(&mut self, liveness: &Liveness, home: &Home) {
        for index in home.segments.range() {
            for (block, share) in liveness.by_block(self.segments[index].range) {
                let (extent, [top, bottom]) = (liveness.extents[block.index()], &mut self.ends[block.index()]);
                if share.from == extent.from {
                    *top = index as u32;
                }
                if share.to == extent.to {
                    *bottom = index as u32;
                }
            }
        }
    }

    fn segment_at_end(&self, home: &Home, block: Block, end: usize) -> Option<Segment> {
        home.segments
            .of(&self.segments)
            .get(self.ends[block.index()][end].wrapping_sub(home.segments.start) as usize)
            .copied()
    }

    /// Each passage has a register on one side at least, so where the value stays in memory nothing is looked at.
    fn list_passages(
        &mut self,
        function: &MachineFunction,
        liveness: &Liveness,
        home: &Home,
        value: Virtual,
        range: Range,
    ) {
        let first = home.segments.of(&self.segments).partition_point(|it| it.range.to <= range.from);
        let birth = liveness.lives[value.index()].birth;
        for index in home.segments.range().skip(first) {
            let here = self.segments[index];
            if here.range.from >= range.to {
                break;
            }
            for (block, share) in liveness.by_block(here.range.within(range)) {
                let (extent, here) = (liveness.extents[block.index()], Some(here));
                if share.from == extent.from && share.from != birth {
                    for &Arrival { source, edge } in liveness.arrivals(block) {
                        let from = self.segment_at_end(home, source, BOTTOM);
                        self.add_passage(value, Site::Edge(edge), [from, here], || function.cost_on(source, edge));
                    }
                } else if share.from > range.from.max(extent.from) {
                    let from = self.segment(home, share.from - 1);
                    self.add_passage(value, Site::Before(share.from), [from, here], || function.cost_in(block));
                }
                if share.to == extent.to {
                    for (id, edge) in function.edge_ids(block).zip(function.edges_of(block)) {
                        if self.segment_at_end(home, edge.target, TOP).is_none()
                            && liveness.flows_into(value, edge.target)
                        {
                            self.add_passage(value, Site::Edge(id), [here, None], || function.cost_on(block, id));
                        }
                    }
                } else if share.to < range.to && self.segment(home, share.to).is_none() {
                    self.add_passage(value, Site::Before(share.to), [here, None], || function.cost_in(block));
                }
            }
        }
    }

    #[inline]
    fn add_passage(
        &mut self,
        value: Virtual,
        site: Site,
        [from, to]: [Option<Segment>; 2],
        frequency: impl Fn() -> f32,
    ) {
        if from.map(|it| it.piece) != to.map(|it| it.piece) {
            self.passages.push(Passage { site, value, from, to, frequency: frequency() });
        }
    }

    /// Returns what it would cost to store the value when it is defined. An argument from the same web is no new value.
    fn note_definition(&mut self, function: &MachineFunction, liveness: &Liveness, home: &Home, value: Virtual) -> f32 {
        let birth = liveness.lives[value.index()].birth;
        if liveness.ranges_of(value).is_empty() {
            return 0.0;
        }
        let (block, segment) = (liveness.block_at(birth), self.segment(home, birth));
        let (data, mut cost) = (&function.blocks[block.index()], 0.0);
        if birth != liveness.extents[block.index()].from {
            cost = function.cost_in(block);
        } else {
            let position = liveness.lives[value.index()].position as usize;
            for arrival in liveness.arrivals(block) {
                let argument = function.edges[arrival.edge as usize].arguments.of(&function.lists)[position];
                let frequency = function.cost_on(arrival.source, arrival.edge);
                if self.stays_in_web(liveness, argument, value) {
                    let from = self.segment_at_end(home, arrival.source, BOTTOM);
                    self.add_passage(argument, Site::Edge(arrival.edge), [from, segment], || frequency);
                } else {
                    cost += frequency;
                }
            }
        }
        match segment.filter(|_| cost > 0.0) {
            Some(segment) => self.is_newer[segment.piece as usize] = true,
            None => return 0.0,
        }
        if data.is_frameless { f32::INFINITY } else { cost }
    }

    fn stays_in_web(&self, liveness: &Liveness, argument: Virtual, parameter: Virtual) -> bool {
        self.homes[argument.index()].web == self.homes[parameter.index()].web
            && liveness.lives[argument.index()].recipe.is_none()
    }

    fn pass_arguments(&mut self, function: &MachineFunction, liveness: &Liveness, source: Block, id: u32) {
        let edge = &function.edges[id as usize];
        let (end, start) = (liveness.extents[source.index()].to - 1, liveness.extents[edge.target.index()].from);
        let follows_edge = liveness.moves_at_target(source, edge.target);
        for (argument, parameter) in function.transfers(edge) {
            let value =
                if follows_edge && liveness.lives[argument.index()].recipe.is_some() { parameter } else { argument };
            if !self.stays_in_web(liveness, argument, parameter) && !liveness.ranges_of(parameter).is_empty() {
                let (from, to) = (self.source(liveness, argument, end), self.place(parameter, start));
                let targets = [Some(to), self.eager_slot(parameter).filter(|&slot| slot != to)];
                self.moves.extend(targets.into_iter().flatten().map(|to| (Site::Edge(id), Move { from, to, value })));
            }
        }
    }

    fn slot_for(&mut self, function: &mut MachineFunction, file: &RegisterFile, webs: &Webs, web: Virtual) -> Place {
        let (layout, ranges) = (file.class(webs.class(web)).spill, webs.ranges(web));
        let entries = ranges.iter().map(|range| (range.from, range.to));
        let fits = |(slot, taken): &(u32, BTreeMap<Point, Point>)| {
            let is_free = |(from, to)| taken.range(..to).next_back().is_none_or(|(_, &end)| end <= from);
            function.slots[*slot as usize].layout == layout && entries.clone().all(is_free)
        };
        let found = self.slots.iter().take(SLOTS_TRIED).position(fits);
        self.slots.rotate_left(found.unwrap_or(SLOTS_TRIED.min(self.slots.len())));
        if found.is_none() {
            self.slots.push_front((function.new_slot(layout), BTreeMap::new()));
        }
        let (slot, taken) = &mut self.slots[0];
        taken.extend(entries);
        Place::Slot(*slot)
    }
}
