//! Every instruction, declared once: name, mnemonic, opcode bytes, `/digit`, operands and traits.
//!
//! Rows stand in groups. A group's heading names the feature that brings each of four forms: the legacy one, VEX for
//! 128 bits, VEX for 256 bits, and EVEX. `_` says that there is no such form, and `ANY` that every processor has it.
//!
//! Each file is a macro that adds its rows to those gathered so far, so that all end up in one enumeration.

#![allow(clippy::mistyped_literal_suffixes, reason = "`_16` and its kin are opcodes")]

#[macro_use]
mod avx;
#[macro_use]
mod avx512;
#[macro_use]
mod bits;
#[macro_use]
mod extensions;
#[macro_use]
mod general;
#[macro_use]
mod masks;
#[macro_use]
mod ordinary;
#[macro_use]
mod sse;
#[macro_use]
mod system;
#[macro_use]
mod x87;
#[macro_use]
mod state;

use super::operands::*;
use super::row::{Form, Row, Traits};
use crate::features::Feature;

/// The traits under short names, and the combinations that many rows share.
mod shorthand {
    use super::Traits;

    macro_rules! names {
        ($($name:ident)*) => { $(pub const $name: Traits = Traits::$name;)* };
    }
    names!(B W D Q X Y Z DQ WDQ BWDQ XY YZ XYZ SUFFIX CONDITIONAL READS_FLAGS WRITES_FLAGS NO_REX_W LOCKED PURE COMMUTES);
    names!(SHORT_IMMEDIATE ACCUMULATOR BY_ONE FIXED_MODRM INDIRECT MERGES W1 EVEX_W1 NO_V MARKED_VEX LENGTH_SUFFIX);
    names!(VEX_W1 UNMASKED BROADCASTS ROUNDS SUPPRESSES EVEX_MEMORY BY_LANE BY_NARROW_LANE);

    pub const WD: Traits = W.union(D);
    pub const WQ: Traits = W.union(Q);
    pub const BWD: Traits = B.union(WD);
    pub const MOVES: Traits = SUFFIX.union(PURE);
    pub const COMPUTES: Traits = SUFFIX.union(WRITES_FLAGS);
    pub const ALU: Traits = BWDQ.union(COMPUTES);
    pub const ALU_IMMEDIATE: Traits = ALU.union(SHORT_IMMEDIATE).union(ACCUMULATOR);
    pub const TESTS: Traits = CONDITIONAL.union(READS_FLAGS).union(PURE);
    pub const X87: Traits = D.union(FIXED_MODRM);
}

macro_rules! forms {
    ([$($form:tt)*]) => { [$(forms!($form)),*] };
    (_) => { Form::Absent };
    (ANY) => { Form::Always };
    ($feature:ident) => { Form::With(Feature::$feature) };
}

macro_rules! gather {
    (($file:ident $($later:ident)*) $($rows:tt)*) => { $file! { ($($later)*) $($rows)* } };
    (() $($forms:tt {
        $($name:ident $mnemonic:literal $bytes:literal $(/ $digit:literal)? [$($operand:expr),*] $($traits:ident)*;)*
    })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Op { $($($name,)*)* }

        impl Op {
            pub const ALL: &'static [Op] = &[$($(Op::$name,)*)*];
        }

        const MNEMONICS: &str = concat!($($($mnemonic,)*)*);
        static MNEMONIC_STARTS: [u16; Op::ALL.len() + 1] = starts(&[$($($mnemonic,)*)*]);
        static ROWS: [Row; Op::ALL.len()] = [$($(Row::new(
            forms!($forms),
            $bytes,
            0 $(| $digit)?,
            &[$($operand),*],
            Traits::empty()$(.union(shorthand::$traits))*,
        ),)*)*];
    };
}

gather! { (general bits sse avx avx512 masks extensions state ordinary system x87) }

/// The tables hold no pointers, which every start of the program would have to relocate.
pub const fn starts<const COUNT: usize>(texts: &[&str]) -> [u16; COUNT] {
    let (mut starts, mut index) = ([0; COUNT], 0);
    while index < texts.len() {
        starts[index + 1] = starts[index] + texts[index].len() as u16;
        index += 1;
    }
    starts
}

impl Op {
    #[inline]
    pub fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    /// In AT&T syntax, without the `v` of the VEX and EVEX forms, a condition or a suffix.
    #[inline]
    pub fn mnemonic(self) -> &'static str {
        &MNEMONICS[MNEMONIC_STARTS[self as usize].into()..MNEMONIC_STARTS[self as usize + 1].into()]
    }
}
