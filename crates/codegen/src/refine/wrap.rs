//! Shrink-wrapping: a path that returns without calls or slots gets no prologue.
//!
//! The frame exists in the blocks that one block, its opener, dominates. That is decided before allocation, so that
//! the allocator keeps the saved registers out of the other blocks. The frame is entered by one edge and left only by
//! returns and plain jumps, which is where the epilogue goes.

use lowr_ir::{Block, ControlFlow, Dominators, Loops, Span};
use rustc_hash::FxHashMap;

use crate::machine::{BlockData, Instruction, MachineFunction, Opcode, Operand, RegisterFile};

/// The most often that the opener may run for each call.
const WORTHWHILE: f32 = 0.8;
/// The most instructions outside the frame. More would soon run out of the registers that need no saving.
const MAX_FRAMELESS: usize = 40;

fn needs_frame(function: &MachineFunction, block: Block) -> bool {
    function
        .instructions_of(block)
        .iter()
        .any(|it| it.clobbers != 0 || it.address.anchor.is_in_frame() || it.opcode == Opcode::ASSEMBLY)
}

/// Returns whether it changed the function.
pub fn shrink_wrap(function: &mut MachineFunction, flow: &ControlFlow, loops: &Loops, dominators: &Dominators) -> bool {
    let Some(opener) = find_opener(function, flow, loops, dominators) else { return false };
    for &block in flow.reverse_postorder() {
        function.blocks[block.index()].is_frameless = !dominators.dominates(opener, block);
    }
    let mut doors = FxHashMap::default();
    for &source in flow.reverse_postorder() {
        for id in function.edge_ids(source) {
            let (target, is_frameless) =
                (function.edges[id as usize].target, function.blocks[source.index()].is_frameless);
            let is_only_way_in = target == opener && flow.predecessors(opener).len() == 1;
            if function.blocks[target.index()].is_frameless != is_frameless && !is_only_way_in {
                let door = *doors.entry(target).or_insert_with(|| add_door(function, target, is_frameless));
                function.blocks[door.index()].frequency += function.edge_frequency(source, id);
                function.edges[id as usize].target = door;
            }
        }
    }
    function.frame_opener = opener;
    true
}

/// The lowest block that dominates all that need a frame, and that runs at most once and leaves little outside.
fn find_opener(
    function: &MachineFunction,
    flow: &ControlFlow,
    loops: &Loops,
    dominators: &Dominators,
) -> Option<Block> {
    if function.needs.is_dynamic || !function.needs.makes_calls || function.blocks.iter().any(|block| block.is_indirect)
    {
        return None;
    }
    let mut needy = flow.reverse_postorder().iter().copied().filter(|&block| needs_frame(function, block));
    let mut opener = needy.next().filter(|&first| first != Block(0))?;
    for block in needy {
        while !dominators.dominates(opener, block) {
            opener = dominators.immediate(opener).filter(|&above| above != Block(0))?;
        }
    }
    let mut dominated_sizes = vec![0; function.blocks.len()];
    for &block in &function.postorder {
        dominated_sizes[block.index()] += function.instructions_of(block).len();
        if let Some(parent) = dominators.immediate(block) {
            dominated_sizes[parent.index()] += dominated_sizes[block.index()];
        }
    }
    while dominated_sizes[0] - dominated_sizes[opener.index()] > MAX_FRAMELESS || loops.innermost(opener).is_some() {
        opener = dominators.immediate(opener)?;
    }
    (function.blocks[opener.index()].frequency < WORTHWHILE).then_some(opener)
}

/// A block that takes the same parameters as `target`, and jumps there. The opener's door takes over its parameters.
fn add_door(function: &mut MachineFunction, target: Block, is_frameless: bool) -> Block {
    let instructions = Span::extend(&mut function.instructions, [Instruction::new(Opcode::JUMP)]);
    let (parameters, arguments) = if is_frameless {
        (std::mem::take(&mut function.blocks[target.index()].parameters), Span::default())
    } else {
        let start = function.lists.len();
        for index in function.blocks[target.index()].parameters.range() {
            let parameter = function.new_register(function.class(function.lists[index]));
            function.lists.push(parameter);
        }
        (Span::since(start, &function.lists), Span::since(start, &function.lists))
    };
    function.add_jumping_block(
        BlockData { instructions, parameters, is_frameless, ..BlockData::default() },
        target,
        arguments,
    )
}

/// Gives the whole function a frame after all, if the allocator used a slot or a saved register outside it.
pub fn undo_if_frame_is_needed(function: &mut MachineFunction, file: &RegisterFile) {
    let is_saved =
        |operand: &Operand| operand.register.get().is_some_and(|register| file.callee_saved.contains(register));
    let uses_saved =
        |block| function.instructions_of(block).iter().any(|it| function.operands_of(it).iter().any(is_saved));
    let mut frameless = function.layout.iter().filter(|block| function.blocks[block.index()].is_frameless);
    if frameless.any(|&block| needs_frame(function, block) || uses_saved(block)) {
        function.open_frame_on_entry();
    }
}
