//! Types. Scalars, pointers and vectors describe themselves; only aggregates and the like are interned.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use crate::intern::Interner;
use crate::layout::AggregateLayout;
use crate::limits::{MAX_ADDRESS_SPACE, MAX_INT_BITS, MAX_LANE_PAYLOAD, MAX_LANES, MAX_WIDE_LANES};
use crate::{Result, TypeSet, ensure};

/// From the low bit up: the scalar's kind (5 bits), the vector flag, the scalable flag, and a payload, which is an
/// integer's width, a pointer's address space or an index into [`Types`]. A vector divides the payload's 25 bits
/// into 10 for its element's payload and 15 for its length, or the other way round if the element is wide.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Type(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeKind {
    Void,
    Int,
    Ptr,
    Half,
    BFloat,
    Float,
    Double,
    X86Fp80,
    Fp128,
    PpcFp128,
    Label,
    Metadata,
    Token,
    X86Amx,
    Array,
    Struct,
    Function,
    Target,
    Vector,
}

const KIND_MASK: u32 = 0x1f;
/// In a vector. No element's kind has this bit.
const WIDE_LANES: u32 = 1 << 4;
const VECTOR: u32 = 1 << 5;
const SCALABLE: u32 = 1 << 6;
const PAYLOAD_SHIFT: u32 = 7;

const fn lanes_shift(has_wide_lanes: bool) -> u32 {
    PAYLOAD_SHIFT + if has_wide_lanes { 15 } else { 10 }
}

impl Type {
    pub const VOID: Type = Type::new(TypeKind::Void, 0);
    pub const I1: Type = Type::int(1);
    pub const I8: Type = Type::int(8);
    pub const I16: Type = Type::int(16);
    pub const I32: Type = Type::int(32);
    pub const I64: Type = Type::int(64);
    pub const I128: Type = Type::int(128);
    pub const PTR: Type = Type::new(TypeKind::Ptr, 0);
    pub const HALF: Type = Type::new(TypeKind::Half, 0);
    pub const BFLOAT: Type = Type::new(TypeKind::BFloat, 0);
    pub const FLOAT: Type = Type::new(TypeKind::Float, 0);
    pub const DOUBLE: Type = Type::new(TypeKind::Double, 0);
    pub const X86_FP80: Type = Type::new(TypeKind::X86Fp80, 0);
    pub const FP128: Type = Type::new(TypeKind::Fp128, 0);
    pub const PPC_FP128: Type = Type::new(TypeKind::PpcFp128, 0);
    pub const LABEL: Type = Type::new(TypeKind::Label, 0);
    pub const METADATA: Type = Type::new(TypeKind::Metadata, 0);
    pub const TOKEN: Type = Type::new(TypeKind::Token, 0);
    pub const X86_AMX: Type = Type::new(TypeKind::X86Amx, 0);

    const fn new(kind: TypeKind, payload: u32) -> Type {
        Type(kind as u32 | payload << PAYLOAD_SHIFT)
    }

    /// For a width known to be valid; input goes through [`Type::checked_int`].
    pub const fn int(bits: u32) -> Type {
        Type::new(TypeKind::Int, bits)
    }

    pub fn checked_int(bits: u64) -> Result<Type> {
        ensure!(
            (1..=MAX_INT_BITS.into()).contains(&bits),
            "an integer's width must be 1 to {MAX_INT_BITS}, not {bits}"
        );
        Ok(Type::int(bits as u32))
    }

    pub fn pointer(address_space: u64) -> Result<Type> {
        ensure!(address_space <= MAX_ADDRESS_SPACE.into(), "address space {address_space} is over {MAX_ADDRESS_SPACE}");
        Ok(Type::new(TypeKind::Ptr, address_space as u32))
    }

    /// For an element and a length known to be valid; input goes through [`Type::checked_vector`].
    pub const fn vector(element: Type, lanes: u32) -> Type {
        let is_wide = element.0 >> lanes_shift(false) != 0;
        let shift = lanes_shift(is_wide);
        debug_assert!(element.0 >> shift == 0 && lanes <= u32::MAX >> shift);
        Type(element.0 | VECTOR | if is_wide { WIDE_LANES } else { 0 } | lanes << shift)
    }

    pub fn checked_vector(element: Type, lanes: u64, scalable: bool) -> Result<Type> {
        ensure!(element.is_int() || element.is_float() || element.is_ptr(), "invalid vector element type");
        let most = if element.0 >> lanes_shift(false) == 0 { MAX_LANES } else { MAX_WIDE_LANES };
        ensure!((1..=most.into()).contains(&lanes), "a vector's length must be 1 to {most}, not {lanes}");
        ensure!(
            element.payload() <= MAX_LANE_PAYLOAD,
            "the width or address space of a vector's element is over the limit of {MAX_LANE_PAYLOAD}"
        );
        Ok(Type(Type::vector(element, lanes as u32).0 | if scalable { SCALABLE } else { 0 }))
    }

    #[inline]
    pub fn kind(self) -> TypeKind {
        use TypeKind::*;
        match self.0 & (KIND_MASK | VECTOR) {
            0 => Void,
            1 => Int,
            2 => Ptr,
            3 => Half,
            4 => BFloat,
            5 => Float,
            6 => Double,
            7 => X86Fp80,
            8 => Fp128,
            9 => PpcFp128,
            10 => Label,
            11 => Metadata,
            12 => Token,
            13 => X86Amx,
            14 => Array,
            15 => Struct,
            16 => Function,
            17 => Target,
            _ => Vector,
        }
    }

    #[inline]
    fn is(self, kind: TypeKind) -> bool {
        self.0 & (KIND_MASK | VECTOR) == kind as u32
    }

    #[inline]
    fn payload(self) -> u32 {
        self.scalar().0 >> PAYLOAD_SHIFT
    }

    #[inline]
    pub fn is_int(self) -> bool {
        self.is(TypeKind::Int)
    }

    /// `i8`, `i16`, `i32` or `i64`.
    #[inline]
    pub fn is_usual_int(self) -> bool {
        const { &TypeSet::of(&[Type::I8, Type::I16, Type::I32, Type::I64]) }.contains(self)
    }

    /// `i32` or `i64`.
    #[inline]
    pub fn is_word(self) -> bool {
        matches!(self, Type::I32 | Type::I64)
    }

    /// How many bits a float has below its exponent, less the leading one that `x86_fp80` stores.
    pub fn fraction_bits(self) -> Option<u32> {
        Some(match self {
            Type::HALF => 10,
            Type::BFLOAT => 7,
            Type::FLOAT => 23,
            Type::DOUBLE => 52,
            Type::X86_FP80 => 63,
            Type::FP128 => 112,
            _ => return None,
        })
    }

    #[inline]
    pub fn is_ptr(self) -> bool {
        self.is(TypeKind::Ptr)
    }

    #[inline]
    pub fn is_float(self) -> bool {
        (Type::HALF.0..=Type::PPC_FP128.0).contains(&self.0)
    }

    #[inline]
    pub fn is_vector(self) -> bool {
        self.0 & VECTOR != 0
    }

    #[inline]
    pub fn is_scalable(self) -> bool {
        self.0 & SCALABLE != 0
    }

    #[inline]
    pub fn is_array(self) -> bool {
        self.is(TypeKind::Array)
    }

    #[inline]
    pub fn is_struct(self) -> bool {
        self.is(TypeKind::Struct)
    }

    #[inline]
    pub fn is_aggregate(self) -> bool {
        self.is_array() || self.is_struct()
    }

    #[inline]
    pub fn is_function(self) -> bool {
        self.is(TypeKind::Function)
    }

    /// A vector's element, or any other type itself.
    #[inline]
    pub fn scalar(self) -> Type {
        let element = || self.0 & ((1 << lanes_shift(self.0 & WIDE_LANES != 0)) - 1);
        if self.is_vector() { Type(element() & !(WIDE_LANES | VECTOR | SCALABLE)) } else { self }
    }

    /// A vector's length, or 0.
    #[inline]
    pub fn lanes(self) -> u32 {
        if self.is_vector() { self.0 >> lanes_shift(self.0 & WIDE_LANES != 0) } else { 0 }
    }

    /// The same shape, vector or not, over another scalar.
    #[inline]
    pub fn with_scalar(self, scalar: Type) -> Type {
        if self.is_vector() { Type(Type::vector(scalar, self.lanes()).0 | self.0 & SCALABLE) } else { scalar }
    }

    /// The width of an integer or a float, or of such a vector's element; otherwise 0.
    #[inline]
    pub fn bits(self) -> u32 {
        match self.scalar().kind() {
            TypeKind::Int => self.payload(),
            TypeKind::Half | TypeKind::BFloat => 16,
            TypeKind::Float => 32,
            TypeKind::Double => 64,
            TypeKind::X86Fp80 => 80,
            TypeKind::Fp128 | TypeKind::PpcFp128 => 128,
            _ => 0,
        }
    }

    /// Of a pointer or a vector of pointers.
    #[inline]
    pub fn address_space(self) -> u32 {
        self.payload()
    }

    pub(crate) const fn to_bits(self) -> u32 {
        self.0
    }

    pub(crate) fn from_bits(bits: u32) -> Type {
        Type(bits)
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind() {
            TypeKind::Vector => write!(f, "<{} x {:?}>", self.lanes(), self.scalar()),
            TypeKind::Int => write!(f, "i{}", self.bits()),
            kind => write!(f, "{kind:?}({})", self.payload()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: Type,
    pub parameters: Box<[Type]>,
    pub variadic: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructType {
    pub fields: Box<[Type]>,
    pub packed: bool,
}

/// `target("name", types..., integers...)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TargetType {
    pub name: Box<[u8]>,
    pub types: Box<[Type]>,
    pub integers: Box<[u32]>,
}

/// An array or struct with room for its layout, which is worked out on first use and is no part of its identity.
pub(crate) struct Aggregate {
    pub shape: Shape,
    pub layout: OnceLock<AggregateLayout>,
}

pub(crate) enum Shape {
    Array {
        element: Type,
        count: u64,
    },
    Literal(StructType),
    /// Equal to no other struct. Without a body it is opaque.
    Named {
        serial: u32,
        name: Box<[u8]>,
        body: OnceLock<StructType>,
    },
}

impl Aggregate {
    fn identity(&self) -> (Option<(Type, u64)>, Option<&StructType>, Option<u32>) {
        match &self.shape {
            Shape::Array { element, count } => (Some((*element, *count)), None, None),
            Shape::Literal(body) => (None, Some(body), None),
            Shape::Named { serial, .. } => (None, None, Some(*serial)),
        }
    }
}

impl PartialEq for Aggregate {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Aggregate {}

impl Hash for Aggregate {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

/// The module's interned types. Workers may add to it, as a textual body can name new ones.
#[derive(Default)]
pub struct Types {
    aggregates: Interner<Aggregate>,
    signatures: Interner<Signature>,
    targets: Interner<TargetType>,
    named: Vec<Type>,
}

impl Types {
    fn intern(&self, kind: TypeKind, shape: Shape) -> Type {
        Type::new(kind, self.aggregates.intern(Aggregate { shape, layout: OnceLock::new() }))
    }

    pub fn array(&self, element: Type, count: u64) -> Type {
        self.intern(TypeKind::Array, Shape::Array { element, count })
    }

    pub fn literal_struct(&self, fields: &[Type], packed: bool) -> Type {
        self.intern(TypeKind::Struct, Shape::Literal(StructType { fields: fields.into(), packed }))
    }

    /// A new struct that is opaque until [`Types::define`] gives it a body. An empty name means a numbered one.
    pub fn named_struct(&mut self, name: &[u8]) -> Type {
        let shape = Shape::Named { serial: self.named.len() as u32, name: name.into(), body: OnceLock::new() };
        let ty = self.intern(TypeKind::Struct, shape);
        self.named.push(ty);
        ty
    }

    /// Returns false if `ty` is not a named struct that still lacks a body.
    pub fn define(&self, ty: Type, fields: &[Type], packed: bool) -> bool {
        ty.is_struct()
            && matches!(&self.aggregate(ty).shape, Shape::Named { body, .. }
                if body.set(StructType { fields: fields.into(), packed }).is_ok())
    }

    pub fn function(&self, result: Type, parameters: &[Type], variadic: bool) -> Type {
        let signature = Signature { result, parameters: parameters.into(), variadic };
        Type::new(TypeKind::Function, self.signatures.intern(signature))
    }

    pub fn target(&self, target: TargetType) -> Type {
        Type::new(TypeKind::Target, self.targets.intern(target))
    }

    pub(crate) fn settle(&mut self) {
        self.aggregates.settle();
        self.signatures.settle();
    }

    /// Every named struct, in the order of creation.
    pub fn named_structs(&self) -> &[Type] {
        &self.named
    }

    #[inline]
    pub(crate) fn aggregate(&self, ty: Type) -> &Aggregate {
        debug_assert!(ty.is_aggregate());
        self.aggregates.get(ty.payload())
    }

    /// An array's element and length; `None` for other types.
    #[inline]
    pub fn array_parts(&self, ty: Type) -> Option<(Type, u64)> {
        match ty.is_array().then(|| &self.aggregate(ty).shape)? {
            &Shape::Array { element, count } => Some((element, count)),
            _ => None,
        }
    }

    /// `None` for an opaque struct, and for other types.
    #[inline]
    pub fn struct_body(&self, ty: Type) -> Option<&StructType> {
        match ty.is_struct().then(|| &self.aggregate(ty).shape)? {
            Shape::Literal(body) => Some(body),
            Shape::Named { body, .. } => body.get(),
            Shape::Array { .. } => None,
        }
    }

    /// `None` unless `ty` is a named struct; empty for a numbered one.
    pub fn struct_name(&self, ty: Type) -> Option<&[u8]> {
        match ty.is_struct().then(|| &self.aggregate(ty).shape)? {
            Shape::Named { name, .. } => Some(name),
            _ => None,
        }
    }

    #[inline]
    pub fn fields(&self, ty: Type) -> &[Type] {
        self.struct_body(ty).map_or(&[], |body| &body.fields)
    }

    /// How many members an array, struct or vector has.
    pub fn member_count(&self, ty: Type) -> u64 {
        match self.array_parts(ty) {
            Some((_, count)) => count,
            None if ty.is_vector() => ty.lanes().into(),
            None => self.fields(ty).len() as u64,
        }
    }

    /// The type of member `index` of an array, struct or vector, if there is one.
    pub fn member(&self, ty: Type, index: u64) -> Option<Type> {
        match self.array_parts(ty) {
            Some((element, count)) => (index < count).then_some(element),
            None if ty.is_vector() => (index < ty.lanes().into()).then(|| ty.scalar()),
            None => self.fields(ty).get(usize::try_from(index).ok()?).copied(),
        }
    }

    /// `ty` must be a function type.
    #[inline]
    pub fn signature(&self, ty: Type) -> &Signature {
        debug_assert!(ty.is_function());
        self.signatures.get(ty.payload())
    }

    /// `ty` must be a target extension type.
    pub fn target_parts(&self, ty: Type) -> &TargetType {
        self.targets.get(ty.payload())
    }
}
