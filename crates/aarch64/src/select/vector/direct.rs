//! The one instruction for each operation that has one. Legality and selection both ask here.

use lowr_codegen::legalise::Operation;
use lowr_ir::{Flags, Instruction, Intrinsic, Opcode, Type, Value};

use super::step::{Source, Step};
use super::{Selector, size_of};
use crate::encode;
use crate::instructions::{Kind, Op, Size, Traits, Word};
use crate::intrinsics::Own;

/// Most instructions take a vector of one lane as a scalar.
pub fn fitted(op: Op, size: Size) -> Size {
    if size.lanes() == 1 && !op.row().sizes.contains(size) { size.lane() } else { size }
}

/// The instruction and its size, though its row may lack that size. `from` is the type of the first operand.
pub fn instruction(operation: Operation, from: Type) -> Option<(Op, Size)> {
    let (op, size) = match operation.intrinsic {
        Some(intrinsic) if from.bits() == operation.ty().bits() => (for_intrinsic(intrinsic)?, Size::of(from)),
        Some(_) => return None,
        None if operation.opcode().is_cast() => conversion(operation.opcode(), from, operation.ty())?,
        None => (for_opcode(operation.opcode())?, Size::of(from)),
    };
    Some((op, fitted(op, size)))
}

fn for_opcode(opcode: Opcode) -> Option<Op> {
    Some(match opcode {
        Opcode::Add => Op::AddVector,
        Opcode::Sub => Op::SubVector,
        Opcode::Mul => Op::MulVector,
        Opcode::Shl => Op::Ushl,
        Opcode::FAdd => Op::FaddVector,
        Opcode::FSub => Op::FsubVector,
        Opcode::FMul => Op::FmulVector,
        Opcode::FDiv => Op::FdivVector,
        Opcode::FNeg => Op::FnegVector,
        _ => return None,
    })
}

fn for_intrinsic(intrinsic: Intrinsic) -> Option<Op> {
    use Intrinsic::*;
    Some(match intrinsic {
        Abs => Op::AbsVector,
        Smin => Op::SminVector,
        Smax => Op::SmaxVector,
        Umin => Op::UminVector,
        Umax => Op::UmaxVector,
        SaddSat => Op::Sqadd,
        UaddSat => Op::Uqadd,
        SsubSat => Op::Sqsub,
        UsubSat => Op::Uqsub,
        Ctlz => Op::ClzVector,
        Ctpop => Op::Cnt,
        Bitreverse => Op::RbitVector,
        Fabs => Op::FabsVector,
        Sqrt => Op::FsqrtVector,
        Floor => Op::FrintmVector,
        Ceil => Op::FrintpVector,
        Trunc => Op::FrintzVector,
        Rint => Op::FrintxVector,
        Nearbyint => Op::FrintiVector,
        Round => Op::FrintaVector,
        Roundeven => Op::FrintnVector,
        Minnum => Op::FminnmVector,
        Maxnum => Op::FmaxnmVector,
        Minimum => Op::FminVector,
        Maximum => Op::FmaxVector,
        Fma | Fmuladd => Op::Fmla,
        FptosiSat => Op::FcvtzsVector,
        FptouiSat => Op::FcvtzuVector,
        _ => return None,
    })
}

/// Lanes keep their width, double from 64 bits in all, or halve to as many.
fn conversion(opcode: Opcode, from: Type, to: Type) -> Option<(Op, Size)> {
    let (source, result) = (Size::of(from), Size::of(to));
    let (narrow, wide) = if source.bits() < result.bits() { (source, result) } else { (result, source) };
    let is_step = !narrow.is_long() && wide.bits() == 2 * narrow.bits();
    let by_width = |ops: [Op; 2]| ops[usize::from(narrow.lane() == Size::S)];
    let op = match opcode {
        Opcode::SiToFp if source == result => Op::ScvtfVector,
        Opcode::UiToFp if source == result => Op::UcvtfVector,
        Opcode::FpToSi if source == result => Op::FcvtzsVector,
        Opcode::FpToUi if source == result => Op::FcvtzuVector,
        Opcode::SExt if is_step => Op::Sxtl,
        Opcode::ZExt if is_step => Op::Uxtl,
        Opcode::Trunc if is_step => Op::Xtn,
        Opcode::FpExt if is_step => by_width([Op::FcvtlHalf, Op::Fcvtl]),
        Opcode::FpTrunc if is_step => by_width([Op::FcvtnHalf, Op::Fcvtn]),
        _ => return None,
    };
    Some((op, narrow))
}

/// With nothing folded into it.
pub(super) fn step(s: &Selector, instruction: &Instruction) -> Option<Step> {
    let operation = Operation::of(s.view, instruction);
    if let Some(own) = operation.intrinsic.and_then(Own::of) {
        return own_step(s, own, operation.operands);
    }
    let &[first, ref rest @ ..] = operation.operands else { return None };
    let from = Some(s.view.type_of(first)).filter(|from| from.is_vector() && instruction.ty.is_vector())?;
    if matches!(instruction.opcode, Opcode::LShr | Opcode::AShr) {
        let op = if instruction.opcode == Opcode::LShr { Op::Ushr } else { Op::Sshr };
        let count = s.view.uniform(rest[0]).filter(|&count| (1..from.bits().into()).contains(&count))?;
        return Some(Step::new(op, Size::of(from), first).number(count as i64));
    }
    let (op, size) = self::instruction(operation, from)?;
    Some(Step {
        second: rest.first().filter(|_| op.row().operands().len() > 2).map(|&second| Source::Whole(second)),
        kept: rest.get(1).copied(),
        may_fuse: instruction.flags.contains(Flags::CONTRACT),
        ..Step::new(op, size, first)
    })
}

fn own_step(s: &Selector, own: Own, arguments: &[Value]) -> Option<Step> {
    let row = own.op.row();
    let (kept, sources) = arguments.split_at_checked(row.traits.contains(Traits::UPDATES).into())?;
    let step = Step { kept: kept.first().copied(), ..Step::new(own.op, own.size, *sources.first()?) };
    match (row.operands(), sources) {
        _ if own.is_reduction() => None,
        ([_, Kind::Simd(..) | Kind::General(..)], _) => Some(step),
        ([_, Kind::Simd(..), Kind::Simd(..)], &[_, second]) => Some(step.with(second)),
        ([_, _, Kind::Lane(..)], &[_, vector, lane]) => {
            let lane = s.view.unsigned(lane).filter(|&lane| lane < size_of(s, vector).lanes().into())?;
            Some(Step { op: own.op.on_whole_vector(), second: Some(Source::Lane(vector, lane as u8)), ..step })
        }
        ([_, _, Kind::LaneShiftLeft | Kind::LaneShiftRight | Kind::Fraction], &[_, count]) => {
            // A scalar's count may come as the only defined lane of a vector.
            let agrees = |first: &u64| {
                (1..size_of(s, count).lanes()).all(|lane| s.view.lane(count, lane).is_none_or(|it| it == *first))
            };
            let count = s.view.int(count).or_else(|| s.view.lane(count, 0).filter(agrees).map(|it| it as i64))?;
            encode::fits(&Word::new(step.op, step.size).number(count)).then_some(step.number(count))
        }
        _ => None,
    }
}
