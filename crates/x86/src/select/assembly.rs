//! The constraints of inline assembly, as GCC defines them.

use lowr_codegen::assembly::{Allowed, Assembly, Memory, Printed, Special, Style};
use lowr_codegen::emit::Emitter;
use lowr_codegen::machine::{RegisterSet, Virtual};
use lowr_codegen::select::Select;
use lowr_ir::{Result, Type, Value, bail, ensure};
use lowr_mc::assembler::Syntax;

use super::build::Mem;
use super::{Selector, address, memory, vector, x87};
use crate::Subtarget;
use crate::assembler::names::{self, Name};
use crate::assembler::{X86Syntax, print};
use crate::features::Features;
use crate::frame::Frame;
use crate::instructions::{Condition, Op, Width};
use crate::registers::{
    FILE, FLOAT_64, GENERAL_64, MASK_16, MASK_64, RAX, RBP, RBX, RCX, RDI, RDX, RIP, RSI, RSP, VECTOR, is_general,
    is_mask, mask, xmm,
};

/// The codes of special places. Those below are conditions; the next few lie further down the x87 stack.
pub const TOP_OF_STACK: u8 = 16;
pub const ANY_ON_STACK: u8 = TOP_OF_STACK + 8;

impl Assembly for Subtarget {
    const SYNTAX: &'static dyn Syntax = &X86Syntax;

    fn constraint(&self, code: &[u8], ty: Type, allowed: &mut Allowed) {
        let mut numbers = |lowest, highest| allowed.numbers.push(lowest..=highest);
        match code {
            b"I" => numbers(0, 31),
            b"J" => numbers(0, 63),
            b"K" => numbers(-128, 127),
            b"L" => [0xff, 0xffff, 0xffff_ffff].into_iter().for_each(|mask| numbers(mask, mask)),
            b"M" => numbers(0, 3),
            b"N" => numbers(0, 255),
            b"O" => numbers(0, 127),
            b"e" => numbers(i32::MIN.into(), i32::MAX.into()),
            b"Z" => numbers(0, u32::MAX.into()),
            b"Ws" => allowed.symbols = true,
            b"A" if ty == Type::I128 => allowed.pair = Some([RAX, RDX]),
            b"t" => on_stack(TOP_OF_STACK, ty, allowed),
            b"u" => on_stack(TOP_OF_STACK + 1, ty, allowed),
            b"f" => on_stack(ANY_ON_STACK, ty, allowed),
            [b'{', b'@', b'c', b'c', name @ .., b'}'] if ty.is_int() && self.class(ty).is_some() => {
                allowed.special = str::from_utf8(name).ok().and_then(names::condition).map(|condition| condition as u8);
            }
            [b'{', name @ .., b'}'] => match Name::in_constraint(name) {
                Some(Name::Stack(depth)) => on_stack(TOP_OF_STACK + depth, ty, allowed),
                Some(Name::Sized(RSP, _)) => allowed.reserved = Some(RSP),
                Some(Name::Sized(register, _) | Name::Mask(register)) => self.allow(register.into(), ty, allowed),
                _ => {}
            },
            _ => self.allow(registers_of(code), ty, allowed),
        }
    }

    fn clobber(name: &[u8]) -> Option<RegisterSet> {
        if matches!(
            name,
            b"flags" | b"eflags" | b"dirflag" | b"fpsr" | b"fpcr" | b"mxcsr" | b"redzone" | [b't', b'm', b'm', _]
        ) {
            return Some(RegisterSet::EMPTY);
        }
        Some(Name::in_constraint(name)?.register().map_or(RegisterSet::EMPTY, RegisterSet::from) - RSP - RIP)
    }

    fn memory(s: &mut Selector, pointer: Value) -> Memory<Virtual> {
        let Mem { base, index, address } = address::of(s, pointer);
        Memory { base, index, address }
    }

    fn store(
        s: &mut Selector,
        Memory { base, index, address }: Memory<Virtual>,
        value: Virtual,
        ty: Type,
    ) -> Result<()> {
        memory::store_part(s, value, ty, Mem { base, index, address });
        Ok(())
    }

    fn transfer(s: &mut Selector, to: Virtual, from: Virtual) -> Result<()> {
        let size = |value| FILE.class(s.machine.class(value)).spill.size as u32;
        let bits = 8 * size(to).min(size(from));
        match [to, from].map(|value| s.machine.class(value)) {
            [mask, other] if is_mask(mask) && is_general(other) => vector::masks::from_general(s, to, from, bits),
            [other, mask] if is_mask(mask) && is_general(other) => vector::masks::to_general(s, to, from, bits),
            classes if classes.into_iter().any(is_mask) => bail!("only an integer can pass through a mask register"),
            _ => vector::cross(s, to, from, bits),
        }
        Ok(())
    }

    fn pass_special(s: &mut Selector, inputs: &[Special]) -> Result<()> {
        ensure!(lie_on_top(inputs), "the inputs on the x87 stack leave a gap, or are flags");
        inputs.iter().rev().for_each(|input| x87::push_register(s, input.value, input.ty));
        Ok(())
    }

    /// The statement pops the inputs that are tied or clobbered, and pushes its outputs.
    fn take_special(s: &mut Selector, outputs: &[Special], inputs: &[Special], clobbers: &[&[u8]]) -> Result<()> {
        let (flags, stacked) = outputs.split_at(outputs.partition_point(|output| output.code < TOP_OF_STACK));
        ensure!(lie_on_top(stacked), "the outputs on the x87 stack leave a gap");
        for flag in flags {
            let byte = Op::Set.plain().when(Condition::from_code(flag.code)).value(s);
            Op::MovZeroByte.sized(Width::Dword).to(flag.value).rm(byte).emit(s);
        }
        stacked.iter().for_each(|output| x87::pop(s, output.value, output.ty));
        let is_clobbered =
            |code: u8| clobbers.iter().any(|name| Name::in_constraint(name) == Some(Name::Stack(code - TOP_OF_STACK)));
        inputs
            .iter()
            .filter(|input| !input.is_tied && !is_clobbered(input.code))
            .for_each(|_| Op::Fdrop.plain().emit(s));
        Ok(())
    }

    fn print(frame: &Frame, emitter: &Emitter, operand: &Printed, style: Style, out: &mut Vec<u8>) -> bool {
        print::operand(frame, emitter, operand, style).map(|text| out.extend(text.bytes())).is_some()
    }
}

impl Subtarget {
    /// A value of up to 64 bits can cross to another kind of register.
    fn allow(&self, registers: RegisterSet, ty: Type, allowed: &mut Allowed) {
        let suits = |class: &_| !(FILE.class(*class).registers & registers).is_empty();
        let Some(own) = self.class(ty) else { return };
        let others = [GENERAL_64, FLOAT_64].into_iter().filter(|_| FILE.class(own).spill.size <= 8);
        let mask = if self.has(Features::AVX512BW) {
            Some(MASK_64)
        } else {
            (self.has(Features::AVX512F) && ty.bits() <= 16).then_some(MASK_16)
        };
        if let Some(class) = [own].into_iter().chain(others).chain(mask.filter(|_| ty.is_int())).find(suits) {
            allowed.add_registers(registers, class);
        }
    }
}

fn registers_of(code: &[u8]) -> RegisterSet {
    match code {
        b"r" | b"q" | b"l" => FILE.class(GENERAL_64).registers,
        b"R" => RegisterSet::of(&[RAX, RCX, RDX, RBX, RBP, RSI, RDI]),
        b"Q" => RegisterSet::of(&[RAX, RCX, RDX, RBX]),
        b"a" | b"A" => RAX.into(),
        b"b" => RBX.into(),
        b"c" => RCX.into(),
        b"d" => RDX.into(),
        b"S" => RSI.into(),
        b"D" => RDI.into(),
        b"x" | b"Yi" | b"Yt" | b"Y2" => VECTOR,
        b"v" => RegisterSet((1 << mask(0).0) - (1 << xmm(0).0)),
        b"Yz" => xmm(0).into(),
        b"k" | b"Yk" => FILE.class(MASK_16).registers,
        _ => RegisterSet::EMPTY,
    }
}

fn on_stack(place: u8, ty: Type, allowed: &mut Allowed) {
    if matches!(ty, Type::FLOAT | Type::DOUBLE | Type::X86_FP80) {
        allowed.special = Some(place);
    }
}

fn lie_on_top(operands: &[Special]) -> bool {
    operands
        .iter()
        .zip(TOP_OF_STACK..)
        .all(|(operand, place)| place < ANY_ON_STACK && [place, ANY_ON_STACK].contains(&operand.code))
}
