; flags: -O2 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; Wait states that the emulator does not check.

; --- a sum is passed on at once only between products of one length
; CHECK: v_mfma_f32_16x16x4_f32
; CHECK-NEXT: v_mfma_f32_16x16x4_f32
; CHECK-NEXT: s_nop 7
; CHECK-NEXT: v_mfma_f32_16x16x16_f16
define <4 x float> @f(<4 x float> %sum, float %a, float %b, <4 x half> %c) {
  %1 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float %a, float %b, <4 x float> %sum, i32 0, i32 0, i32 0)
  %2 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float %a, float %b, <4 x float> %1, i32 0, i32 0, i32 0)
  %3 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %c, <4 x half> %c, <4 x float> %2, i32 0, i32 0, i32 0)
  ret <4 x float> %3
}

; --- a message reads m0 early
; CHECK: s_mov_b32 m0
; CHECK-NEXT: s_nop 0
; CHECK-NEXT: s_sendmsg
define void @f() {
  call void @llvm.amdgcn.s.sendmsg(i32 1, i32 5)
  ret void
}
