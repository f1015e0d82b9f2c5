//! Turns an allocated instruction into its bits.

use lowr_mc::{ObjectStream, Symbol};

use crate::instructions::fields::{HAS_INDICES, HAS_OFFSETS, TO_HIGH};
use crate::instructions::{Format, Kind, Op, Space, Traits};
use crate::machine::{Encoding, Instruction, Operand};
use crate::object;
use crate::registers::{Bank, Registers, SCALAR_COUNT, VCC, VECTOR_COUNT};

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

fn kinded(instruction: &Instruction) -> impl Iterator<Item = (Operand, Kind)> {
    instruction.operands.iter().copied().zip(instruction.op.row().operands().iter().copied())
}

/// The operands that need a dword of their own.
fn literals(instruction: &Instruction) -> impl Iterator<Item = (Operand, Kind)> {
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

/// Whether the hardware has an instruction with these operands.
pub fn is_valid(instruction: &Instruction) -> bool {
    let (row, is_short) = (instruction.op.row(), is_short(instruction));
    let (mut literals, is_dpp) = (literals(instruction), instruction.encoding == Encoding::Dpp);
    let literal = literals.next();
    let takes_literal = matches!(row.format, Format::Sop1 | Format::Sop2 | Format::Sopc) || is_short;
    // One path brings scalars and literals to the vector unit.
    let mut on_bus = Vec::from_iter(instruction.sources().iter().copied().filter(|it| it.is_in(Bank::Scalar)));
    on_bus.extend(literal.map(|it| it.0));
    on_bus.retain(|&it| instruction.op != Op::v_writelane_b32 || it != crate::registers::M0.into());
    let signed = (0..).zip(row.sources()).map(|(index, kind)| u8::from(kind.sign_bit().is_some()) << index).sum::<u8>();
    instruction.operands.len() >= row.operands().len()
        && kinded(instruction).enumerate().all(|(index, (operand, kind))| suits(instruction, index, operand, kind))
        && literal.is_none_or(|first| takes_literal && literals.all(|other| other.0 == first.0))
        && (!row.format.is_vector_arithmetic() || on_bus.iter().all(|&it| it == on_bus[0]))
        && (is_short || !is_dpp && !instruction.op.has(Traits::SHORT))
        && (!is_dpp || instruction.sources().first().is_some_and(|it| it.is_in(Bank::Vector)))
        && (instruction.negate | instruction.absolute) & !signed == 0
}

fn suits(instruction: &Instruction, index: usize, operand: Operand, kind: Kind) -> bool {
    let (format, is_result) = (instruction.op.format(), index < instruction.result_count.into());
    let has_base = || instruction.sources()[1] != Operand::Off;
    let count = match (kind, instruction.space) {
        (Kind::Address, Space::Buffer) => (instruction.get(HAS_INDICES) + instruction.get(HAS_OFFSETS)) as usize,
        (Kind::Address, Space::Scratch) | (Kind::Base, Space::Scratch) => usize::from(operand != Operand::Off),
        (Kind::Address, _) => 2 - usize::from(has_base()),
        (Kind::Base, Space::Buffer) => 4,
        (Kind::Base, Space::Global) if has_base() => 2,
        (Kind::Base, _) => 0,
        (Kind::Offset, space) => usize::from(space == Space::Buffer || format == Format::Smem && has_base()),
        _ if is_result && format == Format::Memory && instruction.op.has(Traits::EFFECTS) => {
            kind.dwords() * instruction.get(instruction.policy_fields()[0]) as usize
        }
        _ => kind.dwords(),
    };
    let is_computed = !is_result && !format.is_access() && (format != Format::Matrix || index == 3);
    let Registers { bank, first, count: found } = match operand {
        Operand::Physical(registers) => registers,
        Operand::Off => return count == 0,
        _ if kind.is_number() || kind == Kind::Offset => return count > 0,
        Operand::Number(number) if kind.dwords() == 2 && kind.inline_code(number).is_none() => {
            return is_computed && if kind == Kind::F64 { number as u32 == 0 } else { number >> 31 == 0 };
        }
        _ => {
            return is_computed && !matches!(kind, Kind::Mask | Kind::Vector | Kind::Accumulator)
                || format.is_scalar() && is_computed;
        }
    };
    let is_bank_right = match kind {
        Kind::Mask | Kind::Scalar | Kind::Base | Kind::Offset => bank == Bank::Scalar,
        Kind::Vector | Kind::Address => bank == Bank::Vector,
        Kind::Accumulator => bank == Bank::Accumulator,
        _ if format.is_scalar() => bank == Bank::Scalar && !kind.is_number(),
        _ if format.is_access() || format == Format::Matrix => bank != Bank::Scalar,
        _ => bank == Bank::Vector || bank == Bank::Scalar && !is_result,
    };
    let is_special = bank == Bank::Scalar && first >= SCALAR_COUNT;
    let is_placed =
        is_special || first % u32::from(bank.alignment(found)) == 0 && first + u32::from(found) <= VECTOR_COUNT;
    is_bank_right && is_placed && usize::from(found) == count && (!is_result || !is_special || first < 128)
}
