//! Becomes the `lowr` that lies beside this executable, under this one's name. So the compiler is linked only once.

use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

pub fn launch() -> ExitCode {
    let name = env!("CARGO_BIN_NAME");
    let error = match std::env::current_exe() {
        Ok(own) => Command::new(own.with_file_name("lowr")).arg0(name).args(std::env::args_os().skip(1)).exec(),
        Err(error) => error,
    };
    eprintln!("{name}: error: cannot run 'lowr', which must be in the same folder: {error}");
    ExitCode::FAILURE
}
