//! Works out the bits of integer and floating-point literals.

use lowr_ir::{Error, Result, Type, bail, ensure};
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};
use smallvec::{SmallVec, smallvec};

/// Converting from decimal takes quadratic time. Hexadecimal literals have no limit.
const MAX_DECIMAL_DIGITS: usize = 100_000;

/// An integer in two's complement, lowest word first. The top bit of the last word is its sign.
pub type Words = SmallVec<[u64; 4]>;

/// A decimal integer, or one of the forms `u0x...` and `s0x...`.
pub fn integer(text: &[u8]) -> Result<Words> {
    match text {
        [b'u', b'0', b'x', digits @ ..] => hexadecimal_words(digits),
        [b's', b'0', b'x', digits @ ..] => hexadecimal_words(digits).map(extend_top_bit),
        [b'-', digits @ ..] => decimal_words(digits).map(negate),
        digits => decimal_words(digits),
    }
}

fn decimal_words(digits: &[u8]) -> Result<Words> {
    ensure!(digits.len() <= MAX_DECIMAL_DIGITS, "a decimal integer is limited to {MAX_DECIMAL_DIGITS} digits");
    let mut words: Words = smallvec![0];
    for chunk in digits.chunks(18) {
        let scale = 10u128.pow(chunk.len() as u32);
        let mut carry = chunk.iter().fold(0, |number, digit| number * 10 + u64::from(digit - b'0'));
        for word in &mut words {
            let product = u128::from(*word) * scale + u128::from(carry);
            (*word, carry) = (product as u64, (product >> 64) as u64);
        }
        if carry != 0 || words[words.len() - 1] >> 63 != 0 {
            words.push(carry);
        }
    }
    Ok(words)
}

fn hexadecimal_words(digits: &[u8]) -> Result<Words> {
    ensure!(!digits.is_empty(), "invalid hexadecimal number");
    digits.rchunks(16).map(hexadecimal).chain([Ok(0)]).collect()
}

fn hexadecimal(digits: &[u8]) -> Result<u64> {
    let append = |number: u64, &digit: &u8| Some(number.checked_mul(16)? | u64::from(char::from(digit).to_digit(16)?));
    digits.iter().try_fold(0, append).ok_or_else(|| Error::new("invalid hexadecimal number"))
}

/// LLVM takes the highest bit that is set in `s0x...` for the sign.
fn extend_top_bit(mut words: Words) -> Words {
    if let Some(top) = words.iter().rposition(|&word| word != 0) {
        words.truncate(top + 1);
        words[top] |= !(u64::MAX >> words[top].leading_zeros());
    }
    words
}

fn negate(mut words: Words) -> Words {
    let mut carry = true;
    for word in &mut words {
        (*word, carry) = (!*word).overflowing_add(carry.into());
    }
    words
}

/// The bits of a literal of the floating-point type `ty`.
pub fn float(text: &[u8], ty: Type) -> Result<u128> {
    let (written_type, bits) = match text {
        [b'f', b'0', b'x', digits @ ..] if digits.len() == ty.bits() as usize / 4 => {
            let (high, low) = digits.split_at(digits.len().saturating_sub(16));
            (ty, join(low, high)?)
        }
        [sign @ (b'+' | b'-'), name @ ..] if name.first().is_some_and(u8::is_ascii_alphabetic) => {
            let magnitude = named_float(name, ty).ok_or_else(|| Error::new("invalid number"))?;
            (ty, magnitude | u128::from(*sign == b'-') << (ty.bits() - 1))
        }
        [b'0', b'x', b'H', digits @ ..] if digits.len() <= 4 => (Type::HALF, hexadecimal(digits)?.into()),
        [b'0', b'x', b'R', digits @ ..] if digits.len() <= 4 => (Type::BFLOAT, hexadecimal(digits)?.into()),
        [b'0', b'x', b'K', digits @ ..] => {
            let (high, low) = digits.split_at(digits.len().min(4));
            (Type::X86_FP80, join(low, high)?)
        }
        [b'0', b'x', letter @ (b'L' | b'M'), digits @ ..] => {
            let (low, high) = digits.split_at_checked(16).unwrap_or((&[], digits));
            (if *letter == b'L' { Type::FP128 } else { Type::PPC_FP128 }, join(low, high)?)
        }
        [b'0', b'x', digits @ ..] if !digits.is_empty() => (Type::DOUBLE, hexadecimal(digits)?.into()),
        _ => match str::from_utf8(text).ok().filter(|text| text.contains('.')).map(str::parse::<f64>) {
            Some(Ok(number)) => (Type::DOUBLE, number.to_bits().into()),
            _ => bail!("invalid number"),
        },
    };
    let converted = match (written_type, ty) {
        _ if written_type == ty => Some(bits),
        (Type::DOUBLE, Type::FLOAT) => narrow::<Single>(bits),
        (Type::DOUBLE, Type::HALF) => narrow::<Half>(bits),
        (Type::DOUBLE, Type::BFLOAT) => narrow::<BFloat>(bits),
        _ => None,
    };
    converted.ok_or_else(|| Error::new("this floating-point constant is not exactly a value of its type"))
}

/// How LLVM 23 writes what is not finite: `inf`, `qnan`, and `nan` or `snan` with a payload in brackets.
fn named_float(name: &[u8], ty: Type) -> Option<u128> {
    let fraction_bits = ty.fraction_bits()?;
    let (infinity, quiet) = ((1u128 << (ty.bits() - 1)) - (1 << fraction_bits), 1u128 << (fraction_bits - 1));
    let payload = |prefix: &str| {
        let digits = str::from_utf8(name).ok()?.strip_prefix(prefix)?.strip_suffix(')')?;
        u128::from_str_radix(digits, 16).ok().filter(|&bits| bits < quiet)
    };
    let fraction = match name {
        b"inf" => 0,
        b"qnan" => quiet,
        [b'n', ..] => quiet | payload("nan(0x")?,
        _ => payload("snan(0x").filter(|&bits| bits != 0)?,
    };
    Some(infinity | fraction)
}

fn join(low: &[u8], high: &[u8]) -> Result<u128> {
    Ok(u128::from(hexadecimal(high)?) << 64 | u128::from(hexadecimal(low)?))
}

/// The same value in a narrower format, if it has one.
fn narrow<T: Float>(bits: u128) -> Option<u128>
where
    Double: FloatConvert<T>,
{
    let double = Double::from_bits(bits);
    let mut inexact = false;
    let narrowed: T = double.convert(&mut inexact).value;
    // Converting makes a signalling NaN quiet, but a literal must keep its bits.
    let quiet_bit = if double.is_signaling() { 1 << (T::PRECISION - 2) } else { 0 };
    (!inexact).then(|| narrowed.to_bits() & !quiet_bit)
}
