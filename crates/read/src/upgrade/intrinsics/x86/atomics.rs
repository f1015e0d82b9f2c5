//! What LLVM's own back end makes of an `atomicrmw` whose result is only tested. No front end writes these, but a JIT
//! such as Numba's hands out its modules after it has compiled them.

use lowr_ir::{Access, Align, AtomicOp, Instruction, IntPredicate, Opcode, Ordering, Type, Value};

use super::{Builder, Step};

pub fn step(stem: &[u8]) -> Option<Step> {
    table! { stem;
        "add.cc.*" => |call| with_condition(call, AtomicOp::Add, Opcode::Add),
        "sub.cc.*" => |call| with_condition(call, AtomicOp::Sub, Opcode::Sub),
        "and.cc.*" => |call| with_condition(call, AtomicOp::And, Opcode::And),
        "or.cc.*" => |call| with_condition(call, AtomicOp::Or, Opcode::Or),
        "xor.cc.*" => |call| with_condition(call, AtomicOp::Xor, Opcode::Xor),
        "bts.*" => |call| change_bit(call, AtomicOp::Or),
        "btr.*" => |call| change_bit(call, AtomicOp::And),
        "btc.*" => |call| change_bit(call, AtomicOp::Xor),
    }
    None
}

fn modify(call: &mut Builder, operation: AtomicOp, pointer: Value, operand: Value) -> Option<Value> {
    let ty = Some(call.ty(operand)).filter(|ty| ty.is_int() && ty.bits() >= 8 && call.ty(pointer).is_ptr())?;
    let access = Access { ordering: Ordering::SeqCst, ..Access::plain(Align::new((ty.bits() / 8).into())) };
    let instruction = Instruction::new(Opcode::AtomicRmw, ty, 0).with_detail(operation as u8).with_access(access);
    Some(call.add(instruction, &[pointer, operand]))
}

/// Tests the new value. The condition is numbered as in a `jcc`.
fn with_condition(call: &mut Builder, operation: AtomicOp, opcode: Opcode) -> Option<Value> {
    let [pointer, operand, condition] = call.take()?;
    let predicate = match call.immediate(condition)? {
        4 => IntPredicate::Eq,
        5 => IntPredicate::Ne,
        8 => IntPredicate::Slt,
        9 => IntPredicate::Sge,
        _ => return None,
    };
    let old = modify(call, operation, pointer, operand)?;
    let new = call.binary(opcode, old, operand);
    Some(test(call, predicate, new))
}

/// Gives the old bit in its place, or, if its index is a variable, whether it was set.
fn change_bit(call: &mut Builder, operation: AtomicOp) -> Option<Value> {
    let ([pointer, index], is_variable) = (call.take()?, call.is("*.rm.*"));
    let ty = Some(if is_variable { call.ty(index) } else { call.result })
        .filter(|it| it.is_int() && call.ty(index).is_int())?;
    let (one, index) = (call.int(ty, 1)?, call.convert(index, ty));
    let bit = call.binary(Opcode::Shl, one, index);
    let operand = if operation == AtomicOp::And { call.with_int(Opcode::Xor, bit, -1)? } else { bit };
    let old = modify(call, operation, pointer, operand)?;
    let old_bit = call.binary(Opcode::And, old, bit);
    Some(if is_variable { test(call, IntPredicate::Ne, old_bit) } else { old_bit })
}

fn test(call: &mut Builder, predicate: IntPredicate, value: Value) -> Value {
    let zero = call.zero(call.ty(value));
    let truth = call.compare(predicate, value, zero);
    call.cast(Opcode::ZExt, truth, Type::I8)
}
