//! What differs from one processor to another.

use lowr_codegen::ModuleFlags;
use lowr_ir::{Result, bail};
use lowr_mc::ElfIdentity;

pub struct Processor {
    pub name: &'static str,
    elf_code: u32,
    /// The bytes of the local data share.
    pub shared_size: u32,
    /// The vector and accumulation registers that the waves on one unit have between them, for each lane.
    pub register_count: u32,
    pub register_granule: u32,
    pub most_waves: u32,
    /// The scalars that each wave has beyond those that it names: `vcc`, and those for scratch and for retries.
    pub extra_scalars: u32,
}

const PROCESSORS: [Processor; 1] = [Processor {
    name: "gfx942",
    elf_code: 0x4c,
    shared_size: 64 << 10,
    register_count: 512,
    register_granule: 8,
    most_waves: 8,
    extra_scalars: 6,
}];

/// The features that an object states, in the order of their flags. The processor implies all others.
const FEATURES: [&str; 2] = ["xnack", "sramecc"];

pub fn cpu_names() -> impl Iterator<Item = &'static str> {
    PROCESSORS.iter().map(|processor| processor.name)
}

pub fn feature_names() -> impl Iterator<Item = &'static str> {
    FEATURES.into_iter()
}

/// Of HSA's code objects. The earlier ones have other hidden arguments.
pub(crate) fn code_object_version(flags: &ModuleFlags) -> Result<u8> {
    match flags.number("amdhsa_code_object_version").unwrap_or(600) / 100 {
        version @ (5 | 6) => Ok(version as u8),
        version => bail!("version {version} of code objects is not supported"),
    }
}

/// What launches the code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum System {
    Hsa,
    Pal,
    None,
}

#[derive(Clone, Copy)]
pub struct Platform {
    pub processor: &'static Processor,
    pub system: System,
    /// For each of [`FEATURES`]; `None` if the code is to run either way.
    settings: [Option<bool>; 2],
}

impl Platform {
    pub fn new(triple: &str, cpu: &str, changes: &str) -> Result<Platform> {
        // Since LLVM 23 a triple names the processor, as in `amdgpu9.42`.
        let version = triple.split('-').next().and_then(|it| it.strip_prefix("amdgpu")).filter(|it| !it.is_empty());
        let implied = version.map(|version| format!("gfx{}", version.replace('.', "")));
        let cpu = implied.as_deref().filter(|_| cpu.is_empty()).unwrap_or(cpu);
        let Some(processor) = PROCESSORS.iter().find(|it| it.name == cpu || cpu.is_empty()) else {
            bail!("'{cpu}' is not a GPU that lowr knows")
        };
        let system = match triple.split('-').nth(2) {
            Some("amdhsa") => System::Hsa,
            Some("amdpal") => System::Pal,
            _ => System::None,
        };
        Ok(Platform { processor, system, settings: [None; 2] }.changed(changes))
    }

    /// Only a setting that is still open takes a value from the list.
    pub fn changed(mut self, list: &str) -> Platform {
        for (name, setting) in FEATURES.into_iter().zip(&mut self.settings) {
            let last = lowr_codegen::features::changes(list).rfind(|change| change.name == name);
            *setting = setting.or(last.map(|change| change.turns_on));
        }
        self
    }

    /// Whether an access may be started again after a page fault.
    pub fn retries(&self) -> bool {
        self.settings[0] != Some(false)
    }

    pub fn name(&self) -> String {
        let system = match self.system {
            System::Hsa => "amd-amdhsa",
            System::Pal => "amd-amdpal",
            System::None => "-",
        };
        let settings = FEATURES.iter().zip(self.settings).rev();
        let stated = settings.filter_map(|(name, it)| Some(format!(":{name}{}", if it? { '+' } else { '-' })));
        format!("amdgcn-{system}--{}{}", self.processor.name, String::from_iter(stated))
    }

    pub fn elf_identity(&self, version: u8) -> ElfIdentity {
        let (os_abi, abi_version) = match self.system {
            System::Hsa => (64, version - 2),
            System::Pal => (65, 0),
            System::None => (0, 0),
        };
        let flag = |(index, setting): (u32, Option<bool>)| match self.system {
            System::Hsa => setting.map_or(1, |is_on| 2 + u32::from(is_on)) << (8 + 2 * index),
            _ => u32::from(setting != Some(false)) << (8 + index),
        };
        ElfIdentity {
            os_abi,
            abi_version,
            flags: self.processor.elf_code + (0..).zip(self.settings).map(flag).sum::<u32>(),
        }
    }
}
