//! The instruction, if there is one, that does a whole operation on vectors. Both legality and selection ask here.

use lowr_codegen::legalise::Operation;
use lowr_ir::{Intrinsic, Opcode, Type};

use crate::Subtarget;
use crate::instructions::Op::{self, *};
use crate::instructions::Width;
use crate::legality::{lane_bits, vector_width};

/// The choice for lanes of this many bits, among those for the widest lanes up to 64 bits.
pub fn for_lanes(bits: u32, choices: &[Op]) -> Option<Op> {
    choices.get((bits.ilog2() as usize + choices.len()).checked_sub(7)?).copied()
}

pub fn masked_move(bits: u32) -> Op {
    [Movdqu8, Movdqu16, Movdqu32, Movdqu64][bits.ilog2() as usize - 3]
}

/// The same instruction under the name that AVX-512 gave it, where masks count in lanes of this many bits.
pub fn evex_twin(op: Op, bits: u32) -> Option<Op> {
    match op {
        Pand | Andps => for_lanes(bits, &[Pandd, Pandq]),
        Pandn => for_lanes(bits, &[Pandnd, Pandnq]),
        Por | Orps => for_lanes(bits, &[Pord, Porq]),
        Pxor | Xorps => for_lanes(bits, &[Pxord, Pxorq]),
        Roundps => Some(Rndscaleps),
        Roundpd => Some(Rndscalepd),
        _ => Some(op),
    }
}

/// The instruction that stands for `op` at a width.
pub fn at_width(op: Op, width: Width) -> Op {
    evex_twin(op, 64).filter(|_| width == Width::Zmm).unwrap_or(op)
}

/// The form of a shift or a rotation whose count is an immediate.
pub fn by_number(op: Op) -> Option<Op> {
    Some(match op {
        Psllw | Psllvw => PsllwNumber,
        Pslld | Psllvd => PslldNumber,
        Psllq | Psllvq => PsllqNumber,
        Psrlw | Psrlvw => PsrlwNumber,
        Psrld | Psrlvd => PsrldNumber,
        Psrlq | Psrlvq => PsrlqNumber,
        Psraw | Psravw => PsrawNumber,
        Psrad | Psravd => PsradNumber,
        Psraq | Psravq => PsraqNumber,
        Prolvd => ProldNumber,
        Prolvq => ProlqNumber,
        Prorvd => PrordNumber,
        Prorvq => ProrqNumber,
        _ => return None,
    })
}

/// For an operation that treats all lanes alike. `ty` is that of its first operand.
pub fn lanewise(target: &Subtarget, operation: Operation, ty: Type) -> Option<Op> {
    use Intrinsic::*;
    let (bits, width) = (lane_bits(ty), vector_width(ty));
    let narrow = |choices: [Op; 2]| choices.get(bits as usize / 16).copied();
    let floats = |choices: [Op; 2]| for_lanes(bits, &choices);
    let rotates = || operation.operands[0] == operation.operands[1] && bits >= 32;
    let op = match (operation.opcode(), operation.intrinsic) {
        (Opcode::Add, _) => for_lanes(bits, &[Paddb, Paddw, Paddd, Paddq]),
        (Opcode::Sub, _) => for_lanes(bits, &[Psubb, Psubw, Psubd, Psubq]),
        (Opcode::Mul, _) => for_lanes(bits, &[Pmullw, Pmulld, Pmullq]),
        (Opcode::And, _) => Some(Pand),
        (Opcode::Or, _) => Some(Por),
        (Opcode::Xor, _) => Some(Pxor),
        (Opcode::Shl, _) => for_lanes(bits, &[Psllvw, Psllvd, Psllvq]),
        (Opcode::LShr, _) => for_lanes(bits, &[Psrlvw, Psrlvd, Psrlvq]),
        (Opcode::AShr, _) => for_lanes(bits, &[Psravw, Psravd, Psravq]),
        (Opcode::FAdd, _) => floats([Addps, Addpd]),
        (Opcode::FSub, _) => floats([Subps, Subpd]),
        (Opcode::FMul, _) => floats([Mulps, Mulpd]),
        (Opcode::FDiv, _) => floats([Divps, Divpd]),
        (_, Some(Smin)) => for_lanes(bits, &[Pminsb, Pminsw, Pminsd, Pminsq]),
        (_, Some(Smax)) => for_lanes(bits, &[Pmaxsb, Pmaxsw, Pmaxsd, Pmaxsq]),
        (_, Some(Umin)) => for_lanes(bits, &[Pminub, Pminuw, Pminud, Pminuq]),
        (_, Some(Umax)) => for_lanes(bits, &[Pmaxub, Pmaxuw, Pmaxud, Pmaxuq]),
        (_, Some(Abs)) => for_lanes(bits, &[Pabsb, Pabsw, Pabsd, Pabsq]),
        (_, Some(SaddSat)) => narrow([Paddsb, Paddsw]),
        (_, Some(UaddSat)) => narrow([Paddusb, Paddusw]),
        (_, Some(SsubSat)) => narrow([Psubsb, Psubsw]),
        (_, Some(UsubSat)) => narrow([Psubusb, Psubusw]),
        (_, Some(Ctlz)) => for_lanes(bits, &[Plzcntd, Plzcntq]),
        (_, Some(Ctpop)) => for_lanes(bits, &[Popcntb, Popcntw, Popcntd, Popcntq]),
        (_, Some(Fshl)) if rotates() => for_lanes(bits, &[Prolvd, Prolvq]),
        (_, Some(Fshr)) if rotates() => for_lanes(bits, &[Prorvd, Prorvq]),
        (_, Some(Fshl)) => for_lanes(bits, &[Pshldvw, Pshldvd, Pshldvq]),
        (_, Some(Fshr)) => for_lanes(bits, &[Pshrdvw, Pshrdvd, Pshrdvq]),
        (_, Some(Sqrt)) => floats([Sqrtps, Sqrtpd]),
        (_, Some(Fma | Fmuladd)) => floats([Fmadd231ps, Fmadd231pd]),
        (_, Some(Floor | Ceil | Trunc | Rint | Nearbyint | Roundeven)) => floats([Roundps, Roundpd]),
        _ => None,
    };
    op.filter(|&op| target.has_op(at_width(op, width), width))
}

/// With its width. It converts as many lanes as the type with fewer has.
pub fn conversion(target: &Subtarget, opcode: Opcode, from: Type, to: Type) -> Option<(Op, Width)> {
    use Opcode::*;
    let (source, result) = (lane_bits(from), lane_bits(to));
    let across = |choices: [Op; 4]| {
        let has_form = source >= 32 && result >= 32;
        has_form.then(|| choices[(source / 64 * 2 + result / 64) as usize])
    };
    let resized = |choices: [Op; 6]| {
        let pairs = [(8, 16), (8, 32), (8, 64), (16, 32), (16, 64), (32, 64)];
        pairs.iter().position(|&pair| pair == (source.min(result), source.max(result))).map(|index| choices[index])
    };
    let op = match (opcode, source, result) {
        (ZExt, ..) => resized([Pmovzxbw, Pmovzxbd, Pmovzxbq, Pmovzxwd, Pmovzxwq, Pmovzxdq])?,
        (SExt, ..) => resized([Pmovsxbw, Pmovsxbd, Pmovsxbq, Pmovsxwd, Pmovsxwq, Pmovsxdq])?,
        (Trunc, ..) => resized([Pmovwb, Pmovdb, Pmovqb, Pmovdw, Pmovqw, Pmovqd])?,
        (SiToFp, ..) => across([Cvtdq2ps, Cvtdq2pd, Cvtqq2ps, Cvtqq2pd])?,
        (UiToFp, ..) => across([Cvtudq2ps, Cvtudq2pd, Cvtuqq2ps, Cvtuqq2pd])?,
        (FpToSi, ..) => across([Cvttps2dq, Cvttps2qq, Cvttpd2dq, Cvttpd2qq])?,
        (FpToUi, ..) => across([Cvttps2udq, Cvttps2uqq, Cvttpd2udq, Cvttpd2uqq])?,
        (FpExt, 16, 32) => Cvtph2ps,
        (FpExt, 32, 64) => Cvtps2pd,
        (FpTrunc, 32, 16) => Cvtps2ph,
        (FpTrunc, 64, 32) => Cvtpd2ps,
        _ => return None,
    };
    let width = Width::of_bytes((from.lanes().min(to.lanes()) * source.max(result) / 8).into());
    target.has_op(op, width).then_some((op, width))
}

/// For a masked load or store, a gather or a scatter of `data`, with its width. It takes a mask register if it can
/// mask, and otherwise a vector.
pub fn masked_access(target: &Subtarget, intrinsic: Intrinsic, data: Type, is_packed: bool) -> Option<(Op, Width)> {
    use Intrinsic::*;
    let bits = lane_bits(data);
    let (by_mask, by_vector): (&[Op], &[Op]) = match intrinsic {
        MaskedLoad => (&[Movdqu8, Movdqu16, Movdqu32, Movdqu64], &[Maskmovps, Maskmovpd]),
        MaskedStore => (&[Movdqu8To, Movdqu16To, Movdqu32To, Movdqu64To], &[MaskmovpsTo, MaskmovpdTo]),
        MaskedGather => (&[PgatherqdMask, PgatherqqMask], &[Pgatherqd, Pgatherqq]),
        MaskedScatter => (&[Pscatterqd, Pscatterqq], &[]),
        MaskedExpandload => (&[Pexpandb, Pexpandw, Pexpandd, Pexpandq], &[]),
        _ => (&[Pcompressb, Pcompressw, Pcompressd, Pcompressq], &[]),
    };
    let is_scattered = matches!(intrinsic, MaskedGather | MaskedScatter);
    let width = vector_width(if is_scattered { data.with_scalar(Type::PTR) } else { data });
    let by_mask = for_lanes(bits, by_mask).filter(|&op| is_packed && target.can_mask(op, width));
    by_mask.or(for_lanes(bits, by_vector).filter(|&op| target.has_op(op, width))).map(|op| (op, width))
}

/// `±a * b ± c`, by whether the product and `c` are negated. The first row overwrites `c` and the second `a`; the
/// columns are for vectors of floats and of doubles, and for a float and a double.
pub fn fused(negates_product: bool, negates_addend: bool) -> [[Op; 4]; 2] {
    match (negates_product, negates_addend) {
        (false, false) => {
            [[Fmadd231ps, Fmadd231pd, Fmadd231ss, Fmadd231sd], [Fmadd213ps, Fmadd213pd, Fmadd213ss, Fmadd213sd]]
        }
        (false, true) => {
            [[Fmsub231ps, Fmsub231pd, Fmsub231ss, Fmsub231sd], [Fmsub213ps, Fmsub213pd, Fmsub213ss, Fmsub213sd]]
        }
        (true, false) => {
            [[Fnmadd231ps, Fnmadd231pd, Fnmadd231ss, Fnmadd231sd], [Fnmadd213ps, Fnmadd213pd, Fnmadd213ss, Fnmadd213sd]]
        }
        (true, true) => {
            [[Fnmsub231ps, Fnmsub231pd, Fnmsub231ss, Fnmsub231sd], [Fnmsub213ps, Fnmsub213pd, Fnmsub213ss, Fnmsub213sd]]
        }
    }
}
