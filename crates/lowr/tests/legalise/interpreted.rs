//! The cases without floats and atomics, compiled for BPF and run in an interpreter.

use std::process::Command;

use crate::support::{lowr, output};
use crate::{CASE_COUNT, Machine, assemble, bpf, cases, driver, oracle, random_for, results};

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
                let written = machine.bytes(output, ROW_BYTES).as_chunks().0.iter();
                written.fold(hash, |hash, &word| {
                    let mixed = hash.wrapping_add(u64::from_le_bytes(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                    mixed ^ mixed >> 32
                })
            });
            assert_eq!(format!("{hash:016x}"), expected, "with {cpu}:\n{case}");
        }
    }
}
