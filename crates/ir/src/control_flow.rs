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
    /// Each edge's source and target, in the order of the sources.
    edges: Vec<(Block, Block)>,
    /// Block `b`'s edges are `edges[edge_starts[b]..edge_starts[b + 1]]`.
    edge_starts: Vec<u32>,
    /// Block `b`'s predecessors are `predecessors[starts[b]..starts[b + 1]]`.
    starts: Vec<u32>,
    predecessors: Vec<Block>,
    order: Vec<Block>,
    ranks: Vec<u32>,
    /// The blocks that the depth-first walk is in, each with the end of the edges that it has yet to try.
    path: Vec<(Block, u32)>,
}

const UNREACHED: u32 = u32::MAX;

impl ControlFlow {
    pub fn compute(&mut self, graph: &impl Graph) {
        self.edges.clear();
        self.edge_starts.clear();
        self.edge_starts.push(0);
        for block in (0..graph.block_count() as u32).map(Block) {
            graph.successors(block).for_each(|successor| self.edges.push((block, successor)));
            self.edge_starts.push(self.edges.len() as u32);
        }
        self.find_predecessors(graph.block_count());
        self.find_order(graph.block_count());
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

    fn find_predecessors(&mut self, block_count: usize) {
        self.starts.clear();
        self.starts.resize(block_count + 1, 0);
        self.edges.iter().for_each(|(_, target)| self.starts[target.index()] += 1);
        let mut total = 0;
        for end in &mut self.starts {
            total += *end;
            *end = total;
        }
        // Filling each run from its end leaves `starts` at the runs' starts.
        self.predecessors.resize(total as usize, Block(0));
        for &(source, target) in self.edges.iter().rev() {
            self.starts[target.index()] -= 1;
            self.predecessors[self.starts[target.index()] as usize] = source;
        }
    }

    /// Successors are tried last first, which keeps the order close to the one that they were written in.
    fn find_order(&mut self, block_count: usize) {
        self.order.clear();
        self.ranks.clear();
        self.ranks.resize(block_count, UNREACHED);
        self.ranks[0] = 0;
        self.path.push((Block(0), self.edge_starts[1]));
        while let Some((block, untried)) = self.path.last_mut() {
            if *untried == self.edge_starts[block.index()] {
                self.order.push(*block);
                self.path.pop();
                continue;
            }
            *untried -= 1;
            let (_, next) = self.edges[*untried as usize];
            if std::mem::replace(&mut self.ranks[next.index()], 0) == UNREACHED {
                self.path.push((next, self.edge_starts[next.index() + 1]));
            }
        }
        self.order.reverse();
        for (rank, block) in self.order.iter().enumerate() {
            self.ranks[block.index()] = rank as u32;
        }
    }
}
