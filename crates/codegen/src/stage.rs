//! The stages' names, and the time spent in each.

use std::time::{Duration, Instant};

use lowr_ir::keywords;

keywords! {
    /// In the order in which they run.
    Stage {
        Decode = "decode",
        Verify = "verify",
        Improve = "improve",
        Legalise = "legalise",
        Select = "select",
        Refine = "refine",
        Allocate = "allocate",
        Arrange = "arrange",
        Frame = "frame",
        Emit = "emit",
        /// Of variables, not of functions.
        Data = "data",
        /// Of the whole module, not of functions.
        Join = "join",
    }
}

impl Stage {
    /// Whether a function can be printed after it.
    pub fn is_per_function(self) -> bool {
        self <= Stage::Emit
    }
}

#[derive(Clone, Debug)]
pub struct Timings {
    enabled: bool,
    spent: [Duration; Stage::ALL.len()],
}

impl Timings {
    pub(crate) fn new(enabled: bool) -> Timings {
        Timings { enabled, spent: Default::default() }
    }

    pub fn spent(&self, stage: Stage) -> Duration {
        self.spent[stage as usize]
    }

    #[inline]
    pub(crate) fn start(&self) -> Option<Instant> {
        self.enabled.then(Instant::now)
    }

    #[inline]
    pub(crate) fn stop(&mut self, stage: Stage, start: Option<Instant>) {
        if let Some(start) = start {
            self.spent[stage as usize] += start.elapsed();
        }
    }

    #[inline]
    pub(crate) fn time<R>(&mut self, stage: Stage, work: impl FnOnce() -> R) -> R {
        let start = self.start();
        let result = work();
        self.stop(stage, start);
        result
    }

    pub(crate) fn add(&mut self, other: &Timings) {
        self.spent.iter_mut().zip(other.spent).for_each(|(total, more)| *total += more);
    }
}
