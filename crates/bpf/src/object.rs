//! What the object writer needs to know. A relocation names the start of an instruction, and its addend is in place.

use lowr_mc::{Architecture, ByteOrder, UnwindBasis};
use object::elf;

pub const WORD_BYTES: usize = 8;

pub const CONSTANT: u32 = elf::R_BPF_64_64;
pub const CALL: u32 = elf::R_BPF_64_32;
const DATA_64: u32 = 2;
const DATA_32: u32 = 3;
/// An offset in `.BTF` or `.BTF.ext`, which a dynamic loader leaves alone.
pub const BTF_OFFSET: u32 = 4;
/// These two never reach a file: a jump stays within its section.
pub const JUMP: u32 = 0x100;
pub const FAR_JUMP: u32 = 0x101;

pub const LITTLE_ENDIAN: Architecture = architecture::<false>();
pub const BIG_ENDIAN: Architecture = architecture::<true>();

const fn order<const BIG: bool>() -> ByteOrder {
    if BIG { ByteOrder::Big } else { ByteOrder::Little }
}

const fn architecture<const BIG: bool>() -> Architecture {
    Architecture {
        elf_machine: elf::EM_BPF,
        byte_order: order::<BIG>(),
        store_addend: Some(store_addend::<BIG>),
        data_relocation,
        thread_offset: None,
        is_plain: |_| true,
        resolve: resolve::<BIG>,
        // No branch is left for the writer to relax, as assembly has to state each one's form.
        branch_size: |_, _| 0,
        write_branch: |_, _, _, _| false,
        write_padding,
        code_mark: None,
        unwind: UnwindBasis { code_unit: WORD_BYTES as u32, data_unit: 8, return_address: 0, on_entry: &[] },
    }
}

fn data_relocation(size: u8, relative: bool) -> Option<u32> {
    match (size, relative) {
        (8, false) => Some(DATA_64),
        (4, false) => Some(DATA_32),
        _ => None,
    }
}

/// Jumps and calls count words, from the one after their own.
fn resolve<const BIG: bool>(relocation: u32, distance: i64, word: &mut [u8]) -> bool {
    let count = distance / WORD_BYTES as i64 - 1;
    let field = match relocation {
        JUMP if i16::try_from(count).is_ok() => 2..4,
        FAR_JUMP | CALL if i32::try_from(count).is_ok() => 4..8,
        _ => return false,
    };
    order::<BIG>().write(count as u64, &mut word[field]);
    distance % WORD_BYTES as i64 == 0
}

fn store_addend<const BIG: bool>(relocation: u32, addend: i64, field: &mut [u8]) -> bool {
    let field = match relocation {
        CALL => return resolve::<BIG>(CALL, addend, field),
        DATA_64 => &mut field[..8],
        _ if i32::try_from(addend).is_err() => return false,
        CONSTANT => &mut field[4..8],
        DATA_32 | BTF_OFFSET => &mut field[..4],
        _ => return false,
    };
    order::<BIG>().write(addend as u64, field);
    true
}

/// Each whole word is `goto +0`.
fn write_padding(count: usize, out: &mut Vec<u8>) {
    out.extend((1..=count).rev().map(|left| if left % WORD_BYTES == 0 { 0x05 } else { 0 }));
}
