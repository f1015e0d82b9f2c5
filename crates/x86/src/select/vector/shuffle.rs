//! Shuffles. Any within 128 bits is taken as one of bytes, and gets the first pattern that fits, cheapest first.

use lowr_codegen::machine::Virtual;
use lowr_codegen::select::Select;
use lowr_ir::{InstructionId, Result, Value};

use super::{Selector, Vectors, define, facts, selectors};
use crate::features::Features;
use crate::instructions::{Op, Width};
use crate::legality::lane_bits;
use crate::registers::FILE;

/// For each lane of the result, its index among the lanes of two sources; `None` if any value will do.
type Picks<const LANES: usize> = [Option<u32>; LANES];

/// By the size of a lane: the instructions that interleave the lower and the upper halves of two vectors.
const INTERLEAVES: [(u32, [Op; 2]); 4] = [
    (8, [Op::Punpcklqdq, Op::Punpckhqdq]),
    (4, [Op::Punpckldq, Op::Punpckhdq]),
    (2, [Op::Punpcklwd, Op::Punpckhwd]),
    (1, [Op::Punpcklbw, Op::Punpckhbw]),
];

pub fn shuffle(s: &mut Selector, id: InstructionId, operands: &[Value]) -> Result<()> {
    let (view, ty) = (s.view, s.view.function[id].ty);
    if view.type_of(operands[0]) != ty {
        return take_or_join_halves(s, id, operands);
    }
    let (size, mut sources) = (lane_bits(ty) / 8, [operands[0], operands[1]]);
    let mut bytes: Picks<16> = std::array::from_fn(|byte| {
        let pick = view.lane(operands[2], byte as u32 / size).filter(|&pick| pick < 2 * u64::from(ty.lanes()))?;
        Some(pick as u32 * size + byte as u32 % size).filter(|&pick| !view.is_undefined(sources[pick as usize / 16]))
    });
    // The first source becomes that of the first defined byte.
    if bytes.iter().flatten().next().is_some_and(|&pick| pick >= 16) {
        sources.reverse();
        bytes = bytes.map(|pick| Some(pick? ^ 16));
    }
    if sources[0] == sources[1] || is_from_first(bytes) {
        (sources[1], bytes) = (sources[0], bytes.map(|pick| Some(pick? % 16)));
    }
    let v = Vectors::new(s, ty);
    let kept = (0..).zip(bytes).take_while(|&(byte, pick)| pick == Some(byte)).count();
    if facts::is_zero(view, sources[1]) && bytes[kept..].iter().flatten().all(|&pick| pick >= 16) {
        let (first, is_clean) = (v.register(sources[0]), facts::ends_in_zeros(view, sources[0], kept as u32));
        let result = if is_clean { first } else { v.and(first, v.constant(!u128::MAX.unbounded_shl(8 * kept as u32))) };
        define(s, id, result);
        return Ok(());
    }
    let registers =
        if sources[0] == sources[1] { [v.register(sources[0]); 2] } else { sources.map(|it| v.register(it)) };
    let result = v.by_one_instruction(registers, bytes).or_else(|| v.pack(sources, registers, bytes));
    let result = result.unwrap_or_else(|| v.shuffle_bytes(registers, bytes));
    define(s, id, result);
    Ok(())
}

fn take_or_join_halves(s: &mut Selector, id: InstructionId, operands: &[Value]) -> Result<()> {
    let (source, ty) = (s.view.type_of(operands[0]), s.view.function[id].ty);
    let width = |ty| s.target.class(ty).map(|class| Width::of_bytes(FILE.class(class).spill.size));
    let (Some(from), Some(into), Some(start)) = (width(source), width(ty), s.view.run_start(operands[2])) else {
        return Err(s.unsupported("this shuffle"));
    };
    let (to, first) = (s.result(id), s.register(operands[0]));
    if into > from {
        let op = if into == Width::Ymm { Op::Insertf128 } else { Op::Insertf64x4 };
        op.sized(into).to(to).reg(first).rm(s.register(operands[1])).number(1).emit(s);
    } else {
        let op = if from == Width::Ymm { Op::Extractf128 } else { Op::Extractf64x4 };
        op.sized(from).to(to).reg(first).number((start > 0).into()).emit(s);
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

/// The same shuffle on fewer and wider lanes, if it moves those whole.
fn widened<const LANES: usize>(bytes: Picks<16>) -> Option<Picks<LANES>> {
    let (size, mut picks) = (16 / LANES as u32, [None; LANES]);
    for (byte, pick) in (0..).zip(bytes).filter_map(|(byte, pick): (u32, _)| Some((byte, pick?))) {
        if pick % size != byte % size || *picks[(byte / size) as usize].get_or_insert(pick / size) != pick / size {
            return None;
        }
    }
    Some(picks)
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
        if dwords.is_some_and(|dwords| follows(dwords, |lane| if lane == 0 { 0 } else { 4 + lane })) {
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
                1 if !fits(8) => self.and(register, self.constant(u128::MAX / 0x101)),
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
        let (words, low_bytes) = ([double(0), double(1)], self.constant(u128::MAX / 0x101));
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
        const ZERO: u8 = 0x80;
        let from = |source: u32| {
            let table = from_source(bytes, source).map(|pick| pick.map_or(ZERO, |pick| pick as u8));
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
