//! Arithmetic, comparison and classification of floats: in a wider type, on their bits, or by libgcc's routines.

use lowr_ir::{FloatPredicate, IntPredicate, Opcode, Type, Value};

use super::Operation;
use super::integers::Extension;
use super::rewriter::{List, Rewriter};

/// The names of one of libgcc's routines for `float`, `double`, `x86_fp80` and `fp128`.
macro_rules! libgcc {
    ($prefix:literal, $suffix:literal) => {
        [
            concat!("__", $prefix, "sf", $suffix),
            concat!("__", $prefix, "df", $suffix),
            concat!("__", $prefix, "xf", $suffix),
            concat!("__", $prefix, "tf", $suffix),
        ]
    };
}
pub(super) use libgcc;

/// Picks from the names that [`libgcc`] gives.
pub fn name_for(ty: Type, [float, double, extended, quad]: [&'static str; 4]) -> &'static str {
    match ty {
        Type::FLOAT => float,
        Type::DOUBLE => double,
        Type::X86_FP80 => extended,
        _ => quad,
    }
}

/// `half` and `bfloat`, which have no routines of their own.
pub fn is_short(ty: Type) -> bool {
    ty == Type::HALF || ty == Type::BFLOAT
}

/// The bits that hold a float's exponent.
fn exponent_field(ty: Type) -> std::ops::Range<u32> {
    ty.fraction_bits().unwrap_or_default() + u32::from(ty == Type::X86_FP80)..ty.bits() - 1
}

/// The bits of two to the power of `exponent`, or of infinity if that is too large.
fn power_of_two_bits(ty: Type, exponent: i64) -> u128 {
    let field = exponent_field(ty);
    let all_ones = (1 << field.len()) - 1;
    let leading_one = u128::from(ty == Type::X86_FP80) << 63;
    ((exponent + all_ones / 2).clamp(1, all_ones) as u128) << field.start | leading_one
}

impl Rewriter<'_> {
    pub fn power_of_two(&self, ty: Type, exponent: u32, is_negative: bool) -> Value {
        let bits = power_of_two_bits(ty, exponent.into()) | u128::from(is_negative) << (ty.bits() - 1);
        self.make(|pool| pool.from_bytes(ty, &bits.to_le_bytes()))
    }

    pub fn float_rule(&self, operation: Operation) -> Value {
        let (operands, ty) = (operation.operands, self.ty(operation.operands[0]));
        let names = match operation.opcode() {
            Opcode::FNeg => {
                let bits = self.bits_of(operands[0]);
                return self.with_bits(ty, self.xor(bits, self.sign_bit(self.ty(bits))));
            }
            _ if is_short(ty) => return self.in_wider_float(operation, Type::FLOAT),
            Opcode::FCmp => return self.compare_by_call(operation.instruction.float_predicate(), operands),
            Opcode::FRem => return self.remainder(operands),
            Opcode::FAdd => libgcc!("add", "3"),
            Opcode::FSub => libgcc!("sub", "3"),
            Opcode::FMul => libgcc!("mul", "3"),
            _ => libgcc!("div", "3"),
        };
        self.runtime(name_for(ty, names), ty, operands)
    }

    /// Extends an operation's short floats, and rounds those of its result back.
    pub fn in_wider_float(&self, operation: Operation, wider: Type) -> Value {
        let widen = |ty| if is_short(ty) { wider } else { ty };
        let operands: List =
            operation.operands.iter().map(|&it| self.cast(Opcode::FpExt, it, widen(self.ty(it)))).collect();
        let result = self.repeat_on(operation, self.map_results(operation.ty(), widen), &operands);
        self.gather_results(operation.ty(), |index, ty| self.cast(Opcode::FpTrunc, self.result(result, index), ty))
    }

    /// Each routine returns a number whose sign is the answer, and one that makes it false for a NaN.
    fn compare_by_call(&self, predicate: FloatPredicate, operands: &[Value]) -> Value {
        use FloatPredicate::*;
        let (names, test) = match predicate {
            False => return Value::FALSE,
            Oeq => (libgcc!("eq", "2"), IntPredicate::Eq),
            Ogt => (libgcc!("gt", "2"), IntPredicate::Sgt),
            Oge => (libgcc!("ge", "2"), IntPredicate::Sge),
            Olt => (libgcc!("lt", "2"), IntPredicate::Slt),
            Ole => (libgcc!("le", "2"), IntPredicate::Sle),
            Ord => (libgcc!("unord", "2"), IntPredicate::Eq),
            One => return self.or(self.compare_by_call(Olt, operands), self.compare_by_call(Ogt, operands)),
            _ => {
                return self
                    .not(self.compare_by_call(FloatPredicate::ALL[True as usize - predicate as usize], operands));
            }
        };
        let answer = self.runtime(name_for(self.ty(operands[0]), names), Type::I32, operands);
        self.icmp(test, answer, self.like(answer, 0))
    }

    /// The bits of a float, less its sign.
    pub fn magnitude_bits(&self, value: Value) -> Value {
        self.clean(self.bits_of(value), self.ty(value).bits() - 1, Extension::Zero)
    }

    pub fn copy_sign(&self, magnitude: Value, sign: Value) -> Value {
        let sign = self.bits_of(sign);
        let sign = self.and(sign, self.sign_bit(self.ty(sign)));
        self.with_bits(self.ty(magnitude), self.or(self.magnitude_bits(magnitude), sign))
    }

    /// Each class is a range of magnitudes. From its lowest bit, `mask` has the two kinds of NaN, the negative
    /// classes from infinity to zero, and the positive ones from zero to infinity.
    pub fn is_in_classes(&self, value: Value, mask: u64) -> Value {
        let ty = self.ty(value);
        let (magnitude, is_negative) = (self.magnitude_bits(value), self.is_negative(self.bits_of(value)));
        let (least_normal, infinity) = (power_of_two_bits(ty, i32::MIN.into()), power_of_two_bits(ty, i32::MAX.into()));
        let quiet = infinity | 1 << (infinity.trailing_zeros() - 1);
        let number = |bits: u128| self.make(|pool| pool.from_bytes(self.integer_like(ty), &bits.to_le_bytes()));
        // Each range, with its bits in the mask for a negative and a positive value.
        let classes = [
            (0..1, 5, 6),
            (1..least_normal, 4, 7),
            (least_normal..infinity, 3, 8),
            (infinity..infinity + 1, 2, 9),
            (infinity + 1..quiet, 0, 0),
            (quiet..1 << (ty.bits() - 1), 1, 1),
        ];
        classes.into_iter().fold(Value::FALSE, |any, (range, negative, positive)| {
            let offset = self.sub(magnitude, number(range.start));
            let is_inside = self.icmp(IntPredicate::Ult, offset, number(range.end - range.start));
            let is_wanted = |bit: u32| self.int(Type::I1, (mask >> bit & 1) as i64);
            self.or(any, self.and(is_inside, self.select(is_negative, is_wanted(negative), is_wanted(positive))))
        })
    }
}
