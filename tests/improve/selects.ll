; flags: -O2 -print-after=improve -filetype=null

; --- a division is done only if it is chosen
; CHECK: br i1 %wanted
; CHECK: fdiv
; CHECK: phi double
define double @f(i1 %wanted, double %x, double %y) {
  %quotient = fdiv double %x, %y
  %result = select i1 %wanted, double %quotient, double %x
  ret double %result
}

; --- a select that nearly always goes one way is a branch
; CHECK: br i1 %rare
define i32 @f(i1 %rare, i32 %x, i32 %y) {
  %result = select i1 %rare, i32 %x, i32 %y, !prof !0
  ret i32 %result
}
!0 = !{!"branch_weights", i32 1, i32 2000}

; --- any other stays
; CHECK: select
define i32 @f(i1 %either, i32 %x, i32 %y) {
  %result = select i1 %either, i32 %x, i32 %y
  ret i32 %result
}
