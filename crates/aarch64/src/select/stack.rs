//! What reaches into the frame: dynamic allocation, variadic arguments, and frame and return addresses.

use lowr_codegen::machine::{Anchor, Operand, Role, Virtual};
use lowr_codegen::select::Select;
use lowr_ir::{Instruction, InstructionId, Intrinsic, Layout, Opcode, Result, Type, Value};

use super::address::{self, Mem};
use super::{Selector, build, choice, entry, extension, integer, memory, product, symbols};
use crate::abi::{ARGUMENT_REGISTERS, Arguments, STACK_ALIGN};
use crate::instructions::{Condition, Field, Modifier, Op, Pseudo, Size};
use crate::registers::{GENERAL_32, GENERAL_64, SIMD, SP, is_general};

/// The fields of a `va_list`, and its size. A top is where the saved registers of one kind end, and an offset counts
/// from there.
const STACK_ARGUMENTS: u64 = 0;
const GENERAL_TOP: u64 = 8;
const SIMD_TOP: u64 = 16;
const GENERAL_OFFSET: u64 = 24;
const SIMD_OFFSET: u64 = 28;
const LIST_BYTES: u64 = 32;

/// Where those tops are in the save area.
const GENERAL_END: u64 = 8 * ARGUMENT_REGISTERS as u64;
const SIMD_END: u64 = GENERAL_END + 16 * ARGUMENT_REGISTERS as u64;

/// The memory lies above the room for outgoing arguments, which stays at the bottom of the stack.
pub fn allocate(s: &mut Selector, id: InstructionId, alloca: &Instruction, count: Value) -> Result<()> {
    let (each, align) =
        (s.view.module.sized(alloca.element())?.size, alloca.alloca_align().max(STACK_ALIGN).bytes() as i64);
    let (count, bytes) = (extension::extended(s, count, false, Size::X), s.temporary(GENERAL_64));
    product::by_constant(s, bytes, Size::X, count, each as i64);
    let bytes = round_up(s, bytes, align - 1, STACK_ALIGN.bytes() as i64);
    build::sequence(s, Pseudo::GrowStack.at(Size::X, 0), &[], &[bytes]);
    s.machine.needs.is_dynamic = true;
    let start = symbols::in_register(s, Anchor::AboveOutgoing, 0);
    let (aligned, to) =
        (if alloca.alloca_align() > STACK_ALIGN { round_up(s, start, align - 1, align) } else { start }, s.result(id));
    s.copy(to, aligned);
    Ok(())
}

fn round_up(s: &mut Selector, value: Virtual, slack: i64, multiple: i64) -> Virtual {
    let (sum, rounded) = (integer::plus(s, Size::X, value, slack), s.temporary(GENERAL_64));
    integer::with_mask(s, Opcode::And, rounded, Size::X, sum, -multiple);
    rounded
}

pub fn restore(s: &mut Selector, saved: Value) {
    s.machine.needs.is_dynamic = true;
    Op::MovStack.wide().n(s.register(saved)).emit_with(s, &[Operand::reserved(SP, Field::D as u8)]);
}

/// The frame record `depth` calls up, the return address in it, or where that is.
pub fn inspect_frame(s: &mut Selector, intrinsic: Intrinsic, to: Virtual, depth: Option<Value>) -> Result<()> {
    let depth = depth.map_or(Ok(0), |depth| s.frame_depth(depth))?;
    s.machine.needs.frame_pointer = true;
    let (mut own, record) = (Pseudo::FrameAddress.at(Size::X, 0), s.temporary(GENERAL_64));
    own.address = Anchor::Incoming.into();
    build::constant(s, own, record);
    let record = (0..depth).fold(record, |record, _| Op::Ldr.wide().n(record).value(s));
    match intrinsic {
        Intrinsic::Frameaddress => s.copy(to, record),
        Intrinsic::Addressofreturnaddress => integer::add_constant(s, to, Size::X, record, 8),
        _ => {
            let (mut strip, signed) = (Pseudo::Strip.at(Size::X, 0), Op::Ldr.wide().n(record).number(8).value(s));
            // It overwrites the link register, which only the frame restores.
            strip.address = own.address;
            s.emit(strip, &[Operand::new(Role::Define, to, 0), Operand::new(Role::Use, signed, 0)]);
        }
    }
    Ok(())
}

fn save_area(s: &mut Selector) -> Mem {
    Mem::of(
        *s.entry
            .save_area
            .get_or_insert_with(|| Anchor::Slot(s.machine.new_slot(Layout { size: SIMD_END, align: STACK_ALIGN }))),
    )
}

/// Saves what arrived in the argument registers that no named argument took.
pub fn save_variadic(s: &mut Selector, taken: &Arguments) {
    let area = save_area(s);
    for Operand { value, fixed, .. } in entry::variadic_registers(s, taken) {
        let (size, start) = if SIMD.contains(fixed) { (Size::Q, GENERAL_END) } else { (Size::X, 0) };
        memory::store_part(s, value, size, area.plus(start + (u64::from(fixed.0 % 32) << size.lane_log2())));
    }
}

pub fn copy_list(s: &mut Selector, to: Value, from: Value) {
    let (to, from) = (address::of(s, to), address::of(s, from));
    s.copy_without_calls(to, from, LIST_BYTES);
}

pub fn start_list(s: &mut Selector, list: Value) -> Result<()> {
    let ((_, taken), list, area) = (entry::parameters(s)?, address::of(s, list), save_area(s));
    entry::variadic_registers(s, &taken);
    let on_stack = Mem::of(Anchor::Incoming).plus(taken.stack.size);
    for (field, place) in
        [(STACK_ARGUMENTS, on_stack), (GENERAL_TOP, area.plus(GENERAL_END)), (SIMD_TOP, area.plus(SIMD_END))]
    {
        let pointer = address::in_register(s, place);
        memory::store_part(s, pointer, Size::X, list.plus(field));
    }
    let offset = |count: u8, each: i64| each * (i64::from(count) - i64::from(ARGUMENT_REGISTERS));
    let both = integer::in_register(
        s,
        Size::X,
        offset(taken.simd_count, 16) << 32 | offset(taken.general_count, 8) & 0xffff_ffff,
    );
    memory::store_part(s, both, Size::X, list.plus(GENERAL_OFFSET));
    Ok(())
}

/// Works out both places that the argument may be in, and chooses without a branch.
pub fn next_argument(s: &mut Selector, id: InstructionId, ty: Type, list: Value) -> Result<()> {
    let class = s.target.class(ty).filter(|_| ty != Type::I1).ok_or_else(|| s.unsupported("a va_arg of this type"))?;
    let (top, field, step) =
        if is_general(class) { (GENERAL_TOP, GENERAL_OFFSET, 8) } else { (SIMD_TOP, SIMD_OFFSET, 16) };
    let (list, size) = (address::of(s, list), Size::of(ty).entire());
    let room = if size == Size::Q { 16 } else { 8 };
    let [top, on_stack] = [top, STACK_ARGUMENTS].map(|field| Op::Ldr.wide().memory(list.plus(field)).value(s));
    let offset = Op::Ldr.at(Size::W).memory(list.plus(field)).value(s);
    let saved = Op::AddExtended.wide().n(top).m(offset).modified(Modifier::Sxtw).value(s);
    let (aligned, next_offset) = (round_up(s, on_stack, room - 1, room), integer::plus(s, Size::W, offset, step));
    let next_on_stack = integer::plus(s, Size::X, aligned, room);
    Op::CmpNumber.at(Size::W).n(offset).emit(s);
    let ways = [(GENERAL_64, saved, aligned), (GENERAL_32, next_offset, offset), (GENERAL_64, on_stack, next_on_stack)];
    let [place, offset, on_stack] = ways.map(|(class, if_saved, otherwise)| {
        let chosen = s.temporary(class);
        choice::choose(
            s,
            if class == GENERAL_64 { Size::X } else { Size::W },
            Condition::Less,
            chosen,
            if_saved,
            otherwise,
        );
        chosen
    });
    memory::store_part(s, offset, Size::W, list.plus(field));
    memory::store_part(s, on_stack, Size::X, list.plus(STACK_ARGUMENTS));
    let to = s.result(id);
    memory::load_part(s, to, size, Mem::at(place));
    Ok(())
}
