//! The tables of x86's old intrinsics.
//!
//! A name is a family, such as `sse2` or `avx512`, then perhaps a kind of mask, and then the *stem* that the tables
//! list. Most of AVX-512's masked intrinsics became the unmasked operation and a `select`, so one row serves all.

mod arithmetic;
mod atomics;
mod masks;
mod memory;
mod mmx;
mod moves;
mod unmasked;

use lowr_ir::Intrinsic::{Abs, Ctlz, Ctpop, Fshl, Fshr, SaddSat, Smax, Smin, SsubSat, UaddSat, Umax, Umin, UsubSat};
use lowr_ir::Opcode::{Add, And, FAdd, FDiv, FMul, FSub, FpExt, Mul, Or, SExt, SiToFp, Sub, Trunc, UiToFp, Xor, ZExt};
use lowr_ir::{IntPredicate, Signature, Type, Value};

use self::arithmetic::*;
use self::masks::*;
use self::memory::*;
use self::moves::*;
use self::unmasked::*;
use super::{Builder, Recipe, Step, split_first_part};

/// The family, the kind of mask or else nothing, and the stem, of a name after `x86.`.
fn parts(name: &[u8]) -> (&[u8], &[u8], &[u8]) {
    let (family, rest) = split_first_part(name);
    match split_first_part(rest) {
        (mask @ (b"mask" | b"maskz" | b"mask3"), stem) => (family, mask, stem),
        _ => (family, &[], rest),
    }
}

fn stem<'b>(call: &Builder<'b, '_, '_>) -> &'b [u8] {
    parts(&call.name["x86.".len()..]).2
}

/// What no recipe need doubt.
fn fits_register(ty: Type) -> bool {
    let lanes = if ty.is_vector() && ty != mmx::REGISTER { ty.lanes() } else { 2 };
    let is_number = matches!(ty.bits(), 1 | 8 | 16 | 32 | 64) && lanes.is_power_of_two() && (2..=64).contains(&lanes);
    ty.is_ptr() || is_number && !ty.is_scalable()
}

pub fn recipe(name: &[u8], signature: &Signature) -> Option<Recipe> {
    let mut types = signature.parameters.iter().chain([&signature.result]).copied().filter(|&ty| ty != Type::VOID);
    let (family, mask, stem) = parts(name);
    if !types.clone().all(fits_register) {
        return None;
    } else if types.any(|ty| ty == mmx::REGISTER) {
        return mmx::recipe(stem, signature).filter(|_| mask.is_empty());
    } else if family == b"atomic" {
        return atomics::step(stem).map(Recipe::plain);
    } else if matches!(family, b"avx512fp16" | b"avx10") {
        return with_new_types(name, signature).map(Recipe::plain);
    }
    let is_masked = !mask.is_empty() || stem.starts_with(b"pbroadcast") && signature.parameters.len() == 3;
    let recipe = |step: Option<Step>, around| step.map(|step| Recipe { step, around });
    let plain = |step: Option<Step>| step.map(Recipe::plain);
    plain(with_new_types(name, signature))
        .or_else(|| plain(irregular(family, stem, is_masked)))
        .or_else(|| recipe(comparison(stem, is_masked, signature), as_bits))
        .or_else(|| recipe(destructive(stem).filter(|_| is_masked), into_operand))
        .or_else(|| match is_masked {
            true => recipe(only_masked(stem).or_else(|| lanewise(stem)), with_kept_lanes),
            false => plain(only_unmasked(family, stem).or_else(|| lanewise(stem))),
        })
}

/// Those that kept their names.
fn with_new_types(name: &[u8], signature: &Signature) -> Option<Step> {
    let has = |index: usize, scalar: Type| signature.parameters.get(index).is_some_and(|ty| ty.scalar() == scalar);
    let has_floats = |index| has(index, Type::FLOAT) || has(index, Type::DOUBLE);
    table! { name;
        "sse41.ptest*" if has_floats(0) => |call| call.retype(0, of::<64>)?.retype(1, of::<64>)?.again(),
        "{sse41.insertps,sse41.dpp,sse41.mpsadbw,avx.dp.ps,avx2.mpsadbw}*" if has(2, Type::I32) => |call| call.retype(2, |_| Type::I8)?.again(),
        "avx.mask{load,store}.p*" if has_floats(1) => |call| call.retype(1, integers)?.again(),
        "avx2.permps" if has_floats(1) => |call| call.retype(1, integers)?.again(),
        "xop.vpermil2p*" if has_floats(2) => |call| call.retype(2, integers)?.again(),
        "avx{2,512,10}.vpdp{b,w}*" if has(1, Type::I32) => |call| retype_factors(call)?.again(),
        "avx512.mask.cvts?2s?.round" if signature.parameters.first() != Some(&signature.result) => |call| {
            let result = call.result;
            call.retype(0, |_| result)?.again()
        },
        "avx512bf16.dpbf16ps.*" if has(1, Type::I32) => |call| call.retype(1, bfloats)?.retype(2, bfloats)?.again(),
        "avx512bf16.*" if signature.result.scalar() == Type::I16 => with_bfloat_result,
        "xop.vfrcz.s?" if has_floats(1) => |call| {
            call.arguments.remove(0);
            call.again()
        },
        "rdtscp" if has(0, Type::PTR) => time_and_processor,
        "{addcarry,addcarryx,subborrow}.u{32,64}" => with_carry,
    }
    None
}

/// Those that see to their masks themselves.
fn irregular(family: &[u8], stem: &[u8], is_masked: bool) -> Option<Step> {
    let is_current_fma = family == b"avx512" || family == b"fma" && stem.starts_with(b"vfmaddsub");
    table! { stem;
        "vf{m,nm}{add,sub}*" if is_masked || !is_current_fma => fused,
        "blend.*" if is_masked => |call| call.take().and_then(|[unset, set, mask]| blend(call, mask, set, unset)),
        "move.s?" => move_first_lane,
        "load{,u}.*" if is_masked => masked_load,
        "store{,u}.*" if is_masked => masked_store,
        "expand.load.*" => expanding_load,
        "compress.store.*" => compressing_store,
        "{compress,expand}.{b,w,d,q,ps,pd}.*" => compress_or_expand,
    }
    None
}

/// Each gives a vector of `i1`, which the intrinsic returned as an integer.
fn comparison(stem: &[u8], is_masked: bool, signature: &Signature) -> Option<Step> {
    if !signature.result.is_int() {
        return None;
    }
    table! { stem;
        "pcmpeq.*" => |call| compare(call, IntPredicate::Eq),
        "pcmpgt.*" => |call| compare(call, IntPredicate::Sgt),
        "{cmp,ucmp}.?.*" => compare_integers,
        "cmp.p?.*" => compare_floats,
        "ptestm.*" => |call| test_bits(call, IntPredicate::Ne),
        "ptestnm.*" => |call| test_bits(call, IntPredicate::Eq),
        "cvt?2mask.*" => sign_bits,
        "{fpclass.p,vpshufbitqmb}*" if is_masked => mask_of_own,
    }
    None
}

/// Where the mask is clear, these leave one of their operands, or zero.
fn destructive(stem: &[u8]) -> Option<Step> {
    table! { stem;
        "{pternlog,vpmadd52}*" => |call| own(call, "avx512.$.*"),
        "vpdp*" => |call| own(retype_factors(call)?, "avx512.$.*"),
        "vpshldv.*" => |call| funnel(call, Fshl),
        "vpshrdv.*" => |call| funnel(call, Fshr),
        "vperm{i2var,t2var,t}.*" => permute_two,
    }
    None
}

/// Those that still exist without a mask, or never did.
fn only_masked(stem: &[u8]) -> Option<Step> {
    table! { stem;
        "padd.*" => |call| call.as_binary(Add),
        "psub.*" => |call| call.as_binary(Sub),
        "pmull.*" => |call| call.as_binary(Mul),
        "{pand,and}.*" => |call| logic(call, And, false),
        "{pandn,andn}.*" => |call| logic(call, And, true),
        "{por,or}.*" => |call| logic(call, Or, false),
        "{pxor,xor}.*" => |call| logic(call, Xor, false),
        "add.p*" => |call| rounded(call, FAdd),
        "sub.p*" => |call| rounded(call, FSub),
        "mul.p*" => |call| rounded(call, FMul),
        "div.p*" => |call| rounded(call, FDiv),
        "sqrt.p*" => square_root,
        "lzcnt.*" => |call| call.with_argument(Value::FALSE).as_intrinsic(Ctlz),
        "vpopcnt.*" => |call| call.as_intrinsic(Ctpop),
        "pmov.{qd,wb}.{256,512}" => |call| convert(call, Trunc),
        "cvtqq2ps.{256,512}" => |call| convert(call, SiToFp),
        "cvtuqq2ps.{256,512}" => |call| convert(call, UiToFp),
        "cvtps2pd.{128,256}" => |call| convert(call, FpExt),
        "vcvtph2ps.{128,256}" => from_halves,
        "ps{ll,rl,ra}*" => shift,
        "{min,max}.ps.*" => |call| own(call, "sse.$ avx.$.* avx512.$.*"),
        "{min,max}.pd.*" => |call| own(call, "sse2.$ avx.$.* avx512.$.*"),
        "pack{ssdw,sswb,uswb}.*" => |call| own(call, "sse2.$.* avx2.$ avx512.$.*"),
        "packusdw.*" => |call| own(call, "sse41.$ avx2.$ avx512.$.*"),
        "{pavg,pmulh,pmulhu}.*" => |call| own(call, "sse2.$ avx2.$ avx512.$.*"),
        "{pshuf.b,pmul.hr.sw}.*" => |call| own(call, "ssse3.$.* avx2.$ avx512.$.*"),
        "pmaddw.d.*" => |call| own(call, "sse2.pmadd.wd avx2.pmadd.wd avx512.$.*"),
        "pmaddubs.w.*" => |call| own(call, "ssse3.pmadd.ub.sw.* avx2.pmadd.ub.sw avx512.$.*"),
        "vpermilvar.*" => |call| own(call, "avx.$ avx.$.* avx512.$.*"),
        "permvar.sf.256" => |call| own(call, "avx2.permps"),
        "permvar.si.256" => |call| own(call, "avx2.permd"),
        "{permvar,conflict,dbpsadbw,pmultishift}.*" => |call| own(call, "avx512.$.*"),
        "cvtpd2dq.256" => |call| own(call, "avx.cvt.pd2dq.*"),
        "cvtpd2ps.256" => |call| own(call, "avx.cvt.pd2.ps.*"),
        "cvttpd2dq.256" => |call| own(call, "avx.cvtt.pd2dq.*"),
        "cvttps2dq.{128,256}" => |call| own(call, "sse2.$ avx.cvtt.ps2dq.*"),
        "perm.d?.*" => |call| permute_groups(call, 4),
        "shuf.p*" => shuffle_lanes,
        "shuf.{f,i}*" => shuffle_parts,
        "{punpckl,unpckl}*" => |call| interleave(call, false),
        "{punpckh,unpckh}*" => |call| interleave(call, true),
        "mov{ddup,sldup}.*" => |call| call.take().and_then(|[from]| call.permute(from, call.result.lanes(), |lane| lane & !1)),
        "movshdup.*" => |call| call.take().and_then(|[from]| call.permute(from, call.result.lanes(), |lane| lane | 1)),
        "palignr.*" => align_bytes,
        "valign.*" => align_lanes,
        "insert?{32,64}x*" => insert_part,
        "broadcast*" => broadcast,
    }
    None
}

fn only_unmasked(family: &[u8], stem: &[u8]) -> Option<Step> {
    table! { stem;
        "pcmpeq*" => |call| compare(call, IntPredicate::Eq).map(|lanes| call.cast(SExt, lanes, call.result)),
        "pcmpgt*" => |call| compare(call, IntPredicate::Sgt).map(|lanes| call.cast(SExt, lanes, call.result)),
        "vpcom*" => compare_by_name,
        "vpcmov*" => select_bits,
        "vprot*" => |call| rotate(call, Fshl),
        "add.s?" => |call| first_lane(call, FAdd),
        "sub.s?" => |call| first_lane(call, FSub),
        "mul.s?" => |call| first_lane(call, FMul),
        "div.s?" => |call| first_lane(call, FDiv),
        "sqrt.s?" => first_square_root,
        "sqrt.p*" if family != b"avx512" => square_root,
        "cvtsi{2ss,642ss,2sd,642sd,2sd32}" => |call| convert_first_lane(call, SiToFp),
        "cvtusi2sd" => |call| convert_first_lane(call, UiToFp),
        "cvtss2sd" => |call| convert_first_lane(call, FpExt),
        "cvts?2usi{,64}" => to_unsigned,
        "{cvtps2pd,cvt.ps2.pd.256}" => |call| convert(call, FpExt),
        "{128,256}" if family == b"vcvtph2ps" => from_halves,
        "cvtmask2*" => lanes_of_bits,
        "crc32.64.8" => checksum_of_byte,
        "k{and,andn,or,xor,xnor,not}.w" => mask_logic,
        "kortest?.w" => test_masks,
        "kunpck.*" => join_masks,
        "{pextrb,pextrd,pextrq,extractps}" => extract_lane,
        "psll.dq*" => |call| shift_bytes(call, true),
        "psrl.dq*" => |call| shift_bytes(call, false),
        "{pblendw,blendps,blendpd,blend.,pblendd.}*" => blend_by_immediate,
        "vperm2{f,i}128*" => permute_halves,
        "vinsert{f,i}128*" => insert_part,
        "vbroadcast*" => broadcast,
        "{movnt,storent}.*" => streaming_store,
        "movntdqa" => streaming_load,
        "{storeu,storel}.*" => unaligned_store,
        "loadu.*" => unaligned_load,
    }
    None
}

/// Those that are gone with a mask and without.
fn lanewise(stem: &[u8]) -> Option<Step> {
    table! { stem;
        "padds.*" => |call| call.as_intrinsic(SaddSat),
        "paddus.*" => |call| call.as_intrinsic(UaddSat),
        "psubs.*" => |call| call.as_intrinsic(SsubSat),
        "psubus.*" => |call| call.as_intrinsic(UsubSat),
        "pmaxs*" => |call| call.as_intrinsic(Smax),
        "pmaxu*" => |call| call.as_intrinsic(Umax),
        "pmins*" => |call| call.as_intrinsic(Smin),
        "pminu*" => |call| call.as_intrinsic(Umin),
        "pabs.*" => |call| call.with_argument(Value::FALSE).as_intrinsic(Abs),
        "pmul{.dq,dq}*" => |call| multiply_even_lanes(call, SExt),
        "pmulu.dq*" => |call| multiply_even_lanes(call, ZExt),
        "prol{,v}.*" => |call| rotate(call, Fshl),
        "pror{,v}.*" => |call| rotate(call, Fshr),
        "vpshld.*" => |call| funnel(call, Fshl),
        "vpshrd.*" => |call| funnel(call, Fshr),
        "pmovsx*" => |call| convert(call, SExt),
        "pmovzx*" => |call| convert(call, ZExt),
        "cvt{dq2,qq2pd}*" => |call| convert(call, SiToFp),
        "cvt{udq2,uqq2pd}*" => |call| convert(call, UiToFp),
        "{vpermil.,pshuf.d}*" => |call| permute_groups(call, lanes_in_part(call.result)),
        "pshufl.w*" => |call| permute_words(call, false),
        "pshufh.w*" => |call| permute_words(call, true),
        "vextract*" => extract_part,
        "pbroadcast*" => broadcast,
    }
    None
}

/// How many lanes 128 bits hold.
fn lanes_in_part(ty: Type) -> u32 {
    128 / ty.bits().max(1)
}

fn size(ty: Type) -> u32 {
    ty.bits() * ty.lanes().max(1)
}

/// A vector of the same size as `ty`, if that is one.
fn with_lanes_of(scalar: Type, ty: Type) -> Type {
    Type::checked_vector(scalar, (size(ty) / scalar.bits()).into(), false).unwrap_or(ty)
}

fn of<const BITS: u32>(ty: Type) -> Type {
    with_lanes_of(Type::int(BITS), ty)
}

fn bfloats(ty: Type) -> Type {
    with_lanes_of(Type::BFLOAT, ty)
}

fn integers(ty: Type) -> Type {
    ty.with_scalar(Type::int(ty.bits().max(1)))
}
