; flags: -O0

; --- arguments are computed where the call wants them
; CHECK: movl (%rdi), %edi
; CHECK-NEXT: movl $3, %esi
; CHECK-NEXT: callq
declare void @g(i32, i32)
define void @f(ptr %p) nounwind {
  %x = load i32, ptr %p
  call void @g(i32 %x, i32 3)
  ret void
}

; --- a value crosses a call in a saved register, and a block's border in a slot
; CHECK: movq %rdi, %rbx
; CHECK: callq
; CHECK: movq {{%r..}}, [[SLOT:.*]](%rsp)
; CHECK: .LBB0_1:
; CHECK-NEXT: movq [[SLOT]](%rsp), %rax
declare void @g()
define i64 @f(i64 %x) nounwind {
  call void @g()
  %y = xor i64 %x, 9
  br label %next
next:
  ret i64 %y
}
