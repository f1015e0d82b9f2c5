; What keeps the verifier's knowledge where it is needed.
; flags: -march=bpfel -mcpu=v3

; --- a packet pointer is one load
declare ptr @llvm.bpf.load.u32.to.ptr(ptr, i64)
define ptr @by_intrinsic(ptr %context) {
  %data = call ptr @llvm.bpf.load.u32.to.ptr(ptr %context, i64 76)
  ret ptr %data
}
; CHECK: r0 = *(u32 *)(r1 + 76)
; CHECK-NEXT: exit

; --- so is the plain idiom, without alu32
; flags: -mcpu=v2
define ptr @by_hand(ptr %context, i1 %wanted) {
  %narrow = load i32, ptr %context
  br i1 %wanted, label %use, label %none
use:
  %wide = zext i32 %narrow to i64
  %data = inttoptr i64 %wide to ptr
  ret ptr %data
none:
  ret ptr null
}
; CHECK-NOT: <<=
; CHECK: r0 = *(u32 *)(r1 + 0)
; CHECK-NOT: <<=

; --- an offset from the context goes in the access, from any block and through integers
define i32 @field(ptr %context, i1 %wanted) {
  %number = ptrtoint ptr %context to i64
  %sum = add i64 %number, 8
  %field = inttoptr i64 %sum to ptr
  %inner = getelementptr i8, ptr %field, i64 4
  br i1 %wanted, label %use, label %none
use:
  %value = load volatile i32, ptr %inner
  ret i32 %value
none:
  ret i32 0
}
; CHECK-NOT: +=
; CHECK: w0 = *(u32 *)(r1 + 12)

; --- the register that was checked is the one that is used
define i8 @index(ptr %table, i8 %a, i8 %b) {
  %index = add i8 %a, %b
  %fits = icmp ult i8 %index, 10
  br i1 %fits, label %use, label %none
use:
  %wide = zext i8 %index to i64
  %entry = getelementptr i8, ptr %table, i64 %wide
  %value = load i8, ptr %entry
  ret i8 %value
none:
  ret i8 0
}
; CHECK: w[[#INDEX:]] &= 255
; CHECK-NEXT: if w[[#INDEX]] >= 10 goto
; CHECK-NOT: &=

; --- no mask loses a lower bound, and no large term an upper one
define i64 @length(ptr %header) {
  %byte = load i8, ptr %header
  %words = and i8 %byte, 15
  %bytes = shl i8 %words, 2
  %wide = zext i8 %bytes to i64
  %sum = add i64 %wide, 4294967276
  %rest = and i64 %sum, 4294967292
  ret i64 %rest
}
; CHECK: w0 <<= 2
; CHECK-NEXT: r0 += -20
; CHECK-NEXT: w0 &= -4

; --- two pointers are subtracted before anything is added
define i32 @payload(i32 %end, i32 %data) {
  %less = add i32 %end, -14
  %length = sub i32 %less, %data
  ret i32 %length
}
; CHECK: -= w2
; CHECK-NEXT: += -14

; --- a negation keeps its bounds
define i64 @negate(i64 %value) {
  %negated = sub i64 0, %value
  ret i64 %negated
}
; CHECK: r0 -= r1

; --- a function without a result leaves no pointer in r0
define void @store(ptr %frame, i64 %index) {
  %first = getelementptr i64, ptr %frame, i64 %index
  store i64 %index, ptr %first
  store ptr %first, ptr %frame
  ret void
}
; CHECK: r0 = 0
; CHECK-NEXT: exit

; --- the longer side falls through
declare void @work()
define i64 @longer(i64 %value) {
  %skips = icmp ne i64 %value, 0
  br i1 %skips, label %done, label %more
done:
  ret i64 0
more:
  call void @work()
  call void @work()
  ret i64 1
}
; CHECK: if r1 != 0 goto .LBB
; CHECK-NEXT: .LBB
; CHECK-NEXT: call work

; --- an arena's pointer is cast before it is indexed
@array = addrspace(1) global [8 x i32] zeroinitializer
define i32 @element(i64 %index) {
  %element = getelementptr i32, ptr addrspace(1) @array, i64 %index
  %value = load i32, ptr addrspace(1) %element
  ret i32 %value
}
; CHECK: r[[#BASE:]] = array ll
; CHECK-NEXT: = addr_space_cast(r[[#BASE]], 0, 1)
; CHECK: .section .addr_space.1,"aw"

; --- what cannot be reached traps
declare void @stop() noreturn
define void @dead(i1 %which) {
  br i1 %which, label %stopped, label %never
stopped:
  call void @stop()
  unreachable
never:
  unreachable
}
; CHECK: call stop
; CHECK-NEXT: exit
; CHECK: call __bpf_trap
; CHECK-NEXT: exit
