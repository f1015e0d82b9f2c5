//! Gives each stack slot its offset.

use std::cmp::Reverse;

use lowr_ir::{Align, AttributeKind, Layout, Result, View, ensure};
use smallvec::SmallVec;

use crate::machine::{Anchor, FrameNeeds, MachineFunction, Register};
use crate::{FramePointer, Program};

/// The largest frame, well within what a 32-bit displacement reaches.
pub const MAX_FRAME_BYTES: u64 = (1 << 31) - (1 << 20);

/// On which side of the base register the slots lie.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Below,
    Above,
}

/// Places the slots from `taken` bytes away from an aligned base onwards, and returns how far they reach.
/// If some lie beyond `short_reach`, those that are named most often for their size go nearest.
pub fn place_slots(function: &mut MachineFunction, side: Side, taken: u64, short_reach: u64) -> Result<u64> {
    let slots = &mut function.slots;
    let mut order = SmallVec::<[(u32, u32); 32]>::from_iter((0..slots.len() as u32).map(|slot| (0, slot)));
    if slots.iter().fold(taken, |total, slot| total.saturating_add(slot.layout.size)) > short_reach {
        let instructions = function
            .layout
            .iter()
            .flat_map(|block| function.blocks[block.index()].instructions.of(&function.instructions));
        for instruction in instructions {
            if let Anchor::Slot(slot) = instruction.address.anchor {
                order[slot as usize].0 += 1;
            }
        }
        order.sort_by_key(|&(count, slot)| Reverse((u64::from(count) << 16) / slots[slot as usize].layout.size.max(8)));
    }
    if let Some(guard) = function.needs.guard {
        // From the bottom: spills, variables from the smallest to the largest, and the guard. Overflows go upwards.
        order.sort_by_key(|&(_, slot)| {
            (slot == guard, slots[slot as usize].origin.map(|_| slots[slot as usize].layout.size))
        });
        if side == Side::Below {
            order.reverse();
        }
    }
    let mut reach = check_size(taken)?;
    for (_, slot) in order {
        let slot = &mut slots[slot as usize];
        let Layout { size, align } = slot.layout;
        reach =
            check_size(if side == Side::Below { align.round_up(reach + size) } else { align.round_up(reach) + size })?;
        slot.offset = if side == Side::Below { -(reach as i32) } else { (reach - size) as i32 };
    }
    Ok(reach)
}

pub fn check_size(bytes: u64) -> Result<u64> {
    ensure!(bytes <= MAX_FRAME_BYTES, "the stack frame is over the limit of {MAX_FRAME_BYTES} bytes");
    Ok(bytes)
}

/// What the function's attribute, or else the command line, says of the frame pointer: whether to keep one, and
/// whether to leave its register alone.
pub fn frame_pointer_wishes(program: &Program, view: View, needs: &FrameNeeds) -> (bool, bool) {
    if view.attributes().has(AttributeKind::Naked) {
        return (false, false);
    }
    let stated = view.attributes().string("frame-pointer").and_then(FramePointer::from_name);
    match stated.unwrap_or(program.options.frame_pointer) {
        FramePointer::None => (false, false),
        FramePointer::Reserved => (false, true),
        FramePointer::NonLeaf => (needs.makes_calls, true),
        FramePointer::NonLeafNoReserve => (needs.makes_calls, needs.makes_calls),
        FramePointer::All => (true, true),
    }
}

/// What the prologue has to align the stack to, if it cannot trust the `usual` alignment or needs more.
pub fn realignment(view: View, needs: &FrameNeeds, usual: Align) -> Option<Align> {
    let attributes = view.attributes();
    let stated = attributes.int(AttributeKind::AlignStack).and_then(|bytes| Align::checked(bytes).ok());
    let is_forced = stated.is_some() || attributes.string("stackrealign").is_some();
    (is_forced || needs.align > usual).then(|| needs.align.max(usual).max(stated.unwrap_or_default()))
}

/// Decides which registers the frame takes, before the allocator runs: its pointer, and a base for the slots of one
/// that is both realigned and dynamic.
pub fn reserve_registers(
    program: &Program,
    view: View,
    needs: &mut FrameNeeds,
    usual: Align,
    [pointer, base]: [Register; 2],
) {
    let (wants_pointer, wants_register) = frame_pointer_wishes(program, view, needs);
    let realigns = realignment(view, needs, usual).is_some();
    needs.frame_pointer |= wants_pointer || needs.is_dynamic || realigns;
    if needs.frame_pointer || wants_register {
        needs.reserved |= pointer;
    }
    if realigns && needs.is_dynamic {
        needs.reserved |= base;
    }
}
