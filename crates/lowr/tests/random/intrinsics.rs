//! Each of x86's own intrinsics has the signature that LLVM gives it, and computes what llc's code for it does.

use std::collections::BTreeSet;

use fastrand::Rng;
use lowr_ir::{Module, Type, print};
use lowr_x86::intrinsics::{Own, Role};

use crate::cases::pick;
use crate::{Machine, assemble, by_llc, by_lowr_with, compare, llvm, output, random_for, results, text};

const NEWEST: &str = "icelake-server";

#[test]
fn in_their_newest_encodings() {
    check(NEWEST, Own::all().filter(|&own| !touches_state(own) && !own.name().contains("xop")));
}

#[test]
fn in_their_legacy_encodings() {
    let is_old = |own: &Own| {
        let (name, is_short) = (own.name(), own.parameters().all(|(_, ty)| ty.bits() * ty.lanes() <= 128));
        is_short && !touches_state(*own) && ["sse", "sha", "aes", "clmul", "gf2p8"].iter().any(|it| name.contains(it))
    };
    check("tremont", Own::all().filter(is_old));
}

/// These cannot be run, or give other results each time.
#[test]
fn on_the_state_are_the_instructions_of_llc() {
    let (mut random, module) = (random_for("state"), Module::default());
    let stateful = Own::all().filter(|&own| touches_state(own));
    let cases = Vec::from_iter(stateful.enumerate().map(|(index, own)| case(&mut random, &module, own, index)));
    let bitcode = assemble(&cases);
    let [ours, theirs] =
        [by_lowr_with(&bitcode, &[&format!("-mcpu={NEWEST}")]), by_llc(&bitcode, NEWEST)].map(|object| {
            let listing = output(llvm(22, "llvm-objdump").args(["-d", "-"]), &object);
            let is_plain = |word: &&str| {
                ["mov", "cmov", "set", "lea", "add", "xor", "push", "pop", "nop"].iter().any(|it| word.starts_with(it))
            };
            let text = text(&listing);
            Vec::from_iter(
                text.lines()
                    .filter_map(|line| line.split('\t').nth(1))
                    .filter(|it| !is_plain(it) && it.len() > 4)
                    .map(str::to_owned),
            )
        });
    assert!(ours.len() >= cases.len() - 1);
    assert_eq!(ours, theirs);
}

fn touches_state(own: Own) -> bool {
    own.has_side_effects() && own.parameters().all(|(_, ty)| !ty.is_vector())
}

/// Each has two cases, as some choices are made at random.
fn check(cpu: &str, intrinsics: impl Iterator<Item = Own>) {
    let (mut random, module, mut seen) = (random_for(cpu), Module::default(), BTreeSet::new());
    let distinct = intrinsics.filter(|own| {
        seen.insert((
            own.name(),
            print::ty(&module, own.result(&module.types)),
            own.parameters().map(|it| it.1.lanes() * it.1.bits()).max(),
        ))
    });
    let twice = Vec::from_iter(distinct.flat_map(|own| [own; 2]));
    let cases =
        Vec::from_iter(twice.into_iter().enumerate().map(|(index, own)| case(&mut random, &module, own, index)));
    let bitcode = assemble(&cases);
    let run = |object: Vec<u8>| results(&format!("intrinsics-{cpu}"), Machine::IceLake, cases.len(), &[&object]);
    let expected = run(by_llc(&bitcode, cpu));
    for level in ["-O0", "-O2"] {
        compare(level, &cases, &expected, &run(by_lowr_with(&bitcode, &[level, &format!("-mcpu={cpu}")])));
    }
}

fn case(random: &mut Rng, module: &Module, own: Own, index: usize) -> String {
    let (result, mut body) = (own.result(&module.types), String::new());
    let mut arguments = Vec::new();
    for (slot, (role, ty)) in own.parameters().enumerate() {
        let (name, spelt) = (format!("%a{slot}"), print::ty(module, ty));
        body += &format!("  {name}.at = getelementptr i8, ptr %in, i64 {}\n", 128 * slot);
        // Bochs 2.7 gets narrow lanes wrong that are expanded from memory, so that load must not be folded.
        let volatile = if own.name().contains("expand") { "volatile" } else { "" };
        body += &format!("  {name} = load {volatile} {spelt}, ptr {name}.at, align 64\n");
        let argument = constant(random, own, role, ty).unwrap_or_else(|| match role {
            _ if ty.is_ptr() => if result == Type::VOID { "%out" } else { "%in" }.to_owned(),
            Role::Index => {
                body += &format!("  %indices = and {spelt} {name}, splat ({} 63)\n", print::ty(module, ty.scalar()));
                "%indices".to_owned()
            }
            _ => name,
        });
        arguments.push(format!("{spelt} {argument}"));
    }
    let spelt = print::ty(module, result);
    let call = format!("call {spelt} @{}({})", own.name(), arguments.join(", "));
    body += &if result == Type::VOID {
        format!("  {call}\n")
    } else if own.name().contains("fmadd") {
        // Which of several NaNs comes out depends on the order of the operands, which is free.
        let mask = print::ty(module, result.with_scalar(Type::I1));
        format!(
            "  %r = {call}\n  %m = fcmp ord {spelt} %r, %r
  %s = select {mask} %m, {spelt} %r, {spelt} zeroinitializer\n  store {spelt} %s, ptr %out\n"
        )
    } else if result.is_vector() && random.bool() {
        let (mask, lanes) = (format!("<{} x i1>", result.lanes()), result.lanes());
        let kept = if own.parameters().next().unwrap().1 == result { "%a0" } else { "zeroinitializer" };
        format!(
            "  %r = {call}\n  %bits = load i{lanes}, ptr %in\n  %m = bitcast i{lanes} %bits to {mask}
  %s = select {mask} %m, {spelt} %r, {spelt} {kept}\n  store {spelt} %s, ptr %out\n"
        )
    } else {
        format!("  %r = {call}\n  store {spelt} %r, ptr %out\n")
    };
    format!("define void @case{index}(ptr %in, ptr %out) {{\n{body}  ret void\n}}\n")
}

/// For an argument that must be a constant, and now and then for one that is better as such.
fn constant(random: &mut Rng, own: Own, role: Role, ty: Type) -> Option<String> {
    let is_small = [".cmp.", "comi", "round", "getmant", "range"].iter().any(|it| own.name().contains(it));
    Some(match role {
        Role::I => random.u32(..if is_small { 8 } else { 128 }).to_string(),
        Role::Scale => pick(random, &[1, 2, 4, 8]).to_string(),
        Role::Round | Role::Round512 => {
            pick(random, &Vec::from_iter((0..12).filter(|&mode| own.has_rounding_mode(mode)))).to_string()
        }
        Role::Count if random.bool() => pick(random, &[0, 3, 15, 40, 300]).to_string(),
        Role::Mask if random.u32(..4) == 0 => if ty.is_vector() { "splat (i1 true)" } else { "-1" }.to_owned(),
        Role::Kept if random.u32(..4) == 0 => "zeroinitializer".to_owned(),
        _ => return None,
    })
}
