//! How arguments and results arrive, and what a tail call has to save of the arguments that it overwrites.

use lowr_ir::{Call, InstructionId, Type, Value};
use smallvec::SmallVec;

use super::{AbiPart, Location, Memory, Passing, Select, Selector};
use crate::machine::{self, Anchor, Effects, Opcode, Operand, Virtual, defines};

/// What the body turns out to need of the function's entry.
#[derive(Default)]
pub struct Entry {
    /// The address that the result goes to, if it is a hidden argument.
    pub result_pointer: Option<Virtual>,
    /// Where the registers of variadic arguments are saved.
    pub save_area: Option<Anchor>,
    /// What arrives in the registers that no named argument takes, once something has asked for that.
    pub variadic: Option<Vec<Operand>>,
    /// Whether a tail call writes over the function's own stack arguments.
    pub overwrites_arguments: bool,
    /// Whether something overwrites the register that a frame takes if it is both over-aligned and dynamic.
    pub overwrites_base: bool,
}

/// A part of an argument that the body uses.
pub struct Incoming<'p> {
    pub part: &'p AbiPart,
    pub location: Location,
    pub to: Virtual,
    /// Where it is first, which may be `to`.
    pub arrival: Virtual,
}

/// Where an outgoing argument comes from.
#[derive(Clone, Copy)]
pub enum Source<Place> {
    Value(Value),
    /// For one that is copied: its bytes are here.
    Bytes(Place),
    /// Likewise, and they are where they belong.
    InPlace,
}

/// The arguments of a call that do not come from their values, in order.
pub struct Sources<Place>(Vec<(u32, Source<Place>)>);

impl<Place: Copy> Sources<Place> {
    pub const VALUES: Self = Sources(Vec::new());

    #[inline]
    pub fn of(&self, call: Call, part: &AbiPart) -> Source<Place> {
        match self.0.binary_search_by_key(&part.argument, |source| source.0) {
            Ok(index) => self.0[index].1,
            Err(_) => Source::Value(call.arguments[part.argument as usize]),
        }
    }
}

impl<T: Select> Selector<'_, T> {
    pub fn result_pointer(&mut self) -> Virtual {
        let pointer = self.entry.result_pointer.unwrap_or_else(|| self.registers_for(Type::PTR));
        *self.entry.result_pointer.insert(pointer)
    }

    /// The register that a value for `to` arrives in: another one for an `i1` whose upper bits may be anything.
    #[inline]
    pub fn arrival(&mut self, to: Virtual, ty: Type, is_clean: bool) -> Virtual {
        if ty == Type::I1 && !is_clean { self.registers_for(ty) } else { to }
    }

    #[inline]
    pub fn settle(&mut self, to: Virtual, arrival: Virtual) {
        if to != arrival {
            T::keep_low_bit(self, to, arrival);
        }
    }

    /// Defines all that arrives in registers and is wanted. The hidden address of the result would be in `hidden`.
    pub fn enter<'p>(
        &mut self,
        (parts, locations): (&'p [AbiPart], &[Location]),
        hidden: machine::Register,
        arrival: impl Fn(&mut Self, &AbiPart, Virtual) -> Virtual,
    ) -> SmallVec<[Incoming<'p>; 8]> {
        let (start, mut wanted) = (self.machine.operands.len(), SmallVec::new());
        self.machine.operands.extend(self.entry.result_pointer.map(|pointer| defines(pointer, hidden)));
        for (part, &location) in parts.iter().zip(locations) {
            let id = InstructionId(part.argument);
            if self.is_wanted(id) {
                let to = self.result(id).nth(part.index as usize);
                let arrival = arrival(self, part, to);
                if let Location::Register(register) = location {
                    self.machine.operands.push(defines(arrival, register));
                }
                wanted.push(Incoming { part, location, to, arrival });
            }
        }
        self.machine.operands.extend(self.entry.variadic.iter().flatten());
        self.finish(machine::Instruction::new(Opcode::ENTER), start);
        wanted
    }
}

impl<T: Memory> Selector<'_, T> {
    /// What never changes can be loaded again wherever it is wanted, and needs no slot of its own.
    pub fn load_argument(&mut self, to: Virtual, ty: Type, offset: u64) {
        T::load_part(self, to, ty, T::in_frame(Anchor::Incoming, offset));
        let load = self.machine.instructions.last_mut().filter(|load| load.operand_range().len() == 1);
        if let Some(load) = load.filter(|_| !self.entry.overwrites_arguments) {
            load.effects = Effects::None;
        }
    }

    /// What a tail call copies may lie among the arguments that it overwrites, so it goes by way of a slot, unless it
    /// stays where it is. `rise` is how far above the function's own arguments the callee's start.
    pub fn set_copies_aside(
        &mut self,
        call: Call,
        [passed, own]: [(&[AbiPart], &[Location]); 2],
        rise: i64,
    ) -> Sources<T::Place> {
        let mut sources = Vec::new();
        for (part, &location) in passed.0.iter().zip(passed.1) {
            let (Passing::Copied(layout), Location::Stack(offset)) = (part.passing, location) else { continue };
            let value = call.arguments[part.argument as usize];
            let stays = own.0.iter().zip(own.1).any(|(own, &at)| {
                value == InstructionId(own.argument).into()
                    && own.passing == part.passing
                    && at == Location::Stack(offset.wrapping_add_signed(rise))
            });
            let mut set_aside = || {
                let (slot, from) = (self.new_slot(layout), T::pointee(self, value));
                self.copy_without_calls(slot, from, layout.size);
                Source::Bytes(slot)
            };
            sources.push((part.argument, if stays { Source::InPlace } else { set_aside() }));
        }
        Sources(sources)
    }
}
