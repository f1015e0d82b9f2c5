//! The dominator tree, by the algorithm of Lengauer and Tarjan with path compression: O(m log n), with no recursion.

use crate::{Block, ControlFlow, Graph};

/// Vertices are the reachable blocks, numbered in the order that a depth-first walk enters them.
#[derive(Default)]
pub struct Dominators {
    numbers: Vec<u32>,
    vertices: Vec<Vertex>,
    /// Blocks to enter, each with the vertex that it was seen from.
    pending: Vec<(Block, u32)>,
    path: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Vertex {
    block: Block,
    /// Its parent in the walk at first; compression moves it towards the root.
    ancestor: u32,
    semidominator: u32,
    /// The vertex with the least semidominator on the path up to `ancestor`.
    best: u32,
    dominator: u32,
    /// A linked list of the vertices whose semidominator this is.
    bucket: u32,
    next_in_bucket: u32,
    /// The vertices that it dominates have the `size` places from `place` on.
    place: u32,
    size: u32,
}

const NONE: u32 = u32::MAX;

impl Dominators {
    pub fn compute(&mut self, graph: &impl Graph, flow: &ControlFlow) {
        self.walk(graph);
        for vertex in (0..self.vertices.len() as u32).rev() {
            self.empty_bucket(vertex);
            self.find_semidominator(vertex, flow);
        }
        for index in 1..self.vertices.len() {
            let Vertex { dominator, semidominator, .. } = self.vertices[index];
            if dominator != semidominator {
                self.vertices[index].dominator = self.vertices[dominator as usize].dominator;
            }
        }
        self.lay_out_tree();
    }

    /// Whether every path from the entry to `block` passes `dominator`. So it is true if there is no such path.
    #[inline]
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        let Some(inner) = self.vertex(block) else { return true };
        self.vertex(dominator).is_some_and(|outer| inner.place.wrapping_sub(outer.place) < outer.size)
    }

    /// `None` for the entry, and for a block that cannot be reached.
    pub fn immediate(&self, block: Block) -> Option<Block> {
        self.vertex(block).filter(|_| block.0 != 0).map(|vertex| self.vertices[vertex.dominator as usize].block)
    }

    #[inline]
    fn vertex(&self, block: Block) -> Option<&Vertex> {
        self.vertices.get(self.numbers[block.index()] as usize)
    }

    fn walk(&mut self, graph: &impl Graph) {
        self.numbers.clear();
        self.numbers.resize(graph.block_count(), NONE);
        self.vertices.clear();
        self.pending.push((Block(0), 0));
        while let Some((block, parent)) = self.pending.pop() {
            if self.numbers[block.index()] != NONE {
                continue;
            }
            let number = self.vertices.len() as u32;
            self.numbers[block.index()] = number;
            self.vertices.push(Vertex {
                block,
                ancestor: parent,
                semidominator: number,
                best: number,
                dominator: 0,
                bucket: NONE,
                next_in_bucket: NONE,
                place: 0,
                size: 1,
            });
            graph.successors(block).for_each(|successor| self.pending.push((successor, number)));
        }
    }

    fn find_semidominator(&mut self, vertex: u32, flow: &ControlFlow) {
        let Vertex { block, ancestor: mut least, .. } = self.vertices[vertex as usize];
        for predecessor in flow.predecessors(block) {
            let number = self.numbers[predecessor.index()];
            if number <= vertex {
                least = least.min(number);
            } else if number != NONE {
                let best = self.evaluate(number, vertex);
                least = least.min(self.semidominator(best));
            }
        }
        let next = std::mem::replace(&mut self.vertices[least as usize].bucket, vertex);
        let vertex = &mut self.vertices[vertex as usize];
        (vertex.semidominator, vertex.next_in_bucket) = (least, next);
    }

    /// Gives each vertex in the bucket its dominator, or a vertex that has the same one.
    fn empty_bucket(&mut self, owner: u32) {
        let mut member = self.vertices[owner as usize].bucket;
        while member != NONE {
            let best = self.evaluate(member, owner);
            self.vertices[member as usize].dominator = if self.semidominator(best) < owner { best } else { owner };
            member = self.vertices[member as usize].next_in_bucket;
        }
    }

    #[inline]
    fn semidominator(&self, vertex: u32) -> u32 {
        self.vertices[vertex as usize].semidominator
    }

    /// The vertex with the least semidominator among `start` and its ancestors that come after `floor`.
    #[inline]
    fn evaluate(&mut self, start: u32, floor: u32) -> u32 {
        let mut top = start;
        while self.vertices[top as usize].ancestor > floor {
            self.path.push(top);
            top = self.vertices[top as usize].ancestor;
        }
        let Vertex { ancestor: root, mut best, .. } = self.vertices[top as usize];
        while let Some(below) = self.path.pop() {
            let own = self.vertices[below as usize].best;
            best = if self.semidominator(own) <= self.semidominator(best) { own } else { best };
            let vertex = &mut self.vertices[below as usize];
            (vertex.ancestor, vertex.best) = (root, best);
        }
        best
    }

    /// A dominator has a lower number than all that it dominates, so two sweeps do for a walk of the tree.
    fn lay_out_tree(&mut self) {
        for index in (1..self.vertices.len()).rev() {
            let Vertex { dominator, size, .. } = self.vertices[index];
            self.vertices[index].place = self.vertices[dominator as usize].size;
            self.vertices[dominator as usize].size += size;
        }
        for index in 1..self.vertices.len() {
            self.vertices[index].place += self.vertices[self.vertices[index].dominator as usize].place;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Function, Instruction, Opcode, Type, Value};

    fn reaches(function: &Function, target: Block, avoiding: Block) -> bool {
        let (mut seen, mut pending) = (vec![avoiding], vec![Block(0)]);
        while let Some(block) = pending.pop() {
            if !seen.contains(&block) {
                seen.push(block);
                pending.extend(function.successors(block));
            }
        }
        seen[1..].contains(&target)
    }

    #[test]
    fn agrees_with_the_definition_on_random_graphs() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut flow, mut dominators) = (ControlFlow::default(), Dominators::default());
        for _ in 0..2000 {
            let (mut function, count) = (Function::default(), random.u32(2..14));
            for origin in 0..count {
                let targets: Vec<Value> = (0..random.u32(1..4)).map(|_| Block(random.u32(1..count)).into()).collect();
                let branch = function.push(Instruction::new(Opcode::IndirectBr, Type::VOID, origin), &targets);
                function.close_block(branch);
            }
            flow.compute(&function);
            dominators.compute(&function, &flow);
            for (outer, inner) in function.block_ids().flat_map(|a| function.block_ids().map(move |b| (a, b))) {
                assert_eq!(dominators.dominates(outer, inner), !reaches(&function, inner, outer), "{function:?}");
            }
            for block in function.block_ids() {
                assert!(dominators.immediate(block).is_none_or(|it| it != block && dominators.dominates(it, block)));
            }
        }
    }
}
