//! Measures lowr beside `llc` on real programs, and prints the ratios. `docs/performance.md` gives the method.

mod compare;
mod meter;
mod programs;
mod tools;

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use self::compare::{Comparison, Figures};
use self::programs::{PROGRAMS, Program};
use self::tools::Tools;

const USAGE: &str = "\
Usage: ./bench [-O0] [-O2] [--aarch64] [--fresh] [--lowr=PATH] [PROGRAM...]

Without a level it measures -O0 and -O2, and without a program, all of them.
--aarch64 compiles for AArch64, and runs the programs in QEMU.
--fresh measures llc again, where its last figures would be reused.
--lowr measures another build of lowr.";

#[derive(Default)]
struct Request {
    levels: Vec<String>,
    programs: Vec<&'static Program>,
    is_cross: bool,
    is_fresh: bool,
    lowr: Option<PathBuf>,
}

fn main() -> Result<()> {
    let Some(request) = parse(std::env::args().skip(1))? else {
        println!("{USAGE}\n\nPrograms: {}", Vec::from_iter(PROGRAMS.iter().map(|it| it.name)).join(", "));
        return Ok(());
    };
    let tools = Tools::find(request.lowr.clone(), request.is_cross)?;
    request.levels.iter().try_for_each(|level| report(&tools, level, &request))
}

/// `None` asks for help.
fn parse(arguments: impl Iterator<Item = String>) -> Result<Option<Request>> {
    let mut request = Request::default();
    for argument in arguments {
        if let Some(program) = PROGRAMS.iter().find(|program| program.name == argument) {
            request.programs.push(program);
        } else if let Some(path) = argument.strip_prefix("--lowr=") {
            request.lowr = Some(path.into());
        } else {
            match argument.as_str() {
                "-O0" | "-O1" | "-O2" | "-O3" => request.levels.push(argument),
                "--aarch64" => request.is_cross = true,
                "--fresh" => request.is_fresh = true,
                "-h" | "--help" => return Ok(None),
                _ => bail!("unknown argument '{argument}'; --help lists all"),
            }
        }
    }
    if request.levels.is_empty() {
        request.levels = vec!["-O0".into(), "-O2".into()];
    }
    if request.programs.is_empty() {
        request.programs.extend(PROGRAMS);
    }
    Ok(Some(request))
}

/// Prints a table in Markdown, a row at a time.
fn report(tools: &Tools, level: &str, request: &Request) -> Result<()> {
    let (programs, is_fresh) = (&request.programs, request.is_fresh);
    let modules = programs.iter().map(|program| program.bitcode(tools, level)).collect::<Result<Vec<_>>>()?;
    let all_cores = format!("{} cores", std::thread::available_parallelism()?);
    print_row(level, ["llc", "lowr", &all_cores, "1 core", "Memory", "Run time", "Size"].map(String::from));
    println!("|---------{}|", "|---------:".repeat(7));
    let mut rows = Vec::new();
    for (program, module) in programs.iter().zip(&modules) {
        let figures = Comparison { tools, program, module, level, is_fresh }.run().context(program.name)?;
        print_figures(program.name, &figures);
        rows.push(figures);
    }
    print_figures("mean", &std::array::from_fn(|column| geometric_mean(rows.iter().filter_map(|row| row[column]))));
    println!();
    Ok(())
}

fn geometric_mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let logarithms = Vec::from_iter(values.map(f64::ln));
    (!logarithms.is_empty()).then(|| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
}

fn print_figures(title: &str, figures: &Figures) {
    const DIGITS_AND_UNITS: [(usize, &str); 7] =
        [(0, " ms"), (1, " ms"), (1, "×"), (1, "×"), (2, "×"), (2, "×"), (2, "×")];
    let cell = |column: usize| {
        let (digits, unit) = DIGITS_AND_UNITS[column];
        figures[column].map_or_else(String::new, |figure| format!("{figure:.digits$}{unit}"))
    };
    print_row(title, std::array::from_fn(cell));
}

fn print_row(title: &str, cells: [String; 7]) {
    println!("| {title:<7} | {} |", cells.map(|cell| format!("{cell:>8}")).join(" | "));
}
