//! Tests that compile a program with lowr, link it, run it and compare what it prints.

use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::Trial;

use crate::support::{llvm, lowr, output, text};
use crate::{directives, trial, words};

struct Mode {
    name: &'static str,
    clang: &'static str,
    lowr: &'static str,
    linker: &'static str,
}

static MODES: [Mode; 3] = [
    Mode { name: "static", clang: "-fno-pic", lowr: "-relocation-model=static", linker: "-no-pie" },
    Mode { name: "pie", clang: "-fPIE", lowr: "-relocation-model=pic", linker: "-pie" },
    Mode { name: "pic", clang: "-fPIC", lowr: "-relocation-model=pic", linker: "-shared" },
];

struct Program {
    path: PathBuf,
    source: String,
    /// The flags of the front end; `None` for a program that is IR already.
    clang: Option<String>,
    mode: &'static Mode,
}

/// One for each mode and each way to run the front end.
pub fn trials(file: &str, path: &Path, source: &str) -> Vec<Trial> {
    let mut front_ends: Vec<_> = directives(source, "clang").map(Some).collect();
    if front_ends.is_empty() {
        front_ends = if file.ends_with(".ll") { vec![None] } else { vec![Some("-O0"), Some("-O2")] };
    }
    let mut trials = Vec::new();
    for (clang, mode) in front_ends.into_iter().flat_map(|clang| MODES.iter().map(move |mode| (clang, mode))) {
        let name = format!("{file}: {} {}", mode.name, clang.unwrap_or_default());
        let program = Program { path: path.into(), source: source.into(), clang: clang.map(String::from), mode };
        trials.push(trial(name.trim_end().into(), move || program.check()));
    }
    trials
}

impl Program {
    fn check(&self) {
        let expected: String = directives(&self.source, "output").flat_map(|line| [line, "\n"]).collect();
        assert!(!expected.is_empty(), "the test expects no output");
        let (module, folder) = (self.module(), tempfile::tempdir().unwrap());
        let outputs = [("-filetype=obj", "program.o"), ("-filetype=asm", "program.s")];
        for (level, (file_type, name)) in ["-O0", "-O2"].into_iter().flat_map(|level| outputs.map(|it| (level, it))) {
            let compiled = folder.path().join(name);
            let flags = [level, "-verify-machineinstrs", file_type, self.mode.lowr];
            output(lowr().args(flags).args(words(&self.source, "flags")).arg("-o").arg(&compiled), &module);
            let printed = output(Command::new("timeout").arg("60").arg(self.link(&compiled)), &[]);
            assert_eq!(text(&printed), expected, "with {level} {file_type}");
        }
    }

    fn module(&self) -> Vec<u8> {
        let Some(flags) = &self.clang else { return self.source.clone().into_bytes() };
        let mut clang = llvm(22, "clang");
        clang.args(["-c", "-emit-llvm", "-o", "-", self.mode.clang]).args(flags.split_whitespace());
        output(clang.arg(&self.path), &[])
    }

    /// Gives the executable. A library holds `main` too, so that all of the program is position-independent.
    fn link(&self, compiled: &Path) -> PathBuf {
        let driver = if self.path.extension().is_some_and(|it| it == "cpp") { "g++" } else { "gcc" };
        let link = |input: &Path, flag: &str, suffix: &str| {
            let (mut gcc, linked) = (Command::new(driver), compiled.with_extension(suffix));
            gcc.arg(input).args([flag, "-Wl,--fatal-warnings,-z,text", "-lm"]).args(words(&self.source, "link"));
            output(gcc.arg("-o").arg(&linked), &[]);
            linked
        };
        match self.mode.linker {
            "-shared" => link(&link(compiled, "-shared", "so"), "-pie", "out"),
            flag => link(compiled, flag, "out"),
        }
    }
}
