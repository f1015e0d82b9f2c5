; Each linkage and visibility gives the symbol that llc gives.
; llvm: makes the same object
target triple = "x86_64-unknown-linux-gnu"

; --- variables
@external = global i32 1
@internal = internal global i32 2
@private = private global i32 3
@weak = weak global i32 4
@weak_odr = weak_odr global i32 5
@linkonce = linkonce global i32 6
@linkonce_odr = linkonce_odr global i32 7
@common = common global [3 x i64] zeroinitializer, align 32
@empty_common = common global {} zeroinitializer
@elsewhere = available_externally global i32 8
@internal_zero = internal global i32 0
@hidden = hidden global i32 9
@protected = protected global i32 10
@users = global [2 x ptr] [ptr @private, ptr @elsewhere]

; --- functions
define void @external() { ret void }
define internal void @internal() { ret void }
define weak void @weak() { ret void }
define linkonce_odr hidden void @inline() { ret void }
define protected void @protected() align 64 { ret void }
define available_externally void @elsewhere() { ret void }
@users = global [3 x ptr] [ptr @internal, ptr @elsewhere, ptr @weak]

; --- declarations
@used = external global i32
@unused = external global i32
@weak = extern_weak global i32
@hidden = external hidden global i32
declare extern_weak void @weak_function()
declare void @unused_function()
@users = global [4 x ptr] [ptr @used, ptr @weak, ptr @hidden, ptr @weak_function]

; --- aliases
@array = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@whole = alias [4 x i32], ptr @array
@third = weak hidden alias i32, getelementptr (i32, ptr @array, i64 2)
@chained = internal alias i32, getelementptr (i32, ptr @third, i64 1)
@other_name = alias void (), ptr @function
@users = global [2 x ptr] [ptr @chained, ptr @other_name]
define void @function() { ret void }

; --- an indirect function
@chosen = ifunc void (), ptr @choose
define internal ptr @choose() { ret ptr null }
@user = global ptr @chosen

; --- thread-local variables
@set = thread_local global i32 1
@zero = internal thread_local(initialexec) global i64 0
@constant = thread_local constant i8 2

; --- a library's own symbols
; flags: -relocation-model=pic
@bound = dso_local global i32 1
@user = constant ptr @bound
define dso_local i32 @get() {
  %value = load i32, ptr @bound
  ret i32 %value
}
