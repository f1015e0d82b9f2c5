//! Waits for a load only where its result is first touched, and lets the younger ones go on.
//!
//! Two counters say how many accesses are under way. Those to memory finish in order, and so do those to the local
//! data share. Scalar and flat ones finish in any order, so only a count of zero says that one has.

use smallvec::SmallVec;

use super::State;
use crate::instructions::fields::Counters;
use crate::instructions::{Format, Op, Space};
use crate::machine::{Instruction, Operand};
use crate::registers::Registers;

#[derive(Clone, Copy)]
struct Load {
    result: Registers,
    counter: usize,
    is_in_order: bool,
    /// At least so many have started since, and will finish later.
    younger: u8,
}

#[derive(Clone, Default)]
pub struct Accesses {
    loads: SmallVec<[Load; 8]>,
    /// By counter: whether it may be above zero.
    is_busy: [bool; 3],
}

/// The counters that an instruction raises, and whether it finishes in order.
fn counters(instruction: &Instruction) -> (&'static [usize], bool) {
    match (instruction.op.format(), instruction.space) {
        (Format::Smem, _) => (&[Counters::LOCAL], false),
        (Format::Ds | Format::Ds2, _) => (&[Counters::LOCAL], true),
        (Format::Memory, Space::Flat) => (&[Counters::MEMORY, Counters::LOCAL], false),
        (Format::Memory, _) => (&[Counters::MEMORY], true),
        (Format::Cache, _) => (&[Counters::MEMORY], false),
        _ => (&[], false),
    }
}

impl State for Accesses {
    fn merge(&mut self, other: &Accesses) -> bool {
        let mut has_changed = (0..3).any(|it| other.is_busy[it] && !self.is_busy[it]);
        self.is_busy = std::array::from_fn(|it| self.is_busy[it] || other.is_busy[it]);
        for &load in &other.loads {
            let is_same = |it: &&mut Load| {
                (it.result, it.counter, it.is_in_order) == (load.result, load.counter, load.is_in_order)
            };
            match self.loads.iter_mut().find(is_same) {
                Some(known) if known.younger <= load.younger => continue,
                Some(known) => known.younger = load.younger,
                None => self.loads.push(load),
            }
            has_changed = true;
        }
        has_changed
    }

    fn step(&mut self, instruction: &Instruction) -> (Option<Instruction>, bool) {
        let (raised, is_in_order) = counters(instruction);
        let mut needed = match (instruction.op, instruction.operands.first()) {
            (Op::s_waitcnt, Some(&Operand::Number(bits))) => Counters::of(bits),
            (Op::p_leave, _) => Counters::NONE,
            (Op::s_barrier, _) => Counters([Counters::ANY.0[0], Counters::ANY.0[1], 0]),
            _ => Counters::ANY,
        };
        // A callee starts by waiting for everything.
        let operands =
            if instruction.op == Op::p_call { &instruction.sources()[..1] } else { &instruction.operands[..] };
        for load in &self.loads {
            let skipped = if is_in_order && load.is_in_order && raised == [load.counter] {
                instruction.result_count.into()
            } else {
                0
            };
            if operands[skipped..].iter().filter_map(Operand::registers).any(|it| it.overlaps(load.result)) {
                needed.0[load.counter] = needed.0[load.counter].min(load.younger);
            }
        }
        (0..3).filter(|&it| !self.is_busy[it]).for_each(|it| needed.0[it] = Counters::ANY.0[it]);
        if needed != Counters::ANY {
            self.loads.retain(|load| load.younger < needed.0[load.counter]);
            (0..3).for_each(|it| self.is_busy[it] &= needed.0[it] > 0);
        }
        if instruction.op == Op::p_call {
            *self = Accesses::default();
        }
        for &counter in raised {
            // The highest count means not to wait at all.
            let older = self.loads.iter_mut().filter(|it| is_in_order && it.is_in_order && it.counter == counter);
            older.for_each(|it| it.younger = (it.younger + 1).min(Counters::ANY.0[counter] - 1));
            let result = instruction.results().first().and_then(Operand::registers);
            self.loads.extend(result.map(|result| Load { result, counter, is_in_order, younger: 0 }));
            self.is_busy[counter] = true;
        }
        let is_wait = instruction.op == Op::s_waitcnt;
        let wait = (needed != Counters::ANY && !(is_wait && instruction.is_pinned))
            .then(|| Instruction::of(Op::s_waitcnt, &[Operand::Number(needed.bits())]));
        (wait, is_wait && !instruction.is_pinned)
    }
}
