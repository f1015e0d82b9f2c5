; flags: -O2 -mtriple=amdgcn -mcpu=gfx942 -verify-machineinstrs

; --- a relocated constant goes straight to its scalar argument
; CHECK: s_or_saveexec_b64
; CHECK: scratch_store_dword off, [[LANES:v[0-9]+]]
; CHECK-DAG: v_writelane_b32 [[LANES]], s30
; CHECK-DAG: s_add_u32 {{.*}}, takes_scalar@gotpcrel32@lo+4
; CHECK-DAG: s_mov_b32 s0, Table@abs32@lo
; CHECK: s_swappc_b64 s[30:31]
; CHECK: v_readlane_b32 s30, [[LANES]]
declare void @takes_scalar(i32 inreg)
define void @f() {
  %place = call i32 @llvm.amdgcn.reloc.constant(metadata !{!"Table"})
  call void @takes_scalar(i32 inreg %place)
  ret void
}

; --- a variadic function
define void @f(...) {
; error: a variadic function is not supported on a GPU
  ret void
}

; --- a routine of a library
define double @f(double %x) {
  %sine = call double @llvm.sin.f64(double %x)
; error: this needs `sin`, and a GPU has no such library
  ret double %sine
}

; --- a copied argument in the flat address space
define i8 @f(ptr byval(i8) %copy) {
; error: a `byval` argument must point to the stack
  %value = load i8, ptr %copy
  ret i8 %value
}

; --- a call that the input forbids
declare void @forbidden() "dontcall-error"="too long"
define void @caller() {
  call void @forbidden()
; error: call to 'forbidden' declared with the 'error' attribute: too long
  ret void
}

; --- a part of an aggregate that is too large
define i32 @f() {
  %part = extractvalue [4000000000 x i32] zeroinitializer, 7
; error: on a GPU, an aggregate value may take at most 4096 registers
  ret i32 %part
}

; --- a parameter that is too large
define void @f([4000000000 x i32] %all) {
; error: on a GPU, an aggregate value may take at most 4096 registers
  ret void
}

; --- empty members take no registers, and no time
; CHECK: v_mov_b32{{.*}} v0, v1
define i32 @f({ i32, [4000000000 x {}], i32 } %all, ptr %p) {
  store { i32, [4000000000 x {}], i32 } %all, ptr %p
  %last = extractvalue { i32, [4000000000 x {}], i32 } %all, 2
  ret i32 %last
}
