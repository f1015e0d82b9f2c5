; flags: -O0 -mtriple=aarch64-linux-gnu

; --- a feature that is off
define void @f(<16 x i8> %a) {
  %r = call <16 x i8> @llvm.aarch64.crypto.aesmc(<16 x i8> %a)
  ; error: the intrinsic needs the feature aes
  store <16 x i8> %r, ptr null
  ret void
}
declare <16 x i8> @llvm.aarch64.crypto.aesmc(<16 x i8>)

; --- a type that has no instruction
define void @f(i16 %a) {
  %r = call i16 @llvm.aarch64.neon.sqrdmulh.i16(i16 %a, i16 %a)
  ; error: 'llvm.aarch64.neon.sqrdmulh.i16' is not supported
  store i16 %r, ptr null
  ret void
}
declare i16 @llvm.aarch64.neon.sqrdmulh.i16(i16, i16)

; --- a count out of range
define void @f(<8 x i16> %a) {
  %r = call <8 x i8> @llvm.aarch64.neon.sqshrn.v8i8(<8 x i16> %a, i32 9)
  ; error: not a constant in its range
  store <8 x i8> %r, ptr null
  ret void
}
declare <8 x i8> @llvm.aarch64.neon.sqshrn.v8i8(<8 x i16>, i32)

; --- a lane that is not a constant
define void @f(<8 x i16> %a, i64 %lane) {
  call void @llvm.aarch64.neon.st2lane.v8i16.p0(<8 x i16> %a, <8 x i16> %a, i64 %lane, ptr null)
  ; error: not a constant in its range
  ret void
}
declare void @llvm.aarch64.neon.st2lane.v8i16.p0(<8 x i16>, <8 x i16>, i64, ptr)
