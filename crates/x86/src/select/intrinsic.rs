//! The generic intrinsics that x86 has instructions for. The legaliser expands the rest.

use lowr_codegen::machine::{Anchor, Virtual};
use lowr_ir::{InstructionId, IntPredicate, Intrinsic, Result, Type, Value};

use super::build::{Mem, defines, general_class, uses};
use super::{
    Selector, address, call, compare, extension, float, integer, memory, stack, state, symbols, transfer, vector, x87,
};
use crate::features::Features;
use crate::instructions::{Condition, Op, Width};
use crate::registers::{RAX, RCX, RDX};

pub fn select(s: &mut Selector, id: InstructionId, intrinsic: Intrinsic, arguments: &[Value]) -> Result<()> {
    use Intrinsic::*;
    let (to, ty) = (s.result(id), s.view.function[id].ty);
    let is_word = matches!(ty, Type::I32 | Type::I64);
    let is_sse = matches!(ty, Type::FLOAT | Type::DOUBLE);
    match intrinsic {
        Target(claimed) => vector::own::select(s, id, claimed.into(), arguments)?,
        _ if ty.is_vector() || matches!(intrinsic, SignBits | MaskedStore | MaskedScatter | MaskedCompressstore) => {
            vector::intrinsic(s, id, intrinsic, arguments)?
        }
        Memcpy | MemcpyInline | Memmove | Memset | MemsetInline => transfer::select(s, intrinsic, arguments),
        SaddWithOverflow | UaddWithOverflow | SsubWithOverflow | UsubWithOverflow | SmulWithOverflow
        | UmulWithOverflow => {
            with_overflow(s, intrinsic, to, arguments);
        }
        Smin | Smax | Umin | Umax if ty.is_int() => extreme(s, intrinsic, to, ty, arguments),
        Abs if ty.is_int() => {
            let value = s.register(arguments[0]);
            let negated = Op::Neg.sized(Width::exact(ty)).rm(value).value(s);
            compare::choose(s, Width::whole(ty), Condition::Sign, to, value, negated);
        }
        Bswap if is_word && s.target.has(Features::MOVBE) && s.foldable_load(arguments[0]).is_some() => {
            Op::Movbe.sized(Width::exact(ty)).to(to).rm(memory::operand(s, arguments[0])).emit(s)
        }
        Bswap if is_word => Op::Bswap.sized(Width::exact(ty)).to(to).reg(s.register(arguments[0])).emit(s),
        Bswap if ty == Type::I16 => {
            Op::RolNumber.sized(Width::Word).to(to).rm(s.register(arguments[0])).number(8).emit(s)
        }
        Ctpop if is_word => Op::Popcnt.sized(Width::exact(ty)).to(to).rm(memory::operand(s, arguments[0])).emit(s),
        Ctlz | Cttz if is_word => count_zeroes(s, intrinsic == Ctlz, to, ty, arguments),
        Fshl | Fshr if is_word => funnel_shift(s, intrinsic == Fshl, to, Width::exact(ty), arguments),

        Sqrt if is_sse => float::square_root(s, to, ty, arguments[0]),
        Fabs if is_sse => float::absolute(s, to, ty, arguments[0]),
        Copysign if is_sse => float::copy_sign(s, to, ty, arguments[0], arguments[1]),
        Fma | Fmuladd if is_sse => float::multiply_add(s, to, ty, arguments),
        Floor | Ceil | Trunc | Rint | Nearbyint | Roundeven if is_sse => {
            float::round(s, to, ty, intrinsic, arguments[0])
        }
        Sqrt if ty == Type::X86_FP80 => x87::apply(s, Some(Op::Fsqrt), to, ty, arguments),
        Fabs if ty == Type::X86_FP80 => x87::apply(s, Some(Op::Fabs), to, ty, arguments),

        VaStart => stack::start_list(s, arguments[0])?,
        VaEnd => {}
        VaCopy => stack::copy_list(s, arguments[0], arguments[1])?,
        Stacksave => address::address_of(s, to, Anchor::Outgoing, 0),
        Stackrestore => stack::restore(s, arguments[0]),
        Frameaddress => Op::Lea.sized(Width::Qword).to(to).rm(stack::frame(s, arguments[0])?).emit(s),
        Returnaddress if s.view.int(arguments[0]) == Some(0) => {
            memory::load_part(s, to, Type::PTR, Mem::in_frame(Anchor::Incoming).plus(8u64.wrapping_neg()));
        }
        Returnaddress => Op::Mov.sized(Width::Qword).to(to).rm(stack::frame(s, arguments[0])?.plus(8)).emit(s),
        Addressofreturnaddress => address::address_of(s, to, Anchor::Incoming, -8),

        Trap | Ubsantrap => trap(s, id, arguments),
        Debugtrap => Op::Int3.plain().emit(s),
        Prefetch => prefetch(s, arguments),
        ThreadlocalAddress | ThreadPointer => {
            let address =
                if intrinsic == ThreadPointer { symbols::thread_pointer(s) } else { s.register(arguments[0]) };
            s.copy(to, address);
        }
        _ => state::select(s, intrinsic, to, ty, arguments)?,
    }
    Ok(())
}

/// The call may name a routine that takes the instruction's place.
fn trap(s: &mut Selector, id: InstructionId, arguments: &[Value]) {
    let Some(name) = s.trap_routine(id) else { return Op::Ud2.plain().emit(s) };
    let codes = Vec::from_iter(arguments.iter().map(|&code| extension::extended(s, code, false, Width::Dword)));
    call::runtime(s, name, &codes);
}

fn with_overflow(s: &mut Selector, intrinsic: Intrinsic, to: Virtual, arguments: &[Value]) {
    use Intrinsic::*;
    let subtracts = matches!(intrinsic, SsubWithOverflow | UsubWithOverflow);
    let ((left, right), width) =
        (integer::ordered(s, arguments, !subtracts), Width::exact(s.view.type_of(arguments[0])));
    match intrinsic {
        SmulWithOverflow => Op::Imul.sized(width).to(to).reg(s.register(left)).rm(memory::operand(s, right)).emit(s),
        UmulWithOverflow => {
            let (left, high) = (s.register(left), s.temporary(general_class(width)));
            Op::Mul
                .sized(width)
                .rm(memory::operand(s, right))
                .emit_with(s, &[defines(to, RAX), defines(high, RDX), uses(left, RAX)]);
        }
        _ => integer::arithmetic(s, if subtracts { &integer::SUB } else { &integer::ADD }, width, to, left, right),
    }
    let carries = matches!(intrinsic, UaddWithOverflow | UsubWithOverflow);
    Op::Set.plain().when(if carries { Condition::Below } else { Condition::Overflow }).to(to.nth(1)).emit(s);
}

fn extreme(s: &mut Selector, intrinsic: Intrinsic, to: Virtual, ty: Type, arguments: &[Value]) {
    let first_wins = match intrinsic {
        Intrinsic::Smin => IntPredicate::Slt,
        Intrinsic::Smax => IntPredicate::Sgt,
        Intrinsic::Umin => IntPredicate::Ult,
        _ => IntPredicate::Uge,
    };
    let (first, second) = (s.register(arguments[0]), s.register(arguments[1]));
    match integer::immediate(s, arguments[1]) {
        Some(limit) => compare::with_constant(s, Width::exact(ty), first.into(), limit),
        None => Op::Cmp.sized(Width::exact(ty)).reg(first).rm(second).emit(s),
    }
    compare::choose(s, Width::whole(ty), Condition::of(first_wins), to, first, second);
}

/// The older instructions find a bit's position, and leave the result undefined for zero.
fn count_zeroes(s: &mut Selector, leading: bool, to: Virtual, ty: Type, arguments: &[Value]) {
    let (width, bits, value) = (Width::exact(ty), i64::from(ty.bits()), memory::operand(s, arguments[0]));
    let (feature, count, scan) =
        if leading { (Features::LZCNT, Op::Lzcnt, Op::Bsr) } else { (Features::BMI, Op::Tzcnt, Op::Bsf) };
    // An older processor takes `tzcnt` for `bsf`, which differs only for zero; a newer one runs it faster.
    if s.target.has(feature) || (!leading && arguments[1] == Value::TRUE) {
        return count.sized(width).to(to).rm(value).emit(s);
    }
    let mut position = scan.sized(width).rm(value).value(s);
    if arguments[1] != Value::TRUE {
        let for_zero = integer::in_register(s, width, if leading { 2 * bits - 1 } else { bits });
        position = Op::Cmov.sized(width).when(Condition::Equal).reg(position).rm(for_zero).value(s);
    }
    if leading { Op::XorNumber.plain().to(to).rm(position).number(bits - 1).emit(s) } else { s.copy(to, position) }
}

fn funnel_shift(s: &mut Selector, left: bool, to: Virtual, width: Width, arguments: &[Value]) {
    let (high, low, count) = (arguments[0], arguments[1], arguments[2]);
    if high == low {
        let ops = if left { [Op::Rol, Op::RolNumber] } else { [Op::Ror, Op::RorNumber] };
        return integer::shift(s, ops, width, to, high, count);
    }
    let (ops, kept, incoming) =
        if left { ([Op::Shld, Op::ShldNumber], high, low) } else { ([Op::Shrd, Op::ShrdNumber], low, high) };
    let (kept, incoming) = (s.register(kept), s.register(incoming));
    match integer::constant(s, count) {
        Some(count) => ops[1].sized(width).to(to).rm(kept).reg(incoming).number(count & 63).emit(s),
        None => {
            let count = s.register(count);
            ops[0].sized(width).to(to).rm(kept).reg(incoming).emit_with(s, &[uses(count, RCX)]);
        }
    }
}

fn prefetch(s: &mut Selector, arguments: &[Value]) {
    const BY_LOCALITY: [Op; 4] = [Op::PrefetchNta, Op::PrefetchT2, Op::PrefetchT1, Op::PrefetchT0];
    let is_for_data = s.view.int(arguments[3]) != Some(0);
    if let (Some(locality), true) = (s.view.unsigned(arguments[2]), is_for_data) {
        BY_LOCALITY[locality.min(3) as usize].plain().rm(address::of(s, arguments[0])).emit(s);
    }
}
