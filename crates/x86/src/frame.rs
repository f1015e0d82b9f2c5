//! The stack frame, with its prologue and epilogue.
//!
//! From the top: incoming arguments, the return address, `rbp` if it is the frame pointer, saved registers, slots,
//! dynamic allocations, outgoing arguments. Slots are reached from `rbp` where there is one; otherwise, and in a
//! realigned frame, from the bottom, by `rsp` or by a copy of it in `rbx` if the body moves it.

use lowr_codegen::Program;
use lowr_codegen::frame::{Side, check_size, frame_pointer_wishes, place_slots};
use lowr_codegen::machine::{Anchor, FrameNeeds, MachineFunction, Register, RegisterSet, Slot};
use lowr_ir::{Align, AttributeKind, Result, View};
use lowr_mc::Unwind;

use crate::abi::STACK_ALIGN;
use crate::emit::Writer;
use crate::instructions::{Concrete, Condition, Memory, Op, Width};
use crate::registers::{CALLEE_SAVED, R11, RBP, RBX, RSP, dwarf_number};

/// A function that makes no calls may use this much below the stack pointer.
const RED_ZONE: u64 = 128;
const PAGE: u64 = 4096;

pub struct Frame {
    has_frame_pointer: bool,
    saved: RegisterSet,
    /// How far the prologue lowers the stack pointer after its pushes.
    size: u32,
    realign: Option<Align>,
    is_dynamic: bool,
    slot_base: Register,
    outgoing_size: u32,
    probes: bool,
}

/// What the unwinder has been told of the frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Absent,
    Built,
    /// It is gone, but the saved registers are still said to be in it, which the red zone keeps true.
    TakenDown,
}

/// Decides which registers the frame takes, before the allocator runs.
pub fn reserve_registers(program: &Program, view: View, needs: &mut FrameNeeds) {
    let (wants_pointer, wants_register) = frame_pointer_wishes(program, view, needs);
    let realigns = realignment(view, needs).is_some();
    needs.frame_pointer |= wants_pointer || needs.is_dynamic || realigns;
    if needs.frame_pointer || wants_register {
        needs.reserved |= RBP;
    }
    if realigns && needs.is_dynamic {
        needs.reserved |= RBX;
    }
}

fn realignment(view: View, needs: &FrameNeeds) -> Option<Align> {
    let attributes = view.attributes();
    let stated = attributes.int(AttributeKind::AlignStack).and_then(|bytes| Align::checked(bytes).ok());
    let is_forced = stated.is_some() || attributes.string("stackrealign").is_some();
    (is_forced || needs.align > STACK_ALIGN).then(|| needs.align.max(STACK_ALIGN).max(stated.unwrap_or_default()))
}

impl Frame {
    pub fn lay_out(view: View, function: &mut MachineFunction) -> Result<Frame> {
        let needs = function.needs;
        let realign = realignment(view, &needs);
        let slot_base = match realign {
            Some(_) if needs.is_dynamic => RBX,
            None if needs.frame_pointer => RBP,
            _ => RSP,
        };
        let saved = (needs.used | slot_base) & CALLEE_SAVED;
        let saved = if needs.frame_pointer { saved - RBP } else { saved };
        let pushed = 8 * u64::from(saved.len());
        let outgoing_size = check_size(STACK_ALIGN.round_up(needs.outgoing_size))?;
        let is_aligned = needs.makes_calls || needs.is_dynamic || needs.align >= STACK_ALIGN;
        let align = realign.unwrap_or(if is_aligned { STACK_ALIGN } else { Align::new(8) });
        let mut size = if slot_base == RBP {
            align.round_up(place_slots(function, Side::Below, pushed)? + outgoing_size) - pushed
        } else {
            let above = if realign.is_some() { 0 } else { pushed + 8 };
            check_size(align.round_up(place_slots(function, Side::Above, outgoing_size)? + above))? - above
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
            size: size as u32,
            realign,
            is_dynamic: needs.is_dynamic,
            slot_base,
            outgoing_size: outgoing_size as u32,
            probes: view.attributes().string("probe-stack").is_some(),
        };
        if frame.probes_in_prologue() {
            // That takes `r11`, which is free only on entry.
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
            Anchor::Incoming if self.has_frame_pointer => (RBP, 16),
            Anchor::Incoming => (RSP, self.depth() as i32),
            Anchor::AboveOutgoing => (RSP, self.outgoing_size as i32),
            _ => (RSP, 0),
        }
    }

    /// How far the stack pointer lies below the incoming arguments, in a frame without a frame pointer.
    fn depth(&self) -> u32 {
        8 + 8 * self.saved.len() + self.size
    }
}

fn quad(op: Op) -> Concrete {
    Concrete::new(op, Width::Qword)
}

impl Writer<'_, '_, '_> {
    pub fn prologue(&mut self) {
        let (frame, mut depth) = (self.frame, 8);
        if frame.has_frame_pointer {
            self.push(RBP, &mut depth, true);
            self.put(quad(Op::Mov).reg(RBP).rm(RSP));
            self.unwind(Unwind::FrameRegister(dwarf_number(RBP)));
        }
        frame.saved.iter().for_each(|register| self.push(register, &mut depth, !frame.has_frame_pointer));
        if frame.probes_in_prologue() {
            self.put(quad(Op::Lea).reg(R11).memory(Memory::at(RSP, -(frame.size as i32))));
            self.align_down(R11);
            self.unwind_without_frame_pointer(Unwind::FrameAt { register: dwarf_number(R11), offset: frame.depth() });
            self.probe_down_to(R11);
            self.unwind_without_frame_pointer(Unwind::FrameRegister(dwarf_number(RSP)));
        } else {
            if frame.size > 0 {
                self.put(quad(Op::SubNumber).rm(RSP).immediate(frame.size.into()));
                self.unwind_without_frame_pointer(Unwind::FrameOffset(frame.depth()));
            }
            self.align_down(RSP);
        }
        if frame.slot_base == RBX {
            self.put(quad(Op::Mov).reg(RBX).rm(RSP));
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
            let pushed = frame.has_frame_pointer.then_some(RBP).into_iter().chain(frame.saved.iter());
            for (register, depth) in pushed.map(dwarf_number).zip((16..).step_by(8)) {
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
        if frame.is_dynamic || frame.realign.is_some() {
            self.put(quad(Op::Lea).reg(RSP).memory(Memory::at(RBP, 8 - depth as i32)));
        } else if frame.size > 0 {
            self.put(quad(Op::AddNumber).rm(RSP).immediate(frame.size.into()));
            self.unwind_without_frame_pointer(Unwind::FrameOffset(depth));
        }
        for register in (0..16).rev().map(Register).filter(|&register| frame.saved.contains(register)) {
            self.put(quad(Op::Pop).reg(register));
            depth -= 8;
            self.unwind_without_frame_pointer(Unwind::FrameOffset(depth));
        }
        if frame.has_frame_pointer {
            self.put(quad(Op::Pop).reg(RBP));
            self.unwind(Unwind::FrameAt { register: dwarf_number(RSP), offset: 8 });
        }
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
        let again = self.emitter.stream.labels(1);
        self.emitter.stream.define(again.into());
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
        self.put(quad(Op::Push).reg(register));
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
