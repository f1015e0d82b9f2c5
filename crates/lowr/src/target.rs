//! The list of targets, and the choice among them.

use lowr_aarch64::AArch64;
use lowr_amdgpu::Amdgpu;
use lowr_bpf::Bpf;
use lowr_codegen::{RelocationModel, Stage};
use lowr_ir::{Error, Result, Source, ensure, keywords};
use lowr_mc::ByteOrder;
use lowr_x86::X86;

use crate::{Options, Output};

keywords! {
    /// Named as `-march` names it.
    #[non_exhaustive]
    #[derive(Default)]
    Architecture {
        #[default]
        X86_64 = "x86-64",
        /// BPF in the byte order of the machine that lowr runs on.
        Bpf = "bpf",
        BpfLittle = "bpfel",
        BpfBig = "bpfeb",
        Amdgpu = "amdgcn",
        AArch64 = "aarch64",
    }
}

/// How the parts of a triple start that call for another object format or data model than 64-bit ELF.
const FOREIGN_SYSTEMS: &[&str] = &[
    "darwin",
    "macos",
    "ios",
    "tvos",
    "watchos",
    "macho",
    "win32",
    "windows",
    "mingw",
    "cygwin",
    "uefi",
    "coff",
    "gnux32",
    "muslx32",
    "gnu_ilp32",
];

impl Architecture {
    /// The names that [`Options::cpu`] may have.
    pub fn cpus(self) -> Vec<&'static str> {
        match self {
            Architecture::Amdgpu => lowr_amdgpu::features::cpu_names().collect(),
            Architecture::X86_64 => lowr_x86::features::cpu_names().collect(),
            Architecture::AArch64 => lowr_aarch64::features::cpu_names().collect(),
            Architecture::Bpf | Architecture::BpfLittle | Architecture::BpfBig => lowr_bpf::features::CPUS.into(),
        }
    }

    /// The names that [`Options::features`] may list.
    pub fn features(self) -> Vec<&'static str> {
        match self {
            Architecture::Amdgpu => lowr_amdgpu::features::FEATURES.into(),
            Architecture::X86_64 => lowr_x86::features::feature_names().collect(),
            Architecture::AArch64 => lowr_aarch64::features::feature_names().collect(),
            Architecture::Bpf | Architecture::BpfLittle | Architecture::BpfBig => {
                lowr_bpf::features::feature_names().collect()
            }
        }
    }

    fn of_triple(triple: &str) -> Option<Architecture> {
        match triple.split('-').next()? {
            "" | "unknown" => Some(Architecture::default()),
            "x86_64" | "amd64" => Some(Architecture::X86_64),
            "aarch64" | "arm64" => Some(Architecture::AArch64),
            name if name == "amdgcn" || name.starts_with("amdgpu") => Some(Architecture::Amdgpu),
            "bpf" => Some(Architecture::Bpf),
            "bpfel" | "bpf_le" => Some(Architecture::BpfLittle),
            "bpfeb" | "bpf_be" => Some(Architecture::BpfBig),
            _ => None,
        }
    }
}

pub(crate) fn compile(source: &mut dyn Source, options: &Options) -> Result<Output> {
    let triple = String::from_utf8_lossy(&source.module().triple);
    let architecture = options.architecture.or_else(|| Architecture::of_triple(&triple));
    let architecture = architecture.ok_or_else(|| Error::new(format!("lowr has no target for '{triple}'")))?;
    let is_foreign = triple.split('-').any(|part| FOREIGN_SYSTEMS.iter().any(|system| part.starts_with(system)));
    ensure!(!is_foreign, "lowr writes only 64-bit ELF, which '{triple}' does not use");
    let (cpu, features, codegen) = (&options.cpu, &options.features, &options.for_codegen());
    // A loader puts each section wherever it likes.
    let movable = &lowr_codegen::Options { relocation_model: RelocationModel::Pic, ..codegen.clone() };
    let (compiled, warnings) = match architecture {
        Architecture::Amdgpu => {
            let mut target = Amdgpu::new(&triple, cpu, features)?;
            (lowr_codegen::compile(source, &mut target, movable)?, Vec::new())
        }
        Architecture::AArch64 => {
            let (mut target, warnings) = AArch64::new(cpu, features);
            (lowr_codegen::compile(source, &mut target, codegen)?, warnings)
        }
        Architecture::X86_64 => {
            let (mut target, warnings) = X86::new(cpu, features);
            (lowr_codegen::compile(source, &mut target, codegen)?, warnings)
        }
        Architecture::Bpf | Architecture::BpfLittle | Architecture::BpfBig => {
            let is_big = architecture == Architecture::BpfBig
                || architecture == Architecture::Bpf && cfg!(target_endian = "big");
            let settings = lowr_bpf::Settings {
                byte_order: if is_big { ByteOrder::Big } else { ByteOrder::Little },
                stack_size: options.bpf_stack_size,
                min_jump_table_entries: options.bpf_min_jump_table_entries,
                read_source: options.read_source,
            };
            let (mut target, warnings) = Bpf::new(cpu, features, settings);
            (lowr_codegen::compile(source, &mut target, movable)?, warnings)
        }
    };
    let stages = Stage::ALL.iter().filter(|_| options.time_stages);
    let timings = stages.map(|&stage| (stage.name(), compiled.timings.spent(stage))).collect();
    Ok(Output { bytes: compiled.output, warnings, dumps: compiled.dumps, timings })
}
