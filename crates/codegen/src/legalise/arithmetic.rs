//! The intrinsics for overflow, saturation, fixed point and ordering, on integers of any width.

use lowr_ir::{IntPredicate, Intrinsic, Opcode, Type, Value};

use super::Operation;
use super::integers::Extension::{self, Sign, Zero};
use super::rewriter::Rewriter;

impl Rewriter<'_> {
    pub fn arithmetic_rule(&self, intrinsic: Intrinsic, operation: Operation) -> Option<Value> {
        use Intrinsic::*;
        use Opcode::{Add, Mul, SDiv, Sub, UDiv};
        let (ty, &[left, right, ..]) = (operation.ty(), operation.operands) else { return None };
        let checked = |opcode, sign| self.aggregate(ty, &self.with_overflow(opcode, sign, left, right));
        let choose = |predicate| self.select(self.icmp(predicate, left, right), left, right);
        let fixed = |opcode, sign, saturates| {
            let scale = self.known(*operation.operands.get(2)?).filter(|&scale| scale <= ty.bits().into())?;
            let exact = self.fixed_point(opcode, sign, [left, right], scale as u32);
            Some(if saturates { self.clamp(exact, ty, sign) } else { self.truncate(exact, ty) })
        };
        Some(match intrinsic {
            SaddWithOverflow => checked(Add, Sign),
            UaddWithOverflow => checked(Add, Zero),
            SsubWithOverflow => checked(Sub, Sign),
            UsubWithOverflow => checked(Sub, Zero),
            SmulWithOverflow => checked(Mul, Sign),
            UmulWithOverflow => checked(Mul, Zero),
            SaddSat => self.saturating(Add, Sign, left, right),
            UaddSat => self.saturating(Add, Zero, left, right),
            SsubSat => self.saturating(Sub, Sign, left, right),
            UsubSat => self.saturating(Sub, Zero, left, right),
            SshlSat => self.saturating(Opcode::Shl, Sign, left, right),
            UshlSat => self.saturating(Opcode::Shl, Zero, left, right),
            SmulFix | SmulFixSat => fixed(Mul, Sign, intrinsic == SmulFixSat)?,
            UmulFix | UmulFixSat => fixed(Mul, Zero, intrinsic == UmulFixSat)?,
            SdivFix | SdivFixSat => fixed(SDiv, Sign, intrinsic == SdivFixSat)?,
            UdivFix | UdivFixSat => fixed(UDiv, Zero, intrinsic == UdivFixSat)?,
            Smin => choose(IntPredicate::Slt),
            Smax => choose(IntPredicate::Sgt),
            Umin => choose(IntPredicate::Ult),
            Umax => choose(IntPredicate::Ugt),
            Abs => self.negate_if(self.is_negative(left), left),
            Scmp | Ucmp => {
                let less = Extension::signed_if(intrinsic == Scmp).less();
                self.sub(self.zext(self.icmp(less, right, left), ty), self.zext(self.icmp(less, left, right), ty))
            }
            Fshl | Fshr => self.funnel_shift(intrinsic == Fshl, left, right, *operation.operands.get(2)?),
            Clmul => self.carryless_product(left, right),
            _ => return None,
        })
    }

    /// The wrapped result, and whether it differs from the exact one.
    fn with_overflow(&self, opcode: Opcode, sign: Extension, left: Value, right: Value) -> [Value; 2] {
        let ty = self.ty(left);
        if opcode == Opcode::Mul {
            let double = Type::int(2 * ty.bits());
            let exact = self.mul(self.resize(left, double, sign), self.resize(right, double, sign));
            let result = self.truncate(exact, ty);
            return [result, self.icmp(IntPredicate::Ne, exact, self.resize(result, double, sign))];
        }
        let result = self.binary(opcode, left, right);
        let overflows = match (opcode, sign) {
            (Opcode::Shl, _) => {
                self.icmp(IntPredicate::Ne, left, self.binary(sign.pick(Opcode::AShr, Opcode::LShr), result, right))
            }
            (Opcode::Add, Sign) => self.is_negative(self.and(self.xor(result, left), self.xor(result, right))),
            (_, Sign) => self.is_negative(self.and(self.xor(result, left), self.xor(left, right))),
            (Opcode::Add, _) => self.icmp(IntPredicate::Ult, result, left),
            _ => self.icmp(IntPredicate::Ult, left, right),
        };
        [result, overflows]
    }

    /// A signed sum, difference or shift can only overflow in the direction of its left operand's sign.
    fn saturating(&self, opcode: Opcode, sign: Extension, left: Value, right: Value) -> Value {
        let [result, overflows] = self.with_overflow(opcode, sign, left, right);
        let (least, greatest) = self.limits(self.ty(left), sign);
        let limit = match (sign, opcode) {
            (Sign, _) => self.select(self.is_negative(left), least, greatest),
            (_, Opcode::Sub) => least,
            _ => greatest,
        };
        self.select(overflows, limit, result)
    }

    /// A product or quotient in twice the width, rounded down.
    fn fixed_point(&self, opcode: Opcode, sign: Extension, operands: [Value; 2], scale: u32) -> Value {
        let double = Type::int(2 * self.ty(operands[0]).bits());
        let [left, right] = operands.map(|operand| self.resize(operand, double, sign));
        if opcode == Opcode::Mul {
            return self.binary(sign.pick(Opcode::AShr, Opcode::LShr), self.mul(left, right), self.like(left, scale));
        }
        let dividend = self.shl_by(left, scale);
        let quotient = self.binary(opcode, dividend, right);
        if sign != Sign {
            return quotient;
        }
        let is_inexact = self.icmp(IntPredicate::Ne, self.mul(quotient, right), dividend);
        self.sub(quotient, self.zext(self.and(is_inexact, self.is_negative(self.xor(left, right))), double))
    }

    /// The integer of type `ty` that is nearest to `value`.
    pub fn clamp(&self, value: Value, ty: Type, sign: Extension) -> Value {
        let from = self.ty(value);
        if from.bits() <= ty.bits() {
            return self.resize(value, ty, sign);
        }
        let (least, greatest) = self.limits(ty, sign);
        let raised = if sign == Sign {
            self.intrinsic(Intrinsic::Smax, &[value, self.resize(least, from, sign)])
        } else {
            value
        };
        let lower = sign.pick(Intrinsic::Smin, Intrinsic::Umin);
        self.truncate(self.intrinsic(lower, &[raised, self.resize(greatest, from, sign)]), ty)
    }
}
