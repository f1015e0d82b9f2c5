//! Atomic operations. Plain loads and stores are already ordered enough for all but a sequentially consistent store.

use lowr_codegen::machine::Virtual;
use lowr_ir::{Access, AtomicOp, Instruction, InstructionId, Ordering, Result, SyncScope, Type, Value};

use super::build::{Mem, defines, uses};
use super::{Selector, address, integer, memory};
use crate::instructions::{Condition, Op, Width};
use crate::registers::{RAX, RBX, RCX, RDX, VECTOR_128};

fn width(s: &Selector, value: Value) -> Result<Width> {
    let ty = s.view.type_of(value);
    let is_handled = ty.is_ptr() || matches!(ty, Type::I8 | Type::I16 | Type::I32 | Type::I64);
    if is_handled { Ok(Width::exact(ty)) } else { Err(s.unsupported("an atomic operation on this type")) }
}

/// For an access that takes several instructions.
pub fn check_is_not_atomic(s: &Selector, access: &Instruction) -> Result<()> {
    match access.access().ordering {
        Ordering::NotAtomic => Ok(()),
        _ => Err(s.unsupported("an atomic access to this type")),
    }
}

pub fn fence(s: &mut Selector, access: Access) {
    if access.ordering == Ordering::SeqCst && access.scope != SyncScope::SINGLE_THREAD {
        Op::Mfence.plain().emit(s);
    }
}

pub fn store_in_order(s: &mut Selector, value: Value, pointer: Value) -> Result<()> {
    let place = address::of(s, pointer);
    match width(s, value) {
        Ok(width) => drop(Op::Xchg.sized(width).reg(s.register(value)).rm(place).value(s)),
        Err(_) => {
            memory::store_value(s, value, s.view.type_of(value), place)?;
            Op::Mfence.plain().emit(s);
        }
    }
    Ok(())
}

pub fn compare_exchange(s: &mut Selector, id: InstructionId, operands: &[Value]) -> Result<()> {
    if s.view.type_of(operands[1]) == Type::I128 {
        compare_exchange_pair(s, id, operands);
        return Ok(());
    }
    let (width, place) = (width(s, operands[1])?, address::of(s, operands[0]));
    let (to, expected, new) = (s.result(id), s.register(operands[1]), s.register(operands[2]));
    Op::Cmpxchg.sized(width).rm(place).reg(new).emit_with(s, &[defines(to, RAX), uses(expected, RAX)]);
    Op::Set.plain().when(Condition::Equal).to(to.nth(1)).emit(s);
    Ok(())
}

fn compare_exchange_pair(s: &mut Selector, id: InstructionId, operands: &[Value]) {
    let (place, to) = (address::of(s, operands[0]), s.result(id));
    let (expected, new) = (s.register(operands[1]), s.register(operands[2]));
    let results = [defines(to, RAX), defines(to.nth(1), RDX)];
    let values = [uses(expected, RAX), uses(expected.nth(1), RDX), uses(new, RBX), uses(new.nth(1), RCX)];
    Op::LockedCmpxchgPair.sized(Width::Qword).rm(place).emit_with(s, &[&results[..], &values].concat());
    Op::Set.plain().when(Condition::Equal).to(to.nth(2)).emit(s);
    s.entry.overwrites_base = true;
}

/// Processors with AVX read an aligned vector at once. Unlike a swap, that works on memory that cannot be written.
pub fn load_pair(s: &mut Selector, to: Virtual, from: Mem) {
    let both = Op::Movaps.plain().rm(from).make(s, VECTOR_128);
    let high = Op::Pshufd.plain().rm(both).number(0xee).make(s, VECTOR_128);
    for (half, vector) in [both, high].into_iter().enumerate() {
        Op::MovqTo.sized(Width::Qword).to(to.nth(half)).reg(vector).emit(s);
    }
}

pub fn modify(s: &mut Selector, id: InstructionId, instruction: &Instruction, operands: &[Value]) -> Result<()> {
    let (width, place) = (width(s, operands[1])?, address::of(s, operands[0]));
    let (to, value) = (s.result(id), s.register(operands[1]));
    let (op, value) = match instruction.atomic_op() {
        AtomicOp::Xchg => (Op::Xchg, value),
        AtomicOp::Add => (Op::Xadd, value),
        AtomicOp::Sub => match integer::constant(s, operands[1]) {
            Some(number) => (Op::Xadd, integer::in_register(s, width.max(Width::Dword), number.wrapping_neg())),
            None => (Op::Xadd, Op::Neg.sized(width).rm(value).value(s)),
        },
        other => return Err(s.unsupported(&format!("atomicrmw {}", other.name()))),
    };
    op.sized(width).to(to).reg(value).rm(place).emit(s);
    Ok(())
}
