//! What reaches into the frame: dynamic allocation, variadic arguments, and frame and return addresses.

use lowr_codegen::machine::{Anchor, Instruction as Machine, Operand, Role, Virtual};
use lowr_ir::{Align, Instruction, InstructionId, Layout, Result, Type, Value};

use super::build::Mem;
use super::{Selector, address, compare, entry, extension, integer, memory};
use crate::abi::{Arguments, Convention, GENERAL_ARGUMENTS, STACK_ALIGN, VECTOR_ARGUMENTS};
use crate::instructions::{Condition, Field, Op, Pseudo, Width};
use crate::registers::{GENERAL_64, RSP, VECTOR, xmm};

/// The fields of a `va_list`, and its size.
const GENERAL_OFFSET: u64 = 0;
const VECTOR_OFFSET: u64 = 4;
const STACK_ARGUMENTS: u64 = 8;
const SAVE_AREA: u64 = 16;
const LIST_BYTES: u64 = 24;

/// Where the general and the vector registers end in the save area.
const GENERAL_END: u64 = 8 * GENERAL_ARGUMENTS.len() as u64;
const VECTOR_END: u64 = GENERAL_END + 16 * VECTOR_ARGUMENTS as u64;

/// The memory lies above the room for outgoing arguments, which stays at the bottom of the stack.
pub fn allocate(s: &mut Selector, id: InstructionId, alloca: &Instruction, count: Value) -> Result<()> {
    let (each, align) =
        (s.view.module.sized(alloca.element())?.size, alloca.alloca_align().max(STACK_ALIGN).bytes() as i64);
    let (count, bytes) = (extension::extended(s, count, false, Width::Qword), s.temporary(GENERAL_64));
    integer::multiply_by_constant(s, bytes, Width::Qword, count, each as i64);
    let bytes = round_up(s, bytes, align - 1, STACK_ALIGN.bytes() as i64);
    let scratch = s.temporary(GENERAL_64);
    s.emit(
        Machine::new(Pseudo::GrowStack.into()),
        &[Operand::new(Role::DefineEarly, scratch, 0), Operand::new(Role::Use, bytes, 0)],
    );
    s.machine.needs.is_dynamic = true;
    let start = address::in_register(s, Mem::in_frame(Anchor::AboveOutgoing));
    let (aligned, to) =
        (if alloca.alloca_align() > STACK_ALIGN { round_up(s, start, align - 1, align) } else { start }, s.result(id));
    s.copy(to, aligned);
    Ok(())
}

fn round_up(s: &mut Selector, value: Virtual, slack: i64, multiple: i64) -> Virtual {
    let [sum, rounded] = [(); 2].map(|()| s.temporary(GENERAL_64));
    integer::with_constant(s, &integer::ADD, Width::Qword, sum, value, slack);
    integer::with_constant(s, &integer::AND, Width::Qword, rounded, sum, -multiple);
    rounded
}

pub fn restore(s: &mut Selector, saved: Value) {
    s.machine.needs.is_dynamic = true;
    Op::Mov.sized(Width::Qword).rm(s.register(saved)).emit_with(s, &[Operand::reserved(RSP, Field::Reg as u8)]);
}

/// Where the frame `depth` calls up keeps its caller's frame pointer. Its return address follows.
pub fn frame(s: &mut Selector, depth: Value) -> Result<Mem> {
    let depth = s.frame_depth(depth)?;
    (s.machine.needs.frame_pointer, s.state.reads_frame) = (true, true);
    let own = Mem::in_frame(Anchor::Incoming).plus(16u64.wrapping_neg());
    Ok((0..depth).fold(own, |frame, _| Mem::at(Op::Mov.sized(Width::Qword).rm(frame).value(s))))
}

/// On Windows the registers go to the words that the caller left for them.
fn save_area(s: &mut Selector, taken: &Arguments) -> Mem {
    Mem::in_frame(*s.entry.save_area.get_or_insert_with(|| match taken.convention {
        Convention::Windows => Anchor::Incoming,
        _ => Anchor::Slot(s.machine.new_slot(Layout { size: VECTOR_END, align: Align::new(16) })),
    }))
}

/// Saves what arrived in the argument registers that no named argument took.
pub fn save_variadic(s: &mut Selector, taken: &Arguments) {
    let area = save_area(s, taken);
    for Operand { value, fixed, .. } in entry::variadic_registers(s, taken) {
        if let Some(index) = taken.convention.general().iter().position(|&general| general == fixed) {
            memory::store_part(s, value, Type::I64, area.plus(8 * index as u64));
        } else if VECTOR.contains(fixed) && taken.convention != Convention::Windows {
            memory::store_part(s, value, Type::FP128, area.plus(GENERAL_END + 16 * u64::from(fixed.0 - xmm(0).0)));
        }
    }
}

/// A list on Windows is only the address of the next argument.
pub fn copy_list(s: &mut Selector, to: Value, from: Value) -> Result<()> {
    let (to, from) = (address::of(s, to), address::of(s, from));
    let size = if entry::convention(s)? == Convention::Windows { 8 } else { LIST_BYTES };
    s.copy_without_calls(to, from, size);
    Ok(())
}

pub fn start_list(s: &mut Selector, list: Value) -> Result<()> {
    let (taken, list) = (entry::parameters(s)?.taken, address::of(s, list));
    let (area, on_stack) = (save_area(s, &taken), Mem::in_frame(Anchor::Incoming).plus(taken.stack.size));
    entry::variadic_registers(s, &taken);
    if taken.convention == Convention::Windows {
        let next = address::in_register(s, on_stack);
        memory::store_part(s, next, Type::PTR, list);
        return Ok(());
    }
    let vector_offset = GENERAL_END + 16 * u64::from(taken.vector_count);
    for (field, offset) in [(GENERAL_OFFSET, 8 * u64::from(taken.general.len())), (VECTOR_OFFSET, vector_offset)] {
        Op::MovNumberTo.plain().rm(list.plus(field)).number(offset as i64).emit(s);
    }
    for (field, place) in [(STACK_ARGUMENTS, on_stack), (SAVE_AREA, area)] {
        let pointer = address::in_register(s, place);
        memory::store_part(s, pointer, Type::PTR, list.plus(field));
    }
    Ok(())
}

/// Works out both places that the argument may be in, and chooses without a branch.
pub fn next_argument(s: &mut Selector, id: InstructionId, ty: Type, list: Value) -> Result<()> {
    let (field, step, end) = match ty {
        Type::FLOAT | Type::DOUBLE => (VECTOR_OFFSET, 16, VECTOR_END),
        _ if ty.is_ptr() || (ty.is_int() && ty.bits() <= 64) => (GENERAL_OFFSET, 8, GENERAL_END),
        _ => return Err(s.unsupported("a va_arg of this type")),
    };
    let (list, quad) = (address::of(s, list), Width::Qword);
    if entry::convention(s)? == Convention::Windows {
        let (place, to) = (Mem::at(Op::Mov.sized(quad).rm(list).value(s)), s.result(id));
        let next = address::in_register(s, place.plus(8));
        memory::store_part(s, next, Type::PTR, list);
        memory::load_part(s, to, ty, place);
        return Ok(());
    }
    let offset = Op::Mov.plain().rm(list.plus(field)).make(s, GENERAL_64);
    let on_stack = Op::Mov.sized(quad).rm(list.plus(STACK_ARGUMENTS)).value(s);
    let saved = Op::Add.sized(quad).reg(offset).rm(list.plus(SAVE_AREA)).value(s);
    let next_offset = address::in_register(s, Mem::at(offset).plus(step));
    let next_on_stack = address::in_register(s, Mem::at(on_stack).plus(8));
    Op::CmpNumber.plain().rm(offset).number(end as i64).emit(s);
    let [place, offset, on_stack] =
        [(saved, on_stack), (next_offset, offset), (on_stack, next_on_stack)].map(|(if_saved, otherwise)| {
            let chosen = s.temporary(GENERAL_64);
            compare::choose(s, quad, Condition::Below, chosen, if_saved, otherwise);
            chosen
        });
    memory::store_part(s, offset, Type::I32, list.plus(field));
    memory::store_part(s, on_stack, Type::PTR, list.plus(STACK_ARGUMENTS));
    let to = s.result(id);
    memory::load_part(s, to, ty, Mem::at(place));
    Ok(())
}
