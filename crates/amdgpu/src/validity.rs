//! Which operands an instruction can have together.

use crate::encode::{is_short, kinded, literals};
use crate::instructions::fields::{HAS_INDICES, HAS_OFFSETS, LANES, lane_pattern};
use crate::instructions::{Format, Kind, Op, Space, Traits};
use crate::machine::{Encoding, Instruction, Operand};
use crate::registers::{Bank, M0, Registers, SCALAR_COUNT, VCC, VECTOR_COUNT};

/// Whether the hardware has an instruction with these operands.
pub fn is_valid(instruction: &Instruction) -> bool {
    let (op, format) = (instruction.op, instruction.op.format());
    let (is_short, mut literals) = (is_short(instruction), literals(instruction));
    let takes_literal = matches!(format, Format::Sop1 | Format::Sop2 | Format::Sopc) || is_short;
    instruction.operands.len() >= op.row().operands().len()
        && kinded(instruction).enumerate().all(|(index, (operand, kind))| suits(instruction, index, operand, kind))
        && literals.next().is_none_or(|first| takes_literal && literals.all(|other| other.0 == first.0))
        && (is_short || !op.has(Traits::SHORT))
        && (!format.is_vector_arithmetic() || fits_bus(instruction))
        && (instruction.encoding != Encoding::Dpp || is_short && can_read_other_lanes(instruction))
        && can_change_signs(instruction)
        && agree_on_bank(instruction)
        && exists_in_space(op, instruction.space)
}

/// One path brings scalars and literals to the vector unit.
fn fits_bus(instruction: &Instruction) -> bool {
    let is_free = |&it: &Operand| instruction.op == Op::v_writelane_b32 && it == M0.into();
    let scalars = instruction.sources().iter().copied().filter(|it| it.is_in(Bank::Scalar) && !is_free(it));
    let implied = matches!(instruction.op, Op::v_div_fmas_f32 | Op::v_div_fmas_f64).then_some(VCC.into());
    let mut all = scalars.chain(literals(instruction).map(|it| it.0)).chain(implied);
    all.next().is_none_or(|first| all.all(|other| other == first))
}

fn can_read_other_lanes(instruction: &Instruction) -> bool {
    let (row, pattern) = (instruction.op.row(), lane_pattern(instruction.get(LANES)));
    let is_wide = row.operands().iter().any(|&kind| kind != Kind::Mask && kind.dwords() > 1);
    row.format != Format::Vopc
        && !row.traits.contains(Traits::SHORT)
        && instruction.sources().first().is_some_and(|it| it.is_in(Bank::Vector))
        && (!is_wide || pattern.is_some_and(|it| it.0 == "row_newbcast"))
}

/// A second result takes the place of the bits for absolute values.
fn can_change_signs(instruction: &Instruction) -> bool {
    let row = instruction.op.row();
    let floats = (0..).zip(row.sources()).map(|(index, kind)| u8::from(kind.sign_bit().is_some()) << index).sum();
    (instruction.negate | instruction.absolute) & !if row.format == Format::Vop3p { 0u8 } else { floats } == 0
        && (instruction.absolute == 0 || row.results().len() == 1)
}

/// One bit says whether all of an access's data is in accumulators, or a matrix's sum and its result.
fn agree_on_bank(instruction: &Instruction) -> bool {
    let (row, first_source) = (instruction.op.row(), usize::from(instruction.result_count));
    let is_data = |&index: &usize| match row.format {
        Format::Matrix => index == 0 || index == 3 && !is_sparse(instruction.op),
        Format::Ds | Format::Ds2 => index != first_source,
        Format::Memory => !(first_source..first_source + 3).contains(&index),
        _ => false,
    };
    let mut banks = (0..row.operands().len()).filter(is_data).filter_map(|it| instruction.operands[it].registers());
    banks.next().is_none_or(|first| banks.all(|other| other.bank == first.bank))
}

fn is_sparse(op: Op) -> bool {
    op.format() == Format::Matrix && op.row().sources()[2] == Kind::B32
}

fn is_atomic(op: Op) -> bool {
    op.format() == Format::Memory && op.has(Traits::EFFECTS) && !op.row().results().is_empty()
}

fn exists_in_space(op: Op, space: Space) -> bool {
    !(space == Space::Scratch && is_atomic(op) || space == Space::Buffer && op == Op::atomic_pk_add_bf16)
}

fn suits(instruction: &Instruction, index: usize, operand: Operand, kind: Kind) -> bool {
    let (format, is_result) = (instruction.op.format(), index < instruction.result_count.into());
    let is_address = matches!(format, Format::Ds | Format::Ds2) && index == instruction.result_count.into();
    let kind = if is_address || is_sparse(instruction.op) && index == 3 { Kind::Vector } else { kind };
    let has_base = || instruction.sources()[1] != Operand::Off;
    let count = match (kind, instruction.space) {
        (Kind::Address, Space::Buffer) => (instruction.get(HAS_INDICES) + instruction.get(HAS_OFFSETS)) as usize,
        (Kind::Address, Space::Scratch) | (Kind::Base, Space::Scratch) => usize::from(operand != Operand::Off),
        (Kind::Address, _) => 2 - usize::from(has_base()),
        (Kind::Base, Space::Buffer) => 4,
        (Kind::Base, Space::Global) if has_base() => 2,
        (Kind::Base, _) => 0,
        (Kind::Offset, space) => usize::from(space == Space::Buffer || format == Format::Smem && has_base()),
        _ if is_result && is_atomic(instruction.op) => {
            kind.dwords() * instruction.get(instruction.policy_fields()[0]) as usize
        }
        _ => kind.dwords(),
    };
    let takes_only_registers = format.is_access() || format == Format::Sopk || instruction.op == Op::s_setpc_b64;
    let is_computed = !is_result && !takes_only_registers && (format != Format::Matrix || index == 3);
    let Registers { bank, first, count: found } = match operand {
        Operand::Physical(registers) => registers,
        Operand::Off => return count == 0,
        _ if kind.is_number() || kind == Kind::Offset => return count > 0,
        Operand::Number(number) if kind.dwords() == 2 && kind.inline_code(number).is_none() => {
            return is_computed
                && kind != Kind::Mask
                && if kind == Kind::F64 { number as u32 == 0 } else { number >> 31 == 0 };
        }
        _ => return is_computed && !matches!(kind, Kind::Mask | Kind::Vector | Kind::Accumulator),
    };
    let is_bank_right = match kind {
        Kind::Mask | Kind::Scalar | Kind::Base | Kind::Offset => bank == Bank::Scalar,
        Kind::Vector | Kind::Address => bank == Bank::Vector,
        Kind::Accumulator => bank == Bank::Accumulator,
        _ if format.is_scalar() => bank == Bank::Scalar && !kind.is_number(),
        _ if is_atomic(instruction.op) => bank == Bank::Vector,
        _ if format.is_access() || format == Format::Matrix => bank != Bank::Scalar,
        _ => bank == Bank::Vector || bank == Bank::Scalar && !is_result && found <= 2,
    };
    let is_special = bank == Bank::Scalar && first >= SCALAR_COUNT;
    let is_placed =
        is_special || first % u32::from(bank.alignment(found)) == 0 && first + u32::from(found) <= VECTOR_COUNT;
    is_bank_right && is_placed && usize::from(found) == count && (!is_result || !is_special || first < 128)
}
