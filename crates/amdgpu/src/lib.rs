//! AMD's GPUs, where a *wave* of 64 *lanes* runs one instruction at a time.
//!
//! The target takes legal IR from the shared pipeline, and has machine IR of its own from there on: its values lie in
//! aligned runs of hundreds of registers, and its lanes and its wave follow different graphs. Start at [`generator`].

mod abi;
mod adapt;
mod allocate;
mod assembler;
mod attributes;
mod copies;
mod emit;
mod encode;
pub mod features;
mod flow;
mod frame;
mod generator;
mod instructions;
mod intrinsics;
mod jumps;
mod kernel;
mod legality;
mod local_data;
mod machine;
mod object;
mod prune;
mod registers;
mod schedule;
mod select;
mod syntax;
#[cfg(test)]
mod tests;
mod timing;
mod validity;

use std::sync::{Mutex, PoisonError};

use lowr_codegen::emit::Remarks;
use lowr_codegen::{ModuleFlags, Program, Target};
use lowr_ir::{AttributeSet, CodeModel, Result, Source, Visibility, ensure};
use lowr_mc::{Architecture, ElfIdentity, Stream};

use self::attributes::Convention;
use self::features::Platform;
use self::kernel::Summaries;
use self::local_data::Shared;

pub struct Amdgpu {
    platform: Platform,
    shared: Shared,
    summaries: Mutex<Summaries>,
}

impl Amdgpu {
    /// `changes` is a list such as `+xnack,-sramecc`.
    pub fn new(triple: &str, cpu: &str, changes: &str) -> Result<Amdgpu> {
        Ok(Amdgpu {
            platform: Platform::new(triple, cpu, changes)?,
            shared: Shared::default(),
            summaries: Mutex::default(),
        })
    }
}

impl Target for Amdgpu {
    type Subtarget = Platform;

    const CODE_MODELS: &'static [CodeModel] = &[CodeModel::Small, CodeModel::Medium, CodeModel::Large];
    const LARGE_SECTION_FLAG: Option<(u32, &'static str)> = None;

    fn architecture(&self) -> &'static Architecture {
        &object::ARCHITECTURE
    }

    fn elf_identity(&self, flags: &ModuleFlags) -> Result<ElfIdentity> {
        Ok(self.platform.elf_identity(features::code_object_version(flags)?))
    }

    fn data_layout(&self) -> &'static str {
        "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-\
         p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-\
         n32:64-S32-A5-G1-ni:7:8:9"
    }

    /// One object is for one processor.
    fn subtarget(&self, attributes: &AttributeSet) -> Result<Platform> {
        let (name, wanted) = (self.platform.processor.name, attributes.string("target-cpu").unwrap_or_default());
        ensure!(
            wanted.is_empty() || wanted == name.as_bytes(),
            "the function is for {}, and not for {name}",
            wanted.escape_ascii()
        );
        Ok(self.platform)
    }

    fn adapt_module(&mut self, source: &mut dyn Source<'_>) -> Result<()> {
        let module = source.module_mut();
        module.claim_intrinsics("llvm.amdgcn.", intrinsics::find)?;
        for id in
            module.global_ids().filter(|&id| module[id].as_function().is_some_and(|it| it.has_body)).collect::<Vec<_>>()
        {
            let own = module.function_attributes(id).string("target-features").unwrap_or_default();
            self.platform = self.platform.changed(&String::from_utf8_lossy(own));
            // A descriptor holds the distance to its kernel, which nothing may then take the place of.
            let is_kernel = matches!(Convention::of_function(module, id), Ok(Convention::Kernel));
            let global = &mut module.globals[id.index()];
            if is_kernel && global.visibility == Visibility::Default && !global.linkage.is_local() {
                global.visibility = Visibility::Protected;
            }
        }
        Shared::new(source).map(|shared| self.shared = shared)
    }

    fn describe(&mut self, _: &dyn Source<'_>, program: &Program, _: &[Remarks], stream: &mut Stream) -> Result<()> {
        kernel::describe(
            program,
            self.platform,
            self.summaries.get_mut().unwrap_or_else(PoisonError::into_inner),
            stream,
        )
    }
}
