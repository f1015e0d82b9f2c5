//! What the selector takes as it is. The legaliser rewrites everything else into this.

mod vectors;

use lowr_codegen::improve::Costs;
use lowr_codegen::legalise::{Capabilities, Operation};
use lowr_codegen::select::{Part, Select};
use lowr_ir::{AtomicOp, Intrinsic, Opcode, Ordering, Type, View};

pub use self::vectors::is_vector_of_register;
use crate::features::Features;
use crate::instructions::{Op, Size};
use crate::intrinsics::Own;
use crate::{Subtarget, abi};

/// The floats that convert to one another in one instruction.
fn is_converted(ty: Type) -> bool {
    matches!(ty, Type::FLOAT | Type::DOUBLE | Type::HALF)
}

impl Subtarget {
    /// Whether a float has arithmetic.
    fn computes(&self, ty: Type) -> bool {
        matches!(ty, Type::FLOAT | Type::DOUBLE) || ty == Type::HALF && self.has(Features::FP16)
    }

    /// The opcodes whose answer takes more than a look at the result's type.
    #[inline(never)]
    fn supports_rare(&self, view: View, operation: Operation) -> bool {
        use Opcode::*;
        let (ty, operands) = (operation.ty(), operation.operands);
        let first = operands.first().map_or(Type::VOID, |&first| view.type_of(first));
        match operation.opcode() {
            Invoke | CallBr | VaArg | LandingPad => true,
            opcode @ (Load | Store) => {
                let ty = if opcode == Load { ty } else { first };
                match operation.instruction.access().ordering {
                    Ordering::NotAtomic => !ty.is_aggregate() && operation.is_aligned_for(ty),
                    _ => operation.can_be_atomic(ty),
                }
            }
            _ if first.is_vector() || ty.is_vector() => self.supports_on_vectors(view, operation),
            FAdd | FSub | FMul | FDiv | FNeg | FCmp => self.computes(first),
            FpExt | FpTrunc => is_converted(first) && is_converted(ty),
            SiToFp | UiToFp => first.is_word() && self.computes(ty),
            FpToSi | FpToUi => ty.is_word() && self.computes(first),
            FRem | PtrToAddr => false,
            PtrToInt => ty.is_usual_int(),
            IntToPtr | Switch => first.is_usual_int(),
            CmpXchg if view.type_of(operands[1]) == Type::I128 => operation.is_aligned_for(Type::I128),
            CmpXchg => operation.can_be_atomic(view.type_of(operands[1])),
            AtomicRmw => {
                use AtomicOp::*;
                let operator = operation.instruction.atomic_op();
                matches!(operator, Xchg | Add | Sub | And | Nand | Or | Xor | Max | Min | UMax | UMin)
                    && operation.can_be_atomic(ty)
            }
            _ => true,
        }
    }

    fn supports_intrinsic(&self, view: View, intrinsic: Intrinsic, operation: Operation) -> bool {
        use Intrinsic::*;
        let first = operation.operands.first().map_or(Type::VOID, |&first| view.type_of(first));
        match intrinsic {
            Target(_) | Pin => true,
            _ if intrinsic.is_only_a_hint() => true,
            _ if operation.ty().is_vector() || first.is_vector() => self.supports_on_vectors(view, operation),
            Memcpy | MemcpyInline | Memmove | Memset | MemsetInline => true,
            SaddWithOverflow | UaddWithOverflow | SsubWithOverflow | UsubWithOverflow => first.is_word(),
            SmulWithOverflow | UmulWithOverflow | Ctlz | Cttz | Bitreverse | Abs => first.is_word(),
            Fshl | Fshr => {
                first.is_word()
                    && (operation.operands[0] == operation.operands[1] || view.int(operation.operands[2]).is_some())
            }
            Smin | Smax | Umin | Umax => first.is_usual_int(),
            Bswap => first.is_word() || first == Type::I16,
            Ctpop => first.is_word() && self.volunteers_vectors,
            Floor | Ceil | Trunc | Rint | Nearbyint | Round | Roundeven | Sqrt | Fabs | Fma | Fmuladd => {
                self.computes(first)
            }
            Minnum | Maxnum | Minimum | Maximum => self.computes(first),
            Lround | Llround | Lrint | Llrint | FptosiSat | FptouiSat => {
                self.computes(first) && operation.ty().is_word()
            }
            VaStart | VaEnd | VaCopy | Stacksave | Stackrestore | Frameaddress | Returnaddress | Expect => true,
            Trap | Debugtrap | Ubsantrap | Prefetch | ThreadlocalAddress | ClearCache => true,
            EhTypeidFor | Stackguard | Stackprotector | Readcyclecounter | Readsteadycounter => true,
            _ => false,
        }
    }
}

impl Capabilities for Subtarget {
    #[inline]
    fn holds(&self, ty: Type) -> bool {
        ty.is_ptr()
            || ty.is_usual_int()
            || matches!(ty, Type::I1 | Type::I128 | Type::BFLOAT | Type::FP128)
            || is_converted(ty)
            || ty.is_vector() && self.holds_vector(ty)
    }

    #[inline(always)]
    fn supports(&self, view: View, operation: Operation) -> bool {
        use Opcode::*;
        let (ty, operands) = (operation.ty(), operation.operands);
        match operation.opcode() {
            Argument | Ret | Br | Phi | BitCast | Freeze | ExtractValue | InsertValue => true,
            Load | Store
                if operation.instruction.access().ordering == Ordering::NotAtomic && self.accesses_unaligned() =>
            {
                true
            }
            Call => operation.intrinsic.is_none_or(|intrinsic| self.supports_intrinsic(view, intrinsic, operation)),
            GetElementPtr => ty.is_ptr() && operands[1..].iter().all(|&index| view.type_of(index).is_usual_int()),
            Alloca => view.type_of(operands[0]).is_usual_int(),
            Select if !ty.is_vector() || view.type_of(operands[0]) == Type::I1 => true,
            _ if ty.is_vector() => self.supports_rare(view, operation),
            Add | Sub | Mul | Shl | LShr | AShr => ty.is_usual_int() || ty == Type::I128,
            UDiv | SDiv | URem | SRem => ty.is_usual_int(),
            And | Or | Xor | Trunc | ZExt | SExt | ICmp => true,
            _ => self.supports_rare(view, operation),
        }
    }

    /// A wide integer starts with an `i128`, and so at an even register.
    fn carrier(&self, ty: Type) -> Type {
        if ty.is_vector() { self.vector_carrier(ty) } else { Type::int(ty.bits().next_power_of_two().clamp(8, 128)) }
    }

    fn returns_in_memory(&self, units: &[Type]) -> bool {
        let words = units
            .iter()
            .flat_map(|unit| if *unit == Type::I128 { &[Type::I64; 2] } else { std::slice::from_ref(unit) });
        let parts = words.filter_map(|&ty| Some(Part::only(ty, self.class(ty)?)));
        abi::result_registers(parts).is_none()
    }

    fn long_double(&self) -> Type {
        Type::FP128
    }
}

impl Costs for Subtarget {
    fn scales_index(&self, scale: u64) -> bool {
        matches!(scale, 1 | 2 | 4 | 8)
    }

    fn has_square_root(&self, ty: Type) -> bool {
        self.computes(ty)
    }

    /// Two of them become a pair.
    fn widest_store(&self) -> i64 {
        8
    }

    #[inline]
    fn accesses_unaligned(&self) -> bool {
        !self.has(Features::STRICT_ALIGN)
    }

    fn interleaved_access(&self, each: Type, count: u32, is_store: bool) -> Option<Intrinsic> {
        (self.holds_vector(each) && self.accesses_unaligned())
            .then(|| Intrinsic::Target(Own::interleaved(each, count, is_store).claim()))
    }

    fn dot_product(&self, totals: Type, is_signed: bool) -> Option<Intrinsic> {
        let op = if is_signed { Op::Sdot } else { Op::Udot };
        (self.holds_vector(totals) && self.has_op(op, Size::of(totals)))
            .then(|| Intrinsic::Target(Own::new(op, Size::of(totals)).claim()))
    }

    fn adds_byte_distances(&self) -> bool {
        false
    }
}
