; What is there already is not made or kept a second time.
; flags: -O2

; --- selects share a comparison
; CHECK:     cmpq
; CHECK-NOT: cmpq
; CHECK:     retq
define { i64, i64 } @f(i64 %a, i64 %b, i64 %c, i64 %d) {
  %is_less = icmp slt i64 %a, %b
  %first = select i1 %is_less, i64 %c, i64 %d
  %second = select i1 %is_less, i64 %d, i64 %c
  %half = insertvalue { i64, i64 } poison, i64 %first, 0
  %both = insertvalue { i64, i64 } %half, i64 %second, 1
  ret { i64, i64 } %both
}

; --- a stack argument waits where it came
; CHECK-NOT: (%rsp)
; CHECK:     callq
; CHECK:     (%rsp), %rax
declare void @g()
define i64 @f(i64, i64, i64, i64, i64, i64, i64 %last) {
  call void @g()
  ret i64 %last
}

; --- resumes share a call
; CHECK:     _Unwind_Resume
; CHECK-NOT: _Unwind_Resume
declare void @g(i32)
declare i32 @personality(...)
define void @f() personality ptr @personality {
  invoke void @g(i32 0) to label %next unwind label %first
next:
  invoke void @g(i32 1) to label %done unwind label %second
done:
  ret void
first:
  %one = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %one
second:
  %other = landingpad { ptr, i32 } cleanup
  call void @g(i32 2)
  resume { ptr, i32 } %other
}

; --- a mask stays in its vector on the way out of a block
; CHECK:     pcmpeqb
; CHECK-NOT: set
; CHECK:     pmovmskb
define i16 @f(<16 x i8> %a, <16 x i8> %b) {
entry:
  %equal = icmp eq <16 x i8> %a, %b
  br label %next
next:
  %same = phi <16 x i1> [ %equal, %entry ]
  %bits = bitcast <16 x i1> %same to i16
  ret i16 %bits
}
