//! Tests of the command and the library as a whole.

mod command;
mod damage;
mod drivers;
mod folder;
mod library;
mod old;
mod round_trip;
#[path = "../support/mod.rs"]
mod support;

use lowr::{Diagnostic, FileType, Options};

fn compile(input: &[u8], file_type: FileType) -> Result<Vec<u8>, Box<Diagnostic>> {
    let mut options = Options::default();
    options.file_type = file_type;
    lowr::compile(input, &options).map(|output| output.bytes)
}

/// A program with a little of everything, as one version of clang compiles it with `flags`.
fn sample(version: u32, flags: &[&str]) -> Vec<u8> {
    let mut clang = support::llvm(version, "clang");
    clang.args(["-emit-llvm", "-x", "c", "-", "-o", "-"]).args(flags);
    support::output(&mut clang, include_bytes!("sample.c"))
}
