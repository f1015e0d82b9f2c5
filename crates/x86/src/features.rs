//! The instruction set extensions that code may use, and the processors that have them.

use bitflags::bitflags;
use lowr_codegen::features::{Table, changes};

/// Each row is a flag, LLVM's name for it, and the flags that it needs. A row comes after those that it needs.
macro_rules! features {
    ($($flag:ident $name:tt $(: $($needs:ident)+)?,)*) => {
        /// One of the [`Features`], in a byte.
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Feature { $($flag,)* }

        bitflags! {
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub struct Features: u64 { $(const $flag = 1 << Feature::$flag as u32;)* }
        }

        const TABLE: Table<Features> = Table(&[$(($name, Features::$flag, all(&[$($(Features::$needs),+)?])),)*]);

        #[cfg(target_arch = "x86_64")]
        fn of_host() -> Features {
            let mut features = Features::empty();
            $(features.set(Features::$flag, host_has!($name));)*
            features
        }
    };
}

/// Rust has other names for some features, and none for a few that `cpuid` reports in its seventh leaf.
#[cfg(target_arch = "x86_64")]
macro_rules! host_has {
    ("bmi") => { host_has!("bmi1") };
    ("cx16") => { host_has!("cmpxchg16b") };
    ("crc32") => { host_has!("sse4.2") };
    ("pclmul") => { host_has!("pclmulqdq") };
    ("rdrnd") => { host_has!("rdrand") };
    ("xop") => { std::arch::x86_64::__cpuid(0x8000_0001).ecx & 1 << 11 != 0 && host_has!("avx") };
    ("prefer-256-bit") => { false };
    ("fsgsbase") => { host_has!(ebx 0) };
    ("clflushopt") => { host_has!(ebx 23) };
    ("clwb") => { host_has!(ebx 24) };
    ("rdpid") => { host_has!(ecx 22) };
    ($register:ident $bit:literal) => {
        std::arch::x86_64::__cpuid(0).eax >= 7 && std::arch::x86_64::__cpuid_count(7, 0).$register & 1 << $bit != 0
    };
    ($name:tt) => { std::arch::is_x86_feature_detected!($name) };
}

features! {
    SSE "sse",
    SSE2 "sse2": SSE,
    SSE3 "sse3": SSE2,
    SSSE3 "ssse3": SSE3,
    SSE4_1 "sse4.1": SSSE3,
    SSE4_2 "sse4.2": SSE4_1,
    POPCNT "popcnt",
    LZCNT "lzcnt",
    BMI "bmi",
    BMI2 "bmi2",
    MOVBE "movbe",
    CX16 "cx16",
    AVX "avx": SSE4_2,
    AVX2 "avx2": AVX,
    F16C "f16c": AVX,
    FMA "fma": AVX,
    XOP "xop": AVX,
    AVX512F "avx512f": AVX2 F16C FMA,
    AVX512CD "avx512cd": AVX512F,
    AVX512DQ "avx512dq": AVX512F,
    AVX512BW "avx512bw": AVX512F,
    AVX512VL "avx512vl": AVX512F,
    AVX512VBMI "avx512vbmi": AVX512BW,
    AVX512VBMI2 "avx512vbmi2": AVX512BW,
    AVX512BITALG "avx512bitalg": AVX512BW,
    AVX512VNNI "avx512vnni": AVX512F,
    AVX512IFMA "avx512ifma": AVX512F,
    AVX512VPOPCNTDQ "avx512vpopcntdq": AVX512F,
    AVXVNNI "avxvnni": AVX2,
    AVXIFMA "avxifma": AVX2,
    AES "aes": SSE2,
    VAES "vaes": AES AVX2,
    PCLMUL "pclmul": SSE2,
    VPCLMULQDQ "vpclmulqdq": PCLMUL AVX,
    SHA "sha": SSE2,
    GFNI "gfni": SSE2,
    CRC32 "crc32",
    ADX "adx",
    RDRND "rdrnd",
    RDSEED "rdseed",
    XSAVE "xsave",
    XSAVEOPT "xsaveopt": XSAVE,
    XSAVEC "xsavec": XSAVE,
    XSAVES "xsaves": XSAVE,
    FSGSBASE "fsgsbase",
    CLFLUSHOPT "clflushopt",
    CLWB "clwb",
    RDPID "rdpid",
    PREFER_256 "prefer-256-bit",
}

#[cfg(not(target_arch = "x86_64"))]
fn of_host() -> Features {
    Features::BASELINE
}

/// The features that no code is chosen by, with what turning them on brings along.
const UNUSED: [(&str, Features); 8] = [
    (
        "64bit cldemote clzero cmov cx8 enqcmd evex512 fxsr hreset invpcid lwp mmx movdir64b movdiri mwaitx pconfig \
         pku prfchw ptwrite rdpru rtm sahf serialize sgx shstk tbm tsxldtrk uintr waitpkg wbnoinvd x87 amx-bf16 \
         amx-int8 amx-tile",
        Features::empty(),
    ),
    ("kl widekl", Features::SSE2),
    ("sse4a", Features::SSE3),
    ("fma4 sm3", Features::AVX),
    ("avxneconvert avxvnniint16 avxvnniint8 sha512 sm4", Features::AVX2),
    ("avx512vp2intersect", Features::AVX512F),
    ("avx512bf16 avx512fp16", Features::AVX512BW),
    ("avx10.1 avx10.2", AVX512_ICE_LAKE),
];

const fn all(mut list: &[Features]) -> Features {
    let mut sum = Features::empty();
    while let [first, rest @ ..] = list {
        sum = sum.union(*first);
        list = rest;
    }
    sum
}

/// Adds features, by their bare names, to sets of them.
macro_rules! set {
    ($($base:ident)* $(+ $($feature:ident)+)?) => { all(&[$($base,)* $($(Features::$feature,)+)?]) };
}

const V2: Features = set!(+ SSE4_2 CRC32 POPCNT CX16);
const V3: Features = set!(V2 + AVX2 F16C FMA LZCNT BMI BMI2 MOVBE XSAVE);
const AVX512: Features = set!(+ AVX512CD AVX512DQ AVX512BW AVX512VL);
const AVX512_ICE_LAKE: Features =
    set!(AVX512 + AVX512VBMI AVX512VBMI2 AVX512BITALG AVX512VNNI AVX512IFMA AVX512VPOPCNTDQ);
const GOLDMONT: Features = set!(V2 + MOVBE AES PCLMUL SHA RDRND RDSEED XSAVEOPT XSAVEC XSAVES CLFLUSHOPT FSGSBASE);
const IVY_BRIDGE: Features = set!(V2 + F16C PCLMUL XSAVEOPT RDRND FSGSBASE);
const BROADWELL: Features = set!(IVY_BRIDGE V3 + ADX RDSEED);
const SKYLAKE: Features = set!(BROADWELL + AES XSAVEC XSAVES CLFLUSHOPT);
const ICE_LAKE: Features = set!(SKYLAKE AVX512_ICE_LAKE + PREFER_256 SHA GFNI VAES VPCLMULQDQ RDPID);
const AMD_AVX: Features = set!(V2 + AVX LZCNT AES PCLMUL XSAVE);
const BULLDOZER: Features = set!(AMD_AVX + XOP);
const ZEN_3: Features = set!(SKYLAKE + SHA CLWB RDPID VAES VPCLMULQDQ);

const CPUS: &[(&str, Features)] = &[
    ("generic x86-64 k8 opteron athlon64 athlon-fx", set!(+ SSE2)),
    ("nocona k8-sse3 opteron-sse3 athlon64-sse3", set!(+ SSE3 CX16)),
    ("amdfam10 barcelona btver1", set!(+ SSE3 CX16 POPCNT LZCNT)),
    ("core2 atom bonnell", set!(+ SSSE3 CX16)),
    ("penryn", set!(+ SSE4_1 CX16)),
    ("x86-64-v2 nehalem corei7", V2),
    ("x86-64-v3", V3),
    ("x86-64-v4", set!(V3 AVX512 + PREFER_256)),
    ("westmere", set!(V2 + PCLMUL)),
    ("silvermont slm", set!(V2 + MOVBE PCLMUL RDRND)),
    ("goldmont", GOLDMONT),
    ("goldmont-plus", set!(GOLDMONT + RDPID)),
    ("tremont", set!(GOLDMONT + RDPID GFNI CLWB)),
    ("sandybridge corei7-avx", set!(V2 + AVX PCLMUL XSAVEOPT)),
    ("ivybridge core-avx-i", IVY_BRIDGE),
    ("haswell core-avx2", set!(IVY_BRIDGE V3)),
    ("broadwell", BROADWELL),
    ("skylake", SKYLAKE),
    ("alderlake raptorlake meteorlake gracemont", set!(ZEN_3 + GFNI AVXVNNI)),
    ("arrowlake arrowlake-s lunarlake pantherlake wildcatlake", set!(ZEN_3 + GFNI AVXVNNI AVXIFMA)),
    ("sierraforest grandridge clearwaterforest", set!(ZEN_3 + GFNI AVXVNNI AVXIFMA)),
    ("knl", set!(BROADWELL + AES AVX512CD)),
    ("knm", set!(BROADWELL + AES AVX512CD AVX512VPOPCNTDQ)),
    ("skylake-avx512 skx", set!(SKYLAKE AVX512 + PREFER_256 CLWB)),
    ("cascadelake cooperlake", set!(SKYLAKE AVX512 + PREFER_256 CLWB AVX512VNNI)),
    ("cannonlake", set!(SKYLAKE AVX512 + PREFER_256 SHA AVX512VBMI AVX512IFMA)),
    ("icelake-client rocketlake", ICE_LAKE),
    ("icelake-server tigerlake", set!(ICE_LAKE + CLWB)),
    ("sapphirerapids emeraldrapids graniterapids graniterapids-d", set!(ICE_LAKE + CLWB AVXVNNI)),
    ("diamondrapids novalake", set!(ICE_LAKE + CLWB AVXVNNI AVXIFMA)),
    ("bdver1", BULLDOZER),
    ("bdver2", set!(BULLDOZER + F16C FMA BMI)),
    ("bdver3", set!(BULLDOZER + F16C FMA BMI XSAVEOPT FSGSBASE)),
    ("bdver4", set!(BULLDOZER IVY_BRIDGE V3)),
    ("btver2", set!(AMD_AVX + F16C MOVBE BMI XSAVEOPT)),
    ("znver1", set!(SKYLAKE + SHA)),
    ("znver2", set!(SKYLAKE + SHA CLWB RDPID)),
    ("znver3", ZEN_3),
    ("znver4", set!(ZEN_3 AVX512_ICE_LAKE + GFNI)),
    ("znver5", set!(ZEN_3 AVX512_ICE_LAKE + GFNI AVXVNNI)),
];

fn find(table: &[(&str, Features)], name: &str) -> Option<Features> {
    table.iter().find(|(names, _)| names.split(' ').any(|known| known == name)).map(|row| row.1)
}

impl From<Feature> for Features {
    fn from(feature: Feature) -> Features {
        Features::from_bits_retain(1 << feature as u32)
    }
}

impl Features {
    pub const BASELINE: Features = Features::SSE.union(Features::SSE2);

    /// The empty name is the baseline, and `native` the processor that lowr runs on.
    pub fn of_cpu(name: &str) -> Option<Features> {
        match name {
            "" => Some(Features::BASELINE),
            "native" => Some(of_host()),
            _ => find(CPUS, name).map(|features| TABLE.with_needs(features)),
        }
    }

    /// Applies a list such as `+avx2,-bmi`.
    pub fn changed(self, list: &str, mut warn: impl FnMut(String)) -> Features {
        changes(list).fold(self, |set, change| match (TABLE.find(change.name), find(&UNUSED, change.name)) {
            (Some(flag), _) => TABLE.turn(set, flag, change.turns_on),
            (_, Some(needs)) if change.turns_on => TABLE.with_needs(set | needs),
            (_, Some(_)) => set,
            (None, None) => {
                warn(change.ignored());
                set
            }
        })
    }

    /// Such as "the features avx512bw and avx512vl, which are off". Those that the others bring along go unsaid.
    pub fn describe(self) -> String {
        let brought = self.iter().fold(Features::empty(), |all, one| all | (TABLE.with_needs(one) - one));
        let names = Vec::from_iter(TABLE.names_in(self - brought));
        match names[..] {
            [name] => format!("the feature {name}, which is off"),
            _ => format!("the features {}, which are off", names.join(" and ")),
        }
    }
}

pub fn cpu_names() -> impl Iterator<Item = &'static str> {
    CPUS.iter().flat_map(|(names, _)| names.split(' '))
}

pub fn feature_names() -> impl Iterator<Item = &'static str> {
    TABLE.names().chain(UNUSED.iter().flat_map(|(names, _)| names.split(' ')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_feature_brings_what_it_needs_and_takes_what_needs_it() {
        let on = Features::BASELINE.changed("+avx512vl,+bmi", |_| {});
        assert!(on.contains(Features::AVX2 | Features::SSE4_1 | Features::FMA | Features::BMI));
        assert_eq!(on.changed("-ssse3", |_| {}), Features::BASELINE | Features::SSE3 | Features::BMI);
    }

    #[test]
    fn unknown_names_are_reported() {
        let mut unknown = Vec::new();
        let features = Features::BASELINE.changed("+pku,+nonesuch,+sm4", |warning| unknown.push(warning));
        assert_eq!(unknown, ["'+nonesuch' is not a feature that lowr knows; ignoring it"]);
        assert!(features.contains(Features::AVX2));
        assert_eq!(Features::of_cpu("nonesuch"), None);
    }
}
