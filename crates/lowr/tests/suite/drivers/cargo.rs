//! `cargo lowr`, on a workspace with one crate of each kind.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::DirEntryExt;
use std::process::Command;

use super::{is_by_lowr, prints};
use crate::folder::{Folder, assert_holds};
use crate::support::{llvm, output, run, text};

const APP: &str = "\
fn main() {
    println!(\"{} {} {}\", env!(\"FROM_SCRIPT\"), macros::answer!(), sums::total(&[1, 2, 3]));
    assert!(std::panic::catch_unwind(|| sums::total(&[])).is_err());
}
#[test]
fn adds() { assert_eq!(sums::total(&[4, 5]), 9); }
";
const SUMS: &str = "\
/// ```
/// assert_eq!(sums::total(&[2, 2]), 4);
/// ```
#[inline(never)]
pub fn total(numbers: &[u32]) -> u32 {
    assert!(!numbers.is_empty());
    numbers.iter().fold(0, |sum, &number| sum.wrapping_add(number))
}
";
const MACROS: &str = "\
#[proc_macro]
pub fn answer(_: proc_macro::TokenStream) -> proc_macro::TokenStream { \"42\".parse().unwrap() }
";

fn workspace() -> Folder {
    let manifest = |name, rest| format!("package = {{ name = '{name}', edition = '2021' }}\n{rest}");
    let uses = "dependencies = { sums.path = 'sums', macros.path = 'macros' }\nworkspace.members = ['for_c']\n\
                profile.thin = { inherits = 'release', lto = 'thin' }";
    Folder::with(&[
        ("Cargo.toml", &manifest("app", uses)),
        (
            "build.rs",
            "fn main() { println!(\"cargo::rustc-env=FROM_SCRIPT=built\\ncargo::rerun-if-changed=build.rs\"); }",
        ),
        ("src/main.rs", APP),
        ("sums/Cargo.toml", &manifest("sums", "")),
        ("sums/src/lib.rs", SUMS),
        ("macros/Cargo.toml", &manifest("macros", "lib.proc-macro = true")),
        ("macros/src/lib.rs", MACROS),
        (
            "for_c/Cargo.toml",
            &manifest("for_c", "lib.crate-type = ['staticlib', 'cdylib']\ndependencies.sums.path = '../sums'"),
        ),
        ("for_c/src/lib.rs", "#[no_mangle] extern \"C\" fn twice(n: u32) -> u32 { sums::total(&vec![2; n as usize]) }"),
        ("main.c", "unsigned twice(unsigned);\nint main(void) { return twice(4) != 8; }\n"),
    ])
}

/// Standard output and standard error. Nothing of the build that runs this test reaches it.
fn cargo(folder: &Folder, arguments: &str) -> [String; 2] {
    let alone =
        "-u CARGO_TARGET_DIR -u CARGO_INCREMENTAL -u RUSTC_WRAPPER -u LOWR_RUSTC_WRAPPER -u CI RUST_BACKTRACE=1";
    let done = run(&mut super::command(folder, &format!("{alone} cargo-lowr lowr {arguments}")), &[]);
    assert!(done.status.success(), "{arguments}: {}{}", text(&done.stdout), text(&done.stderr));
    [done.stdout, done.stderr].map(|it| text(&it))
}

/// The name and the inode of each.
fn cached_objects(folder: &Folder) -> BTreeSet<(OsString, u64)> {
    let entries = |path| fs::read_dir(path).unwrap().map(Result::unwrap);
    let crates = entries(folder.0.path().join("target/lowr/debug/incremental/lowr"));
    let app = crates.filter(|it| it.file_name().as_encoded_bytes().starts_with(b"app-"));
    app.flat_map(|it| entries(it.path())).map(|it| (it.file_name(), it.ino())).collect()
}

#[test]
fn builds_runs_and_rebuilds() {
    let folder = workspace();
    let [printed, backtrace] = cargo(&folder, "run");
    assert_eq!(printed, "built 42 6\n");
    assert_holds(&backtrace, "sums::total\n             at ./sums/src/lib.rs:6:5");
    assert!(is_by_lowr(&folder.read("target/lowr/debug/app")));
    folder.write("commands", "break sums::total\nrun\n");
    let debugged = prints(&folder, "gdb -batch -nx -x commands target/lowr/debug/app");
    assert_holds(&debugged, "sums::total (numbers=");
    assert!(!cargo(&folder, "build")[1].contains("Compiling"));

    let before = cached_objects(&folder);
    folder.write("src/main.rs", APP.replace("1, 2, 3", "1, 2, 4"));
    assert_eq!(cargo(&folder, "run")[0], "built 42 7\n");
    let after = cached_objects(&folder);
    assert_eq!(before.len(), after.len());
    assert!(before != after && !before.is_disjoint(&after), "{before:?} {after:?}");

    assert_eq!(cargo(&folder, "test -p app -p sums")[0].matches("1 passed").count(), 2);
}

#[test]
fn optimises_and_makes_libraries_for_c() {
    let folder = workspace();
    for profile in ["release", "thin"] {
        cargo(&folder, &format!("build --workspace --profile {profile}"));
        assert_eq!(prints(&folder, &format!("target/lowr/{profile}/app")), "built 42 6\n");
        for library in ["a", "so"].map(|kind| format!("target/lowr/{profile}/libfor_c.{kind}")) {
            prints(&folder, &format!("gcc main.c {library}"));
            prints(&folder, &format!("LD_LIBRARY_PATH=target/lowr/{profile} ./a.out"));
            assert!(is_by_lowr(&folder.read(&library)));
        }
    }
    for library in ["release/libsums.rlib", "thin/libfor_c.so"] {
        let code = prints(&folder, &format!("objdump -dC target/lowr/{library}"));
        let function = code.split("\n\n").find(|function| function.contains("<sums::total>:"));
        assert_holds(function.unwrap(), "paddd");
    }
}

#[test]
fn links_from_a_file_of_arguments() {
    let folder = Folder::with(&[("arguments", "the\\ unit.o\n-Wl,-plugin-opt=O0\n-o\nback\\\\slash\n")]);
    folder.write("the unit.o", output(&mut llvm(22, "llvm-as"), b"define i32 @main() { ret i32 0 }"));
    prints(&folder, "LOWR_LINKER=gcc LOWR_LINKER_FLAGS=-filetype=obj cargo-lowr @arguments");
    assert!(is_by_lowr(&folder.read("back\\slash")));
    assert_eq!(folder.names(), ["arguments", "back\\slash", "the unit.o"]);
}

#[test]
fn says_how_to_get_cargo() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-lowr"));
    let done = run(command.env_clear().env("PATH", "/absent").args(["lowr", "build"]), &[]);
    assert_eq!(done.status.code(), Some(1));
    assert_holds(&text(&done.stderr), "cannot run 'cargo': No such file or directory (os error 2); install Rust");
}
