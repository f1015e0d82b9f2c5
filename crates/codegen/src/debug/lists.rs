//! Places in a function's code, and the lists of ranges and of locations between them.

use std::ops::Range;

use gimli::constants::*;
use lowr_mc::{ByteOrder, Label, Symbol};

use super::draft::{Address, Draft, Hole};

/// A position, or the last byte before one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point(u32);

impl Point {
    pub fn at(position: u32) -> Point {
        Point(2 * position)
    }

    pub fn just_before(position: u32) -> Point {
        Point(2 * position - 1)
    }

    pub fn position(self) -> u32 {
        self.0.div_ceil(2)
    }
}

/// The code that has been written, with its labels.
pub struct Code<'c> {
    pub fragment: u32,
    pub first_label: Label,
    /// By position: the number of its label, if it has one.
    pub labels: &'c [u32],
    /// By label. Empty where an assembler decides.
    pub offsets: &'c [u32],
    pub version: u16,
    pub order: ByteOrder,
}

impl Code<'_> {
    pub fn symbol(&self, position: u32) -> Symbol {
        Symbol::Shared(self.fragment, self.first_label.nth(self.labels[position as usize]))
    }

    pub fn address(&self, point: Point) -> Hole {
        Hole::Address(Address { symbol: self.symbol(point.position()), addend: -((point.0 % 2) as i32) })
    }

    /// From the function's start.
    pub fn offset(&self, point: Point) -> Option<u32> {
        Some(self.offsets.get(self.labels[point.position() as usize] as usize)?.saturating_sub(point.0 % 2))
    }

    pub fn is_empty(&self, range: &Range<Point>) -> bool {
        range.start >= range.end || self.offset(range.start).is_some_and(|start| Some(start) >= self.offset(range.end))
    }

    /// A list of locations has an expression for each range. Returns where the list starts, once its holes are filled.
    pub fn write_list<'e>(
        &self,
        items: impl Iterator<Item = (Range<Point>, Option<&'e [u8]>)>,
        has_expressions: bool,
        out: &mut Draft,
    ) -> u32 {
        let (start, is_recent) = ((out.bytes.len() + 8 * out.holes.len()) as u32, self.version >= 5);
        // Lists of locations have one more kind of item, before these two.
        let kind = |of_ranges: DwRle| is_recent.then_some(of_ranges.0 + u8::from(has_expressions));
        if !self.offsets.is_empty() {
            if is_recent {
                out.bytes.extend(kind(DW_RLE_base_address))
            } else {
                out.bytes.extend([0xff; 8])
            }
            out.hole(self.address(Point::at(0)));
        }
        for (range, expression) in items.filter(|item| !self.is_empty(&item.0)) {
            match [range.start, range.end].map(|point| self.offset(point)) {
                [Some(start), Some(end)] if is_recent => {
                    out.bytes.push(DW_RLE_offset_pair.0);
                    [start, end].into_iter().for_each(|offset| out.unsigned(offset.into()));
                }
                [Some(start), Some(end)] => {
                    [start, end].into_iter().for_each(|it| self.order.push(it.into(), 8, &mut out.bytes))
                }
                _ => {
                    out.bytes.extend(kind(DW_RLE_start_end));
                    [range.start, range.end].into_iter().for_each(|point| out.hole(self.address(point)));
                }
            }
            if let Some(expression) = expression {
                let size = expression.len() as u64;
                if is_recent {
                    out.unsigned(size)
                } else {
                    self.order.push(size, 2, &mut out.bytes)
                }
                out.bytes.extend_from_slice(expression);
            }
        }
        out.bytes.extend(std::iter::repeat_n(0, if is_recent { 1 } else { 16 }));
        start
    }
}
