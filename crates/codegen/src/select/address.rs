//! Takes a pointer apart into what an addressing mode can hold.

use lowr_ir::{Flags, GlobalId, Instruction, Opcode, Type, Value};

use super::{Select, Selector};
use crate::{Goal, Referent, Relocatable};

/// How many instructions are looked through for one address.
const MAX_STEPS: usize = 6;
/// How many of a phi's operands are searched.
const MAX_PHI_OPERANDS: usize = 16;

/// `base + index * scale + offset`. The index is signed, and may be narrower than a pointer.
#[derive(Clone, Copy)]
pub struct AddressParts {
    pub base: Base,
    pub index: Option<(Value, u64)>,
    pub offset: i64,
}

#[derive(Clone, Copy)]
pub enum Base {
    Value(Value),
    Slot(u32),
    Global(GlobalId),
}

impl<T: Select> Selector<'_, T> {
    /// See [`View::element_steps`].
    pub fn steps(&self, gep: &Instruction, mut variable: impl FnMut(Value, u64)) -> Option<i64> {
        self.view.element_steps(gep.element(), &self.view.operands(gep)[1..], |index, size| {
            variable(index, size);
            Some(())
        })
    }

    /// Whether `gep`, which computes `pointer`, may lend its index to an address. That keeps two registers live for
    /// one, so it must be close by, or have a base that needs none.
    fn may_fold_index(&self, pointer: Value, gep: &Instruction, index: Value) -> bool {
        let is_near = pointer.as_local().is_some_and(|id| self.is_in_this_block(id));
        let is_cheap =
            self.view.type_of(index) == Type::I64 && (is_near || self.slot_of(self.view.operands(gep)[0]).is_some());
        self.foldable(pointer).is_some() || (self.goal != Goal::Quick && is_cheap)
    }

    /// Whether `pointer` is the next value of the phi that `gep` steps from. Using the old one would keep both live.
    fn steps_a_phi(&self, pointer: Value, gep: &Instruction) -> bool {
        let phi = self.view.defined_by(self.view.operands(gep)[0], Opcode::Phi);
        phi.is_some_and(|phi| self.view.operands(phi).iter().take(MAX_PHI_OPERANDS).any(|&operand| operand == pointer))
    }

    /// Takes constant shifts and sums off a pointer-sized index. Returns the rest, its scale and an offset.
    pub fn index_parts(
        &self,
        mut index: Value,
        mut scale: u64,
        takes_scale: impl Fn(u64) -> bool,
    ) -> (Value, u64, i64) {
        let mut offset = 0i64;
        for _ in 0..MAX_STEPS {
            let Some(step) = self.foldable(index).filter(|it| it.ty == Type::I64 && it.opcode.is_binary()) else {
                break;
            };
            let operands = self.view.operands(step);
            match (step.opcode, self.view.int(operands[1])) {
                (Opcode::Shl, Some(count @ 0..=3)) if scale < 8 && takes_scale(scale << count) => scale <<= count,
                (Opcode::Add, Some(term)) => offset = offset.wrapping_add(term.wrapping_mul(scale as i64)),
                (Opcode::Or, Some(term)) if step.flags.contains(Flags::DISJOINT) => {
                    offset = offset.wrapping_add(term.wrapping_mul(scale as i64))
                }
                _ => break,
            }
            index = operands[0];
        }
        (index, scale, offset)
    }

    /// Folds the instructions that compute `pointer`, with an index only if `takes_scale` allows it.
    #[inline]
    pub fn address_parts(&self, mut pointer: Value, takes_scale: impl Fn(u64) -> bool) -> AddressParts {
        let (mut index, mut offset) = (None, 0i64);
        for _ in 0..MAX_STEPS {
            let Some(gep) =
                self.view.defined_by(pointer, Opcode::GetElementPtr).filter(|gep| !self.steps_a_phi(pointer, gep))
            else {
                break;
            };
            let (operands, mut found) = (self.view.operands(gep), index);
            let step = self.view.element_steps(gep.element(), &operands[1..], |value, size| {
                let fits = found.is_none() && takes_scale(size) && self.may_fold_index(pointer, gep, value);
                fits.then(|| found = Some((value, size)))
            });
            let Some(step) = step else { break };
            (pointer, index, offset) = (operands[0], found, offset.wrapping_add(step));
        }
        if let Some((value, scale)) = index {
            let (value, scale, more) = self.index_parts(value, scale, takes_scale);
            (index, offset) = (Some((value, scale)), offset.wrapping_add(more));
        }
        let base = match self.slot_of(pointer) {
            Some(slot) => Base::Slot(slot),
            None if !pointer.is_constant() => Base::Value(pointer),
            None => match Relocatable::of(self.view, pointer) {
                Some(Relocatable { plus: Some(Referent::Global(id)), minus: None, offset: more }) => {
                    offset = offset.wrapping_add(more);
                    Base::Global(id)
                }
                _ => Base::Value(pointer),
            },
        };
        AddressParts { base, index, offset }
    }
}
