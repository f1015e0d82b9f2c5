//! Runs through a text's statements, as its conditions, repetitions and macros direct.

use super::macros::{self, Macro};
use super::{Assembler, Cursor, MAX_EXPANSION, Statement, source};
use crate::{Error, ObjectStream, Result, refuse};

/// Of macros and repetitions within each other.
const MAX_DEPTH: u32 = 100;

/// One text that is being run through.
struct Run<'t> {
    rest: &'t [u8],
    conditions: Vec<Condition>,
    depth: u32,
    /// Whether `.exitm` or `.end` has been met.
    has_left: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Condition {
    Holds,
    /// A later arm may still be taken.
    Fails,
    Settled,
}

impl Assembler {
    /// Returns whether the text asked to leave the macro that it is in.
    pub(super) fn run(&mut self, stream: &mut ObjectStream, text: &[u8], depth: u32) -> bool {
        let text = source::statements(text, self.syntax.conventions());
        let mut run = Run { rest: &text, conditions: Vec::new(), depth, has_left: false };
        while !run.has_left
            && !self.pass.is_exhausted
            && let Some(line) = source::next_line(&mut run.rest)
        {
            (self.pass.statement_count, self.pass.mark_count) = (self.pass.statement_count + 1, 0);
            if let Err(error) = (Statement { cursor: Cursor::new(line), stream, assembler: self }).step(&mut run) {
                self.fail(error, line);
            }
        }
        if !run.has_left && !run.conditions.is_empty() {
            self.fail(Error("the assembly has an .if without an .endif".into()), b"");
        }
        run.has_left
    }
}

impl Run<'_> {
    /// Takes the lines up to the directive that closes the block, past any blocks within.
    fn body(&mut self, openers: &[&str], closers: &[&str]) -> Result<Vec<u8>> {
        let (mut body, mut nesting) = (Vec::new(), 0);
        while let Some(line) = source::next_line(&mut self.rest) {
            let mut cursor = Cursor::new(line);
            while cursor.label().is_some() {}
            let labels = line.trim_ascii().len() - cursor.rest().len();
            nesting += i32::from(openers.iter().any(|word| cursor.eat(word)));
            nesting -= i32::from(closers.iter().any(|word| cursor.eat(word)));
            if nesting < 0 {
                body.extend(&line.trim_ascii()[..labels]);
                return Ok(body);
            }
            body.extend(line.iter().chain(b"\n"));
        }
        refuse!("no {} follows", closers[0])
    }
}

impl Statement<'_> {
    fn step(&mut self, run: &mut Run) -> Result<()> {
        let is_live = run.conditions.last().is_none_or(|&last| last == Condition::Holds);
        while let Some(name) = self.label() {
            if is_live {
                self.define_label(&name)?;
            }
        }
        let start = self.cursor;
        let word = self.word().unwrap_or_default();
        let directive =
            if word.starts_with(b".") { String::from_utf8_lossy(word).to_ascii_lowercase() } else { String::new() };
        if self.condition(&directive, is_live, &mut run.conditions)? || !is_live || start.is_at_end() {
            return Ok(());
        }
        if let Some(definition) = self.assembler.find_macro(word) {
            let text = definition.expand(self.take_rest(), &mut self.assembler.pass)?;
            return self.run_within(&text, run).map(drop);
        }
        match &*directive {
            ".macro" => self.define_macro(run),
            ".purgem" => self.purge_macro(),
            ".rept" | ".rep" | ".irp" | ".irpc" => self.repetition(&directive, run),
            ".exitm" | ".end" => {
                run.has_left = true;
                Ok(())
            }
            ".endm" | ".endmacro" | ".endr" => refuse!("this closes nothing"),
            _ => {
                self.cursor = start;
                self.execute()
            }
        }
    }

    fn run_within(&mut self, text: &[u8], outer: &Run) -> Result<bool> {
        if outer.depth == MAX_DEPTH {
            self.assembler.pass.is_exhausted = true;
            refuse!("macros and repetitions nest deeper than the limit of {MAX_DEPTH}");
        }
        Ok(self.assembler.run(self.stream, text, outer.depth + 1))
    }

    fn define_macro(&mut self, run: &mut Run) -> Result<()> {
        let body = run.body(&[".macro"], &[".endm", ".endmacro"])?;
        let name = self.name()?;
        if self.assembler.find_macro(&name).is_some() {
            refuse!("the macro '{}' is defined twice", name.escape_ascii());
        }
        self.eat(",");
        let definition = Macro::new(self.take_rest(), body)?;
        self.assembler.set_macro(&name, Some(definition.into()));
        Ok(())
    }

    fn purge_macro(&mut self) -> Result<()> {
        let name = self.name()?;
        if self.assembler.find_macro(&name).is_none() {
            refuse!("there is no macro '{}'", name.escape_ascii());
        }
        self.assembler.set_macro(&name, None);
        self.expect_end()
    }

    fn repetition(&mut self, directive: &str, run: &mut Run) -> Result<()> {
        let body = run.body(&[".rept", ".rep", ".irp", ".irpc"], &[".endr"])?;
        let (count, parameter, values) = if directive.starts_with(".irp") {
            let parameter = self.name()?;
            self.eat(",");
            let mut values = Vec::from_iter(macros::arguments(self.take_rest()).map(macros::unquoted));
            if directive == ".irpc" {
                values = values.iter().flat_map(|value| value.chunks(1)).collect();
            }
            (values.len().max(1), Some(parameter), values)
        } else {
            (self.number()?.max(0) as usize, None, Vec::new())
        };
        self.expect_end()?;
        let may_leave = [&b".exitm"[..], b".end\n"].iter().any(|word| memchr::memmem::find(&body, word).is_some());
        if count as u64 > MAX_EXPANSION && !may_leave {
            return self.assembler.pass.charge_expansion(count);
        }
        for index in 0..count {
            let value = values.get(index).copied().unwrap_or_default();
            let value_of = |name: &[u8]| (parameter.as_deref() == Some(name)).then_some(value);
            let text = macros::substitute(&body, value_of, &mut self.assembler.pass)?;
            run.has_left = self.run_within(&text, run)?;
            if run.has_left || self.assembler.pass.is_exhausted {
                break;
            }
        }
        Ok(())
    }

    /// Returns whether the directive is one of the `.if` family.
    fn condition(&mut self, directive: &str, is_live: bool, conditions: &mut Vec<Condition>) -> Result<bool> {
        let test = match (directive, directive.strip_prefix(".if")) {
            (_, Some(test)) => Some(test).filter(|_| is_live),
            (".else" | ".elseif" | ".endif", _) => match conditions.pop() {
                None => refuse!("no .if comes before this"),
                Some(_) if directive == ".endif" => return Ok(true),
                Some(Condition::Fails) if directive == ".else" => Some("b"),
                Some(Condition::Fails) => Some(""),
                Some(_) => None,
            },
            _ => return Ok(false),
        };
        let outcome = test.map(|test| self.test(test).and_then(|holds| self.expect_end().map(|()| holds)));
        conditions.push(match outcome {
            Some(Ok(true)) => Condition::Holds,
            Some(Ok(false)) => Condition::Fails,
            _ => Condition::Settled,
        });
        outcome.transpose().map(|_| true)
    }

    /// `test` is what follows `.if` in the directive's name.
    fn test(&mut self, test: &str) -> Result<bool> {
        Ok(match test {
            "" | "ne" => self.number()? != 0,
            "eq" => self.number()? == 0,
            "lt" => self.number()? < 0,
            "le" => self.number()? <= 0,
            "gt" => self.number()? > 0,
            "ge" => self.number()? >= 0,
            "b" | "nb" => self.take_rest().is_empty() == (test == "b"),
            "def" | "ndef" | "notdef" => {
                self.assembler.pass.asks_for_labels = true;
                self.name().map(|name| self.is_defined(&name))? == (test == "def")
            }
            "c" | "nc" => {
                let first = self.take_while(|byte| byte != b',').trim_ascii();
                self.expect(",")?;
                (first == self.take_rest()) == (test == "c")
            }
            "eqs" | "nes" => {
                let first = self.string()?;
                self.expect(",")?;
                (first == self.string()?) == (test == "eqs")
            }
            _ => refuse!("the directive '.if{test}' is not supported"),
        })
    }
}
