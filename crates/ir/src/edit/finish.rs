//! Writes out an edited body: numbers the placed instructions in order, and applies the replacements.

use std::hint::select_unpredictable;

use super::{Edit, Editor, resolve};
use crate::{Block, ConstantKind, Function, Instruction, InstructionId, Opcode, Result, Span, Value, ensure};

/// An instruction's number in the new body, before it is known to have one.
const DROPPED: u32 = u32::MAX;
const PASSED_OVER: u32 = u32::MAX - 1;
const WANTED: u32 = u32::MAX - 2;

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

    /// One backward sweep meets most uses before their definitions. The others bring it back to what it passed over.
    fn mark_wanted(&mut self, Buffers { numbers, pending, .. }: &mut Buffers) {
        numbers.clear();
        numbers.resize(self.function.instructions.len(), DROPPED);
        let Editor { prologue, order, replacements, .. } = &mut *self.state;
        let Function { instructions, operands, .. } = &mut *self.function;
        for &id in order.iter().rev().chain(prologue.iter().rev()) {
            let is_wanted =
                numbers[id.index()] == WANTED || id < self.first_new || !is_removable(&instructions[id.index()]);
            numbers[id.index()] = if is_wanted { WANTED } else { PASSED_OVER };
            let mut next = is_wanted.then_some(id);
            while let Some(user) = next {
                for operand in &mut operands[instructions[user.index()].operands.range()] {
                    *operand = resolve(replacements, *operand);
                    let (id, is_local) = operand.local_or_first();
                    let number = numbers[id.index()];
                    numbers[id.index()] = select_unpredictable(is_local, WANTED, number);
                    if number == PASSED_OVER && is_local {
                        pending.push(id);
                    }
                }
                next = pending.pop();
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
        instructions.extend(kept.drain(..).map(|id| {
            let mut instruction = self.function[id];
            instruction.operands = Span::extend(operands, self.function.operands_of(&instruction).iter().copied());
            instruction
        }));
        let mut highest = 0;
        for operand in operands {
            let (id, is_local) = operand.local_or_first();
            let number = select_unpredictable(is_local, numbers[id.index()], 0);
            highest = highest.max(number);
            *operand = select_unpredictable(is_local, InstructionId(number).into(), *operand);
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
                    WANTED.. => self.function.constants.push(self.function[id].ty, ConstantKind::Poison),
                    number => InstructionId(number).into(),
                };
            }
        }
        self.function.notes = notes;
    }
}

#[inline]
fn is_removable(instruction: &Instruction) -> bool {
    use Opcode::*;
    let opcode = instruction.opcode;
    opcode.is_binary()
        || opcode.is_cast()
        || opcode == Load && instruction.is_plain_access()
        || matches!(opcode, FNeg | GetElementPtr | ICmp | FCmp | Phi | Select | Freeze)
        || matches!(opcode, ExtractElement | InsertElement | ShuffleVector | ExtractValue | InsertValue)
}
