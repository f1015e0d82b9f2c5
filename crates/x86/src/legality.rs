//! What the selector takes as it is. The legaliser rewrites everything else into this.

mod vectors;

use lowr_codegen::improve::Costs;
use lowr_codegen::legalise::{Capabilities, Operation};
use lowr_codegen::select::{Part, Select};
use lowr_ir::{AtomicOp, Intrinsic, Opcode, Ordering, Type, View};

pub use self::vectors::{is_mask_type, lane_bits, vector_width};
use crate::features::Features;
use crate::{Subtarget, abi};

/// `i8` to `i64`.
#[inline]
fn is_integer(ty: Type) -> bool {
    matches!(ty, Type::I32 | Type::I64 | Type::I8 | Type::I16)
}

fn is_word(ty: Type) -> bool {
    matches!(ty, Type::I32 | Type::I64)
}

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
            is_sse(float) && is_word(integer) || is_computed(float) && integer == Type::I64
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
            PtrToInt => is_integer(ty),
            IntToPtr | Switch => is_integer(first),
            Load if ty == Type::I128 => {
                self.has(Features::CX16) && self.has(Features::AVX) && is_aligned(operation, ty)
            }
            CmpXchg if view.type_of(operands[1]) == Type::I128 => {
                self.has(Features::CX16) && is_aligned(operation, Type::I128)
            }
            Load => is_atomic(operation, ty) || is_sse(ty) && is_aligned(operation, ty),
            Store => is_atomic(operation, first) || is_sse(first) && is_aligned(operation, first),
            CmpXchg => is_atomic(operation, view.type_of(operands[1])),
            AtomicRmw => {
                matches!(operation.instruction.atomic_op(), AtomicOp::Xchg | AtomicOp::Add | AtomicOp::Sub)
                    && is_atomic(operation, ty)
            }
            _ => true,
        }
    }

    fn supports_intrinsic(&self, view: View, intrinsic: Intrinsic, operation: Operation) -> bool {
        use Intrinsic::*;
        let first = || view.type_of(operation.operands[0]);
        match intrinsic {
            Target(_) | Pin => true,
            SignBits | MaskedStore | MaskedScatter | MaskedCompressstore => self.supports_on_vectors(view, operation),
            _ if operation.ty().is_vector() => self.supports_on_vectors(view, operation),
            Floor | Ceil | Trunc | Rint | Nearbyint | Roundeven => {
                is_sse(first()) && self.features.contains(Features::SSE4_1)
            }
            Memcpy | MemcpyInline | Memmove | Memset | MemsetInline | LifetimeStart | LifetimeEnd => true,
            SaddWithOverflow | UaddWithOverflow | SsubWithOverflow | UsubWithOverflow => is_integer(first()),
            SmulWithOverflow | UmulWithOverflow => is_word(first()) || first() == Type::I16,
            Smin | Smax | Umin | Umax | Abs => is_integer(first()),
            Bswap => is_integer(first()),
            Ctlz | Cttz | Fshl | Fshr => is_word(first()),
            Ctpop => is_word(first()) && self.features.contains(Features::POPCNT),
            Sqrt | Fabs => is_computed(first()),
            Fma => is_sse(first()) && self.features.contains(Features::FMA),
            Copysign | Fmuladd => is_sse(first()),
            Expect => true,
            VaStart | VaEnd | VaCopy | Stacksave | Stackrestore | Frameaddress | Returnaddress => true,
            Trap | Debugtrap | Ubsantrap | Prefetch | ThreadlocalAddress => true,
            Assume | Donothing | Sideeffect | NoaliasScopeDecl | InvariantStart | InvariantEnd => true,
            FakeUse | VarAnnotation | EhTypeidFor | Stackguard | Stackprotector => true,
            _ => false,
        }
    }
}

fn is_aligned(operation: Operation, ty: Type) -> bool {
    8 * operation.instruction.access().align.bytes() >= lane_bits(ty).into()
}

fn is_atomic(operation: Operation, ty: Type) -> bool {
    (is_integer(ty) || ty == Type::PTR) && is_aligned(operation, ty)
}

impl Capabilities for Subtarget {
    #[inline]
    fn holds(&self, ty: Type) -> bool {
        ty.is_ptr()
            || is_integer(ty)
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
            GetElementPtr => ty.is_ptr() && operands[1..].iter().all(|&index| is_integer(view.type_of(index))),
            Alloca => is_integer(view.type_of(operands[0])),
            Select if !ty.is_vector() || view.type_of(operands[0]) == Type::I1 => true,
            _ if ty.is_vector() => self.supports_rare(view, operation),
            Add | Sub | Mul | Shl | LShr | AShr => is_integer(ty) || ty == Type::I128,
            UDiv | SDiv | URem | SRem => is_integer(ty),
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
