//! Parses attributes, and builds the lists of functions and calls.

use lowr_ir::attributes::effects::{READS, WRITES};
use lowr_ir::attributes::{AttributeList, AttributeSetId, Payload};
use lowr_ir::{Attribute, AttributeKind, AttributeListId, Result, spelling};
use rustc_hash::FxHashMap;

use super::lexer::Token;
use super::parser::Parser;
use crate::upgrade::attributes::{self, upgrade_function_attributes};

/// The sets and lists that this parser has interned, so that it seldom takes the module's lock.
#[derive(Default)]
pub struct AttributeCache {
    pub set: Vec<Attribute>,
    /// The result's set, then each parameter's, and last the function's.
    list: Vec<AttributeSetId>,
    sets: FxHashMap<Box<[Attribute]>, AttributeSetId>,
    lists: FxHashMap<Box<[AttributeSetId]>, AttributeListId>,
}

impl AttributeCache {
    pub fn start_list(&mut self, result: AttributeSetId) {
        self.list.clear();
        self.list.push(result);
    }

    pub fn add_parameter(&mut self, parameter: AttributeSetId) {
        self.list.push(parameter);
    }
}

impl Parser<'_, '_> {
    pub fn finish_attribute_list(&mut self, function: AttributeSetId) -> AttributeListId {
        let AttributeCache { list, lists, .. } = &mut self.attributes;
        list.push(function);
        lists.get(&list[..]).copied().unwrap_or_else(|| {
            let new = AttributeList { function, result: list[0], parameters: list[1..list.len() - 1].to_vec() };
            *lists.entry(list[..].into()).or_insert(self.module.attributes.intern_list(new))
        })
    }

    fn finish_attribute_set(&mut self) -> AttributeSetId {
        let AttributeCache { set, sets, .. } = &mut self.attributes;
        if set.is_empty() {
            return AttributeSetId::default();
        }
        let id = sets.get(&set[..]).copied().unwrap_or_else(|| {
            let id = self.module.attributes.intern_set(set.iter().cloned().collect());
            *sets.entry(set[..].into()).or_insert(id)
        });
        set.clear();
        id
    }

    /// The attributes of a parameter or a result.
    #[inline]
    pub fn parameter_attributes(&mut self) -> Result<AttributeSetId> {
        if !matches!(self.lexer.token, Token::Word | Token::String) {
            return Ok(AttributeSetId::default());
        }
        while self.attribute()? {}
        Ok(self.finish_attribute_set())
    }

    /// Attributes, and references to groups of them.
    pub fn function_attributes(&mut self) -> Result<AttributeSetId> {
        loop {
            if self.lexer.token == Token::AttributeGroup {
                let group = self.take(self.names.attribute_groups.get(self.lexer.number).unwrap_or_default());
                if self.attributes.set.is_empty() && !self.at_attribute() {
                    return Ok(group);
                }
                self.attributes.set.extend(self.module.attributes.set(group).iter().cloned());
            } else if !self.attribute()? {
                upgrade_function_attributes(&mut self.attributes.set);
                return Ok(self.finish_attribute_set());
            }
        }
    }

    fn at_attribute(&self) -> bool {
        match self.lexer.token {
            Token::Word => {
                AttributeKind::from_name(self.lexer.text).is_some()
                    || attributes::from_old_name(self.lexer.text).is_some()
            }
            token => matches!(token, Token::AttributeGroup | Token::String),
        }
    }

    /// Adds the next attribute to the open set. Says whether there was one.
    fn attribute(&mut self) -> Result<bool> {
        let attribute = if self.lexer.token == Token::String {
            let key = self.string()?.into();
            Attribute::String { key, value: if self.eat(b'=') { self.string()?.into() } else { Box::default() } }
        } else if self.eat_word("noundef") {
            // By far the most common.
            Attribute::Flag(AttributeKind::NoUndef)
        } else if let Some(kind) = self.keyword(AttributeKind::from_name) {
            self.payload(kind)?
        } else if let Some(old) = self.keyword(attributes::from_old_name) {
            old
        } else {
            return Ok(false);
        };
        self.attributes.set.push(attribute);
        Ok(true)
    }

    fn payload(&mut self, kind: AttributeKind) -> Result<Attribute> {
        Ok(match kind.payload() {
            Payload::Flag => Attribute::Flag(kind),
            Payload::Integer => Attribute::Integer(kind, self.integer_payload(kind)?),
            Payload::Type if !self.at(b'(') => self.untyped_attribute(kind)?,
            Payload::Type => Attribute::Type(kind, self.parenthesised(Self::ty)?),
            Payload::Range => self.parenthesised(Self::range)?,
            Payload::RangeList => {
                let mut ranges = Vec::new();
                self.list(b"()", |parser| parser.parenthesised(Self::offset_range).map(|range| ranges.push(range)))?;
                Attribute::RangeList(ranges.into())
            }
        })
    }

    fn integer_payload(&mut self, kind: AttributeKind) -> Result<u64> {
        use AttributeKind::*;
        match kind {
            Align | AlignStack if self.at(b'(') => Ok(self.parenthesised(Self::alignment)?.bytes()),
            Align | AlignStack => {
                self.eat(b'=');
                Ok(self.alignment()?.bytes())
            }
            UwTable if !self.at(b'(') => Ok(2),
            _ => self.parenthesised(|parser| match kind {
                UwTable => parser.bits(&[("sync", 1), ("async", 2)]),
                AllocSize => parser.two_halves(|_| u32::MAX),
                VScaleRange => parser.two_halves(|minimum| minimum),
                AllocKind => parser.allocation_kinds(),
                Memory => parser.memory_effects(),
                Captures => parser.captures(),
                NoFpClass if parser.lexer.token == Token::Word => parser.bits(spelling::FLOAT_CLASSES),
                _ => parser.number(),
            }),
        }
    }

    /// One or more words of `table`, with nothing between.
    fn bits(&mut self, table: &[(&str, u64)]) -> Result<u64> {
        let mut bits = 0;
        loop {
            let word = self.keyword(|word| spelling::look_up(table, word));
            bits |= word.ok_or_else(|| self.expected(format_args!("a word such as '{}'", table[0].0)))?;
            if self.lexer.token != Token::Word {
                return Ok(bits);
            }
        }
    }

    fn two_halves(&mut self, default_low: fn(u32) -> u32) -> Result<u64> {
        let high = self.number()?;
        let low = if self.eat(b',') { self.number()? } else { default_low(high) };
        Ok(u64::from(high) << 32 | u64::from(low))
    }

    fn allocation_kinds(&mut self) -> Result<u64> {
        let mut words = self.lexer.text.split(|&byte| byte == b',');
        let bits = words.try_fold(0, |bits, word| Some(bits | spelling::look_up(spelling::ALLOCATION_KINDS, word)?));
        let bits = bits.ok_or_else(|| self.expected("kinds of allocation, such as \"alloc,zeroed\""))?;
        self.string().map(|_| bits)
    }

    fn memory_effects(&mut self) -> Result<u64> {
        let index_in = |names: &[&str], word: &[u8]| names.iter().position(|name| name.as_bytes() == word);
        let mut effects = 0;
        loop {
            let mut mask = READS | WRITES;
            if self.lexer.token == Token::Label {
                let location = index_in(&spelling::MEMORY_LOCATIONS, self.lexer.text);
                mask = 3 << (2 * location.ok_or_else(|| self.expected("a kind of memory, such as 'argmem'"))?);
                self.lexer.advance();
            }
            let access = self.expect_keyword("a kind of access", |word| index_in(&spelling::MEMORY_ACCESSES, word))?;
            effects = effects & !mask | (access as u64 * READS) & mask;
            if !self.eat(b',') {
                return Ok(effects);
            }
        }
    }

    fn captures(&mut self) -> Result<u64> {
        let (mut other, mut returned) = (0, None);
        loop {
            if self.lexer.token == Token::Label && self.lexer.text == b"ret" {
                returned = self.take(Some(0));
            }
            *returned.as_mut().unwrap_or(&mut other) |= self.bits(spelling::CAPTURES)?;
            if !self.eat(b',') {
                return Ok(other << 4 | returned.unwrap_or(other));
            }
        }
    }

    fn range(&mut self) -> Result<Attribute> {
        let (position, ty) = (self.position(), self.ty()?);
        if !ty.is_int() {
            return Err(lowr_ir::Error::new("a range must have an integer type").at(position));
        }
        let lower = self.range_bound(ty.bits())?;
        self.expect(b',')?;
        Ok(Attribute::Range { bits: ty.bits(), lower, upper: self.range_bound(ty.bits())? })
    }

    fn range_bound(&mut self, bits: u32) -> Result<Box<[u64]>> {
        let (mut words, count) = (self.integer_words()?, bits.div_ceil(64) as usize);
        words.resize(count, (words[words.len() - 1] as i64 >> 63) as u64);
        words[count - 1] &= u64::MAX >> (bits.wrapping_neg() % 64);
        Ok(words.into_boxed_slice())
    }
}
