//! Operations that treat each lane alike, and casts that change a vector's shape.

use lowr_ir::{Opcode, Type, Value};
use smallvec::SmallVec;

use super::Operation;
use super::forms::{Form, WORD_BITS};
use super::integers::Extension;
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
        let room = |ty: Type| self.piece_type(ty).map(|piece| (self.packed_piece(ty).is_some(), piece.lanes()));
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

    /// The rule for `bitcast`.
    pub fn reinterpret(&self, value: Value, ty: Type) -> Value {
        let from = self.ty(value);
        if from == ty {
            return value;
        }
        if let Some(result) = self.reinterpret_pieces(value, ty) {
            return result;
        }
        match (self.forms.of(from), self.forms.of(ty)) {
            _ if self.packed_piece(from).is_some() => self.with_bits(ty, self.pack_bits(value)),
            _ if from.is_vector() => self.with_bits(ty, self.pack(value)),
            _ if ty.is_vector() => match self.packed_piece(ty) {
                Some(piece) => self.unpack_bits(self.bits_of(value), ty, piece),
                None => self.unpack(self.bits_of(value), ty),
            },
            (Form::Bits, _) => self.bitcast(self.part(value, 0), ty),
            (_, Form::Bits) => self.join(ty, &[self.bits_of(value)]),
            _ => self.fold_resize(value, ty, Extension::Any).unwrap_or_else(|| self.load(ty, self.spill(value))),
        }
    }

    /// A held vector of scalars that is as large as `piece`.
    pub fn vector_like(&self, piece: Type, scalar: Type) -> Option<Type> {
        let [whole, each] = [piece, scalar].map(|ty| self.integer_like(ty).bits());
        let fits = whole > each && whole % each == 0 && self.forms.holds(scalar) && !scalar.is_vector();
        fits.then(|| Type::vector(scalar, whole / each)).filter(|&vector| self.forms.holds(vector))
    }

    /// Casts within vector registers: piece for piece, or between a short vector and a scalar in the first lane.
    fn reinterpret_pieces(&self, value: Value, ty: Type) -> Option<Value> {
        let from = self.ty(value);
        let piece = |ty| if let Form::Pieces(piece) = self.forms.of(ty) { Some(piece) } else { None };
        match (piece(from), piece(ty)) {
            (Some(old), Some(new)) if self.integer_like(old) == self.integer_like(new) => Some(
                self.join(ty, &self.parts(value).into_iter().map(|part| self.bitcast(part, new)).collect::<List>()),
            ),
            (Some(old), None) => {
                Some(self.at_lane(self.bitcast(self.part(value, 0), self.vector_like(old, ty)?), 0, None))
            }
            (None, Some(new)) => {
                Some(self.join(ty, &[self.bitcast(self.assemble(self.vector_like(new, from)?, &[value]), new)]))
            }
            _ => None,
        }
    }

    /// The integer that has a vector's bits.
    fn pack(&self, vector: Value) -> Value {
        let (ty, mut lanes) = (self.integer_like(self.ty(vector)), self.lanes(vector));
        if self.module().data_layout.big_endian {
            lanes.reverse();
        }
        let lane_bits = ty.bits() / lanes.len() as u32;
        let zero = self.int(Type::I64, 0);
        let mut words = List::from_elem(zero, ty.bits().div_ceil(WORD_BITS) as usize);
        for (start, lane) in (0..).step_by(lane_bits as usize).zip(lanes) {
            let lane = self.words(self.bits_of(lane), Extension::Zero);
            for index in start / WORD_BITS..(start + lane_bits).div_ceil(WORD_BITS) {
                let moved = self.word_at(&lane, i64::from(index * WORD_BITS) - i64::from(start), zero);
                words[index as usize] = self.or(words[index as usize], moved);
            }
        }
        self.with_words(ty, &words)
    }

    /// The vector that has an integer's bits.
    fn unpack(&self, integer: Value, ty: Type) -> Value {
        let (words, zero) = (self.words(integer, Extension::Any), self.int(Type::I64, 0));
        let lane_type = self.integer_like(ty.scalar());
        let lane = |index: u32| {
            let offsets = (index * lane_type.bits()..(index + 1) * lane_type.bits()).step_by(WORD_BITS as usize);
            let lane: List = offsets.map(|offset| self.word_at(&words, offset.into(), zero)).collect();
            self.with_bits(ty.scalar(), self.with_words(lane_type, &lane))
        };
        let mut lanes: List = (0..ty.lanes()).map(lane).collect();
        if self.module().data_layout.big_endian {
            lanes.reverse();
        }
        self.assemble(ty, &lanes)
    }
}
