//! Shares the module's functions and variables out among the workers.
//!
//! Jobs are taken in order and their results kept in order, so neither the output nor the choice among several
//! errors depends on the number of threads.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use lowr_ir::{Error, GlobalId, Result, Source};
use lowr_mc::Fragment;

use crate::pipeline::Worker;
use crate::{Program, Target, Timings};

/// Most variables are too small to be worth a job each.
const VARIABLES_PER_JOB: usize = 128;
/// Starting a thread costs about as much as this many typical jobs.
const JOBS_PER_THREAD: usize = 4;

#[derive(Clone, Copy)]
pub(crate) enum Job<'a> {
    Function(GlobalId),
    Variables(&'a [GlobalId]),
}

pub(crate) struct Product {
    pub fragment: Fragment,
    pub dump: Vec<u8>,
}

/// Returns the fragments and the dumps.
pub(crate) fn run_jobs<T: Target>(
    source: &dyn Source<'_>,
    program: &Program,
    target: &T,
    timings: &mut Timings,
) -> Result<(Vec<Fragment>, Vec<u8>)> {
    let module = program.module;
    let defined = || module.global_ids().filter(|&id| !module[id].is_declaration());
    let variables = Vec::from_iter(defined().filter(|&id| module[id].as_variable().is_some()));
    let functions = defined().filter(|&id| module[id].as_function().is_some()).map(Job::Function);
    let jobs = Vec::from_iter(functions.chain(variables.chunks(VARIABLES_PER_JOB).map(Job::Variables)));

    let next = AtomicUsize::new(0);
    let work = || {
        let (mut worker, mut products) = (Worker::new(source, program, target), Vec::new());
        loop {
            let number = next.fetch_add(1, Ordering::Relaxed);
            let Some(&job) = jobs.get(number) else { return (products, worker.timings) };
            let product = catch_unwind(AssertUnwindSafe(|| worker.run(job, number as u32)));
            let product = product.unwrap_or_else(|_| Err(internal_error(job)));
            if product.is_err() {
                next.store(jobs.len(), Ordering::Relaxed);
            }
            products.push((number, product));
        }
    };
    let mut products = Vec::with_capacity(jobs.len());
    thread::scope(|scope| {
        // A thread that cannot be started only leaves more for the others.
        let threads = 1..program.options.jobs.min(jobs.len().div_ceil(JOBS_PER_THREAD));
        let helpers = Vec::from_iter(threads.filter_map(|_| thread::Builder::new().spawn_scoped(scope, work).ok()));
        let finished = helpers.into_iter().map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        for (some, spent) in std::iter::once(work()).chain(finished) {
            products.extend(some);
            timings.add(&spent);
        }
    });
    products.sort_by_key(|&(number, _)| number);

    let (mut fragments, mut dumps) = (Vec::with_capacity(jobs.len()), Vec::new());
    for (_, product) in products {
        let Product { fragment, dump } = product?;
        fragments.push(fragment);
        dumps.extend(dump);
    }
    Ok((fragments, dumps))
}

fn internal_error(job: Job) -> Error {
    let error = Error::new("internal error; please report it, with the input and the command line");
    match job {
        Job::Function(id) => error.in_global(id),
        Job::Variables(_) => error,
    }
}
