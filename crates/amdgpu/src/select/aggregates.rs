//! Structures and arrays as values: the dwords of their members, one after another.

use std::ops::Range;

use lowr_ir::{InstructionId, Result, Type, Value, ensure};
use smallvec::{SmallVec, smallvec};

use super::values::size_of;
use super::{Dword, Dwords, Selector};

/// Most operations on an aggregate go through all of it.
const MAX_DWORDS: usize = 4096;

impl Selector<'_> {
    /// Goes before all else that looks into an aggregate.
    pub(super) fn check_aggregates(&self) -> Result<()> {
        let check = |ty: Type| {
            let fits = !ty.is_aggregate()
                || self.view.module.sized(ty)?.size <= 4 * MAX_DWORDS as u64 && self.size(ty) <= MAX_DWORDS;
            ensure!(fits, "on a GPU, an aggregate value may take at most {MAX_DWORDS} registers");
            Ok(())
        };
        check(self.view.signature().result)?;
        self.view.function.instructions.iter().try_for_each(|instruction| {
            let constants = self.view.operands(instruction).iter().filter(|it| it.is_constant());
            let mut types = constants.map(|&it| self.view.type_of(it)).chain([instruction.ty]);
            types.try_for_each(check).map_err(|error| error.in_instruction(instruction.origin))
        })
    }

    /// It may have any number of members that are as empty.
    pub(super) fn is_empty(&self, ty: Type) -> bool {
        ty == Type::VOID || ty.is_aggregate() && self.view.module.layout(ty).is_none_or(|layout| layout.size == 0)
    }

    /// The members that are no aggregates, in order.
    pub(super) fn leaves(&self, ty: Type) -> SmallVec<[Type; 2]> {
        let types = &self.view.module.types;
        match ty {
            _ if self.is_empty(ty) => SmallVec::new(),
            _ if !ty.is_aggregate() => smallvec![ty],
            _ => (0..types.member_count(ty))
                .filter_map(|it| types.member(ty, it))
                .flat_map(|it| self.leaves(it))
                .collect(),
        }
    }

    pub(super) fn size(&self, ty: Type) -> usize {
        let types = &self.view.module.types;
        match types.array_parts(ty) {
            _ if self.is_empty(ty) => 0,
            Some((element, count)) => count as usize * self.size(element),
            None if ty.is_struct() => types.fields(ty).iter().map(|&field| self.size(field)).sum(),
            None => size_of(ty),
        }
    }

    fn member_range(&self, mut ty: Type, indices: &[Value]) -> Range<usize> {
        let (types, mut start) = (&self.view.module.types, 0);
        for index in indices.iter().filter_map(|&index| self.view.unsigned(index)) {
            start += match types.array_parts(ty) {
                Some((element, _)) => index as usize * self.size(element),
                None => types.fields(ty)[..index as usize].iter().map(|&field| self.size(field)).sum(),
            };
            ty = types.member(ty, index).unwrap_or(Type::VOID);
        }
        start..start + self.size(ty)
    }

    /// Joins what `change` makes of each leaf. It takes the leaf's own dwords from the front of those that are left.
    pub(super) fn map_leaves(
        &mut self,
        ty: Type,
        mut rest: &[Dword],
        mut change: impl FnMut(&mut Self, Type, &mut &[Dword]) -> Dwords,
    ) -> Dwords {
        self.leaves(ty).into_iter().flat_map(|leaf| change(self, leaf, &mut rest)).collect()
    }

    pub(super) fn extract_member(&mut self, operands: &[Value]) -> Dwords {
        let range = self.member_range(self.view.type_of(operands[0]), &operands[1..]);
        match self.pooled(operands[0]) {
            Some(whole) => whole.of(&self.buffers.pool)[range].into(),
            None => self.value(operands[0])[range].into(),
        }
    }

    pub(super) fn insert_member(&mut self, operands: &[Value]) -> Dwords {
        let (mut whole, member) = (self.value(operands[0]), self.value(operands[1]));
        whole[self.member_range(self.view.type_of(operands[0]), &operands[2..])].copy_from_slice(&member);
        whole
    }

    /// Spares a chain of insertions a copy of the whole at each step. Returns whether it could.
    pub(super) fn insert_in_place(&mut self, id: InstructionId, operands: &[Value]) -> bool {
        let Some(whole) = self.take_over(id, operands[0]) else { return false };
        let (member, range) = (self.value(operands[1]), self.member_range(self.view.function[id].ty, &operands[2..]));
        self.buffers.pool[whole.range()][range].copy_from_slice(&member);
        true
    }
}
