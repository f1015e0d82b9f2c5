//! Which vectors fit the registers, and what the selector takes of the operations on them.

use lowr_codegen::legalise::Operation;
use lowr_ir::{Opcode, Type, View};

use super::{is_converted, is_integer};
use crate::Subtarget;
use crate::features::Features;

fn lane_bits(vector: Type) -> u32 {
    if vector.scalar().is_ptr() { 64 } else { vector.bits() }
}

impl Subtarget {
    pub fn holds_vector(&self, ty: Type) -> bool {
        let lane = ty.scalar();
        (is_integer(lane) || is_converted(lane) || matches!(lane, Type::PTR | Type::BFLOAT))
            && matches!(lane_bits(ty) * ty.lanes(), 64 | 128)
            && !ty.is_scalable()
            && self.has(Features::NEON)
    }

    /// An operation whose result or first operand is a vector.
    #[inline(never)]
    pub(super) fn supports_on_vectors(&self, view: View, operation: Operation) -> bool {
        match (operation.opcode(), operation.operands) {
            (Opcode::ExtractElement | Opcode::InsertElement, &[vector, .., index]) => {
                view.unsigned(index).is_some_and(|index| index < view.type_of(vector).lanes().into())
            }
            (Opcode::ShuffleVector, _) => operation.takes_or_joins_halves(view),
            _ => false,
        }
    }

    /// As llc has it, which for these types is all the ABI that there is.
    pub(super) fn vector_carrier(&self, ty: Type) -> Type {
        let (lane, lanes) = (ty.scalar(), ty.lanes());
        let vector = |lane: Type, lanes: u32| Some(Type::vector(lane, lanes)).filter(|&it| self.holds_vector(it));
        let of_size = |bits: u32| vector(lane, (bits / lane_bits(lane).max(8)).max(1));
        let wider = [Type::I8, Type::I16, Type::I32, Type::I64].into_iter().filter(|it| it.bits() > lane.bits());
        let unit = match lanes {
            1 => of_size(64),
            _ if !lanes.is_power_of_two() => {
                (lanes < 16).then(|| vector(lane, lanes.next_power_of_two())).flatten().or(vector(lane, 1))
            }
            _ if lane_bits(lane) * lanes > 128 && of_size(128).is_some() => of_size(128),
            _ if lane.is_int() => { wider }.find_map(|wider| vector(wider, lanes)),
            _ => of_size(64),
        };
        unit.unwrap_or(lane)
    }
}
