//! Chooses where each operand of a statement goes, and makes the machine instruction.
//!
//! The allocator chooses among all the registers of a class. An operand that may have only some is given one here.

use lowr_ir::{AttributeKind, Block, Error, Instruction, InstructionId, Result, Type, Value, bail, ensure, print};

use super::constraints::{self, Constraint, Direction};
use super::{Allowed, Argument, Memory, Special, Statement};
use crate::machine::{self, Anchor, Class, Opcode, Operand, Register, RegisterSet, Role, Virtual};
use crate::select::Selector;
use crate::{Referent, Relocatable, Subtarget};

/// What the fields of a machine instruction can count, with room for the clobbers of calls.
const MAX_OPERANDS: usize = 120;
const MAX_CLOBBER_SETS: usize = 240;

/// An operand, with what the call has for it.
struct Request<'a> {
    constraint: Constraint<'a>,
    allowed: Allowed,
    /// Of the operand itself, and not of a pointer to it.
    ty: Type,
    /// An input, or a pointer to the operand.
    argument: Option<Value>,
    /// The first register of a result.
    result: Option<Virtual>,
    /// The input that is tied to this output.
    tied_input: Option<usize>,
}

/// What has to be done to an output once the statement has run.
enum Sequel {
    Transfer { to: Virtual, from: Virtual },
    Store { pointer: Value, value: Virtual, ty: Type },
}

struct Builder<'b, 'a, T: Subtarget> {
    s: &'b mut Selector<'a, T>,
    requests: &'b [Request<'a>],
    /// The blocks of the edges.
    targets: &'b [Block],
    /// The uses come first, so that none of them is left in the register of a tied output.
    uses: Vec<Operand>,
    /// Each tied input follows its output. Until the two lists are joined, these count from `MAX_OPERANDS`.
    results: Vec<Operand>,
    /// The registers that are clobbered, or that some operand must have.
    spoken_for: RegisterSet,
    special_inputs: Vec<Special>,
    special_outputs: Vec<Special>,
    sequels: Vec<Sequel>,
}

impl<'a, T: Subtarget> Selector<'a, T> {
    /// A `call` or a `callbr`. The latter is selected as if its labels were taken after its outputs have been dealt
    /// with, which [`finish`](super::finish) then makes true.
    #[cold]
    pub(crate) fn assembly(&mut self, id: InstructionId, instruction: &Instruction) -> Result<()> {
        let callee = self.view.call(instruction).callee;
        let Some(asm) = super::of(self.view, callee) else { return Ok(()) };
        let (constraints, clobber_names) = constraints::parse(&asm.constraints)?;
        let labels = Vec::from_iter(self.view.operands(instruction).iter().filter_map(|operand| operand.as_block()));
        ensure!(labels.len() <= MAX_OPERANDS, "the assembly has more than the limit of {MAX_OPERANDS} labels");
        let mut targets = Vec::new();
        for &label in &labels {
            if !targets.contains(&label) {
                targets.push(label);
            }
        }
        let mut clobbers = RegisterSet::EMPTY;
        for name in clobber_names.iter().filter(|&&name| !matches!(name, b"memory" | b"cc")) {
            clobbers |= T::clobber(name).ok_or_else(|| {
                Error::new(format!("'{}' is not a register that can be clobbered", name.escape_ascii()))
            })?;
        }
        let requests = self.requests(id, instruction, constraints)?;
        let mut builder = Builder::new(self, &requests, &targets, clobbers);
        let arguments = builder.arguments(&mut labels.iter().copied().skip(1))?;
        let spelling = |it: &Request| it.constraint.tie.map_or(it, |output| &requests[output]).allowed.spelling;
        let statement = Statement { callee, arguments, spellings: requests.iter().map(spelling).collect() };
        builder.emit(statement, clobbers, &clobber_names)?;
        self.machine.needs.makes_calls |= asm.align_stack;
        for (index, &target) in targets.iter().enumerate() {
            self.add_edge(target, if index == 0 { 1.0 } else { f32::EPSILON.sqrt() });
        }
        if !targets.is_empty() {
            self.emit(machine::Instruction::new(Opcode::FALL_THROUGH), &[]);
        }
        Ok(())
    }

    fn requests(
        &mut self,
        id: InstructionId,
        instruction: &Instruction,
        constraints: Vec<Constraint<'a>>,
    ) -> Result<Vec<Request<'a>>> {
        let (view, call) = (self.view, self.view.call(instruction));
        let types = if instruction.ty.is_struct() {
            view.module.types.fields(instruction.ty)
        } else {
            std::slice::from_ref(&instruction.ty)
        };
        let (mut types, mut arguments) = (types.iter().copied(), call.arguments.iter().copied().enumerate());
        let mut next_result = (instruction.ty != Type::VOID).then(|| self.result(id));
        let mut requests = Vec::<Request>::new();
        for constraint in constraints {
            let (mut ty, mut argument, mut result) = (Type::LABEL, None, None);
            if constraint.direction == Direction::Output && !constraint.is_indirect {
                (ty, result) = (types.next().ok_or_else(|| unmet(&constraint))?, next_result);
                let count = self.parts(ty)?.len();
                next_result = result.map(|first| first.nth(count));
            } else if constraint.direction != Direction::Label {
                let (index, value) = arguments.next().ok_or_else(|| unmet(&constraint))?;
                let element =
                    view.module.attributes.parameter(call.site.attributes, index).ty(AttributeKind::ElementType);
                (ty, argument) =
                    (element.filter(|_| constraint.is_indirect).unwrap_or(view.type_of(value)), Some(value));
            }
            if let Some(output) = constraint.tie {
                let input = requests.len();
                let output = requests
                    .get_mut(output)
                    .filter(|it| it.constraint.direction == Direction::Output && it.tied_input.is_none());
                output.filter(|_| !constraint.is_indirect).ok_or_else(|| unmet(&constraint))?.tied_input = Some(input);
            }
            let allowed = constraint.allowed(self.target, ty);
            requests.push(Request { constraint, allowed, ty, argument, result, tied_input: None });
        }
        Ok(requests)
    }
}

fn unmet(constraint: &Constraint) -> Error {
    Error::new(format!("the constraint '{}' has no operand to go with", constraint.text.escape_ascii()))
}

impl<'b, 'a, T: Subtarget> Builder<'b, 'a, T> {
    fn new(
        s: &'b mut Selector<'a, T>,
        requests: &'b [Request<'a>],
        targets: &'b [Block],
        clobbers: RegisterSet,
    ) -> Self {
        let fixed = requests.iter().map(|request| match request.allowed {
            Allowed { pair: Some(pair), .. } => RegisterSet::of(&pair),
            Allowed { registers: Some((only, _)), .. } if only.len() == 1 => only,
            _ => RegisterSet::EMPTY,
        });
        let spoken_for = fixed.fold(clobbers, |all, more| all | more);
        let (uses, results, special_inputs, special_outputs, sequels) = Default::default();
        Builder { s, requests, targets, uses, results, spoken_for, special_inputs, special_outputs, sequels }
    }

    fn arguments(&mut self, labels: &mut impl Iterator<Item = Block>) -> Result<Vec<Argument>> {
        let mut arguments = Vec::with_capacity(self.requests.len());
        for request in self.requests {
            let argument = match (request.constraint.direction, request.constraint.tie) {
                (_, Some(output)) => Some(match arguments[output] {
                    Argument::Register(position, _) => Argument::Register(position, request.ty),
                    same => same,
                }),
                (Direction::Label, _) => labels.next().and_then(|block| self.label(block)),
                (Direction::Input, _) => self.input(request)?,
                (Direction::Output, _) => self.output(request)?,
            };
            let Some(argument) = argument else {
                let ty = print::ty(self.s.view.module, request.ty);
                bail!(
                    "this operand of type {ty} cannot meet the constraint '{}'",
                    request.constraint.text.escape_ascii()
                );
            };
            arguments.push(argument);
            ensure!(
                self.uses.len() + self.results.len() + self.special_inputs.len() < MAX_OPERANDS,
                "the assembly has too many operands in registers"
            );
        }
        Ok(arguments)
    }

    fn label(&self, block: Block) -> Option<Argument> {
        self.targets.iter().position(|&target| target == block).map(Argument::Label)
    }

    /// Takes a constant as it is if it may, and otherwise prefers a register to memory.
    fn input(&mut self, request: &Request) -> Result<Option<Argument>> {
        let (Some(value), allowed, ty) = (request.argument, &request.allowed, request.ty) else { return Ok(None) };
        if request.constraint.is_indirect || allowed.address {
            return Ok((allowed.memory || allowed.address).then(|| self.pointee(value)).flatten());
        }
        if let Some(constant) = self.constant(value, allowed) {
            return Ok(Some(constant));
        }
        if let Some(register) = allowed.reserved {
            return Ok(Some(Argument::Reserved(register, ty)));
        }
        if let Some(code) = allowed.special {
            return Ok(Some(self.special_input(code, request)));
        }
        if let Some(places) = self.places(request) {
            let (first, argument) = (self.s.register(value), Argument::Register(self.uses.len(), ty));
            for (part, (class, register)) in places.into_iter().enumerate() {
                let value = self.in_bank(first.nth(part), class)?;
                self.uses.push(Operand::fixed(Role::Use, value, register));
            }
            return Ok(Some(argument));
        }
        if !allowed.memory {
            return Ok(None);
        }
        let (slot, first) =
            (self.s.view.module.sized(ty).map(|layout| self.s.machine.new_slot(layout))?, self.s.register(value));
        let at = |offset| Memory {
            base: None,
            index: None,
            address: machine::Address { offset, ..Anchor::Slot(slot).into() },
        };
        for (index, part) in self.s.parts(ty)?.iter().enumerate() {
            T::store(self.s, at(part.offset as i32), first.nth(index), part.ty)?;
        }
        Ok(Some(self.memory(at(0))))
    }

    fn constant(&self, value: Value, allowed: &Allowed) -> Option<Argument> {
        let view = self.s.view;
        let (ty, relocatable) =
            (view.type_of(value), value.is_constant().then(|| Relocatable::of(view, value)).flatten());
        let signed = view.int(value).filter(|_| ty != Type::I1);
        let bits = (ty.is_float() && ty.bits() <= 64).then(|| view.word(value, 0)).flatten();
        let readings =
            [signed, view.unsigned(value).or(bits).map(|it| it as i64), relocatable.and_then(Relocatable::as_number)];
        if let Some(number) = readings.into_iter().flatten().find(|it| {
            allowed.numbers.iter().any(|range| range.contains(it)) || allowed.tests.iter().any(|test| test(*it))
        }) {
            return Some(Argument::Number(number));
        }
        match relocatable
            .filter(|it| allowed.symbols && it.minus.is_none())
            .and_then(|it| Some((it.plus?, it.offset)))?
        {
            (Referent::Global(id), offset) => Some(Argument::Symbol(Anchor::Global(id), offset)),
            // Before LLVM 15, labels were passed by their addresses.
            (Referent::Block(function, block), offset) if function == view.function.global => {
                self.label(block).filter(|_| offset == 0).or(Some(Argument::Symbol(Anchor::Block(block), offset)))
            }
            (Referent::Block(..), _) => None,
        }
    }

    fn output(&mut self, request: &Request) -> Result<Option<Argument>> {
        let (allowed, ty) = (&request.allowed, request.ty);
        let input = request.tied_input.map(|index| &self.requests[index]);
        let pointer = request.argument;
        if let Some(pointer) = pointer.filter(|_| allowed.memory && input.is_none()) {
            return Ok(self.pointee(pointer));
        }
        let Some(result) = request.result.or_else(|| self.s.target.class(ty).map(|class| self.s.temporary(class)))
        else {
            return Ok(None);
        };
        let argument = if let Some(register) = allowed.reserved {
            self.reserved_output(register, result, input).then_some(Argument::Reserved(register, ty))
        } else if let Some(code) = allowed.special {
            self.special_outputs.push(Special { code, value: result, ty, is_tied: false });
            if let Some(input) = input {
                self.special_input(code, input);
            }
            Some(Argument::Special(code, 0))
        } else {
            self.register_output(request, result, input)?
        };
        self.sequels.extend(pointer.map(|pointer| Sequel::Store { pointer, value: result, ty }));
        Ok(argument)
    }

    /// The statement may not change such a register, so the output is the input that names it too.
    fn reserved_output(&mut self, register: Register, result: Virtual, tied: Option<&Request>) -> bool {
        let names_it =
            |it: &&Request| it.constraint.direction == Direction::Input && it.allowed.reserved == Some(register);
        let Some(value) = tied.or(self.requests.iter().find(names_it)).and_then(|input| input.argument) else {
            return false;
        };
        let value = self.s.register(value);
        self.s.copy(result, value);
        true
    }

    fn register_output(
        &mut self,
        request: &Request,
        result: Virtual,
        input: Option<&Request>,
    ) -> Result<Option<Argument>> {
        let Some(places) = self.places(request) else { return Ok(None) };
        let argument = Argument::Register(MAX_OPERANDS + self.results.len(), request.ty);
        if let Some(input) = input {
            ensure!(
                self.s.parts(input.ty)?.len() == places.len(),
                "an input's type does not suit the output that it is tied to"
            );
        }
        let first_input = input.and_then(|input| input.argument).map(|value| self.s.register(value));
        for (part, (class, register)) in places.into_iter().enumerate() {
            let (to, mut value) = (result.nth(part), result.nth(part));
            if !self.is_in_bank(to, class) {
                value = self.s.temporary(class);
                self.sequels.push(Sequel::Transfer { to, from: value });
            }
            let role = match first_input {
                Some(_) if register == Register::NONE => Role::Reuse,
                None if request.constraint.is_early => Role::DefineEarly,
                _ => Role::Define,
            };
            self.results.push(Operand::fixed(role, value, register));
            if let Some(first) = first_input {
                let value = self.in_bank(first.nth(part), class)?;
                self.results.push(Operand::fixed(Role::Use, value, register));
            }
        }
        Ok(Some(argument))
    }

    fn special_input(&mut self, code: u8, request: &Request) -> Argument {
        let argument = Argument::Special(code, self.special_inputs.iter().filter(|it| it.code == code).count() as u8);
        if let Some(value) = request.argument {
            let (value, is_tied) = (self.s.register(value), request.constraint.tie.is_some());
            self.special_inputs.push(Special { code, value, ty: request.ty, is_tied });
        }
        argument
    }

    /// For each register of an operand: its class, and the one that it must be, if any.
    fn places(&mut self, request: &Request) -> Option<Vec<(Class, Register)>> {
        let parts = self.s.parts(request.ty).ok()?;
        match (&parts[..], request.allowed.pair) {
            ([low, high], Some(pair)) => return Some(vec![(low.class, pair[0]), (high.class, pair[1])]),
            ([_], _) => {}
            _ => return None,
        }
        let ((allowed, other), own) = (request.allowed.registers?, parts[0].class);
        let class = if (T::REGISTERS.class(own).registers & allowed).is_empty() { other } else { own };
        let all = T::REGISTERS.class(class).registers;
        let register = match allowed & all {
            allowed if allowed == all => Register::NONE,
            _ if allowed.len() == 1 => (allowed & all).first()?,
            allowed => {
                let free = allowed - self.spoken_for;
                (free - T::REGISTERS.callee_saved)
                    .first()
                    .or(free.first())
                    .inspect(|&taken| self.spoken_for |= taken)?
            }
        };
        Some(vec![(class, register)])
    }

    fn is_in_bank(&self, value: Virtual, class: Class) -> bool {
        T::REGISTERS.class(self.s.machine.class(value)).registers == T::REGISTERS.class(class).registers
    }

    fn in_bank(&mut self, value: Virtual, class: Class) -> Result<Virtual> {
        if self.is_in_bank(value, class) {
            return Ok(value);
        }
        let moved = self.s.temporary(class);
        T::transfer(self.s, moved, value).map(|()| moved)
    }

    fn pointee(&mut self, pointer: Value) -> Option<Argument> {
        let memory = self.s.view.type_of(pointer).is_ptr().then(|| T::memory(self.s, pointer))?;
        Some(self.memory(memory))
    }

    fn memory(&mut self, memory: Memory<Virtual>) -> Argument {
        Argument::Memory(memory.map(|value| {
            self.uses.push(Operand::new(Role::Use, value, 0));
            self.uses.len() - 1
        }))
    }

    fn emit(mut self, mut statement: Statement, clobbers: RegisterSet, clobber_names: &[&[u8]]) -> Result<()> {
        for argument in &mut statement.arguments {
            match argument {
                Argument::Register(position @ MAX_OPERANDS.., _) => {
                    *position = *position - MAX_OPERANDS + self.uses.len()
                }
                Argument::Special(code, rank) => {
                    *rank += self.special_inputs.iter().filter(|it| it.code < *code).count() as u8
                }
                _ => {}
            }
        }
        self.special_inputs.sort_by_key(|input| input.code);
        self.special_outputs.sort_by_key(|output| output.code);
        self.uses.append(&mut self.results);
        let (s, mut instruction) = (self.s, machine::Instruction::new(Opcode::ASSEMBLY));
        ensure!(
            s.machine.clobber_sets.len() < MAX_CLOBBER_SETS,
            "a function has more than the limit of {MAX_CLOBBER_SETS} different lists of clobbers"
        );
        let written = self.uses.iter().filter(|it| it.is_definition()).filter_map(|it| it.fixed.get());
        instruction.clobbers = s.machine.clobbering(written.fold(clobbers, |rest, register| rest - register));
        instruction.immediate = s.machine.assembly.len() as i64;
        s.machine.assembly.push(statement);
        s.machine.needs.used |= clobbers;
        T::pass_special(s, &self.special_inputs)?;
        s.emit(instruction, &self.uses);
        T::take_special(s, &self.special_outputs, &self.special_inputs, clobber_names)?;
        self.sequels.into_iter().try_for_each(|sequel| match sequel {
            Sequel::Transfer { to, from } => T::transfer(s, to, from),
            Sequel::Store { pointer, value, ty } => {
                let to = T::memory(s, pointer);
                T::store(s, to, value, ty)
            }
        })
    }
}
