//! Blocks and edges. Phis become block parameters, and their incoming values the arguments of edges.

use lowr_ir::{Block, ControlFlow, Instruction, InstructionId, Opcode, Result, Span, Value, ensure};

use super::{Select, Selector};
use crate::machine::{self, BlockData, Edge};

/// A phi's value on the edge from one predecessor.
#[derive(Clone, Copy)]
pub(super) struct Incoming {
    predecessor: Block,
    phi: InstructionId,
    value: Value,
}

impl<T: Select> Selector<'_, T> {
    /// Makes the parameters, and sorts the phis' values by edge so that no edge has to search a phi.
    pub(super) fn prepare_edges(&mut self, flow: &ControlFlow) -> Result<()> {
        let function = self.view.function;
        self.scratch.pieces.clear();
        self.scratch.pieces.resize(function.blocks.len(), Span::default());
        self.scratch.incoming.clear();
        for &block in flow.reverse_postorder() {
            let start = self.machine.lists.len();
            for phi in function.phis(block) {
                if self.use_count(phi) == 0 {
                    continue;
                }
                let count =
                    self.parts(function[phi].ty).map_err(|error| error.in_instruction(function[phi].origin))?.len();
                let first = self.result(phi);
                self.machine.lists.extend((0..count).map(|part| first.nth(part)));
                let pairs = function.operands_of(&function[phi]).chunks_exact(2);
                let incoming =
                    pairs.filter_map(|pair| Some(Incoming { predecessor: pair[1].as_block()?, phi, value: pair[0] }));
                self.scratch.incoming.extend(incoming);
            }
            self.machine.blocks[block.index()].parameters = Span::since(start, &self.machine.lists);
        }
        self.scratch.incoming.sort_unstable_by_key(|incoming| (incoming.predecessor, incoming.phi));
        self.scratch.incoming.dedup_by_key(|incoming| (incoming.predecessor, incoming.phi));
        for block in self.program.taken_blocks(function) {
            ensure!(block.index() < function.blocks.len(), "a blockaddress names a block that the function lacks");
            self.machine.blocks[block.index()].is_address_taken = true;
        }
        Ok(())
    }

    pub(super) fn terminator(&mut self, id: InstructionId, instruction: &Instruction) -> Result<()> {
        match (instruction.opcode, self.view.operands(instruction)) {
            (Opcode::Unreachable, _) => self.emit(machine::Instruction::new(machine::Opcode::UNREACHABLE), &[]),
            (Opcode::Br, [target]) => self.jump(block_of(*target)),
            (Opcode::Br, [_, target, other]) if target == other => self.jump(block_of(*target)),
            (_, operands) => {
                operands.iter().filter_map(|operand| operand.as_block()).for_each(|target| self.add_edge(target));
                return T::instruction(self, id, instruction);
            }
        }
        Ok(())
    }

    pub(super) fn jump(&mut self, target: Block) {
        self.add_edge(target);
        self.emit(machine::Instruction::new(machine::Opcode::JUMP), &[]);
    }

    pub(super) fn has_parameters(&self, block: Block) -> bool {
        self.machine.blocks[block.index()].parameters.len > 0
    }

    /// Adds an edge to the open block, with the code for any constants that it passes.
    pub(super) fn add_edge(&mut self, target: Block) {
        let start = self.machine.lists.len();
        if self.has_parameters(target) {
            let phis = self.view.function.range(target);
            let before =
                |phi| self.scratch.incoming.partition_point(|it| (it.predecessor, it.phi.0) < (self.block, phi));
            for index in before(phis.start)..before(phis.end) {
                let Incoming { phi, value, .. } = self.scratch.incoming[index];
                let first = self.register(value);
                let count = self.parts(self.view.function[phi].ty).map_or(0, |parts| parts.len());
                self.machine.lists.extend((0..count).map(|part| first.nth(part)));
            }
        }
        self.machine.edges.push(Edge { target, arguments: Span::since(start, &self.machine.lists) });
    }

    /// Selects a block that the IR does not have. Nothing may have been added to the open block yet.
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
        machine.postorder.push(block);
        self.open = (machine.instructions.len(), machine.edges.len());
    }

    /// Keeps the IR's order. An unreachable block is left out, unless its address has to exist.
    pub(super) fn lay_out_blocks(&mut self) {
        let machine = &mut *self.machine;
        for (block, pieces) in self.view.function.block_ids().zip(&self.scratch.pieces) {
            machine.layout.extend(pieces.of(&machine.postorder).iter().rev());
            if pieces.len == 0 && machine.blocks[block.index()].is_address_taken {
                machine.layout.push(block);
            }
        }
    }
}

/// Of an operand that the verifier has found to be a block.
pub(super) fn block_of(operand: Value) -> Block {
    operand.as_block().expect("a branch's target is a block")
}
