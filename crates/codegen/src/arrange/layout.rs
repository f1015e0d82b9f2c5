//! Orders the blocks so that the likely way falls through, loops stay together and cold code goes last.
//!
//! A block normally waits for its predecessors, which keeps jumps short and forward. Only a very likely edge pulls
//! its target ahead of them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use lowr_ir::{Align, Block, ControlFlow, Loops};

use crate::machine::MachineFunction;

/// An edge this likely pulls its target along, if it also brings this share of the target's runs.
const VERY_LIKELY: f32 = 0.8;
const MAIN_SHARE: f32 = 0.6;
/// One side of a branch is cold if it runs this seldom.
const COLD: f32 = 1.0 / 500.0;
/// A latch leads its loop if it runs this often beside the header.
const LATCH_SHARE: f32 = 0.4;
/// A loop is aligned if it runs this often for each call.
const WORTH_ALIGNING: f32 = 4.0;

#[derive(Clone, Copy, Default)]
struct State {
    /// The forward edges to it from blocks that are neither placed nor cold.
    awaited: u32,
    is_cold: bool,
    position: Option<u32>,
}

/// A block that waits for nothing. The greatest goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ready {
    is_warm: bool,
    depth: u32,
    since: u32,
    block: Reverse<Block>,
}

#[derive(Default)]
pub struct Placer {
    states: Vec<State>,
    ready: BinaryHeap<Ready>,
}

impl Placer {
    pub fn run(&mut self, function: &mut MachineFunction, flow: &ControlFlow, loops: &Loops) {
        let order = flow.reverse_postorder();
        self.states.clear();
        self.states.resize(function.blocks.len(), State::default());
        for &block in order {
            let is_cold = block != Block(0) && is_cold(function, flow, &self.states, block);
            self.states[block.index()].is_cold = is_cold;
            for edge in
                function.edges_of(block).iter().filter(|edge| !is_cold && flow.rank(edge.target) > flow.rank(block))
            {
                self.states[edge.target.index()].awaited += 1;
            }
        }
        let unreachable = Vec::from_iter(function.layout.drain(..).filter(|&block| flow.rank(block).is_none()));
        let mut next = Some(Block(0));
        while let Some(block) = next {
            if let Some(latch) = self.latch_to_lead(function, flow, block) {
                self.place(function, flow, loops, latch);
            }
            self.place(function, flow, loops, block);
            next = self.successor(function, loops, block).or_else(|| self.most_ready());
        }
        function.layout.extend(unreachable);
    }

    /// The block to put before a loop's header, so that its jump back becomes one jump into the loop.
    fn latch_to_lead(&self, function: &MachineFunction, flow: &ControlFlow, header: Block) -> Option<Block> {
        let frequency = |block: Block| function.blocks[block.index()].frequency;
        let sources = flow.predecessors(header).iter().copied();
        let latches =
            sources.filter(|&it| flow.rank(it) > flow.rank(header) && self.states[it.index()].position.is_none());
        let latch = latches.filter(|&it| function.ends_in_jump(it)).max_by_key(|&it| frequency(it).to_bits())?;
        (frequency(latch) >= LATCH_SHARE * frequency(header)).then_some(latch)
    }

    fn place(&mut self, function: &mut MachineFunction, flow: &ControlFlow, loops: &Loops, block: Block) {
        let position = function.layout.len() as u32;
        function.layout.push(block);
        self.states[block.index()].position = Some(position);
        let is_cold = self.states[block.index()].is_cold;
        for edge in function.edges_of(block).iter().filter(|edge| flow.rank(edge.target) > flow.rank(block)) {
            let state = &mut self.states[edge.target.index()];
            state.awaited -= u32::from(!is_cold);
            if state.awaited == 0 && state.position.is_none() {
                let (depth, block) = (loops.depth(edge.target), Reverse(edge.target));
                self.ready.push(Ready { is_warm: !state.is_cold, depth, since: position, block });
            }
        }
    }

    fn most_ready(&mut self) -> Option<Block> {
        self.peek_ready().and_then(|_| self.ready.pop()).map(|ready| ready.block.0)
    }

    fn peek_ready(&mut self) -> Option<Ready> {
        while self.states[self.ready.peek()?.block.0.index()].position.is_some() {
            self.ready.pop();
        }
        self.ready.peek().copied()
    }

    fn successor(&mut self, function: &MachineFunction, loops: &Loops, block: Block) -> Option<Block> {
        let (is_warm, deepest) = self.peek_ready().map_or((false, 0), |it| (it.is_warm, it.depth));
        let data = &function.blocks[block.index()];
        let edges = function.edges_of(block).iter().filter(|edge| {
            let (state, target) = (self.states[edge.target.index()], &function.blocks[edge.target.index()]);
            let brings_most = data.frequency * edge.probability >= MAIN_SHARE * target.frequency;
            let pulls = edge.probability >= VERY_LIKELY
                && brings_most
                && (data.edges.len > 1 || data.frequency >= VERY_LIKELY * target.frequency);
            let skips_better = is_warm && (state.is_cold || loops.depth(edge.target) < deepest);
            state.position.is_none() && (state.awaited == 0 || pulls) && !skips_better && !data.is_indirect
        });
        edges.max_by_key(|edge| (edge.probability.to_bits(), !edge.target.0)).map(|edge| edge.target)
    }

    /// Aligns the first block of each innermost loop that is hot.
    pub fn align_loops(&self, function: &mut MachineFunction, loops: &Loops, align: Align) {
        for id in loops.ids().filter(|&id| loops.get(id).is_innermost) {
            let header = loops.get(id).header;
            let State { is_cold: false, position: Some(position), .. } = self.states[header.index()] else { continue };
            let before = function.layout[position as usize - 1];
            let first = if loops.innermost(before) == Some(id) { before } else { header };
            if function.blocks[header.index()].frequency >= WORTH_ALIGNING {
                function.blocks[first.index()].align = align;
            }
        }
    }
}

/// Whether it is known to be cold, is reached only from cold blocks, or is a branch's very unlikely side.
fn is_cold(function: &MachineFunction, flow: &ControlFlow, states: &[State], block: Block) -> bool {
    let data = &function.blocks[block.index()];
    let mut sources = flow.predecessors(block).iter().filter(|&&source| flow.rank(source) < flow.rank(block));
    sources.all(|source| {
        let from = &function.blocks[source.index()];
        let is_unlikely = from.edges.len == 2 && data.frequency < COLD * from.frequency;
        states[source.index()].is_cold || is_unlikely || (data.is_cold && !from.is_cold)
    })
}
