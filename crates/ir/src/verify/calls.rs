//! Checks calls against their signatures, and attributes against the types that they qualify.

use super::control::labels;
use super::operations::malformed;
use super::{not_intrinsic, require, require_kind, require_pointer, require_type, sized_type, value_type};
use crate::{
    Align, AttributeKind, AttributeListId, AttributeSet, Call, ConstantKind, Flags, Global, InlineAsm, Instruction,
    InstructionId, Opcode, Result, Signature, Type, Value, View, ensure, print,
};

#[inline(never)]
pub(super) fn call(view: View, id: InstructionId, instruction: &Instruction) -> Result<()> {
    let call = view.call(instruction);
    let signature = view.module.types.signature(call.site.signature);
    let intrinsic = call.callee.as_global().map(|id| &view.module[id]).filter(|callee| callee.is_intrinsic());
    require_pointer(view, "the callee", view.type_of(call.callee))?;
    require_type(view, "the result", instruction.ty, signature.result)?;
    if signature.result != Type::VOID {
        passed_type(view, signature.result, intrinsic.is_some())?;
    }
    arguments(view, call, signature, intrinsic.is_some())?;
    attributes(view, call.site.attributes, signature.result, call.arguments.iter().map(|&it| view.type_of(it)))?;
    let label_count = bundles_and_labels(view, instruction, call)?;
    if let Some(callee) = intrinsic {
        intrinsic_call(view, instruction, call, callee)?;
    } else if let Some((constant, pool)) = view.constant(call.callee)
        && let ConstantKind::InlineAsm(index) = constant.kind
    {
        inline_asm(view, &pool.asm[index as usize], signature, label_count)?;
    } else {
        require(instruction.opcode != Opcode::CallBr, "'callbr' must call inline assembly")?;
    }
    if instruction.flags.contains(Flags::MUST_TAIL) { must_tail(view, id) } else { Ok(()) }
}

/// Requires a type that a function can take or return.
#[inline(always)]
pub(super) fn passed_type(view: View, ty: Type, is_intrinsic: bool) -> Result<()> {
    if ty == Type::METADATA || ty == Type::TOKEN {
        return require(is_intrinsic, "only intrinsics can take or return metadata and tokens");
    }
    value_type(view, ty)
}

#[inline(always)]
fn arguments(view: View, call: Call, signature: &Signature, is_intrinsic: bool) -> Result<()> {
    let (given, expected) = (call.arguments.len(), signature.parameters.len());
    ensure!(
        given == expected || given > expected && signature.variadic,
        "the call has {given} arguments, but its type has {expected} parameters"
    );
    for (index, &argument) in call.arguments.iter().enumerate() {
        let ty = view.type_of(argument);
        passed_type(view, ty, is_intrinsic)?;
        not_intrinsic(view, argument)?;
        require_type(view, "an argument", ty, signature.parameters.get(index).copied().unwrap_or(ty))?;
    }
    Ok(())
}

/// Gives the number of a `callbr`'s indirect targets.
#[inline(always)]
fn bundles_and_labels(view: View, instruction: &Instruction, call: Call) -> Result<usize> {
    let rest = &view.operands(instruction)[1 + call.arguments.len()..];
    let bundled = call.site.bundles.of(&view.function.bundles).iter().map(|it| it.operand_count as usize).sum();
    let (bundled, targets) = rest.split_at_checked(bundled).ok_or_else(|| malformed(instruction.opcode))?;
    bundled.iter().try_for_each(|&operand| passed_type(view, view.type_of(operand), true))?;
    labels(targets)?;
    match (instruction.opcode, targets.len()) {
        (Opcode::Call, 0) | (Opcode::Invoke, 2) => Ok(0),
        (Opcode::CallBr, count @ 1..) => Ok(count - 1),
        (opcode, _) => Err(malformed(opcode)),
    }
}

fn intrinsic_call(view: View, instruction: &Instruction, call: Call, callee: &Global) -> Result<()> {
    ensure!(
        call.site.signature == callee.value_type,
        "the intrinsic is declared as '{}', but called as '{}'",
        print::ty(view.module, callee.value_type),
        print::ty(view.module, call.site.signature)
    );
    let Some(header) = callee.as_function() else { return Ok(()) };
    if let Some(intrinsic) = header.intrinsic {
        let may_unwind = intrinsic.name() == "llvm.donothing";
        ensure!(instruction.opcode == Opcode::Call || may_unwind, "'{}' cannot be invoked", intrinsic.name());
    }
    for (index, &argument) in call.arguments.iter().enumerate() {
        let is_immediate = match header.intrinsic {
            Some(intrinsic) => intrinsic.is_immediate(index),
            None => view.module.attributes.parameter(header.attributes, index).has(AttributeKind::ImmArg),
        };
        ensure!(!is_immediate || view.word(argument, 0).is_some(), "argument {} must be a constant number", index + 1);
    }
    Ok(())
}

/// Counts the constraints against the operands. What each one means is for the target to say.
fn inline_asm(view: View, asm: &InlineAsm, signature: &Signature, label_count: usize) -> Result<()> {
    let (mut results, mut parameters, mut labels) = (0, 0, 0);
    for constraint in asm.constraints.split(|&byte| byte == b',').filter(|_| !asm.constraints.is_empty()) {
        match constraint {
            [] => return require(false, "a constraint of the inline assembly is empty"),
            [b'~', ..] => {}
            [b'!', ..] => labels += 1,
            [b'=', rest @ ..] if !rest.starts_with(b"*") => results += 1,
            _ => parameters += 1,
        }
    }
    let returned = match signature.result {
        ty if ty.is_struct() => view.module.types.fields(ty).len(),
        ty => usize::from(ty != Type::VOID),
    };
    ensure!(results == returned, "the inline assembly has {results} outputs, but its type returns {returned}");
    let taken = signature.parameters.len();
    ensure!(
        parameters == taken && !signature.variadic,
        "the inline assembly has {parameters} inputs, but takes {taken}"
    );
    // Before LLVM 15, labels were passed as `blockaddress` inputs.
    ensure!(labels == label_count || labels == 0, "the inline assembly has {labels} labels, but {label_count} targets");
    Ok(())
}

fn must_tail(view: View, id: InstructionId) -> Result<()> {
    let mut result = Value::from(id);
    let mut rest = &view.function.instructions[id.index() + 1..];
    if rest.first().is_some_and(|next| next.opcode == Opcode::BitCast && view.operands(next) == [result]) {
        (result, rest) = (InstructionId(id.0 + 1).into(), &rest[1..]);
    }
    let returns_it = rest.first().is_some_and(|next| {
        next.opcode == Opcode::Ret && view.operands(next).iter().all(|&it| it == result || view.is_undefined(it))
    });
    require(returns_it, "a 'musttail' call must be followed by a 'ret' of its result")
}

/// Checks the attributes that bear on how values are passed.
#[inline(always)]
pub(super) fn attributes(
    view: View,
    list: AttributeListId,
    result: Type,
    parameters: impl ExactSizeIterator<Item = Type>,
) -> Result<()> {
    let store = &view.module.attributes;
    let list = store.list(list);
    require(list.parameters.len() <= parameters.len(), "there are attributes after the last parameter")?;
    value_attributes(view, store.set(list.result), result)?;
    list.parameters.iter().zip(parameters).try_for_each(|(&set, ty)| value_attributes(view, store.set(set), ty))
}

#[inline(always)]
fn value_attributes(view: View, set: &AttributeSet, ty: Type) -> Result<()> {
    use AttributeKind::*;
    const CHECKED: [AttributeKind; 9] =
        [ZeroExt, SignExt, Align, AlignStack, ByVal, ByRef, StructRet, InAlloca, Preallocated];
    if CHECKED.iter().fold(false, |any, &kind| any | set.has(kind)) { rarer_attributes(view, set, ty) } else { Ok(()) }
}

fn rarer_attributes(view: View, set: &AttributeSet, ty: Type) -> Result<()> {
    use AttributeKind::{ByRef, ByVal, InAlloca, Preallocated, SignExt, StructRet, ZeroExt};
    if set.has(ZeroExt) || set.has(SignExt) {
        require(set.has(ZeroExt) != set.has(SignExt), "a value cannot be both 'zeroext' and 'signext'")?;
        require_kind(view, "an extended value", ty, ty.scalar().is_int(), "an integer")?;
    }
    let mut in_memory = [ByVal, ByRef, StructRet, InAlloca, Preallocated].into_iter().filter(|&kind| set.has(kind));
    if let Some(kind) = in_memory.next() {
        require(in_memory.next().is_none(), "a value can be passed in memory in only one way")?;
        require_pointer(view, "a value that is passed in memory", ty)?;
        sized_type(view, set.ty(kind).unwrap_or_default())?;
    }
    alignments(set)
}

pub(super) fn alignments(set: &AttributeSet) -> Result<()> {
    let given = [AttributeKind::Align, AttributeKind::AlignStack].into_iter().filter_map(|kind| set.int(kind));
    given.map(Align::checked).try_for_each(|align| align.map(drop))
}
