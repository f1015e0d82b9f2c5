//! The lanes of the IR's vectors: taking them out, packing them, and computing on two at once.

use lowr_codegen::legalise::Operation;
use lowr_ir::{IntPredicate, Intrinsic, Opcode, Result, Type};
use smallvec::{SmallVec, smallvec};

use super::build::{Made, number};
use super::{Dword, Dwords, Scalar, Selector};
use crate::instructions::Op::{self, *};
use crate::instructions::fields::{NEGATE_HIGH, NEGATE_LOW};
use crate::legality::lane_bits;
use crate::machine::Instruction;

/// One of a dword's bytes.
pub type Byte = (Dword, u8);

const ANY: Byte = (Dword::Undefined, 0);
/// What `v_perm_b32` selects to get zero.
const SELECT_ZERO: u32 = 12;

impl Selector<'_> {
    pub(super) fn lane(&mut self, vector: &[Dword], ty: Type, index: u32) -> Dwords {
        let (bits, start) = (lane_bits(ty), (index * lane_bits(ty) / 8) as usize);
        if bits >= 32 {
            return vector[start / 4..][..bits as usize / 32].into();
        }
        let bytes = [0, 1].map(|byte| self.source_of((vector[start / 4], (start % 4 + byte).min(3) as u8)));
        // A lane that was packed here is still at hand.
        let is_together = bits == 8 || bytes[1] == (bytes[0].0, bytes[0].1 + 1);
        let (dword, byte) = if is_together { bytes[0] } else { (vector[start / 4], (start % 4) as u8) };
        smallvec![if dword == Dword::Undefined { dword } else { self.shift(Opcode::LShr, dword, 8 * u32::from(byte)) }]
    }

    pub(super) fn pack(&mut self, ty: Type, lanes: &[Dwords]) -> Dwords {
        let size = (lane_bits(ty) / 8) as u8;
        if size >= 4 {
            return lanes.iter().flatten().copied().collect();
        }
        let bytes = Vec::from_iter(lanes.iter().flat_map(|lane| (0..size).map(|byte| (lane[0], byte))));
        bytes.chunks(4).map(|bytes| self.gather(bytes)).collect()
    }

    pub(super) fn reverse_bytes(&mut self, value: &[Dword], count: usize) -> Dwords {
        let bytes = Vec::from_iter((0..count).rev().map(|byte| (value[byte / 4], byte as u8 % 4)));
        bytes.chunks(4).map(|bytes| self.gather(bytes)).collect()
    }

    /// Looks through shifts and earlier gatherings.
    fn source_of(&self, (dword, byte): Byte) -> Byte {
        match self.made_here(dword) {
            Made::Gathered(index) => self.buffers.gathered[index as usize][usize::from(byte)],
            Made::By(Opcode::LShr, inner, Dword::Number(count))
                if count % 8 == 0 && count / 8 + u32::from(byte) < 4 =>
            {
                (inner, byte + count as u8 / 8)
            }
            _ => (dword, byte),
        }
    }

    /// The dword with these bytes. Any that are missing are arbitrary.
    pub(super) fn gather(&mut self, bytes: &[Byte]) -> Dword {
        let bytes: [Byte; 4] = std::array::from_fn(|index| bytes.get(index).map_or(ANY, |&it| self.source_of(it)));
        let given = || (0..4).zip(bytes).filter(|(_, byte)| byte.0 != Dword::Undefined);
        let known = |(dword, byte): Byte| number(dword).map(|bits| bits >> (8 * byte) & 0xff);
        let Some((start, (first, from))) = given().next() else { return Dword::Undefined };
        if let Some(bits) = given().map(|(at, byte)| Some(known(byte)? << (8 * at))).sum() {
            return Dword::Number(bits);
        }
        if given().all(|(at, byte)| byte == (first, from + at - start)) {
            let opcode = if from < start { Opcode::Shl } else { Opcode::LShr };
            return self.shift(opcode, first, 8 * u32::from(from.abs_diff(start)));
        }
        let mut sources = SmallVec::<[Dword; 4]>::new();
        given()
            .filter(|it| known(it.1) != Some(0))
            .for_each(|(_, (it, _))| sources.extend((!sources.contains(&it)).then_some(it)));
        let are_halves = [0, 2].iter().all(|&at| bytes[at].1 == 0 && bytes[at + 1] == (bytes[at].0, 1));
        let result = if sources.len() > 2 {
            let [low, high] = [0, 2].map(|at| self.gather(&bytes[at..at + 2]));
            self.op(v_perm_b32, &[high, low, Dword::Number(0x0504_0100)])
        } else if are_halves && self.is_scalar(&sources) {
            self.op(s_pack_ll_b32_b16, &[bytes[0].0, bytes[2].0])
        } else {
            let selector = |(dword, byte): Byte| {
                sources.iter().position(|&it| it == dword).map(|it| 4 * it as u32 + u32::from(byte))
            };
            let selectors = (0..4).zip(bytes).map(|(at, byte)| selector(byte).unwrap_or(SELECT_ZERO) << (8 * at)).sum();
            self.op(v_perm_b32, &[sources[sources.len() - 1], sources[0], Dword::Number(selectors)])
        };
        self.buffers.gathered.push(bytes);
        self.made_as(result, Made::Gathered(self.buffers.gathered.len() as u32 - 1))
    }

    pub(super) fn lanes(&mut self, vector: &[Dword], ty: Type) -> Vec<Dwords> {
        (0..ty.lanes()).map(|index| self.lane(vector, ty, index)).collect()
    }

    pub(super) fn rearrange(&mut self, operation: Operation, from: Type, values: &[Dwords]) -> Dwords {
        let (ty, last) = (operation.ty(), operation.operands[operation.operands.len() - 1]);
        if operation.opcode() == Opcode::ShuffleVector {
            let undefined = smallvec![Dword::Undefined; lane_bits(ty).div_ceil(32) as usize];
            let lane = |index| match self.view.lane(last, index).map(|pick| pick as u32) {
                Some(pick) if pick < 2 * from.lanes() => {
                    self.lane(&values[(pick / from.lanes()) as usize], from, pick % from.lanes())
                }
                _ => Dwords::clone(&undefined),
            };
            let lanes = Vec::from_iter((0..ty.lanes()).map(lane));
            return self.pack(ty, &lanes);
        }
        let index = self.resized(&values[values.len() - 1], self.view.type_of(last), Type::I32, false);
        let (known, new) =
            (number(index[0]).map(|it| it.min(from.lanes() - 1)), (values.len() == 3).then(|| &values[1]));
        let mut lanes = match (known, new) {
            (Some(lane), None) => return self.lane(&values[0], from, lane),
            (Some(lane), Some(new)) => return self.with_lane(&values[0], from, lane, new),
            _ => self.lanes(&values[0], from),
        };
        for number in 0..lanes.len() {
            let is_it = self.compare_integers(IntPredicate::Eq, &index, &[Dword::Number(number as u32)]);
            let changed = if new.is_some() { number } else { 0 };
            lanes[changed] = self.choose(&is_it, new.unwrap_or(&lanes[number]), &lanes[changed]);
        }
        if new.is_some() { self.pack(ty, &lanes) } else { lanes.swap_remove(0) }
    }

    fn with_lane(&mut self, vector: &[Dword], ty: Type, lane: u32, new: &[Dword]) -> Dwords {
        let (size, mut result) = (lane_bits(ty) as usize / 8, Dwords::from(vector));
        let (at, start) = (lane as usize * size / 4, lane as usize * size % 4);
        if size >= 4 {
            result[at..][..new.len()].copy_from_slice(new);
        } else {
            let byte = |byte: usize| {
                if (start..start + size).contains(&byte) {
                    (new[0], (byte - start) as u8)
                } else {
                    (vector[at], byte as u8)
                }
            };
            result[at] = self.gather(&[0, 1, 2, 3].map(byte));
        }
        result
    }

    pub(super) fn each_lane(&mut self, operation: Operation, from: Type, values: &[Dwords]) -> Result<Dwords> {
        let (ty, Operation { instruction, intrinsic, operands }) = (operation.ty(), operation);
        if let Some(result) = self.in_pairs(operation, values) {
            return Ok(result);
        }
        let mut lanes = Vec::with_capacity(ty.lanes() as usize);
        for index in 0..ty.lanes() {
            let lane = |(&operand, value): (_, &Dwords)| match self.view.type_of(operand) {
                ty if ty.is_vector() => self.lane(value, ty, index),
                _ => value.clone(),
            };
            let operands = &SmallVec::<[Dwords; 3]>::from_iter(operands.iter().zip(values).map(lane));
            lanes.push(self.scalar(Scalar {
                instruction,
                intrinsic,
                to: ty.scalar(),
                from: from.scalar(),
                operands,
            })?);
        }
        Ok(self.pack(ty, &lanes))
    }

    fn in_pairs(&mut self, operation: Operation, values: &[Dwords]) -> Option<Dwords> {
        let (op, opcode) = (packed(operation)?, operation.opcode());
        let mut instruction = Instruction::new(op);
        if opcode == Opcode::FSub {
            instruction = instruction.with(NEGATE_LOW, 2).with(NEGATE_HIGH, 2);
        }
        let size = op.row().results()[0].dwords();
        let pair = |start: usize| {
            let mut sources =
                SmallVec::<[&[Dword]; 3]>::from_iter(values.iter().map(|value| &value[start..start + size]));
            if matches!(opcode, Opcode::Shl | Opcode::LShr | Opcode::AShr) {
                sources.reverse();
            }
            self.place(instruction.clone(), &sources)
        };
        Some((0..values[0].len()).step_by(size).flat_map(pair).collect())
    }
}

fn packed(operation: Operation) -> Option<Op> {
    use Intrinsic::*;
    use Opcode::*;
    let ty = operation.ty();
    Some(match (ty.scalar(), operation.opcode(), operation.intrinsic) {
        (Type::I16, Add, _) => v_pk_add_u16,
        (Type::I16, Sub, _) => v_pk_sub_u16,
        (Type::I16, Mul, _) => v_pk_mul_lo_u16,
        (Type::I16, Shl, _) => v_pk_lshlrev_b16,
        (Type::I16, LShr, _) => v_pk_lshrrev_b16,
        (Type::I16, AShr, _) => v_pk_ashrrev_i16,
        (Type::I16, _, Some(Smin)) => v_pk_min_i16,
        (Type::I16, _, Some(Smax)) => v_pk_max_i16,
        (Type::I16, _, Some(Umin)) => v_pk_min_u16,
        (Type::I16, _, Some(Umax)) => v_pk_max_u16,
        (Type::HALF, FAdd | FSub, _) => v_pk_add_f16,
        (Type::HALF, FMul, _) => v_pk_mul_f16,
        (Type::HALF, _, Some(Fma | Fmuladd)) => v_pk_fma_f16,
        _ if ty.lanes() % 2 == 1 => return None,
        (Type::FLOAT, FAdd | FSub, _) => v_pk_add_f32,
        (Type::FLOAT, FMul, _) => v_pk_mul_f32,
        (Type::FLOAT, _, Some(Fma | Fmuladd)) => v_pk_fma_f32,
        _ => return None,
    })
}
