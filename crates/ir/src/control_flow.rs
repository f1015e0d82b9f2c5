//! Predecessors and reverse postorder, worked out once for the verifier and the passes after it.

use crate::{Block, Function};

/// Blocks with edges between them, entered at block 0: a function's IR, or its machine code.
pub trait Graph {
    fn block_count(&self) -> usize;
    /// Once for each edge.
    fn successors(&self, block: Block) -> impl Iterator<Item = Block>;
}

impl Graph for Function {
    fn block_count(&self) -> usize {
        self.blocks.len()
    }

    #[inline]
    fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        Function::successors(self, block)
    }
}

#[derive(Default)]
pub struct ControlFlow {
    /// Block `b`'s predecessors are `predecessors[starts[b]..starts[b + 1]]`.
    starts: Vec<u32>,
    predecessors: Vec<Block>,
    order: Vec<Block>,
    ranks: Vec<u32>,
    /// The depth-first walk's blocks to enter, and under them those to leave, marked `true`.
    pending: Vec<(Block, bool)>,
}

const UNREACHED: u32 = u32::MAX;

impl ControlFlow {
    pub fn compute(&mut self, graph: &impl Graph) {
        self.find_predecessors(graph);
        self.find_order(graph);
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

    fn find_predecessors(&mut self, graph: &impl Graph) {
        self.starts.clear();
        self.starts.resize(graph.block_count() + 1, 0);
        for block in (0..graph.block_count() as u32).map(Block) {
            graph.successors(block).for_each(|successor| self.starts[successor.index()] += 1);
        }
        let mut total = 0;
        for end in &mut self.starts {
            total += *end;
            *end = total;
        }
        // Filling each run from its end leaves `starts` at the runs' starts.
        self.predecessors.resize(total as usize, Block(0));
        for block in (0..graph.block_count() as u32).map(Block).rev() {
            for successor in graph.successors(block) {
                self.starts[successor.index()] -= 1;
                self.predecessors[self.starts[successor.index()] as usize] = block;
            }
        }
    }

    /// Successors are tried last first, which keeps the order close to the one that they were written in.
    fn find_order(&mut self, graph: &impl Graph) {
        self.order.clear();
        self.ranks.clear();
        self.ranks.resize(graph.block_count(), UNREACHED);
        self.pending.push((Block(0), false));
        while let Some((block, leaves)) = self.pending.pop() {
            if leaves {
                self.order.push(block);
            } else if self.ranks[block.index()] == UNREACHED {
                self.ranks[block.index()] = 0;
                self.pending.push((block, true));
                let unseen = graph.successors(block).filter(|next| self.ranks[next.index()] == UNREACHED);
                self.pending.extend(unseen.map(|next| (next, false)));
            }
        }
        self.order.reverse();
        for (rank, block) in self.order.iter().enumerate() {
            self.ranks[block.index()] = rank as u32;
        }
    }
}
