//! The stack frame, with its prologue and epilogue.
//!
//! From the top: incoming arguments, the return address, `rbp` if it is the frame pointer, saved registers, slots,
//! dynamic allocations, outgoing arguments. Slots are reached from `rbp` where there is one; otherwise, and in a
//! realigned frame, from the bottom, by `rsp` or by a copy of it in `rbx` if the body moves it.
//!
//! A function that jumps to one with more stack arguments leaves room for them below its return address, and starts
//! its frame under that, with a copy of the address. To the unwinder the copy is the real one, which does no harm
//! because callers of such functions keep a frame pointer.

use lowr_codegen::frame::{Side, check_size, place_slots, realignment};
use lowr_codegen::machine::{Anchor, MachineFunction, Register, RegisterSet, Slot};
use lowr_ir::{Align, AttributeKind, Layout, Result, View};
use lowr_mc::Unwind;

use crate::Subtarget;
use crate::abi::STACK_ALIGN;
use crate::emit::Writer;
use crate::features::Features;
use crate::instructions::{Concrete, Condition, Memory, Op, Width};
use crate::registers::{CALLEE_SAVED, GENERAL, R11, RBP, RBX, RSP, VECTOR, VECTOR_128, dwarf_number};

/// A function that makes no calls may use this much below the stack pointer.
const RED_ZONE: u64 = 128;
/// What a displacement of one byte reaches.
const SHORT_REACH: u64 = 128;
const PAGE: u64 = 4096;

pub struct Frame {
    has_frame_pointer: bool,
    /// The general registers.
    saved: RegisterSet,
    saved_vectors: Option<SavedVectors>,
    pub headroom: u32,
    /// A register that holds nothing on entry.
    scratch: Register,
    /// How far the prologue lowers the stack pointer after its pushes.
    size: u32,
    realign: Option<Align>,
    is_dynamic: bool,
    pub slot_base: Register,
    outgoing_size: u32,
    probes: bool,
}

/// Only some conventions have any.
#[derive(Clone, Copy)]
struct SavedVectors {
    registers: RegisterSet,
    width: Width,
    slot: u32,
}

impl SavedVectors {
    fn of(function: &mut MachineFunction, registers: RegisterSet, target: &Subtarget) -> Option<SavedVectors> {
        let width = if target.has(Features::AVX) { Width::Ymm } else { Width::Xmm };
        let size = u64::from(registers.len() * width.bytes());
        (size > 0 && target.has(Features::SSE2)).then(|| SavedVectors {
            registers,
            width,
            slot: function.new_slot(Layout { size, align: STACK_ALIGN }),
        })
    }
}

/// The registers that the function must save, as it or what it calls overwrites them.
fn registers_to_save(function: &MachineFunction, scratch: Option<Register>) -> RegisterSet {
    let needs = &function.needs;
    let Some(preserved) = needs.preserved else { return needs.used & CALLEE_SAVED };
    let mut written = function.clobber_sets.iter().fold(needs.used, |all, &set| all | set);
    written |= scratch.map_or(RegisterSet::EMPTY, RegisterSet::from);
    // `vzeroupper` changes them all.
    if function.classes.iter().any(|class| class.0 > VECTOR_128.0) {
        written |= VECTOR;
    }
    written & preserved
}

/// What the unwinder has been told of the frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Absent,
    Built,
    /// It is gone, but the saved registers are still said to be in it, which the red zone keeps true.
    TakenDown,
}

impl Frame {
    pub fn lay_out(view: View, function: &mut MachineFunction, target: &Subtarget) -> Result<Frame> {
        let probes = view.attributes().string("probe-stack").is_some();
        // Where only `rbp` is preserved, `r11` may hold an argument.
        let scratch = if function.needs.preserved == Some(RBP.into()) { RBX } else { R11 };
        let saved = registers_to_save(function, probes.then_some(scratch));
        let saved_vectors = SavedVectors::of(function, saved & VECTOR, target);
        let needs = function.needs;
        let realign = realignment(view, &needs, STACK_ALIGN);
        let slot_base = match realign {
            Some(_) if needs.is_dynamic => RBX,
            None if needs.frame_pointer => RBP,
            _ => RSP,
        };
        let saved = saved & GENERAL | (needs.preserved.unwrap_or(CALLEE_SAVED) & slot_base.into());
        let saved = if needs.frame_pointer { saved - RBP } else { saved };
        let pushed = 8 * u64::from(saved.len());
        let outgoing_size = check_size(STACK_ALIGN.round_up(needs.outgoing_size))?;
        let is_aligned = needs.makes_calls || needs.is_dynamic || needs.align >= STACK_ALIGN;
        let align = realign.unwrap_or(if is_aligned { STACK_ALIGN } else { Align::new(8) });
        let mut size = if slot_base == RBP {
            align.round_up(place_slots(function, Side::Below, pushed, SHORT_REACH)? + outgoing_size) - pushed
        } else {
            let above = if realign.is_some() { 0 } else { pushed + 8 };
            check_size(align.round_up(place_slots(function, Side::Above, outgoing_size, SHORT_REACH)? + above))? - above
        };
        check_size(align.bytes())?;
        if !needs.makes_calls
            && !needs.is_dynamic
            && realign.is_none()
            && !view.attributes().has(AttributeKind::NoRedZone)
        {
            let free = size.min(RED_ZONE);
            size -= free;
            if slot_base == RSP {
                function.slots.iter_mut().for_each(|slot| slot.offset -= free as i32);
            }
        }
        let frame = Frame {
            has_frame_pointer: needs.frame_pointer,
            saved,
            saved_vectors,
            headroom: needs.headroom,
            scratch,
            size: size as u32,
            realign,
            is_dynamic: needs.is_dynamic,
            slot_base,
            outgoing_size: outgoing_size as u32,
            probes,
        };
        // Shrink-wrapping knows only the usual saved registers, and the scratch register is free only on entry.
        if frame.probes_in_prologue()
            || frame.headroom > 0
            || !(saved - CALLEE_SAVED).is_empty()
            || saved_vectors.is_some()
        {
            function.open_frame_on_entry();
        }
        Ok(frame)
    }

    fn probes_in_prologue(&self) -> bool {
        self.probes && u64::from(self.size) + self.realign.map_or(0, Align::bytes) > PAGE
    }

    /// The register and offset of a place in the frame.
    #[inline]
    pub fn locate(&self, slots: &[Slot], anchor: Anchor) -> (Register, i32) {
        match anchor {
            Anchor::Slot(slot) => (self.slot_base, slots[slot as usize].offset),
            Anchor::Incoming if self.has_frame_pointer => (RBP, 16 + self.headroom as i32),
            Anchor::Incoming => (RSP, (self.depth() + self.headroom) as i32),
            Anchor::AboveOutgoing => (RSP, self.outgoing_size as i32),
            _ => (RSP, 0),
        }
    }

    fn pushed(&self) -> impl Iterator<Item = Register> + use<> {
        self.has_frame_pointer.then_some(RBP).into_iter().chain(self.saved.iter())
    }

    /// How far the stack pointer lies below the incoming arguments, in a frame without a frame pointer.
    fn depth(&self) -> u32 {
        8 + 8 * self.saved.len() + self.size
    }
}

pub fn quad(op: Op) -> Concrete {
    Concrete::new(op, Width::Qword)
}

impl Writer<'_, '_, '_> {
    pub fn prologue(&mut self) {
        let (frame, mut depth) = (self.frame, 8);
        if frame.headroom > 0 {
            self.put(quad(Op::SubNumber).rm(RSP).immediate((frame.headroom - 8).into()));
            self.unwind(Unwind::FrameOffset(frame.headroom));
            self.put(quad(Op::PushAny).memory(Memory::at(RSP, frame.headroom as i32 - 8)));
            self.unwind(Unwind::FrameOffset(8));
        }
        if frame.has_frame_pointer {
            self.push(RBP, &mut depth, true);
            self.put_in_line(quad(Op::Mov).reg(RBP).rm(RSP));
            self.unwind(Unwind::FrameRegister(dwarf_number(RBP)));
        }
        frame.saved.iter().for_each(|register| self.push(register, &mut depth, !frame.has_frame_pointer));
        if frame.probes_in_prologue() {
            self.put(quad(Op::Lea).reg(frame.scratch).memory(Memory::at(RSP, -(frame.size as i32))));
            self.align_down(frame.scratch);
            self.unwind_without_frame_pointer(Unwind::FrameAt {
                register: dwarf_number(frame.scratch),
                offset: frame.depth(),
            });
            self.probe_down_to(frame.scratch);
            self.unwind_without_frame_pointer(Unwind::FrameRegister(dwarf_number(RSP)));
        } else {
            if frame.size > 0 {
                self.put_in_line(quad(Op::SubNumber).rm(RSP).immediate(frame.size.into()));
                self.unwind_without_frame_pointer(Unwind::FrameOffset(frame.depth()));
            }
            self.align_down(RSP);
        }
        if frame.slot_base == RBX {
            self.put(quad(Op::Mov).reg(RBX).rm(RSP));
        }
        self.transfer_vectors(Op::MovupsTo);
    }

    #[inline]
    fn transfer_vectors(&mut self, op: Op) {
        let Some(SavedVectors { registers, width, slot }) = self.frame.saved_vectors else { return };
        let (base, start) = self.frame.locate(&self.emitter.function.slots, Anchor::Slot(slot));
        for (register, offset) in registers.iter().zip((start..).step_by(width.bytes() as usize)) {
            self.put(Concrete::new(op, width).reg(register).memory(Memory::at(base, offset)));
        }
    }

    /// Tells the unwinder how the frame stands at the top of a block, where the code before it left that otherwise.
    pub fn describe(&mut self, before: Standing, now: Standing) {
        let frame = self.frame;
        if (before == Standing::Built) != (now == Standing::Built) {
            let (register, offset) = match now {
                Standing::Built if frame.has_frame_pointer => (RBP, 16),
                Standing::Built => (RSP, frame.depth()),
                _ => (RSP, 8),
            };
            if frame.has_frame_pointer || frame.depth() > 8 {
                self.unwind(Unwind::FrameAt { register: dwarf_number(register), offset });
            }
        }
        if (before == Standing::Absent) != (now == Standing::Absent) {
            for (register, depth) in frame.pushed().map(dwarf_number).zip((16..).step_by(8)) {
                self.unwind(if now == Standing::Absent {
                    Unwind::Unsaved(register)
                } else {
                    Unwind::Saved { register, depth }
                });
            }
        }
    }

    pub fn epilogue(&mut self) {
        let frame = self.frame;
        let mut depth = 8 + 8 * frame.saved.len();
        self.transfer_vectors(Op::Movups);
        if frame.is_dynamic || frame.realign.is_some() {
            self.put(quad(Op::Lea).reg(RSP).memory(Memory::at(RBP, 8 - depth as i32)));
        } else if frame.size > 0 {
            self.put_in_line(quad(Op::AddNumber).rm(RSP).immediate(frame.size.into()));
            self.unwind_without_frame_pointer(Unwind::FrameOffset(depth));
        }
        for register in (0..16).rev().map(Register).filter(|&register| frame.saved.contains(register)) {
            self.put_in_line(quad(Op::Pop).reg(register));
            depth -= 8;
            self.unwind_without_frame_pointer(Unwind::FrameOffset(depth));
        }
        if frame.has_frame_pointer {
            self.put_in_line(quad(Op::Pop).reg(RBP));
            self.unwind(Unwind::FrameAt { register: dwarf_number(RSP), offset: 8 });
        }
    }

    /// After the epilogue. The return address first moves `rise` bytes up from where the caller put it.
    pub fn jump_with_return_address(&mut self, jump: Concrete, rise: i32) {
        let distance = rise + self.frame.headroom as i32;
        if distance == 0 {
            return self.put(jump);
        }
        self.unwind(Unwind::Remember);
        self.frame.pushed().for_each(|register| self.unwind(Unwind::Unsaved(dwarf_number(register))));
        self.put(quad(Op::PopAny).memory(Memory::at(RSP, distance - 8)));
        self.unwind(Unwind::FrameOffset(distance as u32));
        self.put(quad(Op::AddNumber).rm(RSP).immediate((distance - 8).into()));
        self.unwind(Unwind::FrameOffset(8));
        self.put(jump);
        self.unwind(Unwind::Recall);
    }

    pub fn grow_stack(&mut self, scratch: Register, bytes: Register) {
        if self.frame.probes {
            self.put(quad(Op::Mov).reg(scratch).rm(RSP));
            self.put(quad(Op::Sub).reg(scratch).rm(bytes));
            self.probe_down_to(scratch);
        } else {
            self.put(quad(Op::Sub).reg(RSP).rm(bytes));
        }
    }

    /// Lowers the stack pointer a page at a time, touching each, so that it cannot step over a guard page.
    fn probe_down_to(&mut self, target: Register) {
        let again = self.emitter.stream.here();
        self.put(quad(Op::OrNumber).memory(Memory::at(RSP, 0)));
        self.put(quad(Op::SubNumber).rm(RSP).immediate(PAGE as i64));
        self.put(quad(Op::Cmp).reg(RSP).rm(target));
        self.branch(Some(Condition::AboveOrEqual), again);
        self.put(quad(Op::Mov).reg(RSP).rm(target));
    }

    fn align_down(&mut self, register: Register) {
        if let Some(align) = self.frame.realign {
            self.put(quad(Op::AndNumber).rm(register).immediate(-(align.bytes() as i64)));
        }
    }

    fn push(&mut self, register: Register, depth: &mut u32, moves_frame_address: bool) {
        self.put_in_line(quad(Op::Push).reg(register));
        *depth += 8;
        if moves_frame_address {
            self.unwind(Unwind::FrameOffset(*depth));
        }
        self.unwind(Unwind::Saved { register: dwarf_number(register), depth: *depth });
    }

    fn unwind(&mut self, step: Unwind) {
        self.emitter.unwind(step);
    }

    fn unwind_without_frame_pointer(&mut self, step: Unwind) {
        if !self.frame.has_frame_pointer {
            self.unwind(step);
        }
    }
}
