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
        /// Debug info, of functions and of the module.
        Debug = "debug",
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
    /// `None` if nothing is being timed.
    lap_start: Option<Instant>,
    spent: [Duration; Stage::ALL.len()],
    job_start: Option<Instant>,
    /// No number of threads can take less.
    pub longest_job: Duration,
}

impl Timings {
    pub(crate) fn new(enabled: bool) -> Timings {
        let start = enabled.then(Instant::now);
        Timings { lap_start: start, spent: Default::default(), job_start: start, longest_job: Duration::ZERO }
    }

    pub fn spent(&self, stage: Stage) -> Duration {
        self.spent[stage as usize]
    }

    /// Counts the time since the last lap as that of `stage`.
    #[inline]
    pub(crate) fn lap(&mut self, stage: Stage) {
        if let Some(start) = &mut self.lap_start {
            let now = Instant::now();
            self.spent[stage as usize] += now - std::mem::replace(start, now);
        }
    }

    /// Follows a job's last lap.
    #[inline]
    pub(crate) fn end_job(&mut self) {
        if let (Some(start), Some(end)) = (self.job_start, self.lap_start) {
            (self.longest_job, self.job_start) = (self.longest_job.max(end - start), Some(end));
        }
    }

    /// Takes a worker's times, in place of the time spent waiting for it.
    pub(crate) fn add(&mut self, other: &Timings) {
        self.lap_start = self.lap_start.map(|_| Instant::now());
        self.longest_job = self.longest_job.max(other.longest_job);
        self.spent.iter_mut().zip(other.spent).for_each(|(total, more)| *total += more);
    }
}
