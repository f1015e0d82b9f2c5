//! Loads and stores.

use lowr_ir::{Align, AttributeKind, Flags, InstructionId, Intrinsic, Opcode, Ordering, Result, Type, Value, ensure};
use smallvec::SmallVec;

use super::address::Place;
use super::values::{size_of, take};
use super::{Dword, Dwords, Selector};
use crate::attributes::Convention;
use crate::attributes::address_space::{BUFFER, CONSTANT, FLAT, GLOBAL, PRIVATE, SHARED};
use crate::features::System;
use crate::flow::graph::Kind;
use crate::instructions::Format;
use crate::instructions::Op::{self, *};
use crate::instructions::fields::Counters;
use crate::intrinsics::{self, Action};
use crate::legality::lane_bits;
use crate::machine::Instruction;

/// All of an access but its place and its data.
#[derive(Clone, Copy, Default)]
pub struct Manner {
    pub align: Align,
    /// The flags `sc0`, `nt` and `sc1`.
    pub policy: [bool; 3],
    pub is_pinned: bool,
    /// Whether nothing changes the memory while the kernel runs, as the scalar cache needs.
    pub is_constant: bool,
}

impl Manner {
    pub fn plain(align: Align) -> Manner {
        Manner { align, ..Manner::default() }
    }

    pub fn applied_to(self, op: Op, space: crate::instructions::Space) -> Instruction {
        let mut instruction = Instruction { is_pinned: self.is_pinned, space, ..Instruction::new(op) };
        if matches!(op.format(), Format::Memory | Format::Cache) {
            instruction
                .policy_fields()
                .into_iter()
                .zip(self.policy)
                .for_each(|(field, is_set)| instruction.set(field, is_set.into()));
        }
        instruction
    }
}

/// By size: a load and a store, of memory and then of the local data share.
pub const SIZES: [(u64, [Op; 4]); 6] = [
    (16, [load_dwordx4, store_dwordx4, ds_read_b128, ds_write_b128]),
    (12, [load_dwordx3, store_dwordx3, ds_read_b96, ds_write_b96]),
    (8, [load_dwordx2, store_dwordx2, ds_read_b64, ds_write_b64]),
    (4, [load_dword, store_dword, ds_read_b32, ds_write_b32]),
    (2, [load_ushort, store_short, ds_read_u16, ds_write_b16]),
    (1, [load_ubyte, store_byte, ds_read_u8, ds_write_b8]),
];

pub fn byte_count(ty: Type) -> u64 {
    (lane_bits(ty) * ty.lanes().max(1)).div_ceil(8).into()
}

impl Selector<'_> {
    pub(super) fn access(&mut self, op: Op, place: &Place, manner: Manner, data: &[&[Dword]]) -> Dwords {
        let mut instruction = manner.applied_to(op, crate::instructions::Space::Flat);
        let address = self.reach(&mut instruction, place);
        self.place(
            instruction,
            &SmallVec::<[&[Dword]; 4]>::from_iter(address.iter().map(|it| &it[..]).chain(data.iter().copied())),
        )
    }

    pub(super) fn has_attachment(&self, instruction: &lowr_ir::Instruction, kind: &str) -> bool {
        has_attachment(self.view, instruction, kind)
    }

    fn manner(&self, instruction: &lowr_ir::Instruction, place: &Place) -> Result<Manner> {
        ensure!(place.space != BUFFER, "a buffer is reached only through its intrinsics");
        let (access, is_volatile) = (instruction.access(), instruction.flags.contains(Flags::VOLATILE));
        let [low, high] = if is_volatile {
            [true; 2]
        } else if access.ordering > Ordering::Unordered {
            self.scope(access)?.bits()
        } else {
            [false; 2]
        };
        let policy = [low, self.has_attachment(instruction, "nontemporal"), high];
        Ok(Manner { align: access.align, policy, is_pinned: !instruction.is_plain_access(), is_constant: false })
    }

    pub(super) fn load(&mut self, id: InstructionId, load: &lowr_ir::Instruction) -> Result<Dwords> {
        let pointer = self.view.operands(load)[0];
        let place = self.place_of(pointer);
        let is_constant = load.is_plain_access() && self.is_unchanged(id, pointer, place.space);
        let manner = Manner { is_constant, ..self.manner(load, &place)? };
        let result = self.in_order(load, place.space, |s| s.load_value(load.ty, &place, manner))?;
        self.finish_volatile(load, &place);
        Ok(result)
    }

    pub(super) fn store(&mut self, store: &lowr_ir::Instruction) -> Result<Dwords> {
        let &[value, pointer] = self.view.operands(store) else { return Ok(Dwords::new()) };
        let (ty, data, place) = (self.view.type_of(value), self.value(value), self.place_of(pointer));
        let manner = self.manner(store, &place)?;
        self.in_order(store, place.space, |s| s.store_value(ty, &data, &place, manner))?;
        self.finish_volatile(store, &place);
        Ok(Dwords::new())
    }

    /// A volatile access is seen by the whole system before the next one starts.
    fn finish_volatile(&mut self, instruction: &lowr_ir::Instruction, place: &Place) {
        if instruction.flags.contains(Flags::VOLATILE) && place.space != SHARED {
            self.wait_for(&[Counters::MEMORY]);
        }
    }

    fn is_unchanged(&self, load: InstructionId, pointer: Value, space: u32) -> bool {
        let is_in_kernel = self.profile.convention == Convention::Kernel;
        space == CONSTANT
            || space == GLOBAL
                && (self.has_attachment(&self.view.function[load], "invariant.load")
                    || is_in_kernel && (self.node, load.0) < self.first_write
                    || is_in_kernel
                        && self.is_from_argument(pointer, &[AttributeKind::NoAlias, AttributeKind::ReadOnly]))
    }

    /// A fence or a barrier counts, as it lets other waves' writes be seen.
    pub(super) fn find_first_write(&self) -> (u32, u32) {
        let (view, graph) = (self.view, &self.flow.graph);
        let writes = |&id: &InstructionId| match (view.function[id].opcode, view.operands(&view.function[id])) {
            (Opcode::Store, &[_, pointer]) => matches!(view.type_of(pointer).address_space(), FLAT | GLOBAL),
            (Opcode::Load, _) => !view.function[id].is_plain_access(),
            (Opcode::Call, &[callee, ..]) => match view.intrinsic(callee) {
                Some(Intrinsic::Target(own)) => {
                    matches!(
                        intrinsics::action(own),
                        Action::BufferStore(_) | Action::BufferAtomic(..) | Action::Plain(s_barrier)
                    )
                }
                other => other.is_none(),
            },
            (opcode, _) => matches!(opcode, Opcode::Fence | Opcode::AtomicRmw | Opcode::CmpXchg),
        };
        let first = (0..).zip(&graph.nodes).find_map(|(number, node)| {
            let Kind::Block(block) = node.kind else { return None };
            let id = view.function.ids(block).find(writes)?;
            Some(graph.outwards(node.within).last().map_or((number, id.0), |it| (graph.loops[it as usize].header, 0)))
        });
        first.unwrap_or((u32::MAX, 0))
    }

    /// Each leaf, with its offset.
    fn laid_out(&self, ty: Type, offset: u64, all: &mut SmallVec<[(Type, u64); 2]>) {
        let module = self.view.module;
        if !ty.is_aggregate() {
            return all.push((ty, offset));
        } else if self.is_empty(ty) {
            return;
        }
        for (index, member) in
            (0..module.types.member_count(ty)).filter_map(|it| Some((it, module.types.member(ty, it)?)))
        {
            let in_array = || index * module.layout(member).map_or(0, |layout| layout.size);
            self.laid_out(
                member,
                offset + module.field_offsets(ty).get(index as usize).copied().unwrap_or_else(in_array),
                all,
            );
        }
    }

    pub(super) fn load_value(&mut self, ty: Type, place: &Place, manner: Manner) -> Dwords {
        let mut leaves = SmallVec::new();
        self.laid_out(ty, 0, &mut leaves);
        let each = |(leaf, offset)| {
            let bytes = self.load_bytes(
                byte_count(leaf),
                &place.further(offset),
                Manner { align: manner.align.at_offset(offset), ..manner },
            );
            if leaf == Type::I1 { self.resized(&bytes, Type::I8, leaf, false) } else { bytes }
        };
        leaves.into_iter().flat_map(each).collect()
    }

    pub(super) fn store_value(&mut self, ty: Type, mut data: &[Dword], place: &Place, manner: Manner) -> Dwords {
        let mut leaves = SmallVec::new();
        self.laid_out(ty, 0, &mut leaves);
        for (leaf, offset) in leaves {
            let own = take(&mut data, size_of(leaf));
            let bytes = if leaf == Type::I1 { self.resized(own, leaf, Type::I8, false) } else { own.into() };
            self.store_bytes(
                &bytes,
                byte_count(leaf),
                &place.further(offset),
                Manner { align: manner.align.at_offset(offset), ..manner },
            );
        }
        Dwords::new()
    }

    /// The offset, the size and the load of each access that covers a run of bytes.
    fn cover(&self, count: u64, space: u32, align: Align) -> impl Iterator<Item = (u64, u64, [Op; 2])> + use<> {
        // The local data share is slow on a wide access that is not aligned.
        let widest = match align.bytes() {
            align @ ..4 if self.profile.platform.system != System::Hsa => align,
            align if space == SHARED => align.max(4),
            _ => u64::MAX,
        };
        let mut done = 0;
        std::iter::from_fn(move || {
            let (size, ops) = SIZES.into_iter().find(|it| it.0 <= widest.min(count - done))?;
            done += size;
            Some((done - size, size, if space == SHARED { [ops[2], ops[3]] } else { [ops[0], ops[1]] }))
        })
    }

    pub(super) fn load_bytes(&mut self, count: u64, place: &Place, manner: Manner) -> Dwords {
        let misalignment = if place.is_aligned {
            place.offset as u64 % 4
        } else if manner.align.bytes() >= 4 {
            0
        } else {
            4
        };
        if manner.is_constant
            && place.index.is_none()
            && self.is_scalar(&place.base)
            && (misalignment == 0 || misalignment + count <= 4)
        {
            let mut dwords = self.load_scalars(count.div_ceil(4), &place.further(misalignment.wrapping_neg()));
            dwords[0] = self.shift(Opcode::LShr, dwords[0], 8 * misalignment as u32);
            return dwords;
        }
        let (mut result, mut bytes) = (Dwords::new(), SmallVec::<[_; 4]>::new());
        for (offset, size, [load, _]) in self.cover(count, place.space, manner.align) {
            let part = self.access(load, &place.further(offset), manner, &[]);
            if size >= 4 {
                result.extend(part);
            } else {
                let part = self.within(part[0], 8 * size as u32);
                bytes.extend((0..size as u8).map(|byte| (part, byte)));
            }
        }
        result.extend(bytes.chunks(4).map(|bytes| self.gather(bytes)));
        result
    }

    fn load_scalars(&mut self, count: u64, place: &Place) -> Dwords {
        let mut result = Dwords::new();
        while let Some(log) = (count - result.len() as u64).checked_ilog2() {
            let op =
                [s_load_dword, s_load_dwordx2, s_load_dwordx4, s_load_dwordx8, s_load_dwordx16][log.min(4) as usize];
            let part = self.access(op, &place.further(4 * result.len() as u64), Manner::default(), &[]);
            result.extend(part);
        }
        result
    }

    pub(super) fn store_bytes(&mut self, data: &[Dword], count: u64, place: &Place, manner: Manner) {
        for (offset, size, [_, store]) in self.cover(count, place.space, manner.align) {
            let mut part = Dwords::from(&data[offset as usize / 4..][..size.div_ceil(4) as usize]);
            part[0] = self.shift(Opcode::LShr, part[0], 8 * (offset % 4) as u32);
            self.access(store, &place.further(offset), manner, &[&part]);
        }
    }

    /// Within each lane's stack.
    pub(super) fn copy_private(&mut self, to: &Place, from: Dword, count: u64) {
        debug_assert_eq!(to.space, PRIVATE);
        let manner = Manner::plain(Align::new(4));
        for offset in (0..count).step_by(16) {
            let size = (count - offset).min(16);
            let data = self.load_bytes(size, &Place::private(from).further(offset), manner);
            self.store_bytes(&data, size, &to.further(offset), manner);
        }
    }
}

pub fn has_attachment(view: lowr_ir::View, instruction: &lowr_ir::Instruction, kind: &str) -> bool {
    let all = &view.function.notes.attachments;
    let mut own =
        all[all.partition_point(|it| it.0 < instruction.origin)..].iter().take_while(|it| it.0 == instruction.origin);
    own.any(|it| **view.module.words.get(it.1.kind) == *kind.as_bytes())
}
