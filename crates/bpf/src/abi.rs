//! The calling convention.
//!
//! Five registers carry arguments and one the result. Functions that only this module calls may have more of either:
//! the register after their arguments then points to words in the caller's frame. Those hold the arguments from the
//! fifth on, and afterwards the result.

use lowr_codegen::select::unknown_convention;
use lowr_ir::{CallingConvention, Global, Result, Visibility, ensure};

use crate::frame::MAX_FRAME_BYTES;
use crate::registers::ARGUMENTS;

/// How a signature's parts travel.
#[derive(Clone, Copy)]
pub struct Plan {
    pub in_registers: usize,
    /// How many words the caller provides.
    pub words: usize,
}

impl Plan {
    pub fn new(function: Option<&Global>, arguments: usize, results: usize) -> Result<Plan> {
        if arguments <= ARGUMENTS.len() && results <= 1 {
            return Ok(Plan { in_registers: arguments, words: 0 });
        }
        // The kernel checks the others against their BTF.
        let is_internal = function.is_some_and(|it| it.linkage.is_local() || it.visibility == Visibility::Hidden);
        ensure!(is_internal || results <= 1, "on BPF, only an internal function can return more than 64 bits");
        ensure!(is_internal, "on BPF, only an internal function can take more than five registers of arguments");
        let in_registers = arguments.min(ARGUMENTS.len() - 1);
        let words = (arguments - in_registers).max(if results > 1 { results } else { 0 });
        ensure!(8 * words <= MAX_FRAME_BYTES as usize, "the arguments or the result are too large for BPF's stack");
        Ok(Plan { in_registers, words })
    }
}

pub fn check_convention(convention: CallingConvention) -> Result<()> {
    match convention {
        CallingConvention::C | CallingConvention::FAST | CallingConvention::COLD => Ok(()),
        _ => Err(unknown_convention(convention)),
    }
}
