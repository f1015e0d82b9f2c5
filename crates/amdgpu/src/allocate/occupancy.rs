//! Which registers are taken at each position, and in ever longer stretches, so that a long range takes few steps.

use lowr_codegen::allocate::ranges::Range;

use crate::registers::Set;

/// A stretch has `2^STEP` of those on the level below.
const STEP: usize = 5;
const LEVELS: usize = 3;

pub struct Occupancy {
    /// By level and stretch: those that are taken somewhere in it. Those of a longer stretch may not be noted.
    somewhere: [Vec<Set>; LEVELS],
    /// Likewise, from the second level: those that were taken for all of it at once.
    throughout: [Vec<Set>; LEVELS],
}

/// The runs of stretches that make up a range, with their levels. Each run is within one longer stretch.
fn runs(range: Range) -> impl Iterator<Item = (usize, std::ops::Range<usize>)> {
    let (mut start, end) = (range.from as usize, range.to as usize);
    std::iter::from_fn(move || {
        let longest = start.trailing_zeros().min((end - start).checked_ilog2()?);
        let level = (longest as usize / STEP).min(LEVELS - 1);
        let first = start >> (STEP * level);
        let last = (end >> (STEP * level)).min((first + 1).next_multiple_of(1 << STEP));
        start = last << (STEP * level);
        Some((level, first..last))
    })
}

/// The longer stretches that one is in.
fn around(level: usize, stretch: usize) -> impl Iterator<Item = (usize, usize)> {
    (level + 1..LEVELS).map(move |higher| (higher, stretch >> (STEP * (higher - level))))
}

impl Occupancy {
    pub fn new(end: u32) -> Occupancy {
        let empty = |level: usize| vec![Set::default(); (end as usize >> (STEP * level)) + 1];
        let throughout = std::array::from_fn(|level| if level == 0 { Vec::new() } else { empty(level) });
        Occupancy { somewhere: std::array::from_fn(empty), throughout }
    }

    pub fn take(&mut self, range: Range, registers: Set) {
        for (level, run) in runs(range) {
            around(level, run.start).for_each(|(level, stretch)| self.somewhere[level][stretch] |= registers);
            let whole = self.throughout[level].get_mut(run.clone()).unwrap_or_default();
            self.somewhere[level][run].iter_mut().chain(whole).for_each(|taken| *taken |= registers);
        }
    }

    /// Those of the candidates that are free throughout the ranges, if any are.
    pub fn free(&self, ranges: &[Range], candidates: Set) -> Option<Set> {
        ranges.iter().copied().flat_map(runs).try_fold(candidates, |free, (level, run)| {
            let outer = around(level, run.start).fold(Set::default(), |all, it| all | self.throughout[it.0][it.1]);
            let taken = self.somewhere[level][run].iter().fold(outer, |all, &it| all | it);
            Some(free & !taken).filter(|&free| free != Set::default())
        })
    }
}
