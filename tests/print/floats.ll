; flags: -filetype=ll
; Negative lanes of 16 bits.
; llvm: sees no change
@halves = global <2 x half> <half 0xHBC00, half 0xH3C00>
@brains = global <2 x bfloat> <bfloat 0xRBF80, bfloat 0xR3F80>
@splat = global <4 x half> splat (half 0xHC000)
