//! Compiles the modules of a crate in this process, on as many threads as cargo has to spare.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use jobserver::Client;
use lowr::Options;
use lowr::arguments::Command;

use super::cache::Cache;
use crate::command::{Outcome, cores, translate};

pub struct Batch {
    flags: String,
    options: Options,
    jobserver: Option<Client>,
    pub cache: Option<Cache>,
}

impl Batch {
    /// To be made while this process has no file open.
    #[allow(unsafe_code)]
    pub fn new(flags: &str, cache: Option<Cache>) -> Outcome<Batch> {
        // SAFETY: nothing in this process owns a descriptor yet, so those that the environment names are inherited or
        // closed. The call makes sure that they are open, and are pipes.
        let jobserver = unsafe { Client::from_env_ext(true) }.client.ok();
        Ok(Batch { flags: flags.into(), options: Command::parse(flags.split(' '))?.options, jobserver, cache })
    }

    /// The object for each name and module.
    pub fn compile(&self, modules: &[(&str, &[u8])]) -> Outcome<Vec<Vec<u8>>> {
        let spare = std::iter::from_fn(|| self.jobserver.as_ref()?.try_acquire().ok()?);
        let tokens = Vec::from_iter(spare.take(cores() - 1));
        let workers = modules.len().clamp(1, 1 + tokens.len());
        let mut options = self.options.clone();
        options.jobs = (1 + tokens.len()) / workers;

        let (next, objects) = (AtomicUsize::new(0), Vec::from_iter(modules.iter().map(|_| OnceLock::new())));
        let work = || {
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            for index in indices.take_while(|&index| index < modules.len()) {
                objects[index].get_or_init(|| self.compile_one(modules[index], &options));
            }
        };
        thread::scope(|scope| {
            // A thread that cannot be started only leaves more for the others.
            (1..workers).for_each(|_| _ = thread::Builder::new().spawn_scoped(scope, work));
            work();
        });
        objects.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    fn compile_one(&self, (name, module): (&str, &[u8]), options: &Options) -> Outcome<Vec<u8>> {
        let compile = || Ok(translate(name, module, options)?.bytes);
        match &self.cache {
            Some(cache) => cache.get_or_make(&[self.flags.as_bytes(), module], compile),
            None => compile(),
        }
    }
}
