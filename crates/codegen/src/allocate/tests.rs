//! Allocates seeded random functions for a machine with few registers, and shows that the checker notices damage.

use lowr_ir::Span;

use super::{GlobalAllocator, LocalAllocator, check};
use crate::Goal;
use crate::machine::{
    Anchor, Block, Class, ClassInfo, Edge, Effects, Freedom, Instruction, MachineFunction, Opcode, Operand, Register,
    RegisterFile, RegisterSet, Role, Virtual,
};
use crate::refine::Refiner;

const FILE: RegisterFile = RegisterFile {
    classes: &[ClassInfo::new("word", RegisterSet(0x3ff), 8, 8)],
    names: &[],
    callee_saved: RegisterSet(0x300),
    spare: RegisterSet::EMPTY,
};
const WORK: Opcode = Opcode(Opcode::FIRST_OF_TARGET);

struct Generator {
    state: u64,
    function: MachineFunction,
    /// The values of the entry block, and of the block being made.
    visible: Vec<Virtual>,
}

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) as usize % bound
    }

    fn any_value(&mut self) -> Virtual {
        let index = self.below(self.visible.len());
        self.visible[index]
    }

    fn push(&mut self, mut instruction: Instruction, operands: &[Operand]) {
        let start = self.function.operands.len();
        self.function.operands.extend(operands);
        instruction.take_operands(start, &self.function.operands);
        self.function.instructions.push(instruction);
        self.visible.extend(operands.iter().filter(|operand| operand.is_definition()).map(|operand| operand.value));
    }

    /// One of the shapes that targets have: plain, two-address, with a scratch register, like a division, like a call, a constant, a copy.
    fn instruction(&mut self) {
        let [a, b, c] = [(); 3].map(|()| self.any_value());
        let [x, y] = [(); 2].map(|()| self.function.new_register(Class(0)));
        let (free, fixed) =
            (|role, value| Operand::new(role, value, 0), |role, value, n| Operand::fixed(role, value, Register(n)));
        let mut instruction = Instruction::new(WORK);
        let operands = match self.below(10) {
            0 | 1 => vec![free(Role::Define, x), free(Role::Use, a), free(Role::Use, b)],
            2 | 7 => {
                instruction.freedom = Freedom::new(self.below(2) == 0, Some(2));
                vec![free(Role::Reuse, x), free(Role::Use, a), free(Role::Use, b)]
            }
            9 if self.below(2) == 0 => {
                (instruction.opcode, instruction.clobbers) =
                    (Opcode::ASSEMBLY, self.function.clobbering(RegisterSet(0x3)));
                let tied = [free(Role::Reuse, x), free(Role::Use, a), free(Role::Reuse, y), free(Role::Use, b)];
                [free(Role::Use, c)].into_iter().take(self.below(2)).chain(tied).collect()
            }
            8 => {
                (instruction.effects, instruction.immediate) = (Effects::None, self.below(5) as i64);
                vec![free(Role::Define, x)]
            }
            3 => vec![free(Role::Reuse, x), free(Role::Use, a), free(Role::Use, b), fixed(Role::Use, c, 1)],
            4 => vec![free(Role::DefineEarly, x), free(Role::Define, y), free(Role::Use, a)],
            5 => vec![
                free(Role::Use, c),
                fixed(Role::Define, x, 0),
                fixed(Role::Define, y, 2),
                fixed(Role::Use, a, 0),
                fixed(Role::Use, b, 2),
            ],
            6 => {
                instruction.clobbers = self.function.clobbering(RegisterSet(0xff));
                vec![free(Role::Use, c), fixed(Role::Use, a, 5), fixed(Role::Use, b, 4), fixed(Role::Define, x, 0)]
            }
            _ => {
                (instruction.opcode, instruction.effects) = (Opcode::COPY, Effects::None);
                vec![free(Role::Reuse, x), free(Role::Use, a)]
            }
        };
        self.push(instruction, &operands);
    }

    fn block(&mut self, block: usize, count: usize) {
        let (start, first_edge) = (self.function.instructions.len(), self.function.edges.len());
        if block == 0 {
            let arguments =
                [5, 4].map(|n| Operand::fixed(Role::Define, self.function.new_register(Class(0)), Register(n)));
            self.push(Instruction::new(Opcode::ENTER), &arguments);
        }
        self.visible.extend(self.function.parameters_of(Block(block as u32)));
        (0..self.below(25)).for_each(|_| self.instruction());
        let targets = if block + 1 < count { vec![block + 1, 1 + self.below(count - 1)] } else { Vec::new() };
        for &target in targets.iter().take(if targets.first() == targets.last() { 1 } else { 2 }) {
            let values = Vec::from_iter((0..self.function.blocks[target].parameters.len).map(|_| self.any_value()));
            let arguments = Span::extend(&mut self.function.lists, values);
            self.function.edges.push(Edge { target: Block(target as u32), arguments, probability: 0.5 });
        }
        let subject = Operand::new(Role::Use, self.any_value(), 0);
        self.push(Instruction::new(WORK), &[subject]);
        self.function.blocks[block].instructions = Span::since(start, &self.function.instructions);
        self.function.blocks[block].edges = Span::since(first_edge, &self.function.edges);
    }
}

/// Each block leads to the next and to any other, so there are loops with several entries.
fn random_function(seed: u64) -> MachineFunction {
    let mut generator = Generator { state: seed, function: MachineFunction::default(), visible: Vec::new() };
    let count = 1 + generator.below(8);
    generator.function.reset(count);
    for block in 1..count {
        let parameters = Vec::from_iter((0..generator.below(5)).map(|_| generator.function.new_register(Class(0))));
        generator.function.blocks[block].parameters = Span::extend(&mut generator.function.lists, parameters);
    }
    generator.block(0, count);
    let of_entry = generator.visible.len();
    for block in 1..count {
        generator.visible.truncate(of_entry);
        generator.block(block, count);
    }
    let mut function = generator.function;
    function.layout.extend((0..count as u32).map(Block));
    function.postorder.extend(function.layout.iter().rev());
    function
}

fn allocated(seed: u64) -> MachineFunction {
    let mut function = random_function(seed);
    LocalAllocator::default().run(&mut function, &FILE);
    function
}

#[test]
fn local_allocations_are_right() {
    for seed in 0..3000 {
        check(&allocated(seed), &FILE).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    }
}

#[test]
fn global_allocations_are_right() {
    let (mut refiner, mut allocator) = (Refiner::default(), GlobalAllocator::default());
    for seed in 0..10_000 {
        let mut function = random_function(seed);
        function.needs.makes_calls = true;
        assert!(refiner.run(&mut function, &FILE, Goal::Speed, false) && allocator.run(&mut function, &FILE));
        check(&function, &FILE).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    }
}

#[test]
fn the_checker_notices_a_reload_from_the_wrong_slot() {
    let mut tried = 0;
    for seed in 0..300 {
        let mut function = allocated(seed);
        let feeds = |pair: &[Instruction]| {
            let reloaded = |it: &Operand| it.role == Role::Use && it.value == function.operands_of(&pair[0])[0].value;
            pair[0].opcode == Opcode::RELOAD
                && pair[1].opcode == WORK
                && function.operands_of(&pair[1]).iter().any(reloaded)
        };
        if let Some(reload) = function.instructions.windows(2).position(feeds) {
            function.instructions[reload].address = Anchor::Slot(function.new_slot(FILE.classes[0].spill)).into();
            assert!(check(&function, &FILE).is_err(), "seed {seed}");
            tried += 1;
        }
    }
    assert!(tried > 100);
}

#[test]
fn the_checker_notices_a_broken_constraint() {
    let mut function = allocated(1);
    let argument = function.instructions.iter().find(|it| it.opcode == Opcode::ENTER).unwrap().operand_range().start;
    function.operands[argument].fixed = Register(3);
    assert!(check(&function, &FILE).unwrap_err().message().contains("not in its fixed register"));
}
