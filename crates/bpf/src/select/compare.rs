//! Comparisons. There are no flags and no conditional move, so each is a jump.

use lowr_codegen::machine::{Role, Virtual};
use lowr_ir::{Flags, Instruction, InstructionId, IntPredicate, Opcode, Result, Type, Value};

use super::build::{Build, Builder, Source};
use super::extension::{self, Extension};
use super::{Selector, bounds, integer};
use crate::instructions::{Field, MOVES_WIDE, Pseudo};
use crate::registers::GENERAL;

#[derive(Clone, Copy)]
pub struct Test {
    pub predicate: IntPredicate,
    pub wide: bool,
    pub left: Virtual,
    pub right: Source,
}

impl Test {
    fn negated(self) -> Test {
        Test { predicate: self.predicate.negated(), ..self }
    }

    fn add_to(self, mut builder: Builder) -> Builder {
        builder.instruction.condition = self.predicate as u8;
        builder.wide(self.wide).destination(self.left).source(self.right)
    }

    pub fn branch(self, s: &mut Selector) {
        self.add_to(Pseudo::Branch.build()).emit(s);
    }

    /// `to` is `kept` if the test holds, and otherwise `other`. A narrow number is not extended by its sign.
    fn choose(self, s: &mut Selector, to: Virtual, kept: Virtual, other: Source, wide: bool) {
        let mut select = self.add_to(Pseudo::Select.build().changing(to, kept, Field::None)).pure();
        select.instruction.width |= if wide { MOVES_WIDE } else { 0 };
        let compared = i64::from(select.instruction.immediate as u32);
        match other {
            Source::Register(other) => select.number(compared).with(Role::Use, other, Field::Other).emit(s),
            Source::Number(other) => select.number(i64::from(other) << 32 | compared).emit(s),
        }
    }

    pub fn materialise(self, s: &mut Selector, to: Virtual) {
        let one = s.temporary(GENERAL);
        integer::number(s, one, Type::I1, 1);
        self.choose(s, to, one, Source::Number(0), integer::is_wide(s, Type::I1));
    }
}

/// Compares again at each use, so that the verifier learns on each path what it means for the operands.
pub fn test(s: &mut Selector, condition: Value) -> Test {
    match s.repeatable(condition).map(|it| (it, it.opcode, s.view.operands(it))) {
        Some((comparison, Opcode::ICmp, &[left, right])) => compare(s, comparison.int_predicate(), left, right),
        Some((_, Opcode::Xor, &[inner, Value::TRUE])) if s.view.defined_by(inner, Opcode::Xor).is_none() => {
            test(s, inner).negated()
        }
        Some((cut, Opcode::Trunc, &[whole])) if cut.flags.contains(Flags::NUW) && bounds::is_clean(s, whole) => {
            let (left, wide) = (s.register(whole), !s.target.compares_halves());
            Test { predicate: IntPredicate::Ne, wide, left, right: Source::Number(0) }
        }
        _ => compare(s, IntPredicate::Ne, condition, Value::FALSE),
    }
}

fn compare(s: &mut Selector, predicate: IntPredicate, left: Value, right: Value) -> Test {
    if left.is_constant() && !right.is_constant() {
        return compare(s, predicate.swapped(), right, left);
    }
    let wide = integer::is_wide(s, s.view.type_of(left)) || !s.target.compares_halves();
    let extension = if predicate.is_signed() { Extension::Sign } else { Extension::Zero };
    let left = extension::extended(s, left, extension, wide);
    Test { predicate, wide, left, right: extension::source(s, right, extension, wide) }
}

pub fn materialise(s: &mut Selector, id: InstructionId, comparison: &Instruction) {
    let (to, operands) = (s.result(id), s.view.operands(comparison));
    compare(s, comparison.int_predicate(), operands[0], operands[1]).materialise(s, to);
}

pub fn select(s: &mut Selector, id: InstructionId, select: &Instruction) -> Result<()> {
    let (to, operands) = (s.result(id), s.view.operands(select));
    let (mut test, mut kept, mut other) = (test(s, operands[0]), operands[1], operands[2]);
    if select.ty.is_aggregate() {
        let (kept, other) = (s.register(kept), s.register(other));
        for part in 0..s.parts(select.ty)?.len() {
            test.choose(s, to.nth(part), kept.nth(part), other.nth(part).into(), true);
        }
        return Ok(());
    }
    if kept.is_constant() && !other.is_constant() {
        (test, kept, other) = (test.negated(), other, kept);
    }
    let wide = integer::is_wide(s, select.ty);
    let (kept, other) = (s.register(kept), extension::source(s, other, Extension::Any, wide));
    test.choose(s, to, kept, other, wide);
    Ok(())
}
