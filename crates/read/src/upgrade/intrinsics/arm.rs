//! The intrinsics of AArch64, and those of 32-bit Arm that have become generic.

use lowr_ir::{Intrinsic, Opcode, Signature, Type, Value};

use super::{Builder, Step};

pub fn step(name: &[u8], signature: &Signature) -> Option<Step> {
    table! { name;
        "neon.vclz.*" => |call| call.with_argument(Value::FALSE).as_intrinsic(Intrinsic::Ctlz),
        "neon.addp.*" if signature.result.scalar().is_float() => |call| call.as_call("aarch64.neon.faddp", &[call.result]),
        "neon.bfcvt" => |call| call.take().map(|[single]| call.cast(Opcode::FpTrunc, single, call.result)),
        "neon.bfcvtn" => |call| narrow(call, None),
        "neon.bfcvtn2" => |call| narrow(call, call.arguments.first().copied()),
        "sve.{bfdot,bfmlalb,bfmlalt}.lane" => |call| second_version(call.retype(3, |_| Type::I32)?),
        "sve.{fcvt,fcvtnt}.bf16f32" => narrow_predicate,
        "sve.tuple.get.*" => part_of_tuple,
        "sve.tuple.set.*" => |call| {
            let [tuple, index, part] = call.take()?;
            with_part(call, tuple, call.immediate(index)?, part)
        },
        "sve.tuple.create?.*" => |call| tuple(call, &call.arguments.clone()),
        "sve.ld{2,3,4}.nxv*" => load_tuple,
    }
    None
}

/// Four `bfloat`s go into the low half of a vector of zeros, or above the low half of `low`.
fn narrow(call: &mut Builder, low: Option<Value>) -> Option<Value> {
    let narrowed = call.cast(Opcode::FpTrunc, *call.arguments.last()?, Type::vector(Type::BFLOAT, 4));
    let Some(low) = low else { return call.resize(narrowed, 8) };
    let low = call.resize(low, 4)?;
    call.shuffle([low, narrowed], 8, |lane| lane)
}

fn second_version(call: &mut Builder) -> Option<Value> {
    call.as_call(&format!("{}.v2", call.name.escape_ascii()), &[])
}

/// The predicate had a lane for each result, and now has one for each source.
fn narrow_predicate(call: &mut Builder) -> Option<Value> {
    let [_, predicate, source] = call.take()?;
    let (bytes, narrow) = (Type::checked_vector(Type::I1, 16, true).ok()?, call.ty(source).with_scalar(Type::I1));
    let wide = call.call("aarch64.sve.convert.to.svbool", &[call.ty(predicate)], bytes, &[predicate])?;
    call.arguments[1] = call.call("aarch64.sve.convert.from.svbool", &[narrow], narrow, &[wide])?;
    second_version(call)
}

/// A tuple was one long vector.
fn part_of_tuple(call: &mut Builder) -> Option<Value> {
    let [tuple, index] = call.take()?;
    let start = call.int(Type::I64, i64::from(call.immediate(index)?) * i64::from(call.result.lanes()))?;
    call.intrinsic(Intrinsic::VectorExtract, call.result, &[tuple, start])
}

fn with_part(call: &mut Builder, tuple: Value, index: u32, part: Value) -> Option<Value> {
    let start = call.int(Type::I64, i64::from(index) * i64::from(call.ty(part).lanes()))?;
    call.intrinsic(Intrinsic::VectorInsert, call.result, &[tuple, part, start])
}

fn tuple(call: &mut Builder, parts: &[Value]) -> Option<Value> {
    let empty = call.poison(call.result);
    (0..).zip(parts).try_fold(empty, |tuple, (index, &part)| with_part(call, tuple, index, part))
}

fn load_tuple(call: &mut Builder) -> Option<Value> {
    let count = (2..=4).find(|count| call.is(&format!("*.ld{count}.*")))?;
    let part = Type::checked_vector(call.result.scalar(), (call.result.lanes() / count).into(), true).ok()?;
    let parts = call.module().types.literal_struct(&vec![part; count as usize], false);

    let loaded = call.call(&format!("aarch64.sve.ld{count}.sret"), &[part], parts, &call.take::<2>()?)?;
    let parts: Option<Vec<_>> = (0..count).map(|index| call.member(loaded, index)).collect();
    tuple(call, &parts?)
}
