//! Random operations on random types compute the same before and after they are legalised.
//!
//! llc compiles both forms, so this covers targets and capabilities that lowr has no selector for. Set `LOWR_SEED`
//! for other cases, and `LOWR_LLVM` if LLVM 22's tools are not in Debian's place.

mod cases;
mod targets;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use lowr_codegen::legalise::{Capabilities, Legaliser, Operation};
use lowr_ir::verify::Verifier;
use lowr_ir::{ConstantKind, ControlFlow, Function, View, print};

use self::targets::{Machine, SCALAR, VECTOR};

const CASE_COUNT: usize = 400;

#[test]
fn results_survive_on_a_scalar_target() {
    check("scalar", &SCALAR);
}

#[test]
fn results_survive_on_a_vector_target() {
    check("vector", &VECTOR);
}

#[test]
fn a_legal_function_is_left_alone() {
    let text = "@g = global i64 0\ndefine i64 @f(i64 %a) {\n%b = add i64 %a, ptrtoint (ptr @g to i64)\nret i64 %b\n}";
    assert_eq!(legalise_last(text), Ok(false));
}

#[test]
fn impossible_types_are_named() {
    let refusal = |ty: &str| legalise_last(&format!("define {ty} @f({ty} %a) {{\nret {ty} %a\n}}")).unwrap_err();
    assert_eq!(refusal("ppc_fp128"), "this target does not support the type `ppc_fp128`");
    assert_eq!(refusal("[9999999 x i3]"), "a value of type `[9999999 x i3]` would need over 131072 registers");
}

fn legalise_last(text: &str) -> Result<bool, String> {
    let (source, mut function) = (lowr_read::read(text.as_bytes()).unwrap(), Function::default());
    source.decoder(false).body(source.module().global_ids().next_back().unwrap(), &mut function).unwrap();
    Legaliser::default().run(source.module(), &mut function, &SCALAR).map_err(|error| error.to_string())
}

fn check(name: &str, target: &Machine) {
    let seed = std::env::var("LOWR_SEED").map_or(1, |seed| seed.parse().expect("LOWR_SEED is a number"));
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("legalise-{name}"));
    std::fs::create_dir_all(&directory).unwrap();
    let mut random = fastrand::Rng::with_seed(2 * seed + u64::from(target.has_vectors));
    let cases: Vec<String> = (0..CASE_COUNT).map(|index| cases::random(&mut random, index)).collect();

    let original = directory.join("original.ll");
    std::fs::write(&original, cases.concat()).unwrap();
    // LLVM declares the intrinsics that the cases use.
    let legalised = legalise(&run(llvm("llvm-as").arg(&original).args(["-o", "-"])), target);
    // llc itself crashes on some odd vectors.
    let scalarised = String::from_utf8(run(llvm("opt").args(["-S", "-passes=scalarizer"]).arg(&original))).unwrap();
    let [expected, actual] = [("scalarised", scalarised), ("legalised", legalised)]
        .map(|(name, text)| results(&directory.join(name), &text));

    assert_eq!(expected.lines().count(), CASE_COUNT);
    let outcomes = cases.iter().zip(expected.lines().zip(actual.lines()));
    let wrong: String = outcomes.filter(|(_, (expected, actual))| expected != actual).map(|it| it.0.as_str()).collect();
    assert!(wrong.is_empty(), "with seed {seed}, these compute something else once legalised:\n{wrong}");
}

/// Gives the module as text, having checked that each body is valid and has only what the target has.
fn legalise(bitcode: &[u8], target: &Machine) -> String {
    let source = lowr_read::read(bitcode).unwrap();
    let (module, mut decoder) = (source.module(), source.decoder(false));
    let (mut function, mut flow, mut legaliser) = (Function::default(), ControlFlow::default(), Legaliser::default());
    let (mut text, mut routines) = (Vec::new(), BTreeSet::new());
    for id in module.global_ids().filter(|&id| !module[id].is_declaration()) {
        decoder.body(id, &mut function).unwrap();
        let name = print::global(module, id);
        legaliser.run(module, &mut function, target).unwrap_or_else(|error| panic!("{name}: {error}"));
        let view = View::new(module, &function);
        flow.compute(&function);
        Verifier::default().function(view, &flow).unwrap_or_else(|error| panic!("{name}: {error}"));
        for id in function.block_ids().flat_map(|block| function.ids(block)) {
            let is_legal =
                target.has(module, function[id].ty) && target.supports(view, Operation::of(view, &function[id]));
            assert!(is_legal, "{name} still has {}", print::instruction(view, id));
        }
        for constant in &function.constants.items {
            if let ConstantKind::Runtime(routine) = constant.kind {
                routines.insert(format!("declare void @{routine}()\n"));
            }
        }
        print::function(view, &mut text);
    }
    String::from_utf8(text).unwrap() + &String::from_iter(routines)
}

/// Compiles and runs the cases, and gives a line for each that sums up its results.
fn results(program: &Path, cases: &str) -> String {
    let table: Vec<String> = (0..CASE_COUNT).map(|index| format!("ptr @case{index}")).collect();
    let table = format!("@cases = constant [{} x ptr] [{}, ptr null]\n", CASE_COUNT + 1, table.join(", "));
    let (text, object) = (program.with_extension("ll"), program.with_extension("o"));
    std::fs::write(&text, format!("{cases}{table}")).unwrap();
    run(llvm("llc")
        .args(["-O0", "-fast-isel=0", "-filetype=obj", "-relocation-model=pic", "-o"])
        .args([&object, &text]));
    let driver = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/legalise/driver.c");
    run(Command::new("cc").args([&driver, &object]).args(["-O1", "-lm", "-latomic", "-o"]).arg(program));
    String::from_utf8(run(&mut Command::new(program))).unwrap()
}

fn llvm(tool: &str) -> Command {
    Command::new(std::env::var_os("LOWR_LLVM").map_or("/usr/lib/llvm-22/bin".into(), PathBuf::from).join(tool))
}

fn run(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    output.stdout
}
