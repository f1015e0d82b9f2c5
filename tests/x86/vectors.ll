; flags: -mtriple=x86_64-linux-gnu -O2 -verify-machineinstrs -o -

; --- only an aligned load is an operand
; CHECK: movups (%rsi)
; CHECK: paddd (%rdi)
define <4 x i32> @f(ptr %p, ptr %q) {
  %a = load <4 x i32>, ptr %p, align 16
  %b = load <4 x i32>, ptr %q, align 4
  %sum = add <4 x i32> %b, %a
  ret <4 x i32> %sum
}

; --- with AVX2 any is, at twice the length
; flags: -mcpu=x86-64-v3
; CHECK: vpmulld (%rdi), %ymm0, %ymm0
define <8 x i32> @f(<8 x i32> %a, ptr %p) {
  %b = load <8 x i32>, ptr %p, align 1
  %product = mul <8 x i32> %a, %b
  ret <8 x i32> %product
}

; --- a product of extended lanes
; CHECK: pmuludq
; CHECK-NOT: pmuludq
define <2 x i64> @f(<2 x i32> %a, <2 x i32> %b) {
  %left = zext <2 x i32> %a to <2 x i64>
  %right = zext <2 x i32> %b to <2 x i64>
  %product = mul <2 x i64> %left, %right
  ret <2 x i64> %product
}

; --- a short vector is one load and one store
; CHECK: movsd (%rdi), %xmm0
; CHECK-NEXT: psrld $3, %xmm0
; CHECK-NEXT: movsd %xmm0, (%rdi)
define void @f(ptr %p) {
  %a = load <2 x i32>, ptr %p
  %shifted = lshr <2 x i32> %a, splat (i32 3)
  store <2 x i32> %shifted, ptr %p
  ret void
}

; --- a mask stays in its register
; CHECK: cmpps $1,
; CHECK-NOT: movmsk
; CHECK: pandn
; CHECK: por
define <4 x i32> @f(<4 x float> %a, <4 x float> %b, <4 x i32> %c, <4 x i32> %d) {
  %less = fcmp olt <4 x float> %a, %b
  %chosen = select <4 x i1> %less, <4 x i32> %c, <4 x i32> %d
  ret <4 x i32> %chosen
}

; --- a mask as bits
; CHECK: pcmpeqb
; CHECK-NEXT: pmovmskb %xmm0, %eax
; CHECK-NEXT: ret
define i16 @f(<16 x i8> %a, <16 x i8> %b) {
  %same = icmp eq <16 x i8> %a, %b
  %bits = bitcast <16 x i1> %same to i16
  ret i16 %bits
}

; --- lanes that fit are packed as they are
; CHECK-COUNT-2: psrlw $8
; CHECK-NEXT: packuswb
define <16 x i8> @f(<16 x i16> %a) {
  %high = lshr <16 x i16> %a, splat (i16 8)
  %bytes = trunc <16 x i16> %high to <16 x i8>
  ret <16 x i8> %bytes
}

; --- a conversion that doubles the lanes
; CHECK-COUNT-2: cvtdq2pd
; CHECK-NOT: cvt
define <4 x double> @f(<4 x i32> %a) {
  %converted = sitofp <4 x i32> %a to <4 x double>
  ret <4 x double> %converted
}

; --- a reduction halves
; CHECK-COUNT-3: pmaxsw
; CHECK-NEXT: movd
declare i16 @llvm.vector.reduce.smax.v8i16(<8 x i16>)
define i16 @f(<8 x i16> %a) {
  %most = call i16 @llvm.vector.reduce.smax.v8i16(<8 x i16> %a)
  ret i16 %most
}

; --- a splat
; CHECK: movss (%rdi), %xmm0
; CHECK-NEXT: pshufd $0, %xmm0, %xmm0
define <4 x float> @f(ptr %p) {
  %scalar = load float, ptr %p
  %first = insertelement <4 x float> poison, float %scalar, i32 0
  %all = shufflevector <4 x float> %first, <4 x float> poison, <4 x i32> zeroinitializer
  ret <4 x float> %all
}

; --- the greater of two floats
; CHECK: maxsd %xmm1, %xmm0
; CHECK-NEXT: ret
define double @f(double %a, double %b) {
  %greater = fcmp ogt double %a, %b
  %most = select i1 %greater, double %a, double %b
  ret double %most
}

; --- an unsigned word converts without a branch
; CHECK-NOT: {{^\s*j}}
; CHECK: ret
define i64 @f(i64 %a) {
  %converted = uitofp i64 %a to double
  %third = fdiv double %converted, 3.0
  %back = fptoui double %third to i64
  ret i64 %back
}

; --- rounding with SSE4.1
; flags: -mcpu=x86-64-v2
; CHECK: roundsd $9,
declare double @llvm.floor.f64(double)
define double @f(double %a) {
  %floor = call double @llvm.floor.f64(double %a)
  ret double %floor
}

; --- a fused multiply-add
; flags: -mcpu=x86-64-v3
; CHECK: vfmadd231pd %ymm2, %ymm1, %ymm0
declare <4 x double> @llvm.fma.v4f64(<4 x double>, <4 x double>, <4 x double>)
define <4 x double> @f(<4 x double> %sum, <4 x double> %a, <4 x double> %b) {
  %fused = call <4 x double> @llvm.fma.v4f64(<4 x double> %a, <4 x double> %b, <4 x double> %sum)
  ret <4 x double> %fused
}
