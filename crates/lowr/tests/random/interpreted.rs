//! The cases that BPF and the GPU can do, run in their interpreters.

use std::process::Command;

use crate::support::{lowr, output, run, text};
use crate::{CASE_COUNT, Machine, bpf, cases, compare, draw, driver, gpu, oracle, results};

const ROW_BYTES: usize = 2048;

pub const BPF_REFUSES: [&str; 7] = ["half", "float", "double", "fp80", "fp128", "atomic", "cmpxchg"];
pub const GPU_REFUSES: [&str; 4] = ["fp80", "fp128", "llvm.pow", "llvm.exp2"];

#[test]
fn on_bpf() {
    check(
        "bpf",
        &draw("bpf", CASE_COUNT / 2, &BPF_REFUSES, cases::random),
        ["-mcpu=v1", "-mcpu=v4"],
        |name, module, count, flags| results_on_bpf(name, module, count, flags).expect("one operation fits the stack"),
    );
}

#[test]
fn on_a_gpu() {
    check("gpu", &draw("gpu", CASE_COUNT / 2, &GPU_REFUSES, cases::random), ["-O0", "-O2"], results_on_a_gpu);
}

/// The GPU holds such vectors whole, up to a size.
#[test]
fn odd_vectors_on_a_gpu() {
    let mut cases = draw("gpu-odd", CASE_COUNT / 16, &GPU_REFUSES, cases::on_odd_vector);
    let ty = cases::Ty { bits: 32, is_float: false, lanes: 31 };
    cases.push(cases::generate(&mut fastrand::Rng::with_seed(0), ty, cases.len(), |case| {
        case.add("%real = uitofp $T %a to <31 x double>; %long = fptosi <31 x double> %real to <31 x i64>");
        case.add("%r = trunc <31 x i64> %long to <31 x i16>");
        ty.int(16)
    }));
    check("gpu-odd", &cases, ["-O0", "-O2"], results_on_a_gpu);
}

fn check(name: &str, cases: &[String], flags: [&str; 2], run: fn(&str, &[u8], usize, &[&str]) -> String) {
    let module = cases.concat().into_bytes();
    let expected = results(name, Machine::Host, cases.len(), &[&oracle(&module)]);
    for flag in flags {
        compare(flag, cases, &expected, &run(name, &module, cases.len(), &[flag]));
    }
}

/// The inputs of the driver that was last built under this name.
fn rows(name: &str) -> Vec<u8> {
    output(Command::new(driver(name)).arg("rows"), &[])
}

/// Nothing, if a function needs more stack than BPF can address.
pub fn results_on_bpf(name: &str, module: &[u8], count: usize, flags: &[&str]) -> Option<String> {
    let (rows, target) = (rows(name), ["-march=bpfel", "-bpf-stack-size=32000", "-filetype=obj", "-o", "-"]);
    let done = run(lowr().args(target).args(flags), module);
    if !done.status.success() {
        assert!(text(&done.stderr).contains("bytes of stack"), "{}", text(&done.stderr));
        return None;
    }
    let mut machine = bpf::Machine::load(&done.stdout);
    let [input, output] = [(); 2].map(|()| machine.allocate(ROW_BYTES));
    Some(String::from_iter((0..count).map(|index| {
        let hash = rows.chunks(ROW_BYTES).fold(0u64, |hash, row| {
            machine.bytes(input, ROW_BYTES).copy_from_slice(row);
            machine.bytes(output, ROW_BYTES).fill(0x5a);
            machine.call(&format!("case{index}"), &[input, output]);
            mix(hash, machine.bytes(output, ROW_BYTES))
        });
        format!("{hash:016x}\n")
    })))
}

/// Each lane takes one row, so their branches diverge. The module is text.
pub fn results_on_a_gpu(name: &str, module: &[u8], count: usize, flags: &[&str]) -> String {
    let (rows, kernels) = (rows(name), Vec::from_iter((0..count).map(|index| format!("run.case{index}"))));
    let module = [module, String::from_iter(kernels.iter().map(|name| kernel(name))).as_bytes()].concat();
    let launch = gpu::Launch { groups: 1, group_size: rows.len() / ROW_BYTES, input: &rows, output_size: rows.len() };
    let written =
        gpu::run(&output(lowr().args(gpu::FLAGS).args(flags).arg("-filetype=obj"), &module), &kernels, &launch);
    String::from_iter(written.chunks(rows.len()).map(|it| format!("{:016x}\n", mix(0, it))))
}

fn kernel(name: &str) -> String {
    format!(
        "define amdgpu_kernel void @{name}(ptr %in, ptr %out) {{
          %lane = call i32 @llvm.amdgcn.workitem.id.x()
          %from = getelementptr [{ROW_BYTES} x i8], ptr %in, i32 %lane
          %to = getelementptr [{ROW_BYTES} x i8], ptr %out, i32 %lane
          call void @{}(ptr %from, ptr %to)
          ret void
        }}\n",
        name.trim_start_matches("run.")
    )
}

/// The driver's hash.
fn mix(hash: u64, written: &[u8]) -> u64 {
    written.as_chunks().0.iter().fold(hash, |hash, &word| {
        let mixed = hash.wrapping_add(u64::from_le_bytes(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        mixed ^ mixed >> 32
    })
}
