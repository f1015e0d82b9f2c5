//! Encodes an instruction, and asks for the relocations of its fields.

use lowr_mc::assembler::{Statement, Value};
use lowr_mc::{Directives, Result, refuse};

use super::matching::{self, Fit};
use super::names::Name;
use super::relocations::{self, Usage};
use super::written::{ADDRESS_SIZE_PREFIX, Address, Operand, Written};
use crate::encode;
use crate::instructions::{Bank, Concrete, ImmediateSize, Op, Place, Width};
use crate::object::ALWAYS;
use crate::registers::{RAX, RIP};

/// A part of an instruction that may depend on a symbol.
struct Field {
    at: usize,
    size: usize,
    value: Value,
    usage: Usage,
}

pub fn write(written: &Written, statement: &mut Statement) -> Result<()> {
    let mut bytes = written.prefixes.clone();
    bytes.extend(written.address().filter(|address| address.is_narrow()).map(|_| ADDRESS_SIZE_PREFIX));
    let fields = match (&*written.mnemonic, &written.operands[..]) {
        ("enter" | "enterq", &[Operand::Immediate(first), Operand::Immediate(second)]) => {
            let (size, level) = if written.is_intel { (first, second) } else { (second, first) };
            enter(size.number()?, level.number()?, &mut bytes)?
        }
        (name, &[Operand::Register(Name::Sized(RAX, width)), Operand::Memory(from)]) if is_far(name, &from) => {
            far_move(0xa1, width, from, &mut bytes)
        }
        (name, &[Operand::Memory(to), Operand::Register(Name::Sized(RAX, width))]) if is_far(name, &to) => {
            far_move(0xa3, width, to, &mut bytes)
        }
        _ => {
            let (fit, encoded) = shortest(matching::fits(written)?, statement)?;
            if matches!(
                fit.instruction.op.row().immediate,
                Some(ImmediateSize::Distance | ImmediateSize::ShortDistance)
            ) && near_branch(&fit, &encoded, &mut bytes, statement)?
            {
                return Ok(());
            }
            bytes.extend(encoded);
            fields(&fit, written, bytes.len())
        }
    };
    put(&bytes, fields, statement)
}

/// Of two that are as short, other assemblers take the one whose destination is the general `rm` operand.
fn shortest(fits: Vec<Fit>, statement: &mut Statement) -> Result<(Fit, Vec<u8>)> {
    let encoded = fits.into_iter().filter(|fit| !encode::hides_high_byte(&fit.instruction)).map(|fit| {
        let start = statement.stream.code().len();
        encode::encode(&fit.instruction, statement.stream);
        (fit, statement.stream.code().split_off(start))
    });
    let is_usual = |Concrete { op, least_encoding, .. }: Concrete| {
        let first = op.row().operands(least_encoding).next();
        op.row().reg.is_some_and(|reg| reg.bank == Bank::General) && first.is_some_and(|first| first.place == Place::Rm)
    };
    match encoded.min_by_key(|(fit, bytes)| (bytes.len(), !is_usual(fit.instruction))) {
        Some(best) => Ok(best),
        None => refuse!("ah, bh, ch and dh cannot stand in an instruction that needs a REX prefix"),
    }
}

/// Returns whether it wrote the branch, which it does unless that needs a relocation.
fn near_branch(fit: &Fit, encoded: &[u8], prefixes: &mut Vec<u8>, statement: &mut Statement) -> Result<bool> {
    let (op, target) = (fit.instruction.op, fit.immediate);
    if target.symbol.is_none() {
        refuse!("a jump or a call needs a symbol as its target");
    }
    let kind = match op {
        Op::Jmp => ALWAYS,
        Op::Jcc => fit.instruction.condition as u64,
        _ if op.row().immediate == Some(ImmediateSize::Distance) => return Ok(false),
        _ => {
            prefixes.extend(&encoded[..encoded.len() - 1]);
            let distance = statement
                .distance_to(target)
                .and_then(|it| i8::try_from(it.saturating_sub(prefixes.len() as i64 + 1)).ok());
            let Some(distance) = distance else { refuse!("the target is out of the reach of a short jump") };
            statement.stream.code().extend(prefixes.iter().chain(&[distance as u8]));
            return Ok(true);
        }
    };
    // `jmp . + 2` counts on being short.
    let distance =
        (target.addend != 0).then(|| statement.distance_to(target)).flatten().filter(|it| i32::try_from(*it).is_ok());
    let (architecture, skipped) = (statement.stream.architecture(), prefixes.len() as i64);
    statement.stream.code().append(prefixes);
    Ok(match distance.map(|distance| distance - skipped) {
        Some(distance) => (architecture.write_branch)(
            kind,
            (architecture.branch_size)(kind, distance),
            distance,
            statement.stream.code(),
        ),
        None => statement.branch(kind, target),
    })
}

/// The displacement and the immediate, which end an instruction of this length in that order.
fn fields(Fit { instruction, immediate }: &Fit, written: &Written, length: usize) -> Vec<Field> {
    let (size, row) = (encode::immediate_size(instruction) as usize, instruction.op.row());
    let usage = match row.immediate {
        Some(ImmediateSize::Distance) => Usage::Branch,
        _ if instruction.width == Width::Qword && size == 4 => Usage::Signed,
        _ => Usage::Plain,
    };
    let displacement = written.address().filter(|_| instruction.has_memory()).map(|address| {
        let usage = match instruction.memory.base {
            RIP if encode::may_skip_got(instruction.op) => {
                Usage::Relaxable { has_rex: encode::has_extensions(instruction) }
            }
            RIP => Usage::Relative,
            _ if address.is_narrow() => Usage::Plain,
            _ => Usage::Signed,
        };
        Field { at: length.wrapping_sub(size + 4), size: 4, value: address.displacement, usage }
    });
    displacement.into_iter().chain([Field { at: length - size, size, value: *immediate, usage }]).collect()
}

fn put(bytes: &[u8], fields: Vec<Field>, statement: &mut Statement) -> Result<()> {
    let mut written = 0;
    for Field { at, size, value, usage } in fields.into_iter().filter(|field| field.value.as_number().is_none()) {
        let Some(symbol) = value.symbol else { refuse!("no relocation can hold a negated address") };
        statement.stream.bytes(&bytes[written..at]);
        written = at + size;
        let is_table = statement.is_named(symbol, "_GLOBAL_OFFSET_TABLE_");
        let mut addend = value.addend.wrapping_sub(if usage.is_relative() { (bytes.len() - at) as i64 } else { 0 });
        // The table's address is always relative: to the label that is subtracted, or else to the instruction.
        if is_table && !usage.is_relative() {
            let origin = value.minus.map_or(Some(-(at as i64)), |minus| statement.distance_to(minus.into()));
            let Some(origin) = origin else { refuse!("the label that is subtracted must be in this section") };
            addend = addend.wrapping_sub(origin);
        }
        let relocation = relocations::in_code(value.modifier, is_table, size as u8, usage);
        match (relocation, value.minus.filter(|_| !is_table)) {
            (Some(relocation), None) => statement.stream.address_as(relocation, size as u8, symbol, addend),
            (_, minus @ Some(_)) if value.modifier.is_none() && !usage.is_relative() => {
                statement.stream.address(size as u8, symbol, minus, addend)
            }
            _ => refuse!("no relocation can put this value in this field"),
        }
    }
    statement.stream.bytes(&bytes[written..]);
    Ok(())
}

fn enter(size: i64, level: i64, bytes: &mut Vec<u8>) -> Result<Vec<Field>> {
    let (Ok(size), Ok(level)) = (u16::try_from(size), u8::try_from(level)) else {
        refuse!("the operands do not suit 'enter'")
    };
    bytes.extend([&[0xc8], &size.to_le_bytes()[..], &[level]].concat());
    Ok(Vec::new())
}

/// Whether a move to or from the accumulator has an address of 64 bits.
fn is_far(mnemonic: &str, address: &Address) -> bool {
    let is_large = address.displacement.as_number().is_some_and(|number| i32::try_from(number).is_err());
    let stem = mnemonic.strip_suffix(['b', 'w', 'l', 'q']).unwrap_or(mnemonic);
    address.base.is_none() && address.index.is_none() && (stem == "movabs" || (stem == "mov" && is_large))
}

fn far_move(opcode: u8, width: Width, address: Address, bytes: &mut Vec<u8>) -> Vec<Field> {
    bytes.extend(address.segment.map(|segment| segment as u8));
    bytes.extend([(Width::Word, 0x66), (Width::Qword, 0x48)].iter().filter(|it| it.0 == width).map(|it| it.1));
    bytes.push(opcode - u8::from(width == Width::Byte));
    bytes.extend(address.displacement.addend.to_le_bytes());
    vec![Field { at: bytes.len() - 8, size: 8, value: address.displacement, usage: Usage::Plain }]
}
