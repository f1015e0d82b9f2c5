//! Tells the debug info what became of the values that its records name.

use lowr_ir::{InstructionId, Layout, Opcode, Value};

use super::values::{Home, MAX_CASTS};
use super::{Select, Selector};
use crate::debug::{Holder, subject};
use crate::{Goal, Relocatable};

impl<'a, T: Select> Selector<'a, T> {
    /// Each record that gives a variable's address, with the instruction that makes that. Code that is not optimised
    /// keeps them all, so that a debugger can show every variable at any time.
    fn declarations(&self) -> impl Iterator<Item = (usize, InstructionId)> + use<'a, T> {
        let function = self.view.function;
        let is_wanted = self.goal == Goal::Quick && self.program.debug_info.is_some();
        let records = if is_wanted { &function.notes.debug_records[..] } else { &[] };
        records.iter().enumerate().filter_map(move |(index, record)| {
            let (address, is_address) = subject(function, record);
            Some((index, address?.as_local().filter(|&id| is_address && function[id].ty == lowr_ir::Type::PTR)?))
        })
    }

    pub(super) fn count_declarations(&mut self) {
        self.declarations().for_each(|(_, id)| self.scratch.use_counts[id.index()] += 1);
    }

    pub(super) fn keep_addresses(&mut self) {
        let count = if self.program.debug_info.is_some() { self.view.function.notes.debug_records.len() } else { 0 };
        self.machine.holders.resize(count, Holder::Lost);
        let mut kept = rustc_hash::FxHashMap::default();
        for (index, id) in self.declarations() {
            if self.slot_of(id.into()).is_none() && self.view.function[id].opcode != Opcode::Phi {
                self.machine.holders[index] = *kept.entry(id).or_insert_with(|| {
                    let (value, word) = (self.result(id), Layout { size: 8, align: lowr_ir::Align::new(8) });
                    Holder::Kept(value, self.machine.new_slot(word))
                });
            }
        }
    }

    pub(super) fn find_holders(&mut self) {
        let function = self.view.function;
        for (index, record) in function.notes.debug_records.iter().enumerate().take(self.machine.holders.len()) {
            if self.machine.holders[index] == Holder::Lost {
                self.machine.holders[index] =
                    subject(function, record).0.and_then(|it| self.holder(it)).unwrap_or(Holder::Lost);
            }
        }
    }

    fn holder(&self, mut value: Value) -> Option<Holder> {
        let ty = Some(self.view.type_of(value)).filter(|&ty| self.target.class(ty).is_some())?;
        let bits = self.view.module.data_layout.bits(ty);
        for _ in 0..MAX_CASTS {
            let Some(id) = value.as_local() else { break };
            match self.scratch.homes[id.index()] {
                Home::Registers(register) => return Some(Holder::Register(register, bits.min(u8::MAX.into()) as u8)),
                Home::Slot(slot) => return Some(Holder::Slot(slot)),
                Home::None if self.changes_no_bits(&self.view.function[id]) => {
                    value = self.view.operands(&self.view.function[id])[0]
                }
                Home::None => return None,
            }
        }
        let number = match self.view.word(value, 0) {
            _ if !value.is_constant() || self.view.is_undefined(value) || bits > 64 => None,
            Some(word) => Some(if bits == 1 { word & 1 } else { word } as i64),
            None => Relocatable::of(self.view, value)?.as_number(),
        };
        number.map(Holder::Number)
    }
}
