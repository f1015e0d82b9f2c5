//! Finds the calls that a function can jump to, because it does nothing afterwards but return what they return.

use lowr_ir::{
    AttributeKind, Block, CallingConvention, Flags, Instruction, InstructionId, Intrinsic, Opcode, Result, Value,
};

use super::{Select, Selector};
use crate::Goal;

/// How many hints may stand between a call and its return, and how many operands of a phi are searched.
const MAX_HINTS: usize = 16;
const MAX_PHI_OPERANDS: usize = 512;

impl<T: Select> Selector<'_, T> {
    /// Selects the block's last call as a jump, in place of the terminator, if that may be done.
    pub(super) fn try_tail_call(&mut self, terminator: &Instruction) -> Result<bool> {
        let function = self.view.function;
        let Some(id) = self.last_instruction(self.block).filter(|&id| function[id].opcode == Opcode::Call) else {
            return Ok(false);
        };
        let call = &function[id];
        let is_wanted = call.flags.contains(Flags::TAIL)
            && (self.is_guaranteed(call) || (self.goal != Goal::Quick && self.allows_tail_calls()));
        if !(call.flags.contains(Flags::MUST_TAIL) || is_wanted)
            || self.view.intrinsic(self.view.operands(call)[0]).is_some()
            || crate::assembly::of(self.view, self.view.operands(call)[0]).is_some()
        {
            return Ok(false);
        }
        let fits = match self.returned_by(terminator) {
            Some(Some(value)) => value == id.into() && self.extends_alike(call),
            Some(None) => true,
            None => false,
        };
        self.origin = call.origin;
        if fits && T::tail_call(self, call)? {
            self.tail_call = Some(id);
        }
        self.origin = terminator.origin;
        Ok(self.tail_call == Some(id))
    }

    /// Whether the convention promises that a call in tail position takes no stack.
    fn is_guaranteed(&self, call: &Instruction) -> bool {
        match self.view.call(call).site.convention {
            CallingConvention::FAST => self.program.options.guarantees_tail_calls,
            convention => matches!(convention, CallingConvention::TAIL | CallingConvention::GHC),
        }
    }

    fn allows_tail_calls(&self) -> bool {
        self.view.attributes().string("disable-tail-calls") != Some(b"true") && !self.machine.has_wild_edges
    }

    /// Whether the block ends in a call that does not return.
    pub fn ends_in_last_call(&self) -> bool {
        let last = self.last_instruction(self.block).map(|id| &self.view.function[id]);
        last.filter(|last| last.opcode == Opcode::Call).map(|last| self.view.call(last)).is_some_and(|call| {
            self.view.intrinsic(call.callee) == Some(Intrinsic::Trap)
                || self.view.call_has(call, AttributeKind::NoReturn)
        })
    }

    /// The one before the terminator and any hints.
    fn last_instruction(&self, block: Block) -> Option<InstructionId> {
        let is_hint = |it: &Instruction| {
            it.opcode == Opcode::Call
                && self.view.intrinsic(self.view.operands(it)[0]).is_some_and(lowr_ir::Intrinsic::is_only_a_hint)
        };
        let mut earlier = self.view.function.ids(block).rev().skip(1).enumerate();
        earlier.find(|&(count, id)| count == MAX_HINTS || !is_hint(&self.view.function[id])).map(|(_, id)| id)
    }

    /// What the terminator returns, at once or by way of a block that does nothing else; `None` if it does not return.
    fn returned_by(&self, terminator: &Instruction) -> Option<Option<Value>> {
        let (function, operands) = (self.view.function, self.view.operands(terminator));
        if terminator.opcode == Opcode::Ret {
            return Some(operands.first().copied());
        }
        let target = operands[0].as_block().filter(|&target| function.terminator(target).opcode == Opcode::Ret)?;
        let value = self.view.operands(function.terminator(target)).first().copied();
        let Some(last) = self.last_instruction(target) else { return Some(value) };
        let incoming = self.view.operands(&function[last]);
        if function[last].opcode != Opcode::Phi || value != Some(last.into()) || incoming.len() > MAX_PHI_OPERANDS {
            return None;
        }
        incoming.chunks_exact(2).find(|pair| pair[1] == self.block.into()).map(|pair| Some(pair[0]))
    }

    /// Whether the callee extends its result as this function promises to.
    fn extends_alike(&self, call: &Instruction) -> bool {
        let module = self.view.module;
        let own = module.attribute_list(self.view.function.global);
        let (own, theirs) =
            (module.attributes.result(own), module.attributes.result(self.view.call(call).site.attributes));
        [AttributeKind::ZeroExt, AttributeKind::SignExt].into_iter().all(|kind| !own.has(kind) || theirs.has(kind))
    }
}
