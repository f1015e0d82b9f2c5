//! Runs programs for other processors.

use std::path::Path;
use std::process::Command;

/// With the libraries of Debian's cross compiler, for a minute at most.
pub fn on_aarch64(program: &Path) -> Command {
    let mut command = Command::new("timeout");
    command.args(["60", "qemu-aarch64", "-cpu", "max", "-L", "/usr/aarch64-linux-gnu"]).arg(program);
    command
}
