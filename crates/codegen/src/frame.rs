//! Gives each stack slot its offset.

use lowr_ir::{Result, View, ensure};

use crate::machine::{FrameNeeds, Slot};
use crate::{FramePointer, Program};

/// The largest frame, well within what a 32-bit displacement reaches.
pub const MAX_FRAME_BYTES: u64 = (1 << 31) - (1 << 20);
/// Slots up to this size go nearest to the base register, where the short displacements are.
const SMALL_SLOT_BYTES: u64 = 16;

/// On which side of the base register the slots lie.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Below,
    Above,
}

/// Places the slots from `taken` bytes away from an aligned base onwards, and returns how far they reach.
pub fn place_slots(slots: &mut [Slot], side: Side, taken: u64) -> Result<u64> {
    let mut reach = check_size(taken)?;
    for small in [true, false] {
        for slot in slots.iter_mut().filter(|slot| (slot.layout.size <= SMALL_SLOT_BYTES) == small) {
            let (size, align) = (slot.layout.size, slot.layout.align);
            reach = check_size(if side == Side::Below {
                align.round_up(reach + size)
            } else {
                align.round_up(reach) + size
            })?;
            slot.offset = if side == Side::Below { -(reach as i32) } else { (reach - size) as i32 };
        }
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
    let stated = view.attributes().string("frame-pointer").and_then(FramePointer::from_name);
    match stated.unwrap_or(program.options.frame_pointer) {
        FramePointer::None => (false, false),
        FramePointer::Reserved => (false, true),
        FramePointer::NonLeaf => (needs.makes_calls, true),
        FramePointer::NonLeafNoReserve => (needs.makes_calls, needs.makes_calls),
        FramePointer::All => (true, true),
    }
}
