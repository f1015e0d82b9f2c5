//! The stages that a function goes through, all on one worker while it is in the cache.

use lowr_ir::verify::Verifier;
use lowr_ir::{AttributeSet, ControlFlow, Decoder, Error, Function, GlobalId, Result, Source, View, print};
use lowr_mc::{Format, Stream};
use rustc_hash::FxHashMap;

use crate::allocate::{self, GlobalAllocator, LocalAllocator};
use crate::emit::{self, Emit};
use crate::improve::Improver;
use crate::legalise::Legaliser;
use crate::machine::{self, MachineFunction};
use crate::module::{Image, emit_variable};
use crate::refine::Refiner;
use crate::schedule::{Job, Product};
use crate::select::{self, Scratch, Weights};
use crate::{Goal, Program, Stage, Subtarget, Target, Timings};

/// One thread's buffers, which every function reuses.
pub(crate) struct Worker<'a, T: Target> {
    program: &'a Program<'a>,
    target: &'a T,
    /// Keyed by the address of the interned attributes.
    subtargets: FxHashMap<*const AttributeSet, T::Subtarget>,
    decoder: Box<dyn Decoder + 'a>,
    stream: Stream<'a>,
    buffers: Buffers,
    dump: Vec<u8>,
    pub timings: Timings,
}

#[derive(Default)]
struct Buffers {
    function: Function,
    flow: ControlFlow,
    verifier: Verifier,
    improver: Improver,
    legaliser: Legaliser,
    selection: Scratch,
    machine: MachineFunction,
    weights: Weights,
    refiner: Refiner,
    global_allocator: GlobalAllocator,
    local_allocator: LocalAllocator,
    image: Image,
}

impl<'a, T: Target> Worker<'a, T> {
    fn compile_function(&mut self, id: GlobalId) -> Result<()> {
        let (program, module, options) = (self.program, self.program.module, self.program.options);
        let (registers, goal) = (T::Subtarget::REGISTERS, program.goal(id));

        self.stage(Stage::Decode, |it| it.decoder.body(id, &mut it.buffers.function))?;
        self.stage(Stage::Verify, |Worker { buffers: Buffers { function, flow, verifier, .. }, .. }| {
            flow.compute(function);
            if options.verify { verifier.function(View::new(module, function), flow) } else { Ok(()) }
        })?;
        if !module[id].is_emitted() {
            return Ok(());
        }
        let target = &self.subtarget(id)?;
        self.buffers.weights.clear();
        if goal != Goal::Quick {
            self.stage(
                Stage::Improve,
                |Worker { buffers: Buffers { function, flow, weights, improver, .. }, decoder, .. }| {
                    weights.read(module, function, &mut **decoder)?;
                    improver.run(module, function, flow, weights, goal, target)
                },
            )?;
        }
        self.stage(Stage::Legalise, |Worker { buffers: Buffers { function, flow, legaliser, .. }, .. }| {
            if legaliser.run(module, function, target)? {
                flow.compute(function);
            }
            Ok(())
        })?;
        self.stage(
            Stage::Select,
            |Worker { buffers: Buffers { function, flow, weights, selection, machine, .. }, .. }| {
                select::run(program, target, function, flow, weights, selection, machine)
            },
        )?;
        let is_refined = goal != Goal::Quick
            && self
                .stage(Stage::Refine, |it| Ok(it.buffers.refiner.prepare(&mut it.buffers.machine, registers, goal)))?;
        self.stage(
            Stage::Allocate,
            |Worker { buffers: Buffers { machine, global_allocator, local_allocator, .. }, .. }| {
                if !(is_refined && global_allocator.run(machine, registers)) {
                    local_allocator.run(machine, registers);
                }
                if options.verify_machine_code || cfg!(debug_assertions) {
                    allocate::check(machine, registers)
                } else {
                    Ok(())
                }
            },
        )?;
        if is_refined {
            self.stage(Stage::Arrange, |Worker { buffers: Buffers { machine, refiner, .. }, .. }| {
                refiner.arrange(machine, registers, goal);
                Ok(())
            })?;
        }
        let frame = self.stage(Stage::Frame, |Worker { buffers: Buffers { function, machine, .. }, .. }| {
            target.lay_out_frame(program, View::new(module, function), machine)
        })?;
        self.stage(Stage::Emit, |Worker { buffers: Buffers { function, machine, image, .. }, stream, dump, .. }| {
            let mut emit =
                |stream: &mut Stream<'a>| emit::run(program, target, function, machine, &frame, image, stream);
            if options.print_after.contains(&Stage::Emit) {
                let mut listing = Stream::new(&program.unit, Format::Assembly);
                emit(&mut listing)?;
                heading(Stage::Emit, &module[id].name, dump);
                dump.extend(listing.take().iter().flat_map(|fragment| fragment.text()));
            }
            emit(stream)
        })
    }

    /// Runs one stage, with its timing and its dump.
    #[inline]
    fn stage<R>(&mut self, stage: Stage, work: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        let start = self.timings.start();
        let result = work(self)?;
        self.timings.stop(stage, start);
        if stage != Stage::Emit && self.program.options.print_after.contains(&stage) {
            self.print(stage);
        }
        Ok(result)
    }

    #[cold]
    fn print(&mut self, stage: Stage) {
        let view = View::new(self.program.module, &self.buffers.function);
        heading(stage, &view.module[view.function.global].name, &mut self.dump);
        if stage < Stage::Select {
            print::function(view, &mut self.dump);
        } else {
            machine::print::<T::Subtarget>(view.module, &self.buffers.machine, stage, &mut self.dump);
        }
    }

    pub fn new(source: &'a dyn Source<'_>, program: &'a Program<'a>, target: &'a T) -> Self {
        let options = program.options;
        Worker {
            program,
            target,
            subtargets: FxHashMap::default(),
            decoder: source.decoder(!options.print_after.is_empty()),
            stream: Stream::new(&program.unit, options.format),
            buffers: Buffers::default(),
            dump: Vec::new(),
            timings: Timings::new(options.time_stages),
        }
    }

    pub fn run(&mut self, job: Job, number: u32) -> Result<Product> {
        self.stream.start(number);
        match job {
            Job::Function(id) => self.compile_function(id).map_err(|error| error.in_global(id))?,
            Job::Variables(ids) => self.timings.time(Stage::Data, || {
                ids.iter().try_for_each(|&id| {
                    emit_variable(self.program, id, &mut self.buffers.image, &mut self.stream)
                        .map_err(|it| it.in_global(id))
                })
            })?,
        }
        let fragment = self.timings.time(Stage::Emit, || self.stream.take()).map_err(|error| Error::new(error.0))?;
        Ok(Product { fragment, dump: std::mem::take(&mut self.dump) })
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

fn heading(stage: Stage, function: &[u8], out: &mut Vec<u8>) {
    out.extend(format!("; *** {} after {} ***\n", function.escape_ascii(), stage.name()).bytes());
}
