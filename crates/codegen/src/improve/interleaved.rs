//! Loads and stores of records' fields, which a vectoriser writes as one wide access and some shuffles.
//!
//! Some targets deal the lanes out to several registers, or gather them, as they load or store.

use lowr_ir::{InstructionId, Intrinsic, Opcode, Type, Value, View};
use smallvec::SmallVec;

use super::{Body, Costs};

const MAX_FIELDS: u32 = 4;
const MAX_LANES: u32 = 256;

/// The target's way to move `fields` vectors of the type `piece` at a time.
#[derive(Clone, Copy)]
struct Access {
    intrinsic: Intrinsic,
    piece: Type,
    fields: u32,
}

impl Access {
    /// For records of which `field` holds one field each.
    fn new(target: &impl Costs, field: Type, fields: u32, is_store: bool) -> Option<Access> {
        let is_regular = !field.is_scalable() && field.lanes().is_power_of_two() && field.lanes() <= MAX_LANES;
        (1..=field.lanes().ilog2()).rev().filter(|_| is_regular && (2..=MAX_FIELDS).contains(&fields)).find_map(|log| {
            let piece = Type::vector(field.scalar(), 1 << log);
            Some(Access { intrinsic: target.interleaved_access(piece, fields, is_store)?, piece, fields })
        })
    }

    /// Of the record with this number.
    fn address(self, body: &mut Body, base: Value, record: u32) -> Value {
        let bits = body.module.data_layout.bits(self.piece.scalar());
        let offset = body.int(Type::I64, bits as i64 / 8 * i64::from(record * self.fields));
        if record == 0 { base } else { body.offset(base, offset) }
    }
}

pub(super) fn join_loads(body: &mut Body, shuffles: &[InstructionId], target: &impl Costs) {
    let source = |&id: &InstructionId| {
        let load = body.view().defined_by(body.operand(id, 0), Opcode::Load).filter(|it| it.is_plain_access())?;
        let (fields, mask) = (load.ty.lanes() / body.function[id].ty.lanes(), body.operand(id, 2));
        let field = progression(body.view(), mask, (0, 1), fields).filter(|&start| start < fields)?;
        Some((body.operand(id, 0).as_local()?, field, id))
    };
    let mut found = Vec::from_iter(shuffles.iter().filter_map(source));
    found.sort_unstable_by_key(|&(load, _, shuffle)| (load.0, shuffle.0));
    for users in found.chunk_by(|one, next| one.0 == next.0) {
        let (load, ty) = (users[0].0, body.function[users[0].2].ty);
        let (lanes, base) = (body.function[load].ty.lanes(), body.operand(load, 0));
        let is_whole = body.uses(load) as usize == users.len() && users.iter().all(|it| body.function[it.2].ty == ty);
        let access = Access::new(target, ty, lanes / ty.lanes(), false);
        let Some(access) = access.filter(|it| is_whole && it.fields * ty.lanes() == lanes) else { continue };
        body.go_before(load);
        let result = body.module.types.literal_struct(&vec![access.piece; access.fields as usize], false);
        let loads = Vec::from_iter((0..ty.lanes()).step_by(access.piece.lanes() as usize).map(|record| {
            let address = access.address(body, base, record);
            body.intrinsic(access.intrinsic, result, &[address])
        }));
        for &(_, field, shuffle) in users {
            let index = body.int(Type::I32, field.into());
            let piece = |&all: &Value| body.emit(Opcode::ExtractValue, access.piece, &[all, index]);
            let mut pieces = Vec::from_iter(loads.iter().map(piece));
            while pieces.len() > 1 {
                let lanes = 2 * body.view().type_of(pieces[0]).lanes();
                pieces = pieces.chunks(2).map(|pair| slice(body, [pair[0], pair[1]], 0, lanes)).collect();
            }
            body.replace(shuffle, pieces[0]);
        }
    }
}

pub(super) fn join_stores(body: &mut Body, stores: &[InstructionId], target: &impl Costs) {
    for &store in stores {
        let Some(shuffle) = body.view().defined_by(body.operand(store, 0), Opcode::ShuffleVector) else { continue };
        let (ty, &[left, right, mask]) = (shuffle.ty, body.view().operands(shuffle)) else { continue };
        let found =
            (2..=MAX_FIELDS).filter(|fields| ty.lanes() % fields == 0 && !ty.is_scalable()).find_map(|fields| {
                let (records, sources) = (ty.lanes() / fields, 2 * body.view().type_of(left).lanes());
                let start =
                    |field| progression(body.view(), mask, (field, fields), 1).filter(|it| it + records <= sources);
                let starts = (0..fields).map(start).collect::<Option<SmallVec<[u32; 4]>>>()?;
                Some((Access::new(target, Type::vector(ty.scalar(), records), fields, true)?, starts))
            });
        let Some((access, starts)) = found else { continue };
        body.go_before(store);
        let lanes = access.piece.lanes();
        for record in (0..ty.lanes() / access.fields).step_by(lanes as usize) {
            let mut arguments = Vec::from_iter(starts.iter().map(|it| field(body, [left, right], it + record, lanes)));
            arguments.push(access.address(body, body.operand(store, 1), record));
            body.intrinsic(access.intrinsic, Type::VOID, &arguments);
        }
        body.remove(store);
    }
}

/// The first number, if every `stride`th lane of a mask, from `first` on, is `step` more than the one before.
fn progression(view: View, mask: Value, (first, stride): (u32, u32), step: u32) -> Option<u32> {
    let picks = (first..view.type_of(mask).lanes()).step_by(stride as usize).map(|lane| view.lane(mask, lane));
    let mut starts = (0..).zip(picks).filter_map(|(index, pick)| Some(pick?.wrapping_sub(index * u64::from(step))));
    let start = starts.next()?;
    starts.all(|it| it == start).then(|| start.try_into().ok())?
}

/// As [`slice`], but a vector that was only joined to others is taken as it is.
fn field(body: &mut Body, sources: [Value; 2], start: u32, lanes: u32) -> Value {
    let view = body.view();
    let length = view.type_of(sources[0]).lanes();
    let (source, offset) = (sources[(start / length) as usize], start % length);
    match view.defined_by(source, Opcode::ShuffleVector).map(|it| view.operands(it)) {
        _ if (offset, length) == (0, lanes) => source,
        Some(&[low, high, mask])
            if offset + lanes <= length
                && 2 * view.type_of(low).lanes() == length
                && view.run_start(mask) == Some(0) =>
        {
            field(body, [low, high], offset, lanes)
        }
        _ => slice(body, sources, start, lanes),
    }
}

/// A run of the lanes of two vectors.
fn slice(body: &mut Body, [left, right]: [Value; 2], start: u32, lanes: u32) -> Value {
    let picks = (start..start + lanes).filter_map(|lane| Value::small_int(Type::I32, lane.into()));
    let mask = body.function.constants.aggregate(Type::vector(Type::I32, lanes), picks);
    body.emit(Opcode::ShuffleVector, Type::vector(body.view().type_of(left).scalar(), lanes), &[left, right, mask])
}
