; Structs and arrays as values: in registers, through a hidden pointer, in phis and selects; and `va_arg`.
; output: 1 2.5 3.5 4.5
; output: 10 20 30 40 1
; output: 2 1
; output: 28 4.5

@floats = private constant [13 x i8] c"%d %g %g %g\0A\00"
@five = private constant [16 x i8] c"%d %d %d %d %d\0A\00"
@two = private constant [7 x i8] c"%d %d\0A\00"
@mixed = private constant [7 x i8] c"%d %g\0A\00"
declare i32 @printf(ptr, ...)

define internal { i8, [3 x double] } @in_registers(double %last) {
  %result = insertvalue { i8, [3 x double] } { i8 1, [3 x double] [double 2.5, double 3.5, double 0.0] }, double %last, 1, 2
  ret { i8, [3 x double] } %result
}

define internal { [4 x i32], i1 } @in_memory([4 x i32] %numbers, i1 %flag) {
  %partial = insertvalue { [4 x i32], i1 } poison, [4 x i32] %numbers, 0
  %result = insertvalue { [4 x i32], i1 } %partial, i1 %flag, 1
  ret { [4 x i32], i1 } %result
}

define internal { i32, i32 } @swap_thrice({ i32, i32 } %start) {
entry:
  br label %loop
loop:
  %pair = phi { i32, i32 } [ %start, %entry ], [ %swapped, %loop ]
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  %left = extractvalue { i32, i32 } %pair, 0
  %right = extractvalue { i32, i32 } %pair, 1
  %half = insertvalue { i32, i32 } undef, i32 %right, 0
  %swapped = insertvalue { i32, i32 } %half, i32 %left, 1
  %next = add i32 %round, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  %chosen = select i1 %more, { i32, i32 } %pair, { i32, i32 } %swapped
  ret { i32, i32 } %chosen
}

define internal void @variadic(i32 %count, ...) {
entry:
  %list = alloca [3 x i64]
  call void @llvm.va_start(ptr %list)
  br label %loop
loop:
  %left = phi i32 [ %count, %entry ], [ %fewer, %loop ]
  %total = phi i32 [ 0, %entry ], [ %sum, %loop ]
  %number = va_arg ptr %list, i32
  %sum = add i32 %total, %number
  %fewer = sub i32 %left, 1
  %is_last = icmp eq i32 %fewer, 0
  br i1 %is_last, label %done, label %loop
done:
  %real = va_arg ptr %list, double
  call i32 (ptr, ...) @printf(ptr @mixed, i32 %sum, double %real)
  ret void
}

define i32 @main() {
  %a = call { i8, [3 x double] } @in_registers(double 4.5)
  %byte = extractvalue { i8, [3 x double] } %a, 0
  %int = zext i8 %byte to i32
  %reals = extractvalue { i8, [3 x double] } %a, 1
  call i32 (ptr, ...) @printf(ptr @floats, i32 %int, [3 x double] %reals)
  %b = call { [4 x i32], i1 } @in_memory([4 x i32] [i32 10, i32 20, i32 30, i32 40], i1 true)
  %numbers = extractvalue { [4 x i32], i1 } %b, 0
  %flag = extractvalue { [4 x i32], i1 } %b, 1
  call i32 (ptr, ...) @printf(ptr @five, [4 x i32] %numbers, i1 zeroext %flag)
  %c = call { i32, i32 } @swap_thrice({ i32, i32 } { i32 1, i32 2 })
  call i32 (ptr, ...) @printf(ptr @two, { i32, i32 } %c)
  call void (i32, ...) @variadic(i32 7, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, double 4.5)
  ret i32 0
}
