//! Merges the ends of blocks that do the same and then go to the same place.
//!
//! The blocks are sorted by their instructions, last first, so that those that share the most stand side by side.

use std::cmp::Ordering;

use lowr_ir::{Block, Span};

use crate::Subtarget;
use crate::machine::{BlockData, Effects, Instruction, MachineFunction, Opcode};

/// A block that runs more often than this gets no further jump, so it is merged only with one just like it.
const HOT: f32 = 2.0;
/// The fewest instructions that pay for a new jump, and the most that are compared.
const MIN_SHARED: usize = 2;
const MAX_SHARED: usize = 64;

#[derive(Default)]
pub struct Merger {
    /// Each block that ends in a jump, after its target and whether it has a frame.
    jumpers: Vec<((Block, bool), Block)>,
}

impl Merger {
    pub fn run<T: Subtarget>(&mut self, function: &mut MachineFunction) {
        self.jumpers.clear();
        for &block in &function.layout {
            let data = &function.blocks[block.index()];
            if data.instructions.len > 1 && !data.stays_apart && function.ends_in_jump(block) {
                self.jumpers.push(((function.edges_of(block)[0].target, data.is_frameless), block));
            }
        }
        self.jumpers.sort_by(|one, other| one.0.cmp(&other.0).then_with(|| compare::<T>(function, one.1, other.1).1));
        for group in self.jumpers.chunk_by(|one, next| one.0 == next.0) {
            let mut tail = group[0].1;
            for &(_, block) in &group[1..] {
                tail = merge::<T>(function, tail, block).unwrap_or(block);
            }
        }
    }
}

/// Returns the block that holds what the two share.
fn merge<T: Subtarget>(function: &mut MachineFunction, one: Block, other: Block) -> Option<Block> {
    let shared = compare::<T>(function, one, other).0;
    let is_whole =
        |block: &Block| function.instructions_of(*block).len() == shared + 1 && *block != function.frame_opener;
    let whole = [one, other].into_iter().find(is_whole);
    let is_cool =
        |block: &Block| Some(*block) == whole || is_whole(block) || function.blocks[block.index()].frequency <= HOT;
    if ![one, other].iter().all(is_cool) || (whole.is_none() && shared < MIN_SHARED) {
        return None;
    }
    let tail = whole.unwrap_or_else(|| {
        let data = function.blocks[one.index()];
        let start = function.instructions.len();
        function
            .instructions
            .extend_from_within(data.instructions.range().end - shared - 1..data.instructions.range().end);
        let instructions = Span::since(start, &function.instructions);
        let new = BlockData { instructions, is_frameless: data.is_frameless, ..BlockData::default() };
        function.add_jumping_block(new, function.edges_of(one)[0].target, Span::default())
    });
    for block in [one, other].into_iter().filter(|&block| block != tail) {
        let data = &mut function.blocks[block.index()];
        data.instructions.len -= shared as u32;
        function.instructions[data.instructions.range().end - 1] = Instruction::new(Opcode::JUMP);
        function.edges[data.edges.start as usize].target = tail;
        function.blocks[tail.index()].frequency += function.blocks[block.index()].frequency;
    }
    function.blocks[tail.index()].is_merged = true;
    Some(tail)
}

/// How many instructions two blocks share before their jumps, and the blocks' order. The flags must not cross a
/// block's border, so nothing that reads them is shared.
fn compare<T: Subtarget>(function: &MachineFunction, one: Block, other: Block) -> (usize, Ordering) {
    let body = |block| function.instructions_of(block).iter().rev().skip(1).take(MAX_SHARED);
    let (mut shared, mut is_past_limit) = (0, false);
    for (count, (one, other)) in body(one).zip(body(other)).enumerate() {
        let order = compare_instructions(function, one, other);
        if order.is_ne() {
            return (shared, order);
        }
        is_past_limit |= one.effects == Effects::ReadsFlags || T::HAS_VERIFIER && !ignores_types(one);
        shared = if is_past_limit { shared } else { count + 1 };
    }
    (shared, body(one).len().cmp(&body(other).len()))
}

/// A verifier refuses an access or a call that it comes to with two kinds of pointer.
fn ignores_types(instruction: &Instruction) -> bool {
    instruction.effects == Effects::None
        || instruction.opcode == Opcode::MOVE
        || instruction.address.anchor.is_in_frame()
}

fn compare_instructions(function: &MachineFunction, one: &Instruction, other: &Instruction) -> Ordering {
    // A move's size is that of its value's class.
    let operands =
        |it| function.operands_of(it).iter().map(|operand| (operand.register, operand.field, operand.role as u8));
    let class =
        |it: &Instruction| (it.opcode == Opcode::MOVE).then(|| function.class(function.operands_of(it)[0].value).0);
    one.meaning()
        .cmp(&other.meaning())
        .then_with(|| operands(one).cmp(operands(other)))
        .then_with(|| class(one).cmp(&class(other)))
}
