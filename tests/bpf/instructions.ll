; flags: -march=bpfel -mcpu=v4

; --- the additions of v4
define i64 @newest(ptr %p, i64 %a, i32 %b) {
  store i64 5, ptr %p
  %narrow = load i16, ptr %p
  %loaded = sext i16 %narrow to i64
  %extended = sext i32 %b to i64
  %quotient = sdiv i64 %loaded, %extended
  %swapped = call i64 @llvm.bswap.i64(i64 %quotient)
  ret i64 %swapped
}
; CHECK: *(u64 *)(r1 + 0) = 5
; CHECK: = *(s16 *)(r1 + 0)
; CHECK: = (s32)r3
; CHECK: s/=
; CHECK: r0 = bswap64 r0

; --- and without them
; flags: -disable-storeimm -disable-ldsx -disable-movsx -disable-sdiv-smod -disable-bswap -bpf-expand-memcpy-in-order
define i64 @older(ptr %p, i64 %a, i32 %b) {
  store i64 5, ptr %p
  %narrow = load i16, ptr %p
  %loaded = sext i16 %narrow to i64
  %quotient = sdiv i64 %loaded, %a
  %swapped = call i64 @llvm.bswap.i64(i64 %quotient)
  ret i64 %swapped
}
; CHECK: *(u64 *)(r1 + 0) = r
; CHECK: = *(u16 *)(r1 + 0)
; CHECK-NEXT: <<= 48
; CHECK: {{r[0-9]}} /= r
; CHECK: r0 = be64 r0

; --- orderings
define i8 @ordered(ptr %p, i16 %value) {
  store atomic i16 %value, ptr %p release, align 2
  store atomic i16 %value, ptr %p monotonic, align 2
  %unused = atomicrmw add ptr %p, i64 1 monotonic
  %ordered = atomicrmw add ptr %p, i64 1 seq_cst
  %byte = load atomic i8, ptr %p acquire, align 1
  ret i8 %byte
}
; CHECK: store_release((u16 *)(r1 + 0), w2)
; CHECK-NEXT: *(u16 *)(r1 + 0) = w2
; CHECK: lock *(u64 *)(r1 + 0) += r
; CHECK: = atomic_fetch_add((u64 *)(r1 + 0), r
; CHECK: w0 = load_acquire((u8 *)(r1 + 0))

; --- a misaligned access is split
define i32 @split(ptr %p) {
  %value = load i32, ptr %p, align 2
  ret i32 %value
}
; CHECK-DAG: *(u16 *)(r1 + 0)
; CHECK-DAG: *(u16 *)(r1 + 2)

; --- unless that is allowed
; flags: -mattr=+allows-misaligned-mem-access
define i32 @whole(ptr %p) {
  %value = load i32, ptr %p, align 1
  ret i32 %value
}
; CHECK: w0 = *(u32 *)(r1 + 0)

; --- helpers, and the intrinsics that are instructions
declare i64 @llvm.bpf.load.half(ptr, i64)
declare i64 @llvm.bpf.pseudo(i64, i64)
define i64 @helper(ptr %buffer) {
  %half = call i64 @llvm.bpf.load.half(ptr %buffer, i64 12)
  %map = call i64 @llvm.bpf.pseudo(i64 1, i64 5)
  %found = call i64 inttoptr (i64 1 to ptr)(i64 %map, i64 %half)
  ret i64 %found
}
; CHECK: r6 = r1
; CHECK-NEXT: r0 = *(u16 *)skb[12]
; CHECK: ld_pseudo r1, 1, 5
; CHECK: call 1

; --- the intrinsics that stand for plain IR
declare i1 @llvm.bpf.compare.i32.i32(i32, i32, i32)
declare i32 @llvm.bpf.getelementptr.and.load.i32(ptr, i1, i8, i8, i8, i1, ...)
define i1 @plain(ptr %context) {
  %field = call i32 (ptr, i1, i8, i8, i8, i1, ...) @llvm.bpf.getelementptr.and.load.i32(ptr elementtype({i32, [4 x i32]}) %context, i1 false, i8 0, i8 1, i8 2, i1 true, i32 0, i32 1, i64 2)
  %less = call i1 @llvm.bpf.compare.i32.i32(i32 40, i32 %field, i32 64)
  ret i1 %less
}
; CHECK: = *(u32 *)(r1 + 12)
; CHECK: s< 64 goto

; --- a switch gets no table unless that is asked for
declare void @work(i32)
define void @choose(i32 %case) {
  switch i32 %case, label %done [ i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d  i32 4, label %a ]
a:
  call void @work(i32 5)
  ret void
b:
  call void @work(i32 6)
  ret void
c:
  call void @work(i32 7)
  ret void
d:
  call void @work(i32 8)
  ret void
done:
  ret void
}
; CHECK: choose:
; CHECK-NOT: gotox

; --- the large code model has no sections of its own
; flags: -code-model=large
; CHECK-NOT: .ldata
; CHECK: .data
@variable = global i32 1
