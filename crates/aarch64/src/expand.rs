//! Writes the pseudo-instructions.

use lowr_codegen::machine::{Instruction, Register};
use lowr_ir::AtomicOp;
use lowr_mc::{Stream, Symbol};
use object::elf;

use crate::emit::Writer;
use crate::instructions::{Condition, Modifier, Op, Pseudo, Reach, Size, Word, immediates};
use crate::registers::{FP, LR, SCRATCH, x};

impl Writer<'_, '_, '_> {
    pub fn expand(&mut self, pseudo: Pseudo, instruction: &Instruction) {
        let operands = self.emitter.function.operands_of(instruction);
        let register = |index: usize| operands[index].register;
        let (size, number) = (Size(instruction.width), instruction.immediate);
        let ordering = Modifier::from_code(instruction.condition);
        match pseudo {
            Pseudo::Number => self.number(register(0), size, number),
            Pseudo::FloatNumber => {
                self.number(SCRATCH, size, number);
                self.put(Word::new(Op::FmovIn, size).d(register(0)).n(SCRATCH));
            }
            Pseudo::AddressOf => self.address_of(register(0), instruction),
            Pseudo::FrameAddress => self.add(register(0), FP, 0),
            Pseudo::Strip => {
                self.put(Word::wide(Op::Mov).d(LR).m(register(1)));
                self.put(Word::wide(Op::Xpaclri));
                self.put(Word::wide(Op::Mov).d(register(0)).m(LR));
            }
            Pseudo::Descriptor => {
                self.emitter.symbol(instruction.address.anchor).into_iter().for_each(|it| self.call_descriptor(it))
            }
            Pseudo::Return => {
                self.leave_frame(number);
                self.put(Word::wide(Op::Ret));
            }
            Pseudo::TailCall => {
                self.leave_frame(number);
                let callee = self.emitter.symbol(instruction.address.anchor);
                self.put(callee.map_or_else(
                    || Word::wide(Op::Br).n(register(0)),
                    |it| Word::wide(Op::B).symbol(it, Reach::Plain),
                ));
            }
            Pseudo::Choose => {
                let condition = Condition::from_code(instruction.condition).negated();
                self.skipping(Word::wide(Op::BranchIf).when(condition), |writer| writer.copy(operands, 2));
            }
            Pseudo::GrowStack => self.grow_stack(register(0)),
            Pseudo::Copy | Pseudo::Fill => self.transfer_loop(pseudo, size, std::array::from_fn(register)),
            Pseudo::Modify => {
                self.modify_loop(AtomicOp::ALL[number as usize], size, ordering, std::array::from_fn(register))
            }
            Pseudo::Swap => self.swap_loop(size, ordering, std::array::from_fn(register)),
            Pseudo::SwapPair => self.swap_pair_loop(ordering, std::array::from_fn(register)),
        }
    }

    #[inline]
    pub fn number(&mut self, to: Register, size: Size, number: i64) {
        if immediates::is_constant(number, size) {
            return self.put(Word::new(Op::MovNumber, size).d(to).number(number));
        }
        let start = immediates::nearest_constant(number, size);
        self.put(Word::new(Op::MovNumber, size).d(to).number(if size == Size::W {
            (start as i32).into()
        } else {
            start
        }));
        for shift in immediates::differing_halves(start, number, size) {
            self.put(Word::new(Op::Movk, size).d(to).number(number >> shift & 0xffff).second(shift as u8));
        }
    }

    fn address_of(&mut self, to: Register, instruction: &Instruction) {
        let (anchor, offset) = (instruction.address.anchor, i64::from(instruction.address.offset));
        let Some(symbol) = self.emitter.symbol(anchor) else {
            let (base, start) = self.frame.locate(&self.emitter.function.slots, anchor);
            return self.add(to, base, start + offset);
        };
        let reach = Reach::ALL[usize::from(instruction.address.reach)];
        let (op, low) = match reach {
            Reach::Bits0 => return self.absolute_address(to, symbol, offset),
            Reach::Got => (Op::Ldr, Reach::GotLow),
            Reach::ThreadGot => (Op::Ldr, Reach::ThreadGotLow),
            _ => (Op::AddNumber, Reach::Low),
        };
        self.put(Word::wide(Op::Adrp).d(to).symbol(symbol, reach).number(offset));
        self.put(Word::wide(op).d(to).n(to).symbol(symbol, low).number(offset));
    }

    pub fn absolute_address(&mut self, to: Register, symbol: Symbol, offset: i64) {
        let steps =
            [(Op::Movz, Reach::Bits0), (Op::Movk, Reach::Bits16), (Op::Movk, Reach::Bits32), (Op::Movk, Reach::Bits48)];
        steps.into_iter().for_each(|(op, reach)| self.put(Word::wide(op).d(to).symbol(symbol, reach).number(offset)));
    }

    /// The linker may rewrite these four, so they must be just so.
    fn call_descriptor(&mut self, variable: Symbol) {
        let (descriptor, routine) = (x(0), x(1));
        self.put(Word::wide(Op::Adrp).d(descriptor).symbol(variable, Reach::Descriptor));
        self.put(Word::wide(Op::Ldr).d(routine).n(descriptor).symbol(variable, Reach::DescriptorLow));
        self.put(Word::wide(Op::AddNumber).d(descriptor).n(descriptor).symbol(variable, Reach::DescriptorLow));
        match self.emitter.stream {
            Stream::Object(stream) => stream.fixup(elf::R_AARCH64_TLSDESC_CALL, variable, 0),
            Stream::Assembly(stream) => {
                stream.text("\t.tlsdesccall\t");
                stream.symbol(variable);
                stream.text("\n");
            }
        }
        self.put(Word::wide(Op::Blr).n(routine));
    }

    /// Writes a branch over what `skipped` writes.
    fn skipping(&mut self, branch: Word, skipped: impl FnOnce(&mut Self)) {
        let past = self.emitter.stream.labels(1);
        self.branch(branch, past);
        skipped(self);
        self.emitter.stream.define(past.into());
    }

    /// It goes from the end to the start, with the scratch register as its index.
    fn transfer_loop(&mut self, pseudo: Pseudo, size: Size, [spare, to, source, count]: [Register; 4]) {
        let at = |op, value, base| Word::new(op, size).d(value).n(base).m(SCRATCH).modified(Modifier::Uxtx);
        self.put(Word::wide(Op::Mov).d(SCRATCH).m(count));
        self.skipping(Word::wide(Op::Cbz).d(SCRATCH), |writer| {
            let again = writer.emitter.stream.here();
            writer.add(SCRATCH, SCRATCH, -i64::from(size.bits() / 8));
            if pseudo == Pseudo::Copy {
                writer.put(at(Op::Ldr, spare, source));
            }
            writer.put(at(Op::Str, if pseudo == Pseudo::Copy { spare } else { source }, to));
            writer.branch(Word::wide(Op::Cbnz).d(SCRATCH), again);
        });
    }

    /// Stores, and starts again if the reservation was lost.
    fn store_exclusive(&mut self, store: Word, again: lowr_mc::Label) {
        self.put(store.m(SCRATCH));
        self.branch(Word::new(Op::Cbnz, Size::W).d(SCRATCH), again);
    }

    /// A narrow operand of a minimum or a maximum has been extended.
    fn modify_loop(
        &mut self,
        operation: AtomicOp,
        size: Size,
        ordering: Modifier,
        [old, new, place, operand]: [Register; 4],
    ) {
        let ([load, store], whole, again) =
            (exclusives(ordering, false), size.at_least_word(), self.emitter.stream.here());
        let binary = |op| Word::new(op, whole).d(new).n(old).m(operand);
        self.put(Word::new(load, size).d(old).n(place));
        match operation {
            AtomicOp::Xchg => {}
            AtomicOp::Add => self.put(binary(Op::Add)),
            AtomicOp::Sub => self.put(binary(Op::Sub)),
            AtomicOp::And | AtomicOp::Nand => self.put(binary(Op::And)),
            AtomicOp::Or => self.put(binary(Op::Orr)),
            AtomicOp::Xor => self.put(binary(Op::Eor)),
            _ => {
                let extension = Modifier::extension(size, matches!(operation, AtomicOp::Min | AtomicOp::Max));
                let operand_wins = match operation {
                    AtomicOp::Min => Condition::Less,
                    AtomicOp::Max => Condition::Greater,
                    AtomicOp::UMin => Condition::Lower,
                    _ => Condition::Higher,
                };
                self.put(Word::new(Op::CmpExtended, whole).n(operand).m(old).modified(extension));
                self.put(binary(Op::Csel).when(operand_wins.negated()));
            }
        }
        if operation == AtomicOp::Nand {
            self.put(binary(Op::Mvn).m(new));
        }
        self.store_exclusive(
            Word::new(store, size).d(if operation == AtomicOp::Xchg { operand } else { new }).n(place),
            again,
        );
    }

    /// It leaves the flags of its comparison.
    fn swap_loop(&mut self, size: Size, ordering: Modifier, [old, place, expected, new]: [Register; 4]) {
        let ([load, store], again) = (exclusives(ordering, false), self.emitter.stream.here());
        self.put(Word::new(load, size).d(old).n(place));
        self.put(
            Word::new(Op::CmpExtended, size.at_least_word())
                .n(old)
                .m(expected)
                .modified(Modifier::extension(size, false)),
        );
        self.skipping(Word::wide(Op::BranchIf).when(Condition::NotEqual), |writer| {
            writer.store_exclusive(Word::new(store, size).d(new).n(place), again);
        });
    }

    /// Only a store proves that the two halves were read at once, so what differs is written back.
    fn swap_pair_loop(&mut self, ordering: Modifier, registers: [Register; 7]) {
        let [low, high, place, expected_low, expected_high, new_low, new_high] = registers;
        let ([load, store], again) = (exclusives(ordering, true), self.emitter.stream.here());
        self.put(Word::wide(load).d(low).a(high).n(place));
        self.put(Word::wide(Op::Cmp).n(low).m(expected_low));
        self.put(Word::wide(Op::Ccmp).n(high).m(expected_high).when(Condition::Equal));
        for (unless, first, second) in [(Condition::NotEqual, new_low, new_high), (Condition::Equal, low, high)] {
            self.skipping(Word::wide(Op::BranchIf).when(unless), |writer| {
                writer.store_exclusive(Word::wide(store).d(first).a(second).n(place), again);
            });
        }
    }
}

/// The load and the store.
fn exclusives(ordering: Modifier, is_pair: bool) -> [Op; 2] {
    let [loads, stores] = match is_pair {
        true => [[Op::Ldxp, Op::Ldaxp], [Op::Stxp, Op::Stlxp]],
        false => [[Op::Ldxr, Op::Ldaxr], [Op::Stxr, Op::Stlxr]],
    };
    [loads[usize::from(ordering.acquires())], stores[usize::from(ordering.releases())]]
}
