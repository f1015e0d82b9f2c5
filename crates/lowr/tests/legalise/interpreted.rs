//! The cases that BPF and the GPU can do, run in their interpreters.

use std::process::Command;

use crate::support::{lowr, output};
use crate::{CASE_COUNT, Machine, assemble, bpf, cases, driver, gpu, oracle, random_for, results};

const ROW_BYTES: usize = 2048;

#[test]
fn on_bpf() {
    let is_refused = |case: &String| {
        ["half", "float", "double", "fp80", "fp128", "atomic", "cmpxchg"].iter().any(|name| case.contains(name))
    };
    let mut random = random_for("bpf");
    let integer_case = |index| std::iter::repeat_with(|| cases::random(&mut random, index)).find(|it| !is_refused(it));
    let cases = Vec::from_iter((0..CASE_COUNT / 2).filter_map(integer_case));
    let bitcode = assemble(&cases);
    let expected = results("bpf", Machine::Host, cases.len(), &[&oracle(&bitcode)]);
    assert_eq!(expected.lines().count(), cases.len());
    let rows = output(Command::new(driver("bpf")).arg("rows"), &[]);
    for cpu in ["-mcpu=v1", "-mcpu=v4"] {
        let flags = ["-march=bpfel", cpu, "-bpf-stack-size=16384", "-filetype=obj", "-o", "-"];
        let mut machine = bpf::Machine::load(&output(lowr().args(flags), &bitcode));
        let [input, output] = [(); 2].map(|()| machine.allocate(ROW_BYTES));
        for (index, (case, expected)) in cases.iter().zip(expected.lines()).enumerate() {
            let hash = rows.chunks(ROW_BYTES).fold(0u64, |hash, row| {
                machine.bytes(input, ROW_BYTES).copy_from_slice(row);
                machine.bytes(output, ROW_BYTES).fill(0x5a);
                machine.call(&format!("case{index}"), &[input, output]);
                mix(hash, machine.bytes(output, ROW_BYTES))
            });
            assert_eq!(format!("{hash:016x}"), expected, "with {cpu}:\n{case}");
        }
    }
}

/// Each lane takes one row, so their branches diverge.
#[test]
fn on_a_gpu() {
    let is_refused = |case: &String| ["fp80", "fp128", "llvm.pow", "llvm.exp2"].iter().any(|name| case.contains(name));
    let mut random = random_for("gpu");
    let suitable_case = |index| std::iter::repeat_with(|| cases::random(&mut random, index)).find(|it| !is_refused(it));
    let cases = Vec::from_iter((0..CASE_COUNT / 2).filter_map(suitable_case));
    let expected = results("gpu", Machine::Host, cases.len(), &[&oracle(&assemble(&cases))]);
    let rows = output(Command::new(driver("gpu")).arg("rows"), &[]);
    let kernels = Vec::from_iter((0..cases.len()).map(|index| format!("run.case{index}")));
    let bitcode =
        assemble(&Vec::from_iter(cases.iter().zip(&kernels).map(|(case, name)| case.clone() + &kernel(name))));
    let launch = gpu::Launch { groups: 1, group_size: rows.len() / ROW_BYTES, input: &rows, output_size: rows.len() };
    for level in ["-O0", "-O2"] {
        let written =
            gpu::run(&output(lowr().args(gpu::FLAGS).args([level, "-filetype=obj"]), &bitcode), &kernels, &launch);
        let hashes = String::from_iter(written.chunks(rows.len()).map(|it| format!("{:016x}\n", mix(0, it))));
        crate::compare(level, &cases, &expected, &hashes);
    }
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
