//! What a target provides. The pipeline is generic over it, so no call per instruction is dynamic.

use lowr_ir::{AttributeSet, CodeModel, Result};
use lowr_mc::Architecture;

use crate::emit::Emit;
use crate::improve::Costs;
use crate::legalise::Capabilities;
use crate::machine::{Instruction, RegisterFile};
use crate::select::Select;

/// An architecture, with the CPU and features that the user asked for.
pub trait Target: Sync {
    type Subtarget: Subtarget;

    const ARCHITECTURE: &'static Architecture;
    const DATA_LAYOUT: &'static str;
    const CODE_MODELS: &'static [CodeModel];
    /// The flag and the assembler's letter for sections that the larger code models keep out of the way.
    const LARGE_SECTION_FLAG: Option<(u32, &'static str)>;

    /// The target as a function with these attributes sees it.
    fn subtarget(&self, attributes: &AttributeSet) -> Result<Self::Subtarget>;
}

pub trait Subtarget: Costs + Capabilities + Select + Emit + Copy {
    const REGISTERS: &'static RegisterFile;

    /// The name of one of the target's own instructions, for dumps.
    fn mnemonic(instruction: &Instruction) -> String;
}
