//! Runs lowr and the tools that judge it. A tool that is missing is a failure that names it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

pub fn lowr() -> Command {
    Command::new(env!("CARGO_BIN_EXE_lowr"))
}

/// One of LLVM's tools, from where Debian puts them, or from `$LLVM_22_BIN` and the like.
pub fn llvm(version: u32, tool: &str) -> Command {
    let folder = std::env::var(format!("LLVM_{version}_BIN")).unwrap_or(format!("/usr/lib/llvm-{version}/bin"));
    Command::new(Path::new(&folder).join(tool))
}

/// The folder of the file tests.
pub fn tests_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests")
}

/// Feeds `input` to a command, and waits for it.
pub fn run(command: &mut Command, input: &[u8]) -> Output {
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = child.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}; ./test installs the tools"));
    let mut pipe = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        // A command may end without reading its input.
        scope.spawn(move || _ = pipe.write_all(input));
        child.wait_with_output().unwrap()
    })
}

/// The standard output of a command that has to succeed.
pub fn output(command: &mut Command, input: &[u8]) -> Vec<u8> {
    let done = run(command, input);
    assert!(
        done.status.success(),
        "{command:?} ended with {}:\n{}{}",
        done.status,
        str::from_utf8(&done.stdout).unwrap_or_default(),
        text(&done.stderr)
    );
    done.stdout
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// Asserts that LLVM takes two modules for the same one.
pub fn assert_same_to_llvm(expected: &[u8], actual: &[u8]) {
    let [expected, actual] = [expected, actual].map(|module| {
        let printed = text(&output(llvm(22, "opt").arg("-S"), module));
        // The comment after a label lists its predecessors in an order that depends on how the module was read.
        Vec::from_iter(printed.lines().map(|line| line.split("  ; preds").next().unwrap().trim_end().to_owned()))
    });
    for (expected, actual) in expected.iter().zip(&actual) {
        assert_eq!(expected, actual);
    }
    assert_eq!(expected.len(), actual.len());
}
