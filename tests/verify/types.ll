; Operands and results of the wrong type.
; flags: -filetype=ll
; llvm: refuses

; --- float operation on integers
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = fadd i32 %x, %x
; error: the operands must be floating-point, not 'i32'
  ret void
}

; --- integer operation on pointers
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = add ptr %p, %p
; error: the operands must be integers, not 'ptr'
  ret void
}

; --- negated integer
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = fneg i32 %x
; error: must be floating-point
  ret void
}

; --- compared aggregates
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = icmp eq {} undef, undef
; error: must be integers
  ret void
}

; --- narrowing extension
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = zext i32 %x to i8
; error: 'zext' cannot turn 'i32' into 'i8'
  ret void
}

; --- cast between shapes
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = sext <2 x i32> %v to i64
; error: 'sext' cannot turn
  ret void
}

; --- bitcast to another size
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = bitcast i32 %x to double
; error: 'bitcast' cannot turn
  ret void
}

; --- bitcast of a pointer
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = bitcast ptr %p to i64
; error: 'bitcast' cannot turn
  ret void
}

; --- load through an integer
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = load i8, i32 %x
; error: the address must be a pointer
  ret void
}

; --- load without a size
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = load token, ptr %p, align 1
; error: has no size
  ret void
}

; --- count of an alloca
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = alloca i8, ptr %p
; error: the count must be an integer
  ret void
}

; --- variable field
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = getelementptr { i8 }, ptr %p, i32 0, i32 %x
; error: must be a constant within the struct
  ret void
}

; --- index into a scalar
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = getelementptr i8, ptr %p, i32 0, i32 0
; error: must be an aggregate or a vector
  ret void
}

; --- indices of two lengths
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = getelementptr [1 x i8], ptr %p, <2 x i32> %v, <3 x i8> undef
; error: must be of one length
  ret void
}

; --- condition of a select
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = select i32 %x, i8 0, i8 1
; error: the condition must be of type 'i1'
  ret void
}

; --- choices of a select
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = select i1 %c, i8 0, i16 1
; error: the second choice must be of type 'i8'
  ret void
}

; --- lane of a scalar
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = extractelement i32 %x, i32 0
; error: must be a vector
  ret void
}

; --- inserted lane
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = insertelement <2 x i32> %v, i8 0, i32 0
; error: the element must be of type 'i32'
  ret void
}

; --- variable mask
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i32> %v
; error: the mask must be a constant
  ret void
}

; --- mask out of range
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = shufflevector <2 x i32> %v, <2 x i32> %v, <1 x i32> <i32 4>
; error: lanes are below 4
  ret void
}

; --- inserted member
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = insertvalue { i8 } undef, i32 %x, 0
; error: the member must be of type 'i8'
  ret void
}

; --- releasing load
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = load atomic i32, ptr %p release, align 4
; error: a load cannot release
  ret void
}

; --- atomic of odd size
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  store atomic i24 0, ptr %p seq_cst, align 4
; error: 2^n bytes
  ret void
}

; --- weak fence
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  fence monotonic
; error: a fence must acquire or release
  ret void
}

; --- releasing failure
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = cmpxchg ptr %p, i32 0, i32 1 seq_cst release
; error: the ordering on failure
  ret void
}

; --- float update of an integer
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  %y = atomicrmw fadd ptr %p, i32 1 seq_cst
; error: must be floating-point
  ret void
}

; --- member of a constant
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  store <2 x i32> <i32 1, i8 2>, ptr %p
; error: a member of a constant must be of type 'i32'
  ret void
}

; --- assembly as a value
define void @f(i32 %x, i1 %c, ptr %p, <2 x i32> %v) {
  store ptr asm "", "", ptr %p
; error: inline assembly can only be called
  ret void
}
