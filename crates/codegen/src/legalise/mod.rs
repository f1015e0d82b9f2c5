//! Rewrites a function so that it has only the types and operations that a target handles.
//!
//! Most functions need nothing, which one scan finds out. The others are rewritten in one pass. Each rule says what
//! an operation means in terms of simpler ones, on any types at all, and those go through the same rules as they are
//! built. A value of a type that the target does not hold never becomes an instruction: it is only a name for its
//! parts (see [`forms`]).
//!
//! What no rule covers is left in place, on held types, for the selector to report.
//!
//! The rules aim to be right and few. An operation that a target lacks on a vector ends up one lane at a time.

mod addresses;
mod arithmetic;
mod atomics;
mod bitcasts;
mod bits;
mod build;
mod calls;
mod capabilities;
mod casts;
mod constants;
mod control;
mod conversions;
mod floats;
mod forms;
mod integers;
mod intrinsics;
mod lanes;
mod masked;
mod masks;
mod maths;
mod memory;
mod packed;
mod rewriter;
mod scan;
mod sequences;
mod shuffles;
mod transfers;
mod unaided;
mod vectors;
mod words;

use lowr_ir::{Editor, Function, Module, Result, View};

pub use self::capabilities::{Capabilities, Operation};
use self::forms::{Aggregates, Forms, Parts};
use self::rewriter::Rewriter;

/// One worker's buffers.
#[derive(Default)]
pub struct Legaliser {
    editor: Editor,
    aggregates: Aggregates,
    parts: Parts,
}

impl Legaliser {
    /// Says whether it changed the function, which must have passed the verifier.
    ///
    /// Afterwards the types of the arguments, of what `ret` returns and of each call site are those that travel,
    /// which may differ from what the module declares.
    pub fn run(&mut self, module: &Module, function: &mut Function, target: &impl Capabilities) -> Result<bool> {
        self.aggregates.clear();
        let forms = Forms { module, target, aggregates: &self.aggregates };
        let findings = scan::scan(forms, View::new(module, function));
        if findings.has_expressions {
            self.editor.expand_constants(module, function, constants::needs_instructions)?;
        } else if findings.is_legal {
            return Ok(false);
        }
        let forms = Forms { module, target: target as &dyn Capabilities, aggregates: &self.aggregates };
        Rewriter::new(forms, self.editor.start(function), &mut self.parts).run()?;
        Ok(true)
    }
}
