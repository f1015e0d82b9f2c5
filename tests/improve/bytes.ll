; flags: -mtriple=x86_64-linux-gnu -O2 -print-after=improve -o /dev/null

; --- a big-endian number
; CHECK-NOT: load i8
; CHECK: load i16, ptr %p, align 1
; CHECK-NEXT: call i16 @llvm.bswap
define i32 @f(ptr %p) {
  %second = getelementptr i8, ptr %p, i64 1
  %a = load i8, ptr %p
  %b = load i8, ptr %second
  %high = zext i8 %a to i32
  %low = zext i8 %b to i32
  %shifted = shl i32 %high, 8
  %number = or i32 %shifted, %low
  ret i32 %number
}

; --- constants in any order, but no volatile one
; CHECK: store i16 513
; CHECK-NEXT: store volatile i16 3
define void @f(ptr %p) {
  %second = getelementptr i8, ptr %p, i64 1
  %third = getelementptr i8, ptr %p, i64 2
  store i8 2, ptr %second
  store i8 1, ptr %p
  store volatile i16 3, ptr %third
  ret void
}

; --- a later store over an earlier one
; CHECK: store i16 0
; CHECK-NEXT: store i8 1
define void @f(ptr %p) {
  %second = getelementptr i8, ptr %p, i64 1
  store i16 0, ptr %p
  store i8 1, ptr %second
  ret void
}

; --- a store of nothing joins no other
; CHECK: store <4 x i32> %v
define void @f(ptr %p, <4 x i32> %v) {
  store {} zeroinitializer, ptr %p
  store <4 x i32> %v, ptr %p
  ret void
}
