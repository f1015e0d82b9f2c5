//! The generic intrinsics that AArch64 has instructions for. The legaliser expands the rest.

use lowr_codegen::machine::{Anchor, Virtual};
use lowr_ir::{InstructionId, IntPredicate, Intrinsic, Result, Type, Value};

use super::{Selector, call, compare, extension, float, integer, stack, state, symbols, system, transfer, vector};
use crate::instructions::{Condition, Modifier, Op, Size, immediates};
use crate::registers::{GENERAL_64, SIMD_32, SIMD_64};

pub fn select(s: &mut Selector, id: InstructionId, intrinsic: Intrinsic, arguments: &[Value]) -> Result<()> {
    use Intrinsic::*;
    let (to, ty) = (s.result(id), s.view.function[id].ty);
    let size = Size::whole(ty);
    let unary = |s: &mut Selector, op: Op| op.at(size).n(s.register(arguments[0]));
    match intrinsic {
        Target(own) if own.code >= system::FIRST_CODE => system::select(s, id, own.code, arguments)?,
        Target(_) => vector::intrinsic(s, id, intrinsic, arguments)?,
        Memcpy | MemcpyInline | Memmove | Memset | MemsetInline => transfer::select(s, intrinsic, arguments),
        _ if ty.is_vector() || arguments.first().is_some_and(|&first| s.view.type_of(first).is_vector()) => {
            vector::intrinsic(s, id, intrinsic, arguments)?
        }
        SaddWithOverflow | UaddWithOverflow | SsubWithOverflow | UsubWithOverflow => {
            sum_with_overflow(s, intrinsic, to, arguments)
        }
        SmulWithOverflow | UmulWithOverflow => product_with_overflow(s, intrinsic == SmulWithOverflow, to, arguments),
        Smin | Smax | Umin | Umax => extreme(s, intrinsic, to, size, arguments),
        Abs => {
            let value = s.register(arguments[0]);
            Op::CmpNumber.at(size).n(value).emit(s);
            Op::Cneg.at(size).to(to).n(value).when(Condition::Minus).emit(s);
        }
        Bswap => unary(s, [Op::Rev16, Op::RevWord, Op::Rev][usize::from(Size::of(ty).0) - 1]).to(to).emit(s),
        Bitreverse => unary(s, Op::Rbit).to(to).emit(s),
        Ctlz => unary(s, Op::Clz).to(to).emit(s),
        Cttz => Op::Clz.at(size).to(to).n(unary(s, Op::Rbit).value(s)).emit(s),
        Ctpop => {
            let (bits, bytes) = (unary(s, Op::FmovIn).make(s, SIMD_64), Size::B.vector(false));
            let total = Op::Addv.at(bytes).n(Op::Cnt.at(bytes).n(bits).simd_value(s)).make(s, SIMD_32);
            float::cross(s, to, total, Size::W);
        }
        Fshl | Fshr => funnel_shift(s, intrinsic == Fshl, to, size, arguments),
        VaStart => stack::start_list(s, arguments[0])?,
        VaEnd => {}
        VaCopy => stack::copy_list(s, arguments[0], arguments[1]),
        Stacksave => symbols::address_of(s, to, Anchor::Outgoing, 0),
        Stackrestore => stack::restore(s, arguments[0]),
        Sponentry => symbols::address_of(s, to, Anchor::Incoming, 0),
        Frameaddress | Returnaddress | Addressofreturnaddress => {
            stack::inspect_frame(s, intrinsic, to, arguments.first().copied())?
        }
        Trap | Ubsantrap => trap(s, id, arguments),
        Debugtrap => Op::Brk.wide().number(0xf000).emit(s),
        ThreadlocalAddress | ThreadPointer => {
            let address =
                if intrinsic == ThreadPointer { symbols::thread_pointer(s) } else { s.register(arguments[0]) };
            s.copy(to, address);
        }
        _ if float::intrinsic(s, intrinsic, to, ty, arguments) => {}
        _ => state::select(s, intrinsic, to, ty, arguments)?,
    }
    Ok(())
}

/// The call may name a routine that takes the instruction's place.
fn trap(s: &mut Selector, id: InstructionId, arguments: &[Value]) {
    const SANITISER: i64 = 0x5500;
    let Some(name) = s.trap_routine(id) else {
        let code = arguments.first().and_then(|&code| s.view.unsigned(code));
        return Op::Brk.wide().number(code.map_or(1, |code| SANITISER | code as i64)).emit(s);
    };
    let codes = Vec::from_iter(arguments.iter().map(|&code| extension::extended(s, code, false, Size::W)));
    call::runtime(s, name, &codes, &[]);
}

fn sum_with_overflow(s: &mut Selector, intrinsic: Intrinsic, to: Virtual, arguments: &[Value]) {
    let (ops, condition) = match intrinsic {
        Intrinsic::SaddWithOverflow => ([Op::Adds, Op::AddsNumber], Condition::Overflow),
        Intrinsic::UaddWithOverflow => ([Op::Adds, Op::AddsNumber], Condition::HigherOrSame),
        Intrinsic::SsubWithOverflow => ([Op::Subs, Op::SubsNumber], Condition::Overflow),
        _ => ([Op::Subs, Op::SubsNumber], Condition::Lower),
    };
    let size = Size::whole(s.view.type_of(arguments[0]));
    let sum = match integer::constant(s, arguments[1]).filter(|&number| immediates::is_term(number)) {
        Some(number) => ops[1].at(size).number(number),
        None => ops[0].at(size).m(s.register(arguments[1])),
    };
    sum.to(to).n(s.register(arguments[0])).emit(s);
    compare::set(s, to.nth(1), condition);
}

/// The whole product must be the extension of its low half.
fn product_with_overflow(s: &mut Selector, signed: bool, to: Virtual, arguments: &[Value]) {
    let (left, right) = (s.register(arguments[0]), s.register(arguments[1]));
    let factors = |ops: [Op; 2]| ops[usize::from(signed)].wide().n(left).m(right);
    if s.view.type_of(arguments[0]) == Type::I32 {
        let whole = factors([Op::Umull, Op::Smull]).make(s, GENERAL_64);
        s.copy(to, whole);
        Op::CmpExtended.wide().n(whole).m(whole).modified(Modifier::extension(Size::W, signed)).emit(s);
    } else {
        let high = factors([Op::Umulh, Op::Smulh]).value(s);
        factors([Op::Mul; 2]).to(to).emit(s);
        Op::Cmp.wide().n(high).m(signed.then_some(to)).modified(Modifier::Asr).second(63).emit(s);
    }
    compare::set(s, to.nth(1), Condition::NotEqual);
}

fn extreme(s: &mut Selector, intrinsic: Intrinsic, to: Virtual, size: Size, arguments: &[Value]) {
    let first_wins = match intrinsic {
        Intrinsic::Smin => IntPredicate::Slt,
        Intrinsic::Smax => IntPredicate::Sgt,
        Intrinsic::Umin => IntPredicate::Ult,
        _ => IntPredicate::Ugt,
    };
    let (first, limit) = (s.register(arguments[0]), integer::constant(s, arguments[1]));
    let choice = match limit {
        Some(1) => Op::Csinc.at(size),
        Some(-1) => Op::Csinv.at(size),
        _ => Op::Csel.at(size).m(integer::or_zero(s, arguments[1])),
    };
    choice.to(to).n(first).when(compare::integers(s, first_wins, arguments[0], arguments[1])).emit(s);
}

/// By a constant, or else of a value with itself.
fn funnel_shift(s: &mut Selector, left: bool, to: Virtual, size: Size, arguments: &[Value]) {
    let (high, low, last) = (s.register(arguments[0]), s.register(arguments[1]), i64::from(size.bits() - 1));
    match integer::constant(s, arguments[2]).map(|count| count & last) {
        Some(0) => s.copy(to, if left { high } else { low }),
        Some(count) => {
            let shift = if high == low { Op::RorNumber.at(size) } else { Op::Extr.at(size).m(low) };
            shift.to(to).n(high).number(if left { -count & last } else { count }).emit(s);
        }
        None => {
            let count = integer::count(s, arguments[2], size);
            let count = if left { Op::Neg.at(Size::W).m(count).value(s) } else { count };
            Op::Ror.at(size).to(to).n(high).m(count).emit(s);
        }
    }
}
