//! What `-O1` and up do to machine code before its registers are allocated.

mod frequency;
mod hoist;
mod repeats;
mod simplify;
pub mod wrap;

use lowr_ir::Dominators;

use crate::Goal;
use crate::machine::{MachineFunction, RegisterFile, Shape};

/// Loops that nest deeper than this would make the analyses slow, and leave the function unrefined.
const MAX_LOOP_DEPTH: u32 = 48;

/// See [`MachineFunction::size_weight`].
const SIZE_WEIGHT: f32 = 0.05;
const SIZE_WEIGHT_FOR_SIZE: f32 = 4.0;

#[derive(Default)]
pub struct Refiner {
    shape: Shape,
    dominators: Dominators,
    simplifier: simplify::Simplifier,
    estimator: frequency::Estimator,
    remover: repeats::Remover,
    hoister: hoist::Hoister,
}

impl Refiner {
    /// Returns whether the function is fit for the global allocator and for all of arrange.
    pub fn run(&mut self, function: &mut MachineFunction, file: &RegisterFile, goal: Goal, has_verifier: bool) -> bool {
        self.shape.compute(function);
        self.simplifier.start(function);
        if function.has_wild_edges
            || function.is_tight
            || self.shape.loops.ids().any(|id| self.shape.loops.get(id).depth > MAX_LOOP_DEPTH)
        {
            self.simplifier.finish(function, file, &self.shape.flow);
            return false;
        }
        self.estimator.run(function, &self.shape.flow, &self.shape.loops);
        function.size_weight = if goal == Goal::Size { SIZE_WEIGHT_FOR_SIZE } else { SIZE_WEIGHT };
        self.dominators.compute(function, &self.shape.flow);
        self.hoister.run(function, &self.shape.loops, &self.dominators, &mut self.simplifier);
        self.simplifier.finish(function, file, &self.shape.flow);
        if has_verifier {
            self.simplifier.start(function);
            self.remover.run(function, &self.dominators, &mut self.simplifier);
            self.simplifier.finish(function, file, &self.shape.flow);
        }
        if goal == Goal::Speed && wrap::shrink_wrap(function, &self.shape.flow, &self.shape.loops, &self.dominators) {
            self.shape.compute(function);
        }
        true
    }
}
