//! The integrated assembler, for the syntax of GNU `as` and `llvm-mc`. A target adds its instructions as a [`Syntax`].
//!
//! Assembly goes straight into the stream, among the compiled code. What is not known yet, such as the distance to a
//! later label, is taken from the pass before: the whole fragment is written again until each such answer was right.
//! So every expression is a number or a relocation when it is read, and an error counts only in the last pass.

mod control;
mod cursor;
mod data;
mod definitions;
mod expression;
mod foresight;
mod frames;
mod macros;
mod sections;
mod source;
mod statement;
mod symbols;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::cursor::Cursor;
pub use self::definitions::Definitions;
pub use self::expression::{Operator, Value};
use self::foresight::Foresight;
pub use self::statement::Statement;
use crate::{Error, Label, ObjectStream, Result, Symbol};

const MAX_PASSES: u32 = 16;
/// For one fragment: the text that macros and repetitions make, and the bytes that fills and alignments do.
const MAX_EXPANSION: u64 = 1 << 24;
const MAX_FILLING: u64 = 1 << 28;
/// No further pass starts once all so far have expanded this much, so that the limits do not multiply.
const MAX_TOTAL_EXPANSION: u64 = 3 * MAX_EXPANSION;

/// Returns an error with a formatted message.
#[macro_export]
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::Error(format!($($message)*))) };
}

/// What a target adds to the assembler.
pub trait Syntax: Sync {
    fn conventions(&self) -> &Conventions;

    /// Parses and encodes one instruction. Whatever it leaves of the statement is an error.
    fn instruction(&self, statement: &mut Statement) -> Result<()>;

    /// Carries out a directive of the target's own, whose name has been read. False if there is none of that name.
    fn directive(&self, _name: &str, _statement: &mut Statement) -> Result<bool> {
        Ok(false)
    }

    /// The relocation for `size` bytes of data that hold a symbol with a modifier.
    fn data_relocation(&self, _modifier: u8, _size: u8) -> Option<u32> {
        None
    }

    /// The text as other assemblers need it, such that they are in the first dialect again afterwards.
    fn passed_on(&self, text: &[u8], _dialect: u8) -> Vec<u8> {
        text.into()
    }

    /// Reads the name of a register, for a `.cfi` directive.
    fn dwarf_register(&self, _cursor: &mut Cursor) -> Option<u8> {
        None
    }
}

/// The small ways in which targets' assembly differs.
pub struct Conventions {
    /// Starts a comment that runs to the end of the line. So does `//`, and `#` where a statement would start.
    pub comment: &'static str,
    /// Ends a statement, as a new line does.
    pub separator: u8,
    /// Whether `name = value` sets a symbol, and is not an instruction.
    pub has_assignments: bool,
    /// The size of `.word`.
    pub word_size: u8,
    /// Whether `.align` takes a number of bytes, and not its logarithm.
    pub aligns_by_bytes: bool,
    /// What may follow a symbol and an `@`, in lower case, each with whether it is for thread-local symbols.
    pub modifiers: &'static [(&'static str, bool)],
}

/// What was wrong, and the tag of the text that it was in.
pub struct Failure {
    pub error: Error,
    pub tag: u32,
}

/// Assembles all the text of one fragment.
pub struct Assembler {
    syntax: &'static dyn Syntax,
    inherited: Arc<Definitions>,
    /// Keeps the names of unnamed labels apart from other fragments'.
    fragment: u32,
    pass_count: u32,
    total_expansion: u64,
    foresight: Foresight,
    pass: Pass,
}

/// What each pass starts without.
#[derive(Default)]
struct Pass {
    definitions: Definitions,
    sections: sections::Sections,
    /// The names that stand for labels of the compiled code.
    bound: FxHashMap<Box<[u8]>, Label>,
    /// The labels that branches know named symbols by.
    labels: FxHashMap<Symbol, Label>,
    /// Whether the text asked if some name is defined.
    asks_for_labels: bool,
    locals: FxHashSet<Symbol>,
    /// How often each numeric label has been defined.
    instances: FxHashMap<u64, u32>,
    /// The numeric labels that some text refers forward to, with that text's tag.
    awaited: BTreeMap<u64, u32>,
    /// The frame offsets that `.cfi_remember_state` put by.
    remembered: Vec<u32>,
    statement_count: u32,
    /// How many places the current statement has marked.
    mark_count: u32,
    macro_count: u32,
    expansion: u64,
    filling: u64,
    /// The target's code for the dialect.
    dialect: u8,
    tag: u32,
    failure: Option<Failure>,
    /// Whether a limit was passed, after which nothing more is tried.
    is_exhausted: bool,
}

impl Assembler {
    pub fn new(syntax: &'static dyn Syntax, inherited: Arc<Definitions>, fragment: u32) -> Assembler {
        let (foresight, pass) = Default::default();
        Assembler { syntax, inherited, fragment, pass_count: 0, total_expansion: 0, foresight, pass }
    }

    /// Lets the text of this pass refer to a label of the compiled code.
    pub fn bind(&mut self, name: &[u8], label: Label) {
        self.pass.bound.insert(name.into(), label);
    }

    /// Assembles text at the end of the stream's open piece, which is open again afterwards. `must_return` says that
    /// code follows, so the text itself has to come back to that section. Errors wait for [`Assembler::finish`].
    pub fn assemble(&mut self, stream: &mut ObjectStream, text: &[u8], dialect: u8, must_return: bool, tag: u32) {
        (self.pass.dialect, self.pass.tag) = (dialect, tag);
        self.run(stream, text, 0);
        if !self.pass.sections.return_home(stream) && must_return {
            self.fail(Error("the assembly does not end in the section that it began in".into()), b"");
        }
    }

    /// Ends a pass, once the whole fragment is in the stream. Returns false, with the stream emptied, if the
    /// fragment has to be written again.
    pub fn finish(&mut self, stream: &mut ObjectStream) -> std::result::Result<bool, Failure> {
        self.pass.definitions.declare(stream);
        if let Err(error) = self.pass.sections.close(stream) {
            self.fail(error, b"");
        }
        if let Some((number, tag)) = self.pass.awaited.pop_first() {
            self.pass.tag = tag;
            self.fail(Error(format!("the assembly refers to {number}f, but no such label follows")), b"");
        }
        self.pass_count += 1;
        self.total_expansion += self.pass.expansion;
        if self.foresight.review(stream.fragment()) || self.pass.is_exhausted {
            return self.pass.failure.take().map_or(Ok(true), Err);
        }
        if self.pass_count == MAX_PASSES || self.total_expansion > MAX_TOTAL_EXPANSION {
            let passes = self.pass_count;
            let error = Error(format!("the assembly's symbols still change their values after {passes} passes"));
            return Err(self.pass.failure.take().unwrap_or(Failure { error, tag: self.pass.tag }));
        }
        self.pass = Pass::default();
        stream.start_again();
        Ok(false)
    }

    /// Whether it matters that each fragment inherits from those before it.
    pub fn needs_order(&self) -> bool {
        self.pass.definitions.affect_later_text() || self.pass.asks_for_labels
    }

    /// What the next fragment inherits.
    pub fn into_definitions(mut self) -> Arc<Definitions> {
        Arc::make_mut(&mut self.inherited).absorb(self.pass.definitions);
        self.inherited
    }

    /// Keeps the first error of a pass.
    fn fail(&mut self, Error(message): Error, line: &[u8]) {
        const MAX_QUOTED: usize = 200;
        if self.pass.failure.is_none() {
            let line = line.trim_ascii();
            let line = String::from_utf8_lossy(&line[..line.len().min(MAX_QUOTED)]).replace('\t', " ");
            let error = Error(if line.is_empty() { message } else { format!("in the assembly `{line}`: {message}") });
            self.pass.failure = Some(Failure { error, tag: self.pass.tag });
        }
    }
}

impl Pass {
    fn charge_expansion(&mut self, bytes: usize) -> Result<()> {
        self.expansion += bytes as u64 + 1;
        self.check_limit(self.expansion, MAX_EXPANSION, "macros and repetitions expand to")
    }

    fn charge_filling(&mut self, bytes: u64) -> Result<()> {
        self.filling = self.filling.saturating_add(bytes);
        self.check_limit(self.filling, MAX_FILLING, "fills and alignments come to")
    }

    fn check_limit(&mut self, spent: u64, limit: u64, what: &str) -> Result<()> {
        if spent > limit {
            (self.is_exhausted, self.failure) = (true, None);
            refuse!("{what} more than the limit of {limit} bytes");
        }
        Ok(())
    }
}
