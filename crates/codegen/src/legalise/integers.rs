//! The plain instructions on integers that are too odd, too narrow or too wide for the target.

use lowr_ir::{IntPredicate, Intrinsic, Opcode, Type, Value};

use super::Operation;
use super::forms::{Form, WORD_BITS};
use super::rewriter::Rewriter;

/// What fills the bits that an integer gains.
#[derive(Clone, Copy, PartialEq)]
pub enum Extension {
    Any,
    Zero,
    Sign,
}

impl Extension {
    pub fn signed_if(is_signed: bool) -> Extension {
        if is_signed { Extension::Sign } else { Extension::Zero }
    }

    pub fn pick<T>(self, signed: T, unsigned: T) -> T {
        if self == Extension::Sign { signed } else { unsigned }
    }

    pub fn less(self) -> IntPredicate {
        self.pick(IntPredicate::Slt, IntPredicate::Ult)
    }
}

impl Rewriter<'_> {
    /// Cuts or extends an integer.
    pub fn resize(&self, value: Value, ty: Type, extension: Extension) -> Value {
        let from = self.ty(value);
        if from == ty {
            return value;
        }
        self.fold_resize(value, ty, extension).unwrap_or_else(|| match self.forms.of(from) {
            Form::Promoted(_) if extension == Extension::Any => self.resize(self.parts(value)[0], ty, extension),
            _ if ty.bits() < from.bits() => self.emit(Opcode::Trunc, ty, &[value]),
            _ => self.emit(extension.pick(Opcode::SExt, Opcode::ZExt), ty, &[value]),
        })
    }

    pub fn truncate(&self, value: Value, ty: Type) -> Value {
        self.resize(value, ty, Extension::Any)
    }

    pub fn zext(&self, value: Value, ty: Type) -> Value {
        self.resize(value, ty, Extension::Zero)
    }

    /// Extends the low `bits` bits of a value over the rest of it.
    pub fn clean(&self, value: Value, bits: u32, extension: Extension) -> Value {
        let spare = self.ty(value).bits() - bits;
        match extension {
            Extension::Zero if spare > 0 => self.and(value, self.ones(self.ty(value), 0..bits)),
            Extension::Sign => self.ashr_by(self.shl_by(value, spare), spare),
            _ => value,
        }
    }

    pub fn resize_rule(&self, operation: Operation) -> Option<Value> {
        let (value, ty) = (operation.operands[0], operation.ty());
        let extension = match operation.opcode() {
            Opcode::ZExt => Extension::Zero,
            Opcode::SExt => Extension::Sign,
            _ => Extension::Any,
        };
        Some(match (self.form(value), self.forms.of(ty)) {
            (Form::Words, _) | (_, Form::Words) => {
                let mut words = self.words(value, extension);
                let fill = self.fill(&words, extension);
                words.resize(ty.bits().div_ceil(WORD_BITS) as usize, fill);
                self.with_words(ty, &words)
            }
            (Form::Promoted(_), _) => {
                self.resize(self.clean(self.parts(value)[0], self.ty(value).bits(), extension), ty, extension)
            }
            (_, Form::Promoted(wider)) => self.join(ty, &[self.resize(value, wider, extension)]),
            _ => return None,
        })
    }

    /// A binary operator or a comparison.
    pub fn integer_rule(&self, operation: Operation) -> Option<Value> {
        use Opcode::*;
        let (opcode, &[left, right]) = (operation.opcode(), operation.operands) else { return None };
        let ty = Some(self.ty(left)).filter(|ty| ty.is_int())?;
        let is_held = self.forms.holds(ty);
        if let Some(wider) = self.forms.wider(ty).filter(|_| !is_held || ty.bits() < WORD_BITS) {
            return Some(self.in_wider(operation, wider));
        }
        Some(match opcode {
            UDiv | SDiv | URem | SRem if is_held && ty == Type::I128 => {
                let names = [(UDiv, "__udivti3"), (SDiv, "__divti3"), (URem, "__umodti3"), (SRem, "__modti3")];
                self.runtime(names.iter().find(|row| row.0 == opcode)?.1, ty, &[left, right])
            }
            SDiv | SRem => self.divide_by_magnitudes(opcode, left, right),
            _ if ty.bits() <= WORD_BITS => return None,
            ICmp => self.compare_words(operation.instruction.int_predicate(), left, right),
            _ => self.word_by_word(opcode, left, right),
        })
    }

    fn in_wider(&self, operation: Operation, wider: Type) -> Value {
        use Extension::*;
        let extensions = match operation.opcode() {
            Opcode::ICmp => [Extension::signed_if(operation.instruction.int_predicate().is_signed()); 2],
            Opcode::UDiv | Opcode::URem | Opcode::LShr => [Zero, Zero],
            Opcode::SDiv | Opcode::SRem => [Sign, Sign],
            Opcode::AShr => [Sign, Zero],
            Opcode::Shl => [Any, Zero],
            _ => [Any, Any],
        };
        let operands = [0, 1].map(|index| self.resize(operation.operands[index], wider, extensions[index]));
        let ty = if operation.opcode() == Opcode::ICmp { Type::I1 } else { wider };
        self.truncate(self.repeat_on(operation, ty, &operands), operation.ty())
    }

    pub fn magnitude(&self, value: Value) -> Value {
        if let Some(number) = self.inspect(|view| view.int(value)).and_then(i64::checked_abs) {
            return self.like(value, number);
        }
        self.intrinsic(Intrinsic::Abs, &[value, Value::FALSE])
    }

    fn divide_by_magnitudes(&self, opcode: Opcode, left: Value, right: Value) -> Value {
        let (unsigned, sign) =
            if opcode == Opcode::SDiv { (Opcode::UDiv, self.xor(left, right)) } else { (Opcode::URem, left) };
        self.negate_if(self.is_negative(sign), self.binary(unsigned, self.magnitude(left), self.magnitude(right)))
    }
}
