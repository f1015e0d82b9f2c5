//! The old intrinsics that compute: arithmetic, logic, rotations and conversions.

use lowr_ir::{Intrinsic, Opcode, Type, Value};

use super::{Builder, CURRENT_ROUNDING, blend, integers, own, size, stem, take_rounding};
use crate::upgrade::intrinsics::matches;

/// Works on the bits of any lanes. The left operand may be inverted first.
pub fn logic(call: &mut Builder, opcode: Opcode, inverts: bool) -> Option<Value> {
    let [mut left, right] = call.retype(0, integers)?.retype(1, integers)?.take()?;
    if inverts {
        left = call.with_int(Opcode::Xor, left, -1)?;
    }
    let bits = call.binary(opcode, left, right);
    Some(call.convert(bits, call.result))
}

pub fn select_bits(call: &mut Builder) -> Option<Value> {
    let [set, unset, mask] = call.retype(0, integers)?.retype(1, integers)?.retype(2, integers)?.take()?;
    let differences = call.binary(Opcode::Xor, set, unset);
    let changes = call.binary(Opcode::And, differences, mask);
    let bits = call.binary(Opcode::Xor, unset, changes);
    Some(call.convert(bits, call.result))
}

/// Only an intrinsic can have a rounding mode of its own.
pub fn rounded(call: &mut Builder, opcode: Opcode) -> Option<Value> {
    match take_rounding(call, 2) {
        Some(mode) => own(call.with_argument(mode), "avx512.$.*"),
        None => call.as_binary(opcode),
    }
}

pub fn square_root(call: &mut Builder) -> Option<Value> {
    match take_rounding(call, 1) {
        Some(mode) => own(call.with_argument(mode), "avx512.$.*"),
        None => call.as_intrinsic(Intrinsic::Sqrt),
    }
}

pub fn first_lane(call: &mut Builder, opcode: Opcode) -> Option<Value> {
    let vectors = call.take::<2>()?;
    let [left, right] = vectors.map(|vector| call.lane(vector, 0));
    let result = call.binary(opcode, left, right);
    Some(call.with_first_lane(vectors[0], result))
}

/// AVX-512's first had two arguments, and took the upper lanes from the other.
pub fn first_square_root(call: &mut Builder) -> Option<Value> {
    let (&upper, &source) = call.arguments.first().zip(call.arguments.last())?;
    let square = call.lane(source, 0);
    let root = call.intrinsic(Intrinsic::Sqrt, call.ty(square), &[square])?;
    Some(call.with_first_lane(upper, root))
}

/// Converts as many of the argument's lanes as the result has.
pub fn convert(call: &mut Builder, opcode: Opcode) -> Option<Value> {
    let mode = take_rounding(call, 1);
    let source = call.take().and_then(|[source]| call.resize(source, call.result.lanes()))?;
    let name = if opcode == Opcode::SiToFp { "x86.avx512.sitofp.round" } else { "x86.avx512.uitofp.round" };
    match mode {
        Some(mode) => call.call(name, &[call.result, call.ty(source)], call.result, &[source, mode]),
        None => Some(call.cast(opcode, source, call.result)),
    }
}

pub fn from_halves(call: &mut Builder) -> Option<Value> {
    convert(call.retype(0, |ty| ty.with_scalar(Type::HALF))?, Opcode::FpExt)
}

/// One has a rounding mode, but is always exact.
pub fn convert_first_lane(call: &mut Builder, opcode: Opcode) -> Option<Value> {
    let &[upper, source] = call.arguments.first_chunk()?;
    let source = if call.ty(source).is_vector() { call.lane(source, 0) } else { source };
    let converted = call.cast(opcode, source, call.result.scalar());
    Some(call.with_first_lane(upper, converted))
}

pub fn multiply_even_lanes(call: &mut Builder, extension: Opcode) -> Option<Value> {
    let ty = call.result;
    for index in 0..2 {
        let wide = call.retype(index, |_| ty)?.arguments[index];
        call.arguments[index] = match extension {
            Opcode::SExt => call.with_int(Opcode::Shl, wide, 32).and_then(|high| call.with_int(Opcode::AShr, high, 32)),
            _ => call.with_int(Opcode::And, wide, u32::MAX.into()),
        }?;
    }
    call.as_binary(Opcode::Mul)
}

pub fn rotate(call: &mut Builder, direction: Intrinsic) -> Option<Value> {
    call.arguments.insert(0, *call.arguments.first()?);
    funnel(call, direction)
}

/// The count may be one for all lanes. To the right, the first operand is the low half.
pub fn funnel(call: &mut Builder, direction: Intrinsic) -> Option<Value> {
    let ([first, second, mut count], ty) = (call.take()?, call.result);
    if let Some(number) = call.immediate(count) {
        count = call.int(ty, (number % ty.bits().max(1)).into())?;
    } else if call.ty(count).is_int() {
        let scalar = call.convert(count, ty.scalar());
        count = call.splat(scalar, ty)?;
    }
    call.intrinsic(
        direction,
        ty,
        &if direction == Intrinsic::Fshl { [first, second, count] } else { [second, first, count] },
    )
}

/// Multiplication and addition in one, with each choice of signs, masks and lanes.
pub fn fused(call: &mut Builder) -> Option<Value> {
    let (stem, ty) = (stem(call), call.result);
    let (mode, is_scalar) = (take_rounding(call, 4), matches("*.s?", stem));
    let mask = if call.arguments.len() == 4 { call.arguments.pop() } else { None };
    let vectors = call.take::<3>()?;
    let mut terms = vectors.map(|vector| if is_scalar { call.lane(vector, 0) } else { vector });
    let kept_index = if call.is("*.mask3.*") { 2 } else { 0 };
    let (kept, lanes) = (terms[kept_index], call.ty(terms[0]));
    for (index, negates) in [(1, stem.starts_with(b"vfn")), (2, matches("vf{m,nm}sub*", stem))] {
        if negates {
            terms[index] = call.make(Opcode::FNeg, lanes, &[terms[index]]);
        }
    }
    let mut result = multiply_and_add(call, terms, mode, matches("vfm{addsub,subadd}*", stem))?;
    if let Some(mask) = mask {
        let kept = if call.is("*.maskz.*") { call.zero(lanes) } else { kept };
        result = blend(call, mask, result, kept)?;
    }
    if is_scalar {
        let upper = if call.is("x86.fma4.*") { call.zero(ty) } else { vectors[kept_index] };
        result = call.with_first_lane(upper, result);
    }
    Some(result)
}

fn multiply_and_add(call: &mut Builder, terms: [Value; 3], mode: Option<Value>, alternates: bool) -> Option<Value> {
    let ty = call.ty(terms[0]);
    let (lanes, operation) =
        (if ty.bits() == 32 { "ps" } else { "pd" }, if alternates { "vfmaddsub" } else { "vfmadd" });
    let name = match (size(ty), mode) {
        (_, None) if !alternates => return call.intrinsic(Intrinsic::Fma, ty, &terms),
        (128, _) => return call.call(&format!("x86.fma.{operation}.{lanes}"), &[], ty, &terms),
        (256, _) => return call.call(&format!("x86.fma.{operation}.{lanes}.256"), &[], ty, &terms),
        (512, _) => format!("x86.avx512.{operation}.{lanes}.512"),
        (bits, _) => format!("x86.avx512.{operation}.f{bits}"),
    };
    let mode = mode.unwrap_or_else(|| call.i32(CURRENT_ROUNDING));
    call.call(&name, &[], ty, &[terms[0], terms[1], terms[2], mode])
}
