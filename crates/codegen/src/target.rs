//! What a target provides. The pipeline is generic over it, so no call per instruction is dynamic.

use lowr_ir::{AttributeSet, CodeModel, Editor, Function, Module, Result, Source};
use lowr_mc::assembler::Syntax;
use lowr_mc::{Architecture, ElfIdentity, Stream};

use crate::assembly::Assembly;
use crate::emit::Remarks;
use crate::improve::Costs;
use crate::legalise::Capabilities;
use crate::machine::{Instruction, MachineFunction, RegisterFile};
use crate::{ModuleFlags, Program, Stage, Task};

/// An architecture, with the CPU and features that the user asked for.
pub trait Target: Sync {
    type Subtarget: Costs + Capabilities + Copy;

    const CODE_MODELS: &'static [CodeModel];
    /// The flag and the assembler's letter for sections that the larger code models keep out of the way.
    const LARGE_SECTION_FLAG: Option<(u32, &'static str)>;

    fn architecture(&self) -> &'static Architecture;
    fn data_layout(&self) -> &'static str;
    /// The target as a function with these attributes sees it.
    fn subtarget(&self, attributes: &AttributeSet) -> Result<Self::Subtarget>;

    /// Whether the sections of debug info refer to each other by relocations, as linking needs.
    fn relocates_debug_offsets(&self) -> bool {
        true
    }

    fn elf_identity(&self, _: &ModuleFlags) -> Result<ElfIdentity> {
        Ok(ElfIdentity::default())
    }

    /// Changes the module's globals as the target's conventions ask, before any function is compiled.
    fn adapt_module(&mut self, _: &mut dyn Source<'_>) -> Result<()> {
        Ok(())
    }

    /// Writes tables of the target's own about the functions that made remarks, once all are compiled.
    fn describe(&mut self, _: &dyn Source<'_>, _: &Program, _: &[Remarks], _: &mut Stream) -> Result<()> {
        Ok(())
    }
}

/// The way from legal IR to code. A target gets it from the shared machine IR by having a [`Subtarget`]. One whose
/// registers and control flow that IR cannot describe brings its own.
pub trait Generator: Target {
    /// What a worker keeps from one function to the next.
    type Buffers: Default;
    type Code<'c>: Code
    where
        Self: 'c;

    const SYNTAX: &'static dyn Syntax;
    const HAS_DEBUG_INFO: bool = false;
    /// See [`Subtarget`] for these.
    const HAS_VERIFIER: bool = false;
    fn adapt_function(subtarget: &Self::Subtarget, _: &Module, _: &mut Function, _: &mut Editor) -> Result<()>;
    fn named_register(name: &[u8]) -> Option<u32>;

    fn select<'c>(&'c self, _: &'c Self::Subtarget, _: &mut Task, _: &'c mut Self::Buffers) -> Result<Self::Code<'c>>;
}

/// A function's machine code, with a method for each [`Stage`] after selection.
pub trait Code {
    type Frame;

    fn refine(&mut self, _: &Task);
    fn allocate(&mut self, _: &mut Task) -> Result<()>;
    fn arrange(&mut self, _: &Task);
    fn frame(&mut self, _: &Task) -> Result<Self::Frame>;
    fn emit(&mut self, _: &Self::Frame, _: &mut Task) -> Result<()>;

    /// As it is after that stage.
    fn print(&self, _: &Module, _: Stage, out: &mut Vec<u8>);
}

pub trait Subtarget: Costs + Capabilities + Assembly + Copy {
    const REGISTERS: &'static RegisterFile;
    /// Whether code runs only once a verifier has followed each value from register to register. Such code is always
    /// optimised, for size, and in no way that hides from the verifier what a comparison has proved.
    const HAS_VERIFIER: bool = false;

    /// Turns the target's intrinsics that stand for plain IR into that. It adds no blocks.
    fn adapt_function(&self, _: &Module, _: &mut Function, _: &mut Editor) -> Result<()> {
        Ok(())
    }

    /// Joins instructions within their blocks before allocation, above `-O0`.
    fn combine(_: &mut MachineFunction) {}

    /// Improves allocated code within its blocks, above `-O0`.
    fn polish(_: &mut MachineFunction) {}

    /// The target's code for the register that `llvm.read_register` means by a name. One that is allocated has none.
    fn named_register(_: &[u8]) -> Option<u32> {
        None
    }

    /// The name of one of the target's own instructions, for dumps.
    fn mnemonic(instruction: &Instruction) -> String;
}
