; flags: -march=bpfel

; --- floats
define double @sum(double %a, double %b) {
  %sum = fadd double %a, %b
; error: BPF has no floating-point arithmetic
  ret double %sum
}

; --- a stack protector
define void @guarded() sspreq {
  ret void
; error: BPF has no stack protectors
}

; --- the stack
declare void @fill(ptr, ptr)
define void @large() !dbg !3 {
  %small = alloca [200 x i8]
  %buffer = alloca [400 x i8]
    #dbg_declare(ptr %buffer, !5, !DIExpression(), !4)
  call void @fill(ptr %small, ptr %buffer), !dbg !4
; error: the function needs 600 bytes of stack, and BPF's limit is 512
  ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "probe.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "large", scope: !1, file: !1, line: 3, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 5, column: 3, scope: !3)
!5 = !DILocalVariable(name: "path", scope: !3, file: !1, line: 4)
; CHECK: note: in @large
; CHECK-NEXT: note: from probe.c:5:3
; CHECK-NEXT: note: 400 bytes: 'path' at probe.c:4
; CHECK-NEXT: note: 200 bytes: %small = alloca [200 x i8]

; --- a larger stack may be asked for
; flags: -bpf-stack-size=600
declare void @fill(ptr)
define void @large() {
  %buffer = alloca [600 x i8]
  call void @fill(ptr %buffer)
  ret void
}
; CHECK: r1 += -600

; --- a variable of no fixed size
declare void @fill(ptr)
define void @scratch(i64 %size) {
  %array = alloca i8, i64 %size
; error: BPF has no dynamic stack allocation
  call void @fill(ptr %array)
  ret void
}

; --- sequential consistency
define i32 @load(ptr %p) {
  %value = load atomic i32, ptr %p seq_cst, align 4
; error: sequentially consistent (seq_cst) atomic load/store is not supported
  ret i32 %value
}

; --- acquiring, when that is turned off
; flags: -mcpu=v4 -disable-load-acq-store-rel
define i32 @load(ptr %p) {
  %value = load atomic i32, ptr %p acquire, align 4
; error: needs the load-acq-store-rel of -mcpu=v4
  ret i32 %value
}

; --- fetching before v3
; flags: -mcpu=v2
define i32 @next(ptr %counter) {
  %old = atomicrmw add ptr %counter, i32 1 seq_cst
; error: an atomic add (xadd) cannot return the old value
  ret i32 %old
}

; --- a narrow atomic
define void @set(ptr %flag) {
  %old = atomicrmw or ptr %flag, i8 1 monotonic
; error: operations are of 32 or 64 bits
  ret void
}

; --- six arguments for another module
declare void @other(i8, i8, i8, i8, i8, i8)
define void @call() {
  call void @other(i8 1, i8 2, i8 3, i8 4, i8 5, i8 6)
; error: only an internal function can take more than five
  ret void
}

; --- an offset that varies
declare ptr @llvm.bpf.load.u32.to.ptr(ptr, i64)
define ptr @data(ptr %context, i64 %offset) {
  %data = call ptr @llvm.bpf.load.u32.to.ptr(ptr %context, i64 %offset)
; error: must be a constant
  ret ptr %data
}

; --- an indirect branch before v4
define void @jump(ptr %target) {
  indirectbr ptr %target, [label %done]
; error: needs the gotox instruction
done:
  ret void
}

; --- assembly that is no instruction
define void @wrong() {
  call void asm sideeffect "r1 = -r2", ""()
; error: in the assembly `r1 = -r2`
  ret void
}

; --- an offset that does not fit
define void @wrong() {
  call void asm sideeffect "r1 = *(u8 *)(r1 + 40000)", ""()
; error: 40000 does not fit in 16 bits
  ret void
}

; --- a call that the input forbids
declare void @forbidden() "dontcall-error"="too long"
define void @caller() {
  call void @forbidden()
; error: call to 'forbidden' declared with the 'error' attribute: too long
  ret void
}
