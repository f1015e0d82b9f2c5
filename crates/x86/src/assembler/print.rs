//! The operands of inline assembly as text, with GCC's modifiers.

use lowr_codegen::assembly::{Memory, Printed, Style};
use lowr_codegen::emit::Emitter;
use lowr_codegen::machine::Register;
use lowr_ir::Type;

use super::names::HIGH_BYTES;
use crate::frame::Frame;
use crate::instructions::{Reach, Width};
use crate::registers::{self, RIP, mask, xmm};
use crate::select::assembly::{ANY_ON_STACK, TOP_OF_STACK};

/// `None` leaves the operand to the shared modifiers.
pub fn operand(frame: &Frame, emitter: &Emitter, operand: &Printed, style: Style) -> Option<String> {
    let is_sizing = style.modifier.is_none_or(|modifier| b"bhwkqxtgV".contains(&modifier));
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Some(match (operand, style.modifier, style.is_intel) {
        (&Printed::Register(register, _), Some(b'a'), _) => {
            let memory = Memory { base: Some(register), index: None, address: Default::default() };
            self::memory(frame, emitter, memory, None, style)
        }
        (&Printed::Register(register, ty), Some(b'A'), is_intel) => {
            ["*", ""][usize::from(is_intel)].to_owned()
                + &self::register(register, ty, Style { modifier: None, is_intel, spelling: 0 })?
        }
        (&Printed::Register(register, ty), ..) => self::register(register, ty, style)?,
        (Printed::Number(number), _, false) if is_sizing => format!("${number}"),
        (Printed::Number(number), modifier, _) if is_sizing || modifier == Some(b'P') => number.to_string(),
        (Printed::Symbol(name), _, false) if is_sizing => format!("${}", text(name)),
        (Printed::Symbol(name), _, true) if is_sizing => format!("offset {}", text(name)),
        (Printed::Symbol(name), Some(b'P' | b'p'), _) => text(name),
        (Printed::Symbol(name), Some(b'a'), false) if emitter.program.is_position_independent() => {
            format!("{}(%rip)", text(name))
        }
        (Printed::Memory(memory, name), modifier, _) if is_sizing || matches!(modifier, Some(b'H' | b'P' | b'a')) => {
            self::memory(frame, emitter, *memory, name.as_deref().map(text), style)
        }
        (&Printed::Special(code @ TOP_OF_STACK.., rank), None, is_intel) => {
            format!("{}st({})", sigil(is_intel), if code == ANY_ON_STACK { rank } else { code - TOP_OF_STACK })
        }
        _ => return None,
    })
}

fn sigil(is_intel: bool) -> &'static str {
    if is_intel { "" } else { "%" }
}

fn register(register: Register, ty: Type, Style { modifier, is_intel, .. }: Style) -> Option<String> {
    let (is_general, sigil) = (register < xmm(0), sigil(is_intel || modifier == Some(b'V')));
    let bits = if ty.is_vector() { crate::legality::lane_bits(ty) * ty.lanes() } else { 0 };
    let width = match modifier {
        None | Some(b'V') if is_general => Width::exact(ty),
        None | Some(b'V') if register >= mask(0) => Width::Qword,
        None | Some(b'V') => Width::of_bytes(u64::from(bits.max(128) / 8)),
        Some(b'h') => return Some(format!("{sigil}{}", HIGH_BYTES.get(register.index())?)),
        Some(letter) if is_general => Width::from_code(b"bwkq".iter().position(|&known| known == letter)? as u8),
        Some(letter) => [Width::Xmm, Width::Ymm, Width::Zmm][b"xtg".iter().position(|&known| known == letter)?],
    };
    Some(sigil.to_owned() + &registers::name(register, width).concat())
}

/// `H` asks for the eight bytes further on, and `P` for a symbol without `rip`.
fn memory(frame: &Frame, emitter: &Emitter, memory: Memory<Register>, symbol: Option<String>, style: Style) -> String {
    let (Memory { mut base, index, address }, sigil) = (memory, sigil(style.is_intel));
    let (reach, mut offset) = (Reach::from_code(address.reach), i64::from(address.offset));
    if address.anchor.is_in_frame() {
        let (register, distance) = frame.locate(&emitter.function.slots, address.anchor);
        (base, offset) = (Some(register), offset + i64::from(distance));
    } else if reach.is_from_instruction_pointer() && style.modifier != Some(b'P') {
        base = Some(RIP);
    }
    offset += if style.modifier == Some(b'H') { 8 } else { 0 };
    let displacement = match symbol {
        Some(symbol) if offset == 0 => symbol + reach.suffix(),
        Some(symbol) => format!("{symbol}{}{offset:+}", reach.suffix()),
        None if offset == 0 && base.is_some() => String::new(),
        None => offset.to_string(),
    };
    let name = |register| sigil.to_owned() + &registers::name(register, Width::Qword).concat();
    let (base, scale) = (base.map(name).unwrap_or_default(), 1 << address.scale_log2);
    let segment = match reach.segment().name() {
        "" => String::new(),
        name => format!("{sigil}{name}:"),
    };
    if style.is_intel {
        let terms = [base, index.map(|index| format!("{scale}*{}", name(index))).unwrap_or_default(), displacement];
        return format!("{segment}[{}]", Vec::from_iter(terms.into_iter().filter(|term| !term.is_empty())).join(" + "));
    }
    match index {
        Some(index) => format!("{segment}{displacement}({base},{},{scale})", name(index)),
        None if base.is_empty() => segment + &displacement,
        None => format!("{segment}{displacement}({base})"),
    }
}
