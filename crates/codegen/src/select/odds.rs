//! Guesses from its condition how likely a branch is to go each way.

use lowr_ir::{IntPredicate, Opcode, Value, View};

/// That two pointers are equal, or that a number is zero or negative.
const SPECIAL_CASE: f32 = 0.375;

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
