//! Memory operands: addressing modes, and the arithmetic of pointers.

use lowr_codegen::machine::{Anchor, Virtual};
use lowr_codegen::select::Base;
use lowr_ir::{CodeModel, Error, Instruction, InstructionId, Result, Value};
use smallvec::SmallVec;

use super::build::Mem;
use super::{FS_SPACE, GS_SPACE, Selector, extension, integer, symbols};
use crate::instructions::{Op, Reach, Segment, Width};
use crate::registers::GENERAL_64;

/// The largest offset that is folded in. The code models leave this much room beyond the last symbol, and twice it
/// leaves room for the offsets within a value.
const MAX_OFFSET: i64 = 1 << 23;
const MAX_PLAIN_OFFSET: i64 = 1 << 30;

fn is_scale(size: u64) -> bool {
    matches!(size, 1 | 2 | 4 | 8)
}

/// The operand for what `pointer` points to.
#[inline(always)]
pub fn of(s: &mut Selector, pointer: Value) -> Mem {
    match s.slot_of(pointer) {
        Some(slot) => Mem::in_frame(Anchor::Slot(slot)),
        None => computed(s, pointer),
    }
}

fn computed(s: &mut Selector, pointer: Value) -> Mem {
    let memory = within_segment(s, pointer);
    match s.view.type_of(pointer).address_space() {
        ..GS_SPACE => memory,
        space => in_segment(s, memory, space),
    }
}

/// A segment takes the place of the way to an anchor, so any anchor's address goes in a register.
#[cold]
pub fn in_segment(s: &mut Selector, memory: Mem, space: u32) -> Mem {
    if space > FS_SPACE {
        s.fail(s.unsupported(&format!("address space {space}")));
    }
    let mut memory = if memory.address.anchor == Anchor::None { memory } else { Mem::at(in_register(s, memory)) };
    memory.address.reach = if space == FS_SPACE { Reach::ThreadSegment } else { Reach::OtherSegment } as u8;
    memory
}

#[inline]
fn within_segment(s: &mut Selector, pointer: Value) -> Mem {
    let parts = s.address_parts(pointer, is_scale);
    let mut memory = match parts.base {
        Base::Value(base) => Mem::at(s.register(base)),
        Base::Slot(slot) => Mem::in_frame(Anchor::Slot(slot)),
        Base::Global(id) => symbols::anchored(s, Anchor::Global(id)),
    };
    memory = offset(s, memory, parts.offset);
    if let Some((index, size)) = parts.index {
        let index = extension::extended(s, index, true, Width::Qword);
        memory = indexed(s, memory, index, size.ilog2() as u8);
    }
    memory
}

#[inline]
fn offset(s: &mut Selector, mut memory: Mem, by: i64) -> Mem {
    let limit = if memory.address.anchor == Anchor::None { MAX_PLAIN_OFFSET } else { MAX_OFFSET };
    let total = by.saturating_add(memory.address.offset.into());
    if (-limit..limit).contains(&total) {
        memory.address.offset = total as i32;
        return memory;
    }
    let distance = s.temporary(GENERAL_64);
    integer::number(s, distance, Width::Qword, by);
    indexed(s, memory, distance, 0)
}

pub fn indexed(s: &mut Selector, mut memory: Mem, index: Virtual, scale_log2: u8) -> Mem {
    let is_relative = memory.address.reach == Reach::Relative as u8;
    if is_relative && !s.program.is_position_independent() {
        memory.address.reach = Reach::Absolute as u8;
    } else if is_relative || memory.index.is_some() {
        memory = Mem::at(in_register(s, memory));
    }
    memory.indexed(index, scale_log2)
}

pub fn in_register(s: &mut Selector, memory: Mem) -> Virtual {
    if Reach::from_code(memory.address.reach).segment() != Segment::None {
        s.fail(s.unsupported("this use of a pointer into a segment"));
    }
    plain_base(memory).unwrap_or_else(|| {
        let result = s.temporary(GENERAL_64);
        compute(s, result, memory);
        result
    })
}

fn plain_base(memory: Mem) -> Option<Virtual> {
    memory
        .base
        .filter(|_| memory.index.is_none() && memory.address.anchor == Anchor::None && memory.address.offset == 0)
}

fn compute(s: &mut Selector, to: Virtual, memory: Mem) {
    let address = memory.address;
    let is_low = address.reach == Reach::Relative as u8
        && address.offset >= 0
        && !s.program.is_position_independent()
        && matches!(s.program.code_model, CodeModel::Small | CodeModel::Medium);
    match plain_base(memory) {
        Some(base) => s.copy(to, base),
        None if is_low => {
            Op::MovNumber.plain().to(to).symbol(address.anchor, Reach::Absolute).number(address.offset.into()).emit(s)
        }
        None => Op::Lea.sized(Width::Qword).to(to).rm(memory).emit(s),
    }
}

pub fn address_of(s: &mut Selector, to: Virtual, anchor: Anchor, by: i64) {
    let memory = symbols::anchored(s, anchor);
    let memory = offset(s, memory, by);
    compute(s, to, memory);
}

pub fn element_pointer(s: &mut Selector, id: InstructionId, gep: &Instruction) -> Result<()> {
    let mut terms = SmallVec::<[(Value, u64); 4]>::new();
    let constant = s.steps(gep, |index, size| terms.push((index, size)));
    let mut constant = constant.ok_or_else(|| Error::new("a getelementptr steps over a type that has no size"))?;
    let mut memory = within_segment(s, s.view.operands(gep)[0]);
    for (index, size) in terms.into_iter().filter(|&(_, size)| size > 0) {
        let (index, size, more) = s.index_parts(index, size, is_scale);
        constant = constant.wrapping_add(more);
        if let Some(scaled) = (size > 8).then(|| integer::scaled_field(s, index, size)).flatten() {
            memory = indexed(s, memory, scaled, 0);
            continue;
        }
        let mut index = extension::extended(s, index, true, Width::Qword);
        let scale_log2 = if size.is_power_of_two() && size > 8 { 0 } else { size.trailing_zeros().min(3) };
        if size >> scale_log2 > 1 {
            let scaled = s.temporary(GENERAL_64);
            integer::multiply_by_constant(s, scaled, Width::Qword, index, (size >> scale_log2) as i64);
            index = scaled;
        }
        memory = indexed(s, memory, index, scale_log2 as u8);
    }
    let (memory, result) = (offset(s, memory, constant), s.result(id));
    match memory {
        // As an addition it asks for a register that makes it shorter, and is an `lea` again if it gets another.
        Mem { base: Some(base), index: Some(index), address } if address == Default::default() => {
            Op::Add.sized(Width::Qword).to(result).reg(base).rm(index).emit(s);
        }
        _ => compute(s, result, memory),
    }
    Ok(())
}
