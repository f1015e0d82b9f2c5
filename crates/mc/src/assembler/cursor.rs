//! Reads the words, strings and punctuation of one statement.

use std::borrow::Cow;

use super::source::quoted_length;
use crate::{Error, Result, refuse};

/// What is left of a statement. To try one reading and then another, keep a copy and put it back.
#[derive(Clone, Copy)]
pub struct Cursor<'t>(&'t [u8]);

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | 0x80..)
}

impl<'t> Cursor<'t> {
    pub fn new(text: &'t [u8]) -> Self {
        Cursor(text.trim_ascii())
    }

    pub fn rest(&self) -> &'t [u8] {
        self.0
    }

    pub fn is_at_end(&self) -> bool {
        self.0.is_empty()
    }

    pub fn peek(&self) -> Option<u8> {
        self.0.first().copied()
    }

    /// Passes over `count` bytes and any space after them, and returns the former.
    pub(super) fn take(&mut self, count: usize) -> &'t [u8] {
        let (taken, rest) = self.0.split_at(count);
        self.0 = rest.trim_ascii_start();
        taken
    }

    pub(super) fn take_while(&mut self, belongs: impl Fn(u8) -> bool) -> &'t [u8] {
        self.take(self.0.iter().position(|&byte| !belongs(byte)).unwrap_or(self.0.len()))
    }

    pub(super) fn take_rest(&mut self) -> &'t [u8] {
        self.take(self.0.len())
    }

    /// Reads the words and punctuation of `pattern`, in any case and however they are spaced; or else nothing.
    pub fn eat(&mut self, pattern: &str) -> bool {
        let (mut text, mut pattern) = (*self, Cursor::new(pattern.as_bytes()));
        while let Some(first) = pattern.peek() {
            let is_same = if first != b'$' && is_name_byte(first) {
                text.take_while(is_name_byte).eq_ignore_ascii_case(pattern.take_while(is_name_byte))
            } else {
                text.peek() == Some(first) && text.take(1) == pattern.take(1)
            };
            if !is_same {
                return false;
            }
        }
        *self = text;
        true
    }

    pub fn expect(&mut self, pattern: &str) -> Result<()> {
        if self.eat(pattern) { Ok(()) } else { Err(self.expected(&format!("'{pattern}'"))) }
    }

    pub fn expected(&self, what: &str) -> Error {
        const MAX_QUOTED: usize = 24;
        Error(match &self.0[..self.0.len().min(MAX_QUOTED)] {
            [] => format!("expected {what} at the end"),
            next => format!("expected {what} at '{}'", String::from_utf8_lossy(next).replace('\t', " ")),
        })
    }

    pub fn expect_end(&self) -> Result<()> {
        if self.is_at_end() { Ok(()) } else { Err(self.expected("the end of the statement")) }
    }

    /// A name without quotes, such as a mnemonic or a register's.
    pub fn word(&mut self) -> Option<&'t [u8]> {
        self.peek().filter(|&first| is_name_byte(first) && !first.is_ascii_digit())?;
        Some(self.take_while(is_name_byte))
    }

    /// Digits that are no expression, as in a range of registers.
    pub fn decimal(&mut self) -> Option<u32> {
        str::from_utf8(self.take_while(|byte| byte.is_ascii_digit())).ok()?.parse().ok()
    }

    /// Reads a word only if `meaning` knows it.
    pub fn word_as<T>(&mut self, meaning: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        let mut after = *self;
        meaning(after.word()?).inspect(|_| *self = after)
    }

    /// A word, or any name in quotes.
    pub(super) fn name(&mut self) -> Result<Cow<'t, [u8]>> {
        if self.peek() == Some(b'"') {
            return self.string().map(Cow::Owned);
        }
        self.word().map(Cow::Borrowed).ok_or_else(|| self.expected("a name"))
    }

    /// A name that may hold anything but spaces and commas.
    pub(super) fn loose_name(&mut self) -> Result<Cow<'t, [u8]>> {
        if matches!(self.peek(), None | Some(b'"' | b',')) {
            return self.name();
        }
        Ok(self.take_while(|byte| byte != b',' && !byte.is_ascii_whitespace()).into())
    }

    /// Reads a label and its colon, if one comes next.
    pub(super) fn label(&mut self) -> Option<Cow<'t, [u8]>> {
        let mut after = *self;
        let name =
            if self.peek()? == b'"' { after.string().ok()?.into() } else { Cow::from(after.take_while(is_name_byte)) };
        (!name.is_empty() && after.eat(":")).then(|| *self = after).map(|()| name)
    }

    pub(super) fn string(&mut self) -> Result<Vec<u8>> {
        self.quoted(b'"', "a string")
    }

    pub(super) fn quoted(&mut self, quote: u8, what: &str) -> Result<Vec<u8>> {
        let length = quoted_length(self.0).filter(|_| self.peek() == Some(quote)).ok_or_else(|| self.expected(what))?;
        let Some(mut rest) = self.take(length)[1..].strip_suffix(&[quote]) else { refuse!("the string is not closed") };
        let mut bytes = Vec::with_capacity(rest.len());
        while let Some(&byte) = rest.split_off_first() {
            bytes.push(if byte == b'\\' { escape(&mut rest)? } else { byte });
        }
        Ok(bytes)
    }
}

/// What follows a backslash.
fn escape(rest: &mut &[u8]) -> Result<u8> {
    let (start, radix, most) = match rest {
        [b'0'..=b'7', ..] => (0, 8, 3),
        [b'x' | b'X', digit, ..] if digit.is_ascii_hexdigit() => (1, 16, usize::MAX),
        _ => {
            return Ok(match rest.split_off_first() {
                Some(b'b') => 8,
                Some(b'f') => 12,
                Some(b'n') => b'\n',
                Some(b'r') => b'\r',
                Some(b't') => b'\t',
                Some(&byte @ (b'"' | b'\'' | b'\\')) => byte,
                _ => refuse!("the string has an unknown escape"),
            });
        }
    };
    let digits = rest[start..].iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    let (count, value) = digits.fold((0, 0), |(count, value), digit| (count + 1, (value * radix + digit) & 0xff));
    *rest = &rest[start + count..];
    Ok(value as u8)
}
