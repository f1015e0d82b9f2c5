//! Checks what lies outside bodies: linkages, initialisers, signatures and aliases.

use super::constants::{self, ConstantChecker};
use super::{calls, require, require_kind, require_pointer, require_type, sized_type, value_type};
use crate::{
    ConstantKind, Error, Function, FunctionHeader, Global, GlobalId, GlobalKind, Linkage, Module, Result, Type, Value,
    Variable, View, Visibility, ensure, print,
};

/// Checks all of a module but its bodies and metadata. Its data layout must be final.
pub fn module(module: &Module) -> Result<()> {
    let empty = Function::default();
    let view = View::new(module, &empty);
    let mut constants = ConstantChecker::of_module(view);
    for id in module.global_ids() {
        global(view, &mut constants, &module[id]).map_err(|error| error.in_global(id))?;
    }
    constants.pool(view, &module.constants)?;
    alias_cycles(view)
}

fn global(view: View, constants: &mut ConstantChecker, global: &Global) -> Result<()> {
    linkage(global)?;
    require_pointer(view, "a global's address", global.pointer_type)?;
    let main = match global.kind {
        GlobalKind::Function(header) => header.personality,
        GlobalKind::Variable(variable) => variable.initialiser,
        GlobalKind::Alias(target) | GlobalKind::IFunc(target) => Some(target),
    };
    let [prefix, prologue] = global.rare.as_ref().map_or([None; 2], |rare| [rare.prefix, rare.prologue]);
    for value in [main, prefix, prologue].into_iter().flatten() {
        require(value.is_constant(), "a global can only refer to constants")?;
        constants.check(view, value)?;
    }
    match global.kind {
        GlobalKind::Function(header) => function(view, global, &header),
        GlobalKind::Variable(data) => variable(view, global, &data),
        GlobalKind::Alias(target) => require_type(view, "the aliasee", view.type_of(target), global.pointer_type),
        GlobalKind::IFunc(resolver) => {
            let is_defined = resolver.as_global().is_some_and(|id| view.module[id].is_emitted());
            require(is_defined, "the resolver of an ifunc must be defined in this module")
        }
    }
}

fn linkage(global: &Global) -> Result<()> {
    let (linkage, is_declaration) = (global.linkage, global.is_declaration());
    let fits = match linkage {
        Linkage::External => true,
        Linkage::ExternWeak => is_declaration,
        Linkage::Appending => !is_declaration && global.as_variable().is_some() && global.value_type.is_array(),
        Linkage::Common => !is_declaration && global.as_variable().is_some(),
        _ => !is_declaration,
    };
    let kind = if is_declaration { "declaration" } else { "definition" };
    ensure!(fits, "this {kind} cannot have '{}' linkage", linkage.name());
    require(
        !linkage.is_local() || global.visibility == Visibility::Default,
        "a local symbol cannot have a visibility",
    )?;
    require(!is_declaration || global.comdat.is_none(), "a declaration cannot be in a comdat")
}

fn function(view: View, global: &Global, header: &FunctionHeader) -> Result<()> {
    let (module, ty) = (view.module, global.value_type);
    require_kind(view, "a function's type", ty, ty.is_function(), "a signature")?;
    let signature = module.types.signature(ty);
    let result = Some(&signature.result).filter(|&&ty| ty != Type::VOID);
    for &ty in signature.parameters.iter().chain(result) {
        // What is only declared need not have a size until it is called.
        if header.has_body || !ty.is_aggregate() {
            calls::passed_type(view, ty, global.is_intrinsic())?;
        }
    }
    calls::attributes(view, header.attributes, signature.result, signature.parameters.iter().copied())?;
    calls::alignments(module.attributes.function(header.attributes))?;
    require(!header.has_body || !global.is_intrinsic(), "an intrinsic cannot be defined")?;
    if let Some(intrinsic) = header.intrinsic {
        let fits = intrinsic.matches(&module.types, ty);
        ensure!(fits, "the intrinsic '{}' cannot have the type '{}'", intrinsic.name(), print::ty(module, ty));
    }
    Ok(())
}

fn variable(view: View, global: &Global, variable: &Variable) -> Result<()> {
    let ty = global.value_type;
    let Some(initialiser) = variable.initialiser else {
        return if ty.is_aggregate() { Ok(()) } else { value_type(view, ty) };
    };
    sized_type(view, ty)?;
    require(!ty.is_scalable(), "a variable cannot be a scalable vector")?;
    require_type(view, "the initialiser", view.type_of(initialiser), ty)?;
    if global.linkage == Linkage::Common {
        let is_plain = is_zero(view, initialiser) && !variable.is_constant && global.comdat.is_none();
        require(is_plain, "a 'common' variable must be zero, writable and in no comdat")?;
    }
    let element = view.module.types.array_parts(ty).map_or(Type::VOID, |parts| parts.0);
    match &*global.name {
        b"llvm.used" | b"llvm.compiler.used" => {
            require_kind(view, "this list", ty, element.is_ptr(), "an array of 'ptr'")
        }
        b"llvm.global_ctors" | b"llvm.global_dtors" => {
            let fits =
                matches!(view.module.types.fields(element), [Type::I32, code, data] if code.is_ptr() && data.is_ptr());
            require_kind(view, "this list", ty, fits, "an array of '{ i32, ptr, ptr }'")
        }
        _ => Ok(()),
    }
}

fn is_zero(view: View, value: Value) -> bool {
    let Some((constant, pool)) = view.constant(value) else { return view.int(value) == Some(0) };
    match constant.kind {
        ConstantKind::Zero | ConstantKind::Bits(0) => true,
        ConstantKind::Wide(bytes) | ConstantKind::Data(bytes) => bytes.of(&pool.bytes).iter().all(|&byte| byte == 0),
        ConstantKind::Aggregate(_) | ConstantKind::Splat(_) => {
            constants::operands(constant, pool).iter().all(|&member| is_zero(view, member))
        }
        _ => false,
    }
}

/// Walks from each alias through constants and other aliases, which must end at definitions.
fn alias_cycles(view: View) -> Result<()> {
    enum Step {
        Visit(Value),
        Leave(GlobalId),
    }
    let module = view.module;
    // For each alias that has been entered: whether the walk is still inside it.
    let mut is_open = rustc_hash::FxHashMap::default();
    for start in module.global_ids().filter(|&id| matches!(module[id].kind, GlobalKind::Alias(_))) {
        let fail = |message| Err(Error::new(message).in_global(start));
        let mut steps = vec![Step::Visit(start.into())];
        while let Some(step) = steps.pop() {
            match step {
                Step::Leave(id) => _ = is_open.insert(id, false),
                Step::Visit(value) => match value.as_global().map(|id| (id, module[id].kind, is_open.get(&id))) {
                    Some((_, _, Some(true))) => return fail("aliases cannot form a cycle"),
                    Some((id, GlobalKind::Alias(target), None)) => {
                        is_open.insert(id, true);
                        steps.extend([Step::Leave(id), Step::Visit(target)]);
                    }
                    Some((id, ..)) if module[id].is_declaration() => return fail("an alias must lead to a definition"),
                    Some(_) => {}
                    None => {
                        let operands = view.constant(value).map_or(&[][..], |(it, pool)| constants::operands(it, pool));
                        steps.extend(operands.iter().copied().map(Step::Visit));
                    }
                },
            }
        }
    }
    Ok(())
}
