//! What the object writer needs to know.

use lowr_mc::{Architecture, ByteOrder, UnwindBasis};

use crate::machine::Reach;

const ABS32_LO: u32 = 1;
const ABS32_HI: u32 = 2;
const ABS64: u32 = 3;
const REL32: u32 = 4;
pub const REL64: u32 = 5;
const ABS32: u32 = 6;
const GOTPCREL32_LO: u32 = 8;
const GOTPCREL32_HI: u32 = 9;
const REL32_LO: u32 = 10;
const REL32_HI: u32 = 11;
pub const BRANCH: u32 = 14;

/// `s_nop 0`.
pub const NOTHING: u32 = 0xbf80_0000;

pub const ARCHITECTURE: Architecture = Architecture {
    elf_machine: object::elf::EM_AMDGPU,
    byte_order: ByteOrder::Little,
    store_addend: None,
    data_relocation: |size, relative| match (size, relative) {
        (4, false) => Some(ABS32),
        (8, false) => Some(ABS64),
        (4, true) => Some(REL32),
        (8, true) => Some(REL64),
        _ => None,
    },
    thread_offset: None,
    is_plain: |relocation| !matches!(relocation, GOTPCREL32_LO | GOTPCREL32_HI),
    resolve,
    // No branch is left for the writer to relax, as assembly has to state each one's form.
    branch_size: |_, _| 0,
    write_branch: |_, _, _, _| false,
    write_padding: |count, out| out.extend((1..=count).rev().map(|left| NOTHING.to_be_bytes()[(left - 1) % 4])),
    code_mark: None,
    unwind: UnwindBasis { code_unit: 4, data_unit: 4, return_address: 16, on_entry: &[] },
};

pub fn relocation(reach: Reach) -> u32 {
    [ABS32_LO, ABS32_HI, REL32_LO, REL32_HI, GOTPCREL32_LO, GOTPCREL32_HI, REL32][reach as usize]
}

fn resolve(relocation: u32, distance: i64, field: &mut [u8]) -> bool {
    // A branch counts dwords, from the one after its own.
    let (value, size) = match relocation {
        BRANCH if distance % 4 == 0 && i16::try_from(distance / 4 - 1).is_ok() => (distance / 4 - 1, 2),
        REL32 | REL32_LO => (distance, 4),
        REL32_HI => (distance >> 32, 4),
        REL64 => (distance, 8),
        _ => return false,
    };
    ByteOrder::Little.write(value as u64, &mut field[..size]);
    true
}
