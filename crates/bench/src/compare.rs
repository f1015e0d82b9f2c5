//! Has both compilers compile one module, and links and runs what they made.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::meter::{self, Cost};
use crate::programs::Program;
use crate::tools::{Tools, cached, output};

/// How often a command is run. The least cost counts, as noise only ever adds to it.
const RUNS: usize = 5;
/// lowr's runs are short, so they are noisier and cheaper.
const LOWR_RUNS: usize = 15;
/// `llc` is run again only while its runs have taken less than this in all.
const LLC_SECONDS: f64 = 3.0;
/// Unoptimised code is given less work by this factor.
const UNOPTIMISED_SLOWDOWN: u32 = 5;
/// Likewise emulated code.
const EMULATED_SLOWDOWN: u32 = 8;

/// The compile times of `llc` and of lowr, in milliseconds; how many times as fast lowr is on all cores and on one;
/// and its memory, its code's run time and its code's size, as shares of `llc`'s.
pub type Figures = [Option<f64>; 7];

pub struct Comparison<'a> {
    pub tools: &'a Tools,
    pub program: &'a Program,
    pub module: &'a Path,
    pub level: &'a str,
    pub is_fresh: bool,
}

impl Comparison<'_> {
    pub fn run(&self) -> Result<Figures> {
        let (theirs, ours) = (self.module.with_extension("llc.o"), self.module.with_extension("lowr.o"));
        let their_cost = self.cost_of_llc(&theirs)?;
        let compile = || meter::least_of(LOWR_RUNS, || meter::cost(&mut self.compiler(&self.tools.lowr, &ours)));
        let (our_cost, on_one_core) = (compile()?, meter::on_one_core(compile)?);
        let compiling = |figure: f64| self.program.is_large().then_some(figure);
        Ok([
            compiling(their_cost.wall * 1e3),
            compiling(our_cost.wall * 1e3),
            compiling(their_cost.wall / our_cost.wall),
            compiling(their_cost.wall / on_one_core.wall),
            compiling(our_cost.memory / their_cost.memory),
            Some(self.run_time_ratio(self.tools.link(&ours)?, self.tools.link(&theirs)?)?),
            Some(self.code_size(&ours)? / self.code_size(&theirs)?),
        ])
    }

    fn compiler(&self, path: &Path, object: &Path) -> Command {
        let mut command = Command::new(path);
        command.args([self.level, "-filetype=obj", "-relocation-model=pic"]).arg(self.module).arg("-o").arg(object);
        command
    }

    /// Measured once, and kept beside its object.
    fn cost_of_llc(&self, object: &Path) -> Result<Cost> {
        let run = || meter::cost(&mut self.compiler(&self.tools.llvm("llc"), object));
        let record = self.module.with_extension("llc.cost");
        if self.is_fresh && record.exists() {
            fs::remove_file(&record)?;
        }
        let record = cached(record, |path| {
            let runs = (LLC_SECONDS / run()?.wall).ceil() as usize;
            Ok(fs::write(path, meter::least_of(runs.min(RUNS), run)?.to_string())?)
        })?;
        fs::read_to_string(record)?.parse()
    }

    /// The two take turns, so that a change in the machine's load falls on both.
    fn run_time_ratio(&self, mut ours: Command, mut theirs: Command) -> Result<f64> {
        let scale = self.program.scale / if self.level == "-O0" { UNOPTIMISED_SLOWDOWN } else { 1 };
        let scale = scale / if self.tools.is_cross { EMULATED_SLOWDOWN } else { 1 };
        let agree = output(ours.arg(scale.to_string()))? == output(theirs.arg(scale.to_string()))?;
        ensure!(agree, "{ours:?} does not print what {theirs:?} does");
        let (mut our_time, mut their_time) = (f64::INFINITY, f64::INFINITY);
        for _ in 0..RUNS {
            our_time = our_time.min(meter::cost(&mut ours)?.processor);
            their_time = their_time.min(meter::cost(&mut theirs)?.processor);
        }
        Ok(our_time / their_time)
    }

    fn code_size(&self, object: &Path) -> Result<f64> {
        let sections = output(Command::new(self.tools.llvm("llvm-size")).arg("-A").arg(object))?;
        let sizes = sections.lines().filter(|line| line.starts_with(".text"));
        sizes.map(|line| Ok(line.split_whitespace().nth(1).unwrap_or_default().parse::<f64>()?)).sum()
    }
}
