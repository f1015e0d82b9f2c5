//! Joins loads and stores of neighbouring bytes into wider ones, for a little-endian target.
//!
//! The optimiser leaves these apart, as it does not know whether unaligned accesses and swapping bytes are cheap.

use lowr_ir::{Access, Align, ConstantKind, InstructionId, Intrinsic, Opcode, Type, Value, View};
use smallvec::SmallVec;

use super::Body;
use super::mobility::{Mobility, mobility};

/// How far above their use the loads of one number may be.
const MAX_DISTANCE: usize = 48;
/// The most stores that are looked at together.
const MAX_RUN: usize = 32;
/// How many steps of an address are looked through.
const MAX_STEPS: usize = 4;

/// A pointer as another and a constant offset.
fn split_address(view: View, mut pointer: Value) -> (Value, i64) {
    let mut offset = 0i64;
    for _ in 0..MAX_STEPS {
        let Some(gep) = view.defined_by(pointer, Opcode::GetElementPtr) else { break };
        let Some(step) = view.element_steps(gep.element(), &view.operands(gep)[1..], |_, _| None) else { break };
        (pointer, offset) = (view.operands(gep)[0], offset.wrapping_add(step));
    }
    (pointer, offset)
}

/// If `value` is another shifted by whole bytes: that one and their number. Otherwise itself and 0.
fn unshifted(view: View, value: Value, opcode: Opcode) -> (Value, i64) {
    let operands = view.defined_by(value, opcode).map(|shift| view.operands(shift));
    match operands.map(|operands| (operands[0], view.int(operands[1]))) {
        Some((inner, Some(bits @ 0..64))) if bits % 8 == 0 => (inner, bits / 8),
        _ => (value, 0),
    }
}

/// For the places in a number of bytes that follow each other in memory: the lowest, and whether they descend.
fn byte_order(mut places: impl Iterator<Item = i64> + Clone) -> Option<(i64, bool)> {
    let (lowest, first) = (places.clone().min()?, places.next()?);
    let direction = if first == lowest { 1 } else { -1 };
    (1..).zip(places).all(|(index, place)| place == first + direction * index).then_some((lowest, direction < 0))
}

fn convert(body: &mut Body, opcode: Opcode, value: Value, ty: Type) -> Value {
    if body.view().type_of(value) == ty { value } else { body.emit(opcode, ty, &[value]) }
}

#[derive(Clone, Copy)]
struct LoadedByte {
    load: InstructionId,
    base: Value,
    offset: i64,
    /// In the number, from its lowest byte.
    place: i64,
}

/// Takes the outermost `or` of a tree first.
pub(super) fn join_loads(body: &mut Body, ors: &[InstructionId]) {
    for &id in ors.iter().rev() {
        let mut bytes = SmallVec::new();
        if body.uses(id) > 0 && gather(body, id, &mut bytes, 0).is_some() {
            bytes.sort_unstable_by_key(|byte| byte.offset);
            join(body, id, &bytes);
        }
    }
}

fn gather(body: &Body, or: InstructionId, bytes: &mut SmallVec<[LoadedByte; 8]>, depth: usize) -> Option<()> {
    let view = body.view();
    let only =
        |value: Value, opcode| value.as_local().filter(|&id| body.function[id].opcode == opcode && body.uses(id) == 1);
    for &operand in view.operands(&body.function[or]) {
        if let Some(inner) = only(operand, Opcode::Or).filter(|_| depth < 8) {
            gather(body, inner, bytes, depth + 1)?;
            continue;
        }
        let (extended, place) =
            only(operand, Opcode::Shl).map_or((operand, 0), |_| unshifted(view, operand, Opcode::Shl));
        let load = only(body.operand(only(extended, Opcode::ZExt)?, 0), Opcode::Load)?;
        let (base, offset) = split_address(view, body.operand(load, 0));
        let is_byte = body.function[load].ty == Type::I8 && body.function[load].is_plain_access();
        (is_byte && bytes.len() < 8).then(|| bytes.push(LoadedByte { load, base, offset, place }))?;
    }
    Some(())
}

fn join(body: &mut Body, id: InstructionId, bytes: &[LoadedByte]) -> Option<()> {
    let (ty, first, narrow) = (body.function[id].ty, bytes[0], Type::int(8 * bytes.len() as u32));
    let are_adjacent = (0..)
        .zip(bytes)
        .all(|(index, byte)| (byte.base, byte.offset) == (first.base, first.offset.wrapping_add(index)));
    let (lowest, is_swapped) = byte_order(bytes.iter().map(|byte| byte.place))?;
    let fits = bytes.len().is_power_of_two() && 8 * lowest as u32 + narrow.bits() <= ty.bits();
    let last = last_load(body, id, bytes).filter(|_| are_adjacent && fits)?;
    body.go_before(last);
    let load = body.instruction(Opcode::Load, narrow).with_access(Access::plain(Align::ONE));
    let loaded = body.insert(load, &[body.operand(first.load, 0)]).into();
    body.go_before(id);
    let ordered = if is_swapped { body.intrinsic(Intrinsic::Bswap, narrow, &[loaded]) } else { loaded };
    let extended = convert(body, Opcode::ZExt, ordered, ty);
    let result = body.shift(Opcode::Shl, extended, 8 * lowest as u32);
    body.replace(id, result);
    // With another user, no part of the tree is taken for a tree of its own.
    bytes.iter().for_each(|byte| body.count_uses(&[byte.load.into()]));
    Some(())
}

/// Fails unless all the loads are close above `user`, with no write between them.
fn last_load(body: &Body, user: InstructionId, bytes: &[LoadedByte]) -> Option<InstructionId> {
    let is_load = |id: InstructionId| bytes.iter().any(|byte| byte.load == id);
    let above = std::iter::successors(body.previous(user), |&id| body.previous(id)).take(MAX_DISTANCE);
    let unchanged =
        above.skip_while(|&id| !is_load(id)).take_while(|&id| mobility(body.view(), id) != Mobility::Writes);
    let mut loads = unchanged.filter(|&id| is_load(id));
    loads.next().filter(|_| loads.nth(bytes.len() - 2).is_some())
}

#[derive(Clone, Copy)]
struct Store {
    id: InstructionId,
    offset: i64,
    size: i64,
    value: Value,
}

/// Works on runs of stores through one pointer, with no other access to memory between them.
pub(super) fn join_stores(body: &mut Body, stores: &[InstructionId], widest: i64) {
    let (mut run, mut base) = (SmallVec::<[Store; MAX_RUN]>::new(), Value::FALSE);
    for &id in stores {
        let (view, value) = (body.view(), body.operand(id, 0));
        let (ty, (own_base, offset)) = (view.type_of(value), split_address(view, body.operand(id, 1)));
        let size = body.module.store_size(ty).map_or(i64::MAX, |size| size as i64);
        let goes_on = own_base == base
            && (1..MAX_RUN).contains(&run.len())
            && run
                .iter()
                .all(|it| it.offset.saturating_add(it.size) <= offset || offset.saturating_add(size) <= it.offset)
            && (run[run.len() - 1].id.0 + 1..id.0)
                .all(|between| mobility(view, InstructionId(between)) == Mobility::Free);
        if !goes_on {
            join_run(body, base, &mut run, widest);
            run.clear();
        }
        base = own_base;
        run.push(Store { id, offset, size, value });
    }
    join_run(body, base, &mut run, widest);
}

/// Each new store takes the place of the last of those that it joins.
fn join_run(body: &mut Body, base: Value, mut run: &mut [Store], widest: i64) {
    run.sort_unstable_by_key(|store| store.offset);
    while run.len() > 1 {
        let count = [16, 8, 4, 2].into_iter().filter(|&size| size <= widest).find_map(|size| {
            let group = covering(run, size)?;
            let last = group.iter().map(|store| store.id).max()?;
            body.go_before(last);
            let value = constant(body, group, size).or_else(|| whole(body, group))?;
            let offset = body.int(Type::I64, group[0].offset);
            let address = body.offset(base, offset);
            body.insert(
                body.instruction(Opcode::Store, Type::VOID).with_access(Access::plain(Align::ONE)),
                &[value, address],
            );
            group.iter().for_each(|store| body.remove(store.id));
            Some(group.len())
        });
        run = &mut run[count.unwrap_or(1)..];
    }
}

/// The first few stores, if they fill just `size` bytes.
fn covering(run: &[Store], size: i64) -> Option<&[Store]> {
    let mut filled = 0i64;
    let adjacent = run.iter().map_while(|store| {
        let follows = filled < size && store.size > 0 && store.offset == run[0].offset.wrapping_add(filled);
        filled = filled.saturating_add(store.size);
        follows.then_some(filled)
    });
    adjacent.enumerate().find(|&(index, end)| end == size && index > 0).map(|(last, _)| &run[..=last])
}

/// What stores of constants write together. More than a word is worth joining only if it is zero.
fn constant(body: &mut Body, group: &[Store], size: i64) -> Option<Value> {
    let view = body.view();
    let bits = group.iter().rev().try_fold(0u128, |above, store| {
        let is_null = view
            .constant(store.value)
            .is_some_and(|(it, _)| it.ty == Type::PTR && matches!(it.kind, ConstantKind::Zero));
        let bits = if is_null { Some(0) } else { view.unsigned(store.value) };
        Some(above << (8 * store.size) | u128::from(bits?))
    })?;
    match size {
        16 => (bits == 0).then(|| body.function.constants.zero(Type::vector(Type::I64, 2))),
        _ => Some(body.int(Type::int(8 * size as u32), bits as i64)),
    }
}

/// The number that the stores write byte by byte, in the order of memory.
fn whole(body: &mut Body, group: &[Store]) -> Option<Value> {
    let view = body.view();
    let byte = |store: &Store| {
        let trunc = view.defined_by(store.value, Opcode::Trunc).filter(|trunc| trunc.ty == Type::I8)?;
        Some(unshifted(view, view.operands(trunc)[0], Opcode::LShr))
    };
    let bytes: SmallVec<[(Value, i64); 8]> = group.iter().map(byte).collect::<Option<_>>()?;
    let (source, narrow) = (bytes[0].0, Type::int(8 * bytes.len() as u32));
    let (lowest, is_swapped) = byte_order(bytes.iter().map(|byte| byte.1))?;
    if bytes.iter().any(|byte| byte.0 != source) || narrow.bits() > view.type_of(source).bits() {
        return None;
    }
    let shifted = body.shift(Opcode::LShr, source, 8 * lowest as u32);
    let number = convert(body, Opcode::Trunc, shifted, narrow);
    Some(if is_swapped { body.intrinsic(Intrinsic::Bswap, narrow, &[number]) } else { number })
}
