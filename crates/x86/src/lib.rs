//! x86-64 with the System V ABI.

mod abi;
mod assembler;
mod combine;
mod emit;
mod encode;
mod expand;
pub mod features;
mod frame;
mod instructions;
pub mod intrinsics;
mod legality;
mod object;
mod protection;
mod registers;
mod select;
mod syntax;
mod zeroupper;

use lowr_codegen::Program;
use lowr_codegen::emit::Remarks;
use lowr_codegen::machine::{Instruction, MachineFunction, RegisterFile};
use lowr_ir::{AttributeKind, AttributeSet, CodeModel, Result, Source, ensure};
use lowr_mc::{Architecture, Stream};

use features::Features;

/// The target, with the `-mcpu` and `-mattr` of the command line.
pub struct X86 {
    cpu: Features,
    changes: String,
}

impl X86 {
    /// `changes` is a list such as `+avx2,-bmi`. Also returns a warning for each name that is not known, and ignored.
    pub fn new(cpu: &str, changes: &str) -> (X86, Vec<String>) {
        let mut warnings = Vec::new();
        let cpu = Features::of_cpu(cpu).unwrap_or_else(|| {
            warnings.push(lowr_codegen::features::unknown_cpu(cpu, "x86-64"));
            Features::BASELINE
        });
        cpu.changed(changes, |warning| warnings.push(warning));
        (X86 { cpu, changes: changes.into() }, warnings)
    }
}

impl lowr_codegen::Target for X86 {
    type Subtarget = Subtarget;

    const CODE_MODELS: &'static [CodeModel] =
        &[CodeModel::Small, CodeModel::Kernel, CodeModel::Medium, CodeModel::Large];
    const LARGE_SECTION_FLAG: Option<(u32, &'static str)> = Some((object::SHF_X86_64_LARGE, "l"));

    fn architecture(&self) -> &'static Architecture {
        &object::ARCHITECTURE
    }

    fn data_layout(&self) -> &'static str {
        "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
    }

    fn describe(&mut self, _: &dyn Source<'_>, program: &Program, _: &[Remarks], stream: &mut Stream) -> Result<()> {
        protection::note(program, stream);
        Ok(())
    }

    fn adapt_module(&mut self, source: &mut dyn Source<'_>) -> Result<()> {
        source.module_mut().claim_intrinsics("llvm.x86.", intrinsics::find)
    }

    /// As in `llc`, a function's CPU wins over the command line's, and the command line's features over its own.
    fn subtarget(&self, attributes: &AttributeSet) -> Result<Subtarget> {
        lowr_codegen::attributes::check(attributes)?;
        let text = |key| attributes.string(key).map(String::from_utf8_lossy);
        let cpu = text("target-cpu").map_or(self.cpu, |cpu| Features::of_cpu(&cpu).unwrap_or(Features::BASELINE));
        let own = text("target-features").unwrap_or_default();
        let features = cpu.changed(&own, |_| {}).changed(&self.changes, |_| {});
        ensure!(!own.contains("+retpoline") && !own.contains("+lvi-"), "hardened indirect branches are not supported");
        let volunteers_vectors = features.contains(Features::SSE2) && !attributes.has(AttributeKind::NoImplicitFloat);
        let tuning = text("tune-cpu").and_then(|cpu| Features::of_cpu(&cpu)).unwrap_or(features);
        let number = |key| text(key).and_then(|it| it.parse::<u32>().ok());
        let prefers_256 =
            number("prefer-vector-width").map_or(tuning.contains(Features::PREFER_256), |bits| bits < 512);
        let avoids_512 = prefers_256
            && features.contains(Features::AVX512VL)
            && number("min-legal-vector-width").is_some_and(|bits| bits <= 256);
        let uses_512_bits = features.contains(Features::AVX512F) && !avoids_512;
        let entry = protection::Entry::of(attributes)?;
        Ok(Subtarget { features, uses_512_bits, volunteers_vectors, entry })
    }
}

/// The target as one function sees it.
#[derive(Clone, Copy)]
pub struct Subtarget {
    features: Features,
    /// They slow some processors down, so there a function may say that it has no need of them.
    uses_512_bits: bool,
    /// Whether code that has no floats or vectors may use their registers to move memory.
    volunteers_vectors: bool,
    entry: protection::Entry,
}

impl Subtarget {
    #[inline]
    fn has(&self, features: Features) -> bool {
        self.features.contains(features)
    }
}

impl lowr_codegen::Subtarget for Subtarget {
    const REGISTERS: &'static RegisterFile = &registers::FILE;

    fn polish(function: &mut MachineFunction) {
        combine::drop_repeated_comparisons(function);
    }

    fn named_register(name: &[u8]) -> Option<u32> {
        match name {
            b"rsp" | b"esp" => Some(registers::RSP.0.into()),
            b"rbp" | b"ebp" => Some(registers::RBP.0.into()),
            _ => None,
        }
    }

    fn mnemonic(instruction: &Instruction) -> String {
        syntax::machine_mnemonic(instruction)
    }
}
