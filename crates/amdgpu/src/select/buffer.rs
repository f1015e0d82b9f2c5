//! Accesses through a buffer's descriptor, which the hardware checks against its size.

use lowr_codegen::legalise::Operation;
use lowr_ir::{InstructionId, Opcode, Result, Type, bail};
use smallvec::smallvec;

use super::build::{Made, dwords_of, number};
use super::intrinsic::immediate;
use super::memory::{Manner, SIZES, byte_count};
use super::{Dword, Dwords, Selector, ZERO};
use crate::instructions::Op::{self, *};
use crate::instructions::Space;
use crate::instructions::fields::{HAS_INDICES, HAS_OFFSETS};
use crate::intrinsics::Action;
use crate::machine::Role;
use crate::registers::Bank;

/// In the last argument: the bits for `sc0`, `nt` and `sc1`, and that for a volatile access.
const POLICY_BITS: [u32; 3] = [0, 1, 4];
const VOLATILE_BIT: u32 = 31;

impl Selector<'_> {
    /// From an address, a stride, a size and flags.
    pub(super) fn make_buffer(&mut self, sources: &[&[Dword]]) -> Dwords {
        let high = self.bitwise(Opcode::And, sources[0][sources[0].len() - 1], Dword::Number(0xffff));
        let stride = self.shift(Opcode::Shl, sources[1][0], 16);
        smallvec![sources[0][0], self.bitwise(Opcode::Or, high, stride), sources[2][0], sources[3][0]]
    }

    /// The arguments are any data, the descriptor, any index, each lane's offset, the wave's, and the policy.
    pub(super) fn buffer_access(
        &mut self,
        id: InstructionId,
        action: Action,
        operation: Operation,
        sources: &[&[Dword]],
    ) -> Result<Dwords> {
        let (has_index, data_count) = match action {
            Action::BufferLoad(has_index) => (has_index, 0),
            Action::BufferStore(has_index) => (has_index, 1),
            Action::BufferAtomic(has_index, [op, _]) => (has_index, 1 + usize::from(op == atomic_cmpswap)),
            _ => {
                return self.buffer_access(
                    id,
                    Action::BufferLoad(false),
                    operation,
                    &[sources[0], sources[1], &[ZERO], sources[2]],
                );
            }
        };
        let ty = if data_count == 0 { operation.ty() } else { self.view.type_of(operation.operands[0]) };
        let (data, rest) = sources.split_at(data_count);
        let &[descriptor @ [_, _, _, _], .., &[offset], &[shared_offset], policy] = rest else {
            bail!("the intrinsic has the wrong type")
        };
        let (data, policy, is_used) = (data.concat(), immediate(policy)?, self.is_used(id));
        let is_volatile = policy >> VOLATILE_BIT != 0;
        let mut manner = Manner::default();
        (manner.policy, manner.is_pinned) =
            (POLICY_BITS.map(|bit| policy >> bit & 1 != 0 || is_volatile && bit != 1), is_volatile);
        let op = match action {
            Action::BufferAtomic(_, ops) => {
                manner.policy[0] = is_used;
                Some(if ty.scalar() == Type::HALF { atomic_pk_add_f16 } else { ops[usize::from(byte_count(ty) == 8)] })
            }
            _ => SIZES.iter().find(|size| size.0 == byte_count(ty)).map(|size| size.1[data_count]),
        };
        let Some(op) = op.filter(|_| {
            !ty.is_aggregate()
                && ty != Type::I1
                && (ty.scalar() != Type::BFLOAT || !matches!(action, Action::BufferAtomic(..)))
        }) else {
            bail!("a buffer cannot be reached with this type")
        };
        let index = Dwords::from(if has_index { rest[1] } else { &[] });
        let uniform = [descriptor, &[shared_offset]].concat();
        let ends = [data_count, operation.operands.len() - 2].map(|it| operation.operands[it]);
        let is_divergent = ends.iter().any(|&it| self.flow.is_divergent(it, self.node));
        Ok(self.with_uniform(&uniform, is_divergent, |s, uniform| {
            s.through_buffer(op, manner, (index, offset), uniform, &data)
        }))
    }

    fn through_buffer(
        &mut self,
        op: Op,
        manner: Manner,
        (mut address, offset): (Dwords, Dword),
        uniform: &[Dword],
        data: &[Dword],
    ) -> Dwords {
        let mut instruction = manner.applied_to(op, Space::Buffer).with(HAS_INDICES, address.len() as i64);
        let field = instruction.offset_field();
        let (own, fixed) = match (number(offset), self.made(offset)) {
            (Some(fixed), _) if field.holds(fixed.into()) => (None, fixed),
            // The hardware's sum does not wrap.
            (_, Made::By(Opcode::Add, own, Dword::Number(fixed)))
                if field.holds(fixed.into()) && self.bits(own) < 32 =>
            {
                (Some(own), fixed)
            }
            _ => (Some(offset), 0),
        };
        address.extend(own);
        instruction = instruction.with(field, fixed.into()).with(HAS_OFFSETS, own.is_some().into());
        let sources = [&address, &uniform[..4], &uniform[4..], data];
        if data.is_empty() || op.row().results().is_empty() {
            return self.place(instruction, &sources[..op.row().sources().len()]);
        }
        // The old value takes the place of the data.
        let (both, size) = (self.copy(Bank::Vector, data, Role::Temporary), op.row().results()[0].dwords());
        let both = dwords_of(both);
        self.place(instruction, &[sources[0], sources[1], sources[2], &both]);
        self.latest().operands[0] = self.registers(Bank::Vector, &both[..size]);
        self.drop_result_unless(manner.policy[0]);
        dwords_of(self.copy(Bank::Vector, &both[..size], Role::Value))
    }
}
