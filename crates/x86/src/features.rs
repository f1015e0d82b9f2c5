//! The instruction set extensions that code may use, and the processors that have them.

use bitflags::bitflags;

/// Each row is a flag, its name, and the flags that it needs. A row comes after those that it needs.
macro_rules! features {
    ($($flag:ident $name:tt $(: $($needs:ident)+)?,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Bit { $($flag,)* }

        bitflags! {
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub struct Features: u64 { $(const $flag = 1 << Bit::$flag as u32;)* }
        }

        const TABLE: &[(&str, Features, Features)] =
            &[$(($name, Features::$flag, all(&[$($(Features::$needs),+)?])),)*];

        #[cfg(target_arch = "x86_64")]
        fn of_host() -> Features {
            let mut features = Features::empty();
            $(features.set(Features::$flag, std::arch::is_x86_feature_detected!($name));)*
            features
        }
    };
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
    BMI "bmi1",
    BMI2 "bmi2",
    MOVBE "movbe",
    CX16 "cmpxchg16b",
    AVX "avx": SSE4_2,
    AVX2 "avx2": AVX,
    F16C "f16c": AVX,
    FMA "fma": AVX,
    AVX512F "avx512f": AVX2 F16C FMA,
    AVX512CD "avx512cd": AVX512F,
    AVX512DQ "avx512dq": AVX512F,
    AVX512BW "avx512bw": AVX512F,
    AVX512VL "avx512vl": AVX512F,
}

#[cfg(not(target_arch = "x86_64"))]
fn of_host() -> Features {
    Features::BASELINE
}

/// LLVM's names for the features whose row has the name that Rust detects them by.
const SPELLINGS: [(&str, &str); 2] = [("bmi", "bmi1"), ("cx16", "cmpxchg16b")];

/// The features that no code is chosen by, with what turning them on brings along.
const UNUSED: [(&str, Features); 7] = [
    (
        "64bit adx cldemote clflushopt clwb clzero cmov crc32 cx8 enqcmd evex512 fsgsbase fxsr hreset invpcid lwp mmx \
         movdir64b movdiri mwaitx pconfig pku prfchw ptwrite rdpid rdpru rdrnd rdseed rtm sahf serialize sgx shstk \
         tbm tsxldtrk uintr waitpkg wbnoinvd x87 xsave xsavec xsaveopt xsaves amx-bf16 amx-int8 amx-tile",
        Features::empty(),
    ),
    ("aes gfni kl pclmul sha widekl", Features::SSE2),
    ("sse4a", Features::SSE3),
    ("fma4 sm3 vpclmulqdq xop", Features::AVX),
    ("avxifma avxneconvert avxvnni avxvnniint16 avxvnniint8 sha512 sm4 vaes", Features::AVX2),
    ("avx512ifma avx512vnni avx512vp2intersect avx512vpopcntdq avx10.1 avx10.2", Features::AVX512F),
    ("avx512bf16 avx512bitalg avx512fp16 avx512vbmi avx512vbmi2", Features::AVX512BW),
];

const fn all(mut list: &[Features]) -> Features {
    let mut sum = Features::empty();
    while let [first, rest @ ..] = list {
        sum = sum.union(*first);
        list = rest;
    }
    sum
}

const V2: Features = all(&[Features::SSE4_2, Features::POPCNT, Features::CX16]);
const V3: Features = all(&[V2, Features::AVX2, Features::F16C, Features::FMA, BITS, Features::BMI2, Features::MOVBE]);
const V4: Features = all(&[V3, Features::AVX512CD, Features::AVX512DQ, Features::AVX512BW, Features::AVX512VL]);
const BITS: Features = all(&[Features::LZCNT, Features::BMI]);

const CPUS: [(&str, Features); 16] = [
    ("generic x86-64 k8 opteron athlon64 athlon-fx", Features::SSE2),
    ("nocona k8-sse3 opteron-sse3 athlon64-sse3", all(&[Features::SSE3, Features::CX16])),
    ("amdfam10 barcelona btver1", all(&[Features::SSE3, Features::CX16, Features::POPCNT, Features::LZCNT])),
    ("core2 atom bonnell", all(&[Features::SSSE3, Features::CX16])),
    ("penryn", all(&[Features::SSE4_1, Features::CX16])),
    ("x86-64-v2 nehalem corei7 westmere", V2),
    ("silvermont slm goldmont goldmont-plus tremont", all(&[V2, Features::MOVBE])),
    ("sandybridge corei7-avx", all(&[V2, Features::AVX])),
    ("ivybridge core-avx-i", all(&[V2, Features::F16C])),
    ("bdver1", all(&[V2, Features::AVX, Features::LZCNT])),
    ("bdver2 bdver3", all(&[V2, Features::F16C, Features::FMA, BITS])),
    ("btver2", all(&[V2, Features::F16C, Features::MOVBE, BITS])),
    (
        "x86-64-v3 haswell core-avx2 broadwell skylake alderlake raptorlake meteorlake arrowlake arrowlake-s lunarlake \
         pantherlake wildcatlake gracemont sierraforest grandridge clearwaterforest bdver4 znver1 znver2 znver3",
        V3,
    ),
    ("knl knm", all(&[V3, Features::AVX512CD])),
    (
        "x86-64-v4 skylake-avx512 skx cascadelake cooperlake cannonlake icelake-client icelake-server rocketlake \
         tigerlake sapphirerapids emeraldrapids graniterapids graniterapids-d diamondrapids novalake",
        V4,
    ),
    ("znver4 znver5", V4),
];

fn find(table: &[(&str, Features)], name: &str) -> Option<Features> {
    table.iter().find(|(names, _)| names.split(' ').any(|known| known == name)).map(|row| row.1)
}

impl Features {
    pub const BASELINE: Features = Features::SSE.union(Features::SSE2);

    /// The empty name is the baseline, and `native` the processor that lowr runs on.
    pub fn of_cpu(name: &str) -> Option<Features> {
        match name {
            "" => Some(Features::BASELINE),
            "native" => Some(of_host()),
            _ => find(&CPUS, name).map(Features::with_needs),
        }
    }

    /// Applies a list such as `+avx2,-bmi`.
    pub fn changed(mut self, changes: &str, mut unknown: impl FnMut(&str)) -> Features {
        for change in changes.split(',').filter(|change| !change.is_empty()) {
            let (name, turns_on) = (change.trim_start_matches(['+', '-']), !change.starts_with('-'));
            let name = SPELLINGS.iter().find(|spelling| spelling.0 == name).map_or(name, |spelling| spelling.1);
            match (TABLE.iter().find(|row| row.0 == name), turns_on) {
                (Some(row), true) => self = (self | row.1).with_needs(),
                (Some(row), false) => self = (self - row.1).without_dependants(),
                (None, _) => match find(&UNUSED, name) {
                    Some(needs) if turns_on => self = (self | needs).with_needs(),
                    Some(_) => {}
                    None => unknown(change),
                },
            }
        }
        self
    }

    fn with_needs(self) -> Features {
        TABLE.iter().rev().fold(self, |set, &(_, flag, needs)| if set.contains(flag) { set | needs } else { set })
    }

    fn without_dependants(self) -> Features {
        TABLE.iter().fold(self, |set, &(_, flag, needs)| if set.contains(needs) { set } else { set - flag })
    }
}

pub fn cpu_names() -> impl Iterator<Item = &'static str> {
    CPUS.iter().flat_map(|(names, _)| names.split(' '))
}

pub fn feature_names() -> impl Iterator<Item = &'static str> {
    let spelt = |name| SPELLINGS.iter().find(|spelling| spelling.1 == name).map_or(name, |spelling| spelling.0);
    TABLE.iter().map(move |row| spelt(row.0)).chain(UNUSED.iter().flat_map(|(names, _)| names.split(' ')))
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
        let features = Features::BASELINE.changed("+aes,+nonesuch,+vaes", |name| unknown.push(name.to_owned()));
        assert_eq!(unknown, ["+nonesuch"]);
        assert!(features.contains(Features::AVX2));
        assert_eq!(Features::of_cpu("nonesuch"), None);
    }
}
