//! Writes out an edited body: numbers the placed instructions in order, and applies the replacements.

use super::Edit;
use crate::{Block, ConstantKind, Instruction, InstructionId, Opcode, Result, Span, Value, ensure};

/// An instruction's number in the new body, before it is known to have one.
const DROPPED: u32 = u32::MAX;
const WANTED: u32 = u32::MAX - 1;

#[derive(Default)]
pub(super) struct Buffers {
    numbers: Vec<u32>,
    pending: Vec<InstructionId>,
    kept: Vec<InstructionId>,
    instructions: Vec<Instruction>,
    operands: Vec<Value>,
}

impl Edit<'_> {
    /// Every block must have been filled. New instructions that turned out to be of no use are dropped.
    pub fn finish(mut self) -> Result<()> {
        self.close_run();
        let mut buffers = std::mem::take(&mut self.state.compaction);
        self.mark_wanted(&mut buffers);
        self.number(&mut buffers);
        let outcome = self.copy(&mut buffers);
        self.update_notes(&buffers.numbers);
        std::mem::swap(&mut self.function.instructions, &mut buffers.instructions);
        std::mem::swap(&mut self.function.operands, &mut buffers.operands);
        self.redirect_phis();
        self.state.compaction = buffers;
        outcome
    }

    fn mark_wanted(&mut self, Buffers { numbers, pending, .. }: &mut Buffers) {
        numbers.clear();
        numbers.resize(self.function.instructions.len(), DROPPED);
        pending.extend(self.state.order.iter().chain(&self.state.prologue));
        pending.retain(|&id| id < self.first_new || !is_removable(&self.function[id]));
        pending.iter().for_each(|id| numbers[id.index()] = WANTED);
        while let Some(user) = pending.pop() {
            for index in self.function[user].operands.range() {
                let operand = self.resolve(self.function.operands[index]);
                self.function.operands[index] = operand;
                if let Some(id) = operand.as_local().filter(|id| numbers[id.index()] == DROPPED) {
                    numbers[id.index()] = WANTED;
                    pending.push(id);
                }
            }
        }
    }

    fn number(&mut self, Buffers { numbers, kept, .. }: &mut Buffers) {
        let (order, blocks) = (&self.state.order, &mut self.function.blocks);
        let mut keep = |ids: &[InstructionId]| {
            let start = kept.len();
            for &id in ids {
                if numbers[id.index()] == WANTED {
                    numbers[id.index()] = kept.len() as u32;
                    kept.push(id);
                }
            }
            Span::since(start, kept)
        };
        keep(&order[..self.state.runs[0].start as usize]);
        let prologue = keep(&self.state.prologue);
        blocks.clear();
        blocks.extend(self.state.runs.iter().map(|run| keep(run.of(order))));
        blocks[0] = Span { start: prologue.start, len: prologue.len + blocks[0].len };
    }

    fn copy(&self, Buffers { numbers, kept, instructions, operands, .. }: &mut Buffers) -> Result<()> {
        instructions.clear();
        operands.clear();
        let mut highest = 0;
        for id in kept.drain(..) {
            let mut instruction = self.function[id];
            let renumbered = self.function.operands_of(&instruction).iter().map(|&operand| {
                let Some(id) = operand.as_local() else { return operand };
                highest = highest.max(numbers[id.index()]);
                InstructionId(numbers[id.index()]).into()
            });
            instruction.operands = Span::extend(operands, renumbered);
            instructions.push(instruction);
        }
        ensure!(highest < WANTED, "internal error: a pass left a use of an instruction that it removed");
        Ok(())
    }

    fn redirect_phis(&mut self) {
        if self.state.runs.len() == self.state.exits.len() {
            return;
        }
        for block in (0..self.state.exits.len() as u32).map(Block) {
            let instructions = self.function.blocks[block.index()].of(&self.function.instructions);
            for phi in instructions.iter().take_while(|instruction| instruction.opcode == Opcode::Phi) {
                for operand in &mut self.function.operands[phi.operands.range()] {
                    if let Some(exit) = operand.as_block().map(|from| self.state.exits[from.index()]) {
                        *operand = exit.detour.filter(|detour| detour.0 == block).map_or(exit.block, |it| it.1).into();
                    }
                }
            }
        }
    }

    /// Debug information about a value that is gone gets `poison` instead.
    fn update_notes(&mut self, numbers: &[u32]) {
        let mut notes = std::mem::take(&mut self.function.notes);
        for value in notes.values_mut() {
            *value = self.resolve(*value);
            if let Some(id) = value.as_local() {
                *value = match numbers[id.index()] {
                    WANTED | DROPPED => self.function.constants.push(self.function[id].ty, ConstantKind::Poison),
                    number => InstructionId(number).into(),
                };
            }
        }
        self.function.notes = notes;
    }
}

fn is_removable(instruction: &Instruction) -> bool {
    use Opcode::*;
    let opcode = instruction.opcode;
    opcode.is_binary()
        || opcode.is_cast()
        || opcode == Load && instruction.is_plain_access()
        || matches!(opcode, FNeg | GetElementPtr | ICmp | FCmp | Phi | Select | Freeze)
        || matches!(opcode, ExtractElement | InsertElement | ShuffleVector | ExtractValue | InsertValue)
}
