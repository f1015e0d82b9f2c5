//! Turns what front ends make for BPF into plain IR, and puts globals where loaders look for them.

use lowr_ir::attributes::AttributeList;
use lowr_ir::{
    Access, Align, Attribute, AttributeKind, CallSite, ConstantKind, Edit, Editor, Error, Flags, Function, Global,
    Instruction, InstructionId, IntPredicate, Intrinsic, Module, Opcode, Ordering, Result, Type, Value, View, ensure,
};
use smallvec::SmallVec;

pub const JUMP_TABLES: &str = ".jumptables";

type Values = SmallVec<[Value; 8]>;

pub fn module(module: &mut Module) {
    let no_function = Function::default();
    for id in module.global_ids() {
        let is_table = holds_only_labels(View::new(module, &no_function), &module[id]);
        let global = &mut module.globals[id.index()];
        // There are no shared libraries, for which such a symbol would get a private twin.
        global.dso_local = false;
        let space = global.pointer_type.address_space();
        match &mut global.kind {
            _ if global.rare.as_ref().is_some_and(|rare| !rare.section.is_empty()) => {}
            lowr_ir::GlobalKind::Variable(variable) if space != 0 => {
                variable.is_constant = false;
                global.rare_mut().section = format!(".addr_space.{space}").into_bytes().into();
            }
            _ if is_table => {
                // A loader learns the table's length from its symbol, which must not give way to its section's.
                if global.linkage.is_local() {
                    (global.linkage, global.visibility) = (lowr_ir::Linkage::External, lowr_ir::Visibility::Hidden);
                }
                global.rare_mut().section = JUMP_TABLES.as_bytes().into();
            }
            _ => {}
        }
    }
}

fn holds_only_labels(view: View, global: &Global) -> bool {
    let kind = |value| view.constant(value).map(|(constant, _)| constant.kind);
    let Some(ConstantKind::Aggregate(members)) = global.as_variable().and_then(|it| kind(it.initialiser?)) else {
        return false;
    };
    let members = members.of(&view.module.constants.operands);
    !members.is_empty() && members.iter().all(|&it| matches!(kind(it), Some(ConstantKind::BlockAddress { .. })))
}

/// The calls that stand for something else.
#[derive(Clone, Copy)]
enum Stand {
    /// These two only kept the optimiser's hands off.
    Passthrough,
    Compare,
    FieldLoad,
    FieldStore,
    LoadPointer,
    /// Any call with a `byval` argument, of which the caller makes the copy.
    Copies,
}

const NAMES: [(&str, Stand); 5] = [
    ("passthrough", Stand::Passthrough),
    ("compare", Stand::Compare),
    ("getelementptr.and.load", Stand::FieldLoad),
    ("getelementptr.and.store", Stand::FieldStore),
    ("load.u32.to.ptr", Stand::LoadPointer),
];

/// The name of a BPF intrinsic, without its prefix.
pub fn intrinsic_name<'a>(view: View<'a>, callee: Value) -> Option<&'a [u8]> {
    view.module[callee.as_global()?].name.strip_prefix(b"llvm.bpf.")
}

fn stand(view: View, instruction: &Instruction) -> Option<Stand> {
    let call = (instruction.opcode == Opcode::Call).then(|| view.call(instruction))?;
    match intrinsic_name(view, call.callee) {
        Some(name) => NAMES.iter().find(|row| name.starts_with(row.0.as_bytes())).map(|row| row.1),
        None => {
            (0..call.arguments.len()).find_map(|index| copied_type(view, instruction, index)).map(|_| Stand::Copies)
        }
    }
}

fn copied_type(view: View, call: &Instruction, index: usize) -> Option<(Type, Option<u64>)> {
    let call = view.call(call);
    [call.site.attributes, view.callee_attributes(call)].into_iter().find_map(|list| {
        let attributes = view.module.attributes.parameter(list, index);
        Some((attributes.ty(AttributeKind::ByVal)?, attributes.int(AttributeKind::Align)))
    })
}

pub fn function(module: &Module, function: &mut Function, editor: &mut Editor) -> Result<()> {
    if !function.instructions.iter().any(|instruction| stand(View::new(module, function), instruction).is_some()) {
        return Ok(());
    }
    let mut adapter = Adapter { module, edit: editor.start(function), origin: 0 };
    adapter.edit.drop_all_unused();
    adapter.edit.function.arguments().for_each(|id| adapter.edit.place(id));
    for block in adapter.edit.function.block_ids() {
        adapter.edit.enter(block);
        for id in adapter.edit.function.ids(block) {
            adapter.origin = adapter.edit.function[id].origin;
            match stand(adapter.view(), &adapter.edit.function[id]) {
                Some(stand) => adapter.rewrite(id, stand).map_err(|error| error.in_instruction(adapter.origin))?,
                None => adapter.edit.keep(id),
            }
        }
    }
    adapter.edit.finish()
}

struct Adapter<'a> {
    module: &'a Module<'a>,
    edit: Edit<'a>,
    origin: u32,
}

impl Adapter<'_> {
    fn view(&self) -> View<'_> {
        View::new(self.module, self.edit.function)
    }

    fn instruction(&self, opcode: Opcode, ty: Type) -> Instruction {
        Instruction::new(opcode, ty, self.origin)
    }

    fn rewrite(&mut self, id: InstructionId, stand: Stand) -> Result<()> {
        let (view, call) = (self.view(), self.edit.function[id]);
        let arguments = Values::from_slice(view.call(&call).arguments);
        let is_like = |value, ty| view.type_of(value) == ty;
        let result = match (stand, &arguments[..]) {
            (Stand::Copies, _) => return self.copy_arguments(id),
            (Stand::Passthrough, &[_, value]) if is_like(value, call.ty) => Some(value),
            (Stand::Compare, &[code, left, right])
                if call.ty == Type::I1 && view.type_of(left).is_int() && is_like(right, view.type_of(left)) =>
            {
                let code = view.unsigned(code).and_then(|code| code.checked_sub(32));
                let predicate = code.and_then(|code| IntPredicate::ALL.get(code as usize));
                let comparison = predicate.map(|&it| self.instruction(Opcode::ICmp, Type::I1).with_detail(it as u8));
                comparison.map(|comparison| self.edit.append(comparison, &[left, right]))
            }
            (Stand::FieldLoad, _) => self.field_access(&call, &arguments, 0),
            (Stand::FieldStore, _) => self.field_access(&call, &arguments, 1),
            (Stand::LoadPointer, &[base, offset]) if is_like(base, Type::PTR) && call.ty.is_ptr() => {
                ensure!(view.int(offset).is_some(), "the offset of llvm.bpf.load.u32.to.ptr must be a constant");
                Some(self.load_pointer(call.ty, base, offset))
            }
            _ => None,
        };
        let result = result.ok_or_else(|| Error::new("this BPF intrinsic is called with the wrong arguments"))?;
        // Only code that cannot be reached passes a value through to itself.
        let is_circular = self.edit.resolve(result) == id.into();
        let result = if is_circular { self.edit.function.constants.zero(call.ty) } else { result };
        self.edit.replace(id, result);
        Ok(())
    }

    fn load_pointer(&mut self, ty: Type, base: Value, offset: Value) -> Value {
        let step = self.instruction(Opcode::GetElementPtr, Type::PTR).with_element(Type::I8);
        let address = self.edit.append(step, &[base, offset]);
        let load = self.instruction(Opcode::Load, Type::I32).with_access(Access::plain(Align::new(4)));
        let narrow = self.edit.append(load, &[address]);
        let whole = self.edit.append(self.instruction(Opcode::ZExt, Type::I64), &[narrow]);
        self.edit.append(self.instruction(Opcode::IntToPtr, ty), &[whole])
    }

    /// A `getelementptr` and an access in one. The arguments before the base are what is stored.
    fn field_access(&mut self, call: &Instruction, arguments: &[Value], base_index: usize) -> Option<Value> {
        let view = self.view();
        let (stored, rest) = arguments.split_at_checked(base_index)?;
        let (&[base, is_volatile, ordering, _scope, align, _in_bounds], indices) = rest.split_first_chunk()?;
        let attributes = self.module.attributes.parameter(view.call(call).site.attributes, base_index);
        let (element, pointer) = (attributes.ty(AttributeKind::ElementType)?, view.type_of(base));
        let offset = view.element_steps(element, indices, |_, _| None)?;
        // The codes are those of LLVM's own enumeration, which has a gap.
        let ordering = match view.unsigned(ordering)? as usize {
            code @ ..3 => Ordering::ALL[code],
            code => *Ordering::ALL.get(code - 1)?,
        };
        let access = Access { ordering, ..Access::plain(Align::from_log2(view.unsigned(align)?).ok()?) };
        let ty = stored.first().map_or(call.ty, |&value| view.type_of(value));
        self.module.layout(ty).filter(|_| pointer.is_ptr() && (stored.is_empty() || call.ty == Type::VOID))?;

        let step = self.instruction(Opcode::GetElementPtr, pointer).with_element(Type::I8);
        let offset = self.edit.function.constants.int(Type::I64, offset);
        let operands = Values::from_iter(stored.iter().copied().chain([self.edit.append(step, &[base, offset])]));
        let flags = if is_volatile == Value::TRUE { Flags::VOLATILE } else { Flags::empty() };
        let opcode = if stored.is_empty() { Opcode::Load } else { Opcode::Store };
        Some(self.edit.append(self.instruction(opcode, call.ty).with_access(access).with_flags(flags), &operands))
    }

    fn copy_arguments(&mut self, id: InstructionId) -> Result<()> {
        let call = self.edit.function[id];
        for index in 0..self.view().call(&call).arguments.len() {
            let Some((ty, stated)) = copied_type(self.view(), &call, index) else { continue };
            let (layout, position) = (self.module.sized(ty)?, call.operands.start as usize + 1 + index);
            let align = stated.map_or(Ok(layout.align), Align::checked)?;
            let constants = &mut self.edit.function.constants;
            let (one, size) = (constants.int(Type::I32, 1), constants.int(Type::I64, layout.size as i64));
            let memcpy = constants.push(Type::PTR, ConstantKind::Intrinsic(Intrinsic::Memcpy));
            let alloca = self.instruction(Opcode::Alloca, Type::PTR).with_element(ty).with_detail(align.log2());
            let slot = self.edit.create(alloca, &[one]);
            self.edit.place_in_prologue(slot);
            let original = std::mem::replace(&mut self.edit.function.operands[position], slot.into());
            let copy = self.call_with_aligned_pointers(align);
            self.edit.append(copy, &[memcpy, slot.into(), original, size, Value::FALSE]);
        }
        self.edit.place(id);
        Ok(())
    }

    fn call_with_aligned_pointers(&mut self, align: Align) -> Instruction {
        let attributes = &self.module.attributes;
        let aligned =
            attributes.intern_set([Attribute::Integer(AttributeKind::Align, align.bytes())].into_iter().collect());
        let site = CallSite {
            attributes: attributes
                .intern_list(AttributeList { parameters: vec![aligned; 2], ..AttributeList::default() }),
            ..CallSite::plain(&self.module.types, Type::VOID, &[Type::PTR, Type::PTR, Type::I64, Type::I1])
        };
        let call = self.instruction(Opcode::Call, Type::VOID);
        self.edit.function.with_site(call, site)
    }
}
