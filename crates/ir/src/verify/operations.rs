//! The typing rules of the operations that compute a value or touch memory, as instructions and as constants.

use super::{require, require_kind, require_pointer, require_type, sized_type, value_type};
use crate::{
    AtomicOp, ConstantKind, Error, Instruction, Opcode, Ordering, Result, Type, Value, View, bail, ensure, print,
};

#[inline(always)]
pub(super) fn check(view: View, instruction: &Instruction, operands: &[Value]) -> Result<()> {
    use Opcode::*;
    let (opcode, ty) = (instruction.opcode, instruction.ty);
    match (opcode, operands) {
        (Load, &[pointer]) => load_or_store(view, instruction, ty, pointer),
        (Store, &[value, pointer]) => load_or_store(view, instruction, view.type_of(value), pointer),
        (GetElementPtr, [base, indices @ ..]) => address(view, instruction, *base, indices),
        (ICmp | FCmp, &[left, right]) => compare(view, instruction, view.type_of(left), view.type_of(right)),
        (_, &[left, right]) if opcode.is_binary() => {
            require_type(view, "the first operand", view.type_of(left), ty)?;
            require_type(view, "the second operand", view.type_of(right), ty)?;
            arithmetic(view, ty, opcode >= FAdd)
        }
        (_, &[operand]) if opcode.is_cast() => cast(view, opcode, view.type_of(operand), ty),
        _ => rarer(view, instruction, operands),
    }
}

#[inline(never)]
fn rarer(view: View, instruction: &Instruction, operands: &[Value]) -> Result<()> {
    use Opcode::*;
    let ty = instruction.ty;
    match (instruction.opcode, operands) {
        (Alloca, &[count]) => {
            sized_type(view, instruction.element())?;
            require_integer(view, "the count", count)?;
            require_pointer(view, "the result", ty)
        }
        (Select, &[condition, if_true, if_false]) => {
            let condition = view.type_of(condition);
            if condition != Type::I1 {
                require_type(view, "the condition", condition, ty.with_scalar(Type::I1))?;
            }
            require_type(view, "the first choice", view.type_of(if_true), ty)?;
            require_type(view, "the second choice", view.type_of(if_false), ty)?;
            require(ty != Type::TOKEN, "a token cannot be selected").and_then(|()| value_type(view, ty))
        }
        (opcode @ (FNeg | Freeze), &[operand]) => {
            require_type(view, "the operand", view.type_of(operand), ty)?;
            if opcode == FNeg { arithmetic(view, ty, true) } else { value_type(view, ty) }
        }
        (VaArg, &[list]) => require_pointer(view, "the list", view.type_of(list)).and_then(|()| sized_type(view, ty)),
        (ExtractElement, &[vector, index]) => lane(view, view.type_of(vector), ty, index),
        (InsertElement, &[vector, element, index]) => {
            require_type(view, "the vector", view.type_of(vector), ty)?;
            lane(view, ty, view.type_of(element), index)
        }
        (ShuffleVector, &[left, right, mask]) => shuffle(view, ty, [left, right].map(|it| view.type_of(it)), mask),
        (ExtractValue, [aggregate, path @ ..]) => member(view, view.type_of(*aggregate), ty, path),
        (InsertValue, [aggregate, value, path @ ..]) => {
            require_type(view, "the aggregate", view.type_of(*aggregate), ty)?;
            member(view, ty, view.type_of(*value), path)
        }
        (Fence, []) => require(instruction.access().ordering >= Ordering::Acquire, "a fence must acquire or release"),
        (CmpXchg, &[pointer, expected, new]) => {
            require_type(view, "the new value", view.type_of(new), view.type_of(expected))?;
            compare_exchange(view, instruction, pointer, view.type_of(new))
        }
        (AtomicRmw, &[pointer, value]) => {
            require_type(view, "the operand", view.type_of(value), ty)?;
            read_modify_write(view, instruction, pointer)
        }
        (opcode, _) => Err(malformed(opcode)),
    }
}

#[cold]
pub(super) fn malformed(opcode: Opcode) -> Error {
    Error::new(format!("'{}' cannot stand here, or has the wrong operands", opcode.name()))
}

fn require_integer(view: View, what: &str, value: Value) -> Result<()> {
    let ty = view.type_of(value);
    require_kind(view, what, ty, ty.is_int(), "an integer")
}

#[inline(always)]
fn arithmetic(view: View, ty: Type, is_float: bool) -> Result<()> {
    if is_float {
        require_kind(view, "the operands", ty, ty.scalar().is_float(), "floating-point")
    } else {
        require_kind(view, "the operands", ty, ty.is_int() || ty.scalar().is_int(), "integers")
    }
}

#[inline(always)]
fn compare(view: View, instruction: &Instruction, left: Type, right: Type) -> Result<()> {
    require_type(view, "the second operand", right, left)?;
    require_type(view, "the result", instruction.ty, left.with_scalar(Type::I1))?;
    let is_float = instruction.opcode == Opcode::FCmp;
    if !is_float && left.scalar().is_ptr() { Ok(()) } else { arithmetic(view, left, is_float) }
}

#[inline(never)]
fn cast(view: View, opcode: Opcode, whole_from: Type, whole_to: Type) -> Result<()> {
    use Opcode::*;
    let (from, to) = (whole_from.scalar(), whole_to.scalar());
    let same_shape = whole_from.with_scalar(Type::I1) == whole_to.with_scalar(Type::I1);
    let is_valid = match opcode {
        Trunc => from.is_int() && to.is_int() && from.bits() > to.bits(),
        ZExt | SExt => from.is_int() && to.is_int() && from.bits() < to.bits(),
        FpTrunc => from.is_float() && to.is_float() && from.bits() > to.bits(),
        FpExt => from.is_float() && to.is_float() && from.bits() < to.bits(),
        FpToUi | FpToSi => from.is_float() && to.is_int(),
        UiToFp | SiToFp => from.is_int() && to.is_float(),
        PtrToInt | PtrToAddr => from.is_ptr() && to.is_int(),
        IntToPtr => from.is_int() && to.is_ptr(),
        AddrSpaceCast => from.is_ptr() && to.is_ptr() && from != to,
        _ => has_same_bits(whole_from, whole_to),
    };
    if !is_valid || !same_shape && opcode != BitCast {
        let [from, to] = [whole_from, whole_to].map(|ty| print::ty(view.module, ty));
        bail!("'{}' cannot turn '{from}' into '{to}'", opcode.name());
    }
    Ok(())
}

fn has_same_bits(from: Type, to: Type) -> bool {
    const AMX_BITS: u32 = 8192;
    let size =
        |ty: Type| (if ty == Type::X86_AMX { AMX_BITS } else { ty.bits() * ty.lanes().max(1) }, ty.is_scalable());
    if from.scalar().is_ptr() {
        from.scalar() == to.scalar() && from.lanes().max(1) == to.lanes().max(1) && size(from) == size(to)
    } else {
        size(from).0 != 0 && size(from) == size(to)
    }
}

#[inline(always)]
fn load_or_store(view: View, instruction: &Instruction, ty: Type, pointer: Value) -> Result<()> {
    require_pointer(view, "the address", view.type_of(pointer))?;
    sized_type(view, ty)?;
    if instruction.is_plain_access() { Ok(()) } else { ordered_load_or_store(view, instruction, ty) }
}

fn ordered_load_or_store(view: View, instruction: &Instruction, ty: Type) -> Result<()> {
    match (instruction.opcode, instruction.access().ordering) {
        (_, Ordering::NotAtomic) => Ok(()),
        (Opcode::Load, Ordering::Release | Ordering::AcqRel) => bail!("a load cannot release"),
        (Opcode::Store, Ordering::Acquire | Ordering::AcqRel) => bail!("a store cannot acquire"),
        _ => atomic_size(view, ty),
    }
}

fn atomic_size(view: View, ty: Type) -> Result<()> {
    let bits = view.module.data_layout.bits(ty);
    require_kind(view, "an atomic operand", ty, bits >= 8 && bits.is_power_of_two(), "a number of 2^n bytes")
}

fn atomic_update(view: View, instruction: &Instruction, pointer: Value, ty: Type) -> Result<()> {
    require_pointer(view, "the address", view.type_of(pointer))?;
    require(instruction.access().ordering >= Ordering::Monotonic, "the ordering must be at least 'monotonic'")?;
    atomic_size(view, ty)
}

fn compare_exchange(view: View, instruction: &Instruction, pointer: Value, ty: Type) -> Result<()> {
    require_kind(view, "the operands", ty, ty.is_int() || ty.is_ptr(), "integers or pointers")?;
    let is_valid = matches!(instruction.access().failure, Ordering::Monotonic | Ordering::Acquire | Ordering::SeqCst);
    require(is_valid, "the ordering on failure must be 'monotonic', 'acquire' or 'seq_cst'")?;
    require(view.module.types.fields(instruction.ty) == [ty, Type::I1], "the result must be the value and a flag")?;
    atomic_update(view, instruction, pointer, ty)
}

fn read_modify_write(view: View, instruction: &Instruction, pointer: Value) -> Result<()> {
    use AtomicOp::*;
    let ty = instruction.ty;
    match instruction.atomic_op() {
        Xchg => require_kind(view, "the operand", ty, !ty.is_vector(), "a scalar")?,
        FAdd | FSub | FMax | FMin | FMaximum | FMinimum => arithmetic(view, ty, true)?,
        _ => require_kind(view, "the operand", ty, ty.is_int(), "an integer")?,
    }
    atomic_update(view, instruction, pointer, ty)
}

#[inline(never)]
fn address(view: View, instruction: &Instruction, base: Value, indices: &[Value]) -> Result<()> {
    let (mut result, mut element) = (view.type_of(base), instruction.element());
    require_kind(view, "the base", result, result.scalar().is_ptr(), "a pointer")?;
    sized_type(view, element)?;
    for (position, &index) in indices.iter().enumerate() {
        let ty = view.type_of(index);
        if !ty.is_int() {
            require_kind(view, "an index", ty, ty.scalar().is_int(), "an integer")?;
            let spread = Type::checked_vector(result.scalar(), ty.lanes().into(), ty.is_scalable())?;
            require(result.is_ptr() || result == spread, "the vectors of a 'getelementptr' must be of one length")?;
            result = spread;
        }
        if position > 0 {
            element = step_into(view, element, index, ty)?;
        }
    }
    require_type(view, "the result", instruction.ty, result)
}

#[inline]
fn step_into(view: View, outer: Type, index: Value, index_type: Type) -> Result<Type> {
    let types = &view.module.types;
    if !outer.is_struct() {
        let element = types.array_parts(outer).map(|parts| parts.0).or(outer.is_vector().then(|| outer.scalar()));
        return element.ok_or_else(|| super::wrong_type(view, "what is indexed", "an aggregate or a vector", outer));
    }
    require_type(view, "the index of a field", index_type.scalar(), Type::I32)?;
    let number = view.unsigned(index).or_else(|| uniform_lane(view, index));
    let field = number.and_then(|number| types.fields(outer).get(number as usize));
    field.copied().ok_or_else(|| Error::new("the index of a field must be a constant within the struct"))
}

/// What every lane of a constant vector of `i32` holds, if they agree.
fn uniform_lane(view: View, vector: Value) -> Option<u64> {
    let mut first = None;
    all_lanes(view, vector, |lane| lane.is_some() && *first.get_or_insert(lane) == lane).then_some(first??)
}

/// Whether `vector` is a plain constant of `i32`s whose lanes all pass `test`. An undefined one is `None`.
fn all_lanes(view: View, vector: Value, mut test: impl FnMut(Option<u64>) -> bool) -> bool {
    let Some((constant, pool)) = view.constant(vector).filter(|it| it.0.ty.is_vector()) else { return false };
    let mut test_value =
        |&lane: &Value| (view.is_undefined(lane) || view.int(lane).is_some()) && test(view.unsigned(lane));
    match constant.kind {
        ConstantKind::Splat(lane) => test_value(&lane),
        ConstantKind::Aggregate(lanes) => lanes.of(&pool.operands).iter().all(test_value),
        ConstantKind::Zero => test(Some(0)),
        ConstantKind::Undef | ConstantKind::Poison => test(None),
        ConstantKind::Data(bytes) => {
            bytes.of(&pool.bytes).as_chunks().0.iter().all(|&lane| test(Some(u32::from_le_bytes(lane).into())))
        }
        _ => false,
    }
}

fn lane(view: View, vector: Type, element: Type, index: Value) -> Result<()> {
    require_kind(view, "the first operand", vector, vector.is_vector(), "a vector")?;
    require_type(view, "the element", element, vector.scalar())?;
    require_integer(view, "the index", index)
}

fn shuffle(view: View, result: Type, [left, right]: [Type; 2], mask: Value) -> Result<()> {
    require_kind(view, "the first operand", left, left.is_vector(), "a vector")?;
    require_type(view, "the second operand", right, left)?;
    let is_like_left =
        result.is_vector() && result.scalar() == left.scalar() && result.is_scalable() == left.is_scalable();
    require_kind(view, "the result", result, is_like_left, "a vector of the operands' elements")?;
    require_type(view, "the mask", view.type_of(mask), result.with_scalar(Type::I32))?;
    let count = 2 * u64::from(left.lanes());
    ensure!(
        all_lanes(view, mask, |lane| lane.is_none_or(|lane| lane < count)),
        "the mask must be a constant whose lanes are below {count}"
    );
    Ok(())
}

fn member(view: View, mut ty: Type, expected: Type, path: &[Value]) -> Result<()> {
    require(!path.is_empty(), "there must be at least one index")?;
    for &index in path {
        require_kind(view, "what is indexed", ty, ty.is_aggregate(), "an array or a struct")?;
        let member = view.unsigned(index).and_then(|index| view.module.types.member(ty, index));
        ty = member.ok_or_else(|| Error::new("an index is past the aggregate's end"))?;
    }
    require_type(view, "the member", expected, ty)
}
