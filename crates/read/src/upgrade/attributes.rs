//! Attributes of older versions, as those that replaced them.

use std::ops::Range;

use lowr_ir::attributes::effects::{ARGUMENTS, INACCESSIBLE, READS, WRITES};
use lowr_ir::{Attribute, AttributeKind, AttributeListId, CallSite, Module, Result, Type, Value, View};

use super::instructions::{inline_asm, takes_argument};
use super::intrinsics::matches;

/// The type of a `byval` or the like that stated none, until it becomes what its parameter points to.
pub const POINTEE: Type = Type::VOID;

const NO_CAPTURE: Attribute = Attribute::Integer(AttributeKind::Captures, 0);

pub fn from_old_code(code: u64) -> Option<Attribute> {
    match code {
        11 => Some(NO_CAPTURE),
        45 => from_old_name(b"argmemonly"),
        49 => from_old_name(b"inaccessiblememonly"),
        50 => from_old_name(b"inaccessiblemem_or_argmemonly"),
        _ => None,
    }
}

pub fn from_old_name(name: &[u8]) -> Option<Attribute> {
    Some(match name {
        b"nocapture" => NO_CAPTURE,
        b"argmemonly" => Attribute::Integer(AttributeKind::Memory, ARGUMENTS),
        b"inaccessiblememonly" => Attribute::Integer(AttributeKind::Memory, INACCESSIBLE),
        b"inaccessiblemem_or_argmemonly" => Attribute::Integer(AttributeKind::Memory, ARGUMENTS | INACCESSIBLE),
        b"address_safety" => Attribute::Flag(AttributeKind::SanitizeAddress),
        b"thread_safety" => Attribute::Flag(AttributeKind::SanitizeThread),
        b"uninitialized_checks" => Attribute::Flag(AttributeKind::SanitizeMemory),
        _ => return None,
    })
}

/// The attributes in one word of bitcode before LLVM 3.3.
pub fn unpack(word: u64) -> Result<Vec<Attribute>> {
    use AttributeKind::*;
    #[rustfmt::skip]
    const BITS: [(u32, AttributeKind); 26] = [
        (0, ZeroExt), (1, SignExt), (2, NoReturn), (3, InReg), (4, StructRet), (5, NoUnwind), (6, NoAlias), (7, ByVal),
        (8, Nest), (9, ReadNone), (10, ReadOnly), (11, NoInline), (12, AlwaysInline), (13, OptSize), (14, Ssp),
        (15, SspReq), (32, Captures), (33, NoRedZone), (34, NoImplicitFloat), (35, Naked), (36, InlineHint),
        (40, ReturnsTwice), (41, UwTable), (42, NonLazyBind), (43, SanitizeAddress), (44, MinSize),
    ];
    let of_kind = |&(_, kind): &(u32, AttributeKind)| match kind {
        StructRet | ByVal => Attribute::Type(kind, POINTEE),
        Captures => NO_CAPTURE,
        UwTable => Attribute::Integer(kind, 2),
        _ => Attribute::Flag(kind),
    };
    let mut attributes: Vec<_> = BITS.iter().filter(|row| word >> row.0 & 1 != 0).map(of_kind).collect();
    for (kind, bytes) in [(Align, word >> 16 & 0xffff), (AlignStack, 1 << (word >> 37 & 7) >> 1)] {
        if bytes != 0 {
            attributes.push(Attribute::Integer(kind, lowr_ir::Align::checked(bytes)?.bytes()));
        }
    }
    Ok(attributes)
}

#[inline]
pub fn upgrade_function_attributes(attributes: &mut Vec<Attribute>) {
    if !attributes.is_empty() {
        upgrade_strings(attributes);
        fold_memory_effects(attributes);
    }
}

fn upgrade_strings(attributes: &mut Vec<Attribute>) {
    let mut take = |name: &[u8]| {
        let index = attributes.iter().position(|it| matches!(it, Attribute::String { key, .. } if **key == *name))?;
        Some(matches!(attributes.remove(index), Attribute::String { value, .. } if *value == *b"true"))
    };
    let null_is_valid = take(b"null-pointer-is-valid") == Some(true);
    let frame_pointer = match (take(b"no-frame-pointer-elim"), take(b"no-frame-pointer-elim-non-leaf")) {
        (Some(true), _) => Some("all"),
        (_, Some(_)) => Some("non-leaf"),
        (stated, None) => stated.map(|_| "none"),
    };
    attributes.extend(null_is_valid.then_some(Attribute::Flag(AttributeKind::NullPointerIsValid)));
    attributes.extend(
        frame_pointer.map(|it| Attribute::String { key: (*b"frame-pointer").into(), value: it.as_bytes().into() }),
    );
}

/// Makes one `memory` of all that a function's attributes say about memory.
fn fold_memory_effects(attributes: &mut Vec<Attribute>) {
    let mut folded = None;
    attributes.retain(|attribute| {
        let effects = match *attribute {
            Attribute::Flag(AttributeKind::ReadNone) => 0,
            Attribute::Flag(AttributeKind::ReadOnly) => READS,
            Attribute::Flag(AttributeKind::WriteOnly) => WRITES,
            Attribute::Integer(AttributeKind::Memory, effects) => effects,
            _ => return true,
        };
        folded = Some(folded.unwrap_or(u64::MAX) & effects);
        false
    });
    attributes.extend(folded.map(|effects| Attribute::Integer(AttributeKind::Memory, effects)));
}

/// Before LLVM 21, `memory` knew three kinds of location. Those added since were part of the last one.
pub fn widen_memory_effects(old: u64) -> u64 {
    old & 0b1111 | ((old >> 4 & 0b11) * (READS & !0b1111))
}

pub fn with_attribute(
    module: &Module,
    attributes: AttributeListId,
    index: usize,
    attribute: Attribute,
) -> AttributeListId {
    with_attributes(module, attributes, [(index, attribute)])
}

fn with_attributes(
    module: &Module,
    id: AttributeListId,
    additions: impl IntoIterator<Item = (usize, Attribute)>,
) -> AttributeListId {
    let (store, mut additions) = (&module.attributes, additions.into_iter().peekable());
    if additions.peek().is_none() {
        return id;
    }
    let mut list = store.list(id).clone();
    for (index, attribute) in additions {
        list.parameters.resize(list.parameters.len().max(index + 1), Default::default());
        list.parameters[index] =
            store.intern_set(store.set(list.parameters[index]).iter().cloned().chain([attribute]).collect());
    }
    store.intern_list(list)
}

pub fn without_parameters(module: &Module, attributes: AttributeListId, range: Range<usize>) -> AttributeListId {
    let mut list = module.attributes.list(attributes).clone();
    let count = list.parameters.len();
    list.parameters.drain(range.start.min(count)..range.end.min(count));
    module.attributes.intern_list(list)
}

/// Fills in each [`POINTEE`] from what the parameter of that index points to.
pub fn with_pointees(module: &Module, id: AttributeListId, pointee: impl Fn(usize) -> Option<Type>) -> AttributeListId {
    let sets = module.attributes.list(id).parameters.iter().enumerate();
    let all = sets.flat_map(|(index, &set)| module.attributes.set(set).iter().map(move |attribute| (index, attribute)));
    let filled = all.filter_map(|(index, attribute)| match *attribute {
        Attribute::Type(kind, POINTEE) => Some((index, Attribute::Type(kind, pointee(index)?))),
        _ => None,
    });
    with_attributes(module, id, filled)
}

pub fn wants_element_types(view: View, callee: Value) -> bool {
    !typed_operands(view, callee).is_empty()
}

/// The arguments that have had to say what they point to since LLVM 13 or 14.
fn typed_operands(view: View, callee: Value) -> Vec<usize> {
    if let Some(asm) = inline_asm(view, callee) {
        let constraints = asm.constraints.split(|&byte| byte == b',').filter(|it| takes_argument(it)).enumerate();
        return constraints.filter(|(_, it)| matches!(it, [b'*', ..] | [b'=', b'*', ..])).map(|it| it.0).collect();
    }
    match callee.as_global().and_then(|id| view.module[id].name.strip_prefix(b"llvm.")) {
        Some(name)
            if matches("{preserve.array,preserve.struct,aarch64.ldxr,aarch64.ldaxr,arm.ldrex,arm.ldaex}.*", name) =>
        {
            vec![0]
        }
        Some(name) if matches("{aarch64.stxr,aarch64.stlxr,arm.strex,arm.stlex}.*", name) => vec![1],
        _ => Vec::new(),
    }
}

/// Gives those arguments an `elementtype` if they lack one. It is `i8` if `pointee` knows of none.
pub fn add_element_types(view: View, callee: Value, site: &mut CallSite, pointee: impl Fn(usize) -> Option<Type>) {
    let (module, kind) = (view.module, AttributeKind::ElementType);
    let lacks = |&index: &usize| {
        index < site.argument_count as usize && !module.attributes.parameter(site.attributes, index).has(kind)
    };
    let element = |index| pointee(index).filter(|ty| !ty.is_function()).unwrap_or(Type::I8);
    let lacking = typed_operands(view, callee).into_iter().filter(lacks);
    site.attributes =
        with_attributes(module, site.attributes, lacking.map(|index| (index, Attribute::Type(kind, element(index)))));
}
