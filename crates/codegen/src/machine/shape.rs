//! The order and the loops of a function's blocks.

use lowr_ir::{ControlFlow, Loops};

use super::MachineFunction;

#[derive(Default)]
pub(crate) struct Shape {
    pub flow: ControlFlow,
    pub loops: Loops,
}

impl Shape {
    /// Also drops the blocks that cannot be reached, but for their addresses.
    pub fn compute(&mut self, function: &mut MachineFunction) {
        self.flow.compute(function);
        let lost = function.layout.iter().filter(|&&block| self.flow.rank(block).is_none());
        if lost.clone().next().is_some() {
            for block in lost {
                let data = &mut function.blocks[block.index()];
                (data.instructions, data.edges, data.parameters) = Default::default();
            }
            function.layout.retain(|&block| {
                self.flow.rank(block).is_some() || function.blocks[block.index()].address_of.is_some()
            });
            self.flow.compute(function);
        }
        function.postorder.clear();
        function.postorder.extend(self.flow.reverse_postorder().iter().rev());
        self.loops.compute(function.blocks.len(), &self.flow);
    }
}
