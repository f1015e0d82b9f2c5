//! A function's instructions as a linked list, in which they can be added and moved in constant time.
//!
//! A block is a run of the list up to a terminator. A pass adds blocks by putting new terminators inside a run. The
//! function's own `blocks` go on describing the body as it came, whose phis and terminators never move.

use lowr_ir::{
    Block, CallSite, ConstantKind, Editor, Function, Instruction, InstructionId, IntPredicate, Intrinsic, Module,
    Opcode, Result, Span, Type, Value, View,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::weights::Weights;

const END: InstructionId = InstructionId(u32::MAX);

#[derive(Clone, Copy)]
struct Node {
    previous: InstructionId,
    next: InstructionId,
    /// The original block that it is in, or in a continuation of.
    block: Block,
    uses: u32,
}

#[derive(Default)]
pub struct Buffers {
    /// By instruction.
    nodes: Vec<Node>,
    replacements: Vec<(InstructionId, Value)>,
    openings: FxHashMap<InstructionId, Block>,
}

pub struct Body<'b> {
    pub module: &'b Module<'b>,
    pub function: &'b mut Function,
    pub weights: &'b mut Weights,
    buffers: &'b mut Buffers,
    first: InstructionId,
    /// New instructions go before this one, and take its origin.
    cursor: InstructionId,
    new_blocks: u32,
    is_changed: bool,
}

impl<'b> Body<'b> {
    pub fn new(
        module: &'b Module,
        function: &'b mut Function,
        weights: &'b mut Weights,
        buffers: &'b mut Buffers,
    ) -> Self {
        let Buffers { nodes, replacements, openings } = buffers;
        nodes.clear();
        replacements.clear();
        openings.clear();
        for block in function.block_ids() {
            let link = |id: u32| Node {
                previous: InstructionId(id.wrapping_sub(1)),
                next: InstructionId(id + 1),
                block,
                uses: 0,
            };
            nodes.extend((nodes.len() as u32..function.range(block).end).map(link));
        }
        nodes.last_mut().into_iter().for_each(|last| last.next = END);
        function.uses().for_each(|(id, count)| nodes[id.index()].uses += count);
        let first = InstructionId(0);
        Body { module, function, weights, buffers, first, cursor: first, new_blocks: 0, is_changed: false }
    }

    #[inline]
    pub fn view(&self) -> View<'_> {
        View::new(self.module, self.function)
    }

    #[inline]
    pub fn operand(&self, id: InstructionId, index: usize) -> Value {
        self.function.operands_of(&self.function[id])[index]
    }

    #[inline]
    pub fn block(&self, id: InstructionId) -> Block {
        self.buffers.nodes[id.index()].block
    }

    /// Never too few, until the instruction replaces another.
    #[inline]
    pub fn uses(&self, id: InstructionId) -> u32 {
        self.buffers.nodes[id.index()].uses
    }

    #[inline]
    pub fn terminator(&self, block: Block) -> InstructionId {
        InstructionId(self.function.range(block).end - 1)
    }

    /// The instruction before `id` in its block, unless that is a phi.
    #[inline]
    pub fn previous(&self, id: InstructionId) -> Option<InstructionId> {
        let previous = self.buffers.nodes[id.index()].previous;
        let opcode = self.function.instructions.get(previous.index())?.opcode;
        (opcode > Opcode::Unreachable && opcode != Opcode::Phi).then_some(previous)
    }

    #[inline]
    pub fn next(&self, id: InstructionId) -> InstructionId {
        self.buffers.nodes[id.index()].next
    }

    fn join(&mut self, previous: InstructionId, next: InstructionId) {
        *self.buffers.nodes.get_mut(previous.index()).map_or(&mut self.first, |node| &mut node.next) = next;
        self.buffers.nodes[next.index()].previous = previous;
        self.is_changed = true;
    }

    fn link_before(&mut self, id: InstructionId, next: InstructionId) {
        let Node { previous, block, .. } = self.buffers.nodes[next.index()];
        self.join(previous, id);
        self.join(id, next);
        self.buffers.nodes[id.index()].block = block;
    }

    pub fn remove(&mut self, id: InstructionId) {
        let Node { previous, next, .. } = self.buffers.nodes[id.index()];
        self.join(previous, next);
    }

    pub fn move_before(&mut self, id: InstructionId, next: InstructionId) {
        if id != next && self.next(id) != next {
            self.remove(id);
            self.link_before(id, next);
        }
    }

    /// Removes an instruction. Its users go on naming it until the end.
    pub fn replace(&mut self, id: InstructionId, value: Value) {
        self.remove(id);
        self.buffers.replacements.push((id, value));
    }

    /// Gives an instruction another meaning, where it stands.
    pub fn overwrite(&mut self, id: InstructionId, mut instruction: Instruction, operands: &[Value]) {
        self.count_uses(operands);
        instruction.operands = Span::extend(&mut self.function.operands, operands.iter().copied());
        self.function.instructions[id.index()] = instruction;
        self.is_changed = true;
    }

    pub fn count_uses(&mut self, operands: &[Value]) {
        operands
            .iter()
            .filter_map(|operand| operand.as_local())
            .for_each(|id| self.buffers.nodes[id.index()].uses += 1);
    }

    pub fn go_before(&mut self, id: InstructionId) {
        self.cursor = id;
    }

    pub fn instruction(&self, opcode: Opcode, ty: Type) -> Instruction {
        Instruction::new(opcode, ty, self.function[self.cursor].origin)
    }

    pub fn insert(&mut self, instruction: Instruction, operands: &[Value]) -> InstructionId {
        let id = self.function.push(instruction, operands);
        self.buffers.nodes.push(Node { previous: END, next: END, block: Block(0), uses: 0 });
        self.count_uses(operands);
        self.link_before(id, self.cursor);
        id
    }

    pub fn emit(&mut self, opcode: Opcode, ty: Type, operands: &[Value]) -> Value {
        self.insert(self.instruction(opcode, ty), operands).into()
    }

    /// An integer, or a vector that has it in every lane.
    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        let scalar = self.function.constants.int(ty.scalar(), value);
        self.splat(ty, scalar)
    }

    pub fn splat(&mut self, ty: Type, scalar: Value) -> Value {
        if ty.is_vector() { self.function.constants.push(ty, ConstantKind::Splat(scalar)) } else { scalar }
    }

    pub fn binary(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        self.emit(opcode, self.view().type_of(left), &[left, right])
    }

    pub fn with_constant(&mut self, opcode: Opcode, left: Value, right: i64) -> Value {
        let right = self.int(self.view().type_of(left), right);
        self.binary(opcode, left, right)
    }

    pub fn shift(&mut self, opcode: Opcode, value: Value, count: u32) -> Value {
        if count == 0 { value } else { self.with_constant(opcode, value, count.into()) }
    }

    pub fn compare(&mut self, predicate: IntPredicate, left: Value, right: i64) -> Value {
        let ty = self.view().type_of(left);
        let (right, comparison) = (self.int(ty, right), self.instruction(Opcode::ICmp, ty.with_scalar(Type::I1)));
        self.insert(comparison.with_detail(predicate as u8), &[left, right]).into()
    }

    /// The address that lies a number of bytes further on.
    pub fn offset(&mut self, address: Value, bytes: Value) -> Value {
        let step = self.instruction(Opcode::GetElementPtr, self.view().type_of(address)).with_element(Type::I8);
        self.insert(step, &[address, bytes]).into()
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, arguments: &[Value]) -> Value {
        self.call(ConstantKind::Intrinsic(intrinsic), ty, arguments)
    }

    pub fn call(&mut self, callee: ConstantKind, ty: Type, arguments: &[Value]) -> Value {
        let parameters: SmallVec<[Type; 2]> = arguments.iter().map(|&argument| self.view().type_of(argument)).collect();
        let call = self.instruction(Opcode::Call, ty);
        let call = self.function.with_site(call, CallSite::plain(&self.module.types, ty, &parameters));
        let callee = self.function.constants.push(Type::PTR, callee);
        self.insert(call, &[callee].iter().chain(arguments).copied().collect::<SmallVec<[Value; 3]>>()).into()
    }

    fn new_block(&mut self) -> Block {
        self.new_blocks += 1;
        Block(self.function.blocks.len() as u32 + self.new_blocks - 1)
    }

    /// Ends the current block with a branch that has these operands, and goes on in `then`.
    fn branch(&mut self, operands: &[Value], then: Block) {
        let id = self.insert(self.instruction(Opcode::Br, Type::VOID), operands);
        self.buffers.openings.insert(id, then);
    }

    /// Calls a routine that does not return, unless `condition` holds.
    pub fn stop_unless(&mut self, condition: Value, routine: &'static str) {
        let [stop, after] = [(); 2].map(|()| self.new_block());
        self.branch(&[condition, after.into(), stop.into()], stop);
        self.call(ConstantKind::Runtime(routine), Type::VOID, &[]);
        let end = self.insert(self.instruction(Opcode::Unreachable, Type::VOID), &[]);
        self.buffers.openings.insert(end, after);
    }

    /// Replaces an instruction by a branch between two ways to its value. `arm` makes the one for each outcome.
    pub fn fork(&mut self, id: InstructionId, condition: Value, mut arm: impl FnMut(&mut Self, bool) -> Value) {
        let [if_true, if_false, after] = [(); 3].map(|()| self.new_block());
        self.go_before(id);
        self.branch(&[condition, if_true.into(), if_false.into()], if_true);
        let [first, second] = [(true, if_false), (false, after)].map(|(outcome, next)| {
            let value = arm(self, outcome);
            self.branch(&[after.into()], next);
            value
        });
        let phi = Instruction::new(Opcode::Phi, self.function[id].ty, self.function[id].origin);
        self.overwrite(id, phi, &[first, if_true.into(), second, if_false.into()]);
    }

    /// Writes the function out, without what nothing uses. Says whether it gained blocks.
    pub fn finish(self, editor: &mut Editor) -> Result<bool> {
        if !self.is_changed {
            return Ok(false);
        }
        let mut edit = editor.start(self.function);
        edit.drop_all_unused();
        (0..self.new_blocks).for_each(|_| _ = edit.new_block());
        self.buffers.replacements.iter().for_each(|&(id, value)| edit.replace(id, value));
        let (mut id, mut original) = (self.first, Block(0));
        while edit.function[id].opcode == Opcode::Argument {
            edit.place(id);
            id = self.buffers.nodes[id.index()].next;
        }
        edit.enter(original);
        loop {
            let (opcode, next) = (edit.function[id].opcode, self.buffers.nodes[id.index()].next);
            edit.keep(id);
            if next == END {
                return edit.finish().map(|()| self.new_blocks > 0);
            }
            if opcode.is_terminator() && id.0 < edit.function.range(original).end {
                original.0 += 1;
                edit.enter(original);
            } else if opcode.is_terminator() {
                edit.enter(self.buffers.openings[&id]);
            }
            id = next;
        }
    }
}
