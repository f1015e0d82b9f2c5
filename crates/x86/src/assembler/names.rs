//! The names of registers and conditions, in any case.

use lowr_codegen::machine::Register;

use crate::instructions::{Condition, Segment, Width};
use crate::registers::{self, RIP};

/// A register as assembly names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name {
    /// A general or a vector register, or `rip`.
    Sized(Register, Width),
    /// `ah` to `bh`, with the register that it is a part of.
    HighByte(Register),
    Mask(Register),
    Segment(Segment),
    /// On the x87 stack.
    Stack(u8),
    Mmx(u8),
    Control(u8),
    Debug(u8),
}

pub const HIGH_BYTES: [&str; 4] = ["ah", "ch", "dh", "bh"];

impl Name {
    pub fn of(word: &[u8]) -> Option<Name> {
        let word = str::from_utf8(word).ok().filter(|word| word.len() <= 5)?.to_ascii_lowercase();
        let (stem, digits) = word.split_at(word.find(|letter: char| letter.is_ascii_digit()).unwrap_or(word.len()));
        let number = digits.parse::<u8>().ok().filter(|_| digits == "0" || !digits.starts_with('0'));
        Some(match (stem, number) {
            ("xmm", Some(number @ ..32)) => Name::Sized(registers::xmm(number), Width::Xmm),
            ("ymm", Some(number @ ..32)) => Name::Sized(registers::xmm(number), Width::Ymm),
            ("zmm", Some(number @ ..32)) => Name::Sized(registers::xmm(number), Width::Zmm),
            ("k", Some(number @ ..8)) => Name::Mask(registers::mask(number)),
            ("mm", Some(number @ ..8)) => Name::Mmx(number),
            ("cr", Some(number @ ..16)) => Name::Control(number),
            ("dr" | "db", Some(number @ ..16)) => Name::Debug(number),
            _ if word == "st" => Name::Stack(0),
            _ if word == "rip" => Name::Sized(RIP, Width::Qword),
            _ => return Name::unnumbered(&word),
        })
    }

    fn unnumbered(word: &str) -> Option<Name> {
        let widths = [Width::Qword, Width::Dword, Width::Word, Width::Byte];
        let mut general = widths.into_iter().flat_map(|width| (0..16).map(move |number| (Register(number), width)));
        let is_it = |&(register, width): &(Register, Width)| {
            let [first, second] = registers::name(register, width);
            word.strip_prefix(first) == Some(second)
        };
        (general.find(is_it).map(|(register, width)| Name::Sized(register, width)))
            .or_else(|| Some(Name::HighByte(Register(HIGH_BYTES.iter().position(|&name| name == word)? as u8))))
            .or_else(|| Segment::ALL.into_iter().find(|segment| segment.name() == word).map(Name::Segment))
    }

    /// Of a constraint or a clobber, which may also be `st(1)`.
    pub fn in_constraint(text: &[u8]) -> Option<Name> {
        match text {
            [b's', b't', b'(', digit @ b'0'..=b'7', b')'] => Some(Name::Stack(digit - b'0')),
            _ => Name::of(text),
        }
    }

    /// The allocator's register that it is all or a part of.
    pub fn register(self) -> Option<Register> {
        match self {
            Name::Sized(register, _) | Name::HighByte(register) | Name::Mask(register) => Some(register),
            _ => None,
        }
    }
}

/// The other names of the processor's conditions, in the order of their codes.
const SYNONYMS: [&str; 16] =
    ["", "", "c nae", "nb nc", "z", "nz", "na", "nbe", "", "", "pe", "po", "nge", "nl", "ng", "nle"];

pub fn condition(name: &str) -> Option<Condition> {
    let is_it = |&(condition, others): &(&Condition, &str)| {
        condition.name() == name || others.split_whitespace().any(|other| other == name)
    };
    Condition::ALL.iter().zip(SYNONYMS).find(is_it).map(|(&condition, _)| condition)
}
