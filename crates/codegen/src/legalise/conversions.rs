//! Conversions between floats, and between floats and integers of any width.

use lowr_ir::{Flags, FloatPredicate, IntPredicate, Intrinsic, Opcode, Type, Value};

use super::Operation;
use super::floats::{is_short, libgcc, name_for};
use super::integers::Extension::{self, Sign, Zero};
use super::rewriter::Rewriter;

impl Rewriter<'_> {
    pub fn conversion_rule(&self, operation: Operation) -> Value {
        let (value, ty) = (operation.operands[0], operation.ty());
        match operation.opcode() {
            Opcode::FpExt => self.extend_float(value, ty),
            Opcode::FpTrunc => self.round_float(value, ty),
            opcode @ (Opcode::SiToFp | Opcode::UiToFp) if ty == Type::BFLOAT => {
                let short = self.round_to_odd_integer(value, Extension::signed_if(opcode == Opcode::SiToFp));
                self.round_to_bfloat(self.cast(opcode, short, Type::FLOAT))
            }
            _ if is_short(ty) || is_short(self.ty(value)) => self.in_wider_float(operation, Type::FLOAT),
            opcode @ (Opcode::SiToFp | Opcode::UiToFp) => {
                let is_signed = opcode == Opcode::SiToFp || operation.instruction.flags.contains(Flags::NNEG);
                self.integer_to_float(value, ty, Extension::signed_if(is_signed))
            }
            opcode => self.float_to_integer(value, ty, Extension::signed_if(opcode == Opcode::FpToSi)),
        }
    }

    fn extend_float(&self, value: Value, ty: Type) -> Value {
        let name = match (self.ty(value), ty) {
            (Type::BFLOAT, Type::FLOAT) => {
                return self.with_bits(ty, self.shl_by(self.zext(self.bits_of(value), Type::I32), 16));
            }
            (Type::HALF, Type::FLOAT) => "__extendhfsf2",
            (Type::HALF | Type::BFLOAT, _) => {
                return self.cast(Opcode::FpExt, self.cast(Opcode::FpExt, value, Type::FLOAT), ty);
            }
            (from, Type::DOUBLE) => name_for(from, libgcc!("extend", "df2")),
            (from, Type::X86_FP80) => name_for(from, libgcc!("extend", "xf2")),
            (from, _) => name_for(from, libgcc!("extend", "tf2")),
        };
        self.runtime(name, ty, &[value])
    }

    fn round_float(&self, value: Value, ty: Type) -> Value {
        let names = match ty {
            Type::BFLOAT => return self.round_to_bfloat(value),
            Type::HALF if self.ty(value) != Type::FLOAT && !self.has_libraries() => {
                return self.cast(Opcode::FpTrunc, self.round_to_odd_float(value), ty);
            }
            Type::HALF => libgcc!("trunc", "hf2"),
            Type::FLOAT => libgcc!("trunc", "sf2"),
            Type::DOUBLE => libgcc!("trunc", "df2"),
            _ => libgcc!("trunc", "xf2"),
        };
        self.runtime(name_for(self.ty(value), names), ty, &[value])
    }

    /// Rounding twice is exact if the first goes to the odd neighbour.
    fn round_to_odd_float(&self, value: Value) -> Value {
        let float = self.cast(Opcode::FpTrunc, value, Type::FLOAT);
        if float == value {
            return value;
        }
        let back = self.cast(Opcode::FpExt, float, self.ty(value));
        let [exact, rounded] = [value, back].map(|it| self.intrinsic(Intrinsic::Fabs, &[it]));
        let test = |predicate| self.zext(self.fcmp(predicate, rounded, exact), Type::I32);
        let towards_zero = self.sub(self.bits_of(float), test(FloatPredicate::Ogt));
        self.with_bits(Type::FLOAT, self.or(towards_zero, test(FloatPredicate::One)))
    }

    /// Likewise, to an integer that a `float` holds exactly.
    fn round_to_odd_integer(&self, value: Value, sign: Extension) -> Value {
        let Some(spare) = self.ty(value).bits().checked_sub(f32::MANTISSA_DIGITS) else { return value };
        let zeros = self.bit_operation(Intrinsic::Ctlz, if sign == Sign { self.magnitude(value) } else { value });
        let lost_count = self.intrinsic(Intrinsic::UsubSat, &[self.like(value, spare), zeros]);
        let lost = self.not(self.shl(self.like(value, -1), lost_count));
        self.and(self.or(value, self.add(self.and(value, lost), lost)), self.not(lost))
    }

    /// The product is exact in a `double`, and the sum goes to its odd neighbour.
    pub fn fused_bfloat(&self, operands: &[Value]) -> Value {
        let [left, right, addend] = [0, 1, 2].map(|index| self.cast(Opcode::FpExt, operands[index], Type::DOUBLE));
        let minus = |one, other| self.binary(Opcode::FSub, one, other);
        let product = self.binary(Opcode::FMul, left, right);
        let sum = self.binary(Opcode::FAdd, product, addend);
        // Knuth's way to find what a sum has lost.
        let added = minus(sum, product);
        let error = self.binary(Opcode::FAdd, minus(product, minus(sum, added)), minus(addend, added));
        let is_inexact = self.zext(self.fcmp(FloatPredicate::One, error, self.zero(Type::DOUBLE)), Type::I64);
        let is_too_far = self.and(self.lshr_by(self.xor(self.bits_of(sum), self.bits_of(error)), 63), is_inexact);
        self.round_to_bfloat(self.with_bits(Type::DOUBLE, self.or(self.sub(self.bits_of(sum), is_too_far), is_inexact)))
    }

    /// In line, as libgcc has had routines for `bfloat` only since GCC 13.
    fn round_to_bfloat(&self, value: Value) -> Value {
        let float = self.round_to_odd_float(value);
        let bits = self.bits_of(float);
        let is_odd = self.and(self.lshr_by(bits, 16), self.like(bits, 1));
        let nearest = self.add(bits, self.add(is_odd, self.like(bits, 0x7fff)));
        let bits = self.select(self.is_nan(float), self.or(bits, self.like(bits, 0x40_0000)), nearest);
        self.with_bits(Type::BFLOAT, self.truncate(self.lshr_by(bits, 16), Type::I16))
    }

    /// The narrowest of `i32` and `i64` that has at least `bits` bits, and that the target converts with its sign.
    fn native_integer(&self, opcode: Opcode, float: Type, bits: u32) -> Option<Type> {
        [Type::I32, Type::I64].into_iter().filter(|integer| integer.bits() >= bits).find(|&integer| {
            let (from, to) = if opcode == Opcode::SiToFp { (integer, float) } else { (float, integer) };
            let (instruction, operands) = (&self.instruction(opcode, to), &[self.poison(from)]);
            self.is_legal(Operation::plain(instruction, operands))
        })
    }

    fn integer_to_float(&self, value: Value, ty: Type, sign: Extension) -> Value {
        let bits = self.ty(value).bits();
        let signed = |value| self.cast(Opcode::SiToFp, value, ty);
        if let Some(native) = self.native_integer(Opcode::SiToFp, ty, bits + sign.pick(0, 1)) {
            return signed(self.resize(value, native, sign));
        }
        if self.native_integer(Opcode::SiToFp, ty, bits).is_some_and(|native| native == Type::I64) {
            if ty == Type::DOUBLE {
                // Both halves of an unsigned word convert exactly, so only their sum rounds.
                let high = self.binary(Opcode::FMul, signed(self.lshr_by(value, 32)), self.power_of_two(ty, 32, false));
                return self.binary(Opcode::FAdd, high, signed(self.clean(value, 32, Zero)));
            }
            // Otherwise, if its top bit is set, convert half of it.
            let (half, is_odd) = (self.lshr_by(value, 1), self.and(value, self.like(value, 1)));
            let large = if ty.bits() > bits {
                self.binary(Opcode::FAdd, signed(value), self.power_of_two(ty, bits, false))
            } else {
                let half = signed(self.or(half, is_odd));
                self.binary(Opcode::FAdd, half, half)
            };
            return self.select(self.is_negative(value), large, signed(value));
        }
        let (argument, names) = match bits {
            ..=64 => (Type::I64, sign.pick(libgcc!("floatdi", ""), libgcc!("floatundi", ""))),
            65..=128 if self.has_libraries() => {
                (Type::I128, sign.pick(libgcc!("floatti", ""), libgcc!("floatunti", "")))
            }
            _ => return self.huge_integer_to_float(value, ty, sign),
        };
        self.runtime(name_for(ty, names), ty, &[self.resize(value, argument, sign)])
    }

    fn widest_converted(&self) -> Type {
        if self.has_libraries() { Type::I128 } else { Type::I64 }
    }

    /// Converts as many of the top bits as can be, with a note in the lowest of whether any below them was set, and scales that.
    fn huge_integer_to_float(&self, value: Value, ty: Type, sign: Extension) -> Value {
        if sign == Sign {
            let magnitude = self.huge_integer_to_float(self.magnitude(value), ty, Zero);
            return self.select(self.is_negative(value), self.emit(Opcode::FNeg, ty, &[magnitude]), magnitude);
        }
        let part = self.widest_converted();
        let zeros = self.truncate(self.bit_operation(Intrinsic::Ctlz, value), Type::I32);
        let scale = self.intrinsic(Intrinsic::UsubSat, &[self.like(zeros, self.ty(value).bits() - part.bits()), zeros]);
        let amount = self.zext(scale, self.ty(value));
        let top = self.lshr(value, amount);
        let is_inexact = self.icmp(IntPredicate::Ne, self.shl(top, amount), value);
        let top = self.or(self.truncate(top, part), self.zext(is_inexact, part));
        self.intrinsic(Intrinsic::Ldexp, &[self.cast(Opcode::UiToFp, top, ty), scale])
    }

    fn float_to_integer(&self, value: Value, ty: Type, sign: Extension) -> Value {
        let (from, bits) = (self.ty(value), ty.bits());
        if let Some(native) = self.native_integer(Opcode::FpToSi, from, bits + sign.pick(0, 1)) {
            return self.truncate(self.cast(Opcode::FpToSi, value, native), ty);
        }
        if self.native_integer(Opcode::FpToSi, from, bits).is_some() {
            // An unsigned word: take the top bit off first, and put it back after.
            let top = self.power_of_two(from, bits - 1, false);
            let is_large = self.fcmp(FloatPredicate::Oge, value, top);
            let rest = self.cast(
                Opcode::FpToSi,
                self.binary(Opcode::FSub, value, self.select(is_large, top, self.zero(from))),
                ty,
            );
            return self.xor(rest, self.shl_by(self.zext(is_large, ty), bits - 1));
        }
        let (result, names) = match bits {
            ..=64 => (Type::I64, sign.pick(libgcc!("fix", "di"), libgcc!("fixuns", "di"))),
            65..=128 if self.has_libraries() => (Type::I128, sign.pick(libgcc!("fix", "ti"), libgcc!("fixuns", "ti"))),
            _ => return self.float_to_huge_integer(value, ty),
        };
        self.truncate(self.runtime(name_for(from, names), result, &[value]), ty)
    }

    /// Scales the magnitude down until it can be converted, and shifts that back.
    fn float_to_huge_integer(&self, value: Value, ty: Type) -> Value {
        let (from, part, exponent) = (self.ty(value), self.widest_converted(), self.fraction_and_exponent(value)[1]);
        let excess = self.sub(exponent, self.like(exponent, part.bits()));
        let scale = self.intrinsic(Intrinsic::Smax, &[excess, self.like(excess, 0)]);
        let scaled = self.intrinsic(Intrinsic::Ldexp, &[self.intrinsic(Intrinsic::Fabs, &[value]), self.negate(scale)]);
        let magnitude = self.shl(self.zext(self.cast(Opcode::FpToUi, scaled, part), ty), self.zext(scale, ty));
        self.negate_if(self.fcmp(FloatPredicate::Olt, value, self.zero(from)), magnitude)
    }

    /// `fptosi.sat` and `fptoui.sat`.
    pub fn saturating_conversion(&self, value: Value, ty: Type, sign: Extension) -> Value {
        let value = if is_short(self.ty(value)) { self.cast(Opcode::FpExt, value, Type::FLOAT) } else { value };
        let (from, (least, greatest)) = (self.ty(value), self.limits(ty, sign));
        let magnitude_bits = ty.bits() - sign.pick(1, 0);
        let floor = if sign == Sign { self.power_of_two(from, magnitude_bits, true) } else { self.zero(from) };
        let ceiling = self.power_of_two(from, magnitude_bits, false);
        let result = self.cast(sign.pick(Opcode::FpToSi, Opcode::FpToUi), value, ty);
        let result = self.select(self.fcmp(FloatPredicate::Oge, value, ceiling), greatest, result);
        let result = self.select(self.fcmp(FloatPredicate::Ule, value, floor), least, result);
        if sign == Sign { self.select(self.is_nan(value), self.int(ty, 0), result) } else { result }
    }
}
