//! How a wave gets from node to node when its lanes part ways.
//!
//! The wave always goes to the earliest node that has lanes for it. Lanes that are bound for a later one *wait*, in a
//! mask that belongs to that node. Such a node has a *gate*, which makes its mask the active lanes, and passes the node
//! over if there are none. Where no lanes wait, branches stay plain branches.
//!
//! Lanes that are sure to meet again are put in the meeting's mask as they part. They are then *expected* there, and
//! cost nothing more on their way, however often they part or go round a loop.

use smallvec::SmallVec;

use super::graph::{Graph, Kind, Node};

/// The nodes at which lanes may be waiting, in order, each with whether some surely are.
#[derive(Clone, Default, PartialEq)]
pub struct Waiting(SmallVec<[(u32, bool); 6]>);

impl Waiting {
    pub fn nodes(&self) -> impl Iterator<Item = u32> {
        self.0.iter().map(|it| it.0)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn contains(&self, node: u32) -> bool {
        self.0.binary_search_by_key(&node, |it| it.0).is_ok()
    }

    fn is_sure(&self, node: u32) -> bool {
        self.0.binary_search(&(node, true)).is_ok()
    }

    fn first(&self) -> u32 {
        self.0.first().map_or(u32::MAX, |it| it.0)
    }

    fn with(mut self, node: u32, is_sure: bool) -> Waiting {
        match self.0.binary_search_by_key(&node, |it| it.0) {
            Ok(index) => self.0[index].1 |= is_sure,
            Err(index) => self.0.insert(index, (node, is_sure)),
        }
        self
    }

    /// What holds if the wave may have come either way.
    fn meet(&self, other: &Waiting) -> Waiting {
        let mut all = SmallVec::<[_; 6]>::from_iter(self.nodes().chain(other.nodes()).map(|node| (node, false)));
        all.sort();
        all.dedup_by(|next, first| {
            let is_in_both = next.0 == first.0;
            first.1 |= is_in_both && self.is_sure(first.0) && other.is_sure(first.0);
            is_in_both
        });
        Waiting(all)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Hop {
    pub node: u32,
    pub is_to_gate: bool,
}

#[derive(Clone, Default)]
pub struct Step {
    /// As the wave comes to the gate, if there is one, and to the node itself.
    pub at_gate: Option<Waiting>,
    pub inside: Option<Waiting>,
    /// Where the gate leads if it may have no lanes.
    pub bypass: Option<Hop>,
    /// The node that the active lanes are now to be expected at.
    pub meeting: Option<u32>,
    /// For each edge: whether its lanes are added to its target's mask.
    pub defers: [bool; 2],
    /// Of a branch that parts lanes: the edge whose lanes stay active, if any do.
    pub stays: Option<usize>,
    /// For the edges in turn; or for the lanes that stay active, and for when there are none.
    pub hops: SmallVec<[Hop; 2]>,
    expected: Option<SmallVec<[u32; 4]>>,
}

#[derive(Default)]
pub struct Route {
    /// By node.
    pub steps: Vec<Step>,
    /// By loop: what its last node has brought back to its header.
    carried: Vec<Option<Waiting>>,
    /// By loop: whether its lanes may leave in different rounds.
    pub is_ragged: Vec<bool>,
    /// Whether something was learnt that an earlier node depends on.
    pub is_stale: bool,
}

impl Route {
    pub fn restart(&mut self, graph: &Graph) {
        self.steps.clear();
        self.steps.resize(graph.nodes.len(), Step::default());
        self.carried.resize(graph.loops.len(), None);
        self.is_ragged.resize(graph.loops.len(), false);
        (self.steps[0].inside, self.is_stale) = (Some(Waiting::default()), false);
    }

    pub fn waiting_at(&self, hop: Hop) -> impl Iterator<Item = u32> {
        let step = &self.steps[hop.node as usize];
        if hop.is_to_gate { &step.at_gate } else { &step.inside }.iter().flat_map(Waiting::nodes)
    }

    /// Takes the wave through a node's gate. All the nodes before it must have been left.
    pub fn enter(&mut self, node: u32) {
        let Some(mut rest) = self.steps[node as usize].at_gate.clone() else { return };
        let (_, is_sure) = rest.0.remove(0);
        self.arrive(Hop { node, is_to_gate: false }, &rest);
        if !is_sure && !rest.0.is_empty() {
            self.steps[node as usize].bypass = Some(self.go_to_first(&rest));
        }
    }

    /// `parts` says that the node's lanes may differ in the edge that they take.
    pub fn leave(&mut self, graph: &Graph, node: u32, parts: bool) {
        let (Node { kind, edges, meeting, within, .. }, step) =
            (&graph.nodes[node as usize], &mut self.steps[node as usize]);
        let Some(mut waiting) = step.inside.clone() else { return };
        let mut expected = step.expected.clone().unwrap_or_default();
        expected.retain(|it| *it != node);
        let entered = (*kind == Kind::BeforeLoop).then(|| graph.nodes[edges[0].to as usize].within as usize);
        let meeting = match entered {
            Some(index) => self.is_ragged[index].then(|| graph.nodes[graph.loops[index].after as usize].meeting),
            None => parts.then_some(*meeting),
        };
        if let Some(meeting) = meeting.filter(|it| !expected.contains(it)) {
            (step.meeting, waiting) = (Some(meeting), waiting.with(meeting, true));
            expected.push(meeting);
        }
        if *kind == Kind::AfterLoop {
            step.hops.push(Hop { node: edges[0].to, is_to_gate: false });
            return self.carry_back(*within as usize, &waiting, edges[0].to);
        }

        let first = edges.iter().map(|edge| edge.to).min().filter(|_| parts);
        let is_direct = |to: u32| to < waiting.first() && first.is_none_or(|first| first == to);
        let (mut defers, mut hops) = ([false; 2], SmallVec::new());
        (0..edges.len()).for_each(|it| defers[it] = !is_direct(edges[it].to) && !expected.contains(&edges[it].to));
        let stays = edges.iter().position(|edge| parts && is_direct(edge.to));
        let is_open = |it: &usize| Some(*it) != stays && parts;
        let parted = (0..edges.len()).filter(is_open).fold(waiting.clone(), |all, it| all.with(edges[it].to, false));
        if parts {
            hops.extend(stays.map(|it| self.arrive(Hop { node: edges[it].to, is_to_gate: false }, &parted)));
            hops.push(self.go_to_first(&parted));
        }
        for edge in edges {
            if !parts && is_direct(edge.to) {
                hops.push(self.arrive(Hop { node: edge.to, is_to_gate: false }, &waiting));
            } else if !parts {
                hops.push(self.go_to_first(&waiting.clone().with(edge.to, true)));
            }
            let next = first.unwrap_or(edge.to).min(waiting.first());
            for left in graph.outwards(*within).take_while(|&it| edge.to > graph.loops[it as usize].after) {
                let is_ragged = next <= graph.loops[left as usize].after;
                self.is_stale |= is_ragged && !std::mem::replace(&mut self.is_ragged[left as usize], true);
            }
            let known = self.steps[edge.to as usize].expected.get_or_insert_with(|| expected.clone());
            known.retain(|it| expected.contains(it) && entered.is_none_or(|index| !graph.loops[index].has_side_entry));
        }
        if let Some(carried) = entered.and_then(|index| self.carried[index].clone()) {
            self.arrive(hops[0], &carried);
        }
        let step = &mut self.steps[node as usize];
        (step.defers, step.stays, step.hops) = (defers, stays, hops);
    }

    fn carry_back(&mut self, a_loop: usize, waiting: &Waiting, header: u32) {
        let assumed = self.steps[header as usize].inside.clone().unwrap_or_default();
        let needed = assumed.meet(waiting);
        if needed != assumed {
            (self.carried[a_loop], self.is_stale) = (Some(needed), true);
        }
    }

    fn go_to_first(&mut self, waiting: &Waiting) -> Hop {
        self.arrive(Hop { node: waiting.first(), is_to_gate: true }, waiting)
    }

    fn arrive(&mut self, hop: Hop, waiting: &Waiting) -> Hop {
        let step = &mut self.steps[hop.node as usize];
        let known = if hop.is_to_gate { &mut step.at_gate } else { &mut step.inside };
        *known = Some(known.as_ref().map_or_else(|| waiting.clone(), |known| known.meet(waiting)));
        hop
    }
}
