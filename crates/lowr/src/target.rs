//! The list of targets, and the choice among them.

use lowr_ir::{Error, Result, Source, ensure};

use crate::choices::choice;
use crate::{Options, Output, Stage};

choice! {
    /// An instruction set. Compiling for one takes its feature of this crate.
    #[derive(Default)]
    Architecture {
        /// With the feature `x86`.
        #[default]
        X86_64 = "x86-64",
        /// BPF in the byte order of the machine that lowr runs on.
        Bpf = "bpf",
        /// Little-endian BPF.
        BpfLittle = "bpfel",
        /// Big-endian BPF.
        BpfBig = "bpfeb",
        /// AMD's GPUs.
        Amdgpu = "amdgcn",
        /// Little-endian, with 64-bit pointers.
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

/// What is compiled, and the warnings.
type Compiled = (lowr_codegen::Compiled, Vec<String>);

struct Target {
    cpus: fn() -> Vec<&'static str>,
    features: fn() -> Vec<&'static str>,
    compile: fn(&mut dyn Source, &Options, Architecture) -> Result<Compiled>,
}

impl Architecture {
    /// Whether this build of lowr can compile for it.
    pub fn is_available(self) -> bool {
        self.target().is_some()
    }

    /// The names that [`Options::cpu`] may have.
    pub fn cpus(self) -> Vec<&'static str> {
        self.target().map_or_else(Vec::new, |target| (target.cpus)())
    }

    /// The names that [`Options::features`] may list.
    pub fn features(self) -> Vec<&'static str> {
        self.target().map_or_else(Vec::new, |target| (target.features)())
    }

    fn target(self) -> Option<Target> {
        match self {
            #[cfg(feature = "x86")]
            Architecture::X86_64 => Some(Target {
                cpus: || lowr_x86::features::cpu_names().collect(),
                features: || lowr_x86::features::feature_names().collect(),
                compile: |source, options, _| {
                    generate(source, lowr_x86::X86::new(&options.cpu, &options.features), options.for_codegen())
                },
            }),
            #[cfg(feature = "aarch64")]
            Architecture::AArch64 => Some(Target {
                cpus: || lowr_aarch64::features::cpu_names().collect(),
                features: || lowr_aarch64::features::feature_names().collect(),
                compile: |source, options, _| {
                    generate(source, lowr_aarch64::AArch64::new(&options.cpu, &options.features), options.for_codegen())
                },
            }),
            #[cfg(feature = "bpf")]
            Architecture::Bpf | Architecture::BpfLittle | Architecture::BpfBig => Some(Target {
                cpus: || lowr_bpf::features::cpu_names().collect(),
                features: || lowr_bpf::features::feature_names().collect(),
                compile: |source, options, architecture| {
                    generate(source, bpf(options, architecture), for_loader(options))
                },
            }),
            #[cfg(feature = "amdgpu")]
            Architecture::Amdgpu => Some(Target {
                cpus: || lowr_amdgpu::features::cpu_names().collect(),
                features: || lowr_amdgpu::features::feature_names().collect(),
                compile: |source, options, _| {
                    let triple = String::from_utf8_lossy(&source.module().triple);
                    let target = lowr_amdgpu::Amdgpu::new(&triple, &options.cpu, &options.features)?;
                    generate(source, (target, Vec::new()), for_loader(options))
                },
            }),
            #[allow(unreachable_patterns, reason = "with every feature on")]
            _ => None,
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
    let is_left_out = || Error::new(format!("this build of lowr leaves out the target '{}'", architecture.name()));
    let (compiled, warnings) = (architecture.target().ok_or_else(is_left_out)?.compile)(source, options, architecture)?;
    let stages = Stage::ALL.iter().filter(|_| options.time_stages);
    let timings = stages.map(|&stage| (stage.name(), compiled.timings.spent(stage))).collect();
    Ok(Output {
        bytes: compiled.output,
        warnings,
        dumps: compiled.dumps,
        timings,
        longest_job: compiled.timings.longest_job,
    })
}

fn generate(
    source: &mut dyn Source,
    (mut target, warnings): (impl lowr_codegen::Generator, Vec<String>),
    options: lowr_codegen::Options,
) -> Result<Compiled> {
    Ok((lowr_codegen::compile(source, &mut target, &options)?, warnings))
}

/// A loader puts each section wherever it likes.
#[cfg(any(feature = "bpf", feature = "amdgpu"))]
fn for_loader(options: &Options) -> lowr_codegen::Options {
    lowr_codegen::Options { relocation_model: lowr_codegen::RelocationModel::Pic, ..options.for_codegen() }
}

#[cfg(feature = "bpf")]
fn bpf(options: &Options, architecture: Architecture) -> (lowr_bpf::Bpf, Vec<String>) {
    let is_big =
        architecture == Architecture::BpfBig || architecture == Architecture::Bpf && cfg!(target_endian = "big");
    let settings = lowr_bpf::Settings {
        byte_order: if is_big { lowr_mc::ByteOrder::Big } else { lowr_mc::ByteOrder::Little },
        stack_size: options.bpf_stack_size,
        min_jump_table_entries: options.bpf_min_jump_table_entries,
        read_source: options.read_source,
    };
    lowr_bpf::Bpf::new(&options.cpu, &options.features, settings)
}
