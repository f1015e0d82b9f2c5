//! Finds out, as cheaply as possible, whether a function needs any rewriting.

use lowr_ir::{ConstantKind, Instruction, Value, View};

use super::constants::needs_instructions;
use super::forms::Forms;
use super::{Capabilities, Operation};

/// How many parts of one constant the scan looks at. It leaves a larger one to the pass that remembers its work.
const CONSTANT_BUDGET: u32 = 64;

pub struct Findings {
    pub is_legal: bool,
    /// Whether some constant may need instructions.
    pub has_expressions: bool,
}

/// An instruction's operands need no look of their own unless they are constants: their definitions get one.
pub fn scan<C: Capabilities>(forms: Forms<C>, view: View) -> Findings {
    let mut findings = Findings { is_legal: forms.holds(view.signature().result), has_expressions: false };
    for &constant in view.function.operands.iter().filter(|operand| operand.is_unusual_constant()) {
        findings.is_legal &= forms.holds(view.type_of(constant));
        findings.has_expressions |= !is_plain(view, constant, &mut { CONSTANT_BUDGET });
    }
    let is_legal = |instruction: &Instruction| {
        forms.holds(instruction.ty) && forms.target.supports(view, Operation::of(view, instruction))
    };
    findings.is_legal = findings.is_legal && view.function.instructions.iter().all(is_legal);
    findings
}

fn is_plain(view: View, value: Value, budget: &mut u32) -> bool {
    let Some((constant, pool)) = view.constant(value) else { return true };
    let parts = match &constant.kind {
        ConstantKind::Expression { operands, .. } | ConstantKind::Aggregate(operands) => operands.of(&pool.operands),
        ConstantKind::Splat(scalar) => std::slice::from_ref(scalar),
        _ => return true,
    };
    let Some(rest) = budget.checked_sub(parts.len() as u32) else { return false };
    *budget = rest;
    !needs_instructions(view, value) && parts.iter().all(|&part| is_plain(view, part, budget))
}
