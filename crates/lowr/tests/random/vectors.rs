//! Random operations on the vectors that x86-64's extensions have instructions for, with each set of extensions.

use std::iter::repeat_with;

use crate::cases::{self, Case, Ty, pick, word};
use crate::{Machine, assemble, by_lowr_with, compare, oracle, random_for, results};

const CASE_COUNT: usize = 300;

#[test]
fn with_sse4_and_avx() {
    check("short", &["-mcpu=x86-64-v2 -O2", "-mcpu=ivybridge -O2", "-mcpu=x86-64-v3 -O2", "-mcpu=x86-64-v3 -O0"]);
}

#[test]
fn with_avx512() {
    let partial = ["-mattr=+avx512f -O2", "-mattr=+avx512bw -O0", "-mattr=+avx512vl -O2"];
    check("long", &[&["-mcpu=x86-64-v4 -O0", "-mcpu=icelake-client -O2"][..], &partial].concat());
}

fn check(name: &str, each_flags: &[&str]) {
    let mut random = random_for(name);
    let mut case = |index| {
        let (is_float, bytes) = (random.u32(..3) == 0, pick(&mut random, &[8, 16, 16, 32, 32, 48, 64, 64, 128]));
        let bits = pick(&mut random, if is_float { &[32, 64] } else { &[8, 16, 32, 64] });
        cases::generate(&mut random, Ty { bits, is_float, lanes: (8 * bytes / bits).clamp(2, 64) }, index, operation)
    };
    let cases = Vec::from_iter(
        (0..CASE_COUNT).filter_map(|index| repeat_with(|| case(index)).find(|it| !misleads_emulator(it))),
    );
    let bitcode = assemble(&cases);
    let run = |object: Vec<u8>| results(&format!("vectors-{name}"), Machine::IceLake, cases.len(), &[&object]);
    let expected = run(oracle(&bitcode));
    for flags in each_flags {
        compare(flags, &cases, &expected, &run(by_lowr_with(&bitcode, &Vec::from_iter(flags.split(' ')))));
    }
}

/// Bochs 2.7 rounds ties to `half` away from zero, and loses narrow lanes that it expands from or compresses to memory.
fn misleads_emulator(case: &str) -> bool {
    let is_compact = |line: &&str| line.contains("expandload") || line.contains("compressstore");
    case.contains("x half>")
        || case.lines().filter(is_compact).any(|line| line.contains("x i8>") || line.contains("x i16>"))
}

pub fn operation(case: &mut Case) -> Ty {
    let result = match case.random.u32(..12) {
        0 => case.movement(),
        1 => case.lanes(),
        2 | 3 => shuffle(case),
        4 => on_masks(case),
        5 => masked_access(case),
        6 => case.conversion(),
        7 => idiom(case),
        _ if case.ty.is_float => case.float_operation(),
        _ => case.integer_operation(),
    };
    if result == case.ty && case.random.bool() {
        case.set_result_aside();
        let kept = word(case.random, "%a %b %c zeroinitializer");
        let mask = if case.random.bool() { "%m" } else { comparison(case, "%k", "%b, %c") };
        case.add(&format!("%r = select $M {mask}, $T %q, $T {kept}"));
    }
    result
}

fn comparison(case: &mut Case, name: &'static str, operands: &str) -> &'static str {
    let predicate = match case.ty.is_float {
        true => format!("fcmp {}", word(case.random, "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno")),
        false => format!("icmp {}", word(case.random, "eq ne ugt uge ult ule sgt sge slt sle")),
    };
    case.add(&format!("{name} = {predicate} $T {operands}"));
    name
}

/// Most have a pattern that some instruction is for.
fn picks(case: &mut Case, count: u32) -> String {
    let (lanes, block) = (case.ty.lanes, (128 / case.ty.bits).min(case.ty.lanes));
    let (kind, start) = (case.random.u32(..9), case.random.u32(..lanes));
    let table = Vec::from_iter((0..count.max(lanes)).map(|_| case.random.u32(..2 * lanes)));
    let pick = |lane: u32| match kind {
        0 => 0,
        1 => lane + table[lane as usize] % 2 * lanes,
        2 => {
            lane / block * block
                + table[(lane % block) as usize] % block
                + table[(lane % block) as usize] / lanes * lanes
        }
        3 => lane / block * block + table[lane as usize] % block,
        4 => 2 * lane + start % 2,
        5 => lane / 2 + lane % 2 * lanes,
        6 => start + lane,
        7 => table[(lane / block) as usize] / block * block + lane % block,
        _ => table[lane as usize] % (lanes << (start % 2)),
    };
    format!(
        "<{count} x i32> <{}>",
        Vec::from_iter((0..count).map(|lane| format!("i32 {}", pick(lane) % (2 * lanes)))).join(", ")
    )
}

fn shuffle(case: &mut Case) -> Ty {
    case.add("%lane = extractelement $T %b, i32 1; %one = insertelement $T %c, $E %lane, i32 0");
    let (first, second) = (word(case.random, "%a %a %one"), word(case.random, "%a %b %b zeroinitializer"));
    let picks = picks(case, case.ty.lanes);
    case.operate(case.ty, "shufflevector", &format!("{first}, $T {second}, {picks}"))
}

fn on_masks(case: &mut Case) -> Ty {
    let (mask, whole) = (case.ty.int(1), Ty { bits: case.ty.lanes, is_float: false, lanes: 0 });
    let operands = pick(case.random, &["%a, %b", "%a, zeroinitializer"]);
    comparison(case, "%x", operands);
    match case.random.u32(..8) {
        0 => {
            let operator = word(case.random, "and or xor");
            case.add(&format!(
                "%y = xor $M %x, splat (i1 true); %z = {operator} $M %x, %m; %r = select $M %m, $M %y, $M %z"
            ));
            mask
        }
        1 => {
            let (count, second) = (pick(case.random, &[2, 4, 8, 16, 24, 64]), word(case.random, "%m zeroinitializer"));
            let picks = picks(case, count);
            case.add(&format!("%r = shufflevector $M %x, $M {second}, {picks}"));
            Ty { lanes: count, ..mask }
        }
        2 => {
            case.add(&format!("%y = and $M %x, %m; %r = bitcast $M %y to {whole}"));
            whole
        }
        3 => {
            case.add(&format!(
                "%bits = load {whole}, ptr %in; %y = bitcast {whole} %bits to $M; %r = select $M %y, $T %a, $T %c"
            ));
            case.ty
        }
        4 => {
            let (cast, result) = (word(case.random, "sext zext"), case.ty.int(8 << case.random.u32(..4)));
            case.add(&format!("%r = {cast} $M %x to {result}"));
            result
        }
        5 => {
            case.add("%bit = extractelement $M %x, i32 1; %r = insertelement $M %m, i1 %bit, i32 0");
            mask
        }
        6 => case.call(Ty { bits: 32, ..whole }, "experimental.cttz.elts", "$M %x, i1 false"),
        _ => case.call(Ty { lanes: 0, ..mask }, "vector.reduce.or vector.reduce.and vector.reduce.xor", "$M %x"),
    }
}

fn masked_access(case: &mut Case) -> Ty {
    let (ty, indices) = (case.ty, case.ty.int(32));
    let (mask, pointers) =
        (if case.random.bool() { "%m" } else { comparison(case, "%x", "%a, %b") }, format!("<{} x ptr>", ty.lanes));
    case.add(&format!("%any = load {indices}, ptr %in, align 1; %indices = and {indices} %any, {}", indices.splat(63)));
    case.add("%to = getelementptr i8, ptr %out, i64 1024");
    if case.random.bool() {
        let store = word(case.random, "store compressstore");
        case.add(&format!("call void @llvm.masked.{store}($T %b, ptr %to, $M {mask})"));
        let kept = word(case.random, "%c zeroinitializer");
        return case.call(ty, "masked.load masked.expandload", &format!("ptr %in, $M {mask}, $T {kept}"));
    }
    case.add(&format!("%tos = getelementptr $E, ptr %to, {indices} %indices"));
    case.add(&format!("%froms = getelementptr {{i8, [2 x $E]}}, ptr %in, {indices} %indices, i32 1, i64 1"));
    case.add(&format!("call void @llvm.masked.scatter($T %b, {pointers} %tos, $M {mask})"));
    case.call(ty, "masked.gather", &format!("{pointers} %froms, $M {mask}, $T %c"))
}

/// Several operations that one instruction may do.
fn idiom(case: &mut Case) -> Ty {
    let (ty, half) = (case.ty, case.ty.splat(case.ty.bits / 2));
    match (ty.is_float, case.random.u32(..4)) {
        (true, 0) => {
            case.add("%na = fneg $T %a; %nc = fneg $T %c");
            let (factor, addend) = (word(case.random, "%a %na"), word(case.random, "%c %nc"));
            return case.call(ty, "fma", &format!("$T {factor}, $T %b, $T {addend}"));
        }
        (true, _) => {
            let (predicate, order) = (word(case.random, "olt ogt"), pick(case.random, &["%a, %b", "%b, %a"]));
            case.add(&format!("%x = fcmp {predicate} $T {order}; %r = select $M %x, $T %a, $T %b"));
        }
        (false, 0) => case.add(&format!("%x = xor $T %a, {}; %r = and $T %b, %x", ty.splat(-1))),
        (false, 1) => {
            let counts = pick(case.random, &["%c", &half]).to_owned();
            return case.call(ty, "fshl fshr", &format!("$T %a, $T %a, $T {counts}"));
        }
        (false, _) => {
            let shift = word(case.random, "ashr lshr");
            case.add(&format!(
                "%u = shl $T %a, {half}; %x = {shift} $T %u, {half}; %y = {shift} $T %b, {half}; %r = mul $T %x, %y"
            ));
        }
    }
    ty
}
