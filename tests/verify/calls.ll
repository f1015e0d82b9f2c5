; Calls, intrinsics and attributes.
; flags: -filetype=ll
; llvm: refuses

; --- too few arguments
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  call void (i32, ...) %p()
; error: the call has 0 arguments, but its type has 1 parameters
  ret void
}

; --- type of an argument
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  call void (i32) %p(i1 %c)
; error: an argument must be of type 'i32'
  ret void
}

; --- metadata for a plain function
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  call void %p(metadata !{})
; error: only intrinsics can take or return metadata
  ret void
}

; --- variable immediate
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = call i32 @llvm.ctlz.i32(i32 %x, i1 %c)
; error: argument 2 must be a constant number
  ret void
}

; --- extended pointer
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  call void %p(ptr zeroext %p)
; error: an extended value must be an integer
  ret void
}

; --- integer in memory
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  call void %p(i32 byval(i8) %x)
; error: must be a pointer
  ret void
}

; --- constraints without operands
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  call void asm "", "r,r"(i32 %x)
; error: the inline assembly has 2 inputs, but takes 1
  ret void
}

; --- result without an output
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = call i32 asm "", ""()
; error: has 0 outputs, but its type returns 1
  ret void
}

; --- work after a tail call
define void @f() {
  musttail call void @f()
; error: must be followed by a 'ret'
  fence seq_cst
  ret void
}

; --- signature of an intrinsic
declare i32 @llvm.ctpop.i32()
; error: the intrinsic 'llvm.ctpop' cannot have the type 'i32 ()'
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = call i32 @llvm.ctpop.i32()
  ret void
}

; --- intrinsic called as another type
declare i32 @llvm.ctpop.i32(i32)
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  call void @llvm.ctpop.i32()
; error: the intrinsic is declared as 'i32 (i32)'
  ret void
}

; --- defined intrinsic
define void @llvm.trap() {
; error: an intrinsic cannot be defined
  unreachable
}

; --- an intrinsic's address as an operand
declare void @llvm.trap()
define ptr @f() {
  ret ptr @llvm.trap
; error: an intrinsic can only be called
}

; --- an intrinsic's address as an argument
declare void @llvm.trap()
define void @f(ptr %p) {
  call void %p(ptr @llvm.trap)
; error: an intrinsic can only be called
  ret void
}

; --- an intrinsic's address in a phi
declare void @llvm.trap()
define void @f() {
  br label %next
next:
  %p = phi ptr [ @llvm.trap, %0 ]
; error: an intrinsic can only be called
  ret void
}

; --- an intrinsic's address in data
declare void @llvm.trap()
@table = global [1 x ptr] [ptr @llvm.trap]
; error: an intrinsic can only be called

; --- a comparison with fewer lanes than its operands
declare i8 @llvm.scmp.i8.v4i32(<4 x i32>, <4 x i32>)
; error: the intrinsic 'llvm.scmp' cannot have the type
define void @f() {
  call i8 @llvm.scmp.i8.v4i32(<4 x i32> zeroinitializer, <4 x i32> zeroinitializer)
  ret void
}

; --- a conversion with more lanes than its operand
declare <4 x i32> @llvm.lrint.v4i32.v2f32(<2 x float>)
; error: the intrinsic 'llvm.lrint' cannot have the type
define void @f() {
  call <4 x i32> @llvm.lrint.v4i32.v2f32(<2 x float> zeroinitializer)
  ret void
}

; --- a part of a vector with other elements
declare <2 x i8> @llvm.vector.extract.v2i8.v4i32(<4 x i32>, i64)
; error: the intrinsic 'llvm.vector.extract' cannot have the type
define void @f() {
  call <2 x i8> @llvm.vector.extract.v2i8.v4i32(<4 x i32> zeroinitializer, i64 zeroinitializer)
  ret void
}

; --- a mask on what is no pointer
declare i64 @llvm.ptrmask.i64.i64(i64, i64)
; error: the intrinsic 'llvm.ptrmask' cannot have the type
define void @f() {
  call i64 @llvm.ptrmask.i64.i64(i64 zeroinitializer, i64 zeroinitializer)
  ret void
}

; --- a swap of an odd number of bytes
declare i8 @llvm.bswap.i8(i8)
; error: the intrinsic 'llvm.bswap' cannot have the type
define void @f() {
  call i8 @llvm.bswap.i8(i8 0)
  ret void
}
