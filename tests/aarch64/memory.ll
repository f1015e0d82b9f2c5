; flags: -O2 -mtriple=aarch64-linux-gnu -verify-machineinstrs

; --- neighbours are loaded as a pair
; CHECK: ldp x{{[0-9]+}}, x{{[0-9]+}}, [x0]
define i64 @f(ptr %p) {
  %second = getelementptr i8, ptr %p, i64 8
  %a = load i64, ptr %p
  %b = load i64, ptr %second
  %sum = add i64 %a, %b
  ret i64 %sum
}

; --- a volatile access is not paired
; CHECK-NOT: ldp
define i64 @f(ptr %p) {
  %second = getelementptr i8, ptr %p, i64 8
  %a = load volatile i64, ptr %p
  %b = load i64, ptr %second
  %sum = add i64 %a, %b
  ret i64 %sum
}

; --- no pair is made across a store that may change it
; CHECK-NOT: ldp
define i64 @f(ptr %p, ptr %q) {
  %second = getelementptr i8, ptr %p, i64 8
  %a = load i64, ptr %p
  store i8 0, ptr %q
  %b = load i64, ptr %second
  %sum = add i64 %a, %b
  ret i64 %sum
}

; --- a base steps after its access
; CHECK: str x1, [x0], #8
; CHECK-NEXT: ret
define ptr @f(ptr %p, i64 %v) {
  store i64 %v, ptr %p
  %next = getelementptr i8, ptr %p, i64 8
  ret ptr %next
}

; --- a base steps before its access
; CHECK: strb wzr, [x0, #-1]!
; CHECK-NEXT: ret
define ptr @f(ptr %p) {
  %next = getelementptr i8, ptr %p, i64 -1
  store i8 0, ptr %next
  ret ptr %next
}

; --- a base that is stored does not step
; CHECK: str x0, [x0]{{$}}
define ptr @f(ptr %p) {
  store ptr %p, ptr %p
  %next = getelementptr i8, ptr %p, i64 8
  ret ptr %next
}

; --- an index is extended and scaled
; CHECK: ldrsh x0, [x0, w1, sxtw #1]
define i64 @f(ptr %p, i32 %i) {
  %index = sext i32 %i to i64
  %at = getelementptr i16, ptr %p, i64 %index
  %short = load i16, ptr %at
  %long = sext i16 %short to i64
  ret i64 %long
}

; --- an aligned variable lends its low bits to the access
; CHECK: adrp x[[PAGE:[0-9]+]], g+8
; CHECK-NEXT: ldr x0, [x[[PAGE]], :lo12:g+8]
@g = external dso_local global [4 x i64], align 8
define i64 @f() {
  %v = load i64, ptr getelementptr (i8, ptr @g, i64 8)
  ret i64 %v
}

; --- a place that is not aligned does not
; CHECK: add x{{[0-9]+}}, x{{[0-9]+}}, :lo12:g
; CHECK-NEXT: ldur x0
@g = external dso_local global [4 x i64], align 8
define i64 @f() {
  %v = load i64, ptr getelementptr (i8, ptr @g, i64 1), align 1
  ret i64 %v
}

; --- a weak symbol may be null
; CHECK: adrp x0, :got:g
@g = extern_weak dso_local global i32
define ptr @f() {
  ret ptr @g
}

; --- the large model has absolute addresses
; flags: -code-model=large
; CHECK: movz x0, #:abs_g0_nc:g
; CHECK: movk x0, #:abs_g3:g
@g = external dso_local global [4 x i64], align 8
define ptr @f() {
  ret ptr @g
}

; --- a library finds a thread's variable by a descriptor
; flags: -relocation-model=pic
; CHECK: adrp x0, :tlsdesc:g
; CHECK: .tlsdesccall g
; CHECK-NEXT: blr x1
@g = external thread_local global i32
define ptr @f() {
  ret ptr @g
}

; --- an exclusive loop
; CHECK: [[AGAIN:.L[A-Z0-9_]+]]:{{[[:space:]]+}}ldaxr
; CHECK-NEXT: add
; CHECK-NEXT: stxr w16
; CHECK-NEXT: cbnz w16, [[AGAIN]]
define i32 @f(ptr %p, i32 %v) {
  %old = atomicrmw add ptr %p, i32 %v acquire
  ret i32 %old
}

; --- LSE
; flags: -mattr=+lse
; CHECK: ldadda w1, w0, [x0]
define i32 @f(ptr %p, i32 %v) {
  %old = atomicrmw add ptr %p, i32 %v acquire
  ret i32 %old
}

; --- outline atomics
; flags: -mattr=+outline-atomics
; CHECK: bl __aarch64_ldadd4_acq
define i32 @f(ptr %p, i32 %v) {
  %old = atomicrmw add ptr %p, i32 %v acquire
  ret i32 %old
}

; --- strict alignment
; flags: -mattr=+strict-align
; CHECK-COUNT-2: ldrh
define i32 @f(ptr %p) {
  %v = load i32, ptr %p, align 2
  ret i32 %v
}

; --- the large code model has no sections of its own
; flags: -code-model=large
; CHECK-NOT: .ldata
; CHECK: .data
@variable = global i32 1
