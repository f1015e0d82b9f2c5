//! Prints an instruction as assembly.

use std::fmt::{self, Display, Write};

use smallvec::SmallVec;

use crate::encode;
use crate::instructions::fields::{Counters, Field, SCALAR_OFFSET, Style, lane_pattern};
use crate::instructions::{FIRST_FLOAT, FLOAT_NAMES, Format, Kind, Space, Traits};
use crate::machine::{Encoding, Function, Instruction, Operand, Reach};
use crate::registers::{NAMED, Registers};

impl Display for Registers {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match NAMED.iter().find(|named| named.1 == *self) {
            Some((name, _)) => out.write_str(name),
            None if self.count == 1 => write!(out, "{}{}", self.bank.name(), self.first),
            None => write!(out, "{}[{}:{}]", self.bank.name(), self.first, self.numbers().end - 1),
        }
    }
}

/// An instruction, with the name of its referent.
pub struct Line<'l>(pub &'l Instruction, pub &'l str);

impl Instruction {
    /// The positions of the operands that assembly lists, in its order.
    pub fn listed_operands(&self) -> SmallVec<[usize; 5]> {
        let (row, results) = (self.op.row(), usize::from(self.result_count));
        let result = (0..results).filter(|&index| self.operands.get(index) != Some(&Operand::Off));
        let ([address, base, offset], data) = ([0, 1, 2].map(|it| results + it), results + 3..row.operands().len());
        match (row.format, self.space) {
            (Format::Pseudo, _) => (0..self.operands.len()).collect(),
            (Format::Memory, Space::Buffer) => data.chain(0..results).take(1).chain([address, base, offset]).collect(),
            (Format::Memory, Space::Flat) => result.chain([address]).chain(data).collect(),
            (Format::Memory, _) => result.chain([address]).chain(data).chain([base]).collect(),
            _ => (0..row.operands().len()).collect(),
        }
    }

    /// Which bit of a field each item in its brackets is.
    pub fn listed_bits(&self, field: Field) -> impl Iterator<Item = usize> + use<> {
        (0..self.op.row().sources().len()).chain((field.style == Style::SourcesAndResult).then_some(3))
    }
}

impl Display for Line<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (instruction, row) = (self.0, self.0.op.row());
        let prefix = if row.format == Format::Memory { instruction.space.name() } else { "" };
        let suffix = match instruction.encoding {
            _ if !row.format.has_short_form() || instruction.op.has(Traits::SHORT) => "",
            Encoding::Dpp => "_dpp",
            _ if encode::is_short(instruction) => "_e32",
            _ => "_e64",
        };
        write!(out, "{prefix}{}{suffix}", row.name())?;
        for (count, index) in instruction.listed_operands().into_iter().enumerate() {
            out.write_str(if count == 0 { " " } else { ", " })?;
            self.operand(index, out)?;
        }
        instruction.fields().iter().try_for_each(|&field| self.field(field, out))
    }
}

impl Line<'_> {
    fn operand(&self, index: usize, out: &mut fmt::Formatter) -> fmt::Result {
        let Line(instruction, referent) = *self;
        let kind = instruction.op.row().operands().get(index).copied().unwrap_or(Kind::B32);
        let has = |bits: u8| {
            index.checked_sub(instruction.result_count.into()).is_some_and(|it| it < 8 && bits >> it & 1 != 0)
        };
        let (is_negated, bars) = (has(instruction.negate), if has(instruction.absolute) { "|" } else { "" });
        let is_number = matches!(instruction.operands[index], Operand::Number(_));
        write!(
            out,
            "{}{bars}",
            if !is_negated {
                ""
            } else if is_number {
                "neg("
            } else {
                "-"
            }
        )?;
        match instruction.operands[index] {
            Operand::Off if instruction.op.format() == Format::Smem => {
                write!(out, "{}", instruction.get(SCALAR_OFFSET))
            }
            Operand::Off => out.write_str("off"),
            Operand::Physical(registers) => write!(out, "{registers}"),
            Operand::Virtual(units) if units.count == 1 => write!(out, "%{}", units.first),
            Operand::Virtual(units) => write!(out, "%[{}:{}]", units.first, units.ids().end - 1),
            Operand::Number(bits) => number(bits, kind, out),
            Operand::Symbol(reach) => {
                write!(out, "{referent}{}{}", if reach == Reach::Whole { "" } else { "@" }, reach.name())?;
                if instruction.addend == 0 { Ok(()) } else { write!(out, "{:+}", instruction.addend) }
            }
        }?;
        write!(out, "{bars}{}", if is_negated && is_number { ")" } else { "" })
    }

    fn field(&self, field: Field, out: &mut fmt::Formatter) -> fmt::Result {
        let (instruction, value) = (self.0, self.0.get(field));
        let is_stated = instruction.encoding == Encoding::Dpp && field.width > 1
            || field == SCALAR_OFFSET && instruction.sources().get(1).is_some_and(|&it| it != Operand::Off);
        match field.style {
            _ if !is_stated && (value == field.usual.into() || field == SCALAR_OFFSET) => Ok(()),
            Style::Flag => write!(out, " {}", field.name),
            Style::Unsigned | Style::Signed => write!(out, " {}:{value}", field.name),
            Style::Sources | Style::SourcesAndResult => {
                list(field.name, instruction.listed_bits(field).map(|bit| value >> bit & 1), out)
            }
            Style::Lanes => match lane_pattern(value).ok_or(fmt::Error)? {
                (name @ "quad_perm", _) => list(name, (0..4).map(|lane| value >> (2 * lane) & 3), out),
                (name, _) if name.ends_with("mirror") => write!(out, " {name}"),
                (name, argument) => write!(out, " {name}:{argument}"),
            },
        }
    }
}

fn list(name: &str, items: impl Iterator<Item = i64>, out: &mut fmt::Formatter) -> fmt::Result {
    write!(out, " {name}:")?;
    items.enumerate().try_for_each(|(index, item)| write!(out, "{}{item}", if index == 0 { '[' } else { ',' }))?;
    out.write_char(']')
}

fn number(bits: u64, kind: Kind, out: &mut fmt::Formatter) -> fmt::Result {
    match (kind, kind.inline_code(bits)) {
        (Kind::Counters, _) => {
            let counters = Counters::of(bits);
            let stated = (0..3).filter(|&it| counters.0[it] < Counters::ANY.0[it] || counters == Counters::ANY);
            stated.enumerate().try_for_each(|(count, it)| {
                write!(out, "{}{}({})", if count == 0 { "" } else { " " }, Counters::NAMES[it], counters.0[it])
            })
        }
        (Kind::Hardware, _) => write!(out, "hwreg({}, {}, {})", bits & 63, bits >> 6 & 31, (bits >> 11 & 31) + 1),
        (Kind::Immediate | Kind::Target, _) => write!(out, "{bits}"),
        // Its name is not exact as a double.
        (Kind::B64 | Kind::F64, Some(248)) => write!(out, "{bits:#x}"),
        (_, Some(code @ FIRST_FLOAT..)) => out.write_str(FLOAT_NAMES[usize::from(code - FIRST_FLOAT)]),
        (_, Some(code @ ..=192)) => write!(out, "{}", code - 128),
        (_, Some(code)) => write!(out, "-{}", code - 192),
        (Kind::F64, None) => write!(out, "{:#x}", bits >> 32),
        _ => write!(out, "{bits:#x}"),
    }
}

/// For `-print-after`.
pub fn dump(function: &Function, out: &mut Vec<u8>) {
    let mut text = String::new();
    for (index, block) in function.blocks.iter().enumerate() {
        _ = writeln!(text, "b{index}:");
        block.instructions.iter().for_each(|it| _ = writeln!(text, "  {}", Line(it, "symbol")));
        _ = writeln!(text, "  ; the wave goes to {:?}, and its lanes to {:?}", block.exit.targets(), block.lanes_to);
    }
    out.extend(text.bytes());
}
