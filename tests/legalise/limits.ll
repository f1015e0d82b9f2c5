; flags: -mtriple=x86_64-linux-gnu -o -

; --- a function that needs nothing keeps its instructions
; flags: -print-after=legalise
@g = global i64 0
; CHECK: %sum = add nsw i128 %wide, 1
; CHECK-NEXT: store i128 %sum, ptr getelementptr (i8, ptr @g, i64 8)
define void @f(i128 %wide) {
  %sum = add nsw i128 %wide, 1
  store i128 %sum, ptr getelementptr (i8, ptr @g, i64 8)
  ret void
}

; --- a type with no form
define void @f(ptr %p) {
  %v = load ppc_fp128, ptr %p
; error: this target does not support the type `ppc_fp128`
  ret void
}

; --- a scalable vector
define void @f(ptr %p) {
  store <vscale x 2 x i32> zeroinitializer, ptr %p
; error: this target does not support the type `<vscale x 2 x i32>`
  ret void
}

; --- too many parts
define void @f(ptr %p) {
  %v = load [9999999 x i3], ptr %p
; error: a value of type `[9999999 x i3]` would need over 131072 registers
  ret void
}

; --- too much code from a few lines
define void @f(ptr %p) {
  %v = load i4000000, ptr %p
  %w = mul i4000000 %v, %v
; error: the function grows too large when its wide values are split
  store i4000000 %w, ptr %p
  ret void
}

; --- unreachable code that defines a value by itself
; CHECK: ret
define i24 @f() {
  ret i24 0
dead:
  %a = bitcast i24 %b to i24
  %b = bitcast i24 %a to i24
  %c = add i24 %c, %a
  ret i24 %c
}

; --- too many live values in too many blocks for the allocation's proof
; flags: -O0 -verify-machineinstrs
define <4096 x i32> @f(ptr %p, <4096 x i1> %mask) {
; error: too large to verify: values cross edges over 16777216 times
  %v = call <4096 x i32> @llvm.masked.load(ptr align 8 %p, <4096 x i1> %mask, <4096 x i32> poison)
  ret <4096 x i32> %v
}

; --- too many wide lanes
declare void @f(<513 x i1024>)
; error: a vector's length must be 1 to 512, not 513

; --- too many parts in a result
define [4294967296 x i3] @f() {
; error: would need over 131072 registers
  unreachable
}

; --- too many parts to load one by one
; flags: -mtriple=bpfel
define void @f(ptr %p) {
  %v = load volatile [4294967296 x i64], ptr %p, align 1
; error: would need over 131072 registers
  ret void
}
