//! What the maths library does, in line, for a target that has no libraries.

use lowr_ir::{FloatPredicate, IntPredicate, Intrinsic, Opcode, Type, Value};

use super::Operation;
use super::integers::Extension;
use super::rewriter::Rewriter;

impl Rewriter<'_> {
    pub fn has_libraries(&self) -> bool {
        self.forms.target.has_libraries()
    }

    /// It builds on `trunc`, `rint`, `fma`, and on `ldexp` and `frexp` with an exponent of 32 bits.
    pub fn unaided_rule(&self, intrinsic: Intrinsic, operation: Operation) -> Option<Value> {
        use Intrinsic::*;
        let (ty, value) = (operation.ty(), operation.operands[0]);
        let split = || {
            let whole = self.intrinsic(Trunc, &[value]);
            (whole, self.binary(Opcode::FSub, value, whole))
        };
        Some(match intrinsic {
            Round => {
                let ((whole, fraction), one) = (split(), self.power_of_two(ty, 0, false));
                let twice = self.intrinsic(Fabs, &[self.binary(Opcode::FAdd, fraction, fraction)]);
                let step = self.select(self.fcmp(FloatPredicate::Oge, twice, one), one, self.zero(ty));
                self.binary(Opcode::FAdd, whole, self.intrinsic(Copysign, &[step, value]))
            }
            Lround | Llround => self.cast(Opcode::FpToSi, self.intrinsic(Round, &[value]), ty),
            Lrint | Llrint => self.cast(Opcode::FpToSi, self.intrinsic(Rint, &[value]), ty),
            Modf => {
                let (whole, fraction) = split();
                let is_whole = self.fcmp(FloatPredicate::Oeq, whole, value);
                let fraction = self.select(is_whole, self.zero(self.ty(value)), fraction);
                self.aggregate(ty, &[self.intrinsic(Copysign, &[fraction, value]), whole])
            }
            Powi => self.power_by_squaring(value, self.resize(operation.operands[1], Type::I32, Extension::Sign)),
            Ldexp if self.ty(operation.operands[1]) != Type::I32 => {
                self.intrinsic(Ldexp, &[value, self.clamp(operation.operands[1], Type::I32, Extension::Sign)])
            }
            Frexp => {
                let wanted = *self.module().types.fields(ty).get(1).filter(|&&it| it != Type::I32)?;
                let [fraction, exponent] = self.fraction_and_exponent(value);
                self.aggregate(ty, &[fraction, self.resize(exponent, wanted, Extension::Sign)])
            }
            _ => return None,
        })
    }

    pub fn fraction_and_exponent(&self, value: Value) -> [Value; 2] {
        let pair = self.module().types.literal_struct(&[self.ty(value), Type::I32], false);
        let both = self.intrinsic_as(Intrinsic::Frexp, pair, &[value]);
        [0, 1].map(|index| self.member(both, index))
    }

    fn power_by_squaring(&self, base: Value, exponent: Value) -> Value {
        let one = self.power_of_two(self.ty(base), 0, false);
        let [power, ..] = self.repeat([one, base, self.magnitude(exponent)], |[power, square, bits]| {
            let power = self.select(self.truncate(bits, Type::I1), self.binary(Opcode::FMul, power, square), power);
            let bits = self.lshr_by(bits, 1);
            ([power, self.binary(Opcode::FMul, square, square), bits], self.is_zero(bits))
        });
        self.select(self.is_negative(exponent), self.binary(Opcode::FDiv, one, power), power)
    }

    /// Long division, in digits that are short enough for each step to be exact.
    pub fn unaided_remainder(&self, dividend: Value, divisor: Value) -> Value {
        let ty = self.ty(dividend);
        let digit_bits = self.int(Type::I32, if ty == Type::FLOAT { 22 } else { 51 });
        let [start, modulus] = [dividend, divisor].map(|it| self.intrinsic(Intrinsic::Fabs, &[it]));
        let is_reduced = |rest| self.fcmp(FloatPredicate::Ult, rest, modulus);
        let least = self.fraction_and_exponent(modulus)[1];
        // An infinite dividend or a zero divisor gives a NaN in the first step, which is then the last.
        let [rest] = self.repeat([start], |[rest]| {
            let excess = self.sub(self.sub(self.fraction_and_exponent(rest)[1], least), digit_bits);
            let excess =
                self.select(self.icmp(IntPredicate::Sgt, excess, self.like(excess, 0)), excess, self.like(excess, 0));
            let unit = self.intrinsic(Intrinsic::Ldexp, &[modulus, excess]);
            let digit = self.intrinsic(Intrinsic::Trunc, &[self.binary(Opcode::FDiv, rest, unit)]);
            let left = self.intrinsic(Intrinsic::Fma, &[self.emit(Opcode::FNeg, ty, &[digit]), unit, rest]);
            let is_overdrawn = self.fcmp(FloatPredicate::Olt, left, self.zero(ty));
            let left = self.select(is_overdrawn, self.binary(Opcode::FAdd, left, unit), left);
            ([left], is_reduced(left))
        });
        let rest = self.intrinsic(Intrinsic::Copysign, &[rest, dividend]);
        self.select(self.fcmp(FloatPredicate::Olt, start, modulus), dividend, rest)
    }
}
