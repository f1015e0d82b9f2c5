//! The operations that take a few instructions.

use lowr_codegen::legalise::Operation;
use lowr_codegen::machine::Virtual;
use lowr_ir::{Instruction, Intrinsic, Opcode};

use super::{Selector, binary, bytes, constants, unary};
use crate::instructions::{Op, Size};
use crate::registers::SIMD_128;

pub fn select(s: &mut Selector, instruction: &Instruction) -> Option<Virtual> {
    use Intrinsic::*;
    let Operation { intrinsic, operands, .. } = Operation::of(s.view, instruction);
    let (size, first) = (Size::of(instruction.ty), s.register(*operands.first()?));
    match intrinsic {
        Some(Ctpop) => return Some(count_ones(s, size, first)),
        Some(Bitreverse) => return Some(reverse_bits(s, size, first)),
        Some(Cttz) => {
            let reversed = reverse_bits(s, size, first);
            return Some(unary(s, Op::ClzVector, size, reversed));
        }
        _ => {}
    }
    let second = s.register(*operands.get(1)?);
    Some(match (instruction.opcode, intrinsic) {
        (Opcode::Mul, _) => multiply_doubles(s, first, second),
        (opcode @ (Opcode::LShr | Opcode::AShr), _) => {
            let counts = unary(s, Op::NegVector, size, second);
            binary(s, if opcode == Opcode::LShr { Op::Ushl } else { Op::Sshl }, size, first, counts)
        }
        (_, Some(extreme @ (Smin | Smax | Umin | Umax))) => {
            let op = if matches!(extreme, Smin | Smax) { Op::Cmgt } else { Op::Cmhi };
            let [if_greater, otherwise] =
                if matches!(extreme, Smax | Umax) { [first, second] } else { [second, first] };
            Op::Bsl.at(bytes(size)).d(binary(s, op, size, first, second)).n(if_greater).m(otherwise).simd_value(s)
        }
        (_, Some(Copysign)) => {
            let signs = constants::repeated(s, size, 1 << (size.bits() - 1));
            Op::Bit.at(bytes(size)).d(first).n(second).m(signs).simd_value(s)
        }
        _ => return None,
    })
}

fn count_ones(s: &mut Selector, size: Size, vector: Virtual) -> Virtual {
    let of_bytes = unary(s, Op::Cnt, bytes(size), vector);
    (0..size.lane_log2()).fold(of_bytes, |counts, lane| unary(s, Op::Uaddlp, Size(lane).vector(size.is_long()), counts))
}

fn reverse_bits(s: &mut Selector, size: Size, vector: Virtual) -> Virtual {
    let swap =
        [None, Some(Op::Rev16Vector), Some(Op::Rev32Vector), Some(Op::Rev64Vector)][usize::from(size.lane_log2())];
    let swapped = swap.map_or(vector, |op| unary(s, op, bytes(size), vector));
    unary(s, Op::RbitVector, bytes(size), swapped)
}

/// Only the general registers multiply 64 bits.
fn multiply_doubles(s: &mut Selector, left: Virtual, right: Virtual) -> Virtual {
    let [low, high] = [0, 1].map(|lane| {
        let [left, right] = [left, right].map(|vector| Op::UmovDouble.wide().n(vector).second(lane).value(s));
        Op::Mul.wide().n(left).m(right).value(s)
    });
    let half = Op::FmovIn.wide().n(low).make(s, SIMD_128);
    Op::MovToLane.wide().d(half).n(high).second(1).make(s, SIMD_128)
}
