//! Turns allocated machine instructions into words, and hands them to the encoder or the printer.

use std::cell::OnceCell;

use lowr_codegen::emit::{Emit, Emitter};
use lowr_codegen::machine::{Anchor, Block, Class, Instruction, MachineFunction, Opcode, Operand, Register};
use lowr_ir::{Align, Result, View};
use lowr_mc::{Label, Stream, Unwind};

use crate::features::Features;
use crate::frame::Frame;
use crate::instructions::{
    Condition, FREED, Field, Kind, Modifier, Op, Pseudo, RETURNS_TWICE, Reach, Size, Traits, Word, immediates,
};
use crate::object::branch_form;
use crate::protection::{FOR_CALLS, FOR_JUMPS, mark};
use crate::registers::{FILE, SCRATCH, SP, is_general};
use crate::{Subtarget, combine, encode, syntax};

/// What is settled before any of a function's code is written.
pub struct Plan {
    pub frame: Frame,
    /// By block: how far into the code it starts and ends at most, if no block before it is shorter than it may be.
    /// Only text needs it, as no assembler lengthens a branch.
    extents: OnceCell<Vec<[i64; 2]>>,
}

impl Emit for Subtarget {
    type Frame = Plan;

    const FUNCTION_ALIGN: Align = Align::new(4);
    const LOOP_ALIGN: Align = Align::ONE;

    fn lay_out_frame(&self, view: View, function: &mut MachineFunction) -> Result<Plan> {
        Ok(Plan { frame: Frame::lay_out(view, function, self)?, extents: OnceCell::new() })
    }

    fn polish_in_frame(plan: &Plan, function: &mut MachineFunction) {
        combine::in_frame(function, &plan.frame);
    }

    fn slot_base(plan: &Plan) -> Register {
        plan.frame.slot_base
    }

    fn dwarf_number(register: Register) -> u16 {
        crate::registers::dwarf_number(register).into()
    }

    fn emit_prefix(&self, emitter: &mut Emitter) {
        self.patchable.write_prefix(emitter, &Op::Nop.row().bits.to_le_bytes());
    }

    fn emit_block(&self, plan: &Plan, emitter: &mut Emitter, block: Block) {
        let (function, frame) = (emitter.function, &plan.frame);
        let keeps_frame =
            |block: Block| !function.blocks[block.index()].is_frameless && !function.takes_frame_down(block);
        let (had_frame, opens) = (emitter.previous_block.is_some_and(keeps_frame), block == function.frame_opener);
        let mut writer = Writer { emitter, frame, plan, block };
        if had_frame == (opens || function.blocks[block.index()].is_frameless) {
            writer.describe(!had_frame);
        }
        if block == Block(0) {
            let patchable = self.patchable;
            // Signing marks a target too.
            if self.protection.marks_targets && !(opens && frame.signing.is_some() && patchable.entry == 0) {
                writer.put(mark(FOR_CALLS));
            }
            if frame.signing.is_some() && self.protection.has_second_key {
                writer.emitter.unwind(Unwind::SecondKey);
            }
            patchable.write_entry(writer.emitter, &Op::Nop.row().bits.to_le_bytes());
        } else if frame.marked.binary_search(&block).is_ok() {
            writer.put(mark(FOR_JUMPS));
        }
        if opens {
            writer.prologue();
        }
        let instructions = function.instructions_of(block);
        for (index, instruction) in instructions.iter().enumerate() {
            writer.emitter.before(instructions.len() - index);
            if self.has(Features::SPACES_PRODUCTS) && may_add_product_after_access(&instructions[..=index]) {
                writer.put(Word::wide(Op::Nop));
            }
            writer.instruction(instruction);
        }
        if function.blocks[block.index()].action.is_some() {
            let after = function.edges_of(block)[0].target;
            if !function.is_dead_end(after) {
                writer.jump(after);
            }
        }
    }
}

/// Of the last of a block's first instructions.
fn may_add_product_after_access(instructions: &[Instruction]) -> bool {
    use Op::*;
    let Some((last, before)) = instructions.split_last() else { return false };
    let is_pure = |it: &Instruction| Op::of(it.opcode).is_some_and(|op| op.row().traits.contains(Traits::PURE));
    matches!(Op::of(last.opcode), Some(Madd | Msub | Smaddl | Smsubl | Umaddl | Umsubl))
        && Size(last.width) == Size::X
        && !before.last().is_some_and(is_pure)
}

pub struct Writer<'w, 'e, 'a> {
    pub emitter: &'w mut Emitter<'e, 'a>,
    pub frame: &'w Frame,
    plan: &'w Plan,
    block: Block,
}

/// The instruction that loads a register of a class, or stores it.
#[inline]
pub fn transfer(class: Class, is_store: bool) -> Op {
    [[Op::LdrSimd, Op::StrSimd], [Op::Ldr, Op::Str]][usize::from(is_general(class))][usize::from(is_store)]
}

/// The word for an instruction of the table, with any place in the frame worked out, but without its symbol.
#[inline]
pub fn word(op: Op, instruction: &Instruction, function: &MachineFunction, frame: &Frame) -> Word {
    let (address, mut word) = (instruction.address, Word::new(op, Size(instruction.width)));
    for operand in function.operands_of(instruction) {
        word.registers[usize::from(operand.field)] = operand.register.0 & 31;
    }
    (word.number, word.second) = (instruction.immediate.wrapping_add(address.offset.into()), address.scale_log2);
    (word.modifier, word.condition) =
        (Modifier::from_code(instruction.condition), Condition::from_code(instruction.condition));
    if address.anchor.is_in_frame() {
        let (base, offset) = frame.locate(&function.slots, address.anchor);
        word = word.n(base).number(word.number + offset);
    }
    word
}

/// A spill or a reload. The slot may be narrower than the register's class, when a truncated value is passed to a block.
#[inline]
pub fn slot_access(instruction: &Instruction, function: &MachineFunction, frame: &Frame) -> Word {
    let (operand, anchor) = (function.operands_of(instruction)[0], instruction.address.anchor);
    let bytes = if let Anchor::Slot(slot) = anchor { function.slots[slot as usize].layout.size } else { 8 };
    let op = transfer(function.class(operand.value), instruction.opcode == Opcode::SPILL);
    let (base, offset) = frame.locate(&function.slots, anchor);
    Word::new(op, Size::of_bytes(bytes)).d(operand.register).n(base).number(offset)
}

impl Writer<'_, '_, '_> {
    /// A load or a store may have any offset.
    #[inline]
    pub fn put(&mut self, word: Word) {
        let written = match self.emitter.stream {
            Stream::Object(stream) => encode::encode(&word, stream),
            Stream::Assembly(stream) => encode::fits(&word).then(|| syntax::print(&word, stream)),
        };
        if written.is_none() {
            self.put_far(word);
        }
    }

    #[cold]
    fn put_far(&mut self, word: Word) {
        let is_access = matches!(word.op.row().operands().last(), Some(Kind::Address | Kind::PairAddress { .. }));
        assert!(is_access && word.modifier == Modifier::NONE && word.number != 0, "no encoding for {word:?}");
        let low = Some(word.number & 0xfff).filter(|&low| encode::fits(&word.number(low))).unwrap_or(0);
        self.add(SCRATCH, Register(word.register(Field::N)), word.number - low);
        self.put(word.n(SCRATCH).number(low));
    }

    /// Either register may be the stack pointer.
    pub fn add(&mut self, to: Register, from: Register, number: i64) {
        let (op, magnitude) = (if number < 0 { Op::SubNumber } else { Op::AddNumber }, number.wrapping_abs());
        let step = |from, term| Word::wide(op).d(to).n(from).number(term);
        match magnitude {
            0 if to == from => {}
            0 => self.put(Word::wide(Op::MovStack).d(to).n(from)),
            _ if immediates::is_term(magnitude) => self.put(step(from, magnitude)),
            1..0x100_0000 => {
                [step(from, magnitude & !0xfff), step(to, magnitude & 0xfff)].into_iter().for_each(|it| self.put(it))
            }
            _ => {
                self.number(SCRATCH, Size::X, number);
                self.put(Word::wide(Op::AddExtended).d(to).n(from).m(SCRATCH).modified(Modifier::Uxtx));
            }
        }
    }

    pub fn branch(&mut self, word: Word, target: Label) {
        match self.emitter.stream {
            Stream::Object(stream) => stream.branch(encode::bits(&word).expect("a branch fits").into(), target),
            Stream::Assembly(stream) => syntax::print(&word.symbol(target.into(), Reach::Plain), stream),
        }
    }

    #[inline]
    fn instruction(&mut self, instruction: &Instruction) {
        let (function, block) = (self.emitter.function, self.block);
        let Some(op) = Op::of(instruction.opcode) else { return self.shared(instruction) };
        let word = word(op, instruction, function, self.frame);
        match op {
            Op::BranchIf | Op::Cbz | Op::Cbnz | Op::Tbz | Op::Tbnz => {
                let edges = function.edges_of(block);
                self.fork(word, edges[0].target, edges[1].target);
            }
            Op::Bl | Op::Blr => {
                self.emitter.before_call(block, instruction);
                self.with_symbol(word.number(0), instruction);
                if instruction.immediate & RETURNS_TWICE != 0 {
                    self.put(mark(FOR_JUMPS));
                }
                self.add(SP, SP, -(instruction.immediate & FREED));
            }
            _ => self.with_symbol(word, instruction),
        }
    }

    /// A constant in the pool is loaded by way of the scratch register.
    #[inline]
    fn with_symbol(&mut self, mut word: Word, instruction: &Instruction) {
        if let Some(symbol) = self.emitter.symbol(instruction.address.anchor) {
            word = match (instruction.address.anchor, Reach::ALL[usize::from(instruction.address.reach)]) {
                (Anchor::Pool(_), Reach::Bits0) => {
                    self.absolute_address(SCRATCH, symbol, 0);
                    word.n(SCRATCH)
                }
                (Anchor::Pool(_), _) => {
                    self.put(Word::wide(Op::Adrp).d(SCRATCH).symbol(symbol, Reach::Plain));
                    word.n(SCRATCH).symbol(symbol, Reach::Low)
                }
                (_, reach) => word.symbol(symbol, reach),
            };
        }
        self.put(word);
    }

    #[inline]
    fn shared(&mut self, instruction: &Instruction) {
        let (function, block) = (self.emitter.function, self.block);
        match instruction.opcode {
            Opcode::SPILL | Opcode::RELOAD => self.put(slot_access(instruction, function, self.frame)),
            Opcode::MOVE => self.copy(function.operands_of(instruction), 1),
            Opcode::JUMP | Opcode::FALL_THROUGH => {
                self.leave_frame(0);
                self.jump(function.edges_of(block)[0].target);
            }
            Opcode::ASSEMBLY => {
                self.emitter.before_call(block, instruction);
                self.emitter.assembly::<Subtarget>(self.plan, instruction, block);
            }
            opcode => Pseudo::of(opcode).into_iter().for_each(|pseudo| self.expand(pseudo, instruction)),
        }
    }

    /// See [`Writer::epilogue`].
    pub fn leave_frame(&mut self, rise: i64) {
        if self.emitter.function.takes_frame_down(self.block) { self.epilogue(rise) } else { self.add(SP, SP, rise) }
    }

    /// To the first operand from another.
    pub fn copy(&mut self, operands: &[Operand], source: usize) {
        let class = self.emitter.function.class(operands[0].value);
        let (to, from) = (operands[0].register, operands[source].register);
        self.put(match Size::of_bytes(FILE.class(class).spill.size) {
            size if is_general(class) => Word::new(Op::Mov, size).d(to).m(from),
            Size::Q => Word::new(Op::MovVector, Size::B.vector(true)).d(to).n(from),
            size => Word::new(Op::Fmov, size).d(to).n(from),
        });
    }

    fn jump(&mut self, target: Block) {
        if self.emitter.next_block != Some(target) {
            self.branch(Word::wide(Op::B), self.emitter.label(target));
        }
    }

    fn fork(&mut self, word: Word, taken: Block, other: Block) {
        let (word, taken, other) =
            if self.emitter.next_block == Some(taken) { (opposite(word), other, taken) } else { (word, taken, other) };
        if matches!(self.emitter.stream, Stream::Assembly(_)) && !self.surely_reaches(word, taken) {
            let past = self.emitter.stream.labels(1);
            self.branch(opposite(word), past);
            self.branch(Word::wide(Op::B), self.emitter.label(taken));
            self.emitter.stream.define(past.into());
        } else {
            self.branch(word, self.emitter.label(taken));
        }
        self.jump(other);
    }

    fn surely_reaches(&self, branch: Word, target: Block) -> bool {
        let extents = self.plan.extents.get_or_init(|| {
            let function = self.emitter.function;
            let (mut extents, mut end) = (vec![[0; 2]; function.blocks.len()], 0);
            for &block in &function.layout {
                let code: i64 = function.instructions_of(block).iter().map(|it| self.most_bytes(it)).sum();
                let frames = i64::from(block == function.frame_opener) + i64::from(function.takes_frame_down(block));
                let start = end;
                end += code + 160 * frames + 12 + function.blocks[block.index()].align.bytes() as i64;
                extents[block.index()] = [start, end];
            }
            extents
        });
        let distance = extents[target.index()][0] - extents[self.block.index()][1];
        let (width, _) = branch_form(branch.op.row().bits.into());
        distance.abs() + 64 < 2 << width
    }

    /// An instruction of assembly is taken to have no more bytes than its text has.
    fn most_bytes(&self, instruction: &Instruction) -> i64 {
        match (Op::of(instruction.opcode), instruction.opcode) {
            (_, Opcode::ASSEMBLY) => 4 + 2 * self.emitter.assembly_length(instruction) as i64,
            (_, Opcode::MOVE) => 4,
            (Some(_), _) if instruction.address == Default::default() && instruction.immediate & FREED < 1 << 24 => 12,
            (Some(_), _) | (_, Opcode::SPILL | Opcode::RELOAD) => 24,
            _ => 48,
        }
    }
}

fn opposite(branch: Word) -> Word {
    let op = match branch.op {
        Op::Cbz => Op::Cbnz,
        Op::Cbnz => Op::Cbz,
        Op::Tbz => Op::Tbnz,
        Op::Tbnz => Op::Tbz,
        op => op,
    };
    Word { op, condition: branch.condition.negated(), ..branch }
}
