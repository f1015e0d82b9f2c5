; A vector of bits can be in a mask register.
; flags: -O2
; CHECK:      vpcmp{{.*}}%k
; CHECK:      knotw %k{{[1-7]}}, %k{{[1-7]}}
define i16 @f(<16 x i32> %a, <16 x i32> %b) "target-features"="+avx512f" {
  %equal = icmp eq <16 x i32> %a, %b
  %unequal = call <16 x i1> asm "knotw $1, $0", "=k,k"(<16 x i1> %equal)
  %bits = bitcast <16 x i1> %unequal to i16
  ret i16 %bits
}
