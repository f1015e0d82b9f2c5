; Tail calls that must be jumps, ten million deep, whatever their arguments.
; flags: -tailcallopt
; output: grown and shrunk 55000000 55000000
; output: exchanged 4 1
; output: hidden 10000000 5
; output: variadic 7 2.5 a b c d e 3.5
; output: cold 12

@grown = private constant [26 x i8] c"grown and shrunk %ld %ld\0A\00"
@exchanged = private constant [19 x i8] c"exchanged %ld %ld\0A\00"
@hidden = private constant [16 x i8] c"hidden %ld %ld\0A\00"
@variadic = private constant [31 x i8] c"variadic %d %g %c %c %c %c %c \00"
@rest = private constant [4 x i8] c"%g\0A\00"
@cold = private constant [10 x i8] c"cold %ld\0A\00"
declare i32 @printf(ptr, ...)

define internal tailcc i64 @few(i64 %count, i64 %sum) {
  %is_done = icmp eq i64 %count, 0
  br i1 %is_done, label %done, label %more
more:
  %less = sub i64 %count, 1
  %result = tail call tailcc i64 @many(i64 %less, i64 0, i64 0, i64 0, i64 0, i64 0, i64 1, i64 %sum, i64 4, i64 6)
  ret i64 %result
done:
  ret i64 %sum
}

define internal tailcc i64 @many(i64 %count, i64, i64, i64, i64, i64, i64 %a, i64 %sum, i64 %b, i64 %c) {
  %ab = add i64 %a, %b
  %abc = add i64 %ab, %c
  %more = add i64 %sum, %abc
  %result = musttail call tailcc i64 @few(i64 %count, i64 %more)
  ret i64 %result
}

define internal fastcc i64 @fast(i64 %count, i64 %sum) {
  %result = tail call fastcc i64 @wide(i64 %count, i64 0, i64 0, i64 0, i64 0, i64 0, i64 5, i64 6, i64 %sum)
  ret i64 %result
}

define internal fastcc i64 @wide(i64 %count, i64, i64, i64, i64, i64, i64 %a, i64 %b, i64 %sum) {
entry:
  %is_done = icmp eq i64 %count, 0
  br i1 %is_done, label %done, label %more
more:
  %less = sub i64 %count, 1
  %ab = add i64 %a, %b
  %next = add i64 %sum, %ab
  %called = tail call fastcc i64 @fast(i64 %less, i64 %next)
  br label %done
done:
  %result = phi i64 [ %sum, %entry ], [ %called, %more ]
  ret i64 %result
}

; The two copied arguments change places.
define internal void @exchange(ptr byval([3 x i64]) %first, ptr byval([3 x i64]) %second, i64 %count) {
  %is_done = icmp eq i64 %count, 0
  br i1 %is_done, label %done, label %more
more:
  %less = sub i64 %count, 1
  musttail call void @exchange(ptr byval([3 x i64]) %second, ptr byval([3 x i64]) %first, i64 %less)
  ret void
done:
  %a = load i64, ptr %first
  %b = load i64, ptr %second
  call i32 (ptr, ...) @printf(ptr @exchanged, i64 %a, i64 %b)
  ret void
}

; The result is too large for registers.
define internal [6 x i64] @count_up(i64 %count) {
  %is_done = icmp eq i64 %count, 10000000
  br i1 %is_done, label %done, label %more
more:
  %next = add i64 %count, 1
  %result = musttail call [6 x i64] @count_up(i64 %next)
  ret [6 x i64] %result
done:
  %last = insertvalue [6 x i64] [i64 0, i64 1, i64 2, i64 3, i64 4, i64 5], i64 %count, 0
  ret [6 x i64] %last
}

; The variadic arguments outlive a call, and are passed on.
define internal i32 @thunk(ptr %format, ...) {
  call void @exchange_nothing(double 0.0, i64 0, i64 0, i64 0)
  %result = musttail call i32 (ptr, ...) @printf(ptr %format, ...)
  ret i32 %result
}

define internal void @exchange_nothing(double, i64, i64, i64) {
  ret void
}

define internal coldcc i64 @seldom(i64 %a, i64 %b) {
  call void @exchange_nothing(double 1.0, i64 9, i64 9, i64 9)
  %product = mul i64 %a, %b
  ret i64 %product
}

define i32 @main() {
  %tail = call tailcc i64 @few(i64 5000000, i64 0)
  %fast = call fastcc i64 @fast(i64 5000000, i64 0)
  call i32 (ptr, ...) @printf(ptr @grown, i64 %tail, i64 %fast)
  %first = alloca [3 x i64]
  %second = alloca [3 x i64]
  store [3 x i64] [i64 1, i64 2, i64 3], ptr %first
  store [3 x i64] [i64 4, i64 5, i64 6], ptr %second
  call void @exchange(ptr byval([3 x i64]) %first, ptr byval([3 x i64]) %second, i64 10000001)
  %all = call [6 x i64] @count_up(i64 0)
  %count = extractvalue [6 x i64] %all, 0
  %five = extractvalue [6 x i64] %all, 5
  call i32 (ptr, ...) @printf(ptr @hidden, i64 %count, i64 %five)
  call i32 (ptr, ...) @thunk(ptr @variadic, i32 7, double 2.5, i32 97, i32 98, i32 99, i32 100, i32 101)
  call i32 (ptr, ...) @thunk(ptr @rest, double 3.5)
  %ten = call coldcc i64 @seldom(i64 2, i64 %five)
  %seven = add i64 %five, -3
  %twelve = add i64 %ten, %seven
  call i32 (ptr, ...) @printf(ptr @cold, i64 %twelve)
  ret i32 0
}
