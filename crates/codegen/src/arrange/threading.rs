//! Removes jumps from allocated code, where edges no longer carry anything.

use lowr_ir::{Block, Span};

use crate::machine::{MachineFunction, Opcode};

/// How many empty blocks in a row one edge is led past.
const MAX_BYPASSED: usize = 8;
/// The most instructions in a block that is copied: one that ends in an indirect jump, and one that returns.
const MAX_DISPATCH: u32 = 12;
const MAX_RETURN: u32 = 2;
/// A block gets a dispatch of its own if it runs this often beside the average handler.
const MIN_SHARE: f32 = 0.1;

fn jump_target(function: &MachineFunction, block: Block) -> Option<Block> {
    function.ends_in_jump(block).then(|| function.edges_of(block)[0].target)
}

pub fn bypass_empty_blocks(function: &mut MachineFunction) {
    for &source in function.layout.iter().filter(|block| !function.blocks[block.index()].is_indirect) {
        for id in function.blocks[source.index()].edges.range() {
            let beyond = |&block: &Block| {
                let data = &function.blocks[block.index()];
                let is_alike = |next: &Block| function.blocks[next.index()].is_frameless == data.is_frameless;
                let is_empty = data.edges.len == 1
                    && match data.instructions.len {
                        2 => function.entrance(block).is_some(),
                        length => length == 1,
                    };
                is_empty
                    .then(|| jump_target(function, block))?
                    .filter(|next| block != function.frame_opener && is_alike(next))
            };
            let target = function.edges[id].target;
            function.edges[id].target =
                std::iter::successors(Some(target), beyond).take(MAX_BYPASSED).last().unwrap_or(target);
        }
    }
}

/// Replaces a jump by a copy of its target, where that is an interpreter's dispatch or a return that costs no epilogue.
///
/// Each handler then has an indirect jump of its own, which the processor predicts apart from the others. A copy
/// keeps its edge to the original, which stands for all of that one's, so that the graph stays small.
pub fn copy_tails(function: &mut MachineFunction) {
    let has_no_frame = !function.needs.makes_calls && function.slots.is_empty();
    for index in 0..function.layout.len() {
        let block = function.layout[index];
        let Some(target) = jump_target(function, block).filter(|&target| target != function.frame_opener) else {
            continue;
        };
        let (data, tail) = (function.blocks[block.index()], function.blocks[target.index()]);
        let is_common = data.frequency * tail.edges.len as f32 >= MIN_SHARE * tail.frequency;
        let is_dispatch = tail.is_indirect && tail.instructions.len <= MAX_DISPATCH && is_common;
        let is_return = tail.edges.len == 0 && (1..=MAX_RETURN).contains(&tail.instructions.len);
        // A return from a block with a frame takes the frame down as the jump would have, if nothing comes before it.
        let is_cheap_return = is_return
            && if data.is_frameless == tail.is_frameless {
                data.is_frameless || has_no_frame
            } else {
                tail.instructions.len == 1
            };
        // Assembly may define labels, so it must stand only once.
        let has_assembly = || function.instructions_of(target).iter().any(|it| it.opcode == Opcode::ASSEMBLY);
        if (is_dispatch || is_cheap_return) && !has_assembly() {
            let start = function.instructions.len();
            function
                .instructions
                .extend_from_within(Span { len: data.instructions.len - 1, ..data.instructions }.range());
            function.instructions.extend_from_within(tail.instructions.range());
            let data = &mut function.blocks[block.index()];
            data.instructions = Span::since(start, &function.instructions);
            data.is_indirect = tail.is_indirect;
            if is_cheap_return {
                data.edges = Span::default();
            }
        }
    }
}
