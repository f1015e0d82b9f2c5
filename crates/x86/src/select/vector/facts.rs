//! What a short look at a vector's definition shows about its lanes.

use lowr_ir::{Instruction, Opcode, Value, View};

use crate::legality::lane_bits;

/// How many definitions deep a look goes.
const DEPTH: u32 = 8;

/// The bits that all the lanes of a constant have.
pub fn uniform(view: View, vector: Value) -> Option<u64> {
    let mut lanes = (0..view.type_of(vector).lanes()).map(|lane| view.lane(vector, lane));
    let first = lanes.next()??;
    lanes.all(|lane| lane == Some(first)).then_some(first)
}

pub fn is_zero(view: View, vector: Value) -> bool {
    uniform(view, vector) == Some(0)
}

/// Whether a shuffle put the same lane everywhere.
pub fn is_splat(view: View, vector: Value) -> bool {
    view.defined_by(vector, Opcode::ShuffleVector).is_some_and(|it| uniform(view, view.operands(it)[2]).is_some())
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
    let ty = Some(view.type_of(vector)).filter(|ty| ty.is_vector())?;
    let (own, ones) = (lane_bits(ty), |bits: u32| u64::MAX >> (64 - bits));
    if vector.is_constant() && own == bits {
        return (0..ty.lanes()).try_fold(0, |most, lane| Some(view.lane(vector, lane)?.max(most)));
    }
    let (instruction, operands) = definition(view, vector, depth)?;
    let of = |index: usize, bits| greatest(view, operands[index], bits, depth + 1).unwrap_or(ones(bits));
    let count = || uniform(view, operands[1]).filter(|&count| count < bits.into());
    let bound = match instruction.opcode {
        Opcode::BitCast => of(0, bits),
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
