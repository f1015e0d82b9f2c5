//! Runs the programs that the drivers stand in front of.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitStatus, Output};

use tempfile::TempDir;

use super::{Failure, Outcome};

pub const GET_CLANG: &str = "install it, as with 'apt install clang' or 'dnf install clang', or name it in LOWR_CLANG";

/// Fails as the command does.
pub fn run(command: &mut Command) -> Outcome {
    check(command.status().map_err(|error| cannot_run(command, &error))?)
}

/// Whether it succeeds or not.
pub fn capture(command: &mut Command) -> Outcome<Output> {
    command.output().map_err(|error| cannot_run(command, &error))
}

/// Hands this process over to the command, and so returns only an error.
pub fn exec(command: &mut Command) -> Outcome {
    let error = command.exec();
    Err(cannot_run(command, &error))
}

pub fn check(status: ExitStatus) -> Outcome {
    match (status.code(), status.signal()) {
        (Some(0), _) => Ok(()),
        (code, signal) => Err(Failure::Reported(code.or(signal.map(|number| 128 + number)).unwrap_or(1) as u8)),
    }
}

fn cannot_run(command: &Command, error: &io::Error) -> Failure {
    let program = command.get_program().display().to_string();
    let advice = match program.rsplit('/').next().filter(|_| error.kind() == io::ErrorKind::NotFound) {
        Some("cargo" | "rustc") => "; install Rust, as https://rustup.rs tells".into(),
        Some("cc") => "; install a C compiler to link with, as with 'apt install gcc' or 'dnf install gcc'".into(),
        Some(name) if name.contains("clang") => format!("; {GET_CLANG}"),
        _ => String::new(),
    };
    format!("cannot run '{program}': {error}{advice}").into()
}

/// A folder that goes away with the value.
pub fn scratch_in(parent: &Path) -> Outcome<TempDir> {
    let made = TempDir::with_prefix_in("lowr-", parent);
    Ok(made.map_err(|error| format!("cannot make a temporary folder: {error}"))?)
}
