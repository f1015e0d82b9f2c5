//! The `.cfi` directives, which describe a frame to the unwinder.

use gimli::constants::*;

use super::Statement;
use crate::{Directives, Error, PointerEncoding, Result, Symbol, Unwind, leb128, refuse};

fn outside_frame() -> Error {
    Error("this must stand after a .cfi_startproc, or in a function that has an unwind table".into())
}

impl Statement<'_> {
    pub(super) fn frame_directive(&mut self, directive: &str) -> Result<bool> {
        let Some(step) = directive.strip_prefix(".cfi_") else { return Ok(false) };
        match (step, *self.stream.frame_offset()) {
            // The table that is always written serves debuggers as well.
            ("sections", _) => _ = self.take_rest(),
            ("startproc", None) => self.stream.unwind(Unwind::Start),
            ("startproc", Some(_)) => refuse!("a frame is being described already"),
            (_, None) => return Err(outside_frame()),
            (_, Some(offset)) => return self.frame_step(step, offset),
        }
        Ok(true)
    }

    /// For a directive of the target's own.
    pub fn describe_frame(&mut self, step: Unwind) -> Result<()> {
        self.stream.frame_offset().ok_or_else(outside_frame).map(|_| self.stream.unwind(step))
    }

    fn frame_step(&mut self, step: &str, offset: u32) -> Result<bool> {
        let step = match step {
            "endproc" => Unwind::End,
            "def_cfa" => Unwind::FrameAt { register: self.register_and_comma()?, offset: self.frame_offset(0)? },
            "def_cfa_offset" => Unwind::FrameOffset(self.frame_offset(0)?),
            "adjust_cfa_offset" => Unwind::FrameOffset(self.frame_offset(offset)?),
            "def_cfa_register" => Unwind::FrameRegister(self.register()?),
            "remember_state" => {
                self.assembler.pass.remembered.push(offset);
                Unwind::Remember
            }
            "restore_state" => {
                let Some(offset) = self.assembler.pass.remembered.pop() else { refuse!("no state is remembered") };
                *self.stream.frame_offset() = Some(offset);
                Unwind::Recall
            }
            "signal_frame" => Unwind::SignalFrame,
            "personality" | "lsda" => {
                let Some((encoding, symbol)) = self.pointer()? else { return Ok(true) };
                if step == "lsda" { Unwind::Table(encoding, symbol) } else { Unwind::Personality(encoding, symbol) }
            }
            "restore" => Unwind::Unsaved(self.register()?),
            _ => {
                let Some(bytes) = self.rare_step(step, offset)? else { return Ok(false) };
                bytes.into_iter().for_each(|byte| self.stream.unwind(Unwind::Byte(byte)));
                return Ok(true);
            }
        };
        self.stream.unwind(step);
        Ok(true)
    }

    fn rare_step(&mut self, step: &str, offset: u32) -> Result<Option<Vec<u8>>> {
        Ok(Some(match step {
            "offset" => self.saved(0)?,
            "rel_offset" => self.saved(offset)?,
            "undefined" => vec![DW_CFA_undefined.0, self.register()?],
            "same_value" => vec![DW_CFA_same_value.0, self.register()?],
            "register" => vec![DW_CFA_register.0, self.register_and_comma()?, self.register()?],
            "escape" => {
                let mut bytes = Vec::new();
                self.list(|statement| statement.number().map(|byte| bytes.push(byte as u8)))?;
                bytes
            }
            _ => return Ok(None),
        }))
    }

    /// `register, offset`, where the offset counts from `depth` bytes below the frame address.
    fn saved(&mut self, depth: u32) -> Result<Vec<u8>> {
        let (register, offset) = (self.register_and_comma()?, i128::from(self.number()?) - i128::from(depth));
        let unit = i128::from(self.stream.architecture().unwind.data_unit);
        if offset % unit != 0 {
            refuse!("the offset is not a multiple of {unit}");
        }
        let mut bytes = vec![DW_CFA_offset_extended_sf.0, register];
        leb128::signed((-offset / unit) as i64, &mut bytes);
        Ok(bytes)
    }

    /// `encoding, symbol`, or only the encoding that stands for none.
    fn pointer(&mut self) -> Result<Option<(PointerEncoding, Symbol)>> {
        let code = self.number()?;
        if code == PointerEncoding::OMITTED.0.into() {
            return Ok(None);
        }
        let Some(encoding) = PointerEncoding::new(code) else { refuse!("the encoding {code:#x} is not supported") };
        self.expect(",")?;
        let value = self.expression()?;
        let Some(symbol) = value.as_address().filter(|_| value.addend == 0) else { refuse!("expected a symbol") };
        Ok(Some((encoding, symbol)))
    }

    fn frame_offset(&mut self, base: u32) -> Result<u32> {
        match u32::try_from(self.number()?.saturating_add(base.into())) {
            Ok(offset) => Ok(offset),
            Err(_) => refuse!("the frame's offset is out of range"),
        }
    }

    fn register_and_comma(&mut self) -> Result<u8> {
        self.register().and_then(|register| self.expect(",").map(|()| register))
    }

    /// By its name, or by a DWARF number that takes one byte.
    fn register(&mut self) -> Result<u8> {
        if let Some(number) = self.assembler.syntax.dwarf_register(&mut self.cursor) {
            return Ok(number);
        }
        match self.expression().map(|value| value.as_number()) {
            Ok(Some(number @ 0..0x80)) => Ok(number as u8),
            _ => refuse!("expected a register"),
        }
    }
}
