; What the assembler and the constraints do not support is named.
; flags: -O0

; --- MMX
define void @f() {
  call void asm sideeffect "paddb %mm0, %mm1", ""()
; error: the operands do not suit 'paddb'
  ret void
}

; --- 3DNow!
define void @f() {
  call void asm sideeffect "femms", ""()
; error: the instruction 'femms' is unknown or not supported
  ret void
}

; --- XOP
define void @f() {
  call void asm sideeffect "vprotb %xmm0, %xmm1, %xmm2", ""()
; error: the instruction 'vprotb' is unknown or not supported
  ret void
}

; --- AMX
define void @f() {
  call void asm sideeffect "tilerelease", ""()
; error: the instruction 'tilerelease' is unknown or not supported
  ret void
}

; --- APX
define void @f() {
  call void asm sideeffect "addq %r16, %rax", ""()
; error: expected a register at '%r16, %rax'
  ret void
}

; --- AVX-512's FP16
define void @f() {
  call void asm sideeffect "vaddph %zmm0, %zmm1, %zmm2", ""()
; error: the instruction 'vaddph' is unknown or not supported
  ret void
}

; --- AVX-512's BF16
define void @f() {
  call void asm sideeffect "vdpbf16ps %zmm0, %zmm1, %zmm2", ""()
; error: the instruction 'vdpbf16ps' is unknown or not supported
  ret void
}

; --- 16-bit code
define void @f() {
  call void asm sideeffect ".code16", ""()
; error: the directive '.code16' is not supported
  ret void
}

; --- 32-bit code
define void @f() {
  call void asm sideeffect ".code32", ""()
; error: the directive '.code32' is not supported
  ret void
}

; --- a longer prefix
define void @f() {
  call void asm sideeffect "{vex3} vaddps %xmm0, %xmm1, %xmm2", ""()
; error: expected an instruction at '{vex3} vaddps %xmm0, %xm'
  ret void
}

; --- a far jump in Intel's syntax
define void @f() {
  call void asm sideeffect inteldialect "jmp fword ptr [rax]", ""()
; error: the operands do not suit 'jmp'
  ret void
}

; --- .incbin
define void @f() {
  call void asm sideeffect ".incbin \22file\22", ""()
; error: the directive '.incbin' is not supported
  ret void
}

; --- .include
define void @f() {
  call void asm sideeffect ".include \22file\22", ""()
; error: the directive '.include' is not supported
  ret void
}

; --- .reloc
define void @f() {
  call void asm sideeffect ".reloc 0, R_X86_64_NONE, f", ""()
; error: the directive '.reloc' is not supported
  ret void
}

; --- .altmacro
define void @f() {
  call void asm sideeffect ".altmacro", ""()
; error: the directive '.altmacro' is not supported
  ret void
}

; --- a linked section
define void @f() {
  call void asm sideeffect ".pushsection .list, \22ao\22, @progbits, f; .popsection", ""()
; error: the section flag 'o' is not supported
  ret void
}

; --- a version that renames
define void @f() {
  call void asm sideeffect ".symver f, f@@@ONE", ""()
; error: a version that replaces its symbol is not supported
  ret void
}

; --- a version that removes
define void @f() {
  call void asm sideeffect ".symver f, f@ONE, remove", ""()
; error: a version that replaces its symbol is not supported
  ret void
}

; --- an MMX constraint
define void @f() {
  call void asm sideeffect "", "y"(i64 1)
; error: this operand of type i64 cannot meet the constraint 'y'
  ret void
}

; --- the modifier z
define void @f() {
  call void asm sideeffect "inc${0:z} $0", "r"(i32 1)
; error: the assembly's operand 0 cannot be printed with the modifier 'z'
  ret void
}

; --- k0 as a constraint
define void @f() "target-features"="+avx512f" {
  call void asm sideeffect "", "{k0}"(i16 1)
; error: this operand of type i16 cannot meet the constraint '{k0}'
  ret void
}

; --- xmm16 as a constraint
define void @f() "target-features"="+avx512f" {
  call void asm sideeffect "", "{xmm16}"(float 1.0)
; error: this operand of type float cannot meet the constraint '{xmm16}'
  ret void
}

; --- an indirect input in a register
define void @f() {
  call void asm sideeffect "", "*r"(ptr elementtype(i32) null)
; error: this operand of type i32 cannot meet the constraint '*r'
  ret void
}

; --- a result of asm goto that needs legalising
define void @f() {
  %x = callbr i24 asm "", "=r,!i"() to label %next [label %next]
; error: `callbr` is not supported with a result of this type
next:
  ret void
}

; --- an invoke
declare i32 @p(...)
define void @f() personality ptr @p {
  invoke void asm unwind "", ""() to label %done unwind label %pad
; error: an invoke of assembly is not supported
done:
  ret void
pad:
  %caught = landingpad { ptr, i32 } cleanup
  ret void
}

; --- another function's numeric label
define void @g() {
  call void asm sideeffect "1:", ""()
  ret void
}
define void @f() {
  call void asm sideeffect "jmp 1b", ""()
; error: no label 1 comes before this
  ret void
}
