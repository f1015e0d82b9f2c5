; flags: -O2 -o -

; --- an immediate that is not one
define <4 x float> @f(<4 x float> %v, i8 %order) {
  %r = call <4 x float> @llvm.x86.avx.vpermil.ps(<4 x float> %v, i8 %order)
; error: this is not how the old intrinsic 'llvm.x86.avx.vpermil.ps'
  ret <4 x float> %r
}

; --- fractions on a processor that has XOP
; flags: -mcpu=bdver2
; CHECK: vfrczss %xmm1, %xmm0
define <4 x float> @f(<4 x float> %unused, <4 x float> %v) {
  %r = call <4 x float> @llvm.x86.xop.vfrcz.ss(<4 x float> %unused, <4 x float> %v)
  ret <4 x float> %r
}

; --- and on one that lacks it
define <2 x double> @f(<2 x double> %v) {
  %r = call <2 x double> @llvm.x86.xop.vfrcz.pd(<2 x double> %v)
; error: xop
  ret <2 x double> %r
}

; --- what has become generic compiles for any target
; flags: -march=bpfel -mcpu=v4
; CHECK: exit
define void @f(<4 x i32>* %p, i8 %mask) {
  %v = load <4 x i32>* %p
  %r = call <4 x i32> @llvm.x86.avx512.mask.padd.d.128(<4 x i32> %v, <4 x i32> %v, <4 x i32> %v, i8 %mask)
  store <4 x i32> %r, <4 x i32>* %p
  ret void
}

; --- the name of a register that ends as a C string
; CHECK: %rsp{{.*}}, %rax
define i64 @f() {
  %top = call i64 @llvm.read_register.i64(metadata !0)
  ret i64 %top
}
!0 = metadata !{metadata !"rsp\00"}
