; Forms that LLVM reads but does not write.
; flags: -filetype=ll
; llvm: sees no change

; --- the scan is not misled by strings and comments
@"}" = global [7 x i8] c"};{/*(\22" ; "
/* define void @gone() { "
*/
define { i8 } @f() { ; }
  call void asm "} ; {", ""() /* } */
  ret { i8 } { i8 1 } } !named = !{!0, !1, !2, !3} !0 = !{!"
!1 = "}
!1 = !{} ; "
!2 =
  !{!1} !3 = !{!2}

; --- numbers may skip, however far
define i32 @f(i32 %5) {
  %4000000000 = add i32 %5, 1
  add i32 %4000000000, 1
  ret i32 %4000000001
}
!named = !{!4000000000}
!4000000000 = !{}

; --- literals
@g = global { i8, i8, i64, i70, half, double, [2x i8] } { i8 255, i8 s0x7, i64 18446744073709551615, i70 u0x3FFFFFFFFFFFFFFFFE, half 1.5, double +1., [2 x i8] c"\\\" }

; --- alignments that are left out
define void @f(ptr %p) {
  %a = alloca i16
  %v = load <4 x i32>, ptr %p
  store double 0.0, ptr %p
  %old = atomicrmw add ptr %p, i64 1 seq_cst
  ret void
}

; --- attributes in place, in groups and in a group that is undefined
declare cc10 void @f(ptr nocapture align(4)) nounwind #0 #1 #9 alignstack(8) argmemonly readonly align 16
attributes #0 = { cold "a"="b" }
attributes #1 = { noinline }

; --- names for types
%word = type i64
%later = type { %pair }
%pair = type { %word, %word }
@g = external global %later

; --- undeclared intrinsics
; llvm: accepts the output
; CHECK: call i8 @llvm.ctpop.i8(i8
; CHECK: call i32 @llvm.ctpop.i32(i32
; CHECK: call i64 @llvm.x86.rdtsc()
; CHECK: declare i64 @llvm.x86.rdtsc()
define void @f() {
  %a = call i8 @llvm.ctpop(i8 1)
  %b = call i32 @llvm.ctpop(i32 1)
  %c = call i64 @llvm.x86.rdtsc()
  ret void
}

; --- the order of use lists and summaries are skipped
; llvm: accepts the output
; CHECK-NOT: uselistorder
; CHECK: ret i32 %b
; CHECK-NOT: module:
@g = global [2 x ptr] [ptr @f, ptr @f]
define i32 @f(i32 %a) {
  %b = add i32 %a, %a
  ret i32 %b
  uselistorder i32 %a, { 1, 0 }
}
uselistorder ptr @f, { 1, 0 }
^0 = module: (path: "a.o", hash: (0, 0, 0, 0, 0))
^1 = blockcount: 1

; --- typed pointers
; llvm: accepts the output
; CHECK: %node = type { ptr, ptr addrspace(1), ptr }
; CHECK: @same = global ptr @first
; CHECK: @alias = alias i8, ptr @own
; CHECK: call void %callee(i32 1)
%node = type { %node*, i8 addrspace(1)*, void (i32)* (i8**, ...)* }
@first = external global %node
@own = global i32 0
@same = global i8* bitcast (%node* @first to i8*)
@alias = alias i8, bitcast (i32* @own to i8*)
define void @f(void (i32)** %slot) {
  %callee = load void (i32)*, void (i32)** %slot
  call void %callee(i32 1)
  ret void
}

; --- the old fields of a subprogram
!named = !{!0}
!0 = !DISubprogram(name: "f", isLocal: true, isDefinition: false, virtuality: DW_VIRTUALITY_virtual)

; --- an alloca gets the preferred alignment, and a load the required one
target datalayout = "e-i16:16:64-a:0:128"
define void @f() {
  %a = alloca i16
  %b = alloca i64
  %c = alloca [2 x [3 x i16]]
  %d = alloca { i8 }
  %e = alloca <{ i32 }>
  %f = alloca <3 x i32>
  %g = load i64, ptr %b
  ret void
}

; --- definitions that share a line with metadata
!named = !{!0, !1, !2, !3}
!0 = !{} @g = global i32 1
!1 = !{!0} !2 = !{!1}
!3 = !{!2} declare void @f()
!4 = !{}
