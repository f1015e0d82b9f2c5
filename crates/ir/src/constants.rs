//! Pools of constants. The module has one, and so has each function and each decoded metadata node.
//!
//! Constants are not made unique. A local pool may refer to the module's, and never the other way round.

use crate::{Block, Flags, GlobalId, Intrinsic, Opcode, Span, Type, Value};

#[derive(Clone, Copy, Debug)]
pub struct Constant {
    pub ty: Type,
    pub kind: ConstantKind,
}

/// Spans lie in the pool that holds the constant.
#[derive(Clone, Copy, Debug)]
pub enum ConstantKind {
    /// `null`, `none` or `zeroinitializer`. A scalar integer or float is `Bits` or `Wide` instead.
    Zero,
    Undef,
    Poison,
    /// An integer or float of at most 64 bits, zero-extended.
    Bits(u64),
    /// A wider integer or float, as little-endian bytes. An integer's may stop early, and is then sign-extended;
    /// bits above the type's width mean nothing.
    Wide(Span),
    /// An array or vector of 8- to 64-bit integers or floats, as little-endian bytes.
    Data(Span),
    /// One operand for each member of a struct, array or vector.
    Aggregate(Span),
    /// A vector with this scalar in every lane.
    Splat(Value),
    /// Operands, `detail` and `element` are as in the instruction. With [`Flags::IN_RANGE`], a `getelementptr`
    /// has the range's two bounds as its last operands.
    Expression {
        opcode: Opcode,
        detail: u8,
        flags: Flags,
        element: Type,
        operands: Span,
    },
    BlockAddress {
        function: GlobalId,
        block: Block,
    },
    DsoLocalEquivalent(GlobalId),
    NoCfi(GlobalId),
    /// The operands of `ptrauth (...)`.
    PtrAuth(Span),
    /// An index into [`Constants::asm`]. Only ever a callee.
    InlineAsm(u32),
    /// A routine of the C or compiler runtime that a pass calls, which the module need not declare.
    Runtime(&'static str),
    /// An intrinsic that a pass calls, which the module need not declare.
    Intrinsic(Intrinsic),
}

#[derive(Clone, Debug, Default)]
pub struct InlineAsm {
    pub text: Box<[u8]>,
    pub constraints: Box<[u8]>,
    pub side_effects: bool,
    pub align_stack: bool,
    pub intel_dialect: bool,
    pub may_unwind: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Constants {
    pub items: Vec<Constant>,
    pub operands: Vec<Value>,
    pub bytes: Vec<u8>,
    pub asm: Vec<InlineAsm>,
    in_module: bool,
}

impl Constants {
    pub(crate) fn of_module() -> Constants {
        Constants { in_module: true, ..Constants::default() }
    }

    pub fn clear(&mut self) {
        self.items.clear();
        self.operands.clear();
        self.bytes.clear();
        self.asm.clear();
    }

    /// The value that names `items[index]`.
    #[inline]
    pub fn value(&self, index: u32) -> Value {
        if self.in_module { Value::module_constant(index) } else { Value::local_constant(index) }
    }

    #[inline]
    pub fn push(&mut self, ty: Type, kind: ConstantKind) -> Value {
        self.items.push(Constant { ty, kind });
        self.value(self.items.len() as u32 - 1)
    }

    /// `value`, cut or sign-extended to the scalar integer type `ty`.
    #[inline]
    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        match Value::small_int(ty, value) {
            Some(small) => small,
            None if ty.bits() <= 64 => self.push(ty, ConstantKind::Bits(value as u64 & u64::MAX >> (64 - ty.bits()))),
            None => self.wide(ty, &value.to_le_bytes()),
        }
    }

    /// A scalar integer or float from little-endian bytes, cut or sign-extended to its width.
    pub fn from_bytes(&mut self, ty: Type, bytes: &[u8]) -> Value {
        let size = ty.bits().div_ceil(8) as usize;
        let bytes = &bytes[..bytes.len().min(size)];
        let low = i64::from_le_bytes(std::array::from_fn(|at| extended_byte(bytes, at)));
        let fits = || bytes.iter().skip(8).all(|&byte| byte == (low >> 63) as u8);
        if ty.is_int() && fits() {
            self.int(ty, low)
        } else if size <= 8 {
            self.push(ty, ConstantKind::Bits(low as u64 & u64::MAX >> (64 - ty.bits())))
        } else if ty.is_int() {
            self.wide(ty, bytes)
        } else {
            let span = Span::extend(&mut self.bytes, (0..size).map(|at| extended_byte(bytes, at)));
            self.push(ty, ConstantKind::Wide(span))
        }
    }

    fn wide(&mut self, ty: Type, bytes: &[u8]) -> Value {
        let span = Span::extend(&mut self.bytes, bytes.iter().copied());
        self.push(ty, ConstantKind::Wide(span))
    }

    /// The zero of any type, in its one proper form.
    #[inline]
    pub fn zero(&mut self, ty: Type) -> Value {
        if ty.is_int() {
            self.int(ty, 0)
        } else if ty.is_float() {
            self.from_bytes(ty, &[])
        } else {
            self.push(ty, ConstantKind::Zero)
        }
    }

    /// The blocks whose addresses are among them, each with its function.
    pub fn block_addresses(&self) -> impl Iterator<Item = (GlobalId, Block)> {
        self.items.iter().filter_map(|constant| match constant.kind {
            ConstantKind::BlockAddress { function, block } => Some((function, block)),
            _ => None,
        })
    }

    pub fn aggregate(&mut self, ty: Type, members: impl IntoIterator<Item = Value>) -> Value {
        let span = Span::extend(&mut self.operands, members);
        self.push(ty, ConstantKind::Aggregate(span))
    }
}

/// Byte `at` of a little-endian number that is sign-extended without end.
pub fn extended_byte(bytes: &[u8], at: usize) -> u8 {
    bytes.get(at).copied().unwrap_or_else(|| bytes.last().map_or(0, |&top| (top as i8 >> 7) as u8))
}
