; Linkages, initialisers and aliases.
; flags: -filetype=ll
; llvm: refuses

; --- internal declaration
declare internal void @f()
; error: this declaration cannot have 'internal' linkage

; --- hidden local
@g = internal hidden global i8 0
; error: a local symbol cannot have a visibility

; --- common with a value
@g = common global i8 1
; error: a 'common' variable must be zero

; --- appending scalar
@g = appending global i8 0
; error: cannot have 'appending' linkage

; --- short array
@g = global [1099511627776 x i8] [i8 1]
; error: cannot have 1 members

; --- short string
@g = global [4 x i8] c"abc"
; error: cannot have 3 members

; --- bad constant cast
@g = global i64 trunc (i32 ptrtoint (ptr @g to i32) to i64)
; error: 'trunc' cannot turn 'i32' into 'i64'

; --- type that holds itself
%t = type { i8, %t }
@g = global %t zeroinitializer
; error: a type has no size

; --- void parameter
declare void @f(void)
; error: a value cannot have the type 'void'

; --- shape of the constructors
@llvm.global_ctors = appending global [1 x ptr] [ptr null]
; error: an array of '{ i32, ptr, ptr }'

; --- cycle of aliases
@a = alias i8, ptr @b
; error: aliases cannot form a cycle
@b = alias i8, getelementptr (i8, ptr @a, i64 1)

; --- alias of a declaration
@g = external global i8
@a = alias i8, ptr @g
; error: an alias must lead to a definition

; --- ifunc without a resolver
declare ptr @r()
@f = ifunc void (), ptr @r
; error: the resolver of an ifunc must be defined
