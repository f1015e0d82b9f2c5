//! Scalar floats.

#[rustfmt::skip]
macro_rules! float { ($($before:tt)*) => { gather! { $($before)*
    Fmov   "fmov"   0x1e20_4000 Float HSD [FD, FN] PURE + FP;
    Fabs   "fabs"   0x1e20_c000 Float HSD [FD, FN] PURE + FP;
    Fneg   "fneg"   0x1e21_4000 Float HSD [FD, FN] PURE + FP;
    Fsqrt  "fsqrt"  0x1e21_c000 Float HSD [FD, FN] PURE + FP;
    Frintn "frintn" 0x1e24_4000 Float HSD [FD, FN] PURE + FP;
    Frintp "frintp" 0x1e24_c000 Float HSD [FD, FN] PURE + FP;
    Frintm "frintm" 0x1e25_4000 Float HSD [FD, FN] PURE + FP;
    Frintz "frintz" 0x1e25_c000 Float HSD [FD, FN] PURE + FP;
    Frinta "frinta" 0x1e26_4000 Float HSD [FD, FN] PURE + FP;
    Frintx "frintx" 0x1e27_4000 Float HSD [FD, FN] PURE + FP;
    Frinti "frinti" 0x1e27_c000 Float HSD [FD, FN] PURE + FP;

    Fmul   "fmul"   0x1e20_0800 Float HSD [FD, FN, FM] PURE + FP;
    Fdiv   "fdiv"   0x1e20_1800 Float HSD [FD, FN, FM] PURE + FP;
    Fadd   "fadd"   0x1e20_2800 Float HSD [FD, FN, FM] PURE + FP;
    Fsub   "fsub"   0x1e20_3800 Float HSD [FD, FN, FM] PURE + FP;
    Fmax   "fmax"   0x1e20_4800 Float HSD [FD, FN, FM] PURE + FP;
    Fmin   "fmin"   0x1e20_5800 Float HSD [FD, FN, FM] PURE + FP;
    Fmaxnm "fmaxnm" 0x1e20_6800 Float HSD [FD, FN, FM] PURE + FP;
    Fminnm "fminnm" 0x1e20_7800 Float HSD [FD, FN, FM] PURE + FP;
    Fnmul  "fnmul"  0x1e20_8800 Float HSD [FD, FN, FM] PURE + FP;
    Fmadd  "fmadd"  0x1f00_0000 Float HSD [FD, FN, FM, FA] PURE + FP;
    Fmsub  "fmsub"  0x1f00_8000 Float HSD [FD, FN, FM, FA] PURE + FP;
    Fnmadd "fnmadd" 0x1f20_0000 Float HSD [FD, FN, FM, FA] PURE + FP;
    Fnmsub "fnmsub" 0x1f20_8000 Float HSD [FD, FN, FM, FA] PURE + FP;

    Fcmp      "fcmp"   0x1e20_2000 Float HSD [FN, FM] SETS_FLAGS + FP;
    FcmpZero  "fcmp"   0x1e20_2008 Float HSD [FN, FloatZero] SETS_FLAGS + FP;
    Fcmpe     "fcmpe"  0x1e20_2010 Float HSD [FN, FM] SETS_FLAGS + FP;
    FcmpeZero "fcmpe"  0x1e20_2018 Float HSD [FN, FloatZero] SETS_FLAGS + FP;
    Fccmp     "fccmp"  0x1e20_0400 Float HSD [FN, FM, FLAGS, Condition] READS_FLAGS SETS_FLAGS + FP;
    Fccmpe    "fccmpe" 0x1e20_0410 Float HSD [FN, FM, FLAGS, Condition] READS_FLAGS SETS_FLAGS + FP;
    Fcsel     "fcsel"  0x1e20_0c00 Float HSD [FD, FN, FM, Condition] READS_FLAGS + FP;

    FmovNumber   "fmov" 0x1e20_1000 Float    HSD [FD, Float] PURE + FP;
    FmovZero     "fmov" 0x1e27_03e0 Bitfield S|D [FD, FloatZero] PURE + FP;
    FmovIn       "fmov" 0x1e27_0000 Bitfield S|D [FD, RN] PURE + FP;
    FmovOut      "fmov" 0x1e26_0000 Bitfield S|D [RD, FN] PURE + FP;
    FmovHalfIn   "fmov" 0x1ee7_0000 Wide     WX  [Simd(Field::D, Is(Size::H)), RN] PURE + FP16;
    FmovHalfOut  "fmov" 0x1ee6_0000 Wide     WX  [RD, Simd(Field::N, Is(Size::H))] PURE + FP16;
    FmovUpperIn  "fmov" 0x9eaf_0000 Fixed    D   [Lane(Field::D, Same, Upper), RN] PURE + FP;
    FmovUpperOut "fmov" 0x9eae_0000 Fixed    D   [RD, Lane(Field::N, Same, Upper)] PURE + FP;

    // The size is the source's. No conversion between floats needs the feature for halves.
    FcvtToHalf       "fcvt" 0x1e23_c000 Float S|D [Simd(Field::D, Is(Size::H)), FN] PURE + FP;
    FcvtToSingle     "fcvt" 0x1e22_4000 Float D   [Simd(Field::D, Is(Size::S)), FN] PURE + FP;
    FcvtToDouble     "fcvt" 0x1e22_c000 Float S   [Simd(Field::D, Is(Size::D)), FN] PURE + FP;
    FcvtHalfToSingle "fcvt" 0x1ee2_4000 Fixed H   [Simd(Field::D, Is(Size::S)), FN] PURE + FP;
    FcvtHalfToDouble "fcvt" 0x1ee2_c000 Fixed H   [Simd(Field::D, Is(Size::D)), FN] PURE + FP;

    // The size is the float's.
    FcvtnsWord "fcvtns" 0x1e20_0000 Float HSD [WD, FN] PURE + FP;
    Fcvtns     "fcvtns" 0x9e20_0000 Float HSD [XD, FN] PURE + FP;
    FcvtnuWord "fcvtnu" 0x1e21_0000 Float HSD [WD, FN] PURE + FP;
    Fcvtnu     "fcvtnu" 0x9e21_0000 Float HSD [XD, FN] PURE + FP;
    FcvtpsWord "fcvtps" 0x1e28_0000 Float HSD [WD, FN] PURE + FP;
    Fcvtps     "fcvtps" 0x9e28_0000 Float HSD [XD, FN] PURE + FP;
    FcvtpuWord "fcvtpu" 0x1e29_0000 Float HSD [WD, FN] PURE + FP;
    Fcvtpu     "fcvtpu" 0x9e29_0000 Float HSD [XD, FN] PURE + FP;
    FcvtmsWord "fcvtms" 0x1e30_0000 Float HSD [WD, FN] PURE + FP;
    Fcvtms     "fcvtms" 0x9e30_0000 Float HSD [XD, FN] PURE + FP;
    FcvtmuWord "fcvtmu" 0x1e31_0000 Float HSD [WD, FN] PURE + FP;
    Fcvtmu     "fcvtmu" 0x9e31_0000 Float HSD [XD, FN] PURE + FP;
    FcvtzsWord "fcvtzs" 0x1e38_0000 Float HSD [WD, FN] PURE + FP;
    Fcvtzs     "fcvtzs" 0x9e38_0000 Float HSD [XD, FN] PURE + FP;
    FcvtzuWord "fcvtzu" 0x1e39_0000 Float HSD [WD, FN] PURE + FP;
    Fcvtzu     "fcvtzu" 0x9e39_0000 Float HSD [XD, FN] PURE + FP;
    FcvtasWord "fcvtas" 0x1e24_0000 Float HSD [WD, FN] PURE + FP;
    Fcvtas     "fcvtas" 0x9e24_0000 Float HSD [XD, FN] PURE + FP;
    FcvtauWord "fcvtau" 0x1e25_0000 Float HSD [WD, FN] PURE + FP;
    Fcvtau     "fcvtau" 0x9e25_0000 Float HSD [XD, FN] PURE + FP;
    ScvtfWord  "scvtf"  0x1e22_0000 Float HSD [FD, WN] PURE + FP;
    Scvtf      "scvtf"  0x9e22_0000 Float HSD [FD, XN] PURE + FP;
    UcvtfWord  "ucvtf"  0x1e23_0000 Float HSD [FD, WN] PURE + FP;
    Ucvtf      "ucvtf"  0x9e23_0000 Float HSD [FD, XN] PURE + FP;

    ScvtfFixedWord  "scvtf"  0x1e02_0000 Float HSD [FD, WN, Fraction] PURE + FP;
    FcvtzsFixedWord "fcvtzs" 0x1e18_0000 Float HSD [WD, FN, Fraction] PURE + FP;
    ScvtfFixed      "scvtf"  0x9e02_0000 Float HSD [FD, XN, Fraction] PURE + FP;
    FcvtzsFixed     "fcvtzs" 0x9e18_0000 Float HSD [XD, FN, Fraction] PURE + FP;
    UcvtfFixedWord  "ucvtf"  0x1e03_0000 Float HSD [FD, WN, Fraction] PURE + FP;
    FcvtzuFixedWord "fcvtzu" 0x1e19_0000 Float HSD [WD, FN, Fraction] PURE + FP;
    UcvtfFixed      "ucvtf"  0x9e03_0000 Float HSD [FD, XN, Fraction] PURE + FP;
    FcvtzuFixed     "fcvtzu" 0x9e19_0000 Float HSD [XD, FN, Fraction] PURE + FP;
}}}
