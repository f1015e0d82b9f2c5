//! Masked loads and stores, gathers and scatters.

use lowr_codegen::machine::{Instruction as Machine, Operand, Register, Role, Virtual};
use lowr_ir::{Intrinsic, Value};

use super::step::Step;
use super::{Selector, Vectors, address, direct, masks};
use crate::instructions::{Field, Op, Traits, Width};
use crate::legality::is_mask_type;
use crate::registers::{self, xmm};

/// What a gather or a scatter reads. A gather's data fills the lanes that are masked off.
pub struct Scattered {
    pub data: Virtual,
    pub base: Option<Virtual>,
    pub indices: Virtual,
    pub scale_log2: u8,
    pub mask: Virtual,
}

impl Scattered {
    /// These instructions clear their mask, and fault unless their registers all differ. So those are fixed.
    pub fn emit(&self, s: &mut Selector, op: Op, width: Width, result: Option<Virtual>) {
        let fixed = |role, value, register: Register, field: Field| Operand {
            field: field as u8,
            ..Operand::fixed(role, value, register)
        };
        let has_mask_register = op.row().traits.contains(Traits::EVEX);
        let (mask, mask_field) =
            if has_mask_register { (registers::mask(7), Field::Mask) } else { (xmm(15), Field::Vvvv) };
        let (cleared, start) = (s.temporary(s.machine.class(self.mask)), s.machine.operands.len());
        let operands = &mut s.machine.operands;
        operands.extend(result.map(|result| fixed(Role::Define, result, xmm(13), Field::Reg)));
        operands.push(fixed(Role::Define, cleared, mask, mask_field));
        operands.push(fixed(Role::Use, self.data, xmm(13), Field::Reg));
        operands.push(fixed(Role::Use, self.indices, xmm(14), Field::Index));
        operands.push(fixed(Role::Use, self.mask, mask, mask_field));
        operands.extend(self.base.map(|base| Operand::new(Role::Use, base, Field::Base as u8)));
        let mut instruction = Machine::new(op.into());
        (instruction.width, instruction.address.scale_log2) = (width as u8, self.scale_log2);
        s.finish(instruction, start);
    }
}

/// `data` is what a store writes, or what a load leaves in the lanes that are masked off.
pub fn select(
    s: &mut Selector,
    intrinsic: Intrinsic,
    to: Option<Virtual>,
    [data, pointer, mask]: [Value; 3],
) -> Option<()> {
    let ty = s.view.type_of(data);
    let (op, width) = direct::masked_access(s.target, intrinsic, ty, is_mask_type(s.view.type_of(mask)))?;
    let (v, is_packed) = (Vectors::new(s, ty), op.row().traits.contains(Traits::EVEX));
    let mask = if is_packed { v.with(|s| masks::register(s, mask)) } else { v.wide_mask(mask) };
    if v.view.type_of(pointer).is_vector() {
        let access =
            Scattered { data: v.register(data), base: None, indices: v.register(pointer), scale_log2: 0, mask };
        access.emit(s, op, width, to);
        return Some(());
    }
    let build = op.sized(width).rm(v.with(|s| address::of(s, pointer)));
    let Some(to) = to else {
        let store =
            Step::from(build.reg(v.register(data))).with(mask, if is_packed { Field::Mask } else { Field::Vvvv });
        store.build.emit_with(s, &store.implicit);
        return Some(());
    };
    let result = match v.unless_zero(data) {
        kept if is_packed => v.masked(build.into(), mask, kept),
        None => v.make(build.reg(mask)),
        Some(kept) => v.blend(mask, v.make(build.reg(mask)), kept),
    };
    s.copy(to, result);
    Some(())
}
