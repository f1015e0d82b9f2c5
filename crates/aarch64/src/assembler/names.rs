//! The names of registers and conditions.

use lowr_codegen::machine::Register;

use crate::instructions::{Condition, Size};
use crate::registers::{FP, LR, SP, v, x};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Name {
    /// 31 is zero.
    General(u8, Size),
    Stack(Size),
    /// A scalar, or a vector with its arrangement.
    Simd(u8, Size),
    /// A vector with only the size of its lanes, or with neither.
    Lanes(u8, Option<Size>),
}

impl Name {
    pub fn parse(word: &[u8]) -> Option<Name> {
        let word = str::from_utf8(word).ok().filter(|word| word.len() < 8)?.to_ascii_lowercase();
        let (name, suffix) = word.split_once('.').map_or((&*word, None), |(name, suffix)| (name, Some(suffix)));
        let digits = name.get(1..).filter(|digits| digits.len() == 1 || !digits.starts_with(['0', '+']));
        let number = digits.and_then(|digits| digits.parse::<u8>().ok()).filter(|&number| number < 32);
        Some(match (name.as_bytes(), number, suffix) {
            ([b'v', ..], Some(number), Some(suffix)) => {
                let (count, letter) = suffix.split_at_checked(suffix.len().checked_sub(1)?)?;
                let lane = lane(letter.as_bytes()[0])?;
                let mut arrangements = [false, true].into_iter().map(|is_long| lane.vector(is_long));
                match count {
                    "" => Name::Lanes(number, Some(lane)),
                    _ => Name::Simd(number, arrangements.find(|it| it.lanes() > 0 && count.parse() == Ok(it.lanes()))?),
                }
            }
            (_, _, Some(_)) => return None,
            ([b'v', ..], Some(number), _) => Name::Lanes(number, None),
            ([b'x', ..], Some(number @ ..31), _) => Name::General(number, Size::X),
            ([b'w', ..], Some(number @ ..31), _) => Name::General(number, Size::W),
            (&[letter, ..], Some(number), _) => Name::Simd(number, lane(letter)?),
            (b"xzr", ..) => Name::General(31, Size::X),
            (b"wzr", ..) => Name::General(31, Size::W),
            (b"sp", ..) => Name::Stack(Size::X),
            (b"wsp", ..) => Name::Stack(Size::W),
            (b"fp", ..) => Name::General(FP.0, Size::X),
            (b"lr", ..) => Name::General(LR.0, Size::X),
            _ => return None,
        })
    }

    /// In a constraint or a clobber, `r` may stand for `x`.
    pub fn in_constraint(name: &[u8]) -> Option<Name> {
        Name::parse(name).or_else(|| Name::parse(&[b"x", name.strip_prefix(b"r")?].concat()))
    }

    /// `None` for zero.
    pub fn register(self) -> Option<Register> {
        match self {
            Name::General(number, _) => (number < 31).then_some(x(number)),
            Name::Stack(_) => Some(SP),
            Name::Simd(number, _) | Name::Lanes(number, _) => Some(v(number)),
        }
    }
}

/// The number of a register that is spelt as `v0.4b`.
pub fn four_bytes(word: &[u8]) -> Option<u8> {
    match Name::parse(word.to_ascii_lowercase().strip_suffix(b".4b")?)? {
        Name::Lanes(number, None) => Some(number),
        _ => None,
    }
}

/// By the letter that names it.
pub fn lane(letter: u8) -> Option<Size> {
    b"bhsdq".iter().position(|&known| known == letter).map(|index| Size(index as u8))
}

pub fn condition(name: &[u8]) -> Option<Condition> {
    let name = name.to_ascii_lowercase();
    Condition::from_name(match &name[..] {
        b"cs" => b"hs",
        b"cc" => b"lo",
        name => name,
    })
}
