//! Chooses each group's registers within its bank.

use lowr_codegen::allocate::ranges::Range;

use super::groups::Groups;
use super::occupancy::Occupancy;
use crate::machine::{Function, Operand, Role};
use crate::registers::{Bank, Set, VCC};

const UNASSIGNED: u32 = u32::MAX;
/// How much more often a loop is taken to run than the code around it, and the most loops that count.
const ROUNDS: f32 = 8.0;
const MAX_DEPTH: u32 = 8;

pub struct Assigner<'a> {
    function: &'a Function,
    groups: &'a Groups,
    /// Whether a register that calls preserve costs a save.
    is_function: bool,
    /// By leading unit.
    pub numbers: Vec<u32>,
}

impl<'a> Assigner<'a> {
    pub fn new(function: &'a Function, groups: &'a Groups, is_function: bool) -> Self {
        Assigner { function, groups, is_function, numbers: vec![0; function.units.len()] }
    }

    fn units(&self, group: u32) -> std::ops::Range<u32> {
        group..group + u32::from(self.function.unit(group).size)
    }

    fn ranges(&self, unit: u32) -> &'a [Range] {
        &self.groups.liveness.ranges[unit as usize]
    }

    /// Each unit of the group that a copy links to another, with that one.
    fn hints(&self, group: u32) -> &'a [(u32, u32)] {
        let hints = &self.groups.hints;
        let [start, end] = [group, self.units(group).end].map(|unit| hints.partition_point(|hint| hint.0 < unit));
        &hints[start..end]
    }

    /// By their first units. Those that are fixed come first, then those that would like to be, then the larger.
    fn groups_in(&self, bank: Bank) -> Vec<u32> {
        let is_fixed = |unit: u32| matches!(self.function.unit(unit).role, Role::Fixed(_));
        let leaders = (0..)
            .zip(&self.function.units)
            .filter(|&(id, unit)| unit.bank == bank && unit.position == 0 && self.groups.leader(id) == id);
        let mut keys = Vec::from_iter(leaders.filter_map(|(id, unit)| {
            let start = self.units(id).filter_map(|it| self.ranges(it).first()).min()?.from;
            let is_drawn = self.hints(id).iter().any(|hint| is_fixed(hint.1));
            Some((!is_fixed(id), !is_drawn, std::cmp::Reverse(unit.size), start, id))
        }));
        keys.sort_unstable();
        keys.into_iter().map(|key| key.4).collect()
    }

    /// Returns the registers that are used, and the groups that got none.
    pub fn run(&mut self, bank: Bank, allowed: Set) -> (Set, Vec<u32>) {
        let mut order = self.groups_in(bank);
        let outcome = self.attempt(bank, allowed, &order);
        if outcome.1.is_empty() {
            return outcome;
        }
        let worth = self.worth(bank);
        order.sort_by(|&one, &other| worth[other as usize].total_cmp(&worth[one as usize]));
        self.attempt(bank, allowed, &order)
    }

    /// For a bank that has as many as are needed. Returns how many that is, or more than a stack holds.
    pub fn run_unbounded(&mut self, bank: Bank) -> u32 {
        let (mut left, mut count) = (self.groups_in(bank), 0);
        while !left.is_empty() && 4 * u64::from(count) <= crate::frame::MAX_SIZE {
            let (used, failed) = self.attempt(bank, !Set::default(), &left);
            let start = u32::next_multiple_of(count, Set::CAPACITY);
            for unit in left.iter().flat_map(|&group| self.units(group)).collect::<Vec<_>>() {
                self.numbers[unit as usize] = self.numbers[unit as usize].saturating_add(start);
            }
            (left, count) = (failed, start + used.end());
        }
        count
    }

    /// By group: what spilling it would cost, for each position that this frees.
    fn worth(&self, bank: Bank) -> Vec<f32> {
        let mut worth = vec![0.0; self.function.units.len()];
        for block in &self.function.blocks {
            for instruction in &block.instructions {
                let needs_bank =
                    |index: &usize| bank != Bank::Vector || !super::spill::takes_accumulator(instruction, *index);
                for unit in (0..instruction.operands.len())
                    .filter(needs_bank)
                    .filter_map(|it| Operand::units(&instruction.operands[it]).next())
                {
                    let leader = self.groups.leader(unit);
                    worth[(leader - u32::from(self.function.unit(leader).position)) as usize] +=
                        ROUNDS.powi(block.depth.min(MAX_DEPTH) as i32);
                }
            }
        }
        for group in self.groups_in(bank) {
            let (length, unit) = (
                self.units(group).flat_map(|it| self.ranges(it)).map(|it| it.to - it.from).sum::<u32>(),
                self.function.unit(group),
            );
            worth[group as usize] = match unit.role {
                Role::Fixed(_) => f32::INFINITY,
                Role::Temporary => f32::MAX / 64.0 * f32::from(unit.size),
                _ => worth[group as usize] * f32::from(unit.size) / length as f32,
            };
        }
        worth
    }

    fn attempt(&mut self, bank: Bank, allowed: Set, order: &[u32]) -> (Set, Vec<u32>) {
        let (mut used, mut failed) = (Set::default(), Vec::new());
        if order.is_empty() {
            return (used, failed);
        }
        let mut occupancy = Occupancy::new(self.groups.liveness.end);
        self.groups
            .liveness
            .calls
            .iter()
            .for_each(|&call| occupancy.take(Range { from: call, to: call + 1 }, !Set::preserved(bank)));
        order.iter().for_each(|&group| self.units(group).for_each(|unit| self.numbers[unit as usize] = UNASSIGNED));
        for &group in order {
            let Some(first) = self.choose(group, allowed, &occupancy) else {
                failed.push(group);
                continue;
            };
            for (number, unit) in (first..).zip(self.units(group)) {
                let register = Set::of(number..number + 1);
                self.ranges(unit).iter().for_each(|&range| occupancy.take(range, register));
                (self.numbers[unit as usize], used) = (number, used | register);
            }
        }
        (used, failed)
    }

    fn choose(&self, group: u32, allowed: Set, occupancy: &Occupancy) -> Option<u32> {
        let unit = self.function.unit(group);
        if let Role::Fixed(first) = unit.role {
            return Some(first.into());
        }
        let allowed = if unit.role == Role::Mask { allowed | Set::of(VCC.numbers()) } else { allowed };
        let (mut possible, mut cheap) = (Set::multiples(unit.bank.alignment(unit.size)), !Set::default());
        for (distance, member) in (0..).zip(self.units(group)) {
            possible = possible & occupancy.free(self.ranges(member), allowed)?.lowered(distance);
            cheap = if self.is_function { cheap & (!Set::preserved(unit.bank)).lowered(distance) } else { cheap };
        }
        let hinted =
            self.hints(group).iter().filter_map(|&(own, other)| self.numbers[other as usize].checked_sub(own - group));
        let wanted = hinted.chain((unit.role == Role::Mask).then_some(VCC.first)).find(|&it| possible.contains(it));
        wanted.or((possible & cheap).first()).or(possible.first())
    }
}
