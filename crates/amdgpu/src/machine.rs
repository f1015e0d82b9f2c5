//! Machine IR for a wave.
//!
//! A virtual register is a run of *units*, each of which is one dword for each lane, or for the whole wave. Operands
//! name runs of units, and liveness is known for each unit, so taking a wide value apart costs nothing.
//!
//! There are two graphs over the blocks. The wave follows one, and scalar registers live along that. Each lane
//! follows the other, which is the IR's, and vector registers live along that.

use lowr_ir::GlobalId;
use smallvec::SmallVec;

use crate::instructions::{Op, Space, Traits};
use crate::registers::{Bank, Registers};

#[derive(Default)]
pub struct Function {
    /// In the order of their code.
    pub blocks: Vec<Block>,
    pub units: Vec<Unit>,
    /// What [`Referent::Name`] refers to.
    pub names: Vec<Vec<u8>>,
    /// The bytes of each lane's stack that the incoming arguments and the variables take.
    pub stack_size: u32,
    pub outgoing_size: u32,
    pub has_dynamic_stack: bool,
}

#[derive(Default)]
pub struct Block {
    pub instructions: Vec<Instruction>,
    pub exit: Exit,
    /// The blocks that its lanes go on to.
    pub lanes_to: SmallVec<[u32; 2]>,
    /// How many loops it is in.
    pub depth: u32,
}

/// Where the wave goes. A branch takes the first way if the condition is set, or if any lane is active.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Exit {
    #[default]
    Stop,
    Jump([u32; 1]),
    OnCondition([u32; 2]),
    OnLanes([u32; 2]),
}

impl Exit {
    pub fn targets(&self) -> &[u32] {
        match self {
            Exit::Stop => &[],
            Exit::Jump(one) => one,
            Exit::OnCondition(two) | Exit::OnLanes(two) => two,
        }
    }

    pub fn targets_mut(&mut self) -> &mut [u32] {
        match self {
            Exit::Stop => &mut [],
            Exit::Jump(one) => one,
            Exit::OnCondition(two) | Exit::OnLanes(two) => two,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Unit {
    pub bank: Bank,
    /// Its place in its virtual register, and how many units that has.
    pub position: u8,
    pub size: u8,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It is written once.
    Value,
    /// Likewise, and it suits `vcc`.
    Mask,
    Variable,
    /// It lives only next to one instruction, so spilling it would gain nothing.
    Temporary,
    /// The virtual register starts at this one.
    Fixed(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Units {
    pub first: u32,
    pub count: u8,
}

impl Units {
    #[inline]
    pub fn ids(self) -> std::ops::Range<u32> {
        self.first..self.first + u32::from(self.count)
    }

    #[inline]
    pub fn one(first: u32) -> Units {
        Units { first, count: 1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Operand {
    Off,
    Virtual(Units),
    Physical(Registers),
    Number(u64),
    /// Some of the address of the instruction's referent.
    Symbol(Reach),
}

impl Operand {
    #[inline]
    pub fn units(&self) -> std::ops::Range<u32> {
        if let Operand::Virtual(units) = self { units.ids() } else { 0..0 }
    }

    #[inline]
    pub fn registers(&self) -> Option<Registers> {
        if let Operand::Physical(registers) = *self { Some(registers) } else { None }
    }

    #[inline]
    pub fn is_in(&self, bank: Bank) -> bool {
        self.registers().is_some_and(|it| it.bank == bank)
    }
}

impl From<Units> for Operand {
    #[inline]
    fn from(units: Units) -> Operand {
        Operand::Virtual(units)
    }
}

impl From<Registers> for Operand {
    #[inline]
    fn from(registers: Registers) -> Operand {
        Operand::Physical(registers)
    }
}

lowr_ir::keywords! {
    /// As assembly writes it after a symbol and an `@`. The high half of each follows its low half.
    Reach {
        Low = "abs32@lo",
        High = "abs32@hi",
        NearLow = "rel32@lo",
        NearHigh = "rel32@hi",
        GotLow = "gotpcrel32@lo",
        GotHigh = "gotpcrel32@hi",
        Whole = "",
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Referent {
    #[default]
    None,
    Global(GlobalId),
    Name(u32),
    Block(u32),
    /// The call to assembly that the instruction stands for.
    Statement(lowr_ir::InstructionId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Encoding {
    Shortest,
    Long,
    /// The first source is read from other lanes.
    Dpp,
}

#[derive(Clone)]
pub struct Instruction {
    pub op: Op,
    /// The results, then the sources. One beyond those of the row is a result whose old value counts too.
    pub operands: SmallVec<[Operand; 5]>,
    pub result_count: u8,
    pub space: Space,
    pub encoding: Encoding,
    /// A bit for each source.
    pub negate: u8,
    pub absolute: u8,
    /// The bits in which its [fields](crate::instructions::fields) differ from the usual.
    pub changes: u64,
    /// It stays, where it is, whatever its row says.
    pub is_pinned: bool,
    pub referent: Referent,
    pub addend: i32,
}

impl Instruction {
    #[inline]
    pub fn new(op: Op) -> Instruction {
        Instruction {
            op,
            operands: SmallVec::new(),
            result_count: op.row().results().len() as u8,
            space: Space::Flat,
            encoding: Encoding::Shortest,
            negate: 0,
            absolute: 0,
            changes: 0,
            is_pinned: false,
            referent: Referent::None,
            addend: 0,
        }
    }

    #[inline]
    pub fn of(op: Op, operands: &[Operand]) -> Instruction {
        Instruction { operands: SmallVec::from_slice(operands), ..Instruction::new(op) }
    }

    #[inline]
    pub fn copy(to: impl Into<Operand>, from: impl Into<Operand>) -> Instruction {
        Instruction { result_count: 1, ..Instruction::of(Op::p_copy, &[to.into(), from.into()]) }
    }

    pub fn pinned(self) -> Instruction {
        Instruction { is_pinned: true, ..self }
    }

    #[inline]
    pub fn results(&self) -> &[Operand] {
        &self.operands[..self.result_count.into()]
    }

    #[inline]
    pub fn sources(&self) -> &[Operand] {
        &self.operands[self.result_count.into()..]
    }

    #[inline]
    pub fn has_effects(&self) -> bool {
        self.is_pinned || self.op.has(Traits::EFFECTS)
    }
}

impl Function {
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.units.clear();
        self.names.clear();
        (self.stack_size, self.outgoing_size, self.has_dynamic_stack) = Default::default();
    }

    #[inline]
    pub fn new_register(&mut self, bank: Bank, size: usize, role: Role) -> Units {
        let (first, size) = (self.units.len() as u32, size as u8);
        self.units.extend((0..size).map(|position| Unit { bank, position, size, role }));
        Units { first, count: size }
    }

    #[inline]
    pub fn unit(&self, id: u32) -> Unit {
        self.units[id as usize]
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }
}
