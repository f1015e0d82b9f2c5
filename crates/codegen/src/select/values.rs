//! Where each value lives, and which of them may be folded into their user.

use lowr_ir::limits::MAX_NESTING;
use lowr_ir::{
    Block, ConstantKind, Error, Instruction, InstructionId, Layout, Opcode, Result, Type, Value, bail, ensure,
};

use super::{Select, Selector};
use crate::machine::{Anchor, Class, PoolEntry, Virtual};
use crate::{Goal, Referent, Relocatable, frame};

/// How far a load may move down to its user. The instructions between are looked at one by one.
const MAX_LOAD_DISTANCE: u32 = 12;
/// How many casts that change no bits are looked through. Any beyond become copies.
pub(super) const MAX_CASTS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    /// Nothing has asked for it.
    None,
    /// The first of its registers.
    Registers(Virtual),
    /// It is the address of this slot, which is worked out wherever it is used.
    Slot(u32),
}

impl<'a, T: Select> Selector<'a, T> {
    /// Counts uses, and makes a slot for each `alloca` of fixed size in the entry block.
    pub(super) fn prepare_values(&mut self) -> Result<()> {
        let function = self.view.function;
        self.scratch.use_counts.clear();
        self.scratch.use_counts.resize(function.instructions.len(), 0);
        let counts = &mut self.scratch.use_counts[..];
        function.uses().for_each(|(id, count)| counts[id.index()] += count);
        self.count_declarations();
        self.scratch.extensions.clear();
        self.scratch.extensions.resize(function.instructions.len(), None);
        self.scratch.homes.clear();
        self.scratch.homes.resize(function.instructions.len(), Home::None);
        for id in function.ids(Block(0)).filter(|&id| function[id].opcode == Opcode::Alloca) {
            let alloca = &function[id];
            if let (Some(count), true) = (self.view.unsigned(function.operands_of(alloca)[0]), self.use_count(id) > 0) {
                let size = self.view.module.sized(alloca.element()).map(|each| each.size.saturating_mul(count).max(1));
                let size = size.and_then(frame::check_size).map_err(|error| error.in_instruction(alloca.origin))?;
                let slot = self.machine.new_slot(Layout { size, align: alloca.alloca_align() });
                self.machine.slots[slot as usize].origin = Some(alloca.origin);
                self.scratch.homes[id.index()] = Home::Slot(slot);
            }
        }
        Ok(())
    }

    #[inline]
    pub fn use_count(&self, id: InstructionId) -> u32 {
        self.scratch.use_counts[id.index()]
    }

    /// Whether some instruction that was selected reads the registers of `id`.
    #[inline]
    pub fn is_wanted(&self, id: InstructionId) -> bool {
        matches!(self.scratch.homes[id.index()], Home::Registers(_))
    }

    /// Asks a load to extend its result to a whole register. The first to ask decides how: returns whether it is so.
    pub fn ask_for_extension(&mut self, load: InstructionId, signed: bool) -> bool {
        *self.scratch.extensions[load.index()].get_or_insert(signed) == signed
    }

    #[inline]
    pub fn must_sign_extend(&self, load: InstructionId) -> bool {
        self.scratch.extensions[load.index()] == Some(true)
    }

    #[inline]
    pub fn slot_of(&self, value: Value) -> Option<u32> {
        if let Home::Slot(slot) = self.scratch.homes[value.as_local()?.index()] { Some(slot) } else { None }
    }

    #[inline]
    pub fn temporary(&mut self, class: Class) -> Virtual {
        self.machine.new_register(class)
    }

    /// The first register of an instruction's result.
    #[inline]
    pub fn result(&mut self, id: InstructionId) -> Virtual {
        if let Home::Registers(first) = self.scratch.homes[id.index()] {
            return first;
        }
        let first = self.registers_for(self.view.function[id].ty);
        self.scratch.homes[id.index()] = Home::Registers(first);
        first
    }

    /// The first register that holds `value`. A constant is made afresh, with code that may change the flags.
    #[inline]
    pub fn register(&mut self, mut value: Value) -> Virtual {
        for _ in 0..MAX_CASTS {
            let Some(id) = value.as_local() else { break };
            let instruction = &self.view.function[id];
            match self.scratch.homes[id.index()] {
                Home::Registers(first) => return first,
                Home::Slot(_) => break,
                Home::None if self.changes_no_bits(instruction) => value = self.view.operands(instruction)[0],
                Home::None => return self.result(id),
            }
        }
        self.materialise(value)
    }

    #[inline(never)]
    fn materialise(&mut self, value: Value) -> Virtual {
        let slot = self.slot_of(value);
        if let (Some(id), None) = (value.as_local(), slot) {
            return self.result(id);
        }
        let ty = self.view.type_of(value);
        let first = self.registers_for(ty);
        match slot {
            Some(slot) => T::address_of(self, first, Anchor::Slot(slot), 0),
            None if self.failure.is_some() => {}
            None => self.constant(first, ty, value, 0).map_or_else(|error| self.fail(error), drop),
        }
        first
    }

    /// Puts a constant in the registers from `to` on, and returns the register after them.
    fn constant(&mut self, to: Virtual, ty: Type, value: Value, depth: u32) -> Result<Virtual> {
        let view = self.view;
        let pooled = view.constant(value);
        match pooled.map(|(constant, pool)| (constant.kind, pool)) {
            Some((ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison, _)) => return self.zero(to, ty),
            Some((ConstantKind::Aggregate(members), pool)) if ty.is_aggregate() => {
                ensure!(depth < MAX_NESTING, "a constant nests deeper than the limit of {MAX_NESTING}");
                let mut members = members.of(&pool.operands).iter();
                return members.try_fold(to, |to, &member| self.constant(to, view.type_of(member), member, depth + 1));
            }
            Some((ConstantKind::Data(bytes), pool)) if ty.is_aggregate() => {
                let element = view.module.types.member(ty, 0).unwrap_or(Type::I8);
                let elements = bytes.of(&pool.bytes).chunks(element.bits() as usize / 8);
                return Ok(elements.fold(to, |to, bytes| {
                    T::number(self, to, element, bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)));
                    to.nth(1)
                }));
            }
            Some((ConstantKind::Runtime(name), _)) => {
                let anchor = self.machine.runtime(name);
                T::address_of(self, to, anchor, 0);
            }
            _ if ty.is_vector() && T::vector(self, to, value) => {}
            _ if ty.is_vector() || (ty.is_float() && ty.bits() > 64) => {
                let entry = self.pooled(PoolEntry::Value(value));
                T::load_from_pool(self, to, ty, entry);
            }
            _ => match view.word(value, 0) {
                Some(low) if self.target.class(ty).is_none() => {
                    T::number(self, to, Type::I64, low);
                    T::number(self, to.nth(1), Type::I64, view.word(value, 1).unwrap_or(0));
                    return Ok(to.nth(2));
                }
                Some(bits) => T::number(self, to, ty, bits & u64::MAX >> (64 - ty.bits())),
                None => self.relocatable(to, ty, value)?,
            },
        }
        Ok(to.nth(1))
    }

    fn relocatable(&mut self, to: Virtual, ty: Type, value: Value) -> Result<()> {
        match Relocatable::of(self.view, value).filter(|_| ty != Type::I1) {
            Some(Relocatable { plus: None, minus: None, offset }) => T::number(self, to, ty, offset as u64),
            Some(Relocatable { plus: Some(Referent::Global(id)), minus: None, offset }) => {
                T::address_of(self, to, Anchor::Global(id), offset);
            }
            Some(Relocatable { plus: Some(Referent::Block(function, block)), minus: None, offset })
                if function == self.view.function.global =>
            {
                T::address_of(self, to, Anchor::Block(block), offset);
            }
            Some(_) => {
                let entry = self.pooled(PoolEntry::Value(value));
                T::load_from_pool(self, to, ty, entry);
            }
            None => bail!("this constant expression is not supported"),
        }
        Ok(())
    }

    /// `undef` and `poison` become zero too, which makes `freeze` a copy.
    fn zero(&mut self, to: Virtual, ty: Type) -> Result<Virtual> {
        Ok(self.parts(ty)?.iter().fold(to, |to, part| {
            T::number(self, to, part.ty, 0);
            to.nth(1)
        }))
    }

    pub(super) fn zero_value(&mut self, id: InstructionId) -> Result<()> {
        let to = self.result(id);
        self.zero(to, self.view.function[id].ty).map(drop)
    }

    #[inline]
    pub(super) fn registers_for(&mut self, ty: Type) -> Virtual {
        match self.target.class(ty) {
            Some(class) => self.temporary(class),
            None => self.several_registers_for(ty),
        }
    }

    fn several_registers_for(&mut self, ty: Type) -> Virtual {
        let first = Virtual(self.machine.classes.len() as u32);
        match self.parts(ty) {
            Ok(parts) => self.machine.classes.extend(parts.iter().map(|part| part.class)),
            Err(error) => {
                self.fail(error);
                self.machine.classes.extend([Class(0); 2]);
            }
        }
        first
    }

    /// Whether a cast's result is all or the low part of its operand's first register.
    #[inline]
    pub(super) fn changes_no_bits(&self, cast: &Instruction) -> bool {
        if !cast.opcode.is_cast() {
            return false;
        }
        let (from, to) = (self.view.type_of(self.view.operands(cast)[0]), cast.ty);
        let bits = |ty| self.view.module.data_layout.bits(ty);
        match cast.opcode {
            Opcode::AddrSpaceCast if T::CASTS_ADDRESS_SPACES => false,
            Opcode::Trunc | Opcode::PtrToInt | Opcode::PtrToAddr | Opcode::IntToPtr | Opcode::AddrSpaceCast => {
                match to.is_vector() {
                    true => to.lanes() == from.lanes() && bits(to) == bits(from),
                    false => to != Type::I1 && bits(to) <= bits(from) || bits(to) == bits(from),
                }
            }
            Opcode::BitCast => {
                from == to || self.target.class(from).is_some_and(|it| Some(it) == self.target.class(to))
            }
            _ => false,
        }
    }

    #[inline]
    pub fn is_in_this_block(&self, id: InstructionId) -> bool {
        self.view.function.range(self.block).contains(&id.0)
    }

    /// The instruction that computes `value`, if doing that again here is better than keeping its result: wherever it
    /// is when optimising, and otherwise if it is in this block.
    #[inline]
    pub fn repeatable(&self, value: Value) -> Option<&'a Instruction> {
        value
            .as_local()
            .filter(|&id| self.goal != Goal::Quick || self.is_in_this_block(id))
            .map(|id| &self.view.function[id])
    }

    /// The instruction that computes `value`, if it is in this block and has no other user.
    #[inline]
    pub fn foldable(&self, value: Value) -> Option<&'a Instruction> {
        let id = value.as_local().filter(|&id| self.use_count(id) == 1 && self.is_in_this_block(id))?;
        Some(&self.view.function[id])
    }

    /// The pointer that `value` is loaded through, if the load can be done by the instruction being selected.
    #[inline]
    pub fn foldable_load(&self, value: Value) -> Option<Value> {
        let load = self.foldable(value).filter(|it| it.opcode == Opcode::Load && it.is_plain_access())?;
        let id = value.as_local()?;
        let between = self.view.function.instructions.get(id.index() + 1..self.root.index())?;
        let is_clear = between.len() <= MAX_LOAD_DISTANCE as usize && !between.iter().any(|it| self.has_effects(it));
        is_clear.then(|| self.view.operands(load)[0])
    }

    #[cold]
    pub fn unsupported_instruction(&self, instruction: &Instruction) -> Error {
        self.unsupported(&format!("this '{}' instruction", instruction.opcode.name()))
    }

    #[cold]
    pub fn unsupported(&self, what: &str) -> Error {
        Error::new(format!("{what} is not supported"))
    }
}
