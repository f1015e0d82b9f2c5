//! Turns an error into something that a person can act on: a line and a caret, or a function and an instruction.

use std::fmt;

use lowr_ir::{Error, Source, print};

use crate::culprit::Body;

/// How many bytes of a long line are shown on each side of the caret.
const CONTEXT_BYTES: usize = 160;

/// Why a module was refused. It displays as all that follows the file's name and a colon in a compiler's message.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diagnostic {
    /// What is wrong, in one line.
    pub message: String,
    /// Known for textual input.
    pub location: Option<Location>,
    /// The function or variable at fault, such as `@main`.
    pub global: Option<String>,
    /// The instruction at fault, as text.
    pub instruction: Option<String>,
    /// Where that came from, such as `main.c:12:5`, if the module has debug info.
    pub source: Option<String>,
    /// Further lines, on other instructions that have a part in it.
    pub notes: Vec<String>,
}

/// A place in textual input.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Location {
    /// From 1.
    pub line: usize,
    /// In bytes, from 1.
    pub column: usize,
    /// The line up to the place; only its end if it is long.
    pub before: String,
    /// The line from the place on; only its start if it is long.
    pub after: String,
}

impl Diagnostic {
    pub(crate) fn new(message: &str) -> Box<Diagnostic> {
        let (location, global, instruction, source, notes) = Default::default();
        Box::new(Diagnostic { message: message.into(), location, global, instruction, source, notes })
    }

    pub(crate) fn explain(error: &Error, input: &[u8], source: Option<&dyn Source>) -> Box<Diagnostic> {
        let (mut diagnostic, mut position) = (Diagnostic::new(error.message()), error.position());
        if let Some((source, global)) = source.zip(error.global()) {
            diagnostic.global = Some(print::global(source.module(), global));
            let mut body = Body::decode(source, global);
            if let Some((body, origin)) = body.as_mut().zip(error.origin()) {
                (diagnostic.instruction, diagnostic.source) = (body.instruction(origin), body.source_place(origin));
                position = position.or(body.function.notes.positions.get(origin as usize).copied());
            }
            for (origin, note) in error.notes() {
                let subject = body
                    .as_mut()
                    .zip(*origin)
                    .and_then(|(body, it)| body.variable(it).or_else(|| body.instruction(it)));
                diagnostic.notes.push(subject.map_or_else(|| note.clone(), |subject| format!("{note}: {subject}")));
            }
            position = position.or(source.module()[global].position);
        }
        diagnostic.location = position.map(|position| Location::of(input, position as usize));
        diagnostic
    }
}

impl Location {
    fn of(input: &[u8], position: usize) -> Location {
        let (before, after) = input.split_at(position.min(input.len()));
        let line = memchr::memchr_iter(b'\n', before).count() + 1;
        let before = &before[memchr::memrchr(b'\n', before).map_or(0, |end| end + 1)..];
        let before = before.strip_prefix("\u{feff}".as_bytes()).unwrap_or(before);
        let after = &after[..memchr::memchr2(b'\n', b'\r', after).unwrap_or(after.len())];
        Location {
            line,
            column: before.len() + 1,
            before: printable(&before[before.len().saturating_sub(CONTEXT_BYTES)..]),
            after: printable(&after[..after.len().min(CONTEXT_BYTES)]),
        }
    }
}

/// Keeps the bytes of a damaged file from steering the terminal.
fn printable(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace(|c: char| c.is_control() && c != '\t', "\u{fffd}")
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let message = printable(self.message.as_bytes());
        if let Some(Location { line, column, before, after }) = &self.location {
            let indent = before.replace(|c| c != '\t', " ");
            write!(f, "{line}:{column}: error: {message}\n{before}{after}\n{indent}^")?;
            self.global.iter().try_for_each(|global| write!(f, "\nnote: in {global}"))?;
        } else {
            match &self.global {
                Some(global) => write!(f, "error: in {global}: {message}")?,
                None => write!(f, "error: {message}")?,
            }
            self.instruction.iter().try_for_each(|instruction| write!(f, "\n  {instruction}"))?;
        }
        let source = self.source.iter().map(|place| format!("from {place}"));
        source
            .chain(self.notes.iter().cloned())
            .try_for_each(|note| write!(f, "\nnote: {}", printable(note.as_bytes())))
    }
}

impl std::error::Error for Diagnostic {}
