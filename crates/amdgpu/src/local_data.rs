//! Gives the variables of the local data share their addresses.
//!
//! A function is compiled once for all kernels, so what any function uses has one address in the whole module. A
//! kernel that may call such a function puts its own variables after those, and any other starts from zero.

use lowr_ir::{
    Align, Function, GlobalId, GlobalKind, Linkage, Module, Opcode, Result, Source, Value, View, bail, ensure,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::attributes::{Convention, address_space};

#[derive(Clone, Default)]
pub struct Layout {
    addresses: FxHashMap<GlobalId, u32>,
    pub size: u32,
    /// Whether it has a variable whose size is given at the launch.
    pub has_dynamic: bool,
}

impl Layout {
    pub fn address(&self, id: GlobalId) -> Option<u32> {
        self.addresses.get(&id).copied()
    }

    /// The most aligned go first, and those without a size all start at the end.
    fn add(&mut self, module: &Module, variables: impl Iterator<Item = GlobalId>) -> Result<()> {
        let mut all = Vec::new();
        for id in variables.filter(|id| !self.addresses.contains_key(id)) {
            let layout = module.sized(module[id].value_type)?;
            all.push((
                layout.size == 0,
                std::cmp::Reverse(module[id].align.unwrap_or(layout.align)),
                id.0,
                layout.size,
            ));
        }
        all.sort_unstable();
        all.dedup();
        for (is_dynamic, std::cmp::Reverse(align), id, size) in all {
            let address = Align::round_up(align, self.size.into());
            let Ok(end) = u32::try_from(address.saturating_add(size)) else {
                bail!("the shared variables are too large")
            };
            self.addresses.insert(GlobalId(id), address as u32);
            (self.size, self.has_dynamic) = (end, is_dynamic);
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct Shared {
    of_functions: Layout,
    /// The functions that use any, or may call one that does.
    users: FxHashSet<GlobalId>,
}

pub fn is_shared(module: &Module, id: GlobalId) -> bool {
    module[id].pointer_type.address_space() == address_space::SHARED
}

impl Shared {
    /// Also makes the variables declarations, as they take no room in the object.
    pub fn new(source: &mut dyn Source<'_>) -> Result<Shared> {
        let variables = Vec::from_iter(source.module().global_ids().filter(|&id| is_shared(source.module(), id)));
        let mut shared = Shared::default();
        if !variables.is_empty() {
            shared.survey(source)?;
        }
        for id in variables {
            let (module, no_function) = (source.module_mut(), Function::default());
            let initialiser = module[id].as_variable().and_then(|variable| variable.initialiser);
            if initialiser.is_some_and(|it| !View::new(module, &no_function).is_undefined(it)) {
                return Err(lowr_ir::Error::new("a variable in the local data share cannot have an initial value")
                    .in_global(id));
            }
            if let lowr_ir::Global { kind: GlobalKind::Variable(variable), linkage, .. } =
                &mut module.globals[id.index()]
            {
                (variable.initialiser, *linkage) = (None, Linkage::External);
            }
        }
        Ok(shared)
    }

    fn survey(&mut self, source: &dyn Source<'_>) -> Result<()> {
        let (module, mut decoder, mut body) = (source.module(), source.decoder(false), Function::default());
        let (mut variables, mut callers) = (Vec::new(), FxHashMap::<Option<GlobalId>, Vec<GlobalId>>::default());
        for id in module.global_ids() {
            let header = module[id].as_function().filter(|it| it.has_body);
            if header.is_none_or(|it| !matches!(Convention::of(it.convention), Ok(Convention::Function))) {
                continue;
            }
            decoder.body(id, &mut body).map_err(|error| error.in_global(id))?;
            let (view, known) = (View::new(module, &body), variables.len());
            variables.extend(used_by(view));
            self.users.extend((variables.len() > known).then_some(id));
            callees(view).for_each(|callee| callers.entry(callee).or_default().push(id));
        }
        let mut pending = Vec::from_iter(self.users.iter().flat_map(|&user| [Some(user), None]));
        while let Some(callee) = pending.pop() {
            pending.extend(callers.remove(&callee).into_iter().flatten().filter(|&it| self.users.insert(it)).map(Some));
        }
        let has_size = |id: &GlobalId| module.layout(module[*id].value_type).is_none_or(|layout| layout.size > 0);
        self.of_functions.add(module, variables.into_iter().filter(has_size))
    }

    /// Of the variables that a function names. Its constant expressions must have become instructions.
    pub fn layout(&self, view: View, convention: Convention, limit: u32) -> Result<Layout> {
        let is_user = |callee: Option<GlobalId>| callee.is_none_or(|id| self.users.contains(&id));
        if convention == Convention::Function {
            return Ok(if is_user(Some(view.function.global)) { self.of_functions.clone() } else { Layout::default() });
        }
        let mut layout = if callees(view).any(is_user) { self.of_functions.clone() } else { Layout::default() };
        layout.add(view.module, used_by(view).into_iter())?;
        ensure!(layout.size <= limit, "the shared variables take {} bytes, and the processor has {limit}", layout.size);
        Ok(layout)
    }
}

/// `None` stands for a call through a pointer or an alias.
pub fn callees(view: View) -> impl Iterator<Item = Option<GlobalId>> {
    let calls =
        view.function.instructions.iter().filter(|it| it.opcode == Opcode::Call).map(move |it| view.operands(it)[0]);
    let is_real =
        move |&callee: &Value| view.intrinsic(callee).is_none() && lowr_codegen::assembly::of(view, callee).is_none();
    calls.filter(is_real).map(move |callee| callee.as_global().filter(|&id| view.module[id].as_function().is_some()))
}

fn used_by(view: View) -> Vec<GlobalId> {
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending = Vec::from_iter(view.function.operands.iter().copied().filter(|it| it.is_constant()));
    while let Some(value) = pending.pop() {
        found.extend(value.as_global().filter(|&id| is_shared(view.module, id)));
        if let Some((constant, pool)) = view.constant(value)
            && let lowr_ir::ConstantKind::Expression { operands, .. } | lowr_ir::ConstantKind::Aggregate(operands) =
                constant.kind
            && seen.insert(value)
        {
            pending.extend(operands.of(&pool.operands));
        }
    }
    found
}
