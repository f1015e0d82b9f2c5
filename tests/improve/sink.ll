; flags: -mtriple=x86_64-linux-gnu -O2 -print-after=improve -o /dev/null
declare void @use(i64)

; --- what one side needs goes there, but no load passes a store
; CHECK: %early = load
; CHECK-NEXT: store
; CHECK-NEXT: br i1
; CHECK: %late = load
; CHECK-NEXT: %product = mul
define void @f(ptr %p, ptr %q, i1 %c) {
  %early = load i64, ptr %p
  store i64 0, ptr %q
  %late = load i64, ptr %p
  %product = mul i64 %early, %late
  br i1 %c, label %then, label %end
then:
  call void @use(i64 %product)
  br label %end
end:
  ret void
}

; --- nothing goes into a loop, and the step goes below the counter's last use
; CHECK: %square = mul
; CHECK-NEXT: br label
; CHECK: call void @use(i64 %i)
; CHECK-NEXT: %next = add
; CHECK-NEXT: %done = icmp
define void @f(i64 %n, i1 %c) {
entry:
  %square = mul i64 %n, %n
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %next = add i64 %i, 1
  br i1 %c, label %then, label %latch
then:
  call void @use(i64 %square)
  br label %latch
latch:
  %done = icmp eq i64 %next, %n
  call void @use(i64 %i)
  br i1 %done, label %end, label %loop
end:
  ret void
}
