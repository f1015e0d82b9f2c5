//! Dot products of bytes, which a vectoriser writes as a partial sum of products in wider lanes.

use lowr_ir::{InstructionId, Intrinsic, Opcode, Type, Value, View};

use super::{Body, Costs};

/// How many products go into each lane.
const GROUP: u32 = 4;

pub(super) fn fuse(body: &mut Body, id: InstructionId, target: &impl Costs) -> Option<()> {
    let (view, ty) = (body.view(), body.function[id].ty);
    (ty.is_vector() && view.intrinsic(body.operand(id, 0))? == Intrinsic::VectorPartialReduceAdd).then_some(())?;
    let (totals, terms) = (body.operand(id, 1), body.operand(id, 2));
    let (bytes, product) = (view.type_of(terms).with_scalar(Type::I8), view.defined_by(terms, Opcode::Mul));
    let (extension, left) = extended(view, product.map_or(terms, |it| view.operands(it)[0]), bytes)?;
    let right = match product {
        Some(product) => Some(extended(view, view.operands(product)[1], bytes).filter(|it| it.0 == extension)?.1),
        None => None,
    };
    let dot = target.dot_product(ty, extension == Opcode::SExt).filter(|_| bytes.lanes() == GROUP * ty.lanes())?;
    body.go_before(id);
    let right = right.unwrap_or_else(|| body.int(bytes, 1));
    let result = body.intrinsic(dot, ty, &[totals, left, right]);
    body.replace(id, result);
    Some(())
}

/// How `value` was extended from a vector of this type, and that vector.
fn extended(view: View, value: Value, from: Type) -> Option<(Opcode, Value)> {
    let cast = view.defined_by(value, Opcode::ZExt).or_else(|| view.defined_by(value, Opcode::SExt))?;
    Some((cast.opcode, view.operands(cast)[0])).filter(|it| view.type_of(it.1) == from)
}
