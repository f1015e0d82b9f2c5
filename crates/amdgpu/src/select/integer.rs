//! Integers of at most one dword, and the choice of an operation on any.

use lowr_ir::{IntPredicate, Intrinsic, Opcode, Type};
use smallvec::smallvec;

use super::build::{Made, number};
use super::{Dword, Dwords, ONES, Scalar, Selector, ZERO};
use crate::instructions::Op::{self, *};
use crate::instructions::fields::CLAMP;
use crate::machine::Instruction;

const fn ones(bits: u32) -> u32 {
    ((1u64 << bits) - 1) as u32
}

impl Selector<'_> {
    pub(super) fn on_integers(
        &mut self,
        Scalar { instruction, intrinsic, from: ty, operands, .. }: Scalar,
    ) -> Option<Dwords> {
        use Opcode::*;
        let (left, right) = (&operands[0][..], &operands[operands.len().min(2) - 1][..]);
        Some(match instruction.opcode {
            Add => self.sum(left, right),
            Sub => self.difference(left, right),
            Mul => self.product(left, right),
            opcode @ (Shl | LShr | AShr) => {
                let value = if opcode == Shl { left.into() } else { self.extended(left, ty, opcode == AShr) };
                // The hardware looks at five or six bits of the count, which any type here has.
                self.shifted(opcode, &value, right[0])
            }
            opcode @ (UDiv | SDiv | URem | SRem) => self.divide(opcode, left, right),
            _ => return self.integer_intrinsic(intrinsic?, ty, operands),
        })
    }

    fn integer_intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, operands: &[Dwords]) -> Option<Dwords> {
        use Intrinsic::*;
        let value = &operands[0][..];
        let mut saturated = |op| self.place(Instruction::new(op).with(CLAMP, 1), &[value, &operands[1]]);
        Some(match intrinsic {
            UaddSat => saturated(v_add_u32),
            UsubSat => saturated(v_sub_u32),
            SaddSat => saturated(v_add_i32),
            SsubSat => saturated(v_sub_i32),
            Smin | Smax | Umin | Umax => {
                let [left, right] = [0, 1].map(|it| self.extended(&operands[it], ty, matches!(intrinsic, Smin | Smax)));
                self.extreme(intrinsic, &left, &right)
            }
            Abs => {
                let value = self.extended(value, ty, true);
                self.magnitude(&value)
            }
            Bswap => self.reverse_bytes(value, ty.bits() as usize / 8),
            Bitreverse => value.iter().rev().map(|&it| self.either([s_brev_b32, v_bfrev_b32], &[it])).collect(),
            Ctpop | Ctlz | Cttz => self.count(intrinsic, value),
            Fshl | Fshr => smallvec![self.funnel(intrinsic == Fshl, [0, 1, 2].map(|it| operands[it][0]))],
            _ => return None,
        })
    }

    /// The scalar instruction if it can be, and else the vector one.
    fn either(&mut self, [scalar, vector]: [Op; 2], sources: &[Dword]) -> Dword {
        self.op(if self.is_scalar(sources) { scalar } else { vector }, sources)
    }

    fn note(&mut self, result: Dword, opcode: Opcode, [left, right]: [Dword; 2], bits: u32) -> Dword {
        self.made_as(result, Made::By(opcode, left, right));
        self.within(result, bits)
    }

    /// One instruction for an operation and for one of the kinds in `forms` that made either operand.
    fn fused(&mut self, forms: &[(Opcode, Op)], left: Dword, right: Dword) -> Option<Dword> {
        let (op, sources) = [(left, right), (right, left)].into_iter().find_map(|(inner, other)| {
            let Made::By(opcode, first, second) = self.made_here(inner) else { return None };
            let is_short = opcode != Opcode::Mul || self.bits(first).max(self.bits(second)) <= 24;
            let form = forms.iter().find(|form| form.0 == opcode && is_short && !self.is_scalar(&[inner]))?;
            self.suit_together(&[first, second, other]).then_some((form.1, [first, second, other]))
        })?;
        Some(self.op(op, &sources))
    }

    pub(super) fn add(&mut self, left: Dword, right: Dword) -> Dword {
        let result = match (number(left), number(right), self.made(left)) {
            (Some(left), Some(right), _) => return Dword::Number(left.wrapping_add(right)),
            (Some(_), ..) => return self.add(right, left),
            (_, Some(0), _) => return left,
            (_, Some(more), Made::By(Opcode::Add, inner @ Dword::Fixed(_), Dword::Number(some))) => {
                return self.add(inner, Dword::Number(some.wrapping_add(more)));
            }
            _ => {
                let forms = [(Opcode::Shl, v_lshl_add_u32), (Opcode::Add, v_add3_u32), (Opcode::Mul, v_mad_u32_u24)];
                self.fused(&forms, left, right).unwrap_or_else(|| self.either([s_add_i32, v_add_u32], &[left, right]))
            }
        };
        self.note(result, Opcode::Add, [left, right], self.bits(left).max(self.bits(right)) + 1)
    }

    pub(super) fn subtract(&mut self, left: Dword, right: Dword) -> Dword {
        match number(right) {
            Some(right) => self.add(left, Dword::Number(right.wrapping_neg())),
            None => self.either([s_sub_i32, v_sub_u32], &[left, right]),
        }
    }

    pub(super) fn multiply(&mut self, left: Dword, right: Dword) -> Dword {
        let result = match (number(left), number(right)) {
            (Some(left), Some(right)) => return Dword::Number(left.wrapping_mul(right)),
            (Some(_), _) => return self.multiply(right, left),
            (_, Some(0)) => return ZERO,
            (_, Some(factor)) if factor.is_power_of_two() => return self.shift(Opcode::Shl, left, factor.ilog2()),
            _ if self.bits(left).max(self.bits(right)) <= 24 => self.either([s_mul_i32, v_mul_u32_u24], &[left, right]),
            _ => self.either([s_mul_i32, v_mul_lo_u32], &[left, right]),
        };
        self.note(result, Opcode::Mul, [left, right], self.bits(left) + self.bits(right))
    }

    pub(super) fn high_product(&mut self, left: Dword, right: Dword, is_signed: bool) -> Dword {
        self.either(if is_signed { [s_mul_hi_i32, v_mul_hi_i32] } else { [s_mul_hi_u32, v_mul_hi_u32] }, &[left, right])
    }

    pub(super) fn bitwise(&mut self, opcode: Opcode, left: Dword, right: Dword) -> Dword {
        use Opcode::*;
        let (left_bits, right_bits) = (self.bits(left), self.bits(right));
        let result = match (opcode, number(left), number(right)) {
            (And, Some(left), Some(right)) => return Dword::Number(left & right),
            (Or, Some(left), Some(right)) => return Dword::Number(left | right),
            (_, Some(left), Some(right)) => return Dword::Number(left ^ right),
            (_, Some(_), _) => return self.bitwise(opcode, right, left),
            (And, _, Some(mask)) if mask & ones(left_bits) == 0 => return ZERO,
            (And, _, Some(mask)) if !mask & ones(left_bits) == 0 => return left,
            (_, _, Some(0)) => return left,
            (Or, _, Some(u32::MAX)) => return ONES,
            (And, _, mask) => match self.made_here(left) {
                Made::By(LShr, inner, start @ Dword::Number(_))
                    if mask == Some(ones(right_bits)) && !self.is_scalar(&[inner]) =>
                {
                    self.op(v_bfe_u32, &[inner, start, Dword::Number(right_bits)])
                }
                _ => self.either([s_and_b32, v_and_b32], &[left, right]),
            },
            (Or, ..) => {
                let forms = [(Shl, v_lshl_or_b32), (And, v_and_or_b32), (Or, v_or3_b32)];
                self.fused(&forms, left, right).unwrap_or_else(|| self.either([s_or_b32, v_or_b32], &[left, right]))
            }
            _ => self.either([s_xor_b32, v_xor_b32], &[left, right]),
        };
        self.note(
            result,
            opcode,
            [left, right],
            if opcode == And { left_bits.min(right_bits) } else { left_bits.max(right_bits) },
        )
    }

    pub(super) fn shift(&mut self, opcode: Opcode, value: Dword, count: u32) -> Dword {
        self.shift_by(opcode, value, Dword::Number(count))
    }

    pub(super) fn shift_by(&mut self, opcode: Opcode, value: Dword, count: Dword) -> Dword {
        use Opcode::*;
        let (bits, known) = (self.bits(value), number(count).map(|count| count % 32));
        let (opcode, count) =
            (if opcode == AShr && bits < 32 { LShr } else { opcode }, known.map_or(count, Dword::Number));
        let ([scalar, vector], bits) = match (opcode, number(value), known) {
            (.., Some(0)) => return value,
            (Shl, Some(value), Some(count)) => return Dword::Number(value << count),
            (LShr, Some(value), Some(count)) => return Dword::Number(value >> count),
            (_, Some(value), Some(count)) => return Dword::Number((value as i32 >> count) as u32),
            (LShr, _, Some(count)) if count >= bits => return ZERO,
            (Shl, ..) => ([s_lshl_b32, v_lshlrev_b32], bits + known.unwrap_or(32)),
            (LShr, ..) => ([s_lshr_b32, v_lshrrev_b32], bits.saturating_sub(known.unwrap_or(0))),
            _ => ([s_ashr_i32, v_ashrrev_i32], 32),
        };
        let result = if self.is_scalar(&[value, count]) {
            self.op(scalar, &[value, count])
        } else {
            self.op(vector, &[count, value])
        };
        self.note(result, opcode, [value, count], bits)
    }

    /// Makes the upper bits of a narrow integer's dword what its value says.
    pub(super) fn extended(&mut self, value: &[Dword], ty: Type, is_signed: bool) -> Dwords {
        let (Some(bits @ ..32), &[value]) = (ty.is_int().then(|| ty.bits()), value) else { return value.into() };
        smallvec![match number(value) {
            _ if !is_signed => self.bitwise(Opcode::And, value, Dword::Number(ones(bits))),
            _ if self.bits(value) < bits => value,
            Some(number) => Dword::Number(((number << (32 - bits)) as i32 >> (32 - bits)) as u32),
            None if self.is_scalar(&[value]) =>
                self.op(if bits == 8 { s_sext_i32_i8 } else { s_sext_i32_i16 }, &[value]),
            None => self.op(v_bfe_i32, &[value, ZERO, Dword::Number(bits)]),
        }]
    }

    pub(super) fn extreme(&mut self, which: Intrinsic, left: &[Dword], right: &[Dword]) -> Dwords {
        let (ops, predicate) = match which {
            Intrinsic::Smin => ([s_min_i32, v_min_i32], IntPredicate::Slt),
            Intrinsic::Smax => ([s_max_i32, v_max_i32], IntPredicate::Sgt),
            Intrinsic::Umin => ([s_min_u32, v_min_u32], IntPredicate::Ult),
            _ => ([s_max_u32, v_max_u32], IntPredicate::Ugt),
        };
        if let (&[left], &[right]) = (left, right) {
            let (result, bits) = (self.either(ops, &[left, right]), [left, right].map(|it| self.bits(it)));
            return smallvec![
                self.within(result, if which == Intrinsic::Umin { bits[0].min(bits[1]) } else { bits[0].max(bits[1]) })
            ];
        }
        let wins = self.compare_integers(predicate, left, right);
        self.choose(&wins, left, right)
    }

    fn count(&mut self, intrinsic: Intrinsic, value: &[Dword]) -> Dwords {
        let least = |s: &mut Self, left, right| s.extreme(Intrinsic::Umin, &[left], &[right])[0];
        let (mut parts, mut total) = (Dwords::from(value), None);
        // The dword that is counted first goes last.
        if intrinsic == Intrinsic::Cttz {
            parts.reverse();
        }
        for part in parts {
            total = Some(match (intrinsic, total.unwrap_or(ZERO)) {
                (Intrinsic::Ctpop, sum) if self.is_scalar(&[part]) => {
                    let own = self.op(s_bcnt1_i32_b32, &[part]);
                    self.add(own, sum)
                }
                (Intrinsic::Ctpop, sum) => self.op(v_bcnt_u32_b32, &[part, sum]),
                (_, further) => {
                    // With no bit set, these give all ones.
                    let ops = if intrinsic == Intrinsic::Ctlz {
                        [s_flbit_i32_b32, v_ffbh_u32]
                    } else {
                        [s_ff1_i32_b32, v_ffbl_b32]
                    };
                    let (own, further) = (self.either(ops, &[part]), self.add(further, Dword::Number(32)));
                    least(self, own, further)
                }
            });
        }
        [self.within(total.unwrap_or(ZERO), 7), ZERO][..value.len()].into()
    }

    pub(super) fn leading_zeros(&mut self, value: Dword) -> Dword {
        self.count(Intrinsic::Ctlz, &[value])[0]
    }

    fn funnel(&mut self, is_left: bool, [high, low, count]: [Dword; 3]) -> Dword {
        let sources = match (is_left, number(count).map(|count| count % 32)) {
            (false, _) => [high, low, count],
            (true, Some(0)) => return high,
            (true, Some(count)) => [high, low, Dword::Number(32 - count)],
            (true, None) => [
                self.shift(Opcode::LShr, high, 1),
                self.op(v_alignbit_b32, &[high, low, Dword::Number(1)]),
                self.bitwise(Opcode::Xor, count, ONES),
            ],
        };
        self.op(v_alignbit_b32, &sources)
    }
}
