//! Tests that give lowr a module, and look at what it prints or why it refuses.

use std::process::Command;

use libtest_mimic::Trial;

use crate::objects::assert_same_as_llc;
use crate::support::{assert_same_to_llvm, llvm, lowr, output, run, text};
use crate::{directive, directives, trial, words};

const CASE_MARK: &str = "; --- ";

/// One for each case of the file. A case keeps its line numbers, and shares all that comes before the first one.
pub fn trials(file: &str, source: &str) -> Vec<Trial> {
    let mut parts = source.split(CASE_MARK);
    let shared = parts.next().unwrap();
    let (mut cases, mut skipped_lines) = (Vec::new(), 0);
    for part in parts {
        let name = format!("{file}: {}", part.lines().next().unwrap());
        cases.push((name, format!("{shared}{}; {part}", "\n".repeat(skipped_lines))));
        skipped_lines += part.lines().count();
    }
    if cases.is_empty() {
        cases.push((file.into(), source.into()));
    }
    cases.into_iter().map(|(name, case)| trial(name, move || check(&case))).collect()
}

fn lowr_for(case: &str) -> Command {
    let mut command = lowr();
    command.args(words(case, "flags"));
    command
}

fn check(case: &str) {
    let refusal = case.lines().enumerate().find_map(|(index, line)| Some((index, directive(line, "error")?)));
    let has_patterns = case.contains("; CHECK");
    let oracle = directives(case, "llvm").last();
    assert!(refusal.is_some() || has_patterns || oracle.is_some(), "the test expects nothing");

    let done = run(&mut lowr_for(case), case.as_bytes());
    let errors = text(&done.stderr);
    assert_eq!(done.status.code(), Some(refusal.is_some().into()), "{errors}");
    if let Some((line_before, message)) = refusal {
        let first = errors.lines().next().unwrap_or_default();
        assert!(first.contains(message) && !errors.contains("panicked"), "expected `{message}`, got:\n{errors}");
        let line = first.split(':').nth(1).and_then(|number| number.parse().ok());
        assert_eq!(line.unwrap_or(line_before), line_before, "the error is on another line:\n{errors}");
    }
    if has_patterns {
        assert_matches(case, &[&done.stderr[..], &done.stdout].concat());
    }
    if let Some(oracle) = oracle {
        ask_llvm(oracle, case, &done.stdout);
    }
}

pub fn assert_matches(case: &str, printed: &[u8]) {
    let patterns = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&patterns, case).unwrap();
    output(llvm(22, "FileCheck").arg(patterns.path()), printed);
}

fn ask_llvm(oracle: &str, case: &str, printed: &[u8]) {
    let assemble = |module: &[u8]| output(&mut llvm(22, "llvm-as"), module);
    match oracle {
        "refuses" => assert!(!run(&mut llvm(22, "llvm-as"), case.as_bytes()).status.success(), "LLVM accepts it"),
        "accepts" => drop(assemble(case.as_bytes())),
        "accepts the output" => drop(assemble(printed)),
        "sees no change" => {
            assert_same_to_llvm(case.as_bytes(), printed);
            let bitcode = assemble(case.as_bytes());
            assert_same_to_llvm(&bitcode, &output(&mut lowr_for(case), &bitcode));
        }
        "makes the same object" => assert_same_as_llc(case, &["llvm-mc", "as"]),
        _ => panic!("unknown comment `llvm: {oracle}`"),
    }
}
