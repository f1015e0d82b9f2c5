//! Writes the function out with its registers and moves.
//!
//! An edge's moves go at the end of its source if that has no other edge, or if they do the other edges no harm; at
//! the top of its target if that has no other; and otherwise in a new block.

use lowr_ir::Span;

use super::liveness::Liveness;
use super::moves::{Move, Place, Sequencer};
use super::occupancy::Occupancy;
use super::resolve::{Resolution, Site};
use super::touches::{has_later_tie, is_tied};
use super::{Point, Range};
use crate::machine::{
    Anchor, Block, Instruction, MachineFunction, Opcode, Operand, Register, RegisterFile, RegisterSet, Role,
};

/// Moves are put before a branch only if their edge is at least this likely.
const WORTH_HOISTING: f32 = 0.2;

#[derive(Default)]
pub struct Rewriter {
    output: Vec<Instruction>,
    moves: Vec<Move>,
}

struct Pass<'a> {
    sequencer: Sequencer<'a>,
    liveness: &'a Liveness,
    resolution: &'a Resolution,
    occupancy: &'a Occupancy,
    /// Those before the next instruction.
    moves: &'a mut Vec<Move>,
    /// The resolution's moves within blocks that are still to come.
    ahead: &'a [(Site, Move)],
    /// The edges that need a block, with their sources.
    detours: Vec<(Block, u32)>,
}

impl Rewriter {
    pub fn run(
        &mut self,
        function: &mut MachineFunction,
        file: &RegisterFile,
        liveness: &Liveness,
        resolution: &Resolution,
        occupancy: &Occupancy,
    ) {
        self.output.clear();
        let mut pass = Pass {
            sequencer: Sequencer::new(function, file, &mut self.output),
            liveness,
            resolution,
            occupancy,
            moves: &mut self.moves,
            ahead: &resolution.moves,
            detours: Vec::new(),
        };
        for index in 0..pass.sequencer.function.layout.len() {
            pass.block(pass.sequencer.function.layout[index]);
        }
        std::mem::take(&mut pass.detours).into_iter().for_each(|(source, edge)| pass.detour(source, edge));
        std::mem::swap(&mut function.instructions, &mut self.output);
    }
}

impl Pass<'_> {
    fn block(&mut self, block: Block) {
        let (data, extent) = (self.sequencer.function.blocks[block.index()], self.liveness.extents[block.index()]);
        let start = self.sequencer.output.len();
        if let &[only] = self.liveness.arrivals(block)
            && self.liveness.moves_at_target(only.source, block)
        {
            self.edge(only.source, only.edge);
        }
        for (index, point) in data.instructions.range().zip((extent.from + 2..).step_by(2)) {
            let mut instruction = self.sequencer.function.instructions[index];
            self.sequencer.origin = instruction.origin;
            while let [(Site::Before(at), next), rest @ ..] = self.ahead
                && *at == point
            {
                self.moves.push(*next);
                self.ahead = rest;
            }
            let is_kept = self.place_operands(&mut instruction, point);
            self.sequencer.run(self.moves, self.occupancy.at(point - 1) | self.occupancy.at(point));
            if point + 2 == extent.to {
                self.leave(block, extent, start);
            }
            if is_kept {
                self.sequencer.output.push(instruction);
                self.take_results(&instruction, point + 2);
            }
        }
        self.sequencer.function.blocks[block.index()].instructions = Span::since(start, self.sequencer.output);
    }

    /// Returns false for a constant that is not wanted here.
    #[inline]
    fn place_operands(&mut self, instruction: &mut Instruction, point: Point) -> bool {
        let operands = &mut self.sequencer.function.operands[instruction.operand_range()];
        for position in 0..operands.len() {
            let result = if has_later_tie(operands, position) { position - 1 } else { 0 };
            let tied = (result > 0 || is_tied(operands, &operands[position])).then_some(operands[result].register);
            let operand = &mut operands[position];
            if operand.role == Role::Reserved {
                continue;
            }
            let (value, life) = (operand.value, &self.liveness.lives[operand.value.index()]);
            if let Some(register) = tied.or(operand.fixed.get()) {
                operand.register = register;
                if operand.role == Role::Use && (tied.is_none() || position == result + 1) {
                    let from = self.resolution.source(self.liveness, value, point - 1);
                    self.moves.push(Move { from, to: Place::Register(register), value });
                }
                continue;
            }
            if life.ranges.len == 0 {
                return false;
            }
            match self.resolution.place(value, if operand.role == Role::Use { point } else { life.birth }) {
                Place::Register(register) => operand.register = register,
                Place::Slot(slot) => instruction.address = Anchor::Slot(slot).into(),
                Place::Constant(_) => return false,
            }
        }
        true
    }

    /// Adds the moves that take the results to where they are at `next`.
    #[inline]
    fn take_results(&mut self, instruction: &Instruction, next: Point) {
        for operand in self.sequencer.function.operands_of(instruction).iter().filter(|operand| operand.is_definition())
        {
            let (value, eager_slot) = (operand.value, self.resolution.eager_slot(operand.value));
            if (operand.fixed != Register::NONE || eager_slot.is_some()) && self.liveness.is_live(value, next) {
                let home = (operand.fixed != Register::NONE).then(|| self.resolution.place(value, next));
                let targets = [home, eager_slot.filter(|&slot| Some(slot) != home)].into_iter().flatten();
                self.moves.extend(targets.map(|to| Move { from: Place::Register(operand.register), to, value }));
            }
        }
    }

    fn edge(&mut self, source: Block, edge: u32) {
        self.moves.extend(self.resolution.moves_on(edge));
        let target = self.sequencer.function.edges[edge as usize].target;
        let ends = [self.liveness.extents[source.index()].to - 1, self.liveness.extents[target.index()].from];
        self.sequencer.run(self.moves, self.occupancy.at(ends[0]) | self.occupancy.at(ends[1]));
    }

    /// Deals with the edges of the block whose code begins at `start`, just before its terminator.
    fn leave(&mut self, block: Block, extent: Range, start: usize) {
        let mut taken = self.occupancy.at(extent.to - 2) | self.occupancy.at(extent.to - 1);
        for id in self.sequencer.function.edge_ids(block) {
            let edge = self.sequencer.function.edges[id as usize];
            if self.liveness.ends_in_jump[block.index()] {
                return self.edge(block, id);
            }
            let moves = self.resolution.moves_on(id);
            if self.liveness.arrivals(edge.target).len() == 1 || moves.clone().next().is_none() {
                continue;
            }
            let written = moves.clone().try_fold(RegisterSet::EMPTY, |all, it| match it.to {
                Place::Register(register) if !taken.contains(register) => Some(all | register),
                _ => None,
            });
            match written.filter(|_| edge.probability >= WORTH_HOISTING) {
                Some(written) => {
                    taken |= written;
                    self.moves.extend(moves);
                    self.hoist(taken, written, start);
                }
                None => self.detours.push((block, id)),
            }
        }
    }

    /// Keeps a comparison next to its branch where it can, as processors fuse the two.
    fn hoist(&mut self, taken: RegisterSet, written: RegisterSet, start: usize) {
        let is_untouched =
            |it: &Operand| it.role == Role::Use && it.register.get().is_none_or(|register| !written.contains(register));
        let is_comparison = |last: &&Instruction| {
            last.opcode.0 >= Opcode::FIRST_OF_TARGET
                && last.clobbers == 0
                && self.sequencer.function.operands_of(last).iter().all(is_untouched)
        };
        let comparison = self.sequencer.output[start..].last().filter(is_comparison).copied();
        self.sequencer.output.truncate(self.sequencer.output.len() - usize::from(comparison.is_some()));
        self.sequencer.run(self.moves, taken);
        self.sequencer.output.extend(comparison);
    }

    fn detour(&mut self, source: Block, edge: u32) {
        let start = self.sequencer.output.len();
        self.edge(source, edge);
        self.sequencer.output.push(Instruction::new(Opcode::JUMP));
        self.sequencer.function.split_edge(source, edge, Span::since(start, self.sequencer.output));
    }
}
