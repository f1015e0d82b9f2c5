//! A select becomes a branch if that may skip a division, or if the input says that it nearly always goes one way.

use lowr_ir::{InstructionId, Opcode, Type, Value};
use smallvec::SmallVec;

use super::Body;
use super::mobility::{Mobility, mobility};

/// How far above a select the instructions that only it needs are looked for.
const MAX_DISTANCE: usize = 32;
/// From these odds on, a branch is predicted so well that it beats waiting for the condition.
const PREDICTABLE: f32 = 99.0;

pub(super) fn replace_by_branches(body: &mut Body, selects: &[InstructionId]) {
    for &id in selects {
        if body.function[id].opcode != Opcode::Select || body.uses(id) == 0 {
            continue;
        }
        let (select, [condition, if_true, if_false]) = (body.function[id], [0, 1, 2].map(|at| body.operand(id, at)));
        let odds = body.weights.of(select.origin, 2);
        let is_predictable = odds.is_some_and(|odds| odds[0].max(odds[1]) > PREDICTABLE * odds[0].min(odds[1]));
        let is_plain = select.ty != Type::I1 && body.view().type_of(condition) == Type::I1;
        if is_plain && (is_predictable || is_slow(body, if_true) || is_slow(body, if_false)) {
            let movable = movable_to(body, id);
            body.fork(id, condition, |body, outcome| {
                let value = if outcome { if_true } else { if_false };
                bring_down(body, &movable, value, id);
                value
            });
        }
    }
}

fn is_slow(body: &Body, value: Value) -> bool {
    use Opcode::*;
    value.as_local().filter(|&id| body.uses(id) == 1).is_some_and(|id| match body.function[id].opcode {
        UDiv | SDiv | URem | SRem => !body.operand(id, 1).is_constant(),
        opcode => matches!(opcode, FDiv | FRem),
    })
}

/// The instructions with one user that can move down to `place`, last first.
fn movable_to(body: &Body, place: InstructionId) -> SmallVec<[InstructionId; MAX_DISTANCE]> {
    let mut is_memory_stable = true;
    let above = std::iter::successors(body.previous(place), |&id| body.previous(id)).take(MAX_DISTANCE);
    let can_move = |&id: &InstructionId| {
        let mobility = mobility(body.view(), id);
        is_memory_stable &= mobility != Mobility::Writes;
        body.uses(id) == 1 && (mobility == Mobility::Free || mobility == Mobility::Reads && is_memory_stable)
    };
    above.filter(can_move).collect()
}

/// Moves those of `movable` that serve only `value` to just before `place`.
fn bring_down(body: &mut Body, movable: &[InstructionId], value: Value, mut place: InstructionId) {
    let mut wanted = SmallVec::<[Value; 16]>::from_elem(value, 1);
    for &id in movable {
        if wanted.contains(&id.into()) {
            wanted.extend_from_slice(body.view().operands(&body.function[id]));
            body.move_before(id, place);
            place = id;
        }
    }
}
