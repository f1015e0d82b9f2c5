; flags: -mtriple=x86_64-linux-gnu -O2 -print-after=improve -o /dev/null

; --- a constant in the index becomes a displacement
; CHECK: [[START:%.*]] = getelementptr i32, ptr %p, i64 %i
; CHECK-NEXT: getelementptr i8, ptr [[START]], i64 4
define void @f(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %odd = or disjoint i64 %i, 1
  %at = getelementptr i32, ptr %p, i64 %odd
  store i32 0, ptr %at
  %next = add i64 %i, 2
  %done = icmp eq i64 %next, 100
  br i1 %done, label %end, label %loop
end:
  ret void
}

; --- an odd scale becomes a pointer that steps
; CHECK: getelementptr i8, ptr %p, i64 72
; CHECK: [[POINTER:%.*]] = phi ptr
; CHECK: %at = getelementptr i8, ptr [[POINTER]], i64 8
; CHECK: getelementptr i8, ptr [[POINTER]], i64 48
define void @f(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 3, %entry ], [ %next, %loop ]
  %at = getelementptr [3 x i64], ptr %p, i64 %i, i64 1
  store i64 0, ptr %at
  %next = add i64 %i, 2
  %done = icmp eq i64 %next, 101
  br i1 %done, label %end, label %loop
end:
  ret void
}
