//! Turns constants into the instructions that compute them.
//!
//! They all go at the start of the function, once each. That serves phis like any other use, and keeps the work
//! linear however often the constants share their parts.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Edit, Editor};
use crate::{Constant, ConstantKind, Flags, Function, Instruction, Module, Opcode, Result, Type, Value, View};

/// The new instructions serve all their users, so they take on the position and the metadata of none.
const NO_ORIGIN: u32 = u32::MAX;

impl Editor {
    /// Replaces each constant operand that `must_go` picks, or that has such a constant inside it.
    ///
    /// `must_go` is asked about expressions, aggregates and splats. The operands of landing pads and of inline
    /// assembly have to be constants, and stay.
    pub fn expand_constants(
        &mut self,
        module: &Module,
        function: &mut Function,
        must_go: impl Fn(View, Value) -> bool,
    ) -> Result<()> {
        let mut expander = Expander { edit: self.start(function), module, must_go, done: FxHashMap::default() };
        for index in 0..expander.edit.function.instructions.len() {
            expander.operands(expander.edit.function.instructions[index]);
        }
        expander.debug_values();
        let mut edit = expander.edit;
        edit.function.arguments().for_each(|id| edit.place(id));
        for block in edit.function.block_ids() {
            edit.enter(block);
            edit.function.ids(block).for_each(|id| edit.place(id));
        }
        edit.finish()
    }
}

struct Expander<'e, F> {
    edit: Edit<'e>,
    module: &'e Module<'e>,
    must_go: F,
    done: FxHashMap<Value, Value>,
}

impl<F: Fn(View, Value) -> bool> Expander<'_, F> {
    fn view(&self) -> View<'_> {
        View::new(self.module, self.edit.function)
    }

    fn operands(&mut self, instruction: Instruction) {
        let first = self.view().operands(&instruction).first().and_then(|&first| self.view().constant(first));
        let is_asm = matches!(first, Some((Constant { kind: ConstantKind::InlineAsm(_), .. }, _)));
        if instruction.opcode == Opcode::LandingPad || is_asm {
            return;
        }
        for index in instruction.operands.range() {
            self.edit.function.operands[index] = self.expand(self.edit.function.operands[index]);
        }
    }

    /// Code that only debug information would use is dropped in the end, which leaves that with `poison`.
    fn debug_values(&mut self) {
        let mut notes = std::mem::take(&mut self.edit.function.notes);
        notes.values_mut().for_each(|value| *value = self.expand(*value));
        self.edit.function.notes = notes;
    }

    fn expand(&mut self, value: Value) -> Value {
        let Some((&Constant { ty, kind }, pool)) = self.view().constant(value) else { return value };
        if let Some(&known) = self.done.get(&value) {
            return known;
        }
        let mut parts: SmallVec<[Value; 4]> = match kind {
            ConstantKind::Expression { operands, .. } | ConstantKind::Aggregate(operands) => {
                operands.of(&pool.operands).into()
            }
            ConstantKind::Splat(scalar) => SmallVec::from_elem(scalar, ty.lanes() as usize),
            _ => return value,
        };
        parts.iter_mut().for_each(|part| *part = self.expand(*part));
        let stays = parts.iter().all(|part| part.is_constant()) && !(self.must_go)(self.view(), value);
        let result = match kind {
            _ if stays => value,
            ConstantKind::Expression { opcode, detail, flags, element, .. } => {
                let count = parts.len() - if flags.contains(Flags::IN_RANGE) { 2 } else { 0 };
                let instruction = Instruction::new(opcode, ty, NO_ORIGIN).with_detail(detail).with_element(element);
                self.compute(instruction.with_flags(flags - Flags::IN_RANGE), &parts[..count])
            }
            _ => self.assemble(ty, &parts),
        };
        self.done.insert(value, result);
        result
    }

    fn assemble(&mut self, ty: Type, members: &[Value]) -> Value {
        let opcode = if ty.is_vector() { Opcode::InsertElement } else { Opcode::InsertValue };
        let mut whole = self.edit.function.constants.push(ty, ConstantKind::Poison);
        for (index, &member) in (0..).zip(members) {
            let index = self.edit.function.constants.int(Type::I32, index);
            whole = self.compute(Instruction::new(opcode, ty, NO_ORIGIN), &[whole, member, index]);
        }
        whole
    }

    fn compute(&mut self, instruction: Instruction, operands: &[Value]) -> Value {
        let id = self.edit.create(instruction, operands);
        self.edit.place_in_prologue(id);
        id.into()
    }
}
