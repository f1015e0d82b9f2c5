//! A branch on `a && b` becomes a branch on `a` and then one on `b`, which is computed only if it is needed; and
//! likewise for `||`.

use lowr_ir::{Block, ControlFlow, InstructionId, Opcode, Value};
use smallvec::SmallVec;

use super::Body;
use super::body::Opening;
use super::sink::{Mobility, mobility};

/// The most conditions that one branch is split into.
const MAX_CONDITIONS: usize = 8;
/// How far above a branch the instructions that only it needs are looked for.
const MAX_DISTANCE: usize = 32;

type Ids = SmallVec<[InstructionId; MAX_DISTANCE]>;

pub(super) fn split_branches(body: &mut Body, flow: &ControlFlow) {
    for &block in flow.reverse_postorder() {
        let end = body.terminator(block);
        let (Opcode::Br, &[condition, if_true, if_false]) =
            (body.function[end].opcode, body.view().operands(&body.function[end]))
        else {
            continue;
        };
        if let Some((is_or, ..)) = junction(body, block, condition).filter(|_| if_true != if_false) {
            split(body, block, condition, is_or, [if_true, if_false]);
        }
    }
}

/// Whether a condition with one user is an `||` rather than an `&&`, and its two sides.
fn junction(body: &Body, block: Block, condition: Value) -> Option<(bool, Value, Value)> {
    let id = condition.as_local().filter(|&id| body.uses(id) == 1 && body.block(id) == block)?;
    match (body.function[id].opcode, body.view().operands(&body.function[id])) {
        (Opcode::And, &[left, right]) | (Opcode::Select, &[left, right, Value::FALSE]) => Some((false, left, right)),
        (Opcode::Or, &[left, right]) | (Opcode::Select, &[left, Value::TRUE, right]) => Some((true, left, right)),
        _ => None,
    }
}

fn split(body: &mut Body, block: Block, whole: Value, is_or: bool, mut targets: [Value; 2]) {
    let (mut conditions, mut index) = (SmallVec::<[Value; MAX_CONDITIONS]>::from_elem(whole, 1), 0);
    while index < conditions.len() && conditions.len() < MAX_CONDITIONS {
        match junction(body, block, conditions[index]).filter(|found| found.0 == is_or) {
            Some((_, left, right)) => {
                conditions[index] = left;
                conditions.insert(index + 1, right);
            }
            None => index += 1,
        }
    }
    let (end, shared) = (body.terminator(block), usize::from(!is_or));
    let movable = movable_to(body, end);
    // The phis of the target that all the branches share have one entry for them, so they meet before it.
    let mut detour =
        targets[shared].as_block().filter(|&target| body.function.phis(target).next().is_some()).map(|target| {
            let meeting = body.new_block();
            targets[shared] = meeting.into();
            (meeting, target)
        });
    body.go_before(end);
    for pair in conditions.windows(2) {
        let next = body.new_block();
        let mut operands = [pair[0], next.into(), next.into()];
        operands[1 + shared] = targets[shared];
        if let Some((meeting, target)) = detour.take() {
            body.branch(&operands, Opening::Detour(meeting, target));
            body.branch(&[target.into()], Opening::Continuation(next));
        } else {
            body.branch(&operands, Opening::Continuation(next));
        }
        bring_down(body, &movable, pair[1], end);
    }
    body.overwrite(end, body.function[end], &[conditions[conditions.len() - 1], targets[0], targets[1]]);
}

/// The instructions with one user that can move down to `place`, last first.
fn movable_to(body: &Body, place: InstructionId) -> Ids {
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
