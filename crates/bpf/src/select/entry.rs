//! The function's own side of the calling convention: its arguments and its result.

use lowr_codegen::machine::{self, Anchor, Role, Virtual};
use lowr_ir::{InstructionId, Opcode, Result, Value, ensure};
use smallvec::SmallVec;

use super::Selector;
use super::build::Build;
use super::call::{carried, word};
use crate::abi::{Plan, check_convention};
use crate::instructions::{Field, Op, Pseudo};
use crate::registers::{ARGUMENTS, RESULT};

pub fn enter(s: &mut Selector) -> Result<()> {
    check_convention(s.own_convention())?;
    ensure!(!s.view.signature().variadic, "a BPF function cannot be variadic");
    let (parameters, own) = (s.parameter_parts()?, &s.view.module[s.view.function.global]);
    let plan = Plan::new(Some(own), parameters.len(), s.parts(s.returned_type())?.len())?;
    let (mut entry, mut wanted) = (machine::Opcode::ENTER.build(), SmallVec::<[(usize, Virtual, Virtual); 5]>::new());
    for (index, parameter) in parameters.iter().enumerate() {
        let id = InstructionId(parameter.argument);
        if s.is_wanted(id) {
            let to = s.result(id).nth(parameter.index as usize);
            let arrival = s.arrival(to, parameter.part.ty, false);
            if index < plan.in_registers {
                entry = entry.fixed(Role::Define, arrival, ARGUMENTS[index]);
            }
            wanted.push((index, to, arrival));
        }
    }
    let area = (plan.words > 0).then(|| s.result_pointer());
    area.into_iter().fold(entry, |entry, area| entry.fixed(Role::Define, area, ARGUMENTS[plan.in_registers])).emit(s);
    for (index, to, arrival) in wanted {
        if let Some(index) = index.checked_sub(plan.in_registers) {
            Op::Load.build().to(arrival).place(word(area, Anchor::None, index), Field::Source).emit(s);
        }
        s.settle(to, arrival);
    }
    Ok(())
}

pub fn leave(s: &mut Selector, value: Option<Value>) -> Result<()> {
    let mut exit = Pseudo::Return.build();
    if let Some(value) = value {
        let parts = s.return_parts(value)?;
        if let [only] = &parts[..] {
            let is_in_place = s.foldable(value).is_some_and(|it| it.opcode == Opcode::Call);
            exit = exit.fixed(Role::Use, carried(s, value, only, is_in_place), RESULT);
        } else if !parts.is_empty() {
            let (first, area) = (s.register(value), Some(s.result_pointer()));
            for index in 0..parts.len() {
                let place = word(area, Anchor::None, index);
                Op::Store.build().place(place, Field::Destination).source(first.nth(index)).emit(s);
            }
        }
    }
    exit.emit(s);
    Ok(())
}
