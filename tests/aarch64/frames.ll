; flags: -O2 -mtriple=aarch64-linux-gnu -verify-machineinstrs

; --- a few slots come with the first store
; CHECK: str x30, [sp, #-16]!
; CHECK-NOT: sub sp
; CHECK: ldr x30, [sp], #16
declare void @g(ptr)
define void @f() {
  %slot = alloca i64
  call void @g(ptr %slot)
  ret void
}

; --- a signed return address marks the entry too
; CHECK-NOT: bti
; CHECK: paciasp
; CHECK: autiasp
declare void @g()
define void @f() "sign-return-address"="non-leaf" "branch-target-enforcement" {
  call void @g()
  ret void
}

; --- a leaf is only marked
; CHECK: bti c
; CHECK-NEXT: ret
define void @f() "sign-return-address"="non-leaf" "branch-target-enforcement" {
  ret void
}

; --- an indirect tail call can land on a mark for calls
; CHECK: br x17
define void @f(ptr %g) {
  tail call void %g()
  ret void
}

; --- a function that may be absent is called
; CHECK: bl g
declare extern_weak void @g()
define void @f() {
  tail call void @g()
  ret void
}

; --- a large frame is probed
; CHECK: sub sp, sp, #1, lsl #12
; CHECK-NEXT: cmp sp, x16
declare void @g(ptr)
define void @f() "probe-stack"="inline-asm" {
  %slot = alloca [20000 x i8]
  call void @g(ptr %slot)
  ret void
}

; --- a reserved register is read by its name
; flags: -mattr=+reserve-x18
; CHECK: mov x0, x18
define i64 @f() {
  %v = call i64 @llvm.read_register.i64(metadata !0)
  ret i64 %v
}
!0 = !{!"x18"}

; --- one that is allocated is refused
define i64 @f() {
  %v = call i64 @llvm.read_register.i64(metadata !0)
; error: the register x18 can be used by its name only if it is reserved
  ret i64 %v
}
!0 = !{!"x18"}

; --- an intrinsic needs its feature
declare i32 @llvm.aarch64.crc32b(i32, i32)
define i32 @f(i32 %a) {
  %sum = call i32 @llvm.aarch64.crc32b(i32 %a, i32 %a)
; error: the intrinsic needs the feature crc, which is off
  ret i32 %sum
}

; --- a constant that does not suit its constraint
define void @f() {
  call void asm "add x0, x0, $0", "I"(i32 4097)
; error: cannot meet the constraint 'I'
  ret void
}

; --- an old module's flags speak for its functions
; CHECK: .cfi_b_key_frame
; CHECK: pacibsp
; CHECK: autibsp
define void @f() {
  ret void
}
!llvm.module.flags = !{!0, !1, !2}
!0 = !{i32 1, !"sign-return-address", i32 1}
!1 = !{i32 1, !"sign-return-address-all", i32 1}
!2 = !{i32 1, !"sign-return-address-with-bkey", i32 1}
