//! Selects by one condition.

use lowr_codegen::Goal;
use lowr_codegen::machine::{Effects, Operand, Role, Virtual};
use lowr_codegen::select::Select;
use lowr_ir::{InstructionId, Opcode, Result, Type, Value};

use super::integer::{self, constant};
use super::{Selector, compare};
use crate::instructions::{Condition, Op, Pseudo, Size};
use crate::registers::is_general;

pub fn select(s: &mut Selector, id: InstructionId, ty: Type, operands: &[Value]) -> Result<()> {
    let to = s.result(id);
    if ty == Type::I1 && compare::materialise_chain(s, to, &s.view.function[id]) {
        return Ok(());
    }
    if s.target.class(ty).is_some_and(is_general) {
        integers(s, to, Size::whole(ty), operands);
        return Ok(());
    }
    let (if_true, if_false) = (s.register(operands[1]), s.register(operands[2]));
    let condition = compare::test(s, operands[0]);
    for (index, part) in s.parts(ty)?.iter().enumerate() {
        choose(s, Size::of(part.ty), condition, to.nth(index), if_true.nth(index), if_false.nth(index));
    }
    Ok(())
}

pub fn choose(s: &mut Selector, size: Size, condition: Condition, to: Virtual, if_true: Virtual, if_false: Virtual) {
    let size = size.entire().at_least_word();
    if size == Size::Q {
        let mut choose = Pseudo::Choose.at(size, 0);
        (choose.condition, choose.effects) = (condition as u8, Effects::ReadsFlags);
        let roles = [(Role::Reuse, to), (Role::Use, if_false), (Role::Use, if_true)];
        return s.emit(choose, &roles.map(|(role, value)| Operand::new(role, value, 0)));
    }
    let op = if is_general(s.machine.class(to)) { Op::Csel } else { Op::Fcsel };
    op.at(size).to(to).n(if_true).m(if_false).when(condition).emit(s);
}

/// The instruction that makes `value` out of another on its way, with that other; none stands for zero.
fn adjusted(s: &Selector, value: Value) -> Option<(Op, Option<Value>)> {
    match constant(s, value) {
        Some(1) => return Some((Op::Csinc, None)),
        Some(-1) => return Some((Op::Csinv, None)),
        _ => {}
    }
    let instruction = s.foldable(value).filter(|it| it.opcode.is_binary() && s.goal != Goal::Quick)?;
    let operands = s.view.operands(instruction);
    match (instruction.opcode, constant(s, operands[0]), constant(s, operands[1])) {
        (Opcode::Add, _, Some(1)) => Some((Op::Csinc, Some(operands[0]))),
        (Opcode::Xor, _, Some(-1)) => Some((Op::Csinv, Some(operands[0]))),
        (Opcode::Sub, Some(0), _) => Some((Op::Csneg, Some(operands[1]))),
        _ => None,
    }
}

fn integers(s: &mut Selector, to: Virtual, size: Size, operands: &[Value]) {
    let follows =
        |one, next| constant(s, one).zip(constant(s, next)).is_some_and(|(one, next)| one.checked_add(1) == Some(next));
    let way = |first: Value, other: Value| {
        adjusted(s, other)
            .or_else(|| follows(first, other).then_some((Op::Csinc, Some(first))))
            .map(|(op, second)| (op, first, second))
    };
    let ((op, first, second), swaps) = match (way(operands[1], operands[2]), way(operands[2], operands[1])) {
        (Some(way), _) => (way, false),
        (_, Some(way)) => (way, true),
        _ => ((Op::Csel, operands[1], Some(operands[2])), false),
    };
    let first_register = integer::or_zero(s, first);
    let second_register =
        if second == Some(first) { first_register } else { second.and_then(|it| integer::or_zero(s, it)) };
    let condition = compare::test(s, operands[0]);
    op.at(size)
        .to(to)
        .n(first_register)
        .m(second_register)
        .when(if swaps { condition.negated() } else { condition })
        .emit(s);
}
