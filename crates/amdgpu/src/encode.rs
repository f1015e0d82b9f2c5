//! Turns an allocated instruction into its bits.

use lowr_mc::{ObjectStream, Symbol};

use crate::instructions::fields::TO_HIGH;
use crate::instructions::{Format, Kind, Space};
use crate::machine::{Encoding, Instruction, Operand};
use crate::object;
use crate::registers::{Bank, Registers, VCC};

const LITERAL: u64 = 255;
const DPP: u64 = 250;
const NO_BASE: u64 = 0x7f;

/// `symbol` is the instruction's referent.
pub fn encode(instruction: &Instruction, symbol: Option<Symbol>, stream: &mut ObjectStream) {
    let (bits, is_long) = bits(instruction);
    let addend = instruction.addend.into();
    if let (Some(symbol), Format::Sopp) = (symbol, instruction.op.format()) {
        stream.fixup(object::BRANCH, symbol, addend);
    }
    stream.code().extend_from_slice(&bits.to_le_bytes()[..if is_long { 8 } else { 4 }]);
    match (literals(instruction).next(), symbol) {
        (Some((Operand::Symbol(reach), _)), Some(symbol)) => {
            stream.fixup(object::relocation(reach), symbol, addend);
            stream.code().extend([0; 4]);
        }
        (Some((Operand::Number(number), kind)), _) => {
            stream.code().extend(((if kind == Kind::F64 { number >> 32 } else { number }) as u32).to_le_bytes())
        }
        _ => {}
    }
}

pub fn kinded(instruction: &Instruction) -> impl Iterator<Item = (Operand, Kind)> {
    instruction.operands.iter().copied().zip(instruction.op.row().operands().iter().copied())
}

/// The operands that need a dword of their own.
pub fn literals(instruction: &Instruction) -> impl Iterator<Item = (Operand, Kind)> {
    kinded(instruction).filter(|&(operand, kind)| match operand {
        Operand::Number(number) => !kind.is_number() && kind.inline_code(number).is_none(),
        _ => !kind.is_number() && matches!(operand, Operand::Symbol(_)),
    })
}

/// Whether a vector instruction takes 32 bits, or 64 only because it reads other lanes.
pub fn is_short(instruction: &Instruction) -> bool {
    let (row, is_dpp) = (instruction.op.row(), instruction.encoding == Encoding::Dpp);
    row.format.has_short_form()
        && instruction.encoding != Encoding::Long
        && (is_dpp || instruction.changes == 0 && instruction.negate | instruction.absolute == 0)
        && (row.format == Format::Vop1 || instruction.sources()[1].is_in(Bank::Vector))
        && kinded(instruction).all(|(operand, kind)| kind != Kind::Mask || operand == VCC.into())
}

/// Also returns whether there are 64 of them.
fn bits(instruction: &Instruction) -> (u64, bool) {
    let row = instruction.op.row();
    let (mut results, mut sources) = ([0; 2], [0; 4]);
    for (index, (operand, kind)) in kinded(instruction).enumerate() {
        let code = match operand {
            Operand::Physical(Registers { bank: Bank::Scalar, first, .. }) => first.into(),
            Operand::Physical(registers) => 256 + u64::from(registers.first),
            Operand::Number(number) if kind.is_number() => number & 0xffff,
            Operand::Number(number) => kind.inline_code(number).map_or(LITERAL, u64::from),
            Operand::Symbol(_) if !kind.is_number() => LITERAL,
            _ => 0,
        };
        *index.checked_sub(row.results().len()).map_or(&mut results[index.min(1)], |it| &mut sources[it]) = code;
    }
    let (opcode, result, [first, second, third, data]) = (u64::from(row.opcode), results[0] & 255, sources);
    let (negate, absolute) = (u64::from(instruction.negate), u64::from(instruction.absolute));
    let accumulates = |operand: &Operand| u64::from(operand.is_in(Bank::Accumulator));
    let has_accumulators = || instruction.operands.iter().map(accumulates).max().unwrap_or(0);
    let three_sources = (first | second << 9 | third << 18 | negate << 29) << 32 | absolute << 8 | result;
    let (bits, is_long) = match row.format {
        Format::Sop1 => (0xbe80_0000 | result << 16 | opcode << 8 | first, false),
        Format::Sop2 => (0x8000_0000 | opcode << 23 | result << 16 | second << 8 | first, false),
        Format::Sopc => (0xbf00_0000 | opcode << 16 | second << 8 | first, false),
        Format::Sopk => {
            let [register, number] = match row.sources() {
                [_] => [result, first],
                [Kind::Hardware, _] => [second, first],
                _ => [first, second],
            };
            (0xb000_0000 | opcode << 23 | register << 16 | number, false)
        }
        Format::Sopp => (0xbf80_0000 | opcode << 16 | first, false),
        Format::Smem => {
            let offset = match instruction.sources().get(1) {
                Some(Operand::Off) => 1 << 17,
                Some(_) => 1 << 17 | 1 << 14 | second << 57,
                None => 0,
            };
            (0xc000_0000 | opcode << 18 | result << 6 | first >> 1 | offset, true)
        }
        Format::Vop1 | Format::Vop2 | Format::Vopc if is_short(instruction) => {
            let rest = match row.format {
                Format::Vop1 => 0x7e00_0000 | result << 17 | opcode << 9,
                Format::Vop2 => opcode << 25 | result << 17 | (second & 255) << 9,
                _ => 0x7c00_0000 | opcode << 17 | (second & 255) << 9,
            };
            let signs = (negate & 1) | (absolute & 1) << 1 | (negate & 2) << 1 | (absolute & 2) << 2;
            let lanes = DPP | (first & 255) << 32 | signs << 52 | 0xff << 56;
            if instruction.encoding == Encoding::Dpp { (rest | lanes, true) } else { (rest | first, false) }
        }
        Format::Vop1 => (0xd140_0000 + (opcode << 16) + three_sources, true),
        Format::Vop2 => (0xd100_0000 | opcode << 16 | results[1] << 8 | three_sources, true),
        Format::Vopc | Format::Vop3 => (0xd000_0000 | opcode << 16 | results[1] << 8 | three_sources, true),
        Format::Vop3p => (0xd380_0000 | opcode << 16 | TO_HIGH.spread(TO_HIGH.usual.into()) | three_sources, true),
        Format::Mixed => (0xd380_0000 | opcode << 16 | three_sources, true),
        Format::Matrix => {
            let [sum, left, right] = [0, 1, 2].map(|index| accumulates(&instruction.operands[index]));
            (0xd380_0000 | opcode << 16 | sum << 15 | left << 59 | right << 60 | three_sources, true)
        }
        Format::Ds | Format::Ds2 => {
            let registers = first & 255 | (second & 255) << 8 | (third & 255) << 16 | result << 24;
            (0xd800_0000 | has_accumulators() << 25 | opcode << 17 | registers << 32, true)
        }
        Format::Memory if instruction.space == Space::Buffer => {
            let registers = first & 255 | (data & 255 | result) << 8 | second >> 2 << 16 | third << 24;
            (0xe000_0000 | opcode << 18 | (registers | has_accumulators() << 23) << 32, true)
        }
        Format::Memory => {
            let (space, is_on) = (instruction.space, |index: usize| instruction.sources()[index] != Operand::Off);
            let base = if is_on(1) || space == Space::Flat { second } else { NO_BASE };
            let registers = first & 255 | (data & 255) << 8 | base << 16 | has_accumulators() << 23 | result << 24;
            let has_address = u64::from(space == Space::Scratch && is_on(0));
            (0xdc00_0000 | opcode << 18 | (space as u64) << 14 | has_address << 13 | registers << 32, true)
        }
        Format::Cache => (0xe000_0000 | opcode << 18, true),
        Format::Pseudo => unreachable!("`{}` is expanded before it is encoded", row.name()),
    };
    (bits ^ instruction.changes, is_long)
}
