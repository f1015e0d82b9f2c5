//! What can be done about the flags once registers are known.

use lowr_ir::Span;

use super::{Instruction, MachineFunction, Operand};

impl MachineFunction {
    /// Drops a comparison that only sets the flags to what they are, as happens when several selects share a condition.
    pub fn drop_repeated_comparisons(
        &mut self,
        is_comparison: impl Fn(&Instruction, &[Operand]) -> bool,
        keeps_flags: impl Fn(&Instruction) -> bool,
    ) {
        for &block in &self.layout {
            let span = &mut self.blocks[block.index()].instructions;
            let (mut kept, mut standing) = (Span { len: 0, ..*span }, None::<Instruction>);
            let registers =
                |it: &Instruction| self.operands[it.operand_range()].iter().map(|it| (it.register, it.field));
            for index in span.range() {
                let instruction = self.instructions[index];
                let key = |it: &Instruction| (it.opcode, it.width, it.condition, it.immediate, it.address);
                if is_comparison(&instruction, &self.operands[instruction.operand_range()]) {
                    let last = standing.replace(instruction);
                    if last.is_some_and(|last| {
                        key(&last) == key(&instruction) && registers(&last).eq(registers(&instruction))
                    }) {
                        continue;
                    }
                } else if let Some(comparison) = &standing {
                    let mut results = self.operands[instruction.operand_range()].iter().filter(|it| it.is_definition());
                    if !keeps_flags(&instruction)
                        || results.any(|result| registers(comparison).any(|it| it.0 == result.register))
                    {
                        standing = None;
                    }
                }
                self.instructions[kept.grow()] = instruction;
            }
            *span = kept;
        }
    }
}
