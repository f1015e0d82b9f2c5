//! Shuffles. Any within 128 bits is taken as one of bytes, and gets the first pattern that fits, cheapest first.

use lowr_codegen::machine::Virtual;
use lowr_ir::{InstructionId, Opcode, Result, Type, Value, View};
use smallvec::SmallVec;

use super::{Rm, Selector, Vectors, any_operand, define, direct, facts, lanes, memory, selectors};
use crate::Subtarget;
use crate::features::Features;
use crate::instructions::{Op, Width};
use crate::legality::{lane_bits, vector_width};

/// For each lane of the result, its index among the lanes of two sources; `None` if any value will do.
pub type Picks<const LANES: usize> = [Option<u32>; LANES];

/// By the size of a lane: the instructions that interleave the lower and the upper halves of two vectors.
const INTERLEAVES: [(u32, [Op; 2]); 4] = [
    (8, [Op::Punpcklqdq, Op::Punpckhqdq]),
    (4, [Op::Punpckldq, Op::Punpckhdq]),
    (2, [Op::Punpcklwd, Op::Punpckhwd]),
    (1, [Op::Punpcklbw, Op::Punpckhbw]),
];

/// A shuffle whose result is as long as its sources, as one of bytes.
pub struct Shuffle {
    /// The first is that of the first defined byte. If there is only one, it is both.
    pub sources: [Value; 2],
    pub bytes: Lanes,
}

type Lanes = SmallVec<[Option<u32>; 64]>;

impl Shuffle {
    pub fn new(view: View, ty: Type, operands: &[Value]) -> Shuffle {
        let (size, length) = (lane_bits(ty) / 8, vector_width(ty).bytes());
        let mut sources = [operands[0], operands[1]];
        let pick = |byte: u32| {
            let pick = view.lane(operands[2], byte / size).filter(|&pick| pick < 2 * u64::from(ty.lanes()))?;
            Some(pick as u32 * size + byte % size).filter(|&pick| !view.is_undefined(sources[(pick / length) as usize]))
        };
        let mut bytes: Lanes = (0..length).map(pick).collect();
        if bytes.iter().flatten().next().is_some_and(|&pick| pick >= length) {
            sources.reverse();
            bytes.iter_mut().flatten().for_each(|pick| *pick ^= length);
        }
        if sources[0] == sources[1] || bytes.iter().flatten().all(|&pick| pick < length) {
            sources[1] = sources[0];
            bytes.iter_mut().flatten().for_each(|pick| *pick %= length);
        }
        Shuffle { sources, bytes }
    }

    pub fn length(&self) -> u32 {
        self.bytes.len() as u32
    }

    pub fn width(&self) -> Width {
        Width::of_bytes(self.length().into())
    }

    pub fn is_single(&self) -> bool {
        self.sources[0] == self.sources[1]
    }

    pub fn lanes(&self, size: u32) -> Option<Lanes> {
        whole_lanes(&self.bytes, size)
    }

    /// The instruction that copies the first lane to all, if that is the shuffle, with the lane's size.
    pub fn broadcast(&self, target: &Subtarget) -> Option<(Op, u32)> {
        let choices = [(Op::Pbroadcastq, 8), (Op::Pbroadcastd, 4), (Op::Pbroadcastw, 2), (Op::Pbroadcastb, 1)];
        let repeats =
            |size: u32| (0..).zip(&self.bytes).all(|(byte, pick)| pick.is_none_or(|pick| pick == byte % size));
        choices.into_iter().find(|&(op, size)| repeats(size) && target.has_op(op, self.width()))
    }

    /// The size of the lanes to choose among, if no byte changes its place.
    pub fn blend_size(&self, target: &Subtarget) -> Option<u32> {
        let stays = (0..).zip(&self.bytes).all(|(byte, pick)| pick.is_none_or(|pick| pick % self.length() == byte));
        let size = [4, 2, 1].into_iter().filter(|_| stays).find(|&size| self.lanes(size).is_some())?;
        let is_present = match self.width() {
            Width::Zmm => target.can_mask(direct::masked_move(8 * size), Width::Zmm),
            _ => target.has(Features::SSE4_1),
        };
        (is_present || self.is_single()).then_some(size)
    }
}

pub fn shuffle(s: &mut Selector, id: InstructionId, operands: &[Value]) -> Result<()> {
    let (view, ty) = (s.view, s.view.function[id].ty);
    if view.type_of(operands[0]) != ty {
        return take_or_join_halves(s, id, operands);
    }
    let result = Vectors::new(s, ty).shuffle(&Shuffle::new(view, ty, operands));
    result.map(|result| define(s, id, result)).ok_or_else(|| s.unsupported("this shuffle"))
}

fn take_or_join_halves(s: &mut Selector, id: InstructionId, operands: &[Value]) -> Result<()> {
    let (from, into) = (vector_width(s.view.type_of(operands[0])), vector_width(s.view.function[id].ty));
    let Some(start) = s.view.run_start(operands[2]) else { return Err(s.unsupported("this shuffle")) };
    let (to, first) = (s.result(id), s.register(operands[0]));
    if into > from && !s.view.is_undefined(operands[1]) {
        let op = if into == Width::Ymm { Op::Insertf128 } else { Op::Insertf64x4 };
        op.sized(into).to(to).reg(first).rm(any_operand(s, operands[1])).number(1).emit(s);
    } else if start > 0 {
        let op = if from == Width::Ymm { Op::Extractf128 } else { Op::Extractf64x4 };
        op.sized(from).to(to).reg(first).number(1).emit(s);
    } else {
        s.copy(to, first);
    }
    Ok(())
}

fn is_from_first<const LANES: usize>(picks: Picks<LANES>) -> bool {
    picks.iter().flatten().all(|&pick| pick < LANES as u32)
}

/// Whether the picks are those that `pattern` gives. Where there is only one source, it stands for both.
fn follows<const LANES: usize>(picks: Picks<LANES>, pattern: impl Fn(u32) -> u32) -> bool {
    let range = if is_from_first(picks) { LANES } else { 2 * LANES } as u32;
    (0..).zip(picks).all(|(lane, pick)| pick.is_none_or(|pick| pick == pattern(lane) % range))
}

/// The same shuffle on lanes of `size` bytes, if it moves those whole.
fn whole_lanes(bytes: &[Option<u32>], size: u32) -> Option<Lanes> {
    let mut picks = Lanes::from_elem(None, bytes.len() / size as usize);
    for (byte, pick) in (0..).zip(bytes).filter_map(|(byte, &pick): (u32, _)| Some((byte, pick?))) {
        if pick % size != byte % size || *picks[(byte / size) as usize].get_or_insert(pick / size) != pick / size {
            return None;
        }
    }
    Some(picks)
}

fn widened<const LANES: usize>(bytes: Picks<16>) -> Option<Picks<LANES>> {
    whole_lanes(&bytes, 16 / LANES as u32)?[..].try_into().ok()
}

/// Any lane that may have any value keeps its own.
fn completed(picks: &[Option<u32>]) -> [u32; 4] {
    std::array::from_fn(|lane| picks[lane].unwrap_or(lane as u32))
}

/// The picks from one of the sources, as if it were the only one.
fn from_source<const LANES: usize>(picks: Picks<LANES>, source: u32) -> Picks<LANES> {
    picks.map(|pick| pick.filter(|pick| pick / LANES as u32 == source).map(|pick| pick % LANES as u32))
}

impl Vectors<'_, '_> {
    fn shuffle(&self, shuffle: &Shuffle) -> Option<Virtual> {
        let (sources, blend_size) = (shuffle.sources, shuffle.blend_size(self.target));
        if let Some((op, size)) = shuffle.broadcast(self.target).filter(|_| blend_size.is_none()) {
            return Some(self.unary(op, self.first_lane(sources[0], size)));
        }
        if let Some(result) = self.clear_end(shuffle) {
            return Some(result);
        }
        let first = self.register(sources[0]);
        let registers = [first, if shuffle.is_single() { first } else { self.register(sources[1]) }];
        match (blend_size, shuffle.bytes[..].try_into()) {
            (Some(_), _) if shuffle.is_single() => Some(first),
            (Some(size), _) => Some(self.blend_lanes(shuffle, size, registers)),
            (None, Ok(bytes)) => Some(self.shuffle_short(sources, registers, bytes)),
            (None, Err(_)) => self.shuffle_long(shuffle, registers),
        }
    }

    /// Where a broadcast finds its `size` bytes: in the scalar that was put there, if that can be seen.
    fn first_lane(&self, mut vector: Value, size: u32) -> Rm {
        // Through the joins that made a longer vector of it.
        for _ in [Width::Zmm, Width::Ymm] {
            let join = self.view.defined_by(vector, Opcode::ShuffleVector).map(|it| self.view.operands(it));
            vector = join.filter(|it| self.view.run_start(it[2]) == Some(0)).map_or(vector, |it| it[0]);
        }
        let insertion = self.view.defined_by(vector, Opcode::InsertElement).filter(|it| lane_bits(it.ty) == 8 * size);
        let scalar = insertion.map(|it| self.view.operands(it)).filter(|it| self.view.int(it[2]) == Some(0));
        match scalar.map(|operands| operands[1]) {
            Some(scalar) => self.with(|s| {
                memory::loaded(s, scalar).map_or_else(|| lanes::alone(s, scalar, 8 * size).0.into(), Rm::Memory)
            }),
            None => self.register(vector).into(),
        }
    }

    /// For a shuffle of 128 bits that keeps the first bytes, and takes zeros for the rest.
    fn clear_end(&self, Shuffle { sources, bytes }: &Shuffle) -> Option<Virtual> {
        let kept = (0..).zip(bytes).take_while(|&(byte, &pick)| pick == Some(byte)).count();
        let clears = facts::is_zero(self.view, sources[1]) && bytes[kept..].iter().flatten().all(|&pick| pick >= 16);
        (clears && self.width == Width::Xmm).then(|| match facts::ends_in_zeros(self.view, sources[0], kept as u32) {
            true => self.register(sources[0]),
            false => self.and(self.register(sources[0]), self.constant(!u128::MAX.unbounded_shl(8 * kept as u32))),
        })
    }

    /// Shuffles each 128 bits alike.
    pub(super) fn shuffle_short(&self, values: [Value; 2], registers: [Virtual; 2], bytes: Picks<16>) -> Virtual {
        let quick = self.by_one_instruction(registers, bytes).or_else(|| self.pack(values, registers, bytes));
        quick.unwrap_or_else(|| self.shuffle_bytes(registers, bytes))
    }

    fn by_one_instruction(&self, [first, second]: [Virtual; 2], bytes: Picks<16>) -> Option<Virtual> {
        let (dwords, is_single) = (widened::<4>(bytes), is_from_first(bytes));
        let second = if is_single { first } else { second };
        if is_single && follows(bytes, |byte| byte) {
            return Some(first);
        }
        if let Some(dwords) = dwords.filter(|_| is_single) {
            return Some(self.permute(first, completed(&dwords)));
        }
        for (size, ops) in INTERLEAVES {
            for (half, op) in (0..).zip(ops) {
                if follows(bytes, |byte| byte / size % 2 * 16 + half * 8 + byte / (2 * size) * size + byte % size) {
                    return Some(self.binary(op, first, second));
                }
            }
        }
        if self.width == Width::Xmm
            && dwords.is_some_and(|dwords| follows(dwords, |lane| if lane == 0 { 0 } else { 4 + lane }))
        {
            return Some(self.binary(Op::MovssMerge, second, first));
        }
        let shift = (1..16).find(|shift| is_single && follows(bytes, |byte| (byte + shift).min(15)));
        let shift = shift.filter(|&shift| bytes[(16 - shift) as usize..].iter().all(Option::is_none))?;
        Some(self.unary_with(Op::Psrldq, first, shift))
    }

    /// Takes the even bytes or words by an instruction that saturates, having made sure that it does not.
    fn pack(&self, values: [Value; 2], registers: [Virtual; 2], bytes: Picks<16>) -> Option<Virtual> {
        let size = [1, 2].into_iter().find(|size| follows(bytes, |byte| byte / size * 2 * size + byte % size))?;
        let are_masks = values.iter().all(|&value| facts::is_mask(self.view, value, 16 * size));
        let fit = |source: usize| {
            let (register, fits) = (registers[source], |bits| facts::fits(self.view, values[source], 16 * size, bits));
            match size {
                _ if are_masks => register,
                1 if !fits(8) => self.and(register, self.constant(super::LOW_BYTES)),
                2 if !fits(15) => self.unary_with(Op::PsradNumber, self.unary_with(Op::PslldNumber, register, 16), 16),
                _ => register,
            }
        };
        let op = match size {
            1 if are_masks => Op::Packsswb,
            1 => Op::Packuswb,
            _ => Op::Packssdw,
        };
        let first = fit(0);
        Some(self.binary(op, first, if is_from_first(bytes) { first } else { fit(1) }))
    }

    fn shuffle_bytes(&self, sources: [Virtual; 2], bytes: Picks<16>) -> Virtual {
        if let Some(dwords) = widened(bytes) {
            return self.shuffle_dwords(sources, dwords);
        }
        if let Some(shift) = (1..16).find(|shift| follows(bytes, |byte| byte + shift)) {
            return self.rotate(sources, shift);
        }
        if self.has(Features::SSSE3) {
            return self.look_up(sources, bytes);
        }
        if let Some(words) = widened(bytes) {
            return self.shuffle_words(sources, words);
        }
        if !is_from_first(bytes) {
            let single = |source: u32| {
                let (sources, bytes) = ([sources[source as usize]; 2], from_source(bytes, source));
                self.by_one_instruction(sources, bytes).unwrap_or_else(|| self.shuffle_bytes(sources, bytes))
            };
            return self.merge(single(0), single(1), bytes);
        }
        // Each byte is doubled into a word.
        let double = |half: usize| self.binary(INTERLEAVES[3].1[half], sources[0], sources[0]);
        if let Some(&only) = bytes.iter().flatten().next().filter(|&&only| follows(bytes, |_| only)) {
            return self.shuffle_words([double(only as usize / 8); 2], [Some(only % 8); 8]);
        }
        let (words, low_bytes) = ([double(0), double(1)], self.constant(super::LOW_BYTES));
        let half =
            |start: usize| self.and(self.shuffle_words(words, std::array::from_fn(|at| bytes[start + at])), low_bytes);
        self.binary(Op::Packuswb, half(0), half(8))
    }

    /// The sixteen bytes from `shift` on, of the two sources in a row.
    fn rotate(&self, [first, second]: [Virtual; 2], shift: u32) -> Virtual {
        if self.has(Features::SSSE3) {
            return self.binary_with(Op::Palignr, second, first, shift);
        }
        self.or(self.unary_with(Op::Psrldq, first, shift), self.unary_with(Op::Pslldq, second, 16 - shift))
    }

    fn look_up(&self, sources: [Virtual; 2], bytes: Picks<16>) -> Virtual {
        let from = |source: u32| {
            let table = from_source(bytes, source).map(|pick| pick.map_or(super::PICKS_ZERO, |pick| pick as u8));
            self.binary(Op::Pshufb, sources[source as usize], self.constant(u128::from_le_bytes(table)))
        };
        if is_from_first(bytes) { from(0) } else { self.or(from(0), from(1)) }
    }

    /// Takes each lane from where it already is, in the vector that stands for its source.
    fn merge<const LANES: usize>(&self, first: Virtual, second: Virtual, picks: Picks<LANES>) -> Virtual {
        let is_first = |byte: usize| picks[byte * LANES / 16].is_some_and(|pick| pick < LANES as u32);
        let mask = u128::from_le_bytes(std::array::from_fn(|byte| if is_first(byte) { 0xff } else { 0 }));
        self.blend(self.in_register(self.constant(mask)), first, second)
    }

    /// `shufps` fills each half of its result from one vector, so a half with two sources is gathered first.
    fn shuffle_dwords(&self, sources: [Virtual; 2], dwords: Picks<4>) -> Virtual {
        let source = |pick: u32| sources[pick as usize / 4];
        let [(low, a, b), (high, c, d)] = [0, 2].map(|start| {
            let left = dwords[start].or(dwords[start + 1]).unwrap_or(0);
            let right = dwords[start + 1].unwrap_or(left);
            if left / 4 == right / 4 {
                return (source(left), left, right);
            }
            (self.binary_with(Op::Shufps, source(left), source(right), selectors([left, left, right, right])), 0, 2)
        });
        self.binary_with(Op::Shufps, low, high, selectors([a, b, c, d]))
    }

    fn shuffle_words(&self, sources: [Virtual; 2], words: Picks<8>) -> Virtual {
        let single = |source: u32| self.permute_words(sources[source as usize], from_source(words, source));
        match [0, 1].map(|source| from_source(words, source) == [None; 8]) {
            [_, true] => single(0),
            [true, _] => single(1),
            _ => self.merge(single(0), single(1), words),
        }
    }

    /// Brings to each half the two dwords that it needs first, and orders the words within it. What a half needs of
    /// further dwords is moved word by word.
    fn permute_words(&self, source: Virtual, words: Picks<8>) -> Virtual {
        let (mut dwords, mut order): (Picks<4>, Picks<8>) = ([None; 4], [None; 8]);
        for (lane, pick) in words.into_iter().enumerate().filter_map(|(lane, pick)| Some((lane, pick?))) {
            let places = [lane / 2, (lane / 2) ^ 1];
            let known = places.into_iter().find(|&place| dwords[place] == Some(pick / 2));
            if let Some(place) = known.or_else(|| places.into_iter().find(|&place| dwords[place].is_none())) {
                (dwords[place], order[lane]) = (Some(pick / 2), Some(place as u32 % 2 * 2 + pick % 2));
            }
        }
        let steps = [(Op::Pshufd, &dwords[..]), (Op::Pshuflw, &order[..4]), (Op::Pshufhw, &order[4..])];
        let steps = steps.into_iter().map(|(op, picks)| (op, completed(picks))).filter(|step| step.1 != [0, 1, 2, 3]);
        let ordered = steps.fold(source, |vector, (op, picks)| self.unary_with(op, vector, selectors(picks)));
        let strays = (0..8).filter_map(|lane| Some((lane, words[lane].filter(|_| order[lane].is_none())?)));
        strays.fold(ordered, |vector, (lane, pick)| {
            let word = self.with(|s| super::lanes::word(s, source, pick.into()));
            self.binary_with(Op::Pinsrw, vector, word, lane as u32)
        })
    }
}
