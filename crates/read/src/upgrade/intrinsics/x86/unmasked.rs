//! The old intrinsics that have become other intrinsics of x86.

use lowr_ir::{Align, Type, Value};

use super::{Builder, CURRENT_ROUNDING, bfloats, of, size, stem};
use crate::upgrade::intrinsics::matches;

/// The size of the widest vector that the call has.
fn width(call: &Builder) -> u32 {
    call.arguments.iter().map(|&argument| size(call.ty(argument))).fold(size(call.result), u32::max)
}

/// Calls one of `names`, which are for 128, 256 and 512 bits, or the only one. In it, `*` stands for those bits, and
/// `$` for the old stem without them.
pub fn own(call: &mut Builder, names: &str) -> Option<Value> {
    own_with_result(call, names, call.result)
}

pub fn own_with_result(call: &mut Builder, names: &str, result: Type) -> Option<Value> {
    let (bits, stem) = (width(call), str::from_utf8(stem(call)).ok()?);
    let name = names.split(' ').take(bits as usize / 256 + 1).last()?;
    let stem = stem.trim_end_matches(&format!(".{bits}"));
    let name = format!("x86.{}", name.replace('*', &bits.to_string()).replace('$', stem));
    call.call(&name, &[], result, &call.arguments.clone())
}

/// The old names spell their lanes in many ways, so the types say which shift it is.
pub fn shift(call: &mut Builder) -> Option<Value> {
    let ([_, count], stem) = (call.take()?, stem(call));
    let by = match stem.get(4) {
        Some(b'v') => "v",
        _ if call.ty(count).is_vector() => "",
        _ => call.retype(1, |_| Type::I32).map(|_| "i")?,
    };
    let lanes = *['w', 'd', 'q'].get(call.result.bits() as usize / 32)?;
    let name = format!("{}{by}.{lanes}", stem[..4].escape_ascii());
    let names = match by {
        _ if matches("psra*q", name.as_bytes()) || name.ends_with("v.w") => "avx512.#.*",
        "v" => "avx2.# avx2.#.* avx512.#.*",
        _ => "sse2.# avx2.# avx512.#.*",
    };
    own(call, &names.replace('#', &name))
}

/// Only the form with its indices in the middle is left.
pub fn permute_two(call: &mut Builder) -> Option<Value> {
    let [first, second, third] = call.take()?;
    if stem(call).starts_with(b"vpermt") {
        call.arguments = [second, first, third][..].into();
    }
    let lanes = match call.result.scalar() {
        Type::I8 => "qi",
        Type::I16 => "hi",
        Type::I32 => "d",
        Type::I64 => "q",
        Type::FLOAT => "ps",
        _ => "pd",
    };
    own(call, &format!("avx512.vpermi2var.{lanes}.*"))
}

/// The factors of a dot product had the type of its sums before LLVM 22.
pub fn retype_factors<'r, 'b, 'c, 'd>(call: &'r mut Builder<'b, 'c, 'd>) -> Option<&'r mut Builder<'b, 'c, 'd>> {
    let lanes = if call.is("*vpdpb*") { of::<8> } else { of::<16> };
    call.retype(1, lanes)?.retype(2, lanes)
}

/// Vectors of `bfloat` were those of `i16` before LLVM 16.
pub fn with_bfloat_result(call: &mut Builder) -> Option<Value> {
    let old = call.result;
    if call.is("*.mask.*") {
        call.retype(1, bfloats)?;
    }
    call.result = bfloats(old);
    call.again().map(|result| call.convert(result, old))
}

pub fn to_unsigned(call: &mut Builder) -> Option<Value> {
    let (mode, name) = (call.i32(CURRENT_ROUNDING), stem(call).get(.."cvtss2usi".len())?.escape_ascii());
    let name = format!("x86.avx512.v{name}{}", call.result.bits());
    call.with_argument(mode).as_call(&name, &[])
}

/// The upper half of a checksum is always zero.
pub fn checksum_of_byte(call: &mut Builder) -> Option<Value> {
    let arguments = call.retype(0, |_| Type::I32)?.take::<2>()?;
    let checksum = call.call("x86.sse42.crc32.32.8", &[], Type::I32, &arguments)?;
    Some(call.convert(checksum, call.result))
}

/// Calls an intrinsic that now returns a second value, which the old one stored through its last argument.
fn store_second(call: &mut Builder, name: &str, second: Type) -> Option<Value> {
    let pointer = call.arguments.pop().filter(|_| call.result.is_int())?;
    let pair = call.module().types.literal_struct(&[call.result, second], false);
    let pair = call.call(name, &[], pair, &call.arguments.clone())?;
    let second = call.member(pair, 1)?;
    call.store(second, pointer, Align::ONE);
    call.member(pair, 0)
}

pub fn time_and_processor(call: &mut Builder) -> Option<Value> {
    store_second(call, "x86.rdtscp", Type::I32)
}

pub fn with_carry(call: &mut Builder) -> Option<Value> {
    let (ty, operation) =
        (call.ty(*call.arguments.get(1)?), if call.is("x86.add*") { "addcarry" } else { "subborrow" });
    store_second(call, &format!("x86.{operation}.{}", ty.bits()), ty)
}
