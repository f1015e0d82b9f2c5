//! The allocator of `-O1` and up, which sees the whole function.
//!
//! 1. `liveness` finds where each value is live, on a line of *points* that runs through all the blocks.
//! 2. `webs` joins the values that a phi or a two-address instruction would otherwise copy between.
//! 3. `assign` gives each web a register, longest first; a denser one may evict it. One that gets none is cut into
//!    pieces by `split`, around the places where a register is taken, weighing each cut by how often it runs.
//!    Wherever no piece holds a web, it is in its slot, or it is a constant that is made again.
//! 4. `resolve` lists the moves between pieces and decides where each web is stored; `rewrite` adds them.
//!
//! Its cost is the sum of the lengths of all lives. A function for which that is far from linear is left to the
//! local allocator.

mod assign;
mod liveness;
mod moves;
mod occupancy;
mod region;
mod resolve;
mod rewrite;
mod split;
mod touches;
mod webs;

use self::assign::Assignment;
use self::liveness::Liveness;
use self::resolve::Resolution;
use self::rewrite::Rewriter;
use self::webs::Webs;
use super::ranges::{Range, clip, merge_since, overlap};
use crate::machine::{MachineFunction, RegisterFile};

/// An instruction at position `i` reads at point `2i` and writes at `2i + 1`. Moves go between instructions, so a
/// web changes place only at even points. Each block starts with a position that has no instruction.
type Point = u32;

#[derive(Default)]
pub struct GlobalAllocator {
    liveness: Liveness,
    webs: Webs,
    assignment: Assignment,
    resolution: Resolution,
    rewriter: Rewriter,
}

impl GlobalAllocator {
    /// Needs the blocks' frequencies, and no copies. Returns false, with nothing allocated, if the function is too large.
    pub fn run(&mut self, function: &mut MachineFunction, file: &RegisterFile) -> bool {
        if !self.liveness.compute(function, file) {
            return false;
        }
        self.webs.join(function, file, &self.liveness);
        self.assignment.run(function, file, &self.liveness, &self.webs);
        self.resolution.run(function, file, &self.liveness, &self.webs, &self.assignment);
        self.rewriter.run(function, file, &self.liveness, &self.resolution, &self.assignment.occupancy);
        true
    }
}
