; A test of bits comes before a test of the values below it, and must leave those alone.
; output: 1 2 3 4 5 5 6 0

@format = private constant [25 x i8] c"%d %d %d %d %d %d %d %d\0A\00"
declare i32 @printf(ptr, ...)

define internal i32 @classify(i8 %x) optsize {
  switch i8 %x, label %other [
    i8 0, label %a  i8 1, label %b  i8 2, label %c  i8 3, label %d
    i8 55, label %e  i8 57, label %e  i8 59, label %e  i8 61, label %e  i8 62, label %f  i8 63, label %e
  ]
a:
  ret i32 1
b:
  ret i32 2
c:
  ret i32 3
d:
  ret i32 4
e:
  ret i32 5
f:
  ret i32 6
other:
  ret i32 0
}

define i32 @main() {
  %a = call i32 @classify(i8 0)
  %b = call i32 @classify(i8 1)
  %c = call i32 @classify(i8 2)
  %d = call i32 @classify(i8 3)
  %e = call i32 @classify(i8 55)
  %f = call i32 @classify(i8 63)
  %g = call i32 @classify(i8 62)
  %h = call i32 @classify(i8 30)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f, i32 %g, i32 %h)
  ret i32 0
}
