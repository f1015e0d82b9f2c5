//! Operations on vectors. Those that SSE2 lacks are short sequences, and later extensions shorten some of them.
//!
//! A comparison gives a mask with lanes as wide as those compared, and a select takes one.

mod facts;
mod floats;
mod integers;
mod lanes;
mod shuffle;

use std::cell::RefCell;

use lowr_codegen::machine::{Class, PoolEntry, Virtual};
use lowr_codegen::select::Select;
use lowr_ir::{Instruction, InstructionId, Intrinsic, Opcode, Result, Type, Value, View};

pub use self::floats::{FloatMask, rounding_mode};
pub use self::lanes::{bitcast, cross, extract, insert};
pub use self::shuffle::shuffle;
use super::build::{Build, Rm};
use super::{Selector, address, float, integer, memory, unsupported};
use crate::features::Features;
use crate::instructions::{Op, Width};
use crate::legality::lane_bits;
use crate::registers::{FILE, VECTOR_128};

pub fn select(s: &mut Selector, id: InstructionId, instruction: &Instruction) -> Result<()> {
    use Opcode::*;
    let (operands, opcode) = (s.view.operands(instruction), instruction.opcode);
    let (left, right) = match operands {
        [_, _] => integer::ordered(s, operands, opcode.is_commutative()),
        _ => (operands[0], operands[0]),
    };
    let v = Vectors::new(s, s.view.type_of(left));
    let result = match opcode {
        Add => v.add(v.register(left), v.operand(right)),
        Sub => v.subtract(v.register(left), v.operand(right)),
        Mul => v.multiply(left, right),
        And => v.and(v.register(left), v.operand(right)),
        Or => v.or(v.register(left), v.operand(right)),
        Xor => v.xor(v.register(left), v.operand(right)),
        Shl | LShr | AShr => v.shift(opcode, left, right),
        ICmp => v.compare(instruction.int_predicate(), left, right),
        FCmp => v.compare_floats(instruction.float_predicate(), left, right),
        Select => v.select(operands[0], operands[1], operands[2]),
        FAdd | FSub | FMul | FDiv => v.float_arithmetic(opcode, v.register(left), v.operand(right)),
        FNeg => v.binary(Op::Xorps, v.register(left), v.splat(v.sign_bit())),
        SiToFp | FpToSi | FpExt | FpTrunc => v.convert(opcode, left, instruction.ty),
        _ => return Err(unsupported(s, instruction)),
    };
    define(s, id, result);
    Ok(())
}

/// One whose first argument is a vector.
pub fn intrinsic(s: &mut Selector, id: InstructionId, intrinsic: Intrinsic, arguments: &[Value]) -> Result<()> {
    let v = Vectors::new(s, s.view.type_of(arguments[0]));
    match v.integer_intrinsic(intrinsic, arguments).or_else(|| v.float_intrinsic(intrinsic, arguments)) {
        Some(result) => define(s, id, result),
        None => return Err(s.unsupported(&format!("this use of the intrinsic '{}'", intrinsic.name()))),
    }
    Ok(())
}

fn define(s: &mut Selector, id: InstructionId, result: Virtual) {
    let to = s.result(id);
    s.copy(to, result);
}

/// Builds instructions on vectors of one type. The selector sits in a cell, so that sequences nest as expressions.
struct Vectors<'v, 'a> {
    selector: RefCell<&'v mut Selector<'a>>,
    view: View<'a>,
    class: Class,
    width: Width,
    /// Of a lane.
    bits: u32,
}

impl<'v, 'a> Vectors<'v, 'a> {
    fn new(s: &'v mut Selector<'a>, ty: Type) -> Self {
        let class = s.target.class(ty).unwrap_or(VECTOR_128);
        let width = Width::of_bytes(FILE.class(class).spill.size);
        Vectors { view: s.view, selector: s.into(), class, width, bits: lane_bits(ty) }
    }

    fn with<T>(&self, work: impl FnOnce(&mut Selector<'a>) -> T) -> T {
        work(&mut self.selector.borrow_mut())
    }

    fn has(&self, feature: Features) -> bool {
        self.with(|s| s.target.has(feature))
    }

    /// The choice for lanes of 8, 16, 32 or 64 bits.
    fn by_lane<T: Copy>(&self, choices: [T; 4]) -> T {
        choices[self.bits.ilog2() as usize - 3]
    }

    fn sign_bit(&self) -> u64 {
        1 << (self.bits - 1)
    }

    fn register(&self, value: Value) -> Virtual {
        self.with(|s| s.register(value))
    }

    /// In memory if it is a constant or a load that can be folded. Without AVX, that needs alignment.
    fn operand(&self, value: Value) -> Rm {
        let is_aligned = |load: &Instruction| load.access().align.bytes() >= 16;
        let may_fold = self.has(Features::AVX) || self.view.defined_by(value, Opcode::Load).is_some_and(is_aligned);
        if may_fold && let Some(memory) = self.with(|s| memory::loaded(s, value)) {
            return memory.into();
        }
        if self.view.lane(value, 0).is_none() || facts::is_zero(self.view, value) {
            return self.register(value).into();
        }
        let entry = self.with(|s| s.pooled(PoolEntry::Value(value)));
        self.with(|s| address::anchored(s, entry)).into()
    }

    fn in_register(&self, operand: Rm) -> Virtual {
        match operand {
            Rm::Register(register) => register,
            Rm::Memory(_) => self.unary(Op::Movups, operand),
        }
    }

    /// A constant with these bits in each 128 of its own.
    fn constant(&self, bits: u128) -> Rm {
        let memory = self.with(|s| float::pooled(s, bits, 16));
        if self.width == Width::Xmm { memory.into() } else { self.unary(Op::Broadcastf128, memory).into() }
    }

    fn splat(&self, lane: u64) -> Rm {
        let ones = u128::MAX >> (128 - self.bits);
        self.constant((u128::from(lane) & ones) * (u128::MAX / ones))
    }

    fn zero(&self) -> Virtual {
        self.with(|s| {
            let zero = s.temporary(self.class);
            float::number(s, zero, Type::DOUBLE, 0);
            zero
        })
    }

    fn make(&self, build: Build) -> Virtual {
        self.with(|s| build.make(s, self.class))
    }

    fn unary(&self, op: Op, source: impl Into<Rm>) -> Virtual {
        self.make(op.sized(self.width).rm(source))
    }

    fn unary_with(&self, op: Op, source: impl Into<Rm>, number: u32) -> Virtual {
        self.make(op.sized(self.width).rm(source).number(number.into()))
    }

    fn binary(&self, op: Op, left: Virtual, right: impl Into<Rm>) -> Virtual {
        self.make(op.sized(self.width).reg(left).rm(right))
    }

    fn binary_with(&self, op: Op, left: Virtual, right: impl Into<Rm>, number: u32) -> Virtual {
        self.make(op.sized(self.width).reg(left).rm(right).number(number.into()))
    }

    fn and(&self, left: Virtual, right: impl Into<Rm>) -> Virtual {
        self.binary(Op::Pand, left, right)
    }

    fn or(&self, left: Virtual, right: impl Into<Rm>) -> Virtual {
        self.binary(Op::Por, left, right)
    }

    fn xor(&self, left: Virtual, right: impl Into<Rm>) -> Virtual {
        self.binary(Op::Pxor, left, right)
    }

    /// `order` names the 32-bit lane that each one takes its value from.
    fn permute(&self, vector: impl Into<Rm>, order: [u32; 4]) -> Virtual {
        self.unary_with(Op::Pshufd, vector, selectors(order))
    }

    fn blend(&self, mask: Virtual, if_set: Virtual, if_clear: impl Into<Rm>) -> Virtual {
        self.or(self.and(if_set, mask), self.binary(Op::Pandn, mask, if_clear))
    }

    fn select(&self, mask: Value, if_set: Value, if_clear: Value) -> Virtual {
        let mask = self.register(mask);
        match [if_set, if_clear].map(|value| facts::is_zero(self.view, value)) {
            [true, _] => self.binary(Op::Pandn, mask, self.operand(if_clear)),
            [_, true] => self.and(mask, self.operand(if_set)),
            _ => self.blend(mask, self.register(if_set), self.operand(if_clear)),
        }
    }
}

/// The immediate that gives each of four lanes a choice of four.
fn selectors(order: [u32; 4]) -> u32 {
    order.iter().rev().fold(0, |selectors, lane| selectors << 2 | lane & 3)
}
