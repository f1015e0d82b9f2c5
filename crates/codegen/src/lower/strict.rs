//! Constrained floating point: each operation becomes the plain one, pinned to its place.
//!
//! Nothing here folds an operation on floats or moves one upwards. The pin keeps it from moving down, past a change
//! of the rounding mode or a test of the flags, and from being dropped. It always uses the current rounding mode.

use lowr_ir::{Decoder, Error, FloatPredicate, InstructionId, Intrinsic, Opcode, Result, Type, Value, bail, ensure};
use smallvec::SmallVec;

use super::text_of;
use crate::body::Body;

/// `name` is what follows `constrained.` in the callee's.
pub(super) fn lower(body: &mut Body, id: InstructionId, name: &[u8], decoder: &mut dyn Decoder) -> Result<()> {
    let (view, ty) = (body.view(), body.function[id].ty);
    let arguments = view.call(&body.function[id]).arguments;
    let count = arguments.iter().take_while(|&&argument| view.type_of(argument) != Type::METADATA).count();
    let (values, notes) = (SmallVec::<[Value; 3]>::from_slice(&arguments[..count]), arguments.get(count).copied());
    let types = SmallVec::<[Type; 3]>::from_iter(values.iter().map(|&value| view.type_of(value)));
    let stem = name.split(|&byte| byte == b'.').next().unwrap_or_default();
    body.go_before(id);
    let result = match (stem, Opcode::from_name(stem), notes) {
        (b"fcmp" | b"fcmps", _, Some(predicate)) => {
            ensure!(fits(Opcode::FCmp, &types, ty), "the comparison has the wrong types");
            let predicate = FloatPredicate::from_name(&text_of(body.function, predicate, decoder)?);
            if stem == b"fcmps" {
                signal_if_unordered(body, ty, &values);
            }
            compare(body, predicate.ok_or_else(|| Error::new("the comparison has no such predicate"))?, ty, &values)
        }
        (_, Some(opcode), _) if opcode != Opcode::FCmp && fits(opcode, &types, ty) => body.emit(opcode, ty, &values),
        _ => {
            let (types, signature) = (&body.module.types, body.module.types.function(ty, &types, false));
            let plain = Intrinsic::from_name(&[b"llvm.", name].concat());
            let Some(plain) = plain.filter(|it| !it.has_side_effects() && it.matches(types, signature)) else {
                bail!("the intrinsic 'llvm.experimental.constrained.{}' is not supported", name.escape_ascii());
            };
            body.intrinsic(plain, ty, &values)
        }
    };
    let pinned = body.intrinsic(Intrinsic::Pin, ty, &[result]);
    body.replace(id, pinned);
    Ok(())
}

/// Whether the plain instruction is one on floats, and takes and gives these types.
fn fits(opcode: Opcode, operands: &[Type], result: Type) -> bool {
    use Opcode::*;
    let is_float = |ty: Type| ty.scalar().is_float();
    match (opcode, operands) {
        (FAdd | FSub | FMul | FDiv | FRem, &[left, right]) => is_float(left) && left == right && left == result,
        (FCmp, &[left, right]) => is_float(left) && left == right && result == left.with_scalar(Type::I1),
        (_, &[from]) if from.with_scalar(Type::I1) != result.with_scalar(Type::I1) => false,
        (FpExt, &[from]) => is_float(from) && is_float(result) && from.bits() < result.bits(),
        (FpTrunc, &[from]) => is_float(from) && is_float(result) && from.bits() > result.bits(),
        (FpToSi | FpToUi, &[from]) => is_float(from) && result.scalar().is_int(),
        (SiToFp | UiToFp, &[from]) => from.scalar().is_int() && is_float(result),
        _ => false,
    }
}

fn compare(body: &mut Body, predicate: FloatPredicate, ty: Type, operands: &[Value]) -> Value {
    body.insert(body.instruction(Opcode::FCmp, ty).with_detail(predicate as u8), operands).into()
}

/// Raises the invalid-operation flag if either operand is a NaN, by taking infinity from itself.
fn signal_if_unordered(body: &mut Body, mask: Type, operands: &[Value]) {
    let (is_unordered, floats) = (compare(body, FloatPredicate::Uno, mask, operands), mask.with_scalar(Type::FLOAT));
    let [infinity, zero] = [f32::INFINITY, 0.0].map(|number| {
        let scalar = body.function.constants.from_bytes(Type::FLOAT, &number.to_le_bytes());
        body.splat(floats, scalar)
    });
    let chosen = body.emit(Opcode::Select, floats, &[is_unordered, infinity, zero]);
    let difference = body.binary(Opcode::FSub, chosen, chosen);
    body.intrinsic(Intrinsic::Pin, floats, &[difference]);
}
