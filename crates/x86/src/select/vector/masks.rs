//! Mask registers: comparisons into them, selects by them, and the ways between them, integers and vectors.
//!
//! The bits above a mask's lanes are arbitrary. Without AVX-512VL or BW, some vectors have no instructions that use
//! these registers. Their masks are then made and used as wide lanes, as they are without AVX-512.

use lowr_codegen::legalise::Operation;
use lowr_codegen::machine::Virtual;
use lowr_ir::{Instruction, IntPredicate, Intrinsic, Opcode, Type, Value};

use super::step::Step;
use super::{Mem, Selector, Vectors, direct, facts, floats, integer};
use crate::instructions::{Access, Field, Op, Width};
use crate::legality::{is_mask_type, lane_bits};
use crate::registers::{GENERAL_32, GENERAL_64, VECTOR_128};

/// The choice among instructions for 16, 32 and 64 bits.
fn for_bits(lanes: u32, choices: [Op; 3]) -> Op {
    choices[lanes.max(16).ilog2() as usize - 4]
}

pub fn from_general(s: &mut Selector, to: Virtual, bits: Virtual, lanes: u32) {
    for_bits(lanes, [Op::KmovwFromGeneral, Op::KmovdFromGeneral, Op::KmovqFromGeneral]).plain().to(to).rm(bits).emit(s);
}

pub fn to_general(s: &mut Selector, to: Virtual, mask: Virtual, lanes: u32) {
    for_bits(lanes, [Op::KmovwToGeneral, Op::KmovdToGeneral, Op::KmovqToGeneral]).plain().to(to).rm(mask).emit(s);
}

pub fn number(s: &mut Selector, to: Virtual, bits: u64, lanes: u32) {
    let bits = integer::in_register(s, Width::Qword, bits as i64);
    from_general(s, to, bits, lanes);
}

pub fn load(s: &mut Selector, to: Virtual, lanes: u32, from: Mem) {
    let bits = s.temporary(if lanes > 32 { GENERAL_64 } else { GENERAL_32 });
    super::memory::load_part(s, bits, Type::int(lanes.max(8)), from);
    from_general(s, to, bits, lanes);
}

/// The bits of a constant mask, be it a vector or an integer.
fn known(s: &Selector, mask: Value) -> Option<u64> {
    let ty = s.view.type_of(mask);
    let bit = |lane| (s.view.lane(mask, lane).unwrap_or(0) & 1) << lane;
    if ty.is_vector() { mask.is_constant().then(|| (0..ty.lanes()).map(bit).sum()) } else { s.view.unsigned(mask) }
}

pub fn is_all_set(s: &Selector, mask: Value, lanes: u32) -> bool {
    known(s, mask).is_some_and(|bits| bits.trailing_ones() >= lanes)
}

/// A mask register for a vector of `i1` or for an integer.
pub fn register(s: &mut Selector, mask: Value) -> Virtual {
    let ty = s.view.type_of(mask);
    let lanes = if ty.is_vector() { ty.lanes() } else { ty.bits() };
    if ty.is_vector() && !mask.is_constant() {
        return s.register(mask);
    }
    of_bits(s, mask, lanes)
}

/// A mask register for the low bits of an integer, or for a constant.
pub fn of_bits(s: &mut Selector, mask: Value, lanes: u32) -> Virtual {
    let narrow = s.repeatable(mask).filter(|it| it.opcode == Opcode::ZExt).map(|it| s.view.operands(it)[0]);
    let mask = narrow.filter(|&it| s.view.type_of(it).bits() >= lanes).unwrap_or(mask);
    if let Some(source) = packed_source(s, mask) {
        return s.register(source);
    }
    let to = s.temporary(s.target.mask_class());
    match known(s, mask) {
        Some(bits) => number(s, to, bits, lanes),
        None => {
            let bits = s.register(mask);
            from_general(s, to, bits, lanes);
        }
    }
    to
}

/// The mask that an integer was made of.
fn packed_source(s: &Selector, bits: Value) -> Option<Value> {
    let bits = s.view.defined_by(bits, Opcode::Trunc).map_or(bits, |it| s.view.operands(it)[0]);
    let call = Operation::of(s.view, s.repeatable(bits).filter(|it| it.opcode == Opcode::Call)?);
    let is_packed = call.intrinsic == Some(Intrinsic::SignBits) && is_mask_type(s.view.type_of(call.operands[0]));
    is_packed.then(|| call.operands[0])
}

/// An instruction whose result is a mask.
pub fn select(s: &mut Selector, instruction: &Instruction) -> Virtual {
    let (operands, lanes) = (s.view.operands(instruction), instruction.ty.lanes());
    let logic = |s: &mut Selector, ops, left: Virtual, right: Virtual| {
        let class = s.target.mask_class();
        for_bits(lanes, ops).sized(Width::Ymm).reg(left).rm(right).make(s, class)
    };
    let (and, and_not) = ([Op::Kandw, Op::Kandd, Op::Kandq], [Op::Kandnw, Op::Kandnd, Op::Kandnq]);
    let or = [Op::Korw, Op::Kord, Op::Korq];
    match (instruction.opcode, operands) {
        (Opcode::ICmp | Opcode::FCmp | Opcode::Trunc, _) => {
            Vectors::new(s, s.view.type_of(operands[0])).test(instruction, None)
        }
        (Opcode::Select, _) => {
            let [mask, if_set, if_clear] = [0, 1, 2].map(|index| register(s, operands[index]));
            let (set, clear) = (logic(s, and, mask, if_set), logic(s, and_not, mask, if_clear));
            logic(s, or, set, clear)
        }
        (Opcode::Xor, &[mask, ones]) if is_all_set(s, ones, lanes) => {
            let class = s.target.mask_class();
            for_bits(lanes, [Op::Knotw, Op::Knotd, Op::Knotq]).plain().rm(register(s, mask)).make(s, class)
        }
        (opcode, _) => {
            if opcode == Opcode::And
                && let Some(result) =
                    masked_test(s, operands[0], operands[1]).or_else(|| masked_test(s, operands[1], operands[0]))
            {
                return result;
            }
            let [left, right] = [0, 1].map(|index| register(s, operands[index]));
            let others = if opcode == Opcode::Or { or } else { [Op::Kxorw, Op::Kxord, Op::Kxorq] };
            logic(s, if opcode == Opcode::And { and } else { others }, left, right)
        }
    }
}

/// The comparison that gives `mask` to its one user, with the type that it compares.
fn comparison<'a>(s: &Selector<'a>, mask: Value) -> Option<(&'a Instruction, Type)> {
    let comparison = s.foldable(mask).filter(|it| matches!(it.opcode, Opcode::ICmp | Opcode::FCmp))?;
    Some((comparison, s.view.type_of(s.view.operands(comparison)[0])))
}

fn masked_test(s: &mut Selector, tested: Value, mask: Value) -> Option<Virtual> {
    let (comparison, ty) = comparison(s, tested).filter(|&(_, ty)| s.target.masks(ty))?;
    let mask = register(s, mask);
    Some(Vectors::new(s, ty).test(comparison, Some(mask)))
}

/// Gives an integer a mask's lanes.
pub fn bits(s: &mut Selector, to: Virtual, mask: Value) {
    let skips_masks = |&(it, ty): &(&Instruction, Type)| {
        !s.target.masks(ty) || lane_bits(ty) * ty.lanes() <= 256 && facts::tested_for_sign(s.view, it).is_some()
    };
    if let Some((comparison, ty)) = comparison(s, mask).filter(skips_masks) {
        let v = Vectors::new(s, ty);
        let signs =
            facts::tested_for_sign(v.view, comparison).map_or_else(|| v.wide_test(comparison), |it| v.register(it));
        let bits = v.sign_bits(signs);
        return s.copy(to, bits);
    }
    let (lanes, mask) = (s.view.type_of(mask).lanes(), register(s, mask));
    to_general(s, to, mask, lanes);
}

impl Vectors<'_, '_> {
    /// The mask register for a comparison or truncation of this type, in the lanes that `within` has set.
    fn test(&self, instruction: &Instruction, within: Option<Virtual>) -> Virtual {
        let (operands, to) = (self.view.operands(instruction), self.with(|s| s.temporary(s.target.mask_class())));
        if !self.target.masks(self.ty) {
            let bits = self.sign_bits(self.wide_test(instruction));
            self.with(|s| from_general(s, to, bits, self.ty.lanes()));
            return to;
        }
        let step = match instruction.opcode {
            Opcode::Trunc => {
                let op = self.by_lane([Op::Ptestmb, Op::Ptestmw, Op::Ptestmd, Op::Ptestmq]);
                op.sized(self.width).reg(self.register(operands[0])).rm(self.splat(1)).into()
            }
            Opcode::ICmp => self.integer_test(instruction.int_predicate(), operands[0], operands[1]),
            _ => {
                let build = self.pair(self.either(Op::CmppsMask, Op::CmppdMask), operands[0], operands[1]).build;
                build.number(floats::avx_predicate(instruction.float_predicate()).into()).into()
            }
        };
        self.with(|s| within.into_iter().fold(step, |step, mask| step.with(mask, Field::Mask)).emit(s, to));
        to
    }

    fn integer_test(&self, predicate: IntPredicate, left: Value, right: Value) -> Step {
        use IntPredicate::*;
        let number = match predicate {
            Eq => 0,
            Slt | Ult => 1,
            Sle | Ule => 2,
            Ne => 4,
            Sge | Uge => 5,
            Sgt | Ugt => 6,
        };
        if predicate.is_equality() && facts::is_zero(self.view, right) {
            let and = self.with(|s| s.foldable(left)).filter(|it| it.opcode == Opcode::And);
            let ops = match predicate {
                Eq => [Op::Ptestnmb, Op::Ptestnmw, Op::Ptestnmd, Op::Ptestnmq],
                _ => [Op::Ptestmb, Op::Ptestmw, Op::Ptestmd, Op::Ptestmq],
            };
            return match and.map(|and| self.view.operands(and)) {
                Some(both) => self.pair(self.by_lane(ops), both[0], both[1]),
                None => self.by_lane(ops).sized(self.width).reg(self.register(left)).rm(self.register(left)).into(),
            };
        }
        let ops = match predicate.is_signed() {
            true => [Op::Pcmpb, Op::Pcmpw, Op::Pcmpd, Op::Pcmpq],
            false => [Op::Pcmpub, Op::Pcmpuw, Op::Pcmpud, Op::Pcmpuq],
        };
        self.pair(self.by_lane(ops), left, right).build.number(number).into()
    }

    /// A comparison or truncation of this type, as lanes of all ones or all zeros.
    pub(super) fn wide_test(&self, instruction: &Instruction) -> Virtual {
        let operands = self.view.operands(instruction);
        match instruction.opcode {
            Opcode::ICmp => self.compare(instruction.int_predicate(), operands[0], operands[1]),
            Opcode::FCmp => self.compare_floats(instruction.float_predicate(), operands[0], operands[1]),
            _ => self.subtract(self.zero(), self.and(self.register(operands[0]), self.splat(1))),
        }
    }

    /// A mask of either form, as lanes of this type that are all ones or all zeros.
    pub(super) fn wide_mask(&self, mask: Value) -> Virtual {
        if !is_mask_type(self.view.type_of(mask)) {
            return self.register(mask);
        }
        let compared = self.with(|s| comparison(s, mask));
        if let Some((comparison, _)) = compared.filter(|&(_, ty)| lane_bits(ty) == self.bits && self.width < Width::Zmm)
        {
            return self.wide_test(comparison);
        }
        let (mask, spread) =
            (self.with(|s| register(s, mask)), self.by_lane([Op::Pmovm2b, Op::Pmovm2w, Op::Pmovm2d, Op::Pmovm2q]));
        if self.has_op(spread) {
            return self.unary(spread, mask);
        }
        if self.target.masks(self.ty) {
            return self.masked_copy(self.splat(u64::MAX), mask, None);
        }
        // Each byte gets the part of the mask that has its lane's bit, and then that bit alone.
        let bits = self.with(|s| {
            let bits = s.temporary(GENERAL_32);
            to_general(s, bits, mask, self.ty.lanes());
            Op::Movd.plain().rm(bits).make(s, VECTOR_128)
        });
        let lane = |byte: u32| 8 * byte / self.bits;
        let parts =
            self.binary(Op::Pshufb, self.unary(Op::Pbroadcastd, bits), self.table(|byte| (lane(byte) / 8) as u8));
        let own_bits = self.in_register(self.table(|byte| 1 << (lane(byte) % 8)));
        self.binary(Op::Pcmpeqb, self.and(parts, own_bits), own_bits)
    }

    pub(super) fn extend_mask(&self, mask: Value, is_signed: bool) -> Virtual {
        match is_signed {
            true => self.wide_mask(mask),
            false if self.target.masks(self.ty) => {
                self.masked_copy(self.splat(1), self.with(|s| register(s, mask)), None)
            }
            false => self.subtract(self.zero(), self.wide_mask(mask)),
        }
    }

    pub(super) fn select_by_register(&self, mask: Value, if_set: Value, if_clear: Value) -> Virtual {
        let folded = self.with(|s| s.foldable(if_set)).and_then(|it| self.step(it, Some(if_clear)));
        let (mask, kept) = (self.with(|s| register(s, mask)), self.unless_zero(if_clear));
        let Some(mut step) = folded else { return self.masked_copy(self.operand(if_set), mask, kept) };
        let twin =
            direct::evex_twin(step.build.op(), self.bits).filter(|&op| self.target.can_mask(op, step.build.width()));
        let tied = step.build.op().row().reg.filter(|reg| reg.access == Access::Modify).and(step.build.source());
        match twin.filter(|_| tied.is_none() || kept.is_none() || tied == kept) {
            Some(twin) => {
                step.build = step.build.as_op(twin);
                self.masked(step, mask, kept)
            }
            None => self.masked_copy(self.finish(step), mask, kept),
        }
    }

    /// What a masked instruction need not be given: where there is nothing to keep, it writes zeros.
    pub(super) fn unless_zero(&self, kept: Value) -> Option<Virtual> {
        (!facts::is_zero(self.view, kept) && !self.view.is_undefined(kept)).then(|| self.register(kept))
    }

    pub(super) fn masked_copy(&self, source: impl Into<super::Rm>, mask: Virtual, kept: Option<Virtual>) -> Virtual {
        self.masked(direct::masked_move(self.bits).sized(self.width).rm(source).into(), mask, kept)
    }

    pub(super) fn masked(&self, step: Step, mask: Virtual, kept: Option<Virtual>) -> Virtual {
        let step = step.with(mask, Field::Mask);
        self.with(|s| {
            let to = s.temporary(self.class);
            step.build.to(to).emit_masked(s, &step.implicit, kept);
            to
        })
    }
}
