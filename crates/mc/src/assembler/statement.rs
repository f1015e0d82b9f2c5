//! One statement: its labels, and the choice between a directive and an instruction.

use std::ops::{Deref, DerefMut};

use super::{Assembler, Cursor, Value};
use crate::{ObjectStream, Result, Symbol, refuse};

/// The text that is being read, with all that reading it can affect.
pub struct Statement<'s> {
    pub cursor: Cursor<'s>,
    /// Where an instruction's bytes and fixups go, once all of it has been read.
    pub stream: &'s mut ObjectStream,
    pub(super) assembler: &'s mut Assembler,
}

impl<'s> Deref for Statement<'s> {
    type Target = Cursor<'s>;

    fn deref(&self) -> &Cursor<'s> {
        &self.cursor
    }
}

impl DerefMut for Statement<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.cursor
    }
}

impl Statement<'_> {
    /// The target's code for the dialect, which lasts until the end of the text.
    pub fn dialect(&mut self) -> &mut u8 {
        &mut self.assembler.pass.dialect
    }

    /// Adds a branch in the shortest encoding that reaches. Returns false, having added nothing, unless `target` is a
    /// local label of this piece.
    pub fn branch(&mut self, kind: u64, target: Value) -> bool {
        let Some(symbol) = target.as_address().filter(|_| target.addend == 0) else { return false };
        let here = self.here();
        let is_near = self.assembler.foresight.is_near(here, symbol);
        if is_near {
            let label = self.label_of(symbol);
            self.stream.branch(kind, label);
        }
        is_near
    }

    /// How many bytes from here `target` lies, if it is in this piece.
    pub fn distance_to(&mut self, target: Value) -> Option<i64> {
        let (symbol, here) = (target.as_address()?, self.here());
        Some(self.assembler.foresight.distance(here, symbol)?.wrapping_add(target.addend))
    }

    /// Whether a symbol has this name.
    pub fn is_named(&self, symbol: Symbol, name: &str) -> bool {
        matches!(symbol, Symbol::Named(index) if self.stream.name(index) == name.as_bytes())
    }

    /// Carries out what is neither a label nor a matter of macros and conditions.
    pub(super) fn execute(&mut self) -> Result<()> {
        let (syntax, start) = (self.assembler.syntax, self.cursor);
        let word = self.word();
        match (word, self.rest()) {
            (Some(name), [b'=', rest @ ..]) if syntax.conventions().has_assignments && !rest.starts_with(b"=") => {
                self.take(1);
                self.assign(name)?;
            }
            (Some(name @ [b'.', ..]), _) => self.directive(&String::from_utf8_lossy(name).to_ascii_lowercase())?,
            _ => {
                self.cursor = start;
                self.expect_contents()?;
                syntax.instruction(self)?;
            }
        }
        self.expect_end()
    }

    fn directive(&mut self, name: &str) -> Result<()> {
        let syntax = self.assembler.syntax;
        let is_known = syntax.directive(name, self)?
            || self.data_directive(name)?
            || self.section_directive(name)?
            || self.symbol_directive(name)?
            || self.frame_directive(name)?;
        match name {
            _ if is_known => {}
            ".err" | ".abort" => refuse!("the assembly asks for an error"),
            ".error" => refuse!("{}", String::from_utf8_lossy(&self.string()?)),
            // These say nothing about what the program does.
            ".file" | ".loc" | ".ident" | ".warning" | ".print" | ".extern" | ".addrsig" | ".addrsig_sym" => {
                self.take_rest();
            }
            _ => refuse!("the directive '{name}' is not supported"),
        }
        Ok(())
    }

    /// Reads what `item` reads as often as there are commas between, which may be never.
    pub fn list(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let mut goes_on = !self.is_at_end();
        while goes_on {
            item(self)?;
            goes_on = self.eat(",");
        }
        Ok(())
    }

    /// The number after a comma, unless it is left out.
    pub(super) fn further_number(&mut self) -> Result<Option<i64>> {
        if self.eat(",") && !matches!(self.peek(), None | Some(b',')) { self.number().map(Some) } else { Ok(None) }
    }
}
