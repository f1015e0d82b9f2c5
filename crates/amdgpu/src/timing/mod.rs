//! The waits that the hardware leaves to the program: for accesses to finish, and for its pipelines to catch up.

mod hazards;
mod waits;

use crate::instructions::Op;
use crate::instructions::fields::Counters;
use crate::machine::{Function, Instruction, Operand};

/// What is still under way at some point.
trait State: Clone {
    /// Allows for `other` too. Returns whether that changes anything.
    fn merge(&mut self, other: &Self) -> bool;
    /// Returns what has to come before the instruction, and whether that makes the instruction needless.
    fn step(&mut self, instruction: &Instruction) -> (Option<Instruction>, bool);
}

pub fn run(function: &mut Function, retries: bool) {
    follow(function, waits::Accesses::default());
    follow(function, hazards::Pipelines::new(retries));
}

/// Repeats a block only if a loop brings something new to it.
fn follow<S: State>(function: &mut Function, start: S) {
    let count = function.blocks.len();
    let (mut entries, mut is_stale, mut changes) = (vec![None; count], vec![false; count], vec![Vec::new(); count]);
    (entries[0], is_stale[0]) = (Some(start), true);
    while is_stale.contains(&true) {
        for (index, block) in function.blocks.iter().enumerate() {
            let Some(mut state): Option<S> =
                std::mem::take(&mut is_stale[index]).then(|| entries[index].clone()).flatten()
            else {
                continue;
            };
            let steps = block.instructions.iter().map(|instruction| state.step(instruction)).enumerate();
            changes[index] = steps.filter(|(_, (before, replaces))| before.is_some() || *replaces).collect();
            for &target in block.exit.targets() {
                is_stale[target as usize] |= match &mut entries[target as usize] {
                    Some(known) => known.merge(&state),
                    unknown => unknown.replace(state.clone()).is_none(),
                };
            }
        }
    }
    for (block, changes) in function.blocks.iter_mut().zip(changes).filter(|it| !it.1.is_empty()) {
        let (old, mut changes) = (std::mem::take(&mut block.instructions), changes.into_iter().peekable());
        block.instructions.reserve(old.len() + changes.len());
        for (index, instruction) in old.into_iter().enumerate() {
            let (before, replaces) =
                changes.next_if(|change| change.0 == index).map_or((None, false), |change| change.1);
            before.into_iter().for_each(|it| add_wait(it, &mut block.instructions));
            block.instructions.extend((!replaces).then_some(instruction));
        }
    }
}

/// Two in a row for accesses are one, and pauses have a limit.
fn add_wait(mut wait: Instruction, out: &mut Vec<Instruction>) {
    const LONGEST_PAUSE: u64 = 16;
    match (wait.op, &mut wait.operands[0], out.last_mut()) {
        (Op::s_waitcnt, &mut Operand::Number(bits), Some(Instruction { op: Op::s_waitcnt, operands, .. })) => {
            if let Operand::Number(earlier) = &mut operands[0] {
                *earlier =
                    Counters(std::array::from_fn(|it| Counters::of(bits).0[it].min(Counters::of(*earlier).0[it])))
                        .bits();
            }
        }
        (Op::s_nop, Operand::Number(count @ LONGEST_PAUSE..), _) => {
            *count -= LONGEST_PAUSE;
            out.extend([Instruction::of(Op::s_nop, &[Operand::Number(LONGEST_PAUSE - 1)]), wait]);
        }
        _ => out.push(wait),
    }
}
