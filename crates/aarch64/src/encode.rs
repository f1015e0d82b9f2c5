//! Turns a word into its 32 bits, and its symbol into a relocation.

use lowr_mc::ObjectStream;
use object::elf;

use crate::instructions::{Condition, Field, Index, Kind, Modifier, Op, Reach, Size, Traits, Word, immediates};

/// `None`, having added nothing, if some operand does not fit.
#[inline]
pub fn encode(word: &Word, stream: &mut ObjectStream) -> Option<()> {
    let bits = match word.symbol {
        None => bits(word)?,
        Some(symbol) => {
            let (relocation, bits) = with_symbol(word)?;
            stream.fixup(relocation, symbol, word.number);
            bits
        }
    };
    stream.code().extend_from_slice(&bits.to_le_bytes());
    Some(())
}

pub fn fits(word: &Word) -> bool {
    if word.symbol.is_some() { with_symbol(word).is_some() } else { bits(word).is_some() }
}

/// Of a word that has no symbol.
#[inline(never)]
pub fn bits(word: &Word) -> Option<u32> {
    let (row, size) = (word.op.row(), word.size);
    let mut bits = row.bits ^ row.sizing.bits(size);
    if row.sizes.has_vectors() {
        bits |= if size.is_vector() { u32::from(size.is_long()) << 30 } else { 0x5000_0000 };
    } else if row.traits.intersects(Traits::ORDERED | Traits::ORDERED_SWAP) {
        let (acquire, release) = if row.traits.contains(Traits::ORDERED) { (23, 22) } else { (22, 15) };
        bits |= u32::from(word.modifier.acquires()) << acquire | u32::from(word.modifier.releases()) << release;
    } else if row.traits.contains(Traits::CONDITIONAL) {
        bits |= word.condition as u32;
    }
    for kind in row.operands() {
        bits ^= match *kind {
            Kind::General(field, _) | Kind::Stack(field, _) | Kind::Simd(field, _) => register(word, field),
            Kind::Address => address(word)?,
            _ => operand(word, kind)?,
        };
    }
    row.sizes.contains(size).then_some(bits)
}

#[inline]
fn register(word: &Word, field: Field) -> u32 {
    u32::from(word.register(field)) << field.position()
}

#[inline]
fn below(number: i64, limit: u32) -> Option<u32> {
    (0..limit.into()).contains(&number).then_some(number as u32)
}

/// A signed field of `bits` bits that counts in units of `1 << scale`.
#[inline]
pub fn signed(number: i64, scale: u8, bits: u8) -> Option<u32> {
    let units = number >> scale;
    (units << scale == number && matches!(units >> (bits - 1), 0 | -1)).then_some(units as u32 & ((1 << bits) - 1))
}

/// The field of a branch or of a literal load.
pub fn target(distance: i64, bits: u8) -> Option<u32> {
    signed(distance, 2, bits).map(|field| if bits == 26 { field } else { field << 5 })
}

/// The two fields of `adr` and `adrp`.
pub fn near(distance: i64, scale: u8) -> Option<u32> {
    signed(distance, scale, 21).map(|field| (field & 3) << 29 | field >> 2 << 5)
}

/// Inlined, all that its cases have in common would be worked out for every word.
#[inline(never)]
fn operand(word: &Word, kind: &Kind) -> Option<u32> {
    let &Word { size, number, modifier, condition, .. } = word;
    let (second, width, base) = (u32::from(word.second), size.bits(), register(word, Field::N));
    let bit_field = |rotation: u32, top: u32| (rotation & (width - 1)) << 16 | top << 10;
    let is_field = |lowest: &u32| second > 0 && lowest + second <= width;
    Some(match *kind {
        Kind::General(field, _) | Kind::Stack(field, _) | Kind::Simd(field, _) | Kind::List(field, ..) => {
            register(word, field)
        }
        Kind::Twice(_) => base | base << 11,
        Kind::Couple(field) => word.register(field).is_multiple_of(2).then(|| register(word, field))?,
        Kind::Lane(field, shape, index) => register(word, field) ^ lane(word, shape.at(size), index)?,
        Kind::LaneList(_) => register(word, Field::D) | listed_lane(size, second)?,
        Kind::Shift { may_rotate } => {
            below(modifier as i64, 3 + u32::from(may_rotate))? << 22 | below(second.into(), width)? << 10
        }
        Kind::Extended => register(word, Field::M) | modifier.extension_code()? << 13 | below(second.into(), 5)? << 10,
        Kind::Term => {
            let magnitude = immediates::is_term(number).then_some(number.unsigned_abs() as u32)?;
            u32::from(number < 0) << 30 | if magnitude < 1 << 12 { magnitude << 10 } else { 1 << 22 | magnitude >> 2 }
        }
        Kind::Mask { is_inverted } => immediates::mask(within(number, size)? ^ -i64::from(is_inverted), size)? << 10,
        Kind::Half => (second % 16 == 0 && second < width).then_some(second << 17)? | below(number, 1 << 16)? << 5,
        Kind::Constant => constant(word)?,
        Kind::Unsigned(which, at, bits) => below(word.pick(which), 1 << bits)? << at,
        Kind::Position(which, at) => below(word.pick(which), width)? << at,
        Kind::ShiftLeft => below(number, width).map(|count| bit_field(width - count, width - 1 - count))?,
        Kind::ShiftRight => bit_field(below(number, width)?, width - 1),
        Kind::Extracted => below(number, width).filter(is_field).map(|low| bit_field(low, low + second - 1))?,
        Kind::Inserted => below(number, width).filter(is_field).map(|low| bit_field(width - low, second - 1))?,
        Kind::Tested => below(second.into(), width).map(|bit| bit >> 5 << 31 | (bit & 31) << 19)?,
        Kind::Condition => (condition as u32) << 12,
        Kind::Opposite => below(condition.negated() as i64, Condition::Always as u32)? << 12,
        Kind::Float => below(number, 1 << 8)? << 13,
        Kind::FloatZero => 0,
        Kind::Fraction => (63 - below(number.wrapping_sub(1), 32 << (word.op.row().bits >> 31))?) << 10,
        Kind::LaneShiftLeft => (width + below(number, width)?) << 16,
        Kind::LaneShiftRight => (2 * width - 1 - below(number.wrapping_sub(1), width)?) << 16,
        Kind::Zero => (number == 0).then_some(0)?,
        Kind::LaneWidth => (number == width.into()).then_some(0)?,
        Kind::FourBytes => register(word, Field::M) | lane(word, Size::S, Index::Factor)?,
        Kind::ShiftedByte => (second % 8 == 0 && second < width).then_some(second << 10)? | split_byte(number)?,
        Kind::FilledByte => matches!(second, 8 | 16).then_some((second / 16) << 12)? | split_byte(number)?,
        Kind::ByteMask => split_byte(immediates::byte_mask(number as u64)?.into())?,
        Kind::LaneFloat => split_byte(number)?,
        Kind::Named(names) => {
            let (at, bits) = names.field();
            // A prefetch's first number is its offset.
            below(
                if matches!(word.op, Op::Prfm | Op::Prfum) { word.register(Field::D).into() } else { number },
                1 << bits,
            )? << at
        }
        Kind::Target(bits) => target(number, bits)?,
        Kind::Near => near(number, 0)?,
        Kind::Page => near(number, 12)?,
        Kind::Address => address(word)?,
        Kind::Unscaled => (modifier == Modifier::NONE).then_some(base)? | signed(number, 0, 9)? << 12,
        Kind::PairAddress { may_step } => {
            let mode = match modifier {
                Modifier::NONE => 2 * u32::from(may_step),
                Modifier::After if may_step => 1,
                Modifier::Before if may_step => 3,
                _ => return None,
            };
            base | mode << 23 | signed(number, size.lane_log2(), 7)? << 15
        }
        Kind::Base => base,
        Kind::Stepping(count, shape) => {
            let step = i64::from(count) << shape.at(size).entire().lane_log2();
            match (modifier, word.register(Field::M)) {
                (Modifier::NONE, _) if number == 0 => base,
                (Modifier::After, by) if number == if by == 31 { step } else { 0 } => {
                    base | 1 << 23 | register(word, Field::M)
                }
                _ => return None,
            }
        }
    })
}

/// The number, if a register of this size can hold it with or without a sign.
#[inline]
fn within(number: i64, size: Size) -> Option<i64> {
    (size == Size::X || matches!(number >> 32, 0 | -1)).then_some(number)
}

/// `movz`, `movn`, or an `orr` with zero, whose field D would mean the stack pointer.
#[inline]
fn constant(word: &Word) -> Option<u32> {
    let (number, all) = (within(word.number, word.size)?, immediates::ones(word.size.bits()));
    let half = |op: Op, bits: u64| {
        immediates::only_half(bits).map(|shift| op.row().bits | shift << 17 | ((bits >> shift) as u32) << 5)
    };
    half(Op::Movz, number as u64 & all).or_else(|| half(Op::Movn, !number as u64 & all)).or_else(|| {
        let mask = immediates::mask(number, word.size).filter(|_| word.register(Field::D) != 31)?;
        Some(Op::OrrNumber.row().bits | mask << 10 | 31 << Field::N.position())
    })
}

/// An offset that cannot be scaled makes the instruction its unscaled twin, as in any assembler.
#[inline(never)]
fn address(word: &Word) -> Option<u32> {
    let (number, scale) = (word.number, word.size.lane_log2());
    let unscaled = |mode: u32| signed(number, 0, 9).map(|offset| offset << 12 | mode << 10);
    let mode = match word.modifier {
        Modifier::NONE => match below(number >> scale, 1 << 12) {
            Some(units) if number.trailing_zeros() >= scale.into() => 1 << 24 | units << 10,
            _ => unscaled(0)?,
        },
        Modifier::After if word.op != Op::Prfm => unscaled(1)?,
        Modifier::Before if word.op != Op::Prfm => unscaled(3)?,
        extension => {
            let code = extension.extension_code().filter(|code| code & 2 != 0 && number == 0)?;
            let is_scaled = [0, scale].contains(&word.second).then_some(word.second != 0)?;
            0x0020_0800 | register(word, Field::M) | code << 13 | u32::from(is_scaled) << 12
        }
    };
    Some(register(word, Field::N) | mode)
}

fn lane(word: &Word, size: Size, index: Index) -> Option<u32> {
    let scale = size.lane_log2();
    let number = if index == Index::Source { word.number } else { word.second.into() };
    let byte = below(number, 16 >> scale)? << scale;
    match index {
        Index::Marked => Some(byte << 17),
        Index::Source => Some(byte << 11),
        Index::Factor => (scale > 1 || word.register(Field::M) < 16).then_some(byte >> 3 << 11 | (byte & 6) << 19),
        Index::Upper => (number == 1).then_some(0),
    }
}

/// The two fields of a vector's immediate.
fn split_byte(number: i64) -> Option<u32> {
    below(number, 1 << 8).map(|byte| byte >> 5 << 16 | (byte & 31) << 5)
}

/// The bits Q, S and size, and the two of the opcode that depend on the size.
fn listed_lane(size: Size, number: u32) -> Option<u32> {
    let scale = u32::from(size.lane_log2());
    let place = below(number.into(), 16 >> scale)? << scale | u32::from(scale == 3);
    Some(place >> 3 << 30 | (place & 7) << 10 | scale.min(2) << 14)
}

/// The relocation, and the bits that it is added to.
fn with_symbol(word: &Word) -> Option<(u32, u32)> {
    use elf::*;
    const LOADS: [u32; 5] = [
        R_AARCH64_LDST8_ABS_LO12_NC,
        R_AARCH64_LDST16_ABS_LO12_NC,
        R_AARCH64_LDST32_ABS_LO12_NC,
        R_AARCH64_LDST64_ABS_LO12_NC,
        R_AARCH64_LDST128_ABS_LO12_NC,
    ];
    let mut blank = Word { number: 0, ..*word };
    let mut half = |shift, relocation| {
        blank.second = shift;
        relocation
    };
    let (is_offset, mut more) = (word.modifier == Modifier::NONE, 0);
    let is_entry = is_offset && word.size == Size::X;
    let relocation = match (word.op.row().operands().last()?, word.reach) {
        (Kind::Target(26), Reach::Plain) if word.op == Op::Bl => R_AARCH64_CALL26,
        (Kind::Target(26), Reach::Plain) => R_AARCH64_JUMP26,
        (Kind::Target(14), Reach::Plain) => R_AARCH64_TSTBR14,
        (Kind::Target(_), Reach::Plain) if matches!(word.op, Op::BranchIf | Op::Cbz | Op::Cbnz) => R_AARCH64_CONDBR19,
        (Kind::Target(_), Reach::Plain) => R_AARCH64_LD_PREL_LO19,
        (Kind::Near, Reach::Plain) => R_AARCH64_ADR_PREL_LO21,
        (Kind::Page, Reach::Plain) => R_AARCH64_ADR_PREL_PG_HI21,
        (Kind::Page, Reach::Got) => R_AARCH64_ADR_GOT_PAGE,
        (Kind::Page, Reach::ThreadGot) => R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21,
        (Kind::Page, Reach::Descriptor) => R_AARCH64_TLSDESC_ADR_PAGE21,
        (Kind::Term, Reach::Low) => R_AARCH64_ADD_ABS_LO12_NC,
        (Kind::Term, Reach::ThreadLow) => R_AARCH64_TLSLE_ADD_TPREL_LO12_NC,
        (Kind::Term, Reach::ThreadWhole) => R_AARCH64_TLSLE_ADD_TPREL_LO12,
        (Kind::Term, Reach::DescriptorLow) => R_AARCH64_TLSDESC_ADD_LO12,
        (Kind::Term, Reach::ThreadHigh) => {
            more = 1 << 22;
            R_AARCH64_TLSLE_ADD_TPREL_HI12
        }
        (Kind::Address, Reach::Low) if is_offset => LOADS[usize::from(word.size.lane_log2())],
        (Kind::Address, Reach::GotLow) if is_entry => R_AARCH64_LD64_GOT_LO12_NC,
        (Kind::Address, Reach::ThreadGotLow) if is_entry => R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC,
        (Kind::Address, Reach::DescriptorLow) if is_entry => R_AARCH64_TLSDESC_LD64_LO12,
        (Kind::Half, Reach::Bits0) => half(0, R_AARCH64_MOVW_UABS_G0_NC),
        (Kind::Half, Reach::Bits16) => half(16, R_AARCH64_MOVW_UABS_G1_NC),
        (Kind::Half, Reach::Bits32) => half(32, R_AARCH64_MOVW_UABS_G2_NC),
        (Kind::Half, Reach::Bits48) => half(48, R_AARCH64_MOVW_UABS_G3),
        (Kind::Half, Reach::Top0) => half(0, R_AARCH64_MOVW_UABS_G0),
        (Kind::Half, Reach::Top16) => half(16, R_AARCH64_MOVW_UABS_G1),
        (Kind::Half, Reach::Top32) => half(32, R_AARCH64_MOVW_UABS_G2),
        _ => return None,
    };
    Some((relocation, bits(&blank)? | more))
}
