//! Moves groups to a slower bank. An instruction that cannot reach them there gets copies in temporaries.

use lowr_ir::{Result, ensure};

use super::groups::Groups;
use crate::instructions::{Format, Kind, Op};
use crate::machine::{Function, Instruction, Operand, Role, Units};
use crate::registers::Bank;

/// Whether an operand that is a vector register may be an accumulator instead. All of an access's data must agree.
pub fn takes_accumulator(instruction: &Instruction, index: usize) -> bool {
    let row = instruction.op.row();
    match (row.format, row.operands().get(index)) {
        (Format::Matrix, kind) => index != 3 || kind != Some(&Kind::B32),
        (Format::Memory, Some(&kind)) => {
            row.operands().len() == 4 && !matches!(kind, Kind::Address | Kind::Base | Kind::Offset)
        }
        (Format::Ds, _) => row.operands().len() == 2 && index == row.sources().len() - 1,
        _ => instruction.op == Op::p_copy,
    }
}

/// The bank that a copy has to pass through, if any.
fn detour(to: Bank, from: Option<Bank>) -> Option<Bank> {
    use Bank::*;
    match (to, from) {
        (Scalar, _) | (Lane, Some(Scalar)) | (Stack, Some(Vector | Accumulator)) => None,
        (Lane, _) | (_, Some(Lane)) => Some(Scalar),
        (Stack, _) | (Accumulator, None) => Some(Vector),
        _ => None,
    }
}

/// `failed` has the first unit of each group.
pub fn demote(function: &mut Function, groups: &Groups, failed: &[u32], bank: Bank) -> Result<()> {
    let mut is_moved = vec![false; function.units.len()];
    for &group in failed {
        let unit = function.unit(group);
        ensure!(unit.role != Role::Temporary, "an instruction needs more registers at once than the function may use");
        is_moved[group as usize..][..unit.size.into()].fill(true);
    }
    let is_moved = Vec::from_iter((0..is_moved.len() as u32).map(|unit| is_moved[groups.leader(unit) as usize]));
    function.units.iter_mut().zip(&is_moved).filter(|it| *it.1).for_each(|(unit, _)| unit.bank = bank);
    let is_moved =
        |operand: &Operand| operand.units().next().is_some_and(|it| is_moved.get(it as usize) == Some(&true));
    for block in 0..function.blocks.len() {
        let mut new = Vec::new();
        for instruction in std::mem::take(&mut function.blocks[block].instructions) {
            match instruction.operands[..] {
                _ if !instruction.operands.iter().any(is_moved) => new.push(instruction),
                // The two stay one group, as nothing has changed for them.
                [to, from]
                    if instruction.op == Op::p_copy
                        && is_moved(&to)
                        && is_moved(&from)
                        && groups.leader(to.units().start) == groups.leader(from.units().start) =>
                {
                    new.push(instruction)
                }
                [to, from] if instruction.op == Op::p_copy => copy(function, to, from, instruction.is_pinned, &mut new),
                _ => surround(function, instruction, bank, is_moved, &mut new),
            }
        }
        function.blocks[block].instructions = new;
    }
    Ok(())
}

fn bank_of(function: &Function, operand: Operand) -> Option<Bank> {
    operand.units().next().map(|unit| function.unit(unit).bank).or(operand.registers().map(|it| it.bank))
}

fn copy(function: &mut Function, to: Operand, mut from: Operand, is_pinned: bool, out: &mut Vec<Instruction>) {
    while let Some(bank) = bank_of(function, to).and_then(|to| detour(to, bank_of(function, from))) {
        let temporary = function.new_register(bank, 1, Role::Temporary).into();
        out.push(Instruction::copy(temporary, std::mem::replace(&mut from, temporary)));
    }
    out.push(Instruction { is_pinned, ..Instruction::copy(to, from) });
}

fn surround(
    function: &mut Function,
    mut instruction: Instruction,
    bank: Bank,
    is_moved: impl Fn(&Operand) -> bool,
    out: &mut Vec<Instruction>,
) {
    let (old, mut after) = (instruction.operands.clone(), Vec::new());
    for (index, operand) in old.iter().enumerate().filter(|it| is_moved(it.1)) {
        if bank == Bank::Accumulator && takes_accumulator(&instruction, index) {
            continue;
        }
        if let Some(earlier) = old[..index].iter().position(|it| it == operand) {
            instruction.operands[index] = instruction.operands[earlier];
        } else {
            let home = if bank == Bank::Lane { Bank::Scalar } else { Bank::Vector };
            instruction.operands[index] = function.new_register(home, operand.units().len(), Role::Temporary).into();
        }
        let pairs =
            operand.units().zip(instruction.operands[index].units()).map(|it| (Units::one(it.0), Units::one(it.1)));
        if index < instruction.result_count.into() {
            after.extend(pairs.map(|(spilled, temporary)| Instruction::copy(spilled, temporary)));
        } else if !old[instruction.result_count.into()..index].contains(operand) {
            out.extend(pairs.map(|(spilled, temporary)| Instruction::copy(temporary, spilled)));
        }
    }
    out.push(instruction);
    out.append(&mut after);
}
