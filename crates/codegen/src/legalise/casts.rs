//! Casts that change the width or the kind of a vector's lanes, without leaving the vector registers.
//!
//! A lane doubles by being interleaved with its upper half, and halves by a shuffle that leaves that half out.

use lowr_ir::{Opcode, Type, Value};

use super::Operation;
use super::integers::Extension;
use super::rewriter::{List, Rewriter};
use super::shuffles::Picks;

/// Longer vectors go lane by lane, which keeps the work linear.
pub const MOST_LANES_SHUFFLED: u32 = 256;

impl Rewriter<'_> {
    /// Whether a vector lies in vector registers, with integer lanes that shuffles can double and halve.
    pub fn is_resizable(&self, ty: Type) -> bool {
        matches!(ty.scalar(), Type::I8 | Type::I16 | Type::I32 | Type::I64)
            && (2..=MOST_LANES_SHUFFLED).contains(&ty.lanes())
            && !self.module().data_layout.big_endian
            && self.regular_piece(ty).is_some()
    }

    pub fn vector_cast_rule(&self, operation: Operation) -> Option<Value> {
        let (opcode, ty, value) = (operation.opcode(), operation.ty(), operation.operands[0]);
        let (from, words) = (self.ty(value), ty.with_scalar(Type::I32));
        let is_signed = matches!(opcode, Opcode::SExt | Opcode::SiToFp);
        let is_in_vectors = |ty: Type| ty.scalar() != Type::I1 && self.regular_piece(ty).is_some();
        if ty.lanes() > MOST_LANES_SHUFFLED || !is_in_vectors(from) || !is_in_vectors(ty) {
            return None;
        }
        let extension = if is_signed { Opcode::SExt } else { Opcode::ZExt };
        let same = |floats: Type| floats.with_scalar(Type::int(floats.bits()));
        let converts = |from: Type, to: Type| self.conversion_step(opcode, from, to).is_some();
        self.convert(opcode, value, ty).or_else(|| match opcode {
            Opcode::Trunc | Opcode::ZExt | Opcode::SExt if self.is_resizable(from) && self.is_resizable(ty) => {
                // Some targets only double or halve.
                let next = ty.with_scalar(Type::int(ty.bits().clamp(from.bits() / 2, 2 * from.bits())));
                Some(match self.convert(opcode, value, next) {
                    Some(nearer) => self.cast(opcode, nearer, ty),
                    None => self.resize_lanes(value, ty, Extension::signed_if(is_signed)),
                })
            }
            Opcode::SiToFp | Opcode::UiToFp if from.bits() < ty.bits() && converts(same(ty), ty) => {
                Some(self.cast(opcode, self.cast(extension, value, same(ty)), ty))
            }
            Opcode::FpToSi | Opcode::FpToUi if from.bits() > ty.bits() && converts(from, same(from)) => {
                Some(self.cast(Opcode::Trunc, self.cast(opcode, value, same(from)), ty))
            }
            Opcode::SiToFp | Opcode::UiToFp if from.bits() < 32 && self.is_resizable(from) => {
                self.convert(Opcode::SiToFp, self.cast(extension, value, words), ty)
            }
            Opcode::UiToFp if from == words => self.convert_unsigned(value, ty),
            Opcode::FpToSi | Opcode::FpToUi if ty.bits() < 32 && self.is_resizable(ty) => {
                Some(self.cast(Opcode::Trunc, self.convert(Opcode::FpToSi, value, words)?, ty))
            }
            _ => None,
        })
    }

    /// The vector whose lanes have these lower and upper halves.
    pub fn double_lanes(&self, low: Value, high: Value) -> Value {
        let ty = self.ty(low);
        let picks: Picks = (0..ty.lanes()).flat_map(|lane| [Some(lane), Some(ty.lanes() + lane)]).collect();
        self.bitcast(self.pick_lanes([low, high], &picks), ty.with_scalar(Type::int(2 * ty.bits())))
    }

    pub fn halve_lanes(&self, vector: Value) -> Value {
        let ty = self.ty(vector);
        let halves = self.bitcast(vector, Type::vector(Type::int(ty.bits() / 2), 2 * ty.lanes()));
        self.pick_lanes([halves; 2], &(0..ty.lanes()).map(|lane| Some(2 * lane)).collect::<Picks>())
    }

    fn resize_lanes(&self, vector: Value, ty: Type, extension: Extension) -> Value {
        let from = self.ty(vector);
        let repeat = |first: Value, bits: u32, step: &dyn Fn(Value) -> Value| {
            (0..from.bits().ilog2().abs_diff(bits.ilog2())).fold(first, |vector, _| step(vector))
        };
        let signs = |vector, by: u32| self.binary(Opcode::AShr, vector, self.splat(self.ty(vector), by.into()));
        if ty.bits() < from.bits() {
            // Clean lanes can be halved by saturating instructions, so clean them once if several steps would.
            let is_long_way = from.bits() >= 4 * ty.bits() && ty.bits() == 8;
            let first = if is_long_way { self.and(vector, self.splat(from, 0xff)) } else { vector };
            return repeat(first, ty.bits(), &|vector| self.halve_lanes(vector));
        }
        if extension != Extension::Sign {
            return repeat(vector, ty.bits(), &|low| self.double_lanes(low, self.zero(self.ty(low))));
        }
        // Few targets shift the widest lanes with their sign.
        let bits = ty.bits().min(32);
        let copies = repeat(vector, bits, &|low| self.double_lanes(low, low));
        let low = if bits > from.bits() { signs(copies, bits - from.bits()) } else { vector };
        if ty.bits() > bits { self.double_lanes(low, signs(low, bits - 1)) } else { low }
    }

    /// Both halves of a lane convert exactly, so only their sum rounds.
    fn convert_unsigned(&self, vector: Value, ty: Type) -> Option<Value> {
        let from = self.ty(vector);
        let high = self.convert(Opcode::SiToFp, self.lshr(vector, self.splat(from, 16)), ty)?;
        let low = self.convert(Opcode::SiToFp, self.and(vector, self.splat(from, 0xffff)), ty)?;
        let scale = self.splat_of(ty, self.power_of_two(ty.scalar(), 16, false));
        Some(self.binary(Opcode::FAdd, self.binary(Opcode::FMul, high, scale), low))
    }

    /// The most lanes that the target converts at a time, and the held vectors that they go from and to.
    fn conversion_step(&self, opcode: Opcode, from: Type, to: Type) -> Option<(u32, Type, Type)> {
        self.regular_piece(from).and(self.regular_piece(to))?;
        (1..=to.lanes().next_power_of_two().ilog2()).rev().map(|log| 1 << log).find_map(|step| {
            let room = |ty: Type| self.piece_type(Type::vector(ty.scalar(), step)).filter(|it| it.lanes() >= step);
            let (source, result) = (room(from)?, room(to)?);
            let (instruction, operands) = (&self.instruction(opcode, result), &[self.poison(source)]);
            self.is_legal(Operation::plain(instruction, operands)).then_some((step, source, result))
        })
    }

    /// A conversion that the target has, on as many lanes at a time as it can.
    pub fn convert(&self, opcode: Opcode, vector: Value, ty: Type) -> Option<Value> {
        let (step, source, result) = self.conversion_step(opcode, self.ty(vector), ty)?;
        let convert_from = |start: u32| {
            let end = ty.lanes().min(start + step);
            let picks: Picks = (start..start + source.lanes()).map(|lane| (lane < end).then_some(lane)).collect();
            self.emit(opcode, result, &[self.pick_lanes([vector; 2], &picks)])
        };
        let (mut chunks, mut filled): (List, _) =
            ((0..ty.lanes()).step_by(step as usize).map(convert_from).collect(), step);
        while filled < result.lanes() && chunks.len() > 1 {
            let pick = |lane: u32| (lane < 2 * filled).then(|| lane / filled * result.lanes() + lane % filled);
            let picks: Picks = (0..result.lanes()).map(pick).collect();
            let join =
                |pair: &[Value]| if let &[low, high] = pair { self.pick_lanes([low, high], &picks) } else { pair[0] };
            (chunks, filled) = (chunks.chunks(2).map(join).collect(), 2 * filled);
        }
        Some(self.concatenate(ty, chunks))
    }
}
