//! The operations that are one instruction. That is built but not yet emitted, so that a select can still mask it.

use lowr_codegen::legalise::Operation;
use lowr_codegen::machine::{Operand, Role, Virtual};
use lowr_ir::{Instruction, Intrinsic, Opcode, Type, Value};
use smallvec::SmallVec;

use super::{Build, CURRENT_ROUNDING, Selector, Vectors, direct, facts, integer, own, rounding_mode};
use crate::instructions::{Access, Field, Op, Traits, Width};

pub struct Step {
    pub build: Build,
    /// See [`Build::emit_with`].
    pub implicit: SmallVec<[Operand; 3]>,
}

impl From<Build> for Step {
    fn from(build: Build) -> Step {
        Step { build, implicit: SmallVec::new() }
    }
}

impl Step {
    pub fn with(mut self, value: Virtual, field: Field) -> Step {
        self.implicit.push(Operand::new(Role::Use, value, field as u8));
        self
    }

    pub fn emit(&self, s: &mut Selector, to: Virtual) {
        self.build.to(to).emit_with(s, &self.implicit);
    }
}

/// `arguments[0] * arguments[1] + arguments[2]`, for a column of [`direct::fused`]. The result takes the register of
/// the addend, unless a factor is to be `kept` in the lanes that are masked off.
pub fn fused(s: &mut Selector, column: usize, width: Width, arguments: &[Value], kept: Option<Value>) -> Step {
    let [(a, a_is_negated), (b, b_is_negated), (c, c_is_negated)] = [0, 1, 2].map(|index| {
        let negation = s.foldable(arguments[index]).filter(|it| it.opcode == Opcode::FNeg);
        negation.map_or((arguments[index], false), |it| (s.view.operands(it)[0], true))
    });
    let [on_addend, on_factor] = direct::fused(a_is_negated != b_is_negated, c_is_negated).map(|ops| ops[column]);
    let (a, b) = if kept == Some(b) { (b, a) } else { integer::ordered(s, &[a, b], kept != Some(a)) };
    let (op, tied, second, last) = if kept == Some(a) { (on_factor, a, b, c) } else { (on_addend, c, a, b) };
    let (tied, second) = (s.register(tied), s.register(second));
    Step::from(op.sized(width).reg(tied).rm(super::any_operand(s, last))).with(second, Field::Vvvv)
}

impl Vectors<'_, '_> {
    /// For an instruction whose result has this type. A mask would leave the lanes of `kept` in its place.
    pub(super) fn step(&self, instruction: &Instruction, kept: Option<Value>) -> Option<Step> {
        let operation = Operation::of(self.view, instruction);
        let (opcode, operands) = (operation.opcode(), operation.operands);
        match operation.intrinsic {
            Some(Intrinsic::Target(claimed)) => return self.with(|s| own::step(s, claimed.into(), operands)),
            _ if operands.first().is_none_or(|&first| !facts::has_wide_lanes(self.view.type_of(first))) => return None,
            _ if opcode.is_cast() => return self.conversion(opcode, operands[0], instruction.ty),
            _ => {}
        }
        if let Some(step) = self.cheaper_step(operation) {
            return Some(step);
        }
        let op = direct::lanewise(self.target, operation, self.ty)?;
        let (build, row) = (op.sized(self.width), op.row());
        let register = |index: usize| self.register(operands[index]);
        Some(match operation.intrinsic {
            Some(Intrinsic::Fma | Intrinsic::Fmuladd) => {
                self.with(|s| fused(s, usize::from(self.bits == 64), self.width, operands, kept))
            }
            Some(funnel @ (Intrinsic::Fshl | Intrinsic::Fshr))
                if row.reg.is_some_and(|reg| reg.access == Access::Modify) =>
            {
                let shifted = usize::from(funnel == Intrinsic::Fshr);
                Step::from(build.reg(register(shifted)).rm(self.operand(operands[2])))
                    .with(register(1 - shifted), Field::Vvvv)
            }
            Some(Intrinsic::Fshl | Intrinsic::Fshr) => self.by_count(op, operands[0], operands[2]),
            _ if row.vvvv.is_none() => {
                let mode = operation.intrinsic.and_then(rounding_mode).unwrap_or(0);
                build.rm(self.operand(operands[0])).number(mode.into()).into()
            }
            _ if direct::by_number(op).is_some() => self.by_count(op, operands[0], operands[1]),
            _ => {
                let commutes = opcode.is_commutative() || row.traits.contains(Traits::COMMUTES);
                let (left, right) = self.with(|s| integer::ordered(s, operands, commutes));
                self.pair(op, left, right)
            }
        })
    }

    pub(super) fn pair(&self, op: Op, left: Value, right: Value) -> Step {
        op.sized(self.width).reg(self.register(left)).rm(self.operand(right)).into()
    }

    fn by_count(&self, op: Op, value: Value, counts: Value) -> Step {
        match direct::by_number(op).zip(self.view.uniform(counts)) {
            Some((op, count)) => {
                op.sized(self.width).rm(self.register(value)).number((count % u64::from(self.bits)) as i64).into()
            }
            None => self.pair(op, value, counts),
        }
    }

    /// Those that do better for what is known of the operands.
    fn cheaper_step(&self, operation: Operation) -> Option<Step> {
        let &[left, right] = operation.operands else { return None };
        let if_present = |op: Op, left, right| self.has_op(op).then(|| self.pair(op, left, right));
        let fit = |bits| [left, right].into_iter().all(|it| facts::fits(self.view, it, self.bits, bits));
        match (operation.opcode(), self.bits) {
            (Opcode::Mul, 32) if fit(15) => if_present(Op::Pmaddwd, left, right),
            (Opcode::Mul, 64) if fit(32) => {
                if_present(Op::Pmuludq, facts::low_halves(self.view, left), facts::low_halves(self.view, right))
            }
            (Opcode::Mul, 64) => {
                if_present(Op::Pmuldq, facts::signed_halves(self.view, left)?, facts::signed_halves(self.view, right)?)
            }
            (Opcode::And, _) => {
                let negated = |value| self.with(|s| facts::negated(s, value));
                let (negated, other) = negated(left).map(|it| (it, right)).or_else(|| Some((negated(right)?, left)))?;
                if_present(Op::Pandn, negated, other)
            }
            _ => None,
        }
    }

    fn conversion(&self, opcode: Opcode, value: Value, ty: Type) -> Option<Step> {
        let (op, width) = direct::conversion(self.target, opcode, self.view.type_of(value), ty)?;
        let source = op.row().rm.filter(|rm| rm.access == Access::Read);
        Some(match source {
            Some(source) => op.sized(width).rm(self.low_operand(value, source.width(width).bytes())).into(),
            None => op.sized(width).reg(self.register(value)).number(CURRENT_ROUNDING.into()).into(),
        })
    }
}
