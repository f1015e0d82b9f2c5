//! The macros, variables and labels that outlast the text that defines them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::macros::Macro;
use super::{Assembler, Value};
use crate::object::Declaration;
use crate::{Directives, ObjectStream, Result, Symbol, refuse};

type Name = Box<[u8]>;

#[derive(Clone, Default)]
pub struct Definitions {
    /// `None` hides an inherited one.
    macros: BTreeMap<Name, Option<Arc<Macro>>>,
    variables: BTreeMap<Name, Variable>,
    pub(super) labels: BTreeSet<Name>,
}

/// A [`Value`] whose symbols go by their names, which mean the same in every fragment.
#[derive(Clone)]
struct Variable {
    symbols: [Option<Name>; 2],
    modifier: Option<u8>,
    addend: i64,
}

impl Variable {
    fn value(&self, stream: &mut ObjectStream) -> Value {
        let [symbol, minus] = self.symbols.each_ref().map(|name| name.as_ref().map(|name| stream.named(name)));
        Value { symbol, minus, modifier: self.modifier, addend: self.addend }
    }
}

impl Definitions {
    /// Labels do not, unless that text asks whether they are defined.
    pub(super) fn affect_later_text(&self) -> bool {
        !self.macros.is_empty() || !self.variables.is_empty()
    }

    pub(super) fn absorb(&mut self, later: Definitions) {
        self.macros.extend(later.macros);
        self.variables.extend(later.variables);
        self.labels.extend(later.labels);
    }

    /// Makes a symbol of each variable, with its last value.
    pub(super) fn declare(&self, stream: &mut ObjectStream) {
        for (name, variable) in &self.variables {
            if let Value { symbol: base, minus: None, modifier: None, addend } = variable.value(stream) {
                let symbol = stream.named(name);
                stream.declare(symbol, Declaration::Value { base, offset: addend });
            }
        }
    }
}

impl Assembler {
    pub(super) fn find_macro(&self, name: &[u8]) -> Option<Arc<Macro>> {
        self.pass.definitions.macros.get(name).or_else(|| self.inherited.macros.get(name))?.clone()
    }

    pub(super) fn set_macro(&mut self, name: &[u8], definition: Option<Arc<Macro>>) {
        if definition.is_some() || self.inherited.macros.contains_key(name) {
            self.pass.definitions.macros.insert(name.into(), definition);
        } else {
            self.pass.definitions.macros.remove(name);
        }
    }

    pub(super) fn variable(&self, name: &[u8], stream: &mut ObjectStream) -> Option<Value> {
        let variable = self.pass.definitions.variables.get(name).or_else(|| self.inherited.variables.get(name))?;
        Some(variable.value(stream))
    }

    pub(super) fn set_variable(&mut self, name: &[u8], value: Value, stream: &mut ObjectStream) -> Result<()> {
        let name_of = |symbol| match symbol {
            None => Ok(None),
            Some(Symbol::Named(index)) => Ok(Some(stream.name(index).into())),
            Some(_) => refuse!("a symbol cannot be set to a label of the compiled code"),
        };
        let symbols = [name_of(value.symbol)?, name_of(value.minus)?];
        let variable = Variable { symbols, modifier: value.modifier, addend: value.addend };
        self.pass.definitions.variables.insert(name.into(), variable);
        self.foresight.note_variable(stream.named(name), value);
        Ok(())
    }
}
