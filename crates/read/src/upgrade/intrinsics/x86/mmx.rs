//! MMX's intrinsics, done in the low half of an SSE register. Clang has done the same with their C names since 20.
//!
//! `x86_mmx` is `<1 x i64>`, so a name alone says what the lanes are.

use lowr_ir::Intrinsic::{Abs, MaskedStore, SaddSat, Smax, Smin, SsubSat, UaddSat, Umax, Umin, UsubSat};
use lowr_ir::Opcode::{Add, And, Mul, Or, SiToFp, Sub, Xor, ZExt};
use lowr_ir::{IntPredicate, Opcode, Signature, Type, Value};

use super::{
    Builder, Recipe, Step, compare, convert, extract_lane, interleave, logic, multiply_even_lanes, of, own,
    permute_words, sign_bits, stem, streaming_store, with_lanes_of,
};
use crate::upgrade::intrinsics::matches;

pub const REGISTER: Type = Type::vector(Type::I64, 1);
const WIDE: Type = Type::vector(Type::I64, 2);

pub fn recipe(stem: &[u8], signature: &Signature) -> Option<Recipe> {
    let widened =
        || in_low_half(stem).filter(|_| signature.result == REGISTER).map(|step| Recipe { step, around: widen });
    as_it_is(stem).map(Recipe::plain).or_else(widened)
}

fn as_it_is(stem: &[u8]) -> Option<Step> {
    table! { stem;
        "movnt.dq" => |call| streaming_store(call.retype(1, |_| Type::I64)?),
        "maskmovq" => store_some_bytes,
        "pextr.w" => |call| extract_lane(call.retype(0, of::<16>)?),
        "pinsr.w" => insert_word,
        "pmovmskb" => |call| {
            let signs = sign_bits(call.retype(0, of::<8>)?)?;
            let bits = call.convert(signs, Type::I8);
            Some(call.convert(bits, call.result))
        },
        "cvtpi2pd" => |call| convert(call.retype(0, of::<32>)?, SiToFp),
        "cvtpi2ps" => into_low_floats,
        "cvt{,t}p?2pi" => to_integers,
        "palignr.b" => align_bytes,
    }
    None
}

fn in_low_half(stem: &[u8]) -> Option<Step> {
    table! { stem;
        "padd.?" => |call| call.as_binary(Add),
        "psub.?" => |call| call.as_binary(Sub),
        "pmull.w" => |call| call.as_binary(Mul),
        "padds.?" => |call| call.as_intrinsic(SaddSat),
        "paddus.?" => |call| call.as_intrinsic(UaddSat),
        "psubs.?" => |call| call.as_intrinsic(SsubSat),
        "psubus.?" => |call| call.as_intrinsic(UsubSat),
        "pmaxs.w" => |call| call.as_intrinsic(Smax),
        "pmaxu.b" => |call| call.as_intrinsic(Umax),
        "pmins.w" => |call| call.as_intrinsic(Smin),
        "pminu.b" => |call| call.as_intrinsic(Umin),
        "pabs.?" => |call| call.with_argument(Value::FALSE).as_intrinsic(Abs),
        "pand{,n}" => |call| logic(call, And, call.is("*n")),
        "p{or,xor}" => |call| call.as_binary(if call.is("*xor") { Xor } else { Or }),
        "pcmp{eq,gt}.?" => |call| {
            let lanes = compare(call, if call.is("*eq.?") { IntPredicate::Eq } else { IntPredicate::Sgt })?;
            Some(call.cast(Opcode::SExt, lanes, call.result))
        },
        "pmulu.dq" => |call| multiply_even_lanes(call, ZExt),
        "pshuf.w" => |call| permute_words(call, false),
        "punpckl??" => |call| interleave(call, false),
        "punpckh??" => |call| interleave(call, false).and_then(|all| high_half(call, all)),
        "{pavg,pmulh,pmulhu,psll,psrl,psra,pslli,psrli,psrai}.?" => |call| own(call, "sse2.$"),
        "psad.bw" => |call| giving(call, of::<64>, "sse2.$"),
        "pmadd.wd" => |call| giving(call, of::<32>, "sse2.$"),
        "pmadd.ub.sw" => |call| giving(call, of::<16>, "ssse3.$.*"),
        "{psign,pmul.hr}.*" => |call| own(call, "ssse3.$.*"),
        "pshuf.b" => |call| {
            // The index has three bits, and the top one asks for zero.
            call.arguments[1] = call.with_int(And, *call.arguments.get(1)?, 0x87)?;
            own(call, "ssse3.$.*")
        },
        "ph{add,sub}.*" => |call| join(call).and_then(|()| own(call, "ssse3.$.*")),
        "pack??wb" => |call| join(call).and_then(|()| giving(call, of::<8>, "sse2.$.*")),
        "packssdw" => |call| join(call).and_then(|()| giving(call, of::<16>, "sse2.$.*")),
    }
    None
}

/// The lanes that an instruction reads.
fn source_lanes(stem: &[u8]) -> Type {
    let letter = match stem {
        b"pmadd.ub.sw" => b'b',
        [.., letter, _] if matches("{pack,punpck,psad,pmadd,pmulu}*", stem) => *letter,
        _ => stem.last().copied().unwrap_or(b'q'),
    };
    with_lanes_of(Type::int(8 << b"bwd".iter().position(|&it| it == letter).unwrap_or(3)), WIDE)
}

fn widen(call: &mut Builder, step: Step) -> Option<Value> {
    let lanes = source_lanes(stem(call));
    for index in 0..call.arguments.len() {
        if call.ty(call.arguments[index]) == REGISTER {
            let wide = call.resize(call.arguments[index], 2)?;
            call.arguments[index] = call.convert(wide, lanes);
        }
    }
    call.result = if stem(call) == b"pmulu.dq" { WIDE } else { lanes };
    step(call).and_then(|result| low_half(call, result))
}

fn low_half(call: &mut Builder, vector: Value) -> Option<Value> {
    let halves = call.convert(vector, WIDE);
    call.resize(halves, 1)
}

fn high_half(call: &mut Builder, vector: Value) -> Option<Value> {
    let halves = call.convert(vector, WIDE);
    call.permute(halves, 2, |_| 1)
}

fn giving(call: &mut Builder, lanes: fn(Type) -> Type, name: &str) -> Option<Value> {
    call.result = lanes(WIDE);
    own(call, name)
}

/// For an instruction that makes half of its result from each operand: puts both operands in the first.
fn join(call: &mut Builder) -> Option<()> {
    let half = call.result.lanes() / 2;
    let both = call.shuffle(call.take()?, 2 * half, |lane| lane + lane / half * half)?;
    call.arguments.fill(both);
    Some(())
}

fn store_some_bytes(call: &mut Builder) -> Option<Value> {
    let [bytes, mask, pointer] = call.retype(0, of::<8>)?.retype(1, of::<8>)?.take()?;
    call.arguments = [mask][..].into();
    let mask = sign_bits(call)?;
    call.intrinsic(MaskedStore, Type::VOID, &[bytes, pointer, mask])
}

fn insert_word(call: &mut Builder) -> Option<Value> {
    let [words, word, index] = call.retype(0, of::<16>)?.retype(1, |_| Type::I16)?.take()?;
    let index = call.i32(call.immediate(index)? % 4);
    let words = call.make(Opcode::InsertElement, call.ty(words), &[words, word, index]);
    Some(call.convert(words, call.result))
}

fn into_low_floats(call: &mut Builder) -> Option<Value> {
    let [upper, integers] = call.retype(1, of::<32>)?.take()?;
    let integers = call.resize(integers, 4)?;
    let floats = call.cast(SiToFp, integers, call.result);
    call.shuffle([floats, upper], 4, |lane| if lane < 2 { lane } else { lane + 4 })
}

fn to_integers(call: &mut Builder) -> Option<Value> {
    let name = format!("x86.sse2.{}", stem(call).escape_ascii()).replace("2pi", "2dq");
    let integers = call.call(&name, &[], of::<32>(WIDE), &call.arguments.clone())?;
    low_half(call, integers)
}

fn align_bytes(call: &mut Builder) -> Option<Value> {
    let [high, low, count] = call.retype(0, of::<8>)?.retype(1, of::<8>)?.take()?;
    let (count, both) = (call.immediate(count)? % 256, call.shuffle([low, high], 16, |lane| lane)?);
    let zero = call.zero(call.ty(both));
    let bytes = call.shuffle([both, zero], 8, |lane| (lane + count).min(16))?;
    Some(call.convert(bytes, call.result))
}
