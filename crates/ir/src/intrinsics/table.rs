//! The table of target-independent intrinsics: variant, name after `llvm.`, effects and signature.

use super::Effects::*;
use super::Pattern::{self, *};
use super::{Row, TargetIntrinsic};
use crate::Type;

const VOID: Pattern = Is(Type::VOID);
const I1: Type = Type::I1;
const I8: Type = Type::I8;
const I16: Type = Type::I16;
const I32: Type = Type::I32;
const I64: Type = Type::I64;
const PTR: Type = Type::PTR;
const DOUBLE: Type = Type::DOUBLE;
const METADATA: Type = Type::METADATA;

/// Only the target knows more.
static OF_TARGET: Row = Row { name: "llvm.of.target", effects: Impure, result: Any, parameters: &[Variadic] };

macro_rules! intrinsics {
    ($($variant:ident $name:literal $effects:ident ($($parameter:expr),*) -> $result:expr;)*) => {
        /// An intrinsic, whatever types it is overloaded on.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic {
            $($variant,)*
            Target(TargetIntrinsic),
        }

        enum Position {
            $($variant,)*
        }

        impl Intrinsic {
            pub(super) fn from_stem(stem: &str) -> Option<Self> {
                match stem {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub(super) fn row(self) -> &'static Row {
                match self {
                    $(Self::$variant => &ROWS[Position::$variant as usize],)*
                    Self::Target(_) => &OF_TARGET,
                }
            }
        }

        static ROWS: &[Row] = &[$(Row {
            name: concat!("llvm.", $name),
            effects: $effects,
            result: $result,
            parameters: &[$($parameter),*],
        },)*];
    };
}

intrinsics! {
    // Memory
    Memcpy "memcpy" Impure (Pointer, Pointer, Scalar(&Int), Immediate(I1)) -> VOID;
    MemcpyInline "memcpy.inline" Impure (Pointer, Pointer, Scalar(&Int), Immediate(I1)) -> VOID;
    Memmove "memmove" Impure (Pointer, Pointer, Scalar(&Int), Immediate(I1)) -> VOID;
    Memset "memset" Impure (Pointer, Is(I8), Scalar(&Int), Immediate(I1)) -> VOID;
    MemsetInline "memset.inline" Impure (Pointer, Is(I8), Scalar(&Int), Immediate(I1)) -> VOID;
    Prefetch "prefetch" Impure (Pointer, Immediate(I32), Immediate(I32), Immediate(I32)) -> VOID;
    ClearCache "clear_cache" Impure (Is(PTR), Is(PTR)) -> VOID;
    Ptrmask "ptrmask" Pure (Same(0), Along(&Int)) -> Pointers;
    LoadRelative "load.relative" Pure (Is(PTR), Scalar(&Int)) -> Is(PTR);
    Objectsize "objectsize" Pure (Pointer, Immediate(I1), Immediate(I1), Immediate(I1)) -> Scalar(&Int);
    ThreadlocalAddress "threadlocal.address" Pure (Same(0)) -> Pointer;
    ThreadPointer "thread.pointer" Pure () -> Pointer;

    // Integers
    Bswap "bswap" Pure (Same(0)) -> BytePairs;
    Bitreverse "bitreverse" Pure (Same(0)) -> Int;
    Ctpop "ctpop" Pure (Same(0)) -> Int;
    Ctlz "ctlz" Pure (Same(0), Immediate(I1)) -> Int;
    Cttz "cttz" Pure (Same(0), Immediate(I1)) -> Int;
    Abs "abs" Pure (Same(0), Immediate(I1)) -> Int;
    Fshl "fshl" Pure (Same(0), Same(0), Same(0)) -> Int;
    Fshr "fshr" Pure (Same(0), Same(0), Same(0)) -> Int;
    Clmul "clmul" Pure (Same(0), Same(0)) -> Int;
    Smin "smin" Pure (Same(0), Same(0)) -> Int;
    Smax "smax" Pure (Same(0), Same(0)) -> Int;
    Umin "umin" Pure (Same(0), Same(0)) -> Int;
    Umax "umax" Pure (Same(0), Same(0)) -> Int;
    SaddSat "sadd.sat" Pure (Same(0), Same(0)) -> Int;
    UaddSat "uadd.sat" Pure (Same(0), Same(0)) -> Int;
    SsubSat "ssub.sat" Pure (Same(0), Same(0)) -> Int;
    UsubSat "usub.sat" Pure (Same(0), Same(0)) -> Int;
    SshlSat "sshl.sat" Pure (Same(0), Same(0)) -> Int;
    UshlSat "ushl.sat" Pure (Same(0), Same(0)) -> Int;
    Scmp "scmp" Pure (Along(&Int), Same(1)) -> Int;
    Ucmp "ucmp" Pure (Along(&Int), Same(1)) -> Int;
    SaddWithOverflow "sadd.with.overflow" Pure (Same(0), Same(0)) -> Pair(&[Int, Mask(0)]);
    UaddWithOverflow "uadd.with.overflow" Pure (Same(0), Same(0)) -> Pair(&[Int, Mask(0)]);
    SsubWithOverflow "ssub.with.overflow" Pure (Same(0), Same(0)) -> Pair(&[Int, Mask(0)]);
    UsubWithOverflow "usub.with.overflow" Pure (Same(0), Same(0)) -> Pair(&[Int, Mask(0)]);
    SmulWithOverflow "smul.with.overflow" Pure (Same(0), Same(0)) -> Pair(&[Int, Mask(0)]);
    UmulWithOverflow "umul.with.overflow" Pure (Same(0), Same(0)) -> Pair(&[Int, Mask(0)]);
    SmulFix "smul.fix" Pure (Same(0), Same(0), Immediate(I32)) -> Int;
    UmulFix "umul.fix" Pure (Same(0), Same(0), Immediate(I32)) -> Int;
    SmulFixSat "smul.fix.sat" Pure (Same(0), Same(0), Immediate(I32)) -> Int;
    UmulFixSat "umul.fix.sat" Pure (Same(0), Same(0), Immediate(I32)) -> Int;
    SdivFix "sdiv.fix" Pure (Same(0), Same(0), Immediate(I32)) -> Int;
    UdivFix "udiv.fix" Pure (Same(0), Same(0), Immediate(I32)) -> Int;
    SdivFixSat "sdiv.fix.sat" Pure (Same(0), Same(0), Immediate(I32)) -> Int;
    UdivFixSat "udiv.fix.sat" Pure (Same(0), Same(0), Immediate(I32)) -> Int;

    // Floating point
    Sqrt "sqrt" Pure (Same(0)) -> Float;
    Fabs "fabs" Pure (Same(0)) -> Float;
    Floor "floor" Pure (Same(0)) -> Float;
    Ceil "ceil" Pure (Same(0)) -> Float;
    Trunc "trunc" Pure (Same(0)) -> Float;
    Rint "rint" Pure (Same(0)) -> Float;
    Nearbyint "nearbyint" Pure (Same(0)) -> Float;
    Round "round" Pure (Same(0)) -> Float;
    Roundeven "roundeven" Pure (Same(0)) -> Float;
    Canonicalize "canonicalize" Pure (Same(0)) -> Float;
    ArithmeticFence "arithmetic.fence" Pure (Same(0)) -> Float;
    Sin "sin" Pure (Same(0)) -> Float;
    Cos "cos" Pure (Same(0)) -> Float;
    Tan "tan" Pure (Same(0)) -> Float;
    Asin "asin" Pure (Same(0)) -> Float;
    Acos "acos" Pure (Same(0)) -> Float;
    Atan "atan" Pure (Same(0)) -> Float;
    Sinh "sinh" Pure (Same(0)) -> Float;
    Cosh "cosh" Pure (Same(0)) -> Float;
    Tanh "tanh" Pure (Same(0)) -> Float;
    Exp "exp" Pure (Same(0)) -> Float;
    Exp2 "exp2" Pure (Same(0)) -> Float;
    Exp10 "exp10" Pure (Same(0)) -> Float;
    Log "log" Pure (Same(0)) -> Float;
    Log2 "log2" Pure (Same(0)) -> Float;
    Log10 "log10" Pure (Same(0)) -> Float;
    Pow "pow" Pure (Same(0), Same(0)) -> Float;
    Atan2 "atan2" Pure (Same(0), Same(0)) -> Float;
    Copysign "copysign" Pure (Same(0), Same(0)) -> Float;
    Minnum "minnum" Pure (Same(0), Same(0)) -> Float;
    Maxnum "maxnum" Pure (Same(0), Same(0)) -> Float;
    Minimum "minimum" Pure (Same(0), Same(0)) -> Float;
    Maximum "maximum" Pure (Same(0), Same(0)) -> Float;
    Minimumnum "minimumnum" Pure (Same(0), Same(0)) -> Float;
    Maximumnum "maximumnum" Pure (Same(0), Same(0)) -> Float;
    Fma "fma" Pure (Same(0), Same(0), Same(0)) -> Float;
    Fmuladd "fmuladd" Pure (Same(0), Same(0), Same(0)) -> Float;
    Powi "powi" Pure (Same(0), Exponent) -> Float;
    Ldexp "ldexp" Pure (Same(0), Exponent) -> Float;
    Frexp "frexp" Pure (Same(0)) -> Pair(&[Float, Along(&Int)]);
    Modf "modf" Pure (Same(0)) -> Pair(&[Float, Same(0)]);
    Sincos "sincos" Pure (Same(0)) -> Pair(&[Float, Same(0)]);
    Sincospi "sincospi" Pure (Same(0)) -> Pair(&[Float, Same(0)]);
    Lround "lround" Pure (Along(&Float)) -> Int;
    Llround "llround" Pure (Along(&Float)) -> Int;
    Lrint "lrint" Pure (Along(&Float)) -> Int;
    Llrint "llrint" Pure (Along(&Float)) -> Int;
    FptosiSat "fptosi.sat" Pure (Along(&Float)) -> Int;
    FptouiSat "fptoui.sat" Pure (Along(&Float)) -> Int;
    IsFpclass "is.fpclass" Pure (Float, Immediate(I32)) -> Mask(0);
    ConvertFromFp16 "convert.from.fp16" Pure (Is(I16)) -> Scalar(&Float);
    ConvertToFp16 "convert.to.fp16" Pure (Scalar(&Float)) -> Is(I16);
    GetRounding "get.rounding" Impure () -> Is(I32);
    SetRounding "set.rounding" Impure (Is(I32)) -> VOID;

    // Vectors
    VectorReduceAdd "vector.reduce.add" Pure (IntVector) -> Element(0);
    VectorReduceMul "vector.reduce.mul" Pure (IntVector) -> Element(0);
    VectorReduceAnd "vector.reduce.and" Pure (IntVector) -> Element(0);
    VectorReduceOr "vector.reduce.or" Pure (IntVector) -> Element(0);
    VectorReduceXor "vector.reduce.xor" Pure (IntVector) -> Element(0);
    VectorReduceSmin "vector.reduce.smin" Pure (IntVector) -> Element(0);
    VectorReduceSmax "vector.reduce.smax" Pure (IntVector) -> Element(0);
    VectorReduceUmin "vector.reduce.umin" Pure (IntVector) -> Element(0);
    VectorReduceUmax "vector.reduce.umax" Pure (IntVector) -> Element(0);
    VectorReduceFmin "vector.reduce.fmin" Pure (FloatVector) -> Element(0);
    VectorReduceFmax "vector.reduce.fmax" Pure (FloatVector) -> Element(0);
    VectorReduceFminimum "vector.reduce.fminimum" Pure (FloatVector) -> Element(0);
    VectorReduceFmaximum "vector.reduce.fmaximum" Pure (FloatVector) -> Element(0);
    VectorReduceFadd "vector.reduce.fadd" Pure (Element(0), FloatVector) -> Element(0);
    VectorReduceFmul "vector.reduce.fmul" Pure (Element(0), FloatVector) -> Element(0);
    // These three are not LLVM's: passes make them for the targets that ask, and no input can name them.
    SignBits "lowr.sign.bits" Pure (IntVector) -> Int;
    MaskOfBits "lowr.mask.of.bits" Pure (Int) -> IntVector;
    ByteDistances "lowr.byte.distances" Pure (Is(Type::vector(I8, 16)), Is(Type::vector(I8, 16))) -> Is(Type::vector(I32, 4));
    VectorPartialReduceAdd "vector.partial.reduce.add" Pure (Same(0), IntVector) -> IntVector;
    VectorReverse "vector.reverse" Pure (Same(0)) -> Vector;
    VectorSpliceLeft "vector.splice.left" Pure (Same(0), Same(0), Is(I32)) -> Vector;
    VectorSpliceRight "vector.splice.right" Pure (Same(0), Same(0), Is(I32)) -> Vector;
    VectorExtract "vector.extract" Pure (Like(0), Immediate(I64)) -> Vector;
    VectorInsert "vector.insert" Pure (Same(0), Like(0), Immediate(I64)) -> Vector;
    Stepvector "stepvector" Pure () -> IntVector;
    CttzElts "experimental.cttz.elts" Pure (IntVector, Immediate(I1)) -> Scalar(&Int);
    GetActiveLaneMask "get.active.lane.mask" Pure (Scalar(&Int), Same(1)) -> IntVector;
    MaskedLoad "masked.load" Pure (Pointer, Mask(0), Same(0)) -> Vector;
    MaskedStore "masked.store" Impure (Vector, Pointer, Mask(0)) -> VOID;
    MaskedGather "masked.gather" Pure (Along(&Pointers), Mask(0), Same(0)) -> Vector;
    MaskedScatter "masked.scatter" Impure (Vector, Along(&Pointers), Mask(0)) -> VOID;
    MaskedExpandload "masked.expandload" Pure (Is(PTR), Mask(0), Same(0)) -> Vector;
    MaskedCompressstore "masked.compressstore" Impure (Vector, Is(PTR), Mask(0)) -> VOID;
    Vscale "vscale" Pure () -> Scalar(&Int);

    // The stack and variable arguments
    VaStart "va_start" Impure (Pointer) -> VOID;
    VaEnd "va_end" Impure (Pointer) -> VOID;
    VaCopy "va_copy" Impure (Pointer, Same(0)) -> VOID;
    Stacksave "stacksave" Impure () -> Pointer;
    Stackrestore "stackrestore" Impure (Pointer) -> VOID;
    Frameaddress "frameaddress" Pure (Immediate(I32)) -> Pointer;
    Returnaddress "returnaddress" Pure (Immediate(I32)) -> Is(PTR);
    Addressofreturnaddress "addressofreturnaddress" Pure () -> Pointer;
    Sponentry "sponentry" Pure () -> Pointer;
    GetDynamicAreaOffset "get.dynamic.area.offset" Pure () -> Scalar(&Int);
    Stackguard "stackguard" Impure () -> Is(PTR);
    Stackprotector "stackprotector" Impure (Is(PTR), Is(PTR)) -> VOID;

    // Hints
    LifetimeStart "lifetime.start" Impure (Pointer) -> VOID;
    LifetimeEnd "lifetime.end" Impure (Pointer) -> VOID;
    InvariantStart "invariant.start" Impure (Immediate(I64), Pointer) -> Is(PTR);
    InvariantEnd "invariant.end" Impure (Is(PTR), Immediate(I64), Pointer) -> VOID;
    LaunderInvariantGroup "launder.invariant.group" Pure (Same(0)) -> Pointer;
    StripInvariantGroup "strip.invariant.group" Pure (Same(0)) -> Pointer;
    Assume "assume" Impure (Is(I1)) -> VOID;
    Expect "expect" Pure (Same(0), Same(0)) -> Int;
    ExpectWithProbability "expect.with.probability" Pure (Same(0), Same(0), Immediate(DOUBLE)) -> Int;
    IsConstant "is.constant" Pure (Any) -> Is(I1);
    // Not LLVM's: its argument is computed no later than this, even if nothing uses the result.
    Pin "lowr.pin" Impure (Same(0)) -> Any;
    SsaCopy "ssa.copy" Pure (Same(0)) -> Any;
    Donothing "donothing" Pure () -> VOID;
    Sideeffect "sideeffect" Impure () -> VOID;
    NoaliasScopeDecl "experimental.noalias.scope.decl" Impure (Is(METADATA)) -> VOID;
    FakeUse "fake.use" Impure (Variadic) -> VOID;
    VarAnnotation "var.annotation" Impure (Pointer, Pointer, Same(1), Is(I32), Same(1)) -> VOID;
    PtrAnnotation "ptr.annotation" Impure (Same(0), Pointer, Same(1), Is(I32), Same(1)) -> Pointer;
    Annotation "annotation" Impure (Same(0), Pointer, Same(1), Is(I32)) -> Scalar(&Int);
    Pseudoprobe "pseudoprobe" Impure (Is(I64), Is(I64), Is(I32), Is(I64)) -> VOID;
    AllowRuntimeCheck "allow.runtime.check" Impure (Is(METADATA)) -> Is(I1);
    AllowUbsanCheck "allow.ubsan.check" Impure (Immediate(I8)) -> Is(I1);
    WidenableCondition "experimental.widenable.condition" Impure () -> Is(I1);
    PreserveArrayAccessIndex "preserve.array.access.index" Pure (Pointer, Immediate(I32), Immediate(I32)) -> Pointer;
    PreserveStructAccessIndex "preserve.struct.access.index" Pure (Pointer, Immediate(I32), Immediate(I32)) -> Pointer;
    PreserveUnionAccessIndex "preserve.union.access.index" Pure (Pointer, Immediate(I32)) -> Pointer;
    PreserveStaticOffset "preserve.static.offset" Pure (Is(PTR)) -> Is(PTR);

    // Debug information, which the readers turn into records
    DbgDeclare "dbg.declare" Impure (Is(METADATA), Is(METADATA), Is(METADATA)) -> VOID;
    DbgValue "dbg.value" Impure (Is(METADATA), Is(METADATA), Is(METADATA)) -> VOID;
    DbgAssign "dbg.assign" Impure (
        Is(METADATA), Is(METADATA), Is(METADATA), Is(METADATA), Is(METADATA), Is(METADATA)
    ) -> VOID;
    DbgLabel "dbg.label" Impure (Is(METADATA)) -> VOID;

    // Traps, exceptions and the machine's state
    Trap "trap" Impure () -> VOID;
    Debugtrap "debugtrap" Impure () -> VOID;
    Ubsantrap "ubsantrap" Impure (Immediate(I8)) -> VOID;
    EhTypeidFor "eh.typeid.for" Pure (Pointer) -> Is(I32);
    EhDwarfCfa "eh.dwarf.cfa" Impure (Is(I32)) -> Is(PTR);
    EhUnwindInit "eh.unwind.init" Impure () -> VOID;
    EhReturnI64 "eh.return.i64" Impure (Is(I64), Is(PTR)) -> VOID;
    EhSjljSetjmp "eh.sjlj.setjmp" Impure (Is(PTR)) -> Is(I32);
    EhSjljLongjmp "eh.sjlj.longjmp" Impure (Is(PTR)) -> VOID;
    InitTrampoline "init.trampoline" Impure (Is(PTR), Is(PTR), Is(PTR)) -> VOID;
    AdjustTrampoline "adjust.trampoline" Pure (Is(PTR)) -> Is(PTR);
    Readcyclecounter "readcyclecounter" Impure () -> Is(I64);
    Readsteadycounter "readsteadycounter" Impure () -> Is(I64);
    ReadRegister "read_register" Impure (Is(METADATA)) -> Scalar(&Int);
    ReadVolatileRegister "read_volatile_register" Impure (Is(METADATA)) -> Scalar(&Int);
    WriteRegister "write_register" Impure (Is(METADATA), Scalar(&Int)) -> VOID;
}
