//! Turns copies into the instructions for their banks, two or four dwords at a time where they line up.

use crate::frame::Frame;
use crate::instructions::Op::{self, *};
use crate::instructions::{Kind, Space};
use crate::machine::{Function, Instruction, Operand};
use crate::registers::{Bank, LANE_COUNT, Registers, SPARE, STACK, vectors};

pub fn expand(function: &mut Function, frame: &Frame, lane_registers: &[u32]) {
    for block in &mut function.blocks {
        block.instructions.retain(|it| {
            it.op != p_enter && it.op != p_boundary && (it.op != p_copy || it.operands[0] != it.operands[1])
        });
        if block.instructions.iter().all(|it| it.op != p_copy) {
            continue;
        }
        let old = std::mem::take(&mut block.instructions);
        let (mut rest, out) = (&old[..], &mut block.instructions);
        out.reserve(old.len());
        while let Some(first) = rest.first() {
            let (Some(to), true) = (first.operands.first().and_then(Operand::registers), first.op == p_copy) else {
                out.extend(rest.split_off_first().cloned());
                continue;
            };
            let (count, from) = [4, 2]
                .into_iter()
                .find_map(|count| Some((count, joined_source(rest.get(..count)?)?)))
                .unwrap_or((1, first.operands[1]));
            let to = Registers { count: count as u8, ..to };
            let lane = |it: Registers| {
                [
                    vectors(lane_registers[(it.first / LANE_COUNT) as usize], 1).into(),
                    Operand::Number((it.first % LANE_COUNT).into()),
                ]
            };
            match (to.bank, from.registers()) {
                (Bank::Stack, _) => access(frame, first, to, from, out),
                (_, Some(slot @ Registers { bank: Bank::Stack, .. })) => access(frame, first, slot, to.into(), out),
                (Bank::Lane, _) => out.push(Instruction::of(v_writelane_b32, &[lane(to)[0], from, lane(to)[1]])),
                (_, Some(from @ Registers { bank: Bank::Lane, .. })) => {
                    out.push(Instruction::of(v_readlane_b32, &[to.into(), lane(from)[0], lane(from)[1]]))
                }
                (bank, source) => {
                    out.push(Instruction::of(move_between(bank, source.map(|it| it.bank), count), &[to.into(), from]))
                }
            }
            rest = &rest[count..];
        }
    }
}

fn move_between(to: Bank, from: Option<Bank>, count: usize) -> Op {
    match (to, from) {
        (Bank::Accumulator, Some(Bank::Accumulator)) => v_accvgpr_mov_b32,
        (Bank::Accumulator, _) => v_accvgpr_write_b32,
        (_, Some(Bank::Accumulator)) => v_accvgpr_read_b32,
        (Bank::Scalar, _) => [s_mov_b32, s_mov_b64][count - 1],
        _ => [v_mov_b32, v_mov_b64][count - 1],
    }
}

/// The source of one instruction that does all these copies, if there is any.
fn joined_source(copies: &[Instruction]) -> Option<Operand> {
    let count = copies.len() as u8;
    let run = |side: usize| {
        let first = copies[0].operands.get(side)?.registers()?;
        let follows =
            (0..).zip(copies).all(|(index, it)| it.op == p_copy && it.operands[side] == first.nth(index).into());
        (follows && first.first.is_multiple_of(first.bank.alignment(count).into()))
            .then_some(Registers { count, ..first })
    };
    let to = run(0)?;
    match (to.bank, run(1), copies[0].operands[1], copies[1].operands[1]) {
        (Bank::Stack, Some(from), ..) | (_, Some(from @ Registers { bank: Bank::Stack, .. }), ..) => Some(from.into()),
        (Bank::Scalar | Bank::Vector, Some(from), ..) if count == 2 && from.bank <= Bank::Vector => Some(from.into()),
        (Bank::Scalar | Bank::Vector, _, Operand::Number(low), Operand::Number(high)) if count == 2 => {
            Kind::B64.inline_code(high << 32 | low).map(|_| Operand::Number(high << 32 | low))
        }
        _ => None,
    }
}

/// The prologue's and the epilogue's copies are pinned. They run while the stack pointer is the frame's base.
fn access(frame: &Frame, original: &Instruction, slot: Registers, data: Operand, out: &mut Vec<Instruction>) {
    let is_store = original.operands[0].is_in(Bank::Stack);
    let op = [[load_dword, load_dwordx2, load_dwordx4], [store_dword, store_dwordx2, store_dwordx4]]
        [usize::from(is_store)][slot.count.ilog2() as usize];
    let (mut access, offset) =
        (Instruction { space: Space::Scratch, ..Instruction::new(op) }, frame.spills + 4 * slot.first);
    let mut base = frame.base.map_or(Operand::Off, |base| if original.is_pinned { STACK } else { base }.into());
    if access.offset_field().holds(offset.into()) {
        access.set(access.offset_field(), offset.into());
    } else {
        let (spare, offset) = (SPARE.nth(0).into(), Operand::Number(offset.into()));
        out.push(if base == Operand::Off {
            Instruction::of(s_mov_b32, &[spare, offset])
        } else {
            Instruction::of(s_add_i32, &[spare, base, offset])
        });
        base = spare;
    }
    access.operands.extend([Operand::Off, base, Operand::Off]);
    access.operands.insert(if is_store { 3 } else { 0 }, data);
    out.push(access);
}
