//! Values that take several registers: `i128`, structs and arrays.

use lowr_ir::{Error, InstructionId, Opcode, Result, Type, Value, bail, ensure, print};
use smallvec::SmallVec;

use super::{Select, Selector};
use crate::machine::{Class, Effects};

/// The most scalars in one value.
const MAX_PARTS: usize = 1 << 20;

/// What one of a value's registers holds.
#[derive(Clone, Copy)]
pub struct Part {
    pub ty: Type,
    pub class: Class,
    /// Where it lies when the value is in memory.
    pub offset: u64,
    /// Whether it is the first half of an `i128`.
    pub starts_wide: bool,
}

impl Part {
    /// Of a value that has no other.
    #[inline]
    pub fn only(ty: Type, class: Class) -> Part {
        Part { ty, class, offset: 0, starts_wide: false }
    }
}

pub type Parts = SmallVec<[Part; 4]>;

impl<T: Select> Selector<'_, T> {
    #[inline]
    pub fn parts(&self, ty: Type) -> Result<Parts> {
        let mut parts = Parts::new();
        self.collect_parts(ty, 0, &mut parts)?;
        Ok(parts)
    }

    fn collect_parts(&self, ty: Type, offset: u64, parts: &mut Parts) -> Result<()> {
        let module = self.view.module;
        ensure!(parts.len() < MAX_PARTS, "a value has more than the limit of {MAX_PARTS} members");
        if let Some(class) = self.target.class(ty) {
            parts.push(Part { offset, ..Part::only(ty, class) });
        } else if ty == Type::I128 {
            let low = if module.data_layout.big_endian { 8 } else { 0 };
            self.collect_parts(Type::I64, offset + low, parts)?;
            parts.last_mut().into_iter().for_each(|first| first.starts_wide = true);
            self.collect_parts(Type::I64, offset + 8 - low, parts)?;
        } else if ty == Type::VOID || (ty.is_aggregate() && module.sized(ty)?.size == 0) {
            // Nothing to hold. Having a size also proves that the recursion ends.
        } else if let Some((element, count)) = module.types.array_parts(ty) {
            let stride = module.sized(element)?.size;
            (0..count).try_for_each(|index| self.collect_parts(element, offset + index * stride, parts))?;
        } else if ty.is_struct() {
            let mut fields = module.types.fields(ty).iter().zip(module.field_offsets(ty));
            fields.try_for_each(|(&field, start)| self.collect_parts(field, offset + start, parts))?;
        } else {
            bail!("a value of type {} is not supported", print::ty(module, ty));
        }
        Ok(())
    }

    /// How many parts come before the member that `indices` lead to.
    fn parts_before(&mut self, mut ty: Type, indices: &[Value]) -> Result<usize> {
        let (types, mut count) = (&self.view.module.types, 0);
        for &index in indices {
            let index = self.view.unsigned(index).unwrap_or(u64::MAX);
            let member = types.member(ty, index).ok_or_else(|| Error::new("invalid index into an aggregate"))?;
            count += match index as usize {
                0 => 0,
                index if ty.is_array() => index * self.parts(member)?.len(),
                index => self.parts_before_field(ty, index)?,
            };
            ty = member;
        }
        Ok(count)
    }

    fn parts_before_field(&mut self, ty: Type, index: usize) -> Result<usize> {
        if let Some(starts) = self.scratch.field_starts.get(&ty) {
            return Ok(starts[index] as usize);
        }
        let mut starts = SmallVec::from_slice(&[0]);
        for &field in self.view.module.types.fields(ty) {
            starts.push(starts[starts.len() - 1] + self.parts(field)?.len() as u32);
        }
        Ok(self.scratch.field_starts.entry(ty).or_insert(starts)[index] as usize)
    }

    fn copy_parts(&mut self, id: InstructionId, from: Value, skipped: usize) -> Result<()> {
        let (from, to) = (self.register(from), self.result(id));
        for part in 0..self.parts(self.view.function[id].ty)?.len() {
            self.copy(to.nth(part), from.nth(skipped + part));
        }
        Ok(())
    }

    pub(super) fn copy_value(&mut self, id: InstructionId, from: Value) -> Result<()> {
        self.copy_parts(id, from, 0)
    }

    /// Copies that stay, and with them what they copy.
    pub(super) fn pin(&mut self, id: InstructionId, value: Value) -> Result<()> {
        self.copy_value(id, value)?;
        let count = self.parts(self.view.function[id].ty)?.len();
        self.machine.instructions.iter_mut().rev().take(count).for_each(|copy| copy.effects = Effects::Unknown);
        Ok(())
    }

    pub(super) fn extract_value(&mut self, id: InstructionId, operands: &[Value]) -> Result<()> {
        let skipped = self.parts_before(self.view.type_of(operands[0]), &operands[1..])?;
        self.copy_parts(id, operands[0], skipped)
    }

    /// Does a whole chain of insertions at once, since each alone would copy every part.
    pub(super) fn insert_value(&mut self, id: InstructionId) -> Result<()> {
        let (mut link, ty) = (&self.view.function[id], self.view.function[id].ty);
        let mut sources = SmallVec::<[_; 4]>::from_elem(None, self.parts(ty)?.len());
        let rest = loop {
            let operands = self.view.operands(link);
            let (start, member) = (self.parts_before(ty, &operands[2..])?, self.register(operands[1]));
            for part in 0..self.parts(self.view.type_of(operands[1]))?.len() {
                sources[start + part].get_or_insert(member.nth(part));
            }
            match self.foldable(operands[0]).filter(|earlier| earlier.opcode == Opcode::InsertValue) {
                Some(earlier) => link = earlier,
                None => break operands[0],
            }
        };
        let to = self.result(id);
        let old = if sources.contains(&None) { self.register(rest) } else { to };
        for (part, source) in sources.into_iter().enumerate() {
            self.copy(to.nth(part), source.unwrap_or(old.nth(part)));
        }
        Ok(())
    }
}
