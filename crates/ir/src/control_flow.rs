//! Predecessors and reverse postorder, worked out once for the verifier and the passes after it.

use crate::{Block, Function};

#[derive(Default)]
pub struct ControlFlow {
    /// Block `b`'s predecessors are `predecessors[starts[b]..starts[b + 1]]`.
    starts: Vec<u32>,
    predecessors: Vec<Block>,
    order: Vec<Block>,
    ranks: Vec<u32>,
    /// The path of the depth-first walk, with how many of each block's operands are yet to be tried.
    path: Vec<(Block, u32)>,
}

const UNREACHED: u32 = u32::MAX;

impl ControlFlow {
    pub fn compute(&mut self, function: &Function) {
        self.find_predecessors(function);
        self.find_order(function);
    }

    /// Once for each edge, in the order of the blocks, unreachable ones included.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }

    /// The reachable blocks, each after all that dominate it.
    #[inline]
    pub fn reverse_postorder(&self) -> &[Block] {
        &self.order
    }

    /// The block's place in reverse postorder; `None` if it cannot be reached.
    #[inline]
    pub fn rank(&self, block: Block) -> Option<u32> {
        Some(self.ranks[block.index()]).filter(|&rank| rank != UNREACHED)
    }

    fn find_predecessors(&mut self, function: &Function) {
        self.starts.clear();
        self.starts.resize(function.blocks.len() + 1, 0);
        for block in function.block_ids() {
            function.successors(block).for_each(|successor| self.starts[successor.index()] += 1);
        }
        let mut total = 0;
        for end in &mut self.starts {
            total += *end;
            *end = total;
        }
        // Filling each run from its end leaves `starts` at the runs' starts.
        self.predecessors.resize(total as usize, Block(0));
        for block in function.block_ids().rev() {
            for successor in function.successors(block) {
                self.starts[successor.index()] -= 1;
                self.predecessors[self.starts[successor.index()] as usize] = block;
            }
        }
    }

    /// Successors are tried last first, which keeps the order close to the one that they were written in.
    fn find_order(&mut self, function: &Function) {
        self.order.clear();
        self.ranks.clear();
        self.ranks.resize(function.blocks.len(), UNREACHED);
        self.enter(function, Block(0));
        while let Some((block, untried)) = self.path.last_mut() {
            let operands = &function.operands_of(function.terminator(*block))[..*untried as usize];
            let next = operands.iter().enumerate().rev().find_map(|(at, operand)| {
                operand.as_block().filter(|next| self.ranks[next.index()] == UNREACHED).map(|next| (at, next))
            });
            if let Some((at, next)) = next {
                *untried = at as u32;
                self.enter(function, next);
            } else {
                self.order.push(*block);
                self.path.pop();
            }
        }
        self.order.reverse();
        for (rank, block) in self.order.iter().enumerate() {
            self.ranks[block.index()] = rank as u32;
        }
    }

    fn enter(&mut self, function: &Function, block: Block) {
        self.ranks[block.index()] = 0;
        self.path.push((block, function.terminator(block).operands.len));
    }
}
