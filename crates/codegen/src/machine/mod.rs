//! Machine IR: a target's instructions over virtual registers, in SSA form with block parameters.
//!
//! Its records are the same for every target, so the allocator and the printer are written once. Allocation keeps
//! the form: it fills in each operand's register and adds moves, which lets the checker work from the result alone.

mod flags;
mod instruction;
mod places;
mod print;
mod registers;
mod shape;

use std::borrow::Cow;

use lowr_ir::{Align, Graph, Layout, Span, Value};

pub use instruction::{Address, Anchor, Effects, Freedom, Instruction, Meaning, Opcode, Operand, Role, defines, uses};
pub use lowr_ir::Block;
pub use places::Place;
pub(crate) use print::print;
pub use registers::{Class, ClassInfo, Register, RegisterFile, RegisterSet, Virtual};
pub(crate) use shape::Shape;

use crate::debug::Holder;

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
    pub pool_bytes: Vec<u8>,
    /// Each is a run of `table_entries`.
    pub jump_tables: Vec<Span>,
    /// Indices into `edges`.
    pub table_entries: Vec<u32>,
    /// What [`Anchor::Runtime`] refers to.
    pub runtime_names: Vec<Cow<'static, str>>,
    /// What [`Instruction::clobbers`] refers to. The first is empty.
    pub clobber_sets: Vec<RegisterSet>,
    pub assembly: Vec<crate::assembly::Statement>,
    pub handlers: Handlers,
    /// By debug record.
    pub(crate) holders: Vec<Holder>,
    pub needs: FrameNeeds,
    /// What an instruction costs by being there, beside 1 for running once in each call.
    pub size_weight: f32,
    /// The block that starts with the prologue.
    pub frame_opener: Block,
    /// Whether control can come to a place by no edge, or by edges that cannot be split.
    pub has_wild_edges: bool,
    /// Whether inline assembly leaves too few registers for the global allocator.
    pub is_tight: bool,
}

#[derive(Clone, Copy, Default)]
pub struct BlockData {
    /// The last one is the terminator, and the only one that uses the edges.
    pub instructions: Span,
    pub edges: Span,
    pub parameters: Span,
    /// The IR block whose address this one's is.
    pub address_of: Option<Block>,
    /// If it ends in a call whose second edge is for exceptions: one more than the offset of its first record in
    /// [`Handlers::actions`], or 0 for a clean-up alone.
    pub action: Option<u32>,
    /// Whether its terminator jumps to an address that the program holds.
    pub is_indirect: bool,
    /// Whether it ends the program or calls a cold function.
    pub is_cold: bool,
    /// Whether it has a call that must not be merged with another, so that its return address tells them apart.
    pub stays_apart: bool,
    /// Whether it stands for the ends of several blocks, and so for no one line of the source.
    pub is_merged: bool,
    /// Whether its edges' probabilities are the input's, and not guesses.
    pub has_stated_odds: bool,
    /// Whether it runs before the prologue or after the epilogue.
    pub is_frameless: bool,
    /// How often it runs for each call. Not worked out at `-O0`.
    pub frequency: f32,
    pub align: Align,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub target: Block,
    pub arguments: Span,
    /// Selection gives only weights, which need not add up to 1.
    pub probability: f32,
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub layout: Layout,
    /// From the register that the frame addresses its slots by, once it is laid out.
    pub offset: i32,
    /// That of the `alloca` that it is for.
    pub origin: Option<u32>,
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
    /// A run of [`MachineFunction::pool_bytes`].
    Bytes(Span),
}

/// The parts of the exception table that do not depend on where the code lies.
#[derive(Default)]
pub struct Handlers {
    /// Whether the function has invokes.
    pub is_used: bool,
    pub actions: Vec<u8>,
    /// Where each type's address is kept; nowhere for the one that matches all.
    pub types: Vec<Anchor>,
    pub filters: Vec<u8>,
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
    /// The room below the return address, for the arguments of tail calls.
    pub headroom: u32,
    /// The slot of the stack protector, which must lie between the others and the return address.
    pub guard: Option<u32>,
    /// The registers that the caller expects to get back, if they are not the usual ones.
    pub preserved: Option<RegisterSet>,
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
        self.holders.clear();
        self.pool.clear();
        self.pool_bytes.clear();
        self.jump_tables.clear();
        self.table_entries.clear();
        self.runtime_names.clear();
        self.assembly.clear();
        self.clobber_sets.clear();
        self.clobber_sets.push(RegisterSet::EMPTY);
        (self.handlers, self.needs, self.frame_opener, self.has_wild_edges, self.is_tight) = Default::default();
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

    /// Only refining weighs the code.
    pub fn is_refined(&self) -> bool {
        self.size_weight > 0.0
    }

    pub fn new_slot(&mut self, layout: Layout) -> u32 {
        self.needs.align = self.needs.align.max(layout.align);
        self.slots.push(Slot { layout, offset: 0, origin: None });
        self.slots.len() as u32 - 1
    }

    /// The target's registers, less the duty to save any that this function's convention does not preserve.
    pub fn registers(&self, file: &RegisterFile) -> RegisterFile {
        RegisterFile { callee_saved: file.callee_saved & self.needs.preserved.unwrap_or(file.callee_saved), ..*file }
    }

    pub fn runtime(&mut self, name: impl Into<Cow<'static, str>>) -> Anchor {
        Anchor::Runtime(index_in(&mut self.runtime_names, name.into()) as u32)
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

    pub fn edge_ids(&self, block: Block) -> std::ops::Range<u32> {
        let edges = self.blocks[block.index()].edges;
        edges.start..edges.end()
    }

    pub fn edge_frequency(&self, source: Block, edge: u32) -> f32 {
        self.blocks[source.index()].frequency * self.edges[edge as usize].probability
    }

    /// The cost of one more instruction in a block.
    #[inline]
    pub fn cost_in(&self, block: Block) -> f32 {
        self.blocks[block.index()].frequency + self.size_weight
    }

    #[inline]
    pub fn cost_on(&self, source: Block, edge: u32) -> f32 {
        self.edge_frequency(source, edge) + self.size_weight
    }

    pub fn ends_in_jump(&self, block: Block) -> bool {
        self.instructions_of(block).last().is_some_and(|last| last.opcode == Opcode::JUMP)
    }

    /// Whether control never comes to the block, which has no code.
    pub fn is_dead_end(&self, block: Block) -> bool {
        matches!(self.instructions_of(block), [only] if only.opcode == Opcode::UNREACHABLE)
    }

    /// The instruction that starts a block by receiving registers, if it has one.
    #[inline]
    pub fn entrance(&self, block: Block) -> Option<&Instruction> {
        self.instructions_of(block).first().filter(|first| first.opcode == Opcode::ENTER)
    }

    /// Whether the block has the frame, and returns or jumps to where there is none.
    #[inline]
    pub fn takes_frame_down(&self, block: Block) -> bool {
        let leaves = |last: &Instruction| match self.edges_of(block) {
            [] => last.opcode != Opcode::UNREACHABLE && !self.blocks[block.index()].is_indirect,
            [first, ..] => last.opcode == Opcode::JUMP && self.blocks[first.target.index()].is_frameless,
        };
        !self.blocks[block.index()].is_frameless && self.instructions_of(block).last().is_some_and(leaves)
    }

    /// Undoes shrink-wrapping.
    pub fn open_frame_on_entry(&mut self) {
        self.blocks.iter_mut().for_each(|block| block.is_frameless = false);
        self.frame_opener = Block(0);
    }

    /// Adds a block with one edge. Its `instructions` must end in a jump.
    pub fn add_jumping_block(&mut self, data: BlockData, target: Block, arguments: Span) -> Block {
        let edges = Span::extend(&mut self.edges, [Edge { target, arguments, probability: 1.0 }]);
        self.blocks.push(BlockData { edges, ..data });
        let block = Block(self.blocks.len() as u32 - 1);
        self.layout.push(block);
        block
    }

    /// Puts a new block on an edge. On that of an indirect jump, it takes over the target's address.
    pub fn split_edge(&mut self, source: Block, id: u32, instructions: Span) {
        let (Edge { target, arguments, .. }, from) = (self.edges[id as usize], self.blocks[source.index()]);
        let address_of = self.blocks[target.index()].address_of.take_if(|_| from.is_indirect);
        let frequency = self.edge_frequency(source, id);
        let data =
            BlockData { instructions, address_of, frequency, is_frameless: from.is_frameless, ..BlockData::default() };
        let block = self.add_jumping_block(data, target, arguments);
        (self.edges[id as usize].target, self.edges[id as usize].arguments) = (block, Span::default());
    }

    /// Each argument of an edge, with the parameter that receives it.
    pub fn transfers(&self, edge: &Edge) -> impl Iterator<Item = (Virtual, Virtual)> {
        edge.arguments.of(&self.lists).iter().copied().zip(self.parameters_of(edge.target).iter().copied())
    }
}

impl Graph for MachineFunction {
    fn block_count(&self) -> usize {
        self.blocks.len()
    }

    #[inline]
    fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        self.edges_of(block).iter().map(|edge| edge.target)
    }
}

/// For lists that stay short.
fn index_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}
