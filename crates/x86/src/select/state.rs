//! The intrinsics that reach the machine's own state: registers, counters, the rounding mode and the stack's guard.

use lowr_codegen::machine::{Anchor, Instruction as Machine, Operand, Register, Virtual};
use lowr_ir::{Align, CodeModel, Intrinsic, Layout, Result, Type, Value, bail, ensure};

use super::build::{Mem, defines, uses};
use super::{FS_SPACE, GS_SPACE, Selector, address, integer, memory, stack, symbols};
use crate::instructions::{Field, Op, Pseudo, Reach, Width};
use crate::registers::{CALLEE_SAVED, CALLER_SAVED, GENERAL_32, GENERAL_64, RAX, RBP, RCX, RDI, RDX, RSP};

/// Where the x87 unit's control word, and `mxcsr`, keep the two bits of the rounding mode.
const X87_MODE: i64 = 10;
const SSE_MODE: i64 = 13;

pub fn select(s: &mut Selector, intrinsic: Intrinsic, to: Virtual, ty: Type, arguments: &[Value]) -> Result<()> {
    use Intrinsic::*;
    match intrinsic {
        Stackguard => {
            let guard = guard(s)?;
            memory::load_part(s, to, Type::PTR, guard);
        }
        Stackprotector => {
            s.machine.needs.guard = s.slot_of(arguments[1]);
            let slot = address::of(s, arguments[1]);
            memory::store_value(s, arguments[0], Type::PTR, slot)?;
        }
        ReadRegister | ReadVolatileRegister if matches!(ty, Type::I32 | Type::I64) => {
            let place = match named(s, arguments[0]) {
                RSP => Mem::in_frame(Anchor::Outgoing),
                _ => stack::frame(s, Value::FALSE)?,
            };
            Op::Lea.sized(Width::Qword).to(to).rm(place).emit(s);
        }
        WriteRegister if s.view.type_of(arguments[1]) == Type::I64 => {
            let register = named(s, arguments[0]);
            s.machine.needs.frame_pointer |= register == RBP;
            let write = Op::Mov.sized(Width::Qword).rm(s.register(arguments[1]));
            write.emit_with(s, &[Operand::reserved(register, Field::Reg as u8)]);
            // It must not run before the frame is there.
            s.machine.has_wild_edges |= register == RBP;
        }
        Readcyclecounter => {
            let [low, high] = [(); 2].map(|()| s.temporary(GENERAL_64));
            Op::Rdtsc.plain().emit_with(s, &[defines(low, RAX), defines(high, RDX)]);
            let high = Op::ShlNumber.sized(Width::Qword).rm(high).number(32).value(s);
            Op::Or.sized(Width::Qword).to(to).reg(low).rm(high).emit(s);
        }
        GetRounding => get_rounding(s, to),
        SetRounding => set_rounding(s, arguments[0]),
        EhDwarfCfa => {
            let offset = s.view.int(arguments[0]).ok_or_else(|| s.unsupported("a variable offset from the frame"))?;
            address::address_of(s, to, Anchor::Incoming, offset);
        }
        EhUnwindInit => {
            // Shrink-wrapping would leave them unsaved.
            s.machine.has_wild_edges = true;
            s.machine.needs.used |= CALLEE_SAVED;
        }
        EhSjljSetjmp | EhSjljLongjmp => far_jump(s, intrinsic, to, arguments[0])?,
        InitTrampoline => write_trampoline(s, arguments),
        AdjustTrampoline => {
            let trampoline = s.register(arguments[0]);
            s.copy(to, trampoline);
        }
        _ => return Err(s.unsupported(&format!("this use of the intrinsic '{}'", intrinsic.name()))),
    }
    Ok(())
}

/// By now the name has become the register's number.
fn named(s: &Selector, number: Value) -> Register {
    Register(s.view.unsigned(number).unwrap_or_default() as u8)
}

/// Where the value lies that stack protectors compare with. The C library keeps it in each thread's own segment.
fn guard(s: &mut Selector) -> Result<Mem> {
    const USUAL_OFFSET: i64 = 0x28;
    let flags = &s.program.flags;
    let symbol = flags.text("stack-protector-guard-symbol").filter(|name| !name.is_empty());
    let space = match flags.text("stack-protector-guard-reg").unwrap_or_default() {
        b"" if s.program.code_model == CodeModel::Kernel => GS_SPACE,
        b"" | b"fs" => FS_SPACE,
        b"gs" => GS_SPACE,
        other => bail!("a stack protector's guard cannot be found through '{}'", other.escape_ascii()),
    };
    let place = match (flags.text("stack-protector-guard").unwrap_or_default(), symbol) {
        (b"global", _) => {
            let anchor = s.machine.runtime("__stack_chk_guard");
            return Ok(symbols::anchored(s, anchor));
        }
        (b"" | b"tls", Some(name)) => {
            Mem::of(s.machine.runtime(String::from_utf8_lossy(name).into_owned()), Reach::Relative)
        }
        (b"" | b"tls", None) => {
            let offset = flags.number("stack-protector-guard-offset").filter(|&offset| offset != i32::MAX.into());
            Mem::default().plus(offset.unwrap_or(USUAL_OFFSET) as u64)
        }
        (other, _) => bail!("a stack protector's guard of the kind '{}' is not supported", other.escape_ascii()),
    };
    Ok(address::in_segment(s, place, space))
}

fn scratch(s: &mut Selector) -> Mem {
    Mem::in_frame(Anchor::Slot(s.machine.new_slot(Layout { size: 4, align: Align::new(4) })))
}

/// Looks a number from 0 to 3 up among four others of two bits each.
fn translate(s: &mut Selector, number: Virtual, table: [i64; 4]) -> Virtual {
    let bits = integer::in_register(s, Width::Dword, table.iter().rev().fold(0, |bits, entry| bits << 2 | entry));
    let count = Op::Add.plain().reg(number).rm(number).value(s);
    let entry = s.temporary(GENERAL_32);
    Op::Shr.plain().to(entry).rm(bits).emit_with(s, &[uses(count, RCX)]);
    Op::AndNumber.plain().rm(entry).number(3).value(s)
}

/// C counts the modes as: to zero, to nearest, up, down. The processor counts: to nearest, down, up, to zero.
fn get_rounding(s: &mut Selector, to: Virtual) {
    let word = scratch(s);
    Op::Fnstcw.plain().rm(word).emit(s);
    let control = Op::MovZeroWord.plain().rm(word).value(s);
    let mode = Op::ShrNumber.plain().rm(control).number(X87_MODE).value(s);
    let mode = Op::AndNumber.plain().rm(mode).number(3).value(s);
    let mode = translate(s, mode, [1, 3, 2, 0]);
    s.copy(to, mode);
}

fn set_rounding(s: &mut Selector, mode: Value) {
    let (word, mode) = (scratch(s), s.register(mode));
    let mode = translate(s, mode, [3, 0, 2, 1]);
    let units = [(Op::Fnstcw, Op::Fldcw, X87_MODE), (Op::Stmxcsr, Op::Ldmxcsr, SSE_MODE)];
    let has_sse = s.target.has(crate::features::Features::SSE2);
    for (store, load, position) in units.into_iter().take(1 + usize::from(has_sse)) {
        store.plain().rm(word).emit(s);
        let bits = Op::ShlNumber.plain().rm(mode).number(position).value(s);
        Op::AndNumber.plain().rm(word).number(!(3 << position)).emit(s);
        Op::OrTo.plain().rm(word).reg(bits).emit(s);
        load.plain().rm(word).emit(s);
    }
}

/// `__builtin_setjmp` and `__builtin_longjmp`, which keep no register but the frame and stack pointers.
fn far_jump(s: &mut Selector, intrinsic: Intrinsic, to: Virtual, buffer: Value) -> Result<()> {
    let has_shadow_stack = s.program.flags.number("cf-protection-return").is_some_and(|value| value != 0);
    ensure!(!has_shadow_stack, "'{}' is not supported with a shadow stack", intrinsic.name());
    let buffer = uses(s.register(buffer), RDI);
    if intrinsic == Intrinsic::EhSjljLongjmp {
        s.emit(Machine::new(Pseudo::LongJump.into()), &[buffer]);
        return Ok(());
    }
    let mut mark = Machine::new(Pseudo::SetJump.into());
    mark.clobbers = s.machine.clobbering((CALLER_SAVED | CALLEE_SAVED) - RBP);
    s.emit(mark, &[defines(to, RAX), buffer]);
    s.machine.needs.used |= CALLEE_SAVED;
    (s.machine.needs.frame_pointer, s.machine.has_wild_edges, s.entry.overwrites_base) = (true, true, true);
    Ok(())
}

/// `movabs $function, %r11; movabs $chain, %r10; jmp *%r11`.
fn write_trampoline(s: &mut Selector, arguments: &[Value]) {
    let (code, function, chain) = (address::of(s, arguments[0]), s.register(arguments[1]), s.register(arguments[2]));
    for (offset, bytes) in [(0, [0x49, 0xbb]), (10, [0x49, 0xba]), (20, [0x49, 0xff]), (21, [0xff, 0xe3])] {
        Op::MovNumberTo.sized(Width::Word).rm(code.plus(offset)).number(i16::from_le_bytes(bytes).into()).emit(s);
    }
    memory::store_part(s, function, Type::PTR, code.plus(2));
    memory::store_part(s, chain, Type::PTR, code.plus(12));
}
