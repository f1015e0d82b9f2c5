//! Orders the blocks as a verifier is best led through them. It walks first the side of a branch that falls through.
//!
//! A verifier drops a path that comes to a state no wider than one that it has finished with. The longer way tends to
//! leave the wider state, as the shorter skips work and keeps its constants. With the narrow side first, each round of
//! a loop can double the number of paths.

use std::cmp::Reverse;

use lowr_ir::{Block, ControlFlow, Graph, Loops};

use crate::machine::MachineFunction;

/// A short side lies far from its branch, so in a larger function jumps might not reach.
const MAX_INSTRUCTIONS: u32 = 1 << 14;

/// Returns false, having done nothing, for a function that is too large.
pub fn longest_way_first(function: &mut MachineFunction, flow: &ControlFlow, loops: &Loops) -> bool {
    let size = |block: Block| function.blocks[block.index()].instructions.len;
    if function.postorder.iter().map(|&block| size(block)).sum::<u32>() > MAX_INSTRUCTIONS {
        return false;
    }
    // By block: the longest way from it to the end of its loop's round, or of the function.
    let mut lengths = vec![0; function.blocks.len()];
    let rank = |lengths: &[u32], from: Block, to: Block| {
        let is_forward = flow.rank(to) > flow.rank(from);
        (loops.depth(to) >= loops.depth(from), if is_forward { lengths[to.index()] } else { 0 }, Reverse(to))
    };
    for &block in &function.postorder {
        let longest = function.successors(block).map(|to| rank(&lengths, block, to)).max();
        lengths[block.index()] = size(block) + longest.map_or(0, |(_, length, _)| length);
    }
    let (mut order, mut pending, mut is_placed) = (Vec::new(), vec![Block(0)], vec![false; function.blocks.len()]);
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut is_placed[block.index()], true) {
            order.push(block);
            let start = pending.len();
            pending.extend(function.successors(block));
            pending[start..].sort_unstable_by_key(|&to| rank(&lengths, block, to));
        }
    }
    order.extend(function.layout.iter().filter(|block| !is_placed[block.index()]));
    function.layout = order;
    true
}
