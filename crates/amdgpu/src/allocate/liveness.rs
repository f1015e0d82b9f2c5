//! Where each unit lives. An instruction reads at an even position, and writes at the next.
//!
//! A unit is followed back from its uses along the wave's graph if it is a scalar, and else along the lanes'. No value
//! lives before the first block that writes it: the wave may find a way round that block, but no lane that needs the
//! value takes it.

use lowr_codegen::allocate::SortedSet;
use lowr_codegen::allocate::ranges::{Range, merge};
use smallvec::{SmallVec, smallvec};

use crate::instructions::{Format, Op};
use crate::machine::{Function, Operand, Role};

/// Beyond so much searching, a unit is taken to live in all the blocks and loops from its first to its last.
const STEPS_PER_BLOCK: usize = 1000;

/// In order, and apart.
pub type Ranges = SmallVec<[Range; 2]>;

pub struct Liveness {
    /// By unit.
    pub ranges: Vec<Ranges>,
    /// Where calls overwrite registers.
    pub calls: Vec<u32>,
    pub end: u32,
}

pub fn find(function: &Function) -> Liveness {
    let (mut ranges, mut calls) = (vec![Ranges::new(); function.units.len()], Vec::new());
    let (mut first_writers, mut exposed) = (vec![u32::MAX; function.units.len()], Vec::new());
    let (mut starts, mut position) = (Vec::with_capacity(function.blocks.len() + 1), 0);
    for (number, block) in (0..).zip(&function.blocks) {
        let start = position;
        starts.push(start);
        for instruction in &block.instructions {
            for unit in instruction.sources().iter().flat_map(Operand::units) {
                match ranges[unit as usize].last_mut().filter(|last| last.from >= start) {
                    Some(last) => last.to = position + 1,
                    None => {
                        ranges[unit as usize].push(Range { from: start, to: position + 1 });
                        exposed.push((unit, number));
                    }
                }
            }
            let is_early = instruction.op == Op::p_assembly || instruction.op.format() == Format::Matrix;
            for unit in instruction.results().iter().flat_map(Operand::units) {
                ranges[unit as usize].push(Range { from: position + u32::from(!is_early), to: position + 2 });
                first_writers[unit as usize] = first_writers[unit as usize].min(number);
            }
            calls.extend((instruction.op == Op::p_call).then_some(position + 1));
            position += 2;
        }
        position += 2;
    }
    starts.push(position);

    let mut sources = [(); 2].map(|()| vec![SmallVec::<[u32; 2]>::new(); function.blocks.len()]);
    for (number, block) in (0..).zip(&function.blocks) {
        block.lanes_to.iter().for_each(|&to| sources[0][to as usize].push(number));
        block.exit.targets().iter().for_each(|&to| sources[1][to as usize].push(number));
    }
    exposed.sort_unstable();
    // By block: the latest unit that was found to live at its end.
    let (mut leaving, mut pending) = (vec![u32::MAX; function.blocks.len()], Vec::new());
    // The blocks that the unit lives through, untouched.
    let mut crossed = SortedSet::default();
    crossed.allow(function.blocks.len());
    let (mut steps_left, cycles) = (STEPS_PER_BLOCK * starts.len(), std::cell::LazyCell::new(|| cycles(function)));
    for uses in exposed.chunk_by(|one, next| one.0 == next.0) {
        let (unit, ranges) = (uses[0].0, &mut ranges[uses[0].0 as usize]);
        if first_writers[unit as usize] == u32::MAX {
            ranges.clear();
            continue;
        }
        if steps_left == 0 && !matches!(function.unit(unit).role, Role::Fixed(_)) {
            let cycle_at = |position: u32| cycles[starts.partition_point(|&start| start <= position) - 1];
            let (first, last) = (cycle_at(ranges[0].from).0, cycle_at(ranges[ranges.len() - 1].from).1);
            *ranges = smallvec![Range { from: starts[first as usize], to: starts[last as usize + 1] }];
            continue;
        }
        let sources = &sources[usize::from(function.unit(unit).bank.is_uniform())];
        pending.extend(uses.iter().map(|it| it.1));
        while let Some(block) = pending.pop() {
            for &source in sources[block as usize].iter().filter(|&&it| it >= first_writers[unit as usize]) {
                if std::mem::replace(&mut leaving[source as usize], unit) == unit {
                    continue;
                }
                let (start, end) = (starts[source as usize], starts[source as usize + 1]);
                let last = ranges.partition_point(|range| range.from < end).checked_sub(1);
                match last.filter(|&it| ranges[it].from >= start) {
                    Some(last) => ranges[last].to = end,
                    None => {
                        crossed.insert(source);
                        pending.push(source);
                    }
                }
            }
        }
        let (touched, mut steps) = (ranges.len(), ranges.len());
        crossed.drain(|block| {
            let (from, to) = (starts[block as usize], starts[block as usize + 1]);
            match ranges[touched..].last_mut() {
                Some(last) if last.to == from => last.to = to,
                _ => ranges.push(Range { from, to }),
            }
            steps += 1;
        });
        steps_left = steps_left.saturating_sub(steps);
        tidy(ranges);
        ranges.shrink_to_fit();
    }
    ranges.iter_mut().filter(|ranges| ranges.len() > 1).for_each(tidy);
    Liveness { ranges, calls, end: position }
}

/// For ranges that do not overlap.
pub fn unite(all: &mut Ranges, added: Ranges) {
    const FEW: usize = 4;
    if added.len() > FEW || all.len() <= FEW {
        all.extend(added);
        return tidy(all);
    }
    added.into_iter().for_each(|range| all.insert(all.partition_point(|it| *it < range), range));
}

/// By block: the first and the last of the outermost loop that it is in, or else itself.
fn cycles(function: &Function) -> Vec<(u32, u32)> {
    let mut cycles: Vec<(u32, u32)> = Vec::new();
    for (last, block) in (0..).zip(&function.blocks) {
        let mut first = block.exit.targets().iter().chain(&block.lanes_to).copied().fold(last, u32::min);
        while let Some(earlier) = cycles.pop_if(|earlier| earlier.1 >= first) {
            first = first.min(earlier.0);
        }
        cycles.push((first, last));
    }
    cycles.into_iter().flat_map(|cycle| (cycle.0..=cycle.1).map(move |_| cycle)).collect()
}

fn tidy(ranges: &mut Ranges) {
    let count = merge(ranges);
    ranges.truncate(count);
}
