//! Runs the same work on several threads. They last for one call: the library keeps no pool, and a command has only one
//! batch of jobs to give it.

use std::sync::mpsc;
use std::thread;

/// What `work` returned on this thread and on each of up to `count - 1` new ones. A thread that cannot be started only
/// leaves more for the others.
pub(crate) fn run_on<R: Send>(count: usize, work: impl Fn() -> R + Sync) -> Vec<R> {
    let (work, home) = (&work, cores::current());
    thread::scope(|scope| {
        let (starting, all_started) = mpsc::channel::<()>();
        let start = |starting| {
            let settle_and_work = move || {
                cores::leave(home);
                drop(starting);
                work()
            };
            thread::Builder::new().spawn_scoped(scope, settle_and_work).ok()
        };
        let helpers = Vec::from_iter(std::iter::repeat_n(starting, count.saturating_sub(1)).filter_map(start));
        // Waiting lets a helper that was put on this core run, and leave it.
        _ = all_started.recv();
        let finished = helpers.into_iter().map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        std::iter::once(work()).chain(finished).collect()
    })
}

/// Linux may put a new thread on its parent's core and leave it there for 5 ms, which is a third of a small module's time.
#[cfg(target_os = "linux")]
mod cores {
    pub use rustix::thread::sched_getcpu as current;
    use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

    /// Moves this thread if it is on `core`, and leaves it free to go anywhere later.
    pub fn leave(core: usize) {
        if current() == core
            && core < CpuSet::MAX_CPU
            && let Ok(allowed) = sched_getaffinity(None)
        {
            let mut others = allowed;
            others.unset(core);
            _ = sched_setaffinity(None, &others).and_then(|()| sched_setaffinity(None, &allowed));
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod cores {
    pub fn current() -> usize {
        0
    }

    pub fn leave(_: usize) {}
}
