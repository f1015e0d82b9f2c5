//! What x86 adds to the assembler: its instructions, in AT&T's syntax and in Intel's.

pub mod names;
pub mod print;

use lowr_mc::assembler::{Conventions, Statement, Syntax};
use lowr_mc::{Result, refuse};

pub struct X86Syntax;

impl Syntax for X86Syntax {
    fn conventions(&self) -> &Conventions {
        &Conventions {
            comment: "#",
            separator: b';',
            has_assignments: true,
            word_size: 2,
            aligns_by_bytes: true,
            modifiers: &[],
        }
    }

    fn instruction(&self, _: &mut Statement) -> Result<()> {
        refuse!("instructions are not supported")
    }
}
