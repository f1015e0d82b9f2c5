//! Target-independent intrinsics, and BPF's.

use lowr_ir::{Flags, IntPredicate, Intrinsic, Opcode, Signature, Type, Value};

use super::{Builder, Step};

/// For one that has kept its name.
pub fn with_more_arguments(intrinsic: Intrinsic, signature: &Signature) -> Option<Step> {
    use Intrinsic::*;
    Some(match (intrinsic, signature.parameters.len()) {
        (Ctlz, 1) => |call| call.with_argument(Value::FALSE).as_intrinsic(Ctlz),
        (Cttz, 1) => |call| call.with_argument(Value::FALSE).as_intrinsic(Cttz),
        (Objectsize, 2) => |call| call.with_argument(Value::FALSE).with_argument(Value::FALSE).as_intrinsic(Objectsize),
        (Objectsize, 3) => |call| call.with_argument(Value::FALSE).as_intrinsic(Objectsize),
        (VarAnnotation, 4) => |call| annotation(call, VarAnnotation),
        (PtrAnnotation, 4) => |call| annotation(call, PtrAnnotation),
        (Prefetch, 3) => |call| {
            let of_data = call.i32(1);
            call.with_argument(of_data).as_intrinsic(Prefetch)
        },
        _ => return None,
    })
}

pub fn step(name: &[u8], signature: &Signature) -> Option<Step> {
    table! { name;
        "stackprotectorcheck" => |call| (call.result == Type::VOID).then_some(Value::FALSE),
        "experimental.vector.reduce.fadd.*" => |call| ordered_reduction(call, Intrinsic::VectorReduceFadd),
        "experimental.vector.reduce.fmul.*" => |call| ordered_reduction(call, Intrinsic::VectorReduceFmul),
        "{experimental.,}vector.splice.{v,nxv}*" => splice,
        "sabsdiff.*" => |call| distance(call, IntPredicate::Sgt),
        "uabsdiff.*" => |call| distance(call, IntPredicate::Ugt),
        "bpf.btf.type.id*" if signature.result != Type::I64 || signature.parameters.len() != 2 => type_id,
    }
    None
}

/// They gained the annotation's own arguments in LLVM 12.
fn annotation(call: &mut Builder, intrinsic: Intrinsic) -> Option<Value> {
    let none = call.zero(call.ty(call.arguments[1]));
    call.with_argument(none).as_intrinsic(intrinsic)
}

/// Before LLVM 9, one that was free to reorder ignored its first argument.
fn ordered_reduction(call: &mut Builder, intrinsic: Intrinsic) -> Option<Value> {
    let [mut start, vector] = call.take()?;
    if call.flags().contains(Flags::FAST) {
        let neutral = call.i32((intrinsic == Intrinsic::VectorReduceFmul).into());
        start = call.cast(Opcode::UiToFp, neutral, call.result);
    }
    call.intrinsic(intrinsic, call.result, &[start, vector])
}

/// A negative offset counted from the end of the first vector.
fn splice(call: &mut Builder) -> Option<Value> {
    let ([left, right, offset], ty) = (call.take()?, call.result);
    let offset = call.immediate(offset)? as i32;
    if !ty.is_scalable() {
        let start = offset.checked_rem_euclid(ty.lanes() as i32)? as u32;
        return call.shuffle([left, right], ty.lanes(), |lane| start + lane);
    }
    let (name, count) =
        (if offset < 0 { "vector.splice.right" } else { "vector.splice.left" }, call.i32(offset.unsigned_abs()));
    call.call(name, &[ty], ty, &[left, right, count])
}

fn distance(call: &mut Builder, greater: IntPredicate) -> Option<Value> {
    let [left, right] = call.take()?;
    let is_greater = call.compare(greater, left, right);
    let (down, up) = (call.binary(Opcode::Sub, left, right), call.binary(Opcode::Sub, right, left));
    Some(call.select(is_greater, down, up))
}

/// It gave an `i32` in LLVM 11, and took the expression too. Clang's optimiser lowers it by the type attached to it.
fn type_id(call: &mut Builder) -> Option<Value> {
    let (&kind, first) = (call.arguments.last()?, *call.arguments.first()?);
    let number = if call.ty(first) == Type::I32 { first } else { call.i32(0) };
    let id = call.call("bpf.btf.type.id", &[], Type::I64, &[number, kind])?;
    call.keep_attachments();
    Some(call.convert(id, call.result))
}
