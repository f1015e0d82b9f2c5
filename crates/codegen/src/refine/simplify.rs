//! Removes copies, the parameters of blocks that have one predecessor, and pure instructions that nothing uses.
//!
//! Between its start and its finish other passes can name values to replace, and so need no walk over the uses.

use lowr_ir::{ControlFlow, Span};

use crate::debug::Holder;
use crate::machine::{Effects, Freedom, Instruction, MachineFunction, Opcode, RegisterFile, Role, Virtual};

#[derive(Default)]
pub struct Simplifier {
    /// By value: the one that stands for it.
    originals: Vec<Virtual>,
    is_used: Vec<bool>,
}

impl Simplifier {
    pub fn start(&mut self, function: &MachineFunction) {
        self.originals.clear();
        self.originals.extend((0..function.classes.len() as u32).map(Virtual));
    }

    /// Has each use of `value` read `original`, which must not itself be replaced.
    #[inline]
    pub fn replace(&mut self, value: Virtual, original: Virtual) {
        self.originals[value.index()] = original;
    }

    #[inline]
    pub fn original(&self, value: Virtual) -> Virtual {
        self.originals[value.index()]
    }

    /// Leaves a pure instruction without a result, which [`Simplifier::finish`] removes.
    pub fn strike_out(instruction: &mut Instruction) {
        instruction.take_operands(0, &[]);
    }

    pub fn finish(&mut self, function: &mut MachineFunction, file: &RegisterFile, flow: &ControlFlow) {
        self.propagate_copies(function, file, flow);
        for holder in &mut function.holders {
            if let Holder::Register(value, _) = holder {
                *value = self.originals[value.index()];
            }
        }
        self.remove_dead_code(function);
    }

    fn propagate_copies(&mut self, function: &mut MachineFunction, file: &RegisterFile, flow: &ControlFlow) {
        let size = |value: Virtual| file.class(function.classes[value.index()]).spill.size;
        for &block in flow.reverse_postorder() {
            let data = function.blocks[block.index()];
            for instruction in &mut function.instructions[data.instructions.range()] {
                let operands = &mut function.operands[instruction.operand_range()];
                for operand in operands.iter_mut().filter(|operand| operand.role == Role::Use) {
                    let original = self.originals[operand.value.index()];
                    // An extension that was only a copy is in the register, but would not be in the slot.
                    if original != operand.value && size(original) < size(operand.value) {
                        instruction.freedom = Freedom::new(instruction.freedom.commutes(), None);
                    }
                    operand.value = original;
                }
                if instruction.opcode == Opcode::COPY {
                    self.originals[operands[0].value.index()] = operands[1].value;
                }
            }
            for edge in &mut function.edges[data.edges.range()] {
                function.lists[edge.arguments.range()].iter_mut().for_each(|it| *it = self.originals[it.index()]);
                if flow.predecessors(edge.target).len() == 1 {
                    let parameters = std::mem::take(&mut function.blocks[edge.target.index()].parameters);
                    for (parameter, &argument) in
                        parameters.of(&function.lists).iter().zip(edge.arguments.of(&function.lists))
                    {
                        self.originals[parameter.index()] = argument;
                    }
                    edge.arguments = Span::default();
                }
            }
        }
    }

    /// Each block's instructions close up towards its end.
    fn remove_dead_code(&mut self, function: &mut MachineFunction) {
        self.is_used.clear();
        self.is_used.resize(function.classes.len(), false);
        for &block in &function.postorder {
            let data = &mut function.blocks[block.index()];
            let arguments = data.edges.of(&function.edges).iter().flat_map(|edge| edge.arguments.of(&function.lists));
            arguments.for_each(|argument| self.is_used[argument.index()] = true);
            let mut start = data.instructions.range().end;
            for index in data.instructions.range().rev() {
                let instruction = &function.instructions[index];
                let operands = &function.operands[instruction.operand_range()];
                if instruction.effects != Effects::None
                    || operands.iter().any(|it| it.is_definition() && self.is_used[it.value.index()])
                {
                    operands
                        .iter()
                        .filter(|it| it.role == Role::Use)
                        .for_each(|it| self.is_used[it.value.index()] = true);
                    start -= 1;
                    if start != index {
                        function.instructions[start] = function.instructions[index];
                    }
                }
            }
            data.instructions = Span { start: start as u32, len: data.instructions.end() - start as u32 };
        }
    }
}
