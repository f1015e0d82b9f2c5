//! `x86_fp80`. Its values live in vector registers, and reach the x87 stack through memory for one operation at a time.

use lowr_codegen::machine::{Anchor, Virtual};
use lowr_ir::{Align, Layout, Opcode, Type, Value};

use super::build::Mem;
use super::{Selector, extension, memory};
use crate::instructions::{Op, Width};

/// In the control word.
const ROUND_TO_ZERO: i64 = 0xc00;

fn scratch(s: &mut Selector) -> Mem {
    let slot =
        *s.state.x87_scratch.get_or_insert_with(|| s.machine.new_slot(Layout { size: 16, align: Align::new(16) }));
    Mem::in_frame(Anchor::Slot(slot))
}

/// The instructions that push a value of the type from memory, and pop one to it.
fn transfers(ty: Type) -> (Op, Op) {
    match ty {
        Type::FLOAT => (Op::Flds, Op::Fstps),
        Type::DOUBLE => (Op::Fldl, Op::Fstpl),
        Type::X86_FP80 => (Op::Fldt, Op::Fstpt),
        _ => (Op::Fild, Op::Fistp),
    }
}

pub fn push_register(s: &mut Selector, value: Virtual, ty: Type) {
    let scratch = scratch(s);
    memory::store_part(s, value, if ty == Type::X86_FP80 { Type::FP128 } else { ty }, scratch);
    transfers(ty).0.plain().rm(scratch).emit(s);
}

fn push(s: &mut Selector, value: Value) {
    let ty = s.view.type_of(value);
    if ty.is_int() {
        let value = extension::extended(s, value, true, Width::Qword);
        return push_register(s, value, Type::I64);
    }
    match memory::loaded(s, value) {
        Some(from) => transfers(ty).0.plain().rm(from).emit(s),
        None => {
            let value = s.register(value);
            push_register(s, value, ty);
        }
    }
}

pub fn pop(s: &mut Selector, to: Virtual, ty: Type) {
    let scratch = scratch(s);
    transfers(ty).1.plain().rm(scratch).emit(s);
    memory::load_part(s, to, ty, scratch);
}

/// Pushes the operands, and pops the result of `op` on them.
pub fn apply(s: &mut Selector, op: Option<Op>, to: Virtual, ty: Type, operands: &[Value]) {
    operands.iter().for_each(|&operand| push(s, operand));
    if let Some(op) = op {
        op.plain().emit(s);
    }
    pop(s, to, ty);
}

pub fn select(s: &mut Selector, opcode: Opcode, to: Virtual, ty: Type, operands: &[Value]) {
    let op = match opcode {
        Opcode::FpToSi => return truncate(s, to, ty, operands),
        Opcode::FAdd => Some(Op::Faddp),
        Opcode::FSub => Some(Op::Fsubp),
        Opcode::FMul => Some(Op::Fmulp),
        Opcode::FDiv => Some(Op::Fdivp),
        Opcode::FNeg => Some(Op::Fchs),
        _ => None,
    };
    apply(s, op, to, ty, operands);
}

/// The store of an integer rounds as the control word says, so that is changed for the while.
fn truncate(s: &mut Selector, to: Virtual, ty: Type, operands: &[Value]) {
    let (saved, changed) = (scratch(s).plus(8), scratch(s).plus(10));
    push(s, operands[0]);
    Op::Fnstcw.plain().rm(saved).emit(s);
    let word = Op::MovZeroWord.plain().rm(saved).value(s);
    let word = Op::OrNumber.plain().rm(word).number(ROUND_TO_ZERO).value(s);
    Op::MovTo.sized(Width::Word).reg(word).rm(changed).emit(s);
    Op::Fldcw.plain().rm(changed).emit(s);
    pop(s, to, ty);
    Op::Fldcw.plain().rm(saved).emit(s);
}

/// Sets the flags as `ucomisd` does.
pub fn compare(s: &mut Selector, left: Value, right: Value) {
    push(s, right);
    push(s, left);
    Op::Fucomip.plain().emit(s);
    Op::Fdrop.plain().emit(s);
}
