//! Instruction selection: the walk over the IR, and all of it that is the same for every target.
//!
//! Blocks are taken in postorder and their instructions last first, so every use is met before its definition. A
//! user either folds an operand's instruction into its own or asks for the operand's register. An instruction whose
//! register nobody asked for, and that has no other effect, is passed over.

mod address;
mod calls;
mod control;
mod entry;
mod exceptions;
mod holders;
mod idioms;
mod memory;
mod odds;
mod parts;
mod switch;
mod tail;
mod values;

use lowr_ir::{
    Block, ControlFlow, Error, Function, Instruction, InstructionId, IntPredicate, Intrinsic, Opcode, Result, Span,
    Type, Value, View,
};
use rustc_hash::FxHashMap;

pub use address::{AddressParts, Base};
pub use calls::{AbiPart, AbiParts, Location, Passing, StackArea, check_callee, unknown_convention};
pub use entry::{Incoming, Source, Sources};
pub use idioms::constant;
pub use memory::{Memory, Moves, covering_moves};
pub use parts::Part;

use crate::machine::{self, Anchor, Class, Effects, MachineFunction, Operand, PoolEntry, Register, Role, Virtual};
use crate::weights::Weights;
use crate::{Goal, Program, Subtarget, assembly};

/// The target's part of selection. Each function appends the code for one thing, first instruction first.
///
/// An integer narrower than its register has no particular upper bits, except that an `i1` is a byte of 0 or 1.
pub trait Select: Sized {
    /// What the target remembers while it selects one function.
    type State: Default;

    /// Whether a cast between address spaces of one size takes an instruction.
    const CASTS_ADDRESS_SPACES: bool = false;

    /// Where a landing pad finds the exception and its selector. None if the target has no exceptions.
    const EXCEPTION_REGISTERS: &'static [Register] = &[];

    /// `None` for a type that no one register holds.
    fn class(&self, ty: Type) -> Option<Class>;

    /// Fewer ranges of cases than this are compared, and not looked up in a jump table.
    fn min_table_ranges(&self) -> usize {
        4
    }

    /// Any instruction that the shared code does not deal with. A terminator's edges have been added.
    fn instruction(s: &mut Selector<Self>, id: InstructionId, instruction: &Instruction) -> Result<()>;
    /// Anything that is to stand before an `unreachable`.
    fn unreachable(_: &mut Selector<Self>) {}
    /// Ends the block by jumping to a call's callee. Returns false, having added nothing, if it cannot.
    fn tail_call(s: &mut Selector<Self>, call: &Instruction) -> Result<bool>;
    /// Calls a routine that takes integers, and ignores its result. Only a target with exceptions needs it.
    fn call_runtime(s: &mut Selector<Self>, name: &'static str, _: &[Virtual]) {
        s.fail(s.unsupported(&format!("a call to '{name}'")));
    }
    /// Ends the block, taking its first edge if the `i1` is true and else its second.
    fn branch(s: &mut Selector<Self>, condition: Value);
    /// Defines the arguments. Called last, for the top of the entry block.
    fn enter(s: &mut Selector<Self>) -> Result<()>;

    /// An integer, pointer or float of at most 64 bits; or with zero bits, the zero of any type.
    fn number(s: &mut Selector<Self>, to: Virtual, ty: Type, bits: u64);
    /// Makes a constant vector without memory. Returns false, having added nothing, if it is to go in the pool.
    fn vector(_: &mut Selector<Self>, _to: Virtual, _constant: Value) -> bool {
        false
    }
    fn address_of(s: &mut Selector<Self>, to: Virtual, anchor: Anchor, offset: i64);
    fn load_from_pool(s: &mut Selector<Self>, to: Virtual, ty: Type, entry: Anchor);
    /// The value, a byte or a half-word, zero-extended to a whole register.
    fn widen(s: &mut Selector<Self>, to: Virtual, value: Value);
    /// Makes an `i1` of a register whose other bits may be anything.
    fn keep_low_bit(s: &mut Selector<Self>, to: Virtual, from: Virtual);
    /// The sum is zero-extended likewise.
    fn add_constant(s: &mut Selector<Self>, ty: Type, value: Virtual, constant: i64) -> Virtual;
    /// Ends the block, taking its first edge if `value` stands in that relation to `constant` and else its second.
    fn branch_on_constant(s: &mut Selector<Self>, ty: Type, value: Virtual, relation: IntPredicate, constant: i64);
    /// Likewise, if bit `position` is set in `mask`, which has the type `ty`.
    fn branch_on_bit(s: &mut Selector<Self>, ty: Type, position: Virtual, mask: u64);
    /// Ends the block, taking the edge at `index` in a jump table.
    fn jump_through_table(s: &mut Selector<Self>, ty: Type, index: Virtual, table: Anchor);
}

/// The buffers that selection reuses.
#[derive(Default)]
pub(crate) struct Scratch {
    /// By instruction.
    use_counts: Vec<u32>,
    /// By instruction.
    homes: Vec<values::Home>,
    /// By instruction: whether a load has been asked to extend its result, and with its sign.
    extensions: Vec<Option<bool>>,
    incoming: control::Arguments,
    /// By IR block: where in the postorder the machine blocks that it became lie.
    pieces: Vec<Span>,
    pool_indices: FxHashMap<PoolEntry, u32>,
    /// By struct: how many parts come before each field.
    field_starts: FxHashMap<lowr_ir::Type, smallvec::SmallVec<[u32; 4]>>,
    exceptions: exceptions::Known,
}

pub struct Selector<'a, T: Select> {
    pub program: &'a Program<'a>,
    pub view: View<'a>,
    pub target: &'a T,
    pub state: T::State,
    pub entry: entry::Entry,
    pub machine: &'a mut MachineFunction,
    pub goal: Goal,
    scratch: &'a mut Scratch,
    weights: &'a Weights,
    /// Whether the odds of the terminator being selected are the input's.
    has_stated_odds: bool,
    /// Whether any load or store asks to bypass the caches.
    has_non_temporal: bool,
    /// The call that took the place of the block's terminator.
    tail_call: Option<InstructionId>,
    block: Block,
    /// The instruction being selected, into which others are folded.
    root: InstructionId,
    origin: u32,
    /// Where the instructions and the edges of the open machine block start.
    open: (usize, usize),
    /// Kept here so that asking for a register needs no `Result`.
    failure: Option<Error>,
}

pub(crate) fn run<T: Subtarget>(
    program: &Program,
    target: &T,
    function: &Function,
    flow: &ControlFlow,
    weights: &Weights,
    scratch: &mut Scratch,
    machine: &mut MachineFunction,
) -> Result<()> {
    machine.reset(function.blocks.len());
    scratch.pool_indices.clear();
    scratch.exceptions.clear();
    let mut selector = Selector {
        program,
        view: View::new(program.module, function),
        target,
        state: T::State::default(),
        entry: entry::Entry::default(),
        machine,
        goal: program.goal(function.global),
        scratch,
        weights,
        has_stated_odds: false,
        has_non_temporal: function.notes.attachments.iter().any(|(_, it)| it.kind == program.non_temporal),
        tail_call: None,
        block: Block(0),
        root: InstructionId(0),
        origin: 0,
        open: (0, 0),
        failure: None,
    };
    selector.prepare_values()?;
    selector.keep_addresses();
    selector.prepare_edges(flow)?;
    if selector.goal != Goal::Quick {
        selector.survey_blocks(flow);
    }
    flow.reverse_postorder().iter().rev().try_for_each(|&block| selector.select_block(block))?;
    selector.lay_out_blocks();
    selector.find_holders();
    if !machine.assembly.is_empty() {
        assembly::check_registers(machine, T::REGISTERS)?;
    }
    Ok(())
}

impl<T: Subtarget> Selector<'_, T> {
    /// Each IR instruction's code is turned round as it is added, and the whole block's at the end.
    fn select_block(&mut self, block: Block) -> Result<()> {
        let (function, first_piece) = (self.view.function, self.machine.postorder.len());
        (self.block, self.has_stated_odds) = (block, false);
        for id in function.ids(block).rev() {
            let instruction = &function[id];
            if self.is_wanted(id) || self.has_effects(instruction) {
                (self.root, self.origin) = (id, instruction.origin);
                self.backwards(|s| s.select(id, instruction))
                    .map_err(|error| error.in_instruction(instruction.origin))?;
            }
        }
        if block == Block(0) {
            self.backwards(T::enter)?;
        } else if self.is_landing() {
            self.backwards(Self::land)?;
        }
        self.machine.instructions[self.open.0..].reverse();
        self.close_block(block);
        self.scratch.pieces[block.index()] = Span::since(first_piece, &self.machine.postorder);
        Ok(())
    }

    #[inline]
    fn backwards(&mut self, select: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let start = self.machine.instructions.len();
        select(self)?;
        // A switch closes blocks of its own, whose code is already in order.
        self.machine.instructions[start.max(self.open.0)..].reverse();
        self.failure.take().map_or(Ok(()), Err)
    }

    #[inline]
    fn select(&mut self, id: InstructionId, instruction: &Instruction) -> Result<()> {
        let operands = self.view.operands(instruction);
        match instruction.opcode {
            Opcode::Phi => Ok(()),
            Opcode::Freeze => self.copy_value(id, operands[0]),
            Opcode::ExtractValue => self.extract_value(id, operands),
            Opcode::InsertValue => self.insert_value(id),
            Opcode::LandingPad => self.landing_pad(id),
            Opcode::Switch => self.switch(instruction),
            Opcode::Call | Opcode::CallBr if assembly::of(self.view, operands[0]).is_some() => {
                self.assembly(id, instruction)
            }
            opcode if opcode.is_terminator() => self.terminator(id, instruction),
            Opcode::Call if self.tail_call == Some(id) => Ok(()),
            Opcode::Call => match self.view.intrinsic(operands[0]) {
                Some(Intrinsic::Expect | Intrinsic::ExpectWithProbability) => self.copy_value(id, operands[1]),
                Some(Intrinsic::EhTypeidFor) => self.selector_of(id, operands[1]),
                Some(Intrinsic::Pin) => self.pin(id, operands[1]),
                Some(Intrinsic::InvariantStart) => self.zero_value(id),
                _ => T::instruction(self, id, instruction),
            },
            _ if self.changes_no_bits(instruction) => self.copy_value(id, operands[0]),
            _ => T::instruction(self, id, instruction),
        }
    }
}

impl<T: Select> Selector<'_, T> {
    #[inline]
    fn has_effects(&self, instruction: &Instruction) -> bool {
        match instruction.opcode {
            Opcode::Load => !instruction.is_plain_access(),
            Opcode::Call => {
                let intrinsic = self.view.intrinsic(self.view.operands(instruction)[0]);
                intrinsic.is_none_or(|intrinsic| intrinsic.has_side_effects() && !intrinsic.is_only_a_hint())
            }
            Opcode::Store | Opcode::Fence | Opcode::CmpXchg | Opcode::AtomicRmw | Opcode::VaArg => true,
            opcode => opcode.is_terminator(),
        }
    }

    /// Appends an instruction, whose operands are those pushed since there were `first_operand`.
    #[inline]
    pub fn finish(&mut self, mut instruction: machine::Instruction, first_operand: usize) {
        instruction.take_operands(first_operand, &self.machine.operands);
        instruction.origin = self.origin;
        self.machine.instructions.push(instruction);
    }

    #[inline]
    pub fn emit(&mut self, instruction: machine::Instruction, operands: &[Operand]) {
        let start = self.machine.operands.len();
        self.machine.operands.extend_from_slice(operands);
        self.finish(instruction, start);
    }

    pub fn copy(&mut self, to: Virtual, from: Virtual) {
        let mut copy = machine::Instruction::new(machine::Opcode::COPY);
        copy.effects = Effects::None;
        self.emit(copy, &[Operand::new(Role::Reuse, to, 0), Operand::new(Role::Use, from, 0)]);
    }

    pub fn pooled(&mut self, entry: PoolEntry) -> Anchor {
        let pool = &mut self.machine.pool;
        Anchor::Pool(*self.scratch.pool_indices.entry(entry).or_insert_with(|| {
            pool.push(entry);
            pool.len() as u32 - 1
        }))
    }

    /// Whether a load or a store asks to bypass the caches.
    #[inline]
    pub fn is_non_temporal(&self, access: &Instruction) -> bool {
        self.has_non_temporal && {
            let all = &self.view.function.notes.attachments;
            let from = &all[all.partition_point(|it| it.0 < access.origin)..];
            from.iter().take_while(|it| it.0 == access.origin).any(|it| it.1.kind == self.program.non_temporal)
        }
    }

    /// Fails the current instruction once the target returns.
    #[cold]
    pub fn fail(&mut self, error: Error) {
        self.failure.get_or_insert(error);
    }
}
