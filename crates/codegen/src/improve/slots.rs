//! Lets variables whose lifetimes never overlap share one place in the frame.
//!
//! Two lifetimes overlap only if one starts while the other may have started and not ended. Sets of variables are
//! single words, so only the largest variables of a function take part.

use lowr_ir::{AttributeKind, Block, ControlFlow, InstructionId, Intrinsic, Opcode, Type};

use super::Body;

type Set = u128;

/// Few functions need more than three rounds to settle. One that needs more than this shares nothing.
const MAX_ROUNDS: usize = 12;

#[derive(Clone, Copy)]
struct Marker {
    block: Block,
    alloca: InstructionId,
    is_start: bool,
    /// The variable's bit, or none if it takes no part.
    bit: Set,
}

#[derive(Clone, Copy)]
struct Variable {
    alloca: InstructionId,
    size: u64,
    conflicts: Set,
}

#[derive(Clone, Copy, Default)]
struct Effect {
    starts: Set,
    ends: Set,
    live_in: Set,
}

#[derive(Default)]
pub struct Slots {
    markers: Vec<Marker>,
    /// Largest first.
    variables: Vec<Variable>,
    /// By block.
    effects: Vec<Effect>,
}

impl Slots {
    pub(super) fn share(&mut self, body: &mut Body, flow: &ControlFlow, calls: &[InstructionId]) {
        if self.find_markers(body, calls).is_some() && self.choose_variables(body) && self.find_lifetimes(body, flow) {
            self.find_conflicts();
            self.merge(body);
        }
    }

    /// Fails if a marker's variable is unknown, or if a call may return twice, when lifetimes mean less.
    fn find_markers(&mut self, body: &Body, calls: &[InstructionId]) -> Option<()> {
        let view = body.view();
        self.markers.clear();
        for &id in calls {
            if let Some(marker @ (Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)) =
                view.intrinsic(body.operand(id, 0))
            {
                let pointer = *view.call(&body.function[id]).arguments.last()?;
                let alloca = view.defined_by(pointer, Opcode::Alloca).and(pointer.as_local())?;
                self.markers.push(Marker {
                    block: body.block(id),
                    alloca,
                    is_start: marker == Intrinsic::LifetimeStart,
                    bit: 0,
                });
            }
        }
        let returns_twice =
            |&id: &InstructionId| view.call_has(view.call(&body.function[id]), AttributeKind::ReturnsTwice);
        (self.markers.len() > 2 && !calls.iter().any(returns_twice)).then_some(())
    }

    fn choose_variables(&mut self, body: &Body) -> bool {
        let variable = |&Marker { alloca, .. }: &Marker| {
            let (instruction, count) = (&body.function[alloca], body.view().unsigned(body.operand(alloca, 0)));
            let is_plain = count == Some(1)
                && body.block(alloca) == Block(0)
                && instruction.flags.is_empty()
                && instruction.ty == Type::PTR;
            Some(Variable {
                alloca,
                size: body.module.layout(instruction.element()).filter(|_| is_plain)?.size,
                conflicts: 0,
            })
        };
        self.variables.clear();
        self.variables.extend(self.markers.iter().filter(|marker| marker.is_start).filter_map(variable));
        self.variables.sort_unstable_by_key(|variable| (!variable.size, variable.alloca));
        self.variables.dedup_by_key(|variable| variable.alloca);
        self.variables.truncate(Set::BITS as usize);
        for marker in &mut self.markers {
            marker.bit = self.variables.iter().position(|it| it.alloca == marker.alloca).map_or(0, |index| 1 << index);
        }
        self.variables.len() > 1
    }

    fn find_lifetimes(&mut self, body: &Body, flow: &ControlFlow) -> bool {
        self.effects.clear();
        self.effects.resize(body.function.blocks.len(), Effect::default());
        for marker in &self.markers {
            let effect = &mut self.effects[marker.block.index()];
            effect.starts = marker.applied_to(effect.starts);
            effect.ends |= if marker.is_start { 0 } else { marker.bit };
        }
        (0..MAX_ROUNDS).any(|_| {
            let mut is_settled = true;
            for &block in flow.reverse_postorder() {
                let effects = flow.predecessors(block).iter().map(|from| self.effects[from.index()]);
                let live_in = effects.fold(0, |live, from| live | from.starts | from.live_in & !from.ends);
                is_settled &= std::mem::replace(&mut self.effects[block.index()].live_in, live_in) == live_in;
            }
            is_settled
        })
    }

    fn find_conflicts(&mut self) {
        for markers in self.markers.chunk_by(|left, right| left.block == right.block) {
            let mut live = self.effects[markers[0].block.index()].live_in;
            for marker in markers.iter().filter(|marker| marker.bit != 0) {
                if marker.is_start {
                    self.variables[marker.bit.ilog2() as usize].conflicts |= live;
                }
                live = marker.applied_to(live);
            }
        }
    }

    /// Each variable that is still alone takes in the smaller ones that fit with it and with each other.
    fn merge(&mut self, body: &mut Body) {
        let mut taken: Set = 0;
        for (index, host) in self.variables.iter().enumerate() {
            let (mut members, mut conflicts): (Set, Set) = (1 << index, host.conflicts);
            if taken & members != 0 {
                continue;
            }
            for (index, guest) in self.variables.iter().enumerate().skip(index + 1) {
                if (taken | conflicts) & 1 << index == 0 && guest.conflicts & members == 0 {
                    (members, conflicts) = (members | 1 << index, conflicts | guest.conflicts);
                    let align = body.function[guest.alloca].detail.max(body.function[host.alloca].detail);
                    body.function.instructions[host.alloca.index()].detail = align;
                    body.replace(guest.alloca, host.alloca.into());
                }
            }
            taken |= members;
        }
    }
}

impl Marker {
    fn applied_to(self, live: Set) -> Set {
        if self.is_start { live | self.bit } else { live & !self.bit }
    }
}
