//! Arithmetic on floats, with correctly rounded division and square roots.

use lowr_ir::{Flags, FloatPredicate, Intrinsic, Opcode, Type};
use smallvec::smallvec;

use super::build::{Made, dwords_of};
use super::values::pair;
use super::{Dword, Dwords, ONES, Scalar, Selector, ZERO};
use crate::instructions::Op::{self, *};
use crate::machine::{Instruction, Role};
use crate::registers::{Bank, VCC};

/// The classes of `v_cmp_class`, which are also those of `llvm.is.fpclass`.
const ZEROS: u32 = 0x60;
const POSITIVE_INFINITY: u32 = 0x200;
pub const FINITE: u32 = 0x1f8;

pub fn by_type(ty: Type, [half, float, double]: [Op; 3]) -> Op {
    match ty {
        Type::HALF => half,
        Type::FLOAT => float,
        _ => double,
    }
}

/// A `float` or a `double`.
pub(super) fn constant(ty: Type, number: f64) -> Dwords {
    if ty == Type::DOUBLE { pair(number.to_bits()) } else { smallvec![Dword::Number((number as f32).to_bits())] }
}

impl Selector<'_> {
    pub(super) fn on_floats(&mut self, scalar: Scalar) -> Option<Dwords> {
        use Intrinsic::*;
        let (Scalar { instruction, from: ty, operands, .. }, flags) = (scalar, scalar.instruction.flags);
        let (left, right) = (&operands[0][..], &operands[operands.len().min(2) - 1][..]);
        let mut unary = |ops| self.wide(by_type(ty, ops), &[left]);
        Some(match (instruction.opcode, scalar.intrinsic) {
            (_, Some(Floor)) => unary([v_floor_f16, v_floor_f32, v_floor_f64]),
            (_, Some(Ceil)) => unary([v_ceil_f16, v_ceil_f32, v_ceil_f64]),
            (_, Some(Trunc)) => unary([v_trunc_f16, v_trunc_f32, v_trunc_f64]),
            (_, Some(Rint | Nearbyint | Roundeven)) => unary([v_rndne_f16, v_rndne_f32, v_rndne_f64]),
            (Opcode::FAdd | Opcode::FSub, _) => {
                self.float_sum(ty, flags, [left, right], instruction.opcode == Opcode::FSub)
            }
            (Opcode::FMul, _) => {
                let product = self.times(ty, left, right);
                if flags.contains(Flags::CONTRACT) {
                    self.made_as(product[product.len() - 1], Made::Product(self.buffers.products.len() as u32));
                    self.buffers.products.push([left.into(), right.into()]);
                }
                product
            }
            (Opcode::FDiv, _) if flags.contains(Flags::AFN) => {
                let reciprocal = self.refined_reciprocal(ty, right, if ty == Type::DOUBLE { 2 } else { 0 });
                if *left == *constant(ty, 1.0) { reciprocal } else { self.times(ty, left, &reciprocal) }
            }
            (Opcode::FDiv, _) => self.quotient(ty, left, right),
            (Opcode::FNeg, _) => self.negated(ty, left),
            (_, Some(Fabs)) => {
                self.change_sign(ty, left, |s, high, sign| s.bitwise(Opcode::And, high, Dword::Number(sign - 1)))
            }
            (_, Some(Copysign)) => self.change_sign(ty, left, |s, high, sign| {
                s.op(v_bfi_b32, &[Dword::Number(sign - 1), high, right[right.len() - 1]])
            }),
            (_, Some(Fma | Fmuladd)) => self.fused_sum(ty, left, right, &operands[2]),
            (_, Some(Canonicalize)) => self.wide(by_type(ty, [v_max_f16, v_max_f32, v_max_f64]), &[left, left]),
            (_, Some(which @ (Minnum | Maxnum | Minimumnum | Maximumnum))) => {
                self.float_extreme(which, ty, flags, [left, right])
            }
            (_, Some(IsFpclass)) => self.is_in_classes(ty, left, right[0]),
            (_, Some(Sqrt)) if ty == Type::DOUBLE => self.double_root(left),
            (_, Some(Sqrt)) if flags.contains(Flags::AFN) => self.wide(v_sqrt_f32, &[left]),
            (_, Some(Sqrt)) => self.float_root(left),
            (_, Some(Ldexp)) => self.scaled(ty, left, right[0]),
            (_, Some(Frexp)) => {
                let fraction = unary([v_frexp_mant_f16, v_frexp_mant_f32, v_frexp_mant_f64]);
                fraction
                    .into_iter()
                    .chain(unary([v_frexp_exp_i16_f16, v_frexp_exp_i32_f32, v_frexp_exp_i32_f64]))
                    .collect()
            }
            // The instructions saturate.
            (_, Some(which @ (FptosiSat | FptouiSat))) => {
                self.float_to_integer(ty, left, Type::I32, which == FptosiSat)
            }
            _ => return None,
        })
    }

    /// `change` gets the dword that has the sign, and its bit.
    fn change_sign(
        &mut self,
        ty: Type,
        value: &[Dword],
        change: impl FnOnce(&mut Self, Dword, u32) -> Dword,
    ) -> Dwords {
        let (mut result, last) = (Dwords::from(value), value.len() - 1);
        result[last] = change(self, value[last], 1 << ((ty.bits() - 1) % 32));
        result
    }

    pub(super) fn negated(&mut self, ty: Type, value: &[Dword]) -> Dwords {
        self.change_sign(ty, value, |s, high, sign| match s.made(high) {
            Made::By(Opcode::Xor, inner, Dword::Number(bits)) if bits == sign => inner,
            _ => s.bitwise(Opcode::Xor, high, Dword::Number(sign)),
        })
    }

    pub(super) fn times(&mut self, ty: Type, left: &[Dword], right: &[Dword]) -> Dwords {
        self.wide(by_type(ty, [v_mul_f16, v_mul_f32, v_mul_f64]), &[left, right])
    }

    pub(super) fn fused_sum(&mut self, ty: Type, left: &[Dword], right: &[Dword], term: &[Dword]) -> Dwords {
        self.wide(by_type(ty, [v_fma_f16, v_fma_f32, v_fma_f64]), &[left, right, term])
    }

    /// `from - left * right`, rounded once.
    pub(super) fn residue(&mut self, ty: Type, left: &[Dword], right: &[Dword], from: &[Dword]) -> Dwords {
        let negated = self.negated(ty, left);
        self.fused_sum(ty, &negated, right, from)
    }

    pub(super) fn scaled(&mut self, ty: Type, value: &[Dword], exponent: Dword) -> Dwords {
        self.wide(if ty == Type::DOUBLE { v_ldexp_f64 } else { v_ldexp_f32 }, &[value, &[exponent]])
    }

    /// Times two to a power, in the lanes of a mask.
    pub(super) fn scaled_if(&mut self, ty: Type, value: &[Dword], mask: &[Dword], exponent: i32) -> Dwords {
        let exponent = self.choose(mask, &[Dword::Number(exponent as u32)], &[ZERO]);
        self.scaled(ty, value, exponent[0])
    }

    pub(super) fn is_below(&mut self, ty: Type, value: &[Dword], limit: f64) -> Dwords {
        self.compare_floats(FloatPredicate::Olt, ty, value, &constant(ty, limit))
    }

    pub(super) fn is_in_classes(&mut self, ty: Type, value: &[Dword], classes: Dword) -> Dwords {
        self.wide(by_type(ty, [v_cmp_class_f16, v_cmp_class_f32, v_cmp_class_f64]), &[value, &[classes]])
    }

    pub(super) fn float_sum(&mut self, ty: Type, flags: Flags, terms: [&[Dword]; 2], subtracts: bool) -> Dwords {
        let factors = |term: &[Dword]| match self.made_here(term[term.len() - 1]) {
            Made::Product(index) if flags.contains(Flags::CONTRACT) => {
                Some(self.buffers.products[index as usize].clone())
            }
            _ => None,
        };
        let (factors, [left, right]) = (terms.map(factors), terms);
        let signed = |s: &mut Self, value: &[Dword]| if subtracts { s.negated(ty, value) } else { value.into() };
        match factors {
            [Some([one, other]), _] => {
                let term = signed(self, right);
                self.fused_sum(ty, &one, &other, &term)
            }
            [_, Some([one, other])] => {
                let one = signed(self, &one);
                self.fused_sum(ty, &one, &other, left)
            }
            _ if subtracts && ty != Type::DOUBLE => {
                self.wide(if ty == Type::HALF { v_sub_f16 } else { v_sub_f32 }, &terms)
            }
            _ => {
                let term = signed(self, right);
                self.wide(by_type(ty, [v_add_f16, v_add_f32, v_add_f64]), &[left, &term])
            }
        }
    }

    /// The instructions pass a signalling NaN on, so any must be made quiet first.
    fn float_extreme(&mut self, which: Intrinsic, ty: Type, flags: Flags, operands: [&[Dword]; 2]) -> Dwords {
        let [least, greatest] =
            [[v_min_f16, v_min_f32, v_min_f64], [v_max_f16, v_max_f32, v_max_f64]].map(|ops| by_type(ty, ops));
        let quiet = |it: &[Dword]| {
            if flags.contains(Flags::NNAN) || self.is_quiet(it) { it.into() } else { self.wide(greatest, &[it, it]) }
        };
        let [left, right] = operands.map(quiet);
        self.wide(
            if matches!(which, Intrinsic::Minnum | Intrinsic::Minimumnum) { least } else { greatest },
            &[&left, &right],
        )
    }

    /// Each step of Newton's method doubles the bits that are right.
    pub(super) fn refined_reciprocal(&mut self, ty: Type, value: &[Dword], steps: u32) -> Dwords {
        (0..steps).fold(self.wide(by_type(ty, [v_rcp_f16, v_rcp_f32, v_rcp_f64]), &[value]), |estimate, _| {
            let error = self.residue(ty, value, &estimate, &constant(ty, 1.0));
            self.fused_sum(ty, &error, &estimate, &estimate)
        })
    }

    /// The first or the second of these, scaled so that no step of the division leaves the normal range; and a mask of
    /// the lanes whose quotient must be scaled back.
    pub(super) fn division_scale(&mut self, ty: Type, operands: [&[Dword]; 2], which: usize) -> Dwords {
        let operands = operands.map(|it| Dwords::from_iter(self.registers(Bank::Vector, it).units().map(Dword::Unit)));
        self.wide(
            if ty == Type::DOUBLE { v_div_scale_f64 } else { v_div_scale_f32 },
            &[&operands[which], &operands[1], &operands[0]],
        )
    }

    /// A fused multiply-add that scales back in the lanes of a mask.
    pub(super) fn division_step(&mut self, ty: Type, sources: [&[Dword]; 3], mask: &[Dword]) -> Dwords {
        let sources = sources.map(|it| self.registers(Bank::Vector, it));
        let (result, mask) = (
            self.new_register(Bank::Vector, ty.bits() as usize / 32, Role::Value),
            self.copy(Bank::Scalar, mask, Role::Fixed(VCC.first as u8)),
        );
        let op = if ty == Type::DOUBLE { v_div_fmas_f64 } else { v_div_fmas_f32 };
        self.emit(Instruction::of(op, &[result.into(), sources[0], sources[1], sources[2], mask.into()]));
        dwords_of(result)
    }

    fn quotient(&mut self, ty: Type, left: &[Dword], right: &[Dword]) -> Dwords {
        let (size, is_double) = (left.len(), ty == Type::DOUBLE);
        let divisor = &self.division_scale(ty, [left, right], 1)[..size];
        let scaled = self.division_scale(ty, [left, right], 0);
        let ((dividend, mask), reciprocal) =
            (scaled.split_at(size), self.refined_reciprocal(ty, divisor, 1 + u32::from(is_double)));
        let mut quotient = self.times(ty, dividend, &reciprocal);
        let mut error = self.residue(ty, divisor, &quotient, dividend);
        if !is_double {
            quotient = self.fused_sum(ty, &error, &reciprocal, &quotient);
            error = self.residue(ty, divisor, &quotient, dividend);
        }
        let quotient = self.division_step(ty, [&error, &reciprocal, &quotient], mask);
        self.wide(if is_double { v_div_fixup_f64 } else { v_div_fixup_f32 }, &[&quotient, right, left])
    }

    /// The instruction is within one unit in the last place, so the answer is its result or a neighbour.
    fn float_root(&mut self, value: &[Dword]) -> Dwords {
        let (ty, is_tiny) = (Type::FLOAT, self.is_below(Type::FLOAT, value, 0.5f64.powi(96)));
        let value = self.scaled_if(ty, value, &is_tiny, 32);
        let estimate = self.wide(v_sqrt_f32, &[&value]);
        let neighbours = [(ONES, FloatPredicate::Ole), (Dword::Number(1), FloatPredicate::Ogt)];
        let root = neighbours.into_iter().fold(estimate.clone(), |best, (step, predicate)| {
            let neighbour = [self.add(estimate[0], step)];
            let residue = self.residue(ty, &neighbour, &estimate, &value);
            let is_better = self.compare_floats(predicate, ty, &residue, &[ZERO]);
            self.choose(&is_better, &neighbour, &best)
        });
        let root = self.scaled_if(ty, &root, &is_tiny, -16);
        self.unless_own_root(ty, &value, &root)
    }

    /// Goldschmidt's method, which refines the root and half its reciprocal together.
    fn double_root(&mut self, value: &[Dword]) -> Dwords {
        let (ty, one_half) = (Type::DOUBLE, &constant(Type::DOUBLE, 0.5));
        let is_tiny = self.is_below(ty, value, 0.5f64.powi(767));
        let value = self.scaled_if(ty, value, &is_tiny, 256);
        let estimate = self.wide(v_rsq_f64, &[&value]);
        let (root, half) = (self.times(ty, &value, &estimate), self.times(ty, &estimate, one_half));
        let error = self.residue(ty, &half, &root, one_half);
        let [root, half] = [root, half].map(|it| self.fused_sum(ty, &it, &error, &it));
        let root = (0..2).fold(root, |root, _| {
            let residue = self.residue(ty, &root, &root, &value);
            self.fused_sum(ty, &residue, &half, &root)
        });
        let root = self.scaled_if(ty, &root, &is_tiny, -128);
        self.unless_own_root(ty, &value, &root)
    }

    fn unless_own_root(&mut self, ty: Type, value: &[Dword], root: &[Dword]) -> Dwords {
        let is_own = self.is_in_classes(ty, value, Dword::Number(ZEROS | POSITIVE_INFINITY));
        self.choose(&is_own, value, root)
    }
}
