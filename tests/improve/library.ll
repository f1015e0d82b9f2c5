; flags: -mtriple=x86_64-linux-gnu -O2 -print-after=improve -o /dev/null
declare double @sqrt(double)
declare i32 @memcmp(ptr, ptr, i64)

; --- only a negative argument reaches sqrt
; CHECK: call double @llvm.sqrt
; CHECK-NEXT: fcmp olt double %x, 0
; CHECK-NEXT: br i1
; CHECK: call double @sqrt(double %x)
define double @f(double %x) {
  %root = call double @sqrt(double %x)
  ret double %root
}

; --- nobuiltin keeps the call
; CHECK-NOT: llvm.sqrt
; CHECK: call double @sqrt
define double @f(double %x) {
  %root = call double @sqrt(double %x) nobuiltin
  ret double %root
}

; --- seven bytes are two overlapping words
; CHECK-COUNT-2: load i32
; CHECK: getelementptr i8, ptr %p, i64 3
; CHECK-NOT: call
; CHECK: %same = icmp eq i32
define i1 @f(ptr %p, ptr %q) {
  %order = call i32 @memcmp(ptr %p, ptr %q, i64 7)
  %same = icmp eq i32 %order, 0
  ret i1 %same
}

; --- an order needs the library
; CHECK: call i32 @memcmp
define i1 @f(ptr %p, ptr %q) {
  %order = call i32 @memcmp(ptr %p, ptr %q, i64 7)
  %less = icmp slt i32 %order, 0
  ret i1 %less
}
