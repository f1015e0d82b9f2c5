//! Moves constants out of loops, and shares those that end up in one block.
//!
//! It need not count registers: the allocator makes a constant again wherever keeping it would cost more.

use lowr_ir::{Block, Dominators, Loops, Span};
use rustc_hash::FxHashMap;

use super::simplify::Simplifier;
use crate::machine::{Class, Instruction, MachineFunction, Meaning, Virtual};

#[derive(Default)]
pub struct Hoister {
    known: FxHashMap<(Block, Class, Meaning), Virtual>,
    hoisted: Vec<(Block, Instruction)>,
}

impl Hoister {
    /// Leaves the repeats for the simplifier to remove.
    pub fn run(
        &mut self,
        function: &mut MachineFunction,
        loops: &Loops,
        dominators: &Dominators,
        simplifier: &mut Simplifier,
    ) {
        self.known.clear();
        self.hoisted.clear();
        for index in (0..function.postorder.len()).rev() {
            let block = function.postorder[index];
            self.thin_out(function, block, destination(function, loops, dominators, block), simplifier);
        }
        self.hoisted.sort_by_key(|&(block, _)| block);
        for group in self.hoisted.chunk_by(|one, next| one.0 == next.0) {
            let (span, all) = (&mut function.blocks[group[0].0.index()].instructions, &mut function.instructions);
            let (start, terminator) = (all.len(), span.range().end - 1);
            all.extend_from_within(span.range().start..terminator);
            all.extend(group.iter().map(|&(_, constant)| constant));
            all.push(all[terminator]);
            *span = Span::since(start, all);
        }
    }

    #[inline]
    fn thin_out(
        &mut self,
        function: &mut MachineFunction,
        block: Block,
        destination: Block,
        simplifier: &mut Simplifier,
    ) {
        for instruction in &mut function.instructions[function.blocks[block.index()].instructions.range()] {
            let operands = &function.operands[instruction.operand_range()];
            if !instruction.is_constant(operands) {
                continue;
            }
            let value = operands[0].value;
            let key = (destination, function.classes[value.index()], instruction.meaning());
            let original = *self.known.entry(key).or_insert(value);
            simplifier.replace(value, original);
            if original == value && destination != block {
                self.hoisted.push((destination, *instruction));
                Simplifier::strike_out(instruction);
            }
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
