; Constants become the bytes and the relocations that llc makes of them.
; llvm: makes the same object
target triple = "x86_64-unknown-linux-gnu"

; --- integers
@bit = global i1 true
@odd = global i24 -2
@word = global i64 u0x0123456789abcdef
@over = global i65 -1
@wide = global i256 -170141183460469231731687303715884105729

; --- floats
@half = global half 1.5
@brain = global bfloat 1.5
@single = global float -0.0
@double = global double 0x7FF8000000000001
@extended = global x86_fp80 0xK3FFF8000000000000001
@quad = global fp128 0xL00000000000000013FFF000000000000

; --- aggregates
@padded = global { i8, i64, i16 } { i8 1, i64 2, i16 3 }
@packed = global <{ i8, i64, i16 }> <{ i8 1, i64 2, i16 3 }>
@nested = global [2 x { i24, [2 x i8] }] [{ i24, [2 x i8] } { i24 1, [2 x i8] c"ab" }, { i24, [2 x i8] } poison]
@sparse = global { i8, [200 x i8], i8, [100 x i8] } { i8 1, [200 x i8] zeroinitializer, i8 2, [100 x i8] undef }
@escapes = global [8 x i8] c"\22\\\0A\09\0D 1\00"

; --- empty
@nothing = global {} zeroinitializer
@none = constant [0 x i32] zeroinitializer
@after = global i8 0

; --- vectors
@bits = global <10 x i1> <i1 1, i1 0, i1 1, i1 1, i1 0, i1 0, i1 0, i1 0, i1 0, i1 1>
@three = global <3 x i32> <i32 1, i32 undef, i32 3>
@odd = global <2 x i24> <i24 1, i24 2>
@splat = global <8 x float> splat (float 1.0)
@pointers = global <2 x ptr> <ptr @bits, ptr null>

; --- alignments
@byte = global i8 1
@pair = global { i8, i8 } { i8 1, i8 2 }
@byte2 = global i8 1
@stated = global i8 1, align 64
@too_low = global i64 1, align 1
@large = global [17 x i8] c"0123456789abcdefg"
@byte3 = global i8 1
@placed = global i64 1, section "mine", align 1

; --- addresses
@base = global [4 x i64] zeroinitializer
@local = internal global [4 x i64] [i64 1, i64 2, i64 3, i64 4]
@outside = external global i8
@inside = global ptr getelementptr ([4 x i64], ptr @base, i64 0, i64 2)
@before = global ptr getelementptr (i8, ptr @outside, i64 -3)
@number = global i64 add (i64 ptrtoint (ptr @local to i64), i64 8)
@short = global i32 ptrtoint (ptr @outside to i32)
@fixed = global ptr inttoptr (i64 4096 to ptr)
@widened = global ptr inttoptr (i63 -1 to ptr)

; --- distances
@first = internal global i64 1
@second = internal global i64 2
@outside = external global i8
@within = global i64 sub (i64 ptrtoint (ptr @second to i64), i64 ptrtoint (ptr @first to i64))
@relative = global i32 trunc (i64 sub (i64 ptrtoint (ptr @outside to i64), i64 ptrtoint (ptr @relative to i64)) to i32)

; --- distances that add up to one
@x = internal global i32 1
@y = internal global i32 2
@z = internal global i32 3
@sum = global i64 add (i64 sub (i64 ptrtoint (ptr @x to i64), i64 ptrtoint (ptr @y to i64)), i64 sub (i64 ptrtoint (ptr @y to i64), i64 ptrtoint (ptr @z to i64)))
