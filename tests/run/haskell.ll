; GHC's convention: each argument has its own register, every tail call is a jump, and a table stands before the code.
; only: x86-64
; output: 10000001 2 3 4 5 6 7 8 9 10 1.5 6.5 77

@format = private constant [56 x i8] c"%ld %ld %ld %ld %ld %ld %ld %ld %ld %ld %.1f %.1f %ld\0A\00\00"
@seen = internal global [12 x i64] zeroinitializer
declare i32 @printf(ptr, ...)

; Names the registers, as GHC's runtime and its other code generator do.
define internal void @record() naked noinline {
  call void asm sideeffect "mov %r13, (%r15); mov %rbp, 8(%r15); mov %r12, 16(%r15); mov %rbx, 24(%r15); mov %r14, 32(%r15); mov %rsi, 40(%r15); mov %rdi, 48(%r15); mov %r8, 56(%r15); mov %r9, 64(%r15); movq %xmm1, 80(%r15); movq %xmm6, 88(%r15); ret", ""()
  unreachable
}

define internal ghccc void @step(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %i, ptr %out, double %x, float %p, float %q, double %r, <2 x double> %s, double %y) nounwind align 8 prefix <{ i64, i64 }> <{ i64 77, i64 10 }> {
  %next = add i64 %a, 1
  %is_done = icmp eq i64 %a, 10000000
  %callee = select i1 %is_done, ptr @record, ptr @step
  tail call ghccc void %callee(i64 %next, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %i, ptr %out, double %x, float %p, float %q, double %r, <2 x double> %s, double %y)
  ret void
}

define i32 @main() {
  call ghccc void @step(i64 0, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9, ptr @seen, double 1.5, float 2.5, float 3.5, double 4.5, <2 x double> zeroinitializer, double 6.5)
  %a = load i64, ptr getelementptr (i64, ptr @seen, i64 0)
  %b = load i64, ptr getelementptr (i64, ptr @seen, i64 1)
  %c = load i64, ptr getelementptr (i64, ptr @seen, i64 2)
  %d = load i64, ptr getelementptr (i64, ptr @seen, i64 3)
  %e = load i64, ptr getelementptr (i64, ptr @seen, i64 4)
  %f = load i64, ptr getelementptr (i64, ptr @seen, i64 5)
  %g = load i64, ptr getelementptr (i64, ptr @seen, i64 6)
  %h = load i64, ptr getelementptr (i64, ptr @seen, i64 7)
  %i = load i64, ptr getelementptr (i64, ptr @seen, i64 8)
  %x = load double, ptr getelementptr (i64, ptr @seen, i64 10)
  %y = load double, ptr getelementptr (i64, ptr @seen, i64 11)
  %last = load i64, ptr getelementptr (i64, ptr @step, i64 -1)
  %first = load i64, ptr getelementptr (i64, ptr @step, i64 -2)
  call i32 (ptr, ...) @printf(ptr @format, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %i, i64 %last, double %x, double %y, i64 %first)
  ret i32 0
}
