//! Drops the instructions whose results nothing uses.

use crate::instructions::Traits;
use crate::machine::{Function, Instruction, Role};

/// A variable may be written after its last reader in the code, by way of a loop, which takes another pass.
const MAX_PASSES: usize = 3;

/// Without a result's own old value.
fn used_units(instruction: &Instruction) -> impl Iterator<Item = u32> {
    instruction.sources().iter().filter(|it| !instruction.results().contains(it)).flat_map(|it| it.units())
}

pub fn run(function: &mut Function) {
    let mut uses = vec![0u32; function.units.len()];
    for instruction in function.instructions() {
        used_units(instruction).for_each(|unit| uses[unit as usize] += 1);
        // What an instruction with effects finds in its result is used, whatever becomes of that.
        instruction
            .results()
            .iter()
            .filter(|_| instruction.has_effects())
            .flat_map(|it| it.units())
            .for_each(|unit| uses[unit as usize] += 1);
    }
    for _ in 0..MAX_PASSES {
        let mut has_freed_variable = false;
        for block in function.blocks.iter_mut().rev() {
            let mut needs_condition = false;
            block.instructions.reverse();
            block.instructions.retain(|instruction| {
                let sets_condition = instruction.op.has(Traits::SETS_SCC);
                let is_needed = instruction.has_effects()
                    || needs_condition && sets_condition
                    || instruction.results().iter().flat_map(|it| it.units()).any(|unit| uses[unit as usize] > 0);
                if is_needed {
                    needs_condition = needs_condition && !sets_condition || instruction.op.has(Traits::READS_SCC);
                }
                for unit in used_units(instruction).filter(|_| !is_needed) {
                    uses[unit as usize] -= 1;
                    has_freed_variable |= block.depth > 0 && function.units[unit as usize].role == Role::Variable;
                }
                is_needed
            });
            block.instructions.reverse();
        }
        if !has_freed_variable {
            break;
        }
    }
}
