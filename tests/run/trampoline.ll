; A trampoline passes its chain to a nested function. It lies in a page of its own, so the stack need not be executable.
; link: -Wl,-z,noexecstack
; output: 42

@format = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
declare ptr @mmap(ptr, i64, i32, i32, i32, i64)

define internal i32 @nested(ptr nest %chain, i32 %term) {
  %captured = load i32, ptr %chain
  %sum = add i32 %captured, %term
  ret i32 %sum
}

define i32 @main() {
  %captured = alloca i32
  store i32 40, ptr %captured
  %page = call ptr @mmap(ptr null, i64 4096, i32 7, i32 34, i32 -1, i64 0)
  call void @llvm.init.trampoline(ptr %page, ptr @nested, ptr %captured)
  %function = call ptr @llvm.adjust.trampoline(ptr %page)
  %sum = call i32 %function(i32 2) [ "ignored"(i32 1) ]
  call i32 (ptr, ...) @printf(ptr @format, i32 %sum)
  ret i32 0
}
