//! The two ends of a function: what it is given, and what it returns.

use lowr_ir::{Align, AttributeKind, Intrinsic, Opcode, Result, Type, Value, ensure};
use smallvec::smallvec;

use super::address::Place;
use super::build::dwords_of;
use super::memory::Manner;
use super::{Dword, Dwords, Selector};
use crate::abi::{Assigner, MOST_RESULT_DWORDS, Spot};
use crate::attributes::{Convention, Input, Inputs};
use crate::instructions::Op;
use crate::intrinsics::{self, Action};
use crate::machine::{Instruction, Role, Units};
use crate::registers::{Bank, Registers, vectors};

pub const WORD: Align = Align::new(4);

impl Selector<'_> {
    pub(super) fn fixed(&mut self, registers: Registers) -> Units {
        self.new_register(registers.bank, registers.count.into(), Role::Fixed(registers.first as u8))
    }

    /// Adds registers to the results of an instruction, and copies them to where they can stay.
    pub(super) fn arriving(&mut self, index: usize, registers: Registers) -> Dwords {
        let (fixed, last) = (self.fixed(registers), self.machine.blocks.len() - 1);
        let instruction = &mut self.machine.blocks[last].instructions[index];
        instruction.operands.insert(instruction.result_count.into(), fixed.into());
        instruction.result_count += 1;
        dwords_of(self.copy(registers.bank, &dwords_of(fixed), Role::Value))
    }

    fn needed_inputs(&self) -> Inputs {
        let calls =
            self.view.function.instructions.iter().filter(|it| it.opcode == Opcode::Call).map(|it| self.view.call(it));
        calls.fold(Inputs::default(), |all, call| match self.view.intrinsic(call.callee) {
            Some(Intrinsic::Target(own)) => match intrinsics::action(own) {
                Action::Input(input) => all.with(input),
                Action::HiddenArguments => all.with(Input::Arguments),
                _ => all,
            },
            None if lowr_codegen::assembly::of(self.view, call.callee).is_none() => all.union(self.inputs_for(call)),
            _ => all,
        })
    }

    pub(super) fn enter(&mut self) -> Result<Inputs> {
        let convention = self.profile.convention;
        let inputs = if convention == Convention::Shader { Inputs::default() } else { self.needed_inputs() };
        self.emit(Instruction::new(Op::p_enter));
        let places = match convention {
            Convention::Kernel => Vec::from_iter(inputs.in_kernel()),
            _ => inputs.iter().map(|input| (input, input.registers())).collect(),
        };
        for (input, registers) in places {
            let items = self.inputs[Input::ItemX as usize..].iter().find(|it| !it.is_empty()).cloned();
            self.inputs[input as usize] = items.unwrap_or_else(|| self.arriving(0, registers));
        }
        if convention != Convention::Kernel {
            self.receive_arguments()?;
        }
        ensure!(
            convention == Convention::Function || self.result_type() == Type::VOID,
            "a kernel or a shader cannot return a value"
        );
        self.lay_out_slots()?;
        self.failure.take().map_or(Ok(inputs), Err)
    }

    fn result_type(&self) -> Type {
        self.view.function.carried_result.unwrap_or(self.view.signature().result)
    }

    fn receive_arguments(&mut self) -> Result<()> {
        let (module, function, mut assigner) =
            (self.view.module, self.view.function, Assigner::new(self.profile.convention));
        ensure!(!self.view.signature().variadic, "a variadic function is not supported on a GPU");
        let receive = |s: &mut Self, spot| match spot {
            Spot::Register(registers) => s.arriving(0, registers)[0],
            Spot::Stack(offset) => {
                let place = Place::private(s.frame_address(offset, WORD));
                s.load_bytes(4, &place, Manner::plain(WORD))[0]
            }
        };
        let result_size = self.passed_size(self.result_type());
        if result_size > MOST_RESULT_DWORDS {
            self.result_address = Some(receive(self, assigner.next(false)));
        } else {
            self.results = dwords_of(self.new_register(Bank::Vector, result_size, Role::Variable));
        }
        for id in function.arguments() {
            let (ty, attributes) =
                (function[id].ty, module.attributes.parameter(module.attribute_list(function.global), id.index()));
            let value = match self.copied_layout(&[attributes])? {
                Some(_) if self.size(ty) != 1 => lowr_ir::bail!("a `byval` argument must point to the stack"),
                Some((size, align)) => smallvec![self.frame_address(assigner.on_stack(size, align), WORD)],
                None => {
                    let is_scalar = attributes.has(AttributeKind::InReg);
                    let dwords =
                        Vec::from_iter((0..self.passed_size(ty)).map(|_| receive(self, assigner.next(is_scalar))));
                    self.received(ty, &dwords)
                }
            };
            self.define(id, &value);
        }
        self.machine.stack_size = assigner.stack_size;
        Ok(())
    }

    pub(super) fn give_result(&mut self, value: Option<Value>) -> Result<Dwords> {
        let Some(value) = value else { return Ok(Dwords::new()) };
        let (ty, dwords, module) = (self.view.type_of(value), self.value(value), self.view.module);
        if let Some(address) = self.result_address {
            return Ok(self.store_value(ty, &dwords, &Place::private(address), Manner::plain(WORD)));
        }
        let passed =
            self.passed(ty, &dwords, &[module.attributes.result(module.attribute_list(self.view.function.global))]);
        self.assign(&self.results.clone(), &passed);
        Ok(Dwords::new())
    }

    pub(super) fn leave(&mut self) {
        let mut leave =
            Instruction::new(if self.profile.convention == Convention::Function { Op::p_leave } else { Op::s_endpgm });
        for (number, dword) in (0..).zip(self.results.clone()) {
            let fixed = self.fixed(vectors(number, 1));
            self.assign(&[Dword::Unit(fixed.first)], &[dword]);
            leave.operands.push(fixed.into());
        }
        self.emit(leave);
    }
}
