//! The table. Each group is a form, and then the instructions that have it, with their opcodes. A form is a format,
//! the kinds of the results, those of the sources, and some traits.

#[macro_use]
mod memory;
#[macro_use]
mod scalar;
#[macro_use]
mod vector;

use super::{Format, Kind, Row, Traits};

macro_rules! row {
    ($name:ident $opcode:literal ($format:ident [$($result:ident)*] [$($source:ident)*] $($trait:ident)*)) => {
        Row::new(
            stringify!($name),
            $opcode,
            Format::$format,
            [&[$(Kind::$result),*], &[$(Kind::$source),*]],
            0 $(| Traits::$trait.bits())*,
        )
    };
}

/// Has each part of the table add its rows, and then declares them all.
macro_rules! gather {
    ([$part:ident $($rest:ident)*] $($rows:tt)*) => {
        $part! { [$($rest)*] $($rows)* }
    };
    ([] $($form:tt $($name:ident $opcode:literal),+;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[expect(non_camel_case_types, reason = "each is its mnemonic")]
        pub enum Op { $($($name,)+)* }

        impl Op {
            pub const ALL: &[Op] = &[$($(Op::$name,)+)*];
        }

        static ROWS: [Row; Op::ALL.len()] = [$($(row!($name $opcode $form),)+)*];
    };
}

gather! {
    [scalar vector memory]
    // `p_copy` moves one dword between any two banks, and `p_address` makes a symbol's, or that of its entry in the GOT.
    (Pseudo [] []) p_copy 0, p_address 0;
    // These list the registers that arrive or leave.
    (Pseudo [] [] EFFECTS) p_enter 0, p_call 0, p_leave 0, p_assembly 0;
    // No instruction is moved across it.
    (Pseudo [] [] EFFECTS) p_boundary 0;
}

impl Op {
    #[inline]
    pub fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }
}
