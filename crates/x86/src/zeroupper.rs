//! Finds the calls and returns that need a `vzeroupper` before them.
//!
//! Code without AVX runs slowly while the upper halves of the vector registers are in use. So they are cleared on the
//! way to other code, if some path there has used them and they are not passed on.

use lowr_codegen::machine::{Block, Instruction, MachineFunction, Role};

use crate::instructions::{Op, Pseudo};
use crate::registers::VECTOR_128;

/// Calls and returns have no condition, so this takes its place.
const MARK: u8 = 1;

pub fn is_marked(exit: &Instruction) -> bool {
    exit.condition == MARK
}

pub fn mark_exits(function: &mut MachineFunction) {
    if function.classes.iter().all(|class| class.0 <= VECTOR_128.0) {
        return;
    }
    // A block is walked once as clean, and once more if it turns out to be entered dirty.
    let mut is_entered_dirty = vec![false; function.blocks.len()];
    let mut waiting = function.layout.clone();
    while let Some(block) = waiting.pop() {
        if walk(function, block, is_entered_dirty[block.index()]) {
            let targets = function.edges_of(block).iter().map(|edge| edge.target);
            waiting.extend(targets.filter(|target| !std::mem::replace(&mut is_entered_dirty[target.index()], true)));
        }
    }
}

/// Returns whether the block ends dirty.
fn walk(function: &mut MachineFunction, block: Block, mut is_dirty: bool) -> bool {
    for index in function.blocks[block.index()].instructions.range() {
        let instruction = &function.instructions[index];
        let operands = function.operands_of(instruction).iter();
        let mut long = operands.filter(|it| it.role != Role::Reserved && function.class(it.value).0 > VECTOR_128.0);
        match (Op::of(instruction.opcode), Pseudo::of(instruction.opcode)) {
            (Some(Op::Zeroupper | Op::Zeroall), _) => is_dirty = false,
            (Some(Op::Call | Op::CallIndirect), _) | (_, Some(Pseudo::Return | Pseudo::TailCall)) => {
                let needs_clearing = is_dirty && !long.clone().any(|operand| operand.role == Role::Use);
                is_dirty = long.next().is_some();
                if needs_clearing {
                    function.instructions[index].condition = MARK;
                }
            }
            _ => is_dirty |= long.next().is_some(),
        }
    }
    is_dirty
}
