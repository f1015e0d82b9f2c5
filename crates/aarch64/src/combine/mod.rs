//! Joins machine instructions: two accesses into a pair, an access with the step of its base, and a comparison
//! with the same one before it.
//!
//! It runs before allocation, where no register is reused yet, and for the slots' sake once more when they are placed.

mod pairs;
mod steps;

use lowr_codegen::machine::{Block, Effects, Instruction, MachineFunction, Opcode, Operand};
use lowr_ir::Span;

use self::pairs::{Access, Pairer};
use self::steps::Steps;
use crate::frame::Frame;
use crate::instructions::{Op, Pseudo, Traits};

/// How far apart two instructions that are joined may stand.
const WINDOW: usize = 12;

/// Takes the place of an instruction that was joined to another, until its block closes up.
const GONE: Opcode = Opcode(u16::MAX);

pub fn before_allocation(function: &mut MachineFunction) {
    let mut steps = Steps::new(function);
    for index in 0..function.layout.len() {
        let block = function.layout[index];
        Pairer { function, frame: None }.run(block);
        steps.run(function, block);
        close_up(function, block);
    }
}

pub fn in_frame(function: &mut MachineFunction, frame: &Frame) {
    for index in 0..if function.slots.is_empty() { 0 } else { function.layout.len() } {
        let block = function.layout[index];
        Pairer { function, frame: Some(frame) }.run(block);
        close_up(function, block);
    }
}

/// Drops a comparison that only sets the flags to what they are.
pub fn drop_repeated_comparisons(function: &mut MachineFunction) {
    let traits = |it: &Instruction| Op::of(it.opcode).map_or(Traits::empty(), |op| op.row().traits);
    function.drop_repeated_comparisons(
        |it, operands| {
            traits(it).contains(Traits::SETS_FLAGS)
                && it.effects != Effects::ReadsFlags
                && !operands.iter().any(Operand::is_definition)
        },
        |it| is_computation(it) && !traits(it).contains(Traits::SETS_FLAGS) || Access::ops(it.opcode).is_some(),
    );
}

fn close_up(function: &mut MachineFunction, block: Block) {
    let span = &mut function.blocks[block.index()].instructions;
    let mut kept = Span { len: 0, ..*span };
    for index in span.range() {
        if function.instructions[index].opcode != GONE {
            let place = kept.grow();
            if place != index {
                function.instructions[place] = function.instructions[index];
            }
        }
    }
    *span = kept;
}

/// Whether it touches nothing but its operands and the flags.
fn is_computation(instruction: &Instruction) -> bool {
    match Op::of(instruction.opcode).map(Op::row) {
        Some(row) => {
            row.traits.intersects(Traits::PURE | Traits::READS_FLAGS | Traits::SETS_FLAGS)
                || instruction.effects == Effects::None && !instruction.address.anchor.is_in_frame()
        }
        None => {
            matches!(instruction.opcode, Opcode::MOVE | Opcode::COPY | GONE)
                || matches!(
                    Pseudo::of(instruction.opcode),
                    Some(Pseudo::Number | Pseudo::FloatNumber | Pseudo::AddressOf)
                )
        }
    }
}

fn rebuilt(
    function: &mut MachineFunction,
    mut instruction: Instruction,
    operands: impl IntoIterator<Item = Operand>,
) -> Instruction {
    let start = function.operands.len();
    function.operands.extend(operands);
    instruction.take_operands(start, &function.operands);
    instruction
}
