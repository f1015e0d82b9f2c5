//! Intrinsics: finding one by name, and checking a declaration's signature.

mod table;

use smallvec::SmallVec;

pub use self::table::Intrinsic;
use crate::{GlobalKind, Module, Result, Type, Types};

/// One of a target's own intrinsics. No reader makes these: see [`Module::claim_intrinsics`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TargetIntrinsic {
    /// It means something to the target alone.
    pub code: u16,
    pub has_side_effects: bool,
}

impl Module<'_> {
    /// Looks up each declared function whose name starts with `prefix`, so that no call has to. `find` gets the rest
    /// of the name and the function's type. The passes then hand calls to what it finds on to the target as they are.
    pub fn claim_intrinsics(
        &mut self,
        prefix: &str,
        find: impl Fn(&Module, &[u8], Type) -> Result<Option<TargetIntrinsic>>,
    ) -> Result<()> {
        for id in self.global_ids() {
            let global = &self[id];
            let declared = global.as_function().filter(|header| !header.has_body);
            let Some(rest) = declared.and_then(|_| global.name.strip_prefix(prefix.as_bytes())) else { continue };
            let found = find(self, rest, global.value_type).map_err(|error| error.in_global(id))?;
            if let GlobalKind::Function(header) = &mut self.globals[id.index()].kind {
                header.intrinsic = found.map(Intrinsic::Target);
            }
        }
        Ok(())
    }
}

struct Row {
    name: &'static str,
    effects: Effects,
    result: Pattern,
    parameters: &'static [Pattern],
}

#[derive(PartialEq)]
enum Effects {
    /// A call whose result is unused can be dropped.
    Pure,
    Impure,
}

/// What a result or parameter may be. Those from `Any` to `Like` are *overloads*: they are numbered
/// from the result onwards, and each adds a suffix to the name.
#[derive(Clone, Copy, PartialEq)]
enum Pattern {
    Any,
    /// An integer or a vector of them.
    Int,
    /// A floating-point number or a vector of them.
    Float,
    Pointer,
    Vector,
    IntVector,
    FloatVector,
    /// A pointer or a vector of them.
    Pointers,
    /// An integer of an even number of bytes, or a vector of them.
    BytePairs,
    /// What that pattern admits, if it is no vector.
    Scalar(&'static Pattern),
    /// One integer for all the lanes of the first overload, or one for each.
    Exponent,
    /// What that pattern admits, with as many lanes as the first overload has.
    Along(&'static Pattern),
    /// A vector of any length, with the element type of an overload.
    Like(usize),
    Is(Type),
    /// The argument must be a constant of this type.
    Immediate(Type),
    /// The type of an overload.
    Same(usize),
    /// The element type of an overload.
    Element(usize),
    /// `i1`, with as many lanes as an overload has.
    Mask(usize),
    /// A structure of two fields.
    Pair(&'static [Pattern; 2]),
    /// Any further arguments.
    Variadic,
}

impl Pattern {
    fn is_overload(self) -> bool {
        use Pattern::*;
        !matches!(self, Is(_) | Immediate(_) | Same(_) | Element(_) | Mask(_) | Pair(_) | Variadic)
    }

    fn admits(self, ty: Type, overloads: &[Type]) -> bool {
        match self {
            Self::Any => true,
            Self::Int => ty.scalar().is_int(),
            Self::Float => ty.scalar().is_float(),
            Self::Pointer => ty.is_ptr(),
            Self::Vector => ty.is_vector(),
            Self::IntVector => ty.is_vector() && ty.scalar().is_int(),
            Self::FloatVector => ty.is_vector() && ty.scalar().is_float(),
            Self::Pointers => ty.scalar().is_ptr(),
            Self::BytePairs => ty.scalar().is_int() && ty.bits().is_multiple_of(16),
            Self::Scalar(pattern) => pattern.admits(ty, overloads) && !ty.is_vector(),
            Self::Exponent => ty.is_int() || Self::Along(&Self::Int).admits(ty, overloads),
            Self::Along(pattern) => pattern.admits(ty, overloads) && ty.lanes() == overloads[0].lanes(),
            Self::Like(index) => ty.is_vector() && ty.scalar() == overloads[index].scalar(),
            Self::Is(expected) | Self::Immediate(expected) => ty == expected,
            Self::Same(index) => ty == overloads[index],
            Self::Element(index) => ty == overloads[index].scalar(),
            Self::Mask(index) => ty == overloads[index].with_scalar(Type::I1),
            Self::Pair(_) | Self::Variadic => false,
        }
    }
}

impl Intrinsic {
    /// The intrinsic that a function of this name, type suffixes included, stands for.
    pub fn from_name(name: &[u8]) -> Option<Self> {
        let whole = str::from_utf8(name.strip_prefix(b"llvm.")?).ok().filter(|it| !it.starts_with("lowr."))?;
        let mut stem = whole;
        loop {
            if let Some(intrinsic) = Self::from_stem(stem) {
                // `llvm.memcpy.element.unordered.atomic` is not a `llvm.memcpy`.
                let suffix = whole[stem.len()..].split('.').nth(1);
                return suffix.is_none_or(is_type_suffix).then_some(intrinsic);
            }
            stem = stem.rsplit_once('.')?.0;
        }
    }

    /// The name without type suffixes, such as `llvm.memcpy`.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    pub fn has_side_effects(self) -> bool {
        match self {
            Self::Target(own) => own.has_side_effects,
            _ => self.row().effects == Effects::Impure,
        }
    }

    /// Whether it tells the optimiser something, and does nothing.
    pub fn is_only_a_hint(self) -> bool {
        use Intrinsic::*;
        matches!(
            self,
            LifetimeStart
                | LifetimeEnd
                | InvariantStart
                | InvariantEnd
                | Assume
                | Donothing
                | Sideeffect
                | NoaliasScopeDecl
                | FakeUse
                | VarAnnotation
                | Pseudoprobe
                | DbgDeclare
                | DbgValue
                | DbgAssign
                | DbgLabel
        )
    }

    /// Whether the argument at `index` must be a constant.
    pub fn is_immediate(self, index: usize) -> bool {
        matches!(self.row().parameters.get(index), Some(Pattern::Immediate(_)))
    }

    /// Whether the intrinsic can be declared with this function type.
    pub fn matches(self, types: &Types, function_type: Type) -> bool {
        self.overloads(types, function_type).is_some()
    }

    /// The types that the name's suffixes spell, if the intrinsic can be declared with this function type.
    pub fn overloads(self, types: &Types, function_type: Type) -> Option<SmallVec<[Type; 4]>> {
        let (row, signature) = (self.row(), types.signature(function_type));
        let fixed = row.parameters.strip_suffix(&[Pattern::Variadic]);
        let parameters = fixed.unwrap_or(row.parameters);
        if signature.variadic != fixed.is_some() || signature.parameters.len() != parameters.len() {
            return None;
        }
        let mut pairs = SmallVec::<[(Pattern, Type); 8]>::new();
        match row.result {
            Pattern::Pair(fields) if signature.result.is_struct() && types.fields(signature.result).len() == 2 => {
                pairs.extend(fields.iter().copied().zip(types.fields(signature.result).iter().copied()));
            }
            Pattern::Pair(_) => return None,
            pattern => pairs.push((pattern, signature.result)),
        }
        pairs.extend(parameters.iter().copied().zip(signature.parameters.iter().copied()));
        let overloads: SmallVec<_> = pairs.iter().filter(|pair| pair.0.is_overload()).map(|pair| pair.1).collect();
        pairs.iter().all(|&(pattern, ty)| pattern.admits(ty, &overloads)).then_some(overloads)
    }
}

/// Whether part of a name spells a type (`i32`, `p0`, `v4f32`, `sl_i8i8s`) rather than a longer intrinsic's name.
fn is_type_suffix(part: &str) -> bool {
    part.contains(|c: char| c.is_ascii_digit() || c == '_')
}
