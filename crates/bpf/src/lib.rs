//! BPF, as the Linux kernel runs it and as libbpf loads it.
//!
//! The verifier is the real machine: code that is right, but that it cannot follow, is wrong. So a value stays in one
//! register from its bounds check to its use, constant offsets go in the access itself, and spills are whole words.

mod abi;
mod adapt;
mod assembler;
mod btf;
mod emit;
mod encode;
pub mod features;
mod frame;
mod instructions;
mod legality;
mod object;
mod patch;
mod registers;
mod select;
mod syntax;
#[cfg(test)]
mod tests;

use std::path::Path;

use lowr_codegen::Program;
use lowr_codegen::emit::Remarks;
use lowr_codegen::machine::{Instruction, RegisterFile};
use lowr_ir::{AttributeSet, CodeModel, Editor, Function, Module, Result, Source};
use lowr_mc::{Architecture, ByteOrder, Stream};

use features::Features;

/// What the user may choose beyond the processor and its features.
#[derive(Clone, Copy)]
pub struct Settings {
    pub byte_order: ByteOrder,
    /// The most bytes in one function's frame.
    pub stack_size: u32,
    /// `None` for no jump tables at all.
    pub min_jump_table_entries: Option<u32>,
    /// Fetches a source file, whose lines the verifier's log then quotes.
    pub read_source: Option<ReadSource>,
}

pub type ReadSource = fn(&Path) -> Option<Vec<u8>>;

pub struct Bpf {
    subtarget: Subtarget,
    types: btf::Types,
}

impl Bpf {
    /// `changes` is a list such as `+alu32,-ldsx`. Also returns a warning for each name that is not known.
    pub fn new(cpu: &str, changes: &str, settings: Settings) -> (Bpf, Vec<String>) {
        let mut warnings = Vec::new();
        let features = Features::of_cpu(cpu).unwrap_or_else(|| {
            warnings.push(lowr_codegen::features::unknown_cpu(cpu, "v1"));
            Features::V1
        });
        let features = features.changed(changes, |warning| warnings.push(warning));
        (Bpf { subtarget: Subtarget { features, settings, has_btf: false }, types: btf::Types::default() }, warnings)
    }
}

impl lowr_codegen::Target for Bpf {
    type Subtarget = Subtarget;

    const CODE_MODELS: &'static [CodeModel] = &[CodeModel::Small, CodeModel::Medium, CodeModel::Large];
    const LARGE_SECTION_FLAG: Option<(u32, &'static str)> = None;

    fn architecture(&self) -> &'static Architecture {
        if self.subtarget.is_big_endian() { &object::BIG_ENDIAN } else { &object::LITTLE_ENDIAN }
    }

    fn data_layout(&self) -> &'static str {
        match self.subtarget.settings.byte_order {
            ByteOrder::Little => "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128",
            ByteOrder::Big => "E-m:e-p:64:64-i64:64-i128:128-n32:64-S128",
        }
    }

    /// As in `llc`, only the command line chooses the processor: one kernel loads the whole object.
    fn subtarget(&self, _: &AttributeSet) -> Result<Subtarget> {
        Ok(self.subtarget)
    }

    fn relocates_debug_offsets(&self) -> bool {
        !self.subtarget.has(Features::DWARF_OFFSETS)
    }

    fn adapt_module(&mut self, source: &mut dyn Source<'_>) -> Result<()> {
        let has_units = |named: &lowr_ir::NamedMetadata| *named.name == *b"llvm.dbg.cu" && !named.nodes.is_empty();
        self.subtarget.has_btf = source.module().named_metadata.iter().any(has_units);
        adapt::module(source.module_mut());
        btf::number_requested_types(source).map(|types| self.types = types)
    }

    fn describe(
        &mut self,
        source: &dyn Source<'_>,
        program: &Program,
        functions: &[Remarks],
        stream: &mut Stream,
    ) -> Result<()> {
        if !self.subtarget.has_btf {
            return Ok(());
        }
        btf::write(source, program, std::mem::take(&mut self.types), self.subtarget.settings, functions, stream)
    }
}

#[derive(Clone, Copy)]
pub struct Subtarget {
    features: Features,
    settings: Settings,
    has_btf: bool,
}

impl Subtarget {
    #[inline]
    fn has(&self, features: Features) -> bool {
        self.features.contains(features)
    }

    fn is_big_endian(&self) -> bool {
        self.settings.byte_order == ByteOrder::Big
    }
}

impl lowr_codegen::Subtarget for Subtarget {
    const REGISTERS: &'static RegisterFile = &registers::FILE;
    const HAS_VERIFIER: bool = true;

    fn adapt_function(&self, module: &Module, function: &mut Function, editor: &mut Editor) -> Result<()> {
        adapt::function(module, function, editor)
    }

    fn mnemonic(instruction: &Instruction) -> String {
        instructions::Kind::of(instruction).name()
    }
}
