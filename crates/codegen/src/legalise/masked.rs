//! Masked loads and stores, gathers and scatters.

use lowr_ir::{Align, AttributeKind, Flags, Intrinsic, Opcode, Type, Value};

use super::Operation;
use super::casts::MOST_LANES_SHUFFLED;
use super::memory::Place;
use super::rewriter::{List, Rewriter};

/// Where the data, the pointer and the mask stand among the operands. A load's data fills the lanes masked off.
fn positions(operation: Operation) -> [usize; 3] {
    if operation.ty() == Type::VOID { [0, 1, 2] } else { [2, 0, 1] }
}

/// Whether the lanes in memory are only the active ones.
fn is_compact(intrinsic: Intrinsic) -> bool {
    matches!(intrinsic, Intrinsic::MaskedExpandload | Intrinsic::MaskedCompressstore)
}

impl Rewriter<'_> {
    pub fn masked_access(&self, intrinsic: Intrinsic, operation: Operation) -> Value {
        self.masked_chunks(intrinsic, operation).unwrap_or_else(|| self.masked_lanes(intrinsic, operation))
    }

    /// Takes the longest chunks that the target can. The spare lanes of the last are masked off.
    fn masked_chunks(&self, intrinsic: Intrinsic, operation: Operation) -> Option<Value> {
        let [data, mut pointer, mask] = positions(operation).map(|index| operation.operands[index]);
        let ty = Some(self.ty(data)).filter(|ty| ty.lanes() <= MOST_LANES_SHUFFLED)?;
        let is_packed = self.packed_piece(self.ty(mask)).is_some();
        let mask_type = if is_packed { self.ty(mask) } else { self.wide_type(ty)? };
        let on_chunk = |chunk: Type, given: [Value; 3], act: &dyn Fn(Operation) -> Option<Value>| {
            let mut operands = given;
            positions(operation).into_iter().zip(given).for_each(|(index, operand)| operands[index] = operand);
            let instruction =
                &self.instruction(Opcode::Call, if operation.ty() == Type::VOID { Type::VOID } else { chunk });
            act(Operation { instruction, intrinsic: Some(intrinsic), operands: &operands })
        };
        let chunk = self.chunk_types(ty).find(|&chunk| {
            let stand_in = |ty: Type| self.poison(if ty.is_vector() { chunk.with_scalar(ty.scalar()) } else { ty });
            let operands = [ty, self.ty(pointer), mask_type].map(stand_in);
            on_chunk(chunk, operands, &|it| self.is_legal(it).then_some(data)).is_some()
        })?;
        let (mask, size) = (if is_packed { mask } else { self.widened(mask, mask_type) }, self.lane_size(ty)?);
        let mut results = List::new();
        for start in (0..ty.lanes()).step_by(chunk.lanes() as usize) {
            let cut = |it: Value| if self.ty(it).is_vector() { self.slice(it, start, chunk.lanes()) } else { it };
            let operands = [data, pointer, mask].map(cut);
            results.extend(on_chunk(chunk, operands, &|it| Some(self.place(it))));
            if !self.ty(pointer).is_vector() {
                let step = match is_compact(intrinsic) {
                    true => self.mul(self.count_active(operands[2]), self.int(Type::I64, size as i64)),
                    false => self.int(Type::I64, size as i64 * i64::from(chunk.lanes())),
                };
                pointer = self.add_to_address(pointer, step);
            }
        }
        Some(if operation.ty() == Type::VOID { data } else { self.concatenate(ty, results) })
    }

    fn count_active(&self, mask: Value) -> Value {
        let bits = self.bits_of(self.cast(Opcode::Trunc, mask, self.ty(mask).with_scalar(Type::I1)));
        self.intrinsic(Intrinsic::Ctpop, &[self.zext(bits, Type::I64)])
    }

    /// A branch around each lane's access, as the memory of the others may not exist.
    fn masked_lanes(&self, intrinsic: Intrinsic, operation: Operation) -> Value {
        let is_load = operation.ty() != Type::VOID;
        let [data, pointer, mask] = positions(operation);
        let align = self.inspect(|view| {
            let attributes = view.function.call_sites[operation.instruction.call_site()].attributes;
            view.module
                .attributes
                .parameter(attributes, pointer)
                .int(AttributeKind::Align)
                .map_or(Align::ONE, Align::new)
        });
        let [data, pointer, mask] = [data, pointer, mask].map(|index| operation.operands[index]);
        let ty = self.ty(data);
        let size = self.module().layout(ty.scalar()).map_or(0, |layout| layout.size);
        let addresses = self.ty(pointer).is_vector().then(|| self.lanes(pointer));
        let (base, mut taken) = (Place { address: pointer, align, flags: Flags::empty() }, self.int(Type::I64, 0));
        let mut lanes = self.lanes(data);
        for (index, (lane, is_active)) in lanes.iter_mut().zip(self.lanes(mask)).enumerate() {
            let place = match &addresses {
                Some(addresses) => Place { address: addresses.get(index).copied().unwrap_or(addresses[0]), ..base },
                None if is_compact(intrinsic) => self.element_place(base, taken, size),
                None => self.further(base, index as u64 * size),
            };
            let access = || if is_load { self.load(ty.scalar(), place) } else { self.store(*lane, place) };
            *lane = self.when(is_active, is_load.then_some(*lane), access).unwrap_or(*lane);
            taken = self.add(taken, self.zext(is_active, Type::I64));
        }
        if is_load { self.assemble(ty, &lanes) } else { data }
    }
}
