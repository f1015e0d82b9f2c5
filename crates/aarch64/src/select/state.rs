//! The intrinsics that reach the machine's own state: registers, counters, caches, the rounding mode and the stack's
//! guard.

use lowr_codegen::machine::{Anchor, Effects, Operand, Register, Virtual};
use lowr_ir::{Intrinsic, Result, Type, Value, bail, ensure};

use super::address::{self, Mem};
use super::{Selector, build, call, extension, integer, memory, stack, symbols};
use crate::abi::STATIC_CHAIN;
use crate::assembler::names::Name;
use crate::encode;
use crate::instructions::names::{self, Names};
use crate::instructions::{Field, Op, Size, Word};
use crate::registers::{CALLEE_SAVED, FILE, FP, SP, x};

/// Where `fpcr` keeps the two bits of the rounding mode, which count from one further on than C's.
const ROUNDING_MODE: i64 = 22;

/// See [`register_code`].
const SYSTEM: i64 = 1 << 16;
const STATE: i64 = 1 << 17;

pub fn select(s: &mut Selector, intrinsic: Intrinsic, to: Virtual, ty: Type, arguments: &[Value]) -> Result<()> {
    use Intrinsic::*;
    let control = || Op::Mrs.wide().number(names::FLOAT_CONTROL);
    match intrinsic {
        Stackguard => {
            let guard = guard(s)?;
            memory::load_part(s, to, Size::X, guard);
        }
        Stackprotector => {
            s.machine.needs.guard = s.slot_of(arguments[1]);
            let slot = address::of(s, arguments[1]);
            s.store_parts(arguments[0], slot)?;
        }
        ReadRegister | ReadVolatileRegister if matches!(ty, Type::I32 | Type::I64) => {
            read_register(s, to, arguments[0])?
        }
        WriteRegister if matches!(s.view.type_of(arguments[1]), Type::I32 | Type::I64) => {
            write_register(s, arguments[0], arguments[1])?
        }
        Readcyclecounter | Readsteadycounter => Op::Mrs.wide().to(to).number(names::VIRTUAL_COUNTER).emit(s),
        GetRounding => {
            let next = Op::AddNumber.at(Size::W).n(control().value(s)).number(1 << ROUNDING_MODE).value(s);
            Op::Ubfx.at(Size::W).to(to).n(next).number(ROUNDING_MODE).second(2).emit(s);
        }
        SetRounding => {
            let mode = Op::SubNumber.at(Size::W).n(s.register(arguments[0])).number(1).value(s);
            let changed = Op::Bfi.wide().d(control().value(s)).n(mode).number(ROUNDING_MODE).second(2).value(s);
            Op::Msr.wide().d(changed).number(names::FLOAT_CONTROL).emit(s);
        }
        Prefetch => {
            let [writes, locality, is_data] =
                [1, 2, 3].map(|index| integer::constant(s, arguments[index]).unwrap_or(0) as u8);
            prefetch(
                s,
                arguments[0],
                writes != 0,
                is_data != 0,
                if locality == 0 { 1 } else { (3 - locality.min(3)) << 1 },
            );
        }
        InitTrampoline => write_trampoline(s, arguments),
        AdjustTrampoline => {
            let trampoline = s.register(arguments[0]);
            s.copy(to, trampoline);
        }
        ClearCache => {
            let bounds = [s.register(arguments[0]), s.register(arguments[1])];
            call::runtime(s, "__clear_cache", &bounds, &[]);
        }
        EhDwarfCfa => {
            let offset = s.view.int(arguments[0]).ok_or_else(|| s.unsupported("a variable offset from the frame"))?;
            symbols::address_of(s, to, Anchor::Incoming, offset);
        }
        EhUnwindInit => {
            // Shrink-wrapping would leave them unsaved.
            s.machine.has_wild_edges = true;
            s.machine.needs.used |= CALLEE_SAVED;
        }
        _ => return Err(s.unsupported(&format!("this use of the intrinsic '{}'", intrinsic.name()))),
    }
    Ok(())
}

/// A general register's number; or with a mark, that of a system register or of a part of the processor's state.
pub fn register_code(name: &[u8]) -> Option<u32> {
    let general = Name::parse(name).and_then(Name::register).filter(|&register| register <= SP);
    let [system, state] = [Names::SystemRegister, Names::State].map(|names| names.number(name));
    let code = system.map(|it| it | SYSTEM).or(state.map(|it| it | STATE)).or(general.map(|it| it.0.into()));
    code.map(|code| code as u32)
}

/// A general register must be one that the allocator leaves alone.
fn kept(s: &Selector, code: i64) -> Result<Register> {
    ensure!(code <= SP.0.into(), "this part of the processor's state can only be set to a constant below 16");
    let register = Register(code as u8);
    let is_kept = (s.target.reserved | SP | FP).contains(register);
    ensure!(is_kept, "the register {} can be used by its name only if it is reserved", FILE.names[register.index()]);
    Ok(register)
}

/// By now the name has become its code.
fn read_register(s: &mut Selector, to: Virtual, name: Value) -> Result<()> {
    match s.view.int(name).unwrap_or_default() {
        code if code & SYSTEM != 0 => Op::Mrs.wide().to(to).number(code - SYSTEM).emit(s),
        code => match kept(s, code)? {
            SP => symbols::address_of(s, to, Anchor::Outgoing, 0),
            FP => stack::inspect_frame(s, Intrinsic::Frameaddress, to, None)?,
            register => Op::MovStack.wide().to(to).emit_with(s, &[Operand::reserved(register, Field::N as u8)]),
        },
    }
    Ok(())
}

fn write_register(s: &mut Selector, name: Value, value: Value) -> Result<()> {
    let code = s.view.int(name).unwrap_or_default();
    // A name that both have means the state if it is given a constant.
    let twin = || Names::State.number(Names::SystemRegister.name(code - SYSTEM)?.as_bytes());
    let state = if code & STATE != 0 { Some(code - STATE) } else { twin() };
    match (state, s.view.unsigned(value)) {
        (Some(state), Some(number @ ..16)) => Op::MsrState.wide().number(state).second(number as u8).emit(s),
        _ if code & SYSTEM != 0 => {
            Op::Msr.wide().d(extension::extended(s, value, false, Size::X)).number(code - SYSTEM).emit(s)
        }
        _ => {
            let register = kept(s, code)?;
            ensure!(register != FP, "writing the frame pointer by its name is not supported");
            let value = extension::extended(s, value, false, Size::X);
            Op::MovStack.wide().n(value).emit_with(s, &[Operand::reserved(register, Field::D as u8)]);
        }
    }
    Ok(())
}

/// Where the value lies that stack protectors compare with.
fn guard(s: &mut Selector) -> Result<Mem> {
    let flags = &s.program.flags;
    match flags.text("stack-protector-guard").unwrap_or_default() {
        b"" | b"global" => {
            let anchor = s.machine.runtime("__stack_chk_guard");
            let address = symbols::in_register(s, anchor, 0);
            // Kept from the entry to the check, the address could be spilled where an overflow reaches it.
            build::set_effects(s, Effects::Unknown);
            Ok(Mem::at(address))
        }
        b"sysreg" => {
            let name = flags.text("stack-protector-guard-reg").unwrap_or_default();
            let Some(register) = Names::SystemRegister.number(name) else {
                bail!("a stack protector's guard cannot be found through '{}'", name.escape_ascii());
            };
            let offset = flags.number("stack-protector-guard-offset").filter(|&offset| offset != i32::MAX.into());
            Ok(Mem::at(Op::Mrs.wide().number(register).value(s)).plus(offset.unwrap_or(0) as u64))
        }
        other => bail!("a stack protector's guard of the kind '{}' is not supported", other.escape_ascii()),
    }
}

/// The hint takes the place of a register. `policy` is the level of the cache, and below it whether to stream.
pub fn prefetch(s: &mut Selector, pointer: Value, writes: bool, is_data: bool, policy: u8) {
    let (hint, place) =
        (u8::from(writes) << 4 | u8::from(!is_data) << 3 | policy, address::single(s, pointer, Size::X));
    Op::Prfm.wide().memory(place).emit_with(s, &[Operand::reserved(Register(hint), Field::D as u8)]);
}

/// Two loads of the words that follow the code, and a jump.
fn write_trampoline(s: &mut Selector, arguments: &[Value]) {
    let literal = |register, distance| Word::wide(Op::LdrLiteral).d(register).number(distance);
    let code = [literal(STATIC_CHAIN, 16), literal(x(17), 20), Word::wide(Op::Br).n(x(17)), Word::wide(Op::Udf)];
    let [start, function, chain] = [0, 1, 2].map(|index| s.register(arguments[index]));
    for (offset, word) in (0..).step_by(4).zip(code) {
        let bits = integer::in_register(s, Size::W, encode::bits(&word).unwrap_or(0).into());
        memory::store_part(s, bits, Size::W, Mem::at(start).plus(offset));
    }
    memory::store_part(s, chain, Size::X, Mem::at(start).plus(16));
    memory::store_part(s, function, Size::X, Mem::at(start).plus(24));
    let end = integer::plus(s, Size::X, start, 12);
    call::runtime(s, "__clear_cache", &[start, end], &[]);
}
