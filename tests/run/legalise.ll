; Rules of the legaliser that random operations do not reach.
; link: -latomic -lm

@format = constant [5 x i8] c"%ld\0A\00"
@table = internal global [4 x i32] [i32 10, i32 20, i32 30, i32 40]
@relative = constant i32 trunc (i64 sub (i64 ptrtoint (ptr @table to i64), i64 ptrtoint (ptr @relative to i64)) to i32)

declare i32 @printf(ptr, ...)

define void @show(i64 %value) {
  call i32 (ptr, ...) @printf(ptr @format, i64 %value)
  ret void
}

define signext i5 @negative(i5 signext %value) {
  %result = sub i5 0, %value
  ret i5 %result
}

define void @extension() {
; output: -3
  %short = call signext i5 @negative(i5 signext 3)
  %long = sext i5 %short to i64
  call void @show(i64 %long)
  ret void
}

; The loop splits the entry block. The slot must stay static, and the phi must follow the split.
define void @split_blocks(i256 %large, i1 %choice) {
entry:
  %quotient = udiv i256 %large, 18446744073709551616
  %slot = alloca i256
  store i256 %quotient, ptr %slot
  br i1 %choice, label %join, label %other
other:
  br label %join
join:
  %offset = phi i64 [ sub (i64 ptrtoint (ptr getelementptr (i32, ptr @table, i64 3) to i64), i64 ptrtoint (ptr @table to i64)), %entry ], [ 0, %other ]
  %low = load i64, ptr %slot
  %sum = add i64 %low, %offset
; output: 17
  call void @show(i64 %sum)
  ret void
}

define void @addresses() {
  %places = getelementptr i32, ptr @table, <3 x i5> <i5 3, i5 0, i5 1>
  %lanes = call <3 x i32> @llvm.masked.gather.v3i32.v3p0(<3 x ptr> align 4 %places, <3 x i1> <i1 1, i1 0, i1 1>, <3 x i32> splat (i32 1))
  %sum = call i32 @llvm.vector.reduce.add.v3i32(<3 x i32> %lanes)
  %wide = zext i32 %sum to i64
; output: 61
  call void @show(i64 %wide)
  %table = call ptr @llvm.load.relative.i32(ptr @relative, i32 0)
  %past = getelementptr i8, ptr %table, i128 7
  %aligned = call ptr @llvm.ptrmask.p0.i64(ptr %past, i64 -4)
  %second = load i32, ptr %aligned
  %second.wide = zext i32 %second to i64
; output: 20
  call void @show(i64 %second.wide)
  ret void
}

define void @atomics() {
  %wide = alloca i128, align 16
  store atomic i128 18446744073709551615, ptr %wide seq_cst, align 16
  atomicrmw add ptr %wide, i128 1 seq_cst
  %sum = load atomic i128, ptr %wide acquire, align 16
  %high = lshr i128 %sum, 64
  %carry = trunc i128 %high to i64
; output: 1
  call void @show(i64 %carry)
  store double 1.5, ptr %wide
  atomicrmw fadd ptr %wide, double 2.5 monotonic
  %old = atomicrmw xchg ptr %wide, double 0.0 monotonic
  %rounded = call i64 @llvm.lround.i64.f64(double %old)
; output: 4
  call void @show(i64 %rounded)
  ret void
}

define void @conversions(double %large, double %tie) {
  %huge = fptosi double %large to i300
  %top = ashr i300 %huge, 200
  %short = trunc i300 %top to i64
; output: -3
  call void @show(i64 %short)
  ; Just over a tie, which a `float` on the way would not remember.
  %brain = fptrunc double %tie to bfloat
  %bits = bitcast bfloat %brain to i16
  %bits.wide = zext i16 %bits to i64
; output: 16257
  call void @show(i64 %bits.wide)
  %product = call i8 @llvm.clmul.i8(i8 7, i8 5)
  %product.wide = zext i8 %product to i64
; output: 27
  call void @show(i64 %product.wide)
  %is.infinite = call i1 @llvm.is.fpclass.f80(x86_fp80 0xK7FFF8000000000000000, i32 512)
  %is.infinite.wide = zext i1 %is.infinite to i64
; output: 1
  call void @show(i64 %is.infinite.wide)
  ret void
}

define i32 @main() {
  call void @extension()
  call void @split_blocks(i256 92233720368547758087, i1 true)
  call void @addresses()
  call void @atomics()
  call void @conversions(double 0xCC88000000000000, double 0x3FF0100000000001)
  ret i32 0
}
