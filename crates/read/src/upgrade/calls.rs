//! Rewrites the calls of intrinsics whose declarations changed, and those of inline assembly.

use lowr_ir::{
    Align, Attribute, AttributeKind, AttributeListId, Constant, ConstantKind, DebugRecord, DebugRecordKind, Edit,
    Function, Instruction, InstructionId, MetadataOperand, Module, Opcode, Result, Span, Type, Value, ValueKind, View,
};
use smallvec::SmallVec;

use super::declarations::{Change, Changes, without_parameter};

/// How many casts may lie between a lifetime marker and its `alloca`. A marker is only a hint, and is otherwise lost.
const MOST_CASTS: usize = 8;

pub fn upgrade_intrinsics(module: &Module, changes: &Changes, mut edit: Edit) -> Result<()> {
    edit.function.arguments().for_each(|id| edit.place(id));
    // The records from this one on wait for the next instruction that stays.
    let mut waiting = edit.function.notes.debug_records.len();
    for block in edit.function.block_ids() {
        edit.enter(block);
        for id in edit.function.ids(block) {
            let stays = match change_of(View::new(module, edit.function), changes, id) {
                Some(Change::Record(kind)) => {
                    add_record(edit.function, kind, id);
                    false
                }
                Some(change) => remove_argument(module, edit.function, change, id).is_some(),
                None => true,
            };
            if stays {
                edit.place(id);
                let (origin, records) = (edit.function[id].origin, &mut edit.function.notes.debug_records);
                records[waiting..].iter_mut().for_each(|record| record.before = origin);
                waiting = records.len();
            }
        }
    }
    edit.function.notes.debug_records.sort_by_key(|record| record.before);
    edit.finish()
}

/// A call that does not fit its callee is left for the verifier.
fn change_of(view: View, changes: &Changes, id: InstructionId) -> Option<Change> {
    let call = view.call(view.defined_by(id.into(), Opcode::Call)?);
    let &(signature, change) = changes.get(&call.callee.as_global()?)?;
    let parameters = view.module.types.signature(signature).parameters.iter().copied();
    let fits = call.site.signature == signature && parameters.eq(call.arguments.iter().map(|&it| view.type_of(it)));
    fits.then_some(change)
}

/// A call without a location says nothing that a debugger could use, and makes no record.
fn add_record(function: &mut Function, kind: DebugRecordKind, id: InstructionId) {
    let (call, notes) = (function[id], &mut function.notes);
    let operand = |argument: &Value| match argument.kind() {
        ValueKind::Metadata(index) => Some(notes.metadata_operands[index as usize]),
        _ => None,
    };
    let count = function.call_sites[call.call_site()].argument_count as usize;
    let arguments = call.operands.of(&function.operands)[1..=count].iter().map(operand);
    let location = notes.location(call.origin).map(MetadataOperand::Node);
    if let Some(operands) = arguments.chain([location]).collect::<Option<SmallVec<[_; 7]>>>() {
        let operands = Span::extend(&mut notes.metadata_operands, operands);
        notes.debug_records.push(DebugRecord { kind, before: call.origin, operands });
    }
}

/// Gives `None` if the call must go altogether.
fn remove_argument(module: &Module, function: &mut Function, change: Change, id: InstructionId) -> Option<()> {
    let (instruction, removed) = (function[id], change.removed_argument()?);
    let view = View::new(module, function);
    let (call, first_argument) = (view.call(&instruction), instruction.operands.start as usize + 1);
    let mut site = *call.site;
    site.signature = module[call.callee.as_global()?].value_type;
    site.argument_count -= 1;
    site.attributes = without_parameter(module, site.attributes, removed);
    if let Change::Alignment { pointer } = change {
        let align = view.unsigned(call.arguments[removed]).and_then(|bytes| Align::checked(bytes).ok());
        let attribute = Attribute::Integer(AttributeKind::Align, align.unwrap_or(Align::ONE).bytes());
        site.attributes = with_attribute(module, site.attributes, pointer, attribute);
    } else {
        function.operands[first_argument + 1] = underlying_alloca(view, call.arguments[1])?;
    }
    let gap = first_argument + removed;
    function.operands.copy_within(gap + 1..instruction.operands.end() as usize, gap);
    function.instructions[id.index()].operands.len -= 1;
    function.call_sites[instruction.call_site()] = site;
    Some(())
}

fn underlying_alloca(view: View, pointer: Value) -> Option<Value> {
    let same_address = |&value: &Value| {
        let instruction = &view.function[value.as_local()?];
        let (&base, indices) = view.operands(instruction).split_first()?;
        let is_cast = matches!(instruction.opcode, Opcode::BitCast | Opcode::GetElementPtr);
        (is_cast && indices.iter().all(|&index| view.int(index) == Some(0))).then_some(base)
    };
    let mut chain = std::iter::successors(Some(pointer), same_address).take(MOST_CASTS);
    chain.find(|&value| view.defined_by(value, Opcode::Alloca).is_some())
}

fn with_attribute(module: &Module, attributes: AttributeListId, index: usize, attribute: Attribute) -> AttributeListId {
    let store = &module.attributes;
    let mut list = store.list(attributes).clone();
    list.parameters.resize(list.parameters.len().max(index + 1), Default::default());
    list.parameters[index] =
        store.intern_set(store.parameter(attributes, index).iter().cloned().chain([attribute]).collect());
    store.intern_list(list)
}

/// Since LLVM 14, an operand in memory must state a type. That of the old pointer is gone, so it gets `i8`.
pub fn upgrade_inline_asm(module: &Module, function: &mut Function) {
    for index in 0..function.instructions.len() {
        let instruction = function.instructions[index];
        if let Some(attributes) = with_element_types(View::new(module, function), &instruction) {
            function.call_sites[instruction.call_site()].attributes = attributes;
        }
    }
}

fn with_element_types(view: View, instruction: &Instruction) -> Option<AttributeListId> {
    let call = instruction.opcode.is_call().then(|| view.call(instruction))?;
    let (Constant { kind: ConstantKind::InlineAsm(asm), .. }, pool) = view.constant(call.callee)? else { return None };
    let constraints = pool.asm[*asm as usize].constraints.split(|&byte| byte == b',');
    let has_argument =
        |constraint: &&[u8]| constraint.contains(&b'*') || !matches!(constraint, [b'=' | b'~' | b'!', ..]);
    let mut attributes = call.site.attributes;
    for (index, constraint) in constraints.filter(has_argument).take(call.arguments.len()).enumerate() {
        let is_in_memory = matches!(constraint, [b'*', ..] | [b'=', b'*', ..]);
        if is_in_memory && !view.module.attributes.parameter(attributes, index).has(AttributeKind::ElementType) {
            attributes =
                with_attribute(view.module, attributes, index, Attribute::Type(AttributeKind::ElementType, Type::I8));
        }
    }
    Some(attributes)
}
