; flags: -O2 -mtriple=aarch64-linux-gnu -verify-machineinstrs

; --- records are dealt out as they load, and gathered as they are stored
; CHECK: ld2 {{.*}}.4s }, [x0]
; CHECK: st2 {{.*}}, [x1], #32
define ptr @f(ptr %from, ptr %to) {
  %all = load <8 x i32>, ptr %from
  %even = shufflevector <8 x i32> %all, <8 x i32> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %odd = shufflevector <8 x i32> %all, <8 x i32> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %sum = add <4 x i32> %even, %odd
  %woven = shufflevector <4 x i32> %sum, <4 x i32> %odd, <8 x i32> <i32 0, i32 4, i32 1, i32 5, i32 2, i32 6, i32 3, i32 7>
  store <8 x i32> %woven, ptr %to
  %next = getelementptr i8, ptr %to, i64 32
  ret ptr %next
}

; --- a store of lanes keeps its lane as it steps
; CHECK: st2 { v0.h, v1.h }[3], [x0], #4
; CHECK-NEXT: ret
define ptr @f(ptr %p, <8 x i16> %a, <8 x i16> %b) {
  call void @llvm.aarch64.neon.st2lane.v8i16.p0(<8 x i16> %a, <8 x i16> %b, i64 3, ptr %p)
  %next = getelementptr i8, ptr %p, i64 4
  ret ptr %next
}
declare void @llvm.aarch64.neon.st2lane.v8i16.p0(<8 x i16>, <8 x i16>, i64, ptr)

; --- a load into one lane steps by a register
; CHECK: ld1 { v0.s }[2], [x0], x1
define <4 x i32> @f(ptr %p, i64 %step, ptr %out, <4 x i32> %v) {
  %lane = load i32, ptr %p
  %r = insertelement <4 x i32> %v, i32 %lane, i32 2
  %next = getelementptr i8, ptr %p, i64 %step
  store ptr %next, ptr %out
  ret <4 x i32> %r
}

; --- a load into every lane steps
; CHECK: ld1r { v0.4s }, [x0], #4
define <4 x i32> @f(ptr %p, ptr %out) {
  %lane = load i32, ptr %p
  %one = insertelement <4 x i32> poison, i32 %lane, i32 0
  %r = shufflevector <4 x i32> %one, <4 x i32> poison, <4 x i32> zeroinitializer
  %next = getelementptr i8, ptr %p, i64 4
  store ptr %next, ptr %out
  ret <4 x i32> %r
}

; --- a step that is scaled is shifted first
; CHECK: lsl [[STEP:x[0-9]+]], x1, #2
; CHECK: st1 { v0.4s, v1.4s }, [x0], [[STEP]]
define ptr @f(ptr %p, i64 %step, <4 x i32> %a) {
  call void @llvm.aarch64.neon.st1x2.v4i32.p0(<4 x i32> %a, <4 x i32> %a, ptr %p)
  %next = getelementptr i32, ptr %p, i64 %step
  ret ptr %next
}
declare void @llvm.aarch64.neon.st1x2.v4i32.p0(<4 x i32>, <4 x i32>, ptr)

; --- a constant step must be the size of the list
; CHECK: st1 { v0.4s, v1.4s }, [x0]{{$}}
; CHECK-NEXT: add x0, x0, #16
define ptr @f(ptr %p, <4 x i32> %a) {
  call void @llvm.aarch64.neon.st1x2.v4i32.p0(<4 x i32> %a, <4 x i32> %a, ptr %p)
  %next = getelementptr i8, ptr %p, i64 16
  ret ptr %next
}
declare void @llvm.aarch64.neon.st1x2.v4i32.p0(<4 x i32>, <4 x i32>, ptr)

; --- neighbours behind an index are a pair
; CHECK: add [[SUM:x[0-9]+]], x0, x1
; CHECK-NEXT: ldp q{{[0-9]+}}, q{{[0-9]+}}, [[[SUM]]]
define <4 x i32> @f(ptr %p, i64 %index) {
  %first = getelementptr i8, ptr %p, i64 %index
  %second = getelementptr i8, ptr %first, i64 16
  %a = load <4 x i32>, ptr %first
  %b = load <4 x i32>, ptr %second
  %r = add <4 x i32> %a, %b
  ret <4 x i32> %r
}

; --- a table stays in its registers round a loop
; CHECK-NOT: mov v
; CHECK: tbl v{{[0-9]+}}.16b, { v0.16b, v1.16b }
; CHECK-NOT: mov v
define void @f(ptr %p, i64 %count, <16 x i8> %low, <16 x i8> %high) {
entry:
  br label %loop
loop:
  %left = phi i64 [ %count, %entry ], [ %rest, %loop ]
  %indices = load volatile <16 x i8>, ptr %p
  %found = call <16 x i8> @llvm.aarch64.neon.tbl2.v16i8(<16 x i8> %low, <16 x i8> %high, <16 x i8> %indices)
  store volatile <16 x i8> %found, ptr %p
  %rest = sub i64 %left, 1
  %done = icmp eq i64 %rest, 0
  br i1 %done, label %end, label %loop
end:
  ret void
}
declare <16 x i8> @llvm.aarch64.neon.tbl2.v16i8(<16 x i8>, <16 x i8>, <16 x i8>)
