//! The function's own side of the calling convention: its arguments and its result.

use lowr_codegen::machine::{Anchor, Instruction as Machine, Opcode, Virtual};
use lowr_codegen::select::{AbiPart, AbiParts, Passing};
use lowr_ir::{InstructionId, Result, Type, Value, ensure};
use smallvec::SmallVec;

use super::build::{Mem, defines, uses};
use super::call::{self, Operands};
use super::{Selector, address, memory, stack, x87};
use crate::abi::{self, Arguments, GENERAL_ARGUMENTS, Location, VECTOR_ARGUMENTS};
use crate::instructions::Pseudo;
use crate::registers::{GENERAL_64, RAX, VECTOR_128, xmm};

/// The arguments' parts with their places, and what all of them take up.
pub struct Parameters {
    parts: AbiParts,
    locations: SmallVec<[Location; 8]>,
    pub taken: Arguments,
    has_hidden_result: bool,
}

impl Parameters {
    /// Whether the function must return the address that its result goes to.
    pub fn returns_pointer(&self) -> bool {
        self.has_hidden_result || self.parts.iter().any(|part| part.passing == Passing::ResultPointer)
    }

    /// Whether nothing that the body uses is left among the stack arguments.
    pub fn has_loaded_all(&self) -> bool {
        !self.parts.iter().any(|part| matches!(part.passing, Passing::Copied(_)))
    }
}

pub fn parameters(s: &Selector) -> Result<Parameters> {
    let has_hidden_result = abi::result_registers(
        s.parts(s.view.function.carried_result.unwrap_or(s.view.signature().result))?.into_iter(),
    )
    .is_none();
    let (parts, mut taken) = (s.parameter_parts()?, Arguments::new(s.view.signature().variadic, has_hidden_result));
    let locations = parts.iter().map(|part| taken.place(part)).collect();
    lowr_codegen::frame::check_size(taken.stack_size)?;
    Ok(Parameters { parts, locations, taken, has_hidden_result })
}

pub fn enter(s: &mut Selector) -> Result<()> {
    let header = s.view.module[s.view.function.global].as_function().copied().unwrap_or_default();
    abi::check_convention(header.convention)?;
    ensure!(
        !(s.state.aligns_arguments && s.machine.needs.is_dynamic),
        "over-aligned stack arguments in a function with dynamic allocas are not supported"
    );

    let Parameters { parts, locations, taken, has_hidden_result } = parameters(s)?;
    let mut operands = Operands::new();
    if let Some(pointer) = s.state.result_pointer.filter(|_| has_hidden_result) {
        operands.push(defines(pointer, GENERAL_ARGUMENTS[0]));
    }
    let mut wanted = SmallVec::<[(&AbiPart, Location, Virtual, Virtual); 8]>::new();
    for (part, &location) in parts.iter().zip(&locations) {
        let id = InstructionId(part.argument);
        if s.is_wanted(id) {
            let to = s.result(id).nth(part.index as usize);
            let arrival = call::arrival(s, to, part.part.ty, part.passing == Passing::ZeroExtended);
            if let Location::Register(register) = location {
                operands.push(defines(arrival, register));
            }
            wanted.push((part, location, to, arrival));
        }
    }
    let first_variadic = operands.len();
    if s.state.save_area.is_some() {
        let general = GENERAL_ARGUMENTS[taken.general_count..].iter().map(|&register| (register, GENERAL_64));
        let vectors = (taken.vector_count..VECTOR_ARGUMENTS).map(|number| (xmm(number), VECTOR_128));
        let vectors = vectors.filter(|_| s.target.volunteers_vectors);
        operands
            .extend(general.chain(vectors).map(|(register, class)| defines(s.machine.new_register(class), register)));
    }
    s.emit(Machine::new(Opcode::ENTER), &operands);

    operands[first_variadic..].iter().for_each(|operand| stack::save_variadic(s, operand.value, operand.fixed));
    for (part, location, to, arrival) in wanted {
        match (location, part.passing) {
            (Location::Stack(offset), Passing::Copied(_)) => {
                address::address_of(s, to, Anchor::Incoming, offset as i64)
            }
            (Location::Stack(offset), _) => {
                memory::load_part(s, arrival, part.part.ty, Mem::in_frame(Anchor::Incoming).plus(offset))
            }
            (Location::Register(_), _) => {}
        }
        call::settle(s, to, arrival);
    }
    Ok(())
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
    s.emit(Machine::new(Pseudo::Return.into()), &operands);
    Ok(())
}

fn pass_result(s: &mut Selector, value: Value, operands: &mut Operands) -> Result<()> {
    let parts = s.return_parts(value)?;
    let Some(registers) = abi::result_registers(parts.iter().map(|part| part.part)) else {
        let pointer = *s.state.result_pointer.get_or_insert_with(|| s.machine.new_register(GENERAL_64));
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
