//! Switches: dense runs of cases become jump tables, and a balanced tree of comparisons chooses among what is left.

use lowr_ir::{Block, IntPredicate, Opcode, Result, Span, Type, Value};
use rustc_hash::FxHashMap;

use super::control::block_of;
use super::{Select, Selector};
use crate::machine::{Anchor, Virtual};

/// Fewer ranges than this are quicker to compare than to look up.
const MIN_TABLE_RANGES: usize = 4;
/// The most entries that a table may spend on each range.
const MAX_ENTRIES_PER_RANGE: u64 = 10;
/// Up to this many clusters are tested one after another.
const MAX_CHAIN: usize = 3;

/// The cases from `low` to `high`, which go to the same block.
#[derive(Clone, Copy)]
struct Range {
    low: i64,
    high: i64,
    target: Block,
}

/// One range, or several that share a table.
type Cluster<'r> = &'r [Range];

#[derive(Clone, Copy)]
struct Subject {
    ty: Type,
    value: Virtual,
    default: Block,
    /// False if the default cannot be reached.
    may_miss: bool,
}

impl<T: Select> Selector<'_, T> {
    /// The blocks of the tree are selected children first, which leaves the root's test for the switch's own block.
    pub(super) fn switch(&mut self, operands: &[Value]) -> Result<()> {
        let (ty, default) = (self.view.type_of(operands[0]), block_of(operands[1]));
        if !(8..=64).contains(&ty.bits()) {
            return Err(self.unsupported("a switch on this type"));
        }
        let is_narrow = ty.bits() < 32;
        let mut ranges = self.ranges(&operands[2..], is_narrow, default);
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
        let value = self.registers_for(ty);
        let allows_tables = self.view.attributes().string("no-jump-tables") != Some(b"true");
        let clusters = clusters(&ranges, allows_tables);
        self.choose(Subject { ty, value, default, may_miss }, &clusters, |s| {
            if is_narrow {
                T::widen(s, value, operands[0]);
            } else {
                let whole = s.register(operands[0]);
                s.copy(value, whole);
            }
        });
        Ok(())
    }

    /// Sorted. Narrow cases are zero-extended, as their subject will be.
    fn ranges(&self, cases: &[Value], is_narrow: bool, default: Block) -> Vec<Range> {
        let mut ranges = Vec::from_iter(cases.chunks_exact(2).filter_map(|case| {
            let value = if is_narrow { self.view.unsigned(case[0])? as i64 } else { self.view.int(case[0])? };
            Some(Range { low: value, high: value, target: block_of(case[1]) }).filter(|range| range.target != default)
        }));
        ranges.sort_unstable_by_key(|range| range.low);
        ranges.dedup_by(|next, range| {
            let joins = next.target == range.target && next.low.abs_diff(range.high) == 1;
            if joins {
                range.high = next.high;
            }
            joins
        });
        ranges
    }

    /// Leaves the first test in the open block, after the code that `prepare` adds.
    fn choose(&mut self, subject: Subject, clusters: &[Cluster], prepare: impl FnOnce(&mut Self)) {
        let Subject { ty, value, default, may_miss } = subject;
        if clusters.len() > MAX_CHAIN {
            let (below, above) = clusters.split_at(clusters.len() / 2);
            let (high, low) = (self.subtree(subject, above), self.subtree(subject, below));
            prepare(self);
            return self.branch(ty, value, IntPredicate::Slt, above[0][0].low, [low, high]);
        }
        let (cluster, rest) = (clusters[0], &clusters[1..]);
        let miss = if rest.is_empty() { may_miss.then_some(default) } else { Some(self.subtree(subject, rest)) };
        let (low, high) = (cluster[0].low, cluster[cluster.len() - 1].high);
        let position = if low == 0 { value } else { self.registers_for(ty) };
        let hit = match (cluster, miss) {
            ([range], _) => Some(range.target),
            (_, Some(_)) => Some(self.extra_block(|s| s.table(subject, position, cluster))),
            (_, None) => None,
        };
        prepare(self);
        if low != 0 && low != high {
            let shifted = T::add_constant(self, ty, value, low.wrapping_neg());
            self.copy(position, shifted);
        }
        match (hit, miss) {
            (Some(hit), Some(miss)) if low == high => self.branch(ty, value, IntPredicate::Eq, low, [hit, miss]),
            (Some(hit), Some(miss)) => {
                self.branch(ty, position, IntPredicate::Ule, high.wrapping_sub(low), [hit, miss])
            }
            (Some(hit), None) => self.jump(hit),
            (None, _) => self.table(subject, position, cluster),
        }
    }

    fn subtree(&mut self, subject: Subject, clusters: &[Cluster]) -> Block {
        let nothing: fn(&mut Self) = |_| {};
        self.extra_block(|s| s.choose(subject, clusters, nothing))
    }

    fn branch(&mut self, ty: Type, value: Virtual, relation: IntPredicate, constant: i64, targets: [Block; 2]) {
        targets.into_iter().for_each(|target| self.add_edge(target));
        T::branch_on_constant(self, ty, value, relation, constant);
    }

    fn table(&mut self, subject: Subject, position: Virtual, cluster: Cluster) {
        let (start, mut edges) = (self.machine.table_entries.len(), FxHashMap::default());
        for range in cluster {
            for (target, end) in [
                (subject.default, range.low.abs_diff(cluster[0].low)),
                (range.target, range.high.abs_diff(cluster[0].low) + 1),
            ] {
                if start + end as usize > self.machine.table_entries.len() {
                    let edge = *edges.entry(target).or_insert_with(|| {
                        self.add_edge(target);
                        self.machine.edges.len() as u32 - 1
                    });
                    self.machine.table_entries.resize(start + end as usize, edge);
                }
            }
        }
        self.machine.jump_tables.push(Span::since(start, &self.machine.table_entries));
        T::jump_through_table(self, subject.ty, position, Anchor::JumpTable(self.machine.jump_tables.len() as u32 - 1));
    }
}

fn clusters(mut ranges: &[Range], allows_tables: bool) -> Vec<Cluster<'_>> {
    let is_dense =
        |run: &[Range]| run[run.len() - 1].high.abs_diff(run[0].low) < MAX_ENTRIES_PER_RANGE * run.len() as u64;
    let mut clusters = Vec::new();
    while !ranges.is_empty() {
        let dense = if is_dense(ranges) {
            ranges.len()
        } else {
            (1..=ranges.len()).take_while(|&count| is_dense(&ranges[..count])).count()
        };
        let cluster;
        (cluster, ranges) = ranges.split_at(if allows_tables && dense >= MIN_TABLE_RANGES { dense } else { 1 });
        clusters.push(cluster);
    }
    clusters
}
