//! Loads and stores, and the loads that become other instructions' operands.

use lowr_codegen::legalise::Operation;
use lowr_codegen::machine::Virtual;
use lowr_codegen::select::Select;
use lowr_ir::{Instruction, InstructionId, Intrinsic, Opcode, Ordering, Result, Type, TypeSet, Value};

use super::build::{Build, Mem, Rm};
use super::{Selector, address, atomic, extension, integer};
use crate::emit::transfer_ops;
use crate::features::Features;
use crate::instructions::{Op, Width};
use crate::legality::vector_width;
use crate::registers::{FILE, GENERAL_64, VECTOR_128};

/// The memory that `value` is loaded from, if the load can be folded. It may be read only at the value's own size.
#[inline]
pub fn loaded(s: &mut Selector, value: Value) -> Option<Mem> {
    s.foldable_load(value).map(|pointer| address::of(s, pointer))
}

/// `value` in memory if its load can be folded, and otherwise in a register.
#[inline]
pub fn operand(s: &mut Selector, value: Value) -> Rm {
    loaded(s, value).map_or_else(|| s.register(value).into(), Rm::Memory)
}

#[inline]
pub fn load(s: &mut Selector, id: InstructionId, load: &Instruction, pointer: Value) -> Result<()> {
    let (from, to) = (address::of(s, pointer), s.result(id));
    if s.must_sign_extend(id) {
        s.machine.classes[to.index()] = GENERAL_64;
        extension::extend_operand(s, to, from.into(), load.ty, true, Width::Qword);
        return Ok(());
    }
    if let Some(op) = bypassing_caches(s, load, load.ty) {
        op.to(to).rm(from).emit(s);
        return Ok(());
    }
    if s.target.class(load.ty).is_some() {
        load_part(s, to, load.ty, from);
        return Ok(());
    }
    if load.ty == Type::I128 && load.access().ordering != Ordering::NotAtomic {
        atomic::load_pair(s, to, from);
        return Ok(());
    }
    atomic::check_is_not_atomic(s, load)?;
    s.load_parts(to, load.ty, from)
}

/// The instruction for a load or a store that is non-temporal, if there is one for its type and alignment.
#[inline]
pub fn bypassing_caches(s: &Selector, access: &Instruction, ty: Type) -> Option<Build> {
    if !s.is_non_temporal(access) || access.access().ordering != Ordering::NotAtomic {
        return None;
    }
    let is_aligned = || access.access().align.bytes() >= vector_width(ty).bytes().into();
    let (op, width) = match (access.opcode, ty) {
        (Opcode::Store, Type::I32 | Type::I64 | Type::PTR) => (Op::Movnti, Width::exact(ty)),
        _ if !ty.is_vector() || !is_aligned() => return None,
        (Opcode::Store, _) => (Op::Movntps, vector_width(ty)),
        _ => (Op::Movntdqa, vector_width(ty)),
    };
    s.target.has_op(op, width).then(|| op.sized(width))
}

/// The instruction that stores `value` in a way of its own, and what to give it.
#[inline]
fn special_store(s: &Selector, store: &Instruction, value: Value, ty: Type) -> Option<(Build, Value)> {
    let swapped = || {
        let call = Operation::of(s.view, s.foldable(value).filter(|it| it.opcode == Opcode::Call)?);
        (call.intrinsic == Some(Intrinsic::Bswap) && ty.is_int())
            .then(|| (Op::MovbeTo.sized(Width::exact(ty)), call.operands[0]))
    };
    bypassing_caches(s, store, ty).map(|op| (op, value)).or_else(|| s.target.has(Features::MOVBE).then(swapped)?)
}

/// A narrow integer is zero-extended, as writing a part of a register is slow.
#[inline]
pub fn load_part(s: &mut Selector, to: Virtual, ty: Type, from: Mem) {
    if const { &TypeSet::of(&[Type::PTR, Type::I64, Type::I32]) }.contains(ty) {
        let width = if ty == Type::I32 { Width::Dword } else { Width::Qword };
        return Op::Mov.sized(width).to(to).rm(from).emit_in_line(s, &[]);
    }
    let load = match ty {
        Type::I1 | Type::I8 => Op::MovZeroByte.plain(),
        Type::I16 => Op::MovZeroWord.plain(),
        Type::HALF | Type::BFLOAT => {
            let bits = Op::MovZeroWord.plain().rm(from).value(s);
            return Op::Movd.plain().to(to).rm(bits).emit(s);
        }
        Type::X86_FP80 => {
            let fraction = Op::Movsd.plain().rm(from).make(s, VECTOR_128);
            return Op::Pinsrw.plain().to(to).reg(fraction).rm(from.plus(8)).number(4).emit(s);
        }
        _ => {
            let (load, _, width) = transfers_of(s, ty);
            load.sized(width)
        }
    };
    load.to(to).rm(from).emit(s);
}

fn transfers_of(s: &Selector, ty: Type) -> (Op, Op, Width) {
    let class = s.target.class(ty).unwrap_or(VECTOR_128);
    transfer_ops(class, FILE.class(class).spill.size)
}

#[inline]
pub fn store(s: &mut Selector, store: &Instruction, value: Value, pointer: Value) -> Result<()> {
    let ty = s.view.type_of(value);
    if store.is_plain_access() {
        if let Some((op, value)) = special_store(s, store, value, ty) {
            op.reg(s.register(value)).rm(address::of(s, pointer)).emit(s);
            return Ok(());
        }
        if integer::modify_in_place(s, value, pointer) {
            return Ok(());
        }
    } else if s.target.class(ty).is_none() {
        atomic::check_is_not_atomic(s, store)?;
    } else if store.access().ordering == Ordering::SeqCst {
        return atomic::store_in_order(s, value, pointer);
    }
    let to = address::of(s, pointer);
    store_value(s, value, ty, to)
}

#[inline]
pub fn store_value(s: &mut Selector, value: Value, ty: Type, to: Mem) -> Result<()> {
    if let Some(number) = integer::immediate(s, value).filter(|_| ty.bits() <= 64) {
        Op::MovNumberTo.sized(Width::exact(ty)).rm(to).number(number).emit(s);
        return Ok(());
    }
    if let Some(bits) = s.view.word(value, 0).filter(|&bits| ty == Type::FLOAT || (ty == Type::DOUBLE && bits == 0)) {
        Op::MovNumberTo.sized(Width::exact(ty)).rm(to).number((bits as i32).into()).emit(s);
        return Ok(());
    }
    if s.target.class(ty).is_none() {
        return s.store_parts(value, to);
    }
    let from = s.register(value);
    store_part(s, from, ty, to);
    Ok(())
}

#[inline]
pub fn store_part(s: &mut Selector, from: Virtual, ty: Type, to: Mem) {
    match ty {
        _ if ty.is_int() || ty.is_ptr() => Op::MovTo.sized(Width::exact(ty)).reg(from).rm(to).emit_in_line(s, &[]),
        Type::HALF | Type::BFLOAT => {
            let bits = Op::MovdTo.plain().reg(from).value(s);
            Op::MovTo.sized(Width::Word).reg(bits).rm(to).emit(s);
        }
        Type::X86_FP80 => {
            Op::MovsdTo.plain().reg(from).rm(to).emit(s);
            let exponent = Op::Pextrw.plain().rm(from).number(4).value(s);
            Op::MovTo.sized(Width::Word).reg(exponent).rm(to.plus(8)).emit(s);
        }
        _ => {
            let (_, store, width) = transfers_of(s, ty);
            store.sized(width).reg(from).rm(to).emit(s);
        }
    }
}
