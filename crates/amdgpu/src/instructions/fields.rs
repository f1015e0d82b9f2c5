//! The modifiers that may follow an instruction's operands, and where each lies among its 64 bits.

use super::{Format, Space};
use crate::machine::{Encoding, Instruction};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Flag,
    Unsigned,
    Signed,
    /// A bit for each source, in brackets.
    Sources,
    /// Likewise, and one for the result.
    SourcesAndResult,
    /// Which lane each one reads, by one of [`LANE_PATTERNS`].
    Lanes,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Field {
    pub name: &'static str,
    pub style: Style,
    /// Of its lowest two bits, and of its others.
    positions: [u8; 2],
    pub width: u8,
    /// What it holds if nothing is said.
    pub usual: u8,
}

const fn field(name: &'static str, style: Style, at: u8, width: u8) -> Field {
    Field { name, style, positions: [at, at + 2], width, usual: 0 }
}

const fn flag(name: &'static str, at: u8) -> Field {
    field(name, Style::Flag, at, 1)
}

impl Field {
    #[inline]
    pub fn spread(self, value: u64) -> u64 {
        let value = value & ((1 << self.width) - 1);
        (value & 3) << self.positions[0] | value >> 2 << self.positions[1]
    }

    #[inline]
    pub fn gather(self, bits: u64) -> i64 {
        let raised = (bits >> self.positions[0] & 3 | bits >> self.positions[1] << 2) << (64 - self.width);
        if self.style == Style::Signed {
            raised as i64 >> (64 - self.width)
        } else {
            (raised >> (64 - self.width)) as i64
        }
    }

    #[inline]
    pub fn holds(self, value: i64) -> bool {
        self.gather(self.spread(value as u64)) == value
    }
}

pub const CLAMP: Field = flag("clamp", 15);
/// Which half of each operand is used.
pub const HALVES: Field = field("op_sel", Style::SourcesAndResult, 11, 4);
/// Of packed operands: which half goes to the low result, and which to the high one.
pub const TO_LOW: Field = field("op_sel", Style::Sources, 11, 3);
pub const TO_HIGH: Field = Field { positions: [59, 14], usual: 7, ..field("op_sel_hi", Style::Sources, 0, 3) };
pub const NEGATE_LOW: Field = field("neg_lo", Style::Sources, 61, 3);
pub const NEGATE_HIGH: Field = field("neg_hi", Style::Sources, 8, 3);
const ARE_HALVES: Field = Field { usual: 0, ..TO_HIGH };

pub const LANES: Field = field("", Style::Lanes, 40, 9);
pub const ROW_MASK: Field = Field { usual: 15, ..field("row_mask", Style::Unsigned, 60, 4) };
pub const BANK_MASK: Field = Field { usual: 15, ..field("bank_mask", Style::Unsigned, 56, 4) };
pub const ZERO_OUTSIDE: Field = field("bound_ctrl", Style::Unsigned, 51, 1);

/// Beyond the 256 codes of `quad_perm`: a name, a code, and the arguments that count up from that code.
pub const LANE_PATTERNS: [(&str, i64, std::ops::Range<i64>); 12] = [
    ("row_shl", 0x101, 1..16),
    ("row_shr", 0x111, 1..16),
    ("row_ror", 0x121, 1..16),
    ("wave_shl", 0x130, 1..2),
    ("wave_rol", 0x134, 1..2),
    ("wave_shr", 0x138, 1..2),
    ("wave_ror", 0x13c, 1..2),
    ("row_mirror", 0x140, 0..1),
    ("row_half_mirror", 0x141, 0..1),
    ("row_bcast", 0x142, 15..16),
    ("row_bcast", 0x143, 31..32),
    ("row_newbcast", 0x150, 0..16),
];

/// The name and the argument.
pub fn lane_pattern(code: i64) -> Option<(&'static str, i64)> {
    let argument = |(name, first, all): (_, i64, std::ops::Range<i64>)| {
        Some((name, all.start + code - first)).filter(|it| all.contains(&it.1))
    };
    if (0..256).contains(&code) { Some(("quad_perm", code)) } else { LANE_PATTERNS.into_iter().find_map(argument) }
}

/// How a matrix instruction shares its first operand among blocks, and permutes its second.
pub const MATRIX: [Field; 3] = [
    field("cbsz", Style::Unsigned, 8, 3),
    field("abid", Style::Unsigned, 11, 4),
    field("blgp", Style::Unsigned, 61, 3),
];

pub const SCALAR_OFFSET: Field = field("offset", Style::Signed, 32, 21);
const SCALAR_COHERENT: Field = flag("glc", 16);
const DS_OFFSET: Field = field("offset", Style::Unsigned, 0, 16);
pub const DS_OFFSETS: [Field; 2] = [field("offset0", Style::Unsigned, 0, 8), field("offset1", Style::Unsigned, 8, 8)];
const SHORT_OFFSET: Field = field("offset", Style::Unsigned, 0, 12);
const SIGNED_OFFSET: Field = field("offset", Style::Signed, 0, 13);
pub const HAS_OFFSETS: Field = flag("offen", 12);
pub const HAS_INDICES: Field = flag("idxen", 13);
const FLAT_POLICY: [Field; 3] = [flag("sc0", 16), flag("nt", 17), flag("sc1", 25)];
const BUFFER_POLICY: [Field; 3] = [flag("sc0", 14), flag("nt", 17), flag("sc1", 15)];

impl Instruction {
    /// In the order in which assembly lists them.
    pub fn fields(&self) -> &'static [Field] {
        match (self.op.format(), self.space) {
            _ if self.encoding == Encoding::Dpp => &[LANES, ROW_MASK, BANK_MASK, ZERO_OUTSIDE],
            (Format::Vop1 | Format::Vop2 | Format::Vopc, _) => &[CLAMP],
            (Format::Vop3, _) => &[HALVES, CLAMP],
            (Format::Vop3p, _) => &[TO_LOW, TO_HIGH, NEGATE_LOW, NEGATE_HIGH, CLAMP],
            (Format::Mixed, _) => &[TO_LOW, ARE_HALVES, CLAMP],
            (Format::Matrix, _) => &MATRIX,
            (Format::Smem, _) => &[SCALAR_OFFSET, SCALAR_COHERENT],
            (Format::Ds, _) => &[DS_OFFSET],
            (Format::Ds2, _) => &DS_OFFSETS,
            (Format::Cache, _) => &BUFFER_POLICY,
            (Format::Memory, Space::Flat) => &[SHORT_OFFSET, FLAT_POLICY[0], FLAT_POLICY[1], FLAT_POLICY[2]],
            (Format::Memory, Space::Buffer) => {
                &[HAS_INDICES, HAS_OFFSETS, SHORT_OFFSET, BUFFER_POLICY[0], BUFFER_POLICY[1], BUFFER_POLICY[2]]
            }
            (Format::Memory, _) => &[SIGNED_OFFSET, FLAT_POLICY[0], FLAT_POLICY[1], FLAT_POLICY[2]],
            _ => &[],
        }
    }

    #[inline]
    pub fn get(&self, field: Field) -> i64 {
        field.gather(self.changes ^ field.spread(field.usual.into()))
    }

    #[inline]
    pub fn set(&mut self, field: Field, value: i64) {
        self.changes = self.changes & !field.spread(u64::MAX) | field.spread(value as u64 ^ u64::from(field.usual));
    }

    #[inline]
    pub fn with(mut self, field: Field, value: i64) -> Instruction {
        self.set(field, value);
        self
    }

    /// Of an access at one address.
    #[inline]
    pub fn offset_field(&self) -> Field {
        match (self.op.format(), self.space) {
            (Format::Smem, _) => SCALAR_OFFSET,
            (Format::Ds, _) => DS_OFFSET,
            (_, Space::Flat | Space::Buffer) => SHORT_OFFSET,
            _ => SIGNED_OFFSET,
        }
    }

    /// The flags `sc0`, `nt` and `sc1`. On an atomic operation the first asks for the old value.
    pub fn policy_fields(&self) -> [Field; 3] {
        if self.space == Space::Buffer || self.op.format() == Format::Cache { BUFFER_POLICY } else { FLAT_POLICY }
    }
}

/// What `s_waitcnt` waits for: at most so many accesses of each kind still under way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Counters(pub [u8; 3]);

impl Counters {
    pub const NAMES: [&str; 3] = ["vmcnt", "expcnt", "lgkmcnt"];
    pub const MEMORY: usize = 0;
    pub const LOCAL: usize = 2;
    pub const ANY: Counters = Counters([63, 7, 15]);
    pub const NONE: Counters = Counters([0; 3]);

    pub fn of(bits: u64) -> Counters {
        Counters([bits & 15 | bits >> 10 & 48, bits >> 4 & 7, bits >> 8 & 15].map(|it| it as u8))
    }

    pub fn bits(self) -> u64 {
        let [memory, exports, local] = self.0.map(u64::from);
        memory & 15 | (memory & 48) << 10 | exports << 4 | local << 8
    }
}

/// The hardware registers that have names, from number 1 on.
pub const HARDWARE_NAMES: [&str; 20] = [
    "MODE",
    "STATUS",
    "TRAPSTS",
    "HW_ID",
    "GPR_ALLOC",
    "LDS_ALLOC",
    "IB_STS",
    "",
    "",
    "",
    "",
    "",
    "",
    "",
    "SH_MEM_BASES",
    "TBA_LO",
    "TBA_HI",
    "TMA_LO",
    "TMA_HI",
    "XCC_ID",
];
