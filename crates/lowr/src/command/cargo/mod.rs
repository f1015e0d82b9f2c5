//! `cargo lowr`: cargo, with lowr as rustc's back end.
//!
//! With `-Clinker-plugin-lto`, rustc writes bitcode wherever it would write an object. This one command has three parts
//! in turning that into code: it starts cargo, cargo runs it as the wrapper of [`rustc`], and rustc runs it as the
//! [`linker`].

mod archive;
mod batch;
mod cache;
mod linker;
mod rustc;

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use super::{Outcome, files, tools};

/// The wrapper that the user had, such as sccache.
const INNER_WRAPPER: &str = "LOWR_RUSTC_WRAPPER";

const HELP: &str = "\
Runs cargo, with lowr in the place of LLVM's code generator.

Usage: cargo lowr COMMAND [ARGUMENT...]

COMMAND is any of cargo's, such as build, run or test. What it builds goes to lowr/ in the target folder.
";

pub fn run(arguments: Vec<OsString>) -> Outcome {
    if let Some(linker) = env::var_os(linker::REAL_LINKER) {
        return linker::run(&linker, arguments);
    }
    match arguments.split_first() {
        Some((first, rest)) if first == "lowr" => start_cargo(rest),
        Some((first, rest)) if env::var_os(INNER_WRAPPER).is_some() => rustc::run(first, rest),
        _ => start_cargo(&arguments),
    }
}

fn start_cargo(arguments: &[OsString]) -> Outcome {
    match arguments.first().map(|it| it.to_str()) {
        None | Some(Some("-h" | "--help")) => return Ok(files::write(None, HELP.as_bytes())?),
        Some(Some("-V" | "--version")) => return Ok(files::write(None, lowr::arguments::version().as_bytes())?),
        _ => {}
    }
    let mut command = cargo();
    // Under another `cargo lowr`, all is set already.
    if env::var_os(INNER_WRAPPER).is_none() {
        command.env(INNER_WRAPPER, env::var_os("RUSTC_WRAPPER").unwrap_or_default()).env("RUSTC_WRAPPER", own_path()?);
        command.envs(target_folder(arguments)?.map(|folder| ("CARGO_TARGET_DIR", folder.join("lowr"))));
    }
    tools::exec(command.args(arguments))
}

fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
}

fn own_path() -> Outcome<PathBuf> {
    let lowr = env::current_exe().map_err(|error| format!("cannot find this executable: {error}"))?;
    Ok(lowr.with_file_name("cargo-lowr"))
}

/// Where plain cargo would build. `None` outside a package, or if the manifest has a fault that cargo will report.
fn target_folder(arguments: &[OsString]) -> Outcome<Option<PathBuf>> {
    let mut command = cargo();
    command.args(["metadata", "--no-deps", "--format-version=1"]);
    let mut rest = arguments.iter().take_while(|it| *it != "--");
    while let Some(argument) = rest.next() {
        let (text, is_wanted) = (argument.to_string_lossy(), |it: &str| matches!(it, "--manifest-path" | "--config"));
        if is_wanted(&text) {
            command.arg(argument).args(rest.next());
        } else if text.split_once('=').is_some_and(|(name, _)| is_wanted(name)) {
            command.arg(argument);
        }
    }
    let metadata = serde_json::from_slice::<serde_json::Value>(&tools::capture(&mut command)?.stdout);
    Ok(metadata.ok().and_then(|it| it["target_directory"].as_str().map(PathBuf::from)))
}
