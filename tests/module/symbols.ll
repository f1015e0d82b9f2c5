; Any name reaches the symbol table as it is, from an object and from assembly.
; llvm: makes the same object
target triple = "x86_64-unknown-linux-gnu"

; --- punctuation
@"a b" = global i8 1
@"a,b" = global i8 1
@"a-b+c" = global i8 1
@"a#b;c" = global i8 1
@"a:b" = global i8 1
@"a\22b" = global i8 1
@"a\\b" = global i8 1
@"1st" = global i8 1
@"$dollar" = global i8 1
@"%percent" = global i8 1
@"(a)" = weak hidden global i8 1
@"caf\C3\A9" = common global i8 0
@"a/*b" = alias i8, ptr @"a b"
@users = global [12 x ptr] [ptr @"a b", ptr @"a,b", ptr @"a-b+c", ptr @"a#b;c", ptr @"a:b", ptr @"a\22b", ptr @"a\\b",
  ptr @"1st", ptr @"$dollar", ptr @"%percent", ptr @"(a)", ptr @"a/*b"]

; --- in code
; flags: -relocation-model=pic
@"a b" = external global i32
@"$dollar" = external dso_local global i32
@"(a,b)" = external dso_local global i32
declare void @"1st"()
declare void @"<T as U>::f"(ptr, ptr, ptr)
define void @"-[A b:]"() {
  call void @"1st"()
  call void @"<T as U>::f"(ptr @"a b", ptr @"$dollar", ptr @"(a,b)")
  ret void
}

; --- as immediates
@"$dollar" = external dso_local global i32
@"a b" = external dso_local global i32
declare dso_local void @"*star"(ptr, ptr)
define void @f() {
  call void @"*star"(ptr @"$dollar", ptr @"a b")
  ret void
}

; --- words of the assembler
@rax = global i8 1
@ret = global i8 1
@.byte = global i8 1
@offset = global i8 1
@users = global [4 x ptr] [ptr @rax, ptr @ret, ptr @.byte, ptr @offset]

; --- left just as they are
@"\01plain" = global i8 1
@"\01kept" = private global i8 2
@kept = private global i8 3

; --- without a name
@first = global i8 0
@0 = global i8 1
@1 = internal global i8 2

; --- two names for one symbol
@"\01local" = external global i8
@local = internal global i8 1
@"\01shared" = global i8 2
@shared = external global i8
@users = global [2 x ptr] [ptr @"\01local", ptr @shared]
