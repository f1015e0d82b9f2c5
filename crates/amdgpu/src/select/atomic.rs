//! Atomic operations and fences.
//!
//! The waves of a work-group share one cache, which keeps their accesses in order. Beyond that, a release writes the
//! second cache back, and an acquire empties both.

use lowr_codegen::legalise::Operation;
use lowr_ir::{Access, AtomicOp, InstructionId, IntPredicate, Opcode, Ordering, Result, Type, View, bail};

use super::address::Place;
use super::memory::{Manner, byte_count, has_attachment};
use super::{Dword, Dwords, Selector};
use crate::attributes::address_space::{FLAT, GLOBAL, PRIVATE, SHARED};
use crate::instructions::Op::{self, *};
use crate::instructions::Space;
use crate::instructions::fields::Counters;
use crate::machine::{Instruction, Operand};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Scope {
    Wave,
    Group,
    Agent,
    System,
}

impl Scope {
    fn of(view: View, access: Access) -> Option<Scope> {
        let name = view.module.sync_scope_name(access.scope);
        Some(match name.strip_suffix(b"-one-as").unwrap_or(name) {
            b"singlethread" | b"wavefront" => Scope::Wave,
            b"workgroup" => Scope::Group,
            b"agent" | b"cluster" => Scope::Agent,
            b"" | b"one-as" => Scope::System,
            _ => return None,
        })
    }

    /// `sc0` and `sc1`.
    pub fn bits(self) -> [bool; 2] {
        [self as u8 & 1 != 0, self as u8 & 2 != 0]
    }
}

/// For 32 and for 64 bits: on memory, on the local data share, and there without a result.
#[rustfmt::skip]
fn instructions(operation: AtomicOp) -> Option<[[Op; 3]; 2]> {
    use AtomicOp::*;
    Some(match operation {
        Xchg => [[atomic_swap, ds_wrxchg_rtn_b32, ds_wrxchg_rtn_b32], [atomic_swap_x2, ds_wrxchg_rtn_b64, ds_wrxchg_rtn_b64]],
        Add => [[atomic_add, ds_add_rtn_u32, ds_add_u32], [atomic_add_x2, ds_add_rtn_u64, ds_add_u64]],
        Sub => [[atomic_sub, ds_sub_rtn_u32, ds_sub_u32], [atomic_sub_x2, ds_sub_rtn_u64, ds_sub_u64]],
        And => [[atomic_and, ds_and_rtn_b32, ds_and_b32], [atomic_and_x2, ds_and_rtn_b64, ds_and_b64]],
        Or => [[atomic_or, ds_or_rtn_b32, ds_or_b32], [atomic_or_x2, ds_or_rtn_b64, ds_or_b64]],
        Xor => [[atomic_xor, ds_xor_rtn_b32, ds_xor_b32], [atomic_xor_x2, ds_xor_rtn_b64, ds_xor_b64]],
        Max => [[atomic_smax, ds_max_rtn_i32, ds_max_i32], [atomic_smax_x2, ds_max_rtn_i64, ds_max_i64]],
        Min => [[atomic_smin, ds_min_rtn_i32, ds_min_i32], [atomic_smin_x2, ds_min_rtn_i64, ds_min_i64]],
        UMax => [[atomic_umax, ds_max_rtn_u32, ds_max_u32], [atomic_umax_x2, ds_max_rtn_u64, ds_max_u64]],
        UMin => [[atomic_umin, ds_min_rtn_u32, ds_min_u32], [atomic_umin_x2, ds_min_rtn_u64, ds_min_u64]],
        UIncWrap => [[atomic_inc, ds_inc_rtn_u32, ds_inc_u32], [atomic_inc_x2, ds_inc_rtn_u64, ds_inc_u64]],
        UDecWrap => [[atomic_dec, ds_dec_rtn_u32, ds_dec_u32], [atomic_dec_x2, ds_dec_rtn_u64, ds_dec_u64]],
        FAdd => [[atomic_add_f32, ds_add_rtn_f32, ds_add_f32], [atomic_add_f64, ds_add_rtn_f64, ds_add_f64]],
        _ => return None,
    })
}

/// The three of [`instructions`], if the hardware has the operation on that memory.
pub fn atomic_instruction(view: View, operation: Operation) -> Option<[Op; 3]> {
    let (instruction, [pointer, ty]) = (operation.instruction, [0, 1].map(|it| view.type_of(operation.operands[it])));
    let (size, access, space) = (byte_count(ty), instruction.access(), pointer.address_space());
    let is_wide = usize::from(Some(size).filter(|&size| matches!(size, 4 | 8) && size <= access.align.bytes())? == 8);
    if instruction.opcode == Opcode::CmpXchg {
        return Some(
            [
                [atomic_cmpswap, ds_cmpst_rtn_b32, ds_cmpst_rtn_b32],
                [atomic_cmpswap_x2, ds_cmpst_rtn_b64, ds_cmpst_rtn_b64],
            ][is_wide],
        );
    }
    // The bus to the host's memory has only these two, and a swap that compares.
    let is_local = || {
        ["amdgpu.no.fine.grained.memory", "amdgpu.no.remote.memory"]
            .iter()
            .any(|it| has_attachment(view, instruction, it))
    };
    let is_safe = matches!(instruction.atomic_op(), AtomicOp::Xchg | AtomicOp::Add)
        || space == SHARED
        || Scope::of(view, access) != Some(Scope::System)
        || is_local();
    match (instruction.atomic_op(), ty.scalar()) {
        _ if !is_safe || space == PRIVATE => None,
        (AtomicOp::FAdd, Type::HALF) if size == 4 => Some([atomic_pk_add_f16, ds_pk_add_rtn_f16, ds_pk_add_f16]),
        (AtomicOp::FAdd, Type::BFLOAT) if size == 4 => Some([atomic_pk_add_bf16, ds_pk_add_rtn_bf16, ds_pk_add_bf16]),
        (operation, _) => instructions(operation).filter(|_| !ty.is_vector()).map(|all| all[is_wide]),
    }
}

impl Selector<'_> {
    pub(super) fn scope(&self, access: Access) -> Result<Scope> {
        let Some(scope) = Scope::of(self.view, access) else {
            bail!("'{}' is not a scope of a GPU", self.view.module.sync_scope_name(access.scope).escape_ascii())
        };
        Ok(scope)
    }

    /// Unless nothing of those kinds turns out to be under way.
    pub(super) fn wait_for(&mut self, kinds: &[usize]) {
        let mut counters = Counters::ANY;
        kinds.iter().for_each(|&kind| counters.0[kind] = 0);
        self.emit(Instruction::of(s_waitcnt, &[Operand::Number(counters.bits())]));
    }

    /// Puts what an access's ordering asks for around it.
    pub(super) fn in_order(
        &mut self,
        instruction: &lowr_ir::Instruction,
        space: u32,
        access: impl FnOnce(&mut Self) -> Dwords,
    ) -> Result<Dwords> {
        use Ordering::*;
        let Access { ordering, failure, .. } = instruction.access();
        if ordering.max(failure) <= Monotonic || space == PRIVATE {
            return Ok(access(self));
        }
        let scope = self.scope(instruction.access())?;
        let (is_far, [low, high]) = (scope >= Scope::Agent && space != SHARED, scope.bits());
        let cache = |op| Manner { policy: [low, false, high], ..Manner::default() }.applied_to(op, Space::Global);
        let kinds = match scope {
            Scope::Wave => &[][..],
            _ if is_far => &[Counters::MEMORY, Counters::LOCAL],
            _ => &[Counters::LOCAL],
        };
        if ordering >= Release || failure == SeqCst || instruction.opcode == Opcode::Fence {
            if is_far && instruction.opcode != Opcode::Load && ordering != Acquire {
                self.emit(cache(buffer_wbl2));
            }
            self.wait_for(kinds);
        }
        let result = access(self);
        if instruction.opcode != Opcode::Store && (!matches!(ordering, Monotonic | Release) || failure >= Acquire) {
            self.wait_for(kinds);
            if is_far {
                self.emit(cache(buffer_inv));
            }
        }
        Ok(result)
    }

    pub(super) fn fence(&mut self, fence: &lowr_ir::Instruction) -> Result<Dwords> {
        self.in_order(fence, GLOBAL, |_| Dwords::new())
    }

    pub(super) fn atomic(&mut self, id: InstructionId, operation: Operation) -> Result<Dwords> {
        let (instruction, place) = (operation.instruction, self.place_of(operation.operands[0]));
        let (Some([on_memory, on_shared, without_result]), FLAT | GLOBAL | SHARED | PRIVATE) =
            (atomic_instruction(self.view, operation), place.space)
        else {
            bail!("a GPU has no such atomic operation")
        };
        let [first, last] = [1, operation.operands.len() - 1].map(|index| self.value(operation.operands[index]));
        let (compares, is_used) = (instruction.opcode == Opcode::CmpXchg, self.is_used(id));
        let manner = Manner {
            policy: [is_used, false, self.scope(instruction.access())? == Scope::System],
            ..Manner::default()
        };
        let mut old = self.in_order(instruction, place.space, |s| match place.space {
            PRIVATE if compares => s.swap_private(&place, &first, &last),
            SHARED if compares => s.access(on_shared, &place, manner, &[&first, &last]),
            SHARED => s.access(if is_used { on_shared } else { without_result }, &place, manner, &[&first]),
            _ => {
                // A cast that was looked through has not made the stack's address a flat one.
                let place = if place.space == PRIVATE { s.flat_place(&place) } else { place.clone() };
                let old = s.access(
                    on_memory,
                    &place,
                    manner,
                    &[&if compares { [&last[..], &first].concat() } else { first.to_vec() }],
                );
                s.drop_result_unless(is_used);
                old
            }
        })?;
        if compares {
            let is_done = self.compare_integers(IntPredicate::Eq, &old, &first);
            old.extend(is_done);
        }
        Ok(old)
    }

    /// Of the latest instruction, which is an atomic one.
    pub(super) fn drop_result_unless(&mut self, is_used: bool) {
        if !is_used {
            self.latest().operands[0] = Operand::Off;
        }
    }

    fn flat_place(&mut self, place: &Place) -> Place {
        Place { space: FLAT, base: self.in_aperture(place.base[0], PRIVATE), ..place.clone() }
    }

    /// No other lane can reach the stack.
    fn swap_private(&mut self, place: &Place, expected: &[Dword], new: &[Dword]) -> Dwords {
        let (size, manner) = (4 * new.len() as u64, Manner::plain(lowr_ir::Align::new(4)));
        let old = self.load_bytes(size, place, manner);
        let is_expected = self.compare_integers(IntPredicate::Eq, &old, expected);
        let stored = self.choose(&is_expected, new, &old);
        self.store_bytes(&stored, size, place, manner);
        old
    }
}
