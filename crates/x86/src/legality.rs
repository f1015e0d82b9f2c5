//! What the selector takes as it is. The legaliser rewrites everything else into this.

use lowr_codegen::improve::Costs;
use lowr_codegen::legalise::{Capabilities, Operation};
use lowr_codegen::select::{Part, Select};
use lowr_ir::limits::MAX_LANES;
use lowr_ir::{AtomicOp, Intrinsic, Opcode, Ordering, Type, Value, View};

use crate::features::Features;
use crate::{Subtarget, abi};

const XMM_BITS: u32 = 128;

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

pub fn lane_bits(vector: Type) -> u32 {
    if vector.scalar().is_ptr() { 64 } else { vector.bits() }
}

fn vector_bits(vector: Type) -> u32 {
    lane_bits(vector) * vector.lanes()
}

impl Subtarget {
    fn holds_vector(&self, ty: Type) -> bool {
        let lane = ty.scalar();
        let has_registers = match vector_bits(ty) {
            XMM_BITS => true,
            256 => self.features.contains(Features::AVX),
            512 => self.features.contains(Features::AVX512F),
            _ => false,
        };
        has_registers
            && !ty.is_scalable()
            && (is_integer(lane) || is_sse(lane) || matches!(lane, Type::PTR | Type::HALF))
    }

    /// Whether there are instructions for the lanes of a vector of this length.
    fn computes_on(&self, vector: Type) -> bool {
        let lane = vector.scalar();
        match vector_bits(vector) {
            XMM_BITS => lane != Type::HALF,
            256 => is_sse(lane) || lane != Type::HALF && self.features.contains(Features::AVX2),
            _ => false,
        }
    }

    /// An operation that treats the lanes of its first operand, a vector, alike.
    #[inline(never)]
    fn supports_on_lanes(&self, first: Type, operation: Operation) -> bool {
        use Intrinsic::*;
        let (ty, lane) = (operation.ty(), first.scalar());
        let is_converted =
            |from: Type, to: Type| (lane, ty.scalar()) == (from, to) && vector_bits(ty) == vector_bits(first);
        let is_short = vector_bits(first) == XMM_BITS;
        self.computes_on(first)
            && match (operation.opcode(), operation.intrinsic) {
                (
                    _,
                    Some(Smin | Smax | Umin | Umax | Abs | UsubSat | Sqrt | Fabs | Copysign | Fmuladd | ByteDistances),
                ) => true,
                (_, Some(SaddSat | UaddSat | SsubSat)) => lane_bits(first) <= 16,
                (_, Some(Floor | Ceil | Trunc | Rint | Nearbyint | Roundeven)) => {
                    self.features.contains(Features::SSE4_1)
                }
                (_, Some(Fma)) => self.features.contains(Features::FMA),
                (_, Some(SignBits)) => is_short || lane_bits(first) != 16,
                (Opcode::SiToFp, _) => {
                    is_converted(Type::I32, Type::FLOAT) || is_short && is_converted(Type::I32, Type::DOUBLE)
                }
                (Opcode::FpToSi, _) => {
                    is_converted(Type::FLOAT, Type::I32) || is_short && is_converted(Type::DOUBLE, Type::I32)
                }
                (Opcode::FpExt, _) => is_short && is_converted(Type::FLOAT, Type::DOUBLE),
                (Opcode::FpTrunc, _) => is_short && is_converted(Type::DOUBLE, Type::FLOAT),
                (Opcode::PtrToInt | Opcode::IntToPtr, _) => lane_bits(first) == lane_bits(ty),
                (Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem | Opcode::FRem, _) => false,
                (opcode, _) => {
                    opcode.is_binary() || matches!(opcode, Opcode::FNeg | Opcode::ICmp | Opcode::FCmp | Opcode::Select)
                }
            }
    }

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
            ShuffleVector => {
                first == ty && vector_bits(ty) == XMM_BITS || takes_or_joins_halves(view, first, ty, operands[2])
            }
            ExtractElement | InsertElement => {
                let index = operands.last().and_then(|&index| view.unsigned(index));
                vector_bits(first) == XMM_BITS && index.is_some_and(|index| index < first.lanes().into())
            }
            Invoke | CallBr | VaArg | LandingPad => true,
            _ if first.is_vector() => self.supports_on_lanes(first, operation),
            FAdd | FSub | FMul | FDiv | FNeg | FCmp => is_computed(first),
            FpExt | FpTrunc => is_computed(first) && is_computed(ty),
            SiToFp => converts(first, ty),
            FpToSi => converts(ty, first),
            FRem | UiToFp | FpToUi | PtrToAddr => false,
            PtrToInt => is_integer(ty),
            IntToPtr | Switch => is_integer(first),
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
            _ if operation.ty().is_vector() || intrinsic == SignBits => {
                let first = operation.operands.first().map(|&first| view.type_of(first));
                first.is_some_and(|first| first.is_vector() && self.supports_on_lanes(first, operation))
            }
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
            FakeUse | VarAnnotation => true,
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

fn takes_or_joins_halves(view: View, from: Type, to: Type, mask: Value) -> bool {
    let counts_from = |start: u32| view.run_start(mask) == Some(start);
    to.lanes() == 2 * from.lanes() && counts_from(0)
        || 2 * to.lanes() == from.lanes() && (counts_from(0) || counts_from(to.lanes()))
}

impl Capabilities for Subtarget {
    #[inline]
    fn holds(&self, ty: Type) -> bool {
        ty.is_ptr()
            || is_integer(ty)
            || matches!(ty, Type::I1 | Type::I128)
            || ty.is_float() && ty != Type::PPC_FP128
            || ty.is_vector() && self.holds_vector(ty)
    }

    #[inline(always)]
    fn supports(&self, view: View, operation: Operation) -> bool {
        use Opcode::*;
        let (ty, operands) = (operation.ty(), operation.operands);
        match operation.opcode() {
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

    /// As llc has it, which for these types is all the ABI that there is.
    fn carrier(&self, ty: Type) -> Type {
        if !ty.is_vector() {
            return Type::int(ty.bits().next_power_of_two().clamp(8, 64));
        }
        let lane = if ty.scalar() == Type::BFLOAT { Type::HALF } else { ty.scalar() };
        let vector = |lane: Type, lanes: u32| Some(Type::vector(lane, lanes)).filter(|&it| self.holds_vector(it));
        let of_size = |bits: u32| vector(lane, bits / lane_bits(lane));
        let unit = match ty.lanes() {
            1 => None,
            lanes if lane == Type::HALF && lanes < 8 => of_size(XMM_BITS),
            lanes if !lanes.is_power_of_two() => vector(lane, lanes.next_power_of_two().min(MAX_LANES)),
            lanes if lane.is_int() && !is_integer(lane) => {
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

    fn returns_in_memory(&self, units: &[Type]) -> bool {
        let parts = units.iter().filter_map(|&ty| Some(Part { ty, class: self.class(ty)?, offset: 0 }));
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
