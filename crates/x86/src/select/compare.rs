//! Comparisons, and what consumes their flags: branches, selects and `i1` values.

use lowr_codegen::machine::{Anchor, Effects, Instruction as Machine, Operand, Role, Virtual};
use lowr_ir::{FloatPredicate, Instruction, InstructionId, IntPredicate, Opcode, Result, Type, Value};

use super::build::{Mem, Rm};
use super::{Selector, address, float, integer, memory, symbols, wide, x87};
use crate::instructions::{Condition, Op, Pseudo, Width, marks};
use crate::registers::{GENERAL_64, is_general};

/// Sets the flags so that the returned condition holds just when the `i1` is true.
fn test(s: &mut Selector, mut value: Value) -> Condition {
    let mut is_negated = false;
    if let Some(not) = s.foldable(value).filter(|it| it.opcode == Opcode::Xor && s.view.operands(it)[1] == Value::TRUE)
    {
        (value, is_negated) = (s.view.operands(not)[0], true);
    }
    let condition = match s.repeatable(value) {
        Some(comparison) if matches!(comparison.opcode, Opcode::ICmp | Opcode::FCmp) => compare(s, comparison),
        Some(trunc) if trunc.opcode == Opcode::Trunc => test_low_bit(s, s.view.operands(trunc)[0]),
        _ => test_low_bit(s, value),
    };
    if is_negated { condition.negated() } else { condition }
}

fn test_low_bit(s: &mut Selector, value: Value) -> Condition {
    Op::TestNumber.sized(Width::Byte).rm(memory::operand(s, value)).number(1).emit(s);
    Condition::NotEqual
}

fn compare(s: &mut Selector, comparison: &Instruction) -> Condition {
    let operands = s.view.operands(comparison);
    if comparison.opcode == Opcode::ICmp {
        integers(s, comparison.int_predicate(), operands[0], operands[1])
    } else {
        floats(s, comparison.float_predicate(), operands[0], operands[1])
    }
}

pub fn integers(s: &mut Selector, predicate: IntPredicate, left: Value, right: Value) -> Condition {
    let ty = s.view.type_of(left);
    if ty == Type::I128 {
        return wide::compare(s, predicate, left, right);
    }
    let (predicate, right) = against_zero(s, predicate, right);
    let (first, second) = integer::ordered(s, &[left, right], true);
    let (predicate, width) = (if first == left { predicate } else { predicate.swapped() }, Width::exact(ty));
    match (integer::constant(s, second), s.foldable(first)) {
        (Some(0), Some(and)) if and.opcode == Opcode::And => {
            test_bits(s, width, s.view.operands(and), predicate.is_equality())
        }
        (Some(constant), _) => {
            let first = memory::operand(s, first);
            with_constant(s, width, first, constant);
        }
        (None, _) => Op::Cmp.sized(width).reg(s.register(first)).rm(memory::operand(s, second)).emit(s),
    }
    Condition::of(predicate)
}

/// `x > -1` is `x >= 0`, and `x < 1` is `x <= 0`, which need only a `test`.
fn against_zero(s: &Selector, predicate: IntPredicate, right: Value) -> (IntPredicate, Value) {
    match (predicate, s.view.int(right), Value::small_int(s.view.type_of(right), 0)) {
        (IntPredicate::Sgt, Some(-1), Some(zero)) => (IntPredicate::Sge, zero),
        (IntPredicate::Slt, Some(1), Some(zero)) => (IntPredicate::Sle, zero),
        _ => (predicate, right),
    }
}

/// Sets the flags as comparing `left & right` with zero does.
fn test_bits(s: &mut Selector, width: Width, operands: &[Value], only_for_zero: bool) {
    let (left, right) = integer::ordered(s, operands, true);
    match integer::immediate(s, right) {
        Some(mask) => {
            let (value, byte) = (memory::operand(s, left), mask.trailing_zeros() / 8);
            let (width, value, mask) = match value {
                _ if !only_for_zero || mask <= 0 => (width, value, mask),
                Rm::Memory(memory) if mask >> (8 * byte) < 0x100 => {
                    (Width::Byte, memory.plus(byte.into()).into(), mask >> (8 * byte))
                }
                _ if mask < 0x100 => (Width::Byte, value, mask),
                Rm::Register(_) => (Width::Dword, value, mask),
                Rm::Memory(_) => (width.min(Width::Dword), value, mask),
            };
            Op::TestNumber
                .sized(width)
                .rm(value)
                .number(if width == Width::Byte { (mask as i8).into() } else { mask })
                .emit(s);
        }
        None => Op::Test.sized(width).reg(s.register(left)).rm(memory::operand(s, right)).emit(s),
    }
}

pub fn with_constant(s: &mut Selector, width: Width, value: Rm, constant: i64) {
    let constant = if width == Width::Qword { constant } else { (constant as i32).into() };
    match (value, i32::try_from(constant)) {
        (Rm::Register(value), Ok(0)) => Op::Test.sized(width).reg(value).rm(value).emit(s),
        (_, Ok(_)) => Op::CmpNumber.sized(width).rm(value).number(constant).emit(s),
        (_, Err(_)) => {
            let value = match value {
                Rm::Register(register) => register,
                Rm::Memory(memory) => Op::Mov.sized(width).rm(memory).value(s),
            };
            Op::Cmp.sized(width).reg(value).rm(integer::in_register(s, width, constant)).emit(s);
        }
    }
}

/// An unordered comparison sets the zero, parity and carry flags. So "above" is ordered and "below" is not, and the
/// other predicates swap their operands.
fn floats(s: &mut Selector, predicate: FloatPredicate, left: Value, right: Value) -> Condition {
    use FloatPredicate::*;
    let (condition, swaps) = match predicate {
        False | True => return test_low_bit(s, if predicate == True { Value::TRUE } else { Value::FALSE }),
        Oeq => (Condition::FloatEqual, false),
        Une => (Condition::FloatNotEqual, false),
        One => (Condition::NotEqual, false),
        Ueq => (Condition::Equal, false),
        Ord => (Condition::NoParity, false),
        Uno => (Condition::Parity, false),
        Ogt | Olt => (Condition::Above, predicate == Olt),
        Oge | Ole => (Condition::AboveOrEqual, predicate == Ole),
        Ult | Ugt => (Condition::Below, predicate == Ugt),
        Ule | Uge => (Condition::BelowOrEqual, predicate == Uge),
    };
    let (left, right) = if swaps { (right, left) } else { (left, right) };
    match s.view.type_of(left) {
        Type::X86_FP80 => x87::compare(s, left, right),
        Type::FLOAT => Op::Ucomiss.plain().reg(s.register(left)).rm(float::operand(s, right)).emit(s),
        Type::DOUBLE => Op::Ucomisd.plain().reg(s.register(left)).rm(float::operand(s, right)).emit(s),
        _ => s.fail(s.unsupported("a comparison of this type")),
    }
    condition
}

pub fn materialise(s: &mut Selector, id: InstructionId, comparison: &Instruction) {
    let (to, condition) = (s.result(id), compare(s, comparison));
    set(s, to, condition);
}

pub fn set(s: &mut Selector, to: Virtual, condition: Condition) {
    let (first, second, join) = match condition {
        Condition::FloatEqual => (Condition::Equal, Condition::NoParity, Op::And),
        Condition::FloatNotEqual => (Condition::NotEqual, Condition::Parity, Op::Or),
        _ => return Op::Set.plain().when(condition).to(to).emit(s),
    };
    let [first, second] = [first, second].map(|condition| Op::Set.plain().when(condition).value(s));
    join.sized(Width::Byte).to(to).reg(first).rm(second).emit(s);
}

pub fn branch(s: &mut Selector, condition: Value) {
    let condition = test(s, condition);
    branch_on(s, condition);
}

pub fn branch_on(s: &mut Selector, condition: Condition) {
    let mut branch = Machine::new(Pseudo::Branch.into());
    branch.condition = condition as u8;
    s.emit(branch, &[]);
}

pub fn select(s: &mut Selector, id: InstructionId, ty: Type, operands: &[Value]) -> Result<()> {
    let (to, if_true, if_false) = (s.result(id), s.register(operands[1]), s.register(operands[2]));
    let condition = test(s, operands[0]);
    for (index, part) in s.parts(ty)?.iter().enumerate() {
        let (to, if_true, if_false) = (to.nth(index), if_true.nth(index), if_false.nth(index));
        if is_general(part.class) {
            choose(s, Width::whole(part.ty), condition, to, if_true, if_false);
        } else {
            let mut choose = Machine::new(Pseudo::Choose.into());
            (choose.condition, choose.effects) = (condition as u8, Effects::ReadsFlags);
            let roles = [(Role::Reuse, to), (Role::Use, if_false), (Role::Use, if_true)];
            s.emit(choose, &roles.map(|(role, value)| Operand::new(role, value, 0)));
        }
    }
    Ok(())
}

pub fn choose(s: &mut Selector, width: Width, condition: Condition, to: Virtual, if_true: Virtual, if_false: Virtual) {
    let move_if = |condition| Op::Cmov.sized(width).when(condition).rm(if_true);
    match condition {
        Condition::FloatEqual => choose(s, width, condition.negated(), to, if_false, if_true),
        Condition::FloatNotEqual => {
            let if_ordered = move_if(Condition::NotEqual).reg(if_false).value(s);
            move_if(Condition::Parity).to(to).reg(if_ordered).emit(s);
        }
        _ => move_if(condition).to(to).reg(if_false).emit(s),
    }
}

pub fn jump_through_table(s: &mut Selector, ty: Type, index: Virtual, table: Anchor) {
    let index = if ty == Type::I64 { index } else { Op::Mov.plain().rm(index).make(s, GENERAL_64) };
    let table = symbols::anchored(s, table);
    let target = if s.program.has_relative_tables() {
        let table = address::in_register(s, table);
        let distance = Op::MovSignDword.sized(Width::Qword).rm(Mem::at(table).indexed(index, 2)).value(s);
        Rm::Register(Op::Add.sized(Width::Qword).reg(distance).rm(table).value(s))
    } else {
        Rm::Memory(address::indexed(s, table, index, 3))
    };
    let marked = if s.program.protects_branches { marks::UNTRACKED } else { 0 };
    Op::JmpIndirect.sized(Width::Qword).rm(target).number(marked).emit(s);
}
