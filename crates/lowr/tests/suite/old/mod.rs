//! Bitcode that no LLVM of today writes.
//!
//! Each `clang-N.bc` is `program.cpp` from conda-forge's build of that clang: 3.8.1 and 6.0.1 with `-O2`, and 4.0.0
//! and 8.0.0 with `-O0`, all with `-g -fPIC`. No older producer is at hand, so those records are written out here.

mod writer;

use std::process::Command;

use lowr::FileType;

use self::writer::Item::{Block, Record};
use self::writer::{Item, bitcode, spelt};
use crate::compile;
use crate::damage::assert_survives;
use crate::support::{assert_same_to_llvm, llvm, lowr, output, run, tests_folder, text};

const CLANG_3_8: &[u8] = include_bytes!("clang-3.8.bc");
const WITH_DEBUG_INFO: [&[u8]; 3] =
    [include_bytes!("clang-4.bc"), include_bytes!("clang-6.bc"), include_bytes!("clang-8.bc")];

#[test]
fn programs_of_old_clangs_run() {
    let lines = include_str!("program.cpp").lines().filter_map(|line| line.strip_prefix("// output: "));
    let (expected, folder): (String, _) = (lines.flat_map(|line| [line, "\n"]).collect(), tempfile::tempdir().unwrap());
    let (object, program) = (folder.path().join("program.o"), folder.path().join("program"));
    for module in WITH_DEBUG_INFO.into_iter().chain([CLANG_3_8]) {
        for level in ["-O0", "-O2"] {
            output(lowr().args([level, "-relocation-model=pic", "-filetype=obj", "-o"]).arg(&object), module);
            output(Command::new("g++").arg(&object).arg("-o").arg(&program), &[]);
            assert_eq!(text(&output(&mut Command::new(&program), &[])), expected);
        }
    }
}

#[test]
fn debug_info_from_llvm_4_on_survives() {
    for module in WITH_DEBUG_INFO {
        let assembled = run(&mut llvm(22, "llvm-as"), &compile(module, FileType::Ir).unwrap());
        assert_eq!(text(&assembled.stderr), "");
        let object = compile(module, FileType::Object).unwrap();
        output(llvm(22, "llvm-dwarfdump").args(["--verify", "-"]), &object);
        let dump = text(&output(llvm(22, "llvm-dwarfdump").arg("-"), &object));
        let words = dump.split_whitespace().collect::<Vec<_>>().join(" ");
        for fact in [
            "(\"Red\") DW_AT_const_value (-1)",
            "(\"shapes\")",
            "(\"Regular<6>\")",
            "(\"sum_variadic\")",
            "DW_AT_count (4)",
        ] {
            assert!(words.contains(fact), "{fact} is not in:\n{dump}");
        }
    }
}

#[test]
fn older_debug_info_is_dropped_with_a_warning() {
    let done = run(lowr().args(["-filetype=ll", "-o", "-"]), CLANG_3_8);
    assert_eq!(text(&done.stderr), "lowr: warning: ignoring debug info that is older than LLVM 4's\n");
    assert!(!text(&done.stdout).contains("!DI"));
    output(&mut llvm(22, "llvm-as"), &done.stdout);
}

/// One function with each record that has changed since LLVM 3.0. Values count from the module's first.
fn oldest_module() -> Vec<u8> {
    let [int, int_pointer, pair, pair_pointer, function, function_pointer, void, metadata] = [0, 1, 2, 3, 4, 5, 6, 7];
    let [variable, own, alias, seven, zero, one, argument, number] = [0, 1, 2, 3, 4, 5, 6, 7];
    let [field, loaded, exchanged, added, _slot, called, merged, caught] = [8, 9, 10, 11, 12, 13, 14, 15];
    #[rustfmt::skip]
    let items = vec![
        // `byval align 8` on the first parameter, and `nounwind`.
        Block(9, vec![Record(1, vec![1, 1 << 7 | 8 << 16, 0xffff_ffff, 1 << 5])]),
        Block(17, vec![
            Record(1, vec![8]), Record(7, vec![32]), Record(8, vec![int, 0]), Record(18, vec![0, int, int]),
            Record(8, vec![pair, 0]), Record(9, vec![0, 0, int, pair_pointer, int]), Record(8, vec![function, 0]),
            Record(2, vec![]), Record(16, vec![]),
        ]),
        // The variable is `linker_private`.
        Record(7, vec![int_pointer, 0, seven + 1, 13, 0, 0]),
        Record(8, vec![function_pointer, 0, 0, 0, 1, 0, 0, 0]),
        Record(9, vec![int_pointer, variable, 0]),
        Block(11, vec![Record(1, vec![int]), Record(4, vec![14]), Record(2, vec![]), Record(4, vec![2])]),
        Block(15, vec![
            spelt(1, &[], "text"), Record(8, vec![metadata, 0, int, seven, void, 0]), spelt(4, &[], "list"), Record(10, vec![1]),
        ]),
        Block(14, vec![spelt(1, &[variable], "variable"), spelt(1, &[own], "f"), spelt(1, &[alias], "alias")]),
        Block(12, vec![
            Record(1, vec![4]),
            // `getelementptr inbounds`, `load`, `store`, `cmpxchg`, `atomicrmw` and `alloca`.
            Record(30, vec![argument, zero, one]), Record(20, vec![field, 0, 0]), Record(24, vec![alias, loaded, 3, 0]),
            Record(37, vec![field, loaded, number, 0, 5, 1]), Record(38, vec![variable, number, 1, 0, 6, 0]),
            Record(19, vec![int_pointer, int, one, 0]),
            // A `switch` whose one case is from 1 to 2.
            Record(12, vec![0x4b5 << 16, int, number, 2, 1, 1, 0, 2, 4, 1]),
            Record(13, vec![1, 0, 2, 3, own, argument, exchanged]),
            Record(16, vec![int, added, 0, called, 1]), Record(10, vec![merged]),
            Record(40, vec![pair, own, 1, 0]), Record(39, vec![caught]),
        ]),
    ];
    bitcode(&[Block(8, items)])
}

#[test]
fn reads_the_records_of_llvm_3_0_as_llvm_does() {
    let printed = compile(&oldest_module(), FileType::Ir).unwrap();
    assert!(text(&printed).contains("ptr align 8 byval({ i32, i32 })"), "{}", text(&printed));
    assert_same_to_llvm(&oldest_module(), &printed);
}

#[test]
fn tries_later_bitcode_and_names_its_producer() {
    let later = |body: Item| {
        let types = Block(17, vec![Record(2, vec![]), Record(21, vec![0, 0])]);
        let function = Record(8, vec![0, 0, 1, 0, 0, 0, 0, 0, 0]);
        let module =
            vec![Record(1, vec![2]), types, function, Block(99, vec![]), Block(12, vec![Record(1, vec![1]), body])];
        compile(
            &bitcode(&[Block(13, vec![spelt(1, &[], "LLVM31.1.0"), Record(2, vec![0])]), Block(8, module)]),
            FileType::Ir,
        )
    };
    assert!(text(&later(Record(10, vec![])).unwrap()).contains("ret void"));
    let message = later(Record(200, vec![])).unwrap_err().message;
    assert!(message.contains("record 200") && message.contains("LLVM31.1.0"), "{message}");
}

#[test]
fn prints_or_refuses_damaged_old_input() {
    for module in [&oldest_module(), CLANG_3_8, WITH_DEBUG_INFO[0], WITH_DEBUG_INFO[1]] {
        assert_survives(module, FileType::Ir);
    }
    for entry in std::fs::read_dir(tests_folder().join("upgrade")).unwrap() {
        let source = std::fs::read_to_string(entry.unwrap().path()).unwrap();
        for case in source.split("; --- ").skip(1).filter(|case| !case.contains("; error")) {
            let code = case.lines().skip(1).filter(|line| !line.starts_with(';')).collect::<Vec<_>>().join("\n");
            assert_survives(code.as_bytes(), FileType::Ir);
        }
    }
}
