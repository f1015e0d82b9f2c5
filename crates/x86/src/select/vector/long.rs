//! Shuffles of vectors longer than 128 bits. The legaliser cuts up those that are not cheap here.

use lowr_codegen::machine::Virtual;

use super::shuffle::{Picks, Shuffle};
use super::step::Step;
use super::{Vectors, direct, masks, selectors};
use crate::Subtarget;
use crate::features::Features;
use crate::instructions::{Field, Op, Width};

/// The order of four quarters that swaps the middle two.
const CROSSED: [u32; 4] = [0, 2, 1, 3];

/// In the order of their cost.
enum Plan {
    /// Every 128 bits are shuffled alike, each within its own.
    Repeated(Picks<16>),
    /// Each half is a half of a source.
    Halves(u32),
    /// Repeated, and then the middle quarters change places. This narrows lanes, and sorts even from odd ones.
    Crossed(Picks<16>),
    /// Bytes stay within their 128 bits.
    LookUp,
    /// One instruction with a table of lanes of this many bytes.
    Permute(Op, u32),
    /// Each source's lanes of this many bytes are permuted, and the results blended.
    Apart(u32),
}

impl Shuffle {
    pub fn is_cheap(&self, target: &Subtarget) -> bool {
        let is_simple = self.broadcast(target).is_some() || self.blend_size(target).is_some();
        target.has(Features::AVX2) && (is_simple || self.plan(target).is_some())
    }

    /// The pattern that every 128 bits follow, once the quarters are in this order.
    fn repeated(&self, place: impl Fn(usize) -> usize) -> Option<Picks<16>> {
        let (length, mut pattern) = (self.length(), [None; 16]);
        for (byte, pick) in (0..self.bytes.len()).filter_map(|byte| Some((byte, self.bytes[place(byte)]?))) {
            let local = pick / length * 16 + pick % 16;
            if pick % length / 16 != byte as u32 / 16 || *pattern[byte % 16].get_or_insert(local) != local {
                return None;
            }
        }
        Some(pattern)
    }

    fn plan(&self, target: &Subtarget) -> Option<Plan> {
        let (width, has_bytes) = (self.width(), target.has_op(Op::Pshufb, self.width()));
        if let Some(pattern) = self.repeated(|byte| byte).filter(|_| has_bytes) {
            return Some(Plan::Repeated(pattern));
        }
        if width == Width::Ymm {
            if let Some(halves) = self.lanes(16) {
                return Some(Plan::Halves(halves[0].unwrap_or(0) | halves[1].unwrap_or(0) << 4));
            }
            let is_one_step = self.is_single() && self.lanes(4).is_some();
            let crossed = self.repeated(|byte| CROSSED[byte / 8] as usize * 8 + byte % 8);
            if let Some(pattern) = crossed.filter(|_| !is_one_step) {
                return Some(Plan::Crossed(pattern));
            }
        }
        let size = [8, 4, 2].into_iter().find(|&size| self.lanes(size).is_some()).unwrap_or(1);
        let stays =
            (0..).zip(&self.bytes).all(|(byte, pick)| pick.is_none_or(|it| it % self.length() / 16 == byte / 16));
        let ops = match self.is_single() {
            true => [Op::Permb, Op::Permw, Op::Permd],
            false => [Op::Permt2b, Op::Permt2w, Op::Permt2d],
        };
        let op = ops[size.min(4).ilog2() as usize];
        match size {
            ..4 if stays && has_bytes => Some(Plan::LookUp),
            8 if width == Width::Ymm && (self.is_single() || !target.has_op(op, width)) => Some(Plan::Apart(8)),
            _ if target.has_op(op, width) => Some(Plan::Permute(op, size.min(4))),
            4 => Some(Plan::Apart(4)),
            _ => None,
        }
    }
}

impl Vectors<'_, '_> {
    pub(super) fn shuffle_long(&self, shuffle: &Shuffle, sources: [Virtual; 2]) -> Option<Virtual> {
        let each = |one: &dyn Fn(u32) -> Virtual, join: &dyn Fn(Virtual, Virtual) -> Virtual| {
            if shuffle.is_single() { one(0) } else { join(one(0), one(1)) }
        };
        Some(match shuffle.plan(self.target)? {
            Plan::Repeated(pattern) => self.shuffle_short(shuffle.sources, sources, pattern),
            Plan::Halves(number) => self.binary_with(Op::Perm2f128, sources[0], sources[1], number),
            Plan::Crossed(pattern) => self.unary_with(
                Op::PermqNumber,
                self.shuffle_short(shuffle.sources, sources, pattern),
                selectors(CROSSED),
            ),
            Plan::LookUp => {
                let own =
                    |source, byte: u32| shuffle.bytes[byte as usize].filter(|pick| pick / shuffle.length() == source);
                let one = |source: u32| {
                    let table = self.table(|byte| own(source, byte).map_or(super::PICKS_ZERO, |pick| pick as u8 % 16));
                    self.binary(Op::Pshufb, sources[source as usize], table)
                };
                each(&one, &|first, second| self.or(first, second))
            }
            Plan::Permute(op, size) if shuffle.is_single() => self.binary(op, self.indices(shuffle, size), sources[0]),
            Plan::Permute(op, size) => {
                let build = op.sized(self.width).reg(sources[0]).rm(sources[1]);
                self.finish(Step::from(build).with(self.indices(shuffle, size), Field::Vvvv))
            }
            Plan::Apart(size) => {
                let lanes = shuffle.lanes(size)?;
                let one = |source: u32| match size {
                    8 => self.unary_with(
                        Op::PermqNumber,
                        sources[source as usize],
                        selectors([0, 1, 2, 3].map(|lane| lanes[lane].unwrap_or(0))),
                    ),
                    _ => self.binary(Op::Permd, self.indices(shuffle, size), sources[source as usize]),
                };
                each(&one, &|first, second| self.blend_lanes(shuffle, 4, [first, second]))
            }
        })
    }

    /// Each lane of `size` bytes holds the index of the one that it picks.
    fn indices(&self, shuffle: &Shuffle, size: u32) -> Virtual {
        let lanes = shuffle.lanes(size).unwrap_or_default();
        let index = |byte: u32| lanes[(byte / size) as usize].filter(|_| byte.is_multiple_of(size)).unwrap_or(0) as u8;
        self.in_register(self.table(index))
    }

    /// Takes each lane of `size` bytes from the register that stands for its source.
    pub(super) fn blend_lanes(&self, shuffle: &Shuffle, size: u32, [first, second]: [Virtual; 2]) -> Virtual {
        let is_second = |lane: u32| {
            let bytes = &shuffle.bytes[(lane * size) as usize..][..size as usize];
            bytes.iter().flatten().any(|&pick| pick >= shuffle.length())
        };
        let count = shuffle.length() / size;
        let bits: u64 = (0..count).map(|lane| u64::from(is_second(lane)) << lane).sum();
        match (self.width, size) {
            (Width::Zmm, _) => {
                let mask = self.with(|s| s.temporary(s.target.mask_class()));
                self.with(|s| masks::number(s, mask, bits, count));
                self.masked(direct::masked_move(8 * size).sized(self.width).rm(second).into(), mask, Some(first))
            }
            (_, 4) => self.binary_with(Op::Blendps, first, second, bits as u32),
            (Width::Xmm, 2) => self.binary_with(Op::Pblendw, first, second, bits as u32),
            _ => {
                self.blend(self.in_register(self.table(|byte| 0xff * u8::from(is_second(byte / size)))), second, first)
            }
        }
    }
}
