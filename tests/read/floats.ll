; flags: -filetype=ll
; The literals of LLVM 23.
; CHECK: float 1.000000e+00
; CHECK: half 0xHFC00
; CHECK: double 0x7FF8000000000000
; CHECK: float 0x7FF0000020000000
@bits = global float f0x3F800000
@infinite = global half -inf
@quiet = global double +qnan
@signalling = global float +snan(0x1)
