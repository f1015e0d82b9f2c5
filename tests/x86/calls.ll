; flags: -O2
declare i32 @g(i32)

; --- a sibling call, by way of a shared return
; CHECK-NOT: push
; CHECK: jmp g@PLT
define i32 @f(i32 %x) nounwind {
entry:
  %is_small = icmp ult i32 %x, 9
  br i1 %is_small, label %done, label %delegate
delegate:
  %y = tail call i32 @g(i32 %x)
  br label %done
done:
  %result = phi i32 [ %x, %entry ], [ %y, %delegate ]
  ret i32 %result
}

; --- no sibling call where the result must still be extended
; CHECK: callq narrow
declare i1 @narrow()
define zeroext i1 @f() nounwind {
  %x = tail call i1 @narrow()
  ret i1 %x
}

; --- no sibling call that needs more stack than there is
; CHECK: callq seven
declare void @seven(i64, i64, i64, i64, i64, i64, i64)
define void @f() nounwind {
  tail call void @seven(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7)
  ret void
}

; --- an i128 is never half in registers
; CHECK: movq %r9, %rax
define i64 @f(i64, i64, i64, i64, i64, i128 %wide, i64 %last) {
  ret i64 %last
}

; --- a function's own features choose the registers
; CHECK: vmovups (%rdi), %ymm0
; CHECK-NOT: vzeroupper
define <8 x float> @f(ptr %p) "target-cpu"="haswell" {
  %x = load <8 x float>, ptr %p, align 4
  ret <8 x float> %x
}

; --- a call that the optimiser was meant to remove
declare void @never() "dontcall-error"="too large"
define void @f() {
  call void @never()
; error: call to 'never' declared with the 'error' attribute: too large
  ret void
}
