//! How likely a branch is to go each way: as the input says, or else guessed from its condition.

use lowr_ir::metadata::Node;
use lowr_ir::{Decoder, Function, IntPredicate, Module, Opcode, Result, Span, Value, View};
use rustc_hash::FxHashMap;

/// That two pointers are equal, or that a number is zero or negative.
const SPECIAL_CASE: f32 = 0.375;

/// The `branch_weights` of one function's terminators.
#[derive(Default)]
pub(crate) struct Weights {
    /// By origin.
    branches: FxHashMap<u32, Span>,
    weights: Vec<f32>,
    tuple: Node,
    member: Node,
    /// Lends the member's constants a function to be looked at in.
    holder: Function,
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
                std::mem::swap(&mut self.holder.constants, &mut self.member.constants);
                let weight = self.member.as_value().and_then(|value| View::new(module, &self.holder).unsigned(value));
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

/// The chance that `condition` is true.
pub(super) fn guess(view: View, condition: Value) -> f32 {
    let Some(comparison) = view.defined_by(condition, Opcode::ICmp) else { return 0.5 };
    let (left, right) = (view.operands(comparison)[0], view.operands(comparison)[1]);
    let tests_one_bit = view
        .defined_by(left, Opcode::And)
        .is_some_and(|and| view.int(view.operands(and)[1]).is_some_and(|mask| mask.count_ones() == 1));
    let is_special = view.type_of(left).is_ptr() || (matches!(view.int(right), Some(0 | -1)) && !tests_one_bit);
    match (comparison.int_predicate(), view.int(right)) {
        (IntPredicate::Eq, _) if is_special => SPECIAL_CASE,
        (IntPredicate::Ne, _) if is_special => 1.0 - SPECIAL_CASE,
        (IntPredicate::Slt, Some(0 | 1)) => SPECIAL_CASE,
        (IntPredicate::Sgt, Some(0 | -1)) => 1.0 - SPECIAL_CASE,
        _ => 0.5,
    }
}
