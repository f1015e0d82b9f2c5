//! Blocks, and the masks that take lanes from one to the next as the [route](crate::flow::route) says.

use lowr_ir::{IntPredicate, Opcode, Result};
use smallvec::{SmallVec, smallvec};

use super::build::dwords_of;
use super::{Dword, Dwords, Selector, ZERO};
use crate::attributes::Convention;
use crate::flow::graph::{Kind, Test};
use crate::flow::route::{Hop, Step, Waiting};
use crate::instructions::Op;
use crate::machine::{Block, Exit, Instruction, Operand, Role, Units};
use crate::registers::{Bank, EXEC};

pub const ACTIVE: [Dword; 2] = [Dword::Fixed(EXEC.first as u8), Dword::Fixed(EXEC.first as u8 + 1)];

fn label(hop: Hop) -> u32 {
    2 * hop.node + u32::from(!hop.is_to_gate)
}

fn inside(node: u32) -> u32 {
    label(Hop { node, is_to_gate: false })
}

impl Selector<'_> {
    pub(super) fn open_function(&mut self) {
        let count = self.flow.graph.nodes.len();
        self.buffers.labels.clear();
        self.buffers.labels.resize(2 * count, 0);
        self.buffers.masks.clear();
        self.buffers.masks.resize(count, None);
        self.open(inside(0));
    }

    fn open(&mut self, label: u32) {
        self.buffers.labels[label as usize] = self.machine.blocks.len() as u32;
        self.machine.blocks.push(Block { depth: self.flow.graph.depth(self.node), ..Block::default() });
        if !self.buffers.known.is_empty() {
            self.buffers.known.clear();
        }
    }

    fn close(&mut self, exit: Exit, lanes_to: SmallVec<[u32; 2]>) {
        let last = self.machine.blocks.len() - 1;
        (self.machine.blocks[last].exit, self.machine.blocks[last].lanes_to) = (exit, lanes_to);
    }

    pub(super) fn resolve_labels(&mut self) {
        for block in &mut self.machine.blocks {
            block
                .exit
                .targets_mut()
                .iter_mut()
                .chain(&mut block.lanes_to)
                .for_each(|it| *it = self.buffers.labels[*it as usize]);
        }
    }

    pub(super) fn select_node(&mut self, number: u32) -> Result<()> {
        self.node = number;
        let (node, step) = (&self.flow.graph.nodes[number as usize], &self.flow.route.steps[number as usize]);
        let Some(waiting) = &step.inside else { return Ok(()) };
        if let Some(at_gate) = &step.at_gate {
            self.gate(step, at_gate);
        }
        if number > 0 {
            self.open(inside(number));
        }
        if let Kind::Block(block) = node.kind {
            for id in self.view.function.ids(block) {
                self.select(id).map_err(|error| error.in_instruction(self.view.function[id].origin))?;
            }
        }
        match node.kind {
            Kind::Exit => self.leave(),
            Kind::Block(from) | Kind::Case(from) => {
                node.edges.iter().filter_map(|it| it.block).for_each(|to| self.feed_phis(from, to))
            }
            Kind::BeforeLoop | Kind::AfterLoop => {}
        }
        let exit = self.depart(step, waiting);
        self.close(exit, node.edges.iter().map(|edge| inside(edge.to)).collect());
        self.failure.take().map_or(Ok(()), Err)
    }

    fn mask(&mut self, node: u32) -> Units {
        let mask =
            self.buffers.masks[node as usize].unwrap_or_else(|| self.new_register(Bank::Scalar, 2, Role::Variable));
        *self.buffers.masks[node as usize].insert(mask)
    }

    /// Nobody needs the mask of a kernel's exit, where the wave just ends.
    fn has_mask(&self, node: u32) -> bool {
        self.profile.convention == Convention::Function || self.flow.graph.nodes[node as usize].kind != Kind::Exit
    }

    fn change_active(&mut self, op: Op, sources: &[Operand]) {
        self.emit(Instruction::of(op, &[&[EXEC.into()], sources].concat()).pinned());
    }

    fn gate(&mut self, step: &Step, waiting: &Waiting) {
        self.open(label(Hop { node: self.node, is_to_gate: true }));
        if self.has_mask(self.node) {
            let mask = self.mask(self.node);
            self.change_active(Op::s_mov_b64, &[mask.into()]);
        }
        let through = Hop { node: self.node, is_to_gate: false };
        self.clear_masks([through].into_iter().chain(step.bypass), |node| waiting.contains(node));
        let exit = step.bypass.map_or(Exit::Jump([label(through)]), |it| Exit::OnLanes([label(through), label(it)]));
        self.close(exit, SmallVec::new());
    }

    /// Empties those that the wave may find in use where it goes, because it may also come there another way.
    fn clear_masks(&mut self, hops: impl Iterator<Item = Hop>, is_in_use: impl Fn(u32) -> bool) {
        let mut unused =
            Vec::from_iter(hops.flat_map(|hop| self.flow.route.waiting_at(hop)).filter(|&it| !is_in_use(it)));
        unused.sort_unstable();
        unused.dedup();
        for node in unused {
            let mask = self.mask(node);
            self.assign(&dwords_of(mask), &[ZERO; 2]);
        }
    }

    fn add_to_mask(&mut self, node: u32, lanes: &[Dword], is_in_use: bool) {
        let mask = dwords_of(self.mask(node));
        let all = if is_in_use {
            dwords_of(self.place_anew(Instruction::new(Op::s_or_b64), &[&mask, lanes], &[]))
        } else {
            lanes.into()
        };
        self.assign(&mask, &all);
    }

    /// The lanes that take the node's first edge.
    fn condition(&mut self) -> Dwords {
        match self.flow.graph.nodes[self.node as usize].test {
            Test::All => ACTIVE[..].into(),
            Test::Condition(condition) => self.value(condition),
            Test::Cases(value, cases) => {
                let (ty, value) = (self.view.type_of(value), self.value(value));
                let value = self.extended(&value, ty, false);
                cases.of(&self.flow.graph.cases).iter().fold(smallvec![ZERO; 2], |any, &case| {
                    let case = self.value(case);
                    let is_equal = self.compare_integers(IntPredicate::Eq, &value, &case);
                    self.mask_logic(Opcode::Or, &any, &is_equal)
                })
            }
        }
    }

    fn depart(&mut self, step: &Step, waiting: &Waiting) -> Exit {
        let (edges, condition) = (&self.flow.graph.nodes[self.node as usize].edges, self.condition());
        let deferred = (0..edges.len()).filter(|&it| step.defers[it]);
        let is_written = |node| step.meeting == Some(node) || deferred.clone().any(|it| edges[it].to == node);
        self.clear_masks(step.hops.iter().copied(), |node| waiting.contains(node) || is_written(node));

        let mut before = Dwords::from(&ACTIVE[..]);
        if let Some(edge) = step.stays {
            let staying = if edge == 0 { condition.clone() } else { self.not(&condition) };
            if step.meeting.is_some() || step.defers.contains(&true) {
                before = self.wide(Op::s_and_saveexec_b64, &[&staying]);
            } else {
                let staying = self.registers(Bank::Scalar, &staying);
                self.change_active(Op::s_and_b64, &[EXEC.into(), staying]);
            }
        }
        for edge in deferred {
            let lanes = match (step.stays, edges.len(), edge) {
                (Some(_), ..) => self.wide(Op::s_andn2_b64, &[&before, &ACTIVE]),
                (_, 1, _) => before.clone(),
                (.., 0) => self.wide(Op::s_and_b64, &[&ACTIVE, &condition]),
                _ => self.wide(Op::s_andn2_b64, &[&ACTIVE, &condition]),
            };
            self.add_to_mask(edges[edge].to, &lanes, waiting.contains(edges[edge].to));
        }
        if let Some(meeting) = step.meeting {
            self.add_to_mask(meeting, &before, waiting.contains(meeting));
        }
        match *step.hops {
            [one, other] if step.stays.is_some() => Exit::OnLanes([label(one), label(other)]),
            [one, other] if label(one) != label(other) => {
                self.set_condition(&condition);
                self.latest().is_pinned = true;
                Exit::OnCondition([label(one), label(other)])
            }
            [one, ..] => Exit::Jump([label(one)]),
            [] => Exit::Stop,
        }
    }

    /// Runs `action` on a value in scalar registers. If lanes differ in it, that is once for each that they have.
    pub(super) fn with_uniform(
        &mut self,
        value: &[Dword],
        is_divergent: bool,
        action: impl FnOnce(&mut Self, &[Dword]) -> Dwords,
    ) -> Dwords {
        if !is_divergent || self.is_scalar(value) {
            return action(self, value);
        }
        let (all, start) = (self.copy(Bank::Scalar, &ACTIVE, Role::Value), self.buffers.labels.len() as u32);
        self.buffers.labels.extend([0; 2]);
        self.close(Exit::Jump([start]), smallvec![start]);
        self.open(start);
        let chosen = dwords_of(self.copy(Bank::Scalar, value, Role::Value));
        let same = chosen.chunks(2).zip(value.chunks(2)).fold(ACTIVE[..].into(), |same: Dwords, (chosen, own)| {
            let is_equal = self.compare_integers(IntPredicate::Eq, chosen, own);
            self.mask_logic(Opcode::And, &same, &is_equal)
        });
        let left = self.wide(Op::s_and_saveexec_b64, &[&same]);
        self.buffers.known.clear();
        let result = action(self, &chosen);
        let (result, left) = (self.in_each_lane(&result), self.registers(Bank::Scalar, &left));
        self.change_active(Op::s_xor_b64, &[EXEC.into(), left]);
        // Each lane is active for the action only once.
        self.close(Exit::OnLanes([start, start + 1]), smallvec![start + 1]);
        self.open(start + 1);
        self.change_active(Op::s_mov_b64, &[all.into()]);
        result
    }
}
