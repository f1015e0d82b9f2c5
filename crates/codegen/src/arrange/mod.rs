//! Orders the blocks of an allocated function, and removes jumps.

mod layout;
mod merging;
mod threading;
mod walk;

use crate::machine::{Block, MachineFunction, Shape};
use crate::refine::wrap;
use crate::{Goal, Subtarget};

#[derive(Default)]
pub struct Arranger {
    shape: Shape,
    merger: merging::Merger,
    placer: layout::Placer,
    /// By block.
    is_target: Vec<bool>,
}

impl Arranger {
    /// Needs the frequencies that refine works out.
    pub fn run<T: Subtarget>(&mut self, function: &mut MachineFunction, goal: Goal) {
        wrap::undo_if_frame_is_needed(function, &function.registers(T::REGISTERS));
        threading::bypass_empty_blocks(function);
        if goal == Goal::Speed {
            threading::copy_tails(function);
        }
        self.merger.run::<T>(function);
        threading::bypass_empty_blocks(function);
        T::polish(function);
        self.shape.compute(function);
        if T::HAS_VERIFIER && walk::longest_way_first(function, &self.shape.flow, &self.shape.loops) {
            return;
        }
        self.placer.run(function, &self.shape.flow, &self.shape.loops);
        if goal == Goal::Speed {
            self.placer.align_loops(function, &self.shape.loops, T::LOOP_ALIGN);
        }
    }

    /// All that is done for a function that was not refined: its blocks keep their order, less those that only jump.
    pub fn shorten_jumps(&mut self, function: &mut MachineFunction) {
        threading::bypass_empty_blocks(function);
        self.is_target.clear();
        self.is_target.extend(function.blocks.iter().map(|block| block.address_of.is_some()));
        function.edges.iter().for_each(|edge| self.is_target[edge.target.index()] = true);
        function.layout.retain(|&block| block == Block(0) || self.is_target[block.index()]);
    }
}
