; flags: -mtriple=x86_64-linux-gnu -O2 -print-after=improve -o /dev/null

; --- an unsigned constant
; CHECK: zext i32 %x to i64
; CHECK-NEXT: mul i64 {{.*}}, 3435973837
; CHECK-NEXT: lshr i64 {{.*}}, 35
define i32 @f(i32 %x) {
  %q = udiv i32 %x, 10
  ret i32 %q
}

; --- a signed word takes the high half of a product
; CHECK: sext i64 %x to i128
; CHECK-NEXT: mul i128 {{.*}}, 7378697629483820647
; CHECK-NEXT: lshr i128 {{.*}}, 64
; CHECK-NOT: srem
define i64 @f(i64 %x) {
  %r = srem i64 %x, 10
  ret i64 %r
}

; --- an exact division multiplies by the inverse
; CHECK: ashr i64 %x, 3
; CHECK-NEXT: mul i64 {{.*}}, -6148914691236517205
define i64 @f(i64 %x) {
  %q = sdiv exact i64 %x, 24
  ret i64 %q
}

; --- a remainder comes from the quotient
; CHECK: %q = sdiv i32 %x, %y
; CHECK-NEXT: mul i32 %q, %y
; CHECK-NEXT: sub i32 %x,
define i32 @f(i32 %x, i32 %y) {
  %r = srem i32 %x, %y
  %q = sdiv i32 %x, %y
  %both = xor i32 %q, %r
  ret i32 %both
}

; --- minsize keeps the instruction
; CHECK: udiv i32 %x, 10
define i32 @f(i32 %x) minsize {
  %q = udiv i32 %x, 10
  ret i32 %q
}
