; flags: -mtriple=x86_64-linux-gnu -O2 -print-after=improve -o /dev/null

; --- the second condition is computed only if the first holds
; CHECK: br i1 %first
; CHECK: %loaded = load
; CHECK-NEXT: %second = icmp
; CHECK-NEXT: br i1 %second, label %then
define i32 @f(i32 %x, ptr %p) {
entry:
  %loaded = load i32, ptr %p
  %first = icmp sgt i32 %x, 0
  %second = icmp eq i32 %loaded, 7
  %both = select i1 %first, i1 %second, i1 false
  br i1 %both, label %then, label %end
then:
  br label %end
end:
  %result = phi i32 [ 1, %then ], [ %x, %entry ]
  ret i32 %result
}
