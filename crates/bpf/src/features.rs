//! The versions of the instruction set, and what each adds.

use lowr_codegen::features::changes;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Features: u16 {
        /// Jumps on "less than".
        const LESS = 1 << 0;
        /// Jumps that compare 32 bits. Atomic additions that fetch are of the same age.
        const JMP32 = 1 << 1;
        const ALU32 = 1 << 2;
        const LDSX = 1 << 3;
        const MOVSX = 1 << 4;
        const BSWAP = 1 << 5;
        const SDIV = 1 << 6;
        const GOTOL = 1 << 7;
        const STORE_NUMBER = 1 << 8;
        const ACQUIRE = 1 << 9;
        const GOTOX = 1 << 10;
        const MISALIGNED = 1 << 11;
        /// Debug sections refer to each other by plain offsets.
        const DWARF_OFFSETS = 1 << 12;
        const TRAP_UNREACHABLE = 1 << 13;

        const V1 = Self::TRAP_UNREACHABLE.bits();
        const V2 = Self::V1.bits() | Self::LESS.bits();
        const V3 = Self::V2.bits() | Self::JMP32.bits() | Self::ALU32.bits();
        const V4 = Self::V3.bits() | Self::LDSX.bits() | Self::MOVSX.bits() | Self::BSWAP.bits() | Self::SDIV.bits()
            | Self::GOTOL.bits() | Self::STORE_NUMBER.bits() | Self::ACQUIRE.bits() | Self::GOTOX.bits();
    }
}

const FEATURES: [(&str, Features); 12] = [
    ("allows-misaligned-mem-access", Features::MISALIGNED),
    ("alu32", Features::ALU32),
    ("bswap", Features::BSWAP),
    ("dwarfris", Features::DWARF_OFFSETS),
    ("gotol", Features::GOTOL),
    ("gotox", Features::GOTOX),
    ("ldsx", Features::LDSX),
    ("load-acq-store-rel", Features::ACQUIRE),
    ("movsx", Features::MOVSX),
    ("sdiv-smod", Features::SDIV),
    ("storeimm", Features::STORE_NUMBER),
    ("trap-unreachable", Features::TRAP_UNREACHABLE),
];

/// The first Linux that runs each set.
const KERNELS: [([u32; 2], Features); 5] = [
    ([6, 19], Features::V4),
    ([6, 15], Features::V4.difference(Features::GOTOX)),
    ([6, 6], Features::V4.difference(Features::GOTOX).difference(Features::ACQUIRE)),
    ([5, 1], Features::V3),
    ([4, 14], Features::V2),
];

pub fn cpu_names() -> impl Iterator<Item = &'static str> {
    ["generic", "probe", "v1", "v2", "v3", "v4"].into_iter()
}

pub fn feature_names() -> impl Iterator<Item = &'static str> {
    FEATURES.iter().map(|row| row.0)
}

impl Features {
    pub fn of_cpu(name: &str) -> Option<Features> {
        Some(match name {
            "generic" | "v1" => Features::V1,
            "v2" => Features::V2,
            "" | "v3" => Features::V3,
            "v4" => Features::V4,
            "probe" | "native" => Features::of_kernel(&rustix::system::uname().release().to_string_lossy()),
            _ => return None,
        })
    }

    /// Goes by the version's number, so that nothing has to be loaded into the kernel.
    fn of_kernel(release: &str) -> Features {
        let mut numbers = release.split(|it: char| !it.is_ascii_digit()).map(|it| it.parse().unwrap_or(0));
        let version = [(); 2].map(|()| numbers.next().unwrap_or(0));
        KERNELS.iter().find(|row| version >= row.0).map_or(Features::V1, |row| row.1)
    }

    /// Applies a list such as `+alu32,-ldsx`.
    pub fn changed(mut self, list: &str, mut warn: impl FnMut(String)) -> Features {
        for change in changes(list) {
            match FEATURES.iter().find(|row| row.0 == change.name) {
                Some(row) => self.set(row.1, change.turns_on),
                None => warn(change.ignored()),
            }
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::Features;

    #[test]
    fn a_kernel_is_known_by_its_version() {
        assert_eq!(Features::of_kernel("4.9.0-19-amd64"), Features::V1);
        assert_eq!(Features::of_kernel("4.19.0"), Features::V2);
        assert_eq!(Features::of_kernel("5.15.0-91-generic"), Features::V3);
        assert_eq!(Features::of_kernel("6.12.48+deb13"), Features::V4 - Features::ACQUIRE - Features::GOTOX);
        assert_eq!(Features::of_kernel("7.0-rc1"), Features::V4);
        assert_eq!(Features::of_kernel("unknown"), Features::V1);
    }
}
