//! Measures lowr beside `llc` on real programs, and prints the ratios. `docs/performance.md` gives the method.

mod chart;
mod compare;
mod growth;
mod meter;
mod programs;
mod table;
mod tools;

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use self::chart::Panel;
use self::compare::Comparison;
use self::programs::{Form, PROGRAMS, Program};
use self::tools::{Target, Tools};

const USAGE: &str = "\
Usage: ./bench [OPTION...] [PROGRAM...]

Without a program it measures all of the target's.

  -O0, -O2          The levels (default: both; for BPF and the GPU, -O2)
  -g                With debug info
  --text            From textual IR
  --aarch64         Compile for AArch64, and run the programs in QEMU
  --bpf, --gpu      Compile for these, and run nothing
  --growth          Measure what ten times the input costs lowr, for many shapes of input
  --fresh           Measure LLVM again, where its last figures would be reused
  --lowr=PATH       Measure another build of lowr
  --chart=PATH      Draw the speeds, in SVG";

#[derive(Default)]
struct Request {
    levels: Vec<String>,
    programs: Vec<&'static Program>,
    target: Target,
    form: Form,
    is_growth: bool,
    is_fresh: bool,
    lowr: Option<PathBuf>,
    chart: Option<PathBuf>,
}

fn main() -> Result<()> {
    let Some(request) = parse(std::env::args().skip(1))? else {
        println!("{USAGE}\n\nPrograms: {}", Vec::from_iter(PROGRAMS.iter().map(Program::name)).join(", "));
        return Ok(());
    };
    let tools = Tools::find(request.lowr.clone(), request.target)?;
    if request.is_growth {
        return request.levels.iter().try_for_each(|level| growth::report(&tools, level));
    }
    let panels = request.levels.iter().map(|level| report(&tools, level, &request)).collect::<Result<Vec<_>>>()?;
    Ok(request.chart.iter().try_for_each(|path| std::fs::write(path, chart::draw(&panels)))?)
}

/// `None` asks for help.
fn parse(arguments: impl Iterator<Item = String>) -> Result<Option<Request>> {
    let mut request = Request::default();
    for argument in arguments {
        match argument.split_once('=').unwrap_or((&argument, "")) {
            ("-O0" | "-O1" | "-O2" | "-O3", "") => request.levels.push(argument),
            ("-g", "") => request.form.has_debug_info = true,
            ("--text", "") => request.form.is_text = true,
            ("--aarch64", "") => request.target = Target::AArch64,
            ("--bpf", "") => request.target = Target::Bpf,
            ("--gpu", "") => request.target = Target::Gpu,
            ("--growth", "") => request.is_growth = true,
            ("--fresh", "") => request.is_fresh = true,
            ("--lowr", path) => request.lowr = Some(path.into()),
            ("--chart", path) => request.chart = Some(path.into()),
            ("-h" | "--help", _) => return Ok(None),
            _ => match PROGRAMS.iter().find(|program| program.name() == argument) {
                Some(program) => request.programs.push(program),
                None => bail!("unknown argument '{argument}'; --help lists all"),
            },
        }
    }
    if request.levels.is_empty() {
        request.levels.extend(request.target.has_system().then(|| "-O0".into()).into_iter().chain(["-O2".into()]));
    }
    let suits = |program: &&Program| program.targets.contains(&request.target);
    ensure!(request.programs.iter().all(suits), "one of these programs is not for this target");
    if request.programs.is_empty() {
        request.programs = PROGRAMS.iter().filter(suits).collect();
    }
    Ok(Some(request))
}

/// Prints a table, a row at a time.
fn report<'a>(tools: &Tools, level: &'a str, request: &Request) -> Result<Panel<'a>> {
    let (programs, is_fresh) = (&request.programs, request.is_fresh);
    let modules = programs.iter().map(|it| it.module(tools, level, request.form)).collect::<Result<Vec<_>>>()?;
    table::print_head(level);
    let mut rows = Vec::new();
    for (program, module) in programs.iter().zip(&modules) {
        let figures = Comparison { tools, program, module, level, is_fresh }.run().context(program.name())?;
        table::print(program.name(), &figures);
        rows.push((program.name(), figures));
    }
    if rows.len() > 1 {
        let mean = table::geometric_mean(&rows);
        table::print("mean", &mean);
        rows.push(("mean", mean));
    }
    println!();
    Ok((level, rows))
}
