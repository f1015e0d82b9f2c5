//! Tests that compile a program with lowr, link it, run it and compare what it prints.

use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::Trial;

use crate::qemu::on_aarch64;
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
    is_aarch64: bool,
}

/// One for each target, each mode and each way to run the front end. Under emulation the modes take turns.
pub fn trials(file: &str, path: &Path, source: &str) -> Vec<Trial> {
    let mut front_ends: Vec<_> = directives(source, "clang").map(Some).collect();
    if front_ends.is_empty() {
        front_ends = if file.ends_with(".ll") { vec![None] } else { vec![Some("-O0"), Some("-O2")] };
    }
    let only = directives(source, "only").next();
    let mut trials = Vec::new();
    for target in ["x86-64", "aarch64"].into_iter().filter(|&target| only.is_none_or(|only| only == target)) {
        let (is_aarch64, turns) = (target == "aarch64", MODES.iter().cycle().skip(file.len()));
        let mut clangs = front_ends.clone();
        clangs.extend(directives(source, &format!("clang-{target}")).map(Some).collect::<Vec<_>>());
        for (clang, turn) in clangs.into_iter().zip(turns) {
            for mode in MODES.iter().filter(|mode| !is_aarch64 || mode.name == turn.name) {
                let name = format!("{file}: {target} {} {}", mode.name, clang.unwrap_or_default());
                let clang = clang.map(String::from);
                let program = Program { path: path.into(), source: source.into(), clang, mode, is_aarch64 };
                trials.push(trial(name.trim_end().into(), move || program.check()));
            }
        }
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
            let flags =
                [level, "-verify-machineinstrs", file_type, self.mode.lowr, &format!("-mtriple={}", self.triple())];
            output(lowr().args(flags).args(words(&self.source, "flags")).arg("-o").arg(&compiled), &module);
            let program = self.link(&compiled);
            let printed = match self.is_aarch64 {
                true => output(&mut on_aarch64(&program), &[]),
                false => output(Command::new("timeout").arg("60").arg(program), &[]),
            };
            assert_eq!(text(&printed), expected, "with {level} {file_type}");
        }
    }

    fn triple(&self) -> &'static str {
        if self.is_aarch64 { "aarch64-linux-gnu" } else { "x86_64-linux-gnu" }
    }

    fn module(&self) -> Vec<u8> {
        let Some(flags) = &self.clang else { return self.source.clone().into_bytes() };
        let mut clang = llvm(22, "clang");
        clang
            .args(["-c", "-emit-llvm", "-o", "-", self.mode.clang, "-target", self.triple()])
            .args(flags.split_whitespace());
        output(clang.arg(&self.path), &[])
    }

    /// Gives the executable. A library holds `main` too, so that all of the program is position-independent.
    fn link(&self, compiled: &Path) -> PathBuf {
        let driver = if self.path.extension().is_some_and(|it| it == "cpp") { "g++" } else { "gcc" };
        let link = |input: &Path, flag: &str, suffix: &str| {
            let (mut gcc, linked) =
                (Command::new(format!("{}-{driver}", self.triple())), compiled.with_extension(suffix));
            gcc.arg(input).args([flag, "-Wl,--fatal-warnings,-z,text", "-lm"]).args(words(&self.source, "link"));
            gcc.args(self.is_aarch64.then_some("-march=armv8.3-a+crc+aes+dotprod"));
            output(gcc.arg("-o").arg(&linked), &[]);
            linked
        };
        match self.mode.linker {
            "-shared" => link(&link(compiled, "-shared", "so"), "-pie", "out"),
            flag => link(compiled, flag, "out"),
        }
    }
}
