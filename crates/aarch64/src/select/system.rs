//! The target's own intrinsics that have nothing to do with vectors: checksums, hints, barriers and exclusive accesses.

use lowr_codegen::machine::{Operand, Role, Virtual};
use lowr_ir::{AttributeKind, InstructionId, Module, Result, TargetIntrinsic, Type, Value, ensure};

use super::build::Build;
use super::{Selector, integer};
use crate::encode;
use crate::instructions::{Field, Op, Size, Traits, Word, names};

/// The code of the first of these. Those of NEON come before.
pub const FIRST_CODE: u16 = 0xf000;

/// The names after `llvm.aarch64.`, each with a letter for its result and for each parameter: `w` and `x` for integers,
/// `p` for a pointer, `-` for nothing and `2` for two of `x`. They go with [`OPS`].
const SIGNATURES: &str = "crc32b:www crc32h:www crc32w:www crc32x:wwx crc32cb:www crc32ch:www crc32cw:www crc32cx:wwx \
    cls:ww cls64:wx hint:-w dmb:-w dsb:-w isb:-w break:-w hlt:-w clrex:- get.fpcr:x get.fpsr:x set.fpcr:-x set.fpsr:-x \
    sdiv.i32:www sdiv.i64:xxx udiv.i32:www udiv.i64:xxx ldxr:xp ldaxr:xp stxr:wxp stlxr:wxp ldxp:2p ldaxp:2p stxp:wxxp \
    stlxp:wxxp prefetch:-pwwww";

#[rustfmt::skip]
const OPS: [(Op, Size); 34] = {
    use Op::*;
    let [b, h, w, x] = [Size::B, Size::H, Size::W, Size::X];
    [
        (Crc32, b), (Crc32, h), (Crc32, w), (Crc32x, x), (Crc32c, b), (Crc32c, h), (Crc32c, w), (Crc32cx, x),
        (Cls, w), (Cls, x), (Hint, x), (Dmb, x), (Dsb, x), (Isb, x), (Brk, x), (Hlt, x), (Clrex, x),
        (Mrs, x), (Mrs, x), (Msr, x), (Msr, x), (Sdiv, w), (Sdiv, x), (Udiv, w), (Udiv, x),
        (Ldxr, x), (Ldaxr, x), (Stxr, x), (Stlxr, x), (Ldxp, x), (Ldaxp, x), (Stxp, x), (Stlxp, x), (Prfm, x),
    ]
};

fn signatures() -> impl Iterator<Item = (&'static str, &'static str)> {
    SIGNATURES.split(' ').filter_map(|entry| entry.split_once(':'))
}

pub fn find(module: &Module, name: &[u8], ty: Type) -> Result<Option<TargetIntrinsic>> {
    let is_meant = |known: &str| matches!(name.strip_prefix(known.as_bytes()), Some([] | [b'.', b'p', b'0', ..]));
    let Some((index, (_, letters))) = signatures().enumerate().find(|(_, entry)| is_meant(entry.0)) else {
        return Ok(None);
    };
    let letter = |&ty: &Type| match ty {
        Type::I32 => 'w',
        Type::I64 => 'x',
        Type::PTR => 'p',
        Type::VOID => '-',
        _ if ty.is_struct() && module.types.fields(ty) == [Type::I64; 2] => '2',
        _ => '?',
    };
    let signature = module.types.signature(ty);
    let found = [&signature.result].into_iter().chain(&signature.parameters).map(letter);
    ensure!(found.eq(letters.chars()) && !signature.variadic, "the intrinsic is declared with the wrong type");
    let has_side_effects = !OPS[index].0.row().traits.contains(Traits::PURE);
    Ok(Some(TargetIntrinsic { code: FIRST_CODE + index as u16, has_side_effects }))
}

pub fn check_features(s: &Selector, op: Op, size: Size) -> Result<()> {
    let lacks = op.row().needs(size).map(|needed| needed - s.target.features).filter(|lacks| !lacks.is_empty());
    ensure!(
        lacks.is_none(),
        "the intrinsic needs the feature {}, which is off",
        lacks.map(|it| it.describe()).unwrap_or_default()
    );
    Ok(())
}

pub fn select(s: &mut Selector, id: InstructionId, code: u16, arguments: &[Value]) -> Result<()> {
    let (index, to) = (usize::from(code - FIRST_CODE), s.result(id));
    let (op, size) = OPS[index];
    check_features(s, op, size)?;
    let is_status = || signatures().nth(index).is_some_and(|entry| entry.0.ends_with("fpsr"));
    let register = || if is_status() { names::FLOAT_STATUS } else { names::FLOAT_CONTROL };
    match op {
        Op::Hint | Op::Dmb | Op::Dsb | Op::Isb | Op::Brk | Op::Hlt => {
            let number =
                integer::constant(s, arguments[0]).filter(|&number| encode::fits(&Word::wide(op).number(number)));
            op.wide().number(number.ok_or_else(|| s.unsupported("this argument of the intrinsic"))?).emit(s);
        }
        Op::Clrex => op.wide().emit(s),
        Op::Mrs => op.wide().to(to).number(register()).emit(s),
        Op::Msr => op.wide().d(s.register(arguments[0])).number(register()).emit(s),
        Op::Prfm => {
            let [writes, level, streams, is_data] =
                [1, 2, 3, 4].map(|index| integer::constant(s, arguments[index]).unwrap_or(0) as u8);
            super::state::prefetch(s, arguments[0], writes != 0, is_data != 0, (level & 3) << 1 | streams & 1);
        }
        Op::Ldxr | Op::Ldaxr => op.at(accessed(s, id, 0)?).to(to).n(s.register(arguments[0])).emit(s),
        Op::Ldxp | Op::Ldaxp => op
            .wide()
            .to(to)
            .n(s.register(arguments[0]))
            .emit_with(s, &[Operand::new(Role::Define, to.nth(1), Field::A as u8)]),
        Op::Stxr | Op::Stlxr => store_exclusive(s, op.at(accessed(s, id, 1)?), to, arguments),
        Op::Stxp | Op::Stlxp => {
            let high = s.register(arguments[1]);
            store_exclusive(s, op.wide().a(high), to, arguments);
        }
        _ => {
            op.at(size).to(to).n(s.register(arguments[0])).m(arguments.get(1).map(|&second| s.register(second))).emit(s)
        }
    }
    Ok(())
}

/// The size of what the pointer at this position points to.
fn accessed(s: &Selector, id: InstructionId, position: usize) -> Result<Size> {
    let list = s.view.call(&s.view.function[id]).site.attributes;
    let element = s.view.module.attributes.parameter(list, position).ty(AttributeKind::ElementType);
    let element = element.filter(|&ty| matches!(ty, Type::I8 | Type::I16 | Type::I32 | Type::I64 | Type::PTR));
    element.map(Size::of).ok_or_else(|| s.unsupported("an exclusive access without the type of an integer"))
}

/// The status must not share a register with any source.
fn store_exclusive(s: &mut Selector, store: Build, status: Virtual, arguments: &[Value]) {
    let store = store.d(s.register(arguments[0])).n(s.register(arguments[arguments.len() - 1]));
    store.emit_with(s, &[Operand::new(Role::DefineEarly, status, Field::M as u8)]);
}
