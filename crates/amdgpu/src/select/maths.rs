//! Exponentials, logarithms and sines of a `float`, from the hardware's approximations. Those flush what is not
//! normal, and are in base two.

use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2, TAU};

use lowr_ir::{Flags, FloatPredicate, Intrinsic, Type};

use super::float::{FINITE, constant};
use super::{Dword, Dwords, Scalar, Selector, ZERO};
use crate::instructions::Op::*;

const FLOAT: Type = Type::FLOAT;

impl Selector<'_> {
    pub(super) fn maths(&mut self, Scalar { instruction, intrinsic, from, operands, .. }: Scalar) -> Option<Dwords> {
        use Intrinsic::*;
        let (value, is_rough) = (&operands[0][..], instruction.flags.contains(Flags::AFN));
        Some(match intrinsic.filter(|_| from == FLOAT)? {
            Exp2 => self.power_of_two(value),
            Log2 => self.binary_logarithm(value),
            which @ (Exp | Exp10) => self.exponential(value, if which == Exp { LOG2_E } else { LOG2_10 }, is_rough),
            which @ (Log | Log10) => {
                let binary = self.binary_logarithm(value);
                let [high, low] = self.exact_product(&binary, if which == Log { LN_2 } else { LOG10_2 });
                let (sum, is_finite) =
                    (self.wide(v_add_f32, &[&high, &low]), self.is_in_classes(FLOAT, &binary, Dword::Number(FINITE)));
                if is_rough { high } else { self.choose(&is_finite, &sum, &binary) }
            }
            Pow => {
                let logarithm = self.binary_logarithm(value);
                // In this product, zero times anything is zero.
                let exponent = self.wide(v_mul_legacy_f32, &[&logarithm, &operands[1]]);
                self.power_of_two(&exponent)
            }
            which @ (Sin | Cos) => {
                let turns = self.times(FLOAT, value, &constant(FLOAT, 1.0 / TAU));
                self.wide(if which == Sin { v_sin_f32 } else { v_cos_f32 }, &[&turns])
            }
            _ => return None,
        })
    }

    fn power_of_two(&mut self, exponent: &[Dword]) -> Dwords {
        let is_tiny = self.is_below(FLOAT, exponent, -126.0);
        let raise = self.choose(&is_tiny, &constant(FLOAT, 64.0), &[ZERO]);
        let raised = self.wide(v_add_f32, &[exponent, &raise]);
        let power = self.wide(v_exp_f32, &[&raised]);
        self.scaled_if(FLOAT, &power, &is_tiny, -64)
    }

    fn binary_logarithm(&mut self, value: &[Dword]) -> Dwords {
        let is_tiny = self.is_below(FLOAT, value, f32::MIN_POSITIVE.into());
        let raised = self.scaled_if(FLOAT, value, &is_tiny, 32);
        let (logarithm, excess) =
            (self.wide(v_log_f32, &[&raised]), self.choose(&is_tiny, &constant(FLOAT, 32.0), &[ZERO]));
        self.wide(v_sub_f32, &[&logarithm, &excess])
    }

    /// The rounded product, and most of what that lacks.
    fn exact_product(&mut self, value: &[Dword], factor: f64) -> [Dwords; 2] {
        let (most, rest) = (constant(FLOAT, factor), constant(FLOAT, factor - f64::from(factor as f32)));
        let high = self.times(FLOAT, value, &most);
        let negated = self.negated(FLOAT, &high);
        let error = self.fused_sum(FLOAT, value, &most, &negated);
        [high, self.fused_sum(FLOAT, value, &rest, &error)]
    }

    fn exponential(&mut self, value: &[Dword], logarithm_of_base: f64, is_rough: bool) -> Dwords {
        /// Two to this power is infinite, and its reciprocal zero.
        const HUGE: f64 = 200.0;
        let [high, low] = self.exact_product(value, logarithm_of_base);
        if is_rough {
            return self.power_of_two(&high);
        }
        let whole = self.wide(v_rndne_f32, &[&high]);
        let fraction = self.wide(v_sub_f32, &[&high, &whole]);
        let fraction = self.wide(v_add_f32, &[&fraction, &low]);
        let (power, exponent) = (self.wide(v_exp_f32, &[&fraction]), self.op(v_cvt_i32_f32, &whole));
        let ends = [(FloatPredicate::Olt, -HUGE, 0.0), (FloatPredicate::Ogt, HUGE, f64::INFINITY)];
        ends.into_iter().fold(self.scaled(FLOAT, &power, exponent), |result, (predicate, limit, beyond)| {
            let is_beyond = self.compare_floats(predicate, FLOAT, &high, &constant(FLOAT, limit));
            self.choose(&is_beyond, &constant(FLOAT, beyond), &result)
        })
    }
}
