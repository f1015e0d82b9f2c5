//! `lowr-cc` and `lowr-c++`: clang, with lowr as its back end.
//!
//! Clang's driver decides what the arguments mean. With `-###` it lists its jobs, which are then run here, and a job
//! that would generate code writes bitcode for lowr instead. Starting clang takes as long as compiling a small file, so
//! the usual `-c` does without the list: clang is told to write bitcode, and to log the job as it runs it.

mod backend;
#[cfg(feature = "bpf")]
mod bpf;
mod job;
mod shortcut;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use self::backend::Backend;
use self::job::{Job, Listing};
use super::{Failure, Outcome, files, report, tools};

/// The versions that are looked for as `clang-N`.
const VERSIONS: std::ops::RangeInclusive<u32> = 13..=22;
/// What a link with clang's name may lead to instead.
const POSERS: [&str; 5] = ["ccache", "distcc", "icecc", "lowr", "sccache"];

/// `name` is `clang` or `clang++`.
pub fn run(name: &str, arguments: Vec<OsString>) -> Outcome {
    let program = find_clang(name)?;
    let clang = || {
        let mut command = Command::new(&program);
        command.args((name == "clang++").then_some("--driver-mode=g++"));
        command
    };
    if shortcut::makes_no_code(&arguments) {
        return tools::exec(clang().args(&arguments));
    }
    let scratch = tools::scratch_in(&std::env::temp_dir())?;
    if shortcut::only_compiles(&arguments) && compile_in_place(clang().args(&arguments), scratch.path())? {
        return Ok(());
    }
    let listed =
        tools::capture(clang().arg("-###").args(&arguments).env("TMPDIR", scratch.path()).stdin(Stdio::null()))?;
    let listing = Listing::parse(&listed.stderr);
    // What is wrong with the arguments is best said by clang itself.
    if !listed.status.success() || listing.has_error() || !listing.jobs.iter().any(concerns_lowr) {
        drop(scratch);
        return tools::exec(clang().args(&arguments));
    }
    let is_verbose = arguments.iter().any(|it| it == "-v" || it == "--verbose");
    report(listing.messages(is_verbose));
    run_jobs(listing.jobs, name, is_verbose, scratch.path())
}

fn find_clang(name: &str) -> Outcome<PathBuf> {
    if let Some(chosen) = std::env::var_os("LOWR_CLANG").filter(|it| !it.is_empty()) {
        return Ok(chosen.into());
    }
    let path = std::env::var_os("PATH").unwrap_or_default();
    let poses = |real: &OsStr| POSERS.iter().any(|poser| real.as_encoded_bytes().starts_with(poser.as_bytes()));
    let is_real = |file: &PathBuf| file.canonicalize().is_ok_and(|real| !real.file_name().is_some_and(poses));
    let mut names = std::iter::once(name.to_owned()).chain(VERSIONS.rev().map(|version| format!("{name}-{version}")));
    let found = names.find_map(|name| std::env::split_paths(&path).map(|folder| folder.join(&name)).find(is_real));
    Ok(found.ok_or_else(|| format!("there is no '{name}' on the PATH; {}", tools::GET_CLANG))?)
}

fn concerns_lowr(job: &Job) -> bool {
    job.file_type().is_some() || job.is_for_bpf()
}

/// Returns false if clang logged nothing, as a wrapper with a cache may not.
fn compile_in_place(clang: &mut Command, scratch: &Path) -> Outcome<bool> {
    let log = scratch.join("log");
    clang.args(["-Xclang", "-emit-llvm-bc"]).env("CC_PRINT_OPTIONS", "1").env("CC_PRINT_OPTIONS_FILE", &log);
    tools::run(clang)?;
    let jobs = Listing::parse(&std::fs::read(log).unwrap_or_default()).jobs;
    for job in jobs.iter().filter(|job| job.file_type().is_some()) {
        Backend::of(job).inspect_err(|_| files::discard(job.output()))?.compile(job.output())?;
    }
    Ok(!jobs.is_empty())
}

/// As in clang, a failure stops only the jobs that need what the failed one would have made.
fn run_jobs(jobs: Vec<Job>, name: &str, is_verbose: bool, scratch: &Path) -> Outcome {
    let (mut missing, mut outcome) = (Vec::new(), Ok(()));
    for job in jobs {
        let output = job.value("-o").map(ToOwned::to_owned);
        if job.words.iter().any(|word| missing.contains(word)) {
            missing.extend(output);
            continue;
        }
        if is_verbose {
            report(job.line());
        }
        let tool = job.tool();
        match run_job(job, scratch) {
            Err(Failure::Reported(status)) => {
                if let Some(tool) = tool {
                    let advice = if is_verbose { "" } else { " (use -v to see invocation)" };
                    report(format!("{name}: error: {tool} command failed with exit code {status}{advice}\n"));
                }
                missing.extend(output);
                outcome = outcome.and(Err(Failure::Reported(status)));
            }
            other => other?,
        }
    }
    outcome
}

fn run_job(mut job: Job, scratch: &Path) -> Outcome {
    let backend = job.file_type().map(|_| Backend::of(&job)).transpose()?;
    #[cfg(feature = "bpf")]
    bpf::adapt(&mut job);
    let Some(backend) = backend else { return tools::run(&mut job.command()) };
    let bitcode = scratch.join("module.bc");
    job.write_bitcode_to(&bitcode);
    let compiled = tools::run(&mut job.command()).and_then(|()| backend.compile(&bitcode));
    compiled.inspect_err(|_| files::discard(&backend.output))
}
