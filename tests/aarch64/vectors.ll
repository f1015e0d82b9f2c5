; flags: -O2 -mtriple=aarch64-linux-gnu -verify-machineinstrs

; --- a shifted byte in each lane is an immediate
; CHECK: movi v0.4s, #35, lsl #8
define <4 x i32> @f() {
  ret <4 x i32> splat (i32 8960)
}

; --- the opposite of one in each lane is an immediate
; CHECK: mvni v0.4s, #35, lsl #8
define <4 x i32> @f() {
  ret <4 x i32> splat (i32 -8961)
}

; --- a short float in each lane is an immediate
; CHECK: fmov v0.4s, #1.5
define <4 x float> @f() {
  ret <4 x float> splat (float 1.5)
}

; --- a vector starts from its dominant value
; CHECK: dup v0.4s, w0
; CHECK-NEXT: mov v0.s[2], w1
; CHECK-NEXT: ret
define <4 x i32> @f(i32 %a, i32 %b) {
  %v0 = insertelement <4 x i32> poison, i32 %a, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %a, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %b, i32 2
  %v3 = insertelement <4 x i32> %v2, i32 %a, i32 3
  ret <4 x i32> %v3
}

; --- each known permutation is one instruction
; CHECK: zip1
; CHECK-NEXT: uzp2
; CHECK-NEXT: trn1
; CHECK-NEXT: ext
; CHECK-NEXT: rev64
; CHECK-NEXT: dup v0.4s, v0.s[2]
; CHECK-NEXT: ret
define <4 x i32> @f(<4 x i32> %s0, <4 x i32> %b) {
  %s1 = shufflevector <4 x i32> %s0, <4 x i32> %b, <4 x i32> <i32 0, i32 4, i32 1, i32 5>
  %s2 = shufflevector <4 x i32> %s1, <4 x i32> %b, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %s3 = shufflevector <4 x i32> %s2, <4 x i32> %b, <4 x i32> <i32 0, i32 4, i32 2, i32 6>
  %s4 = shufflevector <4 x i32> %s3, <4 x i32> %b, <4 x i32> <i32 1, i32 2, i32 3, i32 4>
  %s5 = shufflevector <4 x i32> %s4, <4 x i32> %b, <4 x i32> <i32 1, i32 0, i32 3, i32 2>
  %s6 = shufflevector <4 x i32> %s5, <4 x i32> %b, <4 x i32> <i32 2, i32 2, i32 2, i32 2>
  ret <4 x i32> %s6
}

; --- any other takes a table
; CHECK: tbl v0.8b, { v0.16b }, v
define <8 x i8> @f(<8 x i8> %a) {
  %r = shufflevector <8 x i8> %a, <8 x i8> poison, <8 x i32> <i32 5, i32 2, i32 7, i32 7, i32 0, i32 3, i32 1, i32 4>
  ret <8 x i8> %r
}

; --- a test of bits chooses lanes
; CHECK: cmtst
; CHECK-NEXT: {{bsl|bit|bif}}
define <4 x i32> @f(<4 x i32> %a, <4 x i32> %b) {
  %both = and <4 x i32> %a, %b
  %any = icmp ne <4 x i32> %both, zeroinitializer
  %r = select <4 x i1> %any, <4 x i32> %a, <4 x i32> %b
  ret <4 x i32> %r
}

; --- a long product takes upper halves, and is added
; CHECK: smlal2 v0.4s, v1.8h, v2.8h
; CHECK-NEXT: ret
define <4 x i32> @f(<4 x i32> %sum, <8 x i16> %a, <8 x i16> %b) {
  %a.high = shufflevector <8 x i16> %a, <8 x i16> poison, <4 x i32> <i32 4, i32 5, i32 6, i32 7>
  %b.high = shufflevector <8 x i16> %b, <8 x i16> poison, <4 x i32> <i32 4, i32 5, i32 6, i32 7>
  %a.wide = sext <4 x i16> %a.high to <4 x i32>
  %b.wide = sext <4 x i16> %b.high to <4 x i32>
  %product = mul <4 x i32> %a.wide, %b.wide
  %r = add <4 x i32> %sum, %product
  ret <4 x i32> %r
}

; --- a factor is one lane
; CHECK: fmla v0.4s, v1.4s, v2.s[3]
; CHECK-NEXT: ret
define <4 x float> @f(<4 x float> %sum, <4 x float> %a, <4 x float> %b) {
  %lane = shufflevector <4 x float> %b, <4 x float> poison, <4 x i32> splat (i32 3)
  %r = call <4 x float> @llvm.fma(<4 x float> %a, <4 x float> %lane, <4 x float> %sum)
  ret <4 x float> %r
}

; --- a rounded mean needs no wider lanes
; CHECK: urhadd v0.16b, v0.16b, v1.16b
; CHECK-NEXT: ret
define <16 x i8> @f(<16 x i8> %a, <16 x i8> %b) {
  %x = zext <16 x i8> %a to <16 x i16>
  %y = zext <16 x i8> %b to <16 x i16>
  %up = add <16 x i16> %x, splat (i16 1)
  %sum = add <16 x i16> %up, %y
  %half = lshr <16 x i16> %sum, splat (i16 1)
  %r = trunc <16 x i16> %half to <16 x i8>
  ret <16 x i8> %r
}

; --- lanes saturate as they narrow
; CHECK: sqxtun v0.8b, v0.8h
; CHECK-NEXT: sqxtun2 v0.16b, v1.8h
define <16 x i8> @f(<16 x i16> %a) {
  %raised = call <16 x i16> @llvm.smax(<16 x i16> %a, <16 x i16> zeroinitializer)
  %kept = call <16 x i16> @llvm.umin(<16 x i16> %raised, <16 x i16> splat (i16 255))
  %r = trunc <16 x i16> %kept to <16 x i8>
  ret <16 x i8> %r
}

; --- a signed division stays in the vector registers
; CHECK-NOT: mul x
; CHECK: smull2
; CHECK-NOT: mul x
define <4 x i32> @f(<4 x i32> %a) {
  %r = sdiv <4 x i32> %a, splat (i32 7)
  ret <4 x i32> %r
}

; --- a long reduction ends in one instruction
; CHECK: umax v0.4s, v0.4s, v1.4s
; CHECK-NEXT: umaxv s0, v0.4s
define i32 @f(<8 x i32> %a) {
  %r = call i32 @llvm.vector.reduce.umax(<8 x i32> %a)
  ret i32 %r
}

; --- a partial sum of products is a dot product
; flags: -mattr=+dotprod
; CHECK: udot v0.4s, v1.16b, v2.16b
; CHECK-NEXT: ret
define <4 x i32> @f(<4 x i32> %sum, <16 x i8> %a, <16 x i8> %b) {
  %x = zext <16 x i8> %a to <16 x i32>
  %y = zext <16 x i8> %b to <16 x i32>
  %products = mul <16 x i32> %x, %y
  %r = call <4 x i32> @llvm.vector.partial.reduce.add(<4 x i32> %sum, <16 x i32> %products)
  ret <4 x i32> %r
}

; --- a mask stays in a vector round a loop
; CHECK: cmeq
; CHECK-NOT: fmov
; CHECK: cbnz
define <4 x i32> @f(ptr %p, i64 %count) {
entry:
  br label %loop
loop:
  %seen = phi <4 x i1> [ zeroinitializer, %entry ], [ %more, %loop ]
  %left = phi i64 [ %count, %entry ], [ %rest, %loop ]
  %v = load volatile <4 x i32>, ptr %p
  %found = icmp eq <4 x i32> %v, zeroinitializer
  %more = or <4 x i1> %seen, %found
  %rest = lshr i64 %left, 1
  %done = icmp eq i64 %rest, 0
  br i1 %done, label %end, label %loop
end:
  %lanes = sext <4 x i1> %more to <4 x i32>
  ret <4 x i32> %lanes
}
