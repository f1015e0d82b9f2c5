; One function takes the address of another's block.
; output: 2

@format = private constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define internal i32 @jump(ptr %target) {
  indirectbr ptr %target, [label %one, label %two]
one:
  ret i32 1
two:
  ret i32 2
}

define i32 @main() {
  %number = call i32 @jump(ptr blockaddress(@jump, %two))
  call i32 (ptr, ...) @printf(ptr @format, i32 %number)
  ret i32 0
}
