//! Calls: of helpers, of the kernel's functions and of the module's own.

use lowr_codegen::Relocatable;
use lowr_codegen::machine::{Anchor, Role, Virtual};
use lowr_codegen::select::{AbiPart, Passing, check_callee};
use lowr_ir::{
    Align, ConstantKind, Flags, GlobalId, Instruction, InstructionId, Layout, Opcode, Result, Type, Value, bail, ensure,
};

use super::Selector;
use super::build::{Build, Builder, Place, Source};
use super::extension::{self, Extension};
use crate::abi::{Plan, check_convention};
use crate::features::Features;
use crate::instructions::{Field, Op, Pseudo};
use crate::registers::{ARGUMENTS, RESULT};

pub fn word(base: Option<Virtual>, anchor: Anchor, index: usize) -> Place {
    Place::new(base, anchor, 8 * index as i64)
}

/// The register that carries a part. The kernel judges all 64 bits, and expects `w1 = w6` to have cleared half.
/// A value that `is_in_place` came in the register that it leaves in, and is handed on as it is.
pub fn carried(s: &mut Selector, value: Value, part: &AbiPart, is_in_place: bool) -> Virtual {
    let ty = s.view.type_of(value);
    if !ty.is_int() {
        return s.register(value).nth(part.index as usize);
    }
    let is_free = ty == Type::I32 && !is_in_place && (s.target.has(Features::ALU32) || value.is_constant());
    let extension = match part.passing {
        Passing::SignExtended => Extension::Sign,
        _ if is_free || part.passing == Passing::ZeroExtended => Extension::Zero,
        _ => Extension::Any,
    };
    extension::extended(s, value, extension, true)
}

pub fn call(s: &mut Selector, id: InstructionId, instruction: &Instruction) -> Result<()> {
    let call = s.view.call(instruction);
    check_convention(call.site.convention)?;
    ensure!(!instruction.flags.contains(Flags::MUST_TAIL), "BPF has no tail calls but its helper's");
    ensure!(call.site.bundles.len == 0, "BPF supports no operand bundles");
    let (arguments, results) = (s.argument_parts(call)?, s.parts(instruction.ty)?);
    let (mut builder, function) = callee(s, call.callee)?;
    let plan = Plan::new(function.map(|id| &s.view.module[id]), arguments.len(), results.len())?;
    let area = Anchor::Slot(if plan.words > 0 { outgoing_slot(s, plan.words) } else { 0 });
    for (index, part) in arguments.iter().enumerate().rev() {
        // The optimiser leaves `poison` for what the callee ignores, though the verifier may want the register as it is.
        if function.is_some()
            && index < plan.in_registers
            && s.view.is_undefined(call.arguments[part.argument as usize])
        {
            continue;
        }
        let value = call.arguments[part.argument as usize];
        let is_in_place =
            s.view.defined_by(value, Opcode::Argument).is_some() && value == InstructionId(index as u32).into();
        let value = carried(s, value, part, is_in_place);
        match index.checked_sub(plan.in_registers) {
            Some(index) => Op::Store.build().place(word(None, area, index), Field::Destination).source(value).emit(s),
            None => builder = builder.fixed(Role::Use, value, ARGUMENTS[index]),
        }
    }
    if plan.words > 0 {
        let pointer = Pseudo::Address.build().at(area).pure().value(s);
        builder = builder.fixed(Role::Use, pointer, ARGUMENTS[plan.in_registers]);
    }
    let (is_wanted, to) = (s.is_wanted(id), s.result(id));
    let mut arrival = to;
    if let ([only], true) = (&results[..], is_wanted) {
        arrival = s.arrival(to, only.ty, false);
        builder = builder.fixed(Role::Define, arrival, RESULT);
    }
    s.machine.needs.makes_calls = true;
    builder.clobbering(s).emit(s);
    for index in (0..results.len()).filter(|_| results.len() > 1) {
        Op::Load.build().to(to.nth(index)).place(word(None, area, index), Field::Source).emit(s);
    }
    s.settle(to, arrival);
    Ok(())
}

fn outgoing_slot(s: &mut Selector, words: usize) -> u32 {
    let slot = *s.state.outgoing.get_or_insert_with(|| s.machine.new_slot(Layout { size: 0, align: Align::new(8) }));
    let size = &mut s.machine.slots[slot as usize].layout.size;
    *size = (*size).max(8 * words as u64);
    slot
}

fn callee(s: &mut Selector, callee: Value) -> Result<(Builder, Option<GlobalId>)> {
    let module = s.view.module;
    let function = match s.view.constant(callee).map(|(constant, _)| constant.kind) {
        Some(ConstantKind::Runtime(name)) => Some(runtime_routine(s, name)?),
        _ => callee.as_global(),
    };
    let helper = Relocatable::of(s.view, callee).and_then(|it| i32::try_from(it.as_number()?).ok());
    function.map_or(Ok(()), |id| check_callee(module, id, s.goal))?;
    let builder = match (function, helper) {
        (Some(id), _) => Op::Call.build().at(Anchor::Global(id)),
        (_, Some(number)) => Op::Call.build().source(Source::Number(number)),
        _ => Op::CallIndirect.build().destination(s.register(callee)),
    };
    Ok((builder, function))
}

/// Nothing is linked with a BPF program, so it can call only what its own module defines.
fn runtime_routine(s: &Selector, name: &str) -> Result<GlobalId> {
    match s.program.definition_named(name) {
        Some(id) => Ok(id),
        None if name.starts_with("__atomic") => bail!("BPF has no atomic operation of this size"),
        None if name == "__clear_cache" => bail!("BPF has no cache to clear"),
        None if name == "__stack_chk_fail" => bail!("BPF has no stack protectors"),
        None => bail!("BPF has no floating-point arithmetic, and the module does not define '{name}' to do it"),
    }
}
