; flags: -O2

; --- three terms are one lea
; CHECK: leaq 5(%rdi,%rsi), %rax
define i64 @f(i64 %a, i64 %b) {
  %sum = add i64 %a, %b
  %result = add i64 %sum, 5
  ret i64 %result
}

; --- one bit is tested in one byte
; CHECK: testb $16, 2(%rdi)
define i1 @f(ptr %p) {
  %flags = load i32, ptr %p
  %bit = and i32 %flags, 1048576
  %is_set = icmp ne i32 %bit, 0
  ret i1 %is_set
}

; --- a load extends for all its users, and a later zero extension is not taken for free
; CHECK: movswq (%rdi)
; CHECK: movl
define i64 @f(ptr %p, ptr %q) {
  %x = load i16, ptr %p
  store i16 %x, ptr %q
  %int = sext i16 %x to i32
  %long = zext i32 %int to i64
  ret i64 %long
}

; --- a high product is one multiplication
; CHECK: imulq %rsi
; CHECK-NEXT: movq %rdx, %rax
define i64 @f(i64 %a, i64 %b) {
  %wide_a = sext i64 %a to i128
  %wide_b = sext i64 %b to i128
  %product = mul i128 %wide_a, %wide_b
  %high = lshr i128 %product, 64
  %result = trunc i128 %high to i64
  ret i64 %result
}

; --- two comparisons read their own flags
; CHECK: cmpl
; CHECK-NEXT: set
; CHECK: cmpl
; CHECK-NEXT: set
define i8 @f(i32 %a, i32 %b) {
  %order = call i8 @llvm.scmp.i8.i32(i32 %a, i32 %b)
  ret i8 %order
}

; --- a small copy is inline, and its last move overlaps
; CHECK-DAG: movups (%rsi)
; CHECK-DAG: movq 15(%rsi)
; CHECK-NOT: memcpy
define void @f(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 23, i1 false)
  ret void
}

; --- a switch with one target tests a bit
; CHECK: $4294977024
; CHECK-NEXT: btq
define i1 @f(i8 %c) {
  switch i8 %c, label %other [ i8 9, label %space
                               i8 10, label %space
                               i8 13, label %space
                               i8 32, label %space ]
space:
  ret i1 true
other:
  ret i1 false
}

; --- a dense switch is a table
; CHECK: jmpq *.LBB0_{{[0-9]+}}(,%r{{..}},8)
; CHECK-COUNT-5: .quad
define i32 @f(i32 %x) {
  switch i32 %x, label %d [ i32 1, label %a
                            i32 2, label %b
                            i32 3, label %c
                            i32 5, label %e ]
a:
  ret i32 10
b:
  ret i32 7
c:
  ret i32 99
d:
  ret i32 0
e:
  ret i32 4
}

; --- a bit field is shifted straight to its place as an index
; CHECK: shrl $3
; CHECK-NEXT: andl $4080
; CHECK-NOT: shl
define ptr @f(i32 %instruction, ptr %registers) {
  %shifted = lshr i32 %instruction, 7
  %field = and i32 %shifted, 255
  %index = zext i32 %field to i64
  %place = getelementptr [16 x i8], ptr %registers, i64 %index
  ret ptr %place
}

; --- two conditions are two branches
; CHECK: testl %edi, %edi
; CHECK-NEXT: jle
; CHECK: cmpl $7, (%rsi)
; CHECK-NEXT: jne
define void @f(i32 %x, ptr %p) {
  %loaded = load i32, ptr %p
  %first = icmp sgt i32 %x, 0
  %second = icmp eq i32 %loaded, 7
  %both = select i1 %first, i1 %second, i1 false
  br i1 %both, label %then, label %end
then:
  store i32 0, ptr %p
  br label %end
end:
  ret void
}

; --- without SSE, or with noimplicitfloat, memory moves through general registers
; CHECK-NOT: xmm
define void @f(ptr %p) "target-features"="-sse,-sse2" {
  store i64 0, ptr %p
  %q = getelementptr i8, ptr %p, i64 8
  store i64 0, ptr %q
  ret void
}
define void @g(ptr %to, ptr %from) noimplicitfloat {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 32, i1 false)
  ret void
}
