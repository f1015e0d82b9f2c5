//! Integers of one dword or two. A high dword that is known, or is only a sign, saves work.

use lowr_ir::{Intrinsic, Opcode};
use smallvec::smallvec;

use super::build::{Made, dwords_of, number, wide_number};
use super::values::pair;
use super::{Dword, Dwords, Selector, ZERO};
use crate::instructions::Op::{self, *};
use crate::machine::Instruction;

/// The most that `v_lshl_add_u64` shifts by.
const MOST_SCALE: u64 = 16;

impl Selector<'_> {
    pub(super) fn sign(&mut self, value: &[Dword]) -> Dword {
        self.shift(Opcode::AShr, value[value.len() - 1], 31)
    }

    /// The dword that a value is the extension of, with its sign or without.
    fn narrow(&self, value: &[Dword], is_signed: bool) -> Option<Dword> {
        let is_extension = match (self.made(value[1]), wide_number(value)) {
            (_, Some(bits)) if is_signed => i32::try_from(bits as i64).is_ok(),
            (Made::By(Opcode::AShr, low, Dword::Number(31)), _) => is_signed && low == value[0],
            _ => number(value[1]) == Some(0) && (!is_signed || self.bits(value[0]) < 32),
        };
        is_extension.then_some(value[0])
    }

    pub(super) fn wide_bits(&self, value: &[Dword]) -> u32 {
        match value {
            &[_, high] if self.bits(high) > 0 => 32 + self.bits(high),
            _ => self.bits(value[0]),
        }
    }

    fn wide_within(&mut self, value: Dwords, bits: u32) -> Dwords {
        smallvec![self.within(value[0], bits), if bits <= 32 { ZERO } else { self.within(value[1], bits - 32) }]
    }

    /// On any number of dwords.
    pub(super) fn logic(&mut self, opcode: Opcode, left: &[Dword], right: &[Dword]) -> Dwords {
        let is_whole = |it: &[Dword]| it.len() == 2 && self.is_scalar(it) && it.iter().all(|&it| number(it).is_none());
        if is_whole(left) && (is_whole(right) || opcode == Opcode::Xor && wide_number(right) == Some(u64::MAX)) {
            let op = [s_and_b64, s_or_b64, s_xor_b64][opcode as usize - Opcode::And as usize];
            return self.wide(op, &[left, right]);
        }
        left.iter().zip(right).map(|(&left, &right)| self.bitwise(opcode, left, right)).collect()
    }

    fn with_carry(&mut self, [first, second]: [Op; 2], left: &[Dword], right: &[Dword]) -> Dwords {
        let low = dwords_of(self.place_anew(Instruction::new(first), &[&left[..1], &right[..1]], &[]));
        let sources = [&left[1..], &right[1..], &low[1..]];
        smallvec![low[0], self.wide(second, &sources[..second.row().sources().len()])[0]]
    }

    pub(super) fn sum(&mut self, left: &[Dword], right: &[Dword]) -> Dwords {
        let bits = self.wide_bits(left).max(self.wide_bits(right)) + 1;
        if left.len() == 1 || bits <= 32 || [left[0], right[0]].map(number).contains(&Some(0)) {
            return left.iter().zip(right).map(|(&left, &right)| self.add(left, right)).collect();
        }
        let result = match (wide_number(left), wide_number(right)) {
            (Some(left), Some(right)) => pair(left.wrapping_add(right)),
            _ if self.is_scalar(left) && self.is_scalar(right) => self.with_carry([s_add_u32, s_addc_u32], left, right),
            _ => self.wide(v_lshl_add_u64, &[left, &[ZERO], right]),
        };
        self.wide_within(result, bits)
    }

    pub(super) fn difference(&mut self, left: &[Dword], right: &[Dword]) -> Dwords {
        match wide_number(right) {
            _ if left.len() == 1 => smallvec![self.subtract(left[0], right[0])],
            Some(right) => self.sum(left, &pair(right.wrapping_neg())),
            None if self.is_scalar(left) && self.is_scalar(right) => {
                self.with_carry([s_sub_u32, s_subb_u32], left, right)
            }
            None => self.with_carry([v_sub_co_u32, v_subb_co_u32], left, right),
        }
    }

    /// `base + index * scale`.
    pub(super) fn scaled_sum(&mut self, base: &[Dword], index: &[Dword], scale: u64) -> Dwords {
        if base.len() == 2 && !self.is_scalar(index) {
            for (is_signed, op) in [(false, v_mad_u64_u32), (true, v_mad_i64_i32)] {
                if let (Some(index), Some(scale)) =
                    (self.narrow(index, is_signed), self.narrow(&pair(scale), is_signed))
                {
                    return self.wide(op, &[&[index], &[scale], base])[..2].into();
                }
            }
            if scale.is_power_of_two() && scale <= MOST_SCALE {
                return self.wide(v_lshl_add_u64, &[index, &[Dword::Number(scale.ilog2())], base]);
            }
        }
        let term = self.product(index, &pair(scale)[..index.len()]);
        self.sum(&term, base)
    }

    pub(super) fn product(&mut self, left: &[Dword], right: &[Dword]) -> Dwords {
        let bits = self.wide_bits(left) + self.wide_bits(right);
        match (wide_number(left), wide_number(right)) {
            _ if left.len() == 1 || bits <= 32 => return [self.multiply(left[0], right[0]), ZERO][..left.len()].into(),
            (Some(left), Some(right)) => return pair(left.wrapping_mul(right)),
            (Some(_), _) => return self.product(right, left),
            (_, Some(factor)) if factor.is_power_of_two() => {
                return self.shifted(Opcode::Shl, left, Dword::Number(factor.ilog2()));
            }
            _ => {}
        }
        let is_signed = [left, right].iter().all(|it| self.narrow(it, true).is_some());
        let mut result = match self.is_scalar(&[left[0], right[0]]) {
            true => smallvec![self.multiply(left[0], right[0]), self.high_product(left[0], right[0], is_signed)],
            false => {
                self.wide(if is_signed { v_mad_i64_i32 } else { v_mad_u64_u32 }, &[&left[..1], &right[..1], &[ZERO; 2]])
            }
        };
        for (low, high) in [(left[0], right[1]), (right[0], left[1])].into_iter().filter(|_| !is_signed) {
            let across = self.multiply(low, high);
            result[1] = self.add(result[1], across);
        }
        self.wide_within(result, bits)
    }

    pub(super) fn shifted(&mut self, opcode: Opcode, value: &[Dword], count: Dword) -> Dwords {
        use Opcode::*;
        let &[low, high] = value else { return smallvec![self.shift_by(opcode, value[0], count)] };
        let (bits, known) = (self.wide_bits(value), number(count).map(|count| count % 64));
        let opcode = if opcode == AShr && bits < 64 { LShr } else { opcode };
        let ([scalar, vector], bits) = match (opcode, known) {
            (_, Some(0)) => return value.into(),
            (Shl, Some(count @ 32..)) => return smallvec![ZERO, self.shift(Shl, low, count - 32)],
            (LShr, Some(count @ 32..)) => return smallvec![self.shift(LShr, high, count - 32), ZERO],
            (_, Some(count @ 32..)) => return smallvec![self.shift(AShr, high, count - 32), self.sign(value)],
            (Shl, Some(count)) if bits + count <= 32 => return smallvec![self.shift(Shl, low, count), ZERO],
            (LShr, Some(count)) if bits <= 32 => return smallvec![self.shift(LShr, low, count), ZERO],
            (Shl, _) => ([s_lshl_b64, v_lshlrev_b64], bits + known.unwrap_or(64)),
            (LShr, _) => ([s_lshr_b64, v_lshrrev_b64], bits.saturating_sub(known.unwrap_or(0))),
            _ => ([s_ashr_i64, v_ashrrev_i64], 64),
        };
        let result = match self.is_scalar(&[low, high, count]) {
            true => self.wide(scalar, &[value, &[count]]),
            false => self.wide(vector, &[&[count], value]),
        };
        self.wide_within(result, bits)
    }

    /// Negates a value where `sign` is all ones.
    pub(super) fn with_sign(&mut self, value: &[Dword], sign: Dword) -> Dwords {
        let signs = &[sign; 2][..value.len()];
        let flipped = self.logic(Opcode::Xor, value, signs);
        self.difference(&flipped, signs)
    }

    pub(super) fn magnitude(&mut self, value: &[Dword]) -> Dwords {
        match *value {
            _ if self.wide_bits(value) < 32 * value.len() as u32 => value.into(),
            [only] if self.is_scalar(value) => smallvec![self.op(s_abs_i32, &[only])],
            [only] => {
                let negated = self.subtract(ZERO, only);
                self.extreme(Intrinsic::Smax, value, &[negated])
            }
            _ => {
                let sign = self.sign(value);
                self.with_sign(value, sign)
            }
        }
    }
}
