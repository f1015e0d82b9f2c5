//! A function beside its module: all that it takes to say what a value is.

use crate::{
    AttributeKind, AttributeListId, AttributeSet, CallSite, Constant, ConstantKind, Constants, Function, Instruction,
    Intrinsic, Module, Opcode, Signature, Type, Value, ValueKind, extended_byte,
};

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub module: &'a Module<'a>,
    /// Outside any body, an empty function.
    pub function: &'a Function,
}

/// The parts of a `call`, `invoke` or `callbr`.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub callee: Value,
    pub arguments: &'a [Value],
    pub site: &'a CallSite,
}

impl<'a> View<'a> {
    #[inline]
    pub fn new(module: &'a Module<'a>, function: &'a Function) -> Self {
        View { module, function }
    }

    /// Most operands are results or small integers, which two tests tell sooner than a jump by their kind.
    #[inline(always)]
    pub fn type_of(self, value: Value) -> Type {
        match value.as_local() {
            Some(id) => self.function[id].ty,
            None => value.as_small_int().map_or_else(|| self.type_by_kind(value), |(ty, _)| ty),
        }
    }

    #[inline(never)]
    fn type_by_kind(self, value: Value) -> Type {
        match value.kind() {
            ValueKind::Local(id) => self.function[id].ty,
            ValueKind::SmallInt(ty, _) => ty,
            ValueKind::Global(id) => self.module[id].pointer_type,
            ValueKind::Block(_) => Type::LABEL,
            ValueKind::ModuleConstant(index) => self.module.constants.items[index as usize].ty,
            ValueKind::LocalConstant(index) => self.function.constants.items[index as usize].ty,
            ValueKind::Metadata(_) => Type::METADATA,
        }
    }

    /// A pooled constant, with the pool that its spans lie in. Small integers and globals are not pooled.
    #[inline]
    pub fn constant(self, value: Value) -> Option<(&'a Constant, &'a Constants)> {
        let (pool, index) = match value.kind() {
            ValueKind::ModuleConstant(index) => (&self.module.constants, index),
            ValueKind::LocalConstant(index) => (&self.function.constants, index),
            _ => return None,
        };
        Some((&pool.items[index as usize], pool))
    }

    /// A scalar integer constant, sign-extended, if it fits.
    #[inline]
    pub fn int(self, value: Value) -> Option<i64> {
        match value.as_small_int() {
            Some((_, small)) => Some(small.into()),
            None if value.is_pooled() => self.pooled_int(value),
            None => None,
        }
    }

    fn pooled_int(self, value: Value) -> Option<i64> {
        let (constant, pool) = self.constant(value).filter(|(constant, _)| constant.ty.is_int())?;
        match constant.kind {
            ConstantKind::Bits(bits) => {
                let unused = 64 - constant.ty.bits();
                Some((bits as i64) << unused >> unused)
            }
            ConstantKind::Wide(span) if span.len <= 8 => {
                Some(i64::from_le_bytes(std::array::from_fn(|at| extended_byte(span.of(&pool.bytes), at))))
            }
            _ => None,
        }
    }

    /// A scalar integer constant, zero-extended, if it fits.
    #[inline]
    pub fn unsigned(self, value: Value) -> Option<u64> {
        let (signed, bits) = match value.kind() {
            ValueKind::SmallInt(ty, small) => (small.into(), ty.bits()),
            _ => (self.pooled_int(value)?, self.type_of(value).bits()),
        };
        if bits <= 64 { Some(signed as u64 & u64::MAX >> (64 - bits)) } else { u64::try_from(signed).ok() }
    }

    /// Bits `64 * index` and up of a scalar integer or float constant. Bits above its width mean nothing.
    pub fn word(self, value: Value, index: usize) -> Option<u64> {
        if let ValueKind::SmallInt(_, small) = value.kind() {
            return Some(if index == 0 { i64::from(small) } else { i64::from(small >> 31) } as u64);
        }
        let (constant, pool) = self.constant(value)?;
        match constant.kind {
            ConstantKind::Bits(bits) => Some(if index == 0 { bits } else { 0 }),
            ConstantKind::Wide(span) => {
                Some(u64::from_le_bytes(std::array::from_fn(|at| extended_byte(span.of(&pool.bytes), 8 * index + at))))
            }
            _ => None,
        }
    }

    /// The bits of one lane, at most 64 wide, of a constant vector. `None` if they are undefined or not a number.
    pub fn lane(self, vector: Value, lane: u32) -> Option<u64> {
        let (constant, pool) = self.constant(vector)?;
        let bits = |scalar| self.unsigned(scalar).or_else(|| self.word(scalar, 0));
        match constant.kind {
            ConstantKind::Zero => Some(0),
            ConstantKind::Splat(scalar) => bits(scalar),
            ConstantKind::Aggregate(lanes) => bits(*lanes.of(&pool.operands).get(lane as usize)?),
            ConstantKind::Data(bytes) => {
                let bytes = bytes.of(&pool.bytes).chunks(constant.ty.bits() as usize / 8).nth(lane as usize)?;
                Some(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
            }
            _ => None,
        }
    }

    /// The bits that all the lanes of a constant vector have.
    pub fn uniform(self, vector: Value) -> Option<u64> {
        let first = self.lane(vector, 0)?;
        (1..self.type_of(vector).lanes()).all(|lane| self.lane(vector, lane) == Some(first)).then_some(first)
    }

    /// The first lane that a shuffle's mask picks, if it picks consecutive ones.
    pub fn run_start(self, mask: Value) -> Option<u32> {
        let start = self.lane(mask, 0)?;
        let follows = |lane| self.lane(mask, lane).is_none_or(|picked| picked == start + u64::from(lane));
        (1..self.type_of(mask).lanes()).all(follows).then_some(start as u32)
    }

    /// Whether `value` is `undef` or `poison`.
    pub fn is_undefined(self, value: Value) -> bool {
        matches!(self.constant(value), Some((Constant { kind: ConstantKind::Undef | ConstantKind::Poison, .. }, _)))
    }

    /// The instruction that computes `value`, if it has this opcode.
    #[inline]
    pub fn defined_by(self, value: Value, opcode: Opcode) -> Option<&'a Instruction> {
        Some(&self.function[value.as_local()?]).filter(|instruction| instruction.opcode == opcode)
    }

    #[inline]
    pub fn operands(self, instruction: &Instruction) -> &'a [Value] {
        self.function.operands_of(instruction)
    }

    #[inline]
    pub fn call(self, instruction: &Instruction) -> Call<'a> {
        let (operands, site) = (self.operands(instruction), &self.function.call_sites[instruction.call_site()]);
        Call { callee: operands[0], arguments: &operands[1..=site.argument_count as usize], site }
    }

    /// The intrinsic that `callee` names, if it is target-independent or the target has claimed it.
    #[inline]
    pub fn intrinsic(self, callee: Value) -> Option<Intrinsic> {
        match callee.kind() {
            ValueKind::Global(id) => self.module[id].as_function()?.intrinsic,
            ValueKind::LocalConstant(index) => match self.function.constants.items[index as usize].kind {
                ConstantKind::Intrinsic(intrinsic) => Some(intrinsic),
                _ => None,
            },
            _ => None,
        }
    }

    /// The attributes that a direct call's callee is declared with. They apply beside the call's own.
    #[inline]
    pub fn callee_attributes(self, call: Call) -> AttributeListId {
        let callee = call.callee.as_global().filter(|&id| self.module[id].value_type == call.site.signature);
        callee.map_or_else(AttributeListId::default, |id| self.module.attribute_list(id))
    }

    /// The function attributes of a call, and of the function that it calls.
    #[inline]
    pub fn call_attributes(self, call: Call) -> [&'a AttributeSet; 2] {
        [call.site.attributes, self.callee_attributes(call)].map(|list| self.module.attributes.function(list))
    }

    pub fn call_has(self, call: Call, kind: AttributeKind) -> bool {
        self.call_attributes(call).iter().any(|attributes| attributes.has(kind))
    }

    /// Walks the indices of a `getelementptr` over `element`. Returns the sum of the constant steps, and hands each
    /// other index to `variable` with the size that it counts in.
    #[inline]
    pub fn element_steps(
        self,
        element: Type,
        indices: &[Value],
        mut variable: impl FnMut(Value, u64) -> Option<()>,
    ) -> Option<i64> {
        let (module, mut ty, mut offset) = (self.module, element, 0i64);
        for (position, &index) in indices.iter().enumerate() {
            let constant = self.int(index);
            if position > 0 && ty.is_struct() {
                let field = usize::try_from(constant?).ok()?;
                offset = offset.wrapping_add_unsigned(*module.field_offsets(ty).get(field)?);
                if position + 1 < indices.len() {
                    ty = module.types.fields(ty)[field];
                }
                continue;
            }
            if position > 0 {
                ty = module.types.array_parts(ty).map_or(ty.scalar(), |(element, _)| element);
            }
            match constant {
                Some(0) => {}
                Some(count) => offset = offset.wrapping_add(count.wrapping_mul(module.layout(ty)?.size as i64)),
                None => variable(index, module.layout(ty)?.size)?,
            }
        }
        Some(offset)
    }

    /// The function's own, as it is declared.
    pub fn signature(self) -> &'a Signature {
        self.module.types.signature(self.module[self.function.global].value_type)
    }

    /// The attributes of the function itself.
    pub fn attributes(self) -> &'a AttributeSet {
        self.module.function_attributes(self.function.global)
    }
}
