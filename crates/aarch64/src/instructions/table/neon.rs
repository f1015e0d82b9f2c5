//! Vectors.

#[rustfmt::skip]
macro_rules! neon { ($($before:tt)*) => { gather! { $($before)*
    MoviZero    "movi"  0x6f00_e400 Fixed VD    [FD, Unsigned(First, 0, 0)] PURE + NEON;
    MovVector   "mov"  0x0ea0_1c00 Fixed VB    [FD, Twice(Same)] PURE + NEON;
    MovToLane   "mov"  0x4e00_1c00 Mark  BHSD  [Lane(Field::D, Same, Marked), RN] PURE + NEON;
    MovLane     "mov"  0x6e00_0400 Mark  BHSD  [Lane(Field::D, Same, Marked), Lane(Field::N, Same, Source)] PURE + NEON;
    MovFromLane "mov"  0x5e00_0400 Mark  BHSD  [FD, Lane(Field::N, Same, Marked)] PURE + NEON;
    Umov        "umov" 0x0e00_3c00 Mark  B|H|S [RD, Lane(Field::N, Same, Marked)] PURE + NEON;
    UmovDouble  "umov" 0x4e00_3c00 Mark  D     [RD, Lane(Field::N, Same, Marked)] PURE + NEON;
    Dup         "dup"  0x0e00_0c00 Mark  VBHSD [FD, RN] PURE + NEON;

    AddVector "add"    0x0e20_8400 Lane(22) VBHSD|D   [FD, FN, FM] PURE + NEON;
    MulVector "mul"    0x0e20_9c00 Lane(22) VBHS      [FD, FN, FM] PURE + NEON;
    MulByLane "mul"    0x0f00_8000 Lane(22) VH|VS     [FD, FN, Lane(Field::M, Same, Factor)] PURE + NEON;
    Saddl     "saddl"  0x0e20_0000 Lane(22) VBHS      [Simd(Field::D, Widened), FN, FM] PURE UPPER + NEON;
    Xtn       "xtn"    0x0e21_2800 Lane(22) VBHS      [FD, Simd(Field::N, Widened)] PURE UPPER + NEON;
    Cnt       "cnt"    0x0e20_5800 Fixed    VB        [FD, FN] PURE + NEON;
    Addv      "addv"   0x0e31_b800 Lane(22) VB|VH|V4S [Simd(Field::D, Element), FN] PURE + NEON;
    Uaddlv    "uaddlv" 0x2e30_3800 Lane(22) VB|VH|V4S [Simd(Field::D, WidenedElement), FN] PURE + NEON;
    Shl       "shl"    0x0f00_5400 Fixed    VBHSD|D   [FD, FN, LaneShiftLeft] PURE + NEON;
    Sshr      "sshr"   0x0f00_0400 Fixed    VBHSD|D   [FD, FN, LaneShiftRight] PURE + NEON;

    Ld1     "ld1"  0x0c40_7000 Lane(10) VBHSD|V1D [List(Field::D, 1, Same), Stepping(1, Same)] + NEON;
    Ld2     "ld2"  0x0c40_8000 Lane(10) VBHSD     [List(Field::D, 2, Same), Stepping(2, Same)] + NEON;
    Ld2r    "ld2r" 0x0d60_c000 Lane(10) VBHSD|V1D [List(Field::D, 2, Same), Stepping(2, Element)] + NEON;
    Ld2Lane "ld2"  0x0d60_0000 Fixed    BHSD      [LaneList(2), Stepping(2, Same)] + NEON;
}}}
