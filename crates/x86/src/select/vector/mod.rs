//! Operations on vectors. Most are one instruction. Those that SSE2 lacks are short sequences until some extension has
//! one.
//!
//! Without AVX-512, a comparison gives a mask with lanes as wide as those compared, and a select takes one.

mod access;
pub mod direct;
mod facts;
mod floats;
mod integers;
mod lanes;
mod long;
pub mod masks;
pub mod own;
mod shuffle;
mod step;

use std::cell::RefCell;

use lowr_codegen::machine::{Class, PoolEntry, Virtual};
use lowr_codegen::select::Select;
use lowr_ir::{Instruction, InstructionId, Intrinsic, Opcode, Result, Span, Type, Value, View};

pub use self::floats::{CURRENT_ROUNDING, FloatMask, rounding_mode};
pub use self::lanes::{bitcast, cross, extract, insert};
pub use self::shuffle::{Shuffle, shuffle};
use self::step::Step;
pub use self::step::fused;
use super::build::{Build, Mem, Rm};
use super::{Selector, address, float, integer, memory, symbols};
use crate::Subtarget;
use crate::features::Features;
use crate::instructions::{Field, Op, Width};
use crate::legality::{is_mask_type, lane_bits};
use crate::registers::{FILE, VECTOR_128};

/// The low byte of each lane of 16 bits.
const LOW_BYTES: u128 = u128::MAX / 0x101;
/// In the table of a `pshufb`.
const PICKS_ZERO: u8 = 0x80;

pub fn select(s: &mut Selector, id: InstructionId, instruction: &Instruction) -> Result<()> {
    let result = match is_mask_type(instruction.ty) {
        true => Some(masks::select(s, instruction)),
        false => Vectors::new(s, instruction.ty).compute(instruction),
    };
    result.map(|result| define(s, id, result)).ok_or_else(|| s.unsupported_instruction(instruction))
}

/// One that gives or takes a vector.
pub fn intrinsic(s: &mut Selector, id: InstructionId, intrinsic: Intrinsic, arguments: &[Value]) -> Result<()> {
    use Intrinsic::*;
    let (call, to) = (&s.view.function[id], s.result(id));
    let done = match (intrinsic, arguments) {
        (MaskedLoad | MaskedGather | MaskedExpandload, &[pointer, mask, kept]) => {
            access::select(s, intrinsic, Some(to), [kept, pointer, mask])
        }
        (MaskedStore | MaskedScatter | MaskedCompressstore, &[data, pointer, mask]) => {
            access::select(s, intrinsic, None, [data, pointer, mask])
        }
        (SignBits, &[mask]) if is_mask_type(s.view.type_of(mask)) => {
            masks::bits(s, to, mask);
            Some(())
        }
        (MaskOfBits, &[bits]) => Some(masks::of_bits(s, bits, call.ty.lanes())).map(|mask| s.copy(to, mask)),
        (_, &[first, ..]) => {
            let v = Vectors::new(s, s.view.type_of(first));
            let sequence =
                || v.integer_intrinsic(intrinsic, arguments).or_else(|| v.float_intrinsic(intrinsic, arguments));
            let result = v.step(call, None).map(|step| v.finish(step)).or_else(sequence);
            result.map(|result| s.copy(to, result))
        }
        _ => None,
    };
    done.ok_or_else(|| s.unsupported(&format!("this use of the intrinsic '{}'", intrinsic.name())))
}

/// A vector or a scalar, in memory if that saves an instruction.
fn any_operand(s: &mut Selector, value: Value) -> Rm {
    match s.view.type_of(value) {
        ty if ty.is_vector() => Vectors::new(s, ty).operand(value),
        ty if ty.is_float() => float::operand(s, value),
        _ => memory::operand(s, value),
    }
}

fn define(s: &mut Selector, id: InstructionId, result: Virtual) {
    let to = s.result(id);
    s.copy(to, result);
}

/// Builds instructions on vectors of one type. The selector sits in a cell, so that sequences nest as expressions.
struct Vectors<'v, 'a> {
    selector: RefCell<&'v mut Selector<'a>>,
    view: View<'a>,
    target: &'a Subtarget,
    ty: Type,
    class: Class,
    width: Width,
    /// Of a lane.
    bits: u32,
}

impl<'v, 'a> Vectors<'v, 'a> {
    fn new(s: &'v mut Selector<'a>, ty: Type) -> Self {
        let class = s.target.class(ty).unwrap_or(VECTOR_128);
        let width = Width::of_bytes(FILE.class(class).spill.size);
        Vectors { view: s.view, target: s.target, ty, selector: s.into(), class, width, bits: lane_bits(ty) }
    }

    fn with<T>(&self, work: impl FnOnce(&mut Selector<'a>) -> T) -> T {
        work(&mut self.selector.borrow_mut())
    }

    fn has(&self, feature: Features) -> bool {
        self.target.has(feature)
    }

    fn has_op(&self, op: Op) -> bool {
        self.target.has_op(direct::at_width(op, self.width), self.width)
    }

    fn compute(&self, instruction: &Instruction) -> Option<Virtual> {
        use Opcode::*;
        let (operands, opcode) = (self.view.operands(instruction), instruction.opcode);
        if let Some(step) = self.step(instruction, None) {
            return Some(self.finish(step));
        }
        Some(match opcode {
            Mul => {
                let (left, right) = self.with(|s| integer::ordered(s, operands, true));
                self.multiply(left, right)
            }
            Shl | LShr | AShr => self.shift(opcode, operands[0], operands[1]),
            ICmp | FCmp => self.wide_test(instruction),
            Select => self.select(operands[0], operands[1], operands[2]),
            FNeg => self.binary(Op::Xorps, self.register(operands[0]), self.splat(self.sign_bit())),
            SExt | ZExt if is_mask_type(self.view.type_of(operands[0])) => {
                self.extend_mask(operands[0], opcode == SExt)
            }
            _ => return None,
        })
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
        let value = self.uncast(value);
        let may_fold = |load: &Instruction| {
            (self.has(Features::AVX) || load.access().align.bytes() >= 16) && !self.with(|s| s.is_non_temporal(load))
        };
        if self.view.defined_by(value, Opcode::Load).is_some_and(may_fold)
            && let Some(memory) = self.with(|s| memory::loaded(s, value))
        {
            return memory.into();
        }
        if self.view.lane(value, 0).is_none() || facts::is_zero(self.view, value) {
            return self.register(value).into();
        }
        let entry = self.with(|s| s.pooled(PoolEntry::Value(value)));
        self.with(|s| symbols::anchored(s, entry)).into()
    }

    /// The vector that `value` is only another view of.
    fn uncast(&self, value: Value) -> Value {
        let cast = self.with(|s| s.foldable(value)).filter(|it| it.opcode == Opcode::BitCast);
        cast.map(|it| self.view.operands(it)[0]).filter(|&it| self.view.type_of(it).is_vector()).unwrap_or(value)
    }

    /// For an instruction that reads only the first `bytes`. The load of a short vector is that of one lane.
    fn low_operand(&self, value: Value, bytes: u32) -> Rm {
        let vector = self.uncast(value);
        let lane = self
            .with(|s| lanes::insertion(s, vector))
            .filter(|&(_, lane, index)| index == 0 && self.view.type_of(lane).bits() >= 8 * bytes);
        lane.and_then(|(_, lane, _)| self.with(|s| memory::loaded(s, lane)))
            .map_or_else(|| self.operand(value), Rm::Memory)
    }

    fn in_register(&self, operand: Rm) -> Virtual {
        match operand {
            Rm::Register(register) => register,
            Rm::Memory(_) => self.unary(Op::Movups, operand),
        }
    }

    /// A constant with these bits in each 128 of its own.
    fn constant(&self, bits: u128) -> Rm {
        if self.width == Width::Xmm {
            return self.with(|s| float::pooled(s, bits, 16)).into();
        }
        self.table(|byte| bits.to_le_bytes()[byte as usize % 16])
    }

    /// A constant, byte by byte.
    fn table(&self, byte: impl Fn(u32) -> u8) -> Rm {
        self.with(|s| {
            let bytes = Span::extend(&mut s.machine.pool_bytes, (0..self.width.bytes()).map(byte));
            let entry = s.pooled(PoolEntry::Bytes(bytes));
            symbols::anchored(s, entry).into()
        })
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
        self.finish(build.into())
    }

    fn finish(&self, mut step: Step) -> Virtual {
        step.build = step.build.as_op(direct::at_width(step.build.op(), step.build.width()));
        self.with(|s| {
            let to = s.temporary(self.class);
            step.emit(s, to);
            to
        })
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
        if !self.has(Features::AVX) {
            return self.or(self.and(if_set, mask), self.binary(Op::Pandn, mask, if_clear));
        }
        let op = if self.has_op(Op::PblendvbVex) { Op::PblendvbVex } else { Op::BlendvpsVex };
        let build = op.sized(self.width).reg(self.in_register(if_clear.into())).rm(if_set);
        self.finish(Step::from(build).with(mask, Field::Mask))
    }

    fn select(&self, mask: Value, if_set: Value, if_clear: Value) -> Virtual {
        if let Some(extreme) = self.float_extreme(mask, if_set, if_clear) {
            return self.finish(extreme);
        }
        if is_mask_type(self.view.type_of(mask)) && self.target.masks(self.ty) {
            return self.select_by_register(mask, if_set, if_clear);
        }
        let mask = self.wide_mask(mask);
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
