; flags: -mtriple=x86_64-linux-gnu -O2 -print-after=improve -o /dev/null
declare void @use(ptr)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
declare i32 @setjmp(ptr) returns_twice

; --- the larger takes in the smaller with its alignment, and one that overlaps stays apart
; CHECK: %large = alloca [64 x i8], align 16
; CHECK-NEXT: %whole = alloca
; CHECK-COUNT-2: call void @use(ptr %large)
define void @f() {
  %small = alloca i64, align 16
  %large = alloca [64 x i8], align 1
  %whole = alloca i32
  call void @llvm.lifetime.start.p0(ptr %whole)
  call void @llvm.lifetime.start.p0(ptr %small)
  call void @use(ptr %small)
  call void @llvm.lifetime.end.p0(ptr %small)
  call void @llvm.lifetime.start.p0(ptr %large)
  call void @use(ptr %large)
  ret void
}

; --- a lifetime that goes round a loop
; CHECK-COUNT-2: alloca
define void @f() {
  %early = alloca i64
  %late = alloca i64
  br label %loop
loop:
  call void @llvm.lifetime.start.p0(ptr %early)
  call void @llvm.lifetime.end.p0(ptr %early)
  call void @llvm.lifetime.start.p0(ptr %late)
  br label %loop
}

; --- a call that returns twice
; CHECK-COUNT-2: alloca
define void @f() {
  %first = alloca i64
  %second = alloca i64
  call void @llvm.lifetime.start.p0(ptr %first)
  call i32 @setjmp(ptr %first)
  call void @llvm.lifetime.end.p0(ptr %first)
  call void @llvm.lifetime.start.p0(ptr %second)
  ret void
}
