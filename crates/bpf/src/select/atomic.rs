//! Atomic operations. Those that fetch are fully ordered; those that do not are relaxed.

use lowr_codegen::machine::Role;
use lowr_ir::{AtomicOp, Instruction, InstructionId, IntPredicate, Ordering, Result, SyncScope, Type, bail, ensure};

use super::build::Build;
use super::compare::Test;
use super::extension::{self, Extension};
use super::{Selector, integer, memory};
use crate::features::Features;
use crate::instructions::{Field, Op};
use crate::registers::{GENERAL, RESULT};

/// That of a load or a store, if the processor can give it.
pub fn ordering(s: &Selector, instruction: &Instruction, size: u8) -> Result<Ordering> {
    let access = instruction.access();
    match access.ordering {
        Ordering::NotAtomic => {}
        Ordering::SeqCst => bail!("sequentially consistent (seq_cst) atomic load/store is not supported"),
        Ordering::Acquire | Ordering::Release if !s.target.has(Features::ACQUIRE) => {
            bail!("an atomic load that acquires, or a store that releases, needs the load-acq-store-rel of -mcpu=v4")
        }
        _ => check_alignment(instruction, size)?,
    }
    Ok(access.ordering)
}

fn check_alignment(instruction: &Instruction, size: u8) -> Result<()> {
    ensure!(instruction.access().align.bytes() >= size.into(), "BPF has no atomic access that is misaligned");
    Ok(())
}

fn checked_size(instruction: &Instruction, ty: Type) -> Result<u8> {
    let size = memory::size_of(ty);
    ensure!(size >= 4, "BPF's atomic read-modify-write operations are of 32 or 64 bits");
    check_alignment(instruction, size).map(|()| size)
}

pub fn fence(fence: &Instruction) -> Result<()> {
    ensure!(fence.access().scope == SyncScope::SINGLE_THREAD, "BPF has no fence between threads");
    Ok(())
}

pub fn modify(s: &mut Selector, id: InstructionId, instruction: &Instruction) -> Result<()> {
    let (operands, operation) = (s.view.operands(instruction), instruction.atomic_op());
    let size = checked_size(instruction, instruction.ty)?;
    let (relaxed, fetching) = match operation {
        AtomicOp::Add | AtomicOp::Sub => (Some(Op::LockAdd), Op::FetchAdd),
        AtomicOp::And => (Some(Op::LockAnd), Op::FetchAnd),
        AtomicOp::Or => (Some(Op::LockOr), Op::FetchOr),
        AtomicOp::Xor => (Some(Op::LockXor), Op::FetchXor),
        _ => (None, Op::Exchange),
    };
    let cannot_fetch = fetching == Op::FetchAdd && !s.target.has(Features::JMP32);
    ensure!(!cannot_fetch || !s.is_wanted(id), "before -mcpu=v3, an atomic add (xadd) cannot return the old value");
    let needs_fetch = s.is_wanted(id) || instruction.access().ordering != Ordering::Monotonic && !cannot_fetch;

    let mut value = s.register(operands[1]);
    if operation == AtomicOp::Sub {
        let term = std::mem::replace(&mut value, s.temporary(GENERAL));
        integer::negate(s, integer::is_wide(s, instruction.ty), value, term);
    }
    let place = memory::place(s, operands[0]);
    let builder = match relaxed.filter(|_| !needs_fetch) {
        Some(op) => op.build().source(value),
        None => fetching.build().changing(s.result(id), value, Field::Source),
    };
    builder.wide(size == 8).size(size).place(place, Field::Destination).emit(s);
    Ok(())
}

pub fn compare_exchange(s: &mut Selector, id: InstructionId, instruction: &Instruction) -> Result<()> {
    let [pointer, expected, new] = [0, 1, 2].map(|index| s.view.operands(instruction)[index]);
    let size = checked_size(instruction, s.view.type_of(new))?;
    let wide = size == 8 || !s.target.compares_halves();
    let (expected, new) = (extension::extended(s, expected, Extension::Zero, wide), s.register(new));
    let (to, place) = (s.result(id), memory::place(s, pointer));
    let swap = Op::CompareSwap.build().wide(size == 8).size(size).fixed(Role::Define, to, RESULT);
    swap.fixed(Role::Use, expected, RESULT).place(place, Field::Destination).source(new).emit(s);
    Test { predicate: IntPredicate::Eq, wide, left: to, right: expected.into() }.materialise(s, to.nth(1));
    Ok(())
}
