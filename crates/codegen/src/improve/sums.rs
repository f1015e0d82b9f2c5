//! Sums of the distances between bytes, which image and video code is full of.
//!
//! Where a vector serves only to have its lanes added up, it does not matter which lane holds what. So a target's
//! instruction that adds the distances of several bytes into one lane can do the work.

use lowr_ir::{InstructionId, Intrinsic, Opcode, Type, Value};
use smallvec::SmallVec;

use super::Body;

/// The most additions and phis that may lead to one total.
const MAX_SUMS: usize = 32;
const BYTES: Type = Type::vector(Type::I8, 16);
const TOTALS: Type = Type::vector(Type::I32, 4);

pub(super) fn add_distances(body: &mut Body, calls: &[InstructionId]) {
    for &id in calls {
        if body.function[id].ty != Type::I32
            || body.view().intrinsic(body.operand(id, 0)) != Some(Intrinsic::VectorReduceAdd)
        {
            continue;
        }
        for term in terms(body, body.operand(id, 1)).unwrap_or_default() {
            if let Some(bytes) = distance(body, term) {
                body.go_before(term);
                let padded = bytes.map(|bytes| resize(body, bytes, BYTES));
                let totals = body.intrinsic(Intrinsic::ByteDistances, TOTALS, &padded);
                let result = resize(body, totals, body.function[term].ty);
                body.replace(term, result);
            }
        }
    }
}

/// The instructions whose results are added into `total`, provided that no partial sum has any other use.
fn terms(body: &Body, total: Value) -> Option<SmallVec<[InstructionId; 8]>> {
    let (mut sums, mut terms) = (SmallVec::<[(InstructionId, u32); MAX_SUMS]>::new(), SmallVec::new());
    let mut pending = SmallVec::<[Value; MAX_SUMS]>::from_elem(total, 1);
    while let Some(value) = pending.pop() {
        let Some(id) = value.as_local() else { continue };
        let instruction = &body.function[id];
        if let Some((_, uses)) = sums.iter_mut().find(|sum| sum.0 == id) {
            *uses += 1;
        } else if !matches!(instruction.opcode, Opcode::Add | Opcode::Phi) {
            terms.push(id);
        } else if sums.len() < MAX_SUMS && instruction.operands.len as usize <= MAX_SUMS {
            sums.push((id, 1));
            pending.extend_from_slice(body.view().operands(instruction));
        } else {
            return None;
        }
    }
    sums.iter().all(|&(id, uses)| body.uses(id) == uses).then_some(terms)
}

/// The two vectors of bytes, if `id` is the absolute value of their difference and has one use.
fn distance(body: &Body, id: InstructionId) -> Option<[Value; 2]> {
    let (view, call) = (body.view(), &body.function[id]);
    let fits = matches!(call.ty.lanes(), 4 | 8 | 16) && !call.ty.is_scalable() && body.uses(id) == 1;
    if !fits || call.opcode != Opcode::Call || view.intrinsic(body.operand(id, 0)) != Some(Intrinsic::Abs) {
        return None;
    }
    let bytes = |index: usize| {
        let extended = view.operands(view.defined_by(body.operand(id, 1), Opcode::Sub)?)[index];
        Some(view.operands(view.defined_by(extended, Opcode::ZExt)?)[0])
            .filter(|&it| view.type_of(it).scalar() == Type::I8)
    };
    Some([bytes(0)?, bytes(1)?])
}

/// Adds lanes of zero.
fn resize(body: &mut Body, vector: Value, ty: Type) -> Value {
    let from = body.view().type_of(vector);
    if from == ty {
        return vector;
    }
    let pick = |lane: u32| {
        Value::small_int(Type::I32, if lane < from.lanes() { lane } else { from.lanes() + lane % from.lanes() }.into())
    };
    let mask = body.function.constants.aggregate(ty.with_scalar(Type::I32), (0..ty.lanes()).filter_map(pick));
    let zero = body.function.constants.zero(from);
    body.emit(Opcode::ShuffleVector, ty, &[vector, zero, mask])
}
