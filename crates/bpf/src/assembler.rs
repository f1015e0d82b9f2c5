//! Reads instructions, by trying the syntax of each row in the table.

use lowr_mc::assembler::{Conventions, Statement, Syntax, Value};
use lowr_mc::{Error, Result, refuse};

use crate::instructions::{Op, Word};
use crate::registers::FRAME;

pub struct Parser;

impl Syntax for Parser {
    fn conventions(&self) -> &Conventions {
        &Conventions {
            comment: "#",
            separator: b';',
            has_assignments: false,
            word_size: 4,
            aligns_by_bytes: true,
            modifiers: &[],
        }
    }

    fn instruction(&self, statement: &mut Statement) -> Result<()> {
        let (start, mut closest) = (statement.cursor, (usize::MAX, None));
        for &op in Op::ALL {
            statement.cursor = start;
            let mut reading = Reading { word: Word::new(op), width: None, destination: None };
            match reading.read(statement) {
                Ok(true) => {
                    reading.word.encode(statement.stream.architecture().byte_order, statement.stream);
                    return Ok(());
                }
                Err(error) if statement.rest().len() < closest.0 => closest = (statement.rest().len(), Some(error)),
                _ => {}
            }
        }
        Err(closest.1.unwrap_or_else(|| Error("BPF has no such instruction".into())))
    }
}

/// The number of the register that a word names, and whether it is the whole register.
pub fn register(word: &[u8]) -> Option<(u8, bool)> {
    let (&letter, digits) = word.split_first().filter(|(letter, _)| matches!(letter, b'r' | b'w'))?;
    // The kernel's tests name an eleventh, to see it refused.
    let number = str::from_utf8(digits).ok()?.parse().ok().filter(|&number| number <= FRAME.0 + 1)?;
    Some((number, letter == b'r'))
}

struct Reading {
    word: Word,
    /// What the text has said so far, which the rest must agree with.
    width: Option<bool>,
    destination: Option<u8>,
}

impl Reading {
    /// False if the statement is not of this form, and an error if it is but has a fault.
    fn read(&mut self, text: &mut Statement) -> Result<bool> {
        let mut syntax = self.word.op.row().syntax;
        while let Some((before, rest)) = syntax.split_once('$') {
            let (placeholder, is_glued) = (rest.as_bytes()[0], rest.starts_with(['t', 'p']));
            let stem = if is_glued { before.trim_end_matches(char::is_alphabetic).len() } else { before.len() };
            let (literal, stem) = before.split_at(stem);
            if !text.eat(literal)
                || !if is_glued { self.size(stem, placeholder, text) } else { self.operand(placeholder, text)? }
            {
                return Ok(false);
            }
            syntax = &rest[1..];
        }
        self.word.wide = self.width.unwrap_or(true);
        Ok(text.eat(syntax) && text.is_at_end() && self.word.has_valid_size())
    }

    /// A word such as `u32` or `xchg_64`.
    fn size(&mut self, stem: &str, placeholder: u8, text: &mut Statement) -> bool {
        let size = text.word_as(|word| match (placeholder, word.strip_prefix(stem.as_bytes())?) {
            (b't', b"8") => Some(1),
            (b't', b"16") => Some(2),
            (b't', b"32") | (b'p', b"32_32") => Some(4),
            (b't', b"64") | (b'p', b"_64") => Some(8),
            _ => None,
        });
        size.map(|size| self.word.size = size).is_some()
    }

    fn operand(&mut self, placeholder: u8, text: &mut Statement) -> Result<bool> {
        match (placeholder, text.word_as(register)) {
            (b'd' | b'D' | b's' | b'S' | b'x' | b'X' | b'z', Some(found)) => Ok(self.register(placeholder, found)),
            (b'd' | b'D' | b's' | b'S' | b'z', None) | (_, Some(_)) => Ok(false),
            (b'o', None) if !matches!(text.peek(), Some(b'+' | b'-')) => Ok(false),
            (_, None) => {
                // What cannot start an expression belongs to some other row.
                let Ok(value) = text.expression() else { return Ok(false) };
                if matches!(placeholder, b'x' | b'i') && !text.is_at_end() && value.as_number().is_none() {
                    return Ok(false);
                }
                self.value(placeholder, value).map(|()| true)
            }
        }
    }

    fn register(&mut self, placeholder: u8, (number, is_whole): (u8, bool)) -> bool {
        let is_same = match placeholder.to_ascii_lowercase() {
            b'd' => {
                self.word.destination = number;
                *self.destination.get_or_insert(number) == number
            }
            b'z' => number == 0,
            _ => *self.word.source.get_or_insert(number) == number,
        };
        is_same && is_whole == if placeholder.is_ascii_uppercase() { true } else { *self.width.get_or_insert(is_whole) }
    }

    fn value(&mut self, placeholder: u8, value: Value) -> Result<()> {
        let word = &mut self.word;
        let number = match value.as_address().filter(|_| matches!(placeholder, b'l' | b'L' | b'c' | b'I')) {
            Some(symbol) => {
                word.symbol = Some(symbol);
                value.addend
            }
            None => value.number()?,
        };
        match placeholder {
            b'I' => word.immediate = number,
            b'o' | b'l' => word.offset = fitted(number, 16, placeholder == b'l')? as i16,
            b'h' => word.immediate = fitted(number, 16, true)? << 16,
            b'k' => word.immediate |= fitted(number, 16, true)? & 0xffff,
            b'n' => word.source = Some(fitted(number, 4, true)? as u8 & 0xf),
            _ => word.immediate = (fitted(number, 32, true)? as i32).into(),
        }
        Ok(())
    }
}

fn fitted(number: i64, bits: u32, may_be_unsigned: bool) -> Result<i64> {
    if !(-1 << (bits - 1)..1 << (bits - u32::from(!may_be_unsigned))).contains(&number) {
        refuse!("{number} does not fit in {bits} bits");
    }
    Ok(number)
}
