; What LLVM's back end makes of atomic operations, as Numba's modules hold it. Each line is a result and the new value.
; only: x86-64
; output: 1 0
; output: 1 -1
; output: 0 0
; output: 1 5
; output: 0 2
; output: 0 9
; output: 4 3
; output: 1 4

@format = private constant [7 x i8] c"%d %d\0A\00"
@cell = internal global i64 0
declare i32 @printf(ptr, ...)

define internal void @show(i8 %result, i64 %next) {
  %value = load i8, ptr @cell
  %wide_result = sext i8 %result to i32
  %wide_value = sext i8 %value to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %wide_result, i32 %wide_value)
  store i64 %next, ptr @cell
  ret void
}

define i32 @main() {
  store i64 1, ptr @cell
  %sub.cc = call i8 @llvm.x86.atomic.sub.cc.i64(ptr @cell, i64 1, i32 4)
  call void @show(i8 %sub.cc, i64 2)
  %add.cc = call i8 @llvm.x86.atomic.add.cc.i32(ptr @cell, i32 -3, i32 8)
  call void @show(i8 %add.cc, i64 9)
  %and.cc = call i8 @llvm.x86.atomic.and.cc.i16(ptr @cell, i16 6, i32 5)
  call void @show(i8 %and.cc, i64 1)
  %or.cc = call i8 @llvm.x86.atomic.or.cc.i8(ptr @cell, i8 4, i32 9)
  call void @show(i8 %or.cc, i64 7)
  %xor.cc = call i8 @llvm.x86.atomic.xor.cc.i32(ptr @cell, i32 5, i32 4)
  call void @show(i8 %xor.cc, i64 1)
  %bts = call i32 @llvm.x86.atomic.bts.i32(ptr @cell, i8 3)
  %bts.low = trunc i32 %bts to i8
  call void @show(i8 %bts.low, i64 7)
  %btr = call i16 @llvm.x86.atomic.btr.i16(ptr @cell, i8 2)
  %btr.low = trunc i16 %btr to i8
  call void @show(i8 %btr.low, i64 6)
  %btc.rm = call i8 @llvm.x86.atomic.btc.rm.i64(ptr @cell, i64 1)
  call void @show(i8 %btc.rm, i64 0)
  ret i32 0
}
