//! What the runtime is told of each kernel. A kernel needs what it uses, and what any function that it may call does.

pub mod arguments;
mod descriptor;
mod document;
mod metadata;

use lowr_codegen::Program;
use lowr_ir::{Error, GlobalId, Result};
use lowr_mc::{Section, SectionKind, Stream};
use rustc_hash::{FxHashMap, FxHashSet};

use self::arguments::{Arguments, HIDDEN_SIZE};
use crate::attributes::{Convention, Inputs, Limits};
use crate::features::{Platform, System};
use crate::object::NOTHING;
use crate::registers::SCALAR_COUNT;

/// The processor fetches so many dwords beyond the code that it runs.
const FETCHED_AHEAD: usize = 256;

#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// One more than the highest scalar, vector and accumulation register.
    pub registers: [u32; 3],
    /// Of each lane.
    pub stack_size: u32,
    /// Whether the stack may grow beyond that.
    pub is_unbounded: bool,
}

/// What compiling a function has found.
pub struct Summary {
    pub convention: Convention,
    pub limits: Limits,
    pub inputs: Inputs,
    pub has_hidden_arguments: bool,
    pub usage: Usage,
    /// The dwords that are spilled: scalars, and vectors.
    pub spills: [u32; 2],
    pub shared_size: u32,
    pub has_dynamic_shared: bool,
    /// `None` stands for any function at all.
    pub callees: Vec<Option<GlobalId>>,
}

pub type Summaries = FxHashMap<GlobalId, Summary>;

struct Kernel<'k> {
    id: GlobalId,
    platform: Platform,
    own: &'k Summary,
    usage: Usage,
    arguments: Arguments,
}

impl Kernel<'_> {
    /// The accumulation registers follow the others, from here.
    fn first_accumulator(&self) -> u32 {
        self.usage.registers[1].max(1).next_multiple_of(4)
    }

    fn vector_count(&self) -> u32 {
        match self.usage.registers {
            [_, vectors, 0] => vectors,
            [.., accumulators] => self.first_accumulator() + accumulators,
        }
    }

    fn scalar_count(&self) -> u32 {
        self.usage.registers[0] + self.platform.processor.extra_scalars
    }

    fn arguments_size(&self) -> u32 {
        if self.own.has_hidden_arguments {
            self.arguments.hidden_offset() + HIDDEN_SIZE
        } else {
            self.arguments.size.next_multiple_of(4)
        }
    }
}

pub fn describe(program: &Program, platform: Platform, summaries: &Summaries, stream: &mut Stream) -> Result<()> {
    let module = program.module;
    let entries = module
        .global_ids()
        .filter_map(|id| Some((id, summaries.get(&id).filter(|it| it.convention != Convention::Function)?)));
    let mut kernels = Vec::new();
    for (id, own) in entries {
        let (usage, arguments) = (total_usage(program, id, summaries), Arguments::of(module, id, platform.system)?);
        let kernel = Kernel { id, platform, own, usage, arguments };
        if kernel.vector_count() > own.limits.registers {
            let message = format!(
                "with its callees the kernel needs {} vector registers, and may have {}",
                kernel.vector_count(),
                own.limits.registers
            );
            return Err(Error::new(message).in_global(id));
        }
        kernels.push(kernel);
    }
    stream.begin(Section::new(".text", SectionKind::Code), 2);
    if let (Stream::Assembly(stream), true) = (&mut *stream, platform.system == System::Hsa) {
        writeln!(
            stream,
            "\t.amdgcn_target \"{}\"\n\t.amdhsa_code_object_version {}",
            platform.name(),
            crate::features::code_object_version(&program.flags)?
        );
    }
    match stream {
        _ if platform.system == System::None => {}
        Stream::Assembly(stream) => writeln!(stream, "\t.fill {FETCHED_AHEAD}, 4, {NOTHING:#x}"),
        Stream::Object(stream) => stream.code().extend(NOTHING.to_le_bytes().repeat(FETCHED_AHEAD)),
    }
    match platform.system {
        System::Hsa => {
            kernels.retain(|kernel| kernel.own.convention == Convention::Kernel);
            kernels.iter().for_each(|kernel| descriptor::write(program, kernel, stream));
            metadata::for_hsa(program, platform, &kernels).write("amdgpu_metadata", stream);
        }
        System::Pal => kernels
            .last()
            .into_iter()
            .for_each(|it| metadata::for_pal(program, it).write("amdgpu_pal_metadata", stream)),
        System::None => kernels.iter().for_each(|kernel| descriptor::write_settings(kernel, stream)),
    }
    Ok(())
}

/// A walk in depth over the functions that a kernel may come to.
fn total_usage(program: &Program, kernel: GlobalId, summaries: &Summaries) -> Usage {
    let (mut total, mut depths, mut is_open) =
        (Usage::default(), FxHashMap::<GlobalId, u32>::default(), FxHashSet::default());
    let widen = |total: &mut Usage, registers: [u32; 3]| {
        total.registers = std::array::from_fn(|it| total.registers[it].max(registers[it]))
    };
    let (mut pending, mut calls_any, mut calls_outside) = (vec![(kernel, false)], false, false);
    while let Some((id, is_done)) = pending.pop() {
        let Some(own) = summaries.get(&id) else {
            calls_outside = true;
            continue;
        };
        if is_done {
            let deepest = own.callees.iter().filter_map(|callee| depths.get(&(*callee)?)).max().copied().unwrap_or(0);
            depths.insert(id, own.usage.stack_size.saturating_add(deepest));
            is_open.remove(&id);
        } else if is_open.contains(&id) {
            total.is_unbounded = true;
        } else if !depths.contains_key(&id) {
            is_open.insert(id);
            widen(&mut total, own.usage.registers);
            (total.is_unbounded, calls_any) =
                (total.is_unbounded || own.usage.is_unbounded, calls_any || own.callees.contains(&None));
            pending.push((id, true));
            pending.extend(own.callees.iter().flatten().map(|&callee| (callee, false)));
        }
    }
    if calls_any {
        summaries
            .values()
            .filter(|it| it.convention == Convention::Function)
            .for_each(|it| widen(&mut total, it.usage.registers));
        calls_outside |= program
            .module
            .globals
            .iter()
            .any(|it| it.as_function().is_some() && it.is_declaration() && !it.is_intrinsic());
    }
    if calls_outside {
        let limit = summaries[&kernel].limits.registers;
        let vectors = (limit - total.registers[2].next_multiple_of(4).min(limit)).min(crate::registers::VECTOR_COUNT);
        widen(&mut total, [SCALAR_COUNT, vectors, 0]);
    }
    Usage { stack_size: depths[&kernel], is_unbounded: total.is_unbounded || calls_any || calls_outside, ..total }
}
