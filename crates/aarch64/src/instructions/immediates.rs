//! Which numbers fit in an instruction, and as what bits.

use super::Size;

/// The low `count` bits, for a count from 1 to 64.
#[inline]
pub fn ones(count: u32) -> u64 {
    u64::MAX >> (64 - count)
}

/// Whether an addition or a subtraction can hold it.
#[inline]
pub fn is_term(number: i64) -> bool {
    let magnitude = number.unsigned_abs();
    magnitude < 1 << 12 || magnitude & !0xff_f000 == 0
}

/// The thirteen bits that stand for a rotated run of ones, repeated throughout a register.
pub fn mask(number: i64, size: Size) -> Option<u32> {
    let bits = if size == Size::X { number as u64 } else { u64::from(number as u32) * 0x1_0000_0001 };
    if bits == 0 || bits == u64::MAX {
        return None;
    }
    // Turn it so that a run starts at the lowest bit, and none goes round the end.
    let turn = (bits & bits.wrapping_add(1)).trailing_zeros() % 64;
    let turned = bits.rotate_right(turn);
    let (run, period) = (turned.trailing_ones(), turned.trailing_ones() + turned.leading_zeros());
    (period.is_power_of_two() && bits.rotate_right(period) == bits).then(|| {
        let (rotation, length) = (turn.wrapping_neg() & (period - 1), (period.wrapping_neg() << 1 | (run - 1)) & 63);
        (period >> 6) << 12 | rotation << 6 | length
    })
}

/// The shift of the only sixteen bits that are not zero, if there are no others.
#[inline]
pub fn only_half(bits: u64) -> Option<u32> {
    let shift = bits.trailing_zeros() & 48;
    (bits >> shift <= 0xffff).then_some(shift)
}

/// Whether one instruction makes it.
#[inline]
pub fn is_constant(number: i64, size: Size) -> bool {
    let all = ones(size.bits());
    only_half(number as u64 & all).or_else(|| only_half(!number as u64 & all)).or_else(|| mask(number, size)).is_some()
}

/// A number that one instruction makes, and that differs from this one in as few runs of sixteen bits as was found.
pub fn nearest_constant(number: i64, size: Size) -> i64 {
    let bits = number as u64 & ones(size.bits());
    let lowest = |bits: u64| bits & 0xffff << (bits.trailing_zeros() & 48);
    let repeated = |word: u64| (word & 0xffff_ffff) * 0x1_0000_0001;
    let candidates =
        [lowest(bits), !lowest(!bits), repeated(bits), repeated(bits >> 32), bits >> 16 << 16 | bits >> 16 & 0xffff];
    let usable = candidates.into_iter().map(|it| it as i64).filter(|&it| is_constant(it, size));
    usable.min_by_key(|&it| differing_halves(it, number, size).count()).unwrap_or(0)
}

/// The shifts of the runs of sixteen bits in which two numbers differ.
pub fn differing_halves(one: i64, other: i64, size: Size) -> impl Iterator<Item = u32> {
    (0..size.bits()).step_by(16).filter(move |shift| (one ^ other) >> shift & 0xffff != 0)
}

/// The eight bits that stand for a float of this size: a sign, three of the exponent and four of the fraction.
pub fn float(bits: u64, size: Size) -> Option<u8> {
    let exponent_bits = [5, 8, 11][usize::from(size.lane_log2()) - 1];
    let dropped = size.bits() - 1 - exponent_bits - 4;
    let high = bits >> (dropped + 6) & ones(exponent_bits - 2);
    let middle = 1 << (exponent_bits - 3);
    (bits & ones(dropped) == 0 && (high == middle || high == middle - 1))
        .then(|| ((bits >> (size.bits() - 1)) << 7 | bits >> dropped & 0x7f) as u8)
}

/// The reverse of [`float`].
pub fn float_value(code: u8) -> f64 {
    let magnitude = f64::from(16 + (code & 15)) * f64::from(1 << (code >> 4 & 7 ^ 4)) / 128.0;
    if code >> 7 == 0 { magnitude } else { -magnitude }
}

/// A bit for each byte, if each is all ones or all zeros.
pub fn byte_mask(bits: u64) -> Option<u8> {
    let lowest = bits & 0x0101_0101_0101_0101;
    (lowest * 0xff == bits).then_some((lowest.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8)
}
