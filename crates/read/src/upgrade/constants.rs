//! Constant expressions that LLVM 22 no longer has. Bodies compute them, and initialisers get their values.

use lowr_ir::limits::MAX_NESTING;
use lowr_ir::{
    Constant, ConstantKind, Constants, Flags, Function, IntPredicate, Linkage, Module, Opcode, Span, Type, Value, View,
};
use rustc_hash::FxHashMap;

pub fn has_old(pool: &Constants) -> bool {
    pool.items.iter().any(is_old)
}

/// Whether a constant is an expression that only an instruction can be today.
pub fn is_old(constant: &Constant) -> bool {
    use Opcode::*;
    let ConstantKind::Expression { opcode, .. } = constant.kind else { return false };
    !matches!(opcode, Add | Sub | Xor | Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast)
        && !matches!(opcode, GetElementPtr | ExtractElement | InsertElement | ShuffleVector)
}

/// The integers that a `bitcast` goes through if it is between address spaces, as it could be before LLVM 3.4.
pub fn integers_between(from: Type, to: Type) -> Option<Type> {
    let differs = from.scalar().is_ptr() && to.scalar().is_ptr() && from.address_space() != to.address_space();
    differs.then(|| from.with_scalar(Type::I64))
}

#[cold]
pub fn across_address_spaces(pool: &mut Constants, operand: Value, from: Type, to: Type) -> Option<Value> {
    let mut cast = |opcode, ty, operand| {
        let operands = Span::extend(&mut pool.operands, [operand]);
        pool.push(
            ty,
            ConstantKind::Expression { opcode, detail: 0, flags: Flags::empty(), element: Type::VOID, operands },
        )
    };
    let integer = cast(Opcode::PtrToInt, integers_between(from, to)?, operand);
    Some(cast(Opcode::IntToPtr, to, integer))
}

/// Gives each old expression of the module its value, where that is a number. Says whether any is left.
pub fn fold(module: &mut Module) -> bool {
    let no_body = Function::default();
    let mut folder = Folder { view: View::new(module, &no_body), known: FxHashMap::default() };
    let old = (0..module.constants.items.len()).filter(|&index| is_old(&module.constants.items[index]));
    let values: Vec<_> = old.map(|index| (index, folder.bits(module.constants.value(index as u32), 0))).collect();
    let Constants { items, bytes, .. } = &mut module.constants;
    for &(index, bits) in &values {
        match bits {
            Some(bits) if items[index].ty.bits() <= 64 => items[index].kind = ConstantKind::Bits(bits as u64),
            Some(bits) => items[index].kind = ConstantKind::Wide(Span::extend(bytes, bits.to_le_bytes())),
            None => {}
        }
    }
    values.iter().any(|value| value.1.is_none())
}

struct Folder<'f> {
    view: View<'f>,
    known: FxHashMap<Value, Option<u128>>,
}

impl Folder<'_> {
    /// Of a number, or a vector of them, that has at most 128.
    fn bits(&mut self, value: Value, depth: u32) -> Option<u128> {
        let (view, ty) = (self.view, self.view.type_of(value));
        let width = ty.bits().checked_mul(ty.lanes().max(1)).filter(|width| (1..=128).contains(width))?;
        if let Some(&known) = self.known.get(&value) {
            return known;
        }
        let bits = match view.constant(value) {
            _ if depth > MAX_NESTING || ty.is_vector() && view.module.data_layout.big_endian => None,
            Some((&Constant { kind: ConstantKind::Expression { opcode, detail, operands, .. }, .. }, pool)) => {
                (!ty.is_vector()).then(|| self.operation(opcode, detail, ty, operands.of(&pool.operands), depth + 1))?
            }
            _ if ty.is_vector() => (0..ty.lanes())
                .try_fold(0, |bits, lane| Some(bits | u128::from(view.lane(value, lane)?) << (lane * ty.bits()))),
            _ => {
                view.word(value, 0).zip(view.word(value, 1)).map(|(low, high)| u128::from(high) << 64 | u128::from(low))
            }
        };
        let bits = bits.map(|bits| bits & u128::MAX >> (128 - width));
        self.known.insert(value, bits);
        bits
    }

    fn operation(&mut self, opcode: Opcode, detail: u8, ty: Type, operands: &[Value], depth: u32) -> Option<u128> {
        let from = self.view.type_of(*operands.first()?);
        if opcode == Opcode::PtrToInt {
            return self.offset_from_null(operands[0]).map(u128::from);
        } else if opcode == Opcode::ICmp && from.is_ptr() {
            return self.test_for_null(*IntPredicate::ALL.get(usize::from(detail))?, operands);
        }
        match *operands.iter().map(|&operand| self.bits(operand, depth)).collect::<Option<Vec<_>>>()? {
            [bits] if opcode == Opcode::BitCast => Some(bits),
            [condition, if_true, if_false] if opcode == Opcode::Select => {
                Some(if condition != 0 { if_true } else { if_false })
            }
            [bits] if from.is_int() => of_integer(opcode, ty, bits, signed(bits, from)),
            [left, right] if from.is_int() => of_integers(opcode, detail, from, left, right),
            [bits] => of_floats(opcode, detail, ty, float(bits, from)?, 0.0),
            [left, right] => of_floats(opcode, detail, ty, float(left, from)?, float(right, from)?),
            _ => None,
        }
    }

    /// This is how a size or an offset was written. It is known if the module has a layout.
    fn offset_from_null(&self, pointer: Value) -> Option<u64> {
        let (view, module) = (self.view, self.view.module);
        let (constant, pool) = view.constant(pointer).filter(|_| !module.data_layout_text.is_empty())?;
        let ConstantKind::Expression { opcode: Opcode::GetElementPtr, element: mut ty, operands, .. } = constant.kind
        else {
            return None;
        };
        let &[base, first, ref rest @ ..] = operands.of(&pool.operands) else { return None };
        let mut offset = module.layout(ty).filter(|_| self.is_null(base))?.size.wrapping_mul(view.int(first)? as u64);
        for &index in rest {
            let (outer, index) = (ty, view.int(index)? as u64);
            ty = module.types.member(outer, if outer.is_struct() { index } else { 0 })?;
            let size = module.layout(ty)?.size;
            offset = offset.wrapping_add(if outer.is_struct() {
                module.field_offsets(outer)[index as usize]
            } else {
                size.wrapping_mul(index)
            });
        }
        Some(offset)
    }

    fn is_null(&self, value: Value) -> bool {
        matches!(self.view.constant(value), Some((Constant { kind: ConstantKind::Zero, .. }, _)))
    }

    fn test_for_null(&self, predicate: IntPredicate, operands: &[Value]) -> Option<u128> {
        let global = operands.iter().find_map(|operand| operand.as_global())?;
        let is_decided =
            operands.iter().any(|&it| self.is_null(it)) && self.view.module[global].linkage != Linkage::ExternWeak;
        (is_decided && predicate.is_equality()).then_some((predicate == IntPredicate::Ne).into())
    }
}

fn signed(bits: u128, ty: Type) -> i128 {
    (bits as i128) << (128 - ty.bits()) >> (128 - ty.bits())
}

fn float(bits: u128, ty: Type) -> Option<f64> {
    match ty {
        Type::FLOAT => Some(f32::from_bits(bits as u32).into()),
        _ => (ty == Type::DOUBLE).then(|| f64::from_bits(bits as u64)),
    }
}

fn of_integer(opcode: Opcode, ty: Type, unsigned: u128, signed: i128) -> Option<u128> {
    Some(match (opcode, ty) {
        (Opcode::Trunc | Opcode::ZExt, _) => unsigned,
        (Opcode::SExt, _) => signed as u128,
        (Opcode::UiToFp, Type::FLOAT) => (unsigned as f32).to_bits().into(),
        (Opcode::SiToFp, Type::FLOAT) => (signed as f32).to_bits().into(),
        (Opcode::UiToFp, Type::DOUBLE) => (unsigned as f64).to_bits().into(),
        (Opcode::SiToFp, Type::DOUBLE) => (signed as f64).to_bits().into(),
        _ => return None,
    })
}

fn of_integers(opcode: Opcode, detail: u8, ty: Type, left: u128, right: u128) -> Option<u128> {
    use IntPredicate::*;
    let (signed_left, signed_right, count) = (signed(left, ty), signed(right, ty), u32::try_from(right).ok());
    Some(match opcode {
        Opcode::Add => left.wrapping_add(right),
        Opcode::Sub => left.wrapping_sub(right),
        Opcode::Mul => left.wrapping_mul(right),
        Opcode::UDiv => left.checked_div(right)?,
        Opcode::URem => left.checked_rem(right)?,
        Opcode::SDiv => signed_left.checked_div(signed_right)? as u128,
        Opcode::SRem => signed_left.checked_rem(signed_right)? as u128,
        Opcode::Shl => left.checked_shl(count?)?,
        Opcode::LShr => left.checked_shr(count?)?,
        Opcode::AShr => signed_left.checked_shr(count?)? as u128,
        Opcode::And => left & right,
        Opcode::Or => left | right,
        Opcode::Xor => left ^ right,
        Opcode::ICmp => {
            let predicate = *IntPredicate::ALL.get(usize::from(detail))?;
            let order = if predicate.is_signed() { signed_left.cmp(&signed_right) } else { left.cmp(&right) };
            u128::from(match predicate {
                Eq | Ne => order.is_eq() == (predicate == Eq),
                Ugt | Sgt => order.is_gt(),
                Uge | Sge => order.is_ge(),
                Ult | Slt => order.is_lt(),
                Ule | Sle => order.is_le(),
            })
        }
        _ => return None,
    })
}

/// A `double` is so much wider than a `float` that rounding twice does no harm.
fn of_floats(opcode: Opcode, detail: u8, ty: Type, left: f64, right: f64) -> Option<u128> {
    let number = match opcode {
        Opcode::FpToUi => return Some(left as u128),
        Opcode::FpToSi => return Some(left as i128 as u128),
        Opcode::FCmp => {
            let bit = left.partial_cmp(&right).map_or(3, |order| [2, 0, 1][(order as i8 + 1) as usize]);
            return Some((detail >> bit & 1).into());
        }
        Opcode::FpExt | Opcode::FpTrunc => left,
        Opcode::FNeg => -left,
        Opcode::FAdd => left + right,
        Opcode::FSub => left - right,
        Opcode::FMul => left * right,
        Opcode::FDiv => left / right,
        Opcode::FRem => left % right,
        _ => return None,
    };
    match ty {
        Type::FLOAT => Some((number as f32).to_bits().into()),
        _ => (ty == Type::DOUBLE).then(|| number.to_bits().into()),
    }
}
