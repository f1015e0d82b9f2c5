//! Operations on vectors that a few others on whole vectors do better than one for each lane.

use lowr_ir::{Flags, FloatPredicate, IntPredicate, Intrinsic, Opcode, Type, Value};
use smallvec::SmallVec;

use super::Operation;
use super::rewriter::Rewriter;
use super::shuffles::Picks;

impl Rewriter<'_> {
    pub fn vector_intrinsic(&self, intrinsic: Intrinsic, operation: Operation) -> Value {
        let (ty, operands) = (operation.ty(), operation.operands);
        match intrinsic {
            _ if !ty.is_vector() || self.wide_type(ty).is_none() || self.chunk_width(operation).is_some() => {
                self.lane_by_lane(operation)
            }
            Intrinsic::Fshl | Intrinsic::Fshr => self.funnel_lanes(intrinsic == Intrinsic::Fshl, operands),
            Intrinsic::Minnum | Intrinsic::Maxnum if ty.bits() >= 32 => {
                let (left, right) = (operands[0], operands[1]);
                let test = |predicate: FloatPredicate, operands: [Value; 2]| {
                    self.emit_as(
                        self.instruction(Opcode::FCmp, ty.with_scalar(Type::I1)).with_detail(predicate as u8),
                        &operands,
                    )
                };
                let wins = if intrinsic == Intrinsic::Minnum { FloatPredicate::Olt } else { FloatPredicate::Ogt };
                let extreme = self.select(test(wins, [right, left]), right, left);
                match operation.instruction.flags.contains(Flags::NNAN) {
                    true => extreme,
                    false => self.select(test(FloatPredicate::Uno, [left, left]), right, extreme),
                }
            }
            Intrinsic::Bswap => {
                let (size, count) = (ty.bits() / 8, ty.lanes() * ty.bits() / 8);
                let bytes = self.bitcast(operands[0], Type::vector(Type::I8, count));
                let picks: Picks = (0..count).map(|byte| Some(byte ^ (size - 1))).collect();
                self.bitcast(self.pick_lanes([bytes; 2], &picks), ty)
            }
            _ => self.lane_by_lane(operation),
        }
    }

    fn funnel_lanes(&self, is_left: bool, operands: &[Value]) -> Value {
        let (ty, counts) = (self.ty(operands[0]), operands[2]);
        let (kept, incoming) = if is_left { (operands[0], operands[1]) } else { (operands[1], operands[0]) };
        let (along, against) = if is_left { (Opcode::Shl, Opcode::LShr) } else { (Opcode::LShr, Opcode::Shl) };
        let (bits, by) = (i64::from(ty.bits()), |count: i64| self.splat(ty, count));
        let (counts, incoming) = match self.inspect(|view| view.uniform(counts)).map(|count| count as i64 & (bits - 1))
        {
            Some(0) => return kept,
            Some(count) => (by(count), self.binary(against, incoming, by(bits - count))),
            None => {
                // In two steps, as a shift by the whole width would be poison.
                let counts = self.and(counts, by(bits - 1));
                (counts, self.binary(against, self.binary(against, incoming, by(1)), self.xor(counts, by(bits - 1))))
            }
        };
        self.or(self.binary(along, kept, counts), incoming)
    }

    /// A reduction of a vector of `i1` is a question about the integer that has its bits.
    pub fn reduce_bits(&self, intrinsic: Intrinsic, mask: Value) -> Value {
        use Intrinsic::*;
        let bits = self.bits_of(mask);
        match intrinsic {
            VectorReduceOr | VectorReduceUmax | VectorReduceSmin => self.is_nonzero(bits),
            VectorReduceAdd | VectorReduceXor => self.truncate(self.intrinsic(Ctpop, &[bits]), Type::I1),
            _ => self.icmp(IntPredicate::Eq, bits, self.like(bits, -1)),
        }
    }

    /// How many lanes come before the first that is not zero.
    pub fn leading_zero_lanes(&self, vector: Value) -> Value {
        let ty = self.ty(vector);
        let test = self.instruction(Opcode::ICmp, ty.with_scalar(Type::I1)).with_detail(IntPredicate::Ne as u8);
        let mask = if ty.bits() == 1 { vector } else { self.emit_as(test, &[vector, self.zero(ty)]) };
        let count = if self.module().data_layout.big_endian { Intrinsic::Ctlz } else { Intrinsic::Cttz };
        self.bit_operation(count, self.bits_of(mask))
    }

    /// Adds each lane of a vector to some lane of a shorter one. `None` if their types do not go together.
    pub fn partial_sum(&self, totals: Value, terms: Value) -> Option<Value> {
        let (ty, long) = (self.ty(totals), self.ty(terms));
        (ty.scalar() == long.scalar() && long.lanes().is_multiple_of(ty.lanes())).then_some(())?;
        let parts = match self.chunk_types(long).any(|chunk| chunk == ty) {
            true => self.chunks(terms, ty),
            false => self.lanes(terms).chunks(ty.lanes() as usize).map(|lanes| self.assemble(ty, lanes)).collect(),
        };
        parts.into_iter().chain([totals]).reduce(|sum, part| self.add(sum, part))
    }

    /// The rule for a `getelementptr` that gives a vector.
    pub fn vector_addresses(&self, operation: Operation) -> Option<Value> {
        let (ty, (&base, indices)) = (operation.ty(), operation.operands.split_first()?);
        let words = self.wide_type(ty)?;
        let mut terms = SmallVec::<[(Value, u64); 2]>::new();
        let offset = self.inspect(|view| {
            view.element_steps(operation.instruction.element(), indices, |index, size| {
                terms.push((index, size));
                Some(())
            })
        })?;
        let spread =
            |it: Value| if self.ty(it).is_vector() { it } else { self.broadcast(it, ty.with_scalar(self.ty(it))) };
        let term = |(index, size): (Value, u64)| {
            let index = spread(index);
            let index = self.cast(
                if self.ty(index).bits() < words.bits() { Opcode::SExt } else { Opcode::Trunc },
                index,
                words,
            );
            match size {
                1 => index,
                _ if size.is_power_of_two() => self.shl(index, self.splat(words, size.ilog2().into())),
                _ => self.mul(index, self.splat(words, size as i64)),
            }
        };
        let terms = terms.into_iter().map(term).chain((offset != 0).then(|| self.splat(words, offset)));
        let sum = terms.fold(self.cast(Opcode::PtrToInt, spread(base), words), |sum, term| self.add(sum, term));
        Some(self.cast(Opcode::IntToPtr, sum, ty))
    }
}
