; Wrong assembly is quoted, and no expansion runs away.
target triple = "x86_64-unknown-linux-gnu"

; --- an unknown directive
define void @f(i64 %x) {
  call void asm sideeffect "nop; .frob 1", ""()
; error: in the assembly `.frob 1`: the directive '.frob' is not supported
  ret void
}

; --- text is checked too
; flags: -filetype=asm
define void @f(i64 %x) {
  call void asm sideeffect "movl %rax, $0", "{di}"(i64 %x)
; error: in the assembly `movl %rax, %rdi`: the operands do not suit 'movl'
  ret void
}

; --- a macro that calls itself
define void @f(i64 %x) {
  call void asm sideeffect ".macro m; m; m; .endm; m", ""()
; error: nest deeper than the limit
  ret void
}

; --- an endless repetition
define void @f(i64 %x) {
  call void asm sideeffect ".rept 1 << 40; .rept 1 << 40; .endr; .endr", ""()
; error: expand to more than the limit
  ret void
}

; --- a huge fill
define void @f(i64 %x) {
  call void asm sideeffect ".skip 1 << 40", ""()
; error: come to more than the limit
  ret void
}

; --- a size that depends on itself
define void @f(i64 %x) {
  call void asm sideeffect "1: .skip 2f - 1b + 1; 2:", ""()
; error: still change their values
  ret void
}

; --- a size that depends on itself, after 15 MiB of repetitions
define void @f(i64 %x) {
  call void asm sideeffect ".rept 160000; .set a_name_long_enough_for_few_statements_to_come_close_to_the_limit_of_one_pass_over_them, 1; .endr; 1: .skip 2f - 1b + 1; 2:", ""()
; error: still change their values after 4 passes
  ret void
}

; --- a label twice
define void @f(i64 %x) {
  call void asm sideeffect "here: here:", ""()
; error: the symbol 'here' is defined twice
  ret void
}

; --- a section that is not left
define void @f(i64 %x) {
  call void asm sideeffect ".data", ""()
; error: does not end in the section
  ret void
}

; --- code among zeroes
define void @f(i64 %x) {
  call void asm sideeffect ".pushsection .bss; nop; .popsection", ""()
; error: can hold only zeroes
  ret void
}

; --- an operand that is not there
define void @f(i64 %x) {
  call void asm sideeffect "inc $1", "r"(i64 %x)
; error: has no operand 1
  ret void
}

; --- a modifier that does not apply
define void @f(i64 %x) {
  call void asm sideeffect "inc ${0:h}", "{si}"(i64 %x)
; error: cannot be printed with the modifier 'h'
  ret void
}

; --- a variable as an immediate
define void @f(i64 %x) {
  call void asm sideeffect "", "i"(i64 %x)
; error: cannot meet the constraint 'i'
  ret void
}

; --- a number out of range
define void @f(i64 %x) {
  call void asm sideeffect "", "I"(i64 32)
; error: cannot meet the constraint 'I'
  ret void
}

; --- one register twice
define void @f(i64 %x) {
  call void asm sideeffect "", "{ax},{ax}"(i64 %x, i64 1)
; error: both need the register rax
  ret void
}

; --- too many registers
define void @f(i64 %x) {
  call void asm sideeffect "", "r,r,r,r,r,r,r,r,r,r,r,r,r,r,r,r"(i64 0, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9, i64 10, i64 11, i64 12, i64 13, i64 14, i64 15)
; error: needs 16 more registers of one kind, and only 15 are left
  ret void
}

; --- the frame pointer
define void @f(i64 %x) "frame-pointer"="all" {
  call void asm sideeffect "", "~{rbp}"()
; error: keeps for its frame
  ret void
}
