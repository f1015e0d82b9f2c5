//! Loads and stores.

use lowr_codegen::Goal;
use lowr_codegen::machine::{Anchor, Effects, Virtual};
use lowr_codegen::select::Select;
use lowr_ir::{Instruction, InstructionId, Ordering, Result, Type, Value};

use super::address::{self, Mem};
use super::{Selector, atomic, build, integer, symbols, vector};
use crate::emit::transfer;
use crate::instructions::{EXACT, Kind, Op, Size};
use crate::registers::GENERAL_64;

#[inline]
pub fn load(s: &mut Selector, id: InstructionId, load: &Instruction, pointer: Value) -> Result<()> {
    let (to, start) = (s.result(id), s.machine.instructions.len());
    if load.access().ordering > Ordering::Monotonic {
        atomic::load(s, to, load, pointer);
    } else if s.target.class(load.ty).is_none() {
        let from = address::of(s, pointer);
        s.load_parts(to, load.ty, from)?;
    } else {
        let size = Size::of(load.ty).entire();
        let from = address::single(s, pointer, size);
        if s.must_sign_extend(id) {
            s.machine.classes[to.index()] = GENERAL_64;
            Op::Ldrs.at(size).to(to).memory(from).emit(s);
        } else {
            load_part(s, to, size, from);
        }
    }
    mark_unless_plain(s, load, start);
    Ok(())
}

/// Marks the accesses among the machine instructions from `start` on.
#[inline]
fn mark_unless_plain(s: &mut Selector, access: &Instruction, start: usize) {
    if !access.is_plain_access() {
        let is_access = |op: Op| op.row().operands().last() == Some(&Kind::Address);
        s.machine.instructions[start..]
            .iter_mut()
            .filter(|it| Op::of(it.opcode).is_some_and(is_access))
            .for_each(|it| it.condition |= EXACT);
    }
}

#[inline]
pub fn load_part(s: &mut Selector, to: Virtual, size: Size, from: Mem) {
    transfer(s.machine.class(to), false).at(size.entire()).to(to).memory(from).emit(s);
}

pub fn load_from_pool(s: &mut Selector, to: Virtual, size: Size, entry: Anchor) {
    transfer(s.machine.class(to), false).at(size.entire()).to(to).symbol(entry, symbols::reach(s, entry)).emit(s);
    build::set_effects(s, Effects::None);
}

#[inline]
pub fn store(s: &mut Selector, store: &Instruction, value: Value, pointer: Value) -> Result<()> {
    let (ty, start) = (s.view.type_of(value), s.machine.instructions.len());
    if store.access().ordering > Ordering::Monotonic {
        Op::Stlr.at(Size::of(ty)).d(integer::or_zero(s, value)).n(s.register(pointer)).emit(s);
    } else if s.target.class(ty).is_none() {
        let to = address::of(s, pointer);
        s.store_parts(value, to)?;
    } else if s.goal == Goal::Quick || !store.is_plain_access() || !vector::lanes::store(s, value, pointer) {
        let size = Size::of(ty).entire();
        let (from, to) = (source(s, value, ty), address::single(s, pointer, size));
        store_part(s, from, size, to);
    }
    mark_unless_plain(s, store, start);
    Ok(())
}

/// The register to store a value from; none for zero. A constant float is cheaper as an integer.
#[inline]
fn source(s: &mut Selector, value: Value, ty: Type) -> Option<Virtual> {
    match (value.is_constant() && ty.is_float() && ty.bits() <= 64).then(|| s.view.word(value, 0)).flatten() {
        Some(bits) => (bits != 0).then(|| integer::in_register(s, Size::of(ty).at_least_word(), bits as i64)),
        None => integer::or_zero(s, value),
    }
}

#[inline]
pub fn store_part(s: &mut Selector, from: impl Into<Option<Virtual>>, size: Size, to: Mem) {
    let from = from.into();
    from.map_or(Op::Str, |from| transfer(s.machine.class(from), true)).at(size.entire()).d(from).memory(to).emit(s);
}
