//! How likely the input says that its branches are.

use lowr_ir::metadata::Node;
use lowr_ir::{Decoder, Function, Module, Result, Span};
use rustc_hash::FxHashMap;

/// The `branch_weights` of one function's terminators.
#[derive(Default)]
pub(crate) struct Weights {
    /// By origin.
    branches: FxHashMap<u32, Span>,
    weights: Vec<f32>,
    tuple: Node,
    member: Node,
}

impl Weights {
    pub fn clear(&mut self) {
        self.branches.clear();
        self.weights.clear();
    }

    pub fn read(&mut self, module: &Module, function: &Function, decoder: &mut dyn Decoder) -> Result<()> {
        for (origin, attachment) in &function.notes.attachments {
            if **module.words.get(attachment.kind) != *b"prof" {
                continue;
            }
            decoder.node(attachment.node, &mut self.tuple)?;
            let start = self.weights.len();
            for (index, &member) in self.tuple.as_tuple().unwrap_or_default().iter().flatten().enumerate() {
                decoder.node(member, &mut self.member)?;
                if index == 0 && self.member.as_string() != Some(b"branch_weights") {
                    break;
                }
                let weight = self.member.inspect_value(module, |view, value| view.unsigned(value));
                self.weights.extend(weight.map(|weight| (weight as f32).max(0.5)));
            }
            self.branches.insert(*origin, Span::since(start, &self.weights));
        }
        Ok(())
    }

    /// One for each of a terminator's `count` successors, if the input has them.
    pub fn of(&self, origin: u32, count: usize) -> Option<&[f32]> {
        Some(self.branches.get(&origin)?.of(&self.weights)).filter(|weights| weights.len() == count)
    }

    /// For a branch that a pass makes.
    pub fn state(&mut self, origin: u32, weights: [f32; 2]) {
        self.branches.insert(origin, Span::extend(&mut self.weights, weights));
    }
}
