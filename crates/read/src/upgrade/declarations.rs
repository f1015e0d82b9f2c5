//! Gives intrinsics today's names and signatures, and notes what must then change in their calls.

use lowr_ir::{AttributeListId, DebugRecordKind, GlobalId, GlobalKind, Intrinsic, Module, Name, Type, TypeKind};
use rustc_hash::{FxHashMap, FxHashSet};

/// Starts of names, and what they are today.
const RENAMED: &[(&str, &str)] = &[
    ("llvm.flt.rounds", "llvm.get.rounding"),
    ("llvm.experimental.stepvector.", "llvm.stepvector."),
    ("llvm.experimental.vector.extract.v", "llvm.vector.extract.v"),
    ("llvm.experimental.vector.insert.", "llvm.vector.insert."),
    ("llvm.experimental.vector.reverse.", "llvm.vector.reverse."),
];

/// What becomes of a call.
#[derive(Clone, Copy)]
pub enum Change {
    /// It becomes a debug record.
    Record(DebugRecordKind),
    /// A lifetime marker loses its size, and must name an `alloca` itself.
    Lifetime,
    /// The argument after this one, which is its alignment, becomes an attribute of it.
    Alignment { pointer: usize },
}

impl Change {
    pub fn removed_argument(self) -> Option<usize> {
        match self {
            Change::Record(_) => None,
            Change::Lifetime => Some(0),
            Change::Alignment { pointer } => Some(pointer + 1),
        }
    }
}

/// By callee: the function type that it was declared with, and the change.
pub type Changes = FxHashMap<GlobalId, (Type, Change)>;

pub fn upgrade(module: &mut Module) -> Changes {
    let is_intrinsic = |&id: &GlobalId| module[id].name.starts_with(b"llvm.") && module[id].as_function().is_some();
    let ids: Vec<GlobalId> = module.global_ids().filter(is_intrinsic).collect();
    let mut names: FxHashSet<Name> = ids.iter().map(|&id| module[id].name.clone()).collect();
    let mut changes = Changes::default();
    for id in ids {
        let (global, Some(&(mut header))) = (&module[id], module[id].as_function()) else { continue };
        header.intrinsic = header.intrinsic.or_else(|| renamed(&global.name));
        let Some(intrinsic) = header.intrinsic else { continue };
        let (mut ty, signature) = (global.value_type, module.types.signature(global.value_type));
        if let Some(change) = change(module, intrinsic, ty) {
            changes.insert(id, (ty, change));
            if let Some(index) = change.removed_argument() {
                let parameters = [&signature.parameters[..index], &signature.parameters[index + 1..]].concat();
                ty = module.types.function(signature.result, &parameters, signature.variadic);
                header.attributes = without_parameter(module, header.attributes, index);
            }
        }
        // Two old names can lead to one new one. The second then stays as it was, which still says the same.
        let name = full_name(module, intrinsic, ty).filter(|name| names.insert(name.clone()));
        let global = &mut module.globals[id.index()];
        global.kind = GlobalKind::Function(header);
        global.value_type = ty;
        if let Some(name) = name {
            global.name = name;
        }
    }
    changes
}

fn renamed(name: &[u8]) -> Option<Intrinsic> {
    let rename = |(old, new): &(&str, &str)| Some([new.as_bytes(), name.strip_prefix(old.as_bytes())?].concat());
    Intrinsic::from_name(&RENAMED.iter().find_map(rename)?)
}

fn change(module: &Module, intrinsic: Intrinsic, ty: Type) -> Option<Change> {
    use Intrinsic::*;
    let record = |kind| intrinsic.matches(&module.types, ty).then_some(Change::Record(kind));
    match (intrinsic, &module.types.signature(ty).parameters[..]) {
        (DbgValue, _) => record(DebugRecordKind::Value),
        (DbgDeclare, _) => record(DebugRecordKind::Declare),
        (DbgAssign, _) => record(DebugRecordKind::Assign),
        (DbgLabel, _) => record(DebugRecordKind::Label),
        (LifetimeStart | LifetimeEnd, [Type::I64, _]) => Some(Change::Lifetime),
        (MaskedLoad | MaskedGather, [_, Type::I32, _, _]) => Some(Change::Alignment { pointer: 0 }),
        (MaskedStore | MaskedScatter, [_, _, Type::I32, _]) => Some(Change::Alignment { pointer: 1 }),
        _ => None,
    }
}

pub fn without_parameter(module: &Module, attributes: AttributeListId, index: usize) -> AttributeListId {
    let mut list = module.attributes.list(attributes).clone();
    if index < list.parameters.len() {
        list.parameters.remove(index);
    }
    module.attributes.intern_list(list)
}

/// The name with a suffix for each overloaded type, unless one is an aggregate.
fn full_name<'a>(module: &Module, intrinsic: Intrinsic, ty: Type) -> Option<Name<'a>> {
    let mut name = intrinsic.name().to_owned();
    for overload in intrinsic.overloads(&module.types, ty)? {
        name = format!("{name}.{}", suffix(overload)?);
    }
    Some(name.into_bytes().into())
}

fn suffix(ty: Type) -> Option<String> {
    Some(match ty.kind() {
        TypeKind::Vector => {
            format!("{}v{}{}", if ty.is_scalable() { "nx" } else { "" }, ty.lanes(), suffix(ty.scalar())?)
        }
        TypeKind::Int => format!("i{}", ty.bits()),
        TypeKind::Ptr => format!("p{}", ty.address_space()),
        TypeKind::BFloat => "bf16".to_owned(),
        TypeKind::PpcFp128 => "ppcf128".to_owned(),
        _ if ty.is_float() => format!("f{}", ty.bits()),
        _ => return None,
    })
}
