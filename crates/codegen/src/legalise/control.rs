//! Loops and branches for the rules that need them, and switches on integers that a target cannot switch on.

use lowr_ir::{Block, IntPredicate, Opcode, Type, Value};

use super::Operation;
use super::integers::Extension;
use super::rewriter::{List, Rewriter};

impl Rewriter<'_> {
    fn new_blocks<const N: usize>(&self) -> [Block; N] {
        std::array::from_fn(|_| self.edit.borrow_mut().new_block())
    }

    /// Ends the current block with a branch that has these operands, and goes on in `next`.
    fn branch(&self, operands: &[Value], next: Block) {
        self.emit(Opcode::Br, Type::VOID, operands);
        self.edit.borrow_mut().enter(next);
    }

    fn continue_in(&self, next: Block) {
        self.branch(&[next.into()], next);
    }

    /// Runs `step` at least once. It gives the next state, and whether to stop. The result is the last state.
    pub fn repeat<const N: usize>(
        &self,
        first: [Value; N],
        step: impl FnOnce([Value; N]) -> ([Value; N], Value),
    ) -> [Value; N] {
        // Phis must name their predecessors before `step` adds blocks of its own, so those two are blocks apart.
        let [before, header, latch, after] = self.new_blocks();
        self.continue_in(before);
        self.continue_in(header);
        let awaited = first.map(|value| self.placeholder(self.ty(value)));
        let phi = |index: usize| {
            let incoming = [first[index], before.into(), awaited[index].into(), latch.into()];
            self.emit(Opcode::Phi, self.ty(first[index]), &incoming)
        };
        let (next, is_done) = step(std::array::from_fn(phi));
        awaited.into_iter().zip(next).for_each(|(placeholder, value)| self.define(placeholder, value));
        self.continue_in(latch);
        self.branch(&[is_done, after.into(), header.into()], after);
        next
    }

    /// Runs `action` only if `condition` holds. Its result, if any, replaces `otherwise`.
    pub fn when(&self, condition: Value, otherwise: Option<Value>, action: impl FnOnce() -> Value) -> Option<Value> {
        match condition {
            Value::TRUE => return Some(action()),
            Value::FALSE => return otherwise,
            _ => {}
        }
        let [before, taken, done, after] = self.new_blocks();
        self.continue_in(before);
        self.branch(&[condition, taken.into(), after.into()], taken);
        let result = action();
        self.continue_in(done);
        self.continue_in(after);
        otherwise.map(|other| self.emit(Opcode::Phi, self.ty(other), &[result, done.into(), other, before.into()]))
    }

    /// Switches on a wider integer, or if there is none, on the number of the case that matches.
    pub fn switch(&self, operation: Operation) -> Option<Value> {
        let (value, mut operands) = (operation.operands[0], List::from_slice(operation.operands));
        let ty = self.ty(value);
        if ty.bits() > Type::I64.bits() {
            let mut number = self.int(Type::I32, 0);
            for (index, case) in (1..).zip(operands[2..].iter_mut().step_by(2)) {
                let matches = self.icmp(IntPredicate::Eq, value, *case);
                *case = self.int(Type::I32, index);
                number = self.select(matches, *case, number);
            }
            operands[0] = number;
        } else {
            let wider = self.forms.wider(ty).filter(|_| ty != Type::I64)?;
            operands.iter_mut().step_by(2).for_each(|operand| *operand = self.resize(*operand, wider, Extension::Zero));
        }
        Some(self.repeat_on(operation, Type::VOID, &operands))
    }
}
