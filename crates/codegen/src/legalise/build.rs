//! The vocabulary of the rules: one short method for each common operation. All take any types.

use lowr_ir::{Flags, FloatPredicate, Instruction, IntPredicate, Intrinsic, Opcode, Type, Value};

use super::Operation;
use super::rewriter::Rewriter;

macro_rules! binary_operators {
    ($($name:ident $opcode:ident,)*) => {
        $(pub fn $name(&self, left: Value, right: Value) -> Value {
            self.binary(Opcode::$opcode, left, right)
        })*
    };
}

impl Rewriter<'_> {
    pub fn emit_as(&self, instruction: Instruction, operands: &[Value]) -> Value {
        self.build(Operation::plain(&instruction, operands))
    }

    pub fn emit(&self, opcode: Opcode, ty: Type, operands: &[Value]) -> Value {
        self.emit_as(self.instruction(opcode, ty), operands)
    }

    /// The same operation with another result type and other operands. It promises nothing by its flags.
    pub fn repeat_on(&self, operation: Operation, ty: Type, operands: &[Value]) -> Value {
        let mut instruction = operation.instruction.with_flags(operation.instruction.flags & Flags::VOLATILE);
        instruction.ty = ty;
        self.build(Operation { instruction: &instruction, intrinsic: operation.intrinsic, operands })
    }

    pub fn intrinsic_as(&self, intrinsic: Intrinsic, ty: Type, operands: &[Value]) -> Value {
        self.build(Operation { instruction: &self.instruction(Opcode::Call, ty), intrinsic: Some(intrinsic), operands })
    }

    /// Calls an intrinsic whose result has the type of its first argument.
    pub fn intrinsic(&self, intrinsic: Intrinsic, operands: &[Value]) -> Value {
        self.intrinsic_as(intrinsic, self.ty(operands[0]), operands)
    }

    /// Extended values are full of zero words, so operations on zero are worth folding.
    pub fn binary(&self, opcode: Opcode, left: Value, right: Value) -> Value {
        use Opcode::*;
        match (opcode, self.known(left), self.known(right)) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr, _, Some(0)) | (Mul | And | Shl | LShr | AShr, Some(0), _) => {
                left
            }
            (Add | Or | Xor, Some(0), _) | (Mul | And, _, Some(0)) => right,
            _ => self.emit(opcode, self.ty(left), &[left, right]),
        }
    }

    binary_operators! { add Add, sub Sub, mul Mul, and And, or Or, xor Xor, shl Shl, lshr LShr, }

    pub fn not(&self, value: Value) -> Value {
        self.xor(value, self.like(value, -1))
    }

    pub fn negate(&self, value: Value) -> Value {
        self.sub(self.like(value, 0), value)
    }

    pub fn negate_if(&self, condition: Value, value: Value) -> Value {
        self.select(condition, self.negate(value), value)
    }

    pub fn shl_by(&self, value: Value, amount: u32) -> Value {
        self.shl(value, self.like(value, amount))
    }

    pub fn lshr_by(&self, value: Value, amount: u32) -> Value {
        self.lshr(value, self.like(value, amount))
    }

    pub fn ashr_by(&self, value: Value, amount: u32) -> Value {
        self.binary(Opcode::AShr, value, self.like(value, amount))
    }

    pub fn icmp(&self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        if predicate == IntPredicate::Ult && (left == right || self.known(right) == Some(0)) {
            return Value::FALSE;
        }
        self.emit_as(self.instruction(Opcode::ICmp, Type::I1).with_detail(predicate as u8), &[left, right])
    }

    pub fn is_zero(&self, value: Value) -> Value {
        self.icmp(IntPredicate::Eq, value, self.like(value, 0))
    }

    pub fn is_nonzero(&self, value: Value) -> Value {
        self.icmp(IntPredicate::Ne, value, self.like(value, 0))
    }

    pub fn is_negative(&self, value: Value) -> Value {
        self.icmp(IntPredicate::Slt, value, self.like(value, 0))
    }

    pub fn fcmp(&self, predicate: FloatPredicate, left: Value, right: Value) -> Value {
        self.emit_as(self.instruction(Opcode::FCmp, Type::I1).with_detail(predicate as u8), &[left, right])
    }

    pub fn is_nan(&self, value: Value) -> Value {
        self.fcmp(FloatPredicate::Uno, value, value)
    }

    pub fn select(&self, condition: Value, if_true: Value, if_false: Value) -> Value {
        match condition {
            Value::TRUE => if_true,
            Value::FALSE => if_false,
            _ if if_true == if_false => if_true,
            _ => self.emit(Opcode::Select, self.ty(if_true), &[condition, if_true, if_false]),
        }
    }

    /// A cast, unless the value already has the type.
    pub fn cast(&self, opcode: Opcode, value: Value, ty: Type) -> Value {
        if self.ty(value) == ty { value } else { self.emit(opcode, ty, &[value]) }
    }

    pub fn bitcast(&self, value: Value, ty: Type) -> Value {
        self.cast(Opcode::BitCast, value, ty)
    }

    /// The integer that has a value's bits.
    pub fn bits_of(&self, value: Value) -> Value {
        let ty = self.ty(value);
        let opcode = if ty.is_ptr() { Opcode::PtrToInt } else { Opcode::BitCast };
        self.cast(opcode, value, self.integer_like(ty))
    }

    /// The value of type `ty` that has an integer's bits.
    pub fn with_bits(&self, ty: Type, bits: Value) -> Value {
        self.cast(if ty.is_ptr() { Opcode::IntToPtr } else { Opcode::BitCast }, bits, ty)
    }

    /// The integer type that is as large as a scalar or a vector.
    pub fn integer_like(&self, ty: Type) -> Type {
        Type::int(self.module().data_layout.bits(ty) as u32)
    }
}
