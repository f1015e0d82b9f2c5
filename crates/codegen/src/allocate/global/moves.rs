//! Turns moves that happen at once into instructions that happen in turn.

use lowr_ir::Layout;

use crate::machine::{
    Anchor, Instruction, MachineFunction, Opcode, Operand, Register, RegisterFile, RegisterSet, Role, Virtual,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Register(Register),
    Slot(u32),
    /// Nowhere: this instruction makes the value again.
    Constant(u32),
}

#[derive(Clone, Copy)]
pub struct Move {
    pub from: Place,
    pub to: Place,
    pub value: Virtual,
}

pub struct Sequencer<'a> {
    pub function: &'a mut MachineFunction,
    pub file: &'a RegisterFile,
    pub output: &'a mut Vec<Instruction>,
    pub origin: u32,
    /// Slots for a value that makes way in a cycle, and for a borrowed register: by purpose and size.
    pub spare_slots: Vec<((Purpose, Layout), u32)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Cycle,
    Loan,
}

impl Sequencer<'_> {
    /// Empties `moves`. `taken` are the registers that matter before or after them.
    #[inline]
    pub fn run(&mut self, moves: &mut Vec<Move>, taken: RegisterSet) {
        moves.retain(|it| it.from != it.to);
        if !moves.is_empty() {
            self.order(moves, taken);
        }
    }

    fn order(&mut self, moves: &mut Vec<Move>, mut taken: RegisterSet) {
        while let Some(&first) = moves.first() {
            let is_ready = |it: &Move| !moves.iter().any(|other| other.from == it.to);
            if let Some(ready) = moves.iter().position(is_ready) {
                self.single(moves.remove(ready), taken);
                continue;
            }
            // Only cycles are left. The widest of the values that share the place stands for them all.
            let sharers = moves.iter().filter(|it| it.from == first.to).map(|it| it.value);
            let value = sharers.max_by_key(|&value| self.layout(value).size).unwrap_or(first.value);
            let refuge = match self.free_register(value, taken) {
                Some(register) => {
                    taken |= register;
                    Place::Register(register)
                }
                None => self.spare_slot(Purpose::Cycle, self.layout(value)),
            };
            self.single(Move { from: first.to, to: refuge, value }, taken);
            moves.iter_mut().filter(|it| it.from == first.to).for_each(|it| it.from = refuge);
        }
    }

    fn single(&mut self, Move { from, to, value }: Move, taken: RegisterSet) {
        let (reads, writes) = (|it| Operand::fixed(Role::Use, value, it), |it| Operand::fixed(Role::Define, value, it));
        match (from, to) {
            (Place::Register(from), Place::Register(to)) => {
                self.push(Instruction::new(Opcode::MOVE), &[writes(to), reads(from)])
            }
            (Place::Register(from), Place::Slot(slot)) => self.access(Opcode::SPILL, reads(from), slot),
            (Place::Slot(slot), Place::Register(to)) => self.access(Opcode::RELOAD, writes(to), slot),
            (Place::Constant(recipe), Place::Register(register)) => {
                let instruction = self.function.instructions[recipe as usize];
                let result = self.function.operands_of(&instruction)[0];
                self.push(instruction, &[Operand { value, register, ..result }]);
            }
            (Place::Constant(recipe), Place::Slot(slot))
                if self.function.instructions[recipe as usize].freedom.slot_operand().is_some() =>
            {
                let mut instruction = self.function.instructions[recipe as usize];
                instruction.address = Anchor::Slot(slot).into();
                self.push(instruction, &[Operand::new(Role::Define, value, 0)]);
            }
            _ => self.through_register(Move { from, to, value }, taken),
        }
    }

    /// If no register is free, one is borrowed, and put back whole.
    fn through_register(&mut self, Move { from, to, value }: Move, taken: RegisterSet) {
        let free = self.free_register(value, taken);
        let register = free.or(self.candidates(value).first()).expect("a class has registers that are not saved");
        let sharing = self
            .function
            .classes
            .iter()
            .zip(0..)
            .filter(|&(&class, _)| self.file.class(class).registers.contains(register));
        let widest =
            free.is_none().then(|| sharing.max_by_key(|&(&class, _)| self.file.class(class).spill.size)).flatten();
        let loan = widest
            .map(|(_, value)| Virtual(value))
            .map(|value| (self.spare_slot(Purpose::Loan, self.layout(value)), value));
        let register = Place::Register(register);
        loan.into_iter().for_each(|(slot, value)| self.single(Move { from: register, to: slot, value }, taken));
        self.single(Move { from, to: register, value }, taken);
        self.single(Move { from: register, to, value }, taken);
        loan.into_iter().for_each(|(slot, value)| self.single(Move { from: slot, to: register, value }, taken));
    }

    fn layout(&self, value: Virtual) -> Layout {
        self.file.class(self.function.class(value)).spill
    }

    fn candidates(&self, value: Virtual) -> RegisterSet {
        self.file.class(self.function.class(value)).registers - self.function.needs.reserved - self.file.callee_saved
    }

    fn free_register(&mut self, value: Virtual, taken: RegisterSet) -> Option<Register> {
        (self.candidates(value) - taken).first().inspect(|&register| self.function.needs.used |= register)
    }

    fn spare_slot(&mut self, purpose: Purpose, layout: Layout) -> Place {
        let known = self.spare_slots.iter().find(|spare| spare.0 == (purpose, layout)).map(|spare| spare.1);
        Place::Slot(known.unwrap_or_else(|| {
            self.spare_slots.push(((purpose, layout), self.function.new_slot(layout)));
            self.function.slots.len() as u32 - 1
        }))
    }

    fn access(&mut self, opcode: Opcode, operand: Operand, slot: u32) {
        let mut instruction = Instruction::new(opcode);
        instruction.address = Anchor::Slot(slot).into();
        self.function.needs.used |= operand.register;
        self.push(instruction, &[operand]);
    }

    fn push(&mut self, mut instruction: Instruction, operands: &[Operand]) {
        let start = self.function.operands.len();
        self.function.operands.extend_from_slice(operands);
        instruction.take_operands(start, &self.function.operands);
        instruction.origin = self.origin;
        self.output.push(instruction);
    }
}
