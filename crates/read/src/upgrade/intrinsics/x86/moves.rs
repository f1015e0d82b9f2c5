//! The old intrinsics that only move lanes, and have become `shufflevector`.
//!
//! Most instructions treat each 128 bits of a vector alike. Those are its *parts*.

use lowr_ir::{Align, Type, Value};

use super::{Builder, blend, integers, lanes_in_part, mask_lanes, of, stem};

/// The vectors, and the immediate that follows them.
fn with_immediate<const N: usize>(call: &mut Builder) -> Option<([Value; N], u32)> {
    let immediate = call.arguments.pop()?;
    call.take().zip(call.immediate(immediate))
}

/// The lane that the immediate's field for `lane` picks, from the group of two or four that `lane` is in.
fn picked(immediate: u32, group: u32, lane: u32) -> u32 {
    lane / group * group + (immediate >> (lane * group.ilog2() % 8)) % group
}

pub fn permute_groups(call: &mut Builder, group: u32) -> Option<Value> {
    let ([source], immediate) = with_immediate(call)?;
    call.permute(source, call.result.lanes(), |lane| picked(immediate, group, lane))
}

/// Permutes one half of each part.
pub fn permute_words(call: &mut Builder, is_high: bool) -> Option<Value> {
    let ([source], immediate) = with_immediate(call)?;
    call.permute(source, call.result.lanes(), |lane| {
        if (lane % 8 >= 4) == is_high { picked(immediate, 4, lane) } else { lane }
    })
}

/// The low half of each part comes from the first vector, and the high half from the second.
pub fn shuffle_lanes(call: &mut Builder) -> Option<Value> {
    let ((sources, immediate), lanes, part) = (with_immediate(call)?, call.result.lanes(), lanes_in_part(call.result));
    call.shuffle(sources, lanes, |lane| picked(immediate, part, lane) + lane % part / (part / 2) * lanes)
}

pub fn shuffle_parts(call: &mut Builder) -> Option<Value> {
    let ((sources, immediate), lanes, part) = (with_immediate(call)?, call.result.lanes(), lanes_in_part(call.result));
    let parts = (lanes / part).max(1);
    call.shuffle(sources, lanes, |lane| {
        picked(immediate, parts, lane / part) * part + lane % part + lane * 2 / lanes * lanes
    })
}

pub fn permute_halves(call: &mut Builder) -> Option<Value> {
    const ZERO: u32 = 8;
    let ((sources, immediate), lanes) = (with_immediate::<2>(call)?, call.result.lanes());
    let (controls, half) = ([immediate, immediate >> 4], lanes / 2);
    let sources =
        controls.map(|it| if it & ZERO != 0 { call.zero(call.result) } else { sources[it as usize >> 1 & 1] });
    call.shuffle(sources, lanes, |lane| lane / half * lanes + controls[(lane / half) as usize] % 2 * half + lane % half)
}

pub fn interleave(call: &mut Builder, is_high: bool) -> Option<Value> {
    let (lanes, part) = (call.result.lanes(), lanes_in_part(call.result));
    let start = if is_high { part / 2 } else { 0 };
    call.shuffle(call.take()?, lanes, |lane| lane / part * part + start + lane % part / 2 + lane % 2 * lanes)
}

pub fn blend_by_immediate(call: &mut Builder) -> Option<Value> {
    let ((sources, immediate), lanes) = (with_immediate(call)?, call.result.lanes());
    call.shuffle(sources, lanes, |lane| lane + (immediate >> (lane % 8) & 1) * lanes)
}

/// Each part gets 16 bytes of those of `low` and `high`, from `start` on.
fn window(call: &mut Builder, [low, high]: [Value; 2], start: u32) -> Option<Value> {
    let lanes = call.ty(low).lanes();
    call.shuffle([low, high], lanes, |lane| lane / 16 * 16 + (lane + start) % 16 + (lane % 16 + start) / 16 * lanes)
}

/// The count is in bits, but for the names with `bs` and those for 512 bits.
pub fn shift_bytes(call: &mut Builder, is_left: bool) -> Option<Value> {
    let ([source], count) = with_immediate(call.retype(0, of::<8>)?)?;
    let (count, zero) = (if call.is("*.dq") { count / 8 } else { count }.min(16), call.zero(call.ty(source)));
    let bytes = if is_left { window(call, [zero, source], 16 - count) } else { window(call, [source, zero], count) }?;
    Some(call.convert(bytes, call.result))
}

pub fn align_bytes(call: &mut Builder) -> Option<Value> {
    let (([high, low], count), zero) = (with_immediate(call)?, call.zero(call.result));
    match count % 256 {
        count @ ..16 => window(call, [low, high], count),
        count => window(call, [high, zero], count.min(32) - 16),
    }
}

pub fn align_lanes(call: &mut Builder) -> Option<Value> {
    let (([high, low], count), lanes) = (with_immediate(call)?, call.result.lanes());
    call.shuffle([low, high], lanes, |lane| lane + count % lanes)
}

/// Where the piece of this index starts, whose upper bits are ignored.
fn start_of_piece(whole: Type, piece: Type, index: u32) -> Option<u32> {
    Some(index.checked_rem(whole.lanes().checked_div(piece.lanes())?)? * piece.lanes())
}

pub fn insert_part(call: &mut Builder) -> Option<Value> {
    let (([whole, piece], index), lanes) = (with_immediate(call)?, call.result.lanes());
    let (start, length) = (start_of_piece(call.result, call.ty(piece), index)?, call.ty(piece).lanes());
    let long = call.permute(piece, lanes, |lane| lane.min(length))?;
    call.shuffle([whole, long], lanes, |lane| {
        if (start..start + length).contains(&lane) { lanes + lane - start } else { lane }
    })
}

pub fn extract_part(call: &mut Builder) -> Option<Value> {
    let ([whole], index) = with_immediate(call)?;
    let start = start_of_piece(call.ty(whole), call.result, index)?;
    call.permute(whole, call.result.lanes(), |lane| start + lane)
}

pub fn extract_lane(call: &mut Builder) -> Option<Value> {
    let ([vector], index) = with_immediate(call.retype(0, integers)?)?;
    let lane = call.lane(vector, index.checked_rem(call.ty(vector).lanes())?);
    Some(call.convert(lane, call.result))
}

/// Repeats a scalar, or the first lanes of a vector, which may lie in memory.
pub fn broadcast(call: &mut Builder) -> Option<Value> {
    let ([mut source], ty) = (call.take()?, Some(call.result).filter(|ty| ty.is_vector())?);
    let length = match stem(call).iter().position(|&byte| byte == b'x') {
        Some(x) => char::from(*stem(call).get(x + 1)?).to_digit(10).filter(|&count| count != 0)?,
        None if call.is("*.vbroadcast?128*") => lanes_in_part(ty),
        None => 1,
    };
    if call.ty(source).is_ptr() {
        source =
            call.load(if length == 1 { ty.scalar() } else { Type::vector(ty.scalar(), length) }, source, Align::ONE);
    }
    if call.ty(source).is_vector() {
        call.permute(source, ty.lanes(), |lane| lane % length)
    } else {
        call.splat(source, ty)
    }
}

pub fn move_first_lane(call: &mut Builder) -> Option<Value> {
    let [upper, source, kept, mask] = call.take()?;
    let [source, kept] = [source, kept].map(|vector| call.lane(vector, 0));
    let first = blend(call, mask, source, kept)?;
    Some(call.with_first_lane(upper, first))
}

pub fn compress_or_expand(call: &mut Builder) -> Option<Value> {
    let ([source, kept, mask], ty) = (call.take()?, call.result);
    let name = if call.is("*.compress.*") { "x86.avx512.mask.compress" } else { "x86.avx512.mask.expand" };
    let mask = mask_lanes(call, mask, ty.lanes())?;
    call.call(name, &[ty], ty, &[source, kept, mask])
}
