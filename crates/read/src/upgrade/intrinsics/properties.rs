//! The attributes that LLVM 22 gives each intrinsic. An older declaration's own may be wrong, and are replaced.

use lowr_ir::attributes::{AttributeList, AttributeSetId, effects};
use lowr_ir::{Attribute, AttributeKind, AttributeListId, FunctionHeader, Intrinsic, Module, Type};

const NO_MEMORY: Option<u64> = Some(0);
const READS: Option<u64> = Some(effects::READS);
const WRITES: Option<u64> = Some(effects::WRITES);
const READS_ARGUMENTS: Option<u64> = Some(effects::READS & effects::ARGUMENTS);
const WRITES_ARGUMENTS: Option<u64> = Some(effects::WRITES & effects::ARGUMENTS);
const ARGUMENTS: Option<u64> = Some(effects::ARGUMENTS);
const WRITES_INACCESSIBLE: Option<u64> = Some(effects::WRITES & effects::INACCESSIBLE);
const INACCESSIBLE: Option<u64> = Some(effects::INACCESSIBLE);
const ARGUMENTS_AND_INACCESSIBLE: Option<u64> = Some(effects::ARGUMENTS | effects::INACCESSIBLE);

/// No front end writes these by hand, so a declaration that has one got its attributes from a recent LLVM.
pub fn are_recent(module: &Module, header: &FunctionHeader) -> bool {
    module.attributes.function(header.attributes).has(AttributeKind::NoCallback)
}

pub fn of(module: &Module, header: &FunctionHeader, ty: Type) -> AttributeListId {
    let store = &module.attributes;
    let Some(intrinsic) = header.intrinsic else { return of_unlisted(module, header.attributes) };
    let (flags, memory) = of_function(intrinsic);
    let memory = memory.map(|effects| Attribute::Integer(AttributeKind::Memory, effects));
    let function =
        store.intern_set(flags.iter().copied().flatten().copied().map(Attribute::Flag).chain(memory).collect());
    let attribute = |&kind: &AttributeKind| match kind {
        AttributeKind::Captures => Attribute::Integer(kind, 0),
        _ => Attribute::Flag(kind),
    };
    let parameter = |index| store.intern_set(of_parameter(intrinsic, index).iter().map(attribute).collect());
    let parameters = (0..module.types.signature(ty).parameters.len()).map(parameter).collect();
    store.intern_list(AttributeList { function, result: AttributeSetId::default(), parameters })
}

/// lowr has no table for these, and LLVM looks up its own. So they keep only what is true of the name in any version.
fn of_unlisted(module: &Module, attributes: AttributeListId) -> AttributeListId {
    let store = &module.attributes;
    let is_lasting = |attribute: &&Attribute| {
        matches!(attribute.kind(), Some(AttributeKind::NoUnwind | AttributeKind::Convergent) | None)
    };
    let function = store.intern_set(store.function(attributes).iter().filter(is_lasting).cloned().collect());
    store.intern_list(AttributeList { function, ..store.list(attributes).clone() })
}

fn of_function(intrinsic: Intrinsic) -> ([&'static [AttributeKind]; 2], Option<u64>) {
    use AttributeKind::{Cold, Convergent, NoCallback, NoFree, NoReturn, NoSync, NoUnwind, Speculatable, WillReturn};
    use Intrinsic::*;
    const USUAL: &[AttributeKind] = &[NoCallback, NoFree, NoSync, NoUnwind, WillReturn];
    const MAY_SYNCHRONISE: &[AttributeKind] = &[NoCallback, NoFree, NoUnwind, WillReturn];
    let usual = |memory| ([USUAL, &[]], memory);
    match intrinsic {
        Trap | Ubsantrap => ([&[Cold, NoReturn, NoUnwind], &[]], WRITES_INACCESSIBLE),
        EhSjljLongjmp => ([&[NoReturn, NoUnwind], &[]], None),
        EhTypeidFor => ([&[NoUnwind], &[]], NO_MEMORY),
        WriteRegister => ([&[NoCallback, NoUnwind], &[]], None),
        ClearCache | Debugtrap | EhDwarfCfa | EhUnwindInit | EhReturnI64 | EhSjljSetjmp | ReadVolatileRegister => {
            ([&[NoUnwind], &[]], None)
        }
        Memcpy | MemcpyInline | Memmove => ([MAY_SYNCHRONISE, &[]], ARGUMENTS),
        Memset | MemsetInline => ([MAY_SYNCHRONISE, &[]], WRITES_ARGUMENTS),
        IsConstant => ([USUAL, &[Convergent]], NO_MEMORY),
        LaunderInvariantGroup | WidenableCondition => ([USUAL, &[Speculatable]], INACCESSIBLE),
        LoadRelative | AdjustTrampoline | MaskedLoad => usual(READS_ARGUMENTS),
        MaskedStore | MaskedCompressstore => usual(WRITES_ARGUMENTS),
        LifetimeStart | LifetimeEnd | InvariantStart | InvariantEnd | InitTrampoline => usual(ARGUMENTS),
        Prefetch => usual(ARGUMENTS_AND_INACCESSIBLE),
        MaskedGather | MaskedExpandload | ReadRegister => usual(READS),
        MaskedScatter => usual(WRITES),
        Assume => usual(WRITES_INACCESSIBLE),
        GetRounding | SetRounding | Sideeffect | NoaliasScopeDecl | FakeUse | Pseudoprobe | VarAnnotation
        | PtrAnnotation | Annotation | AllowRuntimeCheck | AllowUbsanCheck => usual(INACCESSIBLE),
        Returnaddress
        | Frameaddress
        | Addressofreturnaddress
        | Sponentry
        | ThreadPointer
        | Donothing
        | Expect
        | ExpectWithProbability
        | SsaCopy
        | Stepvector
        | SdivFix
        | UdivFix
        | SdivFixSat
        | UdivFixSat
        | ConvertFromFp16
        | ConvertToFp16
        | PreserveArrayAccessIndex
        | PreserveStructAccessIndex
        | PreserveUnionAccessIndex => usual(NO_MEMORY),
        _ if intrinsic.has_side_effects() || intrinsic == GetDynamicAreaOffset => usual(None),
        _ => ([USUAL, &[Speculatable]], NO_MEMORY),
    }
}

fn of_parameter(intrinsic: Intrinsic, index: usize) -> &'static [AttributeKind] {
    use AttributeKind::{Captures, ImmArg, NoAlias, NoUndef, ReadOnly, WriteOnly};
    use Intrinsic::*;
    match (intrinsic, index) {
        _ if intrinsic.is_immediate(index) => &[ImmArg],
        (Memcpy | MemcpyInline, 0) => &[NoAlias, WriteOnly, Captures],
        (Memcpy | MemcpyInline, 1) => &[NoAlias, ReadOnly, Captures],
        (Memmove | Memset | MemsetInline | InitTrampoline, 0) => &[WriteOnly, Captures],
        (Memmove, 1) | (Prefetch, 0) => &[ReadOnly, Captures],
        (LifetimeStart | LifetimeEnd | MaskedLoad | MaskedExpandload, 0)
        | (InvariantStart | MaskedStore | MaskedCompressstore, 1)
        | (InvariantEnd, 2) => &[Captures],
        (Assume, 0) => &[NoUndef],
        _ => &[],
    }
}
