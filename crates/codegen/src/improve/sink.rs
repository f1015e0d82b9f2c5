//! Moves instructions down to where they are needed, so that the other paths are spared them.
//!
//! Only those in loops move: elsewhere it saves next to nothing, and most functions would have to be rewritten.
//! Blocks are taken in postorder and their instructions last first, so an instruction follows the users that moved.
//! The step of a loop's counter also moves below the other uses of the counter, which can then change in place.

use lowr_ir::{Block, InstructionId, Opcode, Value};

use super::mobility::{Mobility, mobility};
use super::{Body, Shape, induction};

/// How far up the tree of dominators one search goes.
const MAX_STEPS: usize = 24;

/// The last place that comes before all the uses seen so far.
#[derive(Clone, Copy)]
struct Need {
    block: Block,
    before: InstructionId,
}

#[derive(Default)]
pub struct Sinker {
    /// By instruction.
    needs: Vec<Option<Need>>,
    /// By block: what lies just before its first instruction other than a phi.
    tops: Vec<InstructionId>,
}

impl Sinker {
    pub(super) fn run(&mut self, body: &mut Body, shape: Shape) {
        if shape.loops.ids().len() == 0 {
            return;
        }
        self.needs.clear();
        self.needs.resize(body.function.instructions.len(), None);
        self.note_phis(body, shape);
        for &block in shape.flow.reverse_postorder().iter().rev() {
            let (mut next, mut is_memory_stable) = (Some(body.terminator(block)), true);
            let is_repeated = shape.loops.innermost(block).is_some();
            while let Some(id) = next {
                next = body.previous(id);
                if is_repeated {
                    match mobility(body.view(), id) {
                        Mobility::Free => self.sink(body, shape, id, false),
                        Mobility::Reads if is_memory_stable => self.sink(body, shape, id, true),
                        mobility => is_memory_stable &= mobility != Mobility::Writes,
                    }
                }
                let need = Need { block: body.block(id), before: id };
                for &operand in body.view().operands(&body.function[id]) {
                    self.note_use(body, shape, operand, need);
                }
            }
        }
    }

    /// A phi uses its operands at the ends of its predecessors.
    fn note_phis(&mut self, body: &Body, shape: Shape) {
        self.tops.clear();
        for block in body.function.block_ids() {
            let mut top = InstructionId(body.function.range(block).start.wrapping_sub(1));
            while block != Block(0) && body.function[body.next(top)].opcode == Opcode::Phi {
                top = body.next(top);
                for pair in body.view().operands(&body.function[top]).chunks(2) {
                    if let Some(from) = pair[1].as_block().filter(|&from| shape.flow.rank(from).is_some()) {
                        self.note_use(body, shape, pair[0], Need { block: from, before: body.terminator(from) });
                    }
                }
            }
            self.tops.push(top);
        }
    }

    #[inline(always)]
    fn note_use(&mut self, body: &Body, shape: Shape, value: Value, here: Need) {
        // What is not local counts as the first instruction, which is in no loop.
        let (id, _) = value.local_or_first();
        let home = body.block(id);
        if shape.loops.innermost(home).is_none() {
            return;
        }
        let need = self.needs[id.index()].get_or_insert(here);
        if here.block == need.block || here.block == home {
            *need = here;
        } else if need.block != home {
            let block = common_dominator(shape, need.block, here.block).unwrap_or(home);
            if block != need.block {
                *need = if block == here.block { here } else { Need { block, before: body.terminator(block) } };
            }
        }
    }

    #[inline]
    fn sink(&mut self, body: &mut Body, shape: Shape, id: InstructionId, reads_memory: bool) {
        let (Some(need), home) = (self.needs[id.index()], body.block(id)) else { return };
        if let Some((counter, _)) = induction::stepped(body, shape, id) {
            let is_in_the_way = self.needs[counter.index()].is_some();
            if is_in_the_way && shape.loops.innermost(need.block) == shape.loops.innermost(home) {
                self.delay_step(body, shape, id, need);
            }
        } else if need.block != home
            && let Some(block) = destination(body, shape, home, need.block, reads_memory)
        {
            body.move_before(id, body.next(self.tops[block.index()]));
        }
    }

    /// The test that ends the loop goes along, unless another step is still to be placed before it.
    fn delay_step(&mut self, body: &mut Body, shape: Shape, step: InstructionId, need: Need) {
        let (user, end) = (need.before, body.terminator(need.block));
        let is_last_test =
            body.function[user].opcode == Opcode::ICmp && self.needs[user.index()].is_some_and(|it| it.before == end);
        let is_other_step = |index| {
            body.operand(user, index)
                .as_local()
                .is_some_and(|id| id != step && induction::stepped(body, shape, id).is_some())
        };
        if is_last_test && body.uses(step) == 2 && !(0..2).any(is_other_step) {
            body.move_before(user, end);
        }
        body.move_before(step, user);
    }
}

fn common_dominator(shape: Shape, mut first: Block, mut second: Block) -> Option<Block> {
    for _ in 0..MAX_STEPS {
        if first == second {
            return Some(first);
        }
        let later = if shape.flow.rank(first) > shape.flow.rank(second) { &mut first } else { &mut second };
        *later = shape.dominators.immediate(*later)?;
    }
    None
}

/// The lowest block from below `home` down to `last` that only a conditional branch leads to, and that no loop
/// repeats more than `home`. What reads memory can go only to a successor.
fn destination(body: &Body, shape: Shape, home: Block, last: Block, reads_memory: bool) -> Option<Block> {
    let chain = std::iter::successors(Some(last), |&block| shape.dominators.immediate(block));
    let around = || shape.loops.around(home).take(MAX_STEPS);
    chain.take(MAX_STEPS).take_while(|&block| block != home).find(|&block| {
        let &[from] = shape.flow.predecessors(block) else { return false };
        let branch = body.function.terminator(from);
        matches!(branch.opcode, Opcode::Br | Opcode::Switch)
            && branch.operands.len > 1
            && (from == home || !reads_memory)
            && shape.loops.innermost(block).is_none_or(|inner| around().any(|outer| outer == inner))
    })
}
