//! What one thread keeps from job to job.

use std::sync::Arc;

use lowr_ir::verify::Verifier;
use lowr_ir::{AttributeSet, ControlFlow, Decoder, Editor, Error, Function, GlobalId, Result, Source, View};
use lowr_mc::Stream;
use lowr_mc::assembler::Definitions;
use rustc_hash::FxHashMap;

use crate::assembly::Session;
use crate::debug::{self, Describer};
use crate::emit::Remark;
use crate::improve::Improver;
use crate::jobs::{Job, Product};
use crate::legalise::Legaliser;
use crate::lower::Lowerer;
use crate::module::{Image, emit_variable};
use crate::progress::Progress;
use crate::weights::Weights;
use crate::{Generator, Goal, Program, Stage};

/// One thread's buffers, which every function reuses.
pub(crate) struct Worker<'a, T: Generator> {
    pub program: &'a Program<'a>,
    pub target: &'a T,
    /// Keyed by the address of the interned attributes.
    subtargets: FxHashMap<*const AttributeSet, T::Subtarget>,
    pub decoder: Box<dyn Decoder + 'a>,
    pub function: Function,
    pub flow: ControlFlow,
    pub weights: Weights,
    pub passes: Passes,
    pub buffers: T::Buffers,
    pub describer: Option<Describer<'a>>,
    pub stream: Stream<'a>,
    pub session: Session,
    pub progress: Progress<'a>,
}

#[derive(Default)]
pub(crate) struct Passes {
    pub verifier: Verifier,
    pub editor: Editor,
    pub improver: Improver,
    pub lowerer: Lowerer,
    pub legaliser: Legaliser,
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
    pub(crate) weights: &'t Weights,
    pub(crate) describer: Option<&'t mut Describer<'a>>,
    pub(crate) outcome: Outcome,
}

impl<'t> Task<'t, '_> {
    pub fn view(&self) -> View<'t> {
        View::new(self.program.module, self.function)
    }
}

pub(crate) type Outcome = (Vec<Remark>, Option<Box<debug::Part>>);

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
        self.progress.timings.end_job();
        Ok(Product { fragment, remarks, debug_part, dump: std::mem::take(&mut self.progress.dump) })
    }

    pub fn subtarget(&mut self, id: GlobalId) -> Result<T::Subtarget> {
        let attributes = self.program.module.function_attributes(id);
        if let Some(&known) = self.subtargets.get(&std::ptr::from_ref(attributes)) {
            return Ok(known);
        }
        let subtarget = self.target.subtarget(attributes)?;
        self.subtargets.insert(attributes, subtarget);
        Ok(subtarget)
    }
}
