//! Random operations on vectors, and the chains of them that NEON has one instruction for, on AArch64.

use crate::cases::{self, Case, Ty, pick, word};
use crate::{check_on_aarch64, vectors};

#[test]
fn on_single_operations() {
    check("neon", vectors::operation);
}

#[test]
fn on_chains() {
    check("neon-chains", |case| match case.random.u32(..13) {
        0 => interleaved(case),
        1 => built(case),
        2 => permuted(case),
        3 => with_constant(case),
        4 => reduced(case),
        8 => mask_in_loop(case),
        // llc crashes on other partial sums.
        9 | 10 if (case.ty.bits, case.ty.lanes) == (8, 16) => partly_summed(case),
        _ if case.ty.is_float => by_lane(case),
        5 => by_lane(case),
        6 => on_bits(case),
        7 if case.ty.bits < 64 => narrowed(case),
        _ if case.ty.bits < 64 => widened(case),
        _ => on_bits(case),
    });
}

fn check(name: &str, operation: fn(&mut Case) -> Ty) {
    check_on_aarch64(name, |random, index| {
        let (is_float, bytes) = (random.u32(..4) == 0, pick(random, &[4, 8, 8, 16, 16, 16, 32, 48]));
        let bits = pick(random, if is_float { &[16, 32, 32, 64] } else { &[8, 16, 32, 64] });
        cases::generate(random, Ty { bits, is_float, lanes: (8 * bytes / bits).max(2) }, index, operation)
    });
}

fn mask(picks: impl Iterator<Item = u32>) -> String {
    let picks = Vec::from_iter(picks.map(|pick| format!("i32 {pick}")));
    format!("<{} x i32> <{}>", picks.len(), picks.join(", "))
}

/// Loads and stores records as a vectoriser does.
fn interleaved(case: &mut Case) -> Ty {
    let (ty, fields) = (case.ty, case.random.u32(2..5));
    let (lanes, field) = (ty.lanes, case.random.u32(..fields));
    let [pair, all] = [2, fields].map(|count| Ty { lanes: count * lanes, ..ty });
    let (join, weave) = (mask(0..2 * lanes), mask((0..all.lanes).map(|at| at % fields * lanes + at / fields)));
    let pick = |field| mask((0..lanes).map(|lane| lane * fields + field));
    case.add(&format!(
        "%all = load {all}, ptr %in, align 1; %r = shufflevector {all} %all, {all} poison, {}",
        pick(field)
    ));
    case.add(&format!("%x = shufflevector {all} %all, {all} poison, {}", pick(fields - 1)));
    let last = word(case.random, "%a %x %r");
    case.add(&format!("%low = shufflevector $T %x, $T %a, {join}; %high = shufflevector $T %b, $T {last}, {join}"));
    case.add(&format!("%woven = shufflevector {pair} %low, {pair} %high, {weave}"));
    case.add(&format!("%to = getelementptr i8, ptr %out, i64 1024; store {all} %woven, ptr %to, align 1"));
    ty
}

/// Puts scalars from memory and from other vectors in some lanes.
fn built(case: &mut Case) -> Ty {
    let (lanes, mut vector) = (case.ty.lanes, word(case.random, "%a zeroinitializer").to_owned());
    let [first, second] = [(); 2].map(|()| case.random.u32(..lanes));
    case.add(&format!("%x = extractelement $T %b, i32 {first}; %y = extractelement $T %c, i32 {second}"));
    case.add("%to = getelementptr i8, ptr %out, i64 1024; store $E %y, ptr %to; %shared = load $E, ptr %in");
    let (fills_all, usual) = (case.random.bool(), word(case.random, "%x %shared"));
    for step in 0..if fills_all { lanes } else { case.random.u32(1..4) } {
        let (lane, own) = (if fills_all { step } else { case.random.u32(..lanes) }, format!("%own{step}"));
        case.add(&format!("{own}.at = getelementptr $E, ptr %in, i64 {step}; {own} = load $E, ptr {own}.at"));
        let scalar = pick(case.random, &[usual, usual, "%y", &own, "zeroinitializer"]);
        case.add(&format!("%v{step} = insertelement $T {vector}, $E {scalar}, i32 {lane}"));
        vector = format!("%v{step}");
    }
    case.operate(case.ty, "freeze", &vector)
}

/// A permutation that has an instruction, now and then with a lane changed or with another length.
fn permuted(case: &mut Case) -> Ty {
    let lanes = case.ty.lanes;
    let count = pick(case.random, &[lanes, lanes, lanes / 2, 2 * lanes]);
    let [kind, form, start, odd] = [6, 2, 2 * lanes, 3 * lanes].map(|limit| case.random.u32(..limit));
    let pick = |lane: u32| match kind {
        _ if lane == odd => start,
        0 => lane / 2 + lane % 2 * lanes + form * lanes / 2,
        1 => 2 * lane + form,
        2 => (lane & !1 | form) + lane % 2 * lanes,
        3 => lane ^ ((2 << (start % 4)) - 1),
        4 => start + lane,
        _ => start,
    };
    let (second, picks) = (word(case.random, "%a %b %b"), mask((0..count).map(|lane| pick(lane) % (2 * lanes))));
    case.operate(Ty { lanes: count, ..case.ty }, "shufflevector", &format!("%a, $T {second}, {picks}"))
}

/// Most of the constants fit in an instruction.
fn with_constant(case: &mut Case) -> Ty {
    let (ty, byte, shift) = (case.ty.int(case.ty.bits), case.random.u64(..256), 8 * case.random.u32(..4));
    let pattern = match case.random.u32(..6) {
        0 => (byte << (shift % 16)) * 0x0001_0001_0001_0001,
        1 => (byte << shift) * 0x1_0000_0001,
        2 => (((byte + 1) << shift) - 1) * 0x1_0000_0001,
        3 => (case.random.u64(..) & 0x0101_0101_0101_0101) * 0xff,
        4 => u64::from((byte as f32 / 8.0).to_bits()) * 0x1_0000_0001,
        _ => (byte as f64 / -4.0).to_bits(),
    };
    let pattern = if case.random.bool() { pattern } else { !pattern };
    let lane = |lane: u32| pattern >> (lane * ty.bits % 64) & u64::MAX >> (64 - ty.bits);
    let lanes = Vec::from_iter((0..ty.lanes).map(|index| format!("i{} {}", ty.bits, lane(index))));
    let operator = word(case.random, "and or xor add");
    case.add(&format!("%x = bitcast $T %a to {ty}; %r = {operator} {ty} %x, <{}>", lanes.join(", ")));
    ty
}

fn reduced(case: &mut Case) -> Ty {
    let names = match case.ty.is_float {
        true => "vector.reduce.fminimum vector.reduce.fmaximum",
        false => "vector.reduce.add vector.reduce.smin vector.reduce.smax vector.reduce.umin vector.reduce.umax",
    };
    case.call(Ty { lanes: 0, ..case.ty }, names, "$T %a")
}

fn by_lane(case: &mut Case) -> Ty {
    let (ty, lane) = (case.ty, case.random.u32(..case.ty.lanes));
    case.add(&format!("%x = shufflevector $T %b, $T poison, {}", mask((0..ty.lanes).map(|_| lane))));
    let factor = word(case.random, "%x %x %b");
    match (ty.is_float, case.random.u32(..3)) {
        (true, 0) if ty.bits > 16 => {
            case.add("%y = fneg $T %a");
            let other = word(case.random, "%a %y");
            case.call(ty, "fma", &format!("$T {factor}, $T {other}, $T %c"))
        }
        (true, 1) => {
            case.add(&format!("%y = fsub $T %a, {factor}"));
            case.call(ty, "fabs", "$T %y")
        }
        (true, _) => case.operate(ty, "fmul", &format!("%a, {factor}")),
        (false, _) => {
            case.add(&format!("%y = mul $T {factor}, %a"));
            let order = pick(case.random, &["%c, %y", "%y, %c"]);
            case.operate(ty, "add sub", order)
        }
    }
}

fn on_bits(case: &mut Case) -> Ty {
    let (ty, bits) = (case.ty, case.ty.bits);
    let [ones, left, right] =
        [-1, case.random.i32(0..bits as i32), case.random.i32(0..bits as i32)].map(|it| ty.splat(it));
    let (operator, shift) = (word(case.random, "and or xor add"), word(case.random, "lshr ashr"));
    let (predicate, limit) = (word(case.random, "eq ne sgt sge slt sle"), ty.splat(case.random.i32(-1..2)));
    let template = match case.random.u32(..5) {
        0 => format!("%x = xor $T %c, {ones}; %y = and $T %a, %c; %z = and $T %x, %b; %r = {operator} $T %y, %z"),
        1 => format!("%x = xor $T %a, %b; %y = and $T %x, %c; %r = {operator} $T %y, %b"),
        2 => format!("%x = shl $T %a, {left}; %y = {shift} $T %b, {right}; %r = {operator} $T %x, %y"),
        3 => format!("%x = xor $T %a, {ones}; %y = xor $T %b, {ones}; %r = {operator} $T %x, %y"),
        _ => format!(
            "%x = and $T %a, %b; %y = icmp {predicate} $T %x, {limit}; %z = sext $M %y to $T; %r = {operator} $T %z, %c"
        ),
    };
    case.add(&template);
    ty
}

/// Works in wider lanes, and may come back.
fn widened(case: &mut Case) -> Ty {
    let ty = case.ty;
    let wide = ty.int((ty.bits << case.random.u32(1..3)).min(64));
    let usual = word(case.random, "sext zext");
    for (name, source) in [("%x", "%a"), ("%y", "%b"), ("%z", "%c")] {
        let extension = pick(case.random, &[usual, usual, usual, "sext", "zext"]);
        case.add(&format!("{name} = {extension} $T {source} to {wide}"));
    }
    case.add(&format!("%w = load {wide}, ptr %in, align 1"));
    let mut latest = "%x".to_owned();
    for step in 0..case.random.u32(1..4) {
        let count = case.random.u32(..wide.bits);
        let count = wide.splat(pick(case.random, &[1, ty.bits, count]));
        let constant = wide.splat(case.random.i64(-2 << ty.bits.min(6)..1 << ty.bits));
        let (other, operator) =
            (pick(case.random, &["%y", "%y", "%z", "%w", &constant]), word(case.random, "add sub mul"));
        let template = match case.random.u32(..8) {
            0 | 1 => format!("%s{step} = {} {wide} {latest}, {count}", word(case.random, "shl lshr ashr")),
            2 => format!("%s{step} = call {wide} @llvm.abs({wide} {latest}, i1 false)"),
            3 => format!("%s{step} = {operator} {wide} {other}, {latest}"),
            _ => format!("%s{step} = {operator} {wide} {latest}, {other}"),
        };
        case.add(&template);
        latest = format!("%s{step}");
    }
    let (result, cast) = pick(case.random, &[(ty, "trunc"), (wide, "bitcast")]);
    case.add(&format!("%r = {cast} {wide} {latest} to {result}"));
    result
}

/// Rounds or saturates as it narrows, or comes close to that.
fn narrowed(case: &mut Case) -> Ty {
    let (ty, wide) = (case.ty, case.ty.int(2 * case.ty.bits));
    let (extension, shift) = (word(case.random, "sext zext"), word(case.random, "lshr ashr"));
    case.add(&format!("%x = {extension} $T %a to {wide}; %y = {extension} $T %b to {wide}; %w = load {wide}, ptr %in"));
    let (count, error, half) =
        (case.random.u32(1..=ty.bits + 1), pick(case.random, &[0, 0, 0, 1]), 1i64 << (ty.bits - 1));
    let [low, high] = pick(case.random, &[[0, 2 * half - 1], [-half, half - 1]]);
    let mut bounds = [(word(case.random, "smax smax umax"), low), (word(case.random, "smin umin"), high + error)];
    case.random.shuffle(&mut bounds);
    let bound = |index: usize, source| {
        format!("call {wide} @llvm.{}({wide} {source}, {wide} {})", bounds[index].0, wide.splat(bounds[index].1))
    };
    let template = match case.random.u32(..3) {
        0 => format!(
            "%u = add {wide} %x, {}; %v = add {wide} %u, %y; %z = {shift} {wide} %v, {}",
            wide.splat(1 + error),
            wide.splat(1)
        ),
        1 => format!(
            "%v = add {wide} %w, {}; %z = {shift} {wide} %v, {}",
            wide.splat((1 << (count - 1)) + error),
            wide.splat(count)
        ),
        _ => format!("%v = {}; %z = {}", bound(0, "%w"), bound(1, "%v")),
    };
    case.add(&format!("{template}; %r = trunc {wide} %z to $T"));
    ty
}

/// Which lane gets which term is free, so only the total counts.
fn partly_summed(case: &mut Case) -> Ty {
    let wide = case.ty.int(pick(case.random, &[32, 32, 64]));
    let totals = Ty { lanes: wide.lanes / pick(case.random, &[2, 4, 4]), ..wide };
    let [one, other, terms] = ["sext zext", "sext zext", "%x %z %z"].map(|words| word(case.random, words));
    case.add(&format!("%x = {one} $T %a to {wide}; %y = {other} $T %b to {wide}; %z = mul {wide} %x, %y"));
    case.add(&format!("%before = load {totals}, ptr %in"));
    case.add(&format!("%after = call {totals} @llvm.vector.partial.reduce.add({totals} %before, {wide} {terms})"));
    case.call(Ty { lanes: 0, ..wide }, "vector.reduce.add", &format!("{totals} %after"))
}

fn mask_in_loop(case: &mut Case) -> Ty {
    let (test, first) =
        (if case.ty.is_float { "fcmp olt" } else { "icmp ult" }, word(case.random, "%m zeroinitializer"));
    case.add(&format!("br label %loop; loop:; %seen = phi $M [{first}, %entry], [%more, %loop]"));
    case.add("%count = phi i32 [0, %entry], [%next, %loop]; %x = phi $T [%a, %entry], [%c, %loop]");
    case.add(&format!("%now = {test} $T %x, %b; %more = xor $M %seen, %now; %next = add i32 %count, 1"));
    case.add("%done = icmp eq i32 %count, %i; br i1 %done, label %end, label %loop; end:");
    case.add("%r = select $M %seen, $T %a, $T %b");
    case.ty
}
