//! The nest of loops, in near-linear time.
//!
//! A loop is a block that an edge goes back to in reverse postorder, with the later blocks that lead to that edge. So
//! a cycle with several entries is a loop too, but its header does not dominate it: ask [`Dominators`](crate::Dominators)
//! before moving code on the strength of that.

use crate::{Block, ControlFlow};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LoopId(u32);

impl LoopId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Loop {
    pub header: Block,
    pub parent: Option<LoopId>,
    /// 1 for an outermost loop.
    pub depth: u32,
    pub is_innermost: bool,
}

#[derive(Default)]
pub struct Loops {
    loops: Vec<Loop>,
    /// By block.
    innermost: Vec<Option<LoopId>>,
    /// By loop: itself, or one that is known to hold it.
    outer: Vec<LoopId>,
    pending: Vec<Block>,
}

impl Loops {
    pub fn compute(&mut self, block_count: usize, flow: &ControlFlow) {
        self.loops.clear();
        self.outer.clear();
        self.innermost.clear();
        self.innermost.resize(block_count, None);
        for &header in flow.reverse_postorder().iter().rev() {
            if flow.predecessors(header).iter().any(|&from| flow.rank(from) >= flow.rank(header)) {
                self.push_predecessors(flow, header, header);
                self.collect(flow, header);
            }
        }
        for index in (0..self.loops.len()).rev() {
            self.loops[index].depth = self.loops[index].parent.map_or(1, |parent| self.get(parent).depth + 1);
        }
    }

    /// Each loop comes before those that hold it.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = LoopId> + ExactSizeIterator + use<> {
        (0..self.loops.len() as u32).map(LoopId)
    }

    #[inline]
    pub fn get(&self, id: LoopId) -> &Loop {
        &self.loops[id.index()]
    }

    #[inline]
    pub fn innermost(&self, block: Block) -> Option<LoopId> {
        self.innermost[block.index()]
    }

    /// The loop that `block` is the header of.
    #[inline]
    pub fn headed_by(&self, block: Block) -> Option<LoopId> {
        self.innermost(block).filter(|&id| self.get(id).header == block)
    }

    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.innermost(block).map_or(0, |id| self.get(id).depth)
    }

    /// The loops that hold `block`, innermost first.
    pub fn around(&self, block: Block) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.innermost(block), |&id| self.get(id).parent)
    }

    /// Takes as many steps as `block` is nested deeper than the loop.
    pub fn contains(&self, id: LoopId, block: Block) -> bool {
        self.around(block).find(|&around| around >= id) == Some(id)
    }

    fn push_predecessors(&mut self, flow: &ControlFlow, block: Block, header: Block) {
        let floor = flow.rank(header);
        self.pending.extend(flow.predecessors(block).iter().filter(|&&it| flow.rank(it) >= floor));
    }

    fn collect(&mut self, flow: &ControlFlow, header: Block) {
        let id = LoopId(self.loops.len() as u32);
        self.loops.push(Loop { header, parent: None, depth: 0, is_innermost: true });
        self.outer.push(id);
        self.innermost[header.index()] = Some(id);
        while let Some(block) = self.pending.pop() {
            match self.innermost(block).map(|inner| self.outermost(inner)) {
                None => {
                    self.innermost[block.index()] = Some(id);
                    self.push_predecessors(flow, block, header);
                }
                Some(inner) if inner != id => {
                    (self.loops[inner.index()].parent, self.outer[inner.index()]) = (Some(id), id);
                    self.loops[id.index()].is_innermost = false;
                    self.push_predecessors(flow, self.get(inner).header, header);
                }
                Some(_) => {}
            }
        }
    }

    fn outermost(&mut self, mut id: LoopId) -> LoopId {
        while self.outer[id.index()] != id {
            self.outer[id.index()] = self.outer[self.outer[id.index()].index()];
            id = self.outer[id.index()];
        }
        id
    }
}
