//! Memory operands, and the arithmetic of pointers.

use lowr_codegen::Goal;
use lowr_codegen::machine::{Address, Anchor, Virtual};
use lowr_codegen::select::{AddressParts, Base};
use lowr_ir::{Error, Instruction, InstructionId, Opcode, Result, Type, Value};
use smallvec::SmallVec;

use super::{Selector, extension, integer, product, symbols};
use crate::instructions::{Modifier, Op, Size};
use crate::registers::GENERAL_64;

/// The largest offset that is folded in, which leaves room for the offsets within a value. Emission deals with any
/// that an instruction cannot hold.
const MAX_OFFSET: i64 = 1 << 23;

/// A memory operand before allocation. A place in the frame has no base.
#[derive(Clone, Copy)]
pub struct Mem {
    pub address: Address,
    pub base: Option<Virtual>,
    pub index: Option<Virtual>,
    /// Of the index.
    pub extension: Modifier,
}

impl Mem {
    #[inline]
    pub fn at(base: Virtual) -> Mem {
        Mem { base: Some(base), ..Mem::of(Anchor::None) }
    }

    #[inline]
    pub fn of(anchor: Anchor) -> Mem {
        Mem { address: anchor.into(), base: None, index: None, extension: Modifier::NONE }
    }

    /// Only for one that has neither an index nor a symbol.
    #[inline]
    pub fn plus(mut self, offset: u64) -> Mem {
        self.address.offset = self.address.offset.wrapping_add(offset as i32);
        self
    }

    pub fn indexed(base: Virtual, index: Virtual, extension: Modifier, scale_log2: u8) -> Mem {
        Mem { address: Address { scale_log2, ..Address::default() }, base: Some(base), index: Some(index), extension }
    }
}

/// The operand for one access of this size to what `pointer` points to.
#[inline]
pub fn single(s: &mut Selector, pointer: Value, size: Size) -> Mem {
    if let Some(slot) = s.slot_of(pointer) {
        return Mem::of(Anchor::Slot(slot));
    }
    let bytes = 1 << size.lane_log2();
    let mut parts = s.address_parts(pointer, |scale| scale == 1 || scale == bytes);
    if parts.index.is_some() && shares_sum(s, pointer, parts.offset) {
        parts = s.address_parts(pointer, |_| false);
    }
    match parts {
        AddressParts { base: Base::Global(id), index: None, offset } => {
            symbols::in_page(s, id, offset, bytes).unwrap_or_else(|| with_offset(s, parts.base, offset))
        }
        AddressParts { base, index: None, offset } => with_offset(s, base, offset),
        AddressParts { base: base @ (Base::Slot(_) | Base::Global(_)), index: Some((index, scale)), offset }
        | AddressParts { base, index: Some((index, scale)), offset: offset @ 0 } => {
            let (base, (index, extension)) = (start(s, base, offset), word_index(s, index));
            Mem::indexed(base, index, extension, scale.ilog2() as u8)
        }
        AddressParts { base, index: Some((index, scale)), offset } => {
            let (base, sum) = (start(s, base, 0), s.temporary(GENERAL_64));
            add_scaled(s, sum, base, index, scale);
            displaced(s, sum, offset)
        }
    }
}

/// Whether the sum of a base and an index serves others too. Each would have to add again, and none could be paired.
fn shares_sum(s: &Selector, pointer: Value, offset: i64) -> bool {
    let sum = || if let Base::Value(sum) = s.address_parts(pointer, |_| false).base { sum.as_local() } else { None };
    let is_shared = |sum| if offset == 0 { s.is_wanted(sum) && s.is_in_this_block(sum) } else { s.use_count(sum) > 1 };
    offset != 0 && s.foldable(pointer).is_none() || s.goal != Goal::Quick && sum().is_some_and(is_shared)
}

/// An operand that [`Mem::plus`] can move.
#[inline]
pub fn of(s: &mut Selector, pointer: Value) -> Mem {
    let parts = s.address_parts(pointer, |_| false);
    with_offset(s, parts.base, parts.offset)
}

#[inline]
fn with_offset(s: &mut Selector, base: Base, offset: i64) -> Mem {
    match base {
        Base::Slot(slot) if offset.unsigned_abs() < MAX_OFFSET as u64 => {
            Mem::of(Anchor::Slot(slot)).plus(offset as u64)
        }
        _ => {
            let base = start(s, base, 0);
            displaced(s, base, offset)
        }
    }
}

#[inline]
fn displaced(s: &mut Selector, base: Virtual, offset: i64) -> Mem {
    if offset.unsigned_abs() < MAX_OFFSET as u64 {
        return Mem::at(base).plus(offset as u64);
    }
    Mem::at(integer::plus(s, Size::X, base, offset))
}

#[inline]
fn start(s: &mut Selector, base: Base, offset: i64) -> Virtual {
    if let (Base::Value(value), 0) = (base, offset) {
        return s.register(value);
    }
    let to = s.temporary(GENERAL_64);
    compute(s, to, base, offset);
    to
}

fn compute(s: &mut Selector, to: Virtual, base: Base, offset: i64) {
    match base {
        Base::Value(value) => {
            let base = s.register(value);
            if offset == 0 { s.copy(to, base) } else { integer::add_constant(s, to, Size::X, base, offset) }
        }
        Base::Slot(slot) => symbols::address_of(s, to, Anchor::Slot(slot), offset),
        Base::Global(id) => symbols::address_of(s, to, Anchor::Global(id), offset),
    }
}

/// Of an operand that has neither an index nor a symbol.
pub fn in_register(s: &mut Selector, place: Mem) -> Virtual {
    match (place.base, place.address.offset.into()) {
        (Some(base), 0) => base,
        (Some(base), offset) => integer::plus(s, Size::X, base, offset),
        (None, offset) => symbols::in_register(s, place.address.anchor, offset),
    }
}

/// The register of an index, and the extension that it still needs, which is of 32 bits at least.
fn word_index(s: &mut Selector, index: Value) -> (Virtual, Modifier) {
    let cast = s.repeatable(index).filter(|it| matches!(it.opcode, Opcode::SExt | Opcode::ZExt));
    let cast = cast
        .filter(|_| index.as_local().is_some_and(|id| s.is_in_this_block(id)) && s.view.type_of(index) == Type::I64);
    let (narrow, signed) = cast.map_or((index, true), |cast| (s.view.operands(cast)[0], cast.opcode == Opcode::SExt));
    match s.view.type_of(narrow) {
        Type::I32 => (s.register(narrow), Modifier::extension(Size::W, signed)),
        _ => (extension::extended(s, index, true, Size::X), Modifier::Uxtx),
    }
}

/// `base + index * scale`.
fn add_scaled(s: &mut Selector, to: Virtual, base: Virtual, index: Value, scale: u64) {
    let shift = scale.trailing_zeros() as u8;
    if !scale.is_power_of_two() {
        return product::scaled_index(s, to, base, index, scale as i64);
    }
    let difference =
        s.foldable(index).filter(|it| it.opcode == Opcode::Sub && it.ty == Type::I64).map(|it| s.view.operands(it));
    let (index, ops) = match difference.filter(|it| s.view.int(it[0]) == Some(0)) {
        Some(negation) => (negation[1], [Op::Sub, Op::SubExtended]),
        None => (index, [Op::Add, Op::AddExtended]),
    };
    let (index, extension) = match shift {
        ..=4 => word_index(s, index),
        _ => (extension::extended(s, index, true, Size::X), Modifier::Uxtx),
    };
    let sum = if extension == Modifier::Uxtx { ops[0].wide() } else { ops[1].wide().modified(extension) };
    sum.to(to).n(base).m(index).second(shift).emit(s);
}

pub fn element_pointer(s: &mut Selector, id: InstructionId, gep: &Instruction) -> Result<()> {
    let mut terms = SmallVec::<[(Value, u64); 4]>::new();
    let constant = s.steps(gep, |index, size| terms.extend((size > 0).then_some((index, size))));
    let constant = constant.ok_or_else(|| Error::new("a getelementptr steps over a type that has no size"))?;
    let (pointer, to) = (s.view.operands(gep)[0], s.result(id));
    let mut parts = s.address_parts(pointer, |_| false);
    // A base that has a register anyway saves adding its offset again.
    if !terms.is_empty() && matches!(parts.base, Base::Value(_)) {
        (parts.base, parts.offset) = (Base::Value(pointer), 0);
    }
    let mut offset = parts.offset.wrapping_add(constant);
    let Some(last) = terms.len().checked_sub(1) else {
        compute(s, to, parts.base, offset);
        return Ok(());
    };
    let early = if matches!(parts.base, Base::Slot(_)) { std::mem::take(&mut offset) } else { 0 };
    let mut sum = start(s, parts.base, early);
    for (position, (index, size)) in terms.into_iter().enumerate() {
        let shift =
            s.foldable(index).filter(|it| it.opcode == Opcode::Shl && it.ty == Type::I64).map(|it| s.view.operands(it));
        let shift = shift
            .and_then(|it| Some((it[0], size.checked_mul(1 << s.view.unsigned(it[1]).filter(|&count| count < 64)?)?)));
        let (index, size) = shift.unwrap_or((index, size));
        let next = if position == last && offset == 0 { to } else { s.temporary(GENERAL_64) };
        add_scaled(s, next, sum, index, size);
        sum = next;
    }
    if offset != 0 {
        integer::add_constant(s, to, Size::X, sum, offset);
    }
    Ok(())
}
