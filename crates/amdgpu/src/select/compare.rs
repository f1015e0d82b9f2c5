//! Comparisons, masks and choices.

use lowr_ir::{IntPredicate, Opcode, Type};
use smallvec::smallvec;

use super::build::{Made, dwords_of, number, wide_number};
use super::control::ACTIVE;
use super::float::by_type;
use super::values::{size_of, take};
use super::{Dword, Dwords, ONES, Scalar, Selector, ZERO};
use crate::instructions::Op::{self, *};
use crate::machine::{Instruction, Role};
use crate::registers::Bank;

/// The outcomes for which a comparison holds, as the hardware numbers them.
const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

#[derive(Clone, Copy, PartialEq)]
enum Domain {
    Signed,
    Unsigned,
    Float(Type),
}

#[derive(Clone)]
pub struct Test {
    domain: Domain,
    outcomes: u8,
    operands: [Dwords; 2],
}

impl Test {
    fn all_outcomes(&self) -> u8 {
        if let Domain::Float(_) = self.domain { 15 } else { 7 }
    }

    fn is_equality(&self) -> bool {
        self.outcomes == EQUAL || self.outcomes == LESS | GREATER
    }

    fn vector_op(&self) -> Op {
        let (is_wide, unsigned) = (self.operands[0].len() == 2, usize::from(self.domain == Domain::Unsigned));
        let first = match self.domain {
            Domain::Float(ty) => by_type(ty, [v_cmp_lt_f16, v_cmp_lt_f32, v_cmp_lt_f64]),
            _ if is_wide => [v_cmp_lt_i64, v_cmp_lt_u64][unsigned],
            _ => [v_cmp_lt_i32, v_cmp_lt_u32][unsigned],
        };
        first.further(usize::from(self.outcomes) - 1)
    }

    fn scalar_op(&self) -> Option<Op> {
        let first = match (self.domain, self.operands[0].len()) {
            (Domain::Float(_), _) => return None,
            (Domain::Signed, 1) => s_cmp_eq_i32,
            (_, 1) => s_cmp_eq_u32,
            _ => self.is_equality().then_some(s_cmp_eq_u64)?,
        };
        let order = [EQUAL, LESS | GREATER, GREATER, GREATER | EQUAL, LESS, LESS | EQUAL];
        Some(first.further(order.iter().position(|&it| it == self.outcomes)?))
    }
}

impl Selector<'_> {
    pub(super) fn comparison(&mut self, Scalar { instruction, from, operands, .. }: Scalar) -> Dwords {
        if instruction.opcode == Opcode::FCmp {
            return self.compare_floats(instruction.float_predicate(), from, &operands[0], &operands[1]);
        }
        let predicate = instruction.int_predicate();
        if from == Type::I1 {
            let differs = self.mask_logic(Opcode::Xor, &operands[0], &operands[1]);
            return if predicate == IntPredicate::Ne { differs } else { self.not(&differs) };
        }
        let [left, right] = [0, 1].map(|index| self.extended(&operands[index], from, predicate.is_signed()));
        if left.len() > 2 {
            let differences = self.logic(Opcode::Xor, &left, &right);
            let any = self.logic(Opcode::Or, &differences[..2], &differences[2..]);
            return self.compare_integers(predicate, &any, &[ZERO; 2]);
        }
        self.compare_integers(predicate, &left, &right)
    }

    pub(super) fn compare_floats(
        &mut self,
        predicate: lowr_ir::FloatPredicate,
        ty: Type,
        left: &[Dword],
        right: &[Dword],
    ) -> Dwords {
        // LLVM's bits are equal, greater and less.
        let outcomes = predicate as u8 & UNORDERED | (predicate as u8 & 3) << 1 | predicate as u8 >> 2 & LESS;
        self.test(Test { domain: Domain::Float(ty), outcomes, operands: [left.into(), right.into()] })
    }

    pub(super) fn compare_integers(&mut self, predicate: IntPredicate, left: &[Dword], right: &[Dword]) -> Dwords {
        use IntPredicate::*;
        let outcomes = match predicate {
            Eq => EQUAL,
            Ne => LESS | GREATER,
            Ugt | Sgt => GREATER,
            Uge | Sge => GREATER | EQUAL,
            Ult | Slt => LESS,
            Ule | Sle => LESS | EQUAL,
        };
        let domain = if predicate.is_signed() { Domain::Signed } else { Domain::Unsigned };
        let (domain, part) = match (left, right) {
            ([_, high], [_, other]) if high == other => (Domain::Unsigned, 0..1),
            ([_, _], [ZERO, ZERO]) if matches!(predicate, Slt | Sge) => (domain, 1..2),
            ([_, _], [ONES, ONES]) if matches!(predicate, Sgt | Sle) => (domain, 1..2),
            _ => (domain, 0..left.len()),
        };
        self.test(Test { domain, outcomes, operands: [left[part.clone()].into(), right[part].into()] })
    }

    fn test(&mut self, test: Test) -> Dwords {
        let constant = |holds: bool| smallvec![if holds { ONES } else { ZERO }; 2];
        if test.outcomes == 0 || test.outcomes == test.all_outcomes() {
            return constant(test.outcomes != 0);
        }
        let [left, right] = &test.operands;
        if let (Some(left), Some(right), true) =
            (wide_number(left), wide_number(right), test.domain == Domain::Unsigned)
        {
            return constant(test.outcomes & 1 << (left.cmp(&right) as i8 + 1) != 0);
        }
        let is_uniform = self.is_scalar(left) && self.is_scalar(right);
        let mask = match self.set_condition_by(&test) {
            true => self.wide(s_cselect_b64, &[&[ONES; 2], &[ZERO; 2]]),
            // Only the first operand of a short instruction may be a scalar.
            false if self.is_scalar(right) => {
                let outcomes =
                    test.outcomes & !(LESS | GREATER) | (test.outcomes & LESS) << 2 | (test.outcomes & GREATER) >> 2;
                self.wide(Test { outcomes, ..test.clone() }.vector_op(), &[right, left])
            }
            false => self.wide(test.vector_op(), &[left, right]),
        };
        if is_uniform {
            self.note_uniform(&mask);
        }
        self.made_as(mask[0], Made::Test(self.buffers.tests.len() as u32));
        self.buffers.tests.push(test);
        mask
    }

    /// Returns false, having added nothing, if the scalar unit cannot make the test.
    fn set_condition_by(&mut self, test: &Test) -> bool {
        let [left, right] = &test.operands;
        let op = test.scalar_op().filter(|_| self.is_scalar(left) && self.is_scalar(right));
        op.map(|op| self.place_anew(Instruction::new(op), &[left, right], &[])).is_some()
    }

    /// Sets the condition code by a uniform mask.
    pub(super) fn set_condition(&mut self, mask: &[Dword]) {
        let test = if let Made::Test(index) = self.made(mask[0]) {
            Some(self.buffers.tests[index as usize].clone())
        } else {
            None
        };
        if !test.is_some_and(|test| self.set_condition_by(&test)) {
            self.place_anew(Instruction::new(s_and_b64), &[mask, &ACTIVE], &[]);
        }
    }

    pub(super) fn not(&mut self, mask: &[Dword]) -> Dwords {
        self.mask_logic(Opcode::Xor, mask, &[ONES; 2])
    }

    pub(super) fn mask_logic(&mut self, opcode: Opcode, left: &[Dword], right: &[Dword]) -> Dwords {
        let (left, right) = if wide_number(left).is_some() { (right, left) } else { (left, right) };
        let result = match (opcode, wide_number(right), self.made_here(left[0])) {
            (Opcode::Xor, Some(u64::MAX), Made::Test(index)) => {
                let test = self.buffers.tests[index as usize].clone();
                self.test(Test { outcomes: test.outcomes ^ test.all_outcomes(), ..test })
            }
            _ => self.logic(opcode, left, right),
        };
        if self.is_uniform(left) && self.is_uniform(right) {
            self.note_uniform(&result);
        }
        result
    }

    pub(super) fn select_value(
        &mut self,
        ty: Type,
        mask: &[Dword],
        if_set: &[Dword],
        mut if_clear: &[Dword],
    ) -> Dwords {
        self.map_leaves(ty, if_set, |s, leaf, if_set| {
            let (if_set, if_clear) = (take(if_set, size_of(leaf)), take(&mut if_clear, size_of(leaf)));
            if leaf != Type::I1 {
                return s.choose(mask, if_set, if_clear);
            }
            if wide_number(if_set) == Some(u64::MAX) {
                return s.mask_logic(Opcode::Or, mask, if_clear);
            }
            let others =
                if wide_number(if_clear) == Some(0) { if_clear.into() } else { s.wide(s_andn2_b64, &[if_clear, mask]) };
            let chosen = s.mask_logic(Opcode::And, mask, if_set);
            s.mask_logic(Opcode::Or, &chosen, &others)
        })
    }

    /// Of values that are no masks.
    pub(super) fn choose(&mut self, mask: &[Dword], if_set: &[Dword], if_clear: &[Dword]) -> Dwords {
        if let (Some(bits), true) = (number(mask[0]), self.is_uniform(mask)) {
            return if bits == 0 { if_clear } else { if_set }.into();
        }
        let is_scalar = self.is_uniform(mask) && self.is_scalar(if_set) && self.is_scalar(if_clear);
        if is_scalar {
            self.set_condition(mask);
        }
        let each = |(&set, &clear): (&Dword, &Dword)| {
            let result = match (set, clear) {
                (Dword::Undefined, only) | (only, Dword::Undefined) => return only,
                _ if set == clear => return set,
                _ if is_scalar => self.op(s_cselect_b32, &[set, clear]),
                _ => self.wide(v_cndmask_b32, &[&[clear], &[set], mask])[0],
            };
            self.within(result, self.bits(set).max(self.bits(clear)))
        };
        if_set.iter().zip(if_clear).map(each).collect()
    }

    /// The mask with no bits for inactive lanes.
    pub(super) fn ballot(&mut self, mask: &[Dword]) -> Dwords {
        let is_clean = matches!(self.made_here(mask[0]), Made::Test(_)) && !self.is_uniform(mask);
        let bits = if is_clean { mask.into() } else { self.logic(Opcode::And, mask, &ACTIVE) };
        // As an integer it must not pass for a mask, nor follow the active lanes as they change.
        dwords_of(self.copy(Bank::Scalar, &bits, Role::Value))
    }
}
