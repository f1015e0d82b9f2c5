//! The `lowr` command, which takes the arguments that `llc` takes.

mod command;

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use self::command::{Action, Command, files, flags};

/// It takes memory from the kernel in large pages, and threads do not wait for each other in it.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let outcome = Command::parse(std::env::args_os().skip(1)).map_err(complaint).and_then(|command| run(&command));
    let Err(message) = outcome else { return ExitCode::SUCCESS };
    report(format!("{message}\n").as_bytes());
    ExitCode::FAILURE
}

fn complaint(message: String) -> String {
    format!("lowr: error: {message}")
}

/// Writes to standard error. If that fails, there is nobody left to tell.
fn report(text: &[u8]) {
    _ = io::stderr().write_all(text);
}

fn run(command: &Command) -> Result<(), String> {
    match command.action {
        Action::Compile => compile(command),
        Action::ShowHelp => files::write(None, flags::help().as_bytes()).map_err(complaint),
        Action::ShowVersion => files::write(None, flags::version().as_bytes()).map_err(complaint),
        Action::ListProcessors => {
            report(flags::processors(command.options.architecture.unwrap_or_default()).as_bytes());
            Ok(())
        }
    }
}

fn compile(command: &Command) -> Result<(), String> {
    let start = Instant::now();
    let input = files::read(command.input_path()).map_err(complaint)?;
    let output = lowr::compile((*input).as_ref(), &command.options).map_err(|diagnostic| {
        format!("{}:{}{diagnostic}", command.options.input_name, if diagnostic.location.is_some() { "" } else { " " })
    })?;
    output.warnings.iter().for_each(|warning| report(format!("lowr: warning: {warning}\n").as_bytes()));
    report(&output.dumps);
    if !command.discards_output {
        files::write(command.output_path().as_deref(), &output.bytes).map_err(complaint)?;
    }
    if command.options.time_stages {
        report(timing_table(&output.timings, start.elapsed()).as_bytes());
    }
    // The process is about to end, which frees these faster.
    std::mem::forget((input, output));
    Ok(())
}

fn timing_table(stages: &[(&str, Duration)], wall: Duration) -> String {
    let total: Duration = stages.iter().map(|stage| stage.1).sum();
    let mut table = String::from("Time in each stage, summed over all threads:\n");
    for (name, spent) in stages.iter().chain([&("total", total)]) {
        let (milliseconds, share) = (spent.as_secs_f64() * 1e3, spent.div_duration_f64(total) * 1e2);
        table += &format!("  {name:<10} {milliseconds:>10.3} ms {share:>6.1}%\n");
    }
    table + &format!("Wall-clock time: {:.3} ms\n", wall.as_secs_f64() * 1e3)
}
