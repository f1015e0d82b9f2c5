//! The commands that stand in for a compiler or for cargo.

mod cargo;
mod cc;

use std::path::Path;
use std::process::Command;

use crate::folder::Folder;
use crate::support::{output, text};

/// One of lowr's commands, or else a program on the `PATH`, with its arguments, in `folder`.
fn command(folder: &Folder, line: &str) -> Command {
    let own = Path::new(env!("CARGO_BIN_EXE_lowr")).parent().unwrap().to_owned();
    let path = std::env::var_os("PATH").unwrap();
    let mut command = Command::new("env");
    command.env("PATH", std::env::join_paths([own].into_iter().chain(std::env::split_paths(&path))).unwrap());
    command.env("LOWR_CLANG", crate::support::llvm(22, "clang").get_program());
    command.current_dir(&folder.0).args(line.split_whitespace());
    command
}

fn prints(folder: &Folder, line: &str) -> String {
    text(&output(&mut command(folder, line), &[]))
}

/// lowr names itself in `.comment`.
fn is_by_lowr(file: &[u8]) -> bool {
    memchr::memmem::find(file, b"lowr version").is_some()
}
