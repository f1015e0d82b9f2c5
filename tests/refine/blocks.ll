; flags: -O2 -verify-machineinstrs
declare void @first()
declare void @second()

; --- branch weights choose what falls through
; CHECK: second
; CHECK: first
define void @f(i1 zeroext %c) nounwind {
  br i1 %c, label %a, label %b, !prof !0
a:
  call void @first()
  ret void
b:
  call void @second()
  ret void
}
!0 = !{!"branch_weights", i32 1, i32 1000}

; --- an early return needs no frame, and the unwinder is told
; CHECK: testq %rdi, %rdi
; CHECK-NEXT: je [[EARLY:.LBB0_[0-9]+]]
; CHECK: pushq %rbx
; CHECK: popq %rbx
; CHECK: retq
; CHECK: [[EARLY]]:
; CHECK-NEXT: .cfi_restore 3
; CHECK-NEXT: retq
define void @f(ptr %p) uwtable {
entry:
  %is_null = icmp eq ptr %p, null
  br i1 %is_null, label %done, label %work
work:
  call void @first()
  store i8 0, ptr %p
  br label %done
done:
  ret void
}

; --- a wide constant leaves its loop
; CHECK: movabsq $81985529216486895
; CHECK: .LBB0_1:
; CHECK-NOT: movabsq
define void @f(ptr %p, i32 %n) nounwind {
entry:
  br label %loop
loop:
  %left = phi i32 [ %n, %entry ], [ %fewer, %loop ]
  store volatile i64 81985529216486895, ptr %p
  %fewer = add i32 %left, -1
  %done = icmp eq i32 %fewer, 0
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; --- optsize aligns nothing
; CHECK-NOT: .p2align
define void @f(ptr %p) nounwind optsize {
entry:
  br label %loop
loop:
  %x = load volatile i8, ptr %p
  %done = icmp eq i8 %x, 0
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; --- each handler of an interpreter gets its own dispatch
; CHECK: first
; CHECK-NOT: jmp{{[^q]}}
; CHECK: jmpq *
; CHECK: second
; CHECK-NOT: jmp{{[^q]}}
; CHECK: jmpq *
@handlers = constant [2 x ptr] [ptr blockaddress(@f, %a), ptr blockaddress(@f, %b)]
define void @f(ptr %code) nounwind {
entry:
  br label %dispatch
dispatch:
  %at = phi ptr [ %code, %entry ], [ %next, %a ], [ %next, %b ]
  %target = load ptr, ptr %at
  %next = getelementptr ptr, ptr %at, i64 1
  indirectbr ptr %target, [label %a, label %b]
a:
  call void @first()
  br label %dispatch
b:
  call void @second()
  br label %dispatch
}

; --- two blocks share their ends
; CHECK: $77
; CHECK-NOT: $77
define void @f(i1 zeroext %c, ptr %p, ptr %q) nounwind optsize {
  br i1 %c, label %a, label %b
a:
  store i32 1, ptr %q
  store i32 77, ptr %p
  store i8 0, ptr %q
  br label %done
b:
  store i32 2, ptr %q
  store i32 77, ptr %p
  store i8 0, ptr %q
  br label %done
done:
  store volatile i8 1, ptr %p
  ret void
}

; --- a prologue that probes needs a free register, so it stays on entry
; CHECK: %r11
; CHECK: testq
declare void @take(ptr)
define void @f(ptr %p) nounwind "probe-stack"="inline-asm" {
entry:
  %buffer = alloca [9000 x i8]
  %is_null = icmp eq ptr %p, null
  br i1 %is_null, label %done, label %work
work:
  call void @take(ptr %buffer)
  br label %done
done:
  ret void
}

; --- calls that ask for it stay apart
; CHECK-COUNT-2: callq first
define void @f(i32 %x) nounwind {
  switch i32 %x, label %end [ i32 1, label %a i32 7, label %b ]
a:
  call void @first() nomerge
  br label %end
b:
  call void @first() nomerge
  br label %end
end:
  call void @second()
  ret void
}
