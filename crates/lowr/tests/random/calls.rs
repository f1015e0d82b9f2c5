//! Types that a target has no register for cross calls between lowr's code and llc's.

use crate::{AARCH64, Machine, assert_same_results, by_llc_with, by_lowr_with};

const TYPES: &str = "i5; i24; i40; i96; i129; i192; i256; i320; <1 x i64>; <1 x i8>; <1 x float>; <2 x float>; \
    <3 x float>; <3 x i32>; <5 x i32>; <7 x i16>; <3 x i16>; <2 x i8>; <3 x i8>; <5 x i8>; <3 x i64>; <8 x float>; \
    <64 x i8>; <2 x ptr>; <4 x ptr>; <2 x half>; <3 x half>; <4 x bfloat>; <2 x i128>; <2 x i1>; <3 x i1>; <4 x i1>; \
    <8 x i1>; <16 x i1>; <16 x float>; {i8, <8 x i1>}; \
    <4 x i4>; <2 x i24>; <4 x i24>; <16 x i5>; {i24, <2 x float>}; [2 x i48]; {i8, i96}";

#[test]
fn with_sse2() {
    check("x86-64", Machine::Host, TYPES);
}

#[test]
fn with_this_processor() {
    check("native", Machine::Host, TYPES);
}

#[test]
fn with_mask_registers() {
    check("x86-64-v4", Machine::IceLake, &format!("{TYPES}; <32 x i1>; <64 x i1>"));
    // For odd masks llc would use `kshiftlw $15`, which Bochs 2.7 gets wrong.
    check("knl", Machine::IceLake, "<2 x i1>; <8 x i1>; <16 x i1>; <32 x i1>; <64 x i8>");
}

#[test]
fn on_aarch64() {
    let arrays = "{i8, i128}; [3 x float]; [3 x i64]; [3 x i32]; [4 x <2 x i32>]; [3 x fp128]; [4 x half]; [9 x i64]";
    check("generic", Machine::AArch64, &format!("{TYPES}; <1 x i16>; <4 x i8>; <6 x i32>; {arrays}"));
}

/// The arguments on either side show that each value takes as many registers and stack slots as it should.
fn check(cpu: &str, machine: Machine, types: &str) {
    let (mut callers, mut callees) = (Vec::new(), String::new());
    for (index, ty) in types.split("; ").enumerate() {
        let parameters = format!("i64 %first, {ty} %a, {ty} %b, {ty} %c, double %real, i64 %last, ptr %out");
        callees += &format!(
            "define {ty} @callee{index}({parameters}) {{
              %one = insertvalue {{i64, double, i64}} poison, i64 %first, 0
              %two = insertvalue {{i64, double, i64}} %one, double %real, 1
              %all = insertvalue {{i64, double, i64}} %two, i64 %last, 2
              store {{i64, double, i64}} %all, ptr %out
              %odd = trunc i64 %first to i1
              %r = select i1 %odd, {ty} %a, {ty} %c
              ret {ty} %r
            }}
"
        );
        callers.push(format!(
            "declare {ty} @callee{index}({parameters})
            define void @case{index}(ptr %in, ptr %out) {{
              %first = load i64, ptr %in
              %a = load {ty}, ptr %in, align 1
              %further = getelementptr i8, ptr %in, i64 100
              %c = load {ty}, ptr %further, align 1
              %r = call {ty} @callee{index}(i64 %first, {ty} %a, {ty} poison, {ty} %c, double 1.5, i64 7, ptr %out)
              %to = getelementptr i8, ptr %out, i64 64
              store {ty} %r, ptr %to, align 1
              ret void
            }}
"
        ));
    }
    let flag = if machine == Machine::AArch64 { AARCH64.into() } else { format!("-mcpu={cpu}") };
    let modules = [callers.concat(), callees];
    let [llc_callers, llc_callees] = modules.each_ref().map(|module| by_llc_with(module.as_bytes(), &flag));
    let [lowr_callers, lowr_callees] = modules.each_ref().map(|module| by_lowr_with(module.as_bytes(), &[&flag]));
    let (name, expected) = (format!("calls-{cpu}"), [&llc_callers[..], &llc_callees]);
    assert_same_results(&name, machine, &callers, &expected, &[&lowr_callers, &llc_callees]);
    assert_same_results(&name, machine, &callers, &expected, &[&llc_callers, &lowr_callees]);
}
