//! Whole random functions compute the same on every target, at every level, as with llc.

use crate::interpreted::{BPF_REFUSES, GPU_REFUSES, results_on_a_gpu, results_on_bpf};
use crate::support::{llvm, output, text};
use crate::{AARCH64, AARCH64_REFUSES, Machine, by_lowr_with, compare, driver, functions, oracle, random_for, results};

/// What `opt` makes of the functions: variables in memory, plain SSA, and what a front end would hand on.
const PIPELINES: [&str; 3] = ["always-inline", "always-inline,mem2reg,dce", "default<O2>"];

const CONVENTIONS: [&str; 4] = ["coldcc", "preserve_mostcc", "tailcc", "preserve_nonecc"];

/// `run` gives nothing for a module that is too large for the target. Another is then made.
fn check(
    name: &str,
    count: usize,
    forbidden: &[&str],
    flag_sets: &[&str],
    run: impl Fn(&str, &[u8], usize, &[&str]) -> Option<String>,
) {
    let mut random = random_for(name);
    let mut check_one = |pipeline| {
        let cases = Vec::from_iter((0..count).map(|index| functions::random(&mut random, index, forbidden)));
        let flags = ["-S", "-mtriple=x86_64-linux-gnu", "-disable-builtin=memset", "-passes", pipeline];
        let module = output(llvm(22, "opt").args(flags), cases.concat().as_bytes());
        let path = driver(name).with_extension("ll");
        std::fs::write(&path, &module).unwrap();
        // llc loses some results with the first two, and its code for the third can crash.
        let plain = CONVENTIONS.iter().fold(text(&module), |module, convention| module.replace(convention, ""));
        let expected = results(name, Machine::Host, count, &[&oracle(plain.as_bytes())]);
        let places = Vec::from_iter((0..count).map(|index| format!("@case{index} in {}\n", path.display())));
        for flags in flag_sets {
            compare(flags, &places, &expected, &run(name, &module, count, &Vec::from_iter(flags.split(' ')))?);
        }
        Some(())
    };
    for pipeline in PIPELINES {
        (0..4).find_map(|_| check_one(pipeline)).expect("four modules in a row were too large");
    }
}

#[test]
fn on_x86_64() {
    let flag_sets = ["-O0", "-O2", "-O0 -mcpu=native", "-O2 -mcpu=native", "-O2 -mcpu=nehalem"];
    check("whole-x86-64", 12, &[], &flag_sets, |name, module, count, flags| {
        Some(results(name, Machine::Host, count, &[&by_lowr_with(module, flags)]))
    });
}

#[test]
fn on_aarch64() {
    let flag_sets = ["-O0", "-O2", "-O2 -mattr=+fullfp16,+lse"];
    check("whole-aarch64", 12, &AARCH64_REFUSES, &flag_sets, |name, module, count, flags| {
        Some(results(name, Machine::AArch64, count, &[&by_lowr_with(module, &[&[AARCH64], flags].concat())]))
    });
}

#[test]
fn on_bpf() {
    let forbidden = [&BPF_REFUSES[..], &CONVENTIONS, &["external", "indirect", "byval"]].concat();
    check("whole-bpf", 6, &forbidden, &["-mcpu=v1", "-mcpu=v3", "-mcpu=v4"], results_on_bpf);
}

/// The emulator is slow, above all on the loops that wide integers need.
#[test]
fn on_a_gpu() {
    let forbidden = [
        &GPU_REFUSES[..],
        &CONVENTIONS,
        &["indirect", "byval", "i129", "i192", "i256", "i300", "i512", "x i128", "frem"],
    ]
    .concat();
    check("whole-gpu", 2, &forbidden, &["-O0", "-O2"], |name, module, count, flags| {
        Some(results_on_a_gpu(name, module, count, flags))
    });
}
