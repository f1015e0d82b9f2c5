//! Brings a function to the form that the later stages expect: no constant expressions, and a kernel's arguments as
//! loads from the memory that they arrive in.

use lowr_ir::{
    Access, Align, AttributeKind, Block, CallSite, ConstantKind, Editor, Function, Instruction, Intrinsic, Module,
    Opcode, Result, Type, Value, View,
};

use crate::attributes::{Convention, address_space};
use crate::features::System;
use crate::intrinsics;
use crate::kernel::arguments::Arguments;

pub fn function(system: System, module: &Module, function: &mut Function, editor: &mut Editor) -> Result<()> {
    if function.operands.iter().any(|&operand| holds_more_than_numbers(View::new(module, function), operand)) {
        editor.expand_constants(module, function, holds_more_than_numbers)?;
    }
    if Convention::of_function(module, function.global)? == Convention::Kernel && function.arguments().len() > 0 {
        load_arguments(&Arguments::of(module, function.global, system)?, module, function, editor)?;
    }
    Ok(())
}

fn holds_more_than_numbers(view: View, value: Value) -> bool {
    let is_built = |member: &Value| {
        member.as_global().is_some() || view.constant(*member).is_some_and(|it| is_expression(it.0.kind))
    };
    view.constant(value).is_some_and(|(constant, pool)| match constant.kind {
        ConstantKind::Aggregate(members) => members.of(&pool.operands).iter().any(is_built),
        ConstantKind::Splat(lane) => is_built(&lane),
        kind => is_expression(kind),
    })
}

fn is_expression(kind: ConstantKind) -> bool {
    matches!(kind, ConstantKind::Expression { .. })
}

/// Each load keeps the origin of its argument, by which its attributes are found.
fn load_arguments(arguments: &Arguments, module: &Module, function: &mut Function, editor: &mut Editor) -> Result<()> {
    let (pointer, list) = (Type::pointer(address_space::CONSTANT.into())?, module.attribute_list(function.global));
    let mut edit = editor.start(function);
    edit.function.arguments().for_each(|id| edit.place(id));
    edit.enter(Block(0));
    let site = CallSite::plain(&module.types, pointer, &[]);
    let call = edit.function.with_site(Instruction::new(Opcode::Call, pointer, 0), site);
    let callee =
        edit.function.constants.push(Type::PTR, ConstantKind::Intrinsic(Intrinsic::Target(intrinsics::ARGUMENTS)));
    let start = edit.append(call, &[callee]);
    for (id, place) in edit.function.arguments().zip(&arguments.places) {
        let (Instruction { ty, origin, .. }, offset) =
            (edit.function[id], edit.function.constants.int(Type::I64, place.offset.into()));
        let address = edit
            .append(Instruction::new(Opcode::GetElementPtr, pointer, origin).with_element(Type::I8), &[start, offset]);
        let value = match module.attributes.parameter(list, id.index()).has(AttributeKind::ByRef) {
            true if ty == pointer => address,
            true => edit.append(Instruction::new(Opcode::AddrSpaceCast, ty, origin), &[address]),
            false => {
                let access = Access::plain(Align::new(16).at_offset(place.offset.into()));
                edit.append(Instruction::new(Opcode::Load, ty, origin).with_access(access), &[address])
            }
        };
        edit.replace(id, value);
    }
    for block in edit.function.block_ids() {
        if block != Block(0) {
            edit.enter(block);
        }
        edit.function.ids(block).for_each(|id| edit.keep(id));
    }
    edit.finish()
}
