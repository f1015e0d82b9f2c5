//! Each lane's part of the stack, and what a function saves on its way in.
//!
//! From the frame's base up lie the arguments that came on the stack, the variables, the spilled values and the saved
//! registers. A function that calls none leaves the stack pointer where it is, as its base.

use lowr_ir::{Align, InstructionId, Layout, Opcode, Result, View, ensure};

use crate::allocate::Allocation;
use crate::attributes::Convention;
use crate::generator::Profile;
use crate::instructions::Op::{self, *};
use crate::instructions::fields::Counters;
use crate::machine::{Function, Instruction, Operand};
use crate::registers::{Bank, EXEC, FRAME, IN_PROLOGUE, Registers, STACK, Set, scalars, vectors};

pub const ALIGN: Align = Align::new(16);
/// The most that the hardware gives one lane.
pub const MAX_SIZE: u64 = (1 << 17) - 16;

pub fn check_size(size: u64) -> Result<u32> {
    ensure!(size <= MAX_SIZE, "the stack frame needs {size} bytes, and a lane has at most {MAX_SIZE}");
    Ok(size as u32)
}

/// Of an `alloca` of fixed size.
pub fn slot_layout(view: View, id: InstructionId) -> Option<Result<Layout>> {
    let alloca = view.defined_by(id.into(), Opcode::Alloca)?;
    let count = view.unsigned(view.operands(alloca)[0])?;
    Some(
        view.module
            .sized(alloca.element())
            .map(|each| Layout { size: each.size.saturating_mul(count), align: alloca.alloca_align() }),
    )
}

pub fn is_dynamic(view: View) -> bool {
    let is_slot =
        |id: InstructionId| view.function.range(lowr_ir::Block(0)).contains(&id.0) && slot_layout(view, id).is_some();
    (0..view.function.next_id().0)
        .map(InstructionId)
        .any(|id| view.function[id].opcode == Opcode::Alloca && !is_slot(id))
}

pub struct Frame {
    pub size: u32,
    /// Where the stack bank starts.
    pub spills: u32,
    /// `None` where the frame starts at zero.
    pub base: Option<Registers>,
}

/// Adds the prologue and the epilogue. Their saves are copies to the slower banks, like any spill.
pub fn open(function: &mut Function, allocation: &Allocation, profile: &Profile) -> Result<Frame> {
    let (is_function, spills) = (profile.convention == Convention::Function, function.stack_size.next_multiple_of(4));
    let mut slots = (allocation.stack_count..).map(|first| Registers { bank: Bank::Stack, first, count: 1 });
    let (mut whole, mut own) = (Vec::new(), Vec::new());
    if is_function {
        whole.extend(allocation.lane_registers.iter().map(|&it| vectors(it, 1)).zip(&mut slots));
        for bank in [Bank::Vector, Bank::Accumulator] {
            let used = (allocation.used[bank as usize] & Set::preserved(bank)).iter();
            own.extend(used.map(|first| Registers { bank, first, count: 1 }).zip(&mut slots));
        }
    }
    let end = u64::from(spills) + 4 * slots.next().map_or(0, |slot| u64::from(slot.first));
    let size = check_size(if profile.moves_stack { ALIGN.round_up(end) } else { end })?;
    if !is_function {
        let start = profile.moves_stack.then(|| Instruction::copy(STACK, Operand::Number(size.into())));
        function.blocks[0].instructions.splice(1..1, start);
        return Ok(Frame { size, spills, base: None });
    }

    let lanes = (allocation.lane_count..).map(|first| Registers { bank: Bank::Lane, first, count: 1 });
    own.extend(allocation.saved_scalars.iter().map(|it| scalars(it, 1)).zip(lanes));
    let saves = |pairs: &[(Registers, Registers)]| {
        Vec::from_iter(pairs.iter().map(|&(it, place)| Instruction::copy(place, it).pinned()))
    };
    let restores = |pairs: &[(Registers, Registers)]| {
        Vec::from_iter(pairs.iter().rev().map(|&(it, place)| Instruction::copy(it, place).pinned()))
    };
    let mut prologue = vec![Instruction::of(s_waitcnt, &[Operand::Number(Counters::NONE.bits())]).pinned()];
    prologue.extend(in_all_lanes(saves(&whole)).into_iter().chain(saves(&own)));
    let mut epilogue = Vec::new();
    if profile.moves_stack {
        prologue.extend([
            Instruction::copy(FRAME, STACK),
            Instruction::of(s_add_i32, &[STACK.into(), STACK.into(), Operand::Number(size.into())]),
        ]);
        epilogue.push(Instruction::copy(STACK, FRAME));
    }
    epilogue.extend(restores(&own).into_iter().chain(in_all_lanes(restores(&whole))));
    if let Some(last) =
        function.blocks.last_mut().filter(|it| it.instructions.last().is_some_and(|it| it.op == Op::p_leave))
    {
        let end = last.instructions.len() - 1;
        last.instructions.splice(end..end, epilogue);
    }
    function.blocks[0].instructions.splice(0..0, prologue);
    Ok(Frame { size, spills, base: Some(if profile.moves_stack { FRAME } else { STACK }) })
}

/// The lanes that are inactive are the caller's too.
fn in_all_lanes(mut copies: Vec<Instruction>) -> Vec<Instruction> {
    if !copies.is_empty() {
        copies.insert(0, Instruction::of(s_or_saveexec_b64, &[IN_PROLOGUE.into(), Operand::Number(u64::MAX)]));
        copies.push(Instruction::of(s_mov_b64, &[EXEC.into(), IN_PROLOGUE.into()]).pinned());
    }
    copies
}
