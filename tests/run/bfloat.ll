; Results that are rounded to a bfloat only once. The expected bits were worked out in exact arithmetic.
; link: -lm

@format = constant [4 x i8] c"%x\0A\00"
declare i32 @printf(ptr, ...)

define void @show(bfloat %value) {
  %bits = bitcast bfloat %value to i16
  %wide = zext i16 %bits to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %wide)
  ret void
}

define void @fused(bfloat %left, bfloat %right, bfloat %addend) {
  %result = call bfloat @llvm.fma.bf16(bfloat %left, bfloat %right, bfloat %addend)
  call void @show(bfloat %result)
  ret void
}

define void @si16(i16 %number) {
  %result = sitofp i16 %number to bfloat
  call void @show(bfloat %result)
  ret void
}

define void @si32(i32 %number) {
  %result = sitofp i32 %number to bfloat
  call void @show(bfloat %result)
  ret void
}

define void @ui32(i32 %number) {
  %result = uitofp i32 %number to bfloat
  call void @show(bfloat %result)
  ret void
}

define void @ui64(i64 %number) {
  %result = uitofp i64 %number to bfloat
  call void @show(bfloat %result)
  ret void
}

define void @si128(i128 %number) {
  %result = sitofp i128 %number to bfloat
  call void @show(bfloat %result)
  ret void
}

define void @ui200(i200 %number) {
  %result = uitofp i200 %number to bfloat
  call void @show(bfloat %result)
  ret void
}

define i32 @main() {
  call void @si16(i16 -257)
  ; output: c380
  call void @si32(i32 16842753)
  ; output: 4b81
  call void @si32(i32 -16842753)
  ; output: cb81
  call void @si32(i32 16842752)
  ; output: 4b80
  call void @si32(i32 -16973823)
  ; output: cb81
  call void @si32(i32 -2147483648)
  ; output: cf00
  call void @si32(i32 0)
  ; output: 0
  call void @ui32(i32 2155872257)
  ; output: 4f01
  call void @ui64(i64 9259400833873739777)
  ; output: 5f01
  call void @ui64(i64 18446744073709551615)
  ; output: 5f80
  call void @si128(i128 -1272602360385370922596299702273)
  ; output: f181
  call void @ui200(i200 1334420292643450700532337556609564673)
  ; output: 7b81
  call void @ui200(i200 1427247692705959881058285969449495136382746624)
  ; output: 7f80
  call void @fused(bfloat 0xR3FC0, bfloat 0xR3F81, bfloat 0xR8D80)
  ; output: 3fc1
  call void @fused(bfloat 0xR3FC0, bfloat 0xR3F83, bfloat 0xR0D80)
  ; output: 3fc5
  call void @fused(bfloat 0xRBFC0, bfloat 0xR3F81, bfloat 0xR0D80)
  ; output: bfc1
  call void @fused(bfloat 0xR3FC0, bfloat 0xR3F81, bfloat 0xR3F80)
  ; output: 4021
  ret i32 0
}
