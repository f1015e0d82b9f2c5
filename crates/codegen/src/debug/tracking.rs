//! Finds where each variable is at each instruction of allocated code, which it leaves as it is.
//!
//! Two things flow forwards: which values each register and slot holds, and which claim holds for each variable. At a
//! join only what all ways agree on is kept. The debug records are not in the code, so each takes effect at the first
//! instruction of its block that came from after it.

use lowr_ir::Function;

use super::variables::{Fact, Holder, Variables};
use crate::machine::{Block, Instruction, MachineFunction, Opcode, Place, Virtual};

/// Few functions need more than three. For one that needs more than this, each block starts from nothing.
const MAX_ROUNDS: usize = 8;
/// The most copies of values, and the most claims, that are followed at once. Beyond that the oldest are forgotten.
const MAX_FOLLOWED: usize = 192;

/// A claim holds, with its value in one place, from before one of a block's instructions to before another.
#[derive(Clone, Copy)]
pub struct Stay {
    pub claim: u32,
    /// `None` if the claim needs none.
    pub place: Option<Place>,
    pub block: Block,
    pub from: u32,
    pub to: u32,
    /// The instruction before `to` is a call that overwrites the place, so the caller's frame no longer has it.
    pub ends_in_call: bool,
}

#[derive(Clone, Default, PartialEq)]
struct State {
    copies: Vec<(Place, Virtual)>,
    facts: Vec<Fact>,
}

#[derive(Default)]
pub struct Tracker {
    /// By block of the body as it was read: the origin of its terminator.
    block_ends: Vec<u32>,
    /// By value: whether some fact is about it, or about a value that an edge links it to.
    matters: Vec<bool>,
    /// By block. `None` until a way to it has been followed.
    entries: Vec<Option<State>>,
    pub stays: Vec<Stay>,
}

impl Tracker {
    /// Before any pass has changed the function.
    pub fn note_blocks(&mut self, function: &Function) {
        self.block_ends.clear();
        self.block_ends.extend(function.block_ids().map(|block| function.terminator(block).origin));
    }

    pub fn run(&mut self, function: &MachineFunction, variables: &Variables) {
        self.find_what_matters(function, variables);
        self.entries.clear();
        self.entries.resize(function.blocks.len(), None);
        self.entries[0] = Some(State::default());
        let mut is_stale = vec![true; function.blocks.len()];
        let mut ranks = vec![0; function.blocks.len()];
        (0..).zip(function.postorder.iter().rev()).for_each(|(rank, block)| ranks[block.index()] = rank);
        let mut stays = vec![Vec::new(); function.blocks.len()];
        // The allocator's own blocks, on edges, are only in the layout.
        let mut order = Vec::from_iter(function.postorder.iter().rev().copied());
        order.iter().for_each(|block| is_stale[block.index()] = false);
        let detours = std::mem::replace(&mut is_stale, vec![true; function.blocks.len()]);
        order = order.into_iter().flat_map(|block| with_detours(function, &detours, block)).collect();
        for round in 0..=MAX_ROUNDS {
            for &block in &order {
                let entry =
                    if round == MAX_ROUNDS { Some(State::default()) } else { self.entries[block.index()].clone() };
                let Some(state) = entry.filter(|_| std::mem::take(&mut is_stale[block.index()]) || round == MAX_ROUNDS)
                else {
                    continue;
                };
                let mut walk = Walk {
                    function,
                    variables,
                    matters: &self.matters,
                    block,
                    state,
                    open: Vec::new(),
                    stays: Vec::new(),
                };
                walk.run(&self.block_ends);
                for edge in function.edges_of(block) {
                    let mut arriving = walk.along(edge);
                    arriving.facts.retain(|&fact| variables.reach(fact) > ranks[edge.target.index()]);
                    is_stale[edge.target.index()] |= meet(&mut self.entries[edge.target.index()], arriving);
                }
                stays[block.index()] = walk.stays;
            }
            if !order.iter().any(|block| is_stale[block.index()] && self.entries[block.index()].is_some()) {
                break;
            }
        }
        self.stays.extend(stays.into_iter().flatten());
    }

    fn find_what_matters(&mut self, function: &MachineFunction, variables: &Variables) {
        self.matters.clear();
        self.matters.resize(function.classes.len(), false);
        for value in variables.changes.iter().filter_map(|change| change.1.value) {
            self.matters[value.index()] = true;
        }
        // Twice over, as an argument may be a parameter too. A longer chain is lost sight of.
        for edge in function.edges.iter().rev().chain(&function.edges) {
            for (argument, parameter) in function.transfers(edge) {
                let matters = self.matters[argument.index()] || self.matters[parameter.index()];
                [argument, parameter].into_iter().for_each(|value| self.matters[value.index()] = matters);
            }
        }
    }
}

fn with_detours(function: &MachineFunction, is_detour: &[bool], block: Block) -> impl Iterator<Item = Block> {
    [block]
        .into_iter()
        .chain(function.edges_of(block).iter().map(|edge| edge.target).filter(|it| is_detour[it.index()]))
}

/// Returns whether the block's state has changed.
fn meet(known: &mut Option<State>, arriving: State) -> bool {
    let Some(state) = known else { return known.replace(arriving).is_none() };
    let before = state.copies.len() + state.facts.len();
    state.copies.retain(|copy| arriving.copies.contains(copy));
    state.facts.retain(|fact| arriving.facts.contains(fact));
    state.copies.len() + state.facts.len() < before
}

/// One pass over a block.
struct Walk<'w> {
    function: &'w MachineFunction,
    variables: &'w Variables,
    matters: &'w [bool],
    block: Block,
    state: State,
    /// For each of the state's facts: where its value is, and since when.
    open: Vec<Option<(Option<Place>, u32)>>,
    stays: Vec<Stay>,
}

impl Walk<'_> {
    fn run(&mut self, block_ends: &[u32]) {
        self.open = Vec::from_iter(self.state.facts.iter().map(|&fact| self.find(fact).map(|place| (place, 0))));
        let (changes, instructions) = (&self.variables.changes, self.function.instructions_of(self.block));
        // The origins that count, and the next change. A block that a pass added goes by its first instruction.
        let mut cursor = (self.block.index() < block_ends.len()).then(|| span(block_ends, changes, self.block.index()));
        for (index, instruction) in (0..).zip(instructions) {
            let is_selected = instruction.opcode.0 >= Opcode::FIRST_OF_TARGET
                && !instruction.is_constant(self.function.operands_of(instruction));
            if cursor.is_none() && is_selected {
                cursor = Some(span(block_ends, changes, block_ends.partition_point(|&end| end < instruction.origin)));
            }
            if let Some((_, next)) = cursor.as_mut().filter(|it| it.0.contains(&instruction.origin)) {
                while let Some(&(_, fact)) = changes.get(*next).filter(|change| change.0 <= instruction.origin) {
                    self.assert(fact, index);
                    *next += 1;
                }
            }
            if self.execute(instruction) {
                self.review(index + 1, instruction.clobbers != 0);
            }
        }
        (0..self.open.len()).for_each(|position| self.end_stay(position, instructions.len() as u32, false));
        let mut has_place = self.open.iter();
        self.state.facts.retain(|_| has_place.next().is_some_and(Option::is_some));
    }

    fn assert(&mut self, fact: Fact, index: u32) {
        let (claims, new) = (&self.variables.claims, self.variables.claims[fact.claim as usize]);
        if self.state.facts.contains(&fact) {
            return;
        }
        for position in (0..self.open.len()).rev() {
            let old = claims[self.state.facts[position].claim as usize];
            if old.variable == new.variable && old.piece.overlaps(new.piece)
                || position == 0 && self.open.len() >= MAX_FOLLOWED
            {
                self.end_stay(position, index, false);
                self.state.facts.remove(position);
                self.open.remove(position);
            }
        }
        if new.holder != Holder::Lost {
            self.state.facts.push(fact);
            self.open.push(self.find(fact).map(|place| (place, index)));
        }
    }

    /// `None` if its value is nowhere.
    fn find(&self, fact: Fact) -> Option<Option<Place>> {
        let Some(value) = fact.value else { return Some(None) };
        self.state.copies.iter().rev().find(|copy| copy.1 == value).map(|copy| Some(copy.0))
    }

    fn end_stay(&mut self, position: usize, to: u32, ends_in_call: bool) {
        if let Some((place, from)) = self.open[position].filter(|open| open.1 < to) {
            self.stays.push(Stay {
                claim: self.state.facts[position].claim,
                place,
                block: self.block,
                from,
                to,
                ends_in_call,
            });
        }
    }

    /// Finds another place for each claim that has lost its own, or had none.
    fn review(&mut self, index: u32, follows_call: bool) {
        for position in 0..self.open.len() {
            let fact = self.state.facts[position];
            let Some(value) = fact.value else { continue };
            let old = self.open[position];
            if old.is_none_or(|(place, _)| place.is_none_or(|it| !self.state.copies.contains(&(it, value)))) {
                let new = self.find(fact);
                // What outlives a call was in its other place before the call.
                let since = if follows_call && old.is_some() && new.is_some() { index - 1 } else { index };
                self.end_stay(position, since, follows_call && new.is_none());
                self.open[position] = new.map(|place| (place, since));
            }
        }
    }

    /// Returns whether any value that matters has come or gone.
    fn execute(&mut self, instruction: &Instruction) -> bool {
        let (operands, copies) = (self.function.operands_of(instruction), &mut self.state.copies);
        let (transfer, place) = (instruction.transfer(operands), |operand| instruction.place(operand));
        let clobbered = self.function.clobber_sets[usize::from(instruction.clobbers)];
        let results = || operands.iter().filter(|operand| operand.is_definition());
        let before = copies.len();
        copies.retain(|&(held, _)| match transfer {
            Some((to, from)) => held != to || to == from,
            None => {
                !matches!(held, Place::Register(it) if clobbered.contains(it)) && results().all(|it| place(it) != held)
            }
        });
        let kept = copies.len();
        if let Some((to, from)) = transfer.filter(|(to, from)| to != from) {
            for index in 0..kept {
                let (held, value) = copies[index];
                copies.extend((held == from).then_some((to, value)));
            }
        }
        if transfer.is_none() || instruction.opcode == Opcode::COPY {
            copies.extend(results().filter(|it| self.matters[it.value.index()]).map(|it| (place(it), it.value)));
        }
        let has_changed = kept != before || kept != copies.len();
        copies.drain(..copies.len().saturating_sub(MAX_FOLLOWED));
        has_changed
    }

    /// The state at the other end of an edge, where the arguments have become the parameters.
    fn along(&self, edge: &crate::machine::Edge) -> State {
        let mut state = self.state.clone();
        let transfers = || self.function.transfers(edge).filter(|it| self.matters[it.1.index()]).take(MAX_FOLLOWED);
        for (_, parameter) in transfers() {
            state.copies.retain(|copy| copy.1 != parameter);
            state.facts.retain(|fact| fact.value != Some(parameter));
        }
        for (argument, parameter) in transfers() {
            state.copies.extend(self.state.copies.iter().filter(|it| it.1 == argument).map(|it| (it.0, parameter)));
            let passed = self.state.facts.iter().filter(|fact| fact.value == Some(argument));
            state.facts.extend(passed.map(|fact| Fact { value: Some(parameter), ..*fact }));
        }
        state.facts.truncate(2 * MAX_FOLLOWED);
        state
    }
}

/// The origins in a block of the body as it was read, and the first of its changes.
fn span(block_ends: &[u32], changes: &[(u32, Fact)], block: usize) -> (std::ops::Range<u32>, usize) {
    let end_of = |block: Option<usize>| block.and_then(|it| block_ends.get(it)).map_or(0, |end| end + 1);
    let origins = end_of(block.checked_sub(1))..end_of(Some(block));
    let first = changes.partition_point(|change| change.0 < origins.start);
    (origins, first)
}
