//! Which registers are taken at each point, and by whom.
//!
//! One set for each point answers for all registers at once, in a loop that the compiler turns into vector code.

use super::liveness::Liveness;
use super::{Point, Range};
use crate::machine::{MachineFunction, Opcode, Register, RegisterFile, RegisterSet, Role};

#[derive(Default)]
pub struct Occupancy {
    /// By point: all that are taken.
    taken: Vec<RegisterSet>,
    /// By point: those that the instructions themselves take.
    fixed: Vec<RegisterSet>,
    /// By register and point: the index of the tenure. Stale wherever no piece has the register.
    tenures_at: Vec<Vec<u32>>,
    /// A piece, and the point up to which it has its register.
    tenures: Vec<(u32, Point)>,
}

/// How many points are looked at before asking whether any register is left.
const STRETCH: usize = 128;

#[inline(always)]
fn union_of(sets: &[RegisterSet]) -> RegisterSet {
    RegisterSet(sets.iter().fold(0, |all, set| all | set.0))
}

fn union(sets: &[RegisterSet], ranges: impl IntoIterator<Item = Range>) -> RegisterSet {
    ranges.into_iter().fold(RegisterSet::EMPTY, |all, range| all | union_of(&sets[range.points()]))
}

impl Occupancy {
    pub fn reset(&mut self, function: &mut MachineFunction, file: &RegisterFile, liveness: &Liveness) {
        self.fixed.clear();
        self.fixed.reserve(liveness.point_count());
        for &block in &function.layout {
            // Nothing has been saved where there is no frame.
            let floor =
                if function.blocks[block.index()].is_frameless { file.callee_saved } else { RegisterSet::EMPTY };
            self.fixed.extend([floor; 2]);
            for instruction in function.blocks[block.index()].instructions.of(&function.instructions) {
                let (mut read, mut written) = (RegisterSet::EMPTY, RegisterSet::EMPTY);
                for operand in
                    function.operands[instruction.operand_range()].iter().filter(|it| it.fixed != Register::NONE)
                {
                    *if operand.role == Role::Use { &mut read } else { &mut written } |= operand.fixed;
                }
                function.needs.used |= read | written;
                written |= function.clobber_sets[usize::from(instruction.clobbers)];
                if instruction.opcode == Opcode::ASSEMBLY {
                    read |= written;
                } else if instruction.opcode == Opcode::ENTER {
                    read |= written;
                    self.fixed.iter_mut().rev().take(2).for_each(|top| *top |= written);
                }
                self.fixed.extend([floor | read, floor | written]);
            }
        }
        self.taken.clone_from(&self.fixed);
        self.tenures_at.resize_with(RegisterSet::CAPACITY, Vec::new);
        self.tenures.clear();
    }

    #[inline]
    pub fn at(&self, point: Point) -> RegisterSet {
        self.taken[point as usize]
    }

    #[inline]
    pub fn taken(&self, ranges: impl IntoIterator<Item = Range>) -> RegisterSet {
        union(&self.taken, ranges)
    }

    /// Those among `candidates` that are free throughout. A long life mostly runs out of them early.
    #[inline]
    pub fn free(&self, candidates: RegisterSet, ranges: &[Range]) -> RegisterSet {
        let narrow = |free: RegisterSet, sets| Some(free - union_of(sets)).filter(|rest| !rest.is_empty());
        let mut stretches = ranges.iter().flat_map(|range| self.taken[range.points()].chunks(STRETCH));
        stretches.try_fold(candidates, narrow).unwrap_or_default()
    }

    pub fn fixed(&self, ranges: &[Range]) -> RegisterSet {
        union(&self.fixed, ranges.iter().copied())
    }

    /// The pieces that have a register that is not fixed anywhere in the ranges. One may come up several times.
    pub fn owners(&self, register: Register, ranges: &[Range]) -> impl Iterator<Item = u32> {
        let (mut ranges, mut rest) = (ranges.iter(), Range::default());
        std::iter::from_fn(move || {
            loop {
                let points = self.taken.get(rest.points()).unwrap_or_default();
                if let Some(free) = points.iter().position(|taken| taken.contains(register)) {
                    let (owner, end) =
                        self.tenures[self.tenures_at[register.index()][rest.from as usize + free] as usize];
                    rest.from = end;
                    return Some(owner);
                }
                rest = *ranges.next()?;
            }
        })
    }

    #[inline]
    pub fn take(&mut self, register: Register, ranges: &[Range], owner: u32) {
        let tenures_at = &mut self.tenures_at[register.index()];
        if tenures_at.len() < self.taken.len() {
            tenures_at.resize(self.taken.len(), 0);
        }
        for range in ranges {
            for (taken, tenure) in self.taken[range.points()].iter_mut().zip(&mut tenures_at[range.points()]) {
                (*taken, *tenure) = (*taken | register, self.tenures.len() as u32);
            }
            self.tenures.push((owner, range.to));
        }
    }

    pub fn release(&mut self, register: Register, ranges: &[Range]) {
        for range in ranges {
            for (taken, &fixed) in self.taken[range.points()].iter_mut().zip(&self.fixed[range.points()]) {
                *taken = (*taken - register) | fixed;
            }
        }
    }
}
