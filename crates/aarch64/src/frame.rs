//! The stack frame, with its prologue and epilogue.
//!
//! From the top: incoming arguments, room for the further arguments of tail calls, saved registers, the frame record,
//! slots, dynamic allocations, outgoing arguments. Slots are reached from `sp`. If the body moves that, they are
//! reached from `x29`, or in a realigned frame from a copy of `sp` in `x19`.
//!
//! A few slots lie above the saved registers instead, where the first store of the prologue makes room for them.

use lowr_codegen::frame::{Side, check_size, place_slots, realignment};
use lowr_codegen::machine::{Anchor, Block, MachineFunction, Register, RegisterSet, Role, Slot};
use lowr_ir::{Align, AttributeKind, Result, View, ensure};
use lowr_mc::Unwind;
use smallvec::SmallVec;

use crate::abi::STACK_ALIGN;
use crate::emit::Writer;
use crate::instructions::{Condition, Modifier, Op, Size, Word};
use crate::protection::Signing;
use crate::registers::{BASE, CALLEE_SAVED, FP, LR, SCRATCH, SIMD, SP, dwarf_number};
use crate::{Subtarget, encode};

/// Tells the unwinder that the return address is now signed, or no longer.
pub const FLIP_SIGNING: Unwind = Unwind::Byte(0x2d);

/// What the offset of a load reaches, whatever its size.
const SHORT_REACH: u64 = 4096;
const PAGE: i64 = 4096;
/// A callee may take this much of the stack above it to be untouched.
const UNPROBED: u64 = 1024;

pub struct Frame {
    has_frame_pointer: bool,
    saves: SmallVec<[Save; 10]>,
    /// With any slots that lie above them.
    saves_size: u32,
    headroom: u32,
    /// How far the prologue lowers the stack pointer after its saves.
    size: u32,
    realign: Option<Align>,
    is_dynamic: bool,
    pub slot_base: Register,
    outgoing_size: u32,
    probes: bool,
    /// What signs the return address and checks it, if anything does.
    pub signing: Option<[Op; 2]>,
    /// The blocks that start with a `bti`, sorted.
    pub marked: Vec<Block>,
}

/// One register or two, this far above the lowest.
#[derive(Clone, Copy)]
struct Save {
    first: Register,
    second: Option<Register>,
    size: Size,
    offset: u32,
}

impl Save {
    /// How far it can move the stack pointer, both ways.
    fn longest_step(self) -> u64 {
        if self.second.is_some() { 496 } else { 240 }
    }

    fn word(self, is_store: bool) -> Word {
        let ops = match (SIMD.contains(self.first), self.second.is_some()) {
            (false, false) => [Op::Ldr, Op::Str],
            (false, true) => [Op::Ldp, Op::Stp],
            (true, false) => [Op::LdrSimd, Op::StrSimd],
            (true, true) => [Op::LdpSimd, Op::StpSimd],
        };
        Word::new(ops[usize::from(is_store)], self.size)
            .d(self.first)
            .a(self.second.unwrap_or(SP))
            .number(self.offset.into())
    }
}

/// Pairs the registers up, the frame record first. Returns them with the size that they take.
fn arrange_saves(saved: RegisterSet, simd_size: Size) -> (SmallVec<[Save; 10]>, u32) {
    let (mut saves, mut offset) = (SmallVec::new(), 0u32);
    let record = saved & RegisterSet::of(&[FP, LR]);
    let general = record.iter().chain((saved - record - SIMD).iter());
    let mut add = |registers: &mut dyn Iterator<Item = Register>, size: Size| {
        while let Some(first) = registers.next() {
            let (second, bytes) = (registers.next(), size.bits() / 8);
            offset = offset.next_multiple_of(bytes);
            saves.push(Save { first, second, size, offset });
            offset += if second.is_some() { 2 * bytes } else { bytes };
        }
    };
    add(&mut { general }, Size::X);
    add(&mut (saved & SIMD).iter(), simd_size);
    (saves, offset)
}

/// Whether a value waits in the scratch register, where the way to a far slot would overwrite it.
fn passes_scratch(function: &MachineFunction) -> bool {
    function.operands.iter().any(|operand| operand.role == Role::Reserved && operand.register == SCRATCH)
}

impl Frame {
    pub fn lay_out(view: View, function: &mut MachineFunction, target: &Subtarget) -> Result<Frame> {
        let needs = function.needs;
        let realign = realignment(view, &needs, STACK_ALIGN);
        let slot_base = match (needs.is_dynamic, realign) {
            (false, _) => SP,
            (true, None) => FP,
            (true, Some(_)) => BASE,
        };
        let (mut written, preserved) = (needs.used | slot_base, needs.preserved.unwrap_or(CALLEE_SAVED));
        if needs.preserved.is_some() {
            written = function.clobber_sets.iter().fold(written, |all, &set| all | set);
        }
        if needs.makes_calls {
            written |= LR;
        }
        if needs.frame_pointer {
            written |= RegisterSet::of(&[FP, LR]);
        }
        let saved = (written - target.reserved) & (preserved | LR);
        let (saves, mut saves_size) =
            arrange_saves(saved, if ((preserved - CALLEE_SAVED) & SIMD).is_empty() { Size::D } else { Size::Q });
        let outgoing_size = check_size(STACK_ALIGN.round_up(needs.outgoing_size))?;
        let most = function
            .slots
            .iter()
            .map(|slot| slot.layout.size.saturating_add(slot.layout.align.bytes() - 1).max(8))
            .fold(saves_size.into(), u64::saturating_add);
        let is_plain = outgoing_size == 0 && realign.is_none() && needs.guard.is_none();
        let is_compact = is_plain && saves.first().is_some_and(|first| most <= first.longest_step());
        let reach = match slot_base {
            FP => place_slots(function, Side::Below, 0, 256)? + outgoing_size,
            _ if is_compact => {
                saves_size = place_slots(function, Side::Above, saves_size.into(), SHORT_REACH)? as u32;
                0
            }
            _ => place_slots(function, Side::Above, outgoing_size, SHORT_REACH)?,
        };
        check_size(reach + u64::from(needs.headroom) + realign.map_or(0, Align::bytes))?;
        ensure!(
            reach < SHORT_REACH || !needs.used.contains(SCRATCH) || !passes_scratch(function),
            "x16 as an operand of assembly in a large frame is not supported"
        );
        let probing = view.attributes().string("probe-stack");
        ensure!(probing.is_none_or(|how| how == b"inline-asm"), "probing the stack by a routine is not supported");
        let signs = match target.protection.signing {
            Signing::Never => false,
            Signing::IfSaved => saved.contains(LR),
            Signing::Always => !view.attributes().has(AttributeKind::Naked),
        };
        ensure!(
            !signs || needs.headroom == 0,
            "a signed return address in a function whose tail calls take more stack than it was given is not supported"
        );
        // Shrink-wrapping knows only the usual saved registers.
        if needs.headroom > 0 || !(saved - CALLEE_SAVED - LR).is_empty() {
            function.open_frame_on_entry();
        }
        Ok(Frame {
            has_frame_pointer: needs.frame_pointer,
            saves,
            saves_size: saves_size.next_multiple_of(16),
            headroom: needs.headroom,
            size: STACK_ALIGN.round_up(reach) as u32,
            realign,
            is_dynamic: needs.is_dynamic,
            slot_base,
            outgoing_size: outgoing_size as u32,
            probes: probing.is_some(),
            signing: signs.then(|| target.protection.signing_ops()),
            marked: target.protection.marked_blocks(function),
        })
    }

    /// The register and offset of a place in the frame.
    #[inline]
    pub fn locate(&self, slots: &[Slot], anchor: Anchor) -> (Register, i64) {
        match anchor {
            Anchor::Slot(slot) => (self.slot_base, slots[slot as usize].offset.into()),
            Anchor::Incoming if self.has_frame_pointer && self.slot_base != SP || self.realign.is_some() => {
                (FP, self.top().into())
            }
            Anchor::Incoming => (SP, self.depth().into()),
            Anchor::AboveOutgoing => (SP, self.outgoing_size.into()),
            _ => (SP, 0),
        }
    }

    /// How far the lowest saved register lies below the incoming arguments.
    fn top(&self) -> u32 {
        self.headroom + self.saves_size
    }

    /// Likewise the stack pointer, unless it is realigned or the body moves it.
    fn depth(&self) -> u32 {
        self.top() + self.size
    }
}

impl Writer<'_, '_, '_> {
    pub fn prologue(&mut self) {
        let frame = self.frame;
        if let Some([sign, _]) = frame.signing {
            self.put(Word::wide(sign));
            self.unwind(FLIP_SIGNING);
        }
        if frame.headroom > 0 {
            self.add(SP, SP, -i64::from(frame.headroom));
            self.unwind(Unwind::FrameOffset(frame.headroom));
        }
        if let Some((lowest, others)) = frame.saves.split_first() {
            let (store, step) = (lowest.word(true), -i64::from(frame.saves_size));
            let stepping = store.modified(Modifier::Before).number(step);
            let has_step = encode::fits(&stepping);
            if has_step {
                self.put(stepping)
            } else {
                self.add(SP, SP, step)
            }
            self.unwind(Unwind::FrameOffset(frame.top()));
            (!has_step)
                .then_some(store)
                .into_iter()
                .chain(others.iter().map(|save| save.word(true)))
                .for_each(|it| self.put(it));
        }
        if frame.has_frame_pointer {
            self.add(FP, SP, 0);
            self.unwind(Unwind::FrameRegister(dwarf_number(FP)));
        }
        self.describe_saves(true);
        self.lower_stack();
        if frame.slot_base == BASE {
            self.add(BASE, SP, 0);
        }
    }

    fn lower_stack(&mut self) {
        let frame = self.frame;
        let probes = frame.probes && u64::from(frame.size) + frame.realign.map_or(0, Align::bytes) > UNPROBED;
        if !probes && frame.realign.is_none() {
            if frame.size > 0 {
                self.add(SP, SP, -i64::from(frame.size));
                self.unwind_without_frame_pointer(Unwind::FrameOffset(frame.depth()));
            }
            return;
        }
        self.add(SCRATCH, SP, -i64::from(frame.size));
        if let Some(align) = frame.realign {
            let to = if probes { SCRATCH } else { SP };
            self.put(Word::wide(Op::AndNumber).d(to).n(SCRATCH).number(-(align.bytes() as i64)));
        }
        if probes {
            self.unwind_without_frame_pointer(Unwind::FrameAt {
                register: dwarf_number(SCRATCH),
                offset: frame.depth(),
            });
            self.probe_down();
            self.unwind_without_frame_pointer(Unwind::FrameRegister(dwarf_number(SP)));
        }
    }

    /// Leaves the stack pointer `rise` bytes above where the caller had it.
    pub fn epilogue(&mut self, rise: i64) {
        let frame = self.frame;
        if frame.is_dynamic || frame.realign.is_some() {
            self.add(SP, FP, 0);
        } else if frame.size > 0 {
            self.add(SP, SP, frame.size.into());
        }
        if frame.has_frame_pointer || frame.size > 0 {
            self.unwind(Unwind::FrameAt { register: dwarf_number(SP), offset: frame.top() });
        }
        if let Some((lowest, others)) = frame.saves.split_first() {
            others.iter().rev().for_each(|save| self.put(save.word(false)));
            let stepping = lowest.word(false).modified(Modifier::After).number(frame.saves_size.into());
            if encode::fits(&stepping) {
                self.put(stepping);
            } else {
                self.put(lowest.word(false));
                self.add(SP, SP, frame.saves_size.into());
            }
            self.unwind(Unwind::FrameOffset(frame.headroom));
            self.describe_saves(false);
        }
        if let Some([_, check]) = frame.signing {
            self.put(Word::wide(check));
            self.unwind(FLIP_SIGNING);
        }
        self.add(SP, SP, i64::from(frame.headroom) + rise);
        if frame.headroom > 0 {
            self.unwind(Unwind::FrameOffset(0));
        }
    }

    /// Tells the unwinder how the frame stands at the top of a block, where the code before it left that otherwise.
    pub fn describe(&mut self, has_frame: bool) {
        let frame = self.frame;
        let (register, offset) = match has_frame {
            true if frame.has_frame_pointer => (FP, frame.top()),
            true => (SP, frame.depth()),
            false => (SP, 0),
        };
        if frame.depth() > 0 {
            self.unwind(Unwind::FrameAt { register: dwarf_number(register), offset });
        }
        self.describe_saves(has_frame);
        if frame.signing.is_some() {
            self.unwind(FLIP_SIGNING);
        }
    }

    fn describe_saves(&mut self, are_saved: bool) {
        for save in &self.frame.saves {
            for (index, register) in (0..).zip([save.first].into_iter().chain(save.second).map(dwarf_number)) {
                let depth = self.frame.top() - save.offset - index * save.size.bits() / 8;
                self.unwind(if are_saved { Unwind::Saved { register, depth } } else { Unwind::Unsaved(register) });
            }
        }
    }

    pub fn grow_stack(&mut self, bytes: Register) {
        let to = if self.frame.probes { SCRATCH } else { SP };
        self.put(Word::wide(Op::SubExtended).d(to).n(SP).m(bytes).modified(Modifier::Uxtx));
        if self.frame.probes {
            self.probe_down();
        }
    }

    /// Lowers the stack pointer to the scratch register a page at a time, so that it cannot step over a guard page.
    fn probe_down(&mut self) {
        let (again, touch) = (self.emitter.stream.here(), Word::wide(Op::Ldr).n(SP));
        self.put(touch);
        self.add(SP, SP, -PAGE);
        self.put(Word::wide(Op::CmpExtended).n(SP).m(SCRATCH).modified(Modifier::Uxtx));
        self.branch(Word::wide(Op::BranchIf).when(Condition::Higher), again);
        self.add(SP, SCRATCH, 0);
        self.put(touch);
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
