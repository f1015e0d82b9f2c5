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
    /// By register and point: the piece that has it. Stale wherever none does.
    owners: Vec<Vec<u32>>,
}

fn union(sets: &[RegisterSet], ranges: impl IntoIterator<Item = Range>) -> RegisterSet {
    let over = |range: Range| sets[range.points()].iter().fold(0, |all, set| all | set.0);
    RegisterSet(ranges.into_iter().fold(0, |all, range| all | over(range)))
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
        self.owners.resize_with(RegisterSet::CAPACITY, Vec::new);
    }

    #[inline]
    pub fn at(&self, point: Point) -> RegisterSet {
        self.taken[point as usize]
    }

    #[inline]
    pub fn taken(&self, ranges: impl IntoIterator<Item = Range>) -> RegisterSet {
        union(&self.taken, ranges)
    }

    pub fn fixed(&self, ranges: &[Range]) -> RegisterSet {
        union(&self.fixed, ranges.iter().copied())
    }

    /// The pieces that have a register that is not fixed anywhere in the ranges. One may come up several times.
    pub fn owners(&self, register: Register, ranges: &[Range]) -> impl Iterator<Item = u32> {
        let points =
            ranges.iter().flat_map(|range| range.points()).filter(move |&point| self.taken[point].contains(register));
        let mut last = u32::MAX;
        points
            .map(move |point| self.owners[register.index()][point])
            .filter(move |&owner| std::mem::replace(&mut last, owner) != owner)
    }

    pub fn take(&mut self, register: Register, ranges: &[Range], owner: u32) {
        let owners = &mut self.owners[register.index()];
        if owners.len() < self.taken.len() {
            owners.resize(self.taken.len(), 0);
        }
        for range in ranges {
            self.taken[range.points()].iter_mut().for_each(|set| *set |= register);
            owners[range.points()].fill(owner);
        }
    }

    pub fn release(&mut self, register: Register, ranges: &[Range]) {
        for point in ranges.iter().flat_map(|range| range.points()) {
            self.taken[point] = (self.taken[point] - register) | self.fixed[point];
        }
    }
}
