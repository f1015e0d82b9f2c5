; flags: -mtriple=x86_64-linux-gnu -O2 -print-after=improve -o /dev/null
declare void @use(i64)

; --- what one side needs goes there, but no load passes a store
; CHECK: %early = load
; CHECK-NEXT: store
; CHECK-NEXT: br i1
; CHECK: %late = load
; CHECK-NEXT: %product = mul
define void @f(ptr %p, ptr %q, i1 %c, i1 %again) {
  br label %loop
loop:
  %early = load i64, ptr %p
  store i64 0, ptr %q
  %late = load i64, ptr %p
  %product = mul i64 %early, %late
  br i1 %c, label %then, label %latch
then:
  call void @use(i64 %product)
  br label %latch
latch:
  br i1 %again, label %loop, label %end
end:
  ret void
}

; --- nothing goes into an inner loop, and the step goes below the counter's last use
; CHECK: %square = mul
; CHECK-NEXT: br label
; CHECK: call void @use(i64 %i)
; CHECK-NEXT: %next = add
; CHECK-NEXT: %done = icmp
define void @f(i64 %n, i1 %c) {
  br label %outer
outer:
  %square = mul i64 %n, %n
  br label %loop
loop:
  %i = phi i64 [ 0, %outer ], [ %next, %latch ]
  %next = add i64 %i, 1
  br i1 %c, label %then, label %latch
then:
  call void @use(i64 %square)
  br label %latch
latch:
  %done = icmp eq i64 %next, %n
  call void @use(i64 %i)
  br i1 %done, label %next_round, label %loop
next_round:
  br i1 %c, label %outer, label %end
end:
  ret void
}
