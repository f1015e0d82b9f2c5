//! Runs the tests in the top-level `tests` folder. Its README says what their comments mean.

mod bpf;
mod debugger;
#[path = "../support/gpu.rs"]
mod gpu;
mod kernels;
#[path = "../support/bpf.rs"]
mod machine;
mod objects;
mod programs;
#[path = "../support/qemu.rs"]
mod qemu;
mod stages;
#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

fn main() -> ExitCode {
    let root = support::tests_folder();
    let mut trials = Vec::new();
    for path in entries(&root).into_iter().filter(|path| path.is_dir()).flat_map(|folder| entries(&folder)) {
        let name = path.strip_prefix(&root).unwrap().display().to_string();
        let source = fs::read_to_string(&path).unwrap_or_else(|error| panic!("cannot read {name}: {error}"));
        if name.starts_with("run/") {
            trials.extend(programs::trials(&name, &path, &source));
        } else if name.starts_with("debug/") {
            trials.extend(debugger::trials(&name, &path, &source));
        } else if name.starts_with("run-bpf/") {
            trials.extend(bpf::programs(&name, &source));
        } else if name.starts_with("run-gpu/") {
            trials.extend(kernels::trials(&name, &source));
        } else if name.starts_with("btf/") {
            trials.push(bpf::description(&name, &source));
        } else {
            trials.extend(stages::trials(&name, &source));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// A test that fails by panicking.
fn trial(name: String, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        test();
        Ok(())
    })
}

/// What follows `key:` in a line that is a comment.
fn directive<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    let comment = line.trim_start().strip_prefix("; ").or_else(|| line.trim_start().strip_prefix("// "))?;
    let value = comment.strip_prefix(key)?.strip_prefix(':')?;
    Some(value.strip_prefix(' ').unwrap_or(value))
}

fn directives<'a>(source: &'a str, key: &str) -> impl Iterator<Item = &'a str> {
    source.lines().filter_map(move |line| directive(line, key))
}

/// The words of all the `key:` comments.
fn words<'a>(source: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    directives(source, key).flat_map(str::split_whitespace)
}
