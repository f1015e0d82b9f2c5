//! Addresses that follow a loop's counter.
//!
//! A constant that is added to the counter becomes a displacement. Where the counter is multiplied by more than an
//! address can, the address becomes a counter of its own, if the loop is likely to have a register for it.

use lowr_ir::{Block, Flags, InstructionId, Opcode, Type, Value};
use smallvec::SmallVec;

use super::{Body, Costs, Shape};

/// How many instructions are looked through from an index to its counter.
const MAX_STEPS: usize = 4;
/// How many counters one loop may gain.
const MAX_POINTERS: usize = 4;

/// `base + counter * scale + offset`.
#[derive(Clone, Copy)]
struct Linear {
    base: Value,
    counter: InstructionId,
    scale: i64,
    offset: i64,
    /// Whether the index is more than the counter, but not its next value.
    is_derived: bool,
}

/// If `id` adds a constant to a loop's phi, and gives that its next value: the phi and the constant.
#[inline]
pub(super) fn stepped(body: &Body, shape: Shape, id: InstructionId) -> Option<(InstructionId, i64)> {
    let (view, instruction) = (body.view(), &body.function[id]);
    let (Opcode::Add | Opcode::GetElementPtr, &[old, step]) = (instruction.opcode, view.operands(instruction)) else {
        return None;
    };
    let &[first, _, second, _] = view.operands(view.defined_by(old, Opcode::Phi)?) else { return None };
    let phi = old.as_local().filter(|_| [first, second].contains(&id.into()))?;
    let home = shape.loops.headed_by(body.block(phi))?;
    Some((phi, view.int(step).filter(|_| shape.loops.innermost(body.block(id)) == Some(home))?))
}

pub(super) fn simplify_addresses(body: &mut Body, shape: Shape, target: &impl Costs) {
    if shape.loops.ids().len() == 0 {
        return;
    }
    let mut products = SmallVec::<[(InstructionId, Linear); 16]>::new();
    let mut has_calls = SmallVec::<[bool; 64]>::from_elem(false, shape.loops.ids().len());
    for &block in shape.flow.reverse_postorder() {
        let Some(home) = shape.loops.innermost(block) else { continue };
        for id in body.function.ids(block) {
            let (view, opcode) = (body.view(), body.function[id].opcode);
            has_calls[home.index()] |= opcode.is_call() && view.intrinsic(body.operand(id, 0)).is_none();
            match (opcode == Opcode::GetElementPtr).then(|| linear(body, shape, id)).flatten() {
                Some(address) if !target.scales_index(address.scale as u64) => products.push((id, address)),
                Some(address) if address.is_derived && address.offset != 0 => {
                    body.go_before(id);
                    let start = scaled(body, address, address.counter.into());
                    displace(body, id, start, address.offset);
                }
                _ => {}
            }
        }
    }
    let home = |body: &Body, address: &Linear| shape.loops.headed_by(body.block(address.counter));
    products.retain(|(_, address)| {
        home(body, address).is_some_and(|id| shape.loops.get(id).is_innermost && !has_calls[id.index()])
    });
    products.sort_by_key(|(_, address)| address.counter);
    for same_counter in products.chunk_by(|left, right| left.1.counter == right.1.counter) {
        reduce_strength(body, shape, same_counter);
    }
}

fn linear(body: &Body, shape: Shape, id: InstructionId) -> Option<Linear> {
    let (view, gep, mut variable) = (body.view(), &body.function[id], None);
    let (&base, indices) = view.operands(gep).split_first().filter(|_| gep.ty == Type::PTR)?;
    let only_one = |index, size| variable.replace((index, size as i64)).is_none().then_some(());
    let mut offset = view.element_steps(gep.element(), indices, only_one)?;
    let (index, mut scale) = variable.filter(|&(index, _)| view.type_of(index) == Type::I64)?;
    let (mut counter, mut is_derived) = (index.as_local()?, false);
    for _ in 0..MAX_STEPS {
        let step = &body.function[counter];
        if step.opcode == Opcode::Phi {
            let is_own = shape.loops.headed_by(body.block(counter)) == shape.loops.innermost(body.block(id));
            return is_own.then_some(Linear { base, counter, scale, offset, is_derived });
        }
        let &[rest, constant] = view.operands(step) else { return None };
        match (step.opcode, view.int(constant)?) {
            (Opcode::Or, _) if !step.flags.contains(Flags::DISJOINT) => return None,
            (Opcode::Add | Opcode::Or, term) => offset = offset.wrapping_add(term.wrapping_mul(scale)),
            (Opcode::Mul, factor) => scale = scale.wrapping_mul(factor),
            (Opcode::Shl, count @ 0..64) => scale <<= count,
            _ => return None,
        }
        (is_derived, counter) = (stepped(body, shape, counter).is_none(), rest.as_local()?);
    }
    None
}

/// The address for a value of the counter, without the offset.
fn scaled(body: &mut Body, address: Linear, count: Value) -> Value {
    if let 1 | 2 | 4 | 8 = address.scale {
        let step = body.instruction(Opcode::GetElementPtr, Type::PTR).with_element(Type::int(8 * address.scale as u32));
        return body.insert(step, &[address.base, count]).into();
    }
    let bytes = match body.view().int(count) {
        Some(count) => body.int(Type::I64, count.wrapping_mul(address.scale)),
        None => body.with_constant(Opcode::Mul, count, address.scale),
    };
    body.offset(address.base, bytes)
}

fn displace(body: &mut Body, id: InstructionId, start: Value, offset: i64) {
    let offset = body.int(Type::I64, offset);
    let mut gep = body.function[id].with_element(Type::I8);
    gep.flags = Flags::empty();
    body.overwrite(id, gep, &[start, offset]);
}

/// How a loop enters and repeats with a counter.
struct Counter {
    start: Value,
    entry: Block,
    latch: Block,
    step: i64,
}

fn counter(body: &Body, shape: Shape, phi: InstructionId) -> Option<Counter> {
    let &[first, from_first, second, from_second] = body.view().operands(&body.function[phi]) else { return None };
    let (header, sides) =
        (body.block(phi), [(first, from_first, second, from_second), (second, from_second, first, from_first)]);
    sides.into_iter().find_map(|(start, entry, next, latch)| {
        let (entry, latch) = (entry.as_block()?, latch.as_block()?);
        let (_, step) = stepped(body, shape, next.as_local()?).filter(|found| found.0 == phi)?;
        let is_simple = shape.dominators.dominates(header, latch)
            && !shape.dominators.dominates(header, entry)
            && [entry, latch].iter().all(|&block| body.function.terminator(block).opcode == Opcode::Br);
        is_simple.then_some(Counter { start, entry, latch, step })
    })
}

/// Gives a pointer to each address that every round needs, and lets the others use those.
fn reduce_strength(body: &mut Body, shape: Shape, addresses: &[(InstructionId, Linear)]) {
    let phi = addresses[0].1.counter;
    let Some(Counter { start, entry, latch, step }) = counter(body, shape, phi) else { return };
    let mut pointers = SmallVec::<[((Value, i64), Value); MAX_POINTERS]>::new();
    for &(id, address) in addresses {
        let key = (address.base, address.scale);
        let is_invariant =
            address.base.as_local().is_none_or(|base| shape.dominators.dominates(body.block(base), entry));
        let is_wanted =
            is_invariant && pointers.len() < MAX_POINTERS && shape.dominators.dominates(body.block(id), latch);
        if is_wanted && pointers.iter().all(|known| known.0 != key) {
            body.go_before(body.terminator(entry));
            let first = scaled(body, address, start);
            body.go_before(phi);
            let pointer = body.insert(body.instruction(Opcode::Phi, Type::PTR), &[]);
            body.go_before(body.terminator(latch));
            let stride = body.int(Type::I64, step.wrapping_mul(address.scale));
            let next = body.offset(pointer.into(), stride);
            body.overwrite(pointer, body.function[pointer], &[first, entry.into(), next, latch.into()]);
            pointers.push((key, pointer.into()));
        }
        if let Some(&(_, pointer)) = pointers.iter().find(|known| known.0 == key) {
            displace(body, id, pointer, address.offset);
        }
    }
}
