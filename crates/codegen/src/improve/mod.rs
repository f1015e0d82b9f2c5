//! What `-O1` and up do to the IR before it is legalised.
//!
//! The input has normally been optimised, so these passes do only what depends on the machine's costs. They share one
//! [`Body`], which is written out once, and only if something changed. Those that need the graph of blocks come first,
//! and those that add blocks last.

mod bytes;
mod division;
mod dots;
mod induction;
mod interleaved;
mod library;
mod masks;
mod mobility;
mod selects;
mod sink;
mod slots;
mod sums;

use lowr_ir::{ControlFlow, Dominators, Editor, Function, InstructionId, Intrinsic, Loops, Opcode, Result, Type};

use crate::body::{Body, Buffers};
use crate::legalise::Capabilities;
use crate::weights::Weights;
use crate::{Goal, Program};

/// What the passes ask of a target.
pub trait Costs {
    /// Whether an address can multiply its index by `scale` for nothing.
    fn scales_index(&self, scale: u64) -> bool;
    /// Whether the square root of this type is one instruction.
    fn has_square_root(&self, ty: Type) -> bool;
    /// The most bytes that a store may have where the input has no vectors.
    fn widest_store(&self) -> i64;
    /// Whether loads and stores are quick at any address.
    fn accesses_unaligned(&self) -> bool;
    /// Whether the selector takes [`Intrinsic::ByteDistances`].
    fn adds_byte_distances(&self) -> bool;
    /// Whether a branch that is easily foreseen beats a select.
    fn predicts_branches(&self) -> bool {
        true
    }
    /// What loads so many vectors, or stores them, with their lanes taking turns in memory. The address comes last.
    fn interleaved_access(&self, _each: Type, _count: u32, _is_store: bool) -> Option<Intrinsic> {
        None
    }
    /// What takes a vector of this type and two of bytes, and adds the products of four pairs to each lane.
    fn dot_product(&self, _totals: Type, _is_signed: bool) -> Option<Intrinsic> {
        None
    }
}

/// One worker's buffers.
#[derive(Default)]
pub(crate) struct Improver {
    body: Buffers,
    editor: Editor,
    dominators: Dominators,
    loops: Loops,
    sites: Sites,
    sinker: sink::Sinker,
    slots: slots::Slots,
}

/// The graph of the blocks that the function came with.
#[derive(Clone, Copy)]
struct Shape<'a> {
    flow: &'a ControlFlow,
    dominators: &'a Dominators,
    loops: &'a Loops,
}

/// The instructions that some pass may want, so that it need not look at the others.
#[derive(Default)]
struct Sites {
    calls: Vec<InstructionId>,
    divisions: Vec<InstructionId>,
    ors: Vec<InstructionId>,
    selects: Vec<InstructionId>,
    shuffles: Vec<InstructionId>,
    /// The phis of vectors of bits.
    masks: Vec<InstructionId>,
    /// Neither volatile nor atomic.
    stores: Vec<InstructionId>,
}

impl Sites {
    fn find(&mut self, function: &Function) {
        [
            &mut self.calls,
            &mut self.divisions,
            &mut self.ors,
            &mut self.selects,
            &mut self.shuffles,
            &mut self.masks,
            &mut self.stores,
        ]
        .into_iter()
        .for_each(Vec::clear);
        for (id, instruction) in (0..).map(InstructionId).zip(&function.instructions) {
            match instruction.opcode {
                Opcode::Call | Opcode::Invoke => self.calls.push(id),
                Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem => self.divisions.push(id),
                Opcode::Phi if instruction.ty.is_vector() && instruction.ty.scalar() == Type::I1 => self.masks.push(id),
                Opcode::Select => self.selects.push(id),
                Opcode::ShuffleVector => self.shuffles.push(id),
                Opcode::Or if instruction.ty.is_int() => self.ors.push(id),
                Opcode::Store if instruction.is_plain_access() => self.stores.push(id),
                _ => {}
            }
        }
    }
}

impl Improver {
    /// Keeps `flow` up to date. The dominators are worked out if they are not given.
    pub fn run(
        &mut self,
        program: &Program,
        function: &mut Function,
        flow: &mut ControlFlow,
        dominators: Option<&Dominators>,
        weights: &mut Weights,
        target: &(impl Costs + Capabilities),
    ) -> Result<()> {
        let (module, is_for_speed) = (program.module, program.goal(function.global) == Goal::Speed);
        let dominators = dominators.unwrap_or_else(|| {
            self.dominators.compute(function, flow);
            &self.dominators
        });
        self.loops.compute(function.blocks.len(), flow);
        self.sites.find(function);
        let (shape, sites) = (Shape { flow, dominators, loops: &self.loops }, &self.sites);
        let mut body = Body::new(module, function, weights, &mut self.body);

        self.slots.share(&mut body, flow, &sites.calls);
        if target.accesses_unaligned() && !module.data_layout.big_endian {
            bytes::join_stores(&mut body, &sites.stores, target.widest_store());
            bytes::join_loads(&mut body, &sites.ors);
        }
        if !sites.shuffles.is_empty() {
            interleaved::join_stores(&mut body, &sites.stores, target);
            interleaved::join_loads(&mut body, &sites.shuffles, target);
        }
        if target.adds_byte_distances() {
            sums::add_distances(&mut body, &sites.calls);
        }
        if is_for_speed {
            induction::simplify_addresses(&mut body, shape, target);
        }
        self.sinker.run(&mut body, shape);
        sites.calls.iter().for_each(|&call| _ = dots::fuse(&mut body, call, target));
        masks::keep_in_vectors(&mut body, flow, &sites.masks, target);
        if is_for_speed {
            if target.predicts_branches() {
                selects::replace_by_branches(&mut body, &sites.selects);
            }
            library::inline_calls(&mut body, &sites.calls, target);
        }
        if !program.has_verifier {
            division::share_quotients(&mut body, &sites.divisions);
            division::expand(&mut body, &sites.divisions);
        }

        if body.finish(&mut self.editor)? {
            flow.compute(function);
        }
        Ok(())
    }
}
