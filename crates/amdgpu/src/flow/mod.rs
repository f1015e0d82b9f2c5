//! Finds what may differ from lane to lane, and with it the wave's way through the function.
//!
//! Each depends on the other. A branch on a divergent value parts lanes; a phi where parted lanes meet is divergent,
//! and so is any value as it is seen from outside a loop that its lanes leave in different rounds. So both are worked
//! out in one sweep over the nodes, which is repeated until nothing changes.

pub mod graph;
pub mod route;

use lowr_codegen::assembly::constraints::{self, Constraint, Direction};
use lowr_ir::{AttributeKind, Instruction, InstructionId, Intrinsic, Opcode, Result, Value, View, ensure};

use self::graph::{Graph, Kind, NONE, Test};
use self::route::Route;
use crate::attributes::{Convention, address_space};
use crate::intrinsics::{self, Spread};

/// After so many, every phi and every loop is taken to be divergent, which ends the search.
const MAX_SWEEPS: u32 = 12;
/// Each node notes all those at which lanes wait.
const MAX_WAITING: usize = 1024;

#[derive(Clone, Copy)]
pub struct Fact {
    pub node: u32,
    pub is_divergent: bool,
    /// Whether it is used outside a ragged loop that it is made in.
    pub escapes: bool,
}

pub struct Flow {
    pub graph: Graph,
    pub route: Route,
    /// By instruction.
    pub facts: Vec<Fact>,
    /// By node: the innermost ragged loop that it is in.
    ragged_loops: Vec<u32>,
    /// By node: whether lanes may come to it at once by different edges, or from different rounds.
    is_mixed: Vec<bool>,
}

impl Flow {
    pub fn new(view: View, convention: Convention) -> Result<Flow> {
        let (graph, function) = (Graph::new(view)?, view.function);
        let mut facts = vec![Fact { node: 0, is_divergent: false, escapes: false }; function.instructions.len()];
        for (number, node) in (0..).zip(&graph.nodes) {
            let Kind::Block(block) = node.kind else { continue };
            function.ids(block).for_each(|id| facts[id.index()].node = number);
        }
        let list = view.module.attribute_list(function.global);
        for id in function.arguments().filter(|_| convention != Convention::Kernel) {
            facts[id.index()].is_divergent =
                !view.module.attributes.parameter(list, id.index()).has(AttributeKind::InReg);
        }
        let (ragged_loops, is_mixed) = (vec![NONE; graph.nodes.len()], vec![false; graph.nodes.len()]);
        let mut flow = Flow { graph, route: Route::default(), facts, ragged_loops, is_mixed };
        for count in 0.. {
            if count == MAX_SWEEPS {
                flow.is_mixed.fill(true);
                flow.route.is_ragged.fill(true);
            }
            if !flow.sweep(view)? {
                break;
            }
        }
        Ok(flow)
    }

    /// Whether what one node has made may be, for some lanes of another, of an earlier round than the latest.
    #[inline]
    pub fn is_past(&self, made_in: u32, used_in: u32) -> bool {
        self.graph.loops.get(self.ragged_loops[made_in as usize] as usize).is_some_and(|it| !it.contains(used_in))
    }

    #[inline]
    pub fn is_divergent(&self, value: Value, used_in: u32) -> bool {
        value
            .as_local()
            .map(|id| self.facts[id.index()])
            .is_some_and(|it| it.is_divergent || self.is_past(it.node, used_in))
    }

    pub fn is_mixed(&self, node: u32) -> bool {
        self.is_mixed[node as usize]
    }

    /// Returns whether another is needed.
    fn sweep(&mut self, view: View) -> Result<bool> {
        self.route.restart(&self.graph);
        for (node, ragged) in self.graph.nodes.iter().zip(&mut self.ragged_loops) {
            *ragged = self.graph.outwards(node.within).find(|&it| self.route.is_ragged[it as usize]).unwrap_or(NONE);
        }
        let mut has_learnt = false;
        for number in 0..self.graph.nodes.len() as u32 {
            self.route.enter(number);
            let waiting = self.route.steps[number as usize].inside.as_ref().map_or(0, route::Waiting::count);
            ensure!(waiting <= MAX_WAITING, "on a GPU, lanes may wait in at most {MAX_WAITING} places at once");
            let node = &self.graph.nodes[number as usize];
            if self.route.steps[number as usize].at_gate.is_some() && node.predecessor_count > 1 {
                self.is_mixed[number as usize] = true;
            }
            let (kind, test) = (node.kind, node.test);
            if let Kind::Block(block) = kind {
                for id in view.function.ids(block) {
                    let is_divergent = self.diverges(view, id, number);
                    has_learnt |= is_divergent && !std::mem::replace(&mut self.facts[id.index()].is_divergent, true);
                }
            }
            let parts =
                matches!(test, Test::Condition(value) | Test::Cases(value, _) if self.sees_divergent(value, number));
            self.route.leave(&self.graph, number, parts);
            let is_marker = matches!(kind, Kind::BeforeLoop | Kind::AfterLoop);
            for edge in &self.graph.nodes[number as usize].edges {
                let mixes = self.is_past(number, edge.to) || is_marker && self.is_mixed[number as usize];
                has_learnt |= mixes && !std::mem::replace(&mut self.is_mixed[edge.to as usize], true);
            }
        }
        Ok(self.route.is_stale || has_learnt && !self.graph.loops.is_empty())
    }

    fn sees_divergent(&mut self, value: Value, node: u32) -> bool {
        let Some(id) = value.as_local() else { return false };
        let is_past = self.is_past(self.facts[id.index()].node, node);
        let fact = &mut self.facts[id.index()];
        fact.escapes |= is_past;
        fact.is_divergent || is_past
    }

    fn diverges(&mut self, view: View, id: InstructionId, node: u32) -> bool {
        let instruction = &view.function[id];
        let inherits = view.operands(instruction).iter().fold(false, |any, &it| self.sees_divergent(it, node) | any);
        match spread(view, instruction) {
            _ if instruction.opcode == Opcode::Phi => inherits || self.is_mixed[node as usize],
            Spread::Inherited => inherits,
            spread => spread == Spread::Divergent,
        }
    }
}

#[inline]
fn spread(view: View, instruction: &Instruction) -> Spread {
    match instruction.opcode {
        Opcode::AtomicRmw | Opcode::CmpXchg => Spread::Divergent,
        Opcode::Load => match view.type_of(view.operands(instruction)[0]).address_space() {
            address_space::FLAT | address_space::PRIVATE => Spread::Divergent,
            _ => Spread::Inherited,
        },
        Opcode::Call => match (view.intrinsic(view.operands(instruction)[0]), view.operands(instruction)[0]) {
            (Some(Intrinsic::Target(own)), _) => intrinsics::action(own).spread(),
            (Some(_), _) => Spread::Inherited,
            (None, callee) if lowr_codegen::assembly::of(view, callee).is_some_and(has_only_scalar_outputs) => {
                Spread::Uniform
            }
            (None, _) => Spread::Divergent,
        },
        _ => Spread::Inherited,
    }
}

fn has_only_scalar_outputs(assembly: &lowr_ir::InlineAsm) -> bool {
    let is_scalar =
        |it: &Constraint| it.codes.first().is_some_and(|code| matches!(code, [b's', ..] | [b'{', b's', ..]));
    let parsed = constraints::parse(&assembly.constraints);
    parsed.is_ok_and(|(all, _)| all.iter().filter(|it| it.direction == Direction::Output).all(is_scalar))
}
