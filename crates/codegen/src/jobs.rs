//! Shares the module's functions and variables out among the workers.
//!
//! The largest jobs are taken first, so that none is left to run alone at the end. Results are put back in the
//! module's order, so neither the output nor the choice among several errors depends on the number of threads.
//!
//! Assembly can define macros and symbols for all the assembly after it. So the module's own comes before any other
//! job, and if a function turns out to define or ask for any, all those with assembly are done again, in order.

use std::cmp::Reverse;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use lowr_ir::{Error, GlobalId, MetadataId, Result, Source};
use lowr_mc::Fragment;

use crate::emit::{Remark, Remarks};
use crate::worker::Worker;
use crate::{Generator, Program, Timings, debug, threads};

/// Most variables are too small to be worth a job each.
const VARIABLES_PER_JOB: usize = 128;
/// Starting a thread costs about as much as this many typical jobs.
const JOBS_PER_THREAD: usize = 4;
/// A function that is less than this share of the whole keeps its place, beside its neighbours in the input.
const LARGE_SHARE: usize = 256;

#[derive(Clone, Copy)]
pub(crate) enum Job<'a> {
    /// The module's own.
    Assembly,
    Function(GlobalId),
    Variables(&'a [GlobalId]),
    /// Debug info that belongs to no function.
    Nodes(&'a [MetadataId]),
}

pub(crate) struct Product {
    pub fragment: Fragment,
    pub remarks: Vec<Remark>,
    pub debug_part: Option<Box<debug::Part>>,
    pub dump: Vec<u8>,
}

/// Those of all the jobs, in the module's order.
#[derive(Default)]
pub(crate) struct Products {
    pub fragments: Vec<Fragment>,
    pub remarks: Vec<Remarks>,
    pub debug_parts: Vec<debug::Part>,
    pub dumps: Vec<u8>,
}

struct Outcome {
    number: usize,
    product: Result<Product>,
    /// `None` for a job without assembly.
    needs_order: Option<bool>,
}

struct Queue {
    /// The jobs' numbers, in the order that they are taken.
    order: Vec<usize>,
    taken: AtomicUsize,
    first_failure: AtomicUsize,
}

impl Queue {
    /// Once a job has failed, only those before it can change what is reported.
    fn take(&self) -> Option<usize> {
        let mut numbers = std::iter::from_fn(|| self.order.get(self.taken.fetch_add(1, Ordering::Relaxed)).copied());
        numbers.find(|&number| number < self.first_failure.load(Ordering::Relaxed))
    }
}

pub(crate) fn run<T: Generator>(
    source: &dyn Source<'_>,
    program: &Program,
    target: &T,
    timings: &mut Timings,
) -> Result<Products> {
    let module = program.module;
    let defined = || module.global_ids().filter(|&id| !module[id].is_declaration());
    let variables = Vec::from_iter(defined().filter(|&id| module[id].as_variable().is_some()));
    let functions = defined().filter(|&id| module[id].as_function().is_some()).map(Job::Function);
    let assembly = Some(Job::Assembly).filter(|_| !module.asm.trim_ascii().is_empty());
    let roots = program.debug_info.iter().flat_map(|info| info.roots.chunks(VARIABLES_PER_JOB)).map(Job::Nodes);
    let jobs = Vec::from_iter(
        assembly
            .into_iter()
            .chain(roots)
            .chain(functions)
            .chain(variables.chunks(VARIABLES_PER_JOB).map(Job::Variables)),
    );

    let (mut outcomes, mut definitions) = (Vec::with_capacity(jobs.len()), Arc::default());
    let mut order = largest_first(source, &jobs);
    if assembly.is_some() {
        let mut worker = Worker::new(source, program, target, definitions);
        let product = Ok(attempt(&mut worker, &jobs, 0).product?);
        outcomes.push(Outcome { number: 0, product, needs_order: None });
        definitions = worker.session.hand_on().clone();
        order.retain(|&number| number > 0);
    }
    let new_worker = || Worker::new(source, program, target, Arc::clone(&definitions));
    let queue = Queue { order, taken: 0.into(), first_failure: usize::MAX.into() };
    let work = || {
        let (mut worker, mut outcomes) = (new_worker(), Vec::new());
        while let Some(number) = queue.take() {
            let outcome = attempt(&mut worker, &jobs, number);
            if outcome.product.is_err() {
                // Assembly may only have lacked an earlier function's definitions.
                if outcome.needs_order.is_none() {
                    queue.first_failure.fetch_min(number, Ordering::Relaxed);
                }
                // Its buffers still hold what the job left half done.
                worker = new_worker();
            }
            outcomes.push(outcome);
        }
        (outcomes, worker.progress.timings)
    };
    for (some, spent) in threads::run_on(program.options.jobs.min(jobs.len().div_ceil(JOBS_PER_THREAD)), work) {
        outcomes.extend(some);
        timings.add(&spent);
    }
    outcomes.sort_by_key(|outcome| outcome.number);
    if outcomes.iter().any(|outcome| outcome.needs_order == Some(true)) {
        repeat_in_order(new_worker(), &jobs, &mut outcomes);
    }

    let mut all = Products { fragments: Vec::with_capacity(jobs.len() + 1), ..Products::default() };
    for Outcome { number, product, .. } in outcomes {
        let Product { fragment, remarks, debug_part, dump } = product?;
        if let (Job::Function(function), false) = (jobs[number], remarks.is_empty()) {
            all.remarks.push(Remarks { function, fragment: number as u32, list: remarks });
        }
        all.fragments.push(fragment);
        all.debug_parts.extend(debug_part.map(|part| *part));
        all.dumps.extend(dump);
    }
    Ok(all)
}

fn attempt<T: Generator>(worker: &mut Worker<T>, jobs: &[Job], number: usize) -> Outcome {
    let product = catch_unwind(AssertUnwindSafe(|| worker.run(jobs[number], number as u32)));
    let product = product.unwrap_or_else(|_| Err(internal_error(jobs[number])));
    Outcome { number, product, needs_order: worker.session.needs_order() }
}

#[cold]
fn repeat_in_order<T: Generator>(mut worker: Worker<T>, jobs: &[Job], outcomes: &mut [Outcome]) {
    for outcome in outcomes.iter_mut().filter(|outcome| outcome.needs_order.is_some()) {
        *outcome = attempt(&mut worker, jobs, outcome.number);
        if outcome.product.is_err() {
            break;
        }
        worker.session.hand_on();
    }
}

fn largest_first(source: &dyn Source<'_>, jobs: &[Job]) -> Vec<usize> {
    let sizes =
        Vec::from_iter(jobs.iter().map(|job| if let Job::Function(id) = job { source.body_size(*id) } else { 0 }));
    let large = sizes.iter().sum::<usize>() / LARGE_SHARE;
    let (mut order, small): (Vec<_>, Vec<_>) = (0..jobs.len()).partition(|&number| sizes[number] > large);
    order.sort_by_key(|&number| Reverse(sizes[number]));
    order.extend(small);
    order
}

fn internal_error(job: Job) -> Error {
    let error = Error::new(crate::INTERNAL_ERROR);
    match job {
        Job::Function(id) => error.in_global(id),
        Job::Assembly | Job::Variables(_) | Job::Nodes(_) => error,
    }
}
