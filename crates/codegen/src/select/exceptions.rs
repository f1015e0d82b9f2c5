//! `invoke`, `landingpad` and `resume`.
//!
//! An invoke's call ends its block, and has two ordinary edges. What arrives in registers, the call's results on the
//! one and the exception on the other, is defined by an `enter` at the top of the edge's target. Moves on the edges
//! leave those registers alone, so the edges may be split like any others: the landing pad in the table is whichever
//! block the second edge leads to in the end.

use lowr_ir::{
    Block, ConstantKind, Instruction, InstructionId, Intrinsic, Opcode, Result, Span, Type, Value, bail, ensure,
};
use lowr_mc::leb128;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::control::block_of;
use super::{Select, Selector};
use crate::machine::{self, Edge, Operand, PoolEntry, Role, Virtual};
use crate::{Goal, Referent, Relocatable, assembly};

/// Beside 1 for returning.
const THROW_WEIGHT: f32 = 1.0 / 4096.0;

/// The indices into the function's [`Handlers`](crate::machine::Handlers).
#[derive(Default)]
pub(super) struct Known {
    /// Those of the landing pads that have clauses.
    actions: FxHashMap<Block, u32>,
    chains: FxHashMap<Vec<u8>, u32>,
    types: FxHashMap<Option<Value>, u32>,
    /// The code of the latest call, up to the call itself.
    call: Vec<machine::Instruction>,
    /// The `landingpad` of the block being selected, if its result is used.
    landing: Option<InstructionId>,
    /// The block that each `resume` jumps to, once there is one.
    resumption: Option<Block>,
}

impl Known {
    pub fn clear(&mut self) {
        self.actions.clear();
        self.chains.clear();
        self.types.clear();
        (self.landing, self.resumption) = (None, None);
    }
}

impl<T: Select> Selector<'_, T> {
    pub(super) fn invoke(&mut self, id: InstructionId, instruction: &Instruction) -> Result<()> {
        let &[callee, .., normal, pad] = self.view.operands(instruction) else { unreachable!() };
        let (mut normal, pad) = (block_of(normal), block_of(pad));
        match self.view.intrinsic(callee) {
            Some(Intrinsic::Donothing) => {
                self.jump(normal);
                return Ok(());
            }
            Some(intrinsic) => bail!("an invoke of '{}' is not supported", intrinsic.name()),
            None => ensure!(assembly::of(self.view, callee).is_none(), "an invoke of assembly is not supported"),
        }
        self.check_exceptions()?;
        T::instruction(self, id, instruction)?;
        let results = self.set_call_aside();
        if self.machine.instructions.len() > self.open.0 || self.use_count(id) > 0 {
            normal = self.extra_block(|s| {
                s.emit(machine::Instruction::new(machine::Opcode::ENTER), &results);
                s.machine.instructions[s.open.0..].rotate_right(1);
                s.jump(normal);
            });
        }
        self.add_edge(normal, 1.0);
        self.add_edge(pad, THROW_WEIGHT);
        self.machine.instructions.append(&mut self.scratch.exceptions.call);
        self.machine.blocks[pad.index()].is_cold = true;
        self.machine.blocks[self.block.index()].action = Some(self.action(pad)?);
        self.machine.handlers.is_used = true;
        Ok(())
    }

    fn check_exceptions(&self) -> Result<()> {
        ensure!(!T::EXCEPTION_REGISTERS.is_empty(), "this target does not support exceptions");
        Ok(())
    }

    /// Leaves in the open block only what follows its last call. Takes the call's results from it, and returns them.
    fn set_call_aside(&mut self) -> SmallVec<[Operand; 4]> {
        let (machine, start) = (&mut *self.machine, self.open.0);
        let at = machine.instructions[start..].iter().rposition(|instruction| instruction.clobbers != 0);
        let at = start + at.expect("a call clobbers registers");
        let (results, uses): (SmallVec<[Operand; 4]>, SmallVec<[Operand; 4]>) =
            machine.operands_of(&machine.instructions[at]).iter().copied().partition(|operand| operand.is_definition());
        let first = machine.operands.len();
        machine.operands.extend(uses);
        machine.instructions[at].take_operands(first, &machine.operands);
        self.scratch.exceptions.call.extend(machine.instructions.drain(start..=at));
        results
    }

    /// Its `enter` has to wait, as it must come first in the block.
    pub(super) fn landing_pad(&mut self, id: InstructionId) -> Result<()> {
        self.scratch.exceptions.landing = Some(id);
        self.check_exceptions()
    }

    #[inline]
    pub(super) fn is_landing(&self) -> bool {
        self.scratch.exceptions.landing.is_some()
    }

    pub(super) fn land(&mut self) -> Result<()> {
        let Some(id) = self.scratch.exceptions.landing.take() else { return Ok(()) };
        let (count, first) = (self.exception_parts(self.view.function[id].ty)?, self.result(id));
        let registers = T::EXCEPTION_REGISTERS[..count].iter().enumerate();
        let results: SmallVec<[Operand; 2]> =
            registers.map(|(part, &register)| Operand::fixed(Role::Define, first.nth(part), register)).collect();
        self.emit(machine::Instruction::new(machine::Opcode::ENTER), &results);
        Ok(())
    }

    /// How many registers an exception of this type takes.
    fn exception_parts(&self, ty: Type) -> Result<usize> {
        let parts = self.parts(ty)?;
        let fits = (1..=T::EXCEPTION_REGISTERS.len()).contains(&parts.len())
            && parts.iter().all(|part| part.ty.is_ptr() || matches!(part.ty, Type::I32 | Type::I64));
        ensure!(fits, "an exception that is not a pointer and an integer is not supported");
        Ok(parts.len())
    }

    pub(super) fn resume(&mut self, exception: Value) -> Result<()> {
        self.check_exceptions()?;
        self.exception_parts(self.view.type_of(exception))?;
        if self.goal == Goal::Quick {
            let pointer = self.register(exception);
            self.unwind_further(pointer);
            return Ok(());
        }
        // With one call for them all, the clean-ups before it can be merged too.
        let target = self.scratch.exceptions.resumption.unwrap_or_else(|| {
            let pointer = self.registers_for(Type::PTR);
            let block = self.extra_block(|s| s.unwind_further(pointer));
            let data = &mut self.machine.blocks[block.index()];
            (data.parameters, data.is_cold) = (Span::extend(&mut self.machine.lists, [pointer]), true);
            *self.scratch.exceptions.resumption.insert(block)
        });
        let pointer = self.register(exception);
        let arguments = Span::extend(&mut self.machine.lists, [pointer]);
        self.machine.edges.push(Edge { target, arguments, probability: 1.0 });
        self.emit(machine::Instruction::new(machine::Opcode::JUMP), &[]);
        Ok(())
    }

    fn unwind_further(&mut self, exception: Virtual) {
        T::call_runtime(self, "_Unwind_Resume", &[exception]);
        self.emit(machine::Instruction::new(machine::Opcode::UNREACHABLE), &[]);
    }

    /// `llvm.eh.typeid.for`.
    pub(super) fn selector_of(&mut self, id: InstructionId, ty: Value) -> Result<()> {
        let (number, to) = (self.type_number(ty)?, self.result(id));
        T::number(self, to, Type::I32, number.into());
        Ok(())
    }

    /// The chain of records that says what a landing pad wants. Each has a selector, and the distance to the next.
    fn action(&mut self, pad: Block) -> Result<u32> {
        let function = self.view.function;
        if let Some(&known) = self.scratch.exceptions.actions.get(&pad) {
            return Ok(known);
        }
        let Some(landing) = function.ids(pad).map(|id| &function[id]).find(|it| it.opcode == Opcode::LandingPad) else {
            bail!("exception handling by funclets is not supported");
        };
        let mut chain = Vec::new();
        for &clause in function.operands_of(landing) {
            let is_filter = self.view.type_of(clause).is_array();
            let selector = if is_filter { self.filter_number(clause)? } else { self.type_number(clause)?.into() };
            leb128::signed(selector, &mut chain);
            chain.push(1);
        }
        match chain.last_mut() {
            None => return Ok(0),
            Some(_) if landing.flags.contains(lowr_ir::Flags::CLEANUP) => chain.extend([0, 0]),
            Some(next) => *next = 0,
        }
        let (known, actions) = (&mut self.scratch.exceptions, &mut self.machine.handlers.actions);
        let action = *known.chains.entry(chain).or_insert_with_key(|chain| {
            actions.extend(chain);
            (actions.len() - chain.len() + 1) as u32
        });
        known.actions.insert(pad, action);
        Ok(action)
    }

    fn filter_number(&mut self, filter: Value) -> Result<i64> {
        let start = self.machine.handlers.filters.len();
        let is_empty = self.view.module.types.array_parts(self.view.type_of(filter)).is_some_and(|it| it.1 == 0);
        let types: Vec<_> = match self.view.constant(filter).map(|(constant, pool)| (constant.kind, pool)) {
            Some((ConstantKind::Aggregate(members), pool)) => {
                members.of(&pool.operands).iter().map(|&member| self.type_number(member)).collect::<Result<_>>()?
            }
            _ if is_empty => Vec::new(),
            _ => vec![self.add_type(None)],
        };
        types.into_iter().chain([0]).for_each(|ty| leb128::unsigned(ty.into(), &mut self.machine.handlers.filters));
        Ok(-1 - start as i64)
    }

    fn type_number(&mut self, ty: Value) -> Result<u32> {
        match Relocatable::of(self.view, ty) {
            Some(Relocatable { plus: None, minus: None, offset: 0 }) => Ok(self.add_type(None)),
            Some(Relocatable { plus: Some(Referent::Global(id)), minus: None, offset: 0 }) => {
                Ok(self.add_type(Some(id.into())))
            }
            _ => bail!("the type of an exception must be a global or null"),
        }
    }

    /// The table finds a type's address in the constant pool, so that it needs no relocation at run time itself.
    fn add_type(&mut self, ty: Option<Value>) -> u32 {
        if let Some(&known) = self.scratch.exceptions.types.get(&ty) {
            return known;
        }
        let holder = ty.map_or(machine::Anchor::None, |ty| self.pooled(PoolEntry::Value(ty)));
        self.machine.handlers.types.push(holder);
        *self.scratch.exceptions.types.entry(ty).or_insert(self.machine.handlers.types.len() as u32)
    }
}
