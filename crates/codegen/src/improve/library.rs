//! Calls to the C library that a few instructions can stand in for.

use lowr_ir::{
    Access, Align, AttributeKind, Block, Flags, FloatPredicate, InstructionId, IntPredicate, Intrinsic, Opcode, Type,
    Value,
};

use super::{Body, Costs};

/// The longest comparison of memory that is done in line.
const MAX_COMPARED_BYTES: u64 = 32;

pub(super) fn inline_calls(body: &mut Body, calls: &[InstructionId], target: &impl Costs) {
    let (module, mut last_root) = (body.module, None);
    for &id in calls {
        let Some(callee) = body.operand(id, 0).as_global().map(|callee| &module[callee]) else { continue };
        let (ty, name) = (body.function[id].ty, &callee.name[..]);
        let is_known = |body: &Body| callee.is_declaration() && is_builtin(body, id, name);
        body.go_before(id);
        match (name, ty) {
            (b"sqrt", Type::DOUBLE) | (b"sqrtf", Type::FLOAT) if target.has_square_root(ty) && is_known(body) => {
                square_root(body, id, &mut last_root);
            }
            (b"bcmp", Type::I32) if target.accesses_unaligned() && is_known(body) => compare_memory(body, id),
            (b"memcmp", Type::I32) if target.accesses_unaligned() && is_known(body) && is_only_tested(body, id) => {
                compare_memory(body, id);
            }
            _ => {}
        }
    }
}

fn is_builtin(body: &Body, id: InstructionId, name: &[u8]) -> bool {
    let (view, instruction) = (body.view(), &body.function[id]);
    let (call, own) = (view.call(instruction), view.attributes());
    instruction.opcode == Opcode::Call
        && !instruction.flags.contains(Flags::MUST_TAIL)
        && ![AttributeKind::NoBuiltin, AttributeKind::StrictFp].into_iter().any(|kind| view.call_has(call, kind))
        && own.string("no-builtins").or(own.string(&format!("no-builtin-{}", name.escape_ascii()))).is_none()
}

/// Whether the next instruction compares the result with zero for equality, and nothing else uses it.
fn is_only_tested(body: &Body, id: InstructionId) -> bool {
    body.uses(id) == 1 && {
        let (view, user) = (body.view(), &body.function[body.next(id)]);
        user.opcode == Opcode::ICmp
            && user.int_predicate().is_equality()
            && view.operands(user)[0] == id.into()
            && view.int(view.operands(user)[1]) == Some(0)
    }
}

/// Only a negative argument needs the library, which sets `errno`. That kept the optimiser from sharing calls, so
/// `last` remembers a block, an argument and its root.
fn square_root(body: &mut Body, id: InstructionId, last: &mut Option<(Block, Value, Value)>) {
    let call = body.function[id];
    let &[callee, argument] = body.view().operands(&call) else { return };
    if body.view().type_of(argument) != call.ty {
        return;
    }
    let root = match *last {
        Some((block, known, root)) if (block, known) == (body.block(id), argument) => root,
        _ => body.intrinsic(Intrinsic::Sqrt, call.ty, &[argument]),
    };
    *last = Some((body.block(id), argument, root));
    let (zero, less) = (body.function.constants.zero(call.ty), FloatPredicate::Olt as u8);
    let is_negative = body.insert(body.instruction(Opcode::FCmp, Type::I1).with_detail(less), &[argument, zero]);
    body.weights.state(call.origin, [1.0, 2000.0]);
    body.fork(
        id,
        is_negative.into(),
        |body, is_negative| {
            if is_negative { body.insert(call, &[callee, argument]).into() } else { root }
        },
    );
}

/// Gathers the differences between the widest integers that fit, of which the last may overlap the one before.
fn compare_memory(body: &mut Body, id: InstructionId) {
    let view = body.view();
    let &[_, left, right, size] = view.operands(&body.function[id]) else { return };
    let are_pointers = [left, right].iter().all(|&pointer| view.type_of(pointer) == Type::PTR);
    let Some(size @ 1..=MAX_COMPARED_BYTES) = view.unsigned(size).filter(|_| are_pointers) else { return };
    let (step, mut all) = (1 << size.ilog2().min(3), None::<Value>);
    let load = body.instruction(Opcode::Load, Type::int(8 * step as u32)).with_access(Access::plain(Align::ONE));
    for start in (0..size).step_by(step as usize) {
        let offset = body.int(Type::I64, start.min(size - step) as i64);
        let [left, right] = [left, right].map(|pointer| {
            let address = body.offset(pointer, offset);
            body.insert(load, &[address]).into()
        });
        let difference = body.binary(Opcode::Xor, left, right);
        all = Some(all.map_or(difference, |all| body.binary(Opcode::Or, all, difference)));
    }
    let Some(all) = all else { return };
    let differs = body.compare(IntPredicate::Ne, all, 0);
    if is_only_tested(body, id) {
        let test = body.next(id);
        let zero = body.int(load.ty, 0);
        body.overwrite(test, body.function[test], &[all, zero]);
    }
    let result = body.emit(Opcode::ZExt, Type::I32, &[differs]);
    body.replace(id, result);
}
