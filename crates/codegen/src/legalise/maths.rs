//! The intrinsics on floats, in line or by the C maths library.

use lowr_ir::{FloatPredicate, Intrinsic, Opcode, Type, Value};

use super::Operation;
use super::floats::{is_short, libgcc, name_for};
use super::integers::Extension;
use super::rewriter::Rewriter;

/// The names of a routine for `float`, `double`, `long double` and `_Float128`.
type Names = [&'static str; 4];

macro_rules! libm {
    ($name:literal) => {
        [concat!($name, "f"), $name, concat!($name, "l"), concat!($name, "f128")]
    };
}

/// The routine that takes and gives just what the intrinsic does.
fn routine(intrinsic: Intrinsic) -> Option<Names> {
    macro_rules! table {
        ($($intrinsic:ident $name:literal),*) => {
            match intrinsic { $(Intrinsic::$intrinsic => Some(libm!($name)),)* _ => None }
        };
    }
    table! {
        Sqrt "sqrt", Floor "floor", Ceil "ceil", Trunc "trunc", Rint "rint", Nearbyint "nearbyint", Round "round",
        Roundeven "roundeven", Sin "sin", Cos "cos", Tan "tan", Asin "asin", Acos "acos", Atan "atan", Atan2 "atan2",
        Sinh "sinh", Cosh "cosh", Tanh "tanh", Exp "exp", Exp2 "exp2", Exp10 "exp10", Log "log", Log2 "log2",
        Log10 "log10", Pow "pow", Fma "fma"
    }
}

impl Rewriter<'_> {
    pub fn maths_rule(&self, intrinsic: Intrinsic, operation: Operation) -> Option<Value> {
        use Intrinsic::*;
        let (ty, operands) = (operation.ty(), operation.operands);
        let value = *operands.first().filter(|&&value| self.ty(value).is_float())?;
        let float = self.ty(value);
        Some(match intrinsic {
            Fabs => self.with_bits(ty, self.magnitude_bits(value)),
            Copysign => self.copy_sign(value, operands[1]),
            IsFpclass => self.is_in_classes(value, self.known(operands[1])?),
            FptosiSat | FptouiSat => {
                self.saturating_conversion(value, ty, Extension::signed_if(intrinsic == FptosiSat))
            }
            ConvertToFp16 => self.bits_of(self.cast(Opcode::FpTrunc, value, Type::HALF)),
            Canonicalize => self.binary(Opcode::FMul, value, self.power_of_two(ty, 0, false)),
            Fmuladd => self.binary(Opcode::FAdd, self.binary(Opcode::FMul, value, operands[1]), operands[2]),
            Fma if float == Type::BFLOAT => self.fused_bfloat(operands),
            // A `float` is too short to keep an exact product and round the sum only once.
            Fma if is_short(float) => self.in_wider_float(operation, Type::DOUBLE),
            _ if is_short(float) => self.in_wider_float(operation, Type::FLOAT),
            Minnum | Maxnum | Minimum | Maximum | Minimumnum | Maximumnum => {
                self.extreme(intrinsic, value, operands[1])
            }
            _ if !self.has_libraries()
                && let Some(result) = self.unaided_rule(intrinsic, operation) =>
            {
                result
            }
            Lround | Llround => self.resize(self.libm(libm!("llround"), Type::I64, operands), ty, Extension::Sign),
            Lrint | Llrint => self.resize(self.libm(libm!("llrint"), Type::I64, operands), ty, Extension::Sign),
            Ldexp => self.libm(libm!("ldexp"), ty, &[value, self.clamp(operands[1], Type::I32, Extension::Sign)]),
            Powi => {
                let power = self.resize(operands[1], Type::I32, Extension::Sign);
                self.runtime(name_for(ty, libgcc!("powi", "2")), ty, &[value, power])
            }
            Frexp => {
                let [fraction, exponent] = self.with_second_result(libm!("frexp"), value, Type::I32);
                let exponent = self.resize(exponent, *self.module().types.fields(ty).get(1)?, Extension::Sign);
                self.aggregate(ty, &[fraction, exponent])
            }
            Modf => self.aggregate(ty, &self.with_second_result(libm!("modf"), value, float)),
            Sincos => self.aggregate(ty, &[self.intrinsic(Sin, operands), self.intrinsic(Cos, operands)]),
            _ => self.libm(routine(intrinsic)?, ty, operands),
        })
    }

    pub fn remainder(&self, operands: &[Value]) -> Value {
        match self.ty(operands[0]) {
            Type::FLOAT | Type::DOUBLE if !self.has_libraries() => self.unaided_remainder(operands[0], operands[1]),
            ty => self.libm(libm!("fmod"), ty, operands),
        }
    }

    fn libm(&self, [float, double, long_double, quad]: Names, result: Type, arguments: &[Value]) -> Value {
        let name = match self.ty(arguments[0]) {
            Type::FLOAT => float,
            Type::DOUBLE => double,
            ty if ty == self.forms.target.long_double() => long_double,
            Type::FP128 => quad,
            _ => return self.fail("this target's maths library has no routines for this type", result),
        };
        self.runtime(name, result, arguments)
    }

    /// Calls a routine that leaves another result where its last argument points.
    fn with_second_result(&self, names: Names, value: Value, second: Type) -> [Value; 2] {
        let slot = self.slot(second);
        [self.libm(names, self.ty(value), &[value, slot.address]), self.load(second, slot)]
    }

    /// The six kinds of minimum and maximum, which differ over NaNs and zeros.
    fn extreme(&self, intrinsic: Intrinsic, left: Value, right: Value) -> Value {
        use Intrinsic::*;
        let is_minimum = matches!(intrinsic, Minnum | Minimum | Minimumnum);
        let left_wins = self.fcmp(if is_minimum { FloatPredicate::Olt } else { FloatPredicate::Ogt }, left, right);
        let mut result = self.select(left_wins, left, right);
        if !matches!(intrinsic, Minnum | Maxnum) {
            // Equal numbers differ at most in the sign of a zero.
            let (negative, positive) = if is_minimum { (left, right) } else { (right, left) };
            let by_sign = self.select(self.is_negative(self.bits_of(left)), negative, positive);
            result = self.select(self.fcmp(FloatPredicate::Oeq, left, right), by_sign, result);
        }
        // So far a NaN on either side gives `right`.
        let tested = if matches!(intrinsic, Minimum | Maximum) { left } else { right };
        self.select(self.is_nan(tested), left, result)
    }
}
