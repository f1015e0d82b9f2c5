//! Machine instructions and their register operands.

use std::ops::Range;

use lowr_ir::{Block, GlobalId};

use super::{Register, Virtual};

/// One of the few that every target has, or from [`Opcode::FIRST_OF_TARGET`] on, one of the target's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Opcode(pub u16);

impl Opcode {
    /// Gives a value a new name: `result, source`. The result reuses the source's register, so there is no code.
    pub const COPY: Opcode = Opcode(0);
    /// Added by the allocator: `to, from`.
    pub const MOVE: Opcode = Opcode(1);
    /// Added by the allocator: stores its operand in the slot that it addresses.
    pub const SPILL: Opcode = Opcode(2);
    /// Added by the allocator: loads its operand from the slot that it addresses.
    pub const RELOAD: Opcode = Opcode(3);
    /// Defines the values that arrive in registers, from the caller or from an invoke. It starts a block, and the
    /// allocator leaves its registers alone on the way there. No code.
    pub const ENTER: Opcode = Opcode(4);
    /// Takes the block's only edge.
    pub const JUMP: Opcode = Opcode(5);
    /// Ends a block that has no edge and does not return. No code.
    pub const UNREACHABLE: Opcode = Opcode(6);
    /// A statement of inline assembly, which the target hands to [`Emitter::assembly`](crate::emit::Emitter::assembly).
    /// No use is in a register that it clobbers.
    pub const ASSEMBLY: Opcode = Opcode(7);
    /// Follows an `asm goto`, and takes the block's first edge. The statement itself takes the others.
    pub const FALL_THROUGH: Opcode = Opcode(8);
    pub const FIRST_OF_TARGET: u16 = 9;

    pub(super) fn shared_name(self) -> Option<&'static str> {
        ["copy", "move", "spill", "reload", "enter", "jump", "unreachable", "assembly", "fall-through"]
            .get(usize::from(self.0))
            .copied()
    }
}

/// What the shared code must know of an instruction's behaviour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Effects {
    /// It must stay, where it is.
    #[default]
    Unknown,
    /// Likewise, and in the block of the instruction that set the flags for it.
    ReadsFlags,
    /// It does nothing but define its results, which depend on its operands alone.
    None,
}

/// The choices that an instruction leaves to the allocator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Freedom(u8);

impl Freedom {
    /// `commutes` lets the operands 1 and 2, of which the first is tied, change places. The `slot_operand` is a use,
    /// or a constant's result, that may be left without a register, in a slot that the instruction then addresses.
    #[inline]
    pub fn new(commutes: bool, slot_operand: Option<usize>) -> Freedom {
        Freedom(slot_operand.map_or(0, |position| position as u8 + 1) << 1 | u8::from(commutes))
    }

    #[inline]
    pub fn commutes(self) -> bool {
        self.0 & 1 != 0
    }

    #[inline]
    pub fn slot_operand(self) -> Option<usize> {
        usize::from(self.0 >> 1).checked_sub(1)
    }
}

/// A place that is known only later: in the frame, or to the linker.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Anchor {
    #[default]
    None,
    Slot(u32),
    /// The arguments that the caller put on the stack.
    Incoming,
    /// The bottom of the stack, where a callee's arguments go.
    Outgoing,
    /// Just above the room for outgoing arguments.
    AboveOutgoing,
    Global(GlobalId),
    Runtime(u32),
    Pool(u32),
    JumpTable(u32),
    /// A block of this function.
    Block(Block),
}

impl Anchor {
    pub fn is_in_frame(self) -> bool {
        matches!(self, Anchor::Slot(_) | Anchor::Incoming | Anchor::Outgoing | Anchor::AboveOutgoing)
    }
}

/// The constant part of an address. Its registers are among the instruction's operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Address {
    pub anchor: Anchor,
    pub offset: i32,
    /// Of the index register.
    pub scale_log2: u8,
    /// The target's code for how the anchor is reached.
    pub reach: u8,
}

impl From<Anchor> for Address {
    fn from(anchor: Anchor) -> Address {
        Address { anchor, ..Address::default() }
    }
}

/// What the allocator inserts leaves the processor's flags alone, so they may pass from one instruction to the next.
/// They never pass from block to block.
#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub opcode: Opcode,
    /// The target's code for the operands' size.
    pub width: u8,
    /// The target's code for a condition.
    pub condition: u8,
    pub effects: Effects,
    pub freedom: Freedom,
    /// The registers that it overwrites besides its results, as an index into the function's sets.
    pub clobbers: u8,
    operand_count: u8,
    first_operand: u32,
    /// The IR instruction that it came from, which leads to its source location.
    pub origin: u32,
    pub address: Address,
    pub immediate: i64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Meaning([u16; 2], i64, Address);

impl Instruction {
    #[inline]
    pub fn new(opcode: Opcode) -> Instruction {
        Instruction {
            opcode,
            width: 0,
            condition: 0,
            effects: Effects::Unknown,
            freedom: Freedom::default(),
            clobbers: 0,
            operand_count: 0,
            first_operand: 0,
            origin: 0,
            address: Address::default(),
            immediate: 0,
        }
    }

    #[inline]
    pub fn operand_range(&self) -> Range<usize> {
        self.first_operand as usize..self.first_operand as usize + usize::from(self.operand_count)
    }

    /// Whether it gives the same result wherever it stands.
    #[inline]
    pub fn is_constant(&self, operands: &[Operand]) -> bool {
        self.effects == Effects::None && matches!(operands, [Operand { role: Role::Define, fixed: Register::NONE, .. }])
    }

    /// Two instructions do the same if this is equal, and so are their operands.
    #[inline]
    pub fn meaning(&self) -> Meaning {
        Meaning([self.opcode.0, u16::from_le_bytes([self.condition, self.width])], self.immediate, self.address)
    }

    /// Makes its operands all that `pool` gained since its length was `start`.
    #[inline]
    pub fn take_operands(&mut self, start: usize, pool: &[Operand]) {
        (self.first_operand, self.operand_count) = (start as u32, (pool.len() - start) as u8);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Use,
    /// Written after the uses are read, so it may share a register with one.
    Define,
    /// Written before the uses are all read.
    DefineEarly,
    /// Written to the register of the next operand, which is a use. Only assembly has one anywhere but first.
    Reuse,
    /// A register that the allocator does not hand out, such as the stack pointer.
    Reserved,
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub value: Virtual,
    pub role: Role,
    /// The target's code for where in the encoding it goes; 0 for nowhere.
    pub field: u8,
    /// The register that it must have, if any.
    pub fixed: Register,
    /// The register that the allocator gave it.
    pub register: Register,
}

impl Operand {
    #[inline]
    pub fn new(role: Role, value: Virtual, field: u8) -> Operand {
        Operand { value, role, field, fixed: Register::NONE, register: Register::NONE }
    }

    #[inline]
    pub fn fixed(role: Role, value: Virtual, register: Register) -> Operand {
        Operand { value, role, field: 0, fixed: register, register }
    }

    pub fn reserved(register: Register, field: u8) -> Operand {
        Operand { value: Virtual(0), role: Role::Reserved, field, fixed: Register::NONE, register }
    }

    #[inline]
    pub fn is_definition(&self) -> bool {
        matches!(self.role, Role::Define | Role::DefineEarly | Role::Reuse)
    }
}

#[inline]
pub fn uses(value: Virtual, register: Register) -> Operand {
    Operand::fixed(Role::Use, value, register)
}

#[inline]
pub fn defines(value: Virtual, register: Register) -> Operand {
    Operand::fixed(Role::Define, value, register)
}
