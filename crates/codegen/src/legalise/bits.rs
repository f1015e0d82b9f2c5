//! The intrinsics that count, reverse and rotate bits, at any width.

use lowr_ir::{Intrinsic, Opcode, Type, Value};

use super::forms::WORD_BITS;
use super::integers::Extension;
use super::rewriter::{List, Rewriter};

impl Rewriter<'_> {
    /// `ctpop`, `ctlz`, `cttz`, `bswap` or `bitreverse`. The counts are defined for zero.
    pub fn bit_operation(&self, intrinsic: Intrinsic, value: Value) -> Value {
        match intrinsic {
            Intrinsic::Ctlz | Intrinsic::Cttz => self.intrinsic(intrinsic, &[value, Value::FALSE]),
            _ => self.intrinsic(intrinsic, &[value]),
        }
    }

    pub fn bit_rule(&self, intrinsic: Intrinsic, value: Value) -> Value {
        let ty = self.ty(value);
        let whole = if ty.bits() <= 32 { Type::I32 } else { Type::int(ty.bits().next_multiple_of(WORD_BITS)) };
        if ty != whole {
            self.truncate(self.bits_in_wider(intrinsic, value, whole), ty)
        } else if ty.bits() > WORD_BITS {
            self.bits_by_words(intrinsic, value)
        } else {
            self.bits_by_masks(intrinsic, value)
        }
    }

    fn bits_in_wider(&self, intrinsic: Intrinsic, value: Value, wider: Type) -> Value {
        let bits = self.ty(value).bits();
        let (extended, spare) = (self.zext(value, wider), wider.bits() - bits);
        match intrinsic {
            Intrinsic::Ctpop => self.bit_operation(intrinsic, extended),
            Intrinsic::Ctlz => self.sub(self.bit_operation(intrinsic, extended), self.like(extended, spare)),
            Intrinsic::Cttz => self.bit_operation(intrinsic, self.or(extended, self.ones(wider, bits..bits + 1))),
            _ => self.lshr_by(self.bit_operation(intrinsic, extended), spare),
        }
    }

    fn bits_by_words(&self, intrinsic: Intrinsic, value: Value) -> Value {
        let (ty, mut words) = (self.ty(value), self.words(value, Extension::Any));
        let (each, zero) = (|word| self.bit_operation(intrinsic, word), self.int(Type::I64, 0));
        if intrinsic != Intrinsic::Ctlz {
            words.reverse();
        }
        let count = match intrinsic {
            Intrinsic::Ctpop => words.into_iter().fold(zero, |sum, word| self.add(sum, each(word))),
            // The words further from the end in question count only behind a word of zeros.
            Intrinsic::Ctlz | Intrinsic::Cttz => words
                .into_iter()
                .fold(zero, |further, word| self.add(each(word), self.select(self.is_zero(word), further, zero))),
            _ => return self.with_words(ty, &words.into_iter().map(each).collect::<List>()),
        };
        self.zext(count, ty)
    }

    /// For 32 or 64 bits.
    fn bits_by_masks(&self, intrinsic: Intrinsic, value: Value) -> Value {
        let bits = self.ty(value).bits();
        // Runs of `width` ones and zeros in turn.
        let stripes = |width: u32| self.like(value, (u64::MAX / ((1 << width) + 1)) as i64);
        let low = |value, width| self.and(value, stripes(width));
        let high = |value, width| low(self.lshr_by(value, width), width);
        let swap = |value, width| self.or(self.shl_by(low(value, width), width), high(value, width));
        let widths = (0..bits.ilog2()).map(|log| 1 << log);
        match intrinsic {
            Intrinsic::Ctpop => {
                let twos = self.sub(value, high(value, 1));
                let fours = self.add(low(twos, 2), high(twos, 2));
                let bytes = low(self.add(fours, self.lshr_by(fours, 4)), 4);
                self.lshr_by(self.mul(bytes, self.like(value, (u64::MAX / 0xff) as i64)), bits - 8)
            }
            Intrinsic::Ctlz => {
                let smeared = widths.fold(value, |value, width| self.or(value, self.lshr_by(value, width)));
                self.bit_operation(Intrinsic::Ctpop, self.not(smeared))
            }
            Intrinsic::Cttz => {
                self.bit_operation(Intrinsic::Ctpop, self.and(self.not(value), self.add(value, self.like(value, -1))))
            }
            Intrinsic::Bswap => widths.skip(3).fold(value, swap),
            _ => widths.take(3).fold(self.bit_operation(Intrinsic::Bswap, value), swap),
        }
    }

    pub fn funnel_shift(&self, is_left: bool, high: Value, low: Value, amount: Value) -> Value {
        let bits = self.ty(high).bits();
        let by = match self.known(amount).map(|amount| (amount % u64::from(bits)) as u32) {
            _ if bits == 1 => 0,
            Some(by) => by,
            None => return self.variable_funnel_shift(is_left, high, low, amount),
        };
        if by == 0 {
            return if is_left { high } else { low };
        }
        let up = if is_left { by } else { bits - by };
        self.or(self.shl_by(high, up), self.lshr_by(low, bits - up))
    }

    /// The half that leaves moves in two steps, as one by the whole width would be poison.
    fn variable_funnel_shift(&self, is_left: bool, high: Value, low: Value, amount: Value) -> Value {
        let bits = self.ty(high).bits();
        let most = self.like(amount, bits - 1);
        let by = if bits.is_power_of_two() {
            self.and(amount, most)
        } else {
            self.binary(Opcode::URem, amount, self.like(amount, bits))
        };
        let rest = self.sub(most, by);
        if is_left {
            self.or(self.shl(high, by), self.lshr(self.lshr_by(low, 1), rest))
        } else {
            self.or(self.shl(self.shl_by(high, 1), rest), self.lshr(low, by))
        }
    }

    /// Multiplication without carries: a loop over the bits of `right`.
    pub fn carryless_product(&self, left: Value, right: Value) -> Value {
        if self.ty(left) == Type::I1 {
            return self.and(left, right);
        }
        let [product, ..] = self.repeat([self.like(left, 0), left, right], |[product, left, right]| {
            let product = self.select(self.truncate(right, Type::I1), self.xor(product, left), product);
            let right = self.lshr_by(right, 1);
            ([product, self.shl_by(left, 1), right], self.is_zero(right))
        });
        product
    }
}
