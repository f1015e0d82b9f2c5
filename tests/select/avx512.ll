; flags: -O2 -mcpu=x86-64-v4

; --- a select becomes the mask of the operation that it chooses
; CHECK: vpcmpd $1, %zmm1, %zmm0, %k1
; CHECK-NEXT: vpaddd %zmm1, %zmm0, %zmm2 {%k1}
define <16 x i32> @f(<16 x i32> %a, <16 x i32> %b, <16 x i32> %c) {
  %m = icmp slt <16 x i32> %a, %b
  %sum = add <16 x i32> %a, %b
  %r = select <16 x i1> %m, <16 x i32> %sum, <16 x i32> %c
  ret <16 x i32> %r
}

; --- an integer's low bits are a mask, and zeros need no register
; CHECK: kmovw %edi, %k1
; CHECK-NEXT: vfnmadd231pd %ymm1, %ymm0, %ymm2 {%k1} {z}
define <4 x double> @f(i8 %bits, <4 x double> %a, <4 x double> %b, <4 x double> %c) {
  %all = bitcast i8 %bits to <8 x i1>
  %m = shufflevector <8 x i1> %all, <8 x i1> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %n = fneg <4 x double> %a
  %sum = call <4 x double> @llvm.fma.v4f64(<4 x double> %n, <4 x double> %b, <4 x double> %c)
  %r = select <4 x i1> %m, <4 x double> %sum, <4 x double> zeroinitializer
  ret <4 x double> %r
}
declare <4 x double> @llvm.fma.v4f64(<4 x double>, <4 x double>, <4 x double>)

; --- one comparison masks another
; CHECK: vcmpps $14, %zmm2, %zmm0, %[[K:k[1-7]]]
; CHECK-NEXT: vcmpps $1, %zmm1, %zmm0, %[[BOTH:k[1-7]]] {%[[K]]}
; CHECK-NEXT: kmovw %[[BOTH]], %eax
; CHECK-NEXT: vzeroupper
define i16 @f(<16 x float> %a, <16 x float> %b, <16 x float> %c) {
  %below = fcmp olt <16 x float> %a, %b
  %above = fcmp ogt <16 x float> %a, %c
  %both = and <16 x i1> %below, %above
  %r = bitcast <16 x i1> %both to i16
  ret i16 %r
}

; --- lanes change their width and kind in one step
; CHECK: vpmovzxbd (%rdi), %ymm0
; CHECK-NEXT: vcvtudq2pd %ymm0, %zmm0
; CHECK-NEXT: vcvttpd2qq %zmm0, %zmm0
; CHECK-NEXT: vpmovqw %zmm0, %xmm0
define <8 x i16> @f(ptr %p) {
  %bytes = load <8 x i8>, ptr %p
  %words = zext <8 x i8> %bytes to <8 x i32>
  %real = uitofp <8 x i32> %words to <8 x double>
  %whole = fptosi <8 x double> %real to <8 x i64>
  %r = trunc <8 x i64> %whole to <8 x i16>
  ret <8 x i16> %r
}

; --- narrow lanes expand from memory and compress to it
; flags: -mattr=+avx512vbmi2
; CHECK: kmovq %rsi, %k1
; CHECK-NEXT: vpexpandb (%rdi), %zmm0 {%k1} {z}
; CHECK-NEXT: vpcompressb %zmm0, (%rdx) {%k1}
define void @f(ptr %from, i64 %bits, ptr %to) {
  %m = bitcast i64 %bits to <64 x i1>
  %v = call <64 x i8> @llvm.masked.expandload.v64i8(ptr %from, <64 x i1> %m, <64 x i8> poison)
  call void @llvm.masked.compressstore.v64i8(<64 x i8> %v, ptr %to, <64 x i1> %m)
  ret void
}
declare <64 x i8> @llvm.masked.expandload.v64i8(ptr, <64 x i1>, <64 x i8>)
declare void @llvm.masked.compressstore.v64i8(<64 x i8>, ptr, <64 x i1>)

; --- gathers and scatters
; CHECK: vpgatherqq (,%zmm14), %zmm13 {%k7}
; CHECK: vpscatterqq %zmm13, (,%zmm14) {%k7}
define void @f(<8 x ptr> %from, <8 x ptr> %to, <8 x i1> %m) {
  %v = call <8 x i64> @llvm.masked.gather.v8i64.v8p0(<8 x ptr> %from, <8 x i1> %m, <8 x i64> poison)
  call void @llvm.masked.scatter.v8i64.v8p0(<8 x i64> %v, <8 x ptr> %to, <8 x i1> %m)
  ret void
}
declare <8 x i64> @llvm.masked.gather.v8i64.v8p0(<8 x ptr>, <8 x i1>, <8 x i64>)
declare void @llvm.masked.scatter.v8i64.v8p0(<8 x i64>, <8 x ptr>, <8 x i1>)

; --- a function that needs no more than 256 bits takes longer vectors in halves
; CHECK-NOT: zmm
; CHECK-DAG: vpaddd %ymm2, %ymm0, %ymm0
; CHECK-DAG: vpaddd %ymm3, %ymm1, %ymm1
define <16 x i32> @f(<16 x i32> %a, <16 x i32> %b) "min-legal-vector-width"="256" {
  %r = add <16 x i32> %a, %b
  ret <16 x i32> %r
}
