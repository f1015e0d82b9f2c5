//! Switches. A run of cases that goes to few blocks becomes tests of a bit, a dense run becomes a jump table, and a
//! tree of comparisons, balanced by weight, chooses among what is left.

use lowr_ir::{Block, Instruction, IntPredicate, Opcode, Result, Span, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::control::block_of;
use super::{Select, Selector};
use crate::Goal;
use crate::machine::{Anchor, Virtual};

/// The most entries that a table may spend on each range.
const MAX_ENTRIES_PER_RANGE: u64 = 10;
const MAX_ENTRIES_PER_RANGE_FOR_SIZE: u64 = 3;
/// The fewest ranges that are worth testing by bits, if they go to one, two or three blocks.
const MIN_BIT_RANGES: [usize; 3] = [3, 5, 6];
/// Up to this many clusters are tested one after another.
const MAX_CHAIN: usize = 3;

/// The cases from `low` to `high`, which go to the same block.
#[derive(Clone, Copy)]
struct Range {
    low: i64,
    high: i64,
    target: Block,
    weight: f32,
}

/// One range, or several that are told apart in one way.
#[derive(Clone, Copy)]
struct Cluster<'r> {
    ranges: &'r [Range],
    by_bits: bool,
    weight: f32,
}

#[derive(Clone, Copy)]
struct Subject {
    ty: Type,
    value: Virtual,
    is_widened: bool,
    default: Block,
    /// False if the default cannot be reached.
    may_miss: bool,
    /// The share of the default's weight that falls to this part of the tree.
    miss_weight: f32,
}

impl<T: Select> Selector<'_, T> {
    /// The blocks of the tree are selected children first, which leaves the root's test for the switch's own block.
    pub(super) fn switch(&mut self, switch: &Instruction) -> Result<()> {
        let operands = self.view.operands(switch);
        let (ty, default) = (self.view.type_of(operands[0]), block_of(operands[1]));
        if !(8..=64).contains(&ty.bits()) {
            return Err(self.unsupported("a switch on this type"));
        }
        let (is_narrow, weights) = (ty.bits() < 32, self.weights.of(switch.origin, operands.len() / 2));
        self.has_stated_odds = weights.is_some();
        let mut ranges = self.ranges(&operands[2..], weights, is_narrow, default);
        if ranges.is_empty() {
            self.jump(default);
            return Ok(());
        }
        let function = self.view.function;
        let may_miss = function.instructions[function.range(default).start as usize].opcode != Opcode::Unreachable;

        // Several tests may lead to one target, whose arguments are then passed in one place.
        let mut doors = FxHashMap::default();
        let mut door = |target| match self.has_parameters(target) {
            true => *doors.entry(target).or_insert_with(|| self.extra_block(|s| s.jump(target))),
            false => target,
        };
        let default = door(default);
        ranges.iter_mut().for_each(|range| range.target = door(range.target));

        let ty = if is_narrow { Type::I32 } else { ty };
        let (value, miss_weight) = (self.registers_for(ty), weights.map_or(1.0, |weights| weights[0]));
        self.choose(
            Subject { ty, value, is_widened: is_narrow, default, may_miss, miss_weight },
            &self.clusters(&ranges),
            |s| {
                if is_narrow {
                    T::widen(s, value, operands[0]);
                } else {
                    let whole = s.register(operands[0]);
                    s.copy(value, whole);
                }
            },
        );
        Ok(())
    }

    /// Sorted. Narrow cases are zero-extended, as their subject will be.
    fn ranges(&self, cases: &[Value], weights: Option<&[f32]>, is_narrow: bool, default: Block) -> Vec<Range> {
        let mut ranges = Vec::from_iter(cases.chunks_exact(2).enumerate().filter_map(|(index, case)| {
            let value = if is_narrow { self.view.unsigned(case[0])? as i64 } else { self.view.int(case[0])? };
            let weight = weights.map_or(1.0, |weights| weights[index + 1]);
            Some(Range { low: value, high: value, target: block_of(case[1]), weight }).filter(|it| it.target != default)
        }));
        ranges.sort_unstable_by_key(|range| range.low);
        ranges.dedup_by(|next, range| {
            let joins = next.target == range.target && next.low.abs_diff(range.high) == 1;
            if joins {
                (range.high, range.weight) = (next.high, range.weight + next.weight);
            }
            joins
        });
        ranges
    }

    fn clusters<'r>(&self, mut ranges: &'r [Range]) -> Vec<Cluster<'r>> {
        let fewest = self.target.min_table_ranges().max(2);
        let allows_tables = ranges.len() >= fewest && self.view.attributes().string("no-jump-tables") != Some(b"true");
        let per_range = if self.goal == Goal::Size { MAX_ENTRIES_PER_RANGE_FOR_SIZE } else { MAX_ENTRIES_PER_RANGE };
        let is_dense = |run: &[Range]| allows_tables && spread(run) < per_range * run.len() as u64;
        let mut clusters = Vec::new();
        while !ranges.is_empty() {
            let longest = |holds: &dyn Fn(&[Range]) -> bool| {
                (1..=ranges.len()).take_while(|&count| holds(&ranges[..count])).count()
            };
            let dense = if is_dense(ranges) { ranges.len() } else { longest(&is_dense) };
            let near = longest(&|run| spread(run) < 64 && targets(run).len() <= MIN_BIT_RANGES.len());
            let by_bits = near >= dense && near > 0 && near >= MIN_BIT_RANGES[targets(&ranges[..near]).len() - 1];
            let run;
            (run, ranges) = ranges.split_at(if by_bits {
                near
            } else if dense >= fewest {
                dense
            } else {
                1
            });
            clusters.push(Cluster { ranges: run, by_bits, weight: run.iter().map(|range| range.weight).sum() });
        }
        clusters
    }

    /// Leaves the first test in the open block, after the code that `prepare` adds.
    fn choose(&mut self, subject: Subject, clusters: &[Cluster], prepare: impl FnOnce(&mut Self)) {
        let Subject { ty, value, default, may_miss, miss_weight, .. } = subject;
        if clusters.len() > MAX_CHAIN {
            let (below, above) = clusters.split_at(balance(clusters));
            let half = Subject { miss_weight: miss_weight / 2.0, ..subject };
            let (high, low) = (self.subtree(half, above), self.subtree(half, below));
            prepare(self);
            return self.compare(ty, value, IntPredicate::Slt, above[0].ranges[0].low, [low, high]);
        }
        let mut rest = SmallVec::<[Cluster; MAX_CHAIN]>::from(clusters);
        let cluster = rest.remove((0..rest.len()).rev().max_by_key(|&index| rest[index].weight.to_bits()).unwrap_or(0));
        let miss = if rest.is_empty() {
            may_miss.then_some((default, miss_weight))
        } else {
            Some(self.subtree(subject, &rest))
        };
        let (first, high) = (cluster.ranges[0].low, cluster.ranges[cluster.ranges.len() - 1].high);
        // Counting bits from zero saves the subtraction, but takes in the values below, which a later test may want.
        let low = if cluster.by_bits && first > 0 && high < 64 && rest.iter().all(|it| it.ranges[0].low > first) {
            0
        } else {
            first
        };
        let position = if low == 0 { value } else { self.registers_for(ty) };
        let hit = match (cluster.ranges, miss) {
            ([range], _) => Some(range.target),
            (_, Some(_)) => Some(self.extra_block(|s| s.within(subject, position, low, cluster, |_| {}))),
            (_, None) => None,
        };
        let prepare = |s: &mut Self| {
            prepare(s);
            if low != 0 && low != high {
                let shifted = T::add_constant(s, ty, value, low.wrapping_neg());
                s.copy(position, shifted);
            }
        };
        let Some(hit) = hit else { return self.within(subject, position, low, cluster, prepare) };
        prepare(self);
        match miss.map(|miss| [(hit, cluster.weight), miss]) {
            Some(ways) if low == high => self.compare(ty, value, IntPredicate::Eq, low, ways),
            Some(ways) => self.compare(ty, position, IntPredicate::Ule, high.wrapping_sub(low), ways),
            None => self.jump(hit),
        }
    }

    /// Returns its block and its weight.
    fn subtree(&mut self, subject: Subject, clusters: &[Cluster]) -> (Block, f32) {
        let nothing: fn(&mut Self) = |_| {};
        (self.extra_block(|s| s.choose(subject, clusters, nothing)), weight(clusters) + subject.miss_weight)
    }

    fn compare(&mut self, ty: Type, value: Virtual, relation: IntPredicate, constant: i64, ways: [(Block, f32); 2]) {
        ways.into_iter().for_each(|(target, weight)| self.add_edge(target, weight));
        T::branch_on_constant(self, ty, value, relation, constant);
    }

    /// Tells a cluster's ranges apart, by the subject's `position` above `low`.
    fn within(
        &mut self,
        subject: Subject,
        position: Virtual,
        low: i64,
        cluster: Cluster,
        prepare: impl FnOnce(&mut Self),
    ) {
        if !cluster.by_bits {
            prepare(self);
            return self.table(subject, position, cluster.ranges);
        }
        let ty = if cluster.ranges.iter().all(|range| range.high - low < 32) { Type::I32 } else { Type::I64 };
        let test = |s: &mut Self, target: Block, otherwise: (Block, f32)| {
            let own = cluster.ranges.iter().filter(|range| range.target == target);
            let weight = own.clone().map(|range| range.weight).sum();
            [(target, weight), otherwise].into_iter().for_each(|(target, weight)| s.add_edge(target, weight));
            T::branch_on_bit(
                s,
                ty,
                position,
                own.flat_map(|range| range.low..=range.high).fold(0, |mask, case| mask | 1 << (case - low)),
            );
            weight + otherwise.1
        };
        let (targets, mut otherwise) = (targets(cluster.ranges), (subject.default, subject.miss_weight));
        for &target in targets[1..].iter().rev() {
            let mut weight = 0.0;
            otherwise = (self.extra_block(|s| weight = test(s, target, otherwise)), weight);
        }
        prepare(self);
        test(self, targets[0], otherwise);
    }

    fn table(&mut self, subject: Subject, position: Virtual, ranges: &[Range]) {
        let (start, mut edges) = (self.machine.table_entries.len(), FxHashMap::default());
        let hole_weight = subject.miss_weight / ranges.len() as f32;
        for range in ranges {
            let hole = (subject.default, range.low.abs_diff(ranges[0].low), hole_weight);
            for (target, end, weight) in [hole, (range.target, range.high.abs_diff(ranges[0].low) + 1, range.weight)] {
                if start + end as usize > self.machine.table_entries.len() {
                    let edge = *edges.entry(target).or_insert_with(|| {
                        self.add_edge(target, 0.0);
                        self.machine.edges.len() as u32 - 1
                    });
                    self.machine.edges[edge as usize].probability += weight;
                    self.machine.table_entries.resize(start + end as usize, edge);
                }
            }
        }
        self.machine.jump_tables.push(Span::since(start, &self.machine.table_entries));
        let is_whole = subject.is_widened || position != subject.value;
        T::jump_through_table(
            self,
            if is_whole { Type::I64 } else { subject.ty },
            position,
            Anchor::JumpTable(self.machine.jump_tables.len() as u32 - 1),
        );
    }
}

fn spread(run: &[Range]) -> u64 {
    run[run.len() - 1].high.abs_diff(run[0].low)
}

fn targets(run: &[Range]) -> SmallVec<[Block; 4]> {
    let mut targets = SmallVec::new();
    run.iter().for_each(|range| targets.extend((!targets.contains(&range.target)).then_some(range.target)));
    targets
}

fn weight(clusters: &[Cluster]) -> f32 {
    clusters.iter().map(|cluster| cluster.weight).sum()
}

/// Where half of the weight is on either side, but no nearer to an end than keeps the tree's depth logarithmic.
fn balance(clusters: &[Cluster]) -> usize {
    let (half, mut sum) = (weight(clusters) / 2.0, 0.0);
    let below = clusters.iter().take_while(|cluster| {
        sum += cluster.weight;
        sum <= half
    });
    let margin = clusters.len().div_ceil(8);
    below.count().clamp(margin, clusters.len() - margin)
}
