//! Gives intrinsics today's names, signatures and attributes, and plans what must then change in their calls.

use lowr_ir::{
    DebugRecordKind, FunctionHeader, Global, GlobalId, GlobalKind, Intrinsic, Module, Name, Signature, Type,
};
use rustc_hash::FxHashMap;

use super::attributes::without_parameters;
use super::intrinsics::{self, Recipe, names, properties};

/// What becomes of a call.
#[derive(Clone, Copy)]
pub enum Change {
    /// It becomes a debug record.
    Record(DebugRecordKind),
    /// It becomes a record of the value that lies at an address.
    AddressRecord,
    /// A lifetime marker loses its size, and must name an `alloca` itself.
    Lifetime,
    /// An argument that is an alignment becomes an attribute of the pointers whose bits are set.
    Alignment { argument: usize, pointers: u8 },
    /// It becomes other instructions.
    Recipe(Recipe),
}

impl Change {
    pub fn removed_argument(self) -> Option<usize> {
        match self {
            Change::Lifetime => Some(0),
            Change::Alignment { argument, .. } => Some(argument),
            _ => None,
        }
    }
}

/// An intrinsic as it was declared.
pub struct Old<'a> {
    pub name: Name<'a>,
    pub signature: Type,
    pub change: Change,
}

/// An intrinsic's name and type.
pub type Declaration = (Vec<u8>, Type);

#[derive(Default)]
pub struct Plan<'a> {
    old: FxHashMap<GlobalId, Old<'a>>,
    /// The intrinsics that remain, by their new names.
    declared: FxHashMap<Name<'a>, GlobalId>,
}

impl<'a> Plan<'a> {
    pub fn new(module: &mut Module<'a>) -> Self {
        let is_declared = |&id: &GlobalId| module[id].is_intrinsic() && module[id].is_declaration();
        let mut ids: Vec<GlobalId> = module.global_ids().filter(is_declared).collect();
        let mut plan = Plan::default();
        ids.retain(|&id| plan.stays(module, id));
        plan.declared.extend(ids.iter().map(|&id| (module[id].name.clone(), id)));
        ids.into_iter().for_each(|id| plan.renew(module, id));
        plan
    }

    pub fn changes_calls(&self) -> bool {
        !self.old.is_empty()
    }

    pub fn has_recipes(&self) -> bool {
        self.old.values().any(|old| matches!(old.change, Change::Recipe(_)))
    }

    #[inline]
    pub fn old(&self, callee: GlobalId) -> Option<&Old<'a>> {
        self.old.get(&callee)
    }

    pub fn declared(&self, name: &[u8]) -> Option<GlobalId> {
        self.declared.get(name).copied()
    }

    /// Notes the change to an intrinsic's calls, and retires it if they go.
    fn stays(&mut self, module: &mut Module<'a>, id: GlobalId) -> bool {
        let (global, signature) = (&module[id], module[id].value_type);
        let Some(&(mut header)) = global.as_function() else { return false };
        header.intrinsic = header.intrinsic.or_else(|| Intrinsic::from_name(&names::renamed(&global.name)?));
        let change = change(&global.name, header.intrinsic, module.types.signature(signature));
        self.old.extend(change.map(|change| (id, Old { name: global.name.clone(), signature, change })));
        let stays = change.is_none_or(|change| change.removed_argument().is_some());
        let global = &mut module.globals[id.index()];
        if !stays {
            (global.name, header) = (Global::RETIRED.into(), FunctionHeader::default().named(Global::RETIRED));
        }
        global.kind = GlobalKind::Function(header);
        stays
    }

    fn renew(&mut self, module: &mut Module<'a>, id: GlobalId) {
        let (global, Some(&(mut header))) = (&module[id], module[id].as_function()) else { return };
        let (mut ty, signature) = (global.value_type, module.types.signature(global.value_type));
        let removed = self.old(id).and_then(|old| old.change.removed_argument());
        if let Some(index) = removed {
            let parameters = [&signature.parameters[..index], &signature.parameters[index + 1..]].concat();
            ty = module.types.function(signature.result, &parameters, signature.variadic);
            header.attributes = without_parameters(module, header.attributes, index..index + 1);
        }
        if removed.is_some() || !properties::are_recent(module, &header) {
            header.attributes = properties::of(module, &header, ty);
        }
        let name = match header.intrinsic {
            Some(intrinsic) => names::full_name(module, intrinsic, ty),
            None => names::of_target(&global.name, signature),
        };
        let global = &mut module.globals[id.index()];
        (global.kind, global.value_type) = (GlobalKind::Function(header), ty);
        // Two old names can lead to one new one. The second then stays as it was, which still says the same.
        if let Some(name) = name.filter(|name| self.declared(name).is_none()) {
            global.name = name.into();
            self.declared.insert(global.name.clone(), id);
        }
    }

    pub fn declare(&mut self, module: &mut Module<'a>, wanted: Vec<Declaration>) {
        for (name, ty) in wanted {
            self.declared.entry(name.into()).or_insert_with_key(|name| {
                let mut header = FunctionHeader::default().named(name);
                header.attributes = properties::of(module, &header, ty);
                module.globals.push(Global::new(name.clone(), GlobalKind::Function(header), ty));
                GlobalId(module.globals.len() as u32 - 1)
            });
        }
    }
}

fn change(name: &[u8], intrinsic: Option<Intrinsic>, signature: &Signature) -> Option<Change> {
    use Intrinsic::*;
    const METADATA: Type = Type::METADATA;
    let aligns = |argument, pointers| Change::Alignment { argument, pointers };
    Some(match (intrinsic, &signature.parameters[..]) {
        (Some(DbgValue | DbgDeclare | DbgAssign | DbgLabel), _) if signature.result != Type::VOID => return None,
        (
            Some(DbgValue),
            [METADATA, METADATA, METADATA]
            | [METADATA, Type::I64, METADATA]
            | [METADATA, Type::I64, METADATA, METADATA],
        ) => Change::Record(DebugRecordKind::Value),
        (Some(DbgDeclare), [METADATA, METADATA] | [METADATA, METADATA, METADATA]) => {
            Change::Record(DebugRecordKind::Declare)
        }
        (Some(DbgAssign), [METADATA, METADATA, METADATA, METADATA, METADATA, METADATA]) => {
            Change::Record(DebugRecordKind::Assign)
        }
        (Some(DbgLabel), [METADATA]) => Change::Record(DebugRecordKind::Label),
        (None, [METADATA, METADATA, METADATA]) if name == b"llvm.dbg.addr" && signature.result == Type::VOID => {
            Change::AddressRecord
        }
        (Some(LifetimeStart | LifetimeEnd), [Type::I64, _]) => Change::Lifetime,
        (Some(MaskedLoad | MaskedGather), [_, Type::I32, _, _]) => aligns(1, 0b1),
        (Some(MaskedStore | MaskedScatter), [_, _, Type::I32, _]) => aligns(2, 0b10),
        (Some(Memcpy | Memmove), [_, _, _, Type::I32, Type::I1]) => aligns(3, 0b11),
        (Some(Memset), [_, _, _, Type::I32, Type::I1]) => aligns(3, 0b1),
        _ => Change::Recipe(intrinsics::recipe(name, intrinsic, signature)?),
    })
}
