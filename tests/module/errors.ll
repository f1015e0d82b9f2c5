; What no object file can hold.
; flags: -filetype=obj

; --- one symbol with two definitions
@twice = global i8 1
@"\01twice" = global i8 2
; error: the symbol 'twice' is defined twice

; --- a zero byte in a section's name
@a = global i8 1, section "a\00b"
; error: ELF cannot hold the zero byte

; --- data in a section of zeroes
@a = global i8 1, section ".bss"
; error: a variable that is not zero is in a section of zeroes

; --- the sum of two addresses
@a = global i64 add (i64 ptrtoint (ptr @a to i64), i64 ptrtoint (ptr @a to i64))
; error: no relocation can express this constant

; --- appending linkage
@list = appending global [1 x i8] c"a"
; error: appending linkage cannot be put in an object file
