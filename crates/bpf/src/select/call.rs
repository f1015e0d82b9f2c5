//! Calls, and a function's own entry and return.
//!
//! Five registers carry arguments and one the result. Functions that only this module calls may have more of either:
//! the register after their arguments then points to words in the caller's frame. Those hold the arguments from the
//! fifth on, and afterwards the result.

use lowr_codegen::Relocatable;
use lowr_codegen::machine::{self, Anchor, Role, Virtual};
use lowr_codegen::select::{AbiPart, Passing};
use lowr_ir::{
    Align, CallingConvention, ConstantKind, Flags, GlobalId, Instruction, InstructionId, Layout, Opcode, Result, Type,
    Value, Visibility, bail, ensure,
};
use smallvec::SmallVec;

use super::Selector;
use super::build::{Build, Builder, Place, Source};
use super::extension::{self, Extension};
use crate::features::Features;
use crate::frame::MAX_FRAME_BYTES;
use crate::instructions::{Field, Op, Pseudo};
use crate::registers::{ARGUMENTS, GENERAL, RESULT};

/// How a signature's parts travel.
#[derive(Clone, Copy)]
struct Plan {
    in_registers: usize,
    /// How many words the caller provides.
    words: usize,
}

impl Plan {
    fn new(s: &Selector, function: Option<GlobalId>, arguments: usize, results: usize) -> Result<Plan> {
        if arguments <= ARGUMENTS.len() && results <= 1 {
            return Ok(Plan { in_registers: arguments, words: 0 });
        }
        // The kernel checks the others against their BTF.
        let function = function.map(|id| &s.view.module[id]);
        let is_internal = function.is_some_and(|it| it.linkage.is_local() || it.visibility == Visibility::Hidden);
        ensure!(is_internal || results <= 1, "on BPF, only an internal function can return more than 64 bits");
        ensure!(is_internal, "on BPF, only an internal function can take more than five registers of arguments");
        let in_registers = arguments.min(ARGUMENTS.len() - 1);
        let words = (arguments - in_registers).max(if results > 1 { results } else { 0 });
        ensure!(8 * words <= MAX_FRAME_BYTES as usize, "the arguments or the result are too large for BPF's stack");
        Ok(Plan { in_registers, words })
    }
}

fn word(base: Option<Virtual>, anchor: Anchor, index: usize) -> Place {
    Place::new(base, anchor, 8 * index as i64)
}

fn check_convention(convention: CallingConvention) -> Result<()> {
    let is_plain = [CallingConvention::C, CallingConvention::FAST, CallingConvention::COLD].contains(&convention);
    ensure!(is_plain, "BPF has no calling convention number {}", convention.0);
    Ok(())
}

/// The register that carries a part. The kernel judges all 64 bits, and expects `w1 = w6` to have cleared half.
/// A value that `is_in_place` came in the register that it leaves in, and is handed on as it is.
fn carried(s: &mut Selector, value: Value, part: &AbiPart, is_in_place: bool) -> Virtual {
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

/// Defines `to` by way of `define`, and makes an `i1` 0 or 1.
fn receive(s: &mut Selector, to: Virtual, ty: Type, pending: &mut Pending) -> Virtual {
    if ty != Type::I1 {
        return to;
    }
    let arrival = s.temporary(GENERAL);
    pending.push((to, arrival));
    arrival
}

/// The `i1`s that have yet to be cleaned, each with the register that it arrives in.
type Pending = SmallVec<[(Virtual, Virtual); 2]>;

fn settle(s: &mut Selector, pending: Pending) {
    pending.into_iter().for_each(|(to, arrival)| extension::clear_above(s, to, arrival, 1));
}

pub fn call(s: &mut Selector, id: InstructionId, instruction: &Instruction) -> Result<()> {
    let call = s.view.call(instruction);
    check_convention(call.site.convention)?;
    ensure!(!instruction.flags.contains(Flags::MUST_TAIL), "BPF has no tail calls but its helper's");
    ensure!(call.site.bundles.len == 0, "BPF supports no operand bundles");
    let (arguments, results) = (s.argument_parts(call)?, s.parts(instruction.ty)?);
    let (mut builder, function) = callee(s, call.callee)?;
    let plan = Plan::new(s, function, arguments.len(), results.len())?;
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
    let (is_wanted, to, mut pending) = (s.is_wanted(id), s.result(id), Pending::new());
    if let ([only], true) = (&results[..], is_wanted) {
        builder = builder.fixed(Role::Define, receive(s, to, only.ty, &mut pending), RESULT);
    }
    s.machine.needs.makes_calls = true;
    builder.clobbering(s).emit(s);
    for index in (0..results.len()).filter(|_| results.len() > 1) {
        Op::Load.build().to(to.nth(index)).place(word(None, area, index), Field::Source).emit(s);
    }
    settle(s, pending);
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
    let builder = match (function, helper) {
        (Some(id), _) if module[id].is_intrinsic() => {
            bail!("BPF does not support the intrinsic '{}'", module[id].name.escape_ascii())
        }
        (Some(id), _) => Op::Call.build().at(Anchor::Global(id)),
        (_, Some(number)) => Op::Call.build().source(Source::Number(number)),
        _ => Op::CallIndirect.build().destination(s.register(callee)),
    };
    Ok((builder, function))
}

/// Nothing is linked with a BPF program, so it can call only what its own module defines.
fn runtime_routine(s: &Selector, name: &str) -> Result<GlobalId> {
    let module = s.view.module;
    match module.global_ids().find(|&id| *module[id].name == *name.as_bytes() && module[id].is_emitted()) {
        Some(id) => Ok(id),
        None if name.starts_with("__atomic") => bail!("BPF has no atomic operation of this size"),
        None if name == "__clear_cache" => bail!("BPF has no cache to clear"),
        None => bail!("BPF has no floating-point arithmetic, and the module does not define '{name}' to do it"),
    }
}

fn own_plan(s: &Selector, parameters: usize) -> Result<Plan> {
    let result = s.view.function.carried_result.unwrap_or(s.view.signature().result);
    Plan::new(s, Some(s.view.function.global), parameters, s.parts(result)?.len())
}

pub fn enter(s: &mut Selector) -> Result<()> {
    let header = s.view.module[s.view.function.global].as_function();
    check_convention(header.map_or(CallingConvention::C, |header| header.convention))?;
    ensure!(!s.view.signature().variadic, "a BPF function cannot be variadic");
    let parameters = s.parameter_parts()?;
    let (plan, mut pending) = (own_plan(s, parameters.len())?, Pending::new());
    let (mut entry, mut loads) = (machine::Opcode::ENTER.build(), SmallVec::<[(Virtual, usize); 4]>::new());
    for (index, parameter) in parameters.iter().enumerate() {
        let id = InstructionId(parameter.argument);
        if s.is_wanted(id) {
            let to = s.result(id).nth(parameter.index as usize);
            let to = receive(s, to, parameter.part.ty, &mut pending);
            match index.checked_sub(plan.in_registers) {
                Some(index) => loads.push((to, index)),
                None => entry = entry.fixed(Role::Define, to, ARGUMENTS[index]),
            }
        }
    }
    let area = (plan.words > 0).then(|| incoming(s));
    area.into_iter().fold(entry, |entry, area| entry.fixed(Role::Define, area, ARGUMENTS[plan.in_registers])).emit(s);
    for (to, index) in loads {
        Op::Load.build().to(to).place(word(area, Anchor::None, index), Field::Source).emit(s);
    }
    settle(s, pending);
    Ok(())
}

fn incoming(s: &mut Selector) -> Virtual {
    *s.state.incoming.get_or_insert_with(|| s.machine.new_register(GENERAL))
}

pub fn leave(s: &mut Selector, value: Option<Value>) -> Result<()> {
    let mut exit = Pseudo::Return.build();
    if let Some(value) = value {
        let parts = s.return_parts(value)?;
        if let [only] = &parts[..] {
            let is_in_place = s.foldable(value).is_some_and(|it| it.opcode == Opcode::Call);
            exit = exit.fixed(Role::Use, carried(s, value, only, is_in_place), RESULT);
        } else if !parts.is_empty() {
            let (first, area) = (s.register(value), Some(incoming(s)));
            for index in 0..parts.len() {
                let place = word(area, Anchor::None, index);
                Op::Store.build().place(place, Field::Destination).source(first.nth(index)).emit(s);
            }
        }
    }
    exit.emit(s);
    Ok(())
}
