//! Links a GPU's object, and runs its kernels in the emulator.

use std::path::Path;
use std::process::Command;

use crate::support::{llvm, output};

pub const FLAGS: [&str; 4] = ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-o", "-"];

pub struct Launch<'a> {
    pub groups: usize,
    pub group_size: usize,
    pub input: &'a [u8],
    pub output_size: usize,
}

/// The outputs of the kernels, one after another.
pub fn run(object: &[u8], kernels: &[String], launch: &Launch) -> Vec<u8> {
    let (folder, root) = (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let [unlinked, linked] = ["code.o", "code.hsaco"].map(|name| folder.path().join(name));
    std::fs::write(&unlinked, object).unwrap();
    output(llvm(22, "ld.lld").arg("-shared").arg(unlinked).arg("-o").arg(&linked), &[]);
    let mut emulator = Command::new("python3");
    emulator.env("PYTHONPATH", root.join("../../target/python")).arg("-B").arg(root.join("tests/support/emulator"));
    emulator.arg(llvm(22, "llvm-objdump").get_program()).arg(linked);
    emulator.args([launch.groups, launch.group_size, launch.output_size].map(|it| it.to_string())).args(kernels);
    output(&mut emulator, launch.input)
}
