//! Turns LLVM's expressions into DWARF's, once it is known where their operand is.

use gimli::constants::*;
use lowr_ir::metadata::{Node, dwarf, expression_argument_count};
use lowr_mc::leb128::{signed, unsigned};
use smallvec::SmallVec;

/// The bits of a variable that an expression is about. With no size, all of them.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Piece {
    offset: u64,
    size: u64,
}

impl Piece {
    pub fn is_whole(self) -> bool {
        self.size == 0
    }

    pub fn overlaps(self, other: Piece) -> bool {
        let reaches = |one: Piece, other: Piece| one.is_whole() || one.offset.saturating_add(one.size) > other.offset;
        reaches(self, other) && reaches(other, self)
    }

    /// Says that nothing is known from `end`, where the piece before ended, up to this one.
    pub fn open(self, end: &mut u64, out: &mut Vec<u8>) {
        Piece { offset: 0, size: self.offset.saturating_sub(*end) }.close(out);
        *end = self.offset.saturating_add(self.size);
    }

    pub fn close(self, out: &mut Vec<u8>) {
        match (self.size, self.size % 8) {
            (0, _) => {}
            (bits, 0) => operation(DW_OP_piece, bits / 8, out),
            (bits, _) => {
                operation(DW_OP_bit_piece, bits, out);
                out.push(0);
            }
        }
    }
}

/// Where an expression's operand is. Offsets are from the frame's base.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// On the stack already, if there is any.
    Stack,
    Number(i64),
    /// It is this address.
    Frame(i32),
    /// In the low bits of a register, of which there are this many.
    Register(u16, u8),
    Spilled(i32, u8),
}

#[derive(Clone, Default)]
pub struct Expression {
    words: SmallVec<[u64; 4]>,
    pub piece: Piece,
}

impl Expression {
    pub fn of(node: &Node) -> Expression {
        let mut expression = Expression::default();
        for step in steps(&node.words) {
            match *step {
                [dwarf::FRAGMENT, offset, size] => expression.piece = Piece { offset, size },
                [dwarf::ARGUMENT, 0] if expression.words.is_empty() => {}
                _ => expression.words.extend_from_slice(step),
            }
        }
        expression
    }

    /// `is_address` says that the result is where the variable is, and not its value. `None`, with anything
    /// appended, if DWARF cannot say it.
    pub fn write(&self, origin: Origin, is_address: bool, out: &mut Vec<u8>) -> Option<()> {
        let last = steps(&self.words).last().map(|step| step[0]);
        let is_computed = last == Some(DW_OP_stack_value.0.into());
        let loads_last = !is_address && last == Some(DW_OP_deref.0.into());
        match origin {
            Origin::Register(number @ ..32, _) if last.is_none() && !is_address => {
                out.push(DW_OP_reg0.0 + number as u8)
            }
            Origin::Register(number, _) if last.is_none() && !is_address => operation(DW_OP_regx, number.into(), out),
            Origin::Spilled(offset, _) if last.is_none() && !is_address => push(Origin::Frame(offset), out)?,
            _ => {
                push(origin, out)?;
                translate(&self.words[..self.words.len() - usize::from(loads_last)], out)?;
                // With any step but `stack_value` at its end, an expression gives an address.
                out.extend((last.is_none() && !is_address && !is_computed).then_some(DW_OP_stack_value.0));
            }
        }
        Some(())
    }
}

fn steps(mut words: &[u64]) -> impl Iterator<Item = &[u64]> {
    std::iter::from_fn(move || words.split_off(..(1 + expression_argument_count(*words.first()?)).min(words.len())))
}

fn operation(code: DwOp, argument: u64, out: &mut Vec<u8>) {
    out.push(code.0);
    unsigned(argument, out);
}

fn push(origin: Origin, out: &mut Vec<u8>) -> Option<()> {
    match origin {
        Origin::Stack => {}
        Origin::Number(number) => {
            out.push(DW_OP_consts.0);
            signed(number, out);
        }
        Origin::Frame(offset) => {
            out.push(DW_OP_fbreg.0);
            signed(offset.into(), out);
        }
        Origin::Register(number, bits @ ..=64) => {
            if number < 32 {
                out.push(DW_OP_breg0.0 + number as u8)
            } else {
                operation(DW_OP_bregx, number.into(), out)
            }
            out.push(0);
            extend(bits.into(), false, out);
        }
        Origin::Spilled(offset, bits @ ..=64) => {
            push(Origin::Frame(offset), out)?;
            if bits == 64 { out.push(DW_OP_deref.0) } else { out.extend([DW_OP_deref_size.0, bits.div_ceil(8)]) }
        }
        _ => return None,
    }
    Some(())
}

/// Extends the low bits of the value on top of the stack.
fn extend(bits: u64, is_signed: bool, out: &mut Vec<u8>) {
    if bits < 64 {
        for shift in [DW_OP_shl, if is_signed { DW_OP_shra } else { DW_OP_shr }] {
            out.extend([DW_OP_const1u.0, 64 - bits as u8, shift.0]);
        }
    }
}

fn translate(words: &[u64], out: &mut Vec<u8>) -> Option<()> {
    for step in steps(words) {
        let code = DwOp(step[0] as u8);
        match *step {
            [dwarf::CONVERT, bits, encoding] => extend(bits, encoding == dwarf::SIGNED, out),
            [extraction @ (dwarf::EXTRACT_SIGNED | dwarf::EXTRACT_UNSIGNED), offset, bits] => {
                operation(DW_OP_constu, offset, out);
                out.push(DW_OP_shr.0);
                extend(bits, extraction == dwarf::EXTRACT_SIGNED, out);
            }
            [dwarf::TAG_OFFSET, _] => {}
            [(0x100..), ..] => return None,
            [_] => out.push(code.0),
            [_, argument] if code == DW_OP_consts => push(Origin::Number(argument as i64), out)?,
            [_, size] if code == DW_OP_deref_size => out.extend([code.0, size as u8]),
            [_, argument] if matches!(code, DW_OP_constu | DW_OP_plus_uconst) => operation(code, argument, out),
            _ => return None,
        }
    }
    Some(())
}
