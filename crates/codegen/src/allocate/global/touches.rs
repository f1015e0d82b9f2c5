//! Where each value is defined and used, and what each of those places asks of it.
//!
//! An operand that must be in a given register, or in its result's, is a move next to the instruction. The value
//! itself may be anywhere, and is live only up to that move, or only from it. A constant is not live for a move at
//! all: it is made again where the move would put it.

use lowr_ir::Span;

use super::Point;
use super::liveness::{Life, Liveness};
use crate::machine::{
    Block, Instruction, MachineFunction, Opcode, Operand, Register, RegisterFile, RegisterSet, Role, Virtual,
};

/// A place where a value is read or written.
#[derive(Clone, Copy)]
pub struct Touch {
    pub value: Virtual,
    pub point: Point,
    /// How often it runs, with the function's weight for size added. So are all the allocator's frequencies.
    pub frequency: f32,
    pub is_definition: bool,
    pub needs_register: bool,
    /// Whether it is passed to its partner, a block's parameter.
    pub is_argument: bool,
    /// The register at the other end of a move.
    pub hint: Register,
    /// The value at the other end of a move; its own if there is none.
    pub partner: Virtual,
}

impl Liveness {
    /// Of two operands that commute, the one that carries a loop's variable on is tied, so that it stays in place.
    pub fn find_definitions(&mut self, function: &mut MachineFunction, file: &RegisterFile) {
        let (ranges, touches, home, arrives_in) = (Span::default(), Span::default(), Block(0), Register::NONE);
        self.lives.clear();
        self.lives.resize(
            function.classes.len(),
            Life { ranges, touches, birth: 0, arrives_in, recipe: None, position: 0, home, continues_parameter: false },
        );
        for &block in function.postorder.iter().rev() {
            let (data, mut point) = (function.blocks[block.index()], self.extents[block.index()].from);
            for (position, parameter) in (0..).zip(data.parameters.of(&function.lists)) {
                let life = &mut self.lives[parameter.index()];
                (life.birth, life.position, life.home, life.continues_parameter) = (point, position, block, true);
            }
            for index in data.instructions.range() {
                let instruction = &function.instructions[index];
                let operands = &mut function.operands[instruction.operand_range()];
                point += 2;
                if instruction.clobbers != 0 && instruction.opcode != Opcode::ASSEMBLY {
                    let (clobbered, reserved) =
                        (function.clobber_sets[usize::from(instruction.clobbers)], function.needs.reserved);
                    fix_doomed_uses(operands, clobbered, |value| {
                        file.class(function.classes[value.index()]).registers - reserved
                    });
                }
                let continues = |operand: &Operand| self.lives[operand.value.index()].continues_parameter;
                if instruction.freedom.commutes() && continues(&operands[2]) && !continues(&operands[1]) {
                    swap_values(operands);
                }
                let continues_parameter =
                    matches!(operands, [result, source, ..] if result.role == Role::Reuse && continues(source));
                for operand in operands.iter().filter(|operand| operand.is_definition()) {
                    let delay =
                        if operand.fixed != Register::NONE { 2 } else { u32::from(operand.role == Role::Define) };
                    let recipe = instruction.is_constant(operands).then_some(index as u32);
                    self.lives[operand.value.index()] = Life {
                        ranges,
                        touches,
                        birth: point + delay,
                        arrives_in: operand.fixed,
                        recipe,
                        position: 0,
                        home: block,
                        continues_parameter,
                    };
                }
            }
        }
    }

    pub fn list_touches(&mut self, function: &MachineFunction) {
        self.unsorted.clear();
        self.ties.clear();
        self.later_ties.clear();
        for &block in &function.layout {
            let (data, extent) = (&function.blocks[block.index()], self.extents[block.index()]);
            let touch = |value, point| Touch {
                value,
                point,
                frequency: function.cost_in(block),
                is_definition: false,
                needs_register: false,
                is_argument: false,
                hint: Register::NONE,
                partner: value,
            };
            for (index, point) in data.instructions.range().zip((extent.from + 2..).step_by(2)) {
                self.list_operands(function, index, touch(Virtual(0), point));
            }
            for edge in function.edges_of(block) {
                for (argument, parameter) in function.transfers(edge) {
                    if self.lives[argument.index()].recipe.is_none() {
                        let frequency = data.frequency * edge.probability + function.size_weight;
                        self.add_touch(Touch {
                            partner: parameter,
                            is_argument: true,
                            frequency,
                            ..touch(argument, extent.to - 1)
                        });
                    }
                }
            }
        }
        let Some(&filler) = self.unsorted.first() else { return };
        self.touches.resize(Span::lay_out(self.lives.iter_mut().map(|life| &mut life.touches)), filler);
        self.unsorted.iter().for_each(|touch| self.touches[self.lives[touch.value.index()].touches.grow()] = *touch);
    }

    /// `at` has the instruction's point and frequency. A tied operand counts as a plain use until the tie is settled.
    #[inline]
    fn list_operands(&mut self, function: &MachineFunction, index: usize, at: Touch) {
        let instruction = &function.instructions[index];
        let operands = function.operands_of(instruction);
        for (position, operand) in operands.iter().enumerate().filter(|(_, operand)| operand.role != Role::Reserved) {
            let (value, is_fixed) = (operand.value, operand.fixed != Register::NONE);
            let Life { birth, recipe, .. } = self.lives[value.index()];
            let touch = Touch { value, partner: value, hint: operand.fixed, ..at };
            match operand.role {
                Role::Use if is_fixed && recipe.is_some() => {}
                Role::Use if is_fixed => self.add_touch(Touch { point: at.point - 1, ..touch }),
                Role::Use if has_later_tie(operands, position) => {
                    if recipe.is_none() {
                        self.add_touch(Touch { point: at.point - 1, partner: operands[position - 1].value, ..touch });
                    }
                }
                Role::Use if is_tied(operands, operand) => {
                    if recipe.is_none() && position == 1 {
                        self.add_touch(Touch { partner: operands[0].value, ..touch });
                    }
                }
                Role::Use => self.add_touch(Touch {
                    needs_register: recipe.is_some() || !may_be_in_slot(instruction, operands, position),
                    ..touch
                }),
                role => {
                    let partner = if role == Role::Reuse { operands[position + 1].value } else { value };
                    match (role, position) {
                        (Role::Reuse, 0) => self.ties.push((index as u32, at.point)),
                        (Role::Reuse, _) => self.later_ties.push((at.point, partner, value)),
                        _ => {}
                    }
                    self.add_touch(Touch {
                        point: birth,
                        is_definition: true,
                        needs_register: !is_fixed && recipe.is_none(),
                        partner,
                        ..touch
                    });
                }
            }
        }
    }

    #[inline]
    fn add_touch(&mut self, touch: Touch) {
        self.lives[touch.value.index()].touches.len += 1;
        self.unsorted.push(touch);
    }

    /// Ties an operand that dies here if either does, and ends its life at the move into the result.
    pub fn settle_tie(&mut self, function: &mut MachineFunction, (index, point): (u32, Point)) {
        let instruction = &function.instructions[index as usize];
        let operands = &mut function.operands[instruction.operand_range()];
        let last_range = |operand: &Operand| {
            let span = self.lives[operand.value.index()].ranges;
            let found = span.of(&self.ranges).binary_search_by_key(&(point + 1), |range| range.to);
            found.ok().map(|at| span.start as usize + at)
        };
        let is_constant = |operand: &Operand| self.lives[operand.value.index()].recipe.is_some();
        let mut dying = last_range(&operands[1]);
        if instruction.freedom.commutes()
            && operands[1].value != operands[2].value
            && dying.is_none()
            && !is_constant(&operands[1])
            && !is_constant(&operands[2])
        {
            dying = last_range(&operands[2]);
            if dying.is_some() {
                swap_values(operands);
                let partners = [
                    (operands[0].value, operands[1].value),
                    (operands[2].value, operands[2].value),
                    (operands[1].value, operands[0].value),
                ];
                for (position, (value, partner)) in partners.into_iter().enumerate() {
                    let touch = self.touch_at(value, point);
                    (touch.partner, touch.needs_register) =
                        (partner, position == 0 || (position == 1 && !may_be_in_slot(instruction, operands, 2)));
                }
            }
        }
        let source = operands[1].value;
        if self.lives[source.index()].recipe.is_none() {
            self.touch_at(source, point).point -= 1;
            if let Some(range) = dying {
                self.ranges[range].to = point;
            }
        }
    }

    fn touch_at(&mut self, value: Virtual, point: Point) -> &mut Touch {
        let touches = &mut self.touches[self.lives[value.index()].touches.range()];
        let near = touches.partition_point(|touch| touch.point + 1 < point);
        let found = touches[near..].iter_mut().find(|touch| touch.point == point);
        found.expect("a value has a touch for each of its operands")
    }
}

/// A value changes place only between instructions, so one that outlives an instruction cannot be read from its own
/// register if the instruction leaves too few intact. It is moved to a fixed one, as for a call that preserves nothing.
#[inline]
fn fix_doomed_uses(operands: &mut [Operand], clobbered: RegisterSet, candidates: impl Fn(Virtual) -> RegisterSet) {
    for position in 0..operands.len() {
        let Operand { role: Role::Use, fixed: Register::NONE, value, .. } = operands[position] else { continue };
        let fixed = operands.iter().filter_map(|it| Some((it.role, it.fixed.get()?)));
        let all = fixed.clone().fold(RegisterSet::EMPTY, |all, (_, register)| all | register);
        let is_rival = |it: &&Operand| {
            it.role == Role::Use && it.fixed == Register::NONE && !(candidates(it.value) & candidates(value)).is_empty()
        };
        if (candidates(value) - clobbered - all).iter().count() < operands.iter().filter(is_rival).count() {
            let unread = fixed
                .filter(|&(role, _)| role == Role::Use)
                .fold(candidates(value) & clobbered, |rest, it| rest - it.1);
            operands[position].fixed = unread.first().unwrap_or(Register::NONE);
        }
    }
}

/// Whether a use is of the value that the result's register starts out with.
#[inline]
pub fn is_tied(operands: &[Operand], operand: &Operand) -> bool {
    operands[0].role == Role::Reuse && operand.value == operands[1].value && operand.fixed == Register::NONE
}

/// Whether a use is tied to a result other than the first. It is a plain move into that one's register.
#[inline]
pub fn has_later_tie(operands: &[Operand], position: usize) -> bool {
    position > 1 && operands[position - 1].role == Role::Reuse
}

/// Whether the instruction can read that operand straight from a slot.
fn may_be_in_slot(instruction: &Instruction, operands: &[Operand], position: usize) -> bool {
    let is_only_use = || operands.iter().filter(|other| other.value == operands[position].value).count() == 1;
    instruction.freedom.slot_operand() == Some(position) && is_only_use()
}

fn swap_values(operands: &mut [Operand]) {
    (operands[1].value, operands[2].value) = (operands[2].value, operands[1].value);
}
