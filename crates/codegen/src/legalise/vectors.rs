//! Operations that treat each lane alike.

use lowr_ir::{Opcode, Type, Value};
use smallvec::SmallVec;

use super::Operation;
use super::rewriter::{List, Rewriter};

impl Rewriter<'_> {
    /// Some intrinsics return a struct of results. This changes the type of each result, be there one or several.
    pub fn map_results(&self, ty: Type, change: impl Fn(Type) -> Type) -> Type {
        if !ty.is_struct() {
            return change(ty);
        }
        let types = &self.module().types;
        types.literal_struct(
            &types.fields(ty).iter().map(|&field| change(field)).collect::<SmallVec<[Type; 2]>>(),
            false,
        )
    }

    pub fn result(&self, results: Value, index: u32) -> Value {
        if self.ty(results).is_struct() { self.member(results, index) } else { results }
    }

    /// Makes each result from its index and its type.
    pub fn gather_results(&self, ty: Type, make: impl Fn(u32, Type) -> Value) -> Value {
        if !ty.is_struct() {
            return make(0, ty);
        }
        self.aggregate(
            ty,
            &(0..).zip(self.module().types.fields(ty)).map(|(index, &ty)| make(index, ty)).collect::<List>(),
        )
    }

    /// Does an operation on the longest chunks that the target can, or else on each lane. Scalar operands are shared.
    pub fn lane_by_lane(&self, operation: Operation) -> Value {
        let ty = operation.ty();
        let width = self.chunk_width(operation);
        let narrow = |ty: Type| width.map_or(ty.scalar(), |lanes| Type::vector(ty.scalar(), lanes));
        let split = |&operand: &Value| match (self.ty(operand), width) {
            (ty, _) if !ty.is_vector() => List::from_elem(operand, 1),
            (ty, Some(_)) => self.chunks(operand, narrow(ty)),
            (_, None) => self.lanes(operand),
        };
        let operands: SmallVec<[List; 3]> = operation.operands.iter().map(split).collect();
        let each_type = self.map_results(ty, narrow);
        let each = |index: usize| {
            let operands: List = operands.iter().map(|split| split[index.min(split.len() - 1)]).collect();
            self.repeat_on(operation, each_type, &operands)
        };
        let results: List = (0..operands.iter().map(List::len).max().unwrap_or(0)).map(each).collect();
        self.gather_results(ty, |index, ty| {
            let results: List = results.iter().map(|&each| self.result(each, index)).collect();
            if width.is_some() { self.concatenate(ty, results) } else { self.assemble(ty, &results) }
        })
    }

    /// The same operation with another result type and other operands, if the target has it on chunks of those.
    pub fn on_chunks(&self, operation: Operation, ty: Type, operands: &[Value]) -> Option<Value> {
        let mut instruction = *operation.instruction;
        instruction.ty = ty;
        let operation = Operation { instruction: &instruction, operands, ..operation };
        self.chunk_width(operation).map(|_| self.lane_by_lane(operation))
    }

    pub fn chunk_width(&self, operation: Operation) -> Option<u32> {
        use Opcode::*;
        let ty = Some(operation.ty()).filter(|ty| ty.is_vector())?;
        let vectors = operation.operands.iter().map(|&operand| self.ty(operand)).filter(|ty| ty.is_vector());
        // A packed mask can be cut or padded to any length that is held.
        let room = |ty: Type| self.regular_piece(ty).map(|piece| (self.packed_piece(ty).is_some(), piece.lanes()));
        let (_, longest) = vectors.chain([ty]).map(room).min()??;
        // Spare lanes hold anything, and a division must not see that.
        let may_trap = matches!(operation.opcode(), UDiv | SDiv | URem | SRem);
        let widths = (1..=longest.ilog2()).rev().map(|log| 1 << log);
        widths.filter(|lanes| !may_trap || ty.lanes() % lanes == 0).find(|&lanes| {
            let stand_in = |&operand: &Value| match self.ty(operand) {
                ty if ty.is_vector() => self.poison(Type::vector(ty.scalar(), lanes)),
                _ => operand,
            };
            let mut instruction = *operation.instruction;
            instruction.ty = Type::vector(ty.scalar(), lanes);
            let operands: List = operation.operands.iter().map(stand_in).collect();
            self.is_legal(Operation { instruction: &instruction, operands: &operands, ..operation })
        })
    }
}
