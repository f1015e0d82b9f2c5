//! Joins the virtual registers that a copy links, where their units never live at once. The smaller must fit within
//! the larger, which then *leads* the group and has all the ranges.

use lowr_codegen::allocate::ranges::overlap;

use super::liveness::{self, Liveness};
use crate::instructions::Op;
use crate::machine::{Function, Role};

pub struct Groups {
    pub liveness: Liveness,
    /// By unit.
    parents: Vec<u32>,
    /// The copies that remain within a bank, once from each end, as the leading units there; in order.
    pub hints: Vec<(u32, u32)>,
}

impl Groups {
    pub fn new(function: &Function, liveness: Liveness) -> Groups {
        let mut copies = Vec::new();
        for block in &function.blocks {
            let ends = block
                .instructions
                .iter()
                .filter(|it| it.op == Op::p_copy)
                .filter_map(|it| Some((it.operands[0].units().next()?, it.operands[1].units().next()?)));
            copies.extend(
                ends.filter(|it| function.unit(it.0).bank == function.unit(it.1).bank).map(|it| (block.depth, it)),
            );
        }
        copies.sort_by_key(|copy| std::cmp::Reverse(copy.0));
        let mut groups = Groups { parents: (0..function.units.len() as u32).collect(), liveness, hints: Vec::new() };
        copies.retain(|&(_, (to, from))| !groups.join(function, to, from));
        (0..groups.parents.len() as u32).for_each(|unit| _ = groups.shorten(unit));
        let ends = copies.iter().map(|&(_, (to, from))| (groups.leader(to), groups.leader(from)));
        groups.hints = ends.flat_map(|(to, from)| [(to, from), (from, to)]).collect();
        groups.hints.sort_by_key(|hint| hint.0);
        groups
    }

    /// The unit of the leading register that has the same place.
    #[inline]
    pub fn leader(&self, unit: u32) -> u32 {
        self.parents[unit as usize]
    }

    fn shorten(&mut self, unit: u32) -> u32 {
        let leader = lowr_codegen::sets::leader(&mut self.parents, unit);
        self.parents[unit as usize] = leader;
        leader
    }

    fn join(&mut self, function: &Function, one: u32, other: u32) -> bool {
        let mut ends = [self.shorten(one), self.shorten(other)];
        ends.sort_by_key(|&it| {
            (function.unit(it).size, function.unit(it).role == Role::Mask, self.liveness.ranges[it as usize].len())
        });
        let [small, large] = ends.map(|it| function.unit(it));
        let Some(place) = large.position.checked_sub(small.position).filter(|_| ends[0] != ends[1]) else {
            return ends[0] == ends[1];
        };
        let fits = place + small.size <= large.size && place.is_multiple_of(small.bank.alignment(small.size));
        let is_free = [small, large].iter().all(|it| !matches!(it.role, Role::Fixed(_) | Role::Temporary));
        let pairs =
            (0..small.size).map(|index| ends.map(|it| (it - u32::from(small.position) + u32::from(index)) as usize));
        let ranges = &mut self.liveness.ranges;
        if !fits || !is_free || pairs.clone().any(|[from, to]| from == to || overlap(&ranges[from], &ranges[to])) {
            return false;
        }
        for [from, to] in pairs {
            let added = std::mem::take(&mut ranges[from]);
            liveness::unite(&mut ranges[to], added);
            self.parents[from] = to as u32;
        }
        true
    }
}
