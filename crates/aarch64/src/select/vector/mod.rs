//! Vectors. What the selector does not take, the legaliser does lane by lane.
//!
//! Most operations are one [`Step`], into which others may be folded. A comparison gives a mask with lanes as wide as
//! those compared, and a select takes one. The bits of a register beyond its value's are arbitrary.

mod bitwise;
mod compare;
pub mod constants;
pub mod direct;
mod folds;
pub mod lanes;
pub mod lists;
pub mod reduce;
mod sequences;
mod shuffle;
mod step;

use lowr_codegen::machine::Virtual;
use lowr_ir::{Instruction, InstructionId, Intrinsic, Opcode, Result, Value};

use self::step::Step;
use super::{Selector, float, system};
use crate::instructions::{Kind, Op, Shape, Size};
use crate::intrinsics::Own;
use crate::registers::is_general;

/// An instruction whose result is a vector, or that takes a lane of one.
pub fn select(s: &mut Selector, id: InstructionId, instruction: &Instruction) -> Result<()> {
    use Opcode::*;
    let (operands, size) = (s.view.operands(instruction), Size::of(instruction.ty));
    let result = match instruction.opcode {
        ExtractElement => Some(lanes::extract(s, instruction)),
        InsertElement => Some(lanes::build(s, instruction)),
        ShuffleVector => Some(shuffle::select(s, instruction)),
        And | Or | Xor => Some(bitwise::logic(s, instruction)),
        ICmp | FCmp => Some(compare::test(s, instruction).upright(s, size)),
        Select => Some(bitwise::choose(s, size, operands)),
        _ => compute(s, instruction),
    };
    result.map(|result| define(s, id, result)).ok_or_else(|| s.unsupported_instruction(instruction))
}

/// One of NEON's own intrinsics, or another whose result or first argument is a vector.
pub fn intrinsic(s: &mut Selector, id: InstructionId, intrinsic: Intrinsic, arguments: &[Value]) -> Result<()> {
    let call = &s.view.function[id];
    let result = match (Own::of(intrinsic), reduce::across(intrinsic)) {
        (Some(own), _) => return own_intrinsic(s, id, own, arguments),
        (_, Some(op)) => reduce::select(s, op, false, arguments[0]),
        _ if intrinsic == Intrinsic::SignBits => reduce::sign_bits(s, arguments[0]),
        _ => compute(s, call),
    };
    let refusal = |s: &Selector| s.unsupported(&format!("this use of the intrinsic '{}'", intrinsic.name()));
    result.map(|result| define(s, id, result)).ok_or_else(|| refusal(s))
}

fn own_intrinsic(s: &mut Selector, id: InstructionId, own: Own, arguments: &[Value]) -> Result<()> {
    let Own { op, size, is_signed } = own;
    let chosen = if own.is_reduction() { reduce::instruction(op, size).unwrap_or(op) } else { op };
    system::check_features(s, chosen, size)?;
    let done = match op.row().operands() {
        _ if own.is_reduction() => reduce::select(s, op, is_signed, arguments[0]).map(|it| define(s, id, it)),
        [_, Kind::Stepping(count, _)] => lists::access(s, id, own, (*count).into(), arguments),
        [_, Kind::List(_, count, _), _] => {
            let last = arguments.len() - 1;
            let (kept, tables) = arguments[..last].split_at(last - usize::from(*count));
            let build = op.at(size).d(kept.first().map(|&kept| s.register(kept))).m(s.register(arguments[last]));
            Some(lists::look_up(s, build, tables)).map(|found| define(s, id, found))
        }
        _ => folds::step(s, &s.view.function[id]).map(|step| step.emit(s)).map(|result| define(s, id, result)),
    };
    done.ok_or_else(|| s.unsupported("an argument of the intrinsic that is not a constant in its range"))
}

fn compute(s: &mut Selector, instruction: &Instruction) -> Option<Virtual> {
    match folds::step(s, instruction).filter(|step| s.target.has_op(step.op, step.size)) {
        Some(step) => Some(step.emit(s)),
        None => sequences::select(s, instruction),
    }
}

/// An integer that was worked out in a vector register leaves it here.
fn define(s: &mut Selector, id: InstructionId, result: Virtual) {
    let to = s.result(id);
    if is_general(s.machine.class(to)) == is_general(s.machine.class(result)) {
        s.copy(to, result)
    } else {
        float::cross(s, to, result, Size::of(s.view.function[id].ty))
    }
}

fn size_of(s: &Selector, value: Value) -> Size {
    Size::of(s.view.type_of(value))
}

fn bytes(size: Size) -> Size {
    Shape::Bytes.at(size)
}

/// The vector that `value` is only another view of, or else itself.
fn uncast(s: &Selector, value: Value) -> Value {
    let source = s.repeatable(value).filter(|it| it.opcode == Opcode::BitCast).map(|it| s.view.operands(it)[0]);
    source.filter(|&it| s.view.type_of(it).is_vector()).unwrap_or(value)
}

fn unary(s: &mut Selector, op: Op, size: Size, source: Virtual) -> Virtual {
    op.at(direct::fitted(op, size)).n(source).simd_value(s)
}

fn binary(s: &mut Selector, op: Op, size: Size, left: Virtual, right: Virtual) -> Virtual {
    op.at(direct::fitted(op, size)).n(left).m(right).simd_value(s)
}

fn both_ways([left, right]: [Value; 2]) -> impl Iterator<Item = [Value; 2]> + Clone {
    [[left, right], [right, left]].into_iter()
}
