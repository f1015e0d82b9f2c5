; Lanes that run from one vector into the next.

@format = constant [13 x i8] c"%d %d %d %d\0A\00"
declare i32 @printf(ptr, ...)

define void @show(<4 x i32> %lanes) {
  %a = extractelement <4 x i32> %lanes, i32 0
  %b = extractelement <4 x i32> %lanes, i32 1
  %c = extractelement <4 x i32> %lanes, i32 2
  %d = extractelement <4 x i32> %lanes, i32 3
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d)
  ret void
}

define void @splice(<4 x i32> %one, <4 x i32> %next) {
  %left = call <4 x i32> @llvm.vector.splice.left.v4i32(<4 x i32> %one, <4 x i32> %next, i32 1)
  call void @show(<4 x i32> %left)
  ; output: 2 3 4 5
  %right = call <4 x i32> @llvm.vector.splice.right.v4i32(<4 x i32> %one, <4 x i32> %next, i32 1)
  call void @show(<4 x i32> %right)
  ; output: 4 5 6 7
  ret void
}

define i32 @main() {
  call void @splice(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x i32> <i32 5, i32 6, i32 7, i32 8>)
  ret i32 0
}
