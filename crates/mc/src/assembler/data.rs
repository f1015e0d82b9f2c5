//! The directives that lay down data, fills and padding.

use super::cursor::is_name_byte;
use super::expression::integer;
use super::{Operator, Statement, Value};
use crate::{ByteOrder, Directives, Result, leb128, refuse};

impl Statement<'_> {
    pub(super) fn data_directive(&mut self, directive: &str) -> Result<bool> {
        let conventions = self.assembler.syntax.conventions();
        match directive {
            ".byte" => self.integers(1),
            ".short" | ".2byte" | ".hword" | ".value" => self.integers(2),
            ".long" | ".int" | ".4byte" => self.integers(4),
            ".quad" | ".8byte" => self.integers(8),
            ".word" => self.integers(conventions.word_size),
            ".octa" => self.list(Self::wide_integer),
            ".float" | ".single" => self.floats(4, |text| Some(text.parse::<f32>().ok()?.to_bits().into())),
            ".double" => self.floats(8, |text| Some(text.parse::<f64>().ok()?.to_bits())),
            ".uleb128" => self.encoded(|number, out| leb128::unsigned(number as u64, out)),
            ".sleb128" => self.encoded(leb128::signed),
            ".ascii" => self.strings(&[]),
            ".asciz" | ".string" => self.strings(&[0]),
            ".zero" | ".skip" | ".space" => {
                let (count, fill) = (self.number()?, self.further_number()?);
                self.repeat(count, &[fill.unwrap_or(0) as u8])
            }
            ".nops" => self.no_operations(),
            ".fill" => self.fill(),
            ".org" => self.advance_to(),
            ".align" => self.align(conventions.aligns_by_bytes),
            ".balign" => self.align(true),
            ".p2align" => self.align(false),
            _ => return Ok(false),
        }
        .map(|()| true)
    }

    /// Refuses anything but zeroes in a section that takes no room in the file.
    pub(super) fn expect_contents(&self) -> Result<()> {
        let section = self.stream.section();
        if !section.kind.holds_bytes() {
            refuse!("the section '{}' can hold only zeroes", section.name.escape_ascii());
        }
        Ok(())
    }

    fn put(&mut self, bytes: &[u8]) -> Result<()> {
        if bytes.iter().any(|&byte| byte != 0) {
            self.expect_contents()?;
        }
        self.stream.bytes(bytes);
        Ok(())
    }

    /// The low `size` bytes, in the target's order.
    fn in_order(&self, bits: u128, size: usize) -> Vec<u8> {
        if self.stream.architecture().byte_order == ByteOrder::Big {
            bits.to_be_bytes()[16 - size..].into()
        } else {
            bits.to_le_bytes()[..size].into()
        }
    }

    fn encoded(&mut self, encode: fn(i64, &mut Vec<u8>)) -> Result<()> {
        let mut bytes = Vec::new();
        self.list(|statement| statement.number().map(|number| encode(number, &mut bytes)))?;
        self.put(&bytes)
    }

    /// A list of values of so many bytes each.
    pub fn integers(&mut self, size: u8) -> Result<()> {
        self.list(|statement| statement.expression().and_then(|value| statement.datum(size, value)))
    }

    fn datum(&mut self, size: u8, value: Value) -> Result<()> {
        let Value { symbol: Some(symbol), modifier, minus, addend } = value else {
            let (number, range) = (i128::from(value.number()?), 1i128 << (8 * size));
            if !(-range / 2..range).contains(&number) {
                refuse!("{number} does not fit in {} bits", 8 * size);
            }
            return self.put(&self.in_order(number as u128, size.into()));
        };
        self.expect_contents()?;
        let Some(modifier) = modifier else {
            if minus.is_none() && (self.stream.architecture().data_relocation)(size, false).is_none() {
                refuse!("an address does not fit in {} bits", 8 * size);
            }
            self.stream.address(size, symbol, minus, addend);
            return Ok(());
        };
        let Some(relocation) = self.assembler.syntax.data_relocation(modifier, size).filter(|_| minus.is_none()) else {
            refuse!("no relocation can put this value in {} bits", 8 * size);
        };
        self.stream.address_as(relocation, size, symbol, addend);
        Ok(())
    }

    fn wide_integer(&mut self) -> Result<()> {
        let Some(bits) = integer(self.take_while(is_name_byte)) else {
            refuse!("expected an integer of at most 128 bits")
        };
        self.put(&self.in_order(bits, 16))
    }

    fn floats(&mut self, size: usize, parse: fn(&str) -> Option<u64>) -> Result<()> {
        self.list(|statement| {
            let text = String::from_utf8_lossy(statement.take_while(|byte| byte != b',').trim_ascii());
            let Some(bits) = parse(&text) else { refuse!("'{text}' is not a decimal number") };
            statement.put(&statement.in_order(bits.into(), size))
        })
    }

    fn strings(&mut self, end: &[u8]) -> Result<()> {
        self.list(|statement| {
            let mut bytes = statement.string()?;
            while statement.peek() == Some(b'"') {
                bytes.extend(statement.string()?);
            }
            bytes.extend(end);
            statement.put(&bytes)
        })
    }

    /// A negative count is as good as none.
    pub(super) fn repeat(&mut self, count: i64, bytes: &[u8]) -> Result<()> {
        let count = count.max(0) as u64;
        self.assembler.pass.charge_filling(count.saturating_mul(bytes.len() as u64))?;
        self.put(&bytes.repeat(count as usize))
    }

    /// The longest that each may be is only advice.
    fn no_operations(&mut self) -> Result<()> {
        let (count, _) = (self.number()?.max(0), self.further_number()?);
        self.expect_contents()?;
        self.assembler.pass.charge_filling(count as u64)?;
        (self.stream.architecture().write_padding)(count as usize, self.stream.code());
        Ok(())
    }

    /// Only the low 32 bits of the value count.
    fn fill(&mut self) -> Result<()> {
        let (count, size, value) = (self.number()?, self.further_number()?, self.further_number()?);
        self.repeat(count, &self.in_order((value.unwrap_or(0) as u32).into(), size.unwrap_or(1).clamp(0, 8) as usize))
    }

    pub(super) fn advance_to(&mut self) -> Result<()> {
        let (target, here) = (self.expression()?, self.here());
        let Some(count) = self.apply(Operator::Subtract, target, here.into())?.as_number() else {
            refuse!("the place to advance to must be given by a label of the same section");
        };
        if count < 0 {
            refuse!("the place to advance to lies {} bytes back", count.unsigned_abs());
        }
        let fill = self.further_number()?;
        self.repeat(count, &[fill.unwrap_or(0) as u8])
    }

    fn align(&mut self, by_bytes: bool) -> Result<()> {
        let (amount, fill, limit) = (self.number()?, self.further_number()?, self.further_number()?);
        let align_log2 = logarithm(if by_bytes { amount } else { 1 << amount.clamp(0, 62) })?;
        let limit = limit.and_then(|limit| u32::try_from(limit).ok()).filter(|&limit| limit > 0);
        self.pad(align_log2, fill.map(|fill| fill as u8), limit.unwrap_or(u32::MAX))
    }

    /// Without a `fill`, code is padded with code that does nothing, and data with zeroes.
    pub(super) fn pad(&mut self, align_log2: u8, fill: Option<u8>, limit: u32) -> Result<()> {
        self.assembler.pass.charge_filling(1 << align_log2)?;
        let is_code = self.stream.section().kind.is_code();
        self.stream.pad(align_log2, fill.or((!is_code).then_some(0)), limit);
        Ok(())
    }
}

/// Of an alignment in bytes, of which 0 asks for none.
pub fn logarithm(align: i64) -> Result<u8> {
    if align < 0 || align.count_ones() > 1 {
        refuse!("the alignment {align} is not a power of two");
    }
    Ok(align.max(1).ilog2() as u8)
}
