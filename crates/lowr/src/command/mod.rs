//! The commands, and what they share.

pub mod cargo;
pub mod cc;
pub mod files;
pub mod llc;
mod signals;
mod tools;

use std::io::{self, Write};

use lowr::{Options, Output};

pub type Outcome<T = ()> = Result<T, Failure>;

pub enum Failure {
    /// With the command line, a file or a tool.
    Problem(String),
    /// The whole message about a module.
    Refusal(String),
    /// Another program has said what is wrong, and ended with this status.
    Reported(u8),
}

impl Failure {
    /// Returns the status to exit with.
    pub fn report(self) -> u8 {
        match self {
            Failure::Problem(problem) => report(format!("lowr: error: {problem}\n")),
            Failure::Refusal(message) => report(message + "\n"),
            Failure::Reported(status) => return status,
        }
        1
    }
}

impl From<String> for Failure {
    fn from(problem: String) -> Failure {
        Failure::Problem(problem)
    }
}

/// Writes to standard error. If that fails, there is nobody left to tell.
fn report(text: impl AsRef<[u8]>) {
    _ = io::stderr().write_all(text.as_ref());
}

fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| report(format!("lowr: warning: {warning}\n")));
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Compiles a module that messages are to call `name`, and prints all but an error.
fn translate(name: &str, input: &[u8], options: &Options) -> Outcome<Output> {
    let output = lowr::compile(input, options).map_err(|diagnostic| {
        Failure::Refusal(format!("{name}:{}{diagnostic}", if diagnostic.location.is_some() { "" } else { " " }))
    })?;
    warn(&output.warnings);
    report(&output.dumps);
    Ok(output)
}
