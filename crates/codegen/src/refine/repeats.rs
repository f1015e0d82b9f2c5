//! Drops an instruction if one that dominates it has computed the same.
//!
//! The input has no such repeats, but selection makes some, as when it extends a value for a comparison and again for
//! an address. A verifier applies what the comparison proves only to the register that was compared.

use lowr_ir::{Block, Dominators};
use rustc_hash::FxHashMap;

use super::simplify::Simplifier;
use crate::machine::{Effects, Instruction, MachineFunction, Meaning, Operand, Register, Role, Virtual};

type Key = (Meaning, [Option<Virtual>; 2]);

#[derive(Default)]
pub struct Remover {
    /// The latest of each kind, which is the likeliest to dominate the next.
    known: FxHashMap<Key, (Block, Virtual)>,
}

impl Remover {
    /// Leaves the repeats for the simplifier to remove.
    pub fn run(&mut self, function: &MachineFunction, dominators: &Dominators, simplifier: &mut Simplifier) {
        self.known.clear();
        for &block in function.postorder.iter().rev() {
            for instruction in function.instructions_of(block) {
                let Some((result, key)) = describe(instruction, &function.operands, simplifier) else { continue };
                let known = self.known.entry(key).or_insert((block, result));
                if !dominators.dominates(known.0, block) {
                    *known = (block, result);
                }
                simplifier.replace(result, known.1);
            }
        }
    }
}

/// For a pure instruction with one result and one or two operands. Constants are left to be made where needed.
fn describe(instruction: &Instruction, operands: &[Operand], simplifier: &Simplifier) -> Option<(Virtual, Key)> {
    let (result, uses) = operands[instruction.operand_range()].split_first()?;
    let is_plain = instruction.effects == Effects::None
        && (1..=2).contains(&uses.len())
        && result.is_definition()
        && uses.iter().all(|it| it.role == Role::Use && it.fixed == Register::NONE);
    let uses = [0, 1].map(|index| uses.get(index).map(|it| simplifier.original(it.value)));
    is_plain.then_some((result.value, (instruction.meaning(), uses)))
}
