//! Phis of masks, for targets that keep a mask as a vector of integers.
//!
//! The legaliser can do so only while it sees the comparison that made the mask, and otherwise takes each lane apart.

use lowr_ir::{ControlFlow, InstructionId, IntPredicate, Opcode, Type, Value, View};
use smallvec::SmallVec;

use super::Body;
use crate::legalise::Capabilities;

/// How many definitions back a comparison is looked for.
const DEPTH: u32 = 4;
const MAX_INCOMING: usize = 4;

pub(super) fn keep_in_vectors(body: &mut Body, flow: &ControlFlow, phis: &[InstructionId], target: &impl Capabilities) {
    for &phi in phis {
        match body.function[phi].operands.len {
            _ if flow.rank(body.block(phi)).is_none() => {}
            2 => body.replace(phi, body.operand(phi, 0)),
            _ => _ = widen(body, phi, target),
        }
    }
}

/// Passes the integers through the phi, and compares them again behind it.
fn widen(body: &mut Body, phi: InstructionId, target: &impl Capabilities) -> Option<()> {
    let (view, ty) = (body.view(), body.function[phi].ty);
    let operands = Some(view.operands(&body.function[phi])).filter(|it| it.len() <= 2 * MAX_INCOMING)?;
    let mut operands = SmallVec::<[Value; 2 * MAX_INCOMING]>::from_slice(operands);
    let compared = compared_bits(view, phi.into(), DEPTH).filter(|_| !target.holds(ty))?;
    let widths = [Type::I64, Type::I32, Type::I16, Type::I8].into_iter().filter(|it| it.bits() <= compared);
    let wide = widths.map(|lane| ty.with_scalar(lane)).find(|&wide| target.holds(wide))?;
    let end = |[_, from]: &[Value; 2]| {
        from.as_block().map(|from| body.terminator(from)).filter(|&end| body.function[end].opcode == Opcode::Br)
    };
    let ends = operands.as_chunks().0.iter().map(end).collect::<Option<SmallVec<[_; MAX_INCOMING]>>>()?;
    // Two edges from one block must bring the same value.
    (1..ends.len()).all(|index| !ends[..index].contains(&ends[index])).then_some(())?;
    for (value, end) in operands.iter_mut().step_by(2).zip(ends) {
        body.go_before(end);
        *value = body.emit(Opcode::SExt, wide, &[*value]);
    }
    body.go_before(phi);
    let lanes = body.emit(Opcode::Phi, wide, &operands);
    let mut later = std::iter::successors(Some(phi), |&id| Some(body.next(id)));
    let first = later.find(|&id| body.function[id].opcode != Opcode::Phi)?;
    body.go_before(first);
    let mask = body.compare(IntPredicate::Slt, lanes, 0);
    body.replace(phi, mask);
    Some(())
}

/// The width of the lanes in some comparison that leads to a mask.
fn compared_bits(view: View, mask: Value, depth: u32) -> Option<u32> {
    let instruction = &view.function[mask.as_local()?];
    let operands = view.operands(instruction);
    match instruction.opcode {
        Opcode::ICmp | Opcode::FCmp => Some(view.module.data_layout.bits(view.type_of(operands[0]).scalar()) as u32),
        Opcode::And | Opcode::Or | Opcode::Xor | Opcode::Select | Opcode::Freeze | Opcode::Phi if depth > 0 => {
            operands.iter().take(2 * MAX_INCOMING).find_map(|&operand| compared_bits(view, operand, depth - 1))
        }
        _ => None,
    }
}
