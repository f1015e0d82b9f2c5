//! Atomic operations that the target lacks: on integers instead, by compare-and-swap, or by libatomic's routines.

use lowr_ir::{Access, Align, AtomicOp, Flags, IntPredicate, Intrinsic, Opcode, Ordering, Type, Value};

use super::Operation;
use super::memory::Place;
use super::rewriter::{List, Rewriter};

impl Rewriter<'_> {
    pub fn atomic(&self, operation: Operation) -> Value {
        let (opcode, operands) = (operation.opcode(), operation.operands);
        let (address, ty) = match opcode {
            Opcode::Load => (operands[0], operation.ty()),
            Opcode::Store => (operands[1], self.ty(operands[0])),
            _ => (operands[0], self.ty(operands[1])),
        };
        let integer = self.integer_like(ty);
        let is_arithmetic = opcode == Opcode::AtomicRmw && operation.instruction.atomic_op() != AtomicOp::Xchg;
        if ty != integer && !is_arithmetic {
            let to_bits = |(index, &operand): (usize, &Value)| {
                if index == usize::from(opcode == Opcode::Store) { operand } else { self.bits_of(operand) }
            };
            let operands: List = operands.iter().enumerate().map(to_bits).collect();
            let result_type = self.map_results(operation.ty(), |result| if result == ty { integer } else { result });
            let results = self.repeat_on(operation, result_type, &operands);
            return self.gather_results(operation.ty(), |index, ty| self.with_bits(ty, self.result(results, index)));
        }
        let (access, zero) = (operation.instruction.access(), self.int(integer, 0));
        let swap = Swap { address, access, flags: operation.instruction.flags & Flags::VOLATILE };
        match opcode {
            Opcode::AtomicRmw => {
                self.update(swap, ty, |old| self.apply(operation.instruction.atomic_op(), old, operands[1]))
            }
            Opcode::CmpXchg
                if !self.has_libraries() && ty.bits() < 32 && 8 * access.align.bytes() >= ty.bits().into() =>
            {
                self.aggregate(operation.ty(), &self.swap_in_word(swap, operands[1], operands[2]))
            }
            _ if opcode == Opcode::CmpXchg || !self.has_swap(swap, zero) => self.atomic_by_call(operation, address, ty),
            Opcode::Load => self.swap(swap, zero, zero).0,
            _ => self.update(swap, ty, |_| operands[0]),
        }
    }

    fn swap_instruction(&self, swap: Swap, ty: Type) -> lowr_ir::Instruction {
        let ordering = swap.access.ordering.max(Ordering::Monotonic);
        let failure = ordering.on_failure().max(swap.access.failure);
        let pair = self.module().types.literal_struct(&[ty, Type::I1], false);
        self.instruction(Opcode::CmpXchg, pair)
            .with_access(Access { ordering, failure, ..swap.access })
            .with_flags(swap.flags)
    }

    fn has_swap(&self, swap: Swap, value: Value) -> bool {
        let instruction = &self.swap_instruction(swap, self.ty(value));
        self.is_legal(Operation::plain(instruction, &[swap.address, value, value]))
    }

    /// Gives what was in memory, and whether that was `expected`.
    fn swap(&self, swap: Swap, expected: Value, new: Value) -> (Value, Value) {
        let outcome = self.emit_as(self.swap_instruction(swap, self.ty(new)), &[swap.address, expected, new]);
        (self.member(outcome, 0), self.member(outcome, 1))
    }

    /// Swaps the little-endian word of 32 bits that has the value, and tries again if only its other bytes differed.
    fn swap_in_word(&self, swap: Swap, expected: Value, new: Value) -> [Value; 2] {
        let (ty, address) = (self.ty(new), self.bits_of(swap.address));
        let bytes = self.and(address, self.like(address, 3));
        let shift = self.shl_by(self.truncate(bytes, Type::I32), 3);
        let (address, align) = (self.add_to_address(swap.address, self.negate(bytes)), Align::new(4));
        let placed = |value| self.shl(self.zext(value, Type::I32), shift);
        let others_of = |word| self.and(word, self.not(placed(self.int(ty, -1))));
        let swap = Swap { address, access: Access { align, ..swap.access }, ..swap };
        let [word] = self.repeat([self.load(Type::I32, Place { address, align, flags: swap.flags })], |[guess]| {
            let others = others_of(guess);
            let found = self.swap(swap, self.or(others, placed(expected)), self.or(others, placed(new))).0;
            ([found], self.icmp(IntPredicate::Eq, others_of(found), others))
        });
        let old = self.truncate(self.lshr(word, shift), ty);
        [old, self.icmp(IntPredicate::Eq, old, expected)]
    }

    /// Tries until memory has not changed under it, and gives the old value. The first guess need not be atomic.
    fn update(&self, swap: Swap, ty: Type, change: impl FnOnce(Value) -> Value) -> Value {
        let place = Place { address: swap.address, align: swap.access.align, flags: swap.flags };
        let [old] = self.repeat([self.load(self.integer_like(ty), place)], |[expected]| {
            let (found, is_done) = self.swap(swap, expected, self.bits_of(change(self.with_bits(ty, expected))));
            ([found], is_done)
        });
        self.with_bits(ty, old)
    }

    fn apply(&self, operation: AtomicOp, old: Value, operand: Value) -> Value {
        let call = |intrinsic| self.intrinsic(intrinsic, &[old, operand]);
        let is_at_least = || self.icmp(IntPredicate::Uge, old, operand);
        match operation {
            AtomicOp::Xchg => operand,
            AtomicOp::Add => self.add(old, operand),
            AtomicOp::Sub => self.sub(old, operand),
            AtomicOp::And => self.and(old, operand),
            AtomicOp::Nand => self.not(self.and(old, operand)),
            AtomicOp::Or => self.or(old, operand),
            AtomicOp::Xor => self.xor(old, operand),
            AtomicOp::FAdd => self.binary(Opcode::FAdd, old, operand),
            AtomicOp::FSub => self.binary(Opcode::FSub, old, operand),
            AtomicOp::Max => call(Intrinsic::Smax),
            AtomicOp::Min => call(Intrinsic::Smin),
            AtomicOp::UMax => call(Intrinsic::Umax),
            AtomicOp::UMin => call(Intrinsic::Umin),
            AtomicOp::FMax => call(Intrinsic::Maxnum),
            AtomicOp::FMin => call(Intrinsic::Minnum),
            AtomicOp::FMaximum => call(Intrinsic::Maximum),
            AtomicOp::FMinimum => call(Intrinsic::Minimum),
            AtomicOp::USubSat => call(Intrinsic::UsubSat),
            AtomicOp::USubCond => self.select(is_at_least(), self.sub(old, operand), old),
            AtomicOp::UIncWrap => self.select(is_at_least(), self.like(old, 0), self.add(old, self.like(old, 1))),
            AtomicOp::UDecWrap => {
                let less = self.add(old, self.like(old, -1));
                self.intrinsic(Intrinsic::Umin, &[less, operand])
            }
        }
    }

    /// The generic routines take any size and alignment, with values passed through memory.
    fn atomic_by_call(&self, operation: Operation, address: Value, ty: Type) -> Value {
        let (access, size) = (operation.instruction.access(), self.int(Type::I64, ty.bits().div_ceil(8).into()));
        // C's numbers for the orderings.
        let order = |ordering: Ordering| self.int(Type::I32, [0, 0, 0, 2, 3, 4, 5][ordering as usize]);
        match (operation.opcode(), operation.operands) {
            (Opcode::CmpXchg, &[_, expected, new]) => {
                let (found, new) = (self.spill(expected), self.spill(new));
                let arguments =
                    [size, address, found.address, new.address, order(access.ordering), order(access.failure)];
                let is_done = self.runtime("__atomic_compare_exchange", Type::I1, &arguments);
                self.aggregate(operation.ty(), &[self.load(ty, found), is_done])
            }
            (Opcode::Store, &[value, _]) => self.runtime(
                "__atomic_store",
                Type::VOID,
                &[size, address, self.spill(value).address, order(access.ordering)],
            ),
            _ => {
                let slot = self.slot(ty);
                self.runtime("__atomic_load", Type::VOID, &[size, address, slot.address, order(access.ordering)]);
                self.load(ty, slot)
            }
        }
    }
}

/// All of a compare-and-swap but its values.
#[derive(Clone, Copy)]
struct Swap {
    address: Value,
    access: Access,
    flags: Flags,
}
