//! The names of a function's values and blocks, and the operands that refer to them.
//!
//! A name that is used before its definition gets a stand-in, which one sweep replaces when the body is complete.

use lowr_ir::limits::MAX_ITEMS;
use lowr_ir::{Error, InstructionId, MetadataOperand, Result, Span, Type, Value, print};

use super::lexer::{Lexer, Token};
use super::parser::{Parser, Purpose};
use super::scan::defined_twice;
use super::scope::{Key, Scope};

#[derive(Default)]
pub struct Locals<'a> {
    pub scope: Scope<'a, (Value, Type)>,
    pub labels_are_names: bool,
    /// The number that the next unnamed value or block gets.
    next_number: u64,
    /// Stand-in `n` is the instruction `MAX_ITEMS + n`.
    forward: Vec<ForwardUse<'a>>,
    resolved: Vec<Value>,
}

struct ForwardUse<'a> {
    key: Key<'a>,
    ty: Type,
    position: u32,
}

impl Locals<'_> {
    pub fn clear(&mut self) {
        self.scope.clear();
        self.next_number = 0;
        self.forward.clear();
    }
}

impl<'a> Parser<'_, 'a> {
    #[inline]
    pub fn typed_value(&mut self) -> Result<(Value, Type)> {
        let ty = self.ty()?;
        Ok((self.value(ty)?, ty))
    }

    pub fn value(&mut self, ty: Type) -> Result<Value> {
        if !matches!(self.lexer.token, Token::Local | Token::LocalNumber) {
            return self.constant(ty);
        }
        let key = Key::of(&self.lexer);
        let value = match self.locals.scope.get(&key) {
            Some((value, actual)) if actual == ty => value,
            Some((_, actual)) => return Err(self.wrong_type(actual, ty)),
            None => self.stand_in(key, ty)?,
        };
        Ok(self.take(value))
    }

    fn stand_in(&mut self, key: Key<'a>, ty: Type) -> Result<Value> {
        let index = self.locals.forward.len() as u32;
        if index >= MAX_ITEMS {
            return Err(self.error(format!("a function is limited to {MAX_ITEMS} forward references")));
        }
        self.locals.forward.push(ForwardUse { key, ty, position: self.position() });
        Ok(InstructionId(MAX_ITEMS + index).into())
    }

    #[cold]
    pub fn mismatch(&self, what: &str, actual: Type, expected: Type) -> Error {
        let [actual, expected] = [actual, expected].map(|ty| print::ty(self.module, ty));
        Error::new(format!("{what} has type '{actual}', not '{expected}'"))
    }

    /// The current token names a value of another type than the text gives it.
    #[cold]
    pub fn wrong_type(&self, actual: Type, expected: Type) -> Error {
        self.mismatch(&self.quoted(), actual, expected).at(self.position())
    }

    /// Takes the name that a definition starts with, if the current token is one of the two given.
    #[inline]
    pub fn defined_name(&mut self, named: Token, numbered: Token) -> Option<Key<'a>> {
        (self.lexer.token == named || self.lexer.token == numbered).then(|| self.take(Key::of(&self.lexer)))
    }

    /// Gives `value` the name at `position`, or else the next number.
    #[inline]
    pub fn define(&mut self, key: Option<Key<'a>>, value: Value, ty: Type, position: u32) -> Result<()> {
        let next = self.locals.next_number;
        let key = key.filter(|key| !matches!(key, Key::Named(name) if name.is_empty())).unwrap_or(Key::Numbered(next));
        match &key {
            Key::Numbered(number) if *number < next => {
                return Err(Error::new(format!("the next number must be at least {next}, not {number}")).at(position));
            }
            Key::Numbered(number) => self.locals.next_number = number.saturating_add(1),
            Key::Named(name) if self.purpose == Purpose::Printing => self.keep_name(value, name),
            Key::Named(_) => {}
        }
        if self.locals.scope.insert(key, (value, ty)) {
            Ok(())
        } else {
            Err(defined_twice(&Lexer::new(self.input, position as usize)))
        }
    }

    fn keep_name(&mut self, value: Value, name: &[u8]) {
        let notes = &mut self.function.notes;
        let (names, index) = match value.as_block() {
            Some(block) => (&mut notes.block_names, block.index()),
            None => (&mut notes.value_names, value.as_local().unwrap_or_default().index()),
        };
        names.resize(index, Span::default());
        names.push(Span::extend(&mut notes.name_bytes, name.iter().copied()));
    }

    pub fn resolve_forward_uses(&mut self) -> Result<()> {
        self.locals.resolved.clear();
        for forward in &self.locals.forward {
            match self.locals.scope.get(&forward.key) {
                Some((value, ty)) if ty == forward.ty => self.locals.resolved.push(value),
                found => {
                    self.lexer.seek(forward.position as usize);
                    return Err(match found {
                        Some((_, ty)) => self.wrong_type(ty, forward.ty),
                        None => self.undefined(if forward.ty == Type::LABEL { "label" } else { "value" }),
                    });
                }
            }
        }
        let replace = |value: &mut Value| {
            if let Some(index) = value.as_local().and_then(|id| id.0.checked_sub(MAX_ITEMS)) {
                *value = self.locals.resolved[index as usize];
            }
        };
        self.function.operands.iter_mut().for_each(replace);
        self.function.notes.listed_values.iter_mut().for_each(replace);
        for operand in &mut self.function.notes.metadata_operands {
            if let MetadataOperand::Value(value) = operand {
                replace(value);
            }
        }
        Ok(())
    }
}
