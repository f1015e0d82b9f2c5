//! The processors, and those of their features that change what lowr may write.

use lowr_codegen::features::{Change, Table, changes};
use lowr_codegen::machine::RegisterSet;

use crate::registers::x;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Features: u32 {
        const FP = 1;
        const NEON = 1 << 1;
        const CRC = 1 << 2;
        const LSE = 1 << 3;
        const RDM = 1 << 4;
        const RCPC = 1 << 5;
        const DOTPROD = 1 << 6;
        const AES = 1 << 7;
        const SHA2 = 1 << 8;
        const FP16 = 1 << 9;
        /// Without LSE, atomics call the runtime, which finds out whether the processor has it after all.
        const OUTLINE_ATOMICS = 1 << 10;
        const STRICT_ALIGN = 1 << 11;
        /// An early Cortex-A53 can get a 64-bit multiply-add wrong if it directly follows an access to memory.
        const SPACES_PRODUCTS = 1 << 12;
    }
}

const TABLE: Table<Features> = Table(&[
    ("fp-armv8", Features::FP, Features::empty()),
    ("neon", Features::NEON, Features::FP),
    ("crc", Features::CRC, Features::empty()),
    ("lse", Features::LSE, Features::empty()),
    ("rdm", Features::RDM, Features::NEON),
    ("rcpc", Features::RCPC, Features::empty()),
    ("dotprod", Features::DOTPROD, Features::NEON),
    ("aes", Features::AES, Features::NEON),
    ("sha2", Features::SHA2, Features::NEON),
    ("fullfp16", Features::FP16, Features::FP),
    ("outline-atomics", Features::OUTLINE_ATOMICS, Features::empty()),
    ("strict-align", Features::STRICT_ALIGN, Features::empty()),
    ("fix-cortex-a53-835769", Features::SPACES_PRODUCTS, Features::empty()),
]);

/// Names that stand for several features.
const GROUPS: [(&str, &str); 5] = [
    ("v8a", ""),
    ("crypto", "aes sha2"),
    ("v8.1a v8.2a", "crc lse rdm"),
    ("v8.3a v8r", "crc lse rdm rcpc"),
    ("v8.4a v8.5a v8.6a v8.7a v8.8a v8.9a v9a v9.1a v9.2a v9.3a v9.4a v9.5a v9.6a v9.7a", "crc lse rdm rcpc dotprod"),
];

/// Features that change nothing in lowr's code.
const UNUSED: &str = "altnzcv am bf16 brbe bti ccdp ccidx ccpp chk clrbhb complxnum cssc ete faminmax fgt \
    flagm fmv fp16fml fp8 fp8dot2 fp8dot4 fp8fma fpac fptoint hbc hcx i8mm jsconv \
    lor ls64 lse128 lse2 lut mec mops mpam mte pan pan-rwv pauth perfmon predres rand ras rcpc-immo \
    rcpc3 rme sb sel2 sha3 sm4 sme sme-b16b16 sme-f16f16 sme-f64f64 sme-i16i64 sme2 sme2p1 spe spe-eef \
    specres2 specrestrict ssbs sve sve-aes sve-b16b16 sve-bitperm sve-sha3 sve-sm4 sve2 tme tracev8.4 \
    trbe uaops vh wfxt";

/// With what they have beyond floats and NEON.
const CPUS: &[(&str, &str)] = &[
    ("a64fx apple-a11 carmel", "crc lse rdm aes sha2 fullfp16"),
    (
        "ampere1 ampere1a ampere1b apple-a13 apple-a14 apple-a15 apple-a16 apple-a17 apple-a18 apple-a19 \
         apple-m1 apple-m2 apple-m3 apple-m4 apple-m5 apple-s10 apple-s6 apple-s7 apple-s8 apple-s9 \
         cortex-a55 cortex-a65 cortex-a65ae cortex-a75 cortex-a76 cortex-a76ae cortex-a77 cortex-a78 \
         cortex-a78ae cortex-a78c cortex-x1 cortex-x1c gb10 grace neoverse-512tvb neoverse-e1 neoverse-n1 \
         neoverse-v1",
        "crc lse rdm rcpc dotprod aes sha2 fullfp16",
    ),
    ("ampere1c fujitsu-monaka olympus", "aes sha2 fullfp16"),
    ("apple-a10 falkor", "crc rdm aes sha2"),
    ("apple-a12 apple-s4 apple-s5", "crc lse rdm rcpc aes sha2 fullfp16"),
    ("apple-a7 apple-a8 apple-a9 cyclone", "aes sha2"),
    ("c1-nano c1-premium c1-pro c1-ultra", "rdm rcpc dotprod fullfp16"),
    (
        "cobalt-100 cortex-a510 cortex-a520 cortex-a520ae cortex-a710 cortex-a715 cortex-a720 cortex-a720ae \
         cortex-a725 cortex-r82 cortex-r82ae cortex-x2 cortex-x3 cortex-x4 cortex-x925 neoverse-n2 \
         neoverse-n3 neoverse-v2 neoverse-v3 neoverse-v3ae",
        "crc lse rdm rcpc dotprod fullfp16",
    ),
    ("cortex-a320", "crc lse rdm dotprod fullfp16"),
    (
        "cortex-a34 cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73 exynos-m3 kryo thunderx \
         thunderxt81 thunderxt83 thunderxt88",
        "crc aes sha2",
    ),
    ("exynos-m4 exynos-m5 tsv110", "crc lse rdm dotprod aes sha2 fullfp16"),
    ("generic", ""),
    ("oryon-1", "crc lse rdm rcpc dotprod aes sha2"),
    ("saphira thunderx3t110", "crc lse rdm rcpc aes sha2"),
    ("thunderx2t99", "crc lse rdm aes sha2"),
];

/// What a list of changes works on.
#[derive(Clone, Copy)]
pub(crate) struct Processor {
    pub features: Features,
    /// The registers that `reserve-xN` keeps from the allocator.
    pub reserved: RegisterSet,
}

fn find(lists: &[(&str, &str)], name: &str) -> Option<Features> {
    let members = lists.iter().find(|(names, _)| names.split(' ').any(|known| known == name))?.1;
    Some(members.split(' ').filter_map(|member| TABLE.find(member)).collect())
}

impl Processor {
    pub const GENERIC: Processor =
        Processor { features: Features::FP.union(Features::NEON), reserved: RegisterSet::EMPTY };

    pub fn of(name: &str) -> Option<Processor> {
        let more = if name.is_empty() { Features::empty() } else { find(CPUS, name)? };
        Some(Processor { features: Self::GENERIC.features | more, ..Self::GENERIC })
    }

    /// Applies a list such as `+lse,-neon`.
    pub fn changed(mut self, list: &str, mut warn: impl FnMut(String)) -> Processor {
        for change @ Change { name, turns_on } in changes(list) {
            let features = TABLE.find(name).or_else(|| find(&GROUPS, name));
            let register = name.strip_prefix("reserve-x").and_then(|it| it.parse().ok()).filter(|&it| it < 29);
            match (features, register, turns_on) {
                (Some(flags), ..) => self.features = TABLE.turn(self.features, flags, turns_on),
                (_, Some(number), true) => self.reserved |= x(number),
                (_, Some(number), false) => self.reserved -= x(number),
                _ if UNUSED.split(' ').any(|known| known == name) => {}
                _ => warn(change.ignored()),
            }
        }
        self
    }
}

impl Features {
    /// The names of them all, for a message.
    pub fn describe(self) -> String {
        Vec::from_iter(TABLE.names_in(self)).join(" and ")
    }
}

pub fn cpu_names() -> impl Iterator<Item = &'static str> {
    CPUS.iter().flat_map(|(names, _)| names.split(' '))
}

pub fn feature_names() -> impl Iterator<Item = &'static str> {
    TABLE.names().chain(GROUPS.iter().map(|group| group.0).chain([UNUSED]).flat_map(|it| it.split(' ')))
}
