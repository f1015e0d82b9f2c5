//! The function's own side of the calling convention: its arguments and its result.

use lowr_codegen::machine::{Anchor, Instruction as Machine, Operand, RegisterSet};
use lowr_codegen::select::{AbiParts, Incoming, Passing};
use lowr_ir::{InstructionId, Result, Type, Value, ensure};
use smallvec::SmallVec;

use super::build::{Mem, defines, uses};
use super::call::{self, Operands};
use super::{Selector, address, memory, stack, x87};
use crate::abi::{self, Arguments, Convention, Location, VECTOR_ARGUMENTS};
use crate::instructions::Pseudo;
use crate::registers::{CALLEE_SAVED, GENERAL, GENERAL_32, GENERAL_64, RAX, VECTOR, VECTOR_128, xmm};

/// The arguments' parts with their places, and what all of them take up.
pub struct Parameters {
    pub parts: AbiParts,
    pub locations: SmallVec<[Location; 8]>,
    pub taken: Arguments,
    /// `None` if the result goes through a hidden pointer.
    results: Option<RegisterSet>,
}

impl Parameters {
    pub fn has_hidden_result(&self) -> bool {
        self.results.is_none()
    }

    /// Whether the function must return the address that its result goes to.
    pub fn returns_pointer(&self) -> bool {
        self.has_hidden_result() || self.parts.iter().any(|part| part.passing == Passing::ResultPointer)
    }

    /// Whether nothing that the body uses is left among the stack arguments.
    pub fn has_loaded_all(&self) -> bool {
        !self.parts.iter().any(|part| matches!(part.passing, Passing::Copied(_)))
    }

    /// The registers that the caller expects to get back.
    pub fn preserved(&self, s: &Selector) -> RegisterSet {
        let all = if s.target.entry.saves_all { GENERAL | VECTOR } else { self.taken.convention.preserved() };
        if all == CALLEE_SAVED {
            return all;
        }
        all - self.results.unwrap_or_default() - if self.returns_pointer() { RAX.into() } else { RegisterSet::EMPTY }
    }
}

#[inline]
pub fn convention(s: &Selector) -> Result<Convention> {
    Convention::of(s.program, s.own_convention(), s.view.signature().variadic)
}

pub fn parameters(s: &Selector) -> Result<Parameters> {
    let result = s.parts(s.returned_type())?;
    let results = abi::result_registers(result.into_iter())
        .map(|registers| registers.into_iter().flatten().fold(RegisterSet::EMPTY, |all, register| all | register));
    let parts = s.parameter_parts()?;
    let mut taken = Arguments::new(convention(s)?, s.view.signature().variadic, results.is_none());
    call::check_parts(&taken, &parts)?;
    let locations = parts.iter().map(|part| taken.place(part)).collect();
    lowr_codegen::frame::check_size(taken.stack.size)?;
    Ok(Parameters { parts, locations, taken, results })
}

/// The definitions of what arrives in the registers that no named argument takes.
pub fn variadic_registers(s: &mut Selector, taken: &Arguments) -> Vec<Operand> {
    let make = || {
        let general = taken.convention.general().iter().filter(|&&it| !taken.general.contains(it));
        let (vectors, count) = match taken.convention {
            Convention::Windows => (taken.general.len() as u8..taken.convention.general().len() as u8, None),
            _ => (taken.vector_count..VECTOR_ARGUMENTS, Some((RAX, GENERAL_32))),
        };
        let vectors = vectors.filter(|_| s.target.volunteers_vectors).map(|number| (xmm(number), VECTOR_128));
        let all = general.map(|&register| (register, GENERAL_64)).chain(vectors).chain(count);
        all.map(|(register, class)| defines(s.machine.new_register(class), register)).collect()
    };
    s.entry.variadic.get_or_insert_with(make).clone()
}

pub fn enter(s: &mut Selector) -> Result<()> {
    ensure!(
        !(s.state.aligns_arguments && s.machine.needs.is_dynamic),
        "over-aligned stack arguments in a function with dynamic allocas are not supported"
    );
    ensure!(
        !(s.state.reads_frame && s.machine.needs.headroom > 0),
        "a frame address in a function that makes tail calls with more stack arguments than its own is not supported"
    );
    let own = parameters(s)?;
    call::check_places(s, &own.taken)?;
    s.machine.needs.preserved = Some(own.preserved(s)).filter(|&preserved| preserved != CALLEE_SAVED);
    let wanted = s.enter((&own.parts, &own.locations), own.taken.convention.general()[0], |s, part, to| {
        match own.taken.is_by_address(part) && !part.part.ty.is_ptr() {
            true => s.temporary(GENERAL_64),
            false => s.arrival(to, part.part.ty, part.passing == Passing::ZeroExtended),
        }
    });
    if s.entry.save_area.is_some() {
        stack::save_variadic(s, &own.taken);
    }
    wanted.into_iter().for_each(|incoming| receive(s, &own.taken, incoming));
    Ok(())
}

#[inline]
fn receive(s: &mut Selector, taken: &Arguments, Incoming { part, location, to, arrival }: Incoming) {
    let (ty, is_by_address) = (part.part.ty, taken.is_by_address(part));
    if let Location::Stack(offset) = location {
        if matches!(part.passing, Passing::Copied(_)) && !is_by_address {
            return address::address_of(s, to, Anchor::Incoming, offset as i64);
        }
        s.load_argument(arrival, if is_by_address { Type::PTR } else { ty }, offset);
    }
    if is_by_address && to != arrival {
        memory::load_part(s, to, ty, Mem::at(arrival));
    } else {
        s.settle(to, arrival);
    }
}

pub fn leave(s: &mut Selector, value: Option<Value>) -> Result<()> {
    let mut operands = Operands::new();
    match value {
        Some(value) => pass_result(s, value, &mut operands)?,
        None => {
            if let Some(pointer) = s.parameter_parts()?.iter().find(|part| part.passing == Passing::ResultPointer) {
                operands.push(uses(s.result(InstructionId(pointer.argument)), RAX));
            }
        }
    }
    let mut exit = Machine::new(Pseudo::Return.into());
    if convention(s)? == Convention::Tail {
        exit.immediate = call::check_freed(parameters(s)?.taken.freed())?;
    }
    s.emit(exit, &operands);
    Ok(())
}

fn pass_result(s: &mut Selector, value: Value, operands: &mut Operands) -> Result<()> {
    let parts = s.return_parts(value)?;
    let Some(registers) = abi::result_registers(parts.iter().map(|part| part.part)) else {
        let pointer = s.result_pointer();
        operands.push(uses(pointer, RAX));
        return memory::store_value(s, value, s.view.type_of(value), Mem::at(pointer));
    };
    // A caller may rely only on the low byte of an extended `i1`, and on nothing more of a wider integer.
    let signed_bit = parts.first().filter(|part| part.part.ty == Type::I1 && part.passing == Passing::SignExtended);
    let first = signed_bit.and_then(|part| call::extended(s, value, part)).unwrap_or_else(|| s.register(value));
    // Backwards, so that the first of two x87 results ends on top.
    for (part, register) in parts.iter().zip(registers).rev() {
        let (value, ty) = (first.nth(part.index as usize), part.part.ty);
        match register {
            Some(register) => operands.push(uses(value, register)),
            None => x87::push_register(s, value, ty),
        }
    }
    Ok(())
}
