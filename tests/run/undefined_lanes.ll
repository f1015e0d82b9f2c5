; A vector's undefined lanes, written or left by widening, must not reach its other lanes.
; output: 256 64 3

@format = private constant [10 x i8] c"%d %d %d\0A\00"
declare i32 @printf(ptr, ...)

define i16 @shift(<2 x i16> %vector, <2 x i16> %counts) {
  %count = shufflevector <2 x i16> %counts, <2 x i16> poison, <2 x i32> <i32 1, i32 1>
  %result = shl <2 x i16> %vector, %count
  %lane = extractelement <2 x i16> %result, i32 0
  ret i16 %lane
}

define <4 x i32> @multiply(<4 x i32> %vector, <4 x i32> %factors) {
  %factor = shufflevector <4 x i32> %factors, <4 x i32> poison, <4 x i32> <i32 0, i32 0, i32 poison, i32 0>
  %result = mul <4 x i32> %vector, %factor
  ret <4 x i32> %result
}

define <16 x i8> @pack(<16 x i8> %bytes) {
  %even = shufflevector <16 x i8> %bytes, <16 x i8> zeroinitializer, <16 x i32> <
    i32 0, i32 poison, i32 2, i32 poison, i32 4, i32 poison, i32 6, i32 poison,
    i32 8, i32 poison, i32 10, i32 poison, i32 12, i32 poison, i32 14, i32 poison>
  %packed = shufflevector <16 x i8> %even, <16 x i8> poison, <16 x i32> <
    i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14, i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14>
  ret <16 x i8> %packed
}

define i32 @main() {
  %shifted = call i16 @shift(<2 x i16> splat (i16 64), <2 x i16> <i16 1, i16 2>)
  %products = call <4 x i32> @multiply(<4 x i32> splat (i32 64), <4 x i32> <i32 1, i32 2, i32 3, i32 4>)
  %product = extractelement <4 x i32> %products, i32 3
  %bytes = call <16 x i8> @pack(<16 x i8> splat (i8 3))
  %byte = extractelement <16 x i8> %bytes, i32 1
  call i32 (ptr, ...) @printf(ptr @format, i16 zeroext %shifted, i32 %product, i8 zeroext %byte)
  ret i32 0
}
