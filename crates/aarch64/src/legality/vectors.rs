//! Which vectors fit the registers, and what the selector takes of the operations on them.

use lowr_codegen::legalise::Operation;
use lowr_ir::{Intrinsic, Opcode, Type, View};

use super::is_converted;
use crate::Subtarget;
use crate::features::Features;
use crate::instructions::{Op, Size};
use crate::select::vector::{direct, reduce};

fn lane_bits(vector: Type) -> u32 {
    if vector.scalar().is_ptr() { 64 } else { vector.bits() }
}

/// Whether a type is a vector that fills a register, or its lower half.
pub fn is_vector_of_register(ty: Type) -> bool {
    let lane = ty.scalar();
    ty.is_vector()
        && (lane.is_usual_int() || is_converted(lane) || matches!(lane, Type::PTR | Type::BFLOAT))
        && matches!(lane_bits(ty) * ty.lanes(), 64 | 128)
        && !ty.is_scalable()
}

impl Subtarget {
    pub fn holds_vector(&self, ty: Type) -> bool {
        is_vector_of_register(ty) && self.has(Features::NEON)
    }

    /// An operation whose result or first operand is a vector.
    #[inline(never)]
    pub(super) fn supports_on_vectors(&self, view: View, operation: Operation) -> bool {
        use Opcode::*;
        let (ty, operands) = (operation.ty(), operation.operands);
        let first = operands.first().map_or(Type::VOID, |&first| view.type_of(first));
        if !self.holds_vector(first) || ty.is_vector() && !self.holds_vector(ty) {
            return false;
        }
        match operation.opcode() {
            ExtractElement | InsertElement => operands
                .last()
                .and_then(|&index| view.unsigned(index))
                .is_some_and(|index| index < first.lanes().into()),
            ShuffleVector | Select | And | Or | Xor | LShr | AShr | ICmp => true,
            PtrToInt | IntToPtr => lane_bits(first) == lane_bits(ty),
            _ if first.scalar() == Type::BFLOAT || ty.scalar() == Type::BFLOAT => false,
            FCmp => self.has_op(Op::Fcmeq, Size::of(first)),
            Mul => first.lanes() > 1,
            _ if !ty.is_vector() => self.reduces(first, operation),
            _ => {
                direct::instruction(operation, first).is_some_and(|(op, size)| self.has_op(op, size))
                    || has_sequence(first, operation)
            }
        }
    }

    fn reduces(&self, vector: Type, operation: Operation) -> bool {
        let size = Size::of(vector);
        match operation.intrinsic {
            Some(Intrinsic::SignBits) => operation.ty() == Type::I32 && vector.lanes() > 1,
            intrinsic => intrinsic
                .and_then(|intrinsic| reduce::instruction(reduce::across(intrinsic)?, size))
                .is_some_and(|op| self.has_op(op, size)),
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

fn has_sequence(vector: Type, operation: Operation) -> bool {
    use Intrinsic::*;
    match operation.intrinsic {
        Some(Smin | Smax | Umin | Umax | Ctpop | Bitreverse | Copysign) => true,
        Some(Cttz) => vector.bits() < 64,
        _ => false,
    }
}
