//! Chooses the rule for an intrinsic, and has those for the hints and for intrinsics on whole vectors.

use lowr_ir::{Flags, IntPredicate, Intrinsic, Opcode, Type, Value};

use super::Operation;
use super::constants::is_data;
use super::integers::Extension;
use super::rewriter::{List, Rewriter};
use super::shuffles::Picks;

impl Rewriter<'_> {
    pub fn intrinsic_rule(&self, intrinsic: Intrinsic, operation: Operation) -> Option<Value> {
        use Intrinsic::*;
        let (ty, operands) = (operation.ty(), operation.operands);
        Some(match intrinsic {
            Expect | ExpectWithProbability | SsaCopy | ArithmeticFence | Annotation | PtrAnnotation => operands[0],
            LaunderInvariantGroup | StripInvariantGroup | PreserveStaticOffset => operands[0],
            AllowRuntimeCheck | AllowUbsanCheck | WidenableCondition | Pseudoprobe | FakeUse => Value::TRUE,
            IsConstant => self.int(ty, self.inspect(|view| is_data(view, operands[0])).into()),
            Objectsize if ty.is_int() => self.int(ty, if operands[1] == Value::TRUE { 0 } else { -1 }),
            GetDynamicAreaOffset | Readsteadycounter => self.zero(ty),
            ClearCache => self.runtime("__clear_cache", Type::VOID, operands),
            LoadRelative => self.load_relative(operands[0], operands[1]),
            Memcpy | MemcpyInline | Memmove | Memset | MemsetInline => self.transfer(intrinsic, operation),
            MaskedLoad | MaskedGather | MaskedExpandload | MaskedStore | MaskedScatter | MaskedCompressstore => {
                self.masked_access(intrinsic, operation)
            }
            VectorReverse | VectorSpliceLeft | VectorSpliceRight | VectorExtract | VectorInsert | Stepvector
            | GetActiveLaneMask => self.assemble(ty, &self.arranged_lanes(intrinsic, operation)?),
            VectorPartialReduceAdd => self.partial_sum(operands[0], operands[1])?,
            CttzElts if ty.is_int() => self.zext(self.leading_zero_lanes(operands[0]), ty),
            _ if reduction_step(intrinsic).is_some() && ty == Type::I1 => self.reduce_bits(intrinsic, operands[0]),
            _ if reduction_step(intrinsic).is_some() => self.reduce(reduction_step(intrinsic)?, operation)?,
            SignBits | MaskOfBits | ByteDistances | CttzElts | Target(_) => return None,
            _ if intrinsic.has_side_effects() => return None,
            _ if self.ty(*operands.first()?).is_vector() => self.vector_intrinsic(intrinsic, operation),
            Ptrmask => {
                let address = self.bits_of(operands[0]);
                self.with_bits(ty, self.and(address, self.resize(operands[1], self.ty(address), Extension::Sign)))
            }
            ConvertFromFp16 => self.cast(Opcode::FpExt, self.with_bits(Type::HALF, operands[0]), ty),
            Ctpop | Ctlz | Cttz | Bswap | Bitreverse => self.bit_rule(intrinsic, operands[0]),
            _ => self.arithmetic_rule(intrinsic, operation).or_else(|| self.maths_rule(intrinsic, operation))?,
        })
    }

    /// Goes through the lanes in order only where a sum or product of floats must. A starting value comes first.
    fn reduce(&self, step: Step, operation: Operation) -> Option<Value> {
        let (&vector, start) = operation.operands.split_last()?;
        let may_regroup = start.is_empty() || operation.instruction.flags.contains(Flags::REASSOC);
        let lanes = may_regroup.then(|| self.fold_in_halves(step, vector, operation)).flatten();
        let lanes = lanes.map_or_else(|| self.lanes(vector), |total| List::from_elem(total, 1));
        start.iter().copied().chain(lanes).reduce(|total, lane| match step {
            Step::Operator(opcode) => self.binary(opcode, total, lane),
            Step::Call(intrinsic) => self.intrinsic(intrinsic, &[total, lane]),
        })
    }

    /// Combines the upper half of the lanes with the lower until one is left, or until the target has the whole
    /// reduction. It must have the step on vectors.
    fn fold_in_halves(&self, step: Step, mut vector: Value, reduction: Operation) -> Option<Value> {
        let lanes = Some(self.ty(vector).lanes()).filter(|lanes| lanes.is_power_of_two())?;
        self.piece_type(self.ty(vector))?;
        let (opcode, intrinsic) = match step {
            Step::Operator(opcode) => (opcode, None),
            Step::Call(intrinsic) => (Opcode::Call, Some(intrinsic)),
        };
        for half in (0..lanes.ilog2()).rev().map(|log| 1 << log) {
            let rest = Operation { operands: &[vector], ..reduction };
            if reduction.operands.len() == 1 && self.is_legal(rest) {
                return Some(self.place(rest));
            }
            let picks =
                |start: u32| (0..half.max(2)).map(|lane| (lane < half).then_some(start + lane)).collect::<Picks>();
            let operands = &[0, half].map(|start| self.pick_lanes([vector; 2], &picks(start)));
            let instruction = &self.instruction(opcode, self.ty(operands[0]));
            vector = self.on_chunks(Operation { instruction, intrinsic, operands }, instruction.ty, operands)?;
        }
        Some(self.at_lane(vector, 0, None))
    }

    fn arranged_lanes(&self, intrinsic: Intrinsic, operation: Operation) -> Option<List> {
        let (ty, operands) = (operation.ty(), operation.operands);
        let (count, indices) = (ty.lanes() as usize, 0..i64::from(ty.lanes()));
        let start = || self.known(*operands.last()?).map(|start| start as usize);
        Some(match intrinsic {
            Intrinsic::VectorReverse => self.lanes(operands[0]).into_iter().rev().collect(),
            Intrinsic::VectorSpliceLeft | Intrinsic::VectorSpliceRight => {
                let start =
                    if intrinsic == Intrinsic::VectorSpliceLeft { start()? } else { count.checked_sub(start()?)? };
                [self.lanes(operands[0]), self.lanes(operands[1])].concat().get(start..)?.get(..count)?.into()
            }
            Intrinsic::VectorExtract => self.lanes(operands[0]).get(start()?..)?.get(..count)?.into(),
            Intrinsic::VectorInsert => {
                let (mut lanes, inserted) = (self.lanes(operands[0]), self.lanes(operands[1]));
                lanes.get_mut(start()?..)?.get_mut(..inserted.len())?.copy_from_slice(&inserted);
                lanes
            }
            Intrinsic::Stepvector => indices.map(|index| self.int(ty.scalar(), index)).collect(),
            _ if !self.ty(operands[0]).is_int() => return None,
            _ => {
                let active = self.clamp(
                    self.intrinsic(Intrinsic::UsubSat, &[operands[1], operands[0]]),
                    Type::I64,
                    Extension::Zero,
                );
                let is_active = |index| self.icmp(IntPredicate::Ugt, active, self.like(active, index));
                indices.map(|index| self.zext(is_active(index), ty.scalar())).collect()
            }
        })
    }
}

/// How a reduction combines two lanes.
#[derive(Clone, Copy)]
enum Step {
    Operator(Opcode),
    Call(Intrinsic),
}

fn reduction_step(intrinsic: Intrinsic) -> Option<Step> {
    use Intrinsic::*;
    Some(match intrinsic {
        VectorReduceAdd => Step::Operator(Opcode::Add),
        VectorReduceMul => Step::Operator(Opcode::Mul),
        VectorReduceAnd => Step::Operator(Opcode::And),
        VectorReduceOr => Step::Operator(Opcode::Or),
        VectorReduceXor => Step::Operator(Opcode::Xor),
        VectorReduceFadd => Step::Operator(Opcode::FAdd),
        VectorReduceFmul => Step::Operator(Opcode::FMul),
        VectorReduceSmin => Step::Call(Smin),
        VectorReduceSmax => Step::Call(Smax),
        VectorReduceUmin => Step::Call(Umin),
        VectorReduceUmax => Step::Call(Umax),
        VectorReduceFmin => Step::Call(Minnum),
        VectorReduceFmax => Step::Call(Maxnum),
        VectorReduceFminimum => Step::Call(Minimum),
        VectorReduceFmaximum => Step::Call(Maximum),
        _ => return None,
    })
}
