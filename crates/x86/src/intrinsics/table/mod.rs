//! The intrinsics `llvm.x86.*`: name, widths, instruction, what becomes of each argument, and the result.
//!
//! In a name, `*` stands for the vectors' bits and `~` for any types. Rows with one name and one signature stand
//! together, and a call takes the first that its function has the features for.

#[macro_use]
mod avx512;
#[macro_use]
mod extensions;
#[macro_use]
mod scalar;
#[macro_use]
mod sse;

use super::Outcome::*;
use super::Shape::*;
use super::{Entry, Role};
use crate::instructions::Condition::*;
use crate::instructions::{Op, Traits, starts};

macro_rules! outcome {
    () => {
        Nothing
    };
    ($outcome:expr) => {
        $outcome
    };
}

macro_rules! gather {
    (($file:ident $($later:ident)*) $($rows:tt)*) => { $file! { ($($later)*) $($rows)* } };
    (() $($name:literal $widths:ident $op:ident ($($role:ident $shape:ident),*) $(-> $outcome:expr)?;)*) => {
        const COUNT: usize = [$($name),*].len();
        const NAMES: &str = concat!($($name),*);
        static NAME_STARTS: [u16; COUNT + 1] = starts(&[$($name),*]);
        pub static ENTRIES: [Entry; COUNT] =
            [$(Entry::new(Op::$op, Traits::$widths, &[$((Role::$role, $shape)),*], outcome!($($outcome)?))),*];
    };
}

gather! { (sse avx512 extensions scalar) }

pub fn name(index: usize) -> &'static str {
    &NAMES[NAME_STARTS[index].into()..NAME_STARTS[index + 1].into()]
}
