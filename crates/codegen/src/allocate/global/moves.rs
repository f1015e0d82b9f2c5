//! Turns moves that happen at once into instructions that happen in turn.

use std::cmp::Reverse;

use lowr_ir::Layout;
use smallvec::{SmallVec, smallvec};

use crate::machine::{
    Anchor, Instruction, MachineFunction, Opcode, Operand, Register, RegisterFile, RegisterSet, Role, Virtual,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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
    file: &'a RegisterFile,
    pub output: &'a mut Vec<Instruction>,
    pub origin: u32,
    /// Slots for a value that makes way in a cycle, and for a borrowed register: by purpose and size.
    spare_slots: Vec<((Purpose, Layout), u32)>,
    widest_values: Vec<(Register, Virtual)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Cycle,
    Loan,
}

impl<'a> Sequencer<'a> {
    pub fn new(function: &'a mut MachineFunction, file: &'a RegisterFile, output: &'a mut Vec<Instruction>) -> Self {
        Sequencer { function, file, output, origin: 0, spare_slots: Vec::new(), widest_values: Vec::new() }
    }

    /// Empties `moves`. `taken` are the registers that matter before or after them.
    #[inline(always)]
    pub fn run(&mut self, moves: &mut Vec<Move>, taken: RegisterSet) {
        // Most instructions have none.
        if !moves.is_empty() {
            self.make_all(moves, taken);
        }
    }

    fn make_all(&mut self, moves: &mut Vec<Move>, taken: RegisterSet) {
        moves.retain(|it| it.from != it.to);
        match moves[..] {
            [] => {}
            [only] => self.single(only, taken),
            _ => self.order(moves, taken),
        }
        moves.clear();
    }

    /// Makes each move once all that read its target are made. What is left then are cycles.
    fn order(&mut self, moves: &mut Vec<Move>, mut taken: RegisterSet) {
        // The widest of the values that share a place stands for them all.
        moves.sort_by_key(|it| (it.to, Reverse(self.layout(it.value).size)));
        moves.dedup_by_key(|it| it.to);
        let writer = |it: &Move| moves.binary_search_by_key(&it.from, |other| other.to).ok();
        let writers: SmallVec<[Option<usize>; 16]> = moves.iter().map(writer).collect();
        // By move: how many others must still read its target, or `None` once it is made.
        let mut readers: SmallVec<[Option<u32>; 16]> = smallvec![Some(0); moves.len()];
        writers.iter().flatten().for_each(|&writer| readers[writer] = readers[writer].map(|count| count + 1));
        for is_cycle in [false, true] {
            for first in 0..moves.len() {
                if is_cycle && readers[first].is_some() {
                    let way = std::iter::successors(Some(first), |&at| writers[at].filter(|&next| next != first));
                    self.make_way(&mut moves[way.last().unwrap_or(first)], &mut taken);
                    readers[first] = Some(0);
                }
                let mut next = Some(first);
                while let Some(index) = next.filter(|&index| readers[index] == Some(0)) {
                    self.single(moves[index], taken);
                    (readers[index], next) = (None, writers[index]);
                    next.into_iter().for_each(|writer| readers[writer] = readers[writer].map(|count| count - 1));
                }
            }
        }
    }

    /// Breaks a cycle, by taking a move's source somewhere else.
    fn make_way(&mut self, pending: &mut Move, taken: &mut RegisterSet) {
        let refuge = match self.free_register(pending.value, *taken) {
            Some(register) => {
                *taken |= register;
                Place::Register(register)
            }
            None => self.spare_slot(Purpose::Cycle, self.layout(pending.value)),
        };
        self.single(Move { to: refuge, ..*pending }, *taken);
        pending.from = refuge;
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
        let widest = free.is_none().then(|| self.widest_value(register));
        let loan = widest.map(|value| (self.spare_slot(Purpose::Loan, self.layout(value)), value));
        let register = Place::Register(register);
        loan.into_iter().for_each(|(slot, value)| self.single(Move { from: register, to: slot, value }, taken));
        self.single(Move { from, to: register, value }, taken);
        self.single(Move { from: register, to, value }, taken);
        loan.into_iter().for_each(|(slot, value)| self.single(Move { from: slot, to: register, value }, taken));
    }

    /// One of the widest that may be in a register.
    fn widest_value(&mut self, register: Register) -> Virtual {
        self.widest_values.iter().find(|known| known.0 == register).map(|known| known.1).unwrap_or_else(|| {
            let classes = self.function.classes.iter().map(|&class| self.file.class(class)).zip(0..);
            let sharing = classes.filter(|(class, _)| class.registers.contains(register));
            let (_, value) = sharing.max_by_key(|(class, _)| class.spill.size).expect("the moved value may be there");
            self.widest_values.push((register, Virtual(value)));
            Virtual(value)
        })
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
