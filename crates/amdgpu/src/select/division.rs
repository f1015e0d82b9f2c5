//! Division of integers, for which there is no instruction. Each way starts from a reciprocal that is a little too
//! small, so the remainder never goes below zero.

use lowr_ir::{IntPredicate, Opcode, Type};
use smallvec::smallvec;

use super::build::number;
use super::float::constant;
use super::{Dword, Dwords, Selector, ZERO};
use crate::instructions::Op::*;

impl Selector<'_> {
    pub(super) fn divide(&mut self, opcode: Opcode, left: &[Dword], right: &[Dword]) -> Dwords {
        let wanted = usize::from(matches!(opcode, Opcode::URem | Opcode::SRem));
        if matches!(opcode, Opcode::UDiv | Opcode::URem) {
            return self.divide_unsigned(left, right)[wanted].clone();
        }
        let [dividend, divisor] = [left, right].map(|it| self.magnitude(it));
        let (result, mut sign) = (self.divide_unsigned(&dividend, &divisor)[wanted].clone(), self.sign(left));
        if opcode == Opcode::SDiv {
            let other = self.sign(right);
            sign = self.bitwise(Opcode::Xor, sign, other);
        }
        self.with_sign(&result, sign)
    }

    /// The quotient and the remainder.
    fn divide_unsigned(&mut self, dividend: &[Dword], divisor: &[Dword]) -> [Dwords; 2] {
        match (dividend, divisor) {
            (&[dividend], &[divisor]) => self.divide_dwords(dividend, divisor),
            (&[dividend, high], &[divisor, other]) if [high, other].map(number) == [Some(0); 2] => {
                self.divide_dwords(dividend, divisor).map(|it| smallvec![it[0], ZERO])
            }
            _ => self.divide_pairs(dividend, divisor),
        }
    }

    /// One step of Newton's method leaves the quotient at most 2 too small.
    fn divide_dwords(&mut self, dividend: Dword, divisor: Dword) -> [Dwords; 2] {
        const ALMOST_2_TO_THE_32: Dword = Dword::Number(0x4f7f_fffe);
        let float = self.op(v_cvt_f32_u32, &[divisor]);
        let reciprocal = self.op(v_rcp_iflag_f32, &[float]);
        let scaled = self.op(v_mul_f32, &[ALMOST_2_TO_THE_32, reciprocal]);
        let (estimate, negated) = (self.op(v_cvt_u32_f32, &[scaled]), self.subtract(ZERO, divisor));
        let error = self.multiply(negated, estimate);
        let correction = self.high_product(estimate, error, false);
        let inverse = self.add(estimate, correction);
        let quotient = self.high_product(dividend, inverse, false);
        let taken = self.multiply(quotient, divisor);
        let first = [smallvec![quotient], smallvec![self.subtract(dividend, taken)]];
        let second = self.correct(first, &[divisor]);
        self.correct(second, &[divisor])
    }

    /// A reciprocal that is short by 2^-48 gives all but 17 bits of the quotient, and then all but a last 1.
    fn divide_pairs(&mut self, dividend: &[Dword], divisor: &[Dword]) -> [Dwords; 2] {
        let (double, float) = (Type::DOUBLE, self.double_of(divisor, false));
        let reciprocal = self.refined_reciprocal(double, &float, 2);
        let reciprocal = self.wide(v_mul_f64, &[&reciprocal, &constant(double, 1.0 - 0.5f64.powi(48))]);
        let (mut quotient, mut rest): (Dwords, Dwords) = (smallvec![ZERO; 2], dividend.into());
        for is_first in [true, false] {
            let float = self.double_of(&rest, false);
            let estimate = self.wide(v_mul_f64, &[&float, &reciprocal]);
            let part = if is_first {
                self.pair_of(&estimate, false)
            } else {
                smallvec![self.wide(v_cvt_u32_f64, &[&estimate])[0], ZERO]
            };
            let taken = self.product(&part, divisor);
            (quotient, rest) = (self.sum(&quotient, &part), self.difference(&rest, &taken));
        }
        self.correct([quotient, rest], divisor)
    }

    fn correct(&mut self, [quotient, rest]: [Dwords; 2], divisor: &[Dword]) -> [Dwords; 2] {
        let is_short = self.compare_integers(IntPredicate::Uge, &rest, divisor);
        let (more, less) =
            (self.sum(&quotient, &[Dword::Number(1), ZERO][..quotient.len()]), self.difference(&rest, divisor));
        [self.choose(&is_short, &more, &quotient), self.choose(&is_short, &less, &rest)]
    }
}
