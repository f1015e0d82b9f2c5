//! Removes the jumps and the branches that the wave can do without.

use crate::instructions::{Format, Op};
use crate::machine::{Block, Exit, Function, Instruction};

/// Up to here, running a block with no active lanes costs less than a branch around it.
const MAX_UNSKIPPED: usize = 10;

pub fn shorten(function: &mut Function) {
    let blocks = &mut function.blocks;
    // By block: the first that does something, from it on.
    let mut ends = Vec::from_iter(0..blocks.len() as u32);
    for (index, block) in
        blocks.iter().enumerate().rev().filter(|(index, block)| *index > 0 && block.instructions.is_empty())
    {
        if let Exit::Jump([target]) = block.exit {
            ends[index] = ends[target as usize];
        }
    }
    blocks.iter_mut().flat_map(|block| block.exit.targets_mut()).for_each(|target| *target = ends[*target as usize]);
    for index in 0..blocks.len() {
        match blocks[index].exit {
            Exit::OnLanes([one, other]) | Exit::OnCondition([one, other]) if one == other => {
                blocks[index].exit = Exit::Jump([one])
            }
            Exit::OnLanes([body, after]) if is_harmless(&blocks[body as usize], after) => {
                blocks[index].exit = Exit::Jump([body])
            }
            _ => {}
        }
    }
    let (mut is_reached, mut pending) = (vec![false; blocks.len()], vec![0]);
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut is_reached[block as usize], true) {
            pending.extend(blocks[block as usize].exit.targets());
        }
    }
    let numbers =
        Vec::from_iter(is_reached.iter().scan(0, |next, &it| Some(std::mem::replace(next, *next + u32::from(it)))));
    let mut is_reached = is_reached.into_iter();
    blocks.retain(|_| is_reached.next() == Some(true));
    for block in blocks {
        block.exit.targets_mut().iter_mut().for_each(|target| *target = numbers[*target as usize]);
        block.lanes_to.clear();
    }
}

/// Whether the block does nothing that matters when no lane is active, and goes on to `after`.
fn is_harmless(block: &Block, after: u32) -> bool {
    let is_quiet = |it: &Instruction| match it.op.format() {
        Format::Sop1 | Format::Sop2 | Format::Sopc => {
            !it.has_effects() && it.results().iter().all(|it| *it != crate::registers::STACK.into())
        }
        format => format.is_vector_arithmetic() && format != Format::Matrix && it.op != Op::v_writelane_b32,
    };
    block.exit == Exit::Jump([after])
        && block.instructions.len() <= MAX_UNSKIPPED
        && block.instructions.iter().all(is_quiet)
}
