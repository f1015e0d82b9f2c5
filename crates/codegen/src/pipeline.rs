//! The stages that a function goes through, all on one worker while it is in the cache.

use std::sync::Arc;

use lowr_ir::verify::Verifier;
use lowr_ir::{AttributeSet, ControlFlow, Decoder, Editor, Error, Function, GlobalId, Module, Result, Source, View};
use lowr_mc::Stream;
use lowr_mc::assembler::{Definitions, Syntax};
use rustc_hash::FxHashMap;

use crate::allocate::{self, GlobalAllocator, LocalAllocator};
use crate::assembly::{self, Assembly, Session};
use crate::debug::{self, Describer};
use crate::emit::{self, Emit, Remark};
use crate::improve::Improver;
use crate::legalise::Legaliser;
use crate::lower::{self, Lowerer};
use crate::machine::MachineFunction;
use crate::module::{Image, emit_variable};
use crate::progress::Progress;
use crate::refine::Refiner;
use crate::schedule::{Job, Product};
use crate::select::{self, Scratch, Weights};
use crate::{Generator, Goal, Program, Stage, Subtarget, Target};

/// One thread's buffers, which every function reuses.
pub(crate) struct Worker<'a, T: Generator> {
    program: &'a Program<'a>,
    target: &'a T,
    /// Keyed by the address of the interned attributes.
    subtargets: FxHashMap<*const AttributeSet, T::Subtarget>,
    decoder: Box<dyn Decoder + 'a>,
    function: Function,
    flow: ControlFlow,
    weights: Weights,
    passes: Passes,
    buffers: T::Buffers,
    describer: Option<Describer<'a>>,
    stream: Stream<'a>,
    pub session: Session,
    pub progress: Progress<'a>,
}

#[derive(Default)]
struct Passes {
    verifier: Verifier,
    editor: Editor,
    improver: Improver,
    lowerer: Lowerer,
    legaliser: Legaliser,
    image: Image,
}

/// A function that is legal, and where its code is to go.
pub struct Task<'t, 'a> {
    pub program: &'a Program<'a>,
    pub function: &'t Function,
    pub flow: &'t ControlFlow,
    pub goal: Goal,
    pub decoder: &'t mut dyn Decoder,
    pub stream: &'t mut Stream<'a>,
    pub session: &'t mut Session,
    pub progress: &'t mut Progress<'a>,
    weights: &'t Weights,
    describer: Option<&'t mut Describer<'a>>,
    outcome: Outcome,
}

type Outcome = (Vec<Remark>, Option<Box<debug::Part>>);

#[derive(Default)]
pub struct MachineBuffers {
    machine: MachineFunction,
    selection: Scratch,
    refiner: Refiner,
    global_allocator: GlobalAllocator,
    local_allocator: LocalAllocator,
    image: Image,
}

impl<'a, T: Generator> Worker<'a, T> {
    fn compile_function(&mut self, id: GlobalId, number: u32) -> Result<Outcome> {
        let (program, module, options) = (self.program, self.program.module, self.program.options);
        let (target, goal) = (self.subtarget(id), program.goal(id));
        let Worker { decoder, function, flow, weights, passes, describer, stream, session, progress, .. } = self;

        decoder.body(id, function)?;
        progress.ir(Stage::Decode, function);

        flow.compute(function);
        if options.verify {
            passes.verifier.function(View::new(module, function), flow)?;
        }
        progress.ir(Stage::Verify, function);
        if !module[id].is_emitted() {
            return Ok(Default::default());
        }
        let describer = describer.as_mut().map_or(Ok(None), |it| it.start(&mut **decoder, function, number))?;

        let target = &target?;
        T::adapt_function(target, module, function, &mut passes.editor)?;
        weights.clear();
        if goal != Goal::Quick {
            weights.read(module, function, &mut **decoder)?;
            passes.improver.run(program, function, flow, passes.verifier.dominators(), weights, target)?;
        }
        progress.ir(Stage::Improve, function);

        if lower::is_needed(program, id) {
            passes.lowerer.run(program, function, weights, &mut **decoder, T::named_register)?;
            flow.compute(function);
        }
        if passes.legaliser.run(module, function, target)? {
            flow.compute(function);
        }
        progress.ir(Stage::Legalise, function);

        let (decoder, outcome) = (&mut **decoder, Outcome::default());
        let mut task =
            Task { program, function, flow, goal, decoder, stream, session, progress, weights, describer, outcome };
        self.target.generate(target, &mut task, &mut self.buffers)?;
        Ok(task.outcome)
    }
}

impl<T: Target<Subtarget: Subtarget>> Generator for T {
    type Buffers = MachineBuffers;

    const SYNTAX: &'static dyn Syntax = T::Subtarget::SYNTAX;
    const HAS_DEBUG_INFO: bool = true;
    const HAS_VERIFIER: bool = T::Subtarget::HAS_VERIFIER;

    fn generate(&self, target: &T::Subtarget, task: &mut Task, buffers: &mut MachineBuffers) -> Result<()> {
        let &mut Task { program, function, flow, goal, weights, .. } = task;
        let Task { decoder, stream, session, progress, describer, outcome, .. } = task;
        let (module, options, machine) = (program.module, program.options, &mut buffers.machine);

        select::run(program, target, function, flow, weights, &mut buffers.selection, machine)?;
        progress.machine::<T::Subtarget>(Stage::Select, machine);

        let registers = &machine.registers(T::Subtarget::REGISTERS);
        let is_refined =
            goal != Goal::Quick && buffers.refiner.prepare(machine, registers, goal, T::Subtarget::HAS_VERIFIER);
        if is_refined {
            T::Subtarget::combine(machine);
        }
        progress.machine::<T::Subtarget>(Stage::Refine, machine);

        if !(is_refined && buffers.global_allocator.run(machine, registers)) {
            buffers.local_allocator.run(machine, registers);
        }
        if options.verify_machine_code || cfg!(debug_assertions) {
            allocate::check(machine, registers)?;
        }
        if !machine.assembly.is_empty() {
            assembly::finish(View::new(module, function), machine)?;
        }
        progress.machine::<T::Subtarget>(Stage::Allocate, machine);
        if let Some(describer) = describer {
            describer.track(*decoder, function, machine)?;
            progress.timings.lap(Stage::Debug);
        }

        if is_refined {
            buffers.refiner.arrange::<T::Subtarget>(machine, goal);
        } else {
            buffers.refiner.shorten_jumps(machine);
        }
        progress.machine::<T::Subtarget>(Stage::Arrange, machine);

        let frame = target.lay_out_frame(View::new(module, function), machine)?;
        if is_refined {
            T::Subtarget::polish_in_frame(&frame, machine);
        }
        progress.machine::<T::Subtarget>(Stage::Frame, machine);

        let stops = describer.as_mut().map_or(Ok(&[][..]), |it| it.plan(*decoder, function, machine))?;
        progress.timings.lap(Stage::Debug);
        let mut emit = |stream: &mut _, session: &mut _| {
            emit::run(program, target, function, machine, (&frame, stops), &mut buffers.image, (stream, session))
        };
        let (remarks, first_stop) = if machine.assembly.is_empty() {
            emit(stream, session)
        } else {
            session.write(program, stream, &mut emit)
        }?;
        progress.listing(|stream| emit(stream, session));

        let described =
            describer.as_mut().map(|it| it.finish::<T::Subtarget>(*decoder, (machine, &frame), (stream, first_stop)));
        progress.timings.lap(Stage::Debug);
        *outcome = (remarks, described.transpose()?.map(Box::new));
        Ok(())
    }

    fn adapt_function(target: &T::Subtarget, module: &Module, body: &mut Function, editor: &mut Editor) -> Result<()> {
        target.adapt_function(module, body, editor)
    }

    fn named_register(name: &[u8]) -> Option<u32> {
        T::Subtarget::named_register(name)
    }
}

impl<'a, T: Generator> Worker<'a, T> {
    pub fn new(
        source: &'a dyn Source<'_>,
        program: &'a Program<'a>,
        target: &'a T,
        definitions: Arc<Definitions>,
    ) -> Self {
        let options = program.options;
        Worker {
            program,
            target,
            subtargets: FxHashMap::default(),
            decoder: source.decoder(!options.print_after.is_empty()),
            function: Function::default(),
            flow: ControlFlow::default(),
            weights: Weights::default(),
            passes: Passes::default(),
            buffers: T::Buffers::default(),
            describer: program.debug_info.as_ref().map(|info| Describer::new(program, info)),
            stream: Stream::new(&program.unit, options.format),
            session: Session::new(T::SYNTAX, definitions),
            progress: Progress::new(program),
        }
    }

    pub fn run(&mut self, job: Job, number: u32) -> Result<Product> {
        self.stream.start(number);
        self.session.start(number);
        let (remarks, debug_part) = match job {
            Job::Assembly => self.session.write_module(self.program, &mut self.stream).map(|()| Default::default())?,
            Job::Function(id) => self.compile_function(id, number).map_err(|error| error.in_global(id))?,
            Job::Variables(ids) => {
                for &id in ids {
                    emit_variable(self.program, id, &mut self.passes.image, &mut self.stream)
                        .map_err(|it| it.in_global(id))?;
                }
                self.progress.timings.lap(Stage::Data);
                Default::default()
            }
            Job::Nodes(roots) => {
                self.describer.iter_mut().for_each(|it| it.write_roots(&mut *self.decoder, roots));
                self.progress.timings.lap(Stage::Debug);
                Default::default()
            }
        };
        let fragment = self.stream.take().map_err(|error| Error::new(error.0))?;
        self.progress.timings.lap(Stage::Emit);
        Ok(Product { fragment, remarks, debug_part, dump: std::mem::take(&mut self.progress.dump) })
    }

    fn subtarget(&mut self, id: GlobalId) -> Result<T::Subtarget> {
        let attributes = self.program.module.function_attributes(id);
        if let Some(&known) = self.subtargets.get(&std::ptr::from_ref(attributes)) {
            return Ok(known);
        }
        let subtarget = self.target.subtarget(attributes)?;
        self.subtargets.insert(attributes, subtarget);
        Ok(subtarget)
    }
}
