//! Blocks and edges. Phis become block parameters, and their incoming values the arguments of edges.

use lowr_ir::{
    AttributeKind, Block, ControlFlow, Instruction, InstructionId, Opcode, Result, Span, Type, Value, ensure,
};

use super::{Select, Selector, odds};
use crate::Goal;
use crate::machine::{self, BlockData, Edge};

/// How deeply `and` and `or` in a condition are turned into branches.
const MAX_CONDITION_DEPTH: u32 = 4;

/// A phi's value on the edge from one predecessor.
#[derive(Clone, Copy)]
struct Argument {
    phi: InstructionId,
    value: Value,
    /// How many registers it takes.
    count: u32,
}

/// The phis' values, by the block that they come from and then by phi.
#[derive(Default)]
pub(super) struct Arguments {
    unsorted: Vec<(Block, Argument)>,
    sorted: Vec<Argument>,
    /// By block.
    spans: Vec<Span>,
}

impl Arguments {
    #[inline]
    fn add(&mut self, from: Block, argument: Argument) {
        self.spans[from.index()].len += 1;
        self.unsorted.push((from, argument));
    }

    /// A phi names a block once for each edge from it, and only the first is kept.
    fn sort(&mut self) {
        let Some(&(_, filler)) = self.unsorted.first() else { return };
        self.sorted.resize(Span::lay_out(self.spans.iter_mut()), filler);
        for &(from, argument) in &self.unsorted {
            let span = &mut self.spans[from.index()];
            if span.of(&self.sorted).last().is_none_or(|last| last.phi != argument.phi) {
                self.sorted[span.grow()] = argument;
            }
        }
    }
}

impl<T: Select> Selector<'_, T> {
    /// Makes the parameters, and sorts the phis' values by edge so that no edge has to search a phi.
    pub(super) fn prepare_edges(&mut self, flow: &ControlFlow) -> Result<()> {
        let function = self.view.function;
        self.scratch.pieces.clear();
        self.scratch.pieces.resize(function.blocks.len(), Span::default());
        let mut incoming = std::mem::take(&mut self.scratch.incoming);
        incoming.unsorted.clear();
        incoming.spans.clear();
        incoming.spans.resize(function.blocks.len(), Span::default());
        for block in function.block_ids().filter(|&block| flow.rank(block).is_some()) {
            let start = self.machine.lists.len();
            for phi in function.phis(block) {
                if self.use_count(phi) == 0 {
                    continue;
                }
                let count =
                    self.parts(function[phi].ty).map_err(|error| error.in_instruction(function[phi].origin))?.len();
                let first = self.result(phi);
                self.machine.lists.extend((0..count).map(|part| first.nth(part)));
                for &[value, from] in function.operands_of(&function[phi]).as_chunks().0 {
                    incoming.add(block_of(from), Argument { phi, value, count: count as u32 });
                }
            }
            self.machine.blocks[block.index()].parameters = Span::since(start, &self.machine.lists);
        }
        incoming.sort();
        self.scratch.incoming = incoming;
        for block in self.program.taken_blocks(function) {
            ensure!(block.index() < function.blocks.len(), "a blockaddress names a block that the function lacks");
            self.machine.blocks[block.index()].address_of = Some(block);
        }
        Ok(())
    }

    /// Finds the cold blocks, and the control flow that the global allocator cannot follow.
    pub(super) fn survey_blocks(&mut self, flow: &ControlFlow) {
        let (view, mut indirect_count) = (self.view, 0);
        for &block in flow.reverse_postorder() {
            let last = view.function.terminator(block).opcode;
            indirect_count += u32::from(last == Opcode::IndirectBr);
            let data = &mut self.machine.blocks[block.index()];
            data.is_cold = matches!(last, Opcode::Unreachable | Opcode::Resume);
            let instructions = view.function.blocks[block.index()].of(&view.function.instructions);
            for call in instructions.iter().filter(|it| it.opcode.is_call()) {
                for attributes in view.call_attributes(view.call(call)) {
                    data.is_cold |= attributes.has(AttributeKind::Cold);
                    data.stays_apart |= attributes.has(AttributeKind::NoMerge);
                    self.machine.has_wild_edges |= attributes.has(AttributeKind::ReturnsTwice);
                }
            }
        }
        self.machine.has_wild_edges |= indirect_count > 1;
    }

    pub(super) fn terminator(&mut self, id: InstructionId, instruction: &Instruction) -> Result<()> {
        match (instruction.opcode, self.view.operands(instruction)) {
            (Opcode::Ret, _) | (Opcode::Br, [_]) if self.try_tail_call(instruction)? => {}
            (Opcode::Unreachable, _) => {
                T::unreachable(self);
                self.emit(machine::Instruction::new(machine::Opcode::UNREACHABLE), &[]);
            }
            (Opcode::Invoke, _) => self.invoke(id, instruction)?,
            (Opcode::Resume, &[exception]) => self.resume(exception)?,
            (Opcode::Br, [target]) => self.jump(block_of(*target)),
            (Opcode::Br, [_, target, other]) if target == other => self.jump(block_of(*target)),
            (Opcode::Br, &[condition, if_true, if_false]) => {
                let stated =
                    self.weights.of(instruction.origin, 2).map(|weights| weights[0] / (weights[0] + weights[1]));
                self.has_stated_odds = stated.is_some();
                self.branch(condition, [block_of(if_true), block_of(if_false)], stated, 0);
            }
            (opcode, operands) => {
                let mut targets = Vec::from_iter(operands.iter().filter_map(|operand| operand.as_block()));
                if opcode == Opcode::IndirectBr {
                    self.machine.blocks[self.block.index()].is_indirect = true;
                    targets.sort_unstable();
                    targets.dedup();
                }
                targets.into_iter().for_each(|target| self.add_edge(target, 1.0));
                return T::instruction(self, id, instruction);
            }
        }
        Ok(())
    }

    /// A condition that is the `and` or the `or` of two comparisons becomes two branches, which need no `i1` values.
    fn branch(&mut self, condition: Value, [if_true, if_false]: [Block; 2], stated: Option<f32>, depth: u32) {
        if self.goal != Goal::Quick
            && depth < MAX_CONDITION_DEPTH
            && let Some((needs_both, first, second)) = self.foldable(condition).and_then(|it| self.logic_of(it))
        {
            let share = stated.map(|chance| if needs_both { chance.sqrt() } else { 1.0 - (1.0 - chance).sqrt() });
            let rest = self.extra_block(|s| s.branch(second, [if_true, if_false], share, depth + 1));
            return self.branch(first, if needs_both { [rest, if_false] } else { [if_true, rest] }, share, depth + 1);
        }
        let chance =
            if self.goal == Goal::Quick { 0.5 } else { stated.unwrap_or_else(|| odds::guess(self.view, condition)) };
        self.add_edge(if_true, chance.max(f32::EPSILON));
        self.add_edge(if_false, (1.0 - chance).max(f32::EPSILON));
        T::branch(self, condition);
    }

    /// Whether it is an `and`, and its operands. A `select` with a constant arm is one too.
    pub fn logic_of(&self, instruction: &Instruction) -> Option<(bool, Value, Value)> {
        match (instruction.opcode, self.view.operands(instruction)) {
            _ if instruction.ty != Type::I1 => None,
            (Opcode::And, &[first, second]) | (Opcode::Select, &[first, second, Value::FALSE]) => {
                Some((true, first, second))
            }
            (Opcode::Or, &[first, second]) | (Opcode::Select, &[first, Value::TRUE, second]) => {
                Some((false, first, second))
            }
            _ => None,
        }
    }

    pub(super) fn jump(&mut self, target: Block) {
        self.add_edge(target, 1.0);
        self.emit(machine::Instruction::new(machine::Opcode::JUMP), &[]);
    }

    pub(super) fn has_parameters(&self, block: Block) -> bool {
        self.machine.blocks[block.index()].parameters.len > 0
    }

    /// Adds an edge to the open block, with the code for any constants that it passes.
    pub(crate) fn add_edge(&mut self, target: Block, weight: f32) {
        let start = self.machine.lists.len();
        if self.has_parameters(target) {
            let phis = self.view.function.range(target);
            let all = self.scratch.incoming.spans[self.block.index()];
            let before =
                |phi| all.start as usize + all.of(&self.scratch.incoming.sorted).partition_point(|it| it.phi.0 < phi);
            for index in before(phis.start)..before(phis.end) {
                let Argument { value, count, .. } = self.scratch.incoming.sorted[index];
                let (first, count) = (self.register(value), count as usize);
                self.machine.lists.extend((0..count).map(|part| first.nth(part)));
            }
        }
        self.machine.edges.push(Edge {
            target,
            arguments: Span::since(start, &self.machine.lists),
            probability: weight,
        });
    }

    /// Selects a block that the IR does not have. It takes whatever has been added to the open block.
    pub(super) fn extra_block(&mut self, fill: impl FnOnce(&mut Self)) -> Block {
        fill(self);
        self.machine.blocks.push(BlockData::default());
        let block = Block(self.machine.blocks.len() as u32 - 1);
        self.close_block(block);
        block
    }

    pub(super) fn close_block(&mut self, block: Block) {
        let machine = &mut *self.machine;
        let data = &mut machine.blocks[block.index()];
        (data.instructions, data.edges) =
            (Span::since(self.open.0, &machine.instructions), Span::since(self.open.1, &machine.edges));
        data.has_stated_odds = self.has_stated_odds;
        machine.postorder.push(block);
        self.open = (machine.instructions.len(), machine.edges.len());
    }

    /// Keeps the IR's order. An unreachable block is left out, unless its address has to exist.
    pub(super) fn lay_out_blocks(&mut self) {
        let machine = &mut *self.machine;
        for (block, pieces) in self.view.function.block_ids().zip(&self.scratch.pieces) {
            machine.layout.extend(pieces.of(&machine.postorder).iter().rev());
            if pieces.len == 0 && machine.blocks[block.index()].address_of.is_some() {
                machine.layout.push(block);
            }
        }
    }
}

/// Of an operand that the verifier has found to be a block.
pub(super) fn block_of(operand: Value) -> Block {
    operand.as_block().expect("a branch's target is a block")
}
