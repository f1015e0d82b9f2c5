//! The constraints and operands of inline assembly.

use std::io::Write;

use lowr_codegen::assembly::{Allowed, Assembly, Memory, Printed, Style};
use lowr_codegen::emit::Emitter;
use lowr_codegen::machine::{Anchor, Register, RegisterSet, Virtual};
use lowr_ir::{Result, Type, Value};
use lowr_mc::assembler::Syntax;

use super::build::{Build, Place};
use super::{Selector, integer, memory};
use crate::Subtarget;
use crate::assembler::{self, Parser};
use crate::features::Features;
use crate::frame::Frame;
use crate::instructions::{Field, Op};
use crate::registers::{FILE, FRAME, GENERAL};

impl Assembly for Subtarget {
    const SYNTAX: &'static dyn Syntax = &Parser;

    fn constraint(&self, code: &[u8], _: Type, allowed: &mut Allowed) {
        let named = code.strip_prefix(b"{").and_then(|name| assembler::register(name.strip_suffix(b"}")?));
        allowed.spelling = (code == b"w" || named.is_some_and(|(_, is_whole)| !is_whole)).into();
        match (code, named) {
            (b"w", _) if !self.has(Features::ALU32) => {}
            (b"r" | b"w", _) => allowed.add_registers(FILE.class(GENERAL).registers, GENERAL),
            (_, Some((number, _))) if number == FRAME.0 => allowed.reserved = Some(FRAME),
            (_, Some((number, _))) if number < FRAME.0 => allowed.add_registers(Register(number).into(), GENERAL),
            _ => {}
        }
    }

    fn clobber(name: &[u8]) -> Option<RegisterSet> {
        assembler::register(name).map(|(number, _)| FILE.class(GENERAL).registers & Register(number).into())
    }

    fn memory(s: &mut Selector, pointer: Value) -> Memory<Virtual> {
        let Place { base, address } = memory::unpatched_place(s, pointer);
        Memory { base, index: None, address }
    }

    fn store(s: &mut Selector, to: Memory<Virtual>, value: Virtual, ty: Type) -> Result<()> {
        let store = Op::Store.build().wide(integer::is_wide(s, ty)).size(memory::size_of(ty));
        store.place(Place { base: to.base, address: to.address }, Field::Destination).source(value).emit(s);
        Ok(())
    }

    fn print(_: &Frame, emitter: &Emitter, operand: &Printed, style: Style, out: &mut Vec<u8>) -> bool {
        match (operand, style.modifier) {
            (Printed::Register(register, _), None) => {
                write!(out, "{}{}", if style.spelling == 0 { 'r' } else { 'w' }, register.0).is_ok()
            }
            (Printed::Memory(Memory { base, address, .. }, _), None) => {
                let slot = if let Anchor::Slot(slot) = address.anchor {
                    emitter.function.slots[slot as usize].offset
                } else {
                    0
                };
                let offset = slot + address.offset;
                write!(out, "(r{} {} {})", base.unwrap_or(FRAME).0, if offset < 0 { '-' } else { '+' }, offset.abs())
                    .is_ok()
            }
            _ => false,
        }
    }
}
