//! Checks the assembler against `llvm-mc`, on every row of the table in both dialects, and on other spellings.

use lowr_mc::{Format, Unit};

use super::X86Syntax;
use crate::instructions::tests::{listing, output};
use crate::object::ARCHITECTURE;
use judge::llvm;

fn assemble(text: &[u8]) -> Result<Vec<u8>, String> {
    judge::assemble(&Unit::new(&ARCHITECTURE), &X86Syntax, text)
}

fn compare(text: &[u8]) {
    let theirs = listing(&llvm("llvm-mc", &["-triple=x86_64-linux-gnu", "-filetype=obj", "-no-warn"], text));
    let ours = listing(&assemble(text).unwrap());
    let differences = Vec::from_iter(
        ours.iter().zip(&theirs).filter(|(ours, theirs)| ours != theirs).map(|pair| format!("{pair:?}")).take(40),
    );
    assert!(differences.is_empty(), "lowr's, then llvm-mc's: \n{}", differences.join("\n"));
    assert_eq!(ours.len(), theirs.len());
}

#[test]
fn every_row_in_att_syntax() {
    compare(&output(Format::Assembly));
}

#[test]
fn every_row_in_intel_syntax() {
    // Far jumps are known only in AT&T's syntax, and here llvm-mc picks other sizes for segments than the manuals do.
    let is_comparable = |line: &&str| {
        let names_segment = ["%es", "%ss", "%fs", "%gs"]
            .iter()
            .any(|name| line.split([' ', '\t', ',', '\n']).any(|word| word == *name));
        !names_segment && !line.contains("ljmp") && !line.contains("lcall")
    };
    let att = String::from_utf8(output(Format::Assembly)).unwrap();
    let att = String::from_iter(att.split_inclusive('\n').filter(is_comparable));
    let text = llvm("llvm-mc", &["-triple=x86_64-linux-gnu", "-output-asm-variant=1", "-no-warn"], att.as_bytes());
    compare(&[b".intel_syntax noprefix\n", &text[..]].concat());
}

#[test]
fn other_spellings() {
    compare(include_bytes!("spellings.s"));
}

#[test]
fn wrong_instructions_are_refused() {
    for (text, message) in [
        ("frobnicate %eax", "is unknown"),
        ("add $1, (%rax)", "size of the operands is not stated"),
        ("addl %rax, %rbx", "do not suit"),
        ("addq $0x80000000, %rax", "do not suit"),
        ("movb $256, %al", "do not suit"),
        ("mov (%rax), (%rbx)", "do not suit"),
        ("paddd %xmm16, %xmm0", "do not suit"),
        ("vaddps (%rax){1to4}, %zmm0, %zmm0", "do not suit"),
        ("mov %ah, %sil", "REX"),
        ("movzbq %ah, %rax", "REX"),
        ("lea (%rax,%rsp), %rax", "do not make an address"),
        ("lea (%rax,%ebx), %rax", "do not make an address"),
        ("lea (%rax,%rbx,3), %rax", "scaled by"),
        ("lea 0x80000000(%rax), %rax", "does not fit"),
        ("loop 1f; .skip 200; 1:", "short jump"),
        ("jmp 1f", "no such label"),
        ("mov x@tpoff(%rip), %rax", "no relocation"),
        ("movsb (%rax), (%rdi)", "string instruction"),
        (".intel_syntax; inc [rax]", "size of the operands is not stated"),
        (".intel_syntax; mov eax, qword ptr [rax]", "do not suit"),
        (".intel_syntax; lea rax, [rax - rbx]", "only add"),
    ] {
        let error = assemble(text.as_bytes()).expect_err(text);
        assert!(error.contains(message), "{text}: {error}");
    }
}
