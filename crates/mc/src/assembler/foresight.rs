//! What the pass before found out, and which of it this pass relied on.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Value;
use crate::object::{Declaration, ObjectFragment, Spot};
use crate::{Binding, Symbol};

#[derive(Default)]
pub struct Foresight {
    known: Findings,
    /// The first value that this pass gave to each variable.
    variables: FxHashMap<Symbol, Value>,
    questions: Vec<Question>,
}

#[derive(Clone, Copy)]
enum Question {
    Distance { from: Symbol, to: Symbol },
    IsNear { from: Symbol, to: Symbol },
    IsExported(Symbol),
    Variable(Symbol),
}

#[derive(Default)]
struct Findings {
    spots: FxHashMap<Symbol, Spot>,
    /// The symbols that the linker may bind to another definition, and those that it may even within a program.
    exported: FxHashSet<Symbol>,
    weak: FxHashSet<Symbol>,
    variables: FxHashMap<Symbol, Value>,
}

impl Findings {
    fn of(fragment: &ObjectFragment, variables: FxHashMap<Symbol, Value>) -> Findings {
        let mut findings = Findings { spots: fragment.spots().collect(), variables, ..Findings::default() };
        for &(symbol, declaration) in &fragment.declarations {
            if let Declaration::Binding(binding @ (Binding::Global | Binding::Weak)) = declaration {
                findings.exported.insert(symbol);
                findings.weak.extend((binding == Binding::Weak).then_some(symbol));
            }
        }
        findings
    }

    /// A label, or a name that is set to a distance from one.
    fn locate(&self, symbol: Symbol) -> Option<(&Spot, i64)> {
        let value = self.variables.get(&symbol).copied().unwrap_or(symbol.into());
        let spot = self.spots.get(&value.as_address()?)?;
        Some((spot, i64::from(spot.offset).wrapping_add(value.addend)))
    }

    fn distance(&self, from: Symbol, to: Symbol) -> Option<i64> {
        let (from, to) = (self.locate(from)?, self.locate(to).filter(|_| !self.weak.contains(&to))?);
        (from.0.piece == to.0.piece).then(|| to.1.wrapping_sub(from.1))
    }

    fn is_near(&self, from: Symbol, to: Symbol) -> bool {
        self.distance(from, to).is_some() && !self.exported.contains(&to)
    }

    fn agrees(&self, other: &Findings, question: Question) -> bool {
        match question {
            Question::Distance { from, to } => self.distance(from, to) == other.distance(from, to),
            Question::IsNear { from, to } => self.is_near(from, to) == other.is_near(from, to),
            Question::IsExported(symbol) => self.exported.contains(&symbol) == other.exported.contains(&symbol),
            Question::Variable(symbol) => self.variables.get(&symbol) == other.variables.get(&symbol),
        }
    }
}

impl Foresight {
    /// Known if both are in one piece.
    pub fn distance(&mut self, from: Symbol, to: Symbol) -> Option<i64> {
        if from == to {
            return Some(0);
        }
        self.questions.push(Question::Distance { from, to });
        self.known.distance(from, to)
    }

    /// Whether a branch between the two needs no linker.
    pub fn is_near(&mut self, from: Symbol, to: Symbol) -> bool {
        self.questions.push(Question::IsNear { from, to });
        self.known.is_near(from, to)
    }

    pub fn is_exported(&mut self, symbol: Symbol) -> bool {
        self.questions.push(Question::IsExported(symbol));
        self.known.exported.contains(&symbol)
    }

    /// The value of a variable that is set only further on.
    pub fn variable(&mut self, symbol: Symbol) -> Option<Value> {
        self.questions.push(Question::Variable(symbol));
        self.known.variables.get(&symbol).copied()
    }

    pub fn note_variable(&mut self, symbol: Symbol, value: Value) {
        self.variables.entry(symbol).or_insert(value);
    }

    /// Learns from a finished pass. Returns whether all the answers that it was given were right.
    pub fn review(&mut self, fragment: &ObjectFragment) -> bool {
        if self.questions.is_empty() {
            return true;
        }
        let found = Findings::of(fragment, std::mem::take(&mut self.variables));
        let were_right = self.questions.drain(..).all(|question| self.known.agrees(&found, question));
        self.known = found;
        were_right
    }
}
