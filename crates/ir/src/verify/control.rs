//! Checks what ties blocks together: terminators, phis and the pads of exceptions.

use rustc_hash::FxHashMap;

use super::operations::malformed;
use super::{Place, calls, require, require_kind, require_pointer, require_type, value_type};
use crate::{
    Block, ConstantKind, ControlFlow, Error, Flags, GlobalId, InstructionId, Opcode, Result, Type, Value, View, ensure,
};

#[derive(Default)]
pub(super) struct ControlChecker {
    /// For each block, while a phi is checked: its edges that lack an entry so far, and the value of the last entry.
    edges: Vec<(u32, Option<Value>)>,
    cases: Vec<i64>,
    /// The last block of each function whose address the module's constants take.
    last_addressed: Option<FxHashMap<GlobalId, Block>>,
}

impl ControlChecker {
    pub(super) fn start(&mut self, view: View, flow: &ControlFlow) -> Result<()> {
        self.edges.clear();
        if let Some(&block) = flow.predecessors(Block(0)).first() {
            let origin = view.function.terminator(block).origin;
            return Err(Error::new("the entry block cannot be branched to").in_instruction(origin));
        }
        let last_addressed = self.last_addressed.get_or_insert_with(|| {
            let mut addresses: Vec<_> = view.module.constants.block_addresses().collect();
            addresses.sort_unstable();
            addresses.into_iter().collect()
        });
        let own = view.function.constants.block_addresses().filter(|address| address.0 == view.function.global);
        let mut blocks = own.map(|address| address.1).chain(last_addressed.get(&view.function.global).copied());
        require(blocks.all(|block| block.index() < view.function.blocks.len()), "'blockaddress' names no block")
    }

    pub(super) fn phi(&mut self, view: View, flow: &ControlFlow, place: Place, operands: &[Value]) -> Result<()> {
        let (ty, predecessors) = (view.function[place.id].ty, flow.predecessors(place.block));
        require(follows_only_phis(view, place), "phis must come first in their block")?;
        require(ty != Type::TOKEN, "a phi cannot be a token")?;
        value_type(view, ty)?;
        ensure!(
            operands.len() == 2 * predecessors.len(),
            "the phi has {} entries, but its block has {} predecessors",
            operands.len() / 2,
            predecessors.len()
        );
        self.edges.resize(view.function.blocks.len(), (0, None));
        for predecessor in predecessors {
            let edge = &mut self.edges[predecessor.index()];
            *edge = (edge.0 + 1, None);
        }
        for &[value, block] in operands.as_chunks().0 {
            require_type(view, "an incoming value", view.type_of(value), ty)?;
            let edge = block.as_block().map(|block| &mut self.edges[block.index()]).filter(|edge| edge.0 > 0);
            let edge = edge.ok_or_else(|| Error::new("the phi's entries do not match its block's predecessors"))?;
            let agrees = edge.1.is_none_or(|earlier| may_be_equal(view, earlier, value));
            require(agrees, "the phi has different values for one predecessor")?;
            *edge = (edge.0 - 1, Some(value));
        }
        Ok(())
    }

    #[inline]
    pub(super) fn terminator(
        &mut self,
        view: View,
        flow: &ControlFlow,
        place: Place,
        operands: &[Value],
    ) -> Result<()> {
        use Opcode::*;
        let instruction = &view.function[place.id];
        match (instruction.opcode, operands) {
            (Br, [_]) => labels(operands),
            (Br, [condition, targets @ ..]) if targets.len() == 2 => {
                require_type(view, "the condition", view.type_of(*condition), Type::I1).and_then(|()| labels(targets))
            }
            (Ret, [] | [_]) => {
                let expected = view.module.types.signature(view.module[view.function.global].value_type).result;
                let returned = operands.first().map(|&value| view.type_of(value));
                returned.map_or(Ok(()), |ty| value_type(view, ty))?;
                require_type(view, "the returned value", returned.unwrap_or(Type::VOID), expected)
            }
            (Switch, [value, default, cases @ ..]) if cases.len() % 2 == 0 => {
                labels(&[*default]).and_then(|()| self.switch(view, view.type_of(*value), cases))
            }
            (IndirectBr, [address, targets @ ..]) => {
                require_pointer(view, "the address", view.type_of(*address)).and_then(|()| labels(targets))
            }
            (Invoke, [_, .., unwind]) => {
                calls::call(view, place.id, instruction).and_then(|()| unwind_target(view, *unwind))
            }
            (CallBr, _) => calls::call(view, place.id, instruction),
            (Resume, [exception]) => {
                require_personality(view).and_then(|()| value_type(view, view.type_of(*exception)))
            }
            (Unreachable, []) => Ok(()),
            (CatchSwitch, [_, targets @ ..]) if !targets.is_empty() => {
                pad(view, flow, place, &operands[..1]).and_then(|()| labels(targets))
            }
            (CatchRet, &[from, to]) => leaves(view, from, CatchPad).and_then(|()| labels(&[to])),
            (CleanupRet, &[from]) => leaves(view, from, CleanupPad),
            (CleanupRet, &[from, unwind]) => leaves(view, from, CleanupPad).and_then(|()| unwind_target(view, unwind)),
            (opcode, _) => Err(malformed(opcode)),
        }
    }

    fn switch(&mut self, view: View, ty: Type, cases: &[Value]) -> Result<()> {
        require_kind(view, "the value of a switch", ty, ty.is_int(), "an integer")?;
        self.cases.clear();
        let mut wide_cases = Vec::new();
        for &[case, target] in cases.as_chunks().0 {
            require_type(view, "a case", view.type_of(case), ty)?;
            labels(&[target])?;
            match (view.int(case), view.constant(case).map(|(constant, pool)| (constant.kind, pool))) {
                (Some(number), _) => self.cases.push(number),
                (_, Some((ConstantKind::Wide(bytes), pool))) => wide_cases.push(bytes.of(&pool.bytes)),
                _ => return Err(Error::new("a case must be a constant integer")),
            }
        }
        require(are_distinct(&mut self.cases) && are_distinct(&mut wide_cases), "the switch has a case twice")
    }
}

fn are_distinct<T: Ord>(items: &mut [T]) -> bool {
    items.sort_unstable();
    items.windows(2).all(|pair| pair[0] != pair[1])
}

/// Constants are not made unique, so two that are not plain numbers get the benefit of the doubt.
fn may_be_equal(view: View, a: Value, b: Value) -> bool {
    a == b || view.constant(a).is_some() && view.constant(b).is_some() && view.word(a, 0) == view.word(b, 0)
}

#[inline]
pub(super) fn labels(targets: &[Value]) -> Result<()> {
    require(targets.iter().all(|target| target.as_block().is_some()), "the target of a branch must be a label")
}

/// Checking the instruction before is enough, as that one was checked in its turn.
fn follows_only_phis(view: View, place: Place) -> bool {
    place.id.0 == place.start || view.function[InstructionId(place.id.0 - 1)].opcode == Opcode::Phi
}

fn require_personality(view: View) -> Result<()> {
    let header = view.module[view.function.global].as_function();
    require(header.is_some_and(|it| it.personality.is_some()), "a function that handles exceptions needs a personality")
}

fn leaves(view: View, pad: Value, kind: Opcode) -> Result<()> {
    ensure!(view.defined_by(pad, kind).is_some(), "this must leave a '{}'", kind.name());
    Ok(())
}

fn unwind_target(view: View, target: Value) -> Result<()> {
    use Opcode::*;
    let first = target.as_block().and_then(|block| {
        let instructions = view.function.blocks[block.index()].of(&view.function.instructions);
        instructions.iter().find(|instruction| instruction.opcode != Phi)
    });
    let is_pad = first.is_some_and(|first| matches!(first.opcode, LandingPad | CatchSwitch | CleanupPad));
    require(is_pad, "a block that is unwound to must start with a pad, such as 'landingpad'")
}

/// An instruction at which unwinding stops.
pub(super) fn pad(view: View, flow: &ControlFlow, place: Place, operands: &[Value]) -> Result<()> {
    let instruction = &view.function[place.id];
    require(follows_only_phis(view, place), "a pad must come first in its block, after the phis")?;
    require(place.block.0 != 0, "the entry block cannot be a pad")?;
    require_personality(view)?;
    for &predecessor in flow.predecessors(place.block) {
        let edge = view.function.terminator(predecessor);
        let unwinds = match (edge.opcode, view.operands(edge)) {
            (Opcode::Invoke, [.., normal, _]) => *normal != place.block.into(),
            (Opcode::CatchSwitch | Opcode::CleanupRet, _) => instruction.opcode != Opcode::LandingPad,
            _ => false,
        };
        require(unwinds, "a pad can only be reached by unwinding")?;
    }
    if instruction.opcode != Opcode::LandingPad {
        let parent = operands.first().map_or(Type::VOID, |&parent| view.type_of(parent));
        return require_type(view, "the parent of a pad", parent, Type::TOKEN);
    }
    value_type(view, instruction.ty)?;
    let does_something = !operands.is_empty() || instruction.flags.contains(Flags::CLEANUP);
    require(does_something, "a landing pad needs 'cleanup' or a clause")?;
    operands.iter().try_for_each(|&clause| {
        let ty = view.type_of(clause);
        require(clause.is_constant(), "a clause must be a constant")?;
        require_pointer(view, "what a clause names", view.module.types.array_parts(ty).map_or(ty, |parts| parts.0))
    })
}
