//! Checks that each value is defined on every path to its uses.
//!
//! Most uses are of an argument, or of a value of the same block or the entry. The tree is built only for others.

use super::{Place, require};
use crate::{Block, ControlFlow, Dominators, InstructionId, Opcode, Result, Value, View};

const NOT_DOMINATED: &str = "an operand is not defined on every path to this use";

#[derive(Default)]
pub(super) struct Dominance {
    tree: Dominators,
    /// The block of each instruction. Empty until the tree is built.
    homes: Vec<Block>,
    /// For each block, once it is known: whether only one edge enters it from blocks that it does not dominate.
    single_entries: Vec<Option<bool>>,
}

impl Dominance {
    pub(super) fn start(&mut self) {
        self.homes.clear();
    }

    pub(super) fn tree(&self) -> Option<&Dominators> {
        (!self.homes.is_empty()).then_some(&self.tree)
    }

    #[inline(always)]
    pub(super) fn operand(
        &mut self,
        view: View,
        flow: &ControlFlow,
        place: Place,
        definition: InstructionId,
    ) -> Result<()> {
        let is_defined =
            is_near(view, definition, place.start, place.id.0) || self.reaches(view, flow, definition, place.block);
        require(is_defined, NOT_DOMINATED)
    }

    /// A phi uses each value at the end of the block that it comes from.
    pub(super) fn phi(&mut self, view: View, flow: &ControlFlow, block: Block, operands: &[Value]) -> Result<()> {
        for [value, from] in operands.as_chunks().0 {
            let (Some(definition), Some(from)) = (value.as_local(), from.as_block()) else { continue };
            let range = view.function.range(from);
            let terminator = InstructionId(range.end - 1);
            let is_defined = is_near(view, definition, range.start, terminator.0)
                || definition == terminator && normal_target(view, definition).is_none_or(|normal| normal == block)
                || self.reaches(view, flow, definition, from);
            require(is_defined, NOT_DOMINATED)?;
        }
        Ok(())
    }

    /// Whether `definition` has been made whenever `block` is entered.
    #[inline(never)]
    fn reaches(&mut self, view: View, flow: &ControlFlow, definition: InstructionId, block: Block) -> bool {
        if flow.rank(block).is_none() {
            return true;
        }
        if self.homes.is_empty() {
            self.build(view, flow);
        }
        match normal_target(view, definition) {
            Some(normal) => self.tree.dominates(normal, block) && self.is_entered_only_from(flow, definition, normal),
            None => {
                self.homes[definition.index()] != block && self.tree.dominates(self.homes[definition.index()], block)
            }
        }
    }

    fn build(&mut self, view: View, flow: &ControlFlow) {
        self.tree.compute(view.function, flow);
        for block in view.function.block_ids() {
            self.homes.resize(view.function.range(block).end as usize, block);
        }
        self.single_entries.clear();
    }

    fn is_entered_only_from(&mut self, flow: &ControlFlow, invoke: InstructionId, normal: Block) -> bool {
        if self.single_entries.len() <= normal.index() {
            self.single_entries.resize(normal.index() + 1, None);
        }
        let is_entry = |&block: &Block| !self.tree.dominates(normal, block);
        let count_entries = || flow.predecessors(normal).iter().copied().filter(is_entry).count() == 1;
        is_entry(&self.homes[invoke.index()]) && *self.single_entries[normal.index()].get_or_insert_with(count_entries)
    }
}

/// Whether `definition` comes before `user`, in the block that starts at `start` or before the entry's terminator.
#[inline(always)]
fn is_near(view: View, definition: InstructionId, start: u32, user: u32) -> bool {
    definition.0 < user && (definition.0 >= start || definition.0 + 1 < view.function.blocks[0].end())
}

/// The result of an `invoke` exists only along the edge to this block.
#[inline]
fn normal_target(view: View, definition: InstructionId) -> Option<Block> {
    view.operands(view.defined_by(definition.into(), Opcode::Invoke)?).iter().nth_back(1)?.as_block()
}
