//! The table. A row has a name, a mnemonic, its fixed bits, where its size goes, its sizes, its operands, its traits,
//! and after a `+` each feature that it needs.
//!
//! Of two rows that fit some text, the parser takes the earlier.

#[macro_use]
mod crypto;
#[macro_use]
mod float;
#[macro_use]
mod general;
#[macro_use]
mod memory;
#[macro_use]
mod neon;
#[macro_use]
mod neon_floats;
#[macro_use]
mod neon_integers;
#[macro_use]
mod system;

use super::Index::*;
use super::Kind::*;
use super::Shape::*;
use super::Which::*;
use super::names::Names;
use super::operands::usual::*;
use super::size::sets::*;
use super::{Field, Row, Size, Sizing, Traits};
use crate::features::Features;

/// Has each part of the table add its rows, and then declares them all.
macro_rules! gather {
    ([$part:ident $($rest:ident)*] $($rows:tt)*) => {
        $part! { [$($rest)*] $($rows)* }
    };
    ([] $(
        $name:ident $mnemonic:literal $bits:literal $sizing:ident $(($at:literal))? $($sizes:ident)|+ [$($kind:expr),*]
        $($trait:ident)* $(+ $feature:ident)*;
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u16)]
        pub enum Op { $($name,)* }

        impl Op {
            pub const ALL: &[Op] = &[$(Op::$name,)*];
        }

        static ROWS: [Row; Op::ALL.len()] = [$(Row::new(
            $mnemonic,
            $bits,
            (Sizing::$sizing $(($at))?, $($sizes)|+),
            &[$($kind),*],
            0 $(| Traits::$trait.bits())*,
            0 $(| Features::$feature.bits())*,
        ),)*];
    };
}

gather! { [general memory float system neon neon_integers neon_floats crypto] }

impl Op {
    #[inline]
    pub fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }
}
