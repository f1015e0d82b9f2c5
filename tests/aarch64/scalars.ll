; flags: -O2 -mtriple=aarch64-linux-gnu -verify-machineinstrs

; --- an operand is extended and shifted
; CHECK: add x0, x0, w1, sxtw #3
define i64 @f(i64 %a, i32 %b) {
  %wide = sext i32 %b to i64
  %scaled = shl i64 %wide, 3
  %sum = add i64 %scaled, %a
  ret i64 %sum
}

; --- a complement and a shift fold into an and
; CHECK: bic x0, x0, x1, lsr #5
define i64 @f(i64 %a, i64 %b) {
  %low = lshr i64 %b, 5
  %not = xor i64 %low, -1
  %both = and i64 %not, %a
  ret i64 %both
}

; --- a negative constant is compared by an addition
; CHECK: cmn x0, #7
; CHECK-NEXT: cset w0, lt
define i1 @f(i64 %a) {
  %is_less = icmp slt i64 %a, -7
  ret i1 %is_less
}

; --- a constant has a neighbour that fits
; CHECK: cmp x0, #1, lsl #12
; CHECK-NEXT: cset w0, ls
define i1 @f(i64 %a) {
  %is_less = icmp ult i64 %a, 4097
  ret i1 %is_less
}

; --- a repeated constant takes two instructions
; CHECK: mov x0, #
; CHECK-NEXT: movk x0, #4660
; CHECK-NEXT: ret
define i64 @f() {
  ret i64 u0x00ff00ff00ff1234
}

; --- a field is extracted
; CHECK: ubfx w0, w0, #7, #5
define i64 @f(i64 %a) {
  %low = lshr i64 %a, 7
  %field = and i64 %low, 31
  ret i64 %field
}

; --- a field is extracted with its sign
; CHECK: sbfx x0, x0, #30, #14
define i64 @f(i64 %a) {
  %high = shl i64 %a, 20
  %field = ashr i64 %high, 50
  ret i64 %field
}

; --- a field is inserted
; CHECK: bfi x0, x1, #8, #8
define i64 @f(i64 %a, i64 %b) {
  %hole = and i64 %a, -65281
  %moved = shl i64 %b, 8
  %field = and i64 %moved, 65280
  %both = or i64 %hole, %field
  ret i64 %both
}

; --- two shifts are joined
; CHECK: extr x0, x0, x1, #44
define i64 @f(i64 %a, i64 %b) {
  %high = shl i64 %a, 20
  %low = lshr i64 %b, 44
  %both = or i64 %high, %low
  ret i64 %both
}

; --- a long product is accumulated
; CHECK: umaddl x0, w1, w2, x0
define i64 @f(i64 %sum, i32 %a, i32 %b) {
  %left = zext i32 %a to i64
  %right = zext i32 %b to i64
  %product = mul i64 %left, %right
  %next = add i64 %product, %sum
  ret i64 %next
}

; --- two comparisons choose an increment
; CHECK: cmp x0, #5
; CHECK-NEXT: ccmp x1, #9, #4, eq
; CHECK-NEXT: csinc x0, x1, x0, eq
define i64 @f(i64 %a, i64 %b) {
  %first = icmp eq i64 %a, 5
  %second = icmp ne i64 %b, 9
  %both = and i1 %first, %second
  %next = add i64 %a, 1
  %chosen = select i1 %both, i64 %next, i64 %b
  ret i64 %chosen
}

; --- a bit is branched on
; CHECK: tb{{n?}}z x0, #40
declare void @g()
define void @f(i64 %a) {
  %bit = and i64 %a, 1099511627776
  %is_clear = icmp eq i64 %bit, 0
  br i1 %is_clear, label %done, label %call
call:
  call void @g()
  br label %done
done:
  ret void
}

; --- negations fold into a fused product
; CHECK: fnmadd d0, d0, d1, d2
define double @f(double %a, double %b, double %c) {
  %left = fneg double %a
  %term = fneg double %c
  %sum = call double @llvm.fma.f64(double %left, double %b, double %term)
  ret double %sum
}

; --- halves are computed as such where they can be
; flags: -mattr=+fullfp16
; CHECK: fadd h0, h0, h1
define half @f(half %a, half %b) {
  %sum = fadd half %a, %b
  ret half %sum
}

; --- a multiply-add keeps clear of a load, for the Cortex-A53
; flags: -mattr=+fix-cortex-a53-835769
; CHECK: ldr
; CHECK-NEXT: nop
; CHECK-NEXT: madd
define i64 @f(i64 %a, i64 %b, ptr %p) {
  %c = load i64, ptr %p
  %product = mul i64 %a, %b
  %sum = add i64 %product, %c
  ret i64 %sum
}
