; The target of a call that leaves no register intact is called again afterwards, directly from memory too.
; output: 6 42

@format = private constant [7 x i8] c"%d %d\0A\00"
@count = internal global i32 0
@table = global [2 x ptr] [ptr @step, ptr @step]
declare i32 @printf(ptr, ...)

define internal preserve_nonecc i32 @step(i32 %amount) noinline {
  %old = atomicrmw add ptr @count, i32 1 monotonic
  %sum = add i32 %amount, 7
  ret i32 %sum
}

define internal i32 @thrice(ptr %table, i64 %index) noinline "frame-pointer"="all" {
  %entry = getelementptr ptr, ptr %table, i64 %index
  %once = load ptr, ptr %entry
  %first = call preserve_nonecc i32 %once(i32 0)
  %twice = load volatile ptr, ptr %entry
  %second = call preserve_nonecc i32 %twice(i32 %first)
  %third = call preserve_nonecc i32 %twice(i32 %second)
  ret i32 %third
}

; Without a frame pointer one register is left, and the address needs two.
define internal i32 @frameless(ptr %table, i64 %index) noinline {
  %entry = getelementptr ptr, ptr %table, i64 %index
  %once = load ptr, ptr %entry
  %first = call preserve_nonecc i32 %once(i32 0)
  %twice = load volatile ptr, ptr %entry
  %second = call preserve_nonecc i32 %twice(i32 %first)
  %third = call preserve_nonecc i32 %twice(i32 %second)
  ret i32 %third
}

define i32 @main() {
  %one = call i32 @thrice(ptr @table, i64 1)
  %other = call i32 @frameless(ptr @table, i64 0)
  %result = add i32 %one, %other
  %count = load i32, ptr @count
  call i32 (ptr, ...) @printf(ptr @format, i32 %count, i32 %result)
  ret i32 0
}
