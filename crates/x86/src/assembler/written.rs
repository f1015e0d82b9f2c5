//! An instruction as it was written, and the parts of reading it that both dialects share.

use lowr_mc::assembler::{Cursor, Statement, Value};
use lowr_mc::{Result, refuse};

use super::names::Name;
use super::{INTEL, att, intel};
use crate::instructions::{Decoration, Encoding, Modifier, Segment, Width};

pub struct Written {
    pub prefixes: Vec<u8>,
    /// In lower case. Empty if there are only prefixes.
    pub mnemonic: String,
    /// Destination first.
    pub operands: Vec<Operand>,
    pub is_intel: bool,
    /// Whether an operand has a `*`.
    pub is_indirect: bool,
    pub encoding: Option<Encoding>,
    pub decoration: Decoration,
    /// How many lanes a broadcast fills.
    pub lane_count: u32,
}

#[derive(Clone, Copy)]
pub enum Operand {
    Register(Name),
    Immediate(Value),
    Memory(Address),
}

#[derive(Clone, Copy, Default)]
pub struct Address {
    pub segment: Option<Segment>,
    pub base: Option<Name>,
    pub index: Option<Name>,
    pub scale_log2: u8,
    pub displacement: Value,
    /// In bytes, as Intel's syntax may state it.
    pub size: Option<u32>,
    /// Whether it is only an expression, which a jump takes as its target.
    pub is_bare: bool,
}

impl Address {
    /// Whether it is worked out in 32 bits.
    pub fn is_narrow(&self) -> bool {
        [self.base, self.index].into_iter().any(|name| matches!(name, Some(Name::Sized(_, Width::Dword))))
    }
}

const MAX_OPERANDS: usize = 5;
pub const ADDRESS_SIZE_PREFIX: u8 = 0x67;

fn prefix(word: &[u8]) -> Option<u8> {
    Some(match &*word.to_ascii_lowercase() {
        b"lock" => 0xf0,
        b"repne" | b"repnz" | b"xacquire" | b"bnd" => 0xf2,
        b"rep" | b"repe" | b"repz" | b"xrelease" => 0xf3,
        b"data16" => 0x66,
        b"addr32" => ADDRESS_SIZE_PREFIX,
        b"rex64" => 0x48,
        b"notrack" => Segment::Ds as u8,
        _ => return if let Some(Name::Segment(segment)) = Name::of(word) { Some(segment as u8) } else { None },
    })
}

impl Written {
    pub fn read(statement: &mut Statement) -> Result<Written> {
        let prefixes = Vec::from_iter(std::iter::from_fn(|| statement.word_as(prefix)));
        let marks = [("{vex}", Encoding::Vex), ("{vex2}", Encoding::Vex), ("{evex}", Encoding::Evex)];
        let encoding = marks.into_iter().find(|mark| statement.eat(mark.0)).map(|mark| mark.1);
        let mnemonic = String::from_utf8_lossy(statement.word().unwrap_or_default()).to_ascii_lowercase();
        if mnemonic.is_empty() && (!statement.is_at_end() || encoding.is_some()) {
            return Err(statement.expected("an instruction"));
        }
        let mut written = Written {
            prefixes,
            mnemonic,
            operands: Vec::new(),
            is_intel: *statement.dialect() == INTEL,
            is_indirect: false,
            encoding,
            decoration: Decoration::NONE,
            lane_count: 0,
        };
        statement.list(|statement| written.read_operand(statement))?;
        statement.expect_end()?;
        if !written.is_intel {
            written.operands.reverse();
        }
        Ok(written)
    }

    fn read_operand(&mut self, statement: &mut Statement) -> Result<()> {
        if self.operands.len() == MAX_OPERANDS {
            refuse!("no instruction has so many operands");
        }
        if statement.peek() != Some(b'{') {
            self.is_indirect |= !self.is_intel && statement.eat("*");
            self.operands.push(if self.is_intel { intel::operand(statement) } else { att::operand(statement) }?);
        }
        while statement.peek() == Some(b'{') {
            self.read_decoration(statement)?;
        }
        Ok(())
    }

    fn read_decoration(&mut self, cursor: &mut Cursor) -> Result<()> {
        let roundings =
            Modifier::ALL.iter().copied().find(|modifier| modifier.rounding().is_some_and(|it| cursor.eat(it)));
        if let Some(modifier) = roundings {
            self.decoration.modifier = modifier;
        } else if let Some(count) = [2, 4, 8, 16, 32].into_iter().find(|count| cursor.eat(&format!("{{1to{count}}}"))) {
            (self.decoration.modifier, self.lane_count) = (Modifier::Broadcast, count);
        } else if cursor.eat("{z}") {
            self.decoration.zeroes = true;
        } else {
            cursor.eat("{");
            match register(cursor, self.is_intel) {
                Some(Name::Mask(mask)) if mask.0 & 7 != 0 => self.decoration.mask = mask.0 & 7,
                _ => refuse!("expected a mask from k1 to k7, a broadcast or a rounding mode in the braces"),
            }
            cursor.expect("}")?;
        }
        Ok(())
    }

    pub fn address(&self) -> Option<&Address> {
        self.operands
            .iter()
            .find_map(|operand| if let Operand::Memory(address) = operand { Some(address) } else { None })
    }
}

/// Reads a register's name, if one comes next.
pub fn register(cursor: &mut Cursor, may_lack_sigil: bool) -> Option<Name> {
    let mut after = *cursor;
    let mut name = (after.eat("%") || may_lack_sigil).then(|| after.word_as(Name::of))??;
    if name == Name::Stack(0) {
        name = Name::Stack((0..8).find(|depth| after.eat(&format!("({depth})"))).unwrap_or(0));
    }
    *cursor = after;
    Some(name)
}

/// Reads a segment register and its colon, if they come next.
pub fn segment(cursor: &mut Cursor, may_lack_sigil: bool) -> Option<Segment> {
    let mut after = *cursor;
    let Name::Segment(segment) = register(&mut after, may_lack_sigil).filter(|_| after.eat(":"))? else { return None };
    *cursor = after;
    Some(segment)
}

pub fn scale_log2(scale: i64) -> Result<u8> {
    match scale {
        1 | 2 | 4 | 8 => Ok(scale.ilog2() as u8),
        _ => refuse!("an index can only be scaled by 1, 2, 4 or 8"),
    }
}
