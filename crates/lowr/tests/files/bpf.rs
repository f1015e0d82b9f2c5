//! Tests that run a BPF program in an interpreter, and tests of what BTF says.

use std::process::Command;

use libtest_mimic::Trial;

use crate::machine::Machine;
use crate::stages::assert_matches;
use crate::support::{llvm, lowr, output};
use crate::{directives, trial, words};

/// One for each version and byte order.
pub fn programs(file: &str, source: &str) -> Vec<Trial> {
    let cpus = directives(source, "cpus").next().unwrap_or("v1 v2+alu32 v3 v4");
    let variants = cpus.split_whitespace().flat_map(|cpu| ["bpfel", "bpfeb"].map(|triple| (cpu.to_owned(), triple)));
    let one = |(cpu, triple): (String, &'static str)| {
        let (file, source) = (file.to_owned(), source.to_owned());
        trial(format!("{file}: {triple} {cpu}"), move || {
            let (cpu, features) = cpu.split_once('+').unwrap_or((&cpu, ""));
            let (module, cpu) = (module(&file, &source, triple), format!("-mcpu={cpu}"));
            let flags = [&format!("-march={triple}"), &cpu, &format!("-mattr={features}"), "-o", "-"];
            let compile = |file_type| output(lowr().args(flags).args(words(&source, "flags")).arg(file_type), &module);
            let assembled =
                output(llvm(22, "llvm-mc").args(["-triple", triple, &cpu, "-filetype=obj"]), &compile("-filetype=asm"));
            for object in [compile("-filetype=obj"), assembled] {
                assert_eq!(Machine::load(&object).call("entry", &[]), Some(0), "this is the line that failed");
            }
        })
    };
    variants.map(one).collect()
}

pub fn description(file: &str, source: &str) -> Trial {
    let (file, source) = (file.to_owned(), source.to_owned());
    trial(file.clone(), move || {
        let (module, object) = (module(&file, &source, "bpfel"), tempfile::NamedTempFile::new().unwrap());
        output(lowr().args(["-march=bpfel", "-mcpu=v4", "-filetype=obj", "-o"]).arg(object.path()), &module);
        let types = output(Command::new("/usr/sbin/bpftool").args(["btf", "dump", "file"]).arg(object.path()), &[]);
        let code = output(llvm(22, "llvm-objdump").args(["-dr", "--no-show-raw-insn"]).arg(object.path()), &[]);
        assert_matches(&source, &[types, code].concat());
    })
}

fn module(file: &str, source: &str, triple: &str) -> Vec<u8> {
    if file.ends_with(".ll") {
        return source.into();
    }
    let flags = [&format!("--target={triple}"), "-mcpu=v4", "-O2", "-g", "-c", "-emit-llvm", "-xc", "-", "-o", "-"];
    output(llvm(22, "clang").args(flags), source.as_bytes())
}
