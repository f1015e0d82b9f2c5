//! Writes the pseudo-instructions.

use lowr_codegen::machine::{Anchor, Block, Instruction, Register};
use lowr_mc::{Label, Stream};
use object::elf;

use crate::emit::Writer;
use crate::frame::quad;
use crate::instructions::{Concrete, Condition, Memory, Op, Pseudo, Reach, Width};
use crate::registers::{FILE, RBP, RDI, RIP, RSP};

impl Writer<'_, '_, '_> {
    pub fn expand(&mut self, pseudo: Pseudo, instruction: &Instruction) {
        let (function, block) = (self.emitter.function, self.block);
        let (operands, edges) = (function.operands_of(instruction), function.edges_of(block));
        let condition = Condition::from_code(instruction.condition);
        match pseudo {
            Pseudo::Branch => self.fork(condition, edges[0].target, edges[1].target),
            Pseudo::Return => {
                self.clean_vectors(instruction);
                self.leave_frame(block);
                match instruction.immediate + i64::from(self.frame.headroom) {
                    0 => self.put_in_line(quad(Op::Ret)),
                    freed => self.put(quad(Op::RetNumber).immediate(freed)),
                }
            }
            Pseudo::TailCall => {
                self.clean_vectors(instruction);
                self.leave_frame(block);
                let is_direct =
                    instruction.address.anchor != Anchor::None && instruction.address.reach != Reach::GotEntry as u8;
                let jump = self.concrete(if is_direct { Op::Jmp } else { Op::JmpIndirect }, Width::Qword, instruction);
                self.jump_with_return_address(jump.immediate(0), instruction.immediate as i32);
            }
            Pseudo::SetJump => self.set_jump(operands[0].register, operands[1].register),
            Pseudo::LongJump => self.long_jump(operands[0].register),
            Pseudo::Choose => {
                let done = self.emitter.stream.labels(1);
                self.branch_if(condition.negated(), done);
                self.put(self.copy(operands, 2));
                self.emitter.stream.define(done.into());
            }
            Pseudo::ZeroVector => self.zero_vector(operands[0].register),
            Pseudo::GrowStack => self.grow_stack(operands[0].register, operands[1].register),
            Pseudo::GotBase => self.got_base(operands[0].register, operands[1].register),
            Pseudo::ThreadAddress => self.thread_address(instruction),
        }
    }

    /// The buffer holds the frame pointer, the place to go on from, and the stack pointer.
    fn set_jump(&mut self, result: Register, buffer: Register) {
        let [again, done] = [(); 2].map(|()| self.emitter.stream.labels(1));
        let number = |number| Concrete::new(Op::MovNumber, Width::Dword).reg(result).immediate(number);
        self.put(quad(Op::Lea).reg(result).memory(Memory::at(RIP, 0)).symbol(again.into(), Reach::Relative));
        self.put(quad(Op::MovTo).reg(result).memory(Memory::at(buffer, 8)));
        self.put(number(0));
        self.branch(None, done);
        self.emitter.stream.define(again.into());
        self.mark_target();
        self.put(number(1));
        self.emitter.stream.define(done.into());
    }

    fn long_jump(&mut self, buffer: Register) {
        self.put(quad(Op::Mov).reg(RBP).memory(Memory::at(buffer, 0)));
        self.put(quad(Op::Mov).reg(RSP).memory(Memory::at(buffer, 16)));
        self.put(quad(Op::JmpIndirect).memory(Memory::at(buffer, 8)));
    }

    fn fork(&mut self, condition: Condition, taken: Block, other: Block) {
        let swaps = condition == Condition::FloatEqual
            || (self.emitter.next_block == Some(taken) && condition != Condition::FloatNotEqual);
        let (condition, taken, other) =
            if swaps { (condition.negated(), other, taken) } else { (condition, taken, other) };
        self.branch_if(condition, self.emitter.label(taken));
        self.jump(other);
    }

    fn branch_if(&mut self, condition: Condition, target: Label) {
        match condition {
            Condition::FloatNotEqual => {
                self.branch(Some(Condition::NotEqual), target);
                self.branch(Some(Condition::Parity), target);
            }
            Condition::FloatEqual => {
                let unordered = self.emitter.stream.labels(1);
                self.branch(Some(Condition::Parity), unordered);
                self.branch(Some(Condition::Equal), target);
                self.emitter.stream.define(unordered.into());
            }
            _ => self.branch(Some(condition), target),
        }
    }

    fn got_base(&mut self, result: Register, scratch: Register) {
        /// From the `lea` to the immediate of the `movabs`.
        const DISTANCE: i64 = 7 + 2;
        let (here, table) = (self.emitter.stream.here().into(), self.emitter.stream.named(b"_GLOBAL_OFFSET_TABLE_"));
        self.put(
            Concrete::new(Op::Lea, Width::Qword).reg(result).memory(Memory::at(RIP, 0)).symbol(here, Reach::Relative),
        );
        match self.emitter.stream {
            Stream::Object(stream) => {
                stream.code().extend([0x48 | scratch.0 >> 3, Op::MovAbs.row().opcode | scratch.0 & 7]);
                stream.fixup(elf::R_X86_64_GOTPC64, table, DISTANCE);
                stream.code().extend([0; 8]);
            }
            Stream::Assembly(stream) => {
                stream.text("\tmovabsq\t$_GLOBAL_OFFSET_TABLE_-");
                stream.symbol(here);
                writeln!(stream, ", %{}", FILE.names[scratch.index()]);
            }
        }
        self.put(Concrete::new(Op::Add, Width::Qword).reg(result).rm(scratch));
    }

    /// The prefixes do nothing but make the sequence as long as what the linker may replace it with.
    fn thread_address(&mut self, instruction: &Instruction) {
        let (argument, callee) =
            (self.concrete(Op::Lea, Width::Qword, instruction), self.emitter.stream.named(b"__tls_get_addr"));
        self.emitter.stream.bytes(&[0x66]);
        self.put(argument.reg(RDI));
        self.emitter.stream.bytes(&[0x66]);
        self.emitter.stream.bytes(&[0x66]);
        self.emitter.stream.bytes(&[0x48]);
        self.put(Concrete::new(Op::Call, Width::Qword).symbol(callee, Reach::Plt));
    }
}
