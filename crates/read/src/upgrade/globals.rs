//! Upgrades what a module says outside its functions: the data layout, and the lists of constructors.

use lowr_ir::{ConstantKind, Function, GlobalId, GlobalKind, Module, Type, Value, View};

/// What layouts have gained: the start of a triple, the start of the part that it follows, and the new parts.
const LAYOUT_ADDITIONS: [(&str, &str, &str); 7] = [
    ("x86_64", "m:", "p270:32:32-p271:32:32-p272:64:64"),
    ("x86_64", "i64:", "i128:128"),
    ("aarch64", "m:", "p270:32:32-p271:32:32-p272:64:64"),
    ("aarch64", "S", "Fn32"),
    ("arm64", "S", "Fn32"),
    ("bpf", "i64:", "i128:128"),
    ("amdgcn", "A5", "G1"),
];

pub fn upgrade(module: &mut Module) {
    upgrade_data_layout(module);
    for id in module.global_ids() {
        if matches!(&*module[id].name, b"llvm.global_ctors" | b"llvm.global_dtors") {
            add_associated_data(module, id);
        }
    }
}

fn upgrade_data_layout(module: &mut Module) {
    for (architecture, before, addition) in LAYOUT_ADDITIONS {
        if !module.triple.starts_with(architecture.as_bytes()) {
            continue;
        }
        let key = addition.split(':').next().unwrap_or(addition).as_bytes();
        let mut parts: Vec<&[u8]> = module.data_layout_text.split(|&byte| byte == b'-').collect();
        if !parts.iter().any(|part| part.starts_with(key))
            && let Some(place) = parts.iter().position(|part| part.starts_with(before.as_bytes()))
        {
            parts.insert(place + 1, addition.as_bytes());
            // The old parts have been parsed once, and the new ones are valid.
            _ = module.set_data_layout(parts.join(&b'-').into());
        }
    }
}

/// An entry had only a priority and a function before LLVM 3.5, and could until LLVM 9.
fn add_associated_data(module: &mut Module, id: GlobalId) -> Option<()> {
    let (entry, count) = module.types.array_parts(module[id].value_type)?;
    let &[priority, function] = module.types.fields(entry) else { return None };
    let entry = module.types.literal_struct(&[priority, function, Type::PTR], false);
    let (list, old) = (module.types.array(entry, count), module[id].as_variable()?.initialiser?);
    let new = match members(module, old) {
        Some(entries) => {
            let entries: Vec<_> = entries.into_iter().map(|old| with_null(module, entry, old)).collect();
            module.constants.aggregate(list, entries)
        }
        None => module.constants.zero(list),
    };
    let global = &mut module.globals[id.index()];
    if let GlobalKind::Variable(variable) = &mut global.kind {
        (variable.initialiser, global.value_type) = (Some(new), list);
    }
    Some(())
}

fn with_null(module: &mut Module, ty: Type, entry: Value) -> Value {
    let Some(mut fields) = members(module, entry) else { return module.constants.zero(ty) };
    fields.push(module.constants.zero(Type::PTR));
    module.constants.aggregate(ty, fields)
}

fn members(module: &Module, aggregate: Value) -> Option<Vec<Value>> {
    let no_body = Function::default();
    let (constant, pool) = View::new(module, &no_body).constant(aggregate)?;
    if let ConstantKind::Aggregate(members) = constant.kind { Some(members.of(&pool.operands).to_vec()) } else { None }
}
