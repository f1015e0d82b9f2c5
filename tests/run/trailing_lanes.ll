; The number of lanes before the first that is not zero.
; output: 3 5 8

@format = constant [10 x i8] c"%d %d %d\0A\00"
@lanes = global <8 x i8> <i8 0, i8 0, i8 0, i8 4, i8 0, i8 1, i8 0, i8 0>

define i32 @main() {
  %lanes = load volatile <8 x i8>, ptr @lanes
  %ones = icmp eq <8 x i8> %lanes, splat (i8 1)
  %none = icmp eq <8 x i8> %lanes, splat (i8 9)
  %three = call i32 @llvm.experimental.cttz.elts(<8 x i8> %lanes, i1 false)
  %five = call i32 @llvm.experimental.cttz.elts(<8 x i1> %ones, i1 true)
  %eight = call i32 @llvm.experimental.cttz.elts(<8 x i1> %none, i1 false)
  call i32 (ptr, ...) @printf(ptr @format, i32 %three, i32 %five, i32 %eight)
  ret i32 0
}

declare i32 @printf(ptr, ...)
