//! What the object writer needs to know: relocations, the reach of branches, padding and the basis of unwinding.

use lowr_mc::{Architecture, ByteOrder, Unwind, UnwindBasis};
use object::elf::*;

use crate::encode;
use crate::instructions::Op;
use crate::registers::{LR, SP, dwarf_number};

pub const ARCHITECTURE: Architecture = Architecture {
    elf_machine: EM_AARCH64,
    byte_order: ByteOrder::Little,
    store_addend: None,
    data_relocation,
    // Linkers have not long known a relocation for it.
    thread_offset: None,
    is_plain,
    resolve,
    branch_size,
    write_branch,
    write_padding,
    code_mark: Some("$x"),
    unwind: UnwindBasis {
        code_unit: 4,
        data_unit: 8,
        return_address: dwarf_number(LR),
        on_entry: &[Unwind::FrameAt { register: dwarf_number(SP), offset: 0 }],
    },
};

fn data_relocation(size: u8, relative: bool) -> Option<u32> {
    let (absolute, distance) = match size {
        2 => (R_AARCH64_ABS16, R_AARCH64_PREL16),
        4 => (R_AARCH64_ABS32, R_AARCH64_PREL32),
        8 => (R_AARCH64_ABS64, R_AARCH64_PREL64),
        _ => return None,
    };
    Some(if relative { distance } else { absolute })
}

/// Those that go through the global offset table or a thread's storage are numbered after all these.
fn is_plain(relocation: u32) -> bool {
    (R_AARCH64_ABS64..=R_AARCH64_LDST128_ABS_LO12_NC).contains(&relocation)
}

fn resolve(relocation: u32, distance: i64, field: &mut [u8]) -> bool {
    let bits = match relocation {
        R_AARCH64_CALL26 | R_AARCH64_JUMP26 => encode::target(distance, 26),
        R_AARCH64_CONDBR19 | R_AARCH64_LD_PREL_LO19 => encode::target(distance, 19),
        R_AARCH64_TSTBR14 => encode::target(distance, 14),
        R_AARCH64_ADR_PREL_LO21 => encode::near(distance, 0),
        _ => None,
    };
    bits.inspect(|bits| field.iter_mut().zip(bits.to_le_bytes()).for_each(|(byte, more)| *byte |= more)).is_some()
}

/// A branch's kind is its bits, with no distance. Returns the width of its field, and the bit that turns it round.
pub fn branch_form(kind: u64) -> (u8, u32) {
    match kind >> 24 & 0x7e {
        0x14 => (26, 0),
        0x54 => (19, 1),
        0x34 => (19, 1 << 24),
        _ => (14, 1 << 24),
    }
}

/// One that does not reach becomes its opposite, over a plain branch.
fn branch_size(kind: u64, distance: i64) -> u32 {
    let (width, opposite) = branch_form(kind);
    if opposite == 0 || encode::target(distance, width).is_some() { 4 } else { 8 }
}

fn write_branch(kind: u64, size: u32, distance: i64, out: &mut Vec<u8>) -> bool {
    let (width, opposite) = branch_form(kind);
    if size == 8 {
        return write_branch(kind ^ u64::from(opposite), 4, 8, out)
            & write_branch(Op::B.row().bits.into(), 4, distance - 4, out);
    }
    let field = encode::target(distance, width);
    out.extend((kind as u32 | field.unwrap_or(0)).to_le_bytes());
    field.is_some()
}

fn write_padding(count: usize, out: &mut Vec<u8>) {
    out.resize(out.len() + count % 4, 0);
    (0..count / 4).for_each(|_| out.extend(Op::Nop.row().bits.to_le_bytes()));
}
