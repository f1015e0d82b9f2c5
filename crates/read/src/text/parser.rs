//! The parser's state, and the small steps that every part of the grammar takes.

use std::fmt::Display;

use lowr_ir::limits::MAX_NESTING;
use lowr_ir::{Align, Error, Function, Module, Name, Result, Value};

use super::attributes::AttributeCache;
use super::constants::BlockAddress;
use super::lexer::{Lexer, Token};
use super::locals::Locals;
use super::scan::{Names, skip_brackets, too_deep};
use super::types::TypeCache;

/// What a body is parsed for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Compiling,
    /// With the names of values and blocks.
    Printing,
    /// To learn its labels or its callees, perhaps before the data layout is settled.
    Surveying,
}

/// One for each worker. Its buffers and caches last from one body to the next.
pub struct Parser<'s, 'a> {
    pub input: &'a [u8],
    pub lexer: Lexer<'a>,
    pub module: &'s Module<'a>,
    pub names: &'s Names<'a>,
    pub purpose: Purpose,
    /// The body being built. Outside bodies only its pool of constants is used.
    pub function: Function,
    pub locals: Locals<'a>,
    pub types: TypeCache,
    pub attributes: AttributeCache,
    /// The ids of the module's words that this parser has met.
    pub words: rustc_hash::FxHashMap<&'a [u8], u32>,
    /// The members of the constants that are still open.
    pub members: Vec<Value>,
    pub block_addresses: Vec<BlockAddress<'a>>,
    /// Whether [`Parser::next_operand`] took the comma that stands before an attachment.
    pub took_comma: bool,
    /// What a landing pad of old text named.
    pub personality: Option<Value>,
    depth: u32,
}

impl<'s, 'a> Parser<'s, 'a> {
    pub fn new(input: &'a [u8], module: &'s Module<'a>, names: &'s Names<'a>, purpose: Purpose) -> Self {
        Parser {
            input,
            lexer: Lexer::new(input, input.len()),
            module,
            names,
            purpose,
            function: Function::default(),
            locals: Locals::default(),
            types: TypeCache::default(),
            attributes: AttributeCache::default(),
            words: Default::default(),
            members: Vec::new(),
            block_addresses: Vec::new(),
            took_comma: false,
            personality: None,
            depth: 0,
        }
    }

    /// Drops what an error may have left half built.
    pub fn reset(&mut self) {
        self.types.stack.clear();
        self.attributes.set.clear();
        self.members.clear();
        self.block_addresses.clear();
        self.took_comma = false;
    }

    #[inline]
    pub fn position(&self) -> u32 {
        self.lexer.position as u32
    }

    #[cold]
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::new(message).at(self.position())
    }

    /// The current token for a message, cut short if it is long.
    #[cold]
    pub fn quoted(&self) -> String {
        let spelling = self.lexer.spelling();
        match spelling {
            [] => "the end of the input".into(),
            _ => format!("'{}'", spelling[..spelling.len().min(200)].escape_ascii()).replace("\\\"", "\""),
        }
    }

    #[cold]
    pub fn expected(&self, what: impl Display) -> Error {
        self.error(format!("expected {what}, found {}", self.quoted()))
    }

    #[cold]
    pub fn undefined(&self, what: &str) -> Error {
        self.error(format!("use of undefined {what} {}", self.quoted()))
    }

    /// Moves past the current token, which gave `value`.
    #[inline]
    pub fn take<T>(&mut self, value: T) -> T {
        self.lexer.advance();
        value
    }

    /// As [`Parser::take`], for a token whose value had to pass a check.
    #[inline]
    pub fn take_checked<T>(&mut self, value: Result<T>) -> Result<T> {
        let value = value.map_err(|error| error.at(self.position()))?;
        Ok(self.take(value))
    }

    #[inline]
    pub fn at(&self, symbol: u8) -> bool {
        self.lexer.token == Token::Symbol(symbol)
    }

    #[inline]
    pub fn eat(&mut self, symbol: u8) -> bool {
        self.at(symbol) && self.take(true)
    }

    #[inline]
    pub fn expect(&mut self, symbol: u8) -> Result<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected_symbol(symbol)) }
    }

    #[cold]
    fn expected_symbol(&self, symbol: u8) -> Error {
        self.expected(format_args!("'{}'", symbol as char))
    }

    /// The current token if it is a word; otherwise empty.
    #[inline]
    pub fn word(&self) -> &'a [u8] {
        if self.lexer.token == Token::Word { self.lexer.text } else { &[] }
    }

    #[inline(always)]
    pub fn eat_word(&mut self, word: &str) -> bool {
        self.word() == word.as_bytes() && self.take(true)
    }

    #[inline(always)]
    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(format_args!("'{word}'"))) }
    }

    /// Takes the current token if it is a word that `look_up` knows.
    #[inline]
    pub fn keyword<T>(&mut self, look_up: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        if self.lexer.token != Token::Word {
            return None;
        }
        look_up(self.lexer.text).map(|value| self.take(value))
    }

    #[inline]
    pub fn expect_keyword<T>(&mut self, what: &str, look_up: impl FnOnce(&[u8]) -> Option<T>) -> Result<T> {
        self.keyword(look_up).ok_or_else(|| self.expected(what))
    }

    pub fn string(&mut self) -> Result<Name<'a>> {
        if self.lexer.token != Token::String {
            return Err(self.expected("a string"));
        }
        Ok(self.take(self.lexer.unescaped()))
    }

    /// An integer that must fit `T`.
    #[inline]
    pub fn number<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let number = match self.lexer.token {
            Token::Number => Some(self.lexer.number.into()),
            Token::Integer => str::from_utf8(self.lexer.text).ok().and_then(|text| text.parse::<i128>().ok()),
            _ => return Err(self.expected("an integer")),
        };
        match number.and_then(|number| number.try_into().ok()) {
            Some(number) => Ok(self.take(number)),
            None => Err(self.error(format!("{} is out of range here", self.quoted()))),
        }
    }

    #[inline]
    pub fn alignment(&mut self) -> Result<Align> {
        if self.lexer.token != Token::Number {
            return Err(self.expected("an alignment"));
        }
        self.take_checked(Align::checked(self.lexer.number))
    }

    pub fn parenthesised<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(b'(')?;
        let value = inner(self)?;
        self.expect(b')')?;
        Ok(value)
    }

    /// Moves past the bracket at hand, and all up to its partner.
    pub fn skip_brackets(&mut self) -> Result<()> {
        skip_brackets(self.input, self.lexer.position, |_| {}).map(|end| self.lexer.seek(end))
    }

    /// Brackets around any number of items with commas between.
    #[inline]
    pub fn list(&mut self, [open, close]: &[u8; 2], mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.expect(*open)?;
        if self.eat(*close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(b',') {
                return self.expect(*close);
            }
        }
    }

    /// Every cycle in the grammar passes through here, which bounds the stack.
    #[inline]
    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_NESTING {
            return Err(too_deep(self.lexer.position));
        }
        self.depth += 1;
        let value = inner(self);
        self.depth -= 1;
        value
    }

    /// Takes the current name or string as one of the module's words.
    pub fn interned_word(&mut self) -> u32 {
        let (lexer, words) = (&self.lexer, &self.module.words);
        let id = *self.words.entry(lexer.text).or_insert_with(|| words.intern(lexer.unescaped().into()));
        self.take(id)
    }
}
