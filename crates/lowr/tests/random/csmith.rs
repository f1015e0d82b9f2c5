//! Csmith's programs print the same checksum at both levels as with llc, on x86-64 and on AArch64.

use std::process::Command;

use crate::support::{llvm, output, run, text};
use crate::{by_llc, by_lowr_with, folder, qemu, seed};

const PROGRAM_COUNT: u64 = 8;

/// Csmith's own mix, then more bit-fields, longer expressions, and more for the optimiser to do.
const STYLES: [&[&str]; 4] =
    [&[], &["--max-struct-fields", "16"], &["--max-funcs", "4", "--max-expr-complexity", "20"], &["--no-volatiles"]];

#[test]
fn programs() {
    let numbers = seed() * PROGRAM_COUNT..(seed() + 1) * PROGRAM_COUNT;
    let judged = numbers.filter(|&number| is_judged(number)).count();
    println!("{judged} programs judged");
    assert!(judged > 0, "no program ends in time");
}

/// A program that does not end in a moment with llc is not judged.
fn is_judged(number: u64) -> bool {
    let (is_native, level) = (number % 8 < 6, ["-O0", "-O1", "-O2", "-O3"][number as usize % 4]);
    let mut csmith = Command::new("csmith");
    csmith.current_dir(folder()).args(["--seed", &number.to_string()]).args(STYLES[number as usize / 8 % 4]);
    let source = output(&mut csmith, &[]);
    let target = if is_native { "x86_64-linux-gnu" } else { "aarch64-linux-gnu" };
    let flags = ["-target", target, level, "-w", "-I/usr/include/csmith", "-Xclang", "-disable-O0-optnone"];
    let module = output(llvm(22, "clang").args(flags).args(["-emit-llvm", "-c", "-xc", "-", "-o", "-"]), &source);
    let path = folder().join(format!("csmith-{number}.bc"));
    std::fs::write(&path, &module).unwrap();

    let Some(expected) = printed(&by_llc(&module, ""), is_native, "0.5") else { return false };
    for level in ["-O0", "-O2"] {
        let actual = printed(&by_lowr_with(&module, &[level]), is_native, "20");
        assert_eq!(actual.as_ref(), Some(&expected), "{} at {level}", path.display());
    }
    true
}

fn printed(object: &[u8], is_native: bool, seconds: &str) -> Option<String> {
    let [unlinked, program] = ["csmith.o", "csmith"].map(|name| folder().join(name));
    std::fs::write(&unlinked, object).unwrap();
    output(
        Command::new(if is_native { "cc" } else { "aarch64-linux-gnu-gcc" }).arg(unlinked).arg("-o").arg(&program),
        &[],
    );
    let command = if is_native { Command::new(program) } else { qemu::on_aarch64(&program) };
    let done = run(Command::new("timeout").arg(seconds).arg(command.get_program()).args(command.get_args()), &[]);
    done.status.success().then(|| text(&done.stdout))
}
