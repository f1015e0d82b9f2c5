//! AArch64 with the AAPCS64, in little-endian ELF.

mod abi;
mod assembler;
mod combine;
mod emit;
mod encode;
mod expand;
pub mod features;
mod frame;
mod instructions;
mod intrinsics;
mod legality;
mod object;
mod protection;
mod registers;
mod select;
mod syntax;
#[cfg(test)]
mod tests;

use lowr_codegen::emit::Remarks;
use lowr_codegen::machine::{Instruction, MachineFunction, RegisterFile, RegisterSet};
use lowr_codegen::patchable::Patchable;
use lowr_codegen::{ModuleFlags, Program};
use lowr_ir::{AttributeKind, AttributeSet, CodeModel, Result, Source};
use lowr_mc::{Architecture, Stream};

use features::{Features, Processor};
use instructions::{Op, Size};
use protection::Protection;

/// The target, with the `-mcpu` and `-mattr` of the command line.
pub struct AArch64 {
    cpu: Processor,
    changes: String,
    /// What the module asks for.
    protection: Protection,
}

impl AArch64 {
    /// `changes` is a list such as `+lse,-crc`. Also returns a warning for each name that is not known, and ignored.
    pub fn new(cpu: &str, changes: &str) -> (AArch64, Vec<String>) {
        let mut warnings = Vec::new();
        let cpu = Processor::of(cpu).unwrap_or_else(|| {
            warnings.push(lowr_codegen::features::unknown_cpu(cpu, "generic"));
            Processor::GENERIC
        });
        cpu.changed(changes, |warning| warnings.push(warning));
        (AArch64 { cpu, changes: changes.into(), protection: Protection::default() }, warnings)
    }
}

impl lowr_codegen::Target for AArch64 {
    type Subtarget = Subtarget;

    /// What suits the small model suits the tiny one.
    const CODE_MODELS: &'static [CodeModel] = &[CodeModel::Tiny, CodeModel::Small, CodeModel::Large];
    const LARGE_SECTION_FLAG: Option<(u32, &'static str)> = None;

    fn architecture(&self) -> &'static Architecture {
        &object::ARCHITECTURE
    }

    fn data_layout(&self) -> &'static str {
        "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
    }

    fn describe(&mut self, _: &dyn Source<'_>, program: &Program, _: &[Remarks], stream: &mut Stream) -> Result<()> {
        protection::note(program, stream);
        Ok(())
    }

    fn adapt_module(&mut self, source: &mut dyn Source<'_>) -> Result<()> {
        self.protection = Protection::of_module(&ModuleFlags::read(source.module(), &mut *source.decoder(false))?);
        source.module_mut().claim_intrinsics("llvm.aarch64.", intrinsics::find)
    }

    /// As in `llc`, a function's CPU wins over the command line's, and the command line's features over its own.
    fn subtarget(&self, attributes: &AttributeSet) -> Result<Subtarget> {
        lowr_codegen::attributes::check(attributes)?;
        let text = |key| attributes.string(key).map(String::from_utf8_lossy);
        let cpu = text("target-cpu").map_or(self.cpu, |cpu| Processor::of(&cpu).unwrap_or(Processor::GENERIC));
        let own = text("target-features").unwrap_or_default();
        let Processor { features, reserved } = cpu.changed(&own, |_| {}).changed(&self.changes, |_| {});
        let volunteers_vectors = features.contains(Features::NEON) && !attributes.has(AttributeKind::NoImplicitFloat);
        Ok(Subtarget {
            features,
            reserved,
            volunteers_vectors,
            protection: self.protection.with(attributes, &own)?,
            patchable: Patchable::of(attributes)?,
        })
    }
}

/// The target as one function sees it.
#[derive(Clone, Copy)]
pub struct Subtarget {
    features: Features,
    reserved: RegisterSet,
    /// Whether code that has no floats or vectors may use their registers.
    volunteers_vectors: bool,
    protection: Protection,
    patchable: Patchable,
}

impl Subtarget {
    #[inline]
    fn has(&self, features: Features) -> bool {
        self.features.contains(features)
    }

    fn has_op(&self, op: Op, size: Size) -> bool {
        op.row().needs(size).is_some_and(|needed| self.has(needed))
    }
}

impl lowr_codegen::Subtarget for Subtarget {
    const REGISTERS: &'static RegisterFile = &registers::FILE;

    fn combine(function: &mut MachineFunction) {
        combine::before_allocation(function);
    }

    fn polish(function: &mut MachineFunction) {
        combine::drop_repeated_comparisons(function);
    }

    fn named_register(name: &[u8]) -> Option<u32> {
        select::state::register_code(name)
    }

    fn mnemonic(instruction: &Instruction) -> String {
        syntax::machine_mnemonic(instruction)
    }
}
