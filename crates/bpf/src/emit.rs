//! Writes allocated instructions, and remarks on those that BTF has something to say of.

use lowr_codegen::emit::{Emit, Emitter};
use lowr_codegen::machine::{Anchor, Block, Instruction, MachineFunction, Opcode, Operand, Register};
use lowr_ir::{Align, AttributeKind, IntPredicate, Result, View};
use lowr_mc::{Label, Section, SectionKind, Stream, Symbol};
use rustc_hash::FxHashSet;

use crate::adapt::JUMP_TABLES;
use crate::features::Features;
use crate::frame::{self, Frame};
use crate::instructions::{Field, Kind, MOVES_WIDE, Op, Pseudo, SIZE_MASK, WIDE, Word};
use crate::object::WORD_BYTES;
use crate::patch::Patch;
use crate::registers::FRAME;
use crate::{Subtarget, btf};

impl Emit for Subtarget {
    type Frame = Frame;

    const FUNCTION_ALIGN: Align = Align::new(WORD_BYTES as u64);
    const HAS_UNWIND_TABLES: bool = false;

    fn lay_out_frame(&self, view: View, function: &mut MachineFunction) -> Result<Frame> {
        frame::lay_out(self, view, function)
    }

    fn emit_block(&self, frame: &Frame, emitter: &mut Emitter, block: Block) {
        let instructions = emitter.function.instructions_of(block);
        let mut writer = Writer { target: self, frame, emitter, block, origin: 0 };
        for (index, instruction) in instructions.iter().enumerate() {
            writer.emitter.before(instructions.len() - index);
            writer.instruction(instruction);
        }
    }

    fn slot_base(_: &Frame) -> Register {
        FRAME
    }

    fn dwarf_number(register: Register) -> u16 {
        register.0.into()
    }

    /// A table holds offsets in the function's section, and the loader makes a map of it. The address of a block is
    /// loaded from a table of one entry.
    fn emit_jump_tables(&self, emitter: &mut Emitter) {
        let function = emitter.function;
        for (index, table) in (0..).zip(&function.jump_tables) {
            let targets = table.of(&function.table_entries).iter().map(|&edge| function.edges[edge as usize].target);
            write_table(emitter, Anchor::JumpTable(index), targets);
        }
        let anchors = frame::instructions(function).map(|instruction| instruction.address.anchor);
        let named = FxHashSet::from_iter(anchors.filter(|anchor| matches!(anchor, Anchor::Block(_))));
        for &block in &function.layout {
            if let Some(original) =
                function.blocks[block.index()].address_of.filter(|&it| named.contains(&Anchor::Block(it)))
            {
                write_table(emitter, Anchor::Block(original), [block].into_iter());
            }
        }
    }
}

fn table_symbol(emitter: &mut Emitter, table: Anchor) -> Option<Symbol> {
    let number = match table {
        Anchor::JumpTable(index) => index,
        Anchor::Block(block) => emitter.function.jump_tables.len() as u32 + block.0,
        _ => return None,
    };
    Some(emitter.stream.named(format!("BPF.JT.{}.{number}", emitter.view.function.global.0).as_bytes()))
}

fn write_table(emitter: &mut Emitter, table: Anchor, targets: impl ExactSizeIterator<Item = Block>) {
    let Some(symbol) = table_symbol(emitter, table) else { return };
    emitter.stream.begin(Section::new(JUMP_TABLES, SectionKind::Data), 3);
    emitter.stream.define(symbol);
    emitter.stream.export_data(symbol, 8 * targets.len() as u64);
    for target in targets {
        let label = emitter.label(target);
        emitter.stream.address(8, label.into(), None, 0);
    }
}

struct Writer<'w, 'e, 'a> {
    target: &'w Subtarget,
    frame: &'w Frame,
    emitter: &'w mut Emitter<'e, 'a>,
    block: Block,
    origin: u32,
}

/// A comparison and what it compares.
#[derive(Clone, Copy)]
struct Test {
    predicate: IntPredicate,
    operands: Word,
}

impl Test {
    fn negated(self) -> Test {
        Test { predicate: self.predicate.negated(), ..self }
    }
}

impl Writer<'_, '_, '_> {
    fn instruction(&mut self, instruction: &Instruction) {
        let (function, anchor) = (self.emitter.function, instruction.address.anchor);
        let operands = function.operands_of(instruction);
        let register = |index: usize| operands[index].register.0;
        let word = self.fields(instruction, operands);
        let test = Test { predicate: IntPredicate::ALL[usize::from(instruction.condition)], operands: word };
        self.origin = instruction.origin;
        match Kind::of(instruction) {
            Kind::Shared(Opcode::MOVE) => {
                self.write(Word { destination: register(0), source: Some(register(1)), ..Word::new(Op::Mov) })
            }
            Kind::Shared(Opcode::SPILL) => {
                self.write(Word { op: Op::Store, destination: FRAME.0, source: Some(register(0)), ..word })
            }
            Kind::Shared(Opcode::RELOAD) => {
                self.write(Word { op: Op::Load, destination: register(0), source: Some(FRAME.0), ..word })
            }
            Kind::Shared(Opcode::ASSEMBLY) => self.assembly(instruction),
            Kind::Shared(Opcode::JUMP | Opcode::FALL_THROUGH) => self.jump(function.edges_of(self.block)[0].target),
            Kind::Shared(Opcode::UNREACHABLE) => self.dead_end(),
            Kind::Shared(_) => {}
            Kind::Real(op @ Op::LoadPseudo) => self.write(Word { op, source: Some(instruction.address.reach), ..word }),
            Kind::Real(op) => self.real(Word { op, ..word }, anchor),
            Kind::Pseudo(Pseudo::Branch) => self.branch(test),
            Kind::Pseudo(Pseudo::Select) => self.select(test, instruction, operands),
            Kind::Pseudo(Pseudo::Address) => self.address(word, anchor),
            Kind::Pseudo(Pseudo::Trap) => self.trap(),
            Kind::Pseudo(Pseudo::Return) => {
                if self.frame.clears_result && operands.is_empty() {
                    self.write(Word::new(Op::Mov));
                }
                self.write(Word::new(Op::Exit));
            }
        }
    }

    /// All but the operation. A register that no operand supplies is the frame's.
    fn fields(&self, instruction: &Instruction, operands: &[Operand]) -> Word {
        let register = |field: Field| operands.iter().find(|it| it.field == field as u8).map(|it| it.register.0);
        let mut word = Word {
            destination: register(Field::Destination).unwrap_or(0),
            source: register(Field::Source),
            offset: instruction.address.offset as i16,
            immediate: instruction.immediate,
            ..Word::new(Op::Mov)
        };
        if instruction.width != 0 {
            (word.wide, word.size) = (instruction.width & WIDE != 0, instruction.width & SIZE_MASK);
        }
        if let Anchor::Slot(slot) = instruction.address.anchor {
            word.offset += self.emitter.function.slots[slot as usize].offset as i16;
            word.destination = register(Field::Destination).unwrap_or(FRAME.0);
            word.source = word.source.or(register(Field::Destination).and(Some(FRAME.0)));
        }
        word
    }

    fn real(&mut self, mut word: Word, anchor: Anchor) {
        let module = self.emitter.view.module;
        match (anchor, word.op) {
            (Anchor::Global(id), Op::Mov | Op::Add | Op::Constant) => {
                word.immediate = Patch::of_global(module, id).map_or(0, |patch| patch.value);
            }
            (_, Op::Call) => word.symbol = self.emitter.symbol(anchor),
            _ => {}
        }
        self.write_about(word, anchor);
    }

    fn address(&mut self, word: Word, anchor: Anchor) {
        let (destination, mut sum) = (word.destination, word.immediate);
        let to = |op| Word { destination, ..Word::new(op) };
        if anchor.is_in_frame() {
            sum += i64::from(word.offset);
            self.write(Word { source: Some(FRAME.0), ..to(Op::Mov) });
        } else {
            // Loaders take no addend beside the symbol of a map or of something in the kernel.
            let symbol = table_symbol(self.emitter, anchor).or_else(|| self.emitter.symbol(anchor));
            self.write_about(Word { symbol, ..to(Op::Constant) }, anchor);
        }
        if let Anchor::Block(_) = anchor {
            self.write(Word { source: Some(destination), ..to(Op::Load) });
        }
        if sum != 0 {
            self.write(Word { immediate: sum, ..to(Op::Add) });
        }
    }

    fn select(&mut self, mut test: Test, instruction: &Instruction, operands: &[Operand]) {
        test.operands.immediate = if test.operands.source.is_some() { 0 } else { instruction.immediate as i32 }.into();
        self.jump_if(test, None);
        let source = operands.iter().find(|it| it.field == Field::Other as u8).map(|it| it.register.0);
        self.write(Word {
            wide: source.is_some() || instruction.width & MOVES_WIDE != 0,
            destination: operands[0].register.0,
            source,
            immediate: instruction.immediate >> 32,
            ..Word::new(Op::Mov)
        });
    }

    fn branch(&mut self, test: Test) {
        let [first, second] = [0, 1].map(|index| self.emitter.function.edges_of(self.block)[index].target);
        let is_next = |block| self.emitter.next_block == Some(block);
        let turns = is_next(first) || !is_next(second) && self.available(test).is_none();
        let (test, taken, other) = if turns { (test.negated(), second, first) } else { (test, first, second) };
        if self.is_far(taken) {
            self.jump_if(test.negated(), None);
            self.goto(taken);
        } else {
            self.jump_if(test, Some(self.emitter.label(taken)));
        }
        self.jump(other);
    }

    /// The first version of the instruction set has no "less than", though two registers can change places.
    fn available(&self, Test { predicate, operands }: Test) -> Option<Word> {
        use IntPredicate::*;
        if self.target.has(Features::LESS) || !matches!(predicate, Ult | Ule | Slt | Sle) {
            return Some(Word { op: Op::jump_if(predicate), ..operands });
        }
        let (destination, source) = (operands.source?, Some(operands.destination));
        Some(Word { op: Op::jump_if(predicate.swapped()), destination, source, ..operands })
    }

    /// With no target, jumps over one instruction.
    fn jump_if(&mut self, test: Test, target: Option<Label>) {
        let aimed = |word| Word { symbol: target.map(Symbol::from), offset: target.is_none().into(), ..word };
        let word = self.available(test).unwrap_or_else(|| {
            self.jump_if(test.negated(), None);
            Word::new(Op::Goto)
        });
        self.write(aimed(word));
    }

    fn is_far(&self, target: Block) -> bool {
        self.target.has(Features::GOTOL) && self.frame.is_far(self.block, target, self.emitter.function)
    }

    fn jump(&mut self, target: Block) {
        if self.emitter.next_block != Some(target) {
            self.goto(target);
        }
    }

    fn goto(&mut self, target: Block) {
        let op = if self.is_far(target) { Op::GotoFar } else { Op::Goto };
        self.write(Word { symbol: Some(self.emitter.label(target).into()), ..Word::new(op) });
    }

    /// Only a statement that turns out to hold code may have a line, as no two lines may share a place.
    fn assembly(&mut self, instruction: &Instruction) {
        let size = |stream: &mut Stream| if let Stream::Object(it) = stream { Some(it.code().len()) } else { None };
        let (count, start) = (self.emitter.remarks.len(), size(self.emitter.stream));
        if self.target.has_btf {
            self.remark(Anchor::None);
        }
        self.emitter.assembly::<Subtarget>(self.frame, instruction, self.block);
        let is_naked = self.emitter.view.attributes().has(AttributeKind::Naked);
        let has_code = start.map_or(is_naked && count == 0, |start| size(self.emitter.stream) > Some(start));
        self.emitter.remarks.truncate(count + usize::from(has_code));
    }

    fn trap(&mut self) {
        let symbol = Some(self.emitter.stream.named(btf::TRAP.as_bytes()));
        self.write_about(Word { symbol, ..Word::new(Op::Call) }, btf::TRAP_ANCHOR);
    }

    /// The verifier wants every path to end in `exit`, and refuses one that can come to the trap.
    fn dead_end(&mut self) {
        if self.emitter.view.attributes().has(AttributeKind::Naked) {
            return;
        }
        self.write(Word::new(Op::Exit));
    }

    fn write(&mut self, word: Word) {
        self.write_about(word, Anchor::None);
    }

    fn write_about(&mut self, word: Word, anchor: Anchor) {
        if self.target.has_btf {
            self.remark(anchor);
        }
        match self.emitter.stream {
            Stream::Object(stream) => word.encode(self.target.settings.byte_order, stream),
            Stream::Assembly(stream) => word.print(stream),
        }
    }

    /// On the first instruction, on the first from each place in the source, and on each that names a global.
    fn remark(&mut self, anchor: Anchor) {
        let location = |origin| self.emitter.view.function.notes.location(origin);
        let here = location(self.origin);
        let is_new = self.emitter.remarks.last().is_none_or(|last| here.is_some() && here != location(last.origin));
        if is_new || matches!(anchor, Anchor::Global(_) | Anchor::Runtime(_)) {
            self.emitter.remark(self.origin, anchor);
        }
    }
}
