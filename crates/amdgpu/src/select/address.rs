//! Addresses: their sums, and the parts of them that an access can take for itself.

use lowr_ir::{Align, Flags, InstructionId, Intrinsic, Opcode, Type, Value};
use smallvec::{SmallVec, smallvec};

use super::build::{Made, number};
use super::values::{pair, size_of};
use super::{Dword, Dwords, Selector, ZERO};
use crate::attributes::Convention;
use crate::attributes::address_space::{BUFFER, FLAT, PRIVATE, SHARED};
use crate::instructions::{Format, Space};
use crate::intrinsics::{self, Action};
use crate::machine::Instruction;
use crate::registers::{FRAME, STACK};

/// How many instructions are looked through, for the base and for each index.
const MAX_STEPS: usize = 6;

#[derive(Clone)]
pub struct Place {
    pub space: u32,
    pub base: Dwords,
    /// Each lane's own distance from a scalar base.
    pub index: Option<Dword>,
    pub offset: i64,
    /// Whether the base is sure to be a multiple of four.
    pub is_aligned: bool,
}

impl Place {
    pub fn private(address: Dword) -> Place {
        Place { space: PRIVATE, base: smallvec![address], index: None, offset: 0, is_aligned: true }
    }

    pub fn further(&self, bytes: u64) -> Place {
        Place { offset: self.offset.wrapping_add_unsigned(bytes), ..self.clone() }
    }
}

type Terms = SmallVec<[(Value, u64); 4]>;

impl Selector<'_> {
    pub(super) fn frame_address(&mut self, offset: u32, align: Align) -> Dword {
        let base = match self.profile.convention {
            Convention::Function => Dword::Fixed(if self.profile.moves_stack { FRAME } else { STACK }.first as u8),
            _ => ZERO,
        };
        let address = self.add(base, Dword::Number(offset));
        if align <= crate::frame::ALIGN { address } else { self.aligned(address, align) }
    }

    pub(super) fn aligned(&mut self, address: Dword, align: Align) -> Dword {
        let beyond = self.add(address, Dword::Number(align.bytes() as u32 - 1));
        self.bitwise(Opcode::And, beyond, Dword::Number((align.bytes() as u32).wrapping_neg()))
    }

    pub(super) fn element_address(&mut self, id: InstructionId) -> Dwords {
        let (instruction, mut terms) = (&self.view.function[id], Terms::new());
        let (mut offset, base) = (self.steps(instruction, &mut terms), self.value(self.view.operands(instruction)[0]));
        if instruction.ty.address_space() == BUFFER {
            self.fail(super::unsupported("arithmetic on a buffer's descriptor"));
            return base;
        }
        let terms = self.evaluate(&terms, base.len(), false, &mut offset);
        let sum = terms.iter().fold(base, |sum, (index, scale)| self.scaled_sum(&sum, index, *scale));
        self.sum(&sum, &pair(offset as u64)[..sum.len()])
    }

    /// Adds the variable ones to `terms`, and returns the sum of the others.
    fn steps(&self, instruction: &lowr_ir::Instruction, terms: &mut Terms) -> i64 {
        let term = |index, scale| {
            terms.push((index, scale));
            Some(())
        };
        self.view.element_steps(instruction.element(), &self.view.operands(instruction)[1..], term).unwrap_or(0)
    }

    /// Each index in `size` dwords, the uniform ones first. With `peels`, the constants added to them go to `offset`.
    fn evaluate(
        &mut self,
        terms: &[(Value, u64)],
        size: usize,
        peels: bool,
        offset: &mut i64,
    ) -> SmallVec<[(Dwords, u64); 4]> {
        let each = |&(mut index, scale): &(Value, u64)| {
            // The flags under which a narrow sum may be taken apart: they say how it is extended.
            let mut exact = Flags::NSW;
            for _ in 0..MAX_STEPS * usize::from(peels) {
                let Some(step) = self.definition(index) else { break };
                let (operands, is_whole) = (self.view.operands(step), step.ty.bits() >= 32 * size as u32);
                let constant = operands
                    .get(1)
                    .and_then(|&it| self.view.int(it))
                    .filter(|&it| it >= 0 || is_whole || exact == Flags::NSW);
                exact = match (step.opcode, constant) {
                    (Opcode::SExt, _) if is_whole || exact == Flags::NSW => Flags::NSW,
                    (Opcode::ZExt, _) if step.flags.contains(Flags::NNEG) => Flags::NSW | Flags::NUW,
                    (Opcode::ZExt, _) => Flags::NUW,
                    (Opcode::Or, Some(0..)) if step.flags.contains(Flags::DISJOINT) => exact,
                    (Opcode::Add, Some(_)) if is_whole => exact,
                    (Opcode::Add, Some(_)) if step.flags.intersects(exact) => step.flags & exact,
                    _ => break,
                };
                (index, *offset) = (operands[0], offset.wrapping_add(constant.unwrap_or(0).wrapping_mul(scale as i64)));
            }
            let (from, value) = (self.view.type_of(index), self.value(index));
            (self.resized(&value, from, Type::int(32 * size as u32), !exact.contains(Flags::NUW)), scale)
        };
        let mut all = SmallVec::<[_; 4]>::from_iter(terms.iter().map(each));
        all.sort_by_key(|term| !self.is_scalar(&term.0));
        all
    }

    pub(super) fn place_of(&mut self, pointer: Value) -> Place {
        let (mut base, mut terms, mut offset, mut stays_inside) = (pointer, Terms::new(), 0i64, true);
        for _ in 0..MAX_STEPS {
            let (Some(step), mut own) = (self.definition(base), Terms::new()) else { break };
            match step.opcode {
                Opcode::GetElementPtr => {
                    let fixed = self.steps(step, &mut own);
                    if !own.is_empty()
                        && base.as_local().is_some_and(|id| self.flow.facts[id.index()].node != self.node)
                    {
                        break;
                    }
                    terms.insert_from_slice(0, &own);
                    (offset, stays_inside) =
                        (offset.wrapping_add(fixed), stays_inside && step.flags.contains(Flags::IN_BOUNDS));
                }
                Opcode::AddrSpaceCast if step.ty.address_space() == FLAT => {}
                _ => break,
            }
            base = self.view.operands(step)[0];
        }
        let (ty, is_aligned) = (self.view.type_of(base), terms.is_empty() && self.is_given_by_runtime(base));
        let mut place = Place { space: ty.address_space(), base: self.value(base), index: None, offset, is_aligned };
        // The address before its offset decides which memory a flat access goes to, and is checked on the stack.
        let is_checked = place.space == PRIVATE && !terms.is_empty() || place.space == FLAT && !stays_inside;
        let terms = self.evaluate(&terms, size_of(ty), place.space != FLAT, &mut place.offset);
        if is_checked {
            place.base = self.sum(&place.base, &pair(std::mem::take(&mut place.offset) as u64)[..size_of(ty)]);
        }
        for (count, (index, scale)) in terms.iter().enumerate() {
            let takes_index =
                place.space != FLAT && place.base.len() == 2 && self.is_scalar(&place.base) && !self.is_scalar(index);
            let bits = |(index, scale): &(Dwords, u64)| self.wide_bits(index) + scale.next_power_of_two().ilog2();
            if takes_index && terms[count..].iter().all(|term| bits(term) + (terms.len() - count) as u32 <= 33) {
                place.index = Some(
                    terms[count..]
                        .iter()
                        .fold(ZERO, |sum, (index, scale)| self.scaled_sum(&[sum], &index[..1], *scale)[0]),
                );
                break;
            }
            place.base = self.scaled_sum(&place.base, index, *scale);
        }
        place
    }

    fn is_given_by_runtime(&self, pointer: Value) -> bool {
        let callee = self
            .view
            .defined_by(pointer, Opcode::Call)
            .and_then(|call| self.view.intrinsic(self.view.operands(call)[0]));
        matches!(callee, Some(Intrinsic::Target(own)) if matches!(intrinsics::action(own), Action::Input(_) | Action::HiddenArguments))
    }

    /// Gives an access its space and its offset, and returns the sources that make up the rest of its address.
    pub(super) fn reach(&mut self, instruction: &mut Instruction, place: &Place) -> SmallVec<[Dwords; 4]> {
        let (mut base, mut offset) = (place.base.clone(), place.offset);
        instruction.space = match place.space {
            FLAT => Space::Flat,
            PRIVATE => Space::Scratch,
            _ => Space::Global,
        };
        match (&base[..], self.made(base[0])) {
            (&[Dword::Number(fixed)], _) => (base, offset) = (smallvec![ZERO], offset.wrapping_add(fixed.into())),
            ([_], Made::By(Opcode::Add, inner, Dword::Number(more)))
                if place.space == SHARED || matches!(inner, Dword::Fixed(_)) =>
            {
                (base, offset) = (smallvec![inner], offset.wrapping_add((more as i32).into()))
            }
            _ => {}
        }
        let (field, format) = (instruction.offset_field(), instruction.op.format());
        let is_usable = match format {
            Format::Smem => offset >= 0 && offset % 4 == 0,
            _ => offset >= 0 || instruction.space == Space::Global,
        };
        if !is_usable || !field.holds(offset) {
            // Rounding lets neighbouring accesses share the sum.
            let kept = if is_usable && offset > 0 && place.space != PRIVATE {
                offset & ((1 << (field.width - 1)) - 1)
            } else {
                0
            };
            (base, offset) = (self.sum(&base, &pair(offset.wrapping_sub(kept) as u64)[..base.len()]), kept);
        }
        instruction.set(field, offset);
        let off = Dwords::new;
        match (format, instruction.space, self.is_scalar(&base)) {
            (Format::Ds, ..) => smallvec![base],
            (Format::Smem, ..) => smallvec![base, off()],
            (_, Space::Scratch, _) if number(base[0]) == Some(0) => smallvec![off(), off(), off()],
            (_, Space::Scratch, true) => smallvec![off(), base, off()],
            (_, Space::Global, true) => smallvec![smallvec![place.index.unwrap_or(ZERO)], base, off()],
            _ => smallvec![base, off(), off()],
        }
    }
}
