//! Issues loads early and together, so that they are under way at the same time, and joins neighbouring ones.
//!
//! Each block is taken in *batches*. A batch looks ahead for loads that may move up to its start, along with the
//! arithmetic that their addresses need. It ends when it has as many dwords under way as registers can be spared for.

use std::ops::Range;

use crate::instructions::fields::DS_OFFSETS;
use crate::instructions::{Format, Op, Space, Traits};
use crate::machine::{Function, Instruction, Operand, Role, Units};

/// In instructions.
const MAX_LOOK_AHEAD: usize = 128;
const MAX_ADDRESS_WORK: usize = 16;
const MAX_DWORDS: usize = 24;

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Waiting,
    /// A load in the batch that is being made.
    Chosen,
    Placed,
}

struct Scheduler<'s> {
    function: &'s mut Function,
    /// By unit: the latest instruction in sight that writes it.
    writers: Vec<usize>,
    old: Vec<Instruction>,
    marks: Vec<Mark>,
    new: Vec<Instruction>,
}

fn is_load(instruction: &Instruction) -> bool {
    instruction.op.format().is_access() && !instruction.has_effects()
}

/// As bits: global memory, the local data share and the stack. A scalar load's memory never changes.
fn memories(access: &Instruction) -> u8 {
    match (access.op.format(), access.space) {
        (Format::Smem, _) => 0,
        (Format::Ds | Format::Ds2, _) => 2,
        (_, Space::Flat) => 7,
        (_, Space::Scratch) => 4,
        _ => 1,
    }
}

fn size(load: &Instruction) -> usize {
    load.op.row().results()[0].dwords()
}

pub fn run(function: &mut Function) {
    let writers = vec![usize::MAX; function.units.len()];
    let mut scheduler = Scheduler { function, writers, old: Vec::new(), marks: Vec::new(), new: Vec::new() };
    for block in 0..scheduler.function.blocks.len() {
        if scheduler.function.blocks[block].instructions.iter().any(is_load) {
            scheduler.old = std::mem::take(&mut scheduler.function.blocks[block].instructions);
            scheduler.function.blocks[block].instructions = scheduler.block();
        }
    }
}

impl Scheduler<'_> {
    fn block(&mut self) -> Vec<Instruction> {
        self.marks.clear();
        self.marks.resize(self.old.len(), Mark::Waiting);
        // A joined load's old result is copied out only where that load stood.
        let (mut next_batch, mut copies) = (0, Vec::new());
        for index in 0..self.old.len() {
            if index >= next_batch && self.glued(index).start == index {
                next_batch = self.batch(index, &mut copies);
                copies.sort_by_key(|copy| std::cmp::Reverse(copy.0));
            }
            self.place(index);
            self.new.extend(std::iter::from_fn(|| copies.pop_if(|copy| copy.0 == index).map(|copy| copy.1)));
        }
        std::mem::take(&mut self.new)
    }

    fn place(&mut self, index: usize) {
        if std::mem::replace(&mut self.marks[index], Mark::Placed) == Mark::Waiting {
            self.new.push(self.old[index].clone());
        }
    }

    /// An instruction, with all from the one that sets the condition code to the last that reads it, if it is among those.
    fn glued(&self, index: usize) -> Range<usize> {
        const MAX_GAP: usize = 4;
        let is_needed_after = |index: usize| {
            let mut later = self.old[index + 1..].iter().take(MAX_GAP);
            later
                .find(|it| it.op.has(Traits::SETS_SCC | Traits::READS_SCC))
                .is_some_and(|it| it.op.has(Traits::READS_SCC))
        };
        let start = (0..index).rev().find(|&it| !is_needed_after(it)).map_or(0, |it| it + 1);
        start..(index..self.old.len()).find(|&it| !is_needed_after(it)).unwrap_or(index) + 1
    }

    /// Returns where the next one is to start.
    fn batch(&mut self, start: usize, copies: &mut Vec<(usize, Instruction)>) -> usize {
        let (mut loads, mut dwords, mut written, mut end) = (Vec::new(), 0, 0, start);
        let mut first_left = None;
        while end < self.old.len().min(start + MAX_LOOK_AHEAD) && dwords < MAX_DWORDS {
            let (instruction, index) = (&self.old[end], end);
            end += 1;
            let is_store =
                instruction.op.format().is_access() && instruction.results().is_empty() && !instruction.is_pinned;
            if is_store {
                written |= memories(instruction);
            } else if instruction.has_effects() {
                break;
            } else if is_load(instruction) && self.marks[index] == Mark::Waiting {
                let (size, mut work) = (size(instruction), Vec::new());
                if memories(instruction) & written == 0 && self.gather_work(index, start, &mut work) {
                    work.sort_unstable();
                    work.into_iter().for_each(|it| self.place(it));
                    (self.marks[index], dwords) = (Mark::Chosen, dwords + size);
                    loads.push(index);
                } else {
                    first_left.get_or_insert(index);
                }
            }
            self.old[index]
                .results()
                .iter()
                .flat_map(Operand::units)
                .for_each(|unit| self.writers[unit as usize] = index);
        }
        let last = loads.last().map_or(start, |&last| last + 1);
        self.issue(loads, copies);
        // What is left is tried again once this batch's results have been used.
        first_left.map_or(end, |left| left.max(last)).max(start + 1)
    }

    /// Lists what has to move up with an instruction. Returns false if something cannot.
    fn gather_work(&self, index: usize, start: usize, work: &mut Vec<usize>) -> bool {
        self.old[index].sources().iter().flat_map(Operand::units).all(|unit| {
            let writer = self.writers[unit as usize];
            let writes_it = |it: &Instruction| it.results().iter().any(|result| result.units().contains(&unit));
            if !(start..index).contains(&writer) || !writes_it(&self.old[writer]) || work.contains(&writer) {
                return true;
            }
            if is_load(&self.old[writer]) {
                return false;
            }
            let group = self.glued(writer).filter(|&it| self.marks[it] != Mark::Placed);
            let is_free = |it: &Instruction| {
                let is_value = |unit| matches!(self.function.unit(unit).role, Role::Value | Role::Mask);
                !it.has_effects() && !is_load(it) && it.results().iter().flat_map(Operand::units).all(is_value)
            };
            work.extend(group.clone());
            work.len() <= MAX_ADDRESS_WORK
                && group.clone().all(|it| it < index && is_free(&self.old[it]) && self.gather_work(it, start, work))
        })
    }

    fn issue(&mut self, mut loads: Vec<usize>, copies: &mut Vec<(usize, Instruction)>) {
        while let Some(&first) = loads.first() {
            let is_alike = |&it: &usize| it == first || are_alike(&self.old[first], &self.old[it]);
            let mut family = Vec::from_iter(loads.iter().copied().filter(is_alike));
            loads.retain(|it| !family.contains(it));
            family.sort_by_key(|&it| self.offset(it));
            let mut rest = &family[..];
            while !rest.is_empty() {
                let (count, load) = self.joined(rest).unwrap_or_else(|| (1, self.old[rest[0]].clone()));
                let members = rest.split_off(..count).unwrap_or_default();
                self.issue_joined(load, members, copies);
            }
        }
    }

    fn offset(&self, load: usize) -> i64 {
        self.old[load].get(self.old[load].offset_field())
    }

    /// One load for as many of these as can be, from the first on.
    fn joined(&self, loads: &[usize]) -> Option<(usize, Instruction)> {
        let (first, start) = (&self.old[loads[0]], self.offset(loads[0]));
        if first.op.format() == Format::Ds {
            let (second, unit) = (*loads.get(1).filter(|&&it| self.old[it].op == first.op)?, 4 * size(first) as i64);
            let op = [(Op::ds_read_b32, Op::ds_read2_b32), (Op::ds_read_b64, Op::ds_read2_b64)]
                .into_iter()
                .find(|it| it.0 == first.op)?
                .1;
            let offsets = [start, self.offset(second)];
            let (op, unit) = [(op, unit), (op.further(1), 64 * unit)]
                .into_iter()
                .find(|&(_, unit)| offsets.iter().all(|it| it % unit == 0 && it / unit < 256))?;
            let pair = Instruction { op, changes: 0, ..first.clone() };
            return Some((2, pair.with(DS_OFFSETS[0], offsets[0] / unit).with(DS_OFFSETS[1], offsets[1] / unit)));
        }
        let (mut end, mut best, is_scalar) = (0, None, first.op.format() == Format::Smem);
        for (count, &load) in (1..).zip(loads) {
            let (bytes, bank) = (self.offset(load) - start, self.function.unit(first.results()[0].units().start).bank);
            let (position, own) = (bytes as usize / 4, size(&self.old[load]));
            if bytes % 4 != 0
                || position > end + usize::from(is_scalar)
                || position % usize::from(bank.alignment(own as u8)) != 0
            {
                break;
            }
            end = end.max(position + own);
            let ops = if is_scalar { &SCALAR_LOADS[..] } else { &VECTOR_LOADS };
            best = ops.iter().find(|it| it.row().results()[0].dwords() == end).map(|&op| (count, op)).or(best);
        }
        best.filter(|best| best.0 > 1).map(|(count, op)| (count, Instruction { op, ..first.clone() }))
    }

    fn issue_joined(&mut self, mut load: Instruction, members: &[usize], copies: &mut Vec<(usize, Instruction)>) {
        if members.len() > 1 {
            let bank = self.function.unit(load.results()[0].units().start).bank;
            let whole = self.function.new_register(bank, size(&load), Role::Value);
            load.operands[0] = whole.into();
            for (count, &member) in members.iter().enumerate() {
                let position = match load.op.format() {
                    Format::Ds2 => count * size(&self.old[member]),
                    _ => (self.offset(member) - self.offset(members[0])) as usize / 4,
                };
                let pairs = self.old[member].results()[0].units().zip(whole.first + position as u32..);
                copies.extend(pairs.map(|(to, from)| (member, Instruction::copy(Units::one(to), Units::one(from)))));
            }
        }
        self.new.push(load);
    }
}

const SCALAR_LOADS: [Op; 5] =
    [Op::s_load_dword, Op::s_load_dwordx2, Op::s_load_dwordx4, Op::s_load_dwordx8, Op::s_load_dwordx16];
const VECTOR_LOADS: [Op; 4] = [Op::load_dword, Op::load_dwordx2, Op::load_dwordx3, Op::load_dwordx4];

/// Whether two loads of whole dwords differ only in their offsets and their sizes. A buffer checks each by itself.
fn are_alike(one: &Instruction, other: &Instruction) -> bool {
    let shared = [Op::ds_read_b32, Op::ds_read_b64];
    let is_family =
        [&SCALAR_LOADS[..], &VECTOR_LOADS, &shared].iter().any(|ops| ops.contains(&one.op) && ops.contains(&other.op));
    let ignored = one.offset_field().spread(u64::MAX);
    is_family
        && one.space == other.space
        && one.space != Space::Buffer
        && one.sources() == other.sources()
        && (one.changes ^ other.changes) & !ignored == 0
}
