//! Lays out the stack, which lies below `r10` and needs no prologue.

use std::cmp::Reverse;

use lowr_codegen::assembly::Statement;
use lowr_codegen::machine::{Anchor, Block, Instruction, MachineFunction, Opcode};
use lowr_ir::{Error, Result, View};

use crate::Subtarget;
use crate::instructions::{Kind, Op};
use crate::registers::RESULT;

/// An access's offset reaches this far into a slot, wherever in the largest frame that lies.
pub const MAX_FRAME_BYTES: u32 = 1 << 14;
/// The most words that one machine instruction becomes.
const MAX_WORDS: u32 = 4;
/// A guess. A jump over longer statements may get a form that does not reach, which is an error.
const ASSEMBLY_WORDS: u32 = 32;
/// How many of the largest variables an error lists.
const MAX_LISTED: usize = 12;

pub struct Frame {
    /// Whether `r0` needs clearing where it holds no result: the verifier refuses to return a pointer to the stack.
    pub clears_result: bool,
    /// By block, in words and on the high side. Empty if every jump is short.
    starts: Vec<u32>,
}

impl Frame {
    pub fn is_far(&self, from: Block, to: Block, function: &MachineFunction) -> bool {
        !self.starts.is_empty()
            && self.starts[from.index()].abs_diff(self.starts[to.index()]) + words(function, from) > i16::MAX as u32
    }
}

pub fn instructions(function: &MachineFunction) -> impl Iterator<Item = &Instruction> {
    function.layout.iter().flat_map(|&block| function.instructions_of(block))
}

fn words(function: &MachineFunction, block: Block) -> u32 {
    let words = |instruction| match Kind::of(instruction) {
        Kind::Real(Op::Constant | Op::LoadPseudo) => 2,
        Kind::Shared(Opcode::ASSEMBLY) => ASSEMBLY_WORDS,
        Kind::Pseudo(_) => MAX_WORDS,
        _ => 1,
    };
    function.instructions_of(block).iter().map(words).sum()
}

pub fn lay_out(target: &Subtarget, view: View, function: &mut MachineFunction) -> Result<Frame> {
    let (size, limit) = (place_slots(function), target.settings.stack_size.min(MAX_FRAME_BYTES));
    if size > limit.into() {
        return Err(too_large(view, function, size, limit));
    }
    let (mut starts, mut end) = (vec![0; function.blocks.len()], 0);
    for &block in &function.layout {
        starts[block.index()] = end;
        end += words(function, block);
    }
    starts.truncate(if end > i16::MAX as u32 { usize::MAX } else { 0 });
    let writes_result = |instruction: &Instruction| {
        !matches!(Kind::of(instruction), Kind::Real(Op::Call) | Kind::Shared(Opcode::COPY))
            && function.operands_of(instruction).iter().any(|it| it.is_definition() && it.register == RESULT)
    };
    Ok(Frame { clears_result: instructions(function).any(writes_result), starts })
}

/// The most aligned go first, which leaves the fewest gaps. A slot that no instruction names keeps the offset 0.
fn place_slots(function: &mut MachineFunction) -> u64 {
    let in_assembly = function.assembly.iter().flat_map(Statement::anchors);
    let anchors = instructions(function).map(|instruction| instruction.address.anchor).chain(in_assembly);
    let mut order =
        Vec::from_iter(anchors.filter_map(|it| if let Anchor::Slot(slot) = it { Some(slot as usize) } else { None }));
    order.sort_unstable_by_key(|&slot| (Reverse(function.slots[slot].layout.align), slot));
    order.dedup();
    order.into_iter().fold(0, |reach, slot| {
        let slot = &mut function.slots[slot];
        let reach = slot.layout.align.round_up(reach + slot.layout.size);
        slot.offset = -(reach.min(i32::MAX as u64) as i32);
        reach
    })
}

#[cold]
fn too_large(view: View, function: &MachineFunction, size: u64, limit: u32) -> Error {
    let mut error = Error::new(format!("the function needs {size} bytes of stack, and BPF's limit is {limit}"));
    let placed = function.slots.iter().filter(|slot| slot.offset != 0);
    let mut variables = Vec::from_iter(placed.filter_map(|slot| Some((slot.layout.size, slot.origin?))));
    variables.sort_unstable_by_key(|&(size, origin)| (Reverse(size), origin));
    let (listed, others) = variables.split_at(variables.len().min(MAX_LISTED));
    for &(size, origin) in listed {
        error = error.noting(Some(origin), format!("{size} bytes"));
    }
    let total = |some: &[(u64, u32)]| some.iter().map(|variable| variable.0).sum::<u64>();
    if !others.is_empty() {
        error = error.noting(None, format!("{} bytes: {} smaller variables", total(others), others.len()));
    }
    if size > total(&variables) {
        error =
            error.noting(None, format!("{} bytes: spilled values, arguments and padding", size - total(&variables)));
    }
    let first_line = view.function.notes.locations.iter().position(Option::is_some).map(|origin| origin as u32);
    first_line.or(listed.first().map(|largest| largest.1)).into_iter().fold(error, Error::in_instruction)
}
