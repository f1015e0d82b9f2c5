//! Random operations on random types compute what llc's code for them does.
//!
//! x86-64 is tested through the command. For the imaginary targets, which reach rules that x86-64 never uses, llc
//! compiles the legalised text. Code for other processors may run in an emulator. Set `LOWR_SEED` for other cases.

mod arm_neon;
#[path = "../support/bpf.rs"]
mod bpf;
mod calls;
mod cases;
mod csmith;
mod emulator;
mod functions;
#[path = "../support/gpu.rs"]
mod gpu;
mod interpreted;
mod intrinsics;
mod neon;
mod old_intrinsics;
#[path = "../support/qemu.rs"]
mod qemu;
#[expect(dead_code, reason = "the other test programs use the rest")]
#[path = "../support/mod.rs"]
mod support;
mod targets;
mod vectors;
mod whole;

use std::path::{Path, PathBuf};
use std::process::Command;

use self::support::{llvm, lowr, output, text};
use self::targets::{SCALAR, VECTOR, legalise};

/// Where a program runs.
#[derive(Clone, Copy, PartialEq)]
enum Machine {
    Host,
    /// It may be emulated, and so gets fewer inputs.
    IceLake,
    AArch64,
}

const AARCH64: &str = "-mtriple=aarch64-linux-gnu";

/// It lacks the first, and the two libraries may round the others apart.
const AARCH64_REFUSES: [&str; 3] = ["x86_fp80", "llvm.pow", "llvm.exp2"];

const CASE_COUNT: usize = 400;
const OBJECT: [&str; 5] = ["-O0", "-filetype=obj", "-relocation-model=pic", "-o", "-"];

#[test]
fn on_a_scalar_target() {
    check("scalar", |bitcode| by_llc(legalise(bitcode, &SCALAR).as_bytes(), ""));
}

#[test]
fn on_a_vector_target() {
    check("vector", |bitcode| by_llc(legalise(bitcode, &VECTOR).as_bytes(), ""));
}

#[test]
fn on_x86_64() {
    check("x86-64", |bitcode| by_lowr(bitcode, ""));
}

#[test]
fn on_this_processor() {
    check("native", |bitcode| by_lowr(bitcode, "native"));
}

#[test]
fn on_aarch64() {
    check_on_aarch64("aarch64", cases::random);
}

#[test]
fn unloads_the_result_of_an_invoke_on_its_normal_edge() {
    let module = "declare i96 @g()
        define void @f(ptr %p) personality ptr @g {
        entry:
          %result = invoke i96 @g() to label %normal unwind label %pad
        normal:
          %passed = phi i96 [ %result, %entry ]
          store i96 %passed, ptr %p
          ret void
        pad:
          %other = phi i96 [ 1, %entry ]
          landingpad i32 cleanup
          store i96 %other, ptr %p
          ret void
        }";
    // The verifier, which `legalise` runs, checks the phis against the new edges.
    assert!(legalise(module.as_bytes(), &SCALAR).contains("invoke { i64, i64 } @g()"));
}

fn by_llc(module: &[u8], cpu: &str) -> Vec<u8> {
    by_llc_with(module, &format!("-mcpu={cpu}"))
}

fn by_llc_with(module: &[u8], flag: &str) -> Vec<u8> {
    // Its quick selectors do not always pass odd types as its usual one does.
    output(llvm(22, "llc").args(OBJECT).args(["-fast-isel=0", "-global-isel=0", flag]), module)
}

fn by_lowr(module: &[u8], cpu: &str) -> Vec<u8> {
    by_lowr_with(module, &[&format!("-mcpu={cpu}")])
}

fn by_lowr_with(module: &[u8], flags: &[&str]) -> Vec<u8> {
    output(lowr().args(OBJECT).arg("-verify-machineinstrs").args(flags), module)
}

fn seed() -> u64 {
    std::env::var("LOWR_SEED").map_or(1, |seed| seed.parse().expect("LOWR_SEED is a number"))
}

fn random_for(name: &str) -> fastrand::Rng {
    fastrand::Rng::with_seed(name.bytes().fold(seed(), |seed, byte| seed.rotate_left(8) ^ u64::from(byte)))
}

fn draw(
    name: &str,
    count: usize,
    forbidden: &[&str],
    case: impl Fn(&mut fastrand::Rng, usize) -> String,
) -> Vec<String> {
    let (mut random, suits) = (random_for(name), |case: &String| !forbidden.iter().any(|word| case.contains(word)));
    (0..count).filter_map(|index| std::iter::repeat_with(|| case(&mut random, index)).find(suits)).collect()
}

fn check(name: &str, compile: impl Fn(&[u8]) -> Vec<u8>) {
    let cases = draw(name, CASE_COUNT, &[], cases::random);
    let bitcode = assemble(&cases);
    assert_same_results(name, Machine::Host, &cases, &[&oracle(&bitcode)], &[&compile(&bitcode)]);
}

/// llc lacks many of the operations there, so its code for the host judges.
fn check_on_aarch64(name: &str, case: impl Fn(&mut fastrand::Rng, usize) -> String) {
    let cases = draw(name, CASE_COUNT, &AARCH64_REFUSES, case);
    let bitcode = assemble(&cases);
    let expected = results(name, Machine::Host, cases.len(), &[&oracle(&bitcode)]);
    for flags in [&[AARCH64][..], &[AARCH64, "-O2", "-mattr=+fullfp16,+dotprod"]] {
        let actual = results(name, Machine::AArch64, cases.len(), &[&by_lowr_with(&bitcode, flags)]);
        compare(name, &cases, &expected, &actual);
    }
}

/// LLVM declares the intrinsics that the cases use.
fn assemble(cases: &[String]) -> Vec<u8> {
    output(&mut llvm(22, "llvm-as"), cases.concat().as_bytes())
}

/// llc crashes on some odd vectors, so it gets their lanes.
fn oracle(bitcode: &[u8]) -> Vec<u8> {
    by_llc(&output(llvm(22, "opt").arg("-passes=scalarizer"), bitcode), "")
}

/// Runs two programs that each define `@case0` and so on, and names the cases in which they differ.
fn assert_same_results(name: &str, machine: Machine, cases: &[String], expected: &[&[u8]], actual: &[&[u8]]) {
    let [expected, actual] = [expected, actual].map(|objects| results(name, machine, cases.len(), objects));
    compare(name, cases, &expected, &actual);
}

fn compare(name: &str, cases: &[String], expected: &str, actual: &str) {
    assert_eq!([expected, actual].map(|it| it.lines().count()), [cases.len(); 2]);
    let outcomes = cases.iter().zip(expected.lines().zip(actual.lines()));
    let wrong: String = outcomes.filter(|(_, (expected, actual))| expected != actual).map(|it| it.0.as_str()).collect();
    assert!(wrong.is_empty(), "{name}: these compute something else than with llc:\n{wrong}");
}

/// Where this seed's modules and programs are kept.
fn folder() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("seed-{}", seed()));
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

fn driver(name: &str) -> PathBuf {
    folder().join(name)
}

/// Gives a line for each case that sums up what it computed.
fn results(name: &str, machine: Machine, count: usize, objects: &[&[u8]]) -> String {
    let program = driver(name);
    let names = Vec::from_iter((0..count).map(|index| format!("case{index}")));
    let table = format!("Case {0};\nCase *const cases[] = {{{0}, 0}};\n", names.join(", "));
    let mut link = Command::new(if machine == Machine::AArch64 { "aarch64-linux-gnu-gcc" } else { "cc" });
    for (index, object) in objects.iter().enumerate() {
        let path = program.with_extension(format!("{index}.o"));
        std::fs::write(&path, object).unwrap();
        link.arg(path);
    }
    link.args(if machine == Machine::IceLake { &["-DROWS=16", "-static"][..] } else { &["-DROWS=100"] });
    link.args(["-O1", "-xc", "-", "-lm", "-latomic", "-o"]).arg(&program);
    output(&mut link, [include_str!("driver.c"), &table].concat().as_bytes());
    match machine {
        Machine::Host => text(&output(&mut Command::new(program), &[])),
        Machine::AArch64 => text(&output(&mut qemu::on_aarch64(&program), &[])),
        Machine::IceLake => emulator::run_on_ice_lake(&program),
    }
}
