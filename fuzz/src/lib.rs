//! What the fuzzers share. An input's last byte chooses the options, and the rest is a module or its assembly.

pub mod mutate;

use lowr::{CodeModel, FileType, Level, Options, RelocationModel};

/// Triples, each with a CPU.
const TARGETS: [(&str, &str); 8] = [
    ("x86_64-linux-gnu", ""),
    ("x86_64-linux-gnu", "haswell"),
    ("x86_64-linux-gnu", "icelake-server"),
    ("aarch64-linux-gnu", ""),
    ("aarch64-linux-gnu", "neoverse-n1"),
    ("bpfel", "v4"),
    ("bpfeb", "v1"),
    ("amdgcn-amd-amdhsa", "gfx942"),
];

pub fn options(choice: u8) -> Options {
    let (mut options, (triple, cpu)) = (Options::default(), TARGETS[usize::from(choice & 7)]);
    (options.triple, options.cpu) = (Some(triple.into()), cpu.into());
    options.level = if choice & 8 == 0 { Level::O0 } else { Level::O2 };
    options.relocation_model = if choice & 16 == 0 { RelocationModel::Static } else { RelocationModel::Pic };
    options.file_type = match choice >> 5 {
        4 | 5 => FileType::Assembly,
        6 => FileType::Ir,
        _ => FileType::Object,
    };
    options.code_model = (choice >> 5 == 7).then_some(CodeModel::Large);
    options.verify_machine_code = true;
    options
}

/// Anything may be refused, but not by an internal error.
pub fn compile(module: &[u8], choice: u8) {
    if let Err(diagnostic) = lowr::compile(module, &options(choice)) {
        let message = diagnostic.to_string();
        assert!(!diagnostic.message.starts_with("internal error"), "{message}");
    }
}
