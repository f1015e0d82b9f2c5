; flags: -O2 -mcpu=x86-64-v3

; --- a loaded scalar is broadcast from memory
; CHECK: vpbroadcastd (%rdi), %ymm0
; CHECK-NEXT: retq
define <8 x float> @f(ptr %p) {
  %x = load float, ptr %p
  %one = insertelement <8 x float> poison, float %x, i64 0
  %r = shufflevector <8 x float> %one, <8 x float> poison, <8 x i32> zeroinitializer
  ret <8 x float> %r
}

; --- the even lanes of two vectors
; CHECK: vshufps $136, %ymm1, %ymm0, %ymm0
; CHECK-NEXT: vpermq $216, %ymm0, %ymm0
define <8 x i32> @f(<8 x i32> %a, <8 x i32> %b) {
  %r = shufflevector <8 x i32> %a, <8 x i32> %b, <8 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14>
  ret <8 x i32> %r
}

; --- a masked load takes a comparison's lanes
; CHECK: vpcmpgtd
; CHECK-NEXT: vmaskmovps (%rdi), %ymm0, %ymm0
define <8 x float> @f(ptr %p, <8 x i32> %a, <8 x i32> %b) {
  %m = icmp sgt <8 x i32> %a, %b
  %r = call <8 x float> @llvm.masked.load.v8f32.p0(ptr %p, <8 x i1> %m, <8 x float> zeroinitializer)
  ret <8 x float> %r
}
declare <8 x float> @llvm.masked.load.v8f32.p0(ptr, <8 x i1>, <8 x float>)

; --- halves convert without the runtime
; CHECK: vcvtph2ps (%rdi), %ymm[[V:[0-9]+]]
; CHECK: vcvtps2ph $4, %ymm{{[0-9]+}}, %xmm
; CHECK-NOT: call
define <8 x half> @f(ptr %p) {
  %short = load <8 x half>, ptr %p
  %long = fpext <8 x half> %short to <8 x float>
  %square = fmul <8 x float> %long, %long
  %r = fptrunc <8 x float> %square to <8 x half>
  ret <8 x half> %r
}

; --- non-temporal accesses, where they are aligned
; CHECK: vmovntdqa (%rdi), %ymm
; CHECK: vmovntps %ymm{{[0-9]+}}, (%rsi)
; CHECK: vmovups %ymm{{[0-9]+}}, (%rdx)
; CHECK: movntiq %rcx, (%rdi)
define void @f(ptr %from, ptr %to, ptr %odd, i64 %x, <4 x i64> %a) {
  %v = load <4 x i64>, ptr %from, align 32, !nontemporal !0
  %sum = add <4 x i64> %a, %v
  store <4 x i64> %sum, ptr %to, align 32, !nontemporal !0
  store <4 x i64> %sum, ptr %odd, align 8, !nontemporal !0
  store i64 %x, ptr %from, !nontemporal !0
  ret void
}
!0 = !{i32 1}

; --- the upper halves are cleared only after their use
; CHECK-NOT: vzeroupper
; CHECK: callq g
; CHECK: vmovups %ymm
; CHECK-NEXT: vzeroupper
; CHECK-NEXT: callq g
; CHECK-NOT: vzeroupper
; CHECK: retq
define void @f(ptr %p) {
  call void @g()
  store <8 x i32> splat (i32 1), ptr %p
  call void @g()
  call void @g()
  ret void
}
declare void @g()

; --- the idioms of BMI and MOVBE
; CHECK: movbeq (%rdi), %[[X:r[a-z0-9]+]]
; CHECK-NEXT: blsrq %[[X]]
; CHECK-NEXT: andnq
; CHECK-NEXT: bzhiq %rdx
; CHECK-NEXT: shrxq %rcx
; CHECK-NEXT: rorxq $59
; CHECK-NEXT: movbeq %r{{[a-z0-9]+}}, (%rdi)
define void @f(ptr %p, i64 %y, i64 %n, i64 %by) {
  %big = load i64, ptr %p
  %x = call i64 @llvm.bswap.i64(i64 %big)
  %less = add i64 %x, -1
  %a = and i64 %less, %x
  %not = xor i64 %y, -1
  %b = and i64 %a, %not
  %high = shl i64 -1, %n
  %low = xor i64 %high, -1
  %c = and i64 %b, %low
  %count = and i64 %by, 63
  %d = lshr i64 %c, %count
  %e = call i64 @llvm.fshl.i64(i64 %d, i64 %d, i64 5)
  %r = call i64 @llvm.bswap.i64(i64 %e)
  store i64 %r, ptr %p
  ret void
}
declare i64 @llvm.bswap.i64(i64)
declare i64 @llvm.fshl.i64(i64, i64, i64)
