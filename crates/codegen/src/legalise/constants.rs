//! Makes constants, takes them apart, and says which are too much for a selector.

use lowr_ir::{Constant, ConstantKind, Constants, Opcode, Type, Value, ValueKind, View};
use smallvec::SmallVec;

use super::forms::{Form, WORD_BITS};
use super::integers::Extension;
use super::rewriter::{List, Rewriter};

/// Whether a constant is more than data or an address plus an offset, given that its operands are not.
pub fn needs_instructions(view: View, value: Value) -> bool {
    let Some((constant, pool)) = view.constant(value) else { return false };
    let is_word = |ty: Type| ty == Type::I64 || ty == Type::PTR;
    match constant.kind {
        ConstantKind::Expression { opcode, operands, .. } => match (opcode, operands.of(&pool.operands)) {
            (Opcode::GetElementPtr, [_, indices @ ..]) => {
                constant.ty.is_vector() || indices.iter().any(|&index| view.int(index).is_none())
            }
            (Opcode::PtrToInt | Opcode::IntToPtr, &[operand]) => {
                !is_word(constant.ty) || !is_word(view.type_of(operand))
            }
            _ => true,
        },
        ConstantKind::Aggregate(lanes) => {
            constant.ty.is_vector() && !lanes.of(&pool.operands).iter().all(|&lane| is_data(view, lane))
        }
        ConstantKind::Splat(lane) => !is_data(view, lane),
        _ => false,
    }
}

/// Whether a value is a constant with no address and no operand in it.
pub fn is_data(view: View, value: Value) -> bool {
    use ConstantKind::*;
    matches!(value.kind(), ValueKind::SmallInt(..))
        || matches!(
            view.constant(value),
            Some((Constant { kind: Zero | Undef | Poison | Bits(_) | Wide(_) | Data(_), .. }, _))
        )
}

impl Rewriter<'_> {
    pub fn make<T>(&self, make: impl FnOnce(&mut Constants) -> T) -> T {
        make(&mut self.edit.borrow_mut().function.constants)
    }

    pub fn int(&self, ty: Type, value: i64) -> Value {
        self.make(|pool| pool.int(ty, value))
    }

    /// An integer constant with the type of `model`.
    pub fn like(&self, model: Value, value: impl Into<i64>) -> Value {
        self.int(self.ty(model), value.into())
    }

    pub fn splat(&self, ty: Type, lane: i64) -> Value {
        self.splat_of(ty, self.int(ty.scalar(), lane))
    }

    pub fn splat_of(&self, ty: Type, lane: Value) -> Value {
        self.make(|pool| pool.push(ty, ConstantKind::Splat(lane)))
    }

    pub fn zero(&self, ty: Type) -> Value {
        self.make(|pool| pool.zero(ty))
    }

    pub fn poison(&self, ty: Type) -> Value {
        self.make(|pool| pool.push(ty, ConstantKind::Poison))
    }

    /// An integer whose bits in `range` are set.
    pub fn ones(&self, ty: Type, range: std::ops::Range<u32>) -> Value {
        let below = |end: u32, byte: u32| ((1u32 << end.saturating_sub(8 * byte).min(8)) - 1) as u8;
        let bytes = (0..ty.bits().div_ceil(8)).map(|byte| below(range.end, byte) & !below(range.start, byte));
        self.make(|pool| pool.from_bytes(ty, &bytes.collect::<SmallVec<[u8; 16]>>()))
    }

    pub fn sign_bit(&self, ty: Type) -> Value {
        self.ones(ty, ty.bits() - 1..ty.bits())
    }

    /// The least and the greatest integer of a type.
    pub fn limits(&self, ty: Type, extension: Extension) -> (Value, Value) {
        match extension {
            Extension::Sign => (self.sign_bit(ty), self.ones(ty, 0..ty.bits() - 1)),
            _ => (self.int(ty, 0), self.int(ty, -1)),
        }
    }

    pub fn known(&self, value: Value) -> Option<u64> {
        self.inspect(|view| view.unsigned(value))
    }

    /// The bits of an integer or float constant, cut or extended to those of `ty`.
    pub fn fold_resize(&self, value: Value, ty: Type, extension: Extension) -> Option<Value> {
        let bits = self.ty(value).bits();
        let word = |index: u32| self.inspect(|view| view.word(value, index as usize));
        let (last, spare) = ((bits - 1) / WORD_BITS, bits.wrapping_neg() % WORD_BITS);
        let top = word(last)? << spare;
        let top = if extension == Extension::Zero { top >> spare } else { (top as i64 >> spare) as u64 };
        let lower = (0..last.min(ty.bits().div_ceil(WORD_BITS))).filter_map(word);
        let mut bytes: SmallVec<[u8; 24]> = lower.chain([top]).flat_map(u64::to_le_bytes).collect();
        bytes.extend((extension == Extension::Zero).then_some(0));
        Some(self.make(|pool| pool.from_bytes(ty, &bytes)))
    }

    /// A member of a constant vector, struct or array.
    pub fn constant_member(&self, value: Value, index: u32) -> Value {
        let ty = self.module().types.member(self.ty(value), index.into()).unwrap_or(Type::I1);
        let mut bytes = SmallVec::<[u8; 8]>::new();
        let mut member = None;
        let kind = self.inspect(|view| {
            let (constant, pool) = view.constant(value)?;
            match constant.kind {
                ConstantKind::Splat(lane) => member = Some(lane),
                ConstantKind::Aggregate(members) => member = Some(members.of(&pool.operands)[index as usize]),
                ConstantKind::Data(data) => {
                    bytes = data.of(&pool.bytes).chunks(ty.bits() as usize / 8).nth(index as usize)?.into()
                }
                _ => {}
            }
            Some(constant.kind)
        });
        member.unwrap_or_else(|| match kind {
            Some(ConstantKind::Data(_)) => self.make(|pool| pool.from_bytes(ty, &bytes)),
            Some(ConstantKind::Zero) => self.zero(ty),
            Some(kind @ (ConstantKind::Undef | ConstantKind::Poison)) => self.make(|pool| pool.push(ty, kind)),
            _ => self.fail("a constant expression of this type is not supported here", ty),
        })
    }

    pub fn constant_parts(&self, value: Value) -> List {
        let ty = self.ty(value);
        let types = (0..).zip(self.forms.part_types(ty));
        // Undefined parts stay as undefined as the whole: `undef` must not become `poison`.
        match self.inspect(|view| view.constant(value).map(|(constant, _)| constant.kind)) {
            Some(ConstantKind::Zero) => return types.map(|(_, part)| self.zero(part)).collect(),
            Some(kind @ (ConstantKind::Undef | ConstantKind::Poison)) => {
                return types.map(|(_, part)| self.make(|pool| pool.push(part, kind))).collect();
            }
            Some(ConstantKind::Splat(lane)) if matches!(self.forms.of(ty), Form::Pieces(_)) => {
                return types.map(|(_, part)| self.splat_of(part, lane)).collect();
            }
            _ => {}
        }
        let form = self.forms.of(ty);
        let part = |index: u32, part: Type| match form {
            Form::Members => Some(self.constant_member(value, index)),
            Form::Pieces(_) => {
                let lanes = (index * part.lanes()..ty.lanes()).take(part.lanes() as usize);
                Some(self.constant_vector(part, &lanes.map(|lane| self.constant_member(value, lane)).collect::<List>()))
            }
            Form::Words => {
                self.inspect(|view| view.word(value, index as usize)).map(|word| self.int(part, word as i64))
            }
            _ => self.fold_resize(value, part, Extension::Any),
        };
        let refuse = |ty| self.fail("a constant expression of this type is not supported here", ty);
        types.map(|(index, ty)| part(index, ty).unwrap_or_else(|| refuse(ty))).collect()
    }

    /// Lanes past those given are zero.
    pub fn constant_vector(&self, ty: Type, lanes: &[Value]) -> Value {
        let padding = std::iter::repeat(self.zero(ty.scalar()));
        self.make(|pool| pool.aggregate(ty, lanes.iter().copied().chain(padding).take(ty.lanes() as usize)))
    }
}
