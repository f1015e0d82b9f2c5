//! Arithmetic, comparisons and conversions on `float` and `double` lanes.

use lowr_codegen::machine::Virtual;
use lowr_ir::{FloatPredicate, Intrinsic, Opcode, Value};

use super::{Step, Vectors};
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

/// AVX has an immediate for every predicate.
pub fn avx_predicate(predicate: FloatPredicate) -> u32 {
    use FloatPredicate::*;
    let order = [Oeq, Olt, Ole, Uno, Une, Uge, Ugt, Ord, Ueq, Ult, Ule, False, One, Oge, Ogt, True];
    order.iter().position(|&it| it == predicate).unwrap_or_default() as u32
}

/// In the immediate of an instruction that rounds.
pub const CURRENT_ROUNDING: u32 = 4;

/// The immediate with which `roundps` and its kin do an intrinsic.
pub fn rounding_mode(intrinsic: Intrinsic) -> Option<u32> {
    const QUIET: u32 = 8;
    Some(match intrinsic {
        Intrinsic::Roundeven => QUIET,
        Intrinsic::Floor => QUIET | 1,
        Intrinsic::Ceil => QUIET | 2,
        Intrinsic::Trunc => QUIET | 3,
        Intrinsic::Nearbyint => QUIET | CURRENT_ROUNDING,
        Intrinsic::Rint => CURRENT_ROUNDING,
        _ => return None,
    })
}

impl Vectors<'_, '_> {
    pub(super) fn either(&self, for_float: Op, for_double: Op) -> Op {
        if self.bits == 32 { for_float } else { for_double }
    }

    /// `minps` and `maxps` give their second operand unless the first is less, or greater.
    pub(super) fn float_extreme(&self, mask: Value, if_set: Value, if_clear: Value) -> Option<Step> {
        let comparison = self.view.defined_by(mask, Opcode::FCmp)?;
        let (compared, predicate) = (self.view.operands(comparison), comparison.float_predicate());
        let is_swapped = compared == [if_clear, if_set];
        let takes_less = match predicate {
            _ if !is_swapped && compared != [if_set, if_clear] => return None,
            FloatPredicate::Olt => !is_swapped,
            FloatPredicate::Ogt => is_swapped,
            _ => return None,
        };
        let op = if takes_less { self.either(Op::Minps, Op::Minpd) } else { self.either(Op::Maxps, Op::Maxpd) };
        Some(self.pair(op, if_set, if_clear))
    }

    pub(super) fn compare_floats(&self, predicate: FloatPredicate, left: Value, right: Value) -> Virtual {
        use FloatPredicate::*;
        let compare = |predicate| {
            let by_avx =
                self.has(Features::AVX).then(|| FloatMask { immediate: avx_predicate(predicate), swaps: false });
            let FloatMask { immediate, swaps } = by_avx.or(FloatMask::of(predicate))?;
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
            _ if self.has(Features::AVX) => compare(predicate),
            One => both(Op::Andps, Ord, Une),
            Ueq => both(Op::Orps, Uno, Oeq),
            True => Some(self.in_register(self.splat(u64::MAX))),
            _ => compare(predicate),
        };
        mask.unwrap_or_else(|| self.zero())
    }

    pub(super) fn float_intrinsic(&self, intrinsic: Intrinsic, arguments: &[Value]) -> Option<Virtual> {
        let first = self.register(arguments[0]);
        let magnitude = || self.binary(Op::Andps, first, self.splat(!self.sign_bit()));
        Some(match intrinsic {
            Intrinsic::Fabs => magnitude(),
            Intrinsic::Copysign => {
                let sign = self.binary(Op::Andps, self.register(arguments[1]), self.splat(self.sign_bit()));
                self.binary(Op::Orps, magnitude(), sign)
            }
            Intrinsic::Fmuladd => {
                let product = self.binary(self.either(Op::Mulps, Op::Mulpd), first, self.operand(arguments[1]));
                self.binary(self.either(Op::Addps, Op::Addpd), product, self.operand(arguments[2]))
            }
            _ => return None,
        })
    }
}
