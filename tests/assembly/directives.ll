; What the assembler makes of directives, against LLVM's.
; llvm: makes the same object
target triple = "x86_64-unknown-linux-gnu"

; --- data
module asm ".data; .globl table; .type table, @object"
module asm "table: .byte 1, -1, 'a', '\\n', 0b101, 017, 0xfF /* comment */"
module asm ".short 1 << 3 | 1, 7 / 2, -7 % 4, ~5 & 0xff, !0, 3 > 2, 1 + 2 * 3 ^ 1, 1 && 0 || 4"
module asm ".long 2f - 1f; .quad -1 >> 60, table + 4"
module asm "1: .ascii \22a;b#\22, \22\\101\\x42\\\22\22 # comment"
module asm ".asciz \22c\22; .uleb128 300, 2f - 1b; .sleb128 -300, 64"
module asm ".balign 8, 0xcc; .fill 2, 3, 0x010203; .zero 3; .skip 2, 9; .p2align 4,,1"
module asm "2: .octa 0x0102030405060708090a0b0c0d0e0f10; .float 1.5; .double -2e3"
module asm ".org table + 160, 1"
module asm ".size table, . - table"

; --- sections
module asm ".section .one,\22aw\22,@progbits; .long 1"
module asm ".pushsection .two,\22aM\22,@progbits,4; .long 2"
module asm ".section .three,\22aG\22,@progbits,three,comdat; .weak three; three: .long 3"
module asm ".previous; .long 4"
module asm ".popsection; .long three - ."
module asm ".subsection 1; .long 6; .previous; .long 5"
module asm ".section .tbss,\22awT\22,@nobits; .globl each; each: .zero 8"
module asm ".section .rodata.more; .long later - earlier"
module asm ".section .one; earlier: .long 7; later:"

; --- symbols
module asm ".data; .globl number, second; .hidden second; .weak absent"
module asm ".quad forward, absent, elsewhere, .Lprivate, internal"
module asm "forward = 3; .set number, forward * 2; .set second, declared; .set elsewhere, outside"
module asm ".comm shared, 16, 8; .local own; .comm own, 4, 4"
module asm ".type declared, @object; declared: .quad 0; .size declared, 8"
@private = private constant i64 1, section "apart"
@internal = internal global i64 2
@declared = external global i64
@user = global ptr @declared

; --- macros
module asm ".data"
module asm ".macro pair first:req, second=9, rest:vararg"
module asm "  .byte \\first, \\second"
module asm "  .ifnb \\rest; pair \\rest; .exitm; .endif"
module asm "  .byte 0x\\()ee"
module asm ".endm"
module asm "pair 1 + 1 3, 4; pair second=5, first=6"
module asm ".set count, 0; .rept 3; .rept 2; .byte count; .set count, count + 1; .endr; .endr"
module asm ".irp name, a, b; .ifc \\name, a; .ascii \22\\name\22; .elseif count == 6; .byte 7; .else; .err; .endif; .endr"
module asm ".irpc digit, 123; .byte \\digit; .endr"
module asm ".ifdef count; .ifndef other; .byte 8; .endif; .endif"

; --- definitions pass from function to function
module asm ".macro note; .pushsection .counts,\22a\22; .byte count; .popsection; .set count, count + 1; .endm"
module asm ".set count, 0"
define void @f0() {
  call void asm sideeffect "note", ""()
  ret void
}
define void @f1() {
  call void asm sideeffect ".macro twice; note; note; .endm", ""()
  ret void
}
define void @f2() {
  call void asm sideeffect "twice", ""()
  ret void
}
define void @f3() {
  call void asm sideeffect "note; .purgem twice", ""()
  ret void
}

; --- a label that only the first function defines
define void @f1() {
  call void asm sideeffect ".ifndef once; .pushsection .once,\22a\22; .globl once; once: .byte 1; .popsection; .endif", ""()
  ret void
}
define void @f2() {
  call void asm sideeffect ".ifndef once; .pushsection .once,\22a\22; .globl once; once: .byte 2; .popsection; .endif", ""()
  ret void
}

; --- symbols that are set to the current place
module asm ".data; .long 1; .globl at, past, back; at = .; .long 2; .set past, .; .set back, . - 6; .set near, . - 4; .quad near"
module asm ".size at, . - at; .long past - at"

; --- a reference to an exported alias is left to the linker
module asm ".data; .quad fallback; own: .long 1; .set fallback, own; .set shared, own + 2; .quad fallback, shared + 1"
module asm ".weak fallback; .globl shared"
