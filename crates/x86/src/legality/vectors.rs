//! Which vectors fit the registers, and what the selector takes of the operations on them.

use lowr_codegen::legalise::Operation;
use lowr_ir::limits::MAX_LANES;
use lowr_ir::{Intrinsic, Opcode, Type, View};

use super::is_sse;
use crate::Subtarget;
use crate::features::Features;
use crate::instructions::{Op, Traits, Width};
use crate::select::vector::{Shuffle, direct};

const XMM_BITS: u32 = 128;

pub fn lane_bits(vector: Type) -> u32 {
    if vector.scalar().is_ptr() { 64 } else { vector.bits() }
}

fn vector_bits(vector: Type) -> u32 {
    lane_bits(vector) * vector.lanes()
}

/// Of a vector that is held, and no mask.
pub fn vector_width(vector: Type) -> Width {
    Width::of_bytes((vector_bits(vector) / 8).into())
}

pub fn is_mask_type(ty: Type) -> bool {
    ty.is_vector() && ty.scalar() == Type::I1
}

/// Whether an instruction takes a mask to or from where it is not packed in a register: memory, a call or another type.
#[inline(never)]
pub(super) fn moves_mask(view: View, operation: Operation) -> bool {
    use Opcode::*;
    matches!(operation.opcode(), Argument | Ret | Call | Invoke | CallBr | VaArg | Load | Store | BitCast)
        && operation.intrinsic.is_none()
        && (is_mask_type(operation.ty()) || operation.operands.iter().any(|&it| is_mask_type(view.type_of(it))))
}

impl Subtarget {
    pub fn holds_vector(&self, ty: Type) -> bool {
        let lane = ty.scalar();
        let has_registers = match vector_bits(ty) {
            XMM_BITS => true,
            256 => self.has(Features::AVX),
            512 => self.uses_512_bits,
            _ => false,
        };
        has_registers
            && !ty.is_scalable()
            && (lane.is_usual_int() || is_sse(lane) || matches!(lane, Type::PTR | Type::HALF))
    }

    pub fn holds_mask(&self, ty: Type) -> bool {
        is_mask_type(ty)
            && !ty.is_scalable()
            && match ty.lanes() {
                2 | 4 | 8 | 16 => self.has(Features::AVX512F),
                32 | 64 => self.has(Features::AVX512BW),
                _ => false,
            }
    }

    /// Whether the instructions on a vector can write and obey mask registers.
    pub fn masks(&self, vector: Type) -> bool {
        self.can_mask(direct::masked_move(lane_bits(vector)), vector_width(vector))
    }

    /// Whether SSE2's sequences work on a vector of this length.
    fn computes_on(&self, vector: Type) -> bool {
        let lane = vector.scalar();
        match vector_bits(vector) {
            XMM_BITS => lane != Type::HALF,
            256 => is_sse(lane) || lane != Type::HALF && self.has(Features::AVX2),
            _ => false,
        }
    }

    /// An operation whose result or first operand is a vector.
    #[inline(never)]
    pub(super) fn supports_on_vectors(&self, view: View, operation: Operation) -> bool {
        use Intrinsic::*;
        let (ty, operands) = (operation.ty(), operation.operands);
        let first = operands.first().map_or(Type::VOID, |&first| view.type_of(first));
        let is_held = |ty: Type| !ty.is_vector() || self.holds_vector(ty) || self.holds_mask(ty);
        match (operation.opcode(), operation.intrinsic) {
            _ if !is_held(ty) || !is_held(first) => false,
            (_, Some(MaskedLoad | MaskedGather | MaskedExpandload)) => self.supports_masked(view, operation, ty, 0),
            (_, Some(MaskedStore | MaskedScatter | MaskedCompressstore)) => {
                self.supports_masked(view, operation, first, 1)
            }
            _ if is_mask_type(first) || is_mask_type(ty) => self.supports_on_masks(first, operation),
            _ if !first.is_vector() => false,
            (Opcode::ShuffleVector, _) if first != ty => operation.takes_or_joins_halves(view),
            (Opcode::ShuffleVector, _) => {
                vector_bits(ty) == XMM_BITS || Shuffle::new(view, ty, operands).is_cheap(self)
            }
            (Opcode::ExtractElement | Opcode::InsertElement, _) => {
                let index = operands.last().and_then(|&index| view.unsigned(index));
                vector_bits(first) == XMM_BITS && index.is_some_and(|index| index < first.lanes().into())
            }
            (Opcode::PtrToInt | Opcode::IntToPtr, _) => lane_bits(first) == lane_bits(ty),
            (opcode, _) if opcode.is_cast() => direct::conversion(self, opcode, first, ty).is_some(),
            _ => direct::lanewise(self, operation, first).is_some() || self.has_sequence(first, operation),
        }
    }

    fn has_sequence(&self, first: Type, operation: Operation) -> bool {
        use Intrinsic::*;
        match (operation.opcode(), operation.intrinsic) {
            (Opcode::FNeg, _) | (_, Some(Fabs | Copysign)) => is_sse(first.scalar()),
            _ if !self.computes_on(first) => false,
            (_, Some(Smin | Smax | Umin | Umax | Abs | UsubSat | Fmuladd | ByteDistances)) => true,
            (_, Some(SignBits)) => operation.ty() == Type::I32,
            (opcode, _) => {
                use Opcode::*;
                matches!(opcode, Mul | Shl | LShr | AShr | ICmp | FCmp | Select)
            }
        }
    }

    fn supports_on_masks(&self, first: Type, operation: Operation) -> bool {
        use Opcode::*;
        let ty = operation.ty();
        let meets_mask = |vector: Type| {
            !is_mask_type(vector) && first.lanes() == ty.lanes() && (self.masks(vector) || self.computes_on(vector))
        };
        let has_bits = |word: Type, mask: Type| word.is_word() && is_mask_type(mask) && mask.lanes() <= word.bits();
        match (operation.opcode(), operation.intrinsic) {
            (_, Some(Intrinsic::SignBits)) => has_bits(ty, first),
            (_, Some(Intrinsic::MaskOfBits)) => has_bits(first, ty),
            (And | Or | Xor, _) => true,
            (ICmp | FCmp | Trunc, _) => first.scalar() != Type::HALF && meets_mask(first),
            (Select, _) => is_mask_type(ty) || meets_mask(ty),
            (SExt | ZExt, _) => meets_mask(ty),
            _ => false,
        }
    }

    /// `pointer` is that operand's position, which the mask follows.
    fn supports_masked(&self, view: View, operation: Operation, data: Type, pointer: usize) -> bool {
        let [address, mask] = [pointer, pointer + 1].map(|index| view.type_of(operation.operands[index]));
        let is_ordinary = address.scalar() == Type::PTR && (!address.is_vector() || self.holds_vector(address));
        let access = || direct::masked_access(self, operation.intrinsic?, data, is_mask_type(mask));
        is_ordinary && !is_mask_type(data) && access().is_some()
    }

    /// As llc has it, which for these types is all the ABI that there is.
    pub(super) fn vector_carrier(&self, ty: Type) -> Type {
        let lane = if ty.scalar() == Type::BFLOAT { Type::HALF } else { ty.scalar() };
        let vector = |lane: Type, lanes: u32| Some(Type::vector(lane, lanes)).filter(|&it| self.holds_vector(it));
        let of_size = |bits: u32| vector(lane, bits / lane_bits(lane));
        let unit = match ty.lanes() {
            1 => None,
            64 if lane == Type::I1 && self.has(Features::AVX512F) => {
                vector(Type::I8, 64).or(vector(Type::I8, 32)).filter(|_| self.has(Features::AVX512BW))
            }
            lanes if lane == Type::HALF && lanes < 8 => of_size(XMM_BITS),
            lanes if !lanes.is_power_of_two() => vector(lane, lanes.next_power_of_two().min(MAX_LANES)),
            lanes if lane.is_int() && !lane.is_usual_int() => {
                let mut wider =
                    [Type::I8, Type::I16, Type::I32, Type::I64].into_iter().filter(|it| it.bits() > lane.bits());
                wider.find_map(|wider| vector(wider, lanes))
            }
            lanes => {
                [512, 256].into_iter().filter_map(of_size).find(|unit| unit.lanes() <= lanes).or(of_size(XMM_BITS))
            }
        };
        unit.unwrap_or(ty.scalar())
    }

    /// The features that the function lacks for an instruction, or `None` if no processor has it.
    pub fn lacks(&self, op: Op, width: Width, is_decorated: bool) -> Option<Features> {
        Some(op.row().needs(width, is_decorated)? - self.features)
    }

    pub fn has_op(&self, op: Op, width: Width) -> bool {
        self.lacks(op, width, false) == Some(Features::empty())
    }

    pub fn can_mask(&self, op: Op, width: Width) -> bool {
        !op.row().traits.contains(Traits::UNMASKED) && self.lacks(op, width, true) == Some(Features::empty())
    }
}
