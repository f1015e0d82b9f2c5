//! Arithmetic, comparisons and conversions on `float` and `double` lanes.

use lowr_codegen::machine::Virtual;
use lowr_ir::{FloatPredicate, Intrinsic, Opcode, Type, Value};

use super::{Rm, Vectors, float};
use crate::features::Features;
use crate::instructions::Op;

/// How one `cmpps`, or any of its kin, makes the mask for a predicate.
pub struct FloatMask {
    pub immediate: u32,
    pub swaps: bool,
}

impl FloatMask {
    pub fn of(predicate: FloatPredicate) -> Option<FloatMask> {
        use FloatPredicate::*;
        let direct = [Oeq, Olt, Ole, Uno, Une, Uge, Ugt, Ord].iter().position(|&it| it == predicate);
        let swapped = || [Oeq, Ogt, Oge, Uno, Une, Ule, Ult].iter().position(|&it| it == predicate);
        Some(FloatMask { immediate: direct.or_else(swapped)? as u32, swaps: direct.is_none() })
    }
}

/// The immediate with which `roundps` and its kin do an intrinsic.
pub fn rounding_mode(intrinsic: Intrinsic) -> Option<u32> {
    const CURRENT: u32 = 4;
    const QUIET: u32 = 8;
    Some(match intrinsic {
        Intrinsic::Roundeven => QUIET,
        Intrinsic::Floor => QUIET | 1,
        Intrinsic::Ceil => QUIET | 2,
        Intrinsic::Trunc => QUIET | 3,
        Intrinsic::Nearbyint => QUIET | CURRENT,
        Intrinsic::Rint => CURRENT,
        _ => return None,
    })
}

impl Vectors<'_, '_> {
    fn either(&self, for_float: Op, for_double: Op) -> Op {
        if self.bits == 32 { for_float } else { for_double }
    }

    pub(super) fn float_arithmetic(&self, opcode: Opcode, left: Virtual, right: Rm) -> Virtual {
        let op = match opcode {
            Opcode::FAdd => self.either(Op::Addps, Op::Addpd),
            Opcode::FSub => self.either(Op::Subps, Op::Subpd),
            Opcode::FMul => self.either(Op::Mulps, Op::Mulpd),
            _ => self.either(Op::Divps, Op::Divpd),
        };
        self.binary(op, left, right)
    }

    pub(super) fn compare_floats(&self, predicate: FloatPredicate, left: Value, right: Value) -> Virtual {
        use FloatPredicate::*;
        let compare = |predicate| {
            let FloatMask { immediate, swaps } = FloatMask::of(predicate)?;
            let (left, right) = if swaps { (right, left) } else { (left, right) };
            Some(self.binary_with(
                self.either(Op::Cmpps, Op::Cmppd),
                self.register(left),
                self.operand(right),
                immediate,
            ))
        };
        let both = |op, first, second| Some(self.binary(op, compare(first)?, compare(second)?));
        let mask = match predicate {
            One => both(Op::Andps, Ord, Une),
            Ueq => both(Op::Orps, Uno, Oeq),
            True => Some(self.in_register(self.splat(u64::MAX))),
            _ => compare(predicate),
        };
        mask.unwrap_or_else(|| self.zero())
    }

    /// Where the lanes change their width, only the lower half of the vector with more of them takes part.
    pub(super) fn convert(&self, opcode: Opcode, value: Value, ty: Type) -> Virtual {
        let op = match opcode {
            Opcode::SiToFp if ty.scalar() == Type::FLOAT => Op::Cvtdq2ps,
            Opcode::SiToFp => Op::Cvtdq2pd,
            Opcode::FpToSi => self.either(Op::Cvttps2dq, Op::Cvttpd2dq),
            _ => self.either(Op::Cvtps2pd, Op::Cvtpd2ps),
        };
        self.unary(op, self.register(value))
    }

    pub(super) fn float_intrinsic(&self, intrinsic: Intrinsic, arguments: &[Value]) -> Option<Virtual> {
        let first = self.register(arguments[0]);
        let magnitude = || self.binary(Op::Andps, first, self.splat(!self.sign_bit()));
        Some(match intrinsic {
            Intrinsic::Sqrt => self.unary(self.either(Op::Sqrtps, Op::Sqrtpd), first),
            Intrinsic::Fabs => magnitude(),
            Intrinsic::Copysign => {
                let sign = self.binary(Op::Andps, self.register(arguments[1]), self.splat(self.sign_bit()));
                self.binary(Op::Orps, magnitude(), sign)
            }
            Intrinsic::Fma | Intrinsic::Fmuladd if self.has(Features::FMA) => {
                let (op, result) =
                    (self.either(Op::Fmadd231ps, Op::Fmadd231pd), self.with(|s| s.temporary(self.class)));
                let build =
                    op.sized(self.width).to(result).reg(self.register(arguments[2])).rm(self.operand(arguments[1]));
                self.with(|s| float::fuse(s, build, first));
                result
            }
            Intrinsic::Fmuladd => {
                let product = self.float_arithmetic(Opcode::FMul, first, self.operand(arguments[1]));
                self.float_arithmetic(Opcode::FAdd, product, self.operand(arguments[2]))
            }
            _ => self.unary_with(self.either(Op::Roundps, Op::Roundpd), first, rounding_mode(intrinsic)?),
        })
    }
}
