//! The `-O0` allocator: one backward pass, with no analysis before it.
//!
//! Going backwards, the first use that is seen of a value is its last, and its definition ends its life, so
//! liveness comes for free; and a value that a call wants in some register is simply computed there. Blocks are
//! taken in postorder, so all of a value's uses have been seen by its definition, which then knows whether to spill.
//!
//! Its weakness is that no value stays in a register from one block to the next. A block's parameter has a second
//! slot, its inbox, that the predecessors write, so no edge needs splitting and no copy is parallel.

use std::ops::Range;

use lowr_ir::Span;

use crate::debug::Holder;
use crate::machine::{
    Anchor, Block, Effects, Instruction, MachineFunction, Opcode, Operand, Register, RegisterFile, RegisterSet, Role,
    Virtual,
};

const NO_SLOT: u32 = u32::MAX;

#[derive(Default)]
pub struct LocalAllocator {
    values: Vec<ValueState>,
    output: Vec<Instruction>,
}

#[derive(Clone, Copy)]
struct ValueState {
    /// Where the code below expects it.
    register: Register,
    /// Where its definition has to put it.
    hint: Register,
    /// Set once some code below reloads it.
    slot: u32,
    inbox: u32,
}

struct Pass<'a> {
    function: &'a mut MachineFunction,
    file: &'a RegisterFile,
    values: &'a mut [ValueState],
    /// Each block's code is pushed last instruction first.
    output: &'a mut Vec<Instruction>,
    occupied: RegisterSet,
    holders: [Virtual; RegisterSet::CAPACITY],
    /// When each register was last asked for, by the length of the output.
    stamps: [u32; RegisterSet::CAPACITY],
    /// The registers that the current instruction has spoken for.
    locked: RegisterSet,
    origin: u32,
}

/// What an instruction's operands ask for.
#[derive(Default)]
struct Survey {
    fixed_uses: RegisterSet,
    fixed_results: RegisterSet,
    /// Where the code below expects the results.
    ended: RegisterSet,
    /// Whether the code below reloads a result.
    is_stored: bool,
}

impl LocalAllocator {
    #[inline(never)]
    pub fn run(&mut self, function: &mut MachineFunction, file: &RegisterFile) {
        self.values.clear();
        let unseen = ValueState { register: Register::NONE, hint: Register::NONE, slot: NO_SLOT, inbox: NO_SLOT };
        self.values.resize(function.classes.len(), unseen);
        for operand in function.operands.iter().filter(|it| it.fixed != Register::NONE && it.is_definition()) {
            self.values[operand.value.index()].hint = operand.fixed;
        }
        for holder in &function.holders {
            if let &Holder::Kept(value, slot) = holder {
                self.values[value.index()].slot = slot;
            }
        }
        self.output.clear();
        let mut pass = Pass {
            function,
            file,
            values: &mut self.values,
            output: &mut self.output,
            occupied: RegisterSet::EMPTY,
            holders: [Virtual(0); RegisterSet::CAPACITY],
            stamps: [0; RegisterSet::CAPACITY],
            locked: RegisterSet::EMPTY,
            origin: 0,
        };
        for index in 0..pass.function.postorder.len() {
            pass.block(pass.function.postorder[index]);
        }
        std::mem::swap(&mut function.instructions, &mut self.output);
    }
}

impl Pass<'_> {
    fn block(&mut self, block: Block) {
        let (data, start) = (self.function.blocks[block.index()], self.output.len());
        // The parameters are loaded only once the registers that arrive full have been seen to.
        let entrance = usize::from(data.parameters.len > 0 && self.function.entrance(block).is_some());
        let Range { start: first, end } = data.instructions.range();
        for index in (first + entrance..end).rev() {
            self.instruction(index);
            if index + 1 == end {
                data.edges.range().for_each(|edge| self.pass_arguments(edge));
            }
        }
        for index in data.parameters.range() {
            let parameter = self.function.lists[index];
            self.access_inbox(Opcode::RELOAD, Operand::new(Role::Define, parameter, 0), parameter);
        }
        if entrance > 0 {
            self.place_operands(first);
        }
        self.occupied.iter().for_each(|register| self.evict(register));
        self.output[start..].reverse();
        self.function.blocks[block.index()].instructions = Span::since(start, self.output);
    }

    fn pass_arguments(&mut self, edge: usize) {
        let edge = self.function.edges[edge];
        for (argument, parameter) in
            edge.arguments.range().zip(self.function.blocks[edge.target.index()].parameters.range())
        {
            let (argument, parameter) = (self.function.lists[argument], self.function.lists[parameter]);
            self.access_inbox(Opcode::SPILL, Operand::new(Role::Use, argument, 0), parameter);
        }
    }

    #[inline(never)]
    fn access_inbox(&mut self, opcode: Opcode, operand: Operand, parameter: Virtual) {
        if self.values[parameter.index()].inbox == NO_SLOT {
            self.values[parameter.index()].inbox = self.new_slot(parameter);
        }
        let mut instruction = self.make(opcode, &[operand], Anchor::Slot(self.values[parameter.index()].inbox));
        instruction.effects = if opcode == Opcode::RELOAD { Effects::None } else { Effects::Unknown };
        self.function.instructions.push(instruction);
        self.instruction(self.function.instructions.len() - 1);
    }

    #[inline(always)]
    fn instruction(&mut self, index: usize) {
        let instruction = &self.function.instructions[index];
        let first = instruction.operand_range().start;
        let is_free = |operand: &Operand| operand.register == Register::NONE;
        match self.function.operands_of(instruction) {
            _ if instruction.clobbers != 0 => self.place_operands(index),
            [] => self.place_plainly(index, None, []),
            [one] if is_free(one) && one.role == Role::Define => self.place_plainly(index, Some(first), []),
            [one] if is_free(one) && one.role == Role::Use => self.place_plainly(index, None, [first]),
            [one, other] if is_free(one) && is_free(other) && other.role == Role::Use => match one.role {
                Role::Define => self.place_plainly(index, Some(first), [first + 1]),
                Role::Use => self.place_plainly(index, None, [first, first + 1]),
                _ => self.place_operands(index),
            },
            _ => self.place_operands(index),
        }
    }

    /// [`Pass::place_operands`] for most instructions, which ask nothing of their operands' registers.
    #[inline(always)]
    fn place_plainly<const USES: usize>(&mut self, index: usize, result: Option<usize>, uses: [usize; USES]) {
        if let Some(result) = result {
            let state = &mut self.values[self.function.operands[result].value.index()];
            let (Some(register), NO_SLOT) = (state.register.get(), state.slot) else {
                return self.place_operands(index);
            };
            state.register = Register::NONE;
            self.function.operands[result].register = register;
            self.occupied -= register;
        } else if self.function.instructions[index].effects == Effects::None {
            return;
        }
        (self.origin, self.locked) = (self.function.instructions[index].origin, RegisterSet::EMPTY);
        for index in uses {
            let value = self.function.operands[index].value;
            let register = self.values[value.index()].register.get().unwrap_or_else(|| self.take_register(value));
            self.assign(value, register);
            self.function.operands[index].register = register;
        }
        self.output.extend_from_slice(&self.function.instructions[index..][..1]);
    }

    #[inline(never)]
    fn place_operands(&mut self, index: usize) {
        let instruction = &self.function.instructions[index];
        let operands = instruction.operand_range();
        let Survey { fixed_uses, fixed_results, ended, is_stored } = self.survey(operands.clone());
        if instruction.effects == Effects::None && ended.is_empty() && !is_stored {
            return;
        }
        self.origin = instruction.origin;
        let overwritten = fixed_results | self.function.clobber_sets[usize::from(instruction.clobbers)];
        self.locked = overwritten | fixed_uses;
        let mut barred = fixed_uses;
        if !self.locked.is_empty() {
            self.function.needs.used |= fixed_results | fixed_uses;
            let is_assembly = instruction.opcode == Opcode::ASSEMBLY;
            self.make_way(operands.clone(), fixed_results, overwritten, is_assembly);
            barred |= if is_assembly { overwritten } else { RegisterSet::EMPTY };
        }
        self.locked |= ended;
        let early = self.place_results(operands.clone(), overwritten | fixed_uses);
        self.occupied -= ended;
        self.locked = (self.locked & self.occupied) | barred | early;
        let needs_moves = self.place_uses(operands.clone());
        self.output.extend_from_slice(&self.function.instructions[index..][..1]);
        if needs_moves {
            self.move_uses_into_place(operands);
        }
    }

    #[inline(always)]
    fn survey(&self, operands: Range<usize>) -> Survey {
        let only = |register: Register| register.get().map_or(RegisterSet::EMPTY, RegisterSet::from);
        let mut survey = Survey::default();
        for operand in &self.function.operands[operands] {
            if operand.is_definition() {
                let state = &self.values[operand.value.index()];
                survey.fixed_results |= only(operand.fixed);
                survey.ended |= only(state.register);
                survey.is_stored |= state.slot != NO_SLOT;
            } else {
                survey.fixed_uses |= only(operand.fixed);
            }
        }
        survey
    }

    /// Takes the values that outlive the instruction out of the registers that it needs. Assembly may need all the
    /// others too, so for it they go to memory.
    #[inline(never)]
    fn make_way(
        &mut self,
        operands: Range<usize>,
        fixed_results: RegisterSet,
        overwritten: RegisterSet,
        is_assembly: bool,
    ) {
        for register in (self.occupied & self.locked).iter() {
            let value = self.holders[register.index()];
            let mut own = self.function.operands[operands.clone()].iter().filter(|operand| operand.value == value);
            if let Some(result) = own.clone().find(|operand| operand.is_definition()) {
                // Moving it there would overwrite another result, so it goes by way of memory.
                if fixed_results.contains(register) && result.fixed != register {
                    self.evict(register);
                }
            } else if overwritten.contains(register) || !own.any(|operand| operand.fixed == register) {
                if is_assembly { self.evict(register) } else { self.displace(register) }
            }
        }
    }

    fn displace(&mut self, register: Register) {
        let value = self.holders[register.index()];
        match self.free_register(value) {
            Some(refuge) => {
                self.insert_move(value, register, refuge);
                self.release(register);
                self.assign(value, refuge);
            }
            None => self.evict(register),
        }
    }

    /// Returns the registers that are written too early to hold any other use.
    #[inline(always)]
    fn place_results(&mut self, operands: Range<usize>, spoken_for: RegisterSet) -> RegisterSet {
        let mut early = RegisterSet::EMPTY;
        for index in operands {
            let operand = self.function.operands[index];
            if !operand.is_definition() {
                continue;
            }
            let wanted = self.values[operand.value.index()].register.get();
            let usable = wanted.filter(|&wanted| !spoken_for.contains(wanted));
            let register = operand.fixed.get().or(usable).unwrap_or_else(|| self.take_register(operand.value));
            self.locked |= register;
            self.function.operands[index].register = register;
            if let Some(wanted) = wanted.filter(|&wanted| wanted != register) {
                self.insert_move(operand.value, wanted, register);
            }
            let state = &mut self.values[operand.value.index()];
            state.register = Register::NONE;
            let slot = state.slot;
            if slot != NO_SLOT {
                self.insert(Opcode::SPILL, &[Operand::fixed(Role::Use, operand.value, register)], Anchor::Slot(slot));
            }
            if operand.role == Role::Reuse {
                self.function.operands[index + 1].register = register;
            }
            if operand.role != Role::Define {
                early |= register;
            }
        }
        early
    }

    /// Returns whether some use must have another register than the one that its value is in.
    #[inline(always)]
    fn place_uses(&mut self, operands: Range<usize>) -> bool {
        let mut needs_moves = false;
        for index in operands {
            let Operand { role: Role::Use, value, register, .. } = self.function.operands[index] else { continue };
            let known = self.values[value.index()].register.get().or(register.get());
            let home = known.unwrap_or_else(|| self.take_register(value));
            self.assign(value, home);
            let register = register.get().unwrap_or(home);
            self.function.operands[index].register = register;
            needs_moves |= register != home;
        }
        needs_moves
    }

    #[inline(never)]
    fn move_uses_into_place(&mut self, operands: Range<usize>) {
        for index in operands {
            let Operand { role: Role::Use, value, register, .. } = self.function.operands[index] else { continue };
            let home = self.values[value.index()].register;
            if home != register {
                self.insert_move(value, register, home);
            }
        }
    }

    #[inline]
    fn candidates(&self, value: Virtual) -> RegisterSet {
        self.file.class(self.function.class(value)).registers - self.function.needs.reserved - self.locked
    }

    #[inline(always)]
    fn free_register(&mut self, value: Virtual) -> Option<Register> {
        let free = self.candidates(value) - self.occupied;
        let hint = self.values[value.index()].hint.get().filter(|&hint| free.contains(hint));
        let paid_for = || (free - self.file.callee_saved).first().or((free & self.function.needs.used).first());
        let register = hint.or_else(paid_for).or(free.first())?;
        self.function.needs.used |= register;
        Some(register)
    }

    /// A free register, or failing that the one whose value is wanted furthest below.
    #[inline(always)]
    fn take_register(&mut self, value: Virtual) -> Register {
        self.free_register(value).unwrap_or_else(|| self.evict_for(value))
    }

    #[cold]
    fn evict_for(&mut self, value: Virtual) -> Register {
        let victim = self.candidates(value).iter().min_by_key(|register| self.stamps[register.index()]);
        let victim = victim.expect("an instruction has fewer operands than there are registers");
        self.evict(victim);
        victim
    }

    #[inline]
    fn assign(&mut self, value: Virtual, register: Register) {
        self.values[value.index()].register = register;
        self.holders[register.index()] = value;
        self.stamps[register.index()] = self.output.len() as u32;
        self.occupied |= register;
        self.locked |= register;
    }

    fn release(&mut self, register: Register) {
        self.values[self.holders[register.index()].index()].register = Register::NONE;
        self.occupied -= register;
    }

    /// Reloads the register's value here, so that the code above need not keep it.
    fn evict(&mut self, register: Register) {
        let value = self.holders[register.index()];
        if self.values[value.index()].slot == NO_SLOT {
            self.values[value.index()].slot = self.new_slot(value);
        }
        let slot = Anchor::Slot(self.values[value.index()].slot);
        self.insert(Opcode::RELOAD, &[Operand::fixed(Role::Define, value, register)], slot);
        self.release(register);
    }

    fn new_slot(&mut self, value: Virtual) -> u32 {
        self.function.new_slot(self.file.class(self.function.class(value)).spill)
    }

    fn insert_move(&mut self, value: Virtual, to: Register, from: Register) {
        let operands = [Operand::fixed(Role::Define, value, to), Operand::fixed(Role::Use, value, from)];
        self.insert(Opcode::MOVE, &operands, Anchor::None);
    }

    #[inline(never)]
    fn insert<const N: usize>(&mut self, opcode: Opcode, operands: &[Operand; N], anchor: Anchor) {
        let instruction = self.make(opcode, operands, anchor);
        self.output.push(instruction);
    }

    #[inline]
    fn make(&mut self, opcode: Opcode, operands: &[Operand], anchor: Anchor) -> Instruction {
        let (mut instruction, start) = (Instruction::new(opcode), self.function.operands.len());
        self.function.operands.extend_from_slice(operands);
        instruction.take_operands(start, &self.function.operands);
        (instruction.address, instruction.origin) = (anchor.into(), self.origin);
        instruction
    }
}
