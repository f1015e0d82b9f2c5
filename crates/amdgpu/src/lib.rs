//! AMD's GPUs, where a *wave* of 64 *lanes* runs one instruction at a time.
//!
//! The target takes legal IR from the shared pipeline, and has machine IR of its own from there on: its values lie in
//! aligned runs of hundreds of registers, and its lanes and its wave follow different graphs. Start at `generate`.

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
mod instructions;
mod intrinsics;
#[cfg(test)]
#[path = "../../mc/testing/judge.rs"]
mod judge;
mod jumps;
mod kernel;
mod legality;
mod machine;
mod object;
mod prune;
mod registers;
mod schedule;
mod select;
mod shared;
mod syntax;
#[cfg(test)]
mod tests;
mod timing;
mod validity;

use std::sync::{Mutex, PoisonError};

use lowr_codegen::emit::Remarks;
use lowr_codegen::{Generator, Goal, ModuleFlags, Program, Stage, Target, Task};
use lowr_ir::{AttributeSet, CodeModel, Editor, Function, Module, Result, Source, View, Visibility, ensure};
use lowr_mc::assembler::Syntax;
use lowr_mc::{Architecture, ElfIdentity, Stream};

use self::attributes::{Convention, Limits};
use self::emit::Emitter;
use self::features::Platform;
use self::flow::Flow;
use self::instructions::Op;
use self::kernel::arguments::Arguments;
use self::kernel::{Summaries, Summary, Usage};
use self::machine::Operand;
use self::registers::{Bank, SCALAR_COUNT, SPARE};
use self::shared::Shared;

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

/// What is settled about a function before any code is chosen.
struct Profile {
    platform: Platform,
    convention: Convention,
    limits: Limits,
    shared: shared::Layout,
    makes_calls: bool,
    moves_stack: bool,
    /// From the arguments' address that the function is given to the hidden ones.
    hidden_offset: u32,
}

#[derive(Default)]
pub struct Buffers {
    machine: machine::Function,
    selection: select::Buffers,
}

impl Generator for Amdgpu {
    type Buffers = Buffers;

    const SYNTAX: &'static dyn Syntax = &assembler::Parser;

    fn generate(&self, _: &Platform, task: &mut Task, Buffers { machine, selection }: &mut Buffers) -> Result<()> {
        let (program, view) = (task.program, View::new(task.program.module, task.function));
        let profile = &self.profile(task)?;

        let flow = Flow::new(view, profile.convention)?;
        let (inputs, has_hidden_arguments) = select::run(task, profile, &flow, selection, machine)?;
        prune::run(machine);
        task.progress.printed_by(Stage::Select, |out| syntax::dump(machine, out));

        if task.goal != Goal::Quick {
            schedule::run(machine);
        }
        task.progress.printed_by(Stage::Refine, |out| syntax::dump(machine, out));

        let allocation = allocate::run(machine, profile)?;
        task.progress.printed_by(Stage::Allocate, |out| syntax::dump(machine, out));

        let frame = frame::open(machine, &allocation, profile)?;
        let mut registers = register_counts(machine, [0; 3]);
        copies::expand(machine, &frame, &allocation.lane_registers);
        task.progress.printed_by(Stage::Frame, |out| syntax::dump(machine, out));

        jumps::shorten(machine);
        timing::run(machine, self.platform.retries());
        task.progress.printed_by(Stage::Arrange, |out| syntax::dump(machine, out));

        let positions = &emit::positions(view, machine);
        let emitter = Emitter { program, view, function: machine, convention: profile.convention, positions };
        match machine.instructions().any(|instruction| instruction.op == Op::p_assembly) {
            true => task.session.write(program, task.stream, |stream, session| emitter.run(stream, session)),
            false => emitter.run(task.stream, task.session),
        }?;
        task.progress.listing(|stream| emitter.run(stream, task.session));

        registers = register_counts(machine, registers);
        if emit::may_branch_far(positions) {
            registers[0] = registers[0].max(SPARE.numbers().end);
        }
        let summary = Summary {
            convention: profile.convention,
            limits: profile.limits,
            inputs,
            has_hidden_arguments,
            usage: Usage {
                registers,
                stack_size: frame.size + machine.outgoing_size,
                is_unbounded: machine.has_dynamic_stack,
            },
            spills: [allocation.lane_count, allocation.stack_count],
            shared_size: profile.shared.size,
            has_dynamic_shared: profile.shared.has_dynamic,
            callees: shared::callees(view).collect(),
        };
        self.summaries.lock().unwrap_or_else(PoisonError::into_inner).insert(view.function.global, summary);
        Ok(())
    }

    fn adapt_function(
        platform: &Platform,
        module: &Module,
        function: &mut Function,
        editor: &mut Editor,
    ) -> Result<()> {
        adapt::function(platform.system, module, function, editor)
    }

    fn named_register(name: &[u8]) -> Option<u32> {
        let named = registers::NAMED.iter().find(|it| it.0.as_bytes() == name && it.1.overlaps(registers::EXEC));
        named.map(|it| it.1.first)
    }
}

impl Amdgpu {
    fn profile(&self, task: &mut Task) -> Result<Profile> {
        let (platform, view) = (self.platform, View::new(task.program.module, task.function));
        let convention = Convention::of_function(view.module, view.function.global)?;
        let makes_calls = shared::callees(view).next().is_some();
        let arguments = (convention == Convention::Kernel)
            .then(|| Arguments::of(view.module, view.function.global, platform.system));
        Ok(Profile {
            platform,
            convention,
            limits: Limits::of(view, task.decoder, platform.processor)?,
            shared: self.shared.layout(view, convention, platform.processor.shared_size)?,
            makes_calls,
            moves_stack: makes_calls || frame::is_dynamic(view),
            hidden_offset: arguments.transpose()?.map_or(0, |it| it.hidden_offset()),
        })
    }
}

/// Raises those of the three real banks to cover the function's operands.
fn register_counts(function: &machine::Function, mut counts: [u32; 3]) -> [u32; 3] {
    for registers in function.instructions().flat_map(|it| &it.operands).filter_map(Operand::registers) {
        if let Some(count) = counts
            .get_mut(registers.bank as usize)
            .filter(|_| registers.bank != Bank::Scalar || registers.first < SCALAR_COUNT)
        {
            *count = registers.numbers().end.max(*count);
        }
    }
    counts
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
            self.platform =
                self.platform.changed(module.function_attributes(id).string("target-features").unwrap_or_default());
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
