//! The fixed-size instruction record, and the small enumerations packed into it.

use crate::{Align, Span, Type};

/// Declares an enumeration whose variants have a spelling in the textual IR, and a dense code in declaration order.
#[macro_export]
macro_rules! keywords {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $name { $($(#[$doc])* $variant,)* }

        impl $name {
            pub const ALL: &'static [$name] = &[$($name::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $($name::$variant => $text,)* }
            }

            #[inline]
            pub fn from_name(name: &[u8]) -> Option<$name> {
                $(if name == $text.as_bytes() { return Some($name::$variant); })*
                None
            }
        }
    };
}

keywords! {
    /// Each variant's comment lists its operands, where they are not simply those of the textual form in order.
    Opcode {
        /// Not an instruction: stands for one of the function's parameters, before the first block.
        Argument = "argument",

        Ret = "ret",
        /// `target`, or `condition, if_true, if_false`.
        Br = "br",
        /// `value, default, (case, target)*`.
        Switch = "switch",
        IndirectBr = "indirectbr",
        /// As a call, then `normal, unwind`.
        Invoke = "invoke",
        /// As a call, then `fallthrough, indirect*`.
        CallBr = "callbr",
        Resume = "resume",
        /// `parent, handler*`, then `unwind` with [`Flags::UNWINDS`].
        CatchSwitch = "catchswitch",
        CatchRet = "catchret",
        /// `pad, unwind?`.
        CleanupRet = "cleanupret",
        Unreachable = "unreachable",

        Add = "add",
        Sub = "sub",
        Mul = "mul",
        UDiv = "udiv",
        SDiv = "sdiv",
        URem = "urem",
        SRem = "srem",
        Shl = "shl",
        LShr = "lshr",
        AShr = "ashr",
        And = "and",
        Or = "or",
        Xor = "xor",
        FAdd = "fadd",
        FSub = "fsub",
        FMul = "fmul",
        FDiv = "fdiv",
        FRem = "frem",
        FNeg = "fneg",

        Trunc = "trunc",
        ZExt = "zext",
        SExt = "sext",
        FpTrunc = "fptrunc",
        FpExt = "fpext",
        FpToUi = "fptoui",
        FpToSi = "fptosi",
        UiToFp = "uitofp",
        SiToFp = "sitofp",
        PtrToInt = "ptrtoint",
        PtrToAddr = "ptrtoaddr",
        IntToPtr = "inttoptr",
        BitCast = "bitcast",
        AddrSpaceCast = "addrspacecast",

        /// `count`, always present. Has an element type and an alignment.
        Alloca = "alloca",
        /// Has an access.
        Load = "load",
        /// `value, pointer`. Has an access.
        Store = "store",
        /// Has an access.
        Fence = "fence",
        /// `pointer, expected, new`. Has an access.
        CmpXchg = "cmpxchg",
        /// `pointer, value`. Has an access and an atomic operation.
        AtomicRmw = "atomicrmw",
        /// Has an element type.
        GetElementPtr = "getelementptr",

        ICmp = "icmp",
        FCmp = "fcmp",
        /// `(value, predecessor)*`.
        Phi = "phi",
        Select = "select",
        Freeze = "freeze",
        /// `callee, argument*, bundle operand*`. Has a call site.
        Call = "call",
        VaArg = "va_arg",
        ExtractElement = "extractelement",
        InsertElement = "insertelement",
        /// `left, right, mask`; the mask is a constant.
        ShuffleVector = "shufflevector",
        /// `aggregate, index*`; the indices are `i32` constants.
        ExtractValue = "extractvalue",
        /// `aggregate, member, index*`; the indices are `i32` constants.
        InsertValue = "insertvalue",
        /// `clause*`: one of array type is a filter, any other a catch.
        LandingPad = "landingpad",
        /// `parent, argument*`.
        CatchPad = "catchpad",
        /// `parent, argument*`.
        CleanupPad = "cleanuppad",
    }
}

impl Opcode {
    #[inline]
    pub fn is_terminator(self) -> bool {
        (Opcode::Ret..=Opcode::Unreachable).contains(&self)
    }

    #[inline]
    pub fn is_binary(self) -> bool {
        (Opcode::Add..=Opcode::FRem).contains(&self)
    }

    #[inline]
    pub fn is_cast(self) -> bool {
        (Opcode::Trunc..=Opcode::AddrSpaceCast).contains(&self)
    }

    #[inline]
    pub fn is_call(self) -> bool {
        matches!(self, Opcode::Call | Opcode::Invoke | Opcode::CallBr)
    }

    #[inline]
    pub fn is_commutative(self) -> bool {
        use Opcode::*;
        matches!(self, Add | Mul | And | Or | Xor | FAdd | FMul)
    }
}

keywords! {
    /// In the order of LLVM's codes, which start at 32.
    IntPredicate {
        Eq = "eq",
        Ne = "ne",
        Ugt = "ugt",
        Uge = "uge",
        Ult = "ult",
        Ule = "ule",
        Sgt = "sgt",
        Sge = "sge",
        Slt = "slt",
        Sle = "sle",
    }
}

impl IntPredicate {
    pub fn is_signed(self) -> bool {
        self >= IntPredicate::Sgt
    }

    pub fn is_equality(self) -> bool {
        self <= IntPredicate::Ne
    }

    /// The predicate that gives the same answer once the operands change places.
    pub fn swapped(self) -> IntPredicate {
        use IntPredicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge][self as usize]
    }

    pub fn negated(self) -> IntPredicate {
        use IntPredicate::*;
        [Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt][self as usize]
    }
}

keywords! {
    /// In the order of LLVM's codes, whose bits mean equal (1), greater (2), less (4) and unordered (8).
    FloatPredicate {
        False = "false",
        Oeq = "oeq",
        Ogt = "ogt",
        Oge = "oge",
        Olt = "olt",
        Ole = "ole",
        One = "one",
        Ord = "ord",
        Uno = "uno",
        Ueq = "ueq",
        Ugt = "ugt",
        Uge = "uge",
        Ult = "ult",
        Ule = "ule",
        Une = "une",
        True = "true",
    }
}

keywords! {
    /// In the order of LLVM's codes.
    AtomicOp {
        Xchg = "xchg",
        Add = "add",
        Sub = "sub",
        And = "and",
        Nand = "nand",
        Or = "or",
        Xor = "xor",
        Max = "max",
        Min = "min",
        UMax = "umax",
        UMin = "umin",
        FAdd = "fadd",
        FSub = "fsub",
        FMax = "fmax",
        FMin = "fmin",
        UIncWrap = "uinc_wrap",
        UDecWrap = "udec_wrap",
        USubCond = "usub_cond",
        USubSat = "usub_sat",
        FMaximum = "fmaximum",
        FMinimum = "fminimum",
    }
}

keywords! {
    /// In the order of LLVM's codes.
    #[derive(Default)]
    Ordering {
        #[default]
        NotAtomic = "",
        Unordered = "unordered",
        Monotonic = "monotonic",
        Acquire = "acquire",
        Release = "release",
        AcqRel = "acq_rel",
        SeqCst = "seq_cst",
    }
}

impl Ordering {
    /// What is left of it for a `cmpxchg` that fails, and so writes nothing.
    pub fn on_failure(self) -> Ordering {
        match self {
            Ordering::Release => Ordering::Monotonic,
            Ordering::AcqRel => Ordering::Acquire,
            _ => self,
        }
    }
}

/// Which threads an atomic operation is ordered with. [`Module::sync_scope`](crate::Module::sync_scope) makes one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SyncScope(pub(crate) u16);

impl SyncScope {
    pub const SYSTEM: SyncScope = SyncScope(0);
    pub const SINGLE_THREAD: SyncScope = SyncScope(1);
}

/// How an instruction touches memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Access {
    pub align: Align,
    pub ordering: Ordering,
    /// Of a `cmpxchg` whose comparison fails.
    pub failure: Ordering,
    pub scope: SyncScope,
}

impl Access {
    pub fn plain(align: Align) -> Access {
        Access { align, ..Access::default() }
    }
}

bitflags::bitflags! {
    /// The words that may qualify an instruction. Those that no opcode has together share a bit.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u16 {
        const NUW = 1 << 0;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 2;
        const NNEG = 1 << 2;
        const SAME_SIGN = 1 << 2;
        /// Implies `NUSW`, which is then set too.
        const IN_BOUNDS = 1 << 2;
        const NUSW = 1 << 1;
        const IN_RANGE = 1 << 3;
        const WEAK = 1 << 2;
        const IN_ALLOCA = 1 << 2;
        const SWIFT_ERROR = 1 << 3;
        const CLEANUP = 1 << 2;
        const UNWINDS = 1 << 2;
        const TAIL = 1 << 4;
        const MUST_TAIL = 1 << 5;
        const NO_TAIL = 1 << 6;
        const VOLATILE = 1 << 7;
        const REASSOC = 1 << 8;
        const NNAN = 1 << 9;
        const NINF = 1 << 10;
        const NSZ = 1 << 11;
        const ARCP = 1 << 12;
        const CONTRACT = 1 << 13;
        const AFN = 1 << 14;
        const FAST = 0x7f << 8;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub opcode: Opcode,
    /// A predicate, an atomic operation or an `alloca`'s alignment.
    pub detail: u8,
    pub flags: Flags,
    /// The type of the result.
    pub ty: Type,
    /// In the function's operand pool.
    pub operands: Span,
    /// An element type, an access or a call site.
    extra: u32,
    /// The index, in the body as it was read, of the instruction that this one is or came from. Positions, names and
    /// metadata are keyed by it, so passes carry them along for free.
    pub origin: u32,
}

impl Instruction {
    /// [`Function::push`](crate::Function::push) supplies the operands.
    #[inline]
    pub fn new(opcode: Opcode, ty: Type, origin: u32) -> Instruction {
        Instruction { opcode, detail: 0, flags: Flags::empty(), ty, operands: Span::default(), extra: 0, origin }
    }

    #[inline]
    pub fn with_flags(self, flags: Flags) -> Instruction {
        Instruction { flags, ..self }
    }

    /// Takes an [`IntPredicate`], [`FloatPredicate`] or [`AtomicOp`] as `u8`, or [`Align::log2`].
    #[inline]
    pub fn with_detail(self, detail: u8) -> Instruction {
        Instruction { detail, ..self }
    }

    #[inline]
    pub fn with_element(self, element: Type) -> Instruction {
        Instruction { extra: element.to_bits(), ..self }
    }

    #[inline]
    pub fn with_access(self, access: Access) -> Instruction {
        let [low, high] = access.scope.0.to_le_bytes();
        let orderings = access.ordering as u8 | (access.failure as u8) << 4;
        Instruction { extra: u32::from_le_bytes([access.align.log2(), orderings, low, high]), ..self }
    }

    /// Takes an index into the function's call sites.
    #[inline]
    pub fn with_call_site(self, index: u32) -> Instruction {
        Instruction { extra: index, ..self }
    }

    #[inline]
    pub fn int_predicate(&self) -> IntPredicate {
        IntPredicate::ALL[self.detail as usize]
    }

    #[inline]
    pub fn float_predicate(&self) -> FloatPredicate {
        FloatPredicate::ALL[self.detail as usize]
    }

    #[inline]
    pub fn atomic_op(&self) -> AtomicOp {
        AtomicOp::ALL[self.detail as usize]
    }

    #[inline]
    pub fn alloca_align(&self) -> Align {
        Align::from_bits(self.detail)
    }

    /// What an `alloca` allocates, or what a `getelementptr` steps over.
    #[inline]
    pub fn element(&self) -> Type {
        Type::from_bits(self.extra)
    }

    #[inline]
    pub fn access(&self) -> Access {
        let [align, orderings, low, high] = self.extra.to_le_bytes();
        Access {
            align: Align::from_bits(align),
            ordering: Ordering::ALL[usize::from(orderings & 15)],
            failure: Ordering::ALL[usize::from(orderings >> 4)],
            scope: SyncScope(u16::from_le_bytes([low, high])),
        }
    }

    /// Of a load or store: neither volatile nor atomic, so it may be moved, split or dropped.
    #[inline]
    pub fn is_plain_access(&self) -> bool {
        !self.flags.contains(Flags::VOLATILE) && self.extra.to_le_bytes()[1] == 0
    }

    #[inline]
    pub fn call_site(&self) -> usize {
        self.extra as usize
    }
}
