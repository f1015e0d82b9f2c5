//! What the selector takes as it is. The legaliser rewrites everything else into this.

mod vectors;

use lowr_codegen::improve::Costs;
use lowr_codegen::legalise::{Capabilities, Operation};
use lowr_codegen::select::{Part, Select};
use lowr_ir::{AtomicOp, Intrinsic, Opcode, Ordering, Type, View};

pub use self::vectors::{is_mask_type, lane_bits, vector_width};
use crate::features::Features;
use crate::{Subtarget, abi};

fn is_sse(ty: Type) -> bool {
    matches!(ty, Type::FLOAT | Type::DOUBLE)
}

/// The floats that have arithmetic.
fn is_computed(ty: Type) -> bool {
    is_sse(ty) || ty == Type::X86_FP80
}

impl Subtarget {
    /// The opcodes whose answer takes more than a look at the result's type.
    #[inline(never)]
    fn supports_rare(&self, view: View, operation: Operation) -> bool {
        use Opcode::*;
        let (ty, operands) = (operation.ty(), operation.operands);
        let first = operands.first().map_or(Type::VOID, |&first| view.type_of(first));
        let converts = |integer: Type, float: Type| {
            is_sse(float) && integer.is_word() || is_computed(float) && integer == Type::I64
        };
        match operation.opcode() {
            Invoke | CallBr | VaArg | LandingPad => true,
            _ if first.is_vector() || ty.is_vector() => self.supports_on_vectors(view, operation),
            FAdd | FSub | FMul | FDiv | FNeg | FCmp => is_computed(first),
            FpExt | FpTrunc if [[first, ty], [ty, first]].contains(&[Type::HALF, Type::FLOAT]) => {
                self.has(Features::F16C)
            }
            FpExt | FpTrunc => is_computed(first) && is_computed(ty),
            SiToFp => converts(first, ty),
            FpToSi => converts(ty, first),
            FRem | UiToFp | FpToUi | PtrToAddr => false,
            PtrToInt => ty.is_usual_int(),
            IntToPtr | Switch => first.is_usual_int(),
            Load if ty == Type::I128 => {
                self.has(Features::CX16) && self.has(Features::AVX) && operation.is_aligned_for(ty)
            }
            CmpXchg if view.type_of(operands[1]) == Type::I128 => {
                self.has(Features::CX16) && operation.is_aligned_for(Type::I128)
            }
            Load => operation.can_be_atomic(ty) || is_sse(ty) && operation.is_aligned_for(ty),
            Store => operation.can_be_atomic(first) || is_sse(first) && operation.is_aligned_for(first),
            CmpXchg => operation.can_be_atomic(view.type_of(operands[1])),
            AtomicRmw => {
                matches!(operation.instruction.atomic_op(), AtomicOp::Xchg | AtomicOp::Add | AtomicOp::Sub)
                    && operation.can_be_atomic(ty)
            }
            _ => true,
        }
    }

    fn supports_intrinsic(&self, view: View, intrinsic: Intrinsic, operation: Operation) -> bool {
        use Intrinsic::*;
        let first = || view.type_of(operation.operands[0]);
        match intrinsic {
            Target(_) | Pin => true,
            _ if intrinsic.is_only_a_hint() => true,
            SignBits | MaskedStore | MaskedScatter | MaskedCompressstore => self.supports_on_vectors(view, operation),
            _ if operation.ty().is_vector() => self.supports_on_vectors(view, operation),
            Floor | Ceil | Trunc | Rint | Nearbyint | Roundeven => {
                is_sse(first()) && self.features.contains(Features::SSE4_1)
            }
            Memcpy | MemcpyInline | Memmove | Memset | MemsetInline => true,
            SaddWithOverflow | UaddWithOverflow | SsubWithOverflow | UsubWithOverflow => first().is_usual_int(),
            SmulWithOverflow | UmulWithOverflow => first().is_word() || first() == Type::I16,
            Smin | Smax | Umin | Umax | Abs => first().is_usual_int(),
            Bswap => first().is_usual_int(),
            Ctlz | Cttz | Fshl | Fshr => first().is_word(),
            Ctpop => first().is_word() && self.features.contains(Features::POPCNT),
            Sqrt | Fabs => is_computed(first()),
            Fma => is_sse(first()) && self.features.contains(Features::FMA),
            Copysign | Fmuladd => is_sse(first()),
            Expect => true,
            VaStart | VaEnd | VaCopy | Stacksave | Stackrestore | Frameaddress | Returnaddress => true,
            Trap | Debugtrap | Ubsantrap | Prefetch | ThreadlocalAddress => true,
            EhTypeidFor | Stackguard | Stackprotector => true,
            _ => false,
        }
    }
}

impl Capabilities for Subtarget {
    #[inline]
    fn holds(&self, ty: Type) -> bool {
        ty.is_ptr()
            || ty.is_usual_int()
            || matches!(ty, Type::I1 | Type::I128)
            || ty.is_float() && ty != Type::PPC_FP128
            || ty.is_vector() && (self.holds_vector(ty) || self.holds_mask(ty))
    }

    fn passes(&self, ty: Type) -> bool {
        !is_mask_type(ty)
    }

    #[inline(always)]
    fn supports(&self, view: View, operation: Operation) -> bool {
        use Opcode::*;
        let (ty, operands) = (operation.ty(), operation.operands);
        match operation.opcode() {
            _ if self.has(Features::AVX512F) && vectors::moves_mask(view, operation) => false,
            Argument | Ret | Br | Phi | BitCast | Freeze | ExtractValue | InsertValue => true,
            Load | Store if operation.instruction.access().ordering == Ordering::NotAtomic => true,
            Call => operation.intrinsic.is_none_or(|intrinsic| self.supports_intrinsic(view, intrinsic, operation)),
            GetElementPtr => ty.is_ptr() && operands[1..].iter().all(|&index| view.type_of(index).is_usual_int()),
            Alloca => view.type_of(operands[0]).is_usual_int(),
            Select if !ty.is_vector() || view.type_of(operands[0]) == Type::I1 => true,
            _ if ty.is_vector() => self.supports_rare(view, operation),
            Add | Sub | Mul | Shl | LShr | AShr => ty.is_usual_int() || ty == Type::I128,
            UDiv | SDiv | URem | SRem => ty.is_usual_int(),
            And | Or | Xor | Trunc | ZExt | SExt => true,
            ICmp => operation.instruction.int_predicate().is_equality() || view.type_of(operands[0]) != Type::I1,
            _ => self.supports_rare(view, operation),
        }
    }

    fn carrier(&self, ty: Type) -> Type {
        if ty.is_vector() { self.vector_carrier(ty) } else { Type::int(ty.bits().next_power_of_two().clamp(8, 64)) }
    }

    fn returns_in_memory(&self, units: &[Type]) -> bool {
        let parts = units.iter().filter_map(|&ty| Some(Part::only(ty, self.class(ty)?)));
        abi::result_registers(parts).is_none()
    }

    fn long_double(&self) -> Type {
        Type::X86_FP80
    }
}

impl Costs for Subtarget {
    fn scales_index(&self, scale: u64) -> bool {
        matches!(scale, 1 | 2 | 4 | 8)
    }

    fn has_square_root(&self, ty: Type) -> bool {
        is_sse(ty)
    }

    fn widest_store(&self) -> i64 {
        if self.volunteers_vectors { 16 } else { 8 }
    }

    fn accesses_unaligned(&self) -> bool {
        true
    }

    fn adds_byte_distances(&self) -> bool {
        true
    }
}
