//! Tests that build a program with debug info, and look at it with gdb.

use std::path::Path;
use std::process::Command;

use libtest_mimic::Trial;

use crate::stages::assert_matches;
use crate::support::{llvm, lowr, output, text};
use crate::{directives, trial};

/// One for each level and each version of DWARF.
pub fn trials(file: &str, path: &Path, source: &str) -> Vec<Trial> {
    let one = |(level, version): (u8, u8)| {
        let (path, source) = (path.to_owned(), source.to_owned());
        trial(format!("{file}: -O{level} DWARF {version}"), move || {
            check(&module(&path, level, version), level, &source)
        })
    };
    [(0, 4), (0, 5), (2, 4), (2, 5)].map(one).into()
}

fn module(path: &Path, level: u8, version: u8) -> Vec<u8> {
    let is_rust = path.extension().is_some_and(|it| it == "rs");
    let mut front_end = if is_rust { Command::new("rustc") } else { llvm(22, "clang") };
    if is_rust {
        front_end.args([
            "--edition=2024",
            "--crate-type=lib",
            "--emit=llvm-ir",
            "-g",
            "-Coverflow-checks=off",
            "-Cpanic=abort",
        ]);
        front_end.args([format!("-Copt-level={level}"), format!("-Cdwarf-version={version}")]);
    } else {
        front_end.args(["-c", "-emit-llvm", "-fPIE", &format!("-O{level}"), &format!("-gdwarf-{version}")]);
    }
    // rustc writes through a file in the current folder, which tests must not share.
    let folder = tempfile::tempdir().unwrap();
    output(front_end.current_dir(&folder).arg(path).args(["-o", "-"]), &[])
}

fn check(module: &[u8], level: u8, source: &str) {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("program");
    for (file_type, name) in [("-filetype=obj", "program.o"), ("-filetype=asm", "program.s")] {
        let compiled = folder.path().join(name);
        output(lowr().args([&format!("-O{level}"), "-relocation-model=pic", file_type, "-o"]).arg(&compiled), module);
        output(Command::new("g++").arg(&compiled).arg("-o").arg(&program), &[]);
        let report = text(&output(llvm(22, "llvm-dwarfdump").arg("--verify").arg(&program), &[]));
        assert!(!report.contains("warning"), "{report}");
        let commands = directives(source, "gdb").flat_map(|command| ["-ex", command]);
        assert_matches(source, &output(Command::new("gdb").args(["-batch", "-nx"]).args(commands).arg(&program), &[]));
    }
}
