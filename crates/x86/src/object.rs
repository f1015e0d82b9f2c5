//! What the object writer needs to know: relocations, branch encodings, padding and the basis of unwinding.

use lowr_mc::{Architecture, ByteOrder, Unwind, UnwindBasis};
use object::elf;

use crate::registers::{RSP, dwarf_number};

pub const SHF_X86_64_LARGE: u32 = 0x1000_0000;
/// The kind of a branch that has no condition. The others' kind is their condition's code.
pub const ALWAYS: u64 = 16;

const RETURN_ADDRESS: u8 = 16;
const SHORT_BRANCH: u32 = 2;

pub const ARCHITECTURE: Architecture = Architecture {
    elf_machine: elf::EM_X86_64,
    byte_order: ByteOrder::Little,
    store_addend: None,
    data_relocation,
    thread_offset: Some((elf::R_X86_64_DTPOFF64, "@DTPOFF")),
    is_plain,
    resolve,
    branch_size,
    write_branch,
    write_padding,
    code_mark: None,
    unwind: UnwindBasis {
        code_unit: 1,
        data_unit: 8,
        return_address: RETURN_ADDRESS,
        on_entry: &[
            Unwind::FrameAt { register: dwarf_number(RSP), offset: 8 },
            Unwind::Saved { register: RETURN_ADDRESS, depth: 8 },
        ],
    },
};

fn data_relocation(size: u8, relative: bool) -> Option<u32> {
    let [absolute, distance] = match size {
        1 => [elf::R_X86_64_8, elf::R_X86_64_PC8],
        2 => [elf::R_X86_64_16, elf::R_X86_64_PC16],
        4 => [elf::R_X86_64_32, elf::R_X86_64_PC32],
        8 => [elf::R_X86_64_64, elf::R_X86_64_PC64],
        _ => return None,
    };
    Some(if relative { distance } else { absolute })
}

fn is_plain(relocation: u32) -> bool {
    use elf::*;
    matches!(relocation, R_X86_64_64 | R_X86_64_32 | R_X86_64_32S | R_X86_64_PC32 | R_X86_64_PC64 | R_X86_64_PLT32)
}

fn resolve(relocation: u32, distance: i64, field: &mut [u8]) -> bool {
    let distance =
        i32::try_from(distance).ok().filter(|_| matches!(relocation, elf::R_X86_64_PC32 | elf::R_X86_64_PLT32));
    distance.inspect(|distance| field[..4].copy_from_slice(&distance.to_le_bytes())).is_some()
}

fn branch_size(kind: u64, distance: i64) -> u32 {
    match i8::try_from(distance - i64::from(SHORT_BRANCH)) {
        Ok(_) => SHORT_BRANCH,
        Err(_) if kind == ALWAYS => 5,
        Err(_) => 6,
    }
}

fn write_branch(kind: u64, size: u32, distance: i64, out: &mut Vec<u8>) -> bool {
    let [a, b, c, d] = ((distance - i64::from(size)) as i32).to_le_bytes();
    match (kind, size) {
        (ALWAYS, SHORT_BRANCH) => out.extend([0xeb, a]),
        (ALWAYS, _) => out.extend([0xe9, a, b, c, d]),
        (_, SHORT_BRANCH) => out.extend([0x70 | kind as u8, a]),
        _ => out.extend([0x0f, 0x80 | kind as u8, a, b, c, d]),
    }
    true
}

fn write_padding(mut count: usize, out: &mut Vec<u8>) {
    const NO_OPERATIONS: [&[u8]; 10] = [
        &[0x90],
        &[0x66, 0x90],
        &[0x0f, 0x1f, 0],
        &[0x0f, 0x1f, 0x40, 0],
        &[0x0f, 0x1f, 0x44, 0, 0],
        &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
        &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
        &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
        &[0x66, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
        &[0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
    ];
    while count > 0 {
        let longest = NO_OPERATIONS[count.min(NO_OPERATIONS.len()) - 1];
        out.extend_from_slice(longest);
        count -= longest.len();
    }
}
