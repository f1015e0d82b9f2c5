//! What the selector takes as it is. The legaliser rewrites everything else into this.
//!
//! A vector is only so many dwords, and the selector does to each of its lanes what it does to a scalar.

use lowr_codegen::improve::Costs;
use lowr_codegen::legalise::{Capabilities, Operation};
use lowr_ir::{Intrinsic, Opcode, Ordering, Type, View};

use crate::attributes::address_space::*;
use crate::features::Platform;
use crate::select::atomic_instruction;

/// Of the largest value that is held.
const MOST_BITS: u32 = 1024;
/// Up to here, a lane at a variable index is chosen by comparisons.
const MOST_COMPARED_LANES: u32 = 16;

pub fn lane_bits(ty: Type) -> u32 {
    match ty.scalar().is_ptr().then(|| ty.scalar().address_space()) {
        Some(SHARED | PRIVATE) => 32,
        Some(BUFFER) => 128,
        Some(_) => 64,
        None => ty.bits(),
    }
}

/// The floats that have arithmetic.
fn is_computed(ty: Type) -> bool {
    matches!(ty, Type::FLOAT | Type::DOUBLE | Type::HALF)
}

fn is_long(ty: Type) -> bool {
    matches!(ty, Type::FLOAT | Type::DOUBLE)
}

impl Capabilities for Platform {
    #[inline]
    fn holds(&self, ty: Type) -> bool {
        let lane = ty.scalar();
        let is_pointer = || matches!(lane.address_space(), FLAT | GLOBAL | SHARED | CONSTANT | PRIVATE | BUFFER);
        let is_lane = lane.is_usual_int() || is_computed(lane) || lane == Type::BFLOAT || lane.is_ptr() && is_pointer();
        ty == Type::I1 || is_lane && (!ty.is_vector() || !ty.is_scalable() && lane_bits(ty) * ty.lanes() <= MOST_BITS)
    }

    fn supports(&self, view: View, operation: Operation) -> bool {
        use Opcode::*;
        let (ty, operands) = (operation.ty(), operation.operands);
        let first = operands.first().map_or(Type::VOID, |&first| view.type_of(first));
        let (to, from) = (ty.scalar(), first.scalar());
        match operation.opcode() {
            Load | Store => {
                let access = operation.instruction.access();
                let bits = lane_bits(if ty == Type::VOID { first } else { ty });
                access.ordering == Ordering::NotAtomic || bits <= 64 && 8 * access.align.bytes() >= bits.into()
            }
            AtomicRmw | CmpXchg => atomic_instruction(view, operation).is_some(),
            Call => operation.intrinsic.is_none_or(|intrinsic| supports_intrinsic(view, intrinsic, operation, first)),
            ExtractElement | InsertElement => {
                first.lanes() <= MOST_COMPARED_LANES || operands.last().is_some_and(|index| index.is_constant())
            }
            Select => !first.is_vector(),
            GetElementPtr => ty.is_ptr() && operands[1..].iter().all(|&index| view.type_of(index).is_usual_int()),
            Alloca | Switch => first.is_usual_int(),
            ShuffleVector | BitCast => true,
            opcode if opcode.is_cast() && ty.is_vector() && ty.lanes() != first.lanes() => false,
            Add | Sub | Mul | Shl | LShr | AShr => to.is_usual_int(),
            UDiv | SDiv | URem | SRem => to.is_word(),
            ICmp => ty == Type::I1 && (from != Type::I1 || operation.instruction.int_predicate().is_equality()),
            FCmp => ty == Type::I1 && is_computed(from),
            FAdd | FSub | FMul => is_computed(to),
            FDiv => is_long(to),
            FRem | PtrToAddr => false,
            FpExt | FpTrunc => is_computed(from) && is_computed(to) && (from == Type::FLOAT || to == Type::FLOAT),
            SiToFp | UiToFp => from.is_word() && is_long(to),
            FpToSi | FpToUi => is_long(from) && to.is_word(),
            _ => true,
        }
    }

    fn carrier(&self, ty: Type) -> Type {
        match ty.lanes() {
            _ if !ty.is_vector() => Type::int(ty.bits().next_power_of_two().clamp(32, 64)),
            _ if self.holds(Type::vector(ty.scalar(), 2)) && lane_bits(ty) > 8 => {
                Type::vector(ty.scalar(), MOST_BITS / lane_bits(ty))
            }
            _ => ty.scalar(),
        }
    }

    fn returns_in_memory(&self, _: &[Type]) -> bool {
        false
    }

    fn long_double(&self) -> Type {
        Type::DOUBLE
    }

    fn has_libraries(&self) -> bool {
        false
    }
}

fn supports_intrinsic(view: View, intrinsic: Intrinsic, operation: Operation, first: Type) -> bool {
    use Intrinsic::*;
    let (ty, lane) = (operation.ty(), first.scalar());
    match intrinsic {
        Smin | Smax | Umin | Umax | Abs | Bswap => lane.is_usual_int(),
        Ctpop | Ctlz | Cttz | Bitreverse => lane.is_word(),
        Fshl | Fshr | UaddSat | UsubSat | SaddSat | SsubSat => lane == Type::I32,
        Fabs | Copysign => lane.is_float(),
        Fma | Fmuladd | Minnum | Maxnum | Minimumnum | Maximumnum | Canonicalize => is_computed(lane),
        Floor | Ceil | Trunc | Rint | Nearbyint | Roundeven => is_computed(lane),
        IsFpclass => is_computed(first),
        Sqrt => is_long(lane),
        Ldexp => is_long(lane) && view.type_of(operation.operands[1]).scalar() == Type::I32,
        Frexp => is_long(first) && view.module.types.fields(ty)[1] == Type::I32,
        Exp | Exp2 | Exp10 | Log | Log2 | Log10 | Sin | Cos | Pow => lane == Type::FLOAT,
        FptosiSat | FptouiSat => is_long(lane) && ty.scalar() == Type::I32,
        ReadRegister | ReadVolatileRegister => ty.is_word(),
        Target(_) | Trap | Debugtrap | Ubsantrap | Readcyclecounter | Readsteadycounter | Stacksave | Stackrestore => {
            true
        }
        _ => intrinsic.is_only_a_hint() || intrinsic == Prefetch,
    }
}

impl Costs for Platform {
    fn scales_index(&self, scale: u64) -> bool {
        scale.is_power_of_two() && scale <= 16
    }

    fn has_square_root(&self, _: Type) -> bool {
        false
    }

    fn widest_store(&self) -> i64 {
        8
    }

    fn accesses_unaligned(&self) -> bool {
        self.system == crate::features::System::Hsa
    }

    fn adds_byte_distances(&self) -> bool {
        false
    }

    fn predicts_branches(&self) -> bool {
        false
    }
}
