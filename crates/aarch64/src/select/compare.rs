//! Comparisons, and the branches and `i1` values that they give.

use lowr_codegen::Goal;
use lowr_codegen::machine::{Anchor, Virtual};
use lowr_ir::{FloatPredicate, Instruction, InstructionId, IntPredicate, Opcode, Type, Value};

use super::address::Mem;
use super::build::Build;
use super::extension::{comes_extended, extended};
use super::integer::{self, constant, wrapped};
use super::operand::{Flexible, arranged};
use super::{Selector, symbols, wide};
use crate::instructions::{Condition, Modifier, Op, Size, immediates};

/// How many conditional comparisons may follow one another.
const MAX_CHAIN: u32 = 4;

/// `value` less a negation that has no other user, and whether there was one.
fn unnegated(s: &Selector, value: Value) -> (Value, bool) {
    let not = s.foldable(value).filter(|it| it.opcode == Opcode::Xor).map(|it| s.view.operands(it));
    not.filter(|not| not[1] == Value::TRUE).map_or((value, false), |not| (not[0], true))
}

/// Sets the flags so that the returned condition holds just when the `i1` is true.
pub fn test(s: &mut Selector, value: Value) -> Condition {
    test_within(s, value, MAX_CHAIN)
}

fn test_within(s: &mut Selector, value: Value, depth: u32) -> Condition {
    let (value, is_negated) = unnegated(s, value);
    let condition = match s.repeatable(value) {
        Some(comparison) if matches!(comparison.opcode, Opcode::ICmp | Opcode::FCmp) => compare(s, comparison),
        Some(trunc) if trunc.opcode == Opcode::Trunc => test_low_bit(s, s.view.operands(trunc)[0]),
        _ => s.foldable(value).and_then(|logic| chain(s, logic, depth)).unwrap_or_else(|| test_low_bit(s, value)),
    };
    if is_negated { condition.negated() } else { condition }
}

fn test_low_bit(s: &mut Selector, value: Value) -> Condition {
    Op::TstNumber.at(Size::W).n(s.register(value)).number(1).emit(s);
    Condition::NotEqual
}

/// An `and` or an `or` of which one side is a comparison of whole registers, which is made only if it matters.
fn chain(s: &mut Selector, logic: &Instruction, depth: u32) -> Option<Condition> {
    let (needs_both, left, right) = s.logic_of(logic).filter(|_| depth > 0 && s.goal != Goal::Quick)?;
    let simple = |value| s.foldable(value).filter(|it| is_conditional(s, it));
    let (first, comparison) = simple(right).map(|it| (left, it)).or_else(|| simple(left).map(|it| (right, it)))?;
    let operands = s.view.operands(comparison);
    let size = Size::of(s.view.type_of(operands[0]));
    let (second, condition) = match (comparison.opcode, constant(s, operands[1])) {
        (Opcode::FCmp, _) => {
            (Op::Fccmp.at(size).m(s.register(operands[1])), float_condition(comparison.float_predicate())?)
        }
        (_, Some(number @ 0..32)) => {
            (Op::CcmpNumber.at(size).number(number), Condition::of(comparison.int_predicate()))
        }
        (_, Some(number @ -31..0)) => {
            (Op::CcmnNumber.at(size).number(-number), Condition::of(comparison.int_predicate()))
        }
        _ => (Op::Ccmp.at(size).m(s.register(operands[1])), Condition::of(comparison.int_predicate())),
    };
    let second = second.n(s.register(operands[0]));
    let earlier = test_within(s, first, depth - 1);
    let (matters, otherwise) = if needs_both { (earlier, condition.negated()) } else { (earlier.negated(), condition) };
    second.when(matters).second(otherwise.flags()).emit(s);
    Some(condition)
}

/// Whether it is a comparison that one conditional instruction can make.
fn is_conditional(s: &Selector, instruction: &Instruction) -> bool {
    match instruction.opcode {
        Opcode::ICmp => matches!(s.view.type_of(s.view.operands(instruction)[0]), Type::I32 | Type::I64 | Type::PTR),
        Opcode::FCmp => float_condition(instruction.float_predicate()).is_some(),
        _ => false,
    }
}

/// Returns false, having added nothing, if the `i1` is no [`chain`].
pub fn materialise_chain(s: &mut Selector, to: Virtual, logic: &Instruction) -> bool {
    chain(s, logic, MAX_CHAIN).map(|condition| set(s, to, condition)).is_some()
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
    if left.is_constant() && !right.is_constant() {
        return integers(s, predicate.swapped(), right, left);
    }
    let (size, signed) = (Size::whole(ty), predicate.is_signed());
    let is_narrow = Size::of(ty) != size;
    let number = if is_narrow && !signed { s.view.unsigned(right).map(|it| it as i64) } else { s.view.int(right) };
    match number.or_else(|| constant(s, right)) {
        Some(0) if predicate.is_equality() && test_bits(s, left, ty) => Condition::of(predicate),
        Some(number) => {
            let left = extended(s, left, signed, size);
            with_constant(s, size, left, predicate, number)
        }
        None if is_narrow => {
            let left = extended(s, left, signed, size);
            let second = match ty == Type::I1 || comes_extended(s, right, signed) {
                true => Op::Cmp.at(size).m(extended(s, right, signed, size)),
                false => Flexible::narrow(s, right, signed).apply(s, [Op::Cmp, Op::CmpExtended], size),
            };
            second.n(left).emit(s);
            Condition::of(predicate)
        }
        None => {
            let (first, second, swapped) = arranged(left, right, true, |value| Flexible::folded(s, value));
            second.apply(s, [Op::Cmp, Op::CmpExtended], size).n(s.register(first)).emit(s);
            Condition::of(if swapped { predicate.swapped() } else { predicate })
        }
    }
}

/// Finds out whether an `and`, or a narrow integer that is not extended, is zero. Returns false for other values.
fn test_bits(s: &mut Selector, value: Value, ty: Type) -> bool {
    let (size, is_narrow) = (Size::whole(ty), Size::of(ty) != Size::whole(ty));
    let and = s.foldable(value).filter(|it| it.opcode == Opcode::And).map(|it| s.view.operands(it));
    let (tested, mask) = match and.map(|it| (it[0], it[1], s.view.unsigned(it[1]))) {
        Some((tested, _, Some(mask))) => (tested, mask as i64),
        Some((left, right, None)) if !is_narrow => {
            let (first, second, _) = arranged(left, right, true, |value| Flexible::shifted(s, value));
            second.apply(s, [Op::Tst; 2], size).n(s.register(first)).emit(s);
            return true;
        }
        _ if is_narrow && !comes_extended(s, value, false) => (value, immediates::ones(ty.bits()) as i64),
        _ => return false,
    };
    let test = match immediates::mask(mask, size) {
        Some(_) => Op::TstNumber.at(size).number(wrapped(mask, size)),
        None => Op::Tst.at(size).m(integer::in_register(s, size, mask)),
    };
    test.n(s.register(tested)).emit(s);
    true
}

/// A constant that does not fit may have a neighbour that does.
pub fn with_constant(s: &mut Selector, size: Size, value: Virtual, predicate: IntPredicate, number: i64) -> Condition {
    use IntPredicate::*;
    let number = wrapped(number, size);
    let (other, step) = match predicate {
        Slt => (Sle, -1),
        Sge => (Sgt, -1),
        Ult => (Ule, -1),
        Uge => (Ugt, -1),
        Sle => (Slt, 1),
        Sgt => (Sge, 1),
        Ule => (Ult, 1),
        Ugt => (Uge, 1),
        Eq | Ne => (predicate, 0),
    };
    let forms = [(predicate, number), (other, number.saturating_add(step))];
    let Some((predicate, number)) = forms.into_iter().find(|form| immediates::is_term(form.1)) else {
        Op::Cmp.at(size).n(value).m(integer::in_register(s, size, number)).emit(s);
        return Condition::of(predicate);
    };
    if number < 0 { Op::CmnNumber } else { Op::CmpNumber }.at(size).n(value).number(number.abs()).emit(s);
    Condition::of(predicate)
}

/// `None` if no one condition tells. An unordered comparison sets the carry and overflow flags.
fn float_condition(predicate: FloatPredicate) -> Option<Condition> {
    use FloatPredicate::*;
    Some(match predicate {
        False | True | One | Ueq => return None,
        Oeq => Condition::Equal,
        Une => Condition::NotEqual,
        Ogt => Condition::Greater,
        Oge => Condition::GreaterOrEqual,
        Olt => Condition::Minus,
        Ole => Condition::LowerOrSame,
        Ugt => Condition::Higher,
        Uge => Condition::Plus,
        Ult => Condition::Less,
        Ule => Condition::LessOrEqual,
        Ord => Condition::NoOverflow,
        Uno => Condition::Overflow,
    })
}

fn floats(s: &mut Selector, predicate: FloatPredicate, left: Value, right: Value) -> Condition {
    use FloatPredicate::*;
    if matches!(predicate, False | True) {
        return test_low_bit(s, if predicate == True { Value::TRUE } else { Value::FALSE });
    }
    let (size, first, condition) = (Size::of(s.view.type_of(left)), s.register(left), float_condition(predicate));
    if let (Some(condition), Some(0)) = (condition, s.view.word(right, 0)) {
        Op::FcmpZero.at(size).n(first).emit(s);
        return condition;
    }
    let second = s.register(right);
    Op::Fcmp.at(size).n(first).m(second).emit(s);
    condition.unwrap_or_else(|| {
        // This makes equal operands look unordered.
        Op::Fccmp.at(size).n(first).m(second).when(Condition::NotEqual).second(Condition::Overflow.flags()).emit(s);
        if predicate == Ueq { Condition::Overflow } else { Condition::NoOverflow }
    })
}

pub fn materialise(s: &mut Selector, id: InstructionId, comparison: &Instruction) {
    let (to, condition) = (s.result(id), compare(s, comparison));
    set(s, to, condition);
}

pub fn set(s: &mut Selector, to: Virtual, condition: Condition) {
    Op::Cset.at(Size::W).to(to).when(condition).emit(s);
}

pub fn branch(s: &mut Selector, condition: Value) {
    let (value, is_negated) = unnegated(s, condition);
    let direct = match s.repeatable(value) {
        Some(comparison) if comparison.opcode == Opcode::ICmp => without_flags(s, comparison, is_negated),
        Some(comparison) if comparison.opcode == Opcode::FCmp => None,
        Some(trunc) if trunc.opcode == Opcode::Trunc => Some(on_bit(s, s.view.operands(trunc)[0], 0, !is_negated)),
        _ => Some(on_bit(s, value, 0, !is_negated)),
    };
    direct.unwrap_or_else(|| Op::BranchIf.wide().when(test(s, condition))).emit(s);
}

fn on_bit(s: &mut Selector, value: Value, bit: u32, if_set: bool) -> Build {
    let size = if bit < 32 { Size::W } else { Size::X };
    if if_set { Op::Tbnz } else { Op::Tbz }.at(size).d(s.register(value)).second(bit as u8)
}

fn on_zero(size: Size, value: Virtual, if_zero: bool) -> Build {
    if if_zero { Op::Cbz } else { Op::Cbnz }.at(size).d(value)
}

/// The branch for a comparison that asks about zero, a sign or one bit.
fn without_flags(s: &mut Selector, comparison: &Instruction, is_negated: bool) -> Option<Build> {
    use IntPredicate::*;
    let (&[left, right], predicate) = (s.view.operands(comparison), comparison.int_predicate()) else { return None };
    let (ty, predicate) = (s.view.type_of(left), if is_negated { predicate.negated() } else { predicate });
    match (predicate, constant(s, right).filter(|_| ty != Type::I128)?) {
        (Slt | Sge, 0) | (Sle | Sgt, -1) => {
            let sign = if ty.is_ptr() { 63 } else { ty.bits() - 1 };
            Some(on_bit(s, left, sign, matches!(predicate, Slt | Sle)))
        }
        (Eq | Ne, 0) => match s.foldable(left).filter(|it| it.opcode == Opcode::And).map(|it| s.view.operands(it)) {
            Some(and) => {
                let mask = s.view.unsigned(and[1]).filter(|mask| mask.is_power_of_two())?;
                Some(on_bit(s, and[0], mask.ilog2(), predicate == Ne))
            }
            None => (Size::of(ty) == Size::whole(ty) || comes_extended(s, left, false))
                .then(|| on_zero(Size::whole(ty), s.register(left), predicate == Eq)),
        },
        _ => None,
    }
}

pub fn branch_on_constant(s: &mut Selector, size: Size, value: Virtual, relation: IntPredicate, number: i64) {
    match (relation, number) {
        (IntPredicate::Eq, 0) => on_zero(size, value, true).emit(s),
        _ => Op::BranchIf.wide().when(with_constant(s, size, value, relation, number)).emit(s),
    }
}

pub fn jump_through_table(s: &mut Selector, ty: Type, index: Virtual, table: Anchor) {
    let (table, extension) = (symbols::in_register(s, table, 0), Modifier::extension(Size::whole(ty), false));
    let target = if s.program.has_relative_tables() {
        let distance = Op::Ldrs.at(Size::W).memory(Mem::indexed(table, index, extension, 2));
        Op::Add.wide().n(table).m(distance.make(s, crate::registers::GENERAL_64))
    } else {
        Op::Ldr.wide().memory(Mem::indexed(table, index, extension, 3))
    };
    Op::Br.wide().n(target.value(s)).emit(s);
}
