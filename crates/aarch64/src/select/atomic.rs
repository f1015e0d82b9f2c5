//! Atomic operations: by LSE's instructions, by the runtime's routines, or by exclusive loops.

use lowr_codegen::machine::{Instruction as Machine, Operand, Role, Virtual};
use lowr_ir::{Access, AtomicOp, Instruction, InstructionId, Ordering, SyncScope, Value};

use super::build::{self, defines, general_class, uses};
use super::{Selector, call, compare, extension};
use crate::features::Features;
use crate::instructions::{Condition, Field, Modifier, Op, Pseudo, Size, names};
use crate::registers::x;

fn ordering(access: Access) -> Modifier {
    let acquires = |ordering| matches!(ordering, Ordering::Acquire | Ordering::AcqRel | Ordering::SeqCst);
    Modifier::ordering(acquires(access.ordering) || acquires(access.failure), access.ordering >= Ordering::Release)
}

pub fn fence(s: &mut Selector, access: Access) {
    if access.scope != SyncScope::SINGLE_THREAD {
        let kind = if access.ordering == Ordering::Acquire { names::INNER_SHARED_LOADS } else { names::INNER_SHARED };
        Op::Dmb.wide().number(kind).emit(s);
    }
}

/// One that acquires.
pub fn load(s: &mut Selector, to: Virtual, load: &Instruction, pointer: Value) {
    let may_pass_stores = load.access().ordering == Ordering::Acquire && s.target.has(Features::RCPC);
    if may_pass_stores { Op::Ldapr } else { Op::Ldar }.at(Size::of(load.ty)).to(to).n(s.register(pointer)).emit(s);
}

/// The name of the routine that does what an instruction of LSE would.
fn routine(op: Op, size: Size, ordering: Modifier) -> String {
    let order = match ordering {
        Modifier::Acquire => "acq",
        Modifier::Release => "rel",
        Modifier::AcquireRelease => "acq_rel",
        _ => "relax",
    };
    format!("__aarch64_{}{}_{order}", op.row().stem(), size.bits() / 8)
}

fn exclusive_loop(
    s: &mut Selector,
    mut instruction: Machine,
    ordering: Modifier,
    results: &[Virtual],
    sources: &[Virtual],
) {
    instruction.condition = ordering as u8;
    build::sequence(s, instruction, results, sources);
}

pub fn modify(s: &mut Selector, id: InstructionId, instruction: &Instruction, operands: &[Value]) {
    let (operation, size, ordering) =
        (instruction.atomic_op(), Size::of(instruction.ty), ordering(instruction.access()));
    let (to, place, whole) = (s.result(id), s.register(operands[0]), size.at_least_word());
    let (op, preparation) = match operation {
        AtomicOp::Xchg => (Op::Swp, None),
        AtomicOp::Add => (Op::Ldadd, None),
        AtomicOp::Sub => (Op::Ldadd, Some(Op::Neg)),
        AtomicOp::And | AtomicOp::Nand => (Op::Ldclr, Some(Op::Mvn)),
        AtomicOp::Or => (Op::Ldset, None),
        AtomicOp::Xor => (Op::Ldeor, None),
        AtomicOp::Max => (Op::Ldsmax, None),
        AtomicOp::Min => (Op::Ldsmin, None),
        AtomicOp::UMax => (Op::Ldumax, None),
        _ => (Op::Ldumin, None),
    };
    let compares = matches!(op, Op::Ldsmax | Op::Ldsmin | Op::Ldumax | Op::Ldumin);
    let has_lse = s.target.has(Features::LSE);
    if operation == AtomicOp::Nand || !has_lse && (compares || !s.target.has(Features::OUTLINE_ATOMICS)) {
        let operand = match compares {
            true => extension::extended(s, operands[1], matches!(op, Op::Ldsmax | Op::Ldsmin), whole),
            false => s.register(operands[1]),
        };
        let new = s.temporary(general_class(whole));
        return exclusive_loop(s, Pseudo::Modify.at(size, operation as i64), ordering, &[to, new], &[place, operand]);
    }
    let operand = s.register(operands[1]);
    let operand = preparation.map_or(operand, |op| op.at(whole).m(operand).value(s));
    if has_lse {
        op.at(size).modified(ordering).to(to).m(operand).n(place).emit(s);
    } else {
        call::runtime(s, routine(op, size, ordering), &[operand, place], &[to]);
    }
}

pub fn compare_exchange(s: &mut Selector, id: InstructionId, instruction: &Instruction, operands: &[Value]) {
    let (size, ordering) = (Size::of(s.view.type_of(operands[1])), ordering(instruction.access()));
    let [place, expected, new] = [0, 1, 2].map(|index| s.register(operands[index]));
    let (to, count) = (s.result(id), if size == Size::Q { 2 } else { 1 });
    let parts = |first: Virtual| (0..count).map(move |part| first.nth(part));
    let (results, values) = (Vec::from_iter(parts(to)), Vec::from_iter(parts(expected).chain(parts(new))));
    if !s.target.features.intersects(Features::LSE | Features::OUTLINE_ATOMICS) {
        let pseudo = if size == Size::Q { Pseudo::SwapPair } else { Pseudo::Swap };
        exclusive_loop(s, pseudo.at(size, 0), ordering, &results, &[&[place], &values[..]].concat());
        return compare::set(s, to.nth(count), Condition::Equal);
    }
    if !s.target.has(Features::LSE) {
        call::runtime(s, routine(Op::Cas, size, ordering), &[&values[..], &[place]].concat(), &results);
    } else if size == Size::Q {
        let field = |operand, field: Field| Operand { field: field as u8, ..operand };
        let mut fixed = Vec::from_iter((0..).zip(values).map(|(number, value)| uses(value, x(number))));
        (fixed[0], fixed[2]) = (field(fixed[0], Field::M), field(fixed[2], Field::D));
        fixed.extend([defines(to, x(0)), defines(to.nth(1), x(1))]);
        Op::Casp.wide().modified(ordering).n(place).emit_with(s, &fixed);
    } else {
        let mut swap = Machine::new(Op::Cas.into());
        (swap.width, swap.condition) = (size.0, ordering as u8);
        let roles = [
            (Role::Reuse, to, Field::M),
            (Role::Use, expected, Field::M),
            (Role::Use, new, Field::D),
            (Role::Use, place, Field::N),
        ];
        s.emit(swap, &roles.map(|(role, value, field)| Operand::new(role, value, field as u8)));
    }
    if size == Size::Q {
        Op::Cmp.wide().n(to).m(expected).emit(s);
        Op::Ccmp.wide().n(to.nth(1)).m(expected.nth(1)).when(Condition::Equal).emit(s);
    } else {
        Op::CmpExtended.at(size.at_least_word()).n(to).m(expected).modified(Modifier::extension(size, false)).emit(s);
    }
    compare::set(s, to.nth(count), Condition::Equal);
}
