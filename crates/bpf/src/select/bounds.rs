//! Finds the values whose registers have nothing in their upper bits.
//!
//! An extension that is left out is more than an instruction saved, as the verifier forgets a lower bound at each
//! mask. So this draws only such conclusions as the verifier can draw too, and none from the IR's promises.

use lowr_ir::{Instruction, Intrinsic, Opcode, Value};

use super::extension::{self, Extension};
use super::{Selector, integer};

/// Phis rarely need more rounds than three to settle.
const MAX_ROUNDS: usize = 8;
const WHOLE: u32 = 64;

/// Whether the register of `value` holds it zero-extended.
pub fn is_clean(s: &mut Selector, value: Value) -> bool {
    if s.state.widths.is_empty() {
        // Start by hoping for the best. If that does not settle, one round from the worst is safe too.
        for (guess, rounds) in [(0, MAX_ROUNDS), (WHOLE as u8, 1)] {
            s.state.widths = vec![guess; s.view.function.instructions.len()];
            if (0..rounds).any(|_| !reconsider(s)) {
                break;
            }
        }
    }
    width(s, value) <= bits(s, value)
}

/// Returns whether anything changed.
fn reconsider(s: &mut Selector) -> bool {
    s.view.function.instructions.iter().enumerate().fold(false, |changed, (index, instruction)| {
        let width = width_after(s, instruction) as u8;
        (std::mem::replace(&mut s.state.widths[index], width) != width) | changed
    })
}

fn bits(s: &Selector, value: Value) -> u32 {
    Some(s.view.type_of(value)).filter(|ty| ty.is_int()).map_or(WHOLE, |ty| ty.bits())
}

/// How many of the low bits of its register may be set.
fn width(s: &Selector, value: Value) -> u32 {
    width_as(s, value, Extension::Any)
}

fn width_as(s: &Selector, value: Value, constants: Extension) -> u32 {
    match value.as_local() {
        Some(id) => s.state.widths[id.index()].into(),
        None if s.view.is_undefined(value) => 0,
        None => extension::constant(s, value, constants).map_or(WHOLE, |number| WHOLE - number.leading_zeros()),
    }
}

/// This has to agree with what selection makes of each instruction.
fn width_after(s: &Selector, instruction: &Instruction) -> u32 {
    let (operands, own) = (s.view.operands(instruction), instruction.ty.bits());
    if !instruction.ty.is_int() || own == 1 {
        return if instruction.ty.is_int() { 1 } else { WHOLE };
    }
    let (at, count) =
        (|index| width(s, operands[index]), || s.view.unsigned(operands[1]).filter(|&it| it < own.into()));
    let term = |index| width_as(s, operands[index], Extension::Sign).max(at(index));
    let extended = || at(0).min(bits(s, operands[0]));
    let most = match instruction.opcode {
        Opcode::Load | Opcode::AtomicRmw => own,
        Opcode::Call if s.view.intrinsic(operands[0]) == Some(Intrinsic::Bswap) => own,
        Opcode::ZExt => extended(),
        Opcode::Trunc | Opcode::Freeze => at(0),
        Opcode::LShr => extended().saturating_sub(count().unwrap_or(0) as u32),
        // The verifier knows nothing of a quotient.
        Opcode::UDiv | Opcode::URem => own,
        Opcode::Shl => count().map_or(WHOLE, |count| at(0) + count as u32),
        Opcode::Add => term(0).max(term(1)) + 1,
        Opcode::Mul => term(0) + term(1),
        Opcode::And => at(0).min(at(1)),
        Opcode::Or | Opcode::Xor => at(0).max(at(1)),
        Opcode::Select => at(1).max(at(2)),
        // Only two answers, so that a counter does not take a round for each bit.
        Opcode::Phi if operands.iter().step_by(2).all(|&incoming| width(s, incoming) <= own) => own,
        _ => WHOLE,
    };
    most.min(if instruction.opcode.is_binary() && !integer::is_wide(s, instruction.ty) { 32 } else { WHOLE })
}
