//! Casts.

use lowr_ir::{IntPredicate, Intrinsic, Opcode, Type};
use smallvec::smallvec;

use super::build::{Made, number};
use super::float::constant;
use super::values::size_of;
use super::{Dword, Dwords, ONES, Scalar, Selector, ZERO};
use crate::attributes::address_space::{BUFFER, FLAT, SHARED};
use crate::instructions::Op::*;
use crate::legality::lane_bits;
use crate::registers::{PRIVATE_BASE, SHARED_BASE};

const ONE: Dword = Dword::Number(1);

impl Selector<'_> {
    pub(super) fn cast(&mut self, Scalar { instruction, to, from, operands, .. }: Scalar) -> Option<Dwords> {
        use Opcode::*;
        let (value, opcode) = (&operands[0][..], instruction.opcode);
        Some(match opcode {
            Trunc | ZExt | SExt | PtrToInt | IntToPtr => self.resized(value, from, to, opcode == SExt),
            FpExt => self.wide(if from == Type::HALF { v_cvt_f32_f16 } else { v_cvt_f64_f32 }, &[value]),
            FpTrunc => self.wide(if to == Type::HALF { v_cvt_f16_f32 } else { v_cvt_f32_f64 }, &[value]),
            SiToFp | UiToFp if to == Type::DOUBLE => self.double_of(value, opcode == SiToFp),
            SiToFp | UiToFp => self.float_of(value, opcode == SiToFp),
            FpToSi | FpToUi => self.float_to_integer(from, value, to, opcode == FpToSi),
            AddrSpaceCast => return self.cast_address(value, from, to, true),
            _ => return None,
        })
    }

    pub(super) fn resized(&mut self, value: &[Dword], from: Type, to: Type, is_signed: bool) -> Dwords {
        if to == Type::I1 {
            let bit = self.bitwise(Opcode::And, value[0], ONE);
            return self.compare_integers(IntPredicate::Ne, &[bit], &[ZERO]);
        }
        let mut result = match from {
            Type::I1 => self.choose(value, &[if is_signed { ONES } else { ONE }], &[ZERO]),
            _ if lane_bits(to) > lane_bits(from) => self.extended(value, from, is_signed),
            _ => value.into(),
        };
        let filling = if is_signed && size_of(to) > result.len() { self.sign(&result) } else { ZERO };
        result.resize(size_of(to), filling);
        result
    }

    /// The high dword of the flat addresses that reach the local data share, or the stack.
    pub(super) fn aperture(&mut self, space: u32) -> Dword {
        let base = if space == SHARED { SHARED_BASE } else { PRIVATE_BASE }.first as u8;
        self.wide(s_mov_b64, &[&[Dword::Fixed(base), Dword::Fixed(base + 1)]])[1]
    }

    pub(super) fn in_aperture(&mut self, address: Dword, space: u32) -> Dwords {
        smallvec![address, self.aperture(space)]
    }

    /// Where an address has 32 bits, zero is a real one, and all ones stand for null.
    pub(super) fn cast_address(&mut self, value: &[Dword], from: Type, to: Type, may_be_null: bool) -> Option<Dwords> {
        let is_in_frame = matches!(
            (value[0], self.made(value[0])),
            (Dword::Fixed(_), _) | (_, Made::By(Opcode::Add, Dword::Fixed(_), _))
        );
        let (result, null, new_null): (Dwords, &[Dword], &[Dword]) = match (value.len(), size_of(to)) {
            _ if [from, to].map(Type::address_space).contains(&BUFFER) => return None,
            (2, 2) => return Some(value.into()),
            (1, 2) if to.address_space() == FLAT => {
                (self.in_aperture(value[0], from.address_space()), &[ONES], &[ZERO; 2])
            }
            (2, 1) if from.address_space() == FLAT => (value[..1].into(), &[ZERO; 2], &[ONES]),
            _ => return None,
        };
        if !may_be_null || is_in_frame {
            return Some(result);
        }
        let is_null = self.compare_integers(IntPredicate::Eq, value, null);
        Some(self.choose(&is_null, new_null, &result))
    }

    /// Both dwords convert exactly, so only their sum rounds.
    pub(super) fn double_of(&mut self, value: &[Dword], is_signed: bool) -> Dwords {
        let top = self.wide(if is_signed { v_cvt_f64_i32 } else { v_cvt_f64_u32 }, &[&value[value.len() - 1..]]);
        let &[low, high] = value else { return top };
        let low = self.wide(v_cvt_f64_u32, &[&[low]]);
        if number(high) == Some(0) {
            return low;
        }
        let high = self.scaled(Type::DOUBLE, &top, Dword::Number(32));
        self.wide(v_add_f64, &[&high, &low])
    }

    /// Of two dwords, converts the 32 bits from the highest that is set, with a note in the lowest of any below them.
    fn float_of(&mut self, value: &[Dword], is_signed: bool) -> Dwords {
        if value.len() == 1 || self.wide_bits(value) <= 32 {
            return self
                .wide(if is_signed && value.len() == 1 { v_cvt_f32_i32 } else { v_cvt_f32_u32 }, &[&value[..1]]);
        }
        let magnitude = if is_signed { self.magnitude(value) } else { value.into() };
        let zeros = self.leading_zeros(magnitude[1]);
        let raised = self.shifted(Opcode::Shl, &magnitude, zeros);
        let is_inexact = self.extreme(Intrinsic::Umin, &raised[..1], &[ONE]);
        let top = self.bitwise(Opcode::Or, raised[1], is_inexact[0]);
        let (float, exponent) = (self.op(v_cvt_f32_u32, &[top]), self.subtract(Dword::Number(32), zeros));
        let float = self.scaled(Type::FLOAT, &[float], exponent);
        if is_signed {
            smallvec![self.op(v_bfi_b32, &[Dword::Number(u32::MAX >> 1), float[0], value[1]])]
        } else {
            float
        }
    }

    pub(super) fn float_to_integer(&mut self, from: Type, value: &[Dword], to: Type, is_signed: bool) -> Dwords {
        if to == Type::I32 {
            let ops =
                if from == Type::DOUBLE { [v_cvt_u32_f64, v_cvt_i32_f64] } else { [v_cvt_u32_f32, v_cvt_i32_f32] };
            return self.wide(ops[usize::from(is_signed)], &[value]);
        }
        let double = if from == Type::DOUBLE { value.into() } else { self.wide(v_cvt_f64_f32, &[value]) };
        self.pair_of(&double, is_signed)
    }

    /// A double as an integer of two dwords.
    pub(super) fn pair_of(&mut self, value: &[Dword], is_signed: bool) -> Dwords {
        let (ty, whole) = (Type::DOUBLE, self.wide(v_trunc_f64, &[value]));
        let lowered = self.scaled(ty, &whole, Dword::Number(-32i32 as u32));
        let high = self.wide(v_floor_f64, &[&lowered]);
        let low = self.residue(ty, &high, &constant(ty, 2f64.powi(32)), &whole);
        smallvec![
            self.float_to_integer(ty, &low, Type::I32, false)[0],
            self.float_to_integer(ty, &high, Type::I32, is_signed)[0]
        ]
    }
}
