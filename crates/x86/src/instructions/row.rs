//! The form of a row of the instruction table.

use super::operands::{Bank, ImmediateSize, M, Place, Spec};
use super::{Encoding, Width};
use crate::features::{Feature, Features};

const MOST_OPERANDS: usize = 4;

#[derive(Clone, Copy)]
pub struct Row {
    /// `0x66`, `0xf2`, `0xf3` or 0.
    pub prefix: u8,
    /// 0 for the one-byte opcodes, then `0f`, `0f 38` and `0f 3a`. XOP's are from 8 on, and written after `8f`.
    pub map: u8,
    /// Of the wider forms, where there is a byte form too.
    pub opcode: u8,
    /// What the ModRM byte holds in place of a register; with [`Traits::FIXED_MODRM`], the whole byte.
    pub digit: u8,
    operands: [Spec; MOST_OPERANDS],
    operand_count: u8,
    /// Which of those are in the ModRM byte, or in the opcode as if they were its `reg`.
    pub reg: Option<Spec>,
    pub rm: Option<Spec>,
    pub vvvv: Option<Spec>,
    pub immediate: Option<ImmediateSize>,
    pub traits: Traits,
    /// Legacy, VEX for 128 bits, VEX for 256 bits, and EVEX.
    forms: [Form; 4],
}

/// Which processors have one of a row's forms.
#[derive(Clone, Copy)]
pub enum Form {
    Absent,
    Always,
    With(Feature),
}

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub struct Traits: u64 {
        /// The widths that it comes in.
        const B = 1 << Width::Byte as u32;
        const W = 1 << Width::Word as u32;
        const D = 1 << Width::Dword as u32;
        const Q = 1 << Width::Qword as u32;
        const X = 1 << Width::Xmm as u32;
        const Y = 1 << Width::Ymm as u32;
        const Z = 1 << Width::Zmm as u32;
        const DQ = Traits::D.bits() | Traits::Q.bits();
        const WDQ = Traits::W.bits() | Traits::DQ.bits();
        const BWDQ = Traits::B.bits() | Traits::WDQ.bits();
        const XY = Traits::X.bits() | Traits::Y.bits();
        const YZ = Traits::Y.bits() | Traits::Z.bits();
        const XYZ = Traits::X.bits() | Traits::YZ.bits();
        /// The mnemonic takes a letter for the width.
        const SUFFIX = 1 << 7;
        /// The condition is added to the opcode, and its name to the mnemonic.
        const CONDITIONAL = 1 << 8;
        const READS_FLAGS = 1 << 9;
        const WRITES_FLAGS = 1 << 10;
        /// It is 64 bits wide without being told.
        const NO_REX_W = 1 << 11;
        const LOCKED = 1 << 12;
        /// The opcode plus 2 takes a sign-extended byte as its immediate.
        const SHORT_IMMEDIATE = 1 << 13;
        /// There is a shorter opcode for when the register is `rax`.
        const ACCUMULATOR = 1 << 14;
        /// There is a shorter opcode for when the immediate is 1.
        const BY_ONE = 1 << 15;
        const FIXED_MODRM = 1 << 16;
        /// It jumps to its operand.
        const INDIRECT = 1 << 17;
        /// With registers as operands, it does nothing but compute its result. Vector rows get this untold.
        const PURE = 1 << 18;
        const COMMUTES = 1 << 19;
        /// It sets the W bit whatever its width.
        const W1 = 1 << 20;
        /// Likewise, in its EVEX form only.
        const EVEX_W1 = 1 << 21;
        /// The encodings that it has, which come from its group's heading.
        const LEGACY = 1 << 22;
        const VEX = 1 << 23;
        const EVEX = 1 << 24;
        /// Its `vvvv` operand gives only the lanes above the lowest, so code on scalars leaves that out.
        const MERGES = 1 << 25;
        /// Its mnemonic takes no `v`.
        const NO_V = 1 << 26;
        /// It is written with `{vex}`, as the bare mnemonic means another row.
        const MARKED_VEX = 1 << 27;
        /// Its mnemonic takes `x`, `y` or `z` where a memory operand leaves the length open.
        const LENGTH_SUFFIX = 1 << 28;
        /// Its EVEX form takes no mask.
        const UNMASKED = 1 << 29;
        /// Its EVEX form can read one lane from memory for all.
        const BROADCASTS = 1 << 30;
        /// Its longest EVEX form can name a rounding mode.
        const ROUNDS = 1 << 31;
        /// Its longest EVEX form can suppress exceptions.
        const SUPPRESSES = 1 << 32;
        /// Its EVEX form takes memory where the others take only a register.
        const EVEX_MEMORY = 1 << 33;
        /// Its short displacements count in lanes of 32 or 64 bits.
        const BY_LANE = 1 << 34;
        /// Likewise, of 8 or 16 bits.
        const BY_NARROW_LANE = 1 << 35;
        /// It sets the W bit in its VEX form, though not in its legacy one.
        const VEX_W1 = 1 << 36;
    }
}

impl Traits {
    pub fn has_width(self, width: Width) -> bool {
        self.bits() >> width as u32 & 1 != 0
    }
}

impl Row {
    /// `bytes` are the mandatory prefix, the escapes and the opcode, as one number.
    pub const fn new(forms: [Form; 4], bytes: u32, digit: u8, operands: &[Spec], traits: Traits) -> Row {
        let (map, prefix) = match bytes.to_be_bytes() {
            [prefix, 0x0f, 0x38, _] => (2, prefix),
            [prefix, 0x0f, 0x3a, _] => (3, prefix),
            [0, 0x8f, map @ 8..=10, _] => (map, 0),
            [0, prefix, 0x0f, _] => (1, prefix),
            [0, 0, prefix, _] => (0, prefix),
            _ => panic!("not an opcode"),
        };
        let mut row = Row {
            prefix,
            map,
            opcode: bytes as u8,
            digit,
            operands: [M; MOST_OPERANDS],
            operand_count: 0,
            reg: None,
            rm: None,
            vvvv: None,
            immediate: None,
            traits: traits.union(encodings(forms)),
            forms,
        };
        while (row.operand_count as usize) < operands.len() {
            row.add(operands[row.operand_count as usize]);
        }
        row
    }

    const fn add(&mut self, operand: Spec) {
        self.operands[self.operand_count as usize] = operand;
        self.operand_count += 1;
        match operand.place {
            Place::Reg | Place::Opcode => self.reg = Some(operand),
            Place::Rm | Place::MemoryOnly | Place::RegisterOnly | Place::Lanes => self.rm = Some(operand),
            Place::Vvvv => self.vvvv = Some(operand),
            Place::InImmediate => self.immediate = Some(ImmediateSize::Byte),
            Place::Immediate(size) => self.immediate = Some(size),
            Place::Implied(_) => {}
        }
        if matches!(operand.bank, Bank::Vector | Bank::Mask) && !self.traits.contains(Traits::WRITES_FLAGS) {
            self.traits = self.traits.union(Traits::PURE);
        }
    }

    /// Those that are written in an encoding, destination first.
    #[inline]
    pub fn operands(&self, encoding: Encoding) -> impl DoubleEndedIterator<Item = Spec> {
        let all = self.operands[..self.operand_count.into()].iter().copied();
        all.filter(move |spec| spec.place != Place::Vvvv || encoding != Encoding::Legacy)
    }

    pub fn form(&self, encoding: Encoding, width: Width) -> Form {
        match (encoding, width) {
            _ if !self.traits.has_width(width) => Form::Absent,
            (Encoding::Legacy, Width::Ymm | Width::Zmm) | (Encoding::Vex, Width::Zmm) => Form::Absent,
            (Encoding::Legacy, _) => self.forms[0],
            (Encoding::Vex, _) => self.forms[1 + usize::from(width == Width::Ymm)],
            (Encoding::Evex, _) => self.forms[3],
        }
    }

    /// The features for its oldest form that has a width, or for a decoration its EVEX form.
    pub fn needs(&self, width: Width, is_decorated: bool) -> Option<Features> {
        let is_short = width != Width::Zmm && self.traits.contains(Traits::Z);
        let encodings = [
            (Encoding::Legacy, Features::empty()),
            (Encoding::Vex, if self.traits.contains(Traits::NO_V) { Features::empty() } else { Features::AVX }),
            (Encoding::Evex, if is_short { Features::AVX512VL } else { Features::AVX512F }),
        ];
        let mut allowed = encodings.into_iter().filter(|it| !is_decorated || it.0 == Encoding::Evex);
        allowed.find_map(|(encoding, basis)| match self.form(encoding, width) {
            Form::Absent => None,
            Form::Always => Some(basis),
            Form::With(feature) => Some(basis | feature.into()),
        })
    }

    /// What its EVEX form broadcasts, gathers or compresses.
    pub fn lane(&self) -> Width {
        let narrower = if self.traits.contains(Traits::BY_NARROW_LANE) { Width::Byte } else { Width::Dword };
        Width::from_code(narrower as u8 + u8::from(self.traits.intersects(Traits::W1 | Traits::EVEX_W1)))
    }
}

const fn encodings(forms: [Form; 4]) -> Traits {
    let (each, mut all, mut index) = ([Traits::LEGACY, Traits::VEX, Traits::VEX, Traits::EVEX], Traits::empty(), 0);
    while index < forms.len() {
        if !matches!(forms[index], Form::Absent) {
            all = all.union(each[index]);
        }
        index += 1;
    }
    all
}
