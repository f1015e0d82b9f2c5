//! The operands of rows, under the names that the manuals' opcode maps give them.
//!
//! The capitals say where an operand goes and what kind of register it is. What follows is its size: `b`, `w`, `d`,
//! `q`, `x` or `y` for a fixed one, `v` or nothing for the instruction's own, and `2`, `4` or `8` for a part of that.

#![allow(non_upper_case_globals)]

use super::Width::{self, Byte, Dword, Qword, Word, Xmm, Ymm};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    Modify,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Reg,
    /// The low bits of the opcode.
    Opcode,
    Rm,
    MemoryOnly,
    RegisterOnly,
    /// Memory whose index is a vector, which the bank and the size describe.
    Lanes,
    /// The legacy form lacks this field, and has one register for it and for the first other operand.
    Vvvv,
    /// The upper half of the immediate.
    InImmediate,
    Immediate(ImmediateSize),
    /// No field.
    Implied(Implied),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ImmediateSize {
    Byte,
    /// As wide as the instruction, but at most 32 bits.
    UpTo32,
    Full,
    /// The 32-bit distance to a symbol.
    Distance,
    ShortDistance,
    Word,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Implied {
    /// At the size of its operand.
    Accumulator,
    Cl,
    Dx,
    Fs,
    Gs,
    St0,
    St1,
    Xmm0,
}

impl Implied {
    pub fn name(self) -> &'static str {
        ["rax", "cl", "dx", "fs", "gs", "st(0)", "st(1)", "xmm0"][self as usize]
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bank {
    General,
    Vector,
    Mask,
    /// The registers of these go by their own numbers, as if they were general ones.
    Stack,
    Segment,
    Control,
    Debug,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Size {
    /// The instruction's width, halved this many times.
    Part(u8),
    Fixed(Width),
    /// The instruction's width, but 64 bits in place of 128.
    Duplicated,
    /// Of memory whose size no syntax states.
    Unstated,
}

#[derive(Clone, Copy)]
pub struct Spec {
    pub place: Place,
    pub bank: Bank,
    pub size: Size,
    /// The narrowest register that may hold it.
    least: Width,
    pub access: Access,
}

impl Spec {
    /// That of the operand itself, as it is in memory, in an instruction of the given width.
    #[inline]
    pub fn width(self, width: Width) -> Width {
        match self.size {
            Size::Part(halvings) => Width::from_code(width as u8 - halvings),
            Size::Fixed(fixed) => fixed,
            Size::Duplicated if width == Xmm => Qword,
            Size::Duplicated | Size::Unstated => width,
        }
    }

    /// That of the register that holds it.
    #[inline]
    pub fn register_width(self, width: Width) -> Width {
        self.width(width).max(self.least)
    }

    /// Whether it is a general register of eight bits.
    #[inline]
    pub fn is_byte(self, width: Width) -> bool {
        self.least == Byte && if let Size::Fixed(fixed) = self.size { fixed == Byte } else { width == Byte }
    }

    const fn fixed(self, width: Width) -> Spec {
        Spec { size: Size::Fixed(width), ..self }
    }

    const fn part(self, divisor: u8) -> Spec {
        Spec { size: Size::Part(divisor.ilog2() as u8), ..self }
    }

    const fn at_least(self, least: Width) -> Spec {
        Spec { least, ..self }
    }
}

const fn general(place: Place) -> Spec {
    Spec { place, bank: Bank::General, size: Size::Part(0), least: Byte, access: Access::Read }
}

const fn vector(place: Place) -> Spec {
    Spec { bank: Bank::Vector, least: Xmm, ..general(place) }
}

const fn mask(place: Place) -> Spec {
    Spec { bank: Bank::Mask, least: Qword, ..general(place).fixed(Qword) }
}

const fn special(bank: Bank, place: Place) -> Spec {
    Spec { bank, ..mask(place) }
}

/// Written.
pub const fn w(spec: Spec) -> Spec {
    Spec { access: Access::Write, ..spec }
}

/// Read and written.
pub const fn rw(spec: Spec) -> Spec {
    Spec { access: Access::Modify, ..spec }
}

pub const Gv: Spec = general(Place::Reg);
pub const Gd: Spec = Gv.fixed(Dword);
pub const Gq: Spec = Gv.fixed(Qword);
pub const Gy: Spec = Gv.at_least(Dword);
pub const Zv: Spec = general(Place::Opcode);
pub const Bv: Spec = general(Place::Vvvv);
pub const Ev: Spec = general(Place::Rm);
pub const Eb: Spec = Ev.fixed(Byte);
pub const Ew: Spec = Ev.fixed(Word);
pub const Ed: Spec = Ev.fixed(Dword);
pub const Eq: Spec = Ev.fixed(Qword);
pub const Edb: Spec = Eb.at_least(Dword);
pub const Edw: Spec = Ew.at_least(Dword);
pub const Rv: Spec = general(Place::RegisterOnly);
pub const Rd: Spec = Rv.fixed(Dword);
pub const Rq: Spec = Rv.fixed(Qword);

pub const Mv: Spec = general(Place::MemoryOnly);
pub const M: Spec = Spec { size: Size::Unstated, ..Mv };
pub const Mb: Spec = Mv.fixed(Byte);
pub const Mw: Spec = Mv.fixed(Word);
pub const Md: Spec = Mv.fixed(Dword);
pub const Mq: Spec = Mv.fixed(Qword);
pub const Mx: Spec = Mv.fixed(Xmm);
pub const My: Spec = Mv.fixed(Ymm);
pub const Vsib: Spec = vector(Place::Lanes);
pub const Vsib2: Spec = Vsib.part(2);

pub const V: Spec = vector(Place::Reg);
pub const V2: Spec = V.part(2);
pub const H: Spec = vector(Place::Vvvv);
pub const H2: Spec = H.part(2);
pub const L: Spec = vector(Place::InImmediate);
pub const U: Spec = vector(Place::RegisterOnly);
pub const W: Spec = vector(Place::Rm);
pub const W2: Spec = W.part(2);
pub const W4: Spec = W.part(4);
pub const W8: Spec = W.part(8);
pub const Wb: Spec = W.fixed(Byte);
pub const Ww: Spec = W.fixed(Word);
pub const Wd: Spec = W.fixed(Dword);
pub const Wq: Spec = W.fixed(Qword);
pub const Wx: Spec = W.fixed(Xmm);
pub const Wy: Spec = W.fixed(Ymm);
pub const Wdup: Spec = Spec { size: Size::Duplicated, ..W };

pub const K: Spec = mask(Place::Reg);
pub const KH: Spec = mask(Place::Vvvv);
pub const KU: Spec = mask(Place::RegisterOnly);
pub const KWq: Spec = mask(Place::Rm);
pub const KWb: Spec = KWq.fixed(Byte);
pub const KWw: Spec = KWq.fixed(Word);
pub const KWd: Spec = KWq.fixed(Dword);

pub const STi: Spec = special(Bank::Stack, Place::RegisterOnly);
pub const S: Spec = special(Bank::Segment, Place::Reg);
pub const C: Spec = special(Bank::Control, Place::Reg);
pub const DR: Spec = special(Bank::Debug, Place::Reg);

pub const Iw: Spec = general(Place::Immediate(ImmediateSize::Word));
pub const Ib: Spec = general(Place::Immediate(ImmediateSize::Byte));
pub const Iz: Spec = general(Place::Immediate(ImmediateSize::UpTo32));
pub const Iv: Spec = general(Place::Immediate(ImmediateSize::Full));
pub const Jz: Spec = general(Place::Immediate(ImmediateSize::Distance));
pub const Jb: Spec = general(Place::Immediate(ImmediateSize::ShortDistance));
pub const A: Spec = general(Place::Implied(Implied::Accumulator));
pub const AX: Spec = A.fixed(Word);
pub const DX: Spec = general(Place::Implied(Implied::Dx));
pub const FS: Spec = general(Place::Implied(Implied::Fs));
pub const GS: Spec = general(Place::Implied(Implied::Gs));
pub const CL: Spec = general(Place::Implied(Implied::Cl));
pub const ST0: Spec = general(Place::Implied(Implied::St0));
pub const ST1: Spec = general(Place::Implied(Implied::St1));
pub const XMM0: Spec = vector(Place::Implied(Implied::Xmm0));
