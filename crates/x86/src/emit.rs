//! Turns allocated machine instructions into concrete ones, and hands them to the encoder or the printer.

use lowr_codegen::emit::{Emit, Emitter};
use lowr_codegen::machine::{Anchor, Block, Class, Instruction, MachineFunction, Opcode, Operand, Register, Role};
use lowr_ir::{Align, Result, View};
use lowr_mc::{Label, Stream};

use crate::features::Features;
use crate::frame::{Frame, Standing, quad};
use crate::instructions::{
    Concrete, Condition, Decoration, Encoding, Field, Memory, Op, Pseudo, Reach, Traits, Width, marks,
};
use crate::object::ALWAYS;
use crate::registers::{FILE, RIP, RSP, is_general, is_mask};
use crate::{Subtarget, combine, encode, syntax, zeroupper};

impl Emit for Subtarget {
    type Frame = Frame;

    const FUNCTION_ALIGN: Align = Align::new(16);

    fn lay_out_frame(&self, view: View, function: &mut MachineFunction) -> Result<Frame> {
        zeroupper::mark_exits(function);
        Frame::lay_out(view, function, self)
    }

    fn slot_base(frame: &Frame) -> Register {
        frame.slot_base
    }

    fn dwarf_number(register: Register) -> u16 {
        crate::registers::dwarf_number(register).into()
    }

    fn emit_prefix(&self, emitter: &mut Emitter) {
        self.entry.write_prefix(emitter);
    }

    fn emit_block(&self, frame: &Frame, emitter: &mut Emitter, block: Block) {
        let function = emitter.function;
        let before = emitter.previous_block.map_or(Standing::Absent, |previous| standing_after(function, previous));
        let least_encoding = if self.has(Features::AVX) { Encoding::Vex } else { Encoding::Legacy };
        let mut writer = Writer { emitter, frame, block, least_encoding };
        let opens = block == function.frame_opener;
        writer.describe(
            before,
            if opens || function.blocks[block.index()].is_frameless { Standing::Absent } else { Standing::Built },
        );
        if block == Block(0) {
            writer.start_function(self.entry);
        } else if writer.emitter.is_indirect_target(block) {
            writer.mark_target();
        }
        if opens {
            writer.prologue();
        }
        let mut rest = function.instructions_of(block);
        while let [instruction, following @ ..] = rest {
            writer.emitter.before(rest.len());
            let absorbed = match (Op::of(instruction.opcode), instruction.opcode) {
                (Some(op), _) if writer.try_plainly(op, Width::from_code(instruction.width), instruction) => 0,
                (Some(op @ (Op::Call | Op::CallIndirect | Op::JmpIndirect)), _) => {
                    writer.transfer_control(op, instruction);
                    0
                }
                (Some(op), _) => writer.real(op, instruction, following),
                (None, Opcode::MOVE) => {
                    writer.put_improved(&mut writer.copy(function.operands_of(instruction), 1), following)
                }
                _ => {
                    writer.other(instruction);
                    0
                }
            };
            rest = &following[absorbed..];
        }
        if function.blocks[block.index()].action.is_some() {
            writer.go_on_after_call(function.edges_of(block)[0].target);
        }
    }
}

fn standing_after(function: &MachineFunction, block: Block) -> Standing {
    match function.blocks[block.index()].is_frameless {
        true => Standing::Absent,
        false if function.takes_frame_down(block) => Standing::TakenDown,
        false => Standing::Built,
    }
}

pub struct Writer<'w, 'e, 'a> {
    pub emitter: &'w mut Emitter<'e, 'a>,
    pub frame: &'w Frame,
    pub block: Block,
    least_encoding: Encoding,
}

/// The instruction that loads `bytes` into a register of a class, and the one that stores them, with their width.
pub fn transfer_ops(class: Class, bytes: u64) -> (Op, Op, Width) {
    match bytes {
        _ if is_general(class) => (Op::Mov, Op::MovTo, Width::of_bytes(bytes)),
        2 if is_mask(class) => (Op::Kmovw, Op::KmovwTo, Width::Xmm),
        _ if is_mask(class) => (Op::Kmovq, Op::KmovqTo, Width::Xmm),
        4 => (Op::Movss, Op::MovssTo, Width::Xmm),
        8 => (Op::Movsd, Op::MovsdTo, Width::Xmm),
        _ => (Op::Movups, Op::MovupsTo, Width::of_bytes(bytes)),
    }
}

impl Writer<'_, '_, '_> {
    #[inline(always)]
    pub fn put(&mut self, mut instruction: Concrete) {
        self.put_in_place(&mut instruction);
    }

    #[inline(never)]
    fn put_in_place(&mut self, instruction: &mut Concrete) {
        instruction.least_encoding = self.least_encoding;
        debug_assert!(instruction.is_encodable(), "{instruction:?}");
        match self.emitter.stream {
            Stream::Object(stream) => encode::encode(instruction, stream),
            Stream::Assembly(stream) => syntax::print(instruction, stream),
        }
    }

    /// Returns for how many of the instructions that follow it also stands.
    #[inline]
    fn put_improved(&mut self, instruction: &mut Concrete, following: &[Instruction]) -> usize {
        let absorbed = combine::improve(self.emitter.function, instruction, following);
        self.put_in_place(instruction);
        absorbed
    }

    /// For the commonest instructions. Each gets a copy of the encoder, of which little is left once all that the
    /// caller knows is constant.
    #[inline(always)]
    pub fn put_in_line(&mut self, instruction: Concrete) {
        debug_assert!(instruction.is_encodable() && instruction.encoding() == Encoding::Legacy, "{instruction:?}");
        match self.emitter.stream {
            Stream::Object(stream) => encode::encode_in_line(&instruction, stream),
            // A copy, so that only this arm needs the instruction in memory.
            Stream::Assembly(stream) => syntax::print(&{ instruction }, stream),
        }
    }

    /// Half of all instructions pair a general register with a place at an offset from another. Returns false, having
    /// written nothing, for any other form.
    #[inline(never)]
    fn put_plain<const OP: usize>(&mut self, width: Width, instruction: &Instruction) -> bool {
        let (function, address) = (self.emitter.function, instruction.address);
        let (reg, (base, offset)) = match (function.operands_of(instruction), address.anchor) {
            ([reg], Anchor::Slot(_)) => (reg, self.frame.locate(&function.slots, address.anchor)),
            ([reg, base], Anchor::None)
                if base.field == Field::Base as u8 && address.reach == Reach::Absolute as u8 =>
            {
                (reg, (base.register, 0))
            }
            _ => return false,
        };
        let memory = Memory::at(base, address.offset.wrapping_add(offset));
        self.put_in_line(Concrete::new(Op::ALL[OP], width).reg(reg.register).memory(memory));
        true
    }

    /// [`Writer::put_plain`] for the instructions that are common enough.
    #[inline]
    fn try_plainly(&mut self, op: Op, width: Width, instruction: &Instruction) -> bool {
        match op {
            Op::Mov => self.put_plain::<{ Op::Mov as usize }>(width, instruction),
            Op::MovTo => self.put_plain::<{ Op::MovTo as usize }>(width, instruction),
            // With a register for its base it may become an addition.
            Op::Lea if instruction.address.anchor.is_in_frame() => {
                self.put_plain::<{ Op::Lea as usize }>(width, instruction)
            }
            _ => false,
        }
    }

    pub fn branch(&mut self, condition: Option<Condition>, target: Label) {
        match self.emitter.stream {
            Stream::Object(stream) => stream.branch(condition.map_or(ALWAYS, |condition| condition as u64), target),
            Stream::Assembly(stream) => {
                write!(stream, "\tj{}\t", condition.map_or("mp", Condition::name));
                stream.symbol(target.into());
                stream.text("\n");
            }
        }
    }

    /// Also writes what has to come before it.
    fn real(&mut self, op: Op, instruction: &Instruction, following: &[Instruction]) -> usize {
        let mut concrete = self.concrete(op, Width::from_code(instruction.width), instruction);
        if let (Op::MovNumber, Anchor::Slot(slot)) = (op, instruction.address.anchor) {
            (concrete.op, concrete.width) =
                (Op::MovNumberTo, Width::of_bytes(self.emitter.function.slots[slot as usize].layout.size));
        } else if op.row().traits.contains(Traits::MERGES) && self.has_no_upper_source(instruction) {
            // Without this the instruction would wait for whatever wrote its register last.
            if concrete.rm != concrete.reg {
                self.zero_vector(concrete.reg);
            }
            concrete.vvvv = concrete.reg;
        }
        self.put_improved(&mut concrete, following)
    }

    fn transfer_control(&mut self, op: Op, instruction: &Instruction) {
        const NOTRACK: u8 = 0x3e;
        if op != Op::JmpIndirect {
            self.emitter.before_call(self.block, instruction);
            self.clean_vectors(instruction);
        }
        let marked = instruction.immediate;
        if marked & marks::UNTRACKED != 0 {
            self.emitter.stream.bytes(&[NOTRACK]);
        }
        if op == Op::Call {
            let address = instruction.address;
            let (symbol, reach) = (self.emitter.symbol(address.anchor), Reach::from_code(address.reach));
            self.put_in_line(Concrete { symbol, reach, ..quad(Op::Call) });
        } else {
            let concrete = self.concrete(op, Width::Qword, instruction);
            self.put(concrete.immediate(0));
        }
        if marked & marks::RETURNS_TWICE != 0 {
            self.mark_target();
        }
        if marked & marks::FREED != 0 {
            self.put(quad(Op::SubNumber).rm(RSP).immediate(marked & marks::FREED));
        }
    }

    #[inline]
    pub fn concrete(&mut self, op: Op, width: Width, instruction: &Instruction) -> Concrete {
        let mut fields = [Register::NONE; Field::Mask as usize + 1];
        for operand in self.emitter.function.operands_of(instruction) {
            fields[usize::from(operand.field)] = operand.register;
        }
        let [_, reg, rm, vvvv, base, index, mask] = fields;
        let (address, reach) = (instruction.address, Reach::from_code(instruction.address.reach));
        let mut memory = Memory { index, scale_log2: address.scale_log2, ..Memory::at(base, address.offset) };
        if address.anchor.is_in_frame() {
            let (base, offset) = self.frame.locate(&self.emitter.function.slots, address.anchor);
            (memory.base, memory.offset) = (base, offset.wrapping_add(address.offset));
        } else if reach.is_from_instruction_pointer() {
            memory.base = RIP;
        } else if reach != Reach::Absolute {
            memory.segment = reach.segment();
        }
        let (mut decoration, mut immediate) = (Decoration::NONE, instruction.immediate);
        if op.row().traits.contains(Traits::EVEX) {
            decoration = Decoration::from_code(instruction.condition, mask);
        } else if let Some(register) = mask.get() {
            immediate = i64::from(register.0 % 16) << 4;
        }
        let (condition, symbol) = (Condition::from_code(instruction.condition), self.emitter.symbol(address.anchor));
        Concrete {
            op,
            width,
            condition,
            least_encoding: self.least_encoding,
            decoration,
            reg,
            vvvv,
            rm,
            memory,
            immediate,
            symbol,
            reach,
        }
    }

    /// One that is not in the table.
    fn other(&mut self, instruction: &Instruction) {
        let (function, block) = (self.emitter.function, self.block);
        let (operands, edges) = (function.operands_of(instruction), function.edges_of(block));
        match (instruction.opcode, Pseudo::of(instruction.opcode)) {
            (Opcode::SPILL | Opcode::RELOAD, _) => self.access_slot(instruction, &operands[0]),
            (Opcode::JUMP, _) => {
                self.leave_frame(block);
                self.jump(edges[0].target);
            }
            (Opcode::ASSEMBLY, _) => {
                self.emitter.before_call(block, instruction);
                self.emitter.assembly::<Subtarget>(self.frame, instruction, block);
            }
            (Opcode::FALL_THROUGH, _) => self.jump(edges[0].target),
            (_, Some(pseudo)) => self.expand(pseudo, instruction),
            (_, None) => {}
        }
    }

    pub fn leave_frame(&mut self, block: Block) {
        if self.emitter.function.takes_frame_down(block) {
            self.epilogue();
        }
    }

    /// To the first operand from another.
    pub fn copy(&self, operands: &[Operand], source: usize) -> Concrete {
        let (to, from) = (operands[0], operands[source]);
        let class = self.emitter.function.class(to.value);
        let width = Width::of_bytes(FILE.class(class).spill.size);
        let concrete = if is_general(class) {
            Concrete::new(Op::Mov, width)
        } else if is_mask(class) {
            Concrete::new(transfer_ops(class, width.bytes().into()).0, Width::Xmm)
        } else {
            Concrete::new(Op::Movaps, width.max(Width::Xmm))
        };
        concrete.reg(to.register).rm(from.register)
    }

    /// The slot may be narrower than the register's class, when a truncated value is passed to a block.
    fn access_slot(&mut self, instruction: &Instruction, operand: &Operand) {
        let Anchor::Slot(slot) = instruction.address.anchor else { return };
        let function = self.emitter.function;
        let (load, store, width) =
            transfer_ops(function.class(operand.value), function.slots[slot as usize].layout.size);
        let op = if operand.role == Role::Use { store } else { load };
        if !self.try_plainly(op, width, instruction) {
            let concrete = self.concrete(op, width, instruction);
            self.put(concrete.reg(operand.register));
        }
    }

    pub fn zero_vector(&mut self, register: Register) {
        self.put(Concrete { vvvv: register, ..Concrete::new(Op::Xorps, Width::Xmm).reg(register).rm(register) });
    }

    fn has_no_upper_source(&self, instruction: &Instruction) -> bool {
        let operands = self.emitter.function.operands_of(instruction);
        operands.iter().all(|operand| operand.role != Role::Reuse && operand.field != Field::Vvvv as u8)
    }

    pub fn clean_vectors(&mut self, exit: &Instruction) {
        if zeroupper::is_marked(exit) {
            self.put(Concrete::new(Op::Zeroupper, Width::Xmm));
        }
    }

    pub fn jump(&mut self, target: Block) {
        if self.emitter.next_block != Some(target) {
            self.branch(None, self.emitter.label(target));
        }
    }

    fn go_on_after_call(&mut self, target: Block) {
        if !self.emitter.function.is_dead_end(target) {
            self.jump(target);
        }
    }
}
