//! Addresses, loads and stores.
//!
//! Every constant offset goes in the access, however far away it was added: the verifier allows no access through a
//! context's pointer that has been changed.

use lowr_codegen::machine::{Anchor, Virtual};
use lowr_codegen::{Referent, Relocatable};
use lowr_ir::{Error, Instruction, InstructionId, Opcode, Ordering, Result, Type, Value, ensure};
use smallvec::SmallVec;

use super::build::{Build, Place, Source};
use super::extension::{self, Extension};
use super::{Selector, atomic, integer};
use crate::features::Features;
use crate::frame::MAX_FRAME_BYTES;
use crate::instructions::{Field, Op, Pseudo};
use crate::patch::Patch;
use crate::registers::GENERAL;

/// How many instructions are looked through for one address.
const MAX_STEPS: usize = 12;

pub fn size_of(ty: Type) -> u8 {
    if ty.is_ptr() { 8 } else { ty.bits().div_ceil(8) as u8 }
}

pub fn is_patched(s: &Selector, value: Value) -> bool {
    Patch::of(s.view, value).is_some()
}

pub fn address_of(s: &mut Selector, to: Virtual, anchor: Anchor, offset: i64) {
    if let Anchor::Global(id) = anchor {
        let global = &s.view.module[id];
        if global.thread_local.is_some() || global.name.starts_with(b"llvm.") {
            s.fail(Error::new(format!("BPF has no address for '{}'", global.name.escape_ascii())));
        }
    }
    if offset.unsigned_abs() < 1 << 30 {
        return Pseudo::Address.build().to(to).at(anchor).number(offset).pure().emit(s);
    }
    let (start, offset) = (Pseudo::Address.build().at(anchor).pure().value(s), Source::number(s, offset, true));
    integer::combine(s, Op::Add, true, to, start, offset);
}

/// What `value` adds a constant to, and that constant.
fn constant_step(s: &Selector, value: Value) -> Option<(Value, i64)> {
    let Some(id) = value.as_local() else {
        let Relocatable { plus: Some(Referent::Global(id)), minus: None, offset } = Relocatable::of(s.view, value)?
        else {
            return None;
        };
        return (value != id.into()).then_some((id.into(), offset));
    };
    let instruction = &s.view.function[id];
    let (&first, rest) = s.view.operands(instruction).split_first()?;
    let offset = match instruction.opcode {
        Opcode::GetElementPtr => s.view.element_steps(instruction.element(), rest, |_, _| None)?,
        Opcode::IntToPtr if instruction.ty == Type::PTR => 0,
        Opcode::PtrToInt if s.view.type_of(first) == Type::PTR => 0,
        Opcode::Add => s.view.int(rest[0])?,
        _ => return None,
    };
    Some((first, offset))
}

/// Takes off as much as `reach` allows.
fn without_offset(s: &Selector, pointer: Value, reach: u64) -> (Value, i64) {
    let further = |&(pointer, offset): &(Value, i64)| {
        let (base, step) = constant_step(s, pointer)?;
        Some((base, offset.checked_add(step).filter(|sum| sum.unsigned_abs() < reach)?))
    };
    std::iter::successors(Some((pointer, 0)), further).take(MAX_STEPS).last().unwrap_or((pointer, 0))
}

pub fn place(s: &mut Selector, pointer: Value) -> Place {
    let (base, offset) = without_offset(s, pointer, 1 << 15);
    let gep = s.view.defined_by(base, Opcode::GetElementPtr).filter(|gep| gep.element() == Type::I8 && offset == 0);
    if let Some(&[object, field]) = gep.map(|gep| s.view.operands(gep))
        && let Some((id, patch)) = Patch::of(s.view, field).filter(|(_, patch)| patch.is_short_offset())
    {
        return Place::new(Some(for_kernel(s, object, MAX_STEPS)), Anchor::Global(id), patch.value);
    }
    unpatched_place(s, pointer)
}

pub fn unpatched_place(s: &mut Selector, pointer: Value) -> Place {
    let (base, offset) = without_offset(s, pointer, 1 << 15);
    match s.slot_of(base).filter(|_| offset.unsigned_abs() <= MAX_FRAME_BYTES.into()) {
        Some(slot) => Place::new(None, Anchor::Slot(slot), offset),
        None => Place::new(Some(for_kernel(s, base, MAX_STEPS)), Anchor::None, offset),
    }
}

/// A pointer into an arena has the user's view of it until it is cast. That comes before any arithmetic, as the
/// verifier takes an arena's variable for a map's value, and would want an index to have bounds.
fn for_kernel(s: &mut Selector, pointer: Value, steps_left: usize) -> Virtual {
    let ty = s.view.type_of(pointer);
    if !ty.is_ptr() || ty.address_space() == 0 {
        return s.register(pointer);
    }
    let to = s.temporary(GENERAL);
    match s.view.defined_by(pointer, Opcode::GetElementPtr).filter(|_| steps_left > 0) {
        Some(gep) => {
            let base = for_kernel(s, s.view.operands(gep)[0], steps_left - 1);
            step(s, to, base, gep).unwrap_or_else(|error| s.fail(error));
        }
        None => cast_space(s, to, pointer, 0).unwrap_or_else(|error| s.fail(error)),
    }
    to
}

fn cast_space(s: &mut Selector, to: Virtual, pointer: Value, space: u32) -> Result<()> {
    let (old, from) = (s.view.type_of(pointer).address_space(), s.register(pointer));
    ensure!(old.max(space) <= u16::MAX.into(), "BPF's address spaces have numbers of 16 bits");
    Op::CastSpace.build().to(to).source(from).number(((space << 16 | old) as i32).into()).pure().emit(s);
    Ok(())
}

pub fn cast(s: &mut Selector, id: InstructionId, cast: &Instruction) -> Result<()> {
    let to = s.result(id);
    cast_space(s, to, s.view.operands(cast)[0], cast.ty.address_space())
}

pub fn element_pointer(s: &mut Selector, id: InstructionId, gep: &Instruction) -> Result<()> {
    let (to, (base, offset)) = (s.result(id), without_offset(s, id.into(), u64::MAX));
    if let Some(anchor) = s.slot_of(base).map(Anchor::Slot).or(base.as_global().map(Anchor::Global)) {
        address_of(s, to, anchor, offset);
        return Ok(());
    }
    let base = s.register(s.view.operands(gep)[0]);
    step(s, to, base, gep)
}

/// Adds the indices of `gep` to `base`. The constant comes last, so that pointers with one index share their bounds.
fn step(s: &mut Selector, to: Virtual, mut base: Virtual, gep: &Instruction) -> Result<()> {
    let mut indices = SmallVec::<[(Value, u64); 2]>::new();
    let offset = s.steps(gep, |index, size| indices.push((index, size)));
    let offset = offset.ok_or_else(|| s.unsupported("an address within a type of no fixed size"))?;
    for (index, size) in indices {
        if let Some((id, _)) = Patch::of(s.view, index).filter(|(_, patch)| size == 1 && patch.is_short_offset()) {
            let sum = s.temporary(GENERAL);
            Op::Add
                .build()
                .changing(sum, std::mem::replace(&mut base, sum), Field::Destination)
                .at(Anchor::Global(id))
                .pure()
                .emit(s);
            continue;
        }
        let mut term = s.register(index);
        if size != 1 {
            let (op, by) = if size.is_power_of_two() { (Op::Shl, size.ilog2().into()) } else { (Op::Mul, size) };
            let by = Source::number(s, by as i64, true);
            term = integer::combined(s, op, true, term, by);
        }
        base = integer::combined(s, Op::Add, true, base, term.into());
    }
    if offset != 0 {
        let offset = Source::number(s, offset, true);
        base = integer::combined(s, Op::Add, true, base, offset);
    }
    s.copy(to, base);
    Ok(())
}

pub fn load(s: &mut Selector, id: InstructionId, load: &Instruction) -> Result<()> {
    let (to, wide, size) = (s.result(id), integer::is_wide(s, load.ty), size_of(load.ty));
    if let Some((global, patch)) = Patch::of(s.view, id.into()) {
        // Not pure, so that it stays behind the test for whether the kernel has the field at all.
        let op = if patch.is_double() { Op::Constant } else { Op::Mov };
        op.build().wide(wide).to(to).at(Anchor::Global(global)).emit(s);
        return Ok(());
    }
    let (op, wide) = match atomic::ordering(s, load, size)? {
        Ordering::Acquire => (Op::LoadAcquire, size == 8),
        _ => (Op::Load, wide),
    };
    let place = place(s, s.view.operands(load)[0]);
    op.build().wide(wide).size(size).to(to).place(place, Field::Source).emit(s);
    Ok(())
}

pub fn store(s: &mut Selector, store: &Instruction) -> Result<()> {
    let (value, pointer) = (s.view.operands(store)[0], s.view.operands(store)[1]);
    let ty = s.view.type_of(value);
    let (op, wide) = match atomic::ordering(s, store, size_of(ty))? {
        Ordering::Release => (Op::StoreRelease, size_of(ty) == 8),
        _ => (Op::Store, integer::is_wide(s, ty)),
    };
    let source = match op == Op::Store && s.target.has(Features::STORE_NUMBER) {
        true => extension::source(s, value, Extension::Any, wide),
        false => s.register(value).into(),
    };
    let place = place(s, pointer);
    op.build().wide(wide).size(size_of(ty)).place(place, Field::Destination).source(source).emit(s);
    Ok(())
}
