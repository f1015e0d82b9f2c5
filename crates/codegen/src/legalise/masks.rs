//! Vectors of `i1`, for targets that have no registers for them.
//!
//! Such a mask is kept as its lanes, like any vector that is not held, so every rule works on it. One that comes from
//! a comparison also has a *wide* form: integer lanes as wide as those compared, each all ones or all zeros. The rules
//! here work on that, and the lanes are dropped if nothing else uses them. A phi keeps only the lanes.

use lowr_ir::{IntPredicate, Intrinsic, Opcode, Type, Value};

use super::Operation;
use super::forms::{Form, WORD_BITS};
use super::packed::word_for;
use super::rewriter::{List, Rewriter};

impl Rewriter<'_> {
    fn is_mask(&self, ty: Type) -> bool {
        ty.is_vector() && ty.scalar() == Type::I1 && self.forms.of(ty) == Form::Members
    }

    /// The type of the wide mask for a vector.
    pub fn wide_type(&self, ty: Type) -> Option<Type> {
        Some(ty.with_scalar(self.integer_like(ty.scalar()))).filter(|&wide| self.is_resizable(wide))
    }

    pub fn mask_rule(&self, operation: Operation) -> Option<Value> {
        use Opcode::*;
        let (ty, operands) = (operation.ty(), operation.operands);
        let first = *operands.first()?;
        match (self.is_mask(self.ty(first)), self.is_mask(ty), operation.opcode()) {
            (false, true, ICmp | FCmp) => {
                self.on_chunks(operation, self.wide_type(self.ty(first))?, operands).map(|wide| self.mask_of(wide))
            }
            (true, true, And | Or | Xor | Freeze | Select) => {
                let wide_type = self.ty(operands.iter().find_map(|&mask| self.wide_form(mask))?);
                let operands: List = operands.iter().map(|&mask| self.widened(mask, wide_type)).collect();
                self.on_chunks(operation, wide_type, &operands).map(|wide| self.mask_of(wide))
            }
            (true, true, ShuffleVector) => {
                let left = self.wide_form(first).filter(|_| self.is_resizable(ty.with_scalar(Type::I8)))?;
                let sources = [left, self.widened(operands[1], self.ty(left))];
                Some(self.mask_of(self.pick_lanes(sources, &self.picks(operands[2]))))
            }
            (true, false, Select) => {
                self.on_chunks(operation, ty, &[self.widened(first, self.wide_type(ty)?), operands[1], operands[2]])
            }
            (true, false, opcode @ (SExt | ZExt)) if self.is_resizable(ty) && self.wide_form(first).is_some() => {
                let wide = self.widened(first, ty);
                Some(if opcode == SExt { wide } else { self.lshr(wide, self.splat(ty, i64::from(ty.bits()) - 1)) })
            }
            (true, false, BitCast) if ty.is_int() => Some(self.truncate(self.sign_bits(self.wide_form(first)?)?, ty)),
            _ => None,
        }
    }

    fn mask_of(&self, wide: Value) -> Value {
        let ty = self.ty(wide).with_scalar(Type::I1);
        let lanes: List = match self.sign_bits(wide) {
            Some(bits) => {
                let bit = |lane: u32| self.and(bits, self.like(bits, 1i64 << lane));
                (0..ty.lanes()).map(|lane| self.icmp(IntPredicate::Ne, bit(lane), self.like(bits, 0))).collect()
            }
            None => self.lanes(wide).into_iter().map(|lane| self.truncate(lane, Type::I1)).collect(),
        };
        let mask = self.join(ty, &lanes);
        self.remember_wide_form(mask, wide);
        mask
    }

    /// A mask as a wide one of type `ty`.
    pub fn widened(&self, mask: Value, ty: Type) -> Value {
        let Some(mut wide) = self.wide_form(mask) else {
            let extend = |lane| self.resize(lane, ty.scalar(), super::integers::Extension::Sign);
            return self.assemble(ty, &self.lanes(mask).into_iter().map(extend).collect::<List>());
        };
        if let Some(extended) =
            (self.ty(wide).bits() < ty.bits()).then(|| self.convert(Opcode::SExt, wide, ty)).flatten()
        {
            return extended;
        }
        while self.ty(wide) != ty {
            wide =
                if self.ty(wide).bits() < ty.bits() { self.double_lanes(wide, wide) } else { self.halve_lanes(wide) };
        }
        wide
    }

    /// A word whose low bits are the lanes' signs. Its other bits are arbitrary.
    fn sign_bits(&self, wide: Value) -> Option<Value> {
        let lanes = Some(self.ty(wide).lanes()).filter(|&lanes| lanes <= WORD_BITS)?;
        let (word, instruction) = (word_for(lanes), &self.instruction(Opcode::Call, Type::I32));
        let chunk_type = self.chunk_types(self.ty(wide)).find(|&chunk| {
            self.is_legal(Operation {
                instruction,
                intrinsic: Some(Intrinsic::SignBits),
                operands: &[self.poison(chunk)],
            })
        })?;
        let placed = |(index, chunk)| {
            let bits = self.intrinsic_as(Intrinsic::SignBits, Type::I32, &[chunk]);
            self.shl_by(self.zext(bits, word), index * chunk_type.lanes())
        };
        (0..).zip(self.chunks(wide, chunk_type)).map(placed).reduce(|low, high| self.or(low, high))
    }
}
