//! Where the compilers and the cache are, and how a step of the set-up is run.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

pub struct Tools {
    pub lowr: PathBuf,
    pub cache: PathBuf,
    llvm: PathBuf,
    /// Whether the programs are for AArch64, and not for this machine.
    pub is_cross: bool,
}

impl Tools {
    /// lowr and the cache lie beside this program, in Cargo's folder.
    pub fn find(lowr: Option<PathBuf>, is_cross: bool) -> Result<Tools> {
        let this = env::current_exe()?;
        let cache = this.with_file_name(if is_cross { "bench-aarch64" } else { "bench" });
        fs::create_dir_all(&cache)?;
        let llvm = env::var_os("LLVM_22_BIN").unwrap_or("/usr/lib/llvm-22/bin".into()).into();
        Ok(Tools { lowr: lowr.unwrap_or(this.with_file_name("lowr")), cache, llvm, is_cross })
    }

    pub fn llvm(&self, tool: &str) -> PathBuf {
        self.llvm.join(tool)
    }

    pub fn clang(&self) -> Command {
        let mut clang = Command::new(self.llvm("clang"));
        clang.args(self.is_cross.then_some("--target=aarch64-linux-gnu"));
        clang
    }

    /// Links an object, and gives the command that runs it.
    pub fn link(&self, object: &Path) -> Result<Command> {
        let (executable, gcc) =
            (object.with_extension(""), if self.is_cross { "aarch64-linux-gnu-gcc" } else { "gcc" });
        output(Command::new(gcc).arg(object).arg("-o").arg(&executable).args(["-lm", "-lpthread", "-ldl"]))?;
        if !self.is_cross {
            return Ok(Command::new(executable));
        }
        let mut emulator = Command::new("qemu-aarch64");
        emulator.args(["-L", "/usr/aarch64-linux-gnu"]).arg(executable);
        Ok(emulator)
    }
}

/// Has `make` write `path` if it is missing. An interrupted `make` leaves it missing.
pub fn cached(path: PathBuf, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    if !path.exists() {
        let partial = path.with_extension("partial");
        make(&partial)?;
        fs::rename(partial, &path)?;
    }
    Ok(path)
}

/// The standard output of a command that has to succeed.
pub fn output(command: &mut Command) -> Result<String> {
    let done = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(
        done.status.success(),
        "{command:?} ended with {}:\n{}",
        done.status,
        String::from_utf8_lossy(&done.stderr)
    );
    Ok(String::from_utf8_lossy(&done.stdout).into_owned())
}
