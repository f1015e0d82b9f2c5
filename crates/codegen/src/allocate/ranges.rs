//! Sorted lists of the places in a function where something lives.

use lowr_ir::Span;

/// The points from `from` up to, but without, `to`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Range {
    pub from: u32,
    pub to: u32,
}

impl Range {
    #[inline]
    pub fn points(self) -> std::ops::Range<usize> {
        self.from as usize..self.to as usize
    }

    #[inline]
    pub fn within(self, bounds: Range) -> Range {
        Range { from: self.from.max(bounds.from), to: self.to.min(bounds.to) }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.from >= self.to
    }
}

/// Those of some sorted ranges that meet `bounds`, cut to it.
#[inline]
pub fn clip(ranges: &[Range], bounds: Range) -> impl Iterator<Item = Range> {
    let rest = &ranges[ranges.partition_point(|range| range.to <= bounds.from)..];
    rest.iter().map(move |range| range.within(bounds)).take_while(|range| !range.is_empty())
}

/// Whether two lists of sorted ranges share a point.
#[inline]
pub fn overlap(one: &[Range], other: &[Range]) -> bool {
    let (short, long) = if one.len() < other.len() { (one, other) } else { (other, one) };
    short.iter().any(|&range| clip(long, range).next().is_some())
}

/// Sorts the ranges, and joins those that meet. Returns how many are left.
#[inline]
pub fn merge(ranges: &mut [Range]) -> usize {
    if ranges.len() < 2 {
        return ranges.len();
    }
    ranges.sort_unstable_by_key(|range| range.from);
    let mut last = 0;
    for index in 1..ranges.len() {
        if ranges[index].from <= ranges[last].to {
            ranges[last].to = ranges[last].to.max(ranges[index].to);
        } else {
            last += 1;
            ranges[last] = ranges[index];
        }
    }
    last + 1
}

/// Likewise, for those from `start` on.
pub fn merge_since(start: usize, ranges: &mut Vec<Range>) -> Span {
    let count = merge(&mut ranges[start..]);
    ranges.truncate(start + count);
    Span::since(start, ranges)
}
