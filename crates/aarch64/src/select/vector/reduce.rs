//! What makes one scalar of all the lanes.

use lowr_codegen::machine::Virtual;
use lowr_ir::{Intrinsic, Opcode, Value};

use super::{Selector, binary, bytes, constants, lanes, size_of, unary};
use crate::instructions::{Op, Size};

/// The instruction that stands for a reduction, whatever the number of lanes.
pub fn across(intrinsic: Intrinsic) -> Option<Op> {
    use Intrinsic::*;
    Some(match intrinsic {
        VectorReduceAdd => Op::Addv,
        VectorReduceSmin => Op::Sminv,
        VectorReduceSmax => Op::Smaxv,
        VectorReduceUmin => Op::Uminv,
        VectorReduceUmax => Op::Umaxv,
        VectorReduceFmin => Op::Fminnmv,
        VectorReduceFmax => Op::Fmaxnmv,
        VectorReduceFminimum => Op::Fminv,
        VectorReduceFmaximum => Op::Fmaxv,
        _ => return None,
    })
}

/// The one that does it at a size. Two lanes take an instruction on pairs, and a sum of four floats starts with one.
pub fn instruction(across: Op, size: Size) -> Option<Op> {
    use Op::*;
    let others: &[Op] = match across {
        Addv => &[AddpScalar, Addp],
        Sminv => &[Sminp],
        Smaxv => &[Smaxp],
        Uminv => &[Uminp],
        Umaxv => &[Umaxp],
        Saddlv => &[Saddlp],
        Uaddlv => &[Uaddlp],
        Fminv => &[FminpTwo, FminpTwoDouble],
        Fmaxv => &[FmaxpTwo, FmaxpTwoDouble],
        Fminnmv => &[FminnmpTwo, FminnmpTwoDouble],
        Fmaxnmv => &[FmaxnmpTwo, FmaxnmpTwoDouble],
        _ if size.lane() == Size::S => &[Faddp],
        _ => &[FaddpTwoDouble],
    };
    [across].into_iter().chain(others.iter().copied()).find(|op| op.row().sizes.contains(size))
}

pub fn total_size(across: Op, size: Size) -> Size {
    Size(size.lane_log2() + u8::from(matches!(across, Op::Saddlv | Op::Uaddlv)))
}

/// An integer comes in a general register, extended to 32 bits at least.
pub(super) fn select(s: &mut Selector, across: Op, is_signed: bool, vector: Value) -> Option<Virtual> {
    let (register, size) = (s.register(vector), size_of(s, vector));
    let (total, size) = (in_first_lane(s, across, size, register)?, total_size(across, size));
    Some(match size {
        _ if s.view.type_of(vector).scalar().is_float() => total,
        Size::B | Size::H if is_signed => Op::SmovWord.at(size).n(total).value(s),
        _ => lanes::to_general(s, total, size, 0),
    })
}

fn in_first_lane(s: &mut Selector, across: Op, size: Size, vector: Virtual) -> Option<Virtual> {
    let op = instruction(across, size)?;
    let total = op.at(size).n(vector).m((op.row().operands().len() > 2).then_some(vector)).simd_value(s);
    Some(if op == Op::Faddp { unary(s, Op::FaddpTwo, Size::S.vector(false), total) } else { total })
}

/// Gives each negative lane its own bit, and adds them up.
pub(super) fn sign_bits(s: &mut Selector, vector: Value) -> Option<Virtual> {
    let (mut size, register) = (size_of(s, vector), s.register(vector));
    let is_mask = [Opcode::ICmp, Opcode::FCmp].into_iter().any(|opcode| s.view.defined_by(vector, opcode).is_some());
    let mask = if is_mask { register } else { unary(s, Op::CmltZero, size, register) };
    let weights = constants::by_lane(s, size, |lane| 1 << (lane % 8));
    let mut bits = binary(s, Op::AndVector, bytes(size), mask, weights);
    if size == Size::V16B {
        let upper = Op::MovFromLane.at(Size::D).n(bits).second(1).simd_value(s);
        (bits, size) = (binary(s, Op::Zip1, size, bits, upper), Size::H.vector(true));
    }
    let total = in_first_lane(s, Op::Addv, size, bits)?;
    Some(lanes::to_general(s, total, Size(size.lane_log2().min(Size::S.0)), 0))
}
