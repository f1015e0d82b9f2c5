//! The old intrinsics that load and store.

use lowr_ir::{Align, Intrinsic, Opcode, Type, Value};

use super::{Builder, mask_lanes, of, size};

fn natural_alignment(ty: Type) -> Option<Align> {
    Align::checked((size(ty) / 8).into()).ok()
}

pub fn unaligned_load(call: &mut Builder) -> Option<Value> {
    call.take().map(|[pointer]| call.load(call.result, pointer, Align::ONE))
}

pub fn unaligned_store(call: &mut Builder) -> Option<Value> {
    let [pointer, mut value] = call.take()?;
    if call.is("*.storel.dq") {
        let words = call.convert(value, of::<64>(call.ty(value)));
        value = call.lane(words, 0);
    }
    Some(call.store(value, pointer, Align::ONE))
}

pub fn streaming_load(call: &mut Builder) -> Option<Value> {
    let [pointer] = call.take()?;
    let load = call.load(call.result, pointer, natural_alignment(call.result)?);
    call.attach(load, "nontemporal", &[1])
}

pub fn streaming_store(call: &mut Builder) -> Option<Value> {
    let [pointer, mut value] = call.take()?;
    if call.is("x86.sse4a.*") {
        value = call.lane(value, 0);
    }
    let align = if call.ty(value).is_vector() { natural_alignment(call.ty(value))? } else { Align::ONE };
    let store = call.store(value, pointer, align);
    call.attach(store, "nontemporal", &[1])
}

fn masked_alignment(call: &Builder, ty: Type) -> Option<Align> {
    if call.is("*.{loadu.,storeu.,store.ss}*") { Some(Align::ONE) } else { natural_alignment(ty) }
}

pub fn masked_load(call: &mut Builder) -> Option<Value> {
    let ([pointer, kept, mask], ty) = (call.take()?, call.result);
    let align = masked_alignment(call, ty)?;
    if call.view().int(mask) == Some(-1) {
        return Some(call.load(ty, pointer, align));
    }
    let mask = mask_lanes(call, mask, ty.lanes())?;
    call.intrinsic(Intrinsic::MaskedLoad, ty, &[pointer, mask, kept]).inspect(|_| call.align_argument(0, align))
}

pub fn masked_store(call: &mut Builder) -> Option<Value> {
    let [pointer, value, mut mask] = call.take()?;
    let (ty, align) = (call.ty(value), masked_alignment(call, call.ty(value))?);
    if call.is("*.store.ss") {
        mask = call.with_int(Opcode::And, mask, 1)?;
    } else if call.view().int(mask) == Some(-1) {
        return Some(call.store(value, pointer, align));
    }
    let mask = mask_lanes(call, mask, ty.lanes())?;
    call.intrinsic(Intrinsic::MaskedStore, Type::VOID, &[value, pointer, mask])
        .inspect(|_| call.align_argument(1, align))
}

pub fn expanding_load(call: &mut Builder) -> Option<Value> {
    let [pointer, kept, mask] = call.take()?;
    let mask = mask_lanes(call, mask, call.result.lanes())?;
    call.intrinsic(Intrinsic::MaskedExpandload, call.result, &[pointer, mask, kept])
}

pub fn compressing_store(call: &mut Builder) -> Option<Value> {
    let [pointer, value, mask] = call.take()?;
    let mask = mask_lanes(call, mask, call.ty(value).lanes())?;
    call.intrinsic(Intrinsic::MaskedCompressstore, Type::VOID, &[value, pointer, mask])
}
