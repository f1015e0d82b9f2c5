//! What ten times the input costs, for modules that grow in one direction each.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::meter::{self, Cost};
use crate::tools::Tools;

const SHAPES: &str = include_str!("../programs/shapes.txt");
const SIZES: [usize; 2] = [3_000, 30_000];
const RUNS: usize = 3;
/// A prime, so that its multiples shuffle the numbers below a size.
const STRIDE: usize = 7919;

pub fn report(tools: &Tools, level: &str) -> Result<()> {
    println!("| {level:<26} | Repeated {} times |   Time | Memory |", SIZES[1]);
    println!("|----------------------------|---------------------:|-------:|-------:|");
    let mut parts = SHAPES.split("\n== ").filter_map(|part| part.split_once('\n')).skip(1);
    let (_, debug_info) = parts.next().unwrap_or_default();
    for (name, shape) in parts {
        let shape = shape.replace("$debug", debug_info);
        let [small, large] = SIZES.map(|size| write(tools, &shape, size));
        let (small, large) = (small?, large?);
        match compile(tools, level, small).and_then(|small| Ok((small, compile(tools, level, large)?))) {
            Ok((small, large)) => {
                let (time, memory) = (large.processor / small.processor, large.memory / small.memory);
                let whole = format!("{:.0} ms, {:.0} MiB", large.processor * 1e3, large.memory / f64::from(1 << 20));
                println!("| {name:<26} | {whole:>20} | {time:>5.1}× | {memory:>5.1}× |");
            }
            Err(failure) => println!("| {name:<26} | {} | | |", failure.root_cause()),
        }
    }
    println!();
    Ok(())
}

fn compile(tools: &Tools, level: &str, module: PathBuf) -> Result<Cost> {
    meter::least_of(RUNS, || {
        let flags = [level, "-j1", "-filetype=obj", tools.target.flag(), "-mtriple", tools.target.triple()];
        meter::cost(Command::new(&tools.lowr).args(flags).arg(&module))
    })
}

/// The top of `shapes.txt` gives the notation. The text is never held whole, as a child's peak memory counts ours.
fn write(tools: &Tools, shape: &str, size: usize) -> Result<PathBuf> {
    let path = tools.cache.join(format!("shape-{size}.ll"));
    let mut file = BufWriter::new(File::create(&path)?);
    for part in shape.replace("$n", &size.to_string()).split("<<") {
        let (repeated, rest) = part.split_once(">>").unwrap_or(("", part));
        for index in 0..size {
            let numbers = [("$i", index), ("$j", index + 1), ("$r", size - 1 - index), ("$s", index * STRIDE % size)];
            let text = repeated.replace("$,", if index + 1 < size { "," } else { "" });
            let text = numbers.iter().fold(text, |text, (name, number)| text.replace(name, &number.to_string()));
            file.write_all(text.as_bytes())?;
        }
        file.write_all(rest.as_bytes())?;
    }
    file.flush()?;
    Ok(path)
}
