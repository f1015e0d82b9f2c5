//! AMDGPU's atomic intrinsics, which have become `atomicrmw`, and its first ones for buffers.

use lowr_ir::{Access, Align, AtomicOp, Flags, Instruction, Opcode, Ordering, Type, Value};

use super::{Builder, Step, matches};

const FLAT: u32 = 0;
const SHARED: u32 = 3;
const PRIVATE: i64 = 5;

pub fn step(name: &[u8]) -> Option<Step> {
    let is_current = matches("*.num*", name);
    table! { name;
        "atomic.inc.*" => |call| atomic(call, AtomicOp::UIncWrap),
        "atomic.dec.*" => |call| atomic(call, AtomicOp::UDecWrap),
        "atomic.cond.sub.*" => |call| atomic(call, AtomicOp::USubCond),
        "global.atomic.csub*" => |call| atomic(call, AtomicOp::USubSat),
        "{ds,global.atomic,flat.atomic}.fadd*" => |call| atomic(call, AtomicOp::FAdd),
        "{ds,global.atomic,flat.atomic}.fmin*" if !is_current => |call| atomic(call, AtomicOp::FMin),
        "{ds,global.atomic,flat.atomic}.fmax*" if !is_current => |call| atomic(call, AtomicOp::FMax),
        "buffer.{load,store}.*" => |call| buffer(call, 2),
        "buffer.atomic.*" => |call| buffer(call, 1),
    }
    None
}

/// Some have an ordering, a scope that was never heeded, and whether they are volatile.
fn atomic(call: &mut Builder, operation: AtomicOp) -> Option<Value> {
    let &[pointer, mut operand, ref options @ ..] = &call.arguments.clone()[..] else { return None };
    let ordering = match options.first().and_then(|&ordering| call.immediate(ordering)) {
        Some(2) => Ordering::Monotonic,
        Some(4) => Ordering::Acquire,
        Some(5) => Ordering::Release,
        Some(6) => Ordering::AcqRel,
        _ => Ordering::SeqCst,
    };
    let is_volatile = options.get(2).is_some_and(|&volatile| call.immediate(volatile) != Some(0));
    // Pairs of `bfloat` were passed as integers.
    if call.result == Type::vector(Type::I16, 2) {
        operand = call.convert(operand, call.result.with_scalar(Type::BFLOAT));
    }
    let (ty, space) = (call.ty(operand), Some(call.ty(pointer)).filter(|ty| ty.is_ptr())?.address_space());
    let align = Align::checked(call.module().data_layout.bits(ty) / 8).ok()?;
    let access = Access { ordering, scope: call.module().sync_scope(b"agent").ok()?, ..Access::plain(align) };
    let instruction = Instruction::new(Opcode::AtomicRmw, ty, 0).with_detail(operation as u8).with_access(access);
    let old = call
        .add(instruction.with_flags(if is_volatile { Flags::VOLATILE } else { Flags::empty() }), &[pointer, operand]);
    // These say that the instruction that the intrinsic stood for will do.
    if space != SHARED {
        call.attach(old, "amdgpu.no.fine.grained.memory", &[]);
    }
    if space != SHARED && operation == AtomicOp::FAdd && ty == Type::FLOAT {
        call.attach(old, "amdgpu.ignore.denormal.mode", &[]);
    }
    if space == FLAT {
        call.attach(old, "noalias.addrspace", &[PRIVATE, PRIVATE + 1]);
    }
    Some(call.convert(old, call.result))
}

/// After an index and an offset came `glc` and `slc`, or only the latter. They are now bits after a scalar offset.
fn buffer(call: &mut Builder, policies: usize) -> Option<Value> {
    let mut policy = 0;
    for bit in [1, 0].into_iter().take(policies) {
        policy |= call.arguments.pop().and_then(|argument| call.immediate(argument))? << bit;
    }
    let index = call.arguments.len().checked_sub(2)?;
    let has_index = call.immediate(call.arguments[index]) != Some(0);
    if !has_index {
        call.arguments.remove(index);
    }
    let (offset, policy) = (call.i32(0), call.i32(policy));
    let parts = str::from_utf8(call.name).ok()?.split('.').skip(1).take_while(|part| !part.ends_with(char::is_numeric));
    let name = format!("amdgcn.{}.{}", if has_index { "struct" } else { "raw" }, parts.collect::<Vec<_>>().join("."));
    let data = if call.result == Type::VOID { call.ty(*call.arguments.first()?) } else { call.result };
    call.with_argument(offset).with_argument(policy).as_call(&name, &[data])
}
