//! The instructions. Each is one [`Row`] of the table, which selection, the encoder, the printer and the parser follow.

pub mod fields;
mod table;

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

pub use self::table::Op;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Format {
    Sop1,
    Sop2,
    Sopc,
    Sopk,
    Sopp,
    Smem,
    /// These three also have a long encoding, which is that of `Vop3`.
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    /// On two values in each operand.
    Vop3p,
    /// Each source is a float or a half.
    Mixed,
    Matrix,
    Ds,
    /// At two addresses.
    Ds2,
    /// The instruction's [`Space`] starts the mnemonic, and chooses the encoding.
    Memory,
    Cache,
    Pseudo,
}

impl Format {
    #[inline]
    pub fn is_scalar(self) -> bool {
        self <= Format::Smem
    }

    #[inline]
    pub fn is_vector_arithmetic(self) -> bool {
        (Format::Vop1..=Format::Matrix).contains(&self)
    }

    #[inline]
    pub fn has_short_form(self) -> bool {
        (Format::Vop1..=Format::Vopc).contains(&self)
    }

    #[inline]
    pub fn is_access(self) -> bool {
        matches!(self, Format::Smem | Format::Ds | Format::Ds2 | Format::Memory)
    }
}

lowr_ir::keywords! {
    /// How an access by each lane finds its address. The first three are in the order of their codes.
    Space {
        Flat = "flat_",
        Scratch = "scratch_",
        Global = "global_",
        Buffer = "buffer_",
    }
}

/// What an operand is. Where this does not name a bank, the format does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    B16,
    F16,
    B32,
    F32,
    B64,
    F64,
    PairF32,
    B96,
    B128,
    B256,
    B512,
    B1024,
    /// A bit for each lane, in two scalar registers.
    Mask,
    Scalar,
    Vector,
    Accumulator,
    /// These four are numbers of 16 bits.
    Immediate,
    Target,
    Counters,
    Hardware,
    /// The parts of an address, any of which may be off: each lane's own, a base or a buffer, and a scalar offset.
    Address,
    Base,
    Offset,
}

impl Kind {
    /// That of a part of an address depends on its space.
    #[inline]
    pub fn dwords(self) -> usize {
        match self {
            Kind::B64 | Kind::F64 | Kind::PairF32 | Kind::Mask => 2,
            Kind::B96 => 3,
            Kind::B128 => 4,
            Kind::B256 => 8,
            Kind::B512 => 16,
            Kind::B1024 => 32,
            _ => 1,
        }
    }

    /// In its last dword.
    #[inline]
    pub fn sign_bit(self) -> Option<u32> {
        match self {
            Kind::F16 => Some(1 << 15),
            Kind::F32 | Kind::F64 => Some(1 << 31),
            _ => None,
        }
    }

    #[inline]
    pub fn is_number(self) -> bool {
        matches!(self, Kind::Immediate | Kind::Target | Kind::Counters | Kind::Hardware)
    }

    /// The code of a constant that takes no room.
    #[inline]
    pub fn inline_code(self, bits: u64) -> Option<u8> {
        let (integer, floats) = match self {
            Kind::B16 => (i64::from(bits as i16), &[][..]),
            Kind::F16 => (i64::from(bits as i16), &HALVES[..]),
            Kind::B64 | Kind::F64 | Kind::Mask => (bits as i64, &DOUBLES[..]),
            _ => (i64::from(bits as i32), &FLOATS[..]),
        };
        match integer {
            0..=64 => Some(128 + integer as u8),
            -16..0 => Some((192 - integer) as u8),
            _ => floats.iter().position(|&it| it == bits).map(|index| FIRST_FLOAT + index as u8),
        }
    }
}

pub const FIRST_FLOAT: u8 = 240;
/// The inline floats. The last is the reciprocal of two pi.
pub const FLOAT_NAMES: [&str; 9] = ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];
pub const HALVES: [u64; 9] = [0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118];
const FLOATS: [u64; 9] = [
    0x3f00 << 16,
    0xbf00 << 16,
    0x3f80 << 16,
    0xbf80 << 16,
    0x4000 << 16,
    0xc000 << 16,
    0x4080 << 16,
    0xc080 << 16,
    0x3e22_f983,
];
const DOUBLES: [u64; 9] = [
    0x3fe << 52,
    0xbfe << 52,
    0x3ff << 52,
    0xbff << 52,
    0x400 << 52,
    0xc00 << 52,
    0x401 << 52,
    0xc01 << 52,
    0x3fc4_5f30_6dc9_c882,
];

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub struct Traits: u8 {
        /// It does more than work out its results, or read memory.
        const EFFECTS = 1;
        const COMMUTES = 1 << 1;
        /// It reads its result too.
        const UPDATES = 1 << 2;
        const SETS_SCC = 1 << 3;
        const READS_SCC = 1 << 4;
        /// It runs on the transcendental unit.
        const SLOW = 1 << 5;
        /// It has no long encoding.
        const SHORT = 1 << 6;
    }
}

const MAX_NAME: usize = 32;
const MAX_OPERANDS: usize = 5;

/// It holds no pointers, so the table needs no relocation when lowr starts.
pub struct Row {
    name: [u8; MAX_NAME],
    name_length: u8,
    kinds: [Kind; MAX_OPERANDS],
    result_count: u8,
    operand_count: u8,
    pub format: Format,
    pub opcode: u16,
    pub traits: Traits,
}

impl Row {
    const fn new(text: &str, opcode: u16, format: Format, [results, sources]: [&[Kind]; 2], traits: u8) -> Row {
        let (mut name, mut kinds) = ([0; MAX_NAME], [Kind::B32; MAX_OPERANDS]);
        name.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        let (first, rest) = kinds.split_at_mut(results.len());
        first.copy_from_slice(results);
        rest.split_at_mut(sources.len()).0.copy_from_slice(sources);
        let (result_count, operand_count) = (results.len() as u8, (results.len() + sources.len()) as u8);
        let (name_length, traits) = (text.len() as u8, Traits::from_bits_retain(traits));
        Row { name, name_length, kinds, result_count, operand_count, format, opcode, traits }
    }

    pub fn name(&self) -> &str {
        str::from_utf8(&self.name[..self.name_length.into()]).unwrap_or_default()
    }

    /// The results come first.
    #[inline]
    pub fn operands(&self) -> &[Kind] {
        &self.kinds[..self.operand_count.into()]
    }

    #[inline]
    pub fn results(&self) -> &[Kind] {
        &self.kinds[..self.result_count.into()]
    }

    #[inline]
    pub fn sources(&self) -> &[Kind] {
        &self.operands()[self.result_count.into()..]
    }
}

impl Op {
    #[inline]
    pub fn has(self, traits: Traits) -> bool {
        self.row().traits.intersects(traits)
    }

    #[inline]
    pub fn format(self) -> Format {
        self.row().format
    }

    pub fn named(name: &str) -> Option<Op> {
        static INDEX: OnceLock<FxHashMap<&str, Op>> = OnceLock::new();
        let real = || Op::ALL.iter().filter(|op| op.format() != Format::Pseudo).map(|&op| (op.row().name(), op));
        INDEX.get_or_init(|| real().collect()).get(name).copied()
    }

    /// The one that is so many rows further on, among those of one form.
    #[inline]
    pub fn further(self, rows: usize) -> Op {
        Op::ALL[self as usize + rows]
    }
}
