//! Shuffles, between vectors of either length.
//!
//! One is done by the known permutation that comes closest and a move for each lane that it misses, or by a table.

use lowr_codegen::machine::Virtual;
use lowr_ir::{Instruction, Opcode, Value};
use smallvec::SmallVec;

use super::{Selector, Step, binary, bytes, constants, folds, lanes, lists, size_of, unary};
use crate::instructions::{Op, Size};
use crate::select::build::simd_class;

/// A look-up takes as many, with the load of its indices.
const MOST_INSTRUCTIONS: usize = 3;

/// Which of two sources, and which lane of it.
type Pick = (u8, u8);

struct Shuffle {
    sources: [Value; 2],
    /// `None` where any value will do.
    picks: SmallVec<[Option<Pick>; 16]>,
    size: Size,
}

pub fn select(s: &mut Selector, instruction: &Instruction) -> Virtual {
    let mut shuffle = Shuffle::new(s, instruction);
    if let Some(scalar) = shuffle.only_lane().and_then(|(vector, lane)| lanes::inserted(s, vector, lane)) {
        let is_single = shuffle.size.lanes() == 1;
        return if is_single { lanes::in_vector_register(s, scalar) } else { lanes::repeat(s, shuffle.size, scalar) };
    }
    while let Some(wider) = shuffle.widened() {
        shuffle = wider;
    }
    if let Some(step) = shuffle.as_narrowing(s) {
        return step.emit(s);
    }
    let plan = shuffle.best_plan(size_of(s, shuffle.sources[0]).is_long());
    if shuffle.cost(plan) <= MOST_INSTRUCTIONS { shuffle.follow(s, plan) } else { shuffle.look_up(s) }
}

/// The vector and the lane, if the instruction puts one lane everywhere.
pub fn repeated_lane(s: &Selector, instruction: &Instruction) -> Option<(Value, u8)> {
    (instruction.opcode == Opcode::ShuffleVector).then(|| Shuffle::new(s, instruction).only_lane())?
}

#[derive(Clone, Copy, PartialEq)]
enum Pattern {
    Unchanged,
    Repeat(u8),
    /// Each of these three has a first form and a second.
    Zip(u8),
    Unzip(u8),
    Transpose(u8),
    /// A run of the lanes of both sources, from this one on.
    Run(u8),
    /// Reverses the lanes within blocks of so many.
    Reverse(u8),
}

impl Pattern {
    fn all(lanes: u8, repeated: u8) -> impl Iterator<Item = Pattern> {
        let pairs = (0..2).flat_map(|form| [Pattern::Zip(form), Pattern::Unzip(form), Pattern::Transpose(form)]);
        let reversals = (1..=lanes.ilog2()).map(|log| Pattern::Reverse(1 << log));
        let moving = [Pattern::Repeat(repeated)].into_iter().chain(pairs).chain((1..lanes).map(Pattern::Run));
        [Pattern::Unchanged].into_iter().chain(moving.chain(reversals).filter(move |_| lanes > 1))
    }

    fn pick(self, lane: u8, lanes: u8) -> Pick {
        let of_both = |index: u8| (index / lanes, index % lanes);
        match self {
            Pattern::Unchanged => (0, lane),
            Pattern::Repeat(only) => (0, only),
            Pattern::Zip(form) => (lane % 2, lane / 2 + form * lanes / 2),
            Pattern::Unzip(form) => of_both(2 * lane + form),
            Pattern::Transpose(form) => (lane % 2, lane & !1 | form),
            Pattern::Run(start) => of_both(start + lane),
            Pattern::Reverse(block) => (0, lane ^ (block - 1)),
        }
    }

    fn cost(self, size: Size) -> usize {
        match self {
            Pattern::Unchanged => 0,
            Pattern::Reverse(block) if u32::from(block) * size.bits() > 64 => 2,
            _ => 1,
        }
    }

    fn emit(self, s: &mut Selector, size: Size, [first, second]: [Virtual; 2]) -> Virtual {
        let mut pair = |ops: [Op; 2], form: u8| binary(s, ops[usize::from(form)], size, first, second);
        match self {
            Pattern::Unchanged => first,
            Pattern::Repeat(lane) => Op::DupLane.at(size).n(first).second(lane).simd_value(s),
            Pattern::Zip(form) => pair([Op::Zip1, Op::Zip2], form),
            Pattern::Unzip(form) => pair([Op::Uzp1, Op::Uzp2], form),
            Pattern::Transpose(form) => pair([Op::Trn1, Op::Trn2], form),
            Pattern::Run(start) => {
                let op = if size.is_long() { Op::ExtLong } else { Op::Ext };
                op.at(bytes(size)).n(first).m(second).number((start << size.lane_log2()).into()).simd_value(s)
            }
            Pattern::Reverse(block) => match u32::from(block) * size.bits() {
                16 => unary(s, Op::Rev16Vector, size, first),
                32 => unary(s, Op::Rev32Vector, size, first),
                64 => unary(s, Op::Rev64Vector, size, first),
                _ => {
                    let halves = if block > 2 { unary(s, Op::Rev64Vector, size, first) } else { first };
                    Pattern::Run(block / 2).emit(s, size, [halves; 2])
                }
            },
        }
    }
}

#[derive(Clone, Copy)]
struct Plan {
    pattern: Pattern,
    size: Size,
    /// The source that each of the pattern's operands is.
    operands: [u8; 2],
}

impl Shuffle {
    fn new(s: &Selector, instruction: &Instruction) -> Shuffle {
        let (operands, size) = (s.view.operands(instruction), Size::of(instruction.ty));
        let (sources, lanes) = ([operands[0], operands[1]], u64::from(size_of(s, operands[0]).lanes()));
        let pick = |lane| {
            let index = s.view.lane(operands[2], lane)?;
            let source = *sources.get((index / lanes) as usize).filter(|&&source| !s.view.is_undefined(source))?;
            Some((u8::from(source != sources[0]), (index % lanes) as u8))
        };
        Shuffle { sources, picks: (0..size.lanes()).map(pick).collect(), size }
    }

    fn defined(&self) -> impl Iterator<Item = (u8, Pick)> {
        (0..).zip(&self.picks).filter_map(|(lane, &pick)| Some((lane, pick?)))
    }

    fn uses(&self, source: u8) -> bool {
        self.defined().any(|(_, pick)| pick.0 == source)
    }

    fn only_lane(&self) -> Option<(Value, u8)> {
        let (_, first) = self.defined().next()?;
        self.defined().all(|it| it.1 == first).then_some((self.sources[usize::from(first.0)], first.1))
    }

    /// The same with lanes twice as wide, if they move in pairs.
    fn widened(&self) -> Option<Shuffle> {
        let joined = |pair: &[Option<Pick>]| {
            let wide = pair[0].or(pair[1]).map(|(source, lane)| (source, lane / 2));
            let is_part =
                |half: u8| pair[usize::from(half)].is_none_or(|it| wide == Some((it.0, it.1 / 2)) && it.1 % 2 == half);
            (is_part(0) && is_part(1)).then_some(wide)
        };
        let picks =
            (self.size.lane() != Size::D).then(|| self.picks.chunks(2).map(joined).collect::<Option<_>>())??;
        Some(Shuffle { picks, size: Size(self.size.0 + 1), ..*self })
    }

    /// A narrowing instruction can write its result after another half.
    fn as_narrowing(&self, s: &Selector) -> Option<Step> {
        let joins = self.picks[..] == [Some((0, 0)), Some((1, 0))] && self.size.lane() == Size::D;
        let [low, high] = self.sources.map(|half| joins.then(|| folds::source(s, half)).flatten());
        let high = high.filter(|high| !high.size.is_long())?;
        let size = high.size.vector(true);
        match low {
            _ if !high.narrows() => low?.joined_mean(s, high),
            Some(low) if [low.op, high.op] == [Op::Xtn; 2] => {
                Some(Step::new(Op::Uzp1, size, low.first).with(high.first))
            }
            _ => Some(Step { size, kept: Some(self.sources[0]), ..high }),
        }
    }

    /// The lanes that a plan gets wrong.
    fn misses(&self, plan: Plan) -> impl Iterator<Item = (u8, Pick)> {
        self.defined().filter(move |&(lane, wanted)| {
            let (operand, from) = plan.pattern.pick(lane, plan.size.lanes() as u8);
            (plan.operands[usize::from(operand)], from) != wanted
        })
    }

    fn cost(&self, plan: Plan) -> usize {
        plan.pattern.cost(plan.size) + self.misses(plan).take(MOST_INSTRUCTIONS + 1).count()
    }

    /// A short result may be the lower half of a permutation of long sources. A permutation beats a move
    /// into a lane, which overwrites its source.
    fn best_plan(&self, has_long_sources: bool) -> Plan {
        let bindings: &[[u8; 2]] = match [0, 1].map(|source| self.uses(source)) {
            [true, true] => &[[0, 1], [1, 0], [0, 0], [1, 1]],
            [_, only_second] => &[[only_second.into(); 2]],
        };
        let sizes =
            [self.size].into_iter().chain((has_long_sources && !self.size.is_long()).then(|| self.size.vector(true)));
        let repeated = self.defined().last().map_or(0, |(_, pick)| pick.1);
        let patterns = sizes.flat_map(|size| Pattern::all(size.lanes() as u8, repeated).map(move |it| (it, size)));
        let plans =
            patterns.flat_map(|(pattern, size)| bindings.iter().map(move |&operands| Plan { pattern, size, operands }));
        let unchanged = Plan { pattern: Pattern::Unchanged, size: self.size, operands: bindings[0] };
        plans.min_by_key(|&plan| (self.cost(plan), plan.pattern == Pattern::Unchanged)).unwrap_or(unchanged)
    }

    fn follow(&self, s: &mut Selector, plan: Plan) -> Virtual {
        let is_unary = matches!(plan.pattern, Pattern::Unchanged | Pattern::Repeat(_) | Pattern::Reverse(_));
        let first = s.register(self.sources[usize::from(plan.operands[0])]);
        let second = if is_unary { first } else { s.register(self.sources[usize::from(plan.operands[1])]) };
        let start = plan.pattern.emit(s, plan.size, [first, second]);
        self.misses(plan).fold(start, |vector, (lane, (source, from))| {
            let source = s.register(self.sources[usize::from(source)]);
            Op::MovLane
                .at(self.size.lane())
                .d(vector)
                .n(source)
                .number(from.into())
                .second(lane)
                .make(s, simd_class(self.size))
        })
    }

    fn look_up(&self, s: &mut Selector) -> Virtual {
        let (size, scale) = (bytes(self.size), self.size.lane_log2());
        let source_bytes = size_of(s, self.sources[0]).entire().bits() / 8;
        let tables = &self.sources[usize::from(!self.uses(0))..=usize::from(self.uses(1))];
        let index = |byte: u32| {
            let (source, lane) = self.picks[byte as usize >> scale].unwrap_or((0, 0));
            let start = if tables.len() == 2 { u32::from(source) * source_bytes } else { 0 };
            u64::from(start + (u32::from(lane) << scale) + byte % (1 << scale))
        };
        let indices = constants::by_lane(s, size, index);
        match *tables {
            [low, high] if source_bytes == 8 => {
                let both = Step::new(Op::Zip1, Size::D.vector(true), low).with(high).emit(s);
                binary(s, Op::Tbl1, size, both, indices)
            }
            _ => lists::look_up(s, [Op::Tbl1, Op::Tbl2][tables.len() - 1].at(size).m(indices), tables),
        }
    }
}
