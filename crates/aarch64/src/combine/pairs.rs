//! Joins two accesses into a pair.

use lowr_codegen::machine::{Address, Anchor, Block, Instruction, MachineFunction, Opcode, Operand};

use super::{GONE, WINDOW, is_computation, rebuilt};
use crate::frame::Frame;
use crate::instructions::{Field, Modifier, Op, Size, Word};
use crate::{emit, encode};

/// What an operand is known by: its register once it has one, and until then its value.
fn name(operand: &Operand, is_allocated: bool) -> u32 {
    if is_allocated { operand.register.0.into() } else { operand.value.0 }
}

/// A plain load or store of one register, at an offset from a base.
#[derive(Clone, Copy)]
pub struct Access {
    /// The instruction that does two such.
    pair: Op,
    size: Size,
    is_store: bool,
    /// None for zero.
    data: Option<Operand>,
    base: Option<Operand>,
    /// Once the frame is laid out, all its slots count as the first.
    anchor: Anchor,
    offset: i64,
}

impl Access {
    /// The pair, and whether it stores. The allocator's own are put right by their class.
    pub fn ops(opcode: Opcode) -> Option<(Op, bool)> {
        Some(match Op::of(opcode) {
            Some(Op::Ldr) => (Op::Ldp, false),
            Some(Op::Str) => (Op::Stp, true),
            Some(Op::Ldrs) => (Op::Ldpsw, false),
            Some(Op::LdrSimd) => (Op::LdpSimd, false),
            Some(Op::StrSimd) => (Op::StpSimd, true),
            _ if matches!(opcode, Opcode::SPILL | Opcode::RELOAD) => (Op::Ldp, opcode == Opcode::SPILL),
            _ => return None,
        })
    }

    fn may_overlap(&self, other: &Access, is_allocated: bool) -> bool {
        let end = |access: &Access| access.offset + i64::from(access.size.bits() / 8);
        match (self.anchor, other.anchor) {
            _ if self.has_same_base(other, is_allocated) => self.offset < end(other) && other.offset < end(self),
            (Anchor::Slot(_), Anchor::Slot(_)) => false,
            _ => true,
        }
    }

    fn has_same_base(&self, other: &Access, is_allocated: bool) -> bool {
        let base = |access: &Access| access.base.map(|base| name(&base, is_allocated));
        self.anchor == other.anchor && base(self) == base(other)
    }
}

pub struct Pairer<'p> {
    pub function: &'p mut MachineFunction,
    pub frame: Option<&'p Frame>,
}

impl Pairer<'_> {
    pub fn run(&mut self, block: Block) {
        let range = self.function.blocks[block.index()].instructions.range();
        for first in range.clone() {
            let is_wanted = |it: &Access| it.size.0 >= Size::S.0 && (self.frame.is_none() || it.base.is_none());
            if let Some(access) = self.access(first).filter(is_wanted) {
                self.find_partner(first, access, range.end.min(first + 1 + WINDOW));
            }
        }
    }

    #[inline]
    fn access(&self, index: usize) -> Option<Access> {
        let instruction = &self.function.instructions[index];
        let (pair, is_store) = Access::ops(instruction.opcode)?;
        let Address { mut anchor, offset, .. } = instruction.address;
        let (operands, mut offset) =
            (self.function.operands_of(instruction), i64::from(offset) + instruction.immediate);
        if instruction.condition != Modifier::NONE as u8 || anchor != Anchor::None && !anchor.is_in_frame() {
            return None;
        }
        let in_field = |field: Field| operands.iter().find(|it| it.field == field as u8).copied();
        let (pair, size, data) = match (Op::of(instruction.opcode), self.frame) {
            (None, Some(frame)) => {
                let word = emit::slot_access(instruction, self.function, frame);
                (Access::ops(word.op.into())?.0, word.size, Some(operands[0]))
            }
            _ => (pair, Size(instruction.width), in_field(Field::D)),
        };
        if let (Anchor::Slot(slot), Some(_)) = (anchor, self.frame) {
            offset += i64::from(self.function.slots[slot as usize].offset - self.function.slots[0].offset);
            anchor = Anchor::Slot(0);
        }
        Some(Access { pair, size, is_store, data, base: in_field(Field::N), anchor, offset })
    }

    fn find_partner(&mut self, first: usize, access: Access, end: usize) {
        for second in first + 1..end {
            match self.access(second) {
                Some(other) if self.join([first, second], [access, other]) => return,
                None if !is_computation(&self.function.instructions[second]) => return,
                _ => {}
            }
        }
    }

    /// Returns whether they made a pair. Loads would rather rise, and stores sink.
    fn join(&mut self, [first, second]: [usize; 2], [one, other]: [Access; 2]) -> bool {
        let is_allocated = self.frame.is_some();
        let [low, high] = if one.offset < other.offset { [one, other] } else { [other, one] };
        let data = |access: Access| access.data.map(|it| name(&it, is_allocated));
        let start =
            self.frame.filter(|_| low.base.is_none()).map_or(0, |it| it.locate(&self.function.slots, low.anchor).1);
        let is_pair = (one.pair, one.size) == (other.pair, other.size)
            && one.has_same_base(&other, is_allocated)
            && high.offset - low.offset == i64::from(one.size.bits() / 8)
            && (one.is_store || data(one) != data(other))
            && encode::fits(&Word::new(one.pair, one.size).number(start + low.offset));
        let ways = if one.is_store { [(one, second), (other, first)] } else { [(other, first), (one, second)] };
        let is_free =
            |(moved, _): &(Access, usize)| is_pair && (first + 1..second).all(|index| self.may_pass(moved, index));
        let Some((_, place)) = ways.into_iter().find(is_free) else { return false };
        let mut pair = Instruction::new(one.pair.into());
        (pair.width, pair.origin) = (one.size.0, self.function.instructions[place].origin);
        pair.address = Address { offset: low.offset as i32, ..low.anchor.into() };
        let fields = [(low.data, Field::D), (high.data, Field::A), (low.base, Field::N)];
        let operands =
            fields.into_iter().filter_map(|(operand, field)| Some(Operand { field: field as u8, ..operand? }));
        self.function.instructions[place] = rebuilt(self.function, pair, operands);
        self.function.instructions[first + second - place] = Instruction::new(GONE);
        true
    }

    fn may_pass(&self, moved: &Access, index: usize) -> bool {
        let (is_allocated, data) = (self.frame.is_some(), moved.data.map(|it| name(&it, self.frame.is_some())));
        let clashes = |it: &Operand| Some(name(it, is_allocated)) == data && (it.is_definition() || !moved.is_store);
        let is_ordered = |other: Access| (other.is_store || moved.is_store) && other.may_overlap(moved, is_allocated);
        !self.function.operands_of(&self.function.instructions[index]).iter().any(clashes)
            && !self.access(index).is_some_and(is_ordered)
    }
}
