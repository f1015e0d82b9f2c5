; Dominance, phis, terminators and landing pads.
; flags: -filetype=ll
; llvm: refuses

; --- returned type
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  ret i64 0
; error: the returned value must be of type 'void', not 'i64'
}

; --- condition of a branch
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  br i32 %x, label %a, label %a
; error: the condition must be of type 'i1'
a:
  ret void
}

; --- branch to the entry
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
entry:
  br label %entry
; error: the entry block cannot be branched to
}

; --- use before the definition
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = add i32 %z, 1
; error: not defined on every path
  %z = add i32 %x, 1
  ret void
}

; --- use of itself
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  br label %a
a:
  %y = add i32 %y, 1
; error: not defined on every path
  ret void
}

; --- use after a fork
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  br i1 %c, label %a, label %b
a:
  %y = add i32 %x, 1
  br label %b
b:
  store i32 %y, ptr %p
; error: not defined on every path
  ret void
}

; --- use on the wrong edge
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  br i1 %c, label %a, label %b
a:
  %y = add i32 %x, 1
  br label %b
b:
  %z = phi i32 [ %y, %a ], [ %y, %0 ]
; error: not defined on every path
  ret void
}

; --- phi that lacks an edge
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  br i1 %c, label %a, label %b
a:
  %y = add i32 %x, 1
  br label %b
b:
  %z = phi i32 [ %y, %a ]
; error: the phi has 1 entries, but its block has 2 predecessors
  ret void
}

; --- phi with another edge
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  br i1 %c, label %a, label %b
a:
  %y = add i32 %x, 1
  br label %b
b:
  %z = phi i32 [ %y, %a ], [ 0, %b ]
; error: do not match its block's predecessors
  ret void
}

; --- phi of two minds
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  br i1 %c, label %a, label %a
a:
  %z = phi i32 [ 1, %0 ], [ 2, %0 ]
; error: different values for one predecessor
  ret void
}

; --- late phi
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  br label %a
a:
  %y = add i32 %x, 1
  %z = phi i32 [ 0, %0 ]
; error: phis must come first
  ret void
}

; --- repeated case
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  switch i32 %x, label %a [ i32 1, label %a i32 1, label %a ]
; error: the switch has a case twice
a:
  ret void
}

; --- variable case
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  switch i32 %x, label %a [ i32 %x, label %a ]
; error: a case must be a constant integer
a:
  ret void
}

; --- no personality
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %r = invoke i32 null() to label %ok unwind label %pad
pad:
  %e = landingpad i8 cleanup
; error: needs a personality
  br label %ok
ok:
  ret void
}

; --- no pad
define void @f(i1 %c) personality ptr null {
  %r = invoke i32 null() to label %ok unwind label %pad
; error: must start with a pad
pad:
  br label %ok
ok:
  ret void
}

; --- branch to a pad
define void @f(i1 %c) personality ptr null {
  br label %pad
pad:
  %e = landingpad i8 cleanup
; error: can only be reached by unwinding
  ret void
}

; --- idle pad
define void @f(i1 %c) personality ptr null {
  %r = invoke i32 null() to label %ok unwind label %pad
pad:
  %e = landingpad i8
; error: needs 'cleanup' or a clause
  br label %ok
ok:
  ret void
}

; --- result of an invoke that may have unwound
define void @f(i1 %c) personality ptr null {
  %r = invoke i32 null() to label %ok unwind label %pad
pad:
  %e = landingpad i8 cleanup
  br label %ok
ok:
  %y = add i32 %r, 1
; error: not defined on every path
  ret void
}

; --- result of an invoke on the edge to its pad
define void @f(i1 %c) personality ptr null {
  %r = invoke i32 null() to label %ok unwind label %pad
pad:
  %y = phi i32 [ %r, %0 ]
; error: not defined on every path
  %e = landingpad i8 cleanup
  br label %ok
ok:
  ret void
}

; --- result of an invoke in a loop is valid
; llvm: sees no change
define void @f(i1 %c) personality ptr null {
  %r = invoke i32 null() to label %ok unwind label %pad
ok:
  %y = add i32 %r, 1
  br label %ok
pad:
  %e = landingpad i8 cleanup
  ret void
}

; --- any use in unreachable code is valid
; llvm: sees no change
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  ret void
dead:
  %y = add i32 %y, %z
  %z = add i32 %y, 1
  ret void
}

; --- repeated edge is valid
; llvm: sees no change
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  br i1 %c, label %a, label %a
a:
  %z = phi double [ 1.0, %0 ], [ 1.0, %0 ]
  ret void
}
