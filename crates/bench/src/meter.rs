//! What one run of a command costs, as the kernel counts it.

use std::fmt;
use std::io::Read;
use std::process::{Command, Stdio};
use std::str::FromStr;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, bail};
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};
use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Cost {
    /// Seconds from before the process starts until it has ended.
    pub wall: f64,
    /// Seconds in the program and in the kernel.
    pub processor: f64,
    /// The most bytes that were resident.
    pub memory: f64,
}

impl Cost {
    pub fn least(self, other: Cost) -> Cost {
        if self.wall < other.wall { self } else { other }
    }
}

pub fn cost(command: &mut Command) -> Result<Cost> {
    command.stdout(Stdio::null()).stderr(Stdio::piped());
    let (start, mut messages) = (Instant::now(), Vec::new());
    let mut child = command.spawn().with_context(|| format!("cannot run {command:?}"))?;
    child.stderr.take().context("no pipe for messages")?.read_to_end(&mut messages)?;
    let ended = child.wait4()?;
    let (wall, usage) = (start.elapsed().as_secs_f64(), ended.rusage);
    if !ended.status.success() {
        let message = String::from_utf8_lossy(&messages).lines().next().unwrap_or_default().to_owned();
        return Err(anyhow!("{}: {message}", ended.status).context(format!("{command:?} failed")));
    }
    Ok(Cost { wall, processor: (usage.utime + usage.stime).as_secs_f64(), memory: usage.maxrss as f64 })
}

/// The cost of the quickest of several runs.
pub fn least_of(runs: usize, run: impl Fn() -> Result<Cost>) -> Result<Cost> {
    (1..runs).try_fold(run()?, |least, _| run().map(|cost| cost.least(least)))
}

/// The commands that `work` starts are kept to one core.
pub fn on_one_core<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let (all, mut one) = (sched_getaffinity(None)?, CpuSet::new());
    one.set(sched_getcpu());
    sched_setaffinity(None, &one)?;
    let outcome = work();
    sched_setaffinity(None, &all)?;
    outcome
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.wall, self.processor, self.memory)
    }
}

impl FromStr for Cost {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Cost> {
        match text.split(' ').map(str::parse).collect::<Result<Vec<_>, _>>()?[..] {
            [wall, processor, memory] => Ok(Cost { wall, processor, memory }),
            _ => bail!("'{text}' is not a cost"),
        }
    }
}
