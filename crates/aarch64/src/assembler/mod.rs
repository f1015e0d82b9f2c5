//! What AArch64 adds to the assembler. An instruction is tried as each row with its mnemonic, at each of its sizes.

pub mod names;
mod operands;

use lowr_mc::assembler::{Conventions, Cursor, Statement, Syntax};
use lowr_mc::{Directives, Error, Result, Unwind, refuse};
use object::elf;

use self::names::Name;
use self::operands::Reader;
use crate::encode;
use crate::frame::FLIP_SIGNING;
use crate::instructions::{Modifier, Op, Traits, Word};
use crate::registers::dwarf_number;

pub struct Parser;

impl Syntax for Parser {
    fn conventions(&self) -> &Conventions {
        &Conventions {
            comment: "//",
            separator: b';',
            has_assignments: true,
            word_size: 4,
            aligns_by_bytes: false,
            modifiers: &[],
        }
    }

    fn instruction(&self, statement: &mut Statement) -> Result<()> {
        let mnemonic = statement.word().ok_or_else(|| statement.expected("an instruction"))?.to_ascii_lowercase();
        let (start, mut closest) = (statement.cursor, (usize::MAX, None));
        for word in candidates(&mnemonic) {
            statement.cursor = start;
            let mut reader = Reader { word, text: statement, failure: None };
            let error = match reader.read() {
                Some(()) if encode::fits(&reader.word) => {
                    let word = reader.word;
                    statement.stream.align_code(2);
                    return encode::encode(&word, statement.stream).ok_or_else(out_of_range);
                }
                Some(()) => out_of_range(),
                None => reader.failure.unwrap_or_else(|| statement.expected("an operand that suits the instruction")),
            };
            if statement.rest().len() < closest.0 {
                closest = (statement.rest().len(), Some(error));
            }
        }
        Err(closest
            .1
            .unwrap_or_else(|| Error(format!("'{}' is not an instruction that lowr knows", mnemonic.escape_ascii()))))
    }

    fn directive(&self, name: &str, statement: &mut Statement) -> Result<bool> {
        match name {
            ".xword" | ".dword" => statement.integers(8)?,
            ".inst" => statement.integers(4)?,
            ".cfi_negate_ra_state" => statement.describe_frame(FLIP_SIGNING)?,
            ".cfi_b_key_frame" => statement.describe_frame(Unwind::SecondKey)?,
            // Every instruction is taken, whatever features it needs; and no literal is ever pooled.
            ".arch" | ".arch_extension" | ".cpu" | ".ltorg" | ".pool" => statement.cursor = Cursor::new(b""),
            ".tlsdesccall" => {
                let Some(symbol) = statement.expression()?.as_address() else { refuse!("expected a symbol") };
                statement.stream.fixup(elf::R_AARCH64_TLSDESC_CALL, symbol, 0);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn dwarf_register(&self, cursor: &mut Cursor) -> Option<u8> {
        cursor.word_as(|word| Name::parse(word)?.register()).map(dwarf_number)
    }
}

fn out_of_range() -> Error {
    Error("an operand is out of the instruction's range".into())
}

/// The words that have this mnemonic, with all that it says of them.
fn candidates(mnemonic: &[u8]) -> Vec<Word> {
    let mut words = Vec::new();
    for &op in Op::ALL {
        let row = op.row();
        let Some(ending) = mnemonic.strip_prefix(row.stem().as_bytes()) else { continue };
        if row.traits.contains(Traits::CONDITIONAL) {
            words.extend(
                names::condition(ending.strip_prefix(b".").unwrap_or(ending)).map(|it| Word::wide(op).when(it)),
            );
            continue;
        }
        let orderings = [Modifier::NONE, Modifier::Acquire, Modifier::Release, Modifier::AcquireRelease];
        let count = if row.traits.intersects(Traits::ORDERED | Traits::ORDERED_SWAP) { orderings.len() } else { 1 };
        let all = row
            .sizes
            .iter()
            .flat_map(|size| orderings[..count].iter().map(move |&it| Word::new(op, size).modified(it)));
        words.extend(all.filter(|word| word.mnemonic().into_iter().flat_map(str::bytes).eq(mnemonic.iter().copied())));
    }
    words
}
