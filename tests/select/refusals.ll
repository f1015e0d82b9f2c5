; What lowr cannot compile is named, with its place.
; flags: -O0

; --- an unknown convention
declare ghccc void @g()
define void @f() {
  call ghccc void @g()
; error: the calling convention 'ghccc' is not supported
  ret void
}

; --- a target's intrinsic
define void @f() {
  call void @llvm.x86.xend()
; error: the intrinsic 'llvm.x86.xend' is not supported
  ret void
}
declare void @llvm.x86.xend()

; --- floats without SSE
define double @f(double %x) "target-features"="-sse,-sse2" {
; error: need the sse2 feature
  ret double %x
}

; --- a frame that is too large
define void @f() {
  %p = alloca [3000000000 x i8]
; error: the stack frame is over the limit
  store volatile i8 0, ptr %p
  ret void
}

; --- a packed vector that another compiler would expect in memory
define <32 x i1> @f(<32 x i1> %mask) {
  ret <32 x i1> %mask
; error: in memory is not supported
}
