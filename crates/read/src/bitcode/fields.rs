//! Takes a record's fields in order, and looks up the numbers in them with a check.

use lowr_ir::{Align, Error, Flags, Opcode, Result, Type, bail};

#[derive(Clone, Copy)]
pub struct Fields<'r>(pub &'r [u64]);

impl<'r> Fields<'r> {
    #[inline(always)]
    pub fn next(&mut self) -> Result<u64> {
        self.optional().ok_or_else(too_short)
    }

    #[inline(always)]
    pub fn optional(&mut self) -> Option<u64> {
        let (&first, rest) = self.0.split_first()?;
        self.0 = rest;
        Some(first)
    }

    /// For a field that writers may leave off the end of a record.
    #[inline(always)]
    pub fn or_zero(&mut self) -> u64 {
        self.optional().unwrap_or(0)
    }

    #[inline(always)]
    pub fn array<const N: usize>(&mut self) -> Result<[u64; N]> {
        let (&first, rest) = self.0.split_first_chunk().ok_or_else(too_short)?;
        self.0 = rest;
        Ok(first)
    }

    pub fn last(self) -> Result<u64> {
        self.0.last().copied().ok_or_else(too_short)
    }

    pub fn take(&mut self, count: u64) -> Result<&'r [u64]> {
        let (first, rest) = self.0.split_at_checked(count as usize).ok_or_else(too_short)?;
        self.0 = rest;
        Ok(first)
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// The two bounds of a range of `bits`-bit integers, each in words from the lowest.
    pub fn range(&mut self, bits: u64) -> Result<[Box<[u64]>; 2]> {
        let counts = if bits > 64 { self.next()? } else { 1 << 32 | 1 };
        let mut bound = |count| -> Result<Box<[u64]>> {
            let mut words: Vec<u64> = self.take(count)?.iter().map(|&word| signed(word) as u64).collect();
            if let (1..64, [word]) = (bits, &mut words[..]) {
                *word &= (1 << bits) - 1;
            }
            words.resize(bits.div_ceil(64) as usize, 0);
            Ok(words.into())
        };
        Type::checked_int(bits)?;
        Ok([bound(counts & 0xffff_ffff)?, bound(counts >> 32)?])
    }
}

#[cold]
fn too_short() -> Error {
    Error::new("a record of the bitcode lacks a field")
}

#[cold]
pub fn undefined(what: &str, id: u64) -> Error {
    Error::new(format!("the bitcode refers to {what} {id}, which does not exist"))
}

#[inline(always)]
pub fn pick<T: Copy>(items: &[T], id: u64, what: &str) -> Result<T> {
    items.get(id as usize).copied().ok_or_else(|| undefined(what, id))
}

/// For a field in which 0 stands for nothing, and 1 for the first item.
#[inline(always)]
pub fn pick_optional<T: Clone>(items: &[T], id: u64, what: &str) -> Result<Option<T>> {
    id.checked_sub(1).map(|index| items.get(index as usize).cloned().ok_or_else(|| undefined(what, id))).transpose()
}

/// A number whose sign is in its lowest bit. Minus zero stands for the least `i64`.
#[inline]
pub fn signed(field: u64) -> i64 {
    match field {
        1 => i64::MIN,
        _ if field & 1 == 1 => -((field >> 1) as i64),
        _ => (field >> 1) as i64,
    }
}

pub fn text(fields: &[u64]) -> Vec<u8> {
    fields.iter().map(|&field| field as u8).collect()
}

#[inline]
pub fn alignment(field: u64) -> Result<Option<Align>> {
    field.checked_sub(1).map(Align::from_log2).transpose()
}

/// The flags of `meanings` whose bit is set in `field`.
#[inline(always)]
pub fn flags<const N: usize>(field: u64, meanings: [Flags; N]) -> Flags {
    (0..N).filter(|bit| field >> bit & 1 != 0).fold(Flags::empty(), |all, bit| all | meanings[bit])
}

#[inline]
pub fn fast_math(field: u64) -> Flags {
    use Flags as F;
    flags(field, [F::FAST, F::NNAN, F::NINF, F::NSZ, F::ARCP, F::CONTRACT, F::AFN, F::REASSOC])
}

#[inline]
pub fn address_flags(field: u64) -> Flags {
    flags(field, [Flags::IN_BOUNDS | Flags::NUSW, Flags::NUSW, Flags::NUW])
}

/// A binary operator on `ty`, with the flags that `qualifiers` stands for beside it.
#[inline(always)]
pub fn binary_operator(code: u64, ty: Type, qualifiers: u64) -> Result<(Opcode, Flags)> {
    use Opcode::*;
    if !ty.scalar().is_int() {
        let opcode = match code {
            0 => FAdd,
            1 => FSub,
            2 => FMul,
            4 => FDiv,
            6 => FRem,
            _ => bail!("binary operator {code} of the bitcode needs integers"),
        };
        return Ok((opcode, fast_math(qualifiers)));
    }
    let opcode = pick(&[Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor], code, "operator")?;
    let flags = match opcode {
        Add | Sub | Mul | Shl => flags(qualifiers, [Flags::NUW, Flags::NSW]),
        UDiv | SDiv | LShr | AShr => flags(qualifiers, [Flags::EXACT]),
        Or => flags(qualifiers, [Flags::DISJOINT]),
        _ => Flags::empty(),
    };
    Ok((opcode, flags))
}

#[inline(always)]
pub fn cast_operator(code: u64, qualifiers: u64) -> Result<(Opcode, Flags)> {
    use Opcode::*;
    #[rustfmt::skip]
    const CASTS: [Opcode; 14] = [
        Trunc, ZExt, SExt, FpToUi, FpToSi, UiToFp, SiToFp, FpTrunc, FpExt, PtrToInt, IntToPtr, BitCast, AddrSpaceCast,
        PtrToAddr,
    ];
    let opcode = pick(&CASTS, code, "cast")?;
    let flags = match opcode {
        Trunc => flags(qualifiers, [Flags::NUW, Flags::NSW]),
        ZExt | UiToFp => flags(qualifiers, [Flags::NNEG]),
        FpTrunc | FpExt => fast_math(qualifiers),
        _ => Flags::empty(),
    };
    Ok((opcode, flags))
}

/// The opcode of a comparison, and its predicate as an instruction's detail.
#[inline(always)]
pub fn comparison(predicate: u64) -> Result<(Opcode, u8)> {
    match predicate {
        0..16 => Ok((Opcode::FCmp, predicate as u8)),
        32..42 => Ok((Opcode::ICmp, predicate as u8 - 32)),
        _ => Err(undefined("predicate", predicate)),
    }
}
