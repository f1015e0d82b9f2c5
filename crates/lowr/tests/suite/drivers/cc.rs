//! `lowr-cc` and `lowr-c++`, beside the clang that they stand for.

use std::os::unix::fs::symlink;
use std::process::Command;

use super::{command, is_by_lowr, prints};
use crate::folder::{Folder, assert_holds};
use crate::support::{llvm, run, text};

const MAIN: &str =
    "#include \"seven.h\"\nint puts(const char *);\nint main(void) { puts(seven() == 7 ? WORD : \"no\"); }\n";
const FILES: &[(&str, &str)] = &[
    ("main.c", MAIN),
    ("seven.h", "#ifndef WORD\n#define WORD \"yes\"\n#endif\nint seven(void);\n"),
    ("seven.c", "int seven(void) { int unused; return 7; }\n"),
    ("by_hand.S", "#define N 7\n.globl seven\nseven: mov $N, %eax\nret\n.section .note.GNU-stack\n"),
    ("bad.c", "int f(void) { return missing; }\n"),
];

/// The status, the messages, the names of the files, and the text of those that list dependencies.
fn effects(compiler: impl Fn(&Folder) -> Command, arguments: &str) -> (Folder, String) {
    let folder = Folder::with(FILES);
    let done = run(compiler(&folder).current_dir(&folder.0).args(arguments.split_whitespace()), MAIN.as_bytes());
    // The linker names temporary files.
    let messages = Vec::from_iter(text(&done.stderr).lines().filter(|it| !it.contains(".o: in")).map(String::from));
    let names = folder.names();
    let lists = Vec::from_iter(names.iter().filter(|it| it.ends_with(".d")).map(|it| text(&folder.read(it))));
    let messages = messages.iter().map(|line| line.split(".text+").next().unwrap());
    (folder, format!("{} {:#?} {names:?} {lists:?}", done.status, Vec::from_iter(messages)))
}

#[test]
fn does_what_clang_does() {
    for (arguments, made) in [
        ("-c main.c -O2 -MD -MP -o other.o", "other.o"),
        ("-c main.c seven.c by_hand.S -Wall -MMD", "main.o seven.o"),
        ("-S main.c seven.c -g", "main.s seven.s"),
        ("main.c by_hand.S -MD -o program -lm", "program"),
        ("main.c seven.c -fno-integrated-as -save-temps", "a.out main.s"),
        ("-x c - -c -o piped.o", "piped.o"),
        ("-c main.c -lm", "main.o"),
        ("-c bad.c main.c", "main.o"),
        ("-c main.c -lm -Werror", ""),
        ("-c main.c -o /dev/null", ""),
        ("-c bad.c", ""),
        ("bad.c main.c", ""),
        ("main.c", ""),
        ("-c absent.c", ""),
        ("-c main.c -fbogus", ""),
        ("-E main.c -o main.i", ""),
        ("-fsyntax-only -c seven.c -Wall", ""),
        ("", ""),
    ] {
        let (folder, ours) = effects(|folder| command(folder, "lowr-cc"), arguments);
        assert_eq!(ours, effects(|_| llvm(22, "clang"), arguments).1, "{arguments}");
        made.split_whitespace().for_each(|name| assert!(is_by_lowr(&folder.read(name)), "{arguments}: {name}"));
    }
}

#[test]
fn makes_programs_that_run() {
    let folder = Folder::with(FILES);
    let mut compiler = command(&folder, "lowr-cc -v -O1 main.c by_hand.S");
    let done = run(compiler.arg("-DWORD=\"a \\\"$quoted\\\" \\\\ word\""), &[]);
    assert_holds(&text(&done.stderr), " -lgcc ");
    assert_eq!(prints(&folder, "./a.out"), "a \"$quoted\" \\ word\n");

    let throws = "#include <cstdio>\nint main() { try { throw 5; } catch (int n) { std::printf(\"%d\", n); } }";
    folder.write("throws.cpp", throws);
    for (name, clang) in [("lowr-c++", 22), ("lowr-cxx", 14)] {
        let mut compiler = command(&folder, &format!("{name} throws.cpp"));
        assert!(run(compiler.env("LOWR_CLANG", llvm(clang, "clang").get_program()), &[]).status.success());
        assert!(is_by_lowr(&folder.read("a.out")));
        assert_eq!(prints(&folder, "./a.out"), "5");
    }
}

#[test]
fn heeds_the_flags_that_are_not_in_the_module() {
    let folder = Folder::with(&[("a.c", "int counter[9];\nint *f(int n) { return &counter[n]; }\n")]);
    let assembly = |flags| prints(&folder, &format!("lowr-cc -S a.c -o - {flags}"));
    assert_holds(&assembly("-ffunction-sections"), ".text.f");
    assert_holds(&assembly("-fdata-sections"), ".bss.counter");
    assert_holds(&assembly("-fPIC"), "counter@GOTPCREL");
    assert!(!assembly("-fno-pic -O2").contains("%rip"));
    assert_holds(&assembly("--target=aarch64-linux-gnu"), "adrp");
}

#[test]
fn gives_the_same_bytes_by_every_way() {
    let objects = ["-c main.c", "-c -x c main.c"].map(|arguments| {
        let folder = Folder::with(FILES);
        prints(&folder, &format!("lowr-cc -O2 -g -fdebug-compilation-dir=. {arguments}"));
        folder.read("main.o")
    });
    assert!(objects[0] == objects[1]);
}

#[test]
fn leaves_no_object_after_an_error() {
    let folder = Folder::with(&[("a.c", "void f(void) { __asm__(\"bogus\"); }"), ("b.c", "int b;")]);
    for (arguments, message) in [
        ("-c a.c", "a.c: error: in @f"),
        ("-c -x c a.c", "a.c: error: in @f"),
        ("-c b.c -m32", "no target for 'i386"),
        ("-c b.c -femulated-tls", "'-femulated-tls' is not supported"),
    ] {
        let done = run(&mut command(&folder, &format!("lowr-cc {arguments}")), &[]);
        assert_holds(&text(&done.stderr), message);
        assert_eq!((done.status.code(), folder.names()), (Some(1), vec!["a.c".into(), "b.c".into()]));
    }
}

#[test]
fn tells_bpf_programs_of_its_own_features() {
    let source = "#ifdef __BPF_FEATURE_LOAD_ACQ_STORE_REL\nint f(int *p) { return __atomic_load_n(p, 2); }\n#endif\n";
    let folder = Folder::with(&[("a.c", source)]);
    for version in [14, 22] {
        let prints = |flags: &str| {
            let mut compiler = command(&folder, &format!("lowr-cc --target=bpf -O2 -Werror a.c {flags}"));
            text(&crate::support::output(compiler.env("LOWR_CLANG", llvm(version, "clang").get_program()), &[]))
        };
        assert_holds(&prints("-mcpu=v4 -E -dM"), "#define __BPF_CPU_VERSION__ 4\n");
        assert_holds(&prints("-mcpu=v4 -E"), "int f(");
        assert!(!prints("-mcpu=v3 -E").contains("int f("));
        assert!(!prints("-mcpu=v4 -mllvm -disable-load-acq-store-rel -E").contains("int f("));
        assert_holds(&prints("-mcpu=v4 -S -o -"), "load_acquire");
        prints("-mcpu=v4 -c");
        assert!(folder.read("a.o").starts_with(b"\x7fELF"));
    }
}

#[test]
fn may_stand_under_the_name_of_clang() {
    let folder = Folder::with(FILES);
    symlink(env!("CARGO_BIN_EXE_lowr-cc"), folder.0.path().join("clang")).unwrap();
    symlink(llvm(22, "clang").get_program(), folder.0.path().join("clang-22")).unwrap();
    prints(&folder, "LOWR_CLANG= PATH=. clang -c main.c");
    assert!(is_by_lowr(&folder.read("main.o")));
}

#[test]
fn says_how_to_get_clang() {
    let done = run(Command::new(env!("CARGO_BIN_EXE_lowr-cc")).env_clear().env("PATH", "/absent").arg("a.c"), &[]);
    assert_eq!(done.status.code(), Some(1));
    assert_holds(&text(&done.stderr), "there is no 'clang' on the PATH; install it");
}
