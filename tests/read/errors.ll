; What the parser refuses, and where it says so.
; flags: -filetype=ll
; llvm: refuses

; --- not IR
int main(void) { return 0; }
; error: :6:1: error: expected a definition or declaration of LLVM IR, found 'int'

; --- text after a function
define void @f() {
  ret void
} stray { }
; error: found 'stray'

; --- unclosed body
define void @f() {
; error: this is never closed
  ret void

; --- unclosed string
@g = global [1 x i8] c"a
; error: this is never closed

; --- unknown instruction
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = plus i32 %x, 1
; error: expected an instruction, found 'plus'
  ret void
}

; --- no terminator
define void @f() {
  %y = add i32 1, 1
}
; error: a block must end with a terminator

; --- undefined value
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = add i32 %z, 1
; error: use of undefined value '%z'
  ret void
}

; --- undefined label
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  br label %nowhere
; error: use of undefined label '%nowhere'
}

; --- undefined global
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  store i32 0, ptr @g
; error: use of undefined global '@g'
  ret void
}

; --- undefined type
@g = external global %t
; error: use of undefined type '%t'

; --- undefined comdat
@g = global i8 0, comdat
; error: use of undefined comdat '$g'

; --- undefined metadata
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  ret void, !dbg !5
; error: use of undefined metadata '!5'
}

; --- undefined block address
@g = global ptr blockaddress(@f, %b)
; error: use of undefined label '%b'
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  ret void
}

; --- global defined twice
@g = global i8 0
@g = global i8 1
; error: '@g' is defined twice

; --- value defined twice
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %x = add i32 1, 1
; error: '%x' is defined twice
  ret void
}

; --- node defined twice
!0 = !{}
!0 = !{}
; error: '!0' is defined twice

; --- number goes back
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %7 = add i32 1, 1
  %3 = add i32 1, 1
; error: the next number must be at least 8, not 3
  ret void
}

; --- name for no result
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = store i32 0, ptr %p
; error: an instruction without a result cannot have a name
  ret void
}

; --- wrong type of an earlier value
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  store i64 %x, ptr %p
; error: '%x' has type 'i32', not 'i64'
  ret void
}

; --- wrong type of a later value
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  store i64 %y, ptr %p
; error: '%y' has type 'i32', not 'i64'
  %y = add i32 1, 1
  ret void
}

; --- wrong type of a literal
@g = global ptr 0
; error: expected a value of type 'ptr', found '0'

; --- inexact float
@g = global float 0.1
; error: not exactly a value of its type

; --- member out of range
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = extractvalue { i32 } zeroinitializer, 7
; error: '{ i32 }' has no member 7
  ret void
}

; --- bad alignment
@g = global i8 0, align 3
; error: alignment 3 is not a power of two

; --- unknown attribute
attributes #0 = { speedy }
; error: expected an attribute or '}', found 'speedy'

; --- unknown field
!n = !{!0}
!0 = !DIFile(colour: 1)
; error: '!DIFile' has no field 'colour:'

; --- missing field
!n = !{!0}
!0 = !DIFile(filename: "a")
; error: '!DIFile' lacks the field 'directory'

; --- wide integer
@g = external global i8388609
; error: an integer's width must be 1 to 8388608

; --- long vector
; llvm: accepts
@g = external global <32768 x i8>
; error: a vector's length must be 1 to 32767

; --- text after the last of the metadata
!0 = !{}
!1 = !{}
defin void @f() { ret void }
; error: found 'defin'
