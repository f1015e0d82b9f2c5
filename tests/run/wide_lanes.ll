; The vectoriser makes such lanes, where vectors of 1,024 bits or more were cast to integers.

define <2 x i64> @fields(i1024 %a, i1024 %b) noinline {
  %first = insertelement <2 x i1024> poison, i1024 %a, i64 0
  %both = insertelement <2 x i1024> %first, i1024 %b, i64 1
  %shifted = lshr <2 x i1024> %both, <i1024 1000, i1024 4>
  %low = trunc <2 x i1024> %shifted to <2 x i64>
  ret <2 x i64> %low
}

define <3 x i1> @differ(<3 x i2048> %a, <3 x i8> %b) noinline {
  %wide = sext <3 x i8> %b to <3 x i2048>
  %sum = add <3 x i2048> %a, %wide
  %other = icmp ne <3 x i2048> %sum, zeroinitializer
  ret <3 x i1> %other
}

@format = constant [12 x i8] c"%ld %ld %d\0A\00"
declare i32 @printf(ptr, ...)

; output: 16777215 5 2
define i32 @main() {
  %fields = call <2 x i64> @fields(i1024 -1, i1024 80)
  %first = extractelement <2 x i64> %fields, i64 0
  %second = extractelement <2 x i64> %fields, i64 1
  %other = call <3 x i1> @differ(<3 x i2048> <i2048 1, i2048 255, i2048 -7>, <3 x i8> <i8 -1, i8 1, i8 7>)
  %bits = bitcast <3 x i1> %other to i3
  %third = zext i3 %bits to i32
  call i32 (ptr, ...) @printf(ptr @format, i64 %first, i64 %second, i32 %third)
  ret i32 0
}
