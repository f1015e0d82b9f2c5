; --- the feature that is missing
define <16 x i8> @f(<16 x i8> %a) {
  %r = call <16 x i8> @llvm.x86.ssse3.pshuf.b.128(<16 x i8> %a, <16 x i8> %a)
; error: the intrinsic 'llvm.x86.ssse3.pshuf.b.128' needs the feature ssse3, which is off
  ret <16 x i8> %r
}
declare <16 x i8> @llvm.x86.ssse3.pshuf.b.128(<16 x i8>, <16 x i8>)

; --- the features that are missing, for vectors that then have no registers
define <32 x i8> @f(<32 x i8> %a) {
  %r = call <32 x i8> @llvm.x86.avx512.permvar.qi.256(<32 x i8> %a, <32 x i8> %a)
; error: needs the features avx512vl and avx512vbmi, which are off
  ret <32 x i8> %r
}
declare <32 x i8> @llvm.x86.avx512.permvar.qi.256(<32 x i8>, <32 x i8>)

; --- vectors that the function has turned off
; flags: -mcpu=x86-64-v4
define <8 x i64> @f(<8 x i64> %a) "min-legal-vector-width"="0" {
  %r = call <8 x i64> @llvm.x86.avx512.conflict.q.512(<8 x i64> %a)
; error: needs longer vectors than the function's "min-legal-vector-width"
  ret <8 x i64> %r
}
declare <8 x i64> @llvm.x86.avx512.conflict.q.512(<8 x i64>)

; --- a wrong signature
; llvm: refuses
declare <4 x i32> @llvm.x86.sse2.pmadd.wd(<4 x i32>, i32)
; error: the intrinsic 'llvm.x86.sse2.pmadd.wd' cannot have the type '<4 x i32> (<4 x i32>, i32)'
define <4 x i32> @f(<4 x i32> %a) {
  %r = call <4 x i32> @llvm.x86.sse2.pmadd.wd(<4 x i32> %a, i32 1)
  ret <4 x i32> %r
}

; --- an immediate that is none
; llvm: refuses
define <4 x float> @f(<4 x float> %a, i8 %n) {
  %r = call <4 x float> @llvm.x86.sse.cmp.ps(<4 x float> %a, <4 x float> %a, i8 %n)
; error: the intrinsic 'llvm.x86.sse.cmp.ps' needs a constant where it has none
  ret <4 x float> %r
}
declare <4 x float> @llvm.x86.sse.cmp.ps(<4 x float>, <4 x float>, i8)

; --- a predicate that came with AVX
define <4 x float> @f(<4 x float> %a) {
  %r = call <4 x float> @llvm.x86.sse.cmp.ps(<4 x float> %a, <4 x float> %a, i8 13)
; error: has predicate 13 only with the feature avx, which is off
  ret <4 x float> %r
}
declare <4 x float> @llvm.x86.sse.cmp.ps(<4 x float>, <4 x float>, i8)

; --- a rounding mode for an instruction that does not round
; flags: -mattr=+avx512f
define <8 x double> @f(<8 x double> %a) {
  %r = call <8 x double> @llvm.x86.avx512.max.pd.512(<8 x double> %a, <8 x double> %a, i32 9)
; error: has no rounding mode 9
  ret <8 x double> %r
}
declare <8 x double> @llvm.x86.avx512.max.pd.512(<8 x double>, <8 x double>, i32)

; --- a scale that no address has
; flags: -mattr=+avx2
define <4 x i32> @f(ptr %p, <4 x i32> %a) {
  %r = call <4 x i32> @llvm.x86.avx2.gather.d.d(<4 x i32> %a, ptr %p, <4 x i32> %a, <4 x i32> %a, i8 3)
; error: cannot scale by 3
  ret <4 x i32> %r
}
declare <4 x i32> @llvm.x86.avx2.gather.d.d(<4 x i32>, ptr, <4 x i32>, <4 x i32>, i8)

; --- each function takes the encoding that it has the features for
; CHECK-LABEL: with_vex:
; CHECK: {vex} vpdpbusd
; CHECK-LABEL: with_evex:
; CHECK-NOT: {vex}
; CHECK: vpdpbusd
define <4 x i32> @with_vex(<4 x i32> %a, <16 x i8> %b) "target-features"="+avxvnni" {
  %r = call <4 x i32> @llvm.x86.avx512.vpdpbusd.128(<4 x i32> %a, <16 x i8> %b, <16 x i8> %b)
  ret <4 x i32> %r
}
define <4 x i32> @with_evex(<4 x i32> %a, <16 x i8> %b) "target-features"="+avx512vnni,+avx512vl" {
  %r = call <4 x i32> @llvm.x86.avx512.vpdpbusd.128(<4 x i32> %a, <16 x i8> %b, <16 x i8> %b)
  ret <4 x i32> %r
}
declare <4 x i32> @llvm.x86.avx512.vpdpbusd.128(<4 x i32>, <16 x i8>, <16 x i8>)

; --- a vector outlives the clearing of its register
; flags: -O2 -mattr=+avx
; CHECK: vmovups %ymm0, [[SLOT:.*]]
; CHECK-NEXT: vzeroupper
; CHECK-NEXT: vmovups [[SLOT]], %ymm0
define <8 x float> @f(<8 x float> %a) {
  call void @llvm.x86.avx.vzeroupper()
  ret <8 x float> %a
}
declare void @llvm.x86.avx.vzeroupper()
