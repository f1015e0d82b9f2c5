//! Has both compilers compile one module, and links and runs what they made.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::meter::{self, Cost};
use crate::programs::Program;
use crate::table::{Column, Figures};
use crate::tools::{Target, Tools, cached, output, succeed};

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

/// The number of cores that the time is predicted for.
const MANY_CORES: f64 = 16.0;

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
        let llc = self.cost_of_llvm("llc", || self.compiler(&self.tools.llvm("llc"), &theirs))?;
        let compile = || meter::least_of(LOWR_RUNS, || meter::cost(&mut self.compiler(&self.tools.lowr, &ours)));
        let mut figures = Figures::default();
        if self.program.is_typical() {
            let (lowr, on_one_core) = (compile()?, meter::on_one_core(compile)?);
            let (serial, longest_job) = meter::on_one_core(|| self.shares(&ours))?;
            let on_many_cores = on_one_core.wall * (serial + longest_job.max((1.0 - serial) / MANY_CORES));
            figures.extend([
                (Column::Llc, llc.wall),
                (Column::Reading, self.cost_of_llvm("reading", || self.reader())?.wall),
                (Column::Lowr, lowr.wall),
                (Column::OneCore, llc.wall / on_one_core.wall),
                (Column::AllCores, llc.wall / lowr.wall),
                (Column::Serial, serial),
                (Column::ManyCores, llc.wall / on_many_cores),
                (Column::Memory, lowr.memory / llc.memory),
            ]);
        } else {
            compile()?;
        }
        if self.tools.target.has_system() {
            figures.insert(Column::RunTime, self.run_time_ratio(self.tools.link(&ours)?, self.tools.link(&theirs)?)?);
        }
        figures.insert(Column::Size, self.code_size(&ours)? / self.code_size(&theirs)?);
        Ok(figures)
    }

    fn compiler(&self, path: &Path, object: &Path) -> Command {
        let mut command = Command::new(path);
        command.args([self.level, "-filetype=obj", self.tools.target.flag()]).arg(self.module).arg("-o").arg(object);
        command
    }

    /// Reads the module with LLVM, and does nothing else.
    fn reader(&self) -> Command {
        let mut command = Command::new(self.tools.llvm("opt"));
        command.args(["-disable-verify", "-disable-output"]).arg(self.module);
        command
    }

    /// Measured once, and kept beside the module.
    fn cost_of_llvm(&self, name: &str, command: impl Fn() -> Command) -> Result<Cost> {
        let (run, record) = (|| meter::cost(&mut command()), self.module.with_extension(format!("{name}.cost")));
        if self.is_fresh && record.exists() {
            fs::remove_file(&record)?;
        }
        let record = cached(record, |path| {
            let first = run()?;
            let more = ((LLC_SECONDS / first.wall) as usize).min(RUNS - 1);
            let least = if more == 0 { first } else { first.least(meter::least_of(more, run)?) };
            Ok(fs::write(path, least.to_string())?)
        })?;
        fs::read_to_string(record)?.parse()
    }

    /// The shares of the whole process's time that no worker has a part in, and that its longest job takes.
    fn shares(&self, object: &Path) -> Result<(f64, f64)> {
        let mut runs = Vec::new();
        for _ in 0..RUNS {
            let start = Instant::now();
            let said = succeed(self.compiler(&self.tools.lowr, object).arg("-time-passes"))?.stderr;
            runs.push((start.elapsed(), String::from_utf8(said)?));
        }
        let (wall, table) = runs.into_iter().min().context("nothing was run")?;
        let share = |name: &str| -> Result<f64> {
            let row = table.lines().find_map(|line| line.trim_start().strip_prefix(name)?.split_whitespace().next());
            Ok(row.with_context(|| format!("lowr gives no time for '{name}'"))?.parse::<f64>()?
                / 1e3
                / wall.as_secs_f64())
        };
        Ok((1.0 - share("total")? + share("read")? + share("join")?, share("Longest job:")?))
    }

    /// The two take turns, so that a change in the machine's load falls on both.
    fn run_time_ratio(&self, mut ours: Command, mut theirs: Command) -> Result<f64> {
        let scale = self.program.scale / if self.level == "-O0" { UNOPTIMISED_SLOWDOWN } else { 1 };
        let scale = scale / if self.tools.target == Target::AArch64 { EMULATED_SLOWDOWN } else { 1 };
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
        let sizes = sections.lines().filter(|line| line.starts_with(".text") || line.starts_with("xdp"));
        sizes.map(|line| Ok(line.split_whitespace().nth(1).unwrap_or_default().parse::<f64>()?)).sum()
    }
}
