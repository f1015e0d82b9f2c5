//! What a short look at a vector's definition shows about its lanes.

use lowr_ir::{Instruction, IntPredicate, Opcode, Type, Value, View};

use super::Selector;
use crate::legality::{is_mask_type, lane_bits};

/// How many definitions deep a look goes.
const DEPTH: u32 = 8;

/// Whether it is a vector, and no mask.
pub fn has_wide_lanes(ty: Type) -> bool {
    ty.is_vector() && !is_mask_type(ty)
}

pub fn is_zero(view: View, vector: Value) -> bool {
    view.uniform(vector) == Some(0)
}

/// The first operand of the instruction that gives `vector`, if it has this opcode and this constant in all lanes.
fn with_constant(view: View, vector: Value, opcode: Opcode, constant: u64) -> Option<Value> {
    let operands = view.operands(view.defined_by(vector, opcode)?);
    (view.uniform(operands[1]) == Some(constant)).then_some(operands[0])
}

/// What `vector` is the bitwise opposite of, for its one user.
pub fn negated(s: &Selector, vector: Value) -> Option<Value> {
    with_constant(s.view, vector, Opcode::Xor, u64::MAX >> (64 - lane_bits(s.foldable(vector)?.ty)))
}

/// A vector with the same lower halves in its 64-bit lanes.
pub fn low_halves(view: View, vector: Value) -> Value {
    with_constant(view, vector, Opcode::And, u32::MAX.into()).unwrap_or(vector)
}

/// Likewise, if the upper halves only repeat the signs of those.
pub fn signed_halves(view: View, vector: Value) -> Option<Value> {
    let shifted = with_constant(view, vector, Opcode::AShr, 32);
    let is_extended = shifted.is_some() || view.defined_by(vector, Opcode::SExt).is_some();
    shifted.and_then(|it| with_constant(view, it, Opcode::Shl, 32)).or(is_extended.then_some(vector))
}

/// The vector whose negative lanes a comparison finds.
pub fn tested_for_sign(view: View, comparison: &Instruction) -> Option<Value> {
    let operands = view.operands(comparison);
    let is_test = comparison.opcode == Opcode::ICmp && comparison.int_predicate() == IntPredicate::Slt;
    (is_test && is_zero(view, operands[1])).then_some(operands[0])
}

/// Whether a shuffle put the same lane everywhere.
pub fn is_splat(view: View, vector: Value) -> bool {
    view.defined_by(vector, Opcode::ShuffleVector).is_some_and(|it| view.uniform(view.operands(it)[2]).is_some())
}

/// Whether `holds` is true of each lane of a shuffle's result and the lane that it comes from. An undefined lane has
/// any bits at all, which code that relied on a fact about it would let into its neighbours.
fn all_picks(view: View, shuffle: &Instruction, holds: impl Fn(u64, u64) -> bool) -> bool {
    let mask = view.operands(shuffle)[2];
    (0..shuffle.ty.lanes()).all(|lane| view.lane(mask, lane).is_some_and(|pick| holds(lane.into(), pick)))
}

fn definition<'a>(view: View<'a>, vector: Value, depth: u32) -> Option<(&'a Instruction, &'a [Value])> {
    let instruction = &view.function[vector.as_local().filter(|_| depth < DEPTH)?];
    instruction.ty.is_vector().then(|| (instruction, view.operands(instruction)))
}

/// Whether the lanes fit in their low `significant` bits, when the vector is taken as lanes of `bits`.
pub fn fits(view: View, vector: Value, bits: u32, significant: u32) -> bool {
    greatest(view, vector, bits, 0).is_some_and(|greatest| greatest >> significant == 0)
}

fn greatest(view: View, vector: Value, bits: u32, depth: u32) -> Option<u64> {
    let ty = Some(view.type_of(vector)).filter(|&ty| has_wide_lanes(ty))?;
    let (own, ones) = (lane_bits(ty), |bits: u32| u64::MAX >> (64 - bits));
    if vector.is_constant() && own == bits {
        return (0..ty.lanes()).try_fold(0, |most, lane| Some(view.lane(vector, lane)?.max(most)));
    }
    let (instruction, operands) = definition(view, vector, depth)?;
    let of = |index: usize, bits| greatest(view, operands[index], bits, depth + 1).unwrap_or(ones(bits));
    let count = || view.uniform(operands[1]).filter(|&count| count < bits.into());
    let bound = match instruction.opcode {
        Opcode::BitCast => of(0, bits),
        Opcode::ZExt if own == bits => ones(lane_bits(view.type_of(operands[0]))),
        Opcode::And => of(0, bits).min(of(1, bits)),
        Opcode::Add if own == bits => of(0, bits).saturating_add(of(1, bits)),
        Opcode::Shl if own == bits => of(0, bits).saturating_mul(1 << count()?),
        Opcode::LShr if own == bits => of(0, bits) >> count()?,
        Opcode::ShuffleVector if own == bits && bits < 64 && all_picks(view, instruction, |_, pick| pick % 2 == 0) => {
            of(0, 2 * bits).max(of(1, 2 * bits))
        }
        Opcode::ShuffleVector if 2 * own == bits && is_zero(view, operands[1]) => {
            let zeros = u64::from(view.type_of(operands[0]).lanes());
            all_picks(view, instruction, |lane, pick| lane % 2 == 0 || pick >= zeros).then_some(ones(own))?
        }
        _ => return None,
    };
    Some(bound.min(ones(bits)))
}

/// Whether a load of one scalar, into a vector of zeros, left all but the first `bytes` zero.
pub fn ends_in_zeros(view: View, vector: Value, bytes: u32) -> bool {
    let vector = view.defined_by(vector, Opcode::BitCast).map_or(vector, |cast| view.operands(cast)[0]);
    view.defined_by(vector, Opcode::InsertElement).is_some_and(|insertion| {
        let operands = view.operands(insertion);
        is_zero(view, operands[0]) && view.int(operands[2]) == Some(0) && lane_bits(insertion.ty) <= 8 * bytes
    })
}

/// Whether each run of `bits` is all ones or all zeros.
pub fn is_mask(view: View, vector: Value, bits: u32) -> bool {
    is_mask_within(view, vector, bits, 0)
}

fn is_mask_within(view: View, vector: Value, bits: u32, depth: u32) -> bool {
    definition(view, vector, depth).is_some_and(|(instruction, operands)| {
        let are_masks = |count| operands[..count].iter().all(|&it| is_mask_within(view, it, bits, depth + 1));
        match instruction.opcode {
            Opcode::BitCast => are_masks(1),
            Opcode::And | Opcode::Or | Opcode::Xor => are_masks(2),
            Opcode::ICmp | Opcode::FCmp => lane_bits(instruction.ty) >= bits,
            Opcode::ShuffleVector => lane_bits(instruction.ty) >= bits && are_masks(2),
            _ => false,
        }
    })
}
