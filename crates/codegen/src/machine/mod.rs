//! Machine IR: a target's instructions over virtual registers, in SSA form with block parameters.
//!
//! Its records are the same for every target, so the allocator and the printer are written once. Allocation keeps
//! the form: it fills in each operand's register and adds moves, which lets the checker work from the result alone.

mod instruction;
mod print;
mod registers;

use lowr_ir::{Align, Layout, Span, Value};

pub use instruction::{Address, Anchor, Effects, Instruction, Opcode, Operand, Role};
pub use lowr_ir::Block;
pub(crate) use print::print;
pub use registers::{Class, ClassInfo, Register, RegisterFile, RegisterSet, Virtual};

#[derive(Default)]
pub struct MachineFunction {
    pub instructions: Vec<Instruction>,
    pub operands: Vec<Operand>,
    /// The IR's blocks under their own numbers, then those that selection added.
    pub blocks: Vec<BlockData>,
    pub edges: Vec<Edge>,
    /// The blocks' parameters and the edges' arguments.
    pub lists: Vec<Virtual>,
    /// By virtual register.
    pub classes: Vec<Class>,
    /// The reachable blocks, each before all that dominate it.
    pub postorder: Vec<Block>,
    /// The blocks in the order of their code.
    pub layout: Vec<Block>,
    pub slots: Vec<Slot>,
    pub pool: Vec<PoolEntry>,
    /// Each is a run of `table_entries`.
    pub jump_tables: Vec<Span>,
    /// Indices into `edges`.
    pub table_entries: Vec<u32>,
    /// What [`Anchor::Runtime`] refers to.
    pub runtime_names: Vec<&'static str>,
    /// What [`Instruction::clobbers`] refers to. The first is empty.
    pub clobber_sets: Vec<RegisterSet>,
    pub needs: FrameNeeds,
}

#[derive(Clone, Copy, Default)]
pub struct BlockData {
    /// The last one is the terminator, and the only one that uses the edges.
    pub instructions: Span,
    pub edges: Span,
    pub parameters: Span,
    pub is_address_taken: bool,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub target: Block,
    pub arguments: Span,
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub layout: Layout,
    /// From the register that the frame addresses its slots by, once it is laid out.
    pub offset: i32,
}

/// A constant that the code loads from memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum PoolEntry {
    Value(Value),
    /// The low `size` bytes, little-endian.
    Bits {
        bits: u128,
        size: u8,
    },
}

/// What the body asks of its frame, beyond its slots.
#[derive(Clone, Copy, Default)]
pub struct FrameNeeds {
    pub makes_calls: bool,
    /// The most that any call passes on the stack.
    pub outgoing_size: u64,
    /// The most that any slot or outgoing argument needs.
    pub align: Align,
    /// Whether the body moves the stack pointer.
    pub is_dynamic: bool,
    pub frame_pointer: bool,
    /// Kept from the allocator.
    pub reserved: RegisterSet,
    /// Handed out by the allocator.
    pub used: RegisterSet,
}

impl MachineFunction {
    pub(crate) fn reset(&mut self, block_count: usize) {
        self.instructions.clear();
        self.operands.clear();
        self.blocks.clear();
        self.blocks.resize(block_count, BlockData::default());
        self.edges.clear();
        self.lists.clear();
        self.classes.clear();
        self.postorder.clear();
        self.layout.clear();
        self.slots.clear();
        self.pool.clear();
        self.jump_tables.clear();
        self.table_entries.clear();
        self.runtime_names.clear();
        self.clobber_sets.clear();
        self.clobber_sets.push(RegisterSet::EMPTY);
        self.needs = FrameNeeds::default();
    }

    #[inline]
    pub fn new_register(&mut self, class: Class) -> Virtual {
        self.classes.push(class);
        Virtual(self.classes.len() as u32 - 1)
    }

    #[inline]
    pub fn class(&self, register: Virtual) -> Class {
        self.classes[register.index()]
    }

    pub fn new_slot(&mut self, layout: Layout) -> u32 {
        self.needs.align = self.needs.align.max(layout.align);
        self.slots.push(Slot { layout, offset: 0 });
        self.slots.len() as u32 - 1
    }

    pub fn runtime(&mut self, name: &'static str) -> Anchor {
        Anchor::Runtime(index_in(&mut self.runtime_names, name) as u32)
    }

    /// The value for [`Instruction::clobbers`].
    pub fn clobbering(&mut self, registers: RegisterSet) -> u8 {
        index_in(&mut self.clobber_sets, registers) as u8
    }

    #[inline]
    pub fn operands_of(&self, instruction: &Instruction) -> &[Operand] {
        &self.operands[instruction.operand_range()]
    }

    #[inline]
    pub fn instructions_of(&self, block: Block) -> &[Instruction] {
        self.blocks[block.index()].instructions.of(&self.instructions)
    }

    #[inline]
    pub fn edges_of(&self, block: Block) -> &[Edge] {
        self.blocks[block.index()].edges.of(&self.edges)
    }

    #[inline]
    pub fn parameters_of(&self, block: Block) -> &[Virtual] {
        self.blocks[block.index()].parameters.of(&self.lists)
    }

    /// Each argument of an edge, with the parameter that receives it.
    pub fn transfers(&self, edge: &Edge) -> impl Iterator<Item = (Virtual, Virtual)> {
        edge.arguments.of(&self.lists).iter().copied().zip(self.parameters_of(edge.target).iter().copied())
    }
}

/// For lists that stay short.
fn index_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}
