//! What x86 adds to the assembler: its instructions, in AT&T's syntax and in Intel's.
//!
//! Both are read into one `Written` form. `aliases` gives that the spelling that the instruction table has, `matching`
//! finds the rows that fit, and `output` encodes the shortest.

mod aliases;
mod att;
mod intel;
mod matching;
pub mod names;
mod output;
pub mod print;
mod relocations;
#[cfg(test)]
mod tests;
mod written;

use lowr_mc::Result;
use lowr_mc::assembler::{Conventions, Cursor, Statement, Syntax};

use self::names::Name;
use self::written::Written;
use crate::instructions::Width;
use crate::registers::{RIP, dwarf_number};

/// The codes of the dialects, as the IR has them.
const ATT: u8 = 0;
const INTEL: u8 = 1;

pub struct X86Syntax;

impl Syntax for X86Syntax {
    fn conventions(&self) -> &Conventions {
        &Conventions {
            comment: "#",
            separator: b';',
            has_assignments: true,
            word_size: 2,
            aligns_by_bytes: true,
            modifiers: relocations::MODIFIERS,
        }
    }

    fn instruction(&self, statement: &mut Statement) -> Result<()> {
        let mut written = Written::read(statement)?;
        if written.mnemonic.is_empty() {
            statement.stream.code().extend(written.prefixes);
            return Ok(());
        }
        aliases::resolve(&mut written)?;
        output::write(&written, statement)
    }

    fn directive(&self, name: &str, statement: &mut Statement) -> Result<bool> {
        let (dialect, prefixes) = match name {
            ".att_syntax" => (ATT, "prefix"),
            ".intel_syntax" => (INTEL, "noprefix"),
            _ => return Ok(name == ".code64"),
        };
        *statement.dialect() = dialect;
        statement.eat(prefixes);
        Ok(true)
    }

    /// GNU `as` must be told that Intel's registers have no sigil, which LLVM takes for granted.
    fn passed_on(&self, text: &[u8], dialect: u8) -> Vec<u8> {
        const SWITCH: &[u8] = b".intel_syntax";
        let (mut out, mut rest) =
            (Vec::new(), &[if dialect == INTEL { b".intel_syntax\n\t" } else { &b""[..] }, text].concat()[..]);
        while let Some(at) = rest.windows(SWITCH.len()).position(|word| word == SWITCH) {
            out.extend(rest.split_off(..at + SWITCH.len()).unwrap_or_default());
            if matches!(rest, [] | [b'\n' | b';', ..]) {
                out.extend(b" noprefix");
            }
        }
        [&out[..], rest, if out.is_empty() { b"" } else { &b"\n\t.att_syntax"[..] }].concat()
    }

    fn data_relocation(&self, modifier: u8, size: u8) -> Option<u32> {
        relocations::in_data(modifier, size)
    }

    fn dwarf_register(&self, cursor: &mut Cursor) -> Option<u8> {
        const RETURN_ADDRESS: u8 = 16;
        match written::register(cursor, true)? {
            Name::Sized(RIP, _) => Some(RETURN_ADDRESS),
            Name::Sized(register, Width::Qword) => Some(dwarf_number(register)),
            Name::Sized(register, Width::Xmm) => Some(dwarf_number(register)),
            _ => None,
        }
    }
}
