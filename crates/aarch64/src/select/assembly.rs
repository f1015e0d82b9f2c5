//! The constraints of inline assembly and the modifiers of its operands, as GCC defines them.

use lowr_codegen::assembly::{Allowed, Assembly, Memory, Printed, Special, Style};
use lowr_codegen::emit::Emitter;
use lowr_codegen::machine::{Operand, Register, RegisterSet, Virtual};
use lowr_codegen::select::Select;
use lowr_ir::{Result, Type, Value};
use lowr_mc::assembler::Syntax;

use super::address::Mem;
use super::{Selector, float, memory};
use crate::Subtarget;
use crate::assembler::Parser;
use crate::assembler::names::{self, Name};
use crate::emit::Plan;
use crate::instructions::{Condition, Field, Op, Size, immediates};
use crate::registers::{FILE, GENERAL, GENERAL_64, LR, SCRATCH, SIMD, SIMD_64, SP, run, v};
use crate::syntax::Spelt;

/// The codes of special places: below this conditions, and from it the registers that are never allocated.
const FIRST_REGISTER: u8 = 16;

/// The spelling of a zero that stands for the zero register.
const ZERO_REGISTER: u8 = 1;

impl Assembly for Subtarget {
    const SYNTAX: &'static dyn Syntax = &Parser;

    fn constraint(&self, code: &[u8], ty: Type, allowed: &mut Allowed) {
        match code {
            b"I" => allowed.tests.push(|number| number >= 0 && immediates::is_term(number)),
            b"J" => allowed.tests.push(|number| number <= 0 && immediates::is_term(number)),
            b"K" => allowed
                .tests
                .push(|number| u32::try_from(number).is_ok() && immediates::mask(number, Size::W).is_some()),
            b"L" => allowed.tests.push(|number| immediates::mask(number, Size::X).is_some()),
            b"M" => {
                allowed.tests.push(|number| u32::try_from(number).is_ok() && immediates::is_constant(number, Size::W))
            }
            b"N" => allowed.tests.push(|number| immediates::is_constant(number, Size::X)),
            b"Y" | b"Z" => allowed.numbers.push(0..=0),
            b"z" => {
                allowed.numbers.push(0..=0);
                allowed.spelling = ZERO_REGISTER;
            }
            b"S" => allowed.symbols = true,
            b"Q" => allowed.memory = true,
            b"r" => self.allow(GENERAL, ty, allowed),
            b"w" => self.allow(SIMD, ty, allowed),
            b"x" => self.allow(run(v(0), v(15)), ty, allowed),
            b"y" => self.allow(run(v(0), v(7)), ty, allowed),
            [b'{', b'@', b'c', b'c', name @ .., b'}'] if ty.is_int() && self.class(ty).is_some() => {
                allowed.special = names::condition(name).filter(|&it| it < Condition::Always).map(|it| it as u8);
            }
            [b'{', name @ .., b'}'] => match Name::in_constraint(name).and_then(Name::register) {
                Some(register) if (self.reserved | SP).contains(register) => allowed.reserved = Some(register),
                Some(register @ (SCRATCH | LR)) if ty.is_ptr() || ty.is_int() && self.class(ty).is_some() => {
                    allowed.special = Some(FIRST_REGISTER + register.0)
                }
                Some(register) => self.allow(register.into(), ty, allowed),
                None => {}
            },
            _ => {}
        }
    }

    fn clobber(name: &[u8]) -> Option<RegisterSet> {
        match name {
            b"nzcv" | b"fpcr" | b"fpsr" | b"ffr" | b"za" | b"zt0" | [b'p', b'0'..=b'9', ..] => Some(RegisterSet::EMPTY),
            [b'z', number @ ..] => Self::clobber(&[b"v", number].concat()),
            _ => Some(Name::in_constraint(name)?.register().map_or(RegisterSet::EMPTY, RegisterSet::from) - SP),
        }
    }

    /// Some instructions take nothing but a base.
    fn memory(s: &mut Selector, pointer: Value) -> Memory<Virtual> {
        Memory { base: Some(s.register(pointer)), index: None, address: Default::default() }
    }

    fn store(s: &mut Selector, Memory { base, address, .. }: Memory<Virtual>, value: Virtual, ty: Type) -> Result<()> {
        memory::store_part(s, value, Size::of(ty), Mem { base, address, ..Mem::of(address.anchor) });
        Ok(())
    }

    fn transfer(s: &mut Selector, to: Virtual, from: Virtual) -> Result<()> {
        let bytes = |value| FILE.class(s.machine.class(value)).spill.size;
        float::cross(s, to, from, Size::of_bytes(bytes(to).min(bytes(from))));
        Ok(())
    }

    fn pass_special(s: &mut Selector, inputs: &[Special]) -> Result<()> {
        for input in inputs.iter().rev() {
            let register = special_register(s, input.code).ok_or_else(|| s.unsupported("a condition as an input"))?;
            Op::MovStack.wide().n(input.value).emit_with(s, &[Operand::reserved(register, Field::D as u8)]);
        }
        Ok(())
    }

    fn take_special(s: &mut Selector, outputs: &[Special], _: &[Special], _: &[&[u8]]) -> Result<()> {
        for output in outputs {
            match special_register(s, output.code) {
                Some(register) => {
                    Op::MovStack.wide().to(output.value).emit_with(s, &[Operand::reserved(register, Field::N as u8)])
                }
                None => super::compare::set(s, output.value, Condition::from_code(output.code)),
            }
        }
        Ok(())
    }

    fn print(plan: &Plan, emitter: &Emitter, operand: &Printed, style: Style, out: &mut Vec<u8>) -> bool {
        let text = match (operand, style.modifier) {
            (&Printed::Register(register, _), modifier) => spelt(register, modifier),
            (&Printed::Special(code @ FIRST_REGISTER.., _), modifier) => {
                spelt(Register(code - FIRST_REGISTER), modifier)
            }
            (Printed::Number(0), Some(letter @ (b'w' | b'x'))) => Some(format!("{}zr", char::from(letter))),
            (Printed::Number(0), None) if style.spelling == ZERO_REGISTER => Some("xzr".into()),
            (Printed::Number(number), Some(b'w' | b'x')) => Some(number.to_string()),
            (Printed::Memory(memory, _), None | Some(b'a')) => Some(match memory.base {
                Some(base) => format!("[{}]", Spelt::Stack(base.0, Size::X)),
                None => {
                    let (base, offset) = plan.frame.locate(&emitter.function.slots, memory.address.anchor);
                    format!("[{}, #{offset}]", Spelt::Stack(base.0, Size::X))
                }
            }),
            _ => None,
        };
        text.map(|text| out.extend(text.bytes())).is_some()
    }
}

/// The frame saves the link register if an operand is in it.
fn special_register(s: &mut Selector, code: u8) -> Option<Register> {
    let register = Register(code.checked_sub(FIRST_REGISTER)?);
    s.machine.needs.used |= register;
    // Shrink-wrapping would not see that the moves around the statement need the frame.
    s.machine.has_wild_edges = true;
    Some(register)
}

/// Without a modifier, a register has its longest name.
fn spelt(register: Register, modifier: Option<u8>) -> Option<String> {
    let number = register.0 % 32;
    Some(match (SIMD.contains(register), modifier) {
        (false, None | Some(b'x')) => Spelt::Stack(number, Size::X).to_string(),
        (false, Some(b'w')) => Spelt::Stack(number, Size::W).to_string(),
        (false, Some(b'a')) => format!("[{}]", Spelt::Stack(number, Size::X)),
        (false, _) => return None,
        (true, None) => format!("v{number}"),
        (true, Some(letter)) => Spelt::Simd(number, names::lane(letter)?).to_string(),
    })
}

impl Subtarget {
    /// A value of up to 64 bits can cross to the other kind of register.
    fn allow(&self, registers: RegisterSet, ty: Type, allowed: &mut Allowed) {
        let Some(own) = self.class(ty) else { return };
        let others = [GENERAL_64, SIMD_64].into_iter().filter(|_| FILE.class(own).spill.size <= 8);
        let suits = |class: &_| !(FILE.class(*class).registers & registers).is_empty();
        if let Some(class) = [own].into_iter().chain(others).find(suits) {
            allowed.add_registers(registers, class);
        }
    }
}
