//! Arithmetic on vectors of floats, and the scalar forms that are encoded with it.

#[rustfmt::skip]
macro_rules! neon_floats { ($($before:tt)*) => { gather! { $($before)*
    FaddVector   "fadd"    0x0e20_d400 Floats      VHSD     [FD, FN, FM] PURE + NEON;
    FsubVector   "fsub"    0x0ea0_d400 Floats      VHSD     [FD, FN, FM] PURE + NEON;
    FdivVector   "fdiv"    0x2e20_fc00 Floats      VHSD     [FD, FN, FM] PURE + NEON;
    FmaxVector   "fmax"    0x0e20_f400 Floats      VHSD     [FD, FN, FM] PURE + NEON;
    FminVector   "fmin"    0x0ea0_f400 Floats      VHSD     [FD, FN, FM] PURE + NEON;
    FmaxnmVector "fmaxnm"  0x0e20_c400 Floats      VHSD     [FD, FN, FM] PURE + NEON;
    FminnmVector "fminnm"  0x0ea0_c400 Floats      VHSD     [FD, FN, FM] PURE + NEON;
    Faddp        "faddp"   0x2e20_d400 Floats      VHSD     [FD, FN, FM] PURE + NEON;
    Fmaxp        "fmaxp"   0x2e20_f400 Floats      VHSD     [FD, FN, FM] PURE + NEON;
    Fminp        "fminp"   0x2ea0_f400 Floats      VHSD     [FD, FN, FM] PURE + NEON;
    Fmaxnmp      "fmaxnmp" 0x2e20_c400 Floats      VHSD     [FD, FN, FM] PURE + NEON;
    Fminnmp      "fminnmp" 0x2ea0_c400 Floats      VHSD     [FD, FN, FM] PURE + NEON;
    Fabd         "fabd"    0x2ea0_d400 Floats      VHSD|HSD [FD, FN, FM] PURE + NEON;
    Frecps       "frecps"  0x0e20_fc00 Floats      VHSD|HSD [FD, FN, FM] PURE + NEON;
    Frsqrts      "frsqrts" 0x0ea0_fc00 Floats      VHSD|HSD [FD, FN, FM] PURE + NEON;
    Fcmeq        "fcmeq"   0x0e20_e400 Floats      VHSD|HSD [FD, FN, FM] PURE + NEON;
    Fcmge        "fcmge"   0x2e20_e400 Floats      VHSD|HSD [FD, FN, FM] PURE + NEON;
    Fcmgt        "fcmgt"   0x2ea0_e400 Floats      VHSD|HSD [FD, FN, FM] PURE + NEON;
    Facge        "facge"   0x2e20_ec00 Floats      VHSD|HSD [FD, FN, FM] PURE + NEON;
    Facgt        "facgt"   0x2ea0_ec00 Floats      VHSD|HSD [FD, FN, FM] PURE + NEON;
    Fcmle        "fcmle"   0x2e20_e400 Floats      VS|VD|S|D [FD, FM, FN] PURE + NEON;
    Fcmlt        "fcmlt"   0x2ea0_e400 Floats      VS|VD|S|D [FD, FM, FN] PURE + NEON;
    Facle        "facle"   0x2e20_ec00 Floats      VS|VD|S|D [FD, FM, FN] PURE + NEON;
    Faclt        "faclt"   0x2ea0_ec00 Floats      VS|VD|S|D [FD, FM, FN] PURE + NEON;
    FcmeqZero    "fcmeq"   0x0ea0_d800 FloatsUnary VHSD|HSD [FD, FN, FloatZero] PURE + NEON;
    FcmgeZero    "fcmge"   0x2ea0_c800 FloatsUnary VHSD|HSD [FD, FN, FloatZero] PURE + NEON;
    FcmgtZero    "fcmgt"   0x0ea0_c800 FloatsUnary VHSD|HSD [FD, FN, FloatZero] PURE + NEON;
    FcmleZero    "fcmle"   0x2ea0_d800 FloatsUnary VHSD|HSD [FD, FN, FloatZero] PURE + NEON;
    FcmltZero    "fcmlt"   0x0ea0_e800 FloatsUnary VHSD|HSD [FD, FN, FloatZero] PURE + NEON;

    FmulVector  "fmul"  0x2e20_dc00 Floats       VHSD     [FD, FN, FM] PURE + NEON;
    FmulByLane  "fmul"  0x0f80_9000 FloatsByLane VHSD|HSD [FD, FN, FACTOR] PURE + NEON;
    Fmulx       "fmulx" 0x0e20_dc00 Floats       VHSD|HSD [FD, FN, FM] PURE + NEON;
    FmulxByLane "fmulx" 0x2f80_9000 FloatsByLane VHSD|HSD [FD, FN, FACTOR] PURE + NEON;
    Fmla        "fmla"  0x0e20_cc00 Floats       VHSD     [FD, FN, FM] PURE UPDATES + NEON;
    FmlaByLane  "fmla"  0x0f80_1000 FloatsByLane VHSD|HSD [FD, FN, FACTOR] PURE UPDATES + NEON;
    Fmls        "fmls"  0x0ea0_cc00 Floats       VHSD     [FD, FN, FM] PURE UPDATES + NEON;
    FmlsByLane  "fmls"  0x0f80_5000 FloatsByLane VHSD|HSD [FD, FN, FACTOR] PURE UPDATES + NEON;

    FabsVector   "fabs"    0x0ea0_f800 FloatsUnary VHSD     [FD, FN] PURE + NEON;
    FnegVector   "fneg"    0x2ea0_f800 FloatsUnary VHSD     [FD, FN] PURE + NEON;
    FsqrtVector  "fsqrt"   0x2ea1_f800 FloatsUnary VHSD     [FD, FN] PURE + NEON;
    FrintnVector "frintn"  0x0e21_8800 FloatsUnary VHSD     [FD, FN] PURE + NEON;
    FrintpVector "frintp"  0x0ea1_8800 FloatsUnary VHSD     [FD, FN] PURE + NEON;
    FrintmVector "frintm"  0x0e21_9800 FloatsUnary VHSD     [FD, FN] PURE + NEON;
    FrintzVector "frintz"  0x0ea1_9800 FloatsUnary VHSD     [FD, FN] PURE + NEON;
    FrintaVector "frinta"  0x2e21_8800 FloatsUnary VHSD     [FD, FN] PURE + NEON;
    FrintxVector "frintx"  0x2e21_9800 FloatsUnary VHSD     [FD, FN] PURE + NEON;
    FrintiVector "frinti"  0x2ea1_9800 FloatsUnary VHSD     [FD, FN] PURE + NEON;
    Frecpe       "frecpe"  0x0ea1_d800 FloatsUnary VHSD|HSD [FD, FN] PURE + NEON;
    Frsqrte      "frsqrte" 0x2ea1_d800 FloatsUnary VHSD|HSD [FD, FN] PURE + NEON;
    Frecpx       "frecpx"  0x5ea1_f800 FloatsUnary HSD      [FD, FN] PURE + NEON;

    FcvtnsVector      "fcvtns" 0x0e21_a800 FloatsUnary VHSD|HSD  [FD, FN] PURE + NEON;
    FcvtnuVector      "fcvtnu" 0x2e21_a800 FloatsUnary VHSD|HSD  [FD, FN] PURE + NEON;
    FcvtpsVector      "fcvtps" 0x0ea1_a800 FloatsUnary VHSD|HSD  [FD, FN] PURE + NEON;
    FcvtpuVector      "fcvtpu" 0x2ea1_a800 FloatsUnary VHSD|HSD  [FD, FN] PURE + NEON;
    FcvtmsVector      "fcvtms" 0x0e21_b800 FloatsUnary VHSD|HSD  [FD, FN] PURE + NEON;
    FcvtmuVector      "fcvtmu" 0x2e21_b800 FloatsUnary VHSD|HSD  [FD, FN] PURE + NEON;
    FcvtzsVector      "fcvtzs" 0x0ea1_b800 FloatsUnary VHSD|HSD  [FD, FN] PURE + NEON;
    FcvtzuVector      "fcvtzu" 0x2ea1_b800 FloatsUnary VHSD|HSD  [FD, FN] PURE + NEON;
    FcvtasVector      "fcvtas" 0x0e21_c800 FloatsUnary VHSD|HSD  [FD, FN] PURE + NEON;
    FcvtauVector      "fcvtau" 0x2e21_c800 FloatsUnary VHSD|HSD  [FD, FN] PURE + NEON;
    ScvtfVector       "scvtf"  0x0e21_d800 FloatsUnary VHSD|HSD  [FD, FN] PURE + NEON;
    UcvtfVector       "ucvtf"  0x2e21_d800 FloatsUnary VHSD|HSD  [FD, FN] PURE + NEON;
    FcvtzsFixedVector "fcvtzs" 0x0f00_fc00 Fixed       VS|VD|S|D [FD, FN, LaneShiftRight] PURE + NEON;
    FcvtzuFixedVector "fcvtzu" 0x2f00_fc00 Fixed       VS|VD|S|D [FD, FN, LaneShiftRight] PURE + NEON;
    ScvtfFixedVector  "scvtf"  0x0f00_e400 Fixed       VS|VD|S|D [FD, FN, LaneShiftRight] PURE + NEON;
    UcvtfFixedVector  "ucvtf"  0x2f00_e400 Fixed       VS|VD|S|D [FD, FN, LaneShiftRight] PURE + NEON;
    FcvtzsFixedHalf   "fcvtzs" 0x0f00_fc00 Fixed       VH|H      [FD, FN, LaneShiftRight] PURE + FP16;
    FcvtzuFixedHalf   "fcvtzu" 0x2f00_fc00 Fixed       VH|H      [FD, FN, LaneShiftRight] PURE + FP16;
    ScvtfFixedHalf    "scvtf"  0x0f00_e400 Fixed       VH|H      [FD, FN, LaneShiftRight] PURE + FP16;
    UcvtfFixedHalf    "ucvtf"  0x2f00_e400 Fixed       VH|H      [FD, FN, LaneShiftRight] PURE + FP16;
    FcvtlHalf         "fcvtl"  0x0e21_7800 Fixed       VH        [WIDE_D, FN] PURE UPPER + NEON;
    Fcvtl             "fcvtl"  0x0e61_7800 Fixed       VS        [WIDE_D, FN] PURE UPPER + NEON;
    FcvtnHalf         "fcvtn"  0x0e21_6800 Fixed       VH        [FD, WIDE_N] PURE UPPER + NEON;
    Fcvtn             "fcvtn"  0x0e61_6800 Fixed       VS        [FD, WIDE_N] PURE UPPER + NEON;
    Fcvtxn            "fcvtxn" 0x2e61_6800 Fixed       VS|S      [FD, WIDE_N] PURE UPPER + NEON;

    Fmaxv            "fmaxv"   0x2e30_f800 FloatsAcross VH|V4S [LANE_D, FN] PURE + NEON;
    Fminv            "fminv"   0x2eb0_f800 FloatsAcross VH|V4S [LANE_D, FN] PURE + NEON;
    Fmaxnmv          "fmaxnmv" 0x2e30_c800 FloatsAcross VH|V4S [LANE_D, FN] PURE + NEON;
    Fminnmv          "fminnmv" 0x2eb0_c800 FloatsAcross VH|V4S [LANE_D, FN] PURE + NEON;
    FaddpTwo         "faddp"   0x7e30_d800 Fixed        V2S    [LANE_D, FN] PURE + NEON;
    FmaxpTwo         "fmaxp"   0x7e30_f800 Fixed        V2S    [LANE_D, FN] PURE + NEON;
    FminpTwo         "fminp"   0x7eb0_f800 Fixed        V2S    [LANE_D, FN] PURE + NEON;
    FmaxnmpTwo       "fmaxnmp" 0x7e30_c800 Fixed        V2S    [LANE_D, FN] PURE + NEON;
    FminnmpTwo       "fminnmp" 0x7eb0_c800 Fixed        V2S    [LANE_D, FN] PURE + NEON;
    FaddpTwoDouble   "faddp"   0x3e70_d800 Fixed        VD     [LANE_D, FN] PURE + NEON;
    FmaxpTwoDouble   "fmaxp"   0x3e70_f800 Fixed        VD     [LANE_D, FN] PURE + NEON;
    FminpTwoDouble   "fminp"   0x3ef0_f800 Fixed        VD     [LANE_D, FN] PURE + NEON;
    FmaxnmpTwoDouble "fmaxnmp" 0x3e70_c800 Fixed        VD     [LANE_D, FN] PURE + NEON;
    FminnmpTwoDouble "fminnmp" 0x3ef0_c800 Fixed        VD     [LANE_D, FN] PURE + NEON;
}}}
