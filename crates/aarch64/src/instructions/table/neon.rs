//! Moves of vectors and of their lanes: constants, permutations, loads and stores.

#[rustfmt::skip]
macro_rules! neon { ($($before:tt)*) => { gather! { $($before)*
    MovVector    "mov"  0x0ea0_1c00 Fixed    VBHSD [FD, Twice(Same)] PURE + NEON;
    MovToLane    "mov"  0x4e00_1c00 Mark(16) BHSD  [Lane(Field::D, Same, Marked), RN] PURE UPDATES + NEON;
    InsGeneral   "ins"  0x4e00_1c00 Mark(16) BHSD  [Lane(Field::D, Same, Marked), RN] PURE UPDATES + NEON;
    MovLane      "mov"  0x6e00_0400 Mark(16) BHSD  [Lane(Field::D, Same, Marked), Lane(Field::N, Same, Source)] PURE UPDATES + NEON;
    Ins          "ins"  0x6e00_0400 Mark(16) BHSD  [Lane(Field::D, Same, Marked), Lane(Field::N, Same, Source)] PURE UPDATES + NEON;
    MovFromLane  "mov"  0x5e00_0400 Mark(16) BHSD  [FD, Lane(Field::N, Same, Marked)] PURE + NEON;
    DupScalar    "dup"  0x5e00_0400 Mark(16) BHSD  [FD, Lane(Field::N, Same, Marked)] PURE + NEON;
    Umov         "umov" 0x0e00_3c00 Mark(16) B|H|S [RD, Lane(Field::N, Same, Marked)] PURE + NEON;
    UmovDouble   "umov" 0x4e00_3c00 Mark(16) D     [RD, Lane(Field::N, Same, Marked)] PURE + NEON;
    MovOut       "mov"  0x0e00_3c00 Mark(16) S     [RD, Lane(Field::N, Same, Marked)] PURE + NEON;
    MovOutDouble "mov"  0x4e00_3c00 Mark(16) D     [RD, Lane(Field::N, Same, Marked)] PURE + NEON;
    SmovWord     "smov" 0x0e00_2c00 Mark(16) B|H   [WD, Lane(Field::N, Same, Marked)] PURE + NEON;
    Smov         "smov" 0x4e00_2c00 Mark(16) B|H|S [XD, Lane(Field::N, Same, Marked)] PURE + NEON;
    Dup          "dup"  0x0e00_0c00 Mark(16) VBHSD [FD, RN] PURE + NEON;
    DupLane      "dup"  0x0e00_0400 Mark(16) VBHSD [FD, Lane(Field::N, Same, Marked)] PURE + NEON;

    MoviBytes        "movi" 0x0f00_e400 Fixed VB [FD, ShiftedByte] PURE + NEON;
    MoviHalf         "movi" 0x0f00_8400 Fixed VH [FD, ShiftedByte] PURE + NEON;
    MvniHalf         "mvni" 0x2f00_8400 Fixed VH [FD, ShiftedByte] PURE + NEON;
    Movi             "movi" 0x0f00_0400 Fixed VS [FD, ShiftedByte] PURE + NEON;
    Mvni             "mvni" 0x2f00_0400 Fixed VS [FD, ShiftedByte] PURE + NEON;
    MoviFilled       "movi" 0x0f00_c400 Fixed VS [FD, FilledByte] PURE + NEON;
    MvniFilled       "mvni" 0x2f00_c400 Fixed VS [FD, FilledByte] PURE + NEON;
    MoviMask         "movi" 0x2f00_e400 Fixed VD [FD, ByteMask] PURE + NEON;
    MoviScalar       "movi" 0x2f00_e400 Fixed D  [FD, ByteMask] PURE + NEON;
    OrrByteHalf      "orr"  0x0f00_9400 Fixed VH [FD, ShiftedByte] PURE UPDATES + NEON;
    BicByteHalf      "bic"  0x2f00_9400 Fixed VH [FD, ShiftedByte] PURE UPDATES + NEON;
    OrrByte          "orr"  0x0f00_1400 Fixed VS [FD, ShiftedByte] PURE UPDATES + NEON;
    BicByte          "bic"  0x2f00_1400 Fixed VS [FD, ShiftedByte] PURE UPDATES + NEON;
    FmovVectorHalf   "fmov" 0x0f00_fc00 Fixed VH [FD, LaneFloat] PURE + FP16;
    FmovVector       "fmov" 0x0f00_f400 Fixed VS [FD, LaneFloat] PURE + NEON;
    FmovVectorDouble "fmov" 0x2f00_f400 Fixed VD [FD, LaneFloat] PURE + NEON;

    Zip1        "zip1"  0x0e00_3800 Lane(22) VBHSD [FD, FN, FM] PURE + NEON;
    Zip2        "zip2"  0x0e00_7800 Lane(22) VBHSD [FD, FN, FM] PURE + NEON;
    Uzp1        "uzp1"  0x0e00_1800 Lane(22) VBHSD [FD, FN, FM] PURE + NEON;
    Uzp2        "uzp2"  0x0e00_5800 Lane(22) VBHSD [FD, FN, FM] PURE + NEON;
    Trn1        "trn1"  0x0e00_2800 Lane(22) VBHSD [FD, FN, FM] PURE + NEON;
    Trn2        "trn2"  0x0e00_6800 Lane(22) VBHSD [FD, FN, FM] PURE + NEON;
    Rev64Vector "rev64" 0x0e20_0800 Lane(22) VBHS  [FD, FN] PURE + NEON;
    Rev32Vector "rev32" 0x2e20_0800 Lane(22) VB|VH [FD, FN] PURE + NEON;
    Rev16Vector "rev16" 0x0e20_1800 Lane(22) VB    [FD, FN] PURE + NEON;
    Ext         "ext"   0x2e00_0000 Fixed    V8B   [FD, FN, FM, Unsigned(First, 11, 3)] PURE + NEON;
    ExtLong     "ext"   0x2e00_0000 Fixed    V16B  [FD, FN, FM, Unsigned(First, 11, 4)] PURE + NEON;

    Tbl1 "tbl" 0x0e00_0000 Fixed VB [FD, List(Field::N, 1, Is(Size::V16B)), FM] PURE + NEON;
    Tbl2 "tbl" 0x0e00_2000 Fixed VB [FD, List(Field::N, 2, Is(Size::V16B)), FM] PURE + NEON;
    Tbl3 "tbl" 0x0e00_4000 Fixed VB [FD, List(Field::N, 3, Is(Size::V16B)), FM] PURE + NEON;
    Tbl4 "tbl" 0x0e00_6000 Fixed VB [FD, List(Field::N, 4, Is(Size::V16B)), FM] PURE + NEON;
    Tbx1 "tbx" 0x0e00_1000 Fixed VB [FD, List(Field::N, 1, Is(Size::V16B)), FM] PURE UPDATES + NEON;
    Tbx2 "tbx" 0x0e00_3000 Fixed VB [FD, List(Field::N, 2, Is(Size::V16B)), FM] PURE UPDATES + NEON;
    Tbx3 "tbx" 0x0e00_5000 Fixed VB [FD, List(Field::N, 3, Is(Size::V16B)), FM] PURE UPDATES + NEON;
    Tbx4 "tbx" 0x0e00_7000 Fixed VB [FD, List(Field::N, 4, Is(Size::V16B)), FM] PURE UPDATES + NEON;

    Ld1     "ld1"  0x0c40_7000 Lane(10) VBHSD|V1D [List(Field::D, 1, Same), Stepping(1, Same)] + NEON;
    Ld1x2   "ld1"  0x0c40_a000 Lane(10) VBHSD|V1D [List(Field::D, 2, Same), Stepping(2, Same)] + NEON;
    Ld1x3   "ld1"  0x0c40_6000 Lane(10) VBHSD|V1D [List(Field::D, 3, Same), Stepping(3, Same)] + NEON;
    Ld1x4   "ld1"  0x0c40_2000 Lane(10) VBHSD|V1D [List(Field::D, 4, Same), Stepping(4, Same)] + NEON;
    Ld2     "ld2"  0x0c40_8000 Lane(10) VBHSD     [List(Field::D, 2, Same), Stepping(2, Same)] + NEON;
    Ld3     "ld3"  0x0c40_4000 Lane(10) VBHSD     [List(Field::D, 3, Same), Stepping(3, Same)] + NEON;
    Ld4     "ld4"  0x0c40_0000 Lane(10) VBHSD     [List(Field::D, 4, Same), Stepping(4, Same)] + NEON;
    Ld1Lane "ld1"  0x0d40_0000 Fixed    BHSD      [LaneList(1), Stepping(1, Same)] UPDATES + NEON;
    Ld2Lane "ld2"  0x0d60_0000 Fixed    BHSD      [LaneList(2), Stepping(2, Same)] UPDATES + NEON;
    Ld3Lane "ld3"  0x0d40_2000 Fixed    BHSD      [LaneList(3), Stepping(3, Same)] UPDATES + NEON;
    Ld4Lane "ld4"  0x0d60_2000 Fixed    BHSD      [LaneList(4), Stepping(4, Same)] UPDATES + NEON;
    Ld1r    "ld1r" 0x0d40_c000 Lane(10) VBHSD|V1D [List(Field::D, 1, Same), Stepping(1, Element)] + NEON;
    Ld2r    "ld2r" 0x0d60_c000 Lane(10) VBHSD|V1D [List(Field::D, 2, Same), Stepping(2, Element)] + NEON;
    Ld3r    "ld3r" 0x0d40_e000 Lane(10) VBHSD|V1D [List(Field::D, 3, Same), Stepping(3, Element)] + NEON;
    Ld4r    "ld4r" 0x0d60_e000 Lane(10) VBHSD|V1D [List(Field::D, 4, Same), Stepping(4, Element)] + NEON;

    St1     "st1" 0x0c00_7000 Lane(10) VBHSD|V1D [List(Field::D, 1, Same), Stepping(1, Same)] + NEON;
    St1x2   "st1" 0x0c00_a000 Lane(10) VBHSD|V1D [List(Field::D, 2, Same), Stepping(2, Same)] + NEON;
    St1x3   "st1" 0x0c00_6000 Lane(10) VBHSD|V1D [List(Field::D, 3, Same), Stepping(3, Same)] + NEON;
    St1x4   "st1" 0x0c00_2000 Lane(10) VBHSD|V1D [List(Field::D, 4, Same), Stepping(4, Same)] + NEON;
    St2     "st2" 0x0c00_8000 Lane(10) VBHSD     [List(Field::D, 2, Same), Stepping(2, Same)] + NEON;
    St3     "st3" 0x0c00_4000 Lane(10) VBHSD     [List(Field::D, 3, Same), Stepping(3, Same)] + NEON;
    St4     "st4" 0x0c00_0000 Lane(10) VBHSD     [List(Field::D, 4, Same), Stepping(4, Same)] + NEON;
    St1Lane "st1" 0x0d00_0000 Fixed    BHSD      [LaneList(1), Stepping(1, Same)] + NEON;
    St2Lane "st2" 0x0d20_0000 Fixed    BHSD      [LaneList(2), Stepping(2, Same)] + NEON;
    St3Lane "st3" 0x0d00_2000 Fixed    BHSD      [LaneList(3), Stepping(3, Same)] + NEON;
    St4Lane "st4" 0x0d20_2000 Fixed    BHSD      [LaneList(4), Stepping(4, Same)] + NEON;
}}}
