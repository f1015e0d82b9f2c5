//! Rewrites the instructions that have changed: `cmpxchg`, `bitcast`, and calls of inline assembly.

use lowr_ir::{
    Constant, ConstantKind, Edit, Function, InlineAsm, Instruction, InstructionId, Module, Opcode, Result, Span, Type,
    Value, View,
};

use super::attributes::{add_element_types, without_parameters};
use super::constants::integers_between;

/// For a body in which a reader has left old forms.
pub fn upgrade(module: &Module, mut edit: Edit) -> Result<()> {
    edit.function.arguments().for_each(|id| edit.place(id));
    for block in edit.function.block_ids() {
        edit.enter(block);
        for id in edit.function.ids(block) {
            match edit.function[id].opcode {
                Opcode::CmpXchg if !edit.function[id].ty.is_struct() => take_old_value(module, &mut edit, id),
                Opcode::BitCast => cast_through_integer(module, &mut edit, id),
                _ => edit.place(id),
            }
        }
    }
    edit.finish()
}

/// Before LLVM 3.5, `cmpxchg` did not say whether it had succeeded.
fn take_old_value(module: &Module, edit: &mut Edit, id: InstructionId) {
    let (mut exchange, zero) = (edit.function[id], edit.function.constants.int(Type::I32, 0));
    let (old, operands) = (exchange.ty, edit.function.operands_of(&exchange).to_vec());
    exchange.ty = module.types.literal_struct(&[old, Type::I1], false);
    let pair = edit.append(exchange, &operands);
    let origin = origin_after(edit.function, exchange.origin);
    let value = edit.append(Instruction::new(Opcode::ExtractValue, old, origin), &[pair, zero]);
    pass_name(edit.function, exchange.origin, origin);
    edit.replace(id, value);
}

fn cast_through_integer(module: &Module, edit: &mut Edit, id: InstructionId) {
    let (cast, first) = (edit.function[id], edit.function[id].operands.start as usize);
    let pointer = edit.function.operands[first];
    if let Some(ty) = integers_between(View::new(module, edit.function).type_of(pointer), cast.ty) {
        let origin = origin_after(edit.function, cast.origin);
        edit.function.operands[first] = edit.append(Instruction::new(Opcode::PtrToInt, ty, origin), &[pointer]);
        edit.function.instructions[id.index()].opcode = Opcode::IntToPtr;
    }
    edit.place(id);
}

/// An origin for a further instruction, which has the position and the location of `old`, but none of its other notes.
pub fn origin_after(function: &mut Function, old: u32) -> u32 {
    fn repeat<T: Copy + Default>(items: &mut Vec<T>, old: usize, new: usize) {
        if let Some(&item) = items.get(old) {
            items.resize(new, T::default());
            items.push(item);
        }
    }
    let notes = &mut function.notes;
    let new =
        function.instructions.len().max(notes.positions.len()).max(notes.locations.len()).max(notes.value_names.len());
    repeat(&mut notes.positions, old as usize, new);
    repeat(&mut notes.locations, old as usize, new);
    new as u32
}

pub fn pass_name(function: &mut Function, from: u32, to: u32) {
    let names = &mut function.notes.value_names;
    if let Some(name) = names.get_mut(from as usize).map(std::mem::take) {
        names.resize(names.len().max(to as usize + 1), Span::default());
        names[to as usize] = name;
    }
}

pub fn upgrade_inline_asm(module: &Module, function: &mut Function) {
    for index in 0..function.instructions.len() {
        let (instruction, view) = (function.instructions[index], View::new(module, function));
        let Some(call) = instruction.opcode.is_call().then(|| view.call(&instruction)) else { continue };
        let Some(asm) = inline_asm(view, call.callee) else { continue };
        let (mut site, lacks_labels) =
            (*call.site, instruction.opcode == Opcode::CallBr && !asm.constraints.contains(&b'!'));
        add_element_types(view, call.callee, &mut site, |_| None);
        function.call_sites[instruction.call_site()] = site;
        if lacks_labels {
            take_labels_from_arguments(module, function, InstructionId(index as u32));
        }
    }
}

pub fn inline_asm(view: View<'_>, callee: Value) -> Option<&InlineAsm> {
    let (Constant { kind: ConstantKind::InlineAsm(index), .. }, pool) = view.constant(callee)? else { return None };
    Some(&pool.asm[*index as usize])
}

pub fn takes_argument(constraint: &[u8]) -> bool {
    constraint.contains(&b'*') || !matches!(constraint, [b'=' | b'~' | b'!', ..])
}

/// Before LLVM 15, `callbr` was also passed the address of each of its targets.
fn take_labels_from_arguments(module: &Module, function: &mut Function, id: InstructionId) -> Option<()> {
    let (view, instruction) = (View::new(module, function), function[id]);
    let (call, mut operands) = (view.call(&instruction), view.operands(&instruction).to_vec());
    let targets: Vec<_> = operands.iter().filter_map(|operand| operand.as_block()).skip(1).collect();
    let addressed = |&argument: &Value| match view.constant(argument)?.0.kind {
        ConstantKind::BlockAddress { function: owner, block } if owner == function.global => Some(block),
        _ => None,
    };
    let addresses: Vec<_> = call.arguments.iter().map(addressed).collect();
    let end = addresses.iter().rposition(Option::is_some)? + 1;
    let labels = end.checked_sub(targets.len())?..end;
    addresses[labels.clone()].iter().copied().eq(targets.into_iter().map(Some)).then_some(())?;

    let (mut asm, mut site) = (inline_asm(view, call.callee)?.clone(), *call.site);
    let mut constraints: Vec<_> = asm.constraints.split(|&byte| byte == b',').collect();
    let of_arguments = constraints.iter_mut().filter(|constraint| takes_argument(constraint));
    of_arguments.take(labels.end).skip(labels.start).for_each(|constraint| *constraint = b"!i");
    asm.constraints = constraints.join(&b',').into();
    operands.drain(labels.start + 1..labels.end + 1);
    site.argument_count -= labels.len() as u32;
    site.attributes = without_parameters(module, site.attributes, labels);
    let parameters: Vec<_> = operands[1..=site.argument_count as usize].iter().map(|&it| view.type_of(it)).collect();
    site.signature = module.types.function(instruction.ty, &parameters, false);

    function.constants.asm.push(asm);
    operands[0] = function.constants.push(Type::PTR, ConstantKind::InlineAsm(function.constants.asm.len() as u32 - 1));
    function.instructions[id.index()].operands = Span::extend(&mut function.operands, operands);
    function.call_sites[instruction.call_site()] = site;
    Some(())
}
