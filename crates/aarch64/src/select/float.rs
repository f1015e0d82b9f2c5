//! Scalar floats, and the moves between the two kinds of register.

use lowr_codegen::Goal;
use lowr_codegen::machine::{PoolEntry, Virtual};
use lowr_ir::{Flags, Instruction, InstructionId, Intrinsic, Opcode, Type, Value};

use super::{Selector, build, memory};
use crate::features::Features;
use crate::instructions::{Op, Pseudo, Size, immediates};
use crate::registers::{SIMD_128, is_general};

/// With zero bits, it may be of any size.
pub fn number(s: &mut Selector, to: Virtual, size: Size, bits: u64) {
    if bits == 0 {
        return if s.target.has(Features::NEON) { Op::MoviMask.at(Size::D.vector(true)) } else { Op::FmovZero.wide() }
            .to(to)
            .emit(s);
    }
    let whole = size.at_least_word();
    let changes =
        || immediates::differing_halves(immediates::nearest_constant(bits as i64, whole), bits as i64, whole).count();
    match immediates::float(bits, size).filter(|_| size != Size::H) {
        Some(code) => Op::FmovNumber.at(size).to(to).number(code.into()).emit(s),
        None if changes() <= 1 => {
            build::constant(s, Pseudo::FloatNumber.at(whole, super::integer::wrapped(bits as i64, whole)), to)
        }
        None => {
            let entry = s.pooled(PoolEntry::Bits { bits: bits.into(), size: 8 });
            memory::load_from_pool(s, to, size, entry);
        }
    }
}

/// `value` less a negation, and whether there was one.
fn unnegated(s: &Selector, value: Value) -> (Value, bool) {
    s.foldable(value).filter(|it| it.opcode == Opcode::FNeg).map_or((value, false), |it| (s.view.operands(it)[0], true))
}

pub fn arithmetic(s: &mut Selector, id: InstructionId, instruction: &Instruction) {
    let (to, size, operands) = (s.result(id), Size::of(instruction.ty), s.view.operands(instruction));
    let may_fuse = |it: &Instruction| it.flags.contains(Flags::CONTRACT) && s.goal != Goal::Quick;
    let factors = |index: usize| {
        let product = s
            .foldable(operands[index])
            .filter(|it| it.opcode == Opcode::FMul && may_fuse(it) && may_fuse(instruction))?;
        Some([s.view.operands(product)[0], s.view.operands(product)[1], operands[1 - index]])
    };
    let op = match instruction.opcode {
        Opcode::FNeg => return Op::Fneg.at(size).to(to).n(s.register(operands[0])).emit(s),
        Opcode::FMul => Op::Fmul,
        Opcode::FDiv => Op::Fdiv,
        opcode => match (factors(0), factors(1), opcode == Opcode::FSub) {
            (Some(terms), _, subtracts) => return multiply_add(s, to, size, &terms, [false, subtracts]),
            (_, Some(terms), subtracts) => return multiply_add(s, to, size, &terms, [subtracts, false]),
            (.., true) => Op::Fsub,
            (.., false) => Op::Fadd,
        },
    };
    op.at(size).to(to).n(s.register(operands[0])).m(s.register(operands[1])).emit(s);
}

/// `negates` is for the product and for the addend.
fn multiply_add(s: &mut Selector, to: Virtual, size: Size, terms: &[Value], negates: [bool; 2]) {
    let [left, right, addend] = [0, 1, 2].map(|index| unnegated(s, terms[index]));
    let op = [[Op::Fmadd, Op::Fnmsub], [Op::Fmsub, Op::Fnmadd]][usize::from(negates[0] ^ left.1 ^ right.1)]
        [usize::from(negates[1] ^ addend.1)];
    op.at(size).to(to).n(s.register(left.0)).m(s.register(right.0)).a(s.register(addend.0)).emit(s);
}

pub fn convert(s: &mut Selector, id: InstructionId, instruction: &Instruction, value: Value) {
    let (from, into) = (Size::of(s.view.type_of(value)), Size::of(instruction.ty));
    let by_width = |ops: [Op; 2], integer: Size| ops[usize::from(integer == Size::X)];
    let build = match (instruction.opcode, from, into) {
        (Opcode::FpToSi, ..) => by_width([Op::FcvtzsWord, Op::Fcvtzs], into).at(from),
        (Opcode::FpToUi, ..) => by_width([Op::FcvtzuWord, Op::Fcvtzu], into).at(from),
        (Opcode::SiToFp, ..) => by_width([Op::ScvtfWord, Op::Scvtf], from).at(into),
        (Opcode::UiToFp, ..) => by_width([Op::UcvtfWord, Op::Ucvtf], from).at(into),
        (_, Size::H, _) => by_width([Op::FcvtHalfToSingle, Op::FcvtHalfToDouble], into).at(from),
        (_, _, Size::H) => Op::FcvtToHalf.at(from),
        _ => by_width([Op::FcvtToSingle, Op::FcvtToDouble], into).at(from),
    };
    build.to(s.result(id)).n(s.register(value)).emit(s);
}

/// Returns false if the intrinsic is not one of floats.
pub fn intrinsic(s: &mut Selector, intrinsic: Intrinsic, to: Virtual, ty: Type, arguments: &[Value]) -> bool {
    use Intrinsic::*;
    let Some(size) = arguments.first().map(|&it| s.view.type_of(it)).filter(|ty| ty.is_float()).map(Size::of) else {
        return false;
    };
    let by_width = |ops: [Op; 2]| ops[usize::from(ty == Type::I64)];
    let op = match intrinsic {
        Fma | Fmuladd => {
            multiply_add(s, to, size, arguments, [false; 2]);
            return true;
        }
        Lrint | Llrint => {
            let rounded = Op::Frintx.at(size).n(s.register(arguments[0])).simd_value(s);
            by_width([Op::FcvtzsWord, Op::Fcvtzs]).at(size).to(to).n(rounded).emit(s);
            return true;
        }
        Sqrt => Op::Fsqrt,
        Fabs => Op::Fabs,
        Floor => Op::Frintm,
        Ceil => Op::Frintp,
        Trunc => Op::Frintz,
        Rint => Op::Frintx,
        Nearbyint => Op::Frinti,
        Round => Op::Frinta,
        Roundeven => Op::Frintn,
        Minnum => Op::Fminnm,
        Maxnum => Op::Fmaxnm,
        Minimum => Op::Fmin,
        Maximum => Op::Fmax,
        Lround | Llround => by_width([Op::FcvtasWord, Op::Fcvtas]),
        FptosiSat => by_width([Op::FcvtzsWord, Op::Fcvtzs]),
        FptouiSat => by_width([Op::FcvtzuWord, Op::Fcvtzu]),
        _ => return false,
    };
    op.at(size).to(to).n(s.register(arguments[0])).m(arguments.get(1).map(|&second| s.register(second))).emit(s);
    true
}

/// One that changes the kind of register.
pub fn bitcast(s: &mut Selector, id: InstructionId, value: Value) {
    let (to, from, size) = (s.result(id), s.register(value), Size::of(s.view.type_of(value)).entire());
    if size != Size::Q {
        cross(s, to, from, size);
    } else if is_general(s.machine.class(to)) {
        cross(s, to, from, Size::D);
        Op::FmovUpperOut.wide().to(to.nth(1)).n(from).second(1).emit(s);
    } else {
        let low = Op::FmovIn.wide().n(from).make(s, SIMD_128);
        Op::FmovUpperIn.wide().to(to).d(low).n(from.nth(1)).second(1).emit(s);
    }
}

/// Copies up to 64 bits to the other kind of register.
pub fn cross(s: &mut Selector, to: Virtual, from: Virtual, size: Size) {
    if is_general(s.machine.class(to)) { Op::FmovOut } else { Op::FmovIn }
        .at(size.at_least_word())
        .to(to)
        .n(from)
        .emit(s);
}
