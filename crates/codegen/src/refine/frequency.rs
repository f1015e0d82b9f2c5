//! Estimates how often each block runs, after Wu and Larus.
//!
//! Selection has weighed each branch by its condition. Here an edge that leaves a loop, or that leads only to cold
//! code, is made unlikely, unless the input states its odds. Then each loop, innermost first, learns how often it
//! repeats from the chance of coming back to its header.

use lowr_ir::{Block, ControlFlow, LoopId, Loops};

use crate::machine::MachineFunction;

const LOOP_EXIT_WEIGHT: f32 = 1.0 / 31.0;
const COLD_WEIGHT: f32 = 1.0 / 2048.0;
const MAX_REPEATS: f32 = 1024.0;
/// Frequencies stay within these, so that their sums and products mean something.
const RAREST: f32 = 1e-12;
const MOST_FREQUENT: f32 = 1e15;

#[derive(Default)]
pub struct Estimator {
    /// Each block beside each loop that holds it.
    members: Vec<(LoopId, Block)>,
    /// By loop.
    repeats: Vec<f32>,
}

impl Estimator {
    pub fn run(&mut self, function: &mut MachineFunction, flow: &ControlFlow, loops: &Loops) {
        let order = flow.reverse_postorder();
        order.iter().rev().for_each(|&block| weigh_edges(function, loops, block));
        self.repeats.clear();
        self.repeats.resize(loops.ids().len(), 1.0);
        self.members.clear();
        self.members.extend(order.iter().flat_map(|&block| loops.around(block).map(move |id| (id, block))));
        self.members.sort_by_key(|member| member.0);
        for body in self.members.chunk_by(|one, next| one.0 == next.0) {
            let returning = spread(function, flow, loops, &self.repeats, body.iter().map(|member| member.1));
            self.repeats[body[0].0.index()] = 1.0 / (1.0 - returning).max(1.0 / MAX_REPEATS);
        }
        spread(function, flow, loops, &self.repeats, order.iter().copied());
    }
}

fn weigh_edges(function: &mut MachineFunction, loops: &Loops, block: Block) {
    let data = function.blocks[block.index()];
    let edges = &mut function.edges[data.edges.range()];
    let is_cold = |target: Block| function.blocks[target.index()].is_cold;
    for edge in edges.iter_mut().filter(|_| !data.has_stated_odds) {
        if is_cold(edge.target) {
            edge.probability *= COLD_WEIGHT;
        } else if loops.innermost(block).is_some_and(|id| !loops.contains(id, edge.target)) {
            edge.probability *= LOOP_EXIT_WEIGHT;
        }
    }
    let total: f32 = edges.iter().map(|edge| edge.probability).sum();
    edges.iter_mut().for_each(|edge| edge.probability /= total);
    function.blocks[block.index()].is_cold |= !edges.is_empty() && edges.iter().all(|edge| is_cold(edge.target));
}

/// Lets the first of `blocks` run once, and returns how often control comes back to it.
fn spread(
    function: &mut MachineFunction,
    flow: &ControlFlow,
    loops: &Loops,
    repeats: &[f32],
    blocks: impl Iterator<Item = Block> + Clone,
) -> f32 {
    let Some(first) = blocks.clone().next() else { return 0.0 };
    blocks.clone().for_each(|block| function.blocks[block.index()].frequency = f32::from(block == first));
    let mut returning = 0.0;
    for block in blocks {
        let data = &mut function.blocks[block.index()];
        let factor = loops.headed_by(block).map_or(1.0, |id| repeats[id.index()]);
        data.frequency = (data.frequency * factor).clamp(RAREST, MOST_FREQUENT);
        let frequency = data.frequency;
        for edge in data.edges.of(&function.edges) {
            if edge.target == first {
                returning += frequency * edge.probability;
            } else if flow.rank(edge.target) > flow.rank(block) {
                function.blocks[edge.target.index()].frequency += frequency * edge.probability;
            }
        }
    }
    returning
}
