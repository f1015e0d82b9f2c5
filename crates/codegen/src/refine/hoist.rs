//! Moves constants out of loops, and shares those that end up in one block.
//!
//! It need not count registers: the allocator makes a constant again wherever keeping it would cost more.

use lowr_ir::{Block, Dominators, Loops, Span};
use rustc_hash::FxHashMap;

use crate::machine::{Address, Class, Instruction, MachineFunction, Opcode, Role, Virtual};

#[derive(PartialEq, Eq, Hash)]
struct Key {
    block: Block,
    opcode: Opcode,
    width: u8,
    class: u8,
    address: Address,
    immediate: i64,
}

#[derive(Default)]
pub struct Hoister {
    known: FxHashMap<Key, Virtual>,
    /// By value: the one that stands for it.
    originals: Vec<Virtual>,
    hoisted: Vec<(Block, Instruction)>,
}

impl Hoister {
    pub fn run(
        &mut self,
        function: &mut MachineFunction,
        loops: &Loops,
        dominators: &Dominators,
        spare: &mut Vec<Instruction>,
    ) {
        self.known.clear();
        self.hoisted.clear();
        self.originals.clear();
        self.originals.extend((0..function.classes.len() as u32).map(Virtual));
        for index in (0..function.postorder.len()).rev() {
            let block = function.postorder[index];
            self.thin_out(function, block, destination(function, loops, dominators, block));
        }
        if self.hoisted.is_empty() {
            return;
        }
        self.hoisted.sort_by_key(|&(block, _)| block);
        spare.clear();
        for group in self.hoisted.chunk_by(|one, next| one.0 == next.0) {
            let Some((terminator, body)) = function.instructions_of(group[0].0).split_last() else { continue };
            spare.extend(body.iter().chain(group.iter().map(|(_, constant)| constant)).chain([terminator]));
            function.blocks[group[0].0.index()].instructions =
                Span::extend(&mut function.instructions, spare.drain(..));
        }
    }

    /// Keeps only the block's constants that are new and that stay.
    fn thin_out(&mut self, function: &mut MachineFunction, block: Block, destination: Block) {
        let data = function.blocks[block.index()];
        let mut kept = Span { len: 0, ..data.instructions };
        for index in data.instructions.range() {
            let instruction = function.instructions[index];
            let operands = &mut function.operands[instruction.operand_range()];
            operands
                .iter_mut()
                .filter(|it| it.role == Role::Use)
                .for_each(|it| it.value = self.originals[it.value.index()]);
            if instruction.is_constant(operands) {
                let (value, Instruction { opcode, width, address, immediate, .. }) = (operands[0].value, instruction);
                let Class(class) = function.class(value);
                let original = *self
                    .known
                    .entry(Key { block: destination, opcode, width, class, address, immediate })
                    .or_insert(value);
                self.originals[value.index()] = original;
                if original == value && destination != block {
                    self.hoisted.push((destination, instruction));
                }
                if original != value || destination != block {
                    continue;
                }
            }
            function.instructions[kept.grow()] = instruction;
        }
        function.blocks[block.index()].instructions = kept;
        for edge in data.edges.of(&function.edges) {
            function.lists[edge.arguments.range()].iter_mut().for_each(|it| *it = self.originals[it.index()]);
        }
    }
}

/// The block before the outermost loop around `block` that runs much less often than it.
fn destination(function: &MachineFunction, loops: &Loops, dominators: &Dominators, block: Block) -> Block {
    let frequency = |block: Block| function.blocks[block.index()].frequency;
    let before_loops = loops.around(block).filter_map(|id| dominators.immediate(loops.get(id).header));
    before_loops.fold(block, |best, before| {
        if 2.0 * frequency(before) < frequency(best) && dominators.dominates(before, block) { before } else { best }
    })
}
