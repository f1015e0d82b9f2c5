//! Damaged and oversized input gives an output or a clear error, and never a crash.

use std::io::BufRead;

use lowr::{Architecture, FileType};

use crate::folder::assert_holds;
use crate::support::{llvm, output, tests_folder};
use crate::{compile, sample};

/// `LOWR_DAMAGE_ROUNDS` asks for a longer run.
fn rounds() -> u64 {
    std::env::var("LOWR_DAMAGE_ROUNDS").map_or(400, |rounds| rounds.parse().unwrap())
}

fn damaged(clean: &[u8], seed: u64) -> Vec<u8> {
    let (mut random, mut bytes) = (fastrand::Rng::with_seed(seed), clean.to_vec());
    let at = random.usize(..bytes.len());
    match random.u8(..8) {
        0 => bytes.truncate(at),
        1 => bytes[at] = random.u8(..),
        2 if clean.is_ascii() => {
            // One word for another, which mostly keeps the syntax and breaks the types.
            let mut words: Vec<_> = clean.split(|&byte| byte == b' ').collect();
            let (to, from) = (random.usize(..words.len()), random.usize(..words.len()));
            words[to] = words[from];
            bytes = words.join(&b' ');
        }
        _ => bytes[at] ^= 1 << random.u8(..8),
    }
    bytes
}

pub fn assert_survives(clean: &[u8], file_type: FileType) {
    compile(clean, file_type).unwrap();
    let mut refused = 0;
    for seed in 0..rounds() {
        if let Err(diagnostic) = compile(&damaged(clean, seed), file_type) {
            assert!(!diagnostic.message.contains("internal error"), "seed {seed}: {diagnostic}");
            refused += 1;
        }
    }
    assert!(refused > 0);
}

#[test]
fn compiles_or_refuses_a_damaged_program() {
    for form in ["-S", "-c"] {
        assert_survives(&sample(22, &[form, "-O1"]), FileType::Object);
    }
}

#[test]
fn prints_or_refuses_any_damaged_construct() {
    for entry in std::fs::read_dir(tests_folder().join("print")).unwrap() {
        let text = std::fs::read(entry.unwrap().path()).unwrap();
        assert_survives(&text, FileType::Ir);
        assert_survives(&output(&mut llvm(22, "llvm-as"), &text), FileType::Ir);
    }
}

#[test]
fn names_the_limit_on_nesting() {
    const DEPTH: usize = 50_000;
    let nest = |open: &str, middle: &str, close: &str| [&open.repeat(DEPTH), middle, &close.repeat(DEPTH)].concat();
    let chain: String = (0..DEPTH).map(|n| format!("%t{n} = type {{%t{}}}\n", n + 1)).collect();
    for module in [
        format!("@g = global {} zeroinitializer", nest("[1 x ", "i8", "]")),
        format!("@g = global {} zeroinitializer", nest("<1 x ", "i8", ">")),
        format!("@g = global {}", nest("ptr getelementptr (i8, ", "ptr @g", ", i64 1)")),
        format!("!name = !{{!0}}\n!0 = {}", nest("!{", "", "}")),
        format!("{chain}%t{DEPTH} = type {{i8}}\n@g = global %t0 zeroinitializer"),
    ] {
        let message = compile(module.as_bytes(), FileType::Ir).unwrap_err().message;
        assert!(message.contains("256 deep"), "{message}");
    }
}

#[test]
fn refuses_bitcode_with_two_globals_of_one_name() {
    let mut bitcode = output(&mut llvm(22, "llvm-as"), b"@name.a = global i8 1  @name.b = global i8 2");
    let at = bitcode.windows(6).position(|window| window == b"name.b").unwrap();
    bitcode[at + 5] = b'a';
    assert_eq!(compile(&bitcode, FileType::Object).unwrap_err().message, "the bitcode has two globals named 'name.a'");
}

#[test]
fn reports_the_first_error_though_large_functions_go_first() {
    let filling = "  store i8 0, ptr null\n".repeat(1000);
    let module = format!("define void @first() {{ ret i8 0 }}\ndefine void @second() {{\n{filling} ret i8 0 }}");
    assert_eq!(compile(module.as_bytes(), FileType::Object).unwrap_err().global.as_deref(), Some("@first"));
}

/// The lines of assembly that a function's body comes to, or the reason for refusing it.
fn assembly(architecture: Architecture, body: &str) -> Result<usize, String> {
    let mut options = lowr::Options::default();
    (options.architecture, options.level) = (Some(architecture), lowr::Level::O0);
    let module = format!("define void @f(ptr %p, i64 %x, i1 %c) {{\n{body}\nret void }}");
    lowr::compile(module.as_bytes(), &options).map(|it| it.bytes.lines().count()).map_err(|it| it.message)
}

#[test]
fn builds_an_aggregate_without_copying_it_for_each_member() {
    const COUNT: usize = 500;
    let ty = format!("[{COUNT} x i64]");
    let chain = String::from_iter((0..COUNT).map(|n| format!("%a{} = insertvalue {ty} %a{n}, i64 %x, {n}\n", n + 1)));
    let body = format!("%a0 = load {ty}, ptr %p\n{chain}store {ty} %a{COUNT}, ptr %p");
    assert!(assembly(Architecture::X86_64, &body).unwrap() < 10 * COUNT);
}

#[test]
fn shares_spill_slots_among_many_live_values() {
    let round = |round: usize| {
        let loads = (0..50).map(move |n| format!("%v{round}.{n} = load volatile i64, ptr %p\n"));
        loads.chain((0..50).map(move |n| format!("store volatile i64 %v{round}.{n}, ptr %p\n")))
    };
    // One round fits BPF's stack, and two would not.
    assembly(Architecture::Bpf, &String::from_iter((0..20).flat_map(round))).unwrap();
}

#[test]
fn names_the_limits_of_a_gpu() {
    let blocks = |count: usize, other: fn(usize) -> String| {
        let each = (0..count).map(|n| format!("b{n}: br i1 %c, label %b{}, label %{}\n", n + 1, other(n)));
        let exits = (0..count).rev().map(|n| format!("e{}: br label %e{n}\n", n + 1));
        format!(
            "br label %b0\n{}b{count}: br label %e{count}\n{}e0:",
            String::from_iter(each),
            String::from_iter(exits)
        )
    };
    for (body, limit) in [
        (blocks(300, |n| format!("b{}", n.max(1) - 1)), "256 deep"),
        (blocks(1100, |n| format!("e{n}")), "1024 places"),
        ("%all = load [5000 x i32], ptr %p".into(), "4096 registers"),
        ("call void %p([4000000000 x i32] poison)".into(), "4096 registers"),
    ] {
        assert_holds(&assembly(Architecture::Amdgpu, &body).unwrap_err(), limit);
    }
}
