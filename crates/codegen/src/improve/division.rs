//! Cheaper ways to divide.
//!
//! Division by a constant multiplies by its reciprocal, after Granlund and Montgomery. A remainder comes from the
//! quotient, if that is computed nearby anyway.

use lowr_ir::{AttributeKind, Flags, InstructionId, IntPredicate, Opcode, Type, Value};

use super::Body;

/// How many instructions apart a division and its remainder may be.
const MAX_DISTANCE: usize = 16;

/// Gives each remainder that has a division near it the form `dividend - quotient * divisor`, with no division of
/// its own.
pub(super) fn share_quotients(body: &mut Body, divisions: &[InstructionId]) {
    for &later in divisions {
        let operands = [0, 1].map(|index| body.operand(later, index));
        let Some(partner) = partner(body.function[later].opcode) else { continue };
        let is_partner = |&id: &InstructionId| {
            let instruction = &body.function[id];
            instruction.opcode == partner && body.view().operands(instruction) == operands
        };
        let mut above = std::iter::successors(body.previous(later), |&id| body.previous(id)).take(MAX_DISTANCE);
        let Some(earlier) = above.find(is_partner) else { continue };
        let (quotient, remainder) = if is_remainder(partner) { (later, earlier) } else { (earlier, later) };
        // The remainder need not be zero, whatever the division promises.
        body.function.instructions[quotient.index()].flags -= Flags::EXACT;
        body.move_before(quotient, earlier);
        body.go_before(remainder);
        let product = body.binary(Opcode::Mul, quotient.into(), operands[1]);
        body.overwrite(remainder, body.instruction(Opcode::Sub, body.function[remainder].ty), &[operands[0], product]);
    }
}

fn partner(opcode: Opcode) -> Option<Opcode> {
    use Opcode::*;
    [(UDiv, URem), (URem, UDiv), (SDiv, SRem), (SRem, SDiv)]
        .into_iter()
        .find(|pair| pair.0 == opcode)
        .map(|pair| pair.1)
}

fn is_remainder(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::URem | Opcode::SRem)
}

pub(super) fn expand(body: &mut Body, divisions: &[InstructionId]) {
    if divisions.is_empty() || body.view().attributes().has(AttributeKind::MinSize) {
        return;
    }
    for &id in divisions {
        let (division, dividend, divisor) = (body.function[id], body.operand(id, 0), body.operand(id, 1));
        if partner(division.opcode).is_none() {
            continue;
        }
        body.go_before(id);
        if let Some(bits) = constant(body, divisor) {
            let is_signed = matches!(division.opcode, Opcode::SDiv | Opcode::SRem);
            let mut by_constant = ByConstant { body, ty: division.ty, bits: division.ty.bits(), is_signed };
            let mut result = by_constant.quotient(dividend, bits, division.flags.contains(Flags::EXACT));
            if is_remainder(division.opcode) {
                let product = body.binary(Opcode::Mul, result, divisor);
                result = body.binary(Opcode::Sub, dividend, product);
            }
            body.replace(id, result);
        }
    }
}

/// The bits of a divisor, or of each of its lanes. 0 and 1 are left to the instruction.
fn constant(body: &Body, divisor: Value) -> Option<u64> {
    let (view, ty) = (body.view(), body.view().type_of(divisor));
    let bits = if ty.is_vector() { view.uniform(divisor) } else { view.unsigned(divisor) };
    bits.filter(|&bits| bits > 1 && matches!(ty.bits(), 8 | 16 | 32 | 64) && !ty.is_scalable())
}

/// The least `power`, from `bits` on, for which `n * multiplier >> power` is `n / divisor` whenever `n` is at most
/// `precision` bits long; and that multiplier. The divisor is under 2^63 and no power of two.
fn reciprocal(divisor: u64, bits: u32, precision: u32) -> (u128, u32) {
    let (divisor, mut power) = (u128::from(divisor), bits);
    loop {
        let multiplier = (1u128 << power).div_ceil(divisor);
        if multiplier * divisor - (1 << power) <= 1 << (power - precision) {
            return (multiplier, power);
        }
        power += 1;
    }
}

/// The number whose product with `odd` is 1, in 64 bits. Each step doubles the bits that are right.
fn inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess))))
}

struct ByConstant<'c, 'b> {
    body: &'c mut Body<'b>,
    ty: Type,
    bits: u32,
    is_signed: bool,
}

impl ByConstant<'_, '_> {
    fn shift_right(&mut self, value: Value, count: u32) -> Value {
        self.body.shift(if self.is_signed { Opcode::AShr } else { Opcode::LShr }, value, count)
    }

    fn quotient(&mut self, dividend: Value, divisor: u64, is_exact: bool) -> Value {
        let is_negative = self.is_signed && divisor >> (self.bits - 1) != 0;
        let magnitude = if is_negative { divisor.wrapping_neg() & u64::MAX >> (64 - self.bits) } else { divisor };
        let zeros = magnitude.trailing_zeros();
        let quotient = match magnitude >> zeros {
            1 if is_exact || !self.is_signed || zeros == 0 => self.shift_right(dividend, zeros),
            1 => self.signed_by_power_of_two(dividend, zeros),
            odd if is_exact => {
                let shifted = self.shift_right(dividend, zeros);
                self.body.with_constant(Opcode::Mul, shifted, inverse(odd) as i64)
            }
            _ if self.is_signed => self.signed(dividend, magnitude),
            _ => self.unsigned(dividend, magnitude),
        };
        if !is_negative {
            return quotient;
        }
        let zero = self.body.int(self.ty, 0);
        self.body.binary(Opcode::Sub, zero, quotient)
    }

    /// A shift rounds down, so a negative dividend first gains all but one of the divisor.
    fn signed_by_power_of_two(&mut self, dividend: Value, log: u32) -> Value {
        let signs = if log == 1 { dividend } else { self.shift_right(dividend, self.bits - 1) };
        let bias = self.body.shift(Opcode::LShr, signs, self.bits - log);
        let biased = self.body.binary(Opcode::Add, dividend, bias);
        self.shift_right(biased, log)
    }

    fn signed(&mut self, dividend: Value, divisor: u64) -> Value {
        let (multiplier, power) = reciprocal(divisor, self.bits, self.bits - 1);
        // A product of two halves is the quickest for words and for vectors.
        let rounded_down = if (self.bits == 64 || self.ty.is_vector()) && multiplier >> (self.bits - 1) != 0 {
            // As a signed number the multiplier is short by 2^bits.
            let short = self.scale(dividend, multiplier.wrapping_sub(1 << self.bits), self.bits);
            let high = self.body.binary(Opcode::Add, short, dividend);
            self.shift_right(high, power - self.bits)
        } else {
            self.scale(dividend, multiplier, power)
        };
        let is_negative = self.body.shift(Opcode::LShr, dividend, self.bits - 1);
        self.body.binary(Opcode::Add, rounded_down, is_negative)
    }

    fn unsigned(&mut self, dividend: Value, divisor: u64) -> Value {
        if divisor >> (self.bits - 1) != 0 {
            let fits_once = self.body.compare(IntPredicate::Uge, dividend, divisor as i64);
            return self.body.emit(Opcode::ZExt, self.ty, &[fits_once]);
        }
        let ((multiplier, power), zeros) = (reciprocal(divisor, self.bits, self.bits), divisor.trailing_zeros());
        if multiplier >> self.bits == 0 {
            return self.scale(dividend, multiplier, power);
        }
        if zeros > 0 {
            let (multiplier, power) = reciprocal(divisor >> zeros, self.bits, self.bits - zeros);
            let shifted = self.shift_right(dividend, zeros);
            return self.scale(shifted, multiplier, power);
        }
        // The multiplier's top bit adds the dividend once more. Halving first keeps that sum from overflowing.
        let short = self.scale(dividend, multiplier - (1 << self.bits), self.bits);
        let difference = self.body.binary(Opcode::Sub, dividend, short);
        let half = self.shift_right(difference, 1);
        let mean = self.body.binary(Opcode::Add, half, short);
        self.shift_right(mean, power - self.bits - 1)
    }

    /// `value * multiplier >> power`, computed in twice the width.
    fn scale(&mut self, value: Value, multiplier: u128, power: u32) -> Value {
        let lane = Type::int(if self.ty.is_vector() { 2 * self.bits } else { (2 * self.bits).max(32) });
        let (wide, is_split) = (self.ty.with_scalar(lane), self.bits == 64);
        let extended = self.body.emit(if self.is_signed { Opcode::SExt } else { Opcode::ZExt }, wide, &[value]);
        let multiplier = if is_split && !self.is_signed {
            let scalar = self.body.function.constants.from_bytes(lane, &multiplier.to_le_bytes());
            self.body.splat(wide, scalar)
        } else {
            self.body.int(wide, multiplier as i64)
        };
        let product = self.body.binary(Opcode::Mul, extended, multiplier);
        let high = if is_split { self.body.shift(Opcode::LShr, product, 64) } else { self.shift_right(product, power) };
        let result = self.body.emit(Opcode::Trunc, self.ty, &[high]);
        if is_split { self.shift_right(result, power - 64) } else { result }
    }
}
