//! What is known of an address, and the integers that go into one.

use lowr_ir::{Align, Flags, Opcode, Type, Value};

use super::Operation;
use super::integers::Extension;
use super::memory::Place;
use super::rewriter::{List, Rewriter};
use crate::{Referent, Relocatable};

/// How many instructions are looked through for the object behind an address.
const MAX_STEPS: usize = 6;

impl Rewriter<'_> {
    /// The object that an address points into, and how far if that is a constant.
    pub fn underlying(&self, mut address: Value) -> (Value, Option<i64>) {
        let mut offset = Some(0i64);
        for _ in 0..MAX_STEPS {
            let step = self.inspect(|view| {
                if let Some(Relocatable { plus: Some(Referent::Global(id)), minus: None, offset }) = Some(address)
                    .filter(|it| it.is_constant() && it.as_global().is_none())
                    .and_then(|it| Relocatable::of(view, it))
                {
                    return Some((id.into(), Some(offset)));
                }
                let gep = view.defined_by(address, Opcode::GetElementPtr)?;
                let (&base, indices) = view.operands(gep).split_first()?;
                Some((base, view.element_steps(gep.element(), indices, |_, _| None)))
            });
            let Some((base, step)) = step else { break };
            (address, offset) = (self.resolve(base), offset.zip(step).map(|(sum, step)| sum.wrapping_add(step)));
        }
        (address, offset)
    }

    /// How far an address is sure to be aligned. A stack slot is given the alignment that is `wanted`, if that helps.
    pub fn known_align(&self, address: Value, wanted: Align) -> Align {
        let (base, Some(offset)) = self.underlying(address) else { return Align::ONE };
        let wanted = wanted.at_offset(offset as u64);
        let instructions = &mut self.edit.borrow_mut().function.instructions;
        match base.as_local().map(|id| &mut instructions[id.index()]) {
            Some(alloca) if alloca.opcode == Opcode::Alloca => {
                alloca.detail = alloca.detail.max(wanted.log2());
                wanted
            }
            _ => base.as_global().and_then(|id| self.module()[id].align).unwrap_or(Align::ONE).min(wanted),
        }
    }

    /// Brings the integers in a computation of an address to the width of a pointer.
    pub fn address_rule(&self, operation: Operation) -> Option<Value> {
        let (ty, first) = (operation.ty(), operation.operands[0]);
        if let Opcode::PtrToInt | Opcode::PtrToAddr = operation.opcode() {
            let word = self.integer_like(self.ty(first));
            let is_final = ty == word && operation.opcode() == Opcode::PtrToInt;
            return (!is_final).then(|| self.zext(self.bits_of(first), ty));
        }
        let (word, extension) =
            (self.integer_like(ty), Extension::signed_if(operation.opcode() == Opcode::GetElementPtr));
        // A struct's field is chosen by a constant `i32`, which must stay one.
        let fit = |&operand: &Value| match self.ty(operand) {
            Type::I32 if extension == Extension::Sign && operand.is_constant() => operand,
            ty if ty.is_int() => self.resize(operand, word, extension),
            _ => operand,
        };
        let operands: List = operation.operands.iter().map(fit).collect();
        (operands[..] != *operation.operands).then(|| self.repeat_on(operation, ty, &operands))
    }

    pub fn load_relative(&self, base: Value, offset: Value) -> Value {
        let entry = Place { address: self.add_to_address(base, offset), align: Align::new(4), flags: Flags::empty() };
        self.add_to_address(base, self.load(Type::I32, entry))
    }
}
