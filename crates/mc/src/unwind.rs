//! Call frame information: how to find the caller's frame and registers from any instruction.

use gimli::constants::*;

use crate::{Symbol, leb128};

/// How a table stores an address: the low four bits give its size, and the others what it counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PointerEncoding(pub(crate) u8);

impl PointerEncoding {
    /// A signed 32-bit distance.
    pub const RELATIVE: Self = Self(0x1b);
    /// Likewise, to a word that holds the address.
    pub const INDIRECT: Self = Self(0x9b);
    pub(crate) const OMITTED: Self = Self(0xff);

    /// `None` for one that no relocation can fill in.
    pub(crate) fn new(code: i64) -> Option<Self> {
        (code & !0x9f == 0 && matches!(code & 0xf, 0 | 2..=4 | 0xa..=0xc)).then_some(Self(code as u8))
    }

    pub(crate) fn is_relative(self) -> bool {
        self.0 & 0x10 != 0
    }

    /// A zero for each of its bytes.
    pub(crate) fn blank(self) -> &'static [u8] {
        match self.0 & 7 {
            2 => &[0; 2],
            3 => &[0; 4],
            _ => &[0; 8],
        }
    }
}

/// Registers have their DWARF numbers. The frame address is the stack pointer as it was before the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unwind {
    Start,
    End,
    /// The frame address is this far above this register.
    FrameAt {
        register: u8,
        offset: u32,
    },
    /// As `FrameAt`, with the register unchanged.
    FrameOffset(u32),
    /// As `FrameAt`, with the offset unchanged.
    FrameRegister(u8),
    /// The caller's value of the register lies this far below the frame address.
    Saved {
        register: u8,
        depth: u32,
    },
    /// The register holds the caller's value.
    Unsaved(u8),
    /// Sets all the rules aside, until a `Recall`.
    Remember,
    Recall,
    /// One byte of a DWARF instruction, as it is.
    Byte(u8),
    /// The routine that deals with exceptions in this function.
    Personality(PointerEncoding, Symbol),
    /// The data that the routine is given.
    Table(PointerEncoding, Symbol),
    /// The function was not called, so its return address is that of an instruction that has not yet run.
    SignalFrame,
    /// The return address is signed with the second of the processor's keys.
    SecondKey,
}

/// What holds for every function of a target.
pub struct UnwindBasis {
    /// All instructions' sizes are multiples of this.
    pub code_unit: u32,
    /// All depths of saved registers are multiples of this.
    pub data_unit: u32,
    pub return_address: u8,
    pub on_entry: &'static [Unwind],
}

impl UnwindBasis {
    /// How far the frame address lies above its register after a step, given how far it did before.
    #[inline]
    pub(crate) fn frame_offset(&self, before: Option<u32>, step: Unwind) -> Option<u32> {
        match step {
            Unwind::Start => self.on_entry.iter().try_fold(0, |offset, &step| self.frame_offset(Some(offset), step)),
            Unwind::End => None,
            Unwind::FrameAt { offset, .. } | Unwind::FrameOffset(offset) => Some(offset),
            _ => before,
        }
    }

    /// Appends the DWARF instructions for `step`, taken `advance` bytes of code after the one before.
    pub(crate) fn encode(&self, advance: u32, step: Unwind, out: &mut Vec<u8>) {
        match advance / self.code_unit {
            0 => {}
            units @ ..64 => out.push(DW_CFA_advance_loc.0 | units as u8),
            units @ ..0x100 => out.extend([DW_CFA_advance_loc1.0, units as u8]),
            units @ ..0x10000 => out.extend([DW_CFA_advance_loc2.0].into_iter().chain((units as u16).to_le_bytes())),
            units => out.extend([DW_CFA_advance_loc4.0].into_iter().chain(units.to_le_bytes())),
        }
        match step {
            Unwind::Start
            | Unwind::End
            | Unwind::Personality(..)
            | Unwind::Table(..)
            | Unwind::SignalFrame
            | Unwind::SecondKey => {}
            Unwind::Remember => out.push(DW_CFA_remember_state.0),
            Unwind::Recall => out.push(DW_CFA_restore_state.0),
            Unwind::Byte(byte) => out.push(byte),
            Unwind::FrameAt { register, offset } => instruction(DW_CFA_def_cfa.0, &[register.into(), offset], out),
            Unwind::FrameRegister(register) => instruction(DW_CFA_def_cfa_register.0, &[register.into()], out),
            Unwind::FrameOffset(offset) => instruction(DW_CFA_def_cfa_offset.0, &[offset], out),
            Unwind::Saved { register: register @ ..64, depth } => {
                instruction(DW_CFA_offset.0 | register, &[depth / self.data_unit], out)
            }
            Unwind::Saved { register, depth } => {
                instruction(DW_CFA_offset_extended.0, &[register.into(), depth / self.data_unit], out)
            }
            Unwind::Unsaved(register @ ..64) => out.push(DW_CFA_restore.0 | register),
            Unwind::Unsaved(register) => instruction(DW_CFA_restore_extended.0, &[register.into()], out),
        }
    }
}

fn instruction(code: u8, operands: &[u32], out: &mut Vec<u8>) {
    out.push(code);
    operands.iter().for_each(|&operand| leb128::unsigned(operand.into(), out));
}
