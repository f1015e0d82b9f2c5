; What lowr cannot compile is named, with its place.
; flags: -O0

; --- an unknown convention
declare x86_regcallcc void @g()
define void @f() {
  call x86_regcallcc void @g()
; error: the calling convention 'x86_regcallcc' is not supported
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

; --- funclets
declare i32 @p(...)
declare void @g()
define void @f() personality ptr @p {
  invoke void @g() to label %done unwind label %pad
done:
  ret void
pad:
  %caught = cleanuppad within none []
  cleanupret from %caught unwind to caller
; error: this 'cleanupret' instruction is not supported
}

; --- an exception of another type
declare i32 @p(...)
declare void @g()
define void @f() personality ptr @p {
  invoke void @g() to label %done unwind label %pad
done:
  ret void
pad:
  %caught = landingpad double cleanup
  resume double %caught
; error: an exception that is not a pointer and an integer is not supported
}

; --- a variadic function that preserves nothing
define preserve_nonecc void @f(...) {
  ret void
; error: a variadic function with the convention 'preserve_nonecc' is not supported
}

; --- a copied argument where nothing is preserved
define preserve_nonecc void @f(ptr byval(i64) %p) {
; error: a byval or nest argument with the convention 'preserve_nonecc' is not supported
  ret void
}

; --- a forced tail call whose argument would be restored
define preserve_mostcc void @f(i64 %x) {
  musttail call preserve_mostcc void @f(i64 1)
; error: a musttail call with these arguments in this calling convention is not supported
  ret void
}

; --- a forced tail call on Windows with an argument in memory
define win64cc void @f(fp128 %x) {
  musttail call win64cc void @f(fp128 %x)
; error: a musttail call with these arguments in this calling convention is not supported
  ret void
}

; --- an invoke whose callee frees arguments
declare i32 @p(...)
declare tailcc void @g([7 x i64])
define void @f() personality ptr @p {
  invoke tailcc void @g([7 x i64] zeroinitializer) to label %done unwind label %pad
; error: an invoke whose callee frees stack arguments is not supported
done:
  ret void
pad:
  %caught = landingpad { ptr, i32 } cleanup
  ret void
}

; --- too much for a callee to free
define tailcc void @f(ptr byval([40000 x i8]) %p) {
  ret void
; error: a callee cannot free 32 KiB or more of stack arguments
}

; --- a frame address below room for a tail call
declare tailcc void @g([9 x i64])
define tailcc void @f() {
; error: a frame address in a function that makes tail calls with more stack arguments than its own is not supported
  %frame = call ptr @llvm.frameaddress(i32 0)
  store ptr %frame, ptr null
  tail call tailcc void @g([9 x i64] zeroinitializer)
  ret void
}

; --- an over-aligned argument in a dynamic frame
declare void @g(ptr)
define void @f(i64 %count) {
; error: over-aligned stack arguments in a function with dynamic allocas are not supported
    %aligned = alloca i8, align 64
  %variable = alloca i8, i64 %count
  store volatile ptr %aligned, ptr %variable
  call void @g(ptr byval(i8) align 64 %aligned)
  ret void
}

; --- rbx in a frame that keeps it
declare preserve_nonecc void @g()
define void @f(i64 %count) {
; error: a frame that is both over-aligned and dynamic keeps rbx for itself, and the function's code needs it
    %aligned = alloca i8, align 64
  %variable = alloca i8, i64 %count
  store volatile ptr %aligned, ptr %variable
  call preserve_nonecc void @g()
  ret void
}

; --- an attribute of Swift
define void @f(ptr swiftself %p) {
  ret void
; error: the attribute 'swiftself' is not supported
}

; --- a bundle that asks for code
define void @f(ptr %p) {
  call void %p() [ "kcfi"(i32 1) ]
; error: the operand bundle "kcfi" is not supported
  ret void
}

; --- a second stack
define void @f() safestack {
; error: the attribute 'safestack' is not supported
  ret void
}

; --- clearing registers on return
define void @f() "zero-call-used-regs"="all" {
; error: the attribute 'zero-call-used-regs' is not supported
  ret void
}

; --- retpolines
define void @f() "target-features"="+retpoline-indirect-calls" {
; error: hardened indirect branches are not supported
  ret void
}

; --- an unknown profiler
define void @f() "instrument-function-entry-inlined"="mine" {
; error: the profiling routine 'mine' is not supported
  ret void
}

; --- a short pointer
define void @f() {
  load volatile i8, ptr addrspace(270) null
; error: a value of type ptr addrspace(270) is not supported
  ret void
}

; --- a long copy in a segment
define void @f(ptr addrspace(256) %p) {
  call void @llvm.memcpy(ptr addrspace(256) %p, ptr null, i64 999, i1 false)
; error: a long or variable copy or fill in a segment is not supported
  ret void
}

; --- a register that is allocated
define void @f() {
  call i64 @llvm.read_register.i64(metadata !{!"rbx"})
; error: the register 'rbx' cannot be used by its name
  ret void
}

; --- a far jump with a shadow stack
!llvm.module.flags = !{!0}
!0 = !{i32 8, !"cf-protection-return", i32 1}
define void @f() {
  call void @llvm.eh.sjlj.longjmp(ptr null)
; error: 'llvm.eh.sjlj.longjmp' is not supported with a shadow stack
  ret void
}

; --- returning into a handler
define void @f() {
  call void @llvm.eh.return.i64(i64 0, ptr null)
; error: this use of the intrinsic 'llvm.eh.return.i64' is not supported
  ret void
}

; --- an intrinsic that lowr does not know
declare void @llvm.reset.fpenv()
define void @f() {
  call void @llvm.reset.fpenv()
; error: the intrinsic 'llvm.reset.fpenv' is not supported
  ret void
}

; --- a scalable vector
define void @f(<vscale x 4 x i32> %v) {
; error: this target does not support the type `<vscale x 4 x i32>`
  store <vscale x 4 x i32> %v, ptr null
  ret void
}

; --- PowerPC's long double
define void @f(ppc_fp128 %x) {
; error: this target does not support the type `ppc_fp128`
  %sum = fadd ppc_fp128 %x, %x
  store ppc_fp128 %sum, ptr null
  ret void
}

; --- more arguments than ghccc has registers for
define ghccc void @f([11 x i64] %all) {
; error: the convention 'ghccc' has no register for one of these arguments
  ret void
}

; --- ghccc with a frame pointer
define ghccc void @f() "frame-pointer"="all" {
; error: the function needs a frame pointer, and the convention 'ghccc' passes an argument in rbp
  ret void
}
