//! One executable holds all the commands, and the name that it is run by says which it is.

mod allocator;
mod command;

use std::path::PathBuf;

use self::command::{cargo, cc, llc};

#[global_allocator]
static ALLOCATOR: allocator::Allocator = allocator::Allocator;

#[allow(unsafe_code)]
// SAFETY: this is POSIX's declaration, and any status will do. Unlike `exit`, it keeps mimalloc from giving back its
// memory piece by piece, which takes a sixth of the time that a small module does.
unsafe extern "C" {
    safe fn _exit(status: std::ffi::c_int) -> !;
}

fn main() {
    let mut arguments = std::env::args_os();
    let path = PathBuf::from(arguments.next().unwrap_or_default());
    let (name, arguments) = (path.file_name().and_then(|it| it.to_str()).unwrap_or_default(), arguments.collect());
    let outcome = match name {
        "lowr-cc" => cc::run("clang", arguments),
        "lowr-c++" | "lowr-cxx" => cc::run("clang++", arguments),
        "cargo-lowr" => cargo::run(arguments),
        _ => llc::run(arguments),
    };
    let status = match outcome {
        Ok(()) => 0,
        Err(failure) => failure.report(),
    };
    _exit(status.into())
}
