//! Stack protectors: a secret word between a frame's variables and its return address, checked before each return.

use lowr_ir::{
    Access, Align, AttributeKind, Block, Flags, Instruction, InstructionId, IntPredicate, Intrinsic, Module, Opcode,
    Type, View,
};
use rustc_hash::FxHashSet;

use super::exit_of;
use crate::body::Body;

/// The fewest characters that `ssp` takes for a buffer, unless the function says otherwise.
const BUFFER_SIZE: u64 = 8;
const WORD: Align = Align::new(8);

/// `ssp` protects buffers of characters, and `sspstrong` any array and any variable whose address is put to use.
pub(super) fn is_wanted(view: View) -> bool {
    let has = |kind| view.attributes().has(kind);
    if has(AttributeKind::Naked) || has(AttributeKind::SspReq) {
        return !has(AttributeKind::Naked);
    }
    let stated = view.attributes().string("stack-protector-buffer-size");
    let least = stated.and_then(|text| str::from_utf8(text).ok()?.parse().ok()).unwrap_or(BUFFER_SIZE);
    let is_strong = has(AttributeKind::SspStrong);
    let is_buffer = |element, count| is_strong || (element == Type::I8 && count >= least);
    let mut seen = FxHashSet::default();
    let is_exposed = |alloca: &Instruction| match view.unsigned(view.operands(alloca)[0]) {
        Some(count) if count <= 1 || !is_buffer(Type::I8, count) => {
            holds_array(view.module, alloca.element(), &mut seen, is_buffer)
        }
        _ => true,
    };
    let mut allocas = view.function.instructions.iter().filter(|it| it.opcode == Opcode::Alloca);
    (is_strong || has(AttributeKind::Ssp)) && (allocas.any(is_exposed) || (is_strong && has_loose_address(view)))
}

/// `seen` are the types that are known to hold none.
fn holds_array(module: &Module, ty: Type, seen: &mut FxHashSet<Type>, counts: impl Fn(Type, u64) -> bool) -> bool {
    let mut pending = Vec::from_iter(Some(ty).filter(|ty| ty.is_aggregate()));
    while let Some(ty) = pending.pop() {
        match module.types.array_parts(ty) {
            Some((element, count)) if counts(element, count) => return true,
            Some((element, _)) => pending.push(element),
            None if ty.is_struct() && seen.insert(ty) => pending.extend(module.types.fields(ty)),
            None => {}
        }
    }
    false
}

/// Whether a variable's address, or a field's, is used for more than loading and storing there.
fn has_loose_address(view: View) -> bool {
    let instructions = &view.function.instructions;
    let mut is_variable = vec![false; instructions.len()];
    for (index, instruction) in instructions.iter().enumerate() {
        is_variable[index] = match (instruction.opcode, view.operands(instruction)) {
            (Opcode::GetElementPtr, [base, indices @ ..]) => {
                base.as_local().is_some_and(|id| is_variable[id.index()]) && indices.iter().all(|it| it.is_constant())
            }
            (opcode, _) => opcode == Opcode::Alloca,
        };
    }
    instructions.iter().zip(&is_variable).any(|(instruction, &is_field)| {
        let operands = view.operands(instruction);
        let is_marker =
            || matches!(view.intrinsic(operands[0]), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd));
        let loose = match instruction.opcode {
            Opcode::Store => &operands[..1],
            opcode if is_field || opcode == Opcode::Load || (opcode == Opcode::Call && is_marker()) => &[],
            _ => operands,
        };
        loose.iter().filter_map(|operand| operand.as_local()).any(|id| is_variable[id.index()])
    })
}

pub(super) fn add(body: &mut Body) {
    let exits = Vec::from_iter(
        body.function.block_ids().filter_map(|block| exit_of(body, block, Flags::TAIL | Flags::MUST_TAIL)),
    );
    if exits.is_empty() {
        return;
    }
    body.go_before(InstructionId(body.function.range(Block(0)).start));
    let (alloca, one) = (body.instruction(Opcode::Alloca, Type::PTR), body.int(Type::I32, 1));
    let slot = body.insert(alloca.with_element(Type::PTR).with_detail(WORD.log2()), &[one]).into();
    let secret = body.intrinsic(Intrinsic::Stackguard, Type::PTR, &[]);
    body.intrinsic(Intrinsic::Stackprotector, Type::VOID, &[secret, slot]);
    for exit in exits {
        body.go_before(exit);
        let load = body.instruction(Opcode::Load, Type::PTR).with_access(Access::plain(WORD));
        let found = body.insert(load.with_flags(Flags::VOLATILE), &[slot]).into();
        let secret = body.intrinsic(Intrinsic::Stackguard, Type::PTR, &[]);
        let comparison = body.instruction(Opcode::ICmp, Type::I1).with_detail(IntPredicate::Eq as u8);
        let is_intact = body.insert(comparison, &[found, secret]).into();
        body.stop_unless(is_intact, "__stack_chk_fail");
    }
}
