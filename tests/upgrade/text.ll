; flags: -filetype=ll -o -
; llvm: accepts the output

; --- load and getelementptr without their types
%pair = type { i8, i32* }
%handle = type %pair*
@table = global [4 x i16] zeroinitializer
; CHECK: @third = global ptr getelementptr inbounds ([4 x i16], ptr @table, i32 0, i32 2)
@third = global i16* getelementptr inbounds ([4 x i16]* @table, i32 0, i32 2)
; CHECK: %field = getelementptr %pair, ptr %p, i32 0, i32 1
; CHECK-NEXT: %inner = load ptr, ptr %field
; CHECK-NEXT: %number = load atomic i32, ptr %inner syncscope("singlethread") acquire
; CHECK-NEXT: %many = getelementptr double, <2 x ptr> %v
; CHECK-NEXT: %far = load volatile i8, ptr addrspace(1) %q
define void @f(%handle %p, <2 x double*> %v, i8 addrspace(1)* %q) {
  %field = getelementptr %handle %p, i32 0, i32 1
  %inner = load i32** %field
  %number = load atomic i32* %inner singlethread acquire, align 4
  %many = getelementptr <2 x double*> %v, <2 x i32> <i32 1, i32 2>
  %far = volatile load i8 addrspace(1)* %q
  ret void
}

; --- calls through a pointer's type
declare i32 @printf(i8*, ...)
declare void ()* @find()
; CHECK: %count = call i32 (ptr, ...) @printf(ptr %format, i32 1)
; CHECK-NEXT: %found = call ptr @find()
; CHECK-NEXT: call void %found()
define void @f(i8** %place) {
  %format = load i8** %place
  %count = call i32 (i8*, ...)* @printf(i8* %format, i32 1)
  %found = call void ()* ()* @find()
  call void ()* %found()
  ret void
}

; --- since LLVM 3.7 that type is the result's
; CHECK: %found = call ptr %finder()
define void @f(void ()* ()** %place) {
  %finder = load void ()* ()*, void ()* ()** %place
  %found = call void ()* %finder()
  ret void
}

; --- attributes without their types
; CHECK: declare void @g(ptr noalias sret([2 x i64]), ...)
declare void @g([2 x i64]* noalias sret, ...)
; CHECK: define void @f(ptr align 8 byval({ i8, i32 }) %p)
; CHECK: @g(ptr sret([2 x i64]) null, ptr byval({ i8, i32 }) %p)
; CHECK: (ptr elementtype({ i8, i32 }) %p)
; CHECK: @llvm.aarch64.ldxr.p0(ptr elementtype(i16) null)
declare i64 @llvm.aarch64.ldxr.p0i16(i16*)
define void @f({ i8, i32 }* align 8 byval %p) {
  call void ([2 x i64]*, ...) @g([2 x i64]* sret null, { i8, i32 }* byval %p)
  call void asm "", "*m"({ i8, i32 }* %p)
  %loaded = call i64 @llvm.aarch64.ldxr.p0i16(i16* null)
  ret void
}

; --- an opaque pointer gives no type
declare void @f(i8*, ptr byval)
; error: expected '('
; llvm: refuses

; --- aliases, linkages and unnamed globals
$group = comdat noduplicates
; CHECK: $group = comdat nodeduplicate
; CHECK: @0 = global i32 1
global i32 1
; CHECK: @1 = internal constant ptr @0
internal constant i32* @0
; CHECK: @quiet = private unnamed_addr addrspace(2) constant i32 0, comdat($group)
@quiet = linker_private addrspace(2) unnamed_addr constant i32 0, comdat $group
; CHECK: @foreign = external dllimport global i32
@foreign = dllimport global i32
; CHECK: @plain = weak alias i32, ptr @0
@plain = alias weak i32* @0
; CHECK: @cast = alias i16, ptr @0
@cast = alias bitcast (i32* @0 to i16*)
deplibs = [ "m" ]

; --- constructors without their data
; CHECK: [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 7, ptr @f, ptr null }]
@llvm.global_ctors = appending global [1 x { i32, void ()* }] [{ i32, void ()* } { i32 7, void ()* @f }]
declare void @f()

; --- data layouts
; CHECK: "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; --- attributes and conventions that were renamed
; CHECK: declare win64cc void @f() #0
; CHECK: #0 = { sanitize_address null_pointer_is_valid "frame-pointer"="non-leaf" }
declare x86_64_win64cc void @f() address_safety "no-frame-pointer-elim"="false" "no-frame-pointer-elim-non-leaf" "null-pointer-is-valid"="true"

; --- cmpxchg with one ordering
; CHECK: [[PAIR:%.*]] = cmpxchg ptr %p, i32 1, i32 2 acq_rel acquire
; CHECK-NEXT: %old = extractvalue { i32, i1 } [[PAIR]], 0
; CHECK-NEXT: ret i32 %old
define i32 @f(i32* %p) {
  %old = cmpxchg i32* %p, i32 1, i32 2 acq_rel
  ret i32 %old
}

; --- a landing pad with its personality
declare i32 @handler(...)
; CHECK: define void @f() personality ptr @handler
; CHECK: landingpad { ptr, i32 } cleanup
define void @f() {
  invoke void @f() to label %done unwind label %pad
done:
  ret void
pad:
  %caught = landingpad { i8*, i32 } personality i8* bitcast (i32 (...)* @handler to i8*) cleanup
  resume { i8*, i32 } %caught
}

; --- a label that is a number but takes none
; CHECK: "0":
; CHECK-NEXT: %0 = add i32 %a, 1
define i32 @f(i32 %a) {
0:
  %0 = add i32 %a, 1
  ret i32 %0
}

; --- bitcast between address spaces
@near = global i8 0
; CHECK: inttoptr (i64 ptrtoint (ptr @near to i64) to ptr addrspace(1))
@far = global i8 addrspace(1)* bitcast (i8* @near to i8 addrspace(1)*)
; CHECK: [[BITS:%.*]] = ptrtoint ptr %p to i64
; CHECK-NEXT: %q = inttoptr i64 [[BITS]] to ptr addrspace(1)
define i8 addrspace(1)* @f(i8* %p) {
  %q = bitcast i8* %p to i8 addrspace(1)*
  ret i8 addrspace(1)* %q
}

; --- expressions in initialisers
target datalayout = "e-i64:64"
; CHECK: @size = global i64 48
@size = global i64 mul (i64 ptrtoint ({ i8, i64 }* getelementptr ({ i8, i64 }* null, i32 1) to i64), i64 3)
; CHECK: @chosen = global i32 -2
@chosen = global i32 select (i1 icmp ne (i64* @size, i64* null), i32 sext (i8 sdiv (i8 -7, i8 3) to i32), i32 5)
; CHECK: @rounded = global i8 3
@rounded = global i8 fptoui (float fadd (float sitofp (i8 1 to float), float 2.5) to i8)

; --- the old inrange
@table = constant { [2 x i8*] } zeroinitializer
; CHECK: getelementptr inbounds ({ [2 x ptr] }, ptr @table, i32 0, i32 0, i32 1)
@entry = global i8** getelementptr inbounds ({ [2 x i8*] }, { [2 x i8*] }* @table, i32 0, inrange i32 0, i32 1)

; --- callbr with the addresses of its labels
; CHECK: callbr void asm "jmp ${1:l}", "r,!i,~{flags}"(i32 1) to label %next [label %away]
define void @f() {
  callbr void asm "jmp ${1:l}", "r,X,~{flags}"(i32 1, i8* blockaddress(@f, %away)) to label %next [label %away]
next:
  ret void
away:
  ret void
}
