//! Arithmetic on wide integers, a word at a time.
//!
//! The code for each operation is linear in the number of words, or n log n for a shift by a variable. Long
//! multiplication and division are loops with such a body.

use lowr_ir::{IntPredicate, Opcode, Type, Value};

use super::forms::{Form, WORD_BITS};
use super::integers::Extension;
use super::rewriter::{List, Rewriter};

const WORD: Type = Type::I64;
/// Up to here a product is straight code.
const MOST_UNROLLED_WORDS: usize = 4;

impl Rewriter<'_> {
    /// Any integer as words, from the lowest, with the last one extended.
    pub fn words(&self, value: Value, extension: Extension) -> List {
        let bits = self.ty(value).bits();
        let count = bits.div_ceil(WORD_BITS);
        if self.form(value) != Form::Words {
            let whole = self.resize(value, Type::int(count * WORD_BITS), extension);
            return (0..count).map(|index| self.truncate(self.lshr_by(whole, index * WORD_BITS), WORD)).collect();
        }
        let (mut words, last) = (self.parts(value), count as usize - 1);
        words[last] = self.clean(words[last], bits - (count - 1) * WORD_BITS, extension);
        words
    }

    /// The integer of type `ty` that has just these words.
    pub fn with_words(&self, ty: Type, words: &[Value]) -> Value {
        if self.forms.of(ty) == Form::Words {
            return self.join(ty, words);
        }
        let whole = Type::int(words.len() as u32 * WORD_BITS);
        let placed = (0..).zip(words).map(|(index, &word)| self.shl_by(self.zext(word, whole), index * WORD_BITS));
        self.truncate(placed.fold(self.int(whole, 0), |all, word| self.or(all, word)), ty)
    }

    /// The word that would come after the last.
    pub fn fill(&self, words: &[Value], extension: Extension) -> Value {
        match (extension, words.last()) {
            (Extension::Sign, Some(&last)) => self.ashr_by(last, WORD_BITS - 1),
            _ => self.int(WORD, 0),
        }
    }

    /// The 64 bits from `offset` on, of words that have zeros below them and `fill` above.
    pub fn word_at(&self, words: &[Value], offset: i64, fill: Value) -> Value {
        let word = |index: i64| match usize::try_from(index) {
            Ok(index) => words.get(index).copied().unwrap_or(fill),
            Err(_) => self.int(WORD, 0),
        };
        match (offset.div_euclid(WORD_BITS.into()), offset.rem_euclid(WORD_BITS.into()) as u32) {
            (index, 0) => word(index),
            (index, bits) => self.or(self.lshr_by(word(index), bits), self.shl_by(word(index + 1), WORD_BITS - bits)),
        }
    }

    pub fn word_by_word(&self, opcode: Opcode, left: Value, right: Value) -> Value {
        let both = || (self.words(left, Extension::Any), self.words(right, Extension::Any));
        let words = match opcode {
            Opcode::UDiv => return self.long_division(left, right).0,
            Opcode::URem => return self.long_division(left, right).1,
            Opcode::Shl | Opcode::LShr | Opcode::AShr => self.shift(opcode, left, right),
            Opcode::Mul => self.product(left, right),
            Opcode::Add | Opcode::Sub => {
                let (left, right) = both();
                self.with_carries(opcode, &left, &right)
            }
            _ => {
                let (left, right) = both();
                left.into_iter().zip(right).map(|(left, right)| self.binary(opcode, left, right)).collect()
            }
        };
        self.with_words(self.ty(left), &words)
    }

    /// A sum or difference of two words, and the carry or borrow out of it.
    fn step(&self, opcode: Opcode, left: Value, right: Value) -> (Value, Value) {
        let result = self.binary(opcode, left, right);
        let (low, high) = if opcode == Opcode::Add { (result, left) } else { (left, right) };
        (result, self.icmp(IntPredicate::Ult, low, high))
    }

    fn with_carries(&self, opcode: Opcode, left: &[Value], right: &[Value]) -> List {
        let mut carry = Value::FALSE;
        let word = |(&left, &right)| {
            let (partial, first) = self.step(opcode, left, right);
            let (result, second) = self.step(opcode, partial, self.zext(carry, WORD));
            carry = self.or(first, second);
            result
        };
        left.iter().zip(right).map(word).collect()
    }

    pub fn compare_words(&self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        use IntPredicate::*;
        let extension = Extension::signed_if(predicate.is_signed());
        let (left, right) = (self.words(left, extension), self.words(right, extension));
        let pairs = left.iter().copied().zip(right.iter().copied());
        let zero = self.int(WORD, 0);
        if predicate.is_equality() {
            return self.icmp(
                predicate,
                pairs.fold(zero, |any, (left, right)| self.or(any, self.xor(left, right))),
                zero,
            );
        }
        let unsigned = [Eq, Ne, Ugt, Uge, Ult, Ule, Ugt, Uge, Ult, Ule][predicate as usize];
        let if_equal = if matches!(unsigned, Uge | Ule) { Value::TRUE } else { Value::FALSE };
        pairs.enumerate().fold(if_equal, |lower, (index, (this, other))| {
            let here = self.icmp(if index + 1 == left.len() { predicate } else { unsigned }, this, other);
            if index == 0 { here } else { self.select(self.icmp(Eq, this, other), lower, here) }
        })
    }

    fn shift(&self, opcode: Opcode, value: Value, amount: Value) -> List {
        let extension = Extension::signed_if(opcode == Opcode::AShr);
        let mut words = self.words(value, extension);
        let (count, fill) = (words.len() as i64, self.fill(&words, extension));
        let direction = if opcode == Opcode::Shl { -1 } else { 1 };
        let moved = |words: &[Value], bits: i64| -> List {
            (0..count).map(|index| self.word_at(words, index * i64::from(WORD_BITS) + direction * bits, fill)).collect()
        };
        if let Some(bits) = self.known(amount) {
            return moved(&words, bits.min(self.ty(value).bits().into()) as i64);
        }
        // By whole words, one bit of the amount at a time.
        let amount = self.truncate(amount, WORD);
        for bits in (0..=(count - 1).ilog2()).map(|log| i64::from(WORD_BITS) << log) {
            let is_set = self.is_nonzero(self.and(amount, self.int(WORD, bits)));
            words =
                moved(&words, bits).into_iter().zip(words).map(|(new, old)| self.select(is_set, new, old)).collect();
        }
        // Then within words. The neighbour moves in two steps, as one of 64 bits would be poison.
        let (toward, away) =
            if opcode == Opcode::Shl { (Opcode::Shl, Opcode::LShr) } else { (Opcode::LShr, Opcode::Shl) };
        let (one, most) = (self.int(WORD, 1), self.like(amount, WORD_BITS - 1));
        let bits = self.and(amount, most);
        let rest = self.xor(bits, most);
        let combine = |(neighbour, word)| {
            self.or(self.binary(toward, word, bits), self.binary(away, self.binary(away, neighbour, one), rest))
        };
        moved(&words, WORD_BITS.into()).into_iter().zip(words).map(combine).collect()
    }

    /// The high word of the product of two words.
    fn high_product(&self, left: Value, right: Value) -> Value {
        if self.forms.holds(Type::I128) {
            let product = self.mul(self.zext(left, Type::I128), self.zext(right, Type::I128));
            return self.truncate(self.lshr_by(product, WORD_BITS), WORD);
        }
        let half = WORD_BITS / 2;
        let (low, high) = (|word| self.clean(word, half, Extension::Zero), |word| self.lshr_by(word, half));
        let (a, b, c, d) = (high(left), low(left), high(right), low(right));
        let first = self.add(self.mul(a, d), high(self.mul(b, d)));
        let second = self.add(self.mul(b, c), low(first));
        self.add(self.add(self.mul(a, c), high(first)), high(second))
    }

    /// One step of Horner's rule: `total`, one word further up, plus `words` times `factor`.
    fn multiply_and_add(&self, total: &[Value], words: &[Value], factor: Value) -> List {
        let zero = self.int(WORD, 0);
        let mut carry = zero;
        let word = |(&word, &addend)| {
            let (partial, first) = self.step(Opcode::Add, self.mul(word, factor), addend);
            let (result, second) = self.step(Opcode::Add, partial, carry);
            let carries = self.add(self.zext(first, WORD), self.zext(second, WORD));
            carry = self.add(self.high_product(word, factor), carries);
            result
        };
        words.iter().zip([&zero].into_iter().chain(total)).map(word).collect()
    }

    fn product(&self, left: Value, right: Value) -> List {
        let (ty, words) = (self.ty(left), self.words(left, Extension::Any));
        let (zero, count) = (self.int(ty, 0), words.len());
        if count <= MOST_UNROLLED_WORDS {
            let step = |total: List, &factor| self.multiply_and_add(&total, &words, factor);
            return self.words(right, Extension::Any).iter().rev().fold(self.words(zero, Extension::Any), step);
        }
        let whole = Type::int(count as u32 * WORD_BITS);
        let first = [zero, self.resize(right, whole, Extension::Any), self.int(Type::I32, count as i64)];
        let [total, ..] = self.repeat(first, |[total, factors, left_to_do]| {
            let factor = self.words(factors, Extension::Any)[count - 1];
            let total = self.multiply_and_add(&self.words(total, Extension::Any), &words, factor);
            let left_to_do = self.add(left_to_do, self.like(left_to_do, -1));
            ([self.with_words(ty, &total), self.shl_by(factors, WORD_BITS), left_to_do], self.is_zero(left_to_do))
        });
        self.words(total, Extension::Any)
    }

    /// The quotient and the remainder, a bit at a time. The quotient's bits enter as the dividend's leave.
    ///
    /// The body compares nothing, so that there is one path through it for a verifier to follow.
    fn long_division(&self, dividend: Value, divisor: Value) -> (Value, Value) {
        let (ty, divisor) = (self.ty(dividend), self.words(divisor, Extension::Zero));
        let whole = Type::int(divisor.len() as u32 * WORD_BITS);
        let first = [self.zext(dividend, whole), self.int(whole, 0), self.int(WORD, whole.bits().into())];
        let [quotient, remainder, _] = self.repeat(first, |[quotient, remainder, left_to_do]| {
            let raised = self.or(self.shl_by(remainder, 1), self.lshr_by(quotient, whole.bits() - 1));
            let (raised, mut borrow) = (self.words(raised, Extension::Any), self.int(WORD, 0));
            let difference = |(&left, &right)| {
                let result = self.sub(self.sub(left, right), borrow);
                // If the top bits differ, the right one's decides; and otherwise the result's.
                let decided = self.and(self.xor(left, right), self.xor(right, result));
                borrow = self.lshr_by(self.xor(decided, result), WORD_BITS - 1);
                result
            };
            let differences: List = raised.iter().zip(&divisor).map(difference).collect();
            let undo = self.negate(borrow);
            let kept = |(&old, &new)| self.xor(new, self.and(self.xor(old, new), undo));
            let remainder = self.with_words(whole, &raised.iter().zip(&differences).map(kept).collect::<List>());
            let quotient = self.or(self.shl_by(quotient, 1), self.zext(self.xor(borrow, self.int(WORD, 1)), whole));
            let left_to_do = self.add(left_to_do, self.like(left_to_do, -1));
            ([quotient, remainder, left_to_do], self.is_zero(left_to_do))
        });
        (self.truncate(quotient, ty), self.truncate(remainder, ty))
    }
}
