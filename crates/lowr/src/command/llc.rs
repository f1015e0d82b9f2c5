//! The `lowr` command, which takes the arguments that `llc` takes.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::time::{Duration, Instant};

use lowr::arguments::{self, Action, Command};

use super::{Outcome, files, report, translate};

/// How deeply response files may name others. It also ends a cycle.
const MAX_RESPONSE_DEPTH: u32 = 16;
/// Up to this many bytes, even counting the cores takes longer than another thread could save.
const SMALL_INPUT: usize = 2048;

pub fn run(arguments: Vec<OsString>) -> Outcome {
    let mut expanded = Vec::new();
    arguments.into_iter().try_for_each(|argument| expand(argument, 0, &mut expanded))?;
    let command = Command::parse(expanded)?;
    super::warn(&command.warnings);
    match command.action {
        Action::Compile => compile(command)?,
        Action::ShowHelp => files::write(None, arguments::help().as_bytes())?,
        Action::ShowVersion => files::write(None, arguments::version().as_bytes())?,
        Action::ListProcessors => report(arguments::processors(command.options.architecture.unwrap_or_default())),
    }
    Ok(())
}

fn compile(mut command: Command) -> Outcome {
    let start = Instant::now();
    super::signals::report_interrupts();
    command.options.input_name = files::input_name(command.input_path());
    command.options.read_source = Some(files::read_source);
    command.options.leak_memory = true;
    let input = files::read(command.input_path())?;
    if !command.has_jobs && (*input).as_ref().len() > SMALL_INPUT {
        command.options.jobs = super::cores();
    }
    let output = translate(&command.options.input_name, (*input).as_ref(), &command.options)?;
    if !command.discards_output {
        files::write(command.output_path().as_deref(), &output.bytes)?;
    }
    if command.options.time_stages {
        report(timing_table(&output, start.elapsed()));
    }
    // The process is about to end, which frees these faster.
    std::mem::forget((input, output));
    Ok(())
}

fn timing_table(output: &lowr::Output, wall: Duration) -> String {
    let stages = &output.timings;
    let total: Duration = stages.iter().map(|stage| stage.1).sum();
    let mut table = String::from("Time in each stage, summed over all threads:\n");
    for (name, spent) in stages.iter().chain([&("total", total)]) {
        let (milliseconds, share) = (spent.as_secs_f64() * 1e3, spent.div_duration_f64(total) * 1e2);
        table += &format!("  {name:<10} {milliseconds:>10.3} ms {share:>6.1}%\n");
    }
    let [longest, wall] = [output.longest_job, wall].map(|time| time.as_secs_f64() * 1e3);
    table + &format!("Longest job: {longest:.3} ms\nWall-clock time: {wall:.3} ms\n")
}

/// Replaces `@file` with the words in that file, which are quoted as in a shell.
fn expand(argument: OsString, depth: u32, into: &mut Vec<OsString>) -> Result<(), String> {
    let Some(path) = argument.as_bytes().strip_prefix(b"@").map(OsStr::from_bytes) else {
        into.push(argument);
        return Ok(());
    };
    let fail = |problem: &dyn std::fmt::Display| format!("cannot read arguments from '{}': {problem}", path.display());
    if depth == MAX_RESPONSE_DEPTH {
        return Err(fail(&format_args!("response files nest over {MAX_RESPONSE_DEPTH} deep")));
    }
    let mut text = std::fs::read(path).map_err(|error| fail(&error))?;
    text.retain(|&byte| byte != b'\r');
    let words = shlex::bytes::split(&text).ok_or_else(|| fail(&"a quotation is never closed"))?;
    words.into_iter().try_for_each(|word| expand(OsString::from_vec(word), depth + 1, into))
}
