//! Comparisons, which give each lane all ones or all zeros.

use lowr_codegen::machine::Virtual;
use lowr_ir::{FloatPredicate, Instruction, IntPredicate, Opcode, Value};

use super::{Selector, Step, binary, bitwise, bytes, constants, unary};
use crate::instructions::{Op, Size};

/// Many users can take the opposite of a mask for nothing.
#[derive(Clone, Copy)]
pub struct Mask {
    pub register: Virtual,
    pub is_inverted: bool,
}

impl From<Virtual> for Mask {
    fn from(register: Virtual) -> Mask {
        Mask { register, is_inverted: false }
    }
}

impl Mask {
    pub fn opposite(self) -> Mask {
        Mask { is_inverted: !self.is_inverted, ..self }
    }

    pub fn upright(self, s: &mut Selector, size: Size) -> Virtual {
        if self.is_inverted { unary(s, Op::MvnVector, bytes(size), self.register) } else { self.register }
    }
}

pub fn test(s: &mut Selector, comparison: &Instruction) -> Mask {
    let (size, operands) = (Size::of(comparison.ty), s.view.operands(comparison));
    let pair = [operands[0], operands[1]];
    if comparison.opcode == Opcode::ICmp {
        return integers(s, size, comparison.int_predicate(), pair);
    }
    // A predicate that holds of NaN is the opposite of one that does not.
    let code = comparison.float_predicate() as usize;
    let is_inverted = code >= FloatPredicate::Uno as usize;
    Mask {
        register: floats(s, size, FloatPredicate::ALL[if is_inverted { code ^ 15 } else { code }], pair),
        is_inverted,
    }
}

fn integers(s: &mut Selector, size: Size, predicate: IntPredicate, [left, right]: [Value; 2]) -> Mask {
    use IntPredicate::*;
    let alone = |op| Step::new(op, size, left);
    let forwards = |op| Step::new(op, size, left).with(right);
    let backwards = |op| Step::new(op, size, right).with(left);
    let conjunction = bitwise::operands_of(s, left, Opcode::And);
    let (step, is_inverted) = match (predicate, constants::pattern_of(s, right), conjunction) {
        (Eq | Ne, Some(0), Some([one, other])) => (Step::new(Op::Cmtst, size, one).with(other), predicate == Eq),
        (Eq, Some(0), _) => (alone(Op::CmeqZero), false),
        (Ne, Some(0), _) => (alone(Op::Cmtst).with(left), false),
        (Sgt, Some(0), _) => (alone(Op::CmgtZero), false),
        (Sge, Some(0), _) | (Sgt, Some(u64::MAX), _) => (alone(Op::CmgeZero), false),
        (Slt, Some(0), _) => (alone(Op::CmltZero), false),
        (Sle, Some(0), _) => (alone(Op::CmleZero), false),
        (Slt, ..) if s.view.uniform(right) == Some(1) => (alone(Op::CmleZero), false),
        (Eq | Ne, ..) => (forwards(Op::Cmeq), predicate == Ne),
        (Sgt, ..) => (forwards(Op::Cmgt), false),
        (Sge, ..) => (forwards(Op::Cmge), false),
        (Ugt, ..) => (forwards(Op::Cmhi), false),
        (Uge, ..) => (forwards(Op::Cmhs), false),
        (Slt, ..) => (backwards(Op::Cmgt), false),
        (Sle, ..) => (backwards(Op::Cmge), false),
        (Ult, ..) => (backwards(Op::Cmhi), false),
        (Ule, ..) => (backwards(Op::Cmhs), false),
    };
    Mask { register: step.emit(s), is_inverted }
}

/// By a predicate that is false of NaN.
fn floats(s: &mut Selector, size: Size, predicate: FloatPredicate, [left, right]: [Value; 2]) -> Virtual {
    use FloatPredicate::*;
    let is_zero = constants::bits_of(s, right) == Some(0);
    let (op, with_zero, [first, second]) = match predicate {
        Oeq => (Op::Fcmeq, Op::FcmeqZero, [left, right]),
        Ogt => (Op::Fcmgt, Op::FcmgtZero, [left, right]),
        Oge => (Op::Fcmge, Op::FcmgeZero, [left, right]),
        Olt => (Op::Fcmgt, Op::FcmltZero, [right, left]),
        Ole => (Op::Fcmge, Op::FcmleZero, [right, left]),
        Ord if is_zero || left == right => return Step::new(Op::Fcmeq, size, left).with(left).emit(s),
        One | Ord => {
            let parts = [Olt, if predicate == One { Ogt } else { Oge }];
            let [less, rest] = parts.map(|part| floats(s, size, part, [left, right]));
            return binary(s, Op::OrrVector, bytes(size), less, rest);
        }
        _ => return constants::with_bits(s, size, 0),
    };
    if is_zero { Step::new(with_zero, size, left) } else { Step::new(op, size, first).with(second) }.emit(s)
}
