//! Puts the blocks in the order in which a wave visits them.
//!
//! Every edge leads forwards, and each loop is one run of nodes. A loop gets a node before its header, and one after
//! its last block: the edges back to the header go there, and it alone leads backwards. A loop with several entries
//! needs nothing more, as the others are only edges into the middle of the run.

use lowr_codegen::sets::leader;
use lowr_ir::{Block, Opcode, Result, Span, Value, View, bail, ensure};
use smallvec::{SmallVec, smallvec};

pub const NONE: u32 = u32::MAX;
/// Each edge is looked at once for each loop around it.
const MAX_LOOP_DEPTH: u32 = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Block(Block),
    /// A further test of the block's switch.
    Case(Block),
    BeforeLoop,
    AfterLoop,
    /// Where all lanes meet to leave the function.
    Exit,
}

/// Which lanes take a node's first edge.
#[derive(Clone, Copy)]
pub enum Test {
    All,
    Condition(Value),
    /// Those in which the value is one of a run of [`Graph::cases`].
    Cases(Value, Span),
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub to: u32,
    /// The block whose phis it feeds.
    pub block: Option<Block>,
}

#[derive(Clone)]
pub struct Node {
    pub kind: Kind,
    pub test: Test,
    pub edges: SmallVec<[Edge; 2]>,
    /// The innermost loop that it is in. The node before a loop is not in it, and the one after is.
    pub within: u32,
    pub predecessor_count: u32,
    /// The first node that all its lanes come to.
    pub meeting: u32,
}

#[derive(Clone, Copy)]
pub struct Loop {
    pub header: u32,
    pub after: u32,
    /// Known only until the nodes are sorted.
    before: u32,
    pub parent: u32,
    pub depth: u32,
    pub has_side_entry: bool,
}

impl Loop {
    #[inline]
    pub fn contains(&self, node: u32) -> bool {
        (self.header..=self.after).contains(&node)
    }
}

#[derive(Default)]
pub struct Graph {
    /// In their order. The last is the exit.
    pub nodes: Vec<Node>,
    /// Each after those within it.
    pub loops: Vec<Loop>,
    pub cases: Vec<Value>,
}

impl Graph {
    pub fn new(view: View) -> Result<Graph> {
        let mut graph = Graph::default();
        graph.add_nodes(view)?;
        let reached = graph.find_loops()?;
        graph.reroute(&reached);
        graph.sort(&reached);
        graph.find_meetings();
        Ok(graph)
    }

    /// A loop, and those around it.
    pub fn outwards(&self, innermost: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(innermost), |&it| Some(self.loops.get(it as usize)?.parent))
            .take_while(|&it| it != NONE)
    }

    pub fn depth(&self, node: u32) -> u32 {
        self.loops.get(self.nodes[node as usize].within as usize).map_or(0, |it| it.depth)
    }

    fn add(&mut self, kind: Kind, edges: SmallVec<[Edge; 2]>, within: u32) -> u32 {
        self.nodes.push(Node { kind, test: Test::All, edges, within, predecessor_count: 0, meeting: NONE });
        self.nodes.len() as u32 - 1
    }

    /// Until they are sorted, the blocks' nodes have the blocks' numbers, and the exit follows.
    fn add_nodes(&mut self, view: View) -> Result<()> {
        let function = view.function;
        function.block_ids().for_each(|block| _ = self.add(Kind::Block(block), SmallVec::new(), NONE));
        let exit = Edge { to: self.add(Kind::Exit, SmallVec::new(), NONE), block: None };
        for block in function.block_ids() {
            let (last, node) = (function.terminator(block), &mut self.nodes[block.index()]);
            match (last.opcode, view.operands(last)) {
                (Opcode::Ret | Opcode::Unreachable, _) => node.edges = smallvec![exit],
                (Opcode::Br, &[condition, one, other]) if one != other => {
                    (node.test, node.edges) = (Test::Condition(condition), smallvec![edge_to(one), edge_to(other)]);
                }
                (Opcode::Br, &[.., target]) => node.edges = smallvec![edge_to(target)],
                (Opcode::Switch, operands) => self.add_tests(view, block, operands),
                (opcode, _) => bail!("'{}' is not supported on a GPU", opcode.name()),
            }
        }
        Ok(())
    }

    /// One for each target.
    fn add_tests(&mut self, view: View, block: Block, operands: &[Value]) {
        let mut default = edge_to(operands[1]);
        let mut cases = Vec::from_iter(operands[2..].chunks(2).map(|case| (edge_to(case[1]), case[0])));
        cases.sort_by_key(|case| case.0.to);
        let first = &view.function.instructions[view.function.range(Block(default.to)).start as usize];
        if let (Opcode::Unreachable, Some(last)) = (first.opcode, cases.last()) {
            default = last.0;
        }
        let mut node = block.0;
        for group in cases.chunk_by(|one, next| one.0.to == next.0.to).filter(|group| group[0].0.to != default.to) {
            if let Some(otherwise) = self.nodes[node as usize].edges.len().checked_sub(1) {
                let next = self.add(Kind::Case(block), SmallVec::new(), NONE);
                self.nodes[std::mem::replace(&mut node, next) as usize].edges[otherwise] =
                    Edge { to: next, block: None };
            }
            let values = Span::extend(&mut self.cases, group.iter().map(|case| case.1));
            let node = &mut self.nodes[node as usize];
            (node.test, node.edges) = (Test::Cases(operands[0], values), smallvec![group[0].0, default]);
        }
        if self.nodes[node as usize].edges.is_empty() {
            self.nodes[node as usize].edges.push(default);
        }
    }

    /// Havlak's method. Returns the nodes that can be reached.
    fn find_loops(&mut self) -> Result<Vec<u32>> {
        // By node: its number in a walk in depth, and the last of those below it.
        let (mut spans, mut reached) = (vec![(NONE, NONE); self.nodes.len()], vec![0]);
        let (mut path, mut sources) = (vec![(0, 0)], vec![SmallVec::<[u32; 2]>::new(); self.nodes.len()]);
        spans[0].0 = 0;
        while let Some((node, next)) = path.pop() {
            let Some(&Edge { to, .. }) = self.nodes[node as usize].edges.get(next) else {
                spans[node as usize].1 = reached.len() as u32 - 1;
                continue;
            };
            path.push((node, next + 1));
            sources[to as usize].push(node);
            if spans[to as usize].0 == NONE {
                spans[to as usize].0 = reached.len() as u32;
                reached.push(to);
                path.push((to, 0));
            }
        }
        // By loop: how deep the nest is that it is the outermost of.
        let (mut leaders, mut heights) = (Vec::from_iter(0..self.nodes.len() as u32), Vec::new());
        for &header in reached.iter().rev() {
            let (first, last) = spans[header as usize];
            let is_below = |node: u32| (first..=last).contains(&spans[node as usize].0);
            let mut pending = Vec::from_iter(sources[header as usize].iter().copied().filter(|&it| is_below(it)));
            if pending.is_empty() {
                continue;
            }
            let (new, mut height) = (self.loops.len() as u32, 1);
            self.loops.push(Loop { header, after: NONE, before: NONE, parent: NONE, depth: 0, has_side_entry: false });
            self.nodes[header as usize].within = new;
            while let Some(source) = pending.pop() {
                let member = leader(&mut leaders, source);
                if !is_below(member) {
                    sources[header as usize].push(member);
                } else if member != header {
                    leaders[member as usize] = header;
                    match &mut self.nodes[member as usize].within {
                        within @ &mut NONE => *within = new,
                        &mut inner => {
                            (self.loops[inner as usize].parent, height) = (new, height.max(heights[inner as usize] + 1))
                        }
                    }
                    pending.extend(std::mem::take(&mut sources[member as usize]));
                }
            }
            ensure!(height <= MAX_LOOP_DEPTH, "on a GPU, loops may nest at most {MAX_LOOP_DEPTH} deep");
            heights.push(height);
        }
        for index in (0..self.loops.len()).rev() {
            self.loops[index].depth = self.loops.get(self.loops[index].parent as usize).map_or(0, |it| it.depth) + 1;
        }
        Ok(reached)
    }

    fn is_in(&self, node: u32, a_loop: u32) -> bool {
        self.outwards(self.nodes[node as usize].within).take_while(|&it| it <= a_loop).any(|it| it == a_loop)
    }

    /// Adds the nodes before and after each loop, and leads the header's edges there.
    fn reroute(&mut self, reached: &[u32]) {
        for index in 0..self.loops.len() {
            let Loop { header, parent, .. } = self.loops[index];
            self.loops[index].after =
                self.add(Kind::AfterLoop, smallvec![Edge { to: header, block: None }], index as u32);
            self.loops[index].before = self.add(Kind::BeforeLoop, smallvec![Edge { to: header, block: None }], parent);
        }
        for &node in reached {
            for index in 0..self.nodes[node as usize].edges.len() {
                let to = self.nodes[node as usize].edges[index].to;
                let within = self.nodes[to as usize].within;
                if let Some(&Loop { before, after, .. }) = self.loops.get(within as usize).filter(|it| it.header == to)
                {
                    self.nodes[node as usize].edges[index].to = if self.is_in(node, within) { after } else { before };
                }
            }
        }
    }

    /// The loops that an edge enters other than by their headers, from the innermost.
    fn entered(&self, from: u32, to: u32) -> impl Iterator<Item = u32> {
        self.outwards(self.nodes[to as usize].within).take_while(move |&it| !self.is_in(from, it))
    }

    /// The node that cannot be placed before an edge's source is.
    fn dependent(&self, from: u32, to: u32) -> u32 {
        let outermost = self.entered(from, to).last().filter(|_| self.nodes[from as usize].kind != Kind::BeforeLoop);
        outermost.map_or(to, |it| self.loops[it as usize].before)
    }

    /// Always takes the node that became ready last, which keeps each arm of a branch together.
    fn sort(&mut self, reached: &[u32]) {
        let (mut awaited, mut order) = (vec![0u32; self.nodes.len()], Vec::new());
        for &node in reached {
            for edge in self.nodes[node as usize].edges.clone() {
                awaited[self.dependent(node, edge.to) as usize] += 1;
                self.nodes[edge.to as usize].predecessor_count += 1;
                Vec::from_iter(self.entered(node, edge.to))
                    .into_iter()
                    .for_each(|it| self.loops[it as usize].has_side_entry = true);
            }
        }
        // By loop, and last for the function itself.
        let (mut ready, mut level) = (vec![Vec::new(); self.loops.len() + 1], self.loops.len());
        let level_of = |a_loop: u32| (a_loop as usize).min(self.loops.len());
        ready[level].push(0);
        while let Some(node) = ready[level].pop().or_else(|| Some(self.loops.get(level)?.after)) {
            let Node { kind, within, ref edges, .. } = self.nodes[node as usize];
            order.push(node);
            match kind {
                Kind::AfterLoop => level = level_of(self.loops[within as usize].parent),
                Kind::BeforeLoop => {
                    level = level_of(self.nodes[edges[0].to as usize].within);
                    ready[level].push(edges[0].to);
                }
                _ => {
                    for next in edges.iter().rev().map(|edge| self.dependent(node, edge.to)) {
                        let Node { kind, within, .. } = self.nodes[next as usize];
                        awaited[next as usize] -= 1;
                        if awaited[next as usize] == 0 && !matches!(kind, Kind::AfterLoop | Kind::Exit) {
                            ready[level_of(within)].push(next);
                        }
                    }
                }
            }
        }
        order.extend(self.nodes.iter().position(|node| node.kind == Kind::Exit).map(|exit| exit as u32));
        self.renumber(&order);
    }

    fn renumber(&mut self, order: &[u32]) {
        let mut numbers = vec![NONE; self.nodes.len()];
        (0..).zip(order).for_each(|(number, &node)| numbers[node as usize] = number);
        self.nodes = order.iter().map(|&node| self.nodes[node as usize].clone()).collect();
        self.nodes.iter_mut().flat_map(|node| &mut node.edges).for_each(|edge| edge.to = numbers[edge.to as usize]);
        for a_loop in &mut self.loops {
            (a_loop.header, a_loop.after) = (numbers[a_loop.header as usize], numbers[a_loop.after as usize]);
        }
    }

    /// These are post-dominators, if the node after a loop is taken to lead to all the loop's exits.
    fn find_meetings(&mut self) {
        let exit = self.nodes.len() as u32 - 1;
        for node in (0..exit).rev() {
            let Node { kind, within, .. } = self.nodes[node as usize];
            let first = if kind == Kind::AfterLoop { self.loops[within as usize].header } else { node };
            let edges = self.nodes[first as usize..=node as usize].iter().flat_map(|it| &it.edges);
            let meeting = edges.map(|edge| edge.to).filter(|&to| to > node).reduce(|mut one, mut other| {
                while one != other {
                    (one, other) = (self.nodes[one.min(other) as usize].meeting, one.max(other));
                }
                one
            });
            self.nodes[node as usize].meeting = meeting.unwrap_or(exit);
        }
    }
}

fn edge_to(target: Value) -> Edge {
    Edge { to: target.as_block().map_or(NONE, |block| block.0), block: target.as_block() }
}
