//! Instructions as bytes.

use std::mem::take;

use lowr_mc::{ByteOrder, ObjectStream};

use crate::instructions::{Form, Op, Word};
use crate::object::{self, WORD_BYTES};

/// In a call's source field: the callee is BPF code, and not one of the kernel's helpers.
const CALLS_BPF: u8 = 1;

impl Word {
    pub fn encode(mut self, order: ByteOrder, stream: &mut ObjectStream) {
        let form = self.op.row().form;
        if let Some(symbol) = self.symbol {
            let relocation = match self.op {
                Op::Call => object::CALL,
                Op::GotoFar => object::FAR_JUMP,
                _ if form == Form::Double => object::CONSTANT,
                _ => object::JUMP,
            };
            let addend =
                if relocation == object::JUMP { take(&mut self.offset).into() } else { take(&mut self.immediate) };
            stream.fixup(relocation, symbol, addend);
            self.source = if self.op == Op::Call { Some(CALLS_BPF) } else { self.source };
        }
        stream.code().extend(self.first_bytes(order));
        if form == Form::Double {
            stream.code().extend([0; 4]);
            order.push((self.immediate >> 32) as u64, 4, stream.code());
        }
    }

    fn first_bytes(self, order: ByteOrder) -> [u8; WORD_BYTES] {
        let row = self.op.row();
        let when = |condition: bool, bits: u8| if condition { bits } else { 0 };
        let (has_source, bits) = (self.source.is_some(), 8 * self.size);
        let size = [0x10, 0x08, 0x00, 0x18][self.size.ilog2() as usize];
        let arithmetic = when(has_source, 0x08) | if self.wide { 0x07 } else { 0x04 };
        let (code, offset, immediate) = match row.form {
            Form::Arithmetic { offset } => (arithmetic, offset, self.immediate),
            Form::Extension => (arithmetic, bits.into(), 0),
            Form::Swap => (0, 0, bits.into()),
            Form::Comparison => {
                (when(has_source, 0x08) | if self.wide { 0x05 } else { 0x06 }, self.offset, self.immediate)
            }
            Form::Load => (size, self.offset, 0),
            Form::Store => (size + when(has_source, 0x01), self.offset, self.immediate),
            Form::Atomic(operation) => (size, self.offset, operation.into()),
            Form::Packet => (size + when(has_source, 0x20), 0, self.immediate),
            Form::Double => (0, 0, self.immediate),
            Form::Plain { offset } => (0, offset + self.offset, self.immediate),
        };
        let (destination, source) = (self.destination, self.source.unwrap_or(0));
        let registers = if order == ByteOrder::Big { destination << 4 | source } else { source << 4 | destination };
        let mut bytes = [row.code + code, registers, 0, 0, 0, 0, 0, 0];
        order.write(offset as u64, &mut bytes[2..4]);
        order.write(immediate as u64, &mut bytes[4..]);
        bytes
    }
}
