//! What `-O1` and up do to machine code, before and after its registers are allocated.

mod frequency;
mod hoist;
mod layout;
mod merging;
mod repeats;
mod simplify;
mod threading;
mod walk;
mod wrap;

use lowr_ir::{ControlFlow, Dominators, Loops};

use crate::machine::{Block, MachineFunction, RegisterFile};
use crate::{Goal, Subtarget};

/// Loops that nest deeper than this would make the analyses slow, and leave the function unrefined.
const MAX_LOOP_DEPTH: u32 = 48;

/// See [`MachineFunction::size_weight`].
const SIZE_WEIGHT: f32 = 0.05;
const SIZE_WEIGHT_FOR_SIZE: f32 = 4.0;

#[derive(Default)]
pub struct Refiner {
    flow: ControlFlow,
    loops: Loops,
    dominators: Dominators,
    simplifier: simplify::Simplifier,
    estimator: frequency::Estimator,
    remover: repeats::Remover,
    hoister: hoist::Hoister,
    merger: merging::Merger,
    placer: layout::Placer,
    /// By block.
    is_target: Vec<bool>,
}

impl Refiner {
    /// Returns whether the function is fit for the global allocator and for [`Refiner::arrange`].
    pub fn prepare(
        &mut self,
        function: &mut MachineFunction,
        file: &RegisterFile,
        goal: Goal,
        has_verifier: bool,
    ) -> bool {
        self.analyse(function);
        self.simplifier.start(function);
        if function.has_wild_edges || self.loops.ids().any(|id| self.loops.get(id).depth > MAX_LOOP_DEPTH) {
            self.simplifier.finish(function, file, &self.flow);
            return false;
        }
        self.estimator.run(function, &self.flow, &self.loops);
        function.size_weight = if goal == Goal::Size { SIZE_WEIGHT_FOR_SIZE } else { SIZE_WEIGHT };
        self.dominators.compute(function, &self.flow);
        self.hoister.run(function, &self.loops, &self.dominators, &mut self.simplifier);
        self.simplifier.finish(function, file, &self.flow);
        if has_verifier {
            self.simplifier.start(function);
            self.remover.run(function, &self.dominators, &mut self.simplifier);
            self.simplifier.finish(function, file, &self.flow);
        }
        if goal == Goal::Speed && wrap::shrink_wrap(function, &self.flow, &self.loops, &self.dominators) {
            self.analyse(function);
        }
        true
    }

    /// Orders the blocks of an allocated function.
    pub fn arrange<T: Subtarget>(&mut self, function: &mut MachineFunction, goal: Goal) {
        wrap::check(function, &function.registers(T::REGISTERS));
        threading::bypass_empty_blocks(function);
        if goal == Goal::Speed {
            threading::copy_tails(function);
        }
        self.merger.run::<T>(function);
        threading::bypass_empty_blocks(function);
        T::polish(function);
        self.analyse(function);
        if T::HAS_VERIFIER && walk::longest_way_first(function, &self.flow, &self.loops) {
            return;
        }
        self.placer.run(function, &self.flow, &self.loops);
        if goal == Goal::Speed {
            self.placer.align_loops(function, &self.loops, T::LOOP_ALIGN);
        }
    }

    /// All that is done for a function that was not prepared: its blocks keep their order, less those that only jump.
    pub fn shorten_jumps(&mut self, function: &mut MachineFunction) {
        threading::bypass_empty_blocks(function);
        self.is_target.clear();
        self.is_target.extend(function.blocks.iter().map(|block| block.address_of.is_some()));
        function.edges.iter().for_each(|edge| self.is_target[edge.target.index()] = true);
        function.layout.retain(|&block| block == Block(0) || self.is_target[block.index()]);
    }

    /// Also drops the blocks that cannot be reached, but for their addresses.
    fn analyse(&mut self, function: &mut MachineFunction) {
        self.flow.compute(function);
        let lost = function.layout.iter().filter(|&&block| self.flow.rank(block).is_none());
        if lost.clone().next().is_some() {
            for block in lost {
                let data = &mut function.blocks[block.index()];
                (data.instructions, data.edges, data.parameters) = Default::default();
            }
            function.layout.retain(|&block| {
                self.flow.rank(block).is_some() || function.blocks[block.index()].address_of.is_some()
            });
            self.flow.compute(function);
        }
        function.postorder.clear();
        function.postorder.extend(self.flow.reverse_postorder().iter().rev());
        self.loops.compute(function.blocks.len(), &self.flow);
    }
}
