; flags: -O2

; --- a loop's variables stay in their registers
; CHECK: .p2align 4
; CHECK: .p2align 4
; CHECK-NEXT: [[LOOP:.LBB0_1]]:
; CHECK-NEXT: addq (%rdi), %rax
; CHECK-NEXT: movq 8(%rdi), %rdi
; CHECK-NEXT: testq %rdi, %rdi
; CHECK-NEXT: jne [[LOOP]]
define i64 @f(ptr %list) nounwind {
entry:
  br label %loop
loop:
  %node = phi ptr [ %list, %entry ], [ %next, %loop ]
  %total = phi i64 [ 0, %entry ], [ %sum, %loop ]
  %item = load i64, ptr %node
  %sum = add i64 %item, %total
  %link = getelementptr i8, ptr %node, i64 8
  %next = load ptr, ptr %link
  %done = icmp eq ptr %next, null
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %sum
}

; --- a value is split around a cold call
; CHECK: .LBB0_1:
; CHECK-NOT: (%rsp)
; CHECK: retq
; CHECK: movsd %xmm0, [[SLOT:.*]](%rsp)
; CHECK-NEXT: callq
; CHECK-NEXT: movsd [[SLOT]](%rsp), %xmm0
declare void @report() cold
define double @f(double %start, ptr %flag) nounwind {
entry:
  br label %loop
loop:
  %x = phi double [ %start, %entry ], [ %y, %latch ]
  %state = load volatile i32, ptr %flag
  %is_odd = icmp eq i32 %state, 5
  br i1 %is_odd, label %rare, label %latch
rare:
  call void @report()
  br label %latch
latch:
  %y = fmul double %x, %x
  %more = icmp ne i32 %state, 9
  br i1 %more, label %loop, label %exit
exit:
  ret double %y
}

; --- a constant is made again after a call, and not kept
; CHECK-NOT: %rbx
; CHECK: $12345
; CHECK: callq
; CHECK: $12345
declare void @g(i64)
define void @f() nounwind {
  call void @g(i64 12345)
  call void @g(i64 12345)
  ret void
}

; --- optnone keeps the local allocator
; CHECK: movq %rdi, -8(%rsp)
define i64 @f(i64 %x) nounwind noinline optnone {
  br label %next
next:
  ret i64 %x
}
