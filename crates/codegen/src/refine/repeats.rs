//! Turns an instruction into a copy if one that dominates it has computed the same.
//!
//! The input has no such repeats, but selection makes some, as when it extends a value for a comparison and again for
//! an address. A verifier applies what the comparison proves only to the register that was compared.

use lowr_ir::{Block, Dominators};
use rustc_hash::FxHashMap;

use crate::machine::{Address, Effects, Instruction, MachineFunction, Opcode, Operand, Register, Role, Virtual};

#[derive(PartialEq, Eq, Hash)]
struct Key {
    opcode: Opcode,
    variant: [u8; 2],
    address: Address,
    immediate: i64,
    uses: [Option<Virtual>; 2],
}

#[derive(Default)]
pub struct Remover {
    /// The latest of each kind, which is the likeliest to dominate the next.
    known: FxHashMap<Key, (Block, Virtual)>,
    /// By value: the one that stands for it.
    originals: Vec<Virtual>,
}

impl Remover {
    pub fn run(&mut self, function: &mut MachineFunction, dominators: &Dominators) {
        self.known.clear();
        self.originals.clear();
        self.originals.extend((0..function.classes.len() as u32).map(Virtual));
        for &block in function.postorder.iter().rev() {
            for instruction in &mut function.instructions[function.blocks[block.index()].instructions.range()] {
                let Some((result, key)) = self.describe(instruction, &function.operands) else { continue };
                let known = self.known.entry(key).or_insert((block, result));
                if known.1 == result || !dominators.dominates(known.0, block) {
                    *known = (block, result);
                    continue;
                }
                self.originals[result.index()] = known.1;
                let start = function.operands.len();
                function.operands.extend([Operand::new(Role::Reuse, result, 0), Operand::new(Role::Use, known.1, 0)]);
                *instruction = Instruction::new(Opcode::COPY);
                instruction.effects = Effects::None;
                instruction.take_operands(start, &function.operands);
            }
        }
    }

    /// For a pure instruction with one result and one or two operands. Constants are left to be made where needed.
    fn describe(&self, instruction: &Instruction, operands: &[Operand]) -> Option<(Virtual, Key)> {
        let (result, uses) = operands[instruction.operand_range()].split_first()?;
        let is_plain = instruction.effects == Effects::None
            && (1..=2).contains(&uses.len())
            && result.is_definition()
            && uses.iter().all(|it| it.role == Role::Use && it.fixed == Register::NONE);
        let &Instruction { opcode, width, condition, address, immediate, .. } = instruction;
        let uses = [0, 1].map(|index| uses.get(index).map(|it| self.originals[it.value.index()]));
        is_plain.then_some((result.value, Key { opcode, variant: [width, condition], address, immediate, uses }))
    }
}
