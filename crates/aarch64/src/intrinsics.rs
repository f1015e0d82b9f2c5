//! NEON's own intrinsics.
//!
//! Each is named after an instruction. The row and the size are those whose operands suit the declared type.

use lowr_ir::{Intrinsic, Module, Result, Signature, TargetIntrinsic, Type};
use smallvec::SmallVec;

use crate::instructions::{Field, Kind, Op, Size, Traits};
use crate::legality::is_vector_of_register;
use crate::select::system;
use crate::select::vector::reduce;

/// The names after `llvm.aarch64.neon.`, `.crypto.` or `.sisd.`. A mnemonic that differs follows a colon.
const COMPUTATIONS: &str = "abs addhn addp aesd aese aesimc aesmc cls fabd facge facgt faddp fcvtas fcvtau fcvtms \
    fcvtmu fcvtns fcvtnu fcvtps fcvtpu fcvtxn fcvtzs fcvtzu fmax fmaxnm fmaxnmp fmaxp fmin fminnm fminnmp fminp fmulx \
    frecpe frecps frecpx frintn frsqrte frsqrts pmul pmull pmull64:pmull raddhn rbit rshrn rsubhn sabd saddlp \
    scalar.sqxtn:sqxtn scalar.sqxtun:sqxtun scalar.uqxtn:uqxtn sdot sha1c sha1h sha1m sha1p sha1su0 sha1su1 sha256h \
    sha256h2 sha256su0 sha256su1 shadd shsub smax smaxp smin sminp smull sqabs sqadd sqdmulh sqdmull \
    sqdmulls.scalar:sqdmull sqneg sqrdmlah sqrdmlsh sqrdmulh sqrshl sqrshrn sqrshrun sqshl sqshlu sqshrn sqshrun sqsub \
    sqxtn sqxtun srhadd srshl sshl sshll subhn suqadd tbl1:tbl tbl2:tbl tbl3:tbl tbl4:tbl tbx1:tbx tbx2:tbx tbx3:tbx \
    tbx4:tbx uabd uaddlp udot uhadd uhsub umax umaxp umin uminp umull uqadd uqrshl uqrshrn uqshl uqshrn uqsub uqxtn \
    urecpe urhadd urshl ursqrte ushl ushll usqadd vcvtfp2fxs:fcvtzs vcvtfp2fxu:fcvtzu vcvtfp2hf:fcvtn vcvtfxs2fp:scvtf \
    vcvtfxu2fp:ucvtf vcvthf2fp:fcvtl vsli:sli vsri:sri";

const REDUCTION_NAMES: &str = "saddv uaddv saddlv uaddlv smaxv umaxv sminv uminv faddv fmaxv fminv fmaxnmv fminnmv";
const REDUCTIONS: [Op; 13] = {
    use Op::*;
    [Addv, Addv, Saddlv, Uaddlv, Smaxv, Umaxv, Sminv, Uminv, FaddpTwo, Fmaxv, Fminv, Fmaxnmv, Fminnmv]
};

/// Each instruction is followed by those for three and for four registers.
const ACCESS_NAMES: &str = "ld1x# ld# ld#lane ld#r st1x# st# st#lane";
const ACCESSES: [Op; 7] = [Op::Ld1x2, Op::Ld2, Op::Ld2Lane, Op::Ld2r, Op::St1x2, Op::St2, Op::St2Lane];

const OP_BITS: u32 = 10;
const _: () = assert!(Op::ALL.len() <= 1 << OP_BITS);

/// What a call's code stands for.
#[derive(Clone, Copy)]
pub struct Own {
    pub op: Op,
    pub size: Size,
    /// Whether a reduction extends its result with its sign.
    pub is_signed: bool,
}

impl Own {
    pub fn new(op: Op, size: Size) -> Own {
        Own { op, size, is_signed: false }
    }

    pub fn of(intrinsic: Intrinsic) -> Option<Own> {
        let Intrinsic::Target(TargetIntrinsic { code: code @ ..system::FIRST_CODE, .. }) = intrinsic else {
            return None;
        };
        let op = *Op::ALL.get(usize::from(code % (1 << OP_BITS)))?;
        Some(Own { op, size: Size((code >> OP_BITS) as u8 & 31), is_signed: code >> 15 != 0 })
    }

    /// A load or a store of vectors whose lanes take turns in memory.
    pub fn interleaved(each: Type, count: u32, is_store: bool) -> Own {
        Own::access(if is_store { Op::St2 } else { Op::Ld2 }, count as usize, Size::of(each))
    }

    /// `for_two` is the instruction for two registers. Vectors of one lane have nothing to interleave.
    fn access(for_two: Op, count: usize, size: Size) -> Own {
        let (for_two, size) = match for_two {
            Op::Ld2 if size.lanes() == 1 => (Op::Ld1x2, size),
            Op::St2 if size.lanes() == 1 => (Op::St1x2, size),
            Op::Ld2Lane | Op::St2Lane => (for_two, size.lane()),
            _ => (for_two, size),
        };
        Own::new(Op::ALL[for_two as usize + count - 2], size)
    }

    pub fn is_reduction(self) -> bool {
        REDUCTIONS.contains(&self.op)
    }

    pub fn claim(self) -> TargetIntrinsic {
        let code = u16::from(self.is_signed) << 15 | u16::from(self.size.0) << OP_BITS | self.op as u16;
        TargetIntrinsic { code, has_side_effects: !self.op.row().traits.contains(Traits::PURE) }
    }
}

/// Any intrinsic of the target's, by the rest of its name. With a type that has no instruction, a call is the error.
pub fn find(module: &Module, name: &[u8], ty: Type) -> Result<Option<TargetIntrinsic>> {
    let families = ["neon.", "crypto.", "sisd."];
    let Some(name) = families.iter().find_map(|family| name.strip_prefix(family.as_bytes())) else {
        return system::find(module, name, ty);
    };
    let is_meant = |known: &str| matches!(name.strip_prefix(known.as_bytes()), Some([] | [b'.', ..]));
    let signature = module.types.signature(ty);
    let mut computations = COMPUTATIONS.split(' ').map(|entry| entry.split_once(':').unwrap_or((entry, entry)));
    let mut reductions = REDUCTION_NAMES.split(' ').zip(REDUCTIONS);
    let mut accesses = ACCESS_NAMES.split(' ').zip(ACCESSES).flat_map(|entry| (2..=4).map(move |count| (entry, count)));
    let own = if let Some((_, mnemonic)) = computations.find(|entry| is_meant(entry.0)) {
        computation(mnemonic, signature)
    } else if let Some((known, op)) = reductions.find(|entry| is_meant(entry.0)) {
        reduction(op, known.starts_with('s'), signature)
    } else if let Some(((_, op), count)) = accesses.find(|it| is_meant(&it.0.0.replace('#', &it.1.to_string()))) {
        access(module, op, count, signature)
    } else {
        return Ok(None);
    };
    Ok(own.filter(|_| !signature.variadic).map(Own::claim))
}

/// What an operand asks of the type of its value.
#[derive(Clone, Copy)]
enum Demand {
    Simd(Size),
    General(Size),
    /// A vector of either length.
    Lanes(Size),
    /// A constant, which may come in a vector.
    Number,
}

impl Demand {
    fn is_met_by(self, ty: Type) -> bool {
        let is_scalar = matches!(ty, Type::I32 | Type::I64 | Type::HALF | Type::FLOAT | Type::DOUBLE);
        if !is_scalar && !is_vector_of_register(ty) {
            return false;
        }
        let (found, plain) = (Size::of(ty), |size: Size| if size.lanes() == 1 { size.lane() } else { size });
        match self {
            Demand::Simd(size) if size.lane() == Size::Q => found.is_long(),
            Demand::Simd(size) => plain(found) == plain(size),
            Demand::General(size) => ty.is_int() && found == size,
            Demand::Lanes(size) => found.is_vector() && found.lane() == size.lane(),
            Demand::Number => ty.scalar().is_int(),
        }
    }
}

/// For the result, and then for each parameter.
fn demands(op: Op, size: Size) -> Option<SmallVec<[Demand; 8]>> {
    let (row, mut all) = (op.row(), SmallVec::new());
    for &kind in row.operands() {
        match kind {
            Kind::Simd(Field::D, shape) if row.traits.contains(Traits::UPDATES) => {
                all.extend([Demand::Simd(shape.at(size)); 2])
            }
            Kind::Simd(_, shape) => all.push(Demand::Simd(shape.at(size))),
            Kind::General(_, shape) => all.push(Demand::General(shape.at(size))),
            Kind::List(_, count, shape) => all.extend((0..count).map(|_| Demand::Simd(shape.at(size)))),
            Kind::Lane(..) if size.is_vector() => all.extend([Demand::Lanes(size), Demand::Number]),
            Kind::LaneShiftLeft | Kind::LaneShiftRight | Kind::Fraction => all.push(Demand::Number),
            _ => return None,
        }
    }
    let is_upper = row.traits.contains(Traits::UPPER) && size.is_long();
    (!is_upper && all.iter().any(|it| matches!(it, Demand::Simd(_)))).then_some(all)
}

fn computation(mnemonic: &str, signature: &Signature) -> Option<Own> {
    let types = || [&signature.result].into_iter().chain(&signature.parameters);
    let suits =
        |all: &[Demand]| all.len() == types().count() && all.iter().zip(types()).all(|it| it.0.is_met_by(*it.1));
    let ops = Op::ALL.iter().filter(|op| op.row().stem() == mnemonic);
    ops.flat_map(|&op| op.row().sizes.iter().map(move |size| Own::new(op, size)))
        .find(|own| demands(own.op, own.size).is_some_and(|all| suits(&all)))
}

fn reduction(op: Op, is_signed: bool, signature: &Signature) -> Option<Own> {
    let &[vector] = &signature.parameters[..] else { return None };
    let size = Some(vector).filter(|&ty| is_vector_of_register(ty)).map(Size::of)?;
    let total = reduce::total_size(op, size);
    let result =
        if op.row().stem().starts_with('f') { Demand::Simd(total) } else { Demand::General(total.at_least_word()) };
    reduce::instruction(op, size).filter(|_| result.is_met_by(signature.result)).map(|_| Own { op, size, is_signed })
}

/// The parameters are any vectors that it reads, any lane, and the address.
fn access(module: &Module, for_two: Op, count: usize, signature: &Signature) -> Option<Own> {
    let (is_load, has_lane) = (for_two.row().stem().starts_with('l'), matches!(for_two, Op::Ld2Lane | Op::St2Lane));
    let results = if signature.result.is_struct() { module.types.fields(signature.result) } else { &[] };
    let each = *results.first().or(signature.parameters.first()).filter(|&&ty| is_vector_of_register(ty))?;
    let vectors = &[each; 4][..count];
    let read = if is_load && !has_lane { &[] } else { vectors };
    let parameters = read.iter().chain(has_lane.then_some(&Type::I64)).chain([&Type::PTR]);
    (parameters.eq(&signature.parameters) && if is_load { results == vectors } else { signature.result == Type::VOID })
        .then(|| Own::access(for_two, count, Size::of(each)))
}
