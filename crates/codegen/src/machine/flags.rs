//! What can be done about the flags once registers are known.

use super::{Instruction, MachineFunction, Operand};

impl MachineFunction {
    /// Drops a comparison that only sets the flags to what they are, as happens when several selects share a condition.
    pub fn drop_repeated_comparisons(
        &mut self,
        is_comparison: impl Fn(&Instruction, &[Operand]) -> bool,
        keeps_flags: impl Fn(&Instruction) -> bool,
    ) {
        let operands = |it: &Instruction| &self.operands[it.operand_range()];
        let registers = |it: &Instruction| operands(it).iter().map(|it| (it.register, it.field));
        for &block in &self.layout {
            let span = &mut self.blocks[block.index()].instructions;
            let (instructions, mut dropped, mut standing) = (&mut self.instructions[span.range()], 0, None);
            for index in 0..instructions.len() {
                let (instruction, last) = (&instructions[index], standing.map(|at: usize| &instructions[at]));
                if is_comparison(instruction, operands(instruction)) {
                    if last.is_some_and(|it| {
                        it.meaning() == instruction.meaning() && registers(it).eq(registers(instruction))
                    }) {
                        dropped += 1;
                        continue;
                    }
                    standing = Some(index - dropped);
                } else if let Some(comparison) = last {
                    let mut results = operands(instruction).iter().filter(|it| it.is_definition());
                    if !keeps_flags(instruction)
                        || results.any(|result| registers(comparison).any(|it| it.0 == result.register))
                    {
                        standing = None;
                    }
                }
                if dropped > 0 {
                    instructions[index - dropped] = instructions[index];
                }
            }
            span.len -= dropped as u32;
        }
    }
}
