//! Where each value is: constants, slots, phis, and results as they are seen from outside their loops.

use lowr_ir::{
    Block, ConstantKind, Error, GlobalId, InstructionId, IntPredicate, Layout, Opcode, Span, Type, Value, Visibility,
};
use smallvec::smallvec;

use super::{Dword, Dwords, ONES, Selector, ZERO, unsupported};
use crate::instructions::Op;
use crate::legality::lane_bits;
use crate::machine::{Instruction, Operand, Reach, Referent, Role};
use crate::registers::Bank;
use crate::{frame, local_data};

#[derive(Clone, Copy, Default)]
pub struct Home {
    value: Span,
    /// A copy in each lane, which keeps what the lane saw last.
    kept: Span,
    /// Of a phi: the variable that its edges write.
    incoming: Option<Span>,
    /// Of an `alloca`: its offset in the frame.
    slot: Option<u32>,
    uses: u32,
}

/// What one edge gives to one phi.
#[derive(Clone, Copy)]
pub struct Feed {
    edge: (u32, u32),
    phi: InstructionId,
    value: Value,
}

/// Of a type that is no aggregate.
pub fn size_of(ty: Type) -> usize {
    if ty == Type::I1 { 2 } else { (lane_bits(ty) * ty.lanes().max(1)).div_ceil(32) as usize }
}

pub fn pair(bits: u64) -> Dwords {
    smallvec![Dword::Number(bits as u32), Dword::Number((bits >> 32) as u32)]
}

impl<'s> Selector<'s> {
    pub(super) fn prepare_values(&mut self) {
        let (function, homes) = (self.view.function, &mut self.buffers.homes);
        self.buffers.pool.clear();
        homes.clear();
        homes.resize(function.instructions.len(), Home::default());
        function.operands.iter().filter_map(|it| it.as_local()).for_each(|id| homes[id.index()].uses += 1);
        let feeds = &mut self.buffers.feeds;
        feeds.clear();
        for (to, phi) in function.block_ids().flat_map(|to| function.phis(to).map(move |phi| (to, phi))) {
            let pairs = self.view.operands(&function[phi]).chunks(2).filter(|_| homes[phi.index()].uses > 0);
            feeds.extend(
                pairs.filter_map(|pair| Some(Feed { edge: (pair[1].as_block()?.0, to.0), phi, value: pair[0] })),
            );
        }
        feeds.sort_by_key(|feed| feed.edge);
        feeds.dedup_by_key(|feed| (feed.edge, feed.phi));
    }

    /// Gives a slot to each `alloca` of fixed size in the entry block.
    pub(super) fn lay_out_slots(&mut self) -> lowr_ir::Result<()> {
        for id in self.view.function.ids(Block(0)) {
            if let Some(layout) = frame::slot_layout(self.view, id).filter(|_| self.is_used(id)) {
                self.buffers.homes[id.index()].slot = Some(self.new_slot(layout?)?);
            }
        }
        Ok(())
    }

    pub(super) fn new_slot(&mut self, layout: Layout) -> lowr_ir::Result<u32> {
        let slack = layout.align.bytes().saturating_sub(frame::ALIGN.bytes());
        let offset = layout.align.min(frame::ALIGN).round_up(self.machine.stack_size.into());
        self.machine.stack_size = frame::check_size(offset.saturating_add(layout.size.max(1)).saturating_add(slack))?;
        Ok(offset as u32)
    }

    pub(super) fn is_slot(&self, id: InstructionId) -> bool {
        self.buffers.homes[id.index()].slot.is_some() || !self.is_used(id)
    }

    pub(super) fn is_used(&self, id: InstructionId) -> bool {
        self.buffers.homes[id.index()].uses > 0
    }

    /// The instruction that makes a value, if its operands still are what they were.
    pub(super) fn definition(&self, value: Value) -> Option<&'s lowr_ir::Instruction> {
        let id = value.as_local()?;
        (!self.flow.is_past(self.flow.facts[id.index()].node, self.node)).then(|| &self.view.function[id])
    }

    /// A value as each lane can keep it for itself: a mask becomes 0 or 1.
    fn unmasked(&mut self, ty: Type, dwords: &[Dword]) -> Dwords {
        self.map_leaves(ty, dwords, |s, leaf, rest| match take(rest, size_of(leaf)) {
            mask if leaf == Type::I1 => s.choose(mask, &[Dword::Number(1)], &[ZERO]),
            own => own.into(),
        })
    }

    fn masked(&mut self, ty: Type, dwords: &[Dword]) -> Dwords {
        self.map_leaves(ty, dwords, |s, leaf, rest| match leaf {
            Type::I1 => s.compare_integers(IntPredicate::Ne, take(rest, 1), &[ZERO]),
            _ => take(rest, size_of(leaf)).into(),
        })
    }

    fn keep(&mut self, dwords: &[Dword]) -> Span {
        Span::extend(&mut self.buffers.pool, dwords.iter().copied())
    }

    pub(super) fn define(&mut self, id: InstructionId, dwords: &[Dword]) {
        let (ty, fact) = (self.view.function[id].ty, self.flow.facts[id.index()]);
        self.buffers.homes[id.index()].value = self.keep(dwords);
        if ty == Type::I1 && !fact.is_divergent {
            self.note_uniform(dwords);
        }
        if fact.escapes {
            let kept = self.unmasked(ty, dwords);
            let kept = self.in_each_lane(&kept);
            self.buffers.homes[id.index()].kept = self.keep(&kept);
        }
    }

    /// Copies whatever is in scalar registers.
    pub(super) fn in_each_lane(&mut self, dwords: &[Dword]) -> Dwords {
        let each = |part: &[Dword]| match part.iter().any(|&it| matches!(it, Dword::Unit(_)) && self.is_scalar(&[it])) {
            true => self.registers(Bank::Vector, part).units().map(Dword::Unit).collect(),
            false => Dwords::from(part),
        };
        dwords.chunks(2).flat_map(each).collect()
    }

    pub(super) fn value(&mut self, value: Value) -> Dwords {
        let Some(id) = value.as_local() else { return self.constant(value) };
        let (home, instruction) = (self.buffers.homes[id.index()], &self.view.function[id]);
        if let Some(offset) = home.slot {
            let address = self.frame_address(offset, instruction.alloca_align());
            return if lane_bits(instruction.ty) == 32 { smallvec![address] } else { self.in_aperture(address, 5) };
        }
        if self.flow.is_past(self.flow.facts[id.index()].node, self.node) {
            return self.masked(instruction.ty, &Dwords::from(home.kept.of(&self.buffers.pool)));
        }
        home.value.of(&self.buffers.pool).into()
    }

    /// Where the pool has an aggregate's dwords, if the current node sees them as they are.
    pub(super) fn pooled(&self, value: Value) -> Option<Span> {
        self.definition(value).and(value.as_local()).map(|id| self.buffers.homes[id.index()].value)
    }

    /// Hands the dwords of a value with no other use on to `id`, which may then change them.
    pub(super) fn take_over(&mut self, id: InstructionId, value: Value) -> Option<Span> {
        let is_free = self.buffers.homes[value.as_local()?.index()].uses == 1 && !self.flow.facts[id.index()].escapes;
        let span = self.pooled(value).filter(|_| is_free)?;
        self.buffers.homes[id.index()].value = span;
        Some(span)
    }

    fn constant(&mut self, value: Value) -> Dwords {
        let (view, ty) = (self.view, self.view.type_of(value));
        if let Some(id) = value.as_global() {
            return self.global_address(id);
        }
        match view.constant(value).map(|(constant, pool)| (constant.kind, pool)) {
            Some((ConstantKind::Zero, _)) => smallvec![ZERO; self.size(ty)],
            Some((ConstantKind::Undef | ConstantKind::Poison, _)) => smallvec![Dword::Undefined; self.size(ty)],
            Some((ConstantKind::Aggregate(members), pool)) => {
                let members = Vec::from_iter(members.of(&pool.operands).iter().map(|&member| self.value(member)));
                if ty.is_vector() { self.pack(ty, &members) } else { members.concat().into() }
            }
            Some((ConstantKind::Splat(lane), _)) => {
                let lanes = vec![self.value(lane); ty.lanes() as usize];
                self.pack(ty, &lanes)
            }
            Some((ConstantKind::Data(bytes), pool)) => {
                let element = view.module.types.array_parts(ty).map_or(32, |(element, _)| element.bits().min(32));
                let number =
                    |bytes: &[u8]| Dword::Number(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte)));
                bytes.of(&pool.bytes).chunks(element as usize / 8).map(number).collect()
            }
            Some((ConstantKind::DsoLocalEquivalent(id) | ConstantKind::NoCfi(id), _)) => self.global_address(id),
            _ => match view.word(value, 0) {
                Some(bits) if ty == Type::I1 => smallvec![if bits & 1 == 0 { ZERO } else { ONES }; 2],
                Some(bits) => pair(bits & u64::MAX >> (64 - ty.bits()))[..size_of(ty)].into(),
                None => {
                    self.fail(unsupported("this constant"));
                    smallvec![ZERO; self.size(ty)]
                }
            },
        }
    }

    fn global_address(&mut self, id: GlobalId) -> Dwords {
        let global = &self.view.module[id];
        if local_data::is_shared(self.view.module, id) {
            let address = self.profile.shared.address(id);
            if address.is_none() {
                self.fail(Error::new("only a kernel can name a shared variable whose size is given at the launch"));
            }
            return smallvec![Dword::Number(address.unwrap_or(0))];
        }
        if global.thread_local.is_some() || lane_bits(global.pointer_type) != 64 {
            self.fail(unsupported("a global that is thread-local, or in this address space,"));
        }
        let is_near = global.dso_local || global.linkage.is_local() || global.visibility != Visibility::Default;
        let (result, reach) =
            (self.new_register(Bank::Scalar, 2, Role::Value), if is_near { Reach::NearLow } else { Reach::GotLow });
        let address = Instruction::of(Op::p_address, &[result.into(), Operand::Symbol(reach)]);
        self.emit(Instruction { result_count: 1, referent: Referent::Global(id), ..address });
        let address = Dwords::from_iter(result.ids().map(Dword::Unit));
        if is_near { address } else { self.wide(Op::s_load_dwordx2, &[&address, &[]]) }
    }

    /// A uniform float is left to the vector unit, which is where its arithmetic is.
    fn is_scalar_phi(&self, phi: InstructionId) -> bool {
        let (ty, fact) = (self.view.function[phi].ty, self.flow.facts[phi.index()]);
        if ty == Type::I1 { !self.flow.is_mixed(fact.node) } else { !fact.is_divergent && (ty.is_int() || ty.is_ptr()) }
    }

    fn phi_registers(&mut self, phi: InstructionId, role: Role) -> Dwords {
        let is_scalar = self.is_scalar_phi(phi);
        self.map_leaves(self.view.function[phi].ty, &[], |s, leaf, _| {
            let size = if leaf == Type::I1 && !is_scalar { 1 } else { size_of(leaf) };
            s.new_register(if is_scalar { Bank::Scalar } else { Bank::Vector }, size, role)
                .ids()
                .map(Dword::Unit)
                .collect()
        })
    }

    /// It is apart from the phi's own registers, so an edge may write it before its branch, whichever way that goes.
    fn incoming(&mut self, phi: InstructionId) -> Dwords {
        let span = self.buffers.homes[phi.index()].incoming.unwrap_or_else(|| {
            let variable = self.phi_registers(phi, Role::Variable);
            self.keep(&variable)
        });
        self.buffers.homes[phi.index()].incoming = Some(span);
        span.of(&self.buffers.pool).into()
    }

    pub(super) fn receive(&mut self, phi: InstructionId) -> Dwords {
        let (variable, own) = (self.incoming(phi), self.phi_registers(phi, Role::Value));
        self.assign(&own, &variable);
        if self.is_scalar_phi(phi) { own } else { self.masked(self.view.function[phi].ty, &own) }
    }

    pub(super) fn feed_phis(&mut self, from: Block, to: Block) {
        let ends = [to.0, to.0 + 1].map(|to| self.buffers.feeds.partition_point(|feed| feed.edge < (from.0, to)));
        for index in ends[0]..ends[1] {
            let Feed { phi, value, .. } = self.buffers.feeds[index];
            let instruction = &self.view.function[phi];
            let (mut value, variable) = (self.value(value), self.incoming(phi));
            if !self.is_scalar_phi(phi) {
                value = self.unmasked(instruction.ty, &value);
                // What a vector register happens to hold is not uniform.
                let is_uniform = !self.flow.facts[phi.index()].is_divergent;
                value.iter_mut().filter(|it| is_uniform && **it == Dword::Undefined).for_each(|it| *it = ZERO);
            }
            self.assign(&variable, &value);
        }
    }

    /// Whether a pointer is a kernel's argument that has these attributes, or points into what one does.
    pub(super) fn is_from_argument(&self, mut pointer: Value, attributes: &[lowr_ir::AttributeKind]) -> bool {
        const MAX_STEPS: usize = 8;
        for _ in 0..MAX_STEPS {
            let Some(step) = self.view.defined_by(pointer, Opcode::GetElementPtr) else { break };
            pointer = self.view.operands(step)[0];
        }
        let (module, function) = (self.view.module, self.view.function);
        let load =
            self.view.defined_by(pointer, Opcode::Load).filter(|it| (it.origin as usize) < function.arguments().len());
        let set =
            load.map(|load| module.attributes.parameter(module.attribute_list(function.global), load.origin as usize));
        set.is_some_and(|set| attributes.iter().all(|&kind| set.has(kind)))
    }
}

pub fn take<'d>(rest: &mut &'d [Dword], count: usize) -> &'d [Dword] {
    rest.split_off(..count).unwrap_or_default()
}
