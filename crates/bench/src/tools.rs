//! Where the compilers and the cache are, and how a step of the set-up is run.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

const KERNEL_MACROS: &str = concat!("--include=", env!("CARGO_MANIFEST_DIR"), "/../lowr/tests/files/kernels.h");

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Target {
    #[default]
    X86,
    AArch64,
    Bpf,
    Gpu,
}

impl Target {
    /// Whether its programs can be run here.
    pub fn has_system(self) -> bool {
        matches!(self, Target::X86 | Target::AArch64)
    }

    pub fn triple(self) -> &'static str {
        match self {
            Target::X86 => "x86_64-linux-gnu",
            Target::AArch64 => "aarch64-linux-gnu",
            Target::Bpf => "bpfel",
            Target::Gpu => "amdgcn-amd-amdhsa",
        }
    }

    fn clang_flags(self) -> &'static [&'static str] {
        match self {
            Target::X86 | Target::AArch64 => &["-fPIE"],
            Target::Bpf => &["-mcpu=v3"],
            Target::Gpu => &["-mcpu=gfx942", "-nogpulib", "-cl-std=CL2.0", KERNEL_MACROS],
        }
    }

    /// For both compilers.
    pub fn flag(self) -> &'static str {
        match self {
            Target::X86 | Target::AArch64 => "-relocation-model=pic",
            Target::Bpf => "-mcpu=v3",
            Target::Gpu => "-mcpu=gfx942",
        }
    }
}

pub struct Tools {
    pub lowr: PathBuf,
    pub cache: PathBuf,
    llvm: PathBuf,
    pub target: Target,
}

impl Tools {
    /// lowr and the cache lie beside this program, in Cargo's folder.
    pub fn find(lowr: Option<PathBuf>, target: Target) -> Result<Tools> {
        let this = env::current_exe()?;
        let cache = this.with_file_name("bench");
        fs::create_dir_all(&cache)?;
        let llvm = env::var_os("LLVM_22_BIN").unwrap_or("/usr/lib/llvm-22/bin".into()).into();
        Ok(Tools { lowr: lowr.unwrap_or(this.with_file_name("lowr")), cache, llvm, target })
    }

    pub fn llvm(&self, tool: &str) -> PathBuf {
        self.llvm.join(tool)
    }

    pub fn clang(&self) -> Command {
        let mut clang = Command::new(self.llvm("clang"));
        clang.args(["-target", self.target.triple()]).args(self.target.clang_flags());
        clang
    }

    /// Links an object, and gives the command that runs it.
    pub fn link(&self, object: &Path) -> Result<Command> {
        let (executable, is_native) = (object.with_extension(""), self.target == Target::X86);
        let mut linker = Command::new(if is_native { "g++" } else { "aarch64-linux-gnu-g++" });
        output(linker.arg(object).arg("-o").arg(&executable).args(["-lm", "-lpthread", "-ldl"]))?;
        if is_native {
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
    Ok(String::from_utf8_lossy(&succeed(command)?.stdout).into_owned())
}

pub fn succeed(command: &mut Command) -> Result<Output> {
    let done = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(
        done.status.success(),
        "{command:?} ended with {}:\n{}",
        done.status,
        String::from_utf8_lossy(&done.stderr)
    );
    Ok(done)
}
