; flags: -mtriple=x86_64-linux-gnu -O2 -print-after=improve -o /dev/null
declare <4 x i32> @llvm.abs.v4i32(<4 x i32>, i1)
declare i32 @llvm.vector.reduce.add.v4i32(<4 x i32>)

; --- only the total is used
; CHECK: @llvm.lowr.byte.distances
define i32 @f(<4 x i8> %a, <4 x i8> %b, <4 x i32> %start) {
  %left = zext <4 x i8> %a to <4 x i32>
  %right = zext <4 x i8> %b to <4 x i32>
  %difference = sub <4 x i32> %left, %right
  %distance = call <4 x i32> @llvm.abs.v4i32(<4 x i32> %difference, i1 true)
  %sum = add <4 x i32> %start, %distance
  %total = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %sum)
  ret i32 %total
}

; --- the lanes are seen too
; CHECK-NOT: byte.distances
; CHECK: ret
define i32 @f(<4 x i8> %a, <4 x i8> %b, <4 x i32> %start, ptr %p) {
  %left = zext <4 x i8> %a to <4 x i32>
  %right = zext <4 x i8> %b to <4 x i32>
  %difference = sub <4 x i32> %left, %right
  %distance = call <4 x i32> @llvm.abs.v4i32(<4 x i32> %difference, i1 true)
  %sum = add <4 x i32> %start, %distance
  store <4 x i32> %sum, ptr %p
  %total = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %sum)
  ret i32 %total
}
