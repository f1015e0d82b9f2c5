//! Printing loses nothing, and what is printed reads back as itself.

use fastrand::Rng;
use lowr::FileType;

use crate::support::{assert_same_to_llvm, llvm, output, text};
use crate::{compile, sample};

/// Gives lowr's text for `module`, having checked that it is stable.
fn reprint(module: &[u8]) -> Vec<u8> {
    let print = |input: &[u8]| compile(input, FileType::Ir).unwrap_or_else(|diagnostic| panic!("{diagnostic}"));
    let printed = print(module);
    assert_eq!(text(&print(&printed)), text(&printed));
    printed
}

fn assert_round_trips(module: &[u8]) {
    assert_same_to_llvm(module, &reprint(module));
    let bitcode = output(&mut llvm(22, "llvm-as"), module);
    assert_same_to_llvm(&bitcode, &reprint(&bitcode));
}

#[test]
fn keeps_random_instructions() {
    for seed in 0..10 {
        assert_round_trips(&output(llvm(22, "llvm-stress").args(["-size=400", &format!("-seed={seed}")]), &[]));
    }
}

#[test]
fn keeps_random_constants_and_names() {
    for seed in 0..4 {
        let random = &mut Rng::with_seed(seed);
        let mut module = String::new();
        for index in 0..400 {
            let (name, (ty, value)) = (escaped(random, 1, 1), constant(random, 3));
            module += &format!("@\"{name}{index}\" = global {ty} {value}\n");
        }
        assert_round_trips(module.as_bytes());
    }
}

#[test]
fn keeps_what_clang_writes() {
    for level in ["-O0", "-O2"] {
        assert_round_trips(&sample(22, &["-S", "-g", level]));
    }
}

#[test]
fn reads_typed_pointers() {
    for form in ["-S", "-c"] {
        let printed = reprint(&sample(14, &[form, "-g", "-O1"]));
        assert!(text(&printed).contains("call i32 (ptr, ...) @printf(ptr") || text(&printed).contains("@puts(ptr"));
        output(&mut llvm(22, "llvm-as"), &printed);
    }
}

#[test]
fn reads_bitcode_in_a_wrapper() {
    let bitcode = sample(14, &["-c", "-O1"]);
    let header = [0x0b17_c0de, 0, 20, bitcode.len() as u32, 0].map(u32::to_le_bytes);
    assert_eq!(reprint(&[header.as_flattened(), &bitcode, &[0; 12]].concat()), reprint(&bitcode));
}

fn escaped(random: &mut Rng, count: usize, least: u8) -> String {
    (0..count).map(|_| format!("\\{:02x}", random.u8(least..))).collect()
}

fn digits(random: &mut Rng, count: usize, base: u32) -> String {
    (0..count).map(|_| random.digit(base).to_ascii_uppercase()).collect()
}

/// A type and a value.
fn constant(random: &mut Rng, depth: u32) -> (String, String) {
    let length = random.usize(1..5);
    match random.u8(..if depth == 0 { 3 } else { 6 }) {
        0 => {
            let bits = random.choice([2, 7, 8, 26, 32, 63, 64, 65, 128, 129, 500, 5000]).unwrap();
            let count = random.usize(1..bits / 3 + 2);
            (format!("i{bits}"), format!("{}{}", if random.bool() { "-" } else { "" }, digits(random, count, 10)))
        }
        1 => float(random),
        2 => (format!("[{length} x i8]"), format!("c\"{}\"", escaped(random, length, 0))),
        3 => {
            let (ty, value) = constant(random, depth - 1);
            let members = (0..length).map(|_| random.choice([&value, "zeroinitializer", "undef", "poison"]).unwrap());
            (
                format!("[{length} x {ty}]"),
                format!("[{}]", Vec::from_iter(members.map(|it| format!("{ty} {it}"))).join(", ")),
            )
        }
        kind => {
            let (open, close) = if kind == 4 { ("{", "}") } else { ("<{", "}>") };
            let (types, values): (Vec<_>, Vec<_>) = (1..length).map(|_| constant(random, depth - 1)).unzip();
            let members = Vec::from_iter(types.iter().zip(values).map(|(ty, value)| format!("{ty} {value}")));
            (format!("{open}{}{close}", types.join(", ")), format!("{open}{}{close}", members.join(", ")))
        }
    }
}

fn float(random: &mut Rng) -> (String, String) {
    let (ty, value) = match random.u8(..7) {
        0 => ("half", format!("0xH{}", digits(random, 4, 16))),
        1 => ("bfloat", format!("0xR{}", digits(random, 4, 16))),
        2 => ("float", format!("0x{:016X}", f64::from(f32::from_bits(random.u32(..))).to_bits())),
        3 => ("double", format!("0x{}", digits(random, 16, 16))),
        4 => ("double", format!("{}.{}e{}", random.i8(..), random.u16(..), random.i16(-330..310))),
        5 => ("x86_fp80", format!("0xK{:04X}{:016X}", random.u16(1..0x7fff), random.u64(1 << 63..))),
        _ => ("fp128", format!("0xL{}", digits(random, 32, 16))),
    };
    (ty.into(), value)
}
