//! Changes a function's body in one linear pass.
//!
//! New instructions join the end of the function's own arrays, so old and new values can be looked at together. A
//! pass *places* each instruction that it wants to keep, block by block, and says which values replace which.
//! [`Edit::finish`] then writes the body out in that order. Blocks keep their numbers, as `blockaddress` needs, and
//! new ones come after them.

mod constants;
mod finish;

use crate::{Block, Function, Instruction, InstructionId, Opcode, Span, Value};

/// The buffers of an [`Edit`], to be reused from one function to the next.
#[derive(Default)]
pub struct Editor {
    /// The placed instructions: the arguments, then runs that `runs` assigns to blocks.
    order: Vec<InstructionId>,
    runs: Vec<Span>,
    /// What goes before all else in the entry block.
    prologue: Vec<InstructionId>,
    /// By instruction: itself, or a value that replaces it.
    replacements: Vec<Value>,
    /// By original block.
    exits: Vec<Exit>,
    compaction: finish::Buffers,
}

/// Where the edges that left an original block now leave from.
#[derive(Clone, Copy)]
struct Exit {
    block: Block,
    /// A successor, and a new block on the edge to it.
    detour: Option<(Block, Block)>,
}

impl Editor {
    /// Nothing is placed at first. The arguments must be placed before any block is entered.
    pub fn start<'e>(&'e mut self, function: &'e mut Function) -> Edit<'e> {
        self.order.clear();
        self.prologue.clear();
        self.runs.clear();
        self.runs.resize(function.blocks.len(), Span::default());
        self.replacements.clear();
        self.replacements.extend((0..function.next_id().0).map(|id| Value::from(InstructionId(id))));
        self.exits.clear();
        self.exits.extend(function.block_ids().map(|block| Exit { block, detour: None }));
        Edit { first_new: function.next_id(), function, state: self, current: None, original: Block(0) }
    }
}

/// A change under way. Until it is finished, the function's `blocks` describe the body as it was.
pub struct Edit<'e> {
    pub function: &'e mut Function,
    state: &'e mut Editor,
    first_new: InstructionId,
    current: Option<Block>,
    /// The original block that `current` is, or continues.
    original: Block,
}

impl Edit<'_> {
    /// Makes an instruction without placing it. One that is never placed can stand for a value yet to come.
    pub fn create(&mut self, instruction: Instruction, operands: &[Value]) -> InstructionId {
        let id = self.function.push(instruction, operands);
        self.state.replacements.push(id.into());
        id
    }

    /// Adds an instruction, old or new, to the current block.
    #[inline]
    pub fn place(&mut self, id: InstructionId) {
        self.state.order.push(id);
    }

    /// Places an old instruction. A slot's allocation stays in the entry block, however that is split.
    #[inline]
    pub fn keep(&mut self, id: InstructionId) {
        let instruction = &self.function[id];
        let is_slot = instruction.opcode == Opcode::Alloca && self.function.operands_of(instruction)[0].is_constant();
        if is_slot && self.original == Block(0) { self.place_in_prologue(id) } else { self.place(id) }
    }

    /// Lets [`Self::finish`] drop old instructions that nothing uses, as it does new ones.
    pub fn drop_all_unused(&mut self) {
        self.first_new = InstructionId(0);
    }

    pub fn place_in_prologue(&mut self, id: InstructionId) {
        self.state.prologue.push(id);
    }

    pub fn append(&mut self, instruction: Instruction, operands: &[Value]) -> Value {
        let id = self.create(instruction, operands);
        self.place(id);
        id.into()
    }

    pub fn new_block(&mut self) -> Block {
        self.state.runs.push(Span::default());
        Block(self.state.runs.len() as u32 - 1)
    }

    /// Starts to fill a block. A new block continues the original one that was entered last, and phis that name
    /// that one as a predecessor will name its last continuation.
    pub fn enter(&mut self, block: Block) {
        if block.index() < self.state.exits.len() {
            self.original = block;
        }
        self.state.exits[self.original.index()].block = block;
        self.switch_to(block);
    }

    /// Starts to fill a new block that lies on the edge from the current block to `successor`.
    pub fn enter_edge(&mut self, block: Block, successor: Block) {
        self.state.exits[self.original.index()].detour = Some((successor, block));
        self.switch_to(block);
    }

    fn switch_to(&mut self, block: Block) {
        self.close_run();
        self.state.runs[block.index()].start = self.state.order.len() as u32;
        self.current = Some(block);
    }

    fn close_run(&mut self) {
        if let Some(block) = self.current {
            let run = &mut self.state.runs[block.index()];
            *run = Span::since(run.start as usize, &self.state.order);
        }
    }

    /// Makes every use of `old`, earlier or later, a use of `new`, which must not itself resolve to `old`.
    pub fn replace(&mut self, old: InstructionId, new: Value) {
        self.state.replacements[old.index()] = new;
    }

    /// What `value` has been replaced with, or else itself.
    #[inline]
    pub fn resolve(&mut self, value: Value) -> Value {
        resolve(&mut self.state.replacements, value)
    }
}

#[inline]
fn resolve(replacements: &mut [Value], value: Value) -> Value {
    let (id, _) = value.local_or_first();
    if replacements.get(id.index()).is_some_and(|&it| it != id.into()) { follow(replacements, value) } else { value }
}

fn follow(replacements: &mut [Value], value: Value) -> Value {
    let mut last = value;
    while let Some(next) = last.as_local().map(|id| replacements[id.index()]).filter(|&next| next != last) {
        last = next;
    }
    // Shortening the chain keeps the pass linear.
    let mut link = value;
    while let Some(id) = link.as_local().filter(|_| link != last) {
        link = std::mem::replace(&mut replacements[id.index()], last);
    }
    last
}
