; What selection folds into one machine instruction.
; flags: -O0 -print-after=select -filetype=null

; --- an address, a load and a comparison go into the branch
; CHECK: cmpl v{{[0-9]+}}, v{{[0-9]+}}, [+12 *4], $7
; CHECK-NEXT: Branch.e
define void @f(ptr %p, i64 %i) {
  %array = getelementptr i8, ptr %p, i64 12
  %place = getelementptr i32, ptr %array, i64 %i
  %x = load i32, ptr %place
  %is_seven = icmp eq i32 %x, 7
  br i1 %is_seven, label %yes, label %no
yes:
  ret void
no:
  unreachable
}

; --- a load stays above a store
; CHECK: = movl
; CHECK-NEXT: movl
; CHECK-NEXT: = addl
define i32 @f(ptr %p, ptr %q, i32 %y) {
  %x = load i32, ptr %p
  store i32 1, ptr %q
  %sum = add i32 %y, %x
  ret i32 %sum
}

; --- a volatile load stays, and an unused plain one goes
; CHECK: movzwl
; CHECK-NOT: movq
define void @f(ptr %p) {
  %kept = load volatile i16, ptr %p
  %dropped = load i64, ptr %p
  ret void
}

; --- an increment happens in memory
; CHECK: addq [slot0+0], $5
; CHECK-NEXT: Return
define void @f() {
  %p = alloca i64
  %x = load i64, ptr %p
  %y = add i64 %x, 5
  store i64 %y, ptr %p
  ret void
}

; --- phis become parameters, one for each register
; CHECK: -> block1(v{{[0-9]+}}, v{{[0-9]+}})
; CHECK: block1(v0, v1):
define i128 @f(i128 %x) {
entry:
  br label %next
next:
  %y = phi i128 [ %x, %entry ]
  ret i128 %y
}
