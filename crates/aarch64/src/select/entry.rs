//! The function's own side of the calling convention: its arguments and its result.

use lowr_codegen::frame;
use lowr_codegen::machine::{Anchor, Operand, RegisterSet};
use lowr_codegen::select::{AbiParts, Incoming, Location, Passing};
use lowr_ir::{InstructionId, Result, Value, ensure};

use super::address::Mem;
use super::build::{defines, uses};
use super::call::{self, Operands};
use super::{Selector, stack, symbols};
use crate::abi::{self, ARGUMENT_REGISTERS, Arguments, Convention, RESULT_POINTER};
use crate::features::Features;
use crate::instructions::{Op, Pseudo, Size};
use crate::registers::{BASE, CALLEE_SAVED, FP, GENERAL_64, HALF_SAVED, SIMD_128, is_general, v, x};

#[inline]
fn convention(s: &Selector) -> Result<Convention> {
    Convention::of(s.program, s.own_convention(), s.view.signature().variadic)
}

/// The parts of the function's arguments, and their places.
pub fn parameters(s: &Selector) -> Result<(AbiParts, Arguments)> {
    let (parts, list) = (s.parameter_parts()?, s.view.module.attribute_list(s.view.function.global));
    let places = Arguments::place(convention(s)?, &parts, |index| {
        call::array_align(s, s.view.function[InstructionId(index)].ty, list, index)
    });
    frame::check_size(places.stack.size)?;
    Ok((parts, places))
}

/// The definitions of what arrives in the registers that no named argument takes.
pub fn variadic_registers(s: &mut Selector, taken: &Arguments) -> Vec<Operand> {
    let make = || {
        let general = (taken.general_count..ARGUMENT_REGISTERS).map(|number| (x(number), GENERAL_64));
        let simd = (taken.simd_count..ARGUMENT_REGISTERS)
            .filter(|_| s.target.has(Features::FP))
            .map(|number| (v(number), SIMD_128));
        general.chain(simd).map(|(register, class)| defines(s.machine.new_register(class), register)).collect()
    };
    s.entry.variadic.get_or_insert_with(make).clone()
}

pub fn enter(s: &mut Selector) -> Result<()> {
    let (parts, places) = parameters(s)?;
    s.machine.needs.preserved = Some(places.convention.preserved()).filter(|&preserved| preserved != CALLEE_SAVED);
    let wanted = s.enter((&parts, &places.locations), RESULT_POINTER, |s, part, to| s.arrival(to, part.part.ty, false));
    if s.entry.save_area.is_some() {
        stack::save_variadic(s, &places);
    }
    for Incoming { part, location, to, arrival } in wanted {
        match (location, part.passing) {
            (Location::Stack(offset), Passing::Copied(_)) => {
                symbols::address_of(s, to, Anchor::Incoming, offset as i64)
            }
            (Location::Stack(offset), _) => s.load_argument(arrival, part.part.ty, offset),
            (Location::Register(_), _) => {}
        }
        s.settle(to, arrival);
    }
    Ok(())
}

/// Decides which registers the allocator may use, and which survive a call, now that the whole body is known.
pub fn settle_registers(s: &mut Selector) -> Result<()> {
    let machine = &mut *s.machine;
    ensure!(
        s.target.has(Features::FP) || machine.classes.iter().all(|&class| is_general(class)),
        "floats and vectors need the fp-armv8 feature, which is off"
    );
    let preserves_whole = machine.needs.preserved.is_some_and(|preserved| preserved.contains(v(16)));
    if machine.needs.makes_calls && (preserves_whole || machine.classes.contains(&SIMD_128)) {
        for index in 0..machine.instructions.len() {
            let call = machine.instructions[index];
            if matches!(Op::of(call.opcode), Some(Op::Bl | Op::Blr)) {
                machine.instructions[index].clobbers =
                    machine.clobbering(machine.clobber_sets[usize::from(call.clobbers)] | HALF_SAVED);
            }
        }
    }
    frame::reserve_registers(s.program, s.view, &mut machine.needs, abi::STACK_ALIGN, [FP, BASE]);
    let has_base = machine.needs.reserved.contains(BASE);
    ensure!(
        !(has_base && (s.entry.overwrites_base || s.target.reserved.contains(BASE))),
        "a frame that is both over-aligned and dynamic keeps x19 for itself, and the function needs it"
    );
    if s.target.reserved != RegisterSet::EMPTY {
        let carries = machine.operands.iter().any(|it| it.fixed.get().is_some_and(|it| s.target.reserved.contains(it)));
        ensure!(!carries, "a register that is reserved is needed for an argument or an operand");
        machine.needs.reserved |= s.target.reserved;
    }
    Ok(())
}

pub fn leave(s: &mut Selector, value: Option<Value>) -> Result<()> {
    let mut operands = Operands::new();
    if let Some(value) = value {
        let parts = s.return_parts(value)?;
        match (abi::result_registers(parts.iter().map(|part| part.part)), parts.first()) {
            (None, _) => {
                let room = Mem::at(s.result_pointer());
                s.store_parts(value, room)?;
            }
            (Some(registers), Some(part)) => {
                let (first, _) = call::outgoing(s, value, part);
                operands.extend(
                    registers.into_iter().enumerate().map(|(index, register)| uses(first.nth(index), register)),
                );
            }
            (Some(_), None) => {}
        }
    }
    let freed = if convention(s)? == Convention::Tail { parameters(s)?.1.freed() } else { 0 };
    s.emit(Pseudo::Return.at(Size::X, freed as i64), &operands);
    Ok(())
}
