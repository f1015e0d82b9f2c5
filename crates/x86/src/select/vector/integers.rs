//! Arithmetic, shifts and comparisons on integer lanes.

use lowr_codegen::machine::Virtual;
use lowr_ir::{IntPredicate, Intrinsic, Opcode, Value};

use super::{Rm, Vectors, direct, facts};
use crate::features::Features;
use crate::instructions::{Op, Width};
use crate::registers::GENERAL_32;

const ODD_DWORDS: [u32; 4] = [1, 1, 3, 3];

/// By an immediate, and by a count in a register. Bytes take those for words.
fn shift_ops(opcode: Opcode, bits: u32) -> (Op, Op) {
    let ops = match opcode {
        Opcode::Shl => [Op::Psllw, Op::Pslld, Op::Psllq],
        Opcode::LShr => [Op::Psrlw, Op::Psrld, Op::Psrlq],
        _ => [Op::Psraw, Op::Psrad, Op::Psraq],
    };
    let op = ops[bits as usize / 32];
    (direct::by_number(op).unwrap_or(op), op)
}

impl Vectors<'_, '_> {
    pub fn add(&self, left: Virtual, right: impl Into<Rm>) -> Virtual {
        self.binary(self.by_lane([Op::Paddb, Op::Paddw, Op::Paddd, Op::Paddq]), left, right)
    }

    pub fn subtract(&self, left: Virtual, right: impl Into<Rm>) -> Virtual {
        self.binary(self.by_lane([Op::Psubb, Op::Psubw, Op::Psubd, Op::Psubq]), left, right)
    }

    fn not(&self, vector: Virtual) -> Virtual {
        self.xor(vector, self.splat(u64::MAX))
    }

    pub fn multiply(&self, left: Value, right: Value) -> Virtual {
        let first = self.register(left);
        let fits = |value, bits| facts::fits(self.view, value, self.bits, bits);
        let second = self.register(right);
        match self.bits {
            8 => {
                let low_bytes = self.in_register(self.constant(super::LOW_BYTES));
                let odd = self.binary(Op::Pandn, low_bytes, second);
                let odd = self.binary(Op::Pmullw, self.unary_with(Op::PsrlwNumber, first, 8), odd);
                self.or(self.and(self.binary(Op::Pmullw, first, second), low_bytes), odd)
            }
            32 => {
                let is_uniform = self.view.uniform(right).is_some() || facts::is_splat(self.view, right);
                let factor = if is_uniform { second } else { self.permute(second, ODD_DWORDS) };
                let odd = self.binary(Op::Pmuludq, self.permute(first, ODD_DWORDS), factor);
                self.interleave_even(self.binary(Op::Pmuludq, first, second), odd)
            }
            _ => {
                let cross = [(left, first, second), (right, second, first)].into_iter().filter(|it| !fits(it.0, 32));
                let cross = cross.map(|(_, high, low)| self.binary(Op::Pmuludq, self.permute(high, ODD_DWORDS), low));
                let high = cross.reduce(|left, right| self.add(left, right));
                let low = self.binary(Op::Pmuludq, first, second);
                high.map_or(low, |high| self.add(low, self.unary_with(Op::PsllqNumber, high, 32)))
            }
        }
    }

    pub fn shift(&self, opcode: Opcode, value: Value, counts: Value) -> Virtual {
        let vector = self.register(value);
        if let Some(count) = self.view.uniform(counts) {
            return self.shift_by(opcode, vector, count as u32 % self.bits);
        }
        let (is_splat, counts) = (facts::is_splat(self.view, counts), self.register(counts));
        if opcode != Opcode::AShr || self.bits < 64 {
            return self.shift_by_lanes(opcode, vector, counts, is_splat);
        }
        let signs = self.signs(vector);
        self.xor(self.shift_by_lanes(Opcode::LShr, self.xor(vector, signs), counts, is_splat), signs)
    }

    fn shift_by(&self, opcode: Opcode, vector: Virtual, count: u32) -> Virtual {
        let shifted = || self.unary_with(shift_ops(opcode, self.bits).0, vector, count);
        match (opcode, self.bits) {
            (Opcode::Shl, _) if count == 1 => self.add(vector, vector),
            (Opcode::AShr, _) if count == self.bits - 1 => self.signs(vector),
            (Opcode::AShr, 8 | 64) => {
                let sign = self.in_register(self.splat(self.sign_bit() >> count));
                self.subtract(self.xor(self.shift_by(Opcode::LShr, vector, count), sign), sign)
            }
            (Opcode::Shl, 8) => self.and(shifted(), self.splat(0xff << count)),
            (_, 8) => self.and(shifted(), self.splat(0xff >> count)),
            _ => shifted(),
        }
    }

    fn shift_by_lanes(&self, opcode: Opcode, vector: Virtual, counts: Virtual, is_splat: bool) -> Virtual {
        let by_count = shift_ops(opcode, self.bits).1;
        let by = |count| self.binary(by_count, vector, count);
        match self.bits {
            // Only the shift that stands in for an arithmetic one comes here with AVX2.
            64 if self.has(Features::AVX2) => self.binary(Op::Psrlvq, vector, counts),
            64 if is_splat => by(counts),
            64 => self.binary(Op::MovsdMerge, by(self.permute(counts, [2, 3, 2, 3])), by(counts)),
            16 | 32 if is_splat && self.width == Width::Xmm => {
                by(self.unary_with(Op::PsrlqNumber, counts, 64 - self.bits))
            }
            32 if opcode == Opcode::Shl => {
                // As a float's exponent, a count makes a power of two.
                let powers = self.add(self.unary_with(Op::PslldNumber, counts, 23), self.splat(1f32.to_bits().into()));
                let powers = self.unary(Op::Cvttps2dq, powers);
                let odd = self.binary(Op::Pmuludq, self.permute(vector, ODD_DWORDS), self.permute(powers, ODD_DWORDS));
                self.interleave_even(self.binary(Op::Pmuludq, vector, powers), odd)
            }
            32 => {
                // A count has 64 bits, of which all but the lowest word come from the zero upper word of some lane.
                let upper = self.permute(counts, [2, 3, 2, 3]);
                let count = |pair, word| {
                    self.unary_with(Op::Pshuflw, pair, super::selectors([word, word + 1, word + 1, word + 1]))
                };
                let low = self.binary(Op::Punpcklqdq, by(count(counts, 0)), by(count(counts, 2)));
                let high = self.binary(Op::Punpckhqdq, by(count(upper, 0)), by(count(upper, 2)));
                self.binary_with(Op::Shufps, low, high, super::selectors([0, 3, 0, 3]))
            }
            _ => (0..self.bits.ilog2()).fold(vector, |vector, bit| {
                let is_set = self.signs(self.unary_with(Op::PsllwNumber, counts, self.bits - 1 - bit));
                self.blend(is_set, self.shift_by(opcode, vector, 1 << bit), vector)
            }),
        }
    }

    /// Takes the even 32-bit lanes of two vectors by turns.
    fn interleave_even(&self, first: Virtual, second: Virtual) -> Virtual {
        self.binary(Op::Punpckldq, self.permute(first, [0, 2, 0, 2]), self.permute(second, [0, 2, 0, 2]))
    }

    /// The mask of the negative lanes.
    fn signs(&self, vector: Virtual) -> Virtual {
        match self.bits {
            8 => self.binary(Op::Pcmpgtb, self.zero(), vector),
            16 => self.unary_with(Op::PsrawNumber, vector, 15),
            32 => self.unary_with(Op::PsradNumber, vector, 31),
            _ => self.unary_with(Op::PsradNumber, self.permute(vector, ODD_DWORDS), 31),
        }
    }

    fn equal(&self, left: Virtual, right: impl Into<Rm>) -> Virtual {
        if self.bits < 64 || self.has(Features::SSE4_1) {
            return self.binary(self.by_lane([Op::Pcmpeqb, Op::Pcmpeqw, Op::Pcmpeqd, Op::Pcmpeqq]), left, right);
        }
        let halves = self.binary(Op::Pcmpeqd, left, right);
        self.and(self.permute(halves, [1, 0, 3, 2]), halves)
    }

    /// `value` with the bits of `flip` inverted in each lane.
    fn flipped(&self, value: Value, flip: u64) -> Rm {
        match self.view.uniform(value) {
            _ if flip == 0 => self.register(value).into(),
            Some(lane) => self.splat(lane ^ flip),
            None => self.xor(self.register(value), self.splat(flip)).into(),
        }
    }

    /// The instructions compare with signs, so what has none has its top bit flipped first.
    fn greater(&self, is_signed: bool, left: Value, right: Value) -> Virtual {
        let is_by_halves = self.bits == 64 && !self.has(Features::SSE4_2);
        let flip = if is_signed { 0 } else { self.sign_bit() } | u64::from(is_by_halves) << 31;
        let (left, right) = (self.in_register(self.flipped(left, flip)), self.flipped(right, flip));
        if !is_by_halves {
            return self.binary(self.by_lane([Op::Pcmpgtb, Op::Pcmpgtw, Op::Pcmpgtd, Op::Pcmpgtq]), left, right);
        }
        let (greater, equal) = (self.binary(Op::Pcmpgtd, left, right), self.binary(Op::Pcmpeqd, left, right));
        let by_low = self.and(self.permute(equal, ODD_DWORDS), self.permute(greater, [0, 0, 2, 2]));
        self.or(by_low, self.permute(greater, ODD_DWORDS))
    }

    pub fn compare(&self, predicate: IntPredicate, left: Value, right: Value) -> Virtual {
        use IntPredicate::*;
        let least = self.by_lane([Op::Pminub, Op::Pminuw, Op::Pminud, Op::Pminuq]);
        match predicate {
            Eq => self.equal(self.register(left), self.operand(right)),
            Sgt | Ugt => self.greater(predicate.is_signed(), left, right),
            Slt | Ult => self.greater(predicate.is_signed(), right, left),
            Ule | Uge if self.bits < 64 && self.has_op(least) => {
                let (less, more) = if predicate == Ule { (left, right) } else { (right, left) };
                let less = self.register(less);
                self.equal(self.binary(least, less, self.operand(more)), less)
            }
            _ => self.not(self.compare(predicate.negated(), left, right)),
        }
    }

    fn extreme(&self, intrinsic: Intrinsic, left: Value, right: Value) -> Virtual {
        let left_wins = match intrinsic {
            Intrinsic::Smin => IntPredicate::Slt,
            Intrinsic::Smax => IntPredicate::Sgt,
            Intrinsic::Umin => IntPredicate::Ult,
            _ => IntPredicate::Ugt,
        };
        self.blend(self.compare(left_wins, left, right), self.register(left), self.register(right))
    }

    fn absolute(&self, vector: Virtual) -> Virtual {
        match self.bits {
            8 => self.binary(Op::Pminub, self.subtract(self.zero(), vector), vector),
            16 => self.binary(Op::Pmaxsw, self.subtract(self.zero(), vector), vector),
            _ => {
                let signs = self.signs(vector);
                self.subtract(self.xor(vector, signs), signs)
            }
        }
    }

    pub fn sign_bits(&self, mut vector: Virtual) -> Virtual {
        if self.bits == 16 {
            vector = self.binary(Op::Packsswb, vector, self.zero());
            if self.width == Width::Ymm {
                vector = self.unary_with(Op::PermqNumber, vector, super::selectors([0, 2, 1, 3]));
            }
        }
        let op = self.by_lane([Op::Pmovmskb, Op::Pmovmskb, Op::Movmskps, Op::Movmskpd]);
        self.with(|s| op.sized(self.width).rm(vector).make(s, GENERAL_32))
    }

    pub fn integer_intrinsic(&self, intrinsic: Intrinsic, arguments: &[Value]) -> Option<Virtual> {
        use Intrinsic::*;
        let (left, right) = (arguments[0], *arguments.last()?);
        Some(match intrinsic {
            Smin | Smax | Umin | Umax => self.extreme(intrinsic, left, right),
            Abs => self.absolute(self.register(left)),
            ByteDistances => self.binary(Op::Psadbw, self.register(left), self.operand(right)),
            SignBits => {
                let test = self.with(|s| s.foldable(left)).and_then(|it| facts::tested_for_sign(self.view, it));
                self.sign_bits(self.register(test.unwrap_or(left)))
            }
            UsubSat if self.bits == 32 && self.has_op(Op::Pmaxud) => {
                self.subtract(self.binary(Op::Pmaxud, self.register(left), self.register(right)), self.register(right))
            }
            UsubSat => self.subtract(self.extreme(Umax, left, right), self.register(right)),
            _ => return None,
        })
    }
}
